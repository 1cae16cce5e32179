//! The log of a play, as the HTML report shows it to someone who was not there.

use std::sync::Arc;

use serde::Serialize;

use super::{
    log::{Ending, Entry, Moment},
    rules::{action_of, contents_of},
};
use crate::{contract::Break, diagnostic::Mask, finding::Finding, text::clip};

/// A longer play is shown up to here.
const MAX_LINES: usize = 400;
const MAX_SCREENSHOTS: usize = 40;
/// In characters.
const LONGEST_DETAIL: usize = 6000;

/// One thing that happened on a page.
#[derive(Serialize)]
pub(crate) struct LogLine {
    kind: LineKind,
    text: String,
    /// What was sent, or what the page read.
    detail: String,
    /// A JPEG, in Base64.
    pub screenshot: Option<String>,
}

/// Who did it, or what auic made of it.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum LineKind {
    Person,
    Page,
    Agent,
    Error,
    Warning,
}

/// The lines so far. Their texts are not masked yet.
#[derive(Default)]
pub(super) struct ReportedLog(pub Vec<LogLine>);

impl LogLine {
    /// A picture cannot be masked, so there is none if a secret is known.
    pub(crate) fn masked(self, mask: &Mask) -> Self {
        let safe = |text: &str| {
            clip(&mask.apply(&clip(text, 2 * LONGEST_DETAIL)), LONGEST_DETAIL).into_owned()
        };
        Self {
            text: safe(&self.text),
            detail: safe(&self.detail),
            screenshot: self.screenshot.filter(|_| !mask.knows_secrets()),
            ..self
        }
    }
}

impl ReportedLog {
    pub(super) fn add(&mut self, entry: &Entry, screenshot: impl FnOnce() -> Option<Arc<str>>) {
        let Some((kind, text, detail)) = describe(entry) else {
            return;
        };
        let pictures = self.0.iter().filter(|it| it.screenshot.is_some()).count();
        match (entry, self.0.last_mut()) {
            (Entry::Frames(_), Some(last)) if last.text == text => last.detail += &detail,
            (Entry::Shown(..), Some(last)) if last.detail == detail => {}
            (Entry::Shown(..), _) if pictures < MAX_SCREENSHOTS => {
                self.push(kind, text, detail, screenshot().as_deref());
            }
            _ => self.push(kind, text, detail, None),
        }
    }

    pub(super) fn add_finding(&mut self, finding: &Finding) {
        let kind = if finding.is_error() {
            LineKind::Error
        } else {
            LineKind::Warning
        };
        self.push(kind, finding.message.clone(), String::new(), None);
    }

    fn push(&mut self, kind: LineKind, text: String, detail: String, screenshot: Option<&str>) {
        if self.0.len() < MAX_LINES {
            self.0.push(LogLine {
                kind,
                text,
                detail,
                screenshot: screenshot.map(String::from),
            });
        }
    }
}

/// The kind, the text and the detail of an entry's line. `None` for what only the rules need.
fn describe(entry: &Entry) -> Option<(LineKind, String, String)> {
    let of_page = |text: &str, detail: String| Some((LineKind::Page, text.into(), detail));
    match entry {
        Entry::Request(request) | Entry::ExtraRequest(request) => of_page(
            &format!("sent a request with {}", contents_of(request)),
            format!("{:#}", request.body),
        ),
        Entry::Frames(frames) => Some((LineKind::Agent, "sent".into(), frames.clone())),
        Entry::Ended(ending) => Some((LineKind::Agent, words_for(ending), String::new())),
        Entry::Aborted { .. } => of_page("aborted its request", String::new()),
        Entry::Thrown(error) => of_page("threw an error that nothing caught", error.clone()),
        Entry::Logged(line) => of_page("logged an error", line.clone()),
        Entry::Shown(Moment::BeforePrompt | Moment::Typed | Moment::Streaming, _) => None,
        Entry::Shown(_, page) => of_page("showed", page.text.clone()),
        _ => Some((LineKind::Person, action_of(entry)?, String::new())),
    }
}

fn words_for(ending: &Ending) -> String {
    match ending {
        Ending::Completed => "ended its answer".into(),
        Ending::Canceled => "sent no more of its answer".into(),
        Ending::Waiting => "ended its response, to wait for an answer".into(),
        Ending::Failed(_) => "ended its answer with an error".into(),
        Ending::Broken(Break::Status(code)) => {
            format!("answered with the status {code}, and no stream")
        }
        Ending::Broken(Break::Cut) => "broke the connection".into(),
        Ending::Broken(Break::Close) => "closed the stream, with no finish event".into(),
        Ending::CutShort(_) => format!("gave {}", ending.describe()),
    }
}
