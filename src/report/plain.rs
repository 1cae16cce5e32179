//! Diagnostics without colour, drawn by codespan-reporting.

use std::ops::Range;

use codespan_reporting::{
    diagnostic::{self, Label, LabelStyle},
    files::{Error, Files},
    term::{self, Config, DisplayStyle},
};

use crate::{
    diagnostic::{Diagnostic, Excerpt},
    finding::Severity,
    runner::Suite,
};

/// A line for each finding, then one for each spec or case that was skipped.
pub(super) fn suite(suite: &Suite) -> String {
    let mut out: String = suite.unexpected().map(short).collect();
    for skip in suite.runs.iter().flat_map(|run| &run.skips) {
        let place = format!("{}:{}:{}", skip.file, skip.line, skip.column);
        out += &format!("{place}: note[skipped]: {}\n", skip.message());
    }
    out
}

/// `file:line:col: error[code]: message`
fn short(diagnostic: &Diagnostic) -> String {
    draw(diagnostic, DisplayStyle::Short, Vec::new())
}

/// The whole diagnostic, for the XML report.
pub(super) fn excerpts(diagnostic: &Diagnostic) -> String {
    draw(
        diagnostic,
        DisplayStyle::Rich,
        super::summary::footer(diagnostic),
    )
}

/// For the HTML report, which wraps the notes and not the lines of a file.
pub(super) fn excerpts_without_notes(diagnostic: &Diagnostic) -> String {
    draw(diagnostic, DisplayStyle::Rich, Vec::new())
}

fn draw(ours: &Diagnostic, display_style: DisplayStyle, notes: Vec<String>) -> String {
    let severity = match ours.severity {
        Severity::Error => diagnostic::Severity::Error,
        Severity::Warning => diagnostic::Severity::Warning,
        Severity::Expected => diagnostic::Severity::Note,
    };
    let labels = ours.excerpts.iter().enumerate().map(|(index, excerpt)| {
        let style = if index == 0 {
            LabelStyle::Primary
        } else {
            LabelStyle::Secondary
        };
        Label::new(style, index, excerpt.marked.clone()).with_message(&excerpt.label)
    });
    let mut message = ours.message.clone();
    if ours.rule.name() != ours.rule.code() {
        message += &format!(" [{}]", ours.rule.name());
    }
    let theirs = diagnostic::Diagnostic::new(severity)
        .with_code(ours.rule.code())
        .with_message(message)
        .with_labels_iter(labels)
        .with_notes(notes);
    let config = Config {
        display_style,
        ..Config::default()
    };
    term::emit_into_string(&config, &Excerpts(&ours.excerpts), &theirs)
        .unwrap_or_else(|_| format!("{}\n", ours.message))
}

/// Each excerpt poses as a file, with the line and column numbers of the real one.
struct Excerpts<'e>(&'e [Excerpt]);

impl<'e> Excerpts<'e> {
    fn get(&self, id: usize) -> Result<&'e Excerpt, Error> {
        self.0.get(id).ok_or(Error::FileMissing)
    }
}

impl<'e> Files<'e> for Excerpts<'e> {
    type FileId = usize;
    type Name = &'e str;
    type Source = &'e str;

    fn name(&self, id: usize) -> Result<&'e str, Error> {
        Ok(&self.get(id)?.file)
    }

    fn source(&self, id: usize) -> Result<&'e str, Error> {
        Ok(&self.get(id)?.text)
    }

    fn line_index(&self, id: usize, offset: usize) -> Result<usize, Error> {
        let before = self.get(id)?.text.bytes().take(offset);
        Ok(before.filter(|byte| *byte == b'\n').count())
    }

    fn line_number(&self, id: usize, index: usize) -> Result<usize, Error> {
        Ok(self.get(id)?.line + index)
    }

    fn column_number(&self, id: usize, _: usize, _: usize) -> Result<usize, Error> {
        Ok(self.get(id)?.column)
    }

    fn line_range(&self, id: usize, index: usize) -> Result<Range<usize>, Error> {
        let text = &self.get(id)?.text;
        let start_of = |line| text.split_inclusive('\n').take(line).map(str::len).sum();
        Ok(start_of(index)..start_of(index + 1))
    }
}
