use crate::json::Value;

/// The length of each list in the final state.
#[derive(Clone, Copy, Default, serde::Serialize)]
pub(crate) struct Counts {
    messages: usize,
    timeline: usize,
    graph: usize,
    actions: usize,
    artifacts: usize,
    evidence: usize,
}

impl Counts {
    pub(crate) fn of(state: &Value) -> Self {
        let len = |list| state.len(list).unwrap_or(0);
        Self {
            messages: len("messages"),
            timeline: len("timeline"),
            graph: len("graph"),
            actions: len("actions"),
            artifacts: len("artifacts"),
            evidence: len("evidence"),
        }
    }
}
