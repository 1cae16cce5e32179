//! Tries the validators of the contracts package in both directions.

mod events;
mod fields;
mod states;
mod trials;

use indexmap::IndexMap;
use serde_json::Value;

pub(super) use self::trials::VERIFIER;
use self::trials::{Trial, Wanted};
use super::PackageReport;
use crate::{
    diagnostic::clip_masked,
    finding::{Finding, Flaw, Rule},
    target::{
        remote::Remote,
        wire::packages::{Outcome, Validate, ValidatorCall},
    },
    text::{clip, code_list, count},
    view::Fault,
};

pub(super) fn check(target: &Remote, report: &mut PackageReport) -> Result<(), Fault> {
    let trials = trials::all();
    let calls = trials.iter().map(|trial| ValidatorCall {
        function: trial.function,
        input: &trial.input,
    });
    let outcomes = call(target, calls.collect())?;

    let mut by_function = IndexMap::<_, Vec<_>>::new();
    for (trial, outcome) in trials.iter().zip(&outcomes) {
        let tried = by_function.entry(trial.function).or_default();
        tried.push((trial, outcome));
        report.checks += 1;
        report.events += trial.subject.stream.as_ref().map_or(0, |it| it.0.len());
    }
    for (function, tried) in by_function {
        report.findings.extend(judge_function(function, &tried));
    }
    states::check(target, report)
}

/// Gives one outcome for each call.
pub(super) fn call(target: &Remote, calls: Vec<ValidatorCall>) -> Result<Vec<Outcome>, Fault> {
    let asked = calls.len();
    let outcomes = target.ask(&Validate { calls })?.outcomes;
    if outcomes.len() != asked {
        let message = "asked to `validate`, the target did not report on each call";
        return Err(Box::new(Finding::error(Rule::ValidatorFailed, message)));
    }
    Ok(outcomes)
}

/// One cause can fail hundreds of trials, so what is plainly the same is said once.
fn judge_function(function: &str, tried: &[(&Trial, &Outcome)]) -> Vec<Finding> {
    let is_silent = |outcome: &Outcome| outcome.result.as_array().is_some_and(Vec::is_empty);
    let collects = |trial: &Trial| !matches!(trial.wanted, Wanted::Return | Wanted::Throw);
    if tried
        .iter()
        .all(|(trial, outcome)| collects(trial) && is_silent(outcome))
    {
        let missed = tried.iter().filter(|(it, _)| !it.wanted.is_acceptance());
        let message = format!(
            "`{function}` finds nothing wrong with any of {}",
            count(missed.clone().count(), "faulty input")
        );
        let finding = Finding::error(rule_for_a_miss(function), message).about(function, "silent");
        return vec![finding.with_flaws(missed.map(|(trial, outcome)| flaw_of(trial, outcome)))];
    }
    let mut findings = Vec::new();
    let mut causes = foldhash::HashMap::default();
    for (trial, outcome) in tried {
        let Some(miss) = judge(trial, outcome) else {
            continue;
        };
        let mut index = findings.len();
        if miss.is_a_cause {
            index = *causes.entry(miss.note.clone()).or_insert(index);
        }
        if index == findings.len() {
            findings.push(miss.into_finding(trial).with_flaws([]));
        }
        findings[index].flaws.push(flaw_of(trial, outcome));
    }
    findings
}

/// A trial that was failed, with the first issues that it gave, or else with how it ended.
fn flaw_of(trial: &Trial, outcome: &Outcome) -> Flaw {
    let ids_of = |issue: &Value| {
        let keys = ["code", "path", "eventId", "turnId", "scopeId"];
        let ids = keys.iter().filter_map(|key| issue[key].as_str());
        ids.collect::<Vec<_>>().join(":")
    };
    let found = match outcome.result.as_array() {
        _ if outcome.broken.is_some() => "broken".into(),
        _ if outcome.error.is_some() => "error".into(),
        Some(issues) => issues.iter().take(3).map(ids_of).collect(),
        None => Value::from("result"),
    };
    Flaw::new(format!("{}({})", trial.function, trial.subject.key), found)
}

/// How a validator failed a trial.
struct Miss {
    rule: Rule,
    /// Stands between the function and its input: "accepts".
    verb: &'static str,
    /// What it gave or threw, for its key.
    found: String,
    note: String,
    /// Other trials that find the same have nothing to add.
    is_a_cause: bool,
}

impl Miss {
    fn into_finding(self, trial: &Trial) -> Finding {
        let Trial {
            function, subject, ..
        } = trial;
        let message = format!("`{function}` {} {}", self.verb, subject.words);
        let given = match &subject.stream {
            Some(stream) => stream.note(),
            None => format!("It was given: {}", clip(&trial.input.to_string(), 1000)),
        };
        Finding::error(self.rule, message)
            .note(self.note)
            .note(given)
            .about(format!("{function} {}", subject.key), self.found)
    }
}

fn judge(trial: &Trial, outcome: &Outcome) -> Option<Miss> {
    let failure = |note: &str| Miss {
        rule: Rule::ValidatorFailed,
        verb: "fails on",
        found: "fails".into(),
        note: clip_masked(note, 300),
        is_a_cause: true,
    };
    if let Some(problem) = &outcome.broken {
        return Some(failure(problem));
    }
    match (&trial.wanted, &outcome.error, outcome.result.as_array()) {
        (Wanted::Return, None, _) | (Wanted::Throw, Some(_), _) => None,
        (Wanted::Return, Some(error), _) => Some(Miss {
            rule: trial.too_strict,
            verb: "rejects",
            ..failure(error)
        }),
        (Wanted::Throw, None, _) => Some(Miss {
            rule: Rule::PackageAcceptsFault,
            verb: "accepts",
            found: "returns".into(),
            ..failure("It must throw.")
        }),
        (_, Some(error), _) => Some(failure(error)),
        (_, None, None) => Some(failure("It must give a list.")),
        (_, None, Some(issues)) => judge_issues(trial, issues),
    }
}

fn judge_issues(trial: &Trial, issues: &[Value]) -> Option<Miss> {
    let wanted = match &trial.wanted {
        Wanted::Issue { code, path } => {
            let is_wanted = |issue: &Value| issue["code"] == *code && issue["path"] == *path;
            if let Some(issue) = issues.iter().find(|issue| is_wanted(issue)) {
                return lacks_message(issue);
            }
            format!("`{code} at {path}`")
        }
        Wanted::Violation(wanted) => {
            let mut members = wanted.as_object().into_iter().flatten();
            if issues.len() == 1 && members.all(|(key, value)| issues[0][key] == *value) {
                return names_nothing(&issues[0]);
            }
            format!("only `{}`", describe(wanted))
        }
        _ if issues.is_empty() => return None,
        _ => "nothing".into(),
    };
    let described: Vec<_> = issues.iter().take(3).map(describe).collect();
    let found = match described[..] {
        [] => "nothing".into(),
        _ => code_list(&described, "and"),
    };
    let is_too_strict = trial.wanted.is_acceptance();
    let (rule, verb) = match (is_too_strict, issues.is_empty()) {
        (true, _) if trial.function == VERIFIER => (Rule::PackageOrderDiffers, "rejects"),
        (true, _) => (trial.too_strict, "rejects"),
        (false, true) => (rule_for_a_miss(trial.function), "accepts"),
        (false, false) => (rule_for_a_miss(trial.function), "names the wrong fault in"),
    };
    Some(Miss {
        rule,
        verb,
        note: format!("It must report {wanted}, and reports {found}."),
        found,
        is_a_cause: is_too_strict,
    })
}

/// Its wording is free, but an issue must have some.
fn lacks_message(issue: &Value) -> Option<Miss> {
    let message = issue["message"].as_str().unwrap_or_default();
    message.is_empty().then(|| Miss {
        rule: Rule::ValidatorFailed,
        verb: "gives no message for",
        found: "no message".into(),
        note: "Each issue must have a `code`, a `path` and a `message`.".into(),
        is_a_cause: true,
    })
}

/// The wording of a violation is free too, but every id that it could speak of was given.
fn names_nothing(violation: &Value) -> Option<Miss> {
    let message = violation["message"].as_str().unwrap_or_default();
    let has_every_id = violation["scopeId"].is_string() && violation["turnId"].is_string();
    (has_every_id && message.contains("undefined")).then(|| Miss {
        rule: Rule::ValidatorFailed,
        verb: "has `undefined` in its message for",
        found: "undefined".into(),
        note: clip_masked(message, 300),
        is_a_cause: true,
    })
}

fn rule_for_a_miss(function: &str) -> Rule {
    if function == VERIFIER {
        Rule::PackageOrderDiffers
    } else {
        Rule::PackageAcceptsFault
    }
}

/// An issue or a violation, without its wording.
fn describe(issue: &Value) -> String {
    let mut text = issue["code"].as_str().unwrap_or("no code").to_owned();
    for (key, word) in [
        ("path", "at"),
        ("eventId", "at"),
        ("turnId", "in"),
        ("scopeId", "for"),
    ] {
        if let Some(value) = issue[key].as_str() {
            text += &format!(" {word} {value}");
        }
    }
    text
}
