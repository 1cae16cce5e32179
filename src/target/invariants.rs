//! What must hold of every target that has Lime's state or DOM, whatever the spec says.

use super::wire::view::Complaint;
use crate::{
    contract::{Events, Type, state::STATE},
    diagnostic::clip_masked,
    finding::{Finding, Flaw, Origin, Rule, Severity},
    json::{Mismatch, Value, path_step},
    text::{clip, digest, without_indices},
    view::Call,
};

/// A target's state, and the view of it.
#[derive(Clone, Copy)]
pub(super) struct Ui<'a> {
    pub state: &'a serde_json::Value,
    pub html: &'a str,
}

/// A state, with the words that say in a message how it came about.
#[derive(Clone, Copy)]
struct Observed<'a> {
    state: &'a serde_json::Value,
    when: &'a str,
}

/// Each top-level field of the state must be of its type.
pub(super) fn shape(state: &serde_json::Value) -> Vec<Finding> {
    let state = Value::from(state);
    let mut findings = Vec::new();
    for field in STATE.fields {
        let problem = match state.at(field.name) {
            Some(value) => match field.ty.type_error(&value, Events::Skipped) {
                Some(type_error) => type_error.describe(field.name),
                None => continue,
            },
            None if field.is_required => format!("`{}` is missing", field.name),
            None => continue,
        };
        let message = format!("in the target's state, {problem}");
        let finding = Finding::error(Rule::InvalidState, message)
            .about(field.name, problem)
            .with_flaws(type_errors(field.name, field.ty, state.at(field.name)));
        findings.push(finding.traced_to(Origin::Field(field.name.into())));
    }
    findings
}

/// Every place in a value that is not of its type. What all the items of a list get wrong is one place.
fn type_errors(place: &str, ty: Type, value: Option<Value>) -> Vec<Flaw> {
    let Some(value) = value else {
        return vec![Flaw::at(place)];
    };
    let mut flaws = Vec::new();
    match (ty, &value) {
        _ if ty.type_error(&value, Events::Skipped).is_none() => {}
        (Type::Record(shape), Value::Object(_)) => {
            for field in shape.fields.iter().filter(|field| !field.is_extension) {
                let member = value.at(field.name);
                if member.is_some() || field.is_required {
                    flaws.extend(type_errors(
                        &format!("{place}.{}", field.name),
                        field.ty,
                        member,
                    ));
                }
            }
        }
        (Type::List(ty), Value::List(list)) => {
            for item in list.iter() {
                flaws.extend(type_errors(&format!("{place}[]"), *ty, Some(item)));
            }
        }
        (Type::Map(ty), Value::Object(_)) => {
            for (key, member) in value.entries() {
                flaws.extend(type_errors(
                    &format!("{place}{}", path_step(&key)),
                    *ty,
                    Some(member),
                ));
            }
        }
        (Type::OneOf(_), Value::String(word)) => flaws.push(Flaw::new(place, &**word)),
        _ => flaws.push(Flaw::new(place, value.type_name())),
    }
    let mut seen = foldhash::HashSet::default();
    flaws.retain(|flaw| seen.insert((flaw.place.clone(), flaw.found.clone())));
    flaws
}

/// Events that are fed one by one must give the state that one batch gives.
pub(super) fn incremental(batch: &serde_json::Value, fed: &serde_json::Value) -> Option<Finding> {
    first_difference(
        Rule::IncrementalDiffers,
        Observed {
            state: batch,
            when: "in one batch",
        },
        Observed {
            state: fed,
            when: "when the events are fed one by one",
        },
    )
}

/// The stream for [`repetition`]: each event again at once, and all again as after a reconnect.
pub(super) fn with_repeats<T: Copy>(events: &[T]) -> Vec<T> {
    let mut repeated = Vec::with_capacity(events.len() * 3);
    for &event in events {
        repeated.extend([event, event]);
    }
    repeated.extend_from_slice(events);
    repeated
}

/// An event that arrives again must change nothing.
pub(super) fn repetition(
    once: &serde_json::Value,
    repeated: &serde_json::Value,
) -> Option<Finding> {
    first_difference(
        Rule::RepeatChangesState,
        Observed {
            state: once,
            when: "when each event arrives once",
        },
        Observed {
            state: repeated,
            when: "when each arrives again",
        },
    )
}

/// A click may call back, but only events may change the state or the DOM.
pub(super) fn controlled(before: Ui, after: Ui) -> Vec<Finding> {
    let mut findings = Vec::new();
    findings.extend(first_difference(
        Rule::ClickChangesUi,
        Observed {
            state: before.state,
            when: "before a click",
        },
        Observed {
            state: after.state,
            when: "after it",
        },
    ));
    if before.html != after.html {
        let Mismatch {
            expected, found, ..
        } = Mismatch::of_texts(before.html, after.html);
        let message = "a click changes the DOM, although the state is the same";
        let finding = Finding::error(Rule::ClickChangesUi, message)
            .note(format!("before: {expected}\nafter:  {found}"))
            .about("DOM", found)
            .with_flaws([Flaw::at("DOM")]);
        findings.push(finding);
    }
    findings
}

/// No callback may fire while nothing is clicked. `calls` are those that did.
pub(super) fn unprompted(calls: &[Call]) -> Option<Finding> {
    let callback = &calls.first()?.callback;
    let message = format!(
        "the view calls `{}` although nothing was clicked",
        clip(callback, 60)
    );
    let finding = Finding::error(Rule::CallbackMismatch, message).about("no click", callback);
    Some(finding.traced_to(Origin::Named(format!("{callback} without a click"))))
}

pub(super) fn complaint(complaint: &Complaint) -> Finding {
    let severity = if complaint.serious {
        Severity::Error
    } else {
        Severity::Warning
    };
    let sentence = complaint.message.split(". ").next().unwrap_or_default();
    // What stands in backticks, such as a key, differs from one fixture to the next.
    let kind: String = sentence.split('`').step_by(2).collect();
    let message = format!("React complains: {}", clip_masked(&complaint.message, 300));
    Finding::new(severity, Rule::ReactComplains, message)
        .about("react", &kind)
        .with_flaws([Flaw::at(&kind)])
        .traced_to(Origin::Named(
            clip(kind.trim_end_matches([',', ' ', '.']), 60).into(),
        ))
}

/// One cause shows in many fields, so only the first is reported. A baseline knows them all.
fn first_difference(rule: Rule, expected: Observed, found: Observed) -> Option<Finding> {
    let expected_state = Type::Record(&STATE).restrict(expected.state.into());
    let found_state = Type::Record(&STATE).restrict(found.state.into());
    let mut first = None;
    let mut differing_values = String::new();
    let mut flaws = Vec::new();
    for field in STATE.keys() {
        let expected_value = expected_state.get(field);
        let found_value = found_state.get(field);
        let Some(difference) = Mismatch::of_parts(expected_value.as_ref(), found_value.as_ref())
        else {
            continue;
        };
        if first.is_none() {
            let stored = Mismatch::by_position(expected_value.as_ref(), found_value.as_ref())?;
            first = Some((difference.under(field), stored.under(field)));
        }
        flaws.extend(Flaw::between(
            field,
            expected_value.as_ref(),
            found_value.as_ref(),
        ));
        if let Some(value) = found_value {
            differing_values += &value.canonical();
        }
    }
    let (first, stored) = first?;
    let message = format!(
        "`{}` is {} {}, but {} {}",
        first.path, first.expected, expected.when, first.found, found.when
    );
    let value = format!(
        "{} = {} #{}",
        stored.path,
        stored.found,
        digest(&differing_values)
    );
    // A timeline that differs has other events, which any field may show first.
    let field = if rule == Rule::RepeatChangesState
        && expected_state.len("timeline") != found_state.len("timeline")
    {
        "timeline".into()
    } else {
        without_indices(&stored.path)
    };
    let finding = Finding::error(rule, message)
        .about("state", value)
        .with_flaws(flaws);
    Some(finding.traced_to(Origin::Field(field)))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn events_are_repeated_at_once_and_at_the_end() {
        assert_eq!(with_repeats(&[1, 2]), [1, 1, 2, 2, 1, 2]);
    }

    #[test]
    fn only_the_fields_of_the_contract_are_compared() {
        let once = json!({"runtime": {"status": "idle"}});
        for (repeated, expected) in [
            (json!({"runtime": {"status": "idle"}}), None),
            (json!({"runtime": {"status": "idle"}, "mine": 1}), None),
            (
                json!({"runtime": {"status": "failed"}}),
                Some(
                    r#"`runtime.status` is "idle" when each event arrives once, but "failed" when each arrives again"#,
                ),
            ),
        ] {
            let message = repetition(&once, &repeated).map(|finding| finding.message);
            assert_eq!(message.as_deref(), expected);
        }
    }
}
