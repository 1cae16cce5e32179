//! A fixture event by event. The HTML report builds and shows it; a run only carries it.

use serde::{Serialize, Serializer};

use super::stream::Stream;
use crate::{
    finding::Finding,
    target::{Ability, ReferenceSession, Session, Target},
    view::Fault,
};

/// Builds a trace by stepping a session through the stream.
pub(crate) type Tracer = fn(&Stream, &mut dyn Session) -> Result<Trace, Fault>;

/// What each event of a stream did to the state and the view. All text in it is masked.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Trace {
    /// It shows the user's target, not the reference.
    pub is_of_target: bool,
    /// The stream is long, so each step shows only the newest items of a list.
    pub is_windowed: bool,
    pub steps: Vec<TraceStep>,
    /// Pieces of HTML and graph nodes. Most recur in many steps, which name them by number.
    pub pieces: Vec<String>,
}

/// One event, and what there is after it.
#[derive(Serialize)]
pub(crate) struct TraceStep {
    pub id: String,
    pub name: String,
    pub status: String,
    /// The event's JSON, cut short.
    pub event: String,
    pub changes: Vec<StateChange>,
    /// The pieces that make up the view.
    pub html: Vec<usize>,
    /// A piece for each node of the graph.
    pub graph: Vec<usize>,
}

/// A value in the state that an event added, changed or removed.
pub(crate) struct StateChange {
    pub path: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

impl Trace {
    /// Up to this many events, every step shows everything.
    pub(crate) const SHORT: usize = 300;

    /// Whether the stream is so long that the work for a step must be constant.
    pub(crate) fn needs_window(stream: &Stream) -> bool {
        stream.delivery.arrival_count() > Self::SHORT
    }

    /// From the target, if it has a view, the stream is short, and it holds up. Else from the reference.
    pub(crate) fn of(
        tracer: Tracer,
        stream: &Stream,
        target: Option<&dyn Target>,
        findings: &[Finding],
    ) -> Self {
        if let Some(target) = target
            && target.has(Ability::LimeState)
            && !Self::needs_window(stream)
            && let Ok(mut session) = stream.open(target, findings)
            && let Ok(mut trace) = tracer(stream, &mut *session)
        {
            trace.is_of_target = true;
            return trace;
        }
        // The reference never breaks down.
        tracer(
            stream,
            &mut ReferenceSession::new(&stream.delivery, &stream.end),
        )
        .unwrap_or_default()
    }
}

/// As a list of three, which keeps the page small.
impl Serialize for StateChange {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (&self.path, &self.before, &self.after).serialize(serializer)
    }
}
