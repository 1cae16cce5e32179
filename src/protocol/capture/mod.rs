//! From what a tool saved to the documents of each conversation in it.

mod har;
mod response;
mod traffic;
mod wire;

use std::sync::Arc;

pub(super) use self::wire::report_lost_connection;
use self::{response::Response, traffic::Exchange};
use super::framing::Document;
use crate::{finding::Finding, fixture::Sent, text::Source};

/// One conversation, cut into records but not yet decoded.
#[derive(Default)]
pub(crate) struct Capture {
    /// The id of its thread or chat, if a request gives one.
    pub thread: Option<String>,
    /// The texts, other than the files, that its findings may point into.
    pub sources: Vec<Arc<Source>>,
    pub(super) documents: Vec<Document>,
    pub(super) sent: Sent,
    pub(super) findings: Vec<Finding>,
}

impl Capture {
    /// The conversations in consecutive files: at least one, and more only if there is a HAR.
    pub(crate) fn all_in(files: &[Arc<Source>]) -> Vec<Self> {
        let mut sorter = Sorter::default();
        for file in files {
            if !har::is_har(&file.text) {
                let capture = sorter.latest();
                let document = Document::read(file, &mut capture.findings);
                capture.documents.push(document);
                continue;
            }
            match traffic::agent_exchanges(file) {
                Ok(exchanges) => {
                    for exchange in exchanges {
                        sorter.conversation_of(&exchange).add(exchange.response);
                    }
                }
                Err(finding) => sorter.latest().add_unreadable(*finding),
            }
        }
        sorter.latest();
        sorter.captures
    }

    /// Every entry of a HAR that is in no file, as one conversation whose texts stand alone.
    pub(crate) fn of_unsaved_har(har: &Arc<Source>) -> Self {
        let mut capture = Self::default();
        match har::entries(har) {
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

    /// For files whose bytes are no text.
    pub(crate) fn unreadable(problems: Vec<Finding>) -> Self {
        let mut capture = Self::default();
        for problem in problems {
            capture.add_unreadable(problem);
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

/// Sorts exchanges into conversations.
#[derive(Default)]
struct Sorter {
    captures: Vec<Capture>,
    by_key: foldhash::HashMap<String, usize>,
    /// The one that was last added to.
    latest: usize,
}

impl Sorter {
    /// A file that names no conversation goes on with the one before it.
    fn latest(&mut self) -> &mut Capture {
        if self.captures.is_empty() {
            self.captures.push(Capture::default());
        }
        &mut self.captures[self.latest]
    }

    fn conversation_of(&mut self, exchange: &Exchange) -> &mut Capture {
        let key = exchange.thread.as_ref().unwrap_or(&exchange.endpoint);
        match self.by_key.get(key) {
            Some(index) if !exchange.is_replay => self.latest = *index,
            _ => {
                let follows_plain_files = self.by_key.is_empty() && !self.captures.is_empty();
                if !follows_plain_files {
                    self.captures.push(Capture::default());
                }
                self.latest = self.captures.len() - 1;
                self.by_key.insert(key.clone(), self.latest);
                self.latest().thread.clone_from(&exchange.thread);
            }
        }
        self.latest()
    }
}
