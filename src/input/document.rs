//! The JSON records of one file, however they are framed: a fixture, an array, JSON Lines or SSE.

use bumpalo::Bump;

use super::sse;
use crate::{
    finding::{Finding, Rule},
    json::{Json, MAX_DEPTH, Outline, Scanner, SyntaxError, SyntaxErrorKind},
    text::{Span, clip},
};

#[derive(Default)]
pub(super) struct Document<'a> {
    /// The fixture object around the records, if there is one.
    pub envelope: Option<Outline<'a>>,
    pub records: Vec<Record<'a>>,
    /// What only SSE has, each with the number of records before it.
    pub marks: Vec<(usize, Mark, Span)>,
    /// Reading stopped early; `records` holds what came before.
    pub is_broken: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Record<'a> {
    pub json: Json<'a>,
    /// Differs from the span of `json` if that was joined from several `data:` lines.
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mark {
    Done,
    EmptyData,
    /// The first line that ends in CR or CRLF.
    CarriageReturn,
}

impl<'a> Document<'a> {
    pub(super) fn read(text: &'a str, arena: &'a Bump, findings: &mut Vec<Finding>) -> Self {
        let mut document = Self::default();
        let outcome = skip_http_headers(text).and_then(|body| {
            if sse::starts(body) {
                document.read_sse(body, arena)
            } else {
                document.read_values(body)
            }
        });
        document.is_broken = outcome.is_err();
        findings.extend(outcome.err().map(|finding| *finding));
        document
    }

    fn read_values(&mut self, text: &'a str) -> Result<(), Box<Finding>> {
        if text.trim_start().starts_with('<') {
            let finding = Finding::error(
                Rule::UnknownFormat,
                "this is HTML or XML, not an event stream",
            );
            return Err(Box::new(
                finding.at(Span::of(&text.trim_start()[..1]), "perhaps an error page"),
            ));
        }
        let mut scanner = Scanner::new(text, MAX_DEPTH);
        while !scanner.is_done() {
            let mut outline = scanner
                .next_outline("events")
                .map_err(|error| syntax_finding(&error, None))?;
            let is_fixture = is_fixture(&outline);
            if self.envelope.is_some() || (is_fixture && !self.records.is_empty()) {
                let finding = Finding::error(
                    Rule::InvalidJson,
                    "a fixture must be the only value in its file",
                );
                return Err(Box::new(finding.at(outline.root.span(), "a second value")));
            }
            let is_list = is_fixture || outline.root.is_list();
            let records = if is_list {
                std::mem::take(&mut outline.items)
            } else {
                vec![outline.root]
            };
            self.records.extend(records.into_iter().map(|json| Record {
                json,
                span: json.span(),
            }));
            self.envelope = is_fixture.then_some(outline);
        }
        Ok(())
    }

    fn read_sse(&mut self, text: &'a str, arena: &'a Bump) -> Result<(), Box<Finding>> {
        let mut has_carriage_return = false;
        for frame in sse::frames(text) {
            let frame = frame.map_err(|line| {
                if let Some(finding) = failed_request(line) {
                    return finding;
                }
                let finding = Finding::error(
                    Rule::InvalidJson,
                    "this line is not part of any SSE `data:` field",
                );
                finding
                    .at(Span::of(line), "a client would drop it")
                    .help("Start the line with `data: `.".to_owned())
            })?;
            // Headers always end in CRLF, so only the lines of data tell.
            let after = frame
                .span
                .range_in(text)
                .map_or("", |range| &text[range.end..]);
            if after.starts_with('\r') && !std::mem::replace(&mut has_carriage_return, true) {
                self.marks.push((
                    self.records.len(),
                    Mark::CarriageReturn,
                    Span::of(&after[..0]),
                ));
            }
            let data: &str = match frame.data[..] {
                [line] => line,
                _ => arena.alloc_str(&frame.data.join("\n")),
            };
            match data.trim() {
                "[DONE]" => self
                    .marks
                    .push((self.records.len(), Mark::Done, frame.span)),
                "" => self
                    .marks
                    .push((self.records.len(), Mark::EmptyData, frame.span)),
                _ => {
                    let json = Scanner::new(data, MAX_DEPTH)
                        .only_value()
                        .map_err(|error| {
                            let lacks_blank_lines =
                                frame.data.len() > 1 && Json::parse(frame.data[0]).is_some();
                            let help = lacks_blank_lines
                                .then(|| "SSE events need a blank line between them.".to_owned());
                            syntax_finding(&error, Some(frame.span)).help(help)
                        })?;
                    self.records.push(Record {
                        json,
                        span: frame.span,
                    });
                }
            }
        }
        Ok(())
    }
}

/// An evidence export also has `events`, and an event may have any field.
fn is_fixture(outline: &Outline) -> bool {
    let has = |names: &[&str]| {
        outline
            .members
            .iter()
            .any(|(key, _)| names.contains(&&**key))
    };
    let is_versioned = |(key, value): &(std::borrow::Cow<str>, Json)| {
        key == "schemaVersion" && value.text().contains("fixture")
    };
    let is_other =
        has(&["sequence", "type", "method", "session", "exportedAt"]) && !has(&["expected"]);
    outline.members.iter().any(is_versioned) || (has(&["events", "expected"]) && !is_other)
}

fn syntax_finding(error: &SyntaxError, frame: Option<Span>) -> Finding {
    let rule = match error.kind {
        SyntaxErrorKind::Malformed => Rule::InvalidJson,
        SyntaxErrorKind::DuplicateKey => Rule::DuplicateKey,
        SyntaxErrorKind::TooDeep => Rule::InputLimit,
    };
    let at = Span::of(error.at);
    Finding::error(rule, &error.message).at(
        frame.filter(|frame| !frame.contains(at)).unwrap_or(at),
        "here",
    )
}

/// `curl -i` leaves one block of headers for each response, redirects and `100 Continue` included.
fn skip_http_headers(mut text: &str) -> Result<&str, Box<Finding>> {
    let mut status_line = None;
    while text.trim_start().starts_with("HTTP/") {
        text = text.trim_start();
        status_line = text.lines().next();
        let headers = text
            .split_inclusive('\n')
            .take_while(|line| !line.trim().is_empty());
        text = &text[headers.map(str::len).sum()..];
    }
    status_line
        .and_then(failed_request)
        .map_or(Ok(text), |finding| Err(Box::new(finding)))
}

fn failed_request(line: &str) -> Option<Finding> {
    sse::http_status(line).filter(|status| *status >= 300)?;
    let message = format!(
        "the server answered `{}`, not with a stream",
        clip(line.trim(), 60)
    );
    let finding =
        Finding::error(Rule::UnknownFormat, message).at(Span::of(line), "the request failed");
    Some(finding.help("Fix the request, then capture the response again.".to_owned()))
}

pub(super) fn empty_data(span: Span) -> Finding {
    Finding::error(
        Rule::InvalidFrame,
        "this `data:` field is empty, which the client fails to parse",
    )
    .at(span, "no JSON")
}
