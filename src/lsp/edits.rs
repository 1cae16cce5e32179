//! The changes that the server offers: quick fixes, renaming and formatting.

use std::{collections::HashMap, ops::Range};

use lsp_types::{CodeAction, CodeActionKind, RenameParams, TextEdit, WorkspaceEdit};

use super::{
    diagnostics::{self, Found},
    document::Document,
    params::InRange,
};
use crate::{
    spec::{self, inspect::references, is_shared},
    text::clip,
};

/// The fixes of the diagnostics that touch a range.
pub(super) fn quick_fixes(
    document: &Document,
    params: &InRange,
    shown: &[Found],
    target: Option<&str>,
) -> Option<Vec<CodeAction>> {
    // The empty kind is the one above all others.
    let covers_fixes = |kind: &String| kind.is_empty() || kind == CodeActionKind::QUICKFIX.as_str();
    if let Some(kinds) = &params.context.only
        && !kinds.iter().any(covers_fixes)
    {
        return Some(Vec::new());
    }
    let start = document.offset(params.range.start)?;
    let end = document.offset(params.range.end)?;
    let touches = |offsets: &Range<usize>| offsets.start <= end && start <= offsets.end;
    let mut actions = Vec::new();
    for found in shown {
        let Some(place) = found
            .diagnostic
            .excerpts
            .first()
            .filter(|it| document.holds(it))
        else {
            continue;
        };
        let action = |title: String, offsets: &Range<usize>, text: &str| CodeAction {
            title,
            kind: Some(CodeActionKind::QUICKFIX),
            diagnostics: Some(vec![diagnostics::convert(document, found, target)]),
            edit: Some(edit_of(document, std::slice::from_ref(offsets), text)),
            ..Default::default()
        };
        if let Some(fix) = found
            .diagnostic
            .fix
            .as_ref()
            .filter(|_| touches(&place.offsets))
        {
            actions.push(CodeAction {
                is_preferred: Some(true),
                ..action(title(fix), &place.offsets, fix)
            });
        }
        if let Some(accepted) = &found.diagnostic.accepted
            && document.holds(accepted)
            && (touches(&place.offsets) || touches(&accepted.offsets))
        {
            let title = format!("Expect the value found: {}", clip(&accepted.label, 60));
            actions.push(action(title, &accepted.offsets, &accepted.label));
        }
    }
    Some(actions)
}

/// Renames a `let`. The error says why that could change what a spec means.
pub(super) fn rename(document: &Document, params: &RenameParams) -> Result<WorkspaceEdit, String> {
    let compiled = &document.spec().compiled;
    let source = document.source();
    let offset = document.offset(params.text_document_position.position);
    let places = offset.and_then(|offset| references(compiled, source.span(offset..offset)));
    let places = places.ok_or("Only a name that `let` gives can be renamed.")?;
    let ranges: Option<Vec<_>> = places.iter().map(|span| source.range_of(*span)).collect();
    let Some(mut ranges) = ranges.filter(|_| !is_shared(&document.path)) else {
        return Err("Other files give or may use this name, so rename it there by hand.".into());
    };
    if compiled.has_errors() {
        return Err("Fix the spec's errors first: a broken statement may use the name.".into());
    }
    ranges.sort_by_key(|range| range.start);
    let name = &params.new_name;
    let mut text = document.text().to_owned();
    for range in ranges.iter().rev() {
        text.replace_range(range.clone(), name);
    }
    let renamed = document.compile_instead(text);
    if let Some(error) = renamed.findings.iter().find(|it| it.is_error()) {
        return Err(format!(
            "With that name the spec would not compile: {}",
            error.message
        ));
    }
    let first = ranges[0].start;
    let uses = references(&renamed, renamed.sources[0].span(first..first + name.len()));
    if uses.map(|it| it.len()) != Some(ranges.len()) {
        return Err(format!(
            "`{name}` already means something where this name can be seen."
        ));
    }
    Ok(edit_of(document, &ranges, name))
}

fn edit_of(document: &Document, places: &[Range<usize>], text: &str) -> WorkspaceEdit {
    let edits = places
        .iter()
        .map(|it| TextEdit::new(document.range(it), text.into()));
    WorkspaceEdit::new(HashMap::from([(document.uri.clone(), edits.collect())]))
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
