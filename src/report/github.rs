//! Workflow commands, which GitHub Actions shows as annotations.

use std::path::Path;

use super::{repository::Repository, summary};
use crate::{
    diagnostic::{Diagnostic, without_commands},
    runner::{Run, Skip, Suite, files::BUILT_IN},
};

/// GitHub shows no more of one level for a step, and drops the rest without a word.
const MAX_OF_A_LEVEL: usize = 10;

struct Annotation {
    level: &'static str,
    /// `file=…,line=…,`, or nothing.
    place: String,
    title: String,
    message: String,
}

pub(super) fn suite(suite: &Suite) -> String {
    let repository = Repository::find();
    let mut all: Vec<_> = suite
        .problems
        .iter()
        .map(|it| of_diagnostic(it, None, &repository))
        .collect();
    let mut findings: Vec<_> = suite
        .runs
        .iter()
        .flat_map(|run| run.unexpected().map(move |it| (run, it)))
        .collect();
    // The first of each cause comes before any second, and a larger cause before a smaller.
    let mut seen = foldhash::HashSet::default();
    findings.sort_by_cached_key(|(_, it)| {
        let key = it.cause.as_ref().map(|cause| &cause.key);
        let is_again = !seen.insert((key, it.severity));
        (
            is_again,
            suite
                .causes
                .iter()
                .position(|cause| Some(&cause.key) == key),
        )
    });
    all.extend(
        findings
            .into_iter()
            .map(|(run, it)| of_diagnostic(it, Some(run), &repository)),
    );
    for run in &suite.runs {
        all.extend(run.skips.iter().map(|it| of_skip(it, run, &repository)));
    }

    let mut out = String::new();
    for level in ["error", "warning", "notice"] {
        let annotations: Vec<_> = all.iter().filter(|it| it.level == level).collect();
        let fitting = if annotations.len() > MAX_OF_A_LEVEL {
            MAX_OF_A_LEVEL - 1
        } else {
            annotations.len()
        };
        let (shown, rest) = annotations.split_at(fitting);
        for Annotation {
            place,
            title,
            message,
            ..
        } in shown
        {
            out += &format!(
                "::{level} {place}title={}::{}\n",
                escape_property(title),
                escape_message(message)
            );
        }
        if !rest.is_empty() {
            out += &format!(
                "::{level} title=auic::{} more are in the log of this step.\n",
                rest.len()
            );
        }
        for Annotation { place, message, .. } in rest {
            let first_line = message.lines().next().unwrap_or_default();
            out += &without_commands(&format!("{level} {place} {first_line}\n"));
        }
    }
    out
}

/// A diagnostic that has no excerpt is placed in the file of its run.
fn of_diagnostic(
    diagnostic: &Diagnostic,
    run: Option<&Run>,
    repository: &Repository,
) -> Annotation {
    let mut lines = vec![diagnostic.message.clone()];
    lines.extend(summary::footer(diagnostic));
    // An annotation has one place, so the others go into its message.
    for excerpt in diagnostic.excerpts.iter().skip(1) {
        let file = repository.path_of(&excerpt.file);
        lines.push(format!("{file}:{}: {}", excerpt.line, excerpt.label));
    }
    let mut later = lines.split_off(1);
    later.retain(|line| !line.contains(BUILT_IN));
    lines.append(&mut later);
    let annotation = Annotation {
        level: diagnostic.severity.name(),
        place: String::new(),
        title: summary::title(diagnostic),
        message: lines.join("\n"),
    };
    match (diagnostic.excerpts.first(), run) {
        (Some(it), _) => annotation.placed(&it.file, Some((it.line, it.column)), run, repository),
        (None, Some(run)) => annotation.placed(run.path(), None, Some(run), repository),
        (None, None) => annotation,
    }
}

fn of_skip(skip: &Skip, run: &Run, repository: &Repository) -> Annotation {
    let annotation = Annotation {
        level: "notice",
        place: String::new(),
        title: "skipped".into(),
        message: skip.message(),
    };
    annotation.placed(
        &skip.file,
        Some((skip.line, skip.column)),
        Some(run),
        repository,
    )
}

impl Annotation {
    /// What is in no file of the user's, such as a built-in spec, is named by its run in the message.
    fn placed(
        mut self,
        file: &str,
        position: Option<(usize, usize)>,
        run: Option<&Run>,
        repository: &Repository,
    ) -> Self {
        if Path::new(file).exists() {
            self.place = format!("file={},", escape_property(&repository.path_of(file)));
            self.place
                .extend(position.map(|(line, column)| format!("line={line},col={column},")));
        } else if let Some(run) = run {
            self.message = format!("{}: {}", run.fixture_id, self.message);
        }
        self
    }
}

fn escape_message(text: &str) -> String {
    text.replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
}

fn escape_property(text: &str) -> String {
    escape_message(text).replace(':', "%3A").replace(',', "%2C")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_text_ends_a_command_or_a_property() {
        assert_eq!(escape_message("a\r\n::b,%0A"), "a%0D%0A::b,%250A");
        assert_eq!(escape_property("a\n::b,c"), "a%0A%3A%3Ab%2Cc");
    }
}
