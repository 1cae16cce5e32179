//! `auic explore`: makes up scenarios, and writes a short spec for each cause that they fail by.

mod assertions;
mod contract_moves;
mod generator;
mod known;
mod moves;
mod page_moves;
mod save;
mod search;
mod step;
#[cfg(test)]
mod tests;
mod trial;

pub(crate) use self::search::{Exploration, Progress, explore};
#[cfg(test)]
pub(crate) use self::tests::events_of_seed;
