//! One page that holds its data, its script and its styles.

mod trace;

use serde_json::{Value, json};
pub(crate) use trace::trace;
#[cfg(test)]
pub(crate) use trace::unpack;

use super::{causes::CauseText, plain, summary};
use crate::{
    contract::requirement_for,
    diagnostic::Diagnostic,
    finding::{Severity, Stage},
    runner::{CauseGroup, Place, Run, Skip, Status, Suite, Verdict},
    text::join_modules,
};

/// Each comes after those that it imports.
const MODULES: [(&str, &str); 15] = [
    ("data.js", include_str!("script/data.js")),
    ("dom.js", include_str!("script/dom.js")),
    ("route.js", include_str!("script/route.js")),
    ("track.js", include_str!("script/track.js")),
    ("trace.js", include_str!("script/trace.js")),
    ("filters.js", include_str!("script/filters.js")),
    ("findings.js", include_str!("script/findings.js")),
    ("overview.js", include_str!("script/overview.js")),
    ("fixtures.js", include_str!("script/fixtures.js")),
    ("changes.js", include_str!("script/changes.js")),
    ("graph.js", include_str!("script/graph.js")),
    ("preview.js", include_str!("script/preview.js")),
    ("stepper.js", include_str!("script/stepper.js")),
    ("log.js", include_str!("script/log.js")),
    ("main.js", include_str!("script/main.js")),
];

pub(super) fn suite(suite: &Suite) -> String {
    let categories = summary::errors_by_category(suite)
        .into_iter()
        .map(|((it, owner), count)| json!({"name": it.name(), "owner": owner, "count": count}));
    let problems = suite.problems.iter().map(|it| diagnostic(it, None));
    let overview = json!({
        "tally": summary::tally(suite),
        "passed": suite.status() == Status::Passed,
        "command": suite.invocation.command,
        "target": suite.invocation.target,
        "time": suite.invocation.time,
        "version": env!("CARGO_PKG_VERSION"),
        "remarks": ([&suite.preface[..], &suite.remarks].concat()),
        "isOnAPage": suite.invocation.is_on_a_page,
        "stages": Stage::ALL.map(Stage::name),
        "lists": trace::state_lists(),
        "categories": categories.collect::<Value>(),
        "causes": suite.causes.iter().map(|it| cause(it, suite)).collect::<Value>(),
        "problems": problems.collect::<Value>(),
        "previewStyle": include_str!("preview.css"),
    });
    let template = include_str!("page.html")
        .replace("/* style */", include_str!("page.css"))
        .replace("/* script */", &join_modules(&MODULES));
    let (before, after) = template.split_once("/* data */").unwrap_or_default();
    // A line for each run, so that they need not all be built at once. Escaped so, none can end its element.
    let mut page = before.to_owned();
    for line in std::iter::once(overview).chain(suite.runs.iter().map(run)) {
        page += &line.to_string().replace('<', "\\u003c");
        page.push('\n');
    }
    page + after
}

fn cause(cause: &CauseGroup, suite: &Suite) -> Value {
    let text = CauseText::of(cause, suite);
    json!({
        "key": cause.key,
        "owner": text.owner,
        "summary": text.summary,
        "requirement": requirement_for(&cause.key),
        "size": text.size,
        "smallestStream": text.smallest_stream,
        "runs": cause.runs(),
    })
}

fn run(run: &Run) -> Value {
    let trace = run.trace.as_ref();
    let mut numbered: Vec<_> = run.diagnostics.iter().enumerate().collect();
    numbered.sort_by_key(|(_, it)| it.severity);
    let diagnostics = numbered
        .into_iter()
        .map(|(number, it)| diagnostic(it, trace.and_then(|trace| trace.places.get(number))));
    json!({
        "id": run.fixture_id,
        "path": run.path(),
        "files": run.files,
        "failed": run.has_failed(),
        "verdicts": Stage::ALL.map(|stage| verdict(run, stage)),
        "diagnostics": diagnostics.chain(run.skips.iter().map(skip)).collect::<Value>(),
        "isSkipped": run.verdict() == Verdict::Skipped,
        "log": run.log,
        "steps": trace.map(|trace| &trace.steps),
        "ofTarget": trace.and_then(|trace| trace.of_target.as_ref()),
    })
}

fn diagnostic(diagnostic: &Diagnostic, place: Option<&Place>) -> Value {
    let text = plain::excerpts_without_notes(diagnostic);
    json!({
        "severity": diagnostic.severity.name(),
        "category": diagnostic.rule.code(),
        "rule": diagnostic.rule.name(),
        "owner": diagnostic.owner,
        "message": diagnostic.message,
        "count": 1 + diagnostic.omitted,
        "place": place,
        "screenshot": diagnostic.screenshot.as_deref(),
        "cause": diagnostic.cause.as_ref().map(|cause| &cause.key),
        "excerpts": text.split_once('\n').map_or("", |(_, rest)| rest.trim_end()),
        "notes": summary::footer(diagnostic).join("\n"),
    })
}

/// The page lists it among the diagnostics.
fn skip(skip: &Skip) -> Value {
    json!({
        "severity": "skipped",
        "rule": "skipped",
        "message": skip.message(),
        "count": 1,
        "excerpts": format!("{}:{}:{}", skip.file, skip.line, skip.column),
    })
}

/// The gravest severity of a stage's findings, or why it has none.
fn verdict(run: &Run, stage: Stage) -> &'static str {
    let gravest_at = |stage| {
        let found = run
            .diagnostics
            .iter()
            .filter(|it| Stage::of(it.rule) == stage);
        found.map(|it| it.severity).min()
    };
    let is_unread = run.stopped_after_validation
        && gravest_at(Stage::Fixture).is_some_and(|it| it != Severity::Warning);
    match gravest_at(stage) {
        Some(severity) => severity.name(),
        // The check of a package has no stream to take through the stages.
        None if run.trace.is_none() && run.skips.is_empty() => "none",
        None if stage == Stage::Transport && !run.is_recording => "none",
        None if run.skip_of_spec().is_some() || is_unread => "skipped",
        None if stage.needs_a_target() && (run.was_cut_short() || run.skips_everything) => {
            "skipped"
        }
        None => "passed",
    }
}
