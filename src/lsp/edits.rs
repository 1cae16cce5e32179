use serde_json::{Value, json};

use super::{diagnostics, document::Document};
use crate::{diagnostic::Diagnostic, spec};

pub(super) fn quick_fixes(document: &Document, params: &Value) -> Option<Value> {
    let (start, end) = (
        document.offset(&params["range"]["start"])?,
        document.offset(&params["range"]["end"])?,
    );
    let action = |diagnostic: &Diagnostic| {
        let excerpt = diagnostic.excerpts.first().filter(|it| {
            document.holds(it) && it.offsets.start <= end && start <= it.offsets.end
        })?;
        let fix = diagnostic.fix.as_ref()?;
        Some(json!({
            "title": if fix.is_empty() { "Remove it".into() } else { format!("Write `{}`", fix.trim()) },
            "kind": "quickfix",
            "isPreferred": true,
            "diagnostics": [diagnostics::convert(document, diagnostic)],
            "edit": {"changes": {&document.uri: [{"range": document.range(&excerpt.offsets), "newText": fix}]}},
        }))
    };
    Some(
        diagnostics::find(document)
            .iter()
            .filter_map(action)
            .collect(),
    )
}

pub(super) fn formatting(document: &Document, _: &Value) -> Option<Value> {
    let formatted = spec::format(document.text()).ok()?;
    let edit = json!({"range": document.range(&(0..document.text().len())), "newText": formatted});
    Some(Value::from_iter(
        (formatted != document.text()).then_some(edit),
    ))
}
