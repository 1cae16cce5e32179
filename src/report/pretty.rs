//! The terminal view, drawn by miette.

use std::fmt::{self, Display};

use miette::{
    GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError, MietteSpanContents,
    NarratableReportHandler, SourceCode, SourceSpan, SpanContents,
};

use super::{
    Colors,
    causes::{self, CauseText},
    summary,
};
use crate::{
    contract::requirement_for,
    diagnostic::{Diagnostic, Excerpt, without_commands},
    finding::Severity,
    runner::{CauseGroup, Run, Skipped, Status, Suite, Verdict},
    text::count,
};

// The terminal's codes for the colours.
const GREEN: &str = "32";
const RED: &str = "31";
const YELLOW: &str = "33";
const BOLD: &str = "1";
const DIM: &str = "2";

/// A line for each fixture, then each cause with its first failure, then the totals.
/// Where that would say nothing more, the failures stand under their fixtures.
pub(crate) fn suite(suite: &Suite, colors: Colors) -> String {
    let mut out = String::new();
    for line in &suite.preface {
        out += &format!("{}\n", colors.paint(DIM, line));
    }
    if !suite.preface.is_empty() {
        out.push('\n');
    }
    let is_by_cause = suite.has_telling_causes();
    let gone = summary::gone_entries(suite);
    let is_shown = |it: &&Diagnostic| gone == 0 || !summary::is_a_gone_entry(it);
    for run in &suite.runs {
        out += &heading(run, colors);
        let here = run
            .unexpected()
            .filter(|it| !(is_by_cause && it.is_error()) && is_shown(it));
        out += &diagnostics(here, colors);
    }
    if is_by_cause {
        for (number, group) in (1..).zip(&suite.causes) {
            leave_a_line(&mut out);
            out += &cause(number, group, suite, colors);
        }
    }
    out += &diagnostics(suite.problems.iter().filter(is_shown), colors);
    leave_a_line(&mut out);
    // The owner of a page's failure is the page, which a table would only repeat.
    let is_of_a_page = suite
        .unexpected()
        .all(|it| !it.is_error() || it.rule.is_of_a_page());
    let categories = summary::errors_by_category(suite).into_iter();
    for ((category, owner), errors) in categories.filter(|_| !is_of_a_page) {
        let owner = colors.paint(DIM, &format!("owner: {owner}"));
        out += &format!("{errors:>4}  {:<23} {owner}\n", category.name());
    }
    if is_by_cause {
        out += &format!("{}\n", causes::tally(suite));
    }
    if gone > 0 {
        out += &format!(
            "{gone} known failures are gone or have shrunk. `--update-baseline` takes them out, and `--every-failure` lists them.\n"
        );
    }
    for remark in &suite.remarks {
        out += &format!("{remark}\n");
    }
    let color = match suite.status() {
        Status::Passed => GREEN,
        Status::Failed | Status::CouldNotRun => RED,
    };
    out + &colors.paint(color, &summary::tally(suite)) + "\n"
}

impl Colors {
    fn paint(self, code: &str, text: &str) -> String {
        match self {
            Self::On => format!("\x1b[{code}m{text}\x1b[0m"),
            Self::Off => text.into(),
        }
    }
}

fn leave_a_line(out: &mut String) {
    if !out.ends_with("\n\n") {
        out.push('\n');
    }
}

/// A fixture's verdict, and the cases that were skipped.
fn heading(run: &Run, colors: Colors) -> String {
    let skip_mark = colors.paint(YELLOW, "skip");
    let mark = match run.verdict() {
        Verdict::Passed => colors.paint(GREEN, "pass"),
        Verdict::Failed => colors.paint(RED, "FAIL"),
        Verdict::Skipped => skip_mark.clone(),
    };
    let description = colors.paint(DIM, &describe(run));
    let mut out = format!("{mark}  {}  {description}\n", run.path());
    for skip in run.skips.iter().filter(|skip| skip.what != Skipped::Spec) {
        out += &format!("  {skip_mark}  {}\n", colors.paint(DIM, &skip.message()));
    }
    if !run.left_out.is_empty() {
        let note = format!("note  not played to this page: {}", run.left_out.join("; "));
        out += &format!("  {}\n", colors.paint(DIM, &note));
    }
    out
}

fn cause(number: usize, group: &CauseGroup, suite: &Suite, colors: Colors) -> String {
    let text = CauseText::of(group, suite);
    let title = if text.first.rule.is_of_a_page() {
        format!("{number:>2}  {}", text.summary)
    } else {
        format!("{number:>2}  {}  {}", text.owner, text.summary)
    };
    let mut out = format!("{}\n", colors.paint(BOLD, &title));
    if let Some(requirement) = requirement_for(&group.key) {
        out += &format!("    {requirement}\n");
    }
    let mut facts = vec![format!("{}; cause {}", text.size, group.key)];
    if let Some(events) = &text.smallest_stream {
        facts.push(format!("the smallest stream that shows it: {events}"));
    }
    let mut shown = vec![text.first];
    if suite.shows_every_failure {
        shown.extend(&text.others);
    } else if let Some(places) = text.other_places() {
        facts.push(format!("also at {places}"));
    }
    for fact in facts {
        out += &format!("    {}\n", colors.paint(DIM, &fact));
    }
    out + &diagnostics(shown, colors)
}

/// The diagnostics with their excerpts, and a blank line around each.
pub(crate) fn diagnostics<'d>(
    diagnostics: impl IntoIterator<Item = &'d Diagnostic>,
    colors: Colors,
) -> String {
    let mut out = String::new();
    for diagnostic in diagnostics {
        out.push('\n');
        draw(diagnostic, colors, &mut out);
    }
    if !out.is_empty() {
        out.push('\n');
    }
    without_commands(&out)
}

fn draw(diagnostic: &Diagnostic, colors: Colors, out: &mut String) {
    let theme = match colors {
        Colors::On => GraphicalTheme::unicode(),
        Colors::Off => GraphicalTheme::unicode_nocolor(),
    };
    let drawing = JoinedExcerpts(diagnostic);
    // miette's convention for screen readers.
    let wants_words = std::env::var_os("NO_GRAPHICS").is_some_and(|value| value != "0");
    // If an excerpt cannot be drawn, the message above it and the footer are still worth showing.
    let _ = if wants_words {
        NarratableReportHandler::new().render_report(out, &drawing)
    } else {
        GraphicalReportHandler::new_themed(theme)
            .with_wrap_lines(false)
            .with_links(false)
            .render_report(out, &drawing)
    };
    let mut footer = summary::footer(diagnostic);
    if diagnostic.rule.is_of_a_page()
        && let Some(owner) = footer.last_mut()
    {
        let (rule, severity) = (diagnostic.rule, diagnostic.severity.name());
        let small_print = format!("{severity}[{}] {}, {owner}", rule.code(), rule.name());
        *owner = colors.paint(DIM, &small_print);
    }
    for note in footer {
        for line in note.lines() {
            *out += &format!("  {line}\n");
        }
    }
}

/// "tool-failure: 4 events, 2 assertions".
fn describe(run: &Run) -> String {
    let mut parts = Vec::new();
    if let Some(skip) = run.skip_of_spec() {
        parts.push(skip.reason());
    } else if run.stopped_after_validation {
        parts.push("stopped after validation, no assertions evaluated".into());
    } else {
        parts.push(count(run.events, "event"));
        if run.assertions > 0 {
            parts.push(count(run.assertions, "assertion"));
        }
    }
    let expected = summary::count_findings(&run.diagnostics, Severity::Expected);
    if expected > 0 {
        parts.push(count(expected, "expected finding"));
    }
    format!("{}: {}", run.fixture_id, parts.join(", "))
}

/// miette draws from one source, so the excerpts are laid end to end and pose as one.
#[derive(Debug)]
struct JoinedExcerpts<'d>(&'d Diagnostic);

impl JoinedExcerpts<'_> {
    /// Each excerpt with the offset at which it starts in that one source.
    fn placed(&self) -> Vec<(usize, &Excerpt)> {
        let mut placed = Vec::new();
        let mut start = 0;
        for excerpt in &self.0.excerpts {
            placed.push((start, excerpt));
            start += excerpt.text.len() + 1;
        }
        placed
    }
}

impl Display for JoinedExcerpts<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0.message)
    }
}

impl std::error::Error for JoinedExcerpts<'_> {}

impl miette::Diagnostic for JoinedExcerpts<'_> {
    fn code(&self) -> Option<Box<dyn Display + '_>> {
        // The message of a page's finding comes first, and this in small print below.
        if self.0.rule.is_of_a_page() {
            return None;
        }
        let severity = self.0.severity.name();
        let code = self.0.rule.code();
        let rule = self.0.rule.name();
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
        let labels = self.placed().into_iter().map(|(start, excerpt)| {
            let text = match excerpt.label.as_str() {
                "" => None,
                label => Some(label.into()),
            };
            LabeledSpan::new(text, start + excerpt.marked.start, excerpt.marked.len())
        });
        Some(Box::new(labels))
    }
}

impl SourceCode for JoinedExcerpts<'_> {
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
        let Some((start, excerpt)) = self.placed().into_iter().find(holds) else {
            return Err(MietteError::OutOfBounds);
        };
        // It asks without context only for the heading, which wants the true column.
        let column = if before == 0 { excerpt.column - 1 } else { 0 };
        Ok(Box::new(MietteSpanContents::new_named(
            excerpt.file.clone(),
            excerpt.text.as_bytes(),
            (start, excerpt.text.len()).into(),
            excerpt.line - 1,
            column,
            excerpt.text.lines().count(),
        )))
    }
}
