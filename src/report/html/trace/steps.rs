//! The steps of a trace, and the one that shows a finding.

use serde::Serialize;

use crate::{
    diagnostic::Mask,
    finding::Finding,
    fixture::{Point, UnmappedRecord},
    model::Event,
    runner::Stream,
    text::{Span, clip},
};

const LONGEST_LABEL: usize = 200;
const LONGEST_EVENT: usize = 4000;

/// Every event in the order in which a client met it, and the other records that a finding is about.
pub(super) struct Steps<'s> {
    pub all: Vec<Step<'s>>,
}

pub(super) struct Step<'s> {
    subject: Subject<'s>,
    /// `None` if it was not applied.
    pub point: Option<Point>,
}

#[derive(Clone, Copy)]
enum Subject<'s> {
    Event(&'s Event),
    Record(&'s UnmappedRecord),
}

/// How a step came to the client. The page has words for each.
#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Receipt {
    Applied,
    /// Only a repair brought it.
    Recovered,
    /// Its id was taken.
    Dropped,
    /// It became no event.
    Unread,
}

/// A step's id, name, status, receipt and JSON. As a list, it takes less room.
#[derive(Serialize)]
pub(super) struct Description(String, String, String, Receipt, String);

impl<'s> Steps<'s> {
    pub(super) fn of(stream: &Stream<'s>, findings: &[&Finding]) -> Self {
        let (delivery, sent) = (&stream.delivery, stream.fixture.events());
        let dropped = |event| Step {
            subject: Subject::Event(event),
            point: None,
        };
        let mut all = Vec::new();
        let mut listed = 0;
        for point in delivery.points() {
            if let Point::Arrival(number) = point
                && let arrived @ 1.. = delivery.arrival(number).arrived as usize
            {
                all.extend(sent[listed..arrived - 1].iter().map(dropped));
                listed = arrived;
            }
            all.extend(delivery.event_at(point).map(|event| Step {
                subject: Subject::Event(event),
                point: Some(point),
            }));
        }
        all.extend(sent[listed..].iter().map(dropped));
        let mut steps = Self { all };
        for label in findings.iter().filter_map(|finding| finding.labels.first()) {
            steps.add_record_at(label.span, &stream.fixture.unmapped);
        }
        steps
    }

    fn add_record_at(&mut self, span: Span, records: &'s [UnmappedRecord]) {
        let Some(record) = records.iter().find(|it| it.json.span().contains(span)) else {
            return;
        };
        if self.all.iter().any(|step| step.span().contains(span)) {
            return;
        }
        let before = self.all.iter().rposition(|step| step.span() < span);
        let step = Step {
            subject: Subject::Record(record),
            point: None,
        };
        self.all.insert(before.map_or(0, |at| at + 1), step);
    }

    /// The step after which a target showed the finding, or else the last that was applied.
    pub(super) fn failing(&self, finding: &Finding) -> Option<usize> {
        match &finding.after {
            Some(id) => self.applied(id),
            None => self.all.iter().rposition(|step| step.point.is_some()),
        }
    }

    /// An id may be used twice, so a label tells more than the id of the event that is blamed.
    pub(super) fn showing(&self, finding: &Finding) -> Option<usize> {
        if finding.after.is_some() {
            return self.failing(finding);
        }
        let blamed = finding.event.as_deref();
        let labelled = |is_wanted: &dyn Fn(&Step) -> bool| {
            finding.labels.iter().find_map(|label| {
                let is_it = |step: &Step| step.span().contains(label.span) && is_wanted(step);
                self.all.iter().rposition(is_it)
            })
        };
        let step = labelled(&|step| step.id().is_none() || step.id() == blamed)
            .or_else(|| self.applied(blamed?))
            .or_else(|| labelled(&|_| true));
        if step.is_none() && is_about_the_end(finding) {
            return self.failing(finding);
        }
        step
    }

    fn applied(&self, id: &str) -> Option<usize> {
        let is_it = |step: &Step| step.point.is_some() && step.id() == Some(id);
        self.all.iter().position(is_it)
    }
}

fn is_about_the_end(finding: &Finding) -> bool {
    crate::finding::Stage::of(finding.rule).needs_a_target()
}

impl<'s> Step<'s> {
    pub(super) fn event(&self) -> Option<&'s Event> {
        match self.subject {
            Subject::Event(event) => Some(event),
            Subject::Record(_) => None,
        }
    }

    fn id(&self) -> Option<&'s str> {
        self.event().map(|event| event.id.as_str())
    }

    fn span(&self) -> Span {
        match self.subject {
            Subject::Event(event) => event.span(),
            Subject::Record(record) => record.json.span(),
        }
    }

    pub(super) fn describe(&self, mask: &Mask) -> Description {
        let label = |text: &str| clip(&mask.apply(text), LONGEST_LABEL).into_owned();
        let (name, status, record) = match self.subject {
            Subject::Event(event) => (event.word(), event.status().name(), event.origin()),
            Subject::Record(record) => (record.name.to_string(), "", record.json.clone()),
        };
        let receipt = match (self.subject, self.point) {
            (Subject::Record(_), _) => Receipt::Unread,
            (_, None) => Receipt::Dropped,
            (_, Some(Point::Recovered(_))) => Receipt::Recovered,
            (_, Some(_)) => Receipt::Applied,
        };
        // Every record has been searched, so a stream with no secret can be shown as it is.
        let json = if mask.knows_secrets() {
            let masked = record.value().map_texts(&|it| mask.apply(it)).to_string();
            clip(&masked, LONGEST_EVENT).into_owned()
        } else {
            clip(record.json().text(), LONGEST_EVENT).into_owned()
        };
        let id = label(self.id().unwrap_or_default());
        Description(
            id,
            label(name.trim_matches('`')),
            label(status),
            receipt,
            json,
        )
    }
}
