//! Server-sent events, with the place of each frame.

use crate::text::Span;

const FIELDS: [&str; 4] = ["data", "event", "id", "retry"];

pub(super) struct Frame<'a> {
    /// The values of its `data:` lines.
    pub data: Vec<&'a str>,
    pub span: Span,
}

pub(super) fn starts(text: &str) -> bool {
    text.trim_start()
        .split_once(':')
        .is_some_and(|(field, _)| field.is_empty() || FIELDS.contains(&field))
}

pub(super) fn http_status(line: &str) -> Option<u16> {
    line.strip_prefix("HTTP/")?
        .split_whitespace()
        .nth(1)?
        .parse()
        .ok()
}

/// The frames that hold data. A line that looks like data but has no field is an error, since
/// dropping it, as a browser would, could hide an event. So is the status line of a failed request.
pub(super) fn frames(text: &str) -> impl Iterator<Item = Result<Frame<'_>, &str>> {
    let mut lines = lines(text.trim_start());
    std::iter::from_fn(move || {
        let mut data = Vec::new();
        while let Some(line) = lines.next() {
            let (field, value) = line.split_once(':').unwrap_or((line, &line[line.len()..]));
            if field == "data" {
                data.push(value.strip_prefix(' ').unwrap_or(value));
            } else if line.trim().is_empty() && !data.is_empty() {
                break;
            } else if let Some(status) = http_status(line) {
                if status >= 400 {
                    return Some(Err(line));
                }
                // `curl -i` has added another response.
                lines
                    .by_ref()
                    .take_while(|header| !header.trim().is_empty())
                    .for_each(drop);
            } else if !field.is_empty()
                && !FIELDS.contains(&field)
                && line.contains(['{', '}', '"'])
            {
                return Some(Err(line));
            }
        }
        let span = Span::of(data.first()?).to(Span::of(data.last()?));
        Some(Ok(Frame { data, span }))
    })
}

/// Lines end in LF, CRLF or CR.
fn lines(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let end = memchr::memchr2(b'\n', b'\r', rest.as_bytes())
            .or((!rest.is_empty()).then_some(rest.len()))?;
        let (line, after) = rest.split_at(end);
        rest = after
            .strip_prefix("\r\n")
            .or(after.get(1..))
            .unwrap_or(after);
        Some(line)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_every_line_ending_and_an_unfinished_frame() {
        let text = ": ping\r\n\r\nevent: x\rdata:1\rdata:  2\r\rid: 7\ndata\n\n\ndata: 3";
        let frames: Vec<_> = frames(text)
            .map(Result::unwrap)
            .map(|frame| frame.data)
            .collect();
        assert_eq!(frames, [vec!["1", " 2"], vec![""], vec!["3"]]);
    }
}
