//! What a baseline knows a client's mistake by: what the client was asked, and what it did.

use serde_json::{Value, json};

use super::script::{ExpectedEnd, Script};
use crate::{finding::Flaw, target::wire::packages::Effects, text::digest};

/// For the step at `index`, which had these effects.
pub(super) fn of_step(script: &Script, index: usize, effects: &Effects) -> Vec<Flaw> {
    let step = &script.steps[index];
    let outcome = &effects.outcome;
    let ending = match (&outcome.broken, &outcome.error) {
        (Some(_), _) => "broken",
        (None, Some(_)) => "error",
        (None, None) => "result",
    };
    let mut flaws = vec![Flaw::new("", ending)];
    let mut compare = |place: &str, wanted: &Value, given: Option<&Value>| {
        let given = given.map(Into::into);
        flaws.extend(Flaw::between(place, Some(&wanted.into()), given.as_ref()));
    };

    let times = |count: usize| json!(count);
    let to_send = usize::from(step.sent.is_some());
    compare(
        ".sent.len",
        &times(to_send),
        Some(&times(effects.sent.len())),
    );
    if let (Some(Value::Object(wanted)), [sent]) = (&step.sent, &effects.sent[..]) {
        for (key, value) in wanted {
            compare(&format!(".sent.{key}"), value, sent.get(key));
        }
    }
    if ending == "result" {
        match &step.ends {
            ExpectedEnd::Giving(wanted) => compare(".value", wanted, Some(&outcome.result)),
            ExpectedEnd::WithResult(wanted) => {
                compare(".result", wanted, outcome.result.get("result"));
            }
            _ => {}
        }
    }
    compare(".heard", &json!(step.heard), Some(&json!(effects.heard)));

    let name = name_of_step(script, index);
    flaws.into_iter().map(|flaw| flaw.under(&name)).collect()
}

/// The call and its notification, with a digest of all that led up to it.
fn name_of_step(script: &Script, index: usize) -> String {
    let steps = &script.steps[..=index];
    let actions: Vec<_> = steps.iter().map(|step| &step.action).collect();
    let asked = digest(&json!([script.link, script.options, actions]).to_string());
    let step = &steps[index];
    let method = step.method.as_deref().unwrap_or_default();
    format!("{}({method})#{}", step.action.call, &asked[..8])
}
