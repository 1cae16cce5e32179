//! Where a new snapshot first parts from the stored one.

use super::{
    change::{Change, Edit, PathStep, path_text},
    diff, dom,
    file::{self, Heading, Snapshot},
    record::elements_above,
};
use crate::{
    finding::{Finding, Rule},
    json::{Mismatch, Value},
    text::{collapse_space, count, quote},
};

/// How many of the elements around a difference are named.
const MAX_ELEMENTS_NAMED: usize = 3;

/// The first difference of the state, and the first of the DOM. Each names its event.
pub(super) fn differences(stored: &Snapshot, taken: &Snapshot) -> Vec<Finding> {
    let mut old = file::blank();
    let mut new = file::blank();
    let mut of_state = None;
    let mut of_dom = None;
    for (old_step, new_step) in stored.steps.iter().zip(&taken.steps) {
        if old_step.heading != new_step.heading {
            of_state.get_or_insert_with(|| other_step(&old_step.heading, &new_step.heading));
            break;
        }
        for change in &old_step.changes {
            change.apply(&mut old);
        }
        for change in &new_step.changes {
            change.apply(&mut new);
        }
        let heading = &new_step.heading;
        // Equal values stay equal under equal changes.
        let may_differ = |root| !old_step.changes_to(root).eq(new_step.changes_to(root));
        if of_state.is_none() && may_differ("state") {
            of_state = first_in_state(&old["state"], &new["state"], heading);
        }
        if of_dom.is_none() && may_differ("dom") {
            of_dom = first_in_dom(&old["dom"], &new["dom"], heading);
        }
    }
    of_state.into_iter().chain(of_dom).collect()
}

fn other_step(old: &Heading, new: &Heading) -> Finding {
    let describe = |heading: &Heading| match heading {
        Heading::After(id) => format!("the event {}", quote(id)),
        Heading::End => "the end of the stream".into(),
        Heading::Stopped(rule) => format!("a breakdown of the target (`{rule}`)"),
    };
    let message = format!(
        "this run has {} where the snapshot has {}",
        describe(new),
        describe(old)
    );
    of_step(Finding::error(Rule::StateSnapshotDiffers, message), new)
}

fn first_in_state(
    old: &serde_json::Value,
    new: &serde_json::Value,
    heading: &Heading,
) -> Option<Finding> {
    let changes = diff::changes(old, new);
    let first = changes.first()?;
    let place = format!("`{}`", path_text(&first.path));
    let (old, new) = sides(first, old, new);
    let shown = Mismatch::of_parts(old.map(Value::from).as_ref(), new.map(Value::from).as_ref());
    // Numbers can differ by less than a message shows.
    let shown = shown.unwrap_or_else(|| whole(old, new, serde_json::Value::to_string));
    Some(differs(
        Rule::StateSnapshotDiffers,
        &place,
        &shown,
        heading,
        changes.len(),
    ))
}

fn first_in_dom(
    old: &serde_json::Value,
    new: &serde_json::Value,
    heading: &Heading,
) -> Option<Finding> {
    let changes = diff::changes(old, new);
    let first = changes.first()?;
    let elements = elements_above(&first.path, new);
    let around = match elements[elements.len().saturating_sub(MAX_ELEMENTS_NAMED)..].join(" > ") {
        none if none.is_empty() => "the view".into(),
        selector => format!("`{selector}`"),
    };
    let (old, new) = sides(first, old, new);
    let is_text = old.into_iter().chain(new).all(serde_json::Value::is_string);
    let place = match &first.path[..] {
        [.., PathStep::Key(attribute)] => format!("`{attribute}` of {around}"),
        [_, .., PathStep::Index(0)] => format!("the tag of {around}"),
        _ if is_text => format!("the text of {around}"),
        _ => format!("a child of {around}"),
    };
    let shown = match (old, new) {
        (Some(serde_json::Value::String(old)), Some(serde_json::Value::String(new))) => {
            Mismatch::of_texts(old, new)
        }
        (old, new) => whole(old, new, describe_node),
    };
    Some(differs(
        Rule::DomSnapshotDiffers,
        &place,
        &shown,
        heading,
        changes.len(),
    ))
}

/// What stands at the place of the first change, before it and after.
fn sides<'j>(
    first: &Change,
    old: &'j serde_json::Value,
    new: &'j serde_json::Value,
) -> (Option<&'j serde_json::Value>, Option<&'j serde_json::Value>) {
    let at = |root| {
        first
            .path
            .iter()
            .try_fold(root, |value, step| step.get(value))
    };
    match first.edit {
        Edit::Insert(_) => (None, at(new)),
        Edit::Remove => (at(old), None),
        Edit::Set(_) | Edit::Append(_) => (at(old), at(new)),
    }
}

fn whole(
    old: Option<&serde_json::Value>,
    new: Option<&serde_json::Value>,
    show: fn(&serde_json::Value) -> String,
) -> Mismatch {
    Mismatch {
        path: String::new(),
        expected: old.map_or("nothing".into(), show),
        found: new.map_or("nothing".into(), show),
    }
}

fn describe_node(node: &serde_json::Value) -> String {
    let text = dom::text(node);
    match dom::label(node) {
        Some(label) if text.is_empty() => format!("`{label}`"),
        Some(label) => format!("`{label}` with the text {}", quote(&collapse_space(&text))),
        None => quote(&text),
    }
}

fn differs(
    rule: Rule,
    place: &str,
    shown: &Mismatch,
    heading: &Heading,
    changes: usize,
) -> Finding {
    let when = match heading {
        Heading::After(id) => format!("after {}", quote(id)),
        Heading::End | Heading::Stopped(_) => "at the end".into(),
    };
    let message = format!(
        "{when}: {place} is {}, but the snapshot has {}",
        shown.found, shown.expected
    );
    let mut finding = of_step(Finding::error(rule, message), heading);
    if changes > 1 {
        finding = finding.note(format!(
            "It differs in {} there.",
            count(changes - 1, "more place")
        ));
    }
    finding
}

fn of_step(finding: Finding, heading: &Heading) -> Finding {
    match heading {
        Heading::After(id) => finding.of_event(id),
        Heading::End | Heading::Stopped(_) => finding,
    }
}
