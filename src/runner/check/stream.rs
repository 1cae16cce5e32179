//! The first stages, which are the same for every command and target: read, validate, fold.

use std::{cell::OnceCell, path::Path, sync::Arc};

use crate::{
    diagnostic::Mask,
    finding::{Category, Finding, Rule},
    fixture::{Delivery, Fixture, Point},
    model::Event,
    projection::Projector,
    protocol::{self, Decoded, InputFormat},
    rules::{Validated, validate},
    spec::literal,
    target::{Input, Session, Target},
    text::{Source, nearest, quote},
};

/// A fixture that has been read, with the files that it came from.
pub(crate) struct Loaded {
    pub sources: Vec<Arc<Source>>,
    pub fixture: Fixture,
    /// What was wrong with its bytes, its JSON and its records.
    findings: Vec<Finding>,
}

/// A fixture that has been validated and folded, ready to be checked on any target.
pub(crate) struct Stream<'f> {
    pub sources: &'f [Arc<Source>],
    pub fixture: &'f Fixture,
    pub delivery: Delivery<'f>,
    /// The reference's fold of the whole stream.
    pub end: Projector<'f>,
    pub mask: Mask,
    by_id: OnceCell<foldhash::HashMap<&'f str, &'f Event>>,
}

impl Loaded {
    /// Reads the consecutive parts of one conversation.
    pub(crate) fn read(parts: Vec<Decoded>, format: Option<InputFormat>) -> Self {
        let mut sources = Vec::new();
        let mut findings = Vec::new();
        for part in parts {
            sources.push(part.source);
            if let Some(problem) = part.problem {
                findings.push(problem);
            }
        }
        let stem = sources
            .first()
            .and_then(|source| Path::new(&source.name).file_stem());
        let id = stem.unwrap_or_default().to_string_lossy();
        let fixture = if findings.is_empty() {
            protocol::read(&id, &sources, format, &mut findings)
        } else {
            Fixture {
                is_broken: true,
                ..Fixture::new(&id)
            }
        };
        Self {
            sources,
            fixture,
            findings,
        }
    }

    /// Gives the stream, and all that is wrong with it in the order of its places.
    pub(crate) fn validate(&self) -> (Stream<'_>, Vec<Finding>) {
        let mut findings = self.findings.clone();
        let Validated { delivery, secrets } = validate(&self.fixture, &mut findings);
        let mut end = Projector::of(&delivery.cut(Point::End));
        if !self.fixture.is_broken {
            findings.append(&mut end.findings);
        }
        findings.sort_by_cached_key(|finding| self.place_of(finding));
        let stream = Stream {
            sources: &self.sources,
            fixture: &self.fixture,
            delivery,
            end,
            mask: Mask::new(&secrets),
            by_id: OnceCell::new(),
        };
        (stream, findings)
    }

    /// The number of the part that a finding is in, and its offset there.
    fn place_of(&self, finding: &Finding) -> Option<(usize, usize)> {
        let span = finding.labels.first()?.span;
        let mut parts = self.sources.iter().enumerate();
        parts.find_map(|(number, source)| Some((number, source.range_of(span)?.start)))
    }
}

impl<'f> Stream<'f> {
    /// The applied event with this id.
    pub(crate) fn event(&self, id: &str) -> Option<&'f Event> {
        let index = || {
            self.delivery
                .applied
                .iter()
                .map(|event| (event.id.as_str(), *event))
                .collect()
        };
        self.by_id.get_or_init(index).get(id).copied()
    }

    /// Opens a session of the target on this stream. The error is a target that will not start.
    pub(crate) fn open<'s>(
        &'s self,
        target: &'s dyn Target,
        findings: &[Finding],
    ) -> Result<Box<dyn Session + 's>, Box<Finding>> {
        let is_waived = |rule: &Rule| {
            let was_found = || findings.iter().any(|finding| finding.rule == *rule);
            rule.category() == Some(Category::Sequence)
                && (!self.fixture.has_lime_order() || was_found())
        };
        let waived: Vec<_> = Rule::ALL.iter().copied().filter(is_waived).collect();
        target.open(Input {
            fixture: self.fixture,
            delivery: &self.delivery,
            end: &self.end,
            waived,
        })
    }

    /// Points at the event that a finding about the state or DOM names, if there is such an event.
    pub(crate) fn point_at_event(&self, finding: Finding) -> Finding {
        match finding.event.as_deref().and_then(|id| self.event(id)) {
            Some(event) => finding.at(
                event.span(),
                format!("from {}, event {}", event.word(), quote(&event.id)),
            ),
            None => Finding {
                event: None,
                ..finding
            },
        }
    }

    /// For a spec or a flag that names an event which is not there.
    pub(crate) fn unknown_event(&self, id: &str) -> Finding {
        let ids = self.delivery.applied.iter().map(|event| event.id.as_str());
        let meant = nearest(id, ids).map(|id| self.mask.apply(id));
        let finding = Finding::error(
            Rule::UnknownEvent,
            format!("the stream has no event {}", quote(id)),
        );
        Finding {
            fix: meant.as_deref().map(literal),
            ..finding.suggest(meant.as_deref())
        }
    }
}
