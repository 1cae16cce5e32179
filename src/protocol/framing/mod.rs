//! The JSON records of one file, however they are framed: a fixture, an array, JSON Lines or SSE.

mod http;
mod sse;

use std::sync::Arc;

pub(crate) use self::sse::starts as is_sse;
use crate::{
    finding::{Finding, Rule},
    json::{Json, MAX_DEPTH, Outline, Scanner, SharedJson, SyntaxError, SyntaxErrorKind},
    text::{Source, Span, Text},
};

/// One file, cut into its records.
#[derive(Default)]
pub(crate) struct Document {
    pub envelope: Option<Envelope>,
    pub records: Vec<SharedJson>,
    pub marks: Vec<Mark>,
    /// The body of the request that this answers, if the capture has it.
    pub request: Option<SharedJson>,
    /// These are the very bytes that a client got. No editor or shell can have changed a line end.
    pub is_verbatim: bool,
    /// Reading stopped early; `records` holds what came before.
    pub is_broken: bool,
    /// All of its text.
    pub span: Option<Span>,
    /// Why the connection ended early, if the capture says.
    pub connection_error: Option<String>,
}

/// The fixture object around the records.
pub(crate) struct Envelope {
    pub root: SharedJson,
    /// Its opening brace.
    pub opening: Span,
    pub members: Vec<(Text, SharedJson)>,
}

/// Something between the records that only SSE has.
pub(crate) struct Mark {
    pub kind: MarkKind,
    pub records_before: usize,
    pub span: Span,
}

/// What a mark is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum MarkKind {
    Done,
    EmptyData,
    /// The first line that ends in CR or CRLF.
    CarriageReturn,
    /// The last frame of a verbatim document, if no blank line ends it.
    NoFinalBlankLine,
}

impl Document {
    pub(crate) fn read(source: &Arc<Source>, findings: &mut Vec<Finding>) -> Self {
        let mut document = Self {
            span: Some(source.span_of(&source.text)),
            ..Self::default()
        };
        let outcome = match http::body(source) {
            Ok(body) if sse::starts(body) => document.read_sse(source, body),
            Ok(body) => document.read_values(source, body),
            Err(finding) => Err(finding),
        };
        if let Err(finding) = outcome {
            document.stop(*finding, findings);
        }
        document
    }

    /// Gives up on the rest of the document.
    pub(crate) fn stop(&mut self, why: Finding, findings: &mut Vec<Finding>) {
        self.is_broken = true;
        findings.push(why);
    }

    /// Reads a fixture, an array or JSON Lines.
    pub(crate) fn read_values(
        &mut self,
        source: &Arc<Source>,
        body: &str,
    ) -> Result<(), Box<Finding>> {
        let start = body.trim_start();
        if start.starts_with('<') {
            let message = "this is HTML or XML, not an event stream";
            let finding = Finding::error(Rule::UnknownFormat, message);
            return Err(Box::new(
                finding.at(source.span_of(&start[..1]), "perhaps an error page"),
            ));
        }
        let keep = |json| SharedJson::new(source, json);
        let mut scanner = Scanner::new(body, MAX_DEPTH);
        while !scanner.is_done() {
            let outline = scanner
                .next_outline("events")
                .map_err(|error| syntax_finding(&error, source.span_of(error.at)))?;
            let is_fixture = is_fixture(&outline);
            if self.envelope.is_some() || (is_fixture && !self.records.is_empty()) {
                let message = "a fixture must be the only value in its file";
                let finding = Finding::error(Rule::InvalidJson, message);
                return Err(Box::new(
                    finding.at(keep(outline.root).span(), "a second value"),
                ));
            }
            if is_fixture || outline.root.is_list() {
                self.records.extend(outline.items.iter().copied().map(keep));
            } else {
                self.records.push(keep(outline.root));
            }
            if is_fixture {
                let members = outline.members.into_iter();
                self.envelope = Some(Envelope {
                    root: keep(outline.root),
                    opening: source.span_of(&outline.root.text()[..1]),
                    members: members
                        .map(|(key, value)| (key.into(), keep(value)))
                        .collect(),
                });
            }
        }
        Ok(())
    }

    pub(crate) fn read_sse(
        &mut self,
        source: &Arc<Source>,
        body: &str,
    ) -> Result<(), Box<Finding>> {
        let mut has_carriage_return = false;
        for frame in sse::frames(body) {
            let frame = frame.map_err(|line| stray_line(source, line))?;
            // Headers always end in CRLF, so only the lines of data tell.
            if frame.after.starts_with('\r') && !has_carriage_return {
                has_carriage_return = true;
                self.mark(MarkKind::CarriageReturn, source.span_of(&frame.after[..0]));
            }
            let outcome = self.read_frame(source, &frame);
            if !frame.is_ended && self.connection_error.is_some() {
                // That the last frame is unfinished only follows from the lost connection.
                break;
            }
            outcome?;
            if !frame.is_ended && self.is_verbatim {
                self.mark(MarkKind::NoFinalBlankLine, frame.span(source));
            }
        }
        Ok(())
    }

    /// Reads the data of one event, which a tool has taken out of its frame.
    pub(crate) fn read_data(
        &mut self,
        source: &Arc<Source>,
        data: &str,
    ) -> Result<(), Box<Finding>> {
        self.read_frame(source, &sse::Frame::of(data))
    }

    #[inline]
    fn read_frame(&mut self, source: &Arc<Source>, frame: &sse::Frame) -> Result<(), Box<Finding>> {
        let data = frame.data();
        match data.trim() {
            "[DONE]" => self.mark(MarkKind::Done, frame.span(source)),
            "" => self.mark(MarkKind::EmptyData, frame.span(source)),
            _ => match Scanner::new(&data, MAX_DEPTH).only_value() {
                Ok(json) if frame.is_one_line() => {
                    self.records.push(SharedJson::new(source, json));
                }
                Ok(json) => {
                    self.records
                        .push(SharedJson::standing_for(json, frame.span(source)));
                }
                Err(error) => return Err(Box::new(broken_frame(source, frame, &error))),
            },
        }
        Ok(())
    }

    fn mark(&mut self, kind: MarkKind, span: Span) {
        self.marks.push(Mark {
            kind,
            records_before: self.records.len(),
            span,
        });
    }
}

/// Both AG-UI's client and the AI SDK's fail on a `data:` field with nothing in it.
pub(crate) fn empty_data(span: Span) -> Finding {
    let message = "this `data:` field is empty, which the client fails to parse";
    Finding::error(Rule::InvalidFrame, message).at(span, "no JSON")
}

/// An evidence export also has `events`, and an event may have any field.
fn is_fixture(outline: &Outline) -> bool {
    let mut has_events = false;
    let mut is_other = false;
    for (key, value) in &outline.members {
        match &**key {
            "schemaVersion" if value.text().contains("fixture") => return true,
            "expected" => return true,
            "events" => has_events = true,
            "sequence" | "type" | "method" | "session" | "exportedAt" => is_other = true,
            _ => {}
        }
    }
    has_events && !is_other
}

fn stray_line(source: &Source, line: &str) -> Finding {
    if let Some(finding) = http::failed_request(source, line) {
        return finding;
    }
    Finding::error(
        Rule::InvalidJson,
        "this line is not part of any SSE `data:` field",
    )
    .at(source.span_of(line), "a client would drop it")
    .help("Start the line with `data: `.".to_owned())
}

fn broken_frame(source: &Source, frame: &sse::Frame, error: &SyntaxError) -> Finding {
    let inner_field = frame.first_line.split_once(':').map(|(field, _)| field);
    if let Some(field @ ("data" | "event" | "id")) = inner_field {
        let message = format!("the event is framed twice: its data starts with `{field}:`");
        let finding = Finding::error(Rule::FramedTwice, message);
        return finding.at(source.span_of(field), "the second framing");
    }
    if frame.is_one_line() {
        return syntax_finding(error, source.span_of(error.at));
    }
    let finding = syntax_finding(error, frame.span(source));
    if Json::parse(frame.first_line).is_some() {
        return finding.help("SSE events need a blank line between them.".to_owned());
    }
    finding
}

pub(crate) fn syntax_finding(error: &SyntaxError, span: Span) -> Finding {
    let rule = match error.kind {
        SyntaxErrorKind::Malformed => Rule::InvalidJson,
        SyntaxErrorKind::DuplicateKey => Rule::DuplicateKey,
        SyntaxErrorKind::TooDeep => Rule::InputLimit,
    };
    Finding::error(rule, &error.message).at(span, "here")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(text: &str, records: &[&str], problem: Option<&str>) {
        let mut findings = Vec::new();
        let document = Document::read(&Source::new("a", text.into()), &mut findings);
        let found: Vec<_> = document.records.iter().map(|it| it.json().text()).collect();
        assert_eq!(found, records);
        assert_eq!(findings.first().map(|it| it.message.as_str()), problem);
    }

    #[test]
    fn every_framing_gives_the_same_records() {
        check("[1, [2]]", &["1", "[2]"], None);
        check(r#"{"id": "a", "events": [1, [2]]}"#, &["1", "[2]"], None);
        check("1\n{}\n", &["1", "{}"], None);
        check(
            "data: 1\n\ndata: [\ndata: 2]\n\ndata: [DONE]",
            &["1", "[\n2]"],
            None,
        );
        check("HTTP/2 200\r\nx: y\r\n\r\ndata: 1", &["1"], None);
    }

    #[test]
    fn what_came_before_a_fault_is_kept() {
        check(
            "1\n[2,]",
            &["1"],
            Some("JSON does not allow a trailing comma"),
        );
        let stray = "this line is not part of any SSE `data:` field";
        check("data: 1\n\n{}\n", &["1"], Some(stray));
        let refused = "the server answered `HTTP/2 404`, not with a stream";
        check("HTTP/2 404\r\n\r\n{}", &[], Some(refused));
    }
}
