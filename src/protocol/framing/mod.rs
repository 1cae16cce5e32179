//! The JSON records of one file, however they are framed: a fixture, an array, JSON Lines or SSE.

pub(super) mod foreign;
pub(super) mod sse;

use std::sync::Arc;

pub(crate) use self::sse::starts as is_sse;
use crate::{
    finding::{Finding, Rule},
    json::{MAX_DEPTH, Outline, RawJson, Scanner, SharedJson, SyntaxError, SyntaxErrorKind},
    text::{Source, Span, Text, range_within},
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
    /// The text that it was read from, if that holds nothing but records and their framing.
    pub text: Option<Arc<Source>>,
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
    /// A document that has no records yet.
    pub(crate) fn of(source: &Source) -> Self {
        Self {
            span: Some(source.span_of(&source.text)),
            ..Self::default()
        }
    }

    /// Reads a text that holds nothing but records and their framing.
    pub(crate) fn read(&mut self, source: &Arc<Source>) -> Result<(), Box<Finding>> {
        self.text = Some(source.clone());
        if sse::starts(&source.text) {
            self.read_sse(source)
        } else {
            self.read_values(source)
        }
    }

    /// Gives up on the rest of the document.
    pub(crate) fn stop(&mut self, why: Finding, findings: &mut Vec<Finding>) {
        self.is_broken = true;
        findings.push(why);
    }

    /// Reads a fixture, an array or JSON Lines.
    fn read_values(&mut self, source: &Arc<Source>) -> Result<(), Box<Finding>> {
        let body = source.text.as_str();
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
            let outline = match scanner.next_outline("events") {
                Ok(outline) => outline,
                Err(error) => return Err(Box::new(self.broken_value(source, &error))),
            };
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

    fn broken_value(&mut self, source: &Source, error: &SyntaxError) -> Finding {
        let offset = range_within(&source.text, error.at).map_or(0, |range| range.start);
        let (number, _) = source.position(offset);
        let line = &source.text[source.line(number)];
        // The number that a broken line starts with, as a date does, is no record.
        let is_remnant = |record: &mut SharedJson| {
            !record.json().is_object() && range_within(line, record.json().text()).is_some()
        };
        while self.records.pop_if(is_remnant).is_some() {}

        let mut finding = syntax_finding(error, source.span_of(error.at));
        // Further into a value, a line on its own says little.
        if !line.starts_with([' ', '\t']) {
            foreign::explain(line, &mut finding);
        }
        finding
    }

    fn read_sse(&mut self, source: &Arc<Source>) -> Result<(), Box<Finding>> {
        let mut body = source.text.trim_start_matches('\u{feff}');
        if !self.is_verbatim {
            body = body.trim_start();
        }
        let mut has_carriage_return = false;
        for frame in sse::frames(body) {
            let frame = frame.map_err(|line| stray_line(source, line))?;
            let blank_line = frame.after.strip_prefix('\n').unwrap_or(frame.after);
            if blank_line.starts_with('\r') && !has_carriage_return {
                has_carriage_return = true;
                self.mark(MarkKind::CarriageReturn, source.span_of(&blank_line[..0]));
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
            "[DONE]" if data == "[DONE]" || !self.is_verbatim => {
                self.mark(MarkKind::Done, frame.span(source));
            }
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
    let mut has_fixture_key = false;
    let mut is_other = false;
    for (key, value) in &outline.members {
        match &**key {
            "schemaVersion" if value.text().contains("fixture") => return true,
            "expected" | "events" => has_fixture_key = true,
            "sequence" | "type" | "method" | "session" | "exportedAt" => is_other = true,
            _ => {}
        }
    }
    has_fixture_key && !is_other
}

fn stray_line(source: &Source, line: &str) -> Finding {
    let message = "this line is not part of any SSE `data:` field";
    Finding::error(Rule::InvalidJson, message)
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
        let mut finding = syntax_finding(error, source.span_of(error.at));
        foreign::explain(frame.first_line, &mut finding);
        return finding;
    }
    if let Some(line) = frame.line_of_spaces {
        let message = "a line of white space does not end an SSE event";
        return Finding::error(Rule::InvalidJson, message)
            .at(
                source.span_of(line),
                "a client reads on, and joins the events",
            )
            .help("Leave the line between two events empty.".to_owned());
    }
    let finding = syntax_finding(error, frame.span(source));
    if RawJson::parse(frame.first_line).is_some() {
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
        let mut document = Document::default();
        let outcome = document.read(&Source::new("a", text.into()));
        let found: Vec<_> = document.records.iter().map(|it| it.json().text()).collect();
        assert_eq!(found, records);
        assert_eq!(outcome.err().map(|it| it.message).as_deref(), problem);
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
        check("x-trace: 7\ndata: 1\n \n\n: data: {}\n", &["1"], None);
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
        check("data: 1\n\n: pingdata: {}\n\n", &["1"], Some(stray));
        check("data: 1\n\nevent: {}\n\n", &["1"], Some(stray));
        let spaces = "a line of white space does not end an SSE event";
        check("data: 1\n \ndata: 2\n\n", &[], Some(spaces));
    }

    #[test]
    fn only_verbatim_text_is_held_to_its_last_blank_line() {
        for (text, is_verbatim, expected) in [
            ("data: 1\n", true, &[MarkKind::NoFinalBlankLine][..]),
            ("data: 1\n\n", true, &[]),
            ("data: 1\n", false, &[]),
        ] {
            let mut document = Document {
                is_verbatim,
                ..Document::default()
            };
            document.read(&Source::new("a", text.into())).unwrap();
            let kinds: Vec<_> = document.marks.iter().map(|mark| mark.kind).collect();
            assert_eq!(kinds, expected, "{text:?}");
        }
    }
}
