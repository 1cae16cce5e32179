//! What it takes for a failure of a cut stream to be the original's.

use super::{draft::Draft, found::Value, original::Original};
use crate::{
    finding::{Category, Finding, Origin, Rule, Subject},
    protocol::PieceKind,
    runner::{check::stream::Loaded, work::job::Job},
};

/// The failure that is to be kept.
pub(super) struct KeptFailure {
    pub finding: Finding,
    pub likeness: Likeness,
    /// The causes of all the original's errors.
    known: foldhash::HashSet<String>,
}

/// What must stay the same, besides the rule and the cause.
pub(super) enum Likeness {
    /// A rule of streams says the same of the same record. Taking events out could break it anew.
    Stream {
        record: Option<usize>,
        wording: String,
    },
    /// An assertion or an `expected` that the reference meets. It must go on meeting it.
    TargetAlone(Value),
    /// One that the reference fails too, as it would on most streams that have too little.
    Shared {
        value: Value,
        /// The assertion or the expected value, as it was written.
        wanted: String,
        /// The word for the event that is blamed.
        blamed: Option<String>,
    },
    /// What a built-in check of the target is about.
    Subject(String),
    /// A secret has been replaced, so the words may change.
    Rule,
}

impl KeptFailure {
    /// `findings` are the original's on the target. `on_reference` checks it on the reference.
    pub(super) fn new(
        finding: Finding,
        findings: &[Finding],
        job: &Job,
        original: &Original,
        on_reference: impl FnOnce() -> Result<Vec<Finding>, Box<Finding>>,
    ) -> Result<Self, Box<Finding>> {
        let likeness = if is_assertion(&finding) {
            let value = Value::of(&finding);
            if on_reference()?.iter().any(|it| is_of_check(it, &finding)) {
                Likeness::Shared {
                    value,
                    wanted: wanted_by(&finding, job, &original.loaded),
                    blamed: blamed_by(&finding, &original.loaded),
                }
            } else {
                Likeness::TargetAlone(value)
            }
        } else if original.broken_rules.contains(&finding.rule) {
            let cuttable = &original.cuttable;
            let place = finding.labels.first().map(|label| label.span);
            let piece = place.and_then(|place| cuttable.piece_at(place));
            Likeness::Stream {
                record: piece.filter(|&it| cuttable.pieces[it].kind == PieceKind::Record),
                wording: without_digits(&finding.message),
            }
        } else {
            Likeness::Subject(subject_of(&finding))
        };
        let errors = findings.iter().filter(|finding| finding.is_error());
        Ok(Self {
            known: errors.map(cause_of).collect(),
            finding,
            likeness,
        })
    }

    /// Whether a cut stream has this error, and the original had none of its cause.
    pub(super) fn is_new(&self, finding: &Finding, original: &Original) -> bool {
        // Without the request's headers, an echo of the user's own key looks like a leak. It is masked later.
        let may_be_echo =
            original.cuttable.loses_wrapper && finding.rule.category() == Some(Category::Secret);
        finding.is_error() && !may_be_echo && !self.known.contains(&cause_of(finding))
    }

    /// Whether a finding of the draft is this failure.
    pub(super) fn is_same(&self, finding: &Finding, draft: &Draft) -> bool {
        let original = &self.finding;
        if (finding.rule, finding.severity) != (original.rule, original.severity)
            || cause_of(finding) != cause_of(original)
        {
            return false;
        }
        match &self.likeness {
            Likeness::Stream { record, wording } => {
                let is_at = |record| {
                    let places = draft.record(record).zip(finding.labels.first());
                    places.is_some_and(|(record, label)| record.contains(label.span))
                };
                record.is_none_or(is_at) && without_digits(&finding.message) == *wording
            }
            Likeness::TargetAlone(value) => {
                is_of_check(finding, original) && value.has_kind_of(&Value::of(finding))
            }
            Likeness::Shared {
                value,
                wanted,
                blamed,
            } => {
                let cut = Value::of(finding);
                let is_alike = if cut == *value {
                    // A word such as "failed" can come about in several ways.
                    blamed_by(finding, &draft.loaded) == *blamed
                } else {
                    value.misses_like(&cut, wanted)
                };
                is_alike && is_of_check(finding, original)
            }
            Likeness::Subject(subject) => subject_of(finding) == *subject,
            Likeness::Rule => true,
        }
    }
}

/// Whether both come from one assertion or one key of `expected`, at whatever event.
pub(super) fn is_of_check(finding: &Finding, other: &Finding) -> bool {
    match (subject(finding), subject(other)) {
        (Some(Subject::Assertion { text, .. }), Some(Subject::Assertion { text: other, .. })) => {
            text == other
        }
        (Some(subject), Some(other_subject)) => {
            finding.rule == other.rule && subject == other_subject
        }
        _ => false,
    }
}

/// As the key of a report, but without the file's name and the assertion's number, which change.
pub(crate) fn cause_of(finding: &Finding) -> String {
    match (finding.origin.as_deref(), subject(finding)) {
        (None, _) => finding.rule.name().into(),
        (Some(Origin::Untraced(_)), Some(Subject::Assertion { text, .. })) => {
            format!("{}:{text}", finding.rule.name())
        }
        (Some(origin), _) => origin.key(finding.rule, ""),
    }
}

fn subject(finding: &Finding) -> Option<&Subject> {
    Some(&finding.key.as_ref()?.subject)
}

fn is_assertion(finding: &Finding) -> bool {
    matches!(subject(finding), Some(Subject::Assertion { .. }))
        || matches!(
            finding.rule,
            Rule::ExpectedNotMet | Rule::FinalReadModelDiffers
        )
}

/// A cause that has been traced says all there is to say.
fn subject_of(finding: &Finding) -> String {
    match (&finding.origin, subject(finding)) {
        (Some(_), _) => String::new(),
        (None, Some(subject)) => without_digits(&subject.to_string()),
        (None, None) => without_digits(&finding.message),
    }
}

fn wanted_by(finding: &Finding, job: &Job, loaded: &Loaded) -> String {
    if let Some(Subject::Assertion { text, .. }) = subject(finding) {
        return text.clone();
    }
    let mut sources = job.spec_sources().iter().chain(&loaded.sources);
    let written = sources.find_map(|source| {
        let range = source.range_of(finding.labels.first()?.span)?;
        Some(&source.text[range])
    });
    written.unwrap_or_default().into()
}

fn blamed_by(finding: &Finding, loaded: &Loaded) -> Option<String> {
    let id = finding.event.as_deref()?;
    let mut events = loaded.fixture.events().iter();
    Some(events.find(|event| event.id == id)?.word())
}

/// Ids, indices and sizes change as a stream is cut.
fn without_digits(text: &str) -> String {
    text.replace(|c: char| c.is_ascii_digit() || c == ',', "")
}
