//! Chunks that name a part which the client does not have.

use indexmap::IndexMap;

use super::readers::{Readers, Refusal, for_later};
use crate::{
    finding::{Finding, Severity},
    protocol::translator::Translator,
    text::Text,
};

/// Keeps one fault in a response from giving a finding for each chunk that follows from it.
pub(super) struct Faults {
    pub readers: Readers,
    /// A chunk could not be read, so anything may have been opened.
    pub is_lost: bool,
    /// The response has started again, so its ids come twice.
    pub is_replayed: bool,
    /// The ids that a finding has been made about.
    excused: foldhash::HashSet<Text>,
    /// Errors, by the id that is missing, unless a request that we have not seen had that id.
    doubts: IndexMap<Text, Finding>,
}

impl Faults {
    pub(super) fn new(readers: Readers) -> Self {
        Self {
            readers,
            is_lost: false,
            is_replayed: false,
            excused: foldhash::HashSet::default(),
            doubts: IndexMap::new(),
        }
    }

    /// Whether the response has had a fault, from which anything odd in it may follow.
    pub(super) fn has_any(&self) -> bool {
        self.is_lost || self.is_replayed || !self.excused.is_empty()
    }

    /// Reports a chunk that names a part which no major has.
    pub(super) fn report(&mut self, id: &str, finding: Finding, out: &mut Translator) {
        if self.excused.insert(id.into()) && !self.is_lost {
            out.report(finding);
        }
    }

    /// Reports a chunk that names a part which only some majors lack.
    pub(super) fn refuse(&mut self, id: &str, refusal: Refusal, out: &mut Translator) {
        if !self.is_lost
            && let Some(finding) = self.readers.refuse(refusal, out)
        {
            self.report(id, finding, out);
        }
    }

    /// Reports a chunk that names a part which the client may have from an earlier response.
    pub(super) fn doubt(&mut self, id: &str, finding: Finding, out: &mut Translator) {
        if !self.is_lost {
            let finding = for_later(finding, out);
            self.doubts.entry(id.into()).or_insert(finding);
        }
    }

    /// Whether an earlier chunk of the response was in doubt for this id.
    pub(super) fn is_in_doubt(&self, id: &str) -> bool {
        self.doubts.contains_key(id)
    }

    /// A part begins. A chunk that named it before came too early.
    pub(super) fn introduce(&mut self, id: &str, out: &mut Translator) {
        if let Some(finding) = self.doubts.swap_remove(id) {
            self.excused.insert(id.into());
            out.findings.push(finding);
        }
    }

    /// What is still in doubt becomes a warning.
    pub(super) fn end_response(&mut self, out: &mut Translator) {
        self.is_lost = false;
        self.is_replayed = false;
        self.excused.clear();
        for (_, mut finding) in self.doubts.drain(..) {
            finding.severity = Severity::Warning;
            finding.message += ", unless the request had it";
            out.findings.push(finding.note(
                "The capture lacks the request. If this response continues no message, the client stops here.",
            ));
        }
    }
}
