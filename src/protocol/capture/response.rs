//! One HTTP response with its request, from whichever tool saved it.

use std::sync::Arc;

use super::wire;
use crate::{
    diagnostic::clip_masked,
    finding::{Finding, Rule},
    json::{RawJson, SharedJson},
    model::Protocol,
    protocol::{
        charset::not_valid,
        detect,
        framing::{Document, is_sse},
    },
    text::{Source, Span, clip, collapse_space, is_blank},
};

/// A response, with as much as the capture tells of it.
#[derive(Default)]
pub(super) struct Response {
    /// The body of the request, if it is JSON.
    pub request: Option<SharedJson>,
    /// The headers and query parameters of the request, which are kept only to be masked.
    pub sent_fields: Vec<(String, String)>,
    pub cookies: Vec<(String, String)>,
    /// `None` if the capture has no headers.
    pub status: Option<Status>,
    pub headers: Vec<Header>,
    pub body: Body,
    /// Where in the body's text the first bytes stand that were no UTF-8.
    pub first_bad_byte: Option<usize>,
    /// The body is the very bytes that a client got.
    pub is_verbatim: bool,
    /// One for each read from the socket.
    pub arrivals: Vec<Arrival>,
    /// Why the connection broke.
    pub error: Option<String>,
    /// Its texts that are shown as they are, and not as a part of a file.
    pub sources: Vec<Arc<Source>>,
}

/// The status line of a response.
pub(super) struct Status {
    /// 0 if no response came.
    pub code: u16,
    /// Such as `404 Not Found`.
    pub text: String,
    pub span: Span,
}

/// A header of a response.
pub(super) struct Header {
    /// In lower case.
    pub name: String,
    pub value: String,
    pub span: Span,
}

/// What a capture has of the body.
pub(super) enum Body {
    Text(Arc<Source>),
    /// The data of each event, without the framing.
    Events(Vec<Arc<Source>>),
    /// Why it cannot be read.
    Unreadable(Box<Finding>),
    NotKept(MissingBody),
}

/// Why a capture lacks a body.
#[derive(Clone, Copy)]
pub(super) enum MissingBody {
    Unexplained,
    /// Chrome's default export lists the events of a stream, without their data.
    Sanitized,
}

impl Default for Body {
    fn default() -> Self {
        Self::NotKept(MissingBody::Unexplained)
    }
}

/// Some bytes of the body, as they came in.
#[derive(Clone, Copy)]
pub(super) struct Arrival {
    /// Since the request was sent.
    pub milliseconds: f64,
    pub size: f64,
}

impl Response {
    pub(super) fn header(&self, name: &str) -> Option<&Header> {
        self.headers.iter().rfind(|header| header.name == name)
    }

    /// A capture with no headers counts as a success.
    pub(super) fn code(&self) -> u16 {
        self.status.as_ref().map_or(200, |status| status.code)
    }

    /// The status, if it is that of a failed request.
    fn failure(&self) -> Option<&Status> {
        let is_lost = self.code() == 0 && self.error.is_some();
        if is_lost || (200..300).contains(&self.code()) {
            return None;
        }
        self.status.as_ref()
    }

    /// Cuts the body into records, and reports what is wrong with the response as HTTP.
    pub(super) fn read(&self, findings: &mut Vec<Finding>) -> Document {
        let mut document = Document {
            request: self.request.clone(),
            is_verbatim: self.is_verbatim,
            span: self.status.as_ref().map(|status| status.span),
            ..Document::default()
        };
        if let Some(status) = self.failure() {
            document.stop(self.failed_request(status), findings);
            return document;
        }
        document.connection_error.clone_from(&self.error);
        match self.read_body(&mut document) {
            Ok(()) if document.records.is_empty() => {}
            Ok(()) => findings.extend(wire::warnings(self, &document)),
            Err(finding) => document.stop(*finding, findings),
        }
        document
    }

    /// Makes the request, the headers and the body texts of their own, for a capture that has no file to show.
    pub(super) fn detach(&mut self, name: &str, number: usize) {
        self.sources.clear();
        let mut keep = |what: &str, text: String| {
            let source = Source::new(format!("{name} ({what} {number})"), text);
            self.sources.push(source.clone());
            source
        };
        if let Some(request) = &self.request {
            let source = keep("request", request.json().text().into());
            self.request = RawJson::parse(&source.text).map(|json| SharedJson::new(&source, json));
        }
        let status = self.status.as_ref().map_or("", |status| &status.text);
        let mut head = format!("HTTP {status}");
        let status_line = 0..head.len();
        let mut header_lines = Vec::new();
        for header in &self.headers {
            let start = head.len() + 1;
            head += &format!("\n{}: {}", header.name, header.value);
            header_lines.push(start..head.len());
        }
        let head = keep("headers", head);
        if let Some(status) = &mut self.status {
            status.span = head.span(status_line);
        }
        for (header, line) in self.headers.iter_mut().zip(header_lines) {
            header.span = head.span(line);
        }
        match &mut self.body {
            Body::Text(body) => *body = keep("response", body.text.clone()),
            Body::Unreadable(finding) => finding.labels.clear(),
            Body::Events(_) | Body::NotKept(_) => {}
        }
    }

    fn read_body(&self, document: &mut Document) -> Result<(), Box<Finding>> {
        match &self.body {
            Body::Text(body) if is_blank(&body.text) => {
                document.span.get_or_insert(body.span(0..0));
                Ok(())
            }
            Body::Text(body) => {
                document.span = Some(body.span_of(&body.text));
                if let Some(at) = self.first_bad_byte {
                    let help = "Send UTF-8, which is all that a client reads an event stream as.";
                    let finding = not_valid("the response", encoding_rs::UTF_8, body, at)
                        .help(help.to_owned());
                    return Err(Box::new(finding));
                }
                // The connection may have been lost within the first word.
                if self.error.is_some() && "data:".starts_with(&body.text) {
                    return Ok(());
                }
                document.read(body)?;
                if is_sse(&body.text) {
                    return Ok(());
                }
                refuse_unframed(document)
            }
            Body::Events(events) => {
                if let (Some(first), Some(last)) = (events.first(), events.last()) {
                    document.span = Some(first.span(0..0).to(last.span_of(&last.text)));
                }
                for data in events {
                    document.read_data(data, &data.text)?;
                }
                Ok(())
            }
            Body::Unreadable(finding) => Err(finding.clone()),
            Body::NotKept(_) if self.code() == 0 => Ok(()),
            // That the page cancelled the request says nothing of what had come by then.
            Body::NotKept(_)
                if self
                    .error
                    .as_deref()
                    .is_some_and(|it| it != wire::CANCELLED) =>
            {
                Ok(())
            }
            Body::NotKept(omission) => {
                document.connection_error = None;
                Err(Box::new(self.body_not_kept(*omission)))
            }
        }
    }

    fn failed_request(&self, status: &Status) -> Finding {
        let message = match status.code {
            0 => "the request got no response".into(),
            _ => format!(
                "the server answered `{}`, not with a stream",
                clip(&status.text, 60)
            ),
        };
        let mut finding = Finding::error(Rule::UnknownFormat, message)
            .at(status.span, "the request failed")
            .help("Fix the request, then capture the response again.".to_owned());
        if let Body::Text(body) = &self.body {
            finding.notes.extend(note_of_refusal(&body.text));
        }
        finding
    }

    fn body_not_kept(&self, omission: MissingBody) -> Finding {
        let (message, help) = match omission {
            MissingBody::Unexplained => (
                "the browser did not keep the body of this response",
                "Open the Network tab before you send the prompt, wait for the answer to end, and export \
                the HAR before you leave the page. Or copy the rows of the request's EventStream tab into a file.",
            ),
            MissingBody::Sanitized => (
                "Chrome's sanitized export leaves out the data of this stream",
                "In the settings of DevTools, allow a HAR with sensitive data, and export that. \
                Or copy the rows of the request's EventStream tab into a file.",
            ),
        };
        let finding = Finding::error(Rule::EmptyStream, message).help(help.to_owned());
        match &self.status {
            Some(status) => finding.at(status.span, "its `content` has no `text`"),
            None => finding,
        }
    }
}

/// A file may hold bare JSON, but the clients of AG-UI and the AI SDK find no event in it.
fn refuse_unframed(document: &mut Document) -> Result<(), Box<Finding>> {
    let needs_sse = matches!(
        detect::of_document(document),
        Some(Protocol::AgUi | Protocol::AiSdk)
    );
    if !document.is_verbatim || !needs_sse {
        return Ok(());
    }
    let message = "the response is bare JSON, in which the client finds no event";
    let finding = Finding::error(Rule::InvalidFrame, message)
        .at(document.records[0].span(), "not in a `data:` field")
        .help("Send each event as `data: `, its JSON, and a blank line.".to_owned());
    document.records.clear();
    Err(Box::new(finding))
}

/// What a server said with the status of an error, unless that is nothing or a page of HTML.
pub(crate) fn note_of_refusal(body: &str) -> Option<String> {
    let is_worth_showing = !is_blank(body) && !body.trim().starts_with('<');
    is_worth_showing.then(|| format!("It said: {}", collapse_space(&clip_masked(body, 600))))
}
