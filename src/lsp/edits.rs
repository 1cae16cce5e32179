//! The changes that the server offers: quick fixes and formatting.

use std::collections::HashMap;

use lsp_types::{CodeAction, CodeActionKind, TextEdit, WorkspaceEdit};

use super::{diagnostics, document::Document, params::InRange};
use crate::spec;

/// The fixes of the diagnostics that touch a range.
pub(super) fn quick_fixes(document: &Document, params: &InRange) -> Option<Vec<CodeAction>> {
    // The empty kind is the one above all others.
    let covers_fixes = |kind: &String| kind.is_empty() || kind == CodeActionKind::QUICKFIX.as_str();
    if let Some(kinds) = &params.context.only
        && !kinds.iter().any(covers_fixes)
    {
        return Some(Vec::new());
    }
    let start = document.offset(params.range.start)?;
    let end = document.offset(params.range.end)?;
    let mut actions = Vec::new();
    for diagnostic in diagnostics::find(document) {
        if let Some(fix) = &diagnostic.fix
            && let Some(excerpt) = diagnostic.excerpts.first()
            && document.holds(excerpt)
            && excerpt.offsets.start <= end
            && start <= excerpt.offsets.end
        {
            let edit = TextEdit::new(document.range(&excerpt.offsets), fix.clone());
            let changes = HashMap::from([(document.uri.clone(), vec![edit])]);
            actions.push(CodeAction {
                title: title(fix),
                kind: Some(CodeActionKind::QUICKFIX),
                is_preferred: Some(true),
                diagnostics: Some(vec![diagnostics::convert(document, &diagnostic)]),
                edit: Some(WorkspaceEdit::new(changes)),
                ..Default::default()
            });
        }
    }
    Some(actions)
}

/// One edit that replaces the whole text, if it would change. `None` if the spec has syntax errors.
pub(super) fn formatting(document: &Document) -> Option<Vec<TextEdit>> {
    let formatted = spec::format(document.source()).ok()?;
    if formatted == document.text() {
        return Some(Vec::new());
    }
    let whole = document.range(&(0..document.text().len()));
    Some(vec![TextEdit::new(whole, formatted)])
}

fn title(fix: &str) -> String {
    if fix.is_empty() {
        "Remove it".into()
    } else {
        format!("Write `{}`", fix.trim())
    }
}
