//! The first stages, which are the same for every command and target: read, validate, fold.

use std::{cell::OnceCell, path::Path, sync::Arc};

use bumpalo::Bump;

use crate::{
    contract::{Delivery, Event, Fixture, Point, Validated, validate},
    diagnostic::Mask,
    finding::{Category, Finding, Rule},
    input::{self, Decoded, Format},
    projection::Projector,
    spec::literal,
    target::{Input, Session, Target},
    text::{Source, nearest, quote},
    view::Fault,
};

pub(crate) struct Stream<'a> {
    pub sources: &'a [Arc<Source>],
    pub fixture: &'a Fixture<'a>,
    pub delivery: &'a Delivery<'a>,
    /// The reference's fold of the whole stream.
    pub end: &'a Projector<'a>,
    pub mask: &'a Mask,
    by_id: OnceCell<foldhash::HashMap<&'a str, &'a Event<'a>>>,
}

/// Gives `then` the stream and what validation found. Everything borrows from the parts, hence the closure.
pub(crate) fn with_stream<T>(
    parts: Vec<Decoded>,
    format: Option<Format>,
    then: impl FnOnce(&Stream, Vec<Finding>) -> T,
) -> T {
    let (sources, problems): (Vec<_>, Vec<_>) = parts
        .into_iter()
        .map(|part| (part.source, part.problem))
        .unzip();
    let mut findings: Vec<_> = problems.into_iter().flatten().collect();
    let id = sources
        .first()
        .and_then(|source| Path::new(&source.name).file_stem())
        .unwrap_or_default()
        .to_string_lossy();
    let arena = Bump::new();
    let is_decoded = findings.is_empty();
    let mut fixture = input::read(
        &id,
        if is_decoded { &sources } else { &[] },
        format,
        &arena,
        &mut findings,
    );
    fixture.is_broken |= !is_decoded;

    let Validated { delivery, secrets } = validate(&fixture, &mut findings);
    let mut end = Projector::of(&delivery.cut(Point::End));
    findings.extend(end.findings.drain(..).filter(|_| !fixture.is_broken));
    sort_by_place(&mut findings, &sources);
    let mask = Mask::new(&secrets);
    then(
        &Stream {
            sources: &sources,
            fixture: &fixture,
            delivery: &delivery,
            end: &end,
            mask: &mask,
            by_id: OnceCell::new(),
        },
        findings,
    )
}

impl<'a> Stream<'a> {
    pub(crate) fn event(&self, id: &str) -> Option<&'a Event<'a>> {
        self.by_id
            .get_or_init(|| {
                self.delivery
                    .applied
                    .iter()
                    .map(|event| (event.id, *event))
                    .collect()
            })
            .get(id)
            .copied()
    }

    /// Gives `work` a session of the target. The outer error is a target that will not start.
    pub(crate) fn on_target(
        &self,
        target: &Target,
        findings: &[Finding],
        work: impl FnOnce(&mut dyn Session) -> Result<(), Fault>,
    ) -> Result<Result<(), Fault>, Box<Finding>> {
        let is_waived = |rule: &Rule| {
            let was_found = || findings.iter().any(|finding| finding.rule == *rule);
            rule.category() == Some(Category::Sequence)
                && (!self.fixture.habits.has_contract_order || was_found())
        };
        let waived: Vec<_> = Rule::ALL.iter().copied().filter(is_waived).collect();
        target.run(
            Input {
                fixture: self.fixture,
                delivery: self.delivery,
                end: self.end,
                waived: &waived,
            },
            work,
        )
    }

    /// Points at the event that a finding about the state or DOM names.
    pub(crate) fn point_at_event(&self, finding: Finding) -> Finding {
        match finding.event.as_deref().and_then(|id| self.event(id)) {
            Some(event) => finding.at(
                event.span(),
                format!("from {}, event {}", event.word(), quote(event.id)),
            ),
            None => Finding {
                event: None,
                ..finding
            },
        }
    }
}

pub(crate) fn unknown_event(id: &str, stream: &Stream) -> Finding {
    let ids = stream.delivery.applied.iter().map(|event| event.id);
    let meant = nearest(id, ids).map(|id| stream.mask.apply(id));
    let finding = Finding::error(
        Rule::UnknownEvent,
        format!("the stream has no event {}", quote(id)),
    )
    .suggest(meant.as_deref());
    Finding {
        fix: meant.as_deref().map(literal),
        ..finding
    }
}

fn sort_by_place(findings: &mut [Finding], sources: &[Arc<Source>]) {
    findings.sort_by_cached_key(|finding| {
        let span = finding.labels.first()?.span;
        sources
            .iter()
            .enumerate()
            .find_map(|(part, source)| Some((part, source.range_of(span)?.start)))
    });
}
