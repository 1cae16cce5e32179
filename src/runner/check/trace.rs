//! A fixture event by event. The HTML report builds and shows it; a run only carries it.

use serde::Serialize;

use super::stream::Stream;
use crate::{finding::Finding, target::Session};

/// Builds a trace. The session is that of a target with a state of its own, and the findings are those that are shown.
pub(crate) type Tracer = fn(&Stream, Option<Box<dyn Session + '_>>, &[&Finding]) -> Trace;

/// What each event of a stream did to the state and the view. All text in it is masked.
pub(crate) struct Trace {
    /// The events with what each did to the reference, packed.
    pub steps: String,
    /// What they did to the target, packed.
    pub of_target: Option<String>,
    /// One for each of the run's diagnostics.
    pub places: Vec<Place>,
}

/// Where in a trace to look for a finding.
#[derive(Serialize)]
pub(crate) struct Place {
    pub step: Option<usize>,
    pub field: Option<FailedField>,
}

/// The field that a finding is about, and its values at the step where it failed.
#[derive(Serialize)]
pub(crate) struct FailedField {
    pub path: String,
    pub step: usize,
    pub reference: String,
    pub target: Option<String>,
}
