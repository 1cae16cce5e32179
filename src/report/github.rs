//! Workflow commands, which GitHub Actions shows as annotations.

use super::summary;
use crate::{diagnostic::Diagnostic, runner::Suite};

pub(super) fn suite(suite: &Suite) -> String {
    let problems = suite
        .problems
        .iter()
        .map(|problem| annotation(problem, None));
    let findings = suite.runs.iter().flat_map(|run| {
        run.unexpected()
            .map(|diagnostic| annotation(diagnostic, Some(run.path())))
    });
    problems.chain(findings).collect()
}

fn annotation(diagnostic: &Diagnostic, file: Option<&str>) -> String {
    let place = match (diagnostic.excerpts.first(), file) {
        (Some(excerpt), _) => format!(
            "file={},line={},col={},",
            property(&excerpt.file),
            excerpt.line,
            excerpt.column
        ),
        (None, file) => file
            .map(|file| format!("file={},", property(file)))
            .unwrap_or_default(),
    };
    let related = diagnostic
        .excerpts
        .iter()
        .skip(1)
        .map(|excerpt| format!("\n{}:{}: {}", excerpt.file, excerpt.line, excerpt.label));
    let message = summary::with_footer(diagnostic) + &related.collect::<String>();
    format!(
        "::{} {place}title={}::{}\n",
        diagnostic.severity.name(),
        property(&summary::title(diagnostic)),
        data(&message)
    )
}

fn data(text: &str) -> String {
    text.replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
