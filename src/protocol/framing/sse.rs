//! Server-sent events, with the place of each frame.

use std::borrow::Cow;

use super::http;
use crate::text::{Source, Span, is_blank};

const FIELDS: [&str; 4] = ["data", "event", "id", "retry"];

/// The values of the `data:` lines of one event.
pub(crate) struct Frame<'a> {
    pub first_line: &'a str,
    later_lines: Vec<&'a str>,
    /// The rest of the text, from the end of the last of them.
    pub after: &'a str,
    /// Whether a blank line follows it.
    pub is_ended: bool,
}

impl<'a> Frame<'a> {
    pub(crate) fn of(first_line: &'a str) -> Self {
        Self {
            first_line,
            later_lines: Vec::new(),
            after: "",
            is_ended: false,
        }
    }

    pub(crate) fn is_one_line(&self) -> bool {
        self.later_lines.is_empty()
    }

    pub(crate) fn data(&self) -> Cow<'a, str> {
        if self.is_one_line() {
            return self.first_line.into();
        }
        format!("{}\n{}", self.first_line, self.later_lines.join("\n")).into()
    }

    pub(crate) fn span(&self, source: &Source) -> Span {
        let last_line = self.later_lines.last().unwrap_or(&self.first_line);
        source
            .span_of(self.first_line)
            .to(source.span_of(last_line))
    }
}

/// Whether the text starts with a field or a comment.
pub(crate) fn starts(text: &str) -> bool {
    let field = text.trim_start().split_once(':').map(|(field, _)| field);
    field.is_some_and(|field| field.is_empty() || FIELDS.contains(&field))
}

/// The frames that hold data. A line that looks like data but has no field is an error, since
/// dropping it, as a browser would, could hide an event. So is the status line of a failed request.
pub(crate) fn frames(text: &str) -> impl Iterator<Item = Result<Frame<'_>, &str>> {
    let mut lines = Lines {
        rest: text.trim_start(),
    };
    std::iter::from_fn(move || next_frame(&mut lines).transpose())
}

fn next_frame<'a>(lines: &mut Lines<'a>) -> Result<Option<Frame<'a>>, &'a str> {
    let mut frame: Option<Frame> = None;
    while let Some((line, after)) = lines.next() {
        if let Some(value) = data_value(line) {
            if let Some(frame) = &mut frame {
                frame.later_lines.push(value);
                frame.after = after;
            } else {
                frame = Some(Frame {
                    after,
                    ..Frame::of(value)
                });
            }
        } else if is_blank(line)
            && let Some(frame) = &mut frame
        {
            frame.is_ended = true;
            break;
        } else if let Some(status) = http::status(line) {
            if status >= 400 {
                return Err(line);
            }
            // `curl -i` has added another response.
            while lines.next().is_some_and(|(header, _)| !is_blank(header)) {}
        } else if is_stray_data(line) {
            return Err(line);
        }
    }
    Ok(frame)
}

fn data_value(line: &str) -> Option<&str> {
    let rest = line.strip_prefix("data")?;
    if rest.is_empty() {
        return Some(rest);
    }
    let value = rest.strip_prefix(':')?;
    Some(value.strip_prefix(' ').unwrap_or(value))
}

fn is_stray_data(line: &str) -> bool {
    let field = line.split_once(':').map_or(line, |(field, _)| field);
    !field.is_empty() && !FIELDS.contains(&field) && line.contains(['{', '}', '"'])
}

/// Lines end in LF, CRLF or CR.
struct Lines<'a> {
    rest: &'a str,
}

impl<'a> Lines<'a> {
    /// The next line, and all that follows it, its line break included.
    fn next(&mut self) -> Option<(&'a str, &'a str)> {
        if self.rest.is_empty() {
            return None;
        }
        let end = memchr::memchr2(b'\n', b'\r', self.rest.as_bytes());
        let (line, after) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        self.rest = after
            .strip_prefix("\r\n")
            .or(after.get(1..))
            .unwrap_or(after);
        Some((line, after))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_every_line_ending_and_an_unfinished_frame() {
        let text = ": ping\r\n\r\nevent: x\rdata:1\rdata:  2\r\rid: 7\ndata\n\n\ndata: 3";
        let frames: Vec<_> = frames(text).map(|frame| frame.unwrap().data()).collect();
        assert_eq!(frames, ["1\n 2", "", "3"]);
    }
}
