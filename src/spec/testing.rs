//! What the unit tests of this module share.

use super::compile::compile_snippet;
use crate::{
    finding::Finding,
    json::Value,
    view::{Call, Dom, Fault, Frame, NodeId},
};

/// How `expect <condition>` fails, if it does, on a state whose `ephemeralUi` is `data`.
///
/// `$` stands for that field. It may hold anything, so the type checker lets every path through.
pub(super) fn failure(condition: &str, data: &serde_json::Value) -> Option<Finding> {
    let compiled = compile_snippet(format!("expect {}", condition.replace('$', "ephemeralUi")));
    assert!(!compiled.has_errors(), "{:?}", compiled.findings);
    let frame = OnlyState(serde_json::json!({"ephemeralUi": data}));
    compiled.plan.checks[0].run(&frame, None).unwrap()
}

struct OnlyState(serde_json::Value);

impl Frame for OnlyState {
    fn state(&self) -> Value<'_> {
        Value::from(&self.0)
    }

    fn events(&self) -> Value<'_> {
        Value::Null
    }

    fn dom(&self) -> Result<&Dom, Fault> {
        unreachable!("`expect` has no use for a DOM")
    }

    fn click(&self, _: &[NodeId]) -> Result<Vec<Vec<Call>>, Fault> {
        unreachable!("`expect` clicks nothing")
    }
}
