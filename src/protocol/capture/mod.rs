//! From what a tool saved to the documents of each conversation in it.

mod chunked;
mod curl;
mod devtools;
mod har;
mod har_body;
mod inspector;
mod log;
mod response;
mod traffic;
mod wire;

use std::sync::Arc;

pub(crate) use self::response::note_of_refusal;
pub(super) use self::wire::report_lost_connection;
use self::{log::Log, response::Response};
use super::{
    Decoded,
    charset::ReadFile,
    framing::{Document, foreign},
};
use crate::{finding::Finding, fixture::Sent, text::Source};

/// One conversation, cut into records but not yet decoded.
#[derive(Default)]
pub(crate) struct Capture {
    /// The id of its thread or chat, or in an Inspector's export that of its agent.
    pub thread: Option<String>,
    /// The texts, other than the files, that its findings may point into.
    pub sources: Vec<Arc<Source>>,
    /// Its file lists the events from the last to the first.
    pub is_newest_first: bool,
    /// It was taken out of HTTP responses.
    pub(super) is_unwrapped: bool,
    pub(super) documents: Vec<Document>,
    pub(super) sent: Sent,
    pub(super) findings: Vec<Finding>,
}

impl Capture {
    /// The conversations in consecutive files: at least one, and more only from a HAR or an Inspector's export.
    pub(crate) fn all_in(files: Vec<Decoded>) -> Vec<Self> {
        let mut sorter = Sorter::default();
        for Decoded {
            source,
            problem,
            read_other,
        } in files
        {
            // curl's own output may have come between the bytes of a character.
            if curl::is_transcript(&source.text) {
                for response in curl::responses(&source) {
                    sorter.latest().add(response);
                }
            } else if let Some(problem) = problem {
                sorter.latest().add_unreadable(problem);
            } else if har::is_har(&source.text) {
                sorter.add_har(&source, read_other);
            } else {
                sorter.add_text(&source);
            }
        }
        sorter.latest();
        sorter.captures
    }

    /// Every entry of a HAR that is in no file, as one conversation whose texts stand alone.
    pub(crate) fn of_unsaved_har(har: &Arc<Source>) -> Self {
        let mut capture = Self::default();
        match har::entries(har, None) {
            Ok(entries) => {
                for (number, entry) in (1..).zip(entries) {
                    let mut response = entry.response();
                    response.detach(&har.name, number);
                    capture.add(response);
                }
            }
            Err(finding) => capture.add_unreadable(*finding),
        }
        capture
    }

    fn add(&mut self, mut response: Response) {
        let mut findings = Vec::new();
        let document = response.read(&mut findings);
        // One server has the same headers on each response.
        for finding in findings {
            let is_same = |earlier: &Finding| earlier.message == finding.message;
            if finding.is_error() || !self.findings.iter().any(is_same) {
                self.findings.push(finding);
            }
        }
        self.is_unwrapped = true;
        self.sent.bodies.extend(document.request.clone());
        self.sent.fields.append(&mut response.sent_fields);
        self.sent.cookies.append(&mut response.cookies);
        for header in response.headers {
            if header.name == "set-cookie" {
                self.sent.fields.push((header.name, header.value));
            }
        }
        self.sources.append(&mut response.sources);
        self.documents.push(document);
    }

    fn add_unreadable(&mut self, why: Finding) {
        let document = self.documents.push_mut(Document::default());
        document.stop(why, &mut self.findings);
    }
}

/// Sorts what the files hold into conversations.
#[derive(Default)]
struct Sorter {
    captures: Vec<Capture>,
    by_key: foldhash::HashMap<String, usize>,
    /// The one that was last added to.
    latest: usize,
}

impl Sorter {
    fn add_har(&mut self, file: &Arc<Source>, read_other: Option<ReadFile>) {
        let exchanges = match traffic::agent_exchanges(file, read_other) {
            Ok(exchanges) => exchanges,
            Err(finding) => return self.latest().add_unreadable(*finding),
        };
        for exchange in exchanges {
            let key = exchange.thread.clone().unwrap_or(exchange.endpoint);
            if exchange.is_replay
                && let Some(index) = self.by_key.get_mut(&key)
            {
                *index = self.captures.len();
                self.captures.push(Capture::default());
            }
            let capture = self.conversation(key);
            capture.thread = exchange.thread;
            capture.add(exchange.response);
        }
    }

    fn add_text(&mut self, file: &Arc<Source>) {
        let (mut document, outcome) = read_text(file);
        if outcome.is_ok() && inspector::is_export(&document) {
            for (agent, events) in inspector::by_agent(document) {
                let capture = self.conversation(agent.clone());
                capture.thread = Some(agent);
                capture.is_newest_first = true;
                let document = inspector::document(events, &mut capture.findings);
                capture.documents.push(document);
            }
            return;
        }
        let capture = self.latest();
        if let Err(finding) = outcome {
            document.stop(*finding, &mut capture.findings);
        }
        capture.documents.push(document);
    }

    /// A file that names no conversation goes on with the one before it.
    fn latest(&mut self) -> &mut Capture {
        if self.captures.is_empty() {
            self.captures.push(Capture::default());
        }
        &mut self.captures[self.latest]
    }

    fn conversation(&mut self, key: String) -> &mut Capture {
        let follows_plain_files = self.by_key.is_empty() && !self.captures.is_empty();
        self.latest = *self.by_key.entry(key).or_insert_with(|| {
            if !follows_plain_files {
                self.captures.push(Capture::default());
            }
            self.captures.len() - 1
        });
        self.latest()
    }
}

/// Only what cannot be read as it is, is tried as a table or a log. The error is why reading stopped.
fn read_text(file: &Arc<Source>) -> (Document, Result<(), Box<Finding>>) {
    let mut document = Document::of(file);
    let mut outcome = document.read(file);
    // A prefix such as `[0]` is JSON too.
    let first = document.records.first();
    if outcome.is_ok() && first.is_none_or(|record| record.json().is_object()) {
        return (document, outcome);
    }
    if devtools::is_table(&file.text) {
        document = Document::of(file);
        outcome = devtools::read(file, &mut document);
    } else if let Some(log) = Log::of(file) {
        document = Document::of(file);
        outcome = log.read(&mut document);
    } else if document.records.is_empty()
        && let Some(finding) = foreign::printed_event(file)
        && outcome
            .as_ref()
            .is_err_and(|it| it.message != finding.message)
    {
        outcome = Err(Box::new(finding));
    }
    (document, outcome)
}
