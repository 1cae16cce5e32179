//! What must hold of every target, whatever the spec says.

use serde_json::Value as Json;

use crate::{
    contract::{Type, state},
    finding::{Finding, Rule},
    json::{Difference, Value},
    text::{clip, digest},
    view::Call,
};

/// One finding for each top-level field that is not of its type.
pub(super) fn shape(state: &Json) -> Vec<Finding> {
    let state = Value::from(state);
    let misfits = state::STATE.fields.iter().filter_map(|field| {
        let problem = match state.at(field.name) {
            Some(value) => field
                .ty
                .misfit(&value, crate::contract::Events::Skipped)?
                .describe(field.name),
            None => field
                .is_required
                .then(|| format!("`{}` is missing", field.name))?,
        };
        Some(
            Finding::error(
                Rule::InvalidState,
                format!("in the target's state, {problem}"),
            )
            .about(field.name, problem),
        )
    });
    misfits.collect()
}

pub(super) fn incremental(batch: &Json, fed: &Json) -> Vec<Finding> {
    differences(
        Rule::IncrementalDiffers,
        (batch, "in one batch"),
        (fed, "when the events are fed one by one"),
    )
}

pub(super) fn repetition(once: &Json, twice: &Json) -> Vec<Finding> {
    differences(
        Rule::RepeatChangesState,
        (once, "when each event arrives once"),
        (twice, "when each arrives again"),
    )
}

/// The state and HTML before and after a click.
pub(super) fn controlled(before: (&Json, &str), after: (&Json, &str)) -> Vec<Finding> {
    let mut findings = differences(
        Rule::ClickChangesUi,
        (before.0, "before a click"),
        (after.0, "after it"),
    );
    if before.1 != after.1 {
        let Difference {
            expected, found, ..
        } = Difference::of_texts(before.1, after.1);
        let finding = Finding::error(
            Rule::ClickChangesUi,
            "a click changes the DOM, although the state is the same",
        );
        findings.push(
            finding
                .note(format!("before: {expected}\nafter:  {found}"))
                .about("DOM", found),
        );
    }
    findings
}

/// The callbacks that fired while nothing was clicked.
pub(super) fn unprompted(calls: &[Call]) -> Option<Finding> {
    let callback = &calls.first()?.callback;
    let message = format!(
        "the view calls `{}` although nothing was clicked",
        clip(callback, 60)
    );
    Some(Finding::error(Rule::CallbackMismatch, message).about("no click", callback))
}

pub(super) fn package_issue(issue: &Json) -> Finding {
    let text = |key: &str| issue[key].as_str().unwrap_or_default();
    let message = format!(
        "the target's own validator rejects this fixture: {} at `{}`: {}",
        text("code"),
        text("path"),
        text("message")
    );
    Finding::warning(Rule::PackageRejectsFixture, clip(&message, 400))
        .about(text("path"), text("code"))
}

/// One cause shows in many fields, so the first is the finding, and a digest of all makes its found value.
fn differences(
    rule: Rule,
    (expected, when): (&Json, &str),
    (found, other_when): (&Json, &str),
) -> Vec<Finding> {
    let [expected, found] =
        [expected, found].map(|state| Type::Record(&state::STATE).restrict(state.into()));
    let mut history = String::new();
    let all: Vec<_> = state::STATE
        .keys()
        .filter_map(|field| {
            let (expected, found) = (expected.get(field), found.get(field));
            let difference = Difference::of_parts(expected.as_ref(), found.as_ref())?.under(field);
            history += &found.as_ref().map(Value::canonical).unwrap_or_default();
            Some(difference)
        })
        .collect();
    let finding = all.first().map(
        |Difference {
             path,
             expected,
             found,
         }| {
            Finding::error(
                rule,
                format!("`{path}` is {expected} {when}, but {found} {other_when}"),
            )
            .about("state", format!("{path} = {found} #{}", digest(&history)))
        },
    );
    Vec::from_iter(finding)
}
