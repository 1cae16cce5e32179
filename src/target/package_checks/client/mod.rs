//! Drives both runtime clients through scripts, and judges what they do.

mod calls;
mod events;
mod flaws;
mod malformed;
mod notifications;
mod script;

use serde_json::json;

use self::script::{ClientStep, ExpectedEnd, Script};
use super::{PackageReport, order::Streams};
use crate::{
    contract::Dialect,
    diagnostic::clip_masked,
    finding::{Finding, Rule},
    json::{self, Mismatch, Value},
    target::{
        remote::Remote,
        wire::{
            self,
            packages::{Drive, DriveScript, Effects, Link, Outcome},
        },
    },
    text::count,
    view::Fault,
};

pub(super) fn check(target: &Remote, report: &mut PackageReport) -> Result<(), Fault> {
    let Some(dialect) = dialect_to_drive(target)? else {
        return Ok(());
    };
    let mut scripts = calls::scripts(dialect);
    scripts.extend(events::scripts(dialect));
    if dialect == Dialect::V2 {
        scripts.extend(malformed::scripts());
    }
    let sent = scripts.iter().map(|script| DriveScript {
        over: script.link,
        options: &script.options,
        steps: script.steps.iter().map(|step| &step.action).collect(),
    });
    let reply = target.ask(&Drive {
        scripts: sent.collect(),
    })?;
    if reply.scripts.len() != scripts.len() {
        let message = "asked to `drive`, the target did not report on each script";
        return Err(Box::new(Finding::error(Rule::ClientFailed, message)));
    }
    for (script, effects) in scripts.iter().zip(&reply.scripts) {
        report.findings.extend(judge(script, effects));
        report.checks += 1;
        report.events += script.steps.iter().filter(|it| it.method.is_some()).count();
    }
    Ok(())
}

/// Plays the shortest recording, which any adapter can take. `None` if this one can do no more.
fn dialect_to_drive(target: &Remote) -> Result<Option<Dialect>, Fault> {
    let idle = json!({"method": "thread/status/changed", "params": {"threadId": "h1", "status": {"type": "idle"}}});
    let idle = idle.to_string();
    let reply = target.ask(&wire::Client {
        dialect: Dialect::V2.name(),
        notifications: json::RawJson::parse(&idle).into_iter().collect(),
        exchanges: Vec::new(),
    })?;
    let mut dialects = Dialect::ALL.into_iter();
    Ok(dialects.find(|it| reply.can_drive && it.name() == reply.dialect))
}

/// What a step did wrong.
struct Mistake {
    rule: Rule,
    /// Follows the name of the call: "sends nothing". It holds none of the client's own wording.
    words: String,
}

/// The first mistake of a script.
fn judge(script: &Script, effects: &[Effects]) -> Option<Finding> {
    let missing = Effects::default();
    for (index, step) in script.steps.iter().enumerate() {
        let effects = effects.get(index).unwrap_or(&missing);
        let Some(Mistake { rule, words }) = mistake_in(step, effects) else {
            continue;
        };
        let mut call = format!("`{}`", step.action.call);
        if let Some(method) = &step.method {
            call = format!("at `{method}`, {call}");
        }
        let setting = format!("{} over {}", script.about, name_of(script.link));
        let mut finding = Finding::error(rule, format!("{setting}: {call} {words}"));
        let Outcome { error, broken, .. } = &effects.outcome;
        if let Some(error) = broken.as_ref().or(error.as_ref()) {
            finding = finding.note(clip_masked(error, 400));
        }
        let finding = finding.about(setting, format!("step {}: {call} {words}", index + 1));
        return Some(finding.with_flaws(flaws::of_step(script, index, effects)));
    }
    None
}

fn name_of(link: Link) -> &'static str {
    match link {
        Link::Connection => "a connection",
        Link::Gateway => "a gateway",
        Link::DrainingGateway => "a gateway with `drainEvents`",
        Link::BareGateway => "a gateway that lacks it",
    }
}

fn mistake_in(step: &ClientStep, effects: &Effects) -> Option<Mistake> {
    let mistake = |rule, words| Some(Mistake { rule, words });
    if effects.outcome.broken.is_some() && !matches!(step.ends, ExpectedEnd::Withholding) {
        return mistake(Rule::ClientFailed, "breaks down".into());
    }
    if let Some(words) = wrongly_sent(step.sent.as_ref(), &effects.sent) {
        return mistake(Rule::ClientWrongRequest, words);
    }
    let words = wrong_ending(&step.ends, &effects.outcome)
        .or_else(|| wrongly_heard(&step.heard, &effects.heard))?;
    mistake(step.rule, words)
}

fn wrongly_sent(wanted: Option<&serde_json::Value>, sent: &[serde_json::Value]) -> Option<String> {
    match (wanted, sent) {
        (None, []) => None,
        (Some(_), []) => Some("sends nothing".into()),
        (Some(wanted), [sent]) => {
            let mut members = wanted.as_object().into_iter().flatten();
            members.find_map(|(key, value)| difference("sends", key, value, sent.get(key)))
        }
        (_, sent) => Some(format!("sends {}", count(sent.len(), "message"))),
    }
}

fn wrong_ending(ends: &ExpectedEnd, outcome: &Outcome) -> Option<String> {
    let has_thrown = outcome.error.is_some();
    let result = &outcome.result;
    match (ends, has_thrown) {
        (ExpectedEnd::Refusing, true) | (ExpectedEnd::Returning, false) => None,
        (ExpectedEnd::RefusingFor(rule), true) => wrong_reason(*rule, outcome.error.as_deref()?),
        (ExpectedEnd::Withholding, _) => {
            let is_withheld = has_thrown || outcome.broken.is_some() || *result == false;
            (!is_withheld).then(|| "hands it on".into())
        }
        (ExpectedEnd::Refusing | ExpectedEnd::RefusingFor(_), false) => {
            Some("returns, but must throw".into())
        }
        (_, true) => Some("throws".into()),
        (ExpectedEnd::Giving(wanted), false) => difference("gives", "value", wanted, Some(result)),
        (ExpectedEnd::WithResult(wanted), false) => {
            difference("gives", "result", wanted, result.get("result"))
        }
    }
}

/// The wording of an error is free, but it must not blame another rule.
fn wrong_reason(rule: Rule, error: &str) -> Option<String> {
    if error.contains(rule.name()) {
        return None;
    }
    let mut words = error.split(|c: char| !c.is_alphanumeric() && c != '_');
    let streams = Streams::all();
    let blamed = words.find(|word| streams.illegal.iter().any(|it| it.rule.name() == *word))?;
    Some(format!("blames `{blamed}`, not `{}`", rule.name()))
}

fn wrongly_heard(wanted: &[serde_json::Value], heard: &[serde_json::Value]) -> Option<String> {
    if wanted.len() != heard.len() {
        let times = count(heard.len(), "time");
        return Some(format!("calls the listener {times}, not {}", wanted.len()));
    }
    let mut pairs = wanted.iter().zip(heard);
    pairs.find_map(|(wanted, heard)| difference("gives the listener", "event", wanted, Some(heard)))
}

fn difference(
    verb: &str,
    name: &str,
    wanted: &serde_json::Value,
    given: Option<&serde_json::Value>,
) -> Option<String> {
    let Mismatch {
        path,
        expected,
        found,
    } = Mismatch::by_position(Some(&wanted.into()), given.map(Value::from).as_ref())?;
    Some(format!("{verb} `{name}{path}` as {found}, not {expected}"))
}
