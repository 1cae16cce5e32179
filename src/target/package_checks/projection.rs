//! Tries the projection's entry for App Server facts, and whether it fails closed.

use serde_json::json;

use super::{
    PackageReport,
    contracts::{self, VERIFIER},
    order::{Illegal, Streams},
    partial_events::fact,
};
use crate::{
    finding::{Finding, Flaw, Rule},
    json::Value,
    target::{
        Ability, Target,
        facts::Turns,
        remote::Remote,
        wire::packages::{Facts, ReplayBuiltIn, ValidatorCall},
    },
    view::Fault,
};

const ANSWER: &str = "Platform 4.";

/// Each way for a turn to end, told in each of the ways that a server has.
pub(super) fn check_facts(target: &Remote, report: &mut PackageReport) -> Result<(), Fault> {
    if !target.has(Ability::AppServerFacts) {
        return Ok(());
    }
    for status in ["completed", "failed", "canceled"] {
        let events = vec![
            fact(1, "turn.started", &json!({})),
            fact(2, "message.delta", &json!({"text": ANSWER})),
            fact(3, &format!("turn.{status}"), &json!({})),
        ];
        let read = json!({
            "session": {"sessionId": "s1", "threadId": "h1", "status": status},
            "turns": [{"turnId": "t1", "status": status}],
        });
        let mut export = read.clone();
        export["events"] = events.clone().into();
        let facts = |events, read_model, evidence_export| Facts {
            events,
            read_model,
            evidence_export,
        };
        for (way, member, facts, text) in [
            ("its events", "events", facts(events, None, None), ANSWER),
            (
                "a read",
                "readModel",
                facts(Vec::new(), Some(read), None),
                "",
            ),
            (
                "an export",
                "evidenceExport",
                facts(Vec::new(), None, Some(export)),
                ANSWER,
            ),
        ] {
            let turns = Turns {
                status: status.into(),
                text: text.into(),
            };
            let state = target.ask(&facts)?.state.into();
            let subject = format!("a {status} turn, from {way},");
            for mut finding in turns.check(&subject, &state) {
                finding.flaws[0].place += &format!("({member},turn.{status})");
                report.findings.push(finding);
            }
            report.checks += 1;
            report.events += facts.events.len();
        }
    }
    Ok(())
}

/// An illegal stream must give an empty state, unless its fixture expects the fault.
pub(super) fn check_failing_closed(
    target: &Remote,
    report: &mut PackageReport,
) -> Result<(), Fault> {
    if !target.has(Ability::Validators) {
        return Ok(());
    }
    let streams = Streams::all();
    // One cause shows under every rule, so each mistake is reported for the first.
    let mut mistakes = foldhash::HashMap::default();
    for illegal in seen_by_verifier(target, streams.one_for_each_rule()) {
        for waived in [&[][..], &[illegal.rule]] {
            let reply = target.ask(&ReplayBuiltIn {
                fixture: &illegal.stream.fixture(waived),
                validate: false,
                may_refuse: true,
            })?;
            report.checks += 1;
            report.events += illegal.stream.0.len();
            let state = serde_json::Value::from(reply.state);
            let is_empty = Value::from(&state).len("timeline") == Some(0);
            let mistake = match (waived.is_empty(), reply.failed_closed) {
                (true, false) => "does not fail closed on",
                (true, true) if !is_empty => "fails closed, but still projects",
                (false, true) => "fails closed, although the fixture expects it, on",
                _ => continue,
            };
            let first = mistakes.entry(mistake).or_insert_with(|| {
                report.findings.push(order_finding(illegal, mistake));
                report.findings.len() - 1
            });
            let found =
                json!({"expected": !waived.is_empty(), "failedClosed": reply.failed_closed});
            report.findings[*first]
                .flaws
                .push(Flaw::new(illegal.rule.name(), found));
        }
    }
    Ok(())
}

/// The projection relies on the verifier, whose misses and failures are the contracts' own.
fn seen_by_verifier<'i>(target: &Remote, streams: Vec<&'i Illegal>) -> Vec<&'i Illegal> {
    let inputs: Vec<serde_json::Value> =
        streams.iter().map(|it| it.stream.events().into()).collect();
    let calls = inputs.iter().map(|input| ValidatorCall {
        function: VERIFIER,
        input,
    });
    let outcomes = contracts::call(target, calls.collect()).unwrap_or_default();
    let mut seen = Vec::new();
    for (illegal, outcome) in streams.into_iter().zip(outcomes) {
        if outcome.result[0]["code"] == illegal.rule.name() && outcome.result[1].is_null() {
            seen.push(illegal);
        }
    }
    seen
}

fn order_finding(Illegal { rule, stream, .. }: &Illegal, mistake: &str) -> Finding {
    let message = format!(
        "`replayAgentUiFixture` {mistake} {}, which breaks `{}`",
        stream.outline(),
        rule.name()
    );
    Finding::error(Rule::ReplayIgnoresOrder, message)
        .note(stream.note())
        .about(rule.name(), mistake)
        .with_flaws([])
}
