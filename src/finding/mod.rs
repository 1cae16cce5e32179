//! What a check finds, and the rules that it is found under.

mod flaw;
mod found;
mod key;
mod limit;
mod origin;
mod rule;
mod stage;

use std::sync::Arc;

pub(crate) use flaw::Flaw;
pub(crate) use found::Found;
pub(crate) use key::{Key, Moment, Subject};
pub(crate) use limit::FindingLimit;
pub(crate) use origin::{Aspect, Divergence, Mistake, Origin, Owner, Values, WrongCall};
pub(crate) use rule::{Category, Code, Rule};
pub(crate) use stage::Stage;

use crate::{model::Event, text::Span};

/// How much a finding matters. The gravest sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Severity {
    Error,
    Warning,
    /// The spec, the fixture or the baseline foresaw it.
    Expected,
}

impl Severity {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Expected => "expected",
        }
    }
}

/// Something that a check found. It may quote secrets: only a `Diagnostic` made from it is shown.
#[derive(Clone, Debug)]
pub(crate) struct Finding {
    pub rule: Rule,
    pub severity: Severity,
    pub message: String,
    /// The id of the event to blame.
    pub event: Option<String>,
    /// The first is the place of the finding.
    pub labels: Vec<Label>,
    pub notes: Vec<String>,
    /// What to try, if there is better advice than the rule's own.
    pub help: Option<String>,
    /// The text that should stand at the first label.
    pub fix: Option<String>,
    /// The value that a failed assertion expects, and the text of the one that it found.
    pub accepted: Option<Box<Label>>,
    /// The `case` that it belongs to.
    pub case: Option<String>,
    /// What tells it from others of its rule. Without one, that is the event.
    pub key: Option<Key>,
    /// What a baseline knows it by. Without any, that is the value at its first label.
    pub flaws: Vec<Flaw>,
    /// The id of the event after which a target showed it. `None` is the end of the stream.
    pub after: Option<Box<str>>,
    pub origin: Option<Box<Origin>>,
    pub owner: Option<Owner>,
    /// The page at that moment: a JPEG, in Base64.
    pub screenshot: Option<Arc<str>>,
    /// How many more of its rule it stands for, which were only counted.
    pub omitted: usize,
}

/// A place in a file, and what to say under it.
#[derive(Clone, Debug)]
pub(crate) struct Label {
    pub span: Span,
    pub text: String,
}

impl Finding {
    pub(crate) fn new(severity: Severity, rule: Rule, message: impl Into<String>) -> Self {
        Self {
            rule,
            severity,
            message: message.into(),
            event: None,
            labels: Vec::new(),
            notes: Vec::new(),
            help: None,
            fix: None,
            accepted: None,
            case: None,
            key: None,
            flaws: Vec::new(),
            after: None,
            origin: None,
            owner: None,
            screenshot: None,
            omitted: 0,
        }
    }

    pub(crate) fn error(rule: Rule, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, rule, message)
    }

    pub(crate) fn warning(rule: Rule, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, rule, message)
    }

    /// Makes it an error, if it is a warning.
    pub(crate) fn deny_warning(&mut self) {
        if self.severity == Severity::Warning {
            self.severity = Severity::Error;
        }
    }

    pub(crate) fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// Adds a label.
    pub(crate) fn at(mut self, span: Span, text: impl Into<String>) -> Self {
        self.labels.push(Label {
            span,
            text: text.into(),
        });
        self
    }

    /// Blames the event with this id. One that could not be read may have none.
    pub(crate) fn of_event(mut self, id: &str) -> Self {
        self.event = if id.is_empty() { None } else { Some(id.into()) };
        self
    }

    /// Blames an event, and points at it.
    pub(crate) fn blame(self, event: &Event, text: impl Into<String>) -> Self {
        self.of_event(&event.id).at(event.span(), text)
    }

    /// Gives it a key whose subject is only a name, and one flaw that says the same.
    /// If either text has words of ours, [`Self::with_flaws`] must follow.
    pub(crate) fn about(self, subject: impl Into<String>, found: impl Into<String>) -> Self {
        let (subject, found) = (subject.into(), found.into());
        self.with_flaws([Flaw::new(&subject, found.as_str())])
            .keyed(Subject::Named(subject), Found::new(found))
    }

    /// Replaces its flaws.
    pub(crate) fn with_flaws(mut self, flaws: impl IntoIterator<Item = Flaw>) -> Self {
        self.flaws = flaws.into_iter().collect();
        self
    }

    pub(crate) fn keyed(mut self, subject: Subject, found: Found) -> Self {
        self.key = Some(Key { subject, found });
        self
    }

    pub(crate) fn traced_to(mut self, origin: Origin) -> Self {
        self.origin = Some(Box::new(origin));
        self
    }

    pub(crate) fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// `None` keeps the advice that it has.
    pub(crate) fn help(mut self, help: impl Into<Option<String>>) -> Self {
        if let Some(help) = help.into() {
            self.help = Some(help);
        }
        self
    }

    /// Offers `word` in place of the text at the first label.
    pub(crate) fn suggest(mut self, word: Option<&str>) -> Self {
        self.fix = word.map(String::from);
        self.help(word.map(|word| format!("Did you mean `{word}`?")))
    }
}
