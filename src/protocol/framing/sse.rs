//! Server-sent events, with the place of each frame.

use std::borrow::Cow;

use crate::text::{Source, Span, is_blank};

pub(crate) const FIELDS: [&str; 4] = ["data", "event", "id", "retry"];

/// The values of the `data:` lines of one event.
pub(crate) struct Frame<'a> {
    pub first_line: &'a str,
    later_lines: Vec<&'a str>,
    /// The rest of the text, from the end of the last of them.
    pub after: &'a str,
    /// Whether a blank line follows it.
    pub is_ended: bool,
    /// The first line in it that only looks blank.
    pub line_of_spaces: Option<&'a str>,
}

impl<'a> Frame<'a> {
    pub(crate) fn of(first_line: &'a str) -> Self {
        Self {
            first_line,
            later_lines: Vec::new(),
            after: "",
            is_ended: false,
            line_of_spaces: None,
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

/// Whether the text starts with a field or a comment, or has `data:` after lines that a client ignores.
pub(crate) fn starts(text: &str) -> bool {
    let text = text.trim_start_matches('\u{feff}').trim_start();
    if text.starts_with(['{', '[', '<']) {
        return false;
    }
    let field = text.split_once(':').map(|(field, _)| field);
    if field.is_some_and(|field| field.is_empty() || FIELDS.contains(&field)) {
        return true;
    }
    let mut lines = text.split(['\n', '\r']);
    let telling = lines.find(|line| line.starts_with("data:") || is_stray_data(line));
    telling.is_some_and(|line| line.starts_with("data:"))
}

/// The frames that hold data. A line that looks like data but has no field is an error, since
/// dropping it, as a browser would, could hide an event.
pub(crate) fn frames(text: &str) -> impl Iterator<Item = Result<Frame<'_>, &str>> {
    let mut lines = Lines { rest: text };
    std::iter::from_fn(move || next_frame(&mut lines).transpose())
}

/// One line of data as a frame.
pub(crate) fn write(data: &str) -> String {
    format!("data: {data}\n\n")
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
            if line.is_empty() {
                frame.is_ended = true;
                break;
            }
            frame.line_of_spaces.get_or_insert(line);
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
    let (field, value) = line.split_once(':').unwrap_or((line, ""));
    if !field.is_empty() && !FIELDS.contains(&field) {
        return line.contains(['{', '}', '"']);
    }
    // A comment or another field that lacks its line break swallows the event after it.
    let value = value.trim_start();
    let is_commented_out = field.is_empty() && value.starts_with("data:");
    let swallows_data =
        (value.contains("data: {") || value.contains("data:{")) && value.trim_end().ends_with('}');
    (swallows_data && !is_commented_out) || (field == "event" && value.starts_with('{'))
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
