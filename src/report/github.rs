//! Workflow commands, which GitHub Actions shows as annotations.

use super::{repository::Repository, summary};
use crate::{diagnostic::Diagnostic, runner::Suite};

pub(super) fn suite(suite: &Suite) -> String {
    let repository = Repository::find();
    let mut out = String::new();
    for problem in &suite.problems {
        out += &annotation(problem, None, &repository);
    }
    for run in &suite.runs {
        for diagnostic in run.unexpected() {
            out += &annotation(diagnostic, Some(run.path()), &repository);
        }
        for skip in &run.skips {
            out += &format!(
                "::notice file={},line={},col={},title=skipped::{}\n",
                escape_property(&repository.path_of(&skip.file)),
                skip.line,
                skip.column,
                escape_message(&skip.message())
            );
        }
    }
    out
}

/// One command, on one line. A diagnostic that has no excerpt is placed in `file`.
fn annotation(diagnostic: &Diagnostic, file: Option<&str>, repository: &Repository) -> String {
    let place = match (diagnostic.excerpts.first(), file) {
        (Some(excerpt), _) => format!(
            "file={},line={},col={},",
            escape_property(&repository.path_of(&excerpt.file)),
            excerpt.line,
            excerpt.column
        ),
        (None, Some(file)) => format!("file={},", escape_property(&repository.path_of(file))),
        (None, None) => String::new(),
    };
    // An annotation has one place, so the others go into its message.
    let mut message = summary::with_footer(diagnostic);
    for excerpt in diagnostic.excerpts.iter().skip(1) {
        let file = repository.path_of(&excerpt.file);
        message += &format!("\n{file}:{}: {}", excerpt.line, excerpt.label);
    }
    format!(
        "::{} {place}title={}::{}\n",
        diagnostic.severity.name(),
        escape_property(&summary::title(diagnostic)),
        escape_message(&message)
    )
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
