//! One page that holds its data, its script and its styles.

mod changes;
mod trace;

use serde_json::{Value, json};
pub(crate) use trace::trace;

use super::{causes::CauseText, plain, summary};
use crate::{
    diagnostic::Diagnostic,
    finding::Stage,
    runner::{CauseGroup, Run, Skip, Suite},
};

pub(super) fn suite(suite: &Suite) -> String {
    let categories = summary::errors_by_category(suite)
        .into_iter()
        .map(|((it, owner), count)| json!({"name": it.name(), "owner": owner, "count": count}));
    let data = json!({
        "tally": summary::tally(suite),
        "passed": suite.status() == crate::runner::Status::Passed,
        "stages": Stage::ALL.map(Stage::name),
        "categories": categories.collect::<Value>(),
        "causes": suite.causes.iter().map(|it| cause(it, suite)).collect::<Value>(),
        "problems": suite.problems.iter().map(diagnostic).collect::<Value>(),
        "runs": suite.runs.iter().map(run).collect::<Value>(),
        "previewStyle": include_str!("preview.css"),
    });
    // Escaped so, nothing in the data can end its element. It goes in last, so that it cannot pose as a marker.
    let data = data.to_string().replace('<', "\\u003c");
    let page = include_str!("page.html")
        .replace("/* style */", include_str!("page.css"))
        .replace("/* script */", include_str!("page.js"));
    page.replacen("/* data */", &data, 1)
}

fn cause(cause: &CauseGroup, suite: &Suite) -> Value {
    let text = CauseText::of(cause, suite);
    json!({
        "key": cause.key,
        "owner": text.owner,
        "summary": text.summary,
        "size": text.size,
        "smallestStream": text.smallest_stream,
        "runs": cause.runs(),
    })
}

fn run(run: &Run) -> Value {
    let mut diagnostics: Vec<_> = run.diagnostics.iter().collect();
    diagnostics.sort_by_key(|it| it.severity);
    let diagnostics = diagnostics.into_iter().map(diagnostic);
    json!({
        "id": run.fixture_id,
        "path": run.path(),
        "passed": run.has_passed(),
        "failed": run.has_failed(),
        "events": run.events,
        "verdicts": Stage::ALL.map(|stage| verdict(run, stage)),
        "diagnostics": diagnostics.chain(run.skips.iter().map(skip)).collect::<Value>(),
        "trace": run.trace,
    })
}

fn diagnostic(diagnostic: &Diagnostic) -> Value {
    let text = plain::excerpts(diagnostic);
    json!({
        "severity": diagnostic.severity.name(),
        "title": summary::title(diagnostic),
        "message": diagnostic.message,
        "event": diagnostic.event,
        "screenshot": diagnostic.screenshot.as_deref(),
        "cause": diagnostic.cause.as_ref().map(|cause| &cause.key),
        "excerpts": text.split_once('\n').map_or("", |(_, rest)| rest.trim_end()),
    })
}

/// The page lists it among the diagnostics.
fn skip(skip: &Skip) -> Value {
    json!({
        "severity": "skipped",
        "title": "skipped",
        "message": skip.message(),
        "event": null,
        "excerpts": format!("{}:{}:{}", skip.file, skip.line, skip.column),
    })
}

/// The gravest severity of a stage's findings, or why it has none.
fn verdict(run: &Run, stage: Stage) -> &'static str {
    let found = run
        .diagnostics
        .iter()
        .filter(|it| Stage::of(it.rule) == stage);
    match found.map(|it| it.severity).min() {
        Some(severity) => severity.name(),
        None if run.skip_of_spec().is_some() => "skipped",
        None if stage.needs_a_target() && (run.was_cut_short() || run.skips_everything) => {
            "skipped"
        }
        None if stage == Stage::Transport && !run.is_recording => "none",
        None => "passed",
    }
}
