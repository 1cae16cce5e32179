//! Small streams for the unit tests, written in shorthand.

use std::slice;

pub(crate) use super::shorthand::stream as lime_stream;
use crate::{
    finding::{Finding, Severity},
    fixture::Fixture,
    model::{Conversation, Event},
    protocol,
    text::Source,
};

/// Reads a stream in any protocol.
pub(crate) fn read_text(text: &str) -> (Fixture, Vec<Finding>) {
    let source = Source::new("a", text.into());
    let mut findings = Vec::new();
    (
        protocol::read("a", slice::from_ref(&source), None, &mut findings),
        findings,
    )
}

/// From lines such as `tool.started "toolCallId": "c1"`.
#[track_caller]
pub(crate) fn fixture_of(events: &[impl AsRef<str>]) -> Fixture {
    let (fixture, findings) = read_text(&lime_stream(events));
    assert!(!fixture.is_broken, "{findings:?}");
    fixture
}

#[track_caller]
pub(crate) fn conversation_of(events: &[impl AsRef<str>]) -> Conversation {
    fixture_of(events).conversation
}

/// Each finding as `rule at ID`, with `?` before a warning.
pub(crate) fn summaries(findings: &[Finding]) -> Vec<String> {
    let summary = |finding: &Finding| {
        let mark = if finding.severity == Severity::Warning {
            "?"
        } else {
            ""
        };
        format!(
            "{mark}{} at {}",
            finding.rule.name(),
            finding.event.as_deref().unwrap_or("none")
        )
    };
    findings.iter().map(summary).collect()
}

/// Decodes records, and compares a line for each event and then for each finding.
#[track_caller]
pub(crate) fn check_decoding(records: &[impl AsRef<str>], expected: &[&str]) {
    let records: Vec<_> = records.iter().map(AsRef::as_ref).collect();
    let (fixture, findings) = read_text(&records.join("\n"));
    let lines: Vec<_> = fixture
        .events()
        .iter()
        .map(outline)
        .chain(summaries(&findings))
        .collect();
    assert_eq!(lines, expected);
}

/// The id and class of an event, its message or call, and its text.
fn outline(event: &Event) -> String {
    let mut line = format!("{} {}", event.id, event.class().name());
    if let Some(id) = event.scope.message.as_ref().or(event.scope.call.as_ref()) {
        line += &format!(" {id}");
    }
    if let Some(piece) = event.piece() {
        line += &format!(" `{}`", piece.as_str());
    }
    line
}
