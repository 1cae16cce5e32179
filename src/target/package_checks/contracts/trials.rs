//! What each validator is given, and what it must say.

use serde_json::{Value, json};

use super::{
    events::{Events, Faulty, PAYLOAD_LIMIT, SECRET},
    fields::{self, Change},
};
use crate::{
    finding::Rule,
    target::package_checks::{
        order::{Illegal, Streams},
        partial_events::{PartialEvents, event, merged},
    },
    text::{clip, digest},
};

pub(in crate::target::package_checks) const VERIFIER: &str = "verifyRuntimeEventSequence";

/// The longest `preview` of an artifact or a piece of evidence.
const PREVIEW_LIMIT: usize = 512;

/// The validators of one kind of value.
struct Validator {
    /// The name of its sample.
    sample: &'static str,
    noun: &'static str,
    collects: &'static str,
    throws: &'static str,
}

const EVENT: Validator = Validator {
    sample: "event",
    noun: "an event",
    collects: "collectRuntimeEventValidationIssues",
    throws: "validateRuntimeEvent",
};
const READ_MODEL: Validator = Validator {
    sample: "readModel",
    noun: "a read model",
    collects: "collectThreadReadModelValidationIssues",
    throws: "validateThreadReadModel",
};
const STATE: Validator = Validator {
    sample: "state",
    noun: "a state",
    collects: "collectProjectionStateValidationIssues",
    throws: "validateProjectionState",
};
const FIXTURE: Validator = Validator {
    sample: "fixture",
    noun: "a fixture",
    collects: "collectAgentUiFixtureValidationIssues",
    throws: "validateAgentUiFixture",
};

/// One call of a validator.
pub(super) struct Trial {
    pub function: &'static str,
    pub input: Value,
    pub subject: Subject,
    pub wanted: Wanted,
    /// The rule that is broken if a sound input is refused.
    pub too_strict: Rule,
}

/// An input, as findings speak of it.
#[derive(Clone)]
pub(super) struct Subject {
    /// "an event with no `id`".
    pub words: String,
    /// What a baseline knows it by.
    pub key: String,
    /// The stream that it was made from, if any.
    pub stream: Option<PartialEvents>,
}

/// What a validator must do.
pub(super) enum Wanted {
    /// Give an empty list.
    NoIssue,
    /// Give this among its issues.
    Issue {
        code: &'static str,
        path: String,
    },
    /// Give one violation, which has these members.
    Violation(Value),
    Return,
    Throw,
}

impl Wanted {
    pub(super) fn is_acceptance(&self) -> bool {
        matches!(self, Self::NoIssue | Self::Return)
    }
}

/// Every trial. Of those of one function, the plainest come first.
pub(super) fn all() -> Vec<Trial> {
    let mut trials = Trials(Vec::new());
    for validator in [&EVENT, &READ_MODEL, &STATE, &FIXTURE] {
        trials.add_fields(validator);
    }
    trials.add_events();
    trials.add_refs();
    trials.add_order();
    trials.add_gaps();
    trials.0
}

struct Trials(Vec<Trial>);

impl Trials {
    fn add_fields(&mut self, validator: &Validator) {
        let first = self.0.len();
        for (number, variant) in fields::variants(validator.sample).into_iter().enumerate() {
            let path = format!("${}", variant.path);
            let subject = Subject::of_field(validator.noun, &path, variant.change);
            let (wanted, of_twin) = match variant.change {
                Change::None => (Wanted::NoIssue, Wanted::Return),
                _ => (issue("schema_mismatch", path), Wanted::Throw),
            };
            // The twin only has to agree, for which a sound value and two faulty ones will do.
            if number < 3 {
                self.add(validator.throws, variant.value.clone(), &subject, of_twin);
            }
            self.add(validator.collects, variant.value, &subject, wanted);
        }
        if validator.sample == STATE.sample {
            self.mark_as_states(first);
        }
    }

    fn add_events(&mut self) {
        let events = Events::all();
        let mut seen = foldhash::HashSet::default();
        for Faulty { rule, event, place } in &events.faulty {
            let stream = PartialEvents::of([event]);
            let subject = Subject::of_stream(&stream, Some(*rule));
            let wanted = issue(rule.code(), format!("$.{place}"));
            self.add(EVENT.collects, stream.events().remove(0), &subject, wanted);
            if seen.insert(rule.code()) {
                let wanted = issue(rule.code(), format!("$.events[0].{place}"));
                self.add(FIXTURE.collects, stream.fixture(&[]), &subject, wanted);
            }
        }
        for event in &events.sound {
            let stream = PartialEvents::of([event]);
            let subject = Subject::of_stream(&stream, None);
            let event = stream.events().remove(0);
            self.add(EVENT.collects, event, &subject, Wanted::NoIssue);
        }
    }

    /// A ref stays small, and its `metadata` is held to the rules of a payload.
    fn add_refs(&mut self) {
        let (large, secret) = (Rule::PayloadTooLarge.code(), Rule::SecretByName.code());
        let text = |length| json!(".".repeat(length));
        #[rustfmt::skip]
        let cases = [
            ("the longest `preview`", json!({"preview": text(PREVIEW_LIMIT)}), None),
            ("too long a `preview`", json!({"preview": text(PREVIEW_LIMIT + 1)}), Some((large, "preview"))),
            ("plain `metadata`", json!({"metadata": {"key": "a"}}), None),
            ("too much `metadata`", json!({"metadata": {"text": text(PAYLOAD_LIMIT)}}), Some((large, "metadata"))),
            ("a secret in its `metadata`", json!({"metadata": {"password": SECRET}}), Some((secret, "metadata.password"))),
        ];
        let first = self.0.len();
        for list in ["artifacts", "evidence"] {
            for (what, members, fault) in &cases {
                let mut state = fields::least_of(STATE.sample);
                state[list] = json!([merged(json!({"id": "a", "sourceEventId": "e1"}), members)]);
                let subject = Subject {
                    words: format!("a state whose `$.{list}[0]` has {what}"),
                    key: format!("$.{list}[0] #{}", digest(&members.to_string())),
                    stream: None,
                };
                let wanted = match fault {
                    Some((code, place)) => issue(code, format!("$.{list}[0].{place}")),
                    None => Wanted::NoIssue,
                };
                self.add(STATE.collects, state, &subject, wanted);
            }
        }
        self.mark_as_states(first);
    }

    /// The trials from this one on are of states, which have a rule of their own.
    fn mark_as_states(&mut self, first: usize) {
        for trial in &mut self.0[first..] {
            trial.too_strict = Rule::PackageRejectsState;
        }
    }

    fn add_order(&mut self) {
        let streams = Streams::all();
        for stream in &streams.legal {
            let subject = Subject::of_stream(stream, None);
            self.add(VERIFIER, stream.events().into(), &subject, Wanted::NoIssue);
        }
        for illegal in &streams.illegal {
            let subject = Subject::of_stream(&illegal.stream, Some(illegal.rule));
            let wanted = Wanted::Violation(violation_of(illegal));
            self.add(VERIFIER, illegal.stream.events().into(), &subject, wanted);
        }
        for Illegal { rule, stream, .. } in streams.one_for_each_rule() {
            let path = format!("$.events[{}]", stream.0.len() - 1);
            self.add_waivable(stream, *rule, issue("sequence_violation", path));
        }
    }

    fn add_gaps(&mut self) {
        let [five, six, seven] = [5, 6, 7].map(|at| event("run.status", &json!({"sequence": at})));
        let whole = PartialEvents::of([&five, &six, &seven]);
        let subject = Subject::of_stream(&whole, None);
        let fixture = whole.fixture(&[]);
        self.add(FIXTURE.collects, fixture, &subject, Wanted::NoIssue);
        for stream in [
            PartialEvents::of([&five, &seven]),
            PartialEvents::of([&six, &five]),
        ] {
            let wanted = issue("sequence_gap", "$.events[1].sequence".into());
            self.add_waivable(&stream, Rule::SequenceGap, wanted);
        }
    }

    /// A fixture is let off a rule that it names in `expected.diagnostics`, and off no other.
    fn add_waivable(&mut self, stream: &PartialEvents, rule: Rule, wanted: Wanted) {
        let mut subject = Subject::of_stream(stream, Some(rule));
        let unrelated = stream.fixture(&[Rule::ModelUnclosedAtTurnEnd]);
        self.add(FIXTURE.collects, unrelated, &subject, wanted);
        subject.words += " and expects to";
        subject.key += " expected";
        let waived = stream.fixture(&[rule]);
        self.add(FIXTURE.collects, waived, &subject, Wanted::NoIssue);
    }

    fn add(&mut self, function: &'static str, input: Value, subject: &Subject, wanted: Wanted) {
        self.0.push(Trial {
            function,
            input,
            subject: subject.clone(),
            wanted,
            too_strict: Rule::PackageRejectsFixture,
        });
    }
}

impl Subject {
    fn of_field(noun: &str, path: &str, change: Change) -> Self {
        let (words, key) = match change {
            Change::None => (format!("{noun} that is sound at `{path}`"), "sound"),
            Change::Missing => (format!("{noun} with no `{path}`"), "missing"),
            Change::Null => (format!("{noun} with `null` at `{path}`"), "null"),
            Change::WrongType => (format!("{noun} with the wrong type at `{path}`"), "type"),
        };
        Self {
            words,
            key: format!("{path} {key}"),
            stream: None,
        }
    }

    fn of_stream(stream: &PartialEvents, broken: Option<Rule>) -> Self {
        let outline = stream.outline();
        let words = match broken {
            Some(rule) => format!("{outline}, which breaks `{}`", rule.name()),
            None => format!("{outline}, which breaks no rule"),
        };
        let fields = digest(&json!(stream.0).to_string());
        Self {
            words,
            key: format!("{} #{fields}", clip(&outline, 80)),
            stream: Some(stream.clone()),
        }
    }
}

fn issue(code: &'static str, path: String) -> Wanted {
    Wanted::Issue { code, path }
}

fn violation_of(illegal: &Illegal) -> Value {
    let last = illegal.stream.events().pop().unwrap_or_default();
    let mut violation = json!({"code": illegal.rule.name(), "eventId": last["id"]});
    if let Some(turn) = last.get("turnId") {
        violation["turnId"] = turn.clone();
    }
    if let Some(scope) = illegal.scope {
        violation["scopeId"] = scope.into();
    }
    violation
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_baseline_can_tell_every_trial_from_the_others() {
        let mut seen = foldhash::HashSet::default();
        for trial in all() {
            let key = format!("{} {}", trial.function, trial.subject.key);
            assert!(seen.insert(key.clone()), "{key}");
        }
    }
}
