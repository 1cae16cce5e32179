//! Which majors of the client can read the stream.

use super::major::{Major, Majors};
use crate::{
    finding::{Finding, Rule, Severity},
    protocol::translator::Translator,
    text::Span,
};

/// Something that some majors stop at.
pub(super) struct Refusal {
    pub by: Majors,
    pub rule: Rule,
    pub message: String,
    pub span: Span,
}

/// What only some majors refuse is judged at the end, since a later chunk may tell the version.
pub(super) struct Readers {
    /// The one that `--from` names, or else all.
    allowed: Majors,
    /// The allowed majors that have every sort of chunk so far.
    meant: Majors,
    /// The meant majors that have refused nothing so far.
    reading: Majors,
    /// Where each of the others stopped.
    stops: Vec<Stop>,
}

/// The first thing that some majors refused.
struct Stop {
    majors: Majors,
    finding: Finding,
}

impl Readers {
    pub(super) fn new(major: Option<Major>) -> Self {
        let allowed = major.map_or(Majors::ALL, Majors::only);
        Self {
            allowed,
            meant: allowed,
            reading: allowed,
            stops: Vec::new(),
        }
    }

    /// Where the majors build different messages, we build that of the newest which still reads.
    pub(super) fn is_only_five(&self) -> bool {
        self.reading == Majors::only(Major::Five)
    }

    /// The stream has something that came with this major, so it is not meant for an older one.
    pub(super) fn needs(&mut self, major: Major) {
        let meant = self.meant.among(Majors::since(major));
        if !meant.is_empty() {
            self.meant = meant;
            self.reading = self.reading.among(meant);
        }
    }

    /// Gives the error to report now, if no allowed major gets past this.
    pub(super) fn refuse(&mut self, refusal: Refusal, out: &mut Translator) -> Option<Finding> {
        let finding = Finding::error(refusal.rule, refusal.message);
        let stopping = |majors: Majors| format!("{} reading here", majors.with_verb("stop"));
        if refusal.by == Majors::ALL {
            return Some(finding.at(refusal.span, "the client stops reading here"));
        }
        if self.allowed.without(refusal.by).is_empty() {
            let others = Majors::ALL.without(refusal.by);
            let note = format!("{} this.", others.with_verb("accept"));
            return Some(finding.at(refusal.span, stopping(self.allowed)).note(note));
        }
        let majors = self.reading.among(refusal.by);
        if !majors.is_empty() {
            self.reading = self.reading.without(majors);
            let finding = for_later(finding.at(refusal.span, stopping(majors)), out);
            self.stops.push(Stop { majors, finding });
        }
        None
    }

    /// Reports an error if no major reads the whole stream, and warns if only some do.
    pub(super) fn conclude(mut self, out: &mut Translator) {
        self.stops
            .retain(|stop| !stop.majors.among(self.meant).is_empty());
        // The newest major is the likeliest, so its place comes first.
        self.stops
            .sort_by_key(|stop| !stop.majors.has(Major::Seven));
        let mut stops = self.stops.into_iter().map(|stop| stop.finding);
        let Some(mut finding) = stops.next() else {
            return;
        };
        for other in stops {
            finding.labels.extend(other.labels);
            finding = finding.note(format!("Also, {}.", other.message));
        }
        if self.reading.is_empty() {
            out.fixture.is_broken |= finding.rule == Rule::AisdkInvalidChunk;
            if self.meant != self.allowed {
                let meant = self.meant;
                finding = finding.note(format!("The stream has a chunk of {meant} alone."));
            }
            out.findings.push(finding);
        } else if !out.findings.iter().any(Finding::is_error) {
            let readers = self.reading.with_verb("read");
            finding.message = format!("only {readers} this stream: {}", finding.message);
            finding.rule = Rule::AisdkMajorsDisagree;
            finding.severity = Severity::Warning;
            out.findings.push(finding);
        }
    }
}

/// Blames the current chunk for a finding that may be reported after others have been read.
pub(super) fn for_later(finding: Finding, out: &mut Translator) -> Finding {
    out.report(finding);
    out.findings.remove(out.findings.len() - 1)
}
