//! What the findings of a check come to, once waivers and the baseline have had their say.

pub(crate) mod baseline;
pub(crate) mod causes;
pub(crate) mod outcome;
pub(crate) mod skips;
pub(crate) mod waivers;
