//! What curl leaves around a stream: headers, the notes of `-v`, the progress meter, and its errors.

use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::{
    chunked,
    response::{Body, Header, Response, Status},
};
use crate::{
    finding::Finding,
    protocol::charset::{self, Ending},
    text::pattern,
    text::{Source, Splice, is_blank},
};

/// What `--trace-time` and `-vv` put before each line of `-v`.
const TIME: &str = r"(?:[0-9]{2}:[0-9]{2}:[0-9]{2}\.[0-9]{6} (?:\[[0-9x]+-[0-9x]+\] )?)";
/// How the notes start that tell of a lost connection.
const FAILURES: &str = "transfer closed|Recv failure|Operation timed out|OpenSSL SSL_read|\
    HTTP/2 stream [0-9]+ was (?:not closed|reset)|Empty reply|Failed to connect|end of response with";
/// How the other notes start that can come while the body does, and so in the middle of its lines.
const LATE_NOTES: &str =
    "Connection (?:#|state)|[Cc]losing connection|shutting down|TLSv1|old SSL|Leftovers";

/// Whether the text has more of curl's in it than a body.
pub(super) fn is_transcript(text: &str) -> bool {
    static START: LazyLock<Regex> = LazyLock::new(|| {
        pattern(&format!(
            r"\A\s*(?:HTTP/|% Total|#[#=]|(?:(?m:^)|{TIME})\* |{TIME}?(?:> [A-Z]+ |< HTTP/)|Note: Unnecessary|curl: \(|(?:[^\n{{]*[$%>❯] )?curl )"
        ))
    });
    // The patterns are not even compiled for the usual file.
    let is_bare = text.starts_with(['{', '[']) || text.starts_with("data:");
    let end = text.trim_end();
    let last_line = end.rfind('\n').map_or(end, |at| &end[at..]);
    (!is_bare && (START.is_match(text) || chunked::starts(text)))
        || (last_line.contains("curl: (") && !last_line.ends_with(['}', ']']))
        || memchr::memmem::find(text.as_bytes(), b"\nHTTP/").is_some()
}

/// The responses in a transcript, without those that only led to the next.
pub(super) fn responses(file: &Arc<Source>) -> Vec<Response> {
    let text = without_meter(file);
    let (command, output) = split_off_command(&text.text);
    let mut reader = Reader {
        text: &text,
        is_verbose: is_verbose(&text.text),
        finished: Vec::new(),
        response: Response::default(),
        body: Splice::of(&text),
        sent_fields: headers_in(command),
        block: Block::Body,
        is_in_repeated_headers: false,
    };
    for line in output.split_inclusive('\n') {
        reader.line(line);
    }
    reader.finish_response();

    let mut responses = reader.finished;
    let mut last = responses.pop().unwrap_or_default();
    responses.retain(|response| !only_leads_on(response));
    last.sent_fields = reader.sent_fields;
    responses.push(last);
    responses
}

/// The meter is drawn anew after a carriage return, wherever the body has got to.
fn without_meter(file: &Arc<Source>) -> Arc<Source> {
    static METER: LazyLock<Regex> = LazyLock::new(|| {
        let heading = r" *% Total +% Received[^\n]*\n +Dload +Upload[^\n]*\n";
        let size = r" +[0-9][0-9.]*[kMGTP]?";
        // The speed has a fixed width, and a digit after it is the body's.
        let older_end = r"(?: +[0-9-]+:[0-9-]{2}:[0-9-]{2}){3} [ 0-9.]{4}[0-9kMGTP]";
        let newer_end = r" [ 0-9:dhm]{23} [ 0-9.]{5}[0-9kMGTP]";
        let row =
            format!(r"(?:\r|(?m:^))[ 0-9]{{2}}[0-9](?:{size}){{7}}(?:{older_end}|{newer_end})");
        let bar = r"\r[# ]{20,} +[0-9]{1,3}[.,][0-9]%|\r?[#=O -]{20,}\r";
        pattern(&format!("({heading})|{row}|{bar}"))
    });
    let text = &file.text;
    let mut drawings = METER.captures_iter(text).peekable();
    let mut splice = Splice::of(file);
    let mut from = 0;
    while let Some(drawing) = drawings.next() {
        let range = drawing.get_match().range();
        let before = &text[from..range.start];
        if drawing.get(1).is_some() || drawing[0].starts_with('\r') {
            splice.copy(before);
        } else {
            splice.copy(without_pasted_return(before));
        }
        from = range.end;
        // A line break of curl's own ends the last drawing of a transfer.
        let is_last = drawings.peek().is_none_or(|next| next.get(1).is_some());
        if is_last && drawing.get(1).is_none() && text[from..].starts_with('\n') {
            from += 1;
        }
    }
    splice.copy(&text[from..]);
    splice.finish()
}

/// A paste turns the meter's carriage return into a line break, which would tear a frame in two.
fn without_pasted_return(before: &str) -> &str {
    let Some(torn) = before.strip_suffix("\r\n").or(before.strip_suffix('\n')) else {
        return before;
    };
    let last_line = torn.rsplit('\n').next().unwrap_or_default();
    let is_curls = ["* ", "<", ">", "{ [", "} ["]
        .iter()
        .any(|it| last_line.starts_with(it));
    if is_blank(last_line) || is_curls {
        before
    } else {
        torn
    }
}

fn is_verbose(text: &str) -> bool {
    static SIGN: LazyLock<Regex> =
        LazyLock::new(|| pattern(&format!(r"(?m)^{TIME}?(?:< HTTP/|\* +(?:Trying|Host) )")));
    SIGN.is_match(text)
}

/// Text that is copied from a terminal may start with the command.
fn split_off_command(text: &str) -> (&str, &str) {
    static COMMAND: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"\A\s*(?:[^\n{]*[$%>❯] )?curl (?:[^\n'\\]|\\\r?\n|\\.|'[^']*')*\n")
    });
    text.split_at(COMMAND.find(text).map_or(0, |command| command.end()))
}

/// The headers that a command line gives curl, with its cookies and the password of its login.
fn headers_in(command: &str) -> Vec<(String, String)> {
    let words = shlex::split(command.split_once("curl ").unwrap_or_default().1).unwrap_or_default();
    let header = |[flag, value]: &[String; 2]| {
        let (name, value) = match &**flag {
            "-H" | "--header" => value.split_once(':')?,
            "-b" | "--cookie" => ("cookie", &**value),
            "-u" | "--user" => ("password", value.split_once(':')?.1),
            _ => return None,
        };
        Some((name.into(), value.trim().into()))
    };
    words.array_windows().filter_map(header).collect()
}

/// A `100 Continue`, a redirect, a demand to log in, or a proxy's answer to `CONNECT`.
fn only_leads_on(response: &Response) -> bool {
    let is_empty = matches!(&response.body, Body::Text(body) if is_blank(&body.text));
    match response.status.as_ref().map(|status| status.code) {
        Some(100..200 | 300..400) => true,
        Some(401 | 407) => is_empty,
        Some(400..) => false,
        Some(_) => is_empty && response.header("content-type").is_none(),
        None => is_empty,
    }
}

/// Sorts the lines of a transcript into responses.
struct Reader<'t> {
    text: &'t Arc<Source>,
    is_verbose: bool,
    finished: Vec<Response>,
    response: Response,
    body: Splice<'t>,
    sent_fields: Vec<(String, String)>,
    block: Block,
    /// With both `-v` and `-i`, the headers come a second time.
    is_in_repeated_headers: bool,
}

/// What the current line is a part of.
#[derive(Clone, Copy, PartialEq)]
enum Block {
    RequestHeaders,
    ResponseHeaders,
    Body,
}

impl Reader<'_> {
    fn line(&mut self, line: &str) {
        let line = self.before_note(line);
        if line.is_empty() {
            return;
        }
        if !self.is_verbose {
            if !self.response_header(line.trim_end()) {
                self.body.copy(line);
            }
            return;
        }
        if self.verbose_header(line) {
            return;
        }
        if self.is_in_repeated_headers || status_code(line).is_some() {
            self.is_in_repeated_headers = !is_blank(line);
        } else {
            self.body.copy(line);
        }
    }

    /// The line up to a note or an error of curl's, which brings its own line break.
    fn before_note<'l>(&mut self, line: &'l str) -> &'l str {
        static ERROR: LazyLock<Regex> = LazyLock::new(|| pattern(r"curl: \([0-9]+\) ([^\r\n]*)"));
        static NOTE: LazyLock<Regex> = LazyLock::new(|| {
            let anywhere = format!(
                r"\* ((?:{FAILURES})[^\r\n]*)|\* (?:{LATE_NOTES})|[{{}}] \[[0-9]+ bytes data\]"
            );
            pattern(&format!(r"{TIME}?(?:{anywhere})|(?:\A|{TIME})\* |\ANote: "))
        });
        // An event ends in a brace, whatever its text says.
        if line.trim_end().ends_with('}') || is_blank(line) {
            return line;
        }
        let note = self.is_verbose.then(|| NOTE.captures(line)).flatten();
        let Some(note) = note.or_else(|| ERROR.captures(line)) else {
            return line;
        };
        if let Some(failure) = note.get(1) {
            self.response.error = Some(failure.as_str().into());
        }
        &line[..note.get_match().start()]
    }

    /// Takes the line if it is a header as `-v` shows it.
    fn verbose_header(&mut self, line: &str) -> bool {
        static HEADER: LazyLock<Regex> =
            LazyLock::new(|| pattern(&format!(r"\A{TIME}?([<>])(?: (.*))?\z")));
        let Some(header) = HEADER.captures(line.trim_end()) else {
            return false;
        };
        let text = header.get(2).map_or("", |text| text.as_str());
        if &header[1] == "<" {
            return self.response_header(text);
        }
        if self.block == Block::RequestHeaders {
            match text.split_once(':') {
                Some((name, value)) => self.sent_fields.push((name.into(), value.trim().into())),
                None => self.block = Block::Body,
            }
            return true;
        }
        let is_request_line = text.contains(" HTTP/");
        if is_request_line {
            self.block = Block::RequestHeaders;
            let target = text.split(' ').nth(1).unwrap_or_default();
            let (_, query) = target.split_once('?').unwrap_or_default();
            let parameters = url::form_urlencoded::parse(query.as_bytes());
            self.sent_fields.extend(parameters.into_owned());
        }
        is_request_line
    }

    /// Takes the line if it starts, goes on with or ends the head of a response.
    fn response_header(&mut self, line: &str) -> bool {
        if let Some(code) = status_code(line) {
            self.finish_response();
            self.block = Block::ResponseHeaders;
            self.response.status = Some(Status {
                code,
                text: line.into(),
                span: self.text.span_of(line),
            });
            return true;
        }
        if self.block != Block::ResponseHeaders {
            return false;
        }
        match line.split_once(':') {
            // The blank line has been lost.
            _ if line.starts_with("data:") || line.starts_with('{') => {
                self.block = Block::Body;
                return false;
            }
            Some((name, value)) => self.response.headers.push(Header {
                name: name.to_ascii_lowercase(),
                value: value.trim().into(),
                span: self.text.span_of(value.trim()),
            }),
            None if line.is_empty() => self.block = Block::Body,
            None => {}
        }
        true
    }

    fn finish_response(&mut self) {
        let mut response = std::mem::take(&mut self.response);
        let body = std::mem::replace(&mut self.body, Splice::of(self.text)).finish();
        response.body = match read_body(body, &mut response) {
            Ok(text) => Body::Text(text),
            Err(finding) => Body::Unreadable(finding),
        };
        self.finished.push(response);
    }
}

/// Undoes what `--raw` leaves, and joins the characters that curl's own output came between.
fn read_body(mut body: Arc<Source>, response: &mut Response) -> Result<Arc<Source>, Box<Finding>> {
    if chunked::starts(&body.text) {
        let chunks = chunked::join(&body)?;
        response.is_verbatim = chunks.has_its_line_ends;
        if !chunks.is_complete && response.error.is_none() {
            response.error = Some("its last HTTP chunk never came".into());
        }
        body = chunks.text;
    }
    let ending = match response.error {
        Some(_) => Ending::Cut,
        None => Ending::Whole,
    };
    charset::rejoin(&body, ending).map_err(|mut finding| {
        if let Some(encoding) = response.header("content-encoding") {
            finding.message = format!("the body is still compressed with `{}`", encoding.value);
            finding.labels.clear();
            let help = "Capture it with `curl --compressed`, and without `--raw`.";
            *finding = finding.at(encoding.span, "said here").help(help.to_owned());
        }
        finding
    })
}

fn status_code(line: &str) -> Option<u16> {
    let mut words = line.strip_prefix("HTTP/")?.split_whitespace();
    words.nth(1)?.parse().ok()
}
