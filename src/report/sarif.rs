use serde_json::{Value, json};

use super::summary;
use crate::{
    diagnostic::{Diagnostic, Page},
    finding::{Rule, Severity},
    runner::{Status, Suite},
};

pub(super) fn suite(suite: &Suite) -> String {
    let of_runs = suite.runs.iter().flat_map(|run| {
        run.diagnostics
            .iter()
            .map(|diagnostic| (diagnostic, Some(run.path())))
    });
    let all: Vec<_> = suite
        .problems
        .iter()
        .map(|problem| (problem, None))
        .chain(of_runs)
        .collect();
    let rules: std::collections::BTreeSet<_> =
        all.iter().map(|(diagnostic, _)| diagnostic.rule).collect();
    let log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "auic", "version": env!("CARGO_PKG_VERSION"), "rules": Value::from_iter(rules.into_iter().map(rule))}},
            "invocations": [{"executionSuccessful": suite.status() != Status::CouldNotRun}],
            "columnKind": "unicodeCodePoints",
            "results": Value::from_iter(all.into_iter().map(|(diagnostic, file)| result(diagnostic, file))),
        }],
    });
    format!("{log:#}\n")
}

fn rule(rule: Rule) -> Value {
    let description = Page::of(rule.name()).map_or(rule.name(), |page| page.summary());
    json!({"id": rule.name(), "shortDescription": {"text": description}, "properties": {"tags": [rule.code()]}})
}

fn result(diagnostic: &Diagnostic, file: Option<&str>) -> Value {
    let mut places = diagnostic.excerpts.iter().enumerate().map(|(id, excerpt)| {
        let region = json!({"startLine": excerpt.line, "startColumn": excerpt.column});
        json!({"id": id, "physicalLocation": {"artifactLocation": {"uri": uri(&excerpt.file)}, "region": region}, "message": {"text": excerpt.label}})
    });
    let first = places
        .next()
        .or(file.map(|file| json!({"physicalLocation": {"artifactLocation": {"uri": uri(file)}}})));
    let is_expected = diagnostic.severity == Severity::Expected;
    json!({
        "ruleId": diagnostic.rule.name(),
        "level": if is_expected { "note" } else { diagnostic.severity.name() },
        "message": {"text": summary::with_footer(diagnostic)},
        "locations": Value::from_iter(first),
        "relatedLocations": Value::from_iter(places),
        "suppressions": Value::from_iter(is_expected.then(|| json!({"kind": "external"}))),
    })
}

fn uri(path: &str) -> String {
    let encode = |byte: u8| {
        if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
            char::from(byte).into()
        } else {
            format!("%{byte:02X}")
        }
    };
    url::Url::from_file_path(path)
        .map_or_else(|()| path.bytes().map(encode).collect(), String::from)
}
