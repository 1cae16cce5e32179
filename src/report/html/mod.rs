//! One page that holds its data, its script and its styles.

mod changes;
mod trace;

use serde_json::{Value, json};
pub(crate) use trace::trace;

use super::{plain, summary};
use crate::{
    diagnostic::Diagnostic,
    finding::{Category, Rule},
    runner::{Run, Suite},
};

const STAGES: [&str; 7] = [
    "Fixture",
    "Events",
    "Transport",
    "Replay",
    "State",
    "Render",
    "DOM",
];
/// The stages from here on need a target.
const FIRST_OF_TARGET: usize = 3;

pub(super) fn suite(suite: &Suite) -> String {
    let categories = summary::errors_by_category(suite)
        .into_iter()
        .map(|(it, count)| json!({"name": it.name(), "owner": it.owner(), "count": count}));
    let data = json!({
        "tally": summary::tally(suite),
        "passed": suite.status() == crate::runner::Status::Passed,
        "stages": STAGES,
        "categories": Value::from_iter(categories),
        "problems": Value::from_iter(suite.problems.iter().map(diagnostic)),
        "runs": Value::from_iter(suite.runs.iter().map(run)),
        "previewStyle": include_str!("preview.css"),
    });
    // Escaped so, nothing in the data can end its element. It goes in last, so that it cannot pose as a marker.
    let data = data.to_string().replace('<', "\\u003c");
    let page = include_str!("page.html")
        .replace("/* style */", include_str!("page.css"))
        .replace("/* script */", include_str!("page.js"));
    page.replacen("/* data */", &data, 1)
}

fn run(run: &Run) -> Value {
    let verdict = |stage: usize| match run
        .diagnostics
        .iter()
        .filter(|it| stage_of(it.rule) == stage)
        .map(|it| it.severity)
        .min()
    {
        Some(severity) => severity.name(),
        None if stage >= FIRST_OF_TARGET && run.was_cut_short() => "skipped",
        None if STAGES[stage] == "Transport" && !run.is_recording => "none",
        None => "passed",
    };
    let mut diagnostics: Vec<_> = run.diagnostics.iter().collect();
    diagnostics.sort_by_key(|it| it.severity);
    json!({
        "id": run.fixture_id,
        "path": run.path(),
        "passed": run.has_passed(),
        "events": run.events,
        "verdicts": Value::from_iter((0..STAGES.len()).map(verdict)),
        "diagnostics": Value::from_iter(diagnostics.into_iter().map(diagnostic)),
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
        "excerpts": text.split_once('\n').map_or("", |(_, rest)| rest.trim_end()),
    })
}

fn stage_of(rule: Rule) -> usize {
    use Rule::{
        DuplicateKey, EmptyStream, InvalidEncoding, InvalidFixture, InvalidJson, InvalidReadModel,
        UnknownExpectedKey, UnknownFormat,
    };
    match (rule, rule.category()) {
        (
            InvalidEncoding | InvalidJson | DuplicateKey | UnknownFormat | EmptyStream
            | InvalidFixture | UnknownExpectedKey | InvalidReadModel,
            _,
        ) => 0,
        (_, Some(Category::Transport)) => 2,
        (
            Rule::ReplayFailed
            | Rule::PatchFailed
            | Rule::InvalidState
            | Rule::IncrementalDiffers
            | Rule::RepeatChangesState,
            _,
        ) => 3,
        (_, Some(Category::Projection)) => 4,
        (Rule::RenderFailed, _) => 5,
        (_, Some(Category::React)) => 6,
        _ => 1,
    }
}
