//! The terminal view, drawn by miette.

use std::fmt::{self, Display, Write};

use miette::{
    GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError, MietteSpanContents,
    NarratableReportHandler, SourceCode, SourceSpan, SpanContents,
};

use super::summary;
use crate::{
    diagnostic::{Diagnostic, Excerpt},
    finding::Severity,
    runner::{Run, Status, Suite},
    text::count,
};

const GREEN: &str = "32";
const RED: &str = "31";
const DIM: &str = "2";

pub(crate) fn suite(suite: &Suite, has_color: bool) -> String {
    let paint = |color, text: &str| {
        if has_color {
            format!("\x1b[{color}m{text}\x1b[0m")
        } else {
            text.into()
        }
    };
    let mut out = String::new();
    for run in &suite.runs {
        let mark = if run.has_passed() {
            paint(GREEN, "pass")
        } else {
            paint(RED, "FAIL")
        };
        let _ = writeln!(
            out,
            "{mark}  {}  {}",
            run.path(),
            paint(DIM, &describe(run))
        );
        out += &diagnostics(run.unexpected(), has_color);
    }
    out += &diagnostics(&suite.problems, has_color);
    if !out.ends_with("\n\n") {
        out.push('\n');
    }
    for (category, errors) in summary::errors_by_category(suite) {
        let _ = writeln!(
            out,
            "{errors:>4}  {:<23} {}",
            category.name(),
            paint(DIM, &format!("owner: {}", category.owner()))
        );
    }
    out.extend(suite.remarks.iter().map(|remark| format!("{remark}\n")));
    let color = if suite.status() == Status::Passed {
        GREEN
    } else {
        RED
    };
    out + &paint(color, &summary::tally(suite)) + "\n"
}

pub(crate) fn diagnostics<'d>(
    diagnostics: impl IntoIterator<Item = &'d Diagnostic>,
    has_color: bool,
) -> String {
    let mut out = String::new();
    for diagnostic in diagnostics {
        out.push('\n');
        let drawing = Drawing(diagnostic);
        // miette's convention for screen readers.
        let _ = if std::env::var_os("NO_GRAPHICS").is_some_and(|value| value != "0") {
            NarratableReportHandler::new().render_report(&mut out, &drawing)
        } else {
            let theme = if has_color {
                GraphicalTheme::unicode()
            } else {
                GraphicalTheme::unicode_nocolor()
            };
            GraphicalReportHandler::new_themed(theme)
                .with_wrap_lines(false)
                .with_links(false)
                .render_report(&mut out, &drawing)
        };
        out.extend(
            summary::footer(diagnostic)
                .iter()
                .flat_map(|note| note.lines())
                .flat_map(|line| ["  ", line, "\n"]),
        );
    }
    if out.is_empty() { out } else { out + "\n" }
}

fn describe(run: &Run) -> String {
    let expected: usize = run
        .diagnostics
        .iter()
        .filter(|it| it.severity == Severity::Expected)
        .map(|it| 1 + it.omitted)
        .sum();
    let mut parts = Vec::new();
    if run.is_closed {
        parts.push("stopped after validation, no assertions evaluated".into());
    } else {
        parts.push(count(run.events, "event"));
        parts.extend((run.assertions > 0).then(|| count(run.assertions, "assertion")));
    }
    parts.extend((expected > 0).then(|| count(expected, "expected finding")));
    format!("{}: {}", run.fixture_id, parts.join(", "))
}

/// miette draws from one source, so the excerpts are laid end to end and pose as one.
#[derive(Debug)]
struct Drawing<'d>(&'d Diagnostic);

impl Drawing<'_> {
    fn placed(&self) -> impl Iterator<Item = (usize, &Excerpt)> {
        self.0.excerpts.iter().scan(0, |next, excerpt| {
            Some((
                std::mem::replace(next, *next + excerpt.text.len() + 1),
                excerpt,
            ))
        })
    }
}

impl Display for Drawing<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0.message)
    }
}

impl std::error::Error for Drawing<'_> {}

impl miette::Diagnostic for Drawing<'_> {
    fn code(&self) -> Option<Box<dyn Display + '_>> {
        let (severity, code, rule) = (
            self.0.severity.name(),
            self.0.rule.code(),
            self.0.rule.name(),
        );
        Some(Box::new(if code == rule {
            format!("{severity}[{code}]")
        } else {
            format!("{severity}[{code}] {rule}")
        }))
    }

    fn severity(&self) -> Option<miette::Severity> {
        Some(if self.0.is_error() {
            miette::Severity::Error
        } else {
            miette::Severity::Warning
        })
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(self)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.placed().map(
            |(start, Excerpt { label, marked, .. })| {
                LabeledSpan::new(
                    (!label.is_empty()).then(|| label.clone()),
                    start + marked.start,
                    marked.len(),
                )
            },
        )))
    }
}

impl SourceCode for Drawing<'_> {
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        before: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let holds = |(start, excerpt): &(usize, &Excerpt)| {
            *start <= span.offset() && span.offset() + span.len() <= start + excerpt.text.len()
        };
        // Refusing a span across two excerpts keeps miette from merging them.
        let (start, excerpt) = self.placed().find(holds).ok_or(MietteError::OutOfBounds)?;
        // It asks without context only for the heading, which wants the true column.
        let column = if before == 0 { excerpt.column - 1 } else { 0 };
        let (name, data, lines) = (
            excerpt.file.clone(),
            excerpt.text.as_bytes(),
            excerpt.text.lines().count(),
        );
        Ok(Box::new(MietteSpanContents::new_named(
            name,
            data,
            (start, data.len()).into(),
            excerpt.line - 1,
            column,
            lines,
        )))
    }
}
