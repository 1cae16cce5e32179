//! The frames of a fixture that is in the page's own protocol, as they were recorded.

use std::ops::Range;

use foldhash::HashMap;

use super::frame::Frame;
use crate::{
    model::Event,
    protocol::{
        framing::sse,
        script::{Close, Script},
    },
    text::range_within,
};

/// Where the frames of a text stand, by where the data of each begins.
type Extents = HashMap<usize, Range<usize>>;

/// One frame for each record. A record that was not saved as a frame gets the usual framing.
pub(super) fn frames(events: &[Event]) -> Vec<Frame> {
    let mut extents_by_file = HashMap::default();
    let mut frames = Vec::new();
    for (place, event) in events.iter().enumerate() {
        let record = event.record().text();
        let is_same_record = |next: &Event| std::ptr::eq(next.record().text(), record);
        if events.get(place + 1).is_some_and(is_same_record) {
            continue;
        }
        let text = event.details.file.0.text.as_str();
        let extents = extents_by_file
            .entry(text.as_ptr())
            .or_insert_with(|| extents_in(text));
        let framed = range_within(text, record).and_then(|inner| {
            let outer = extents.get(&inner.start)?;
            Some(Frame {
                place,
                before: only_sse(&text[outer.start..inner.start]),
                record: record.into(),
                behind: ended(only_sse(text.get(inner.end..outer.end)?)),
                has_default_framing: false,
            })
        });
        frames.push(framed.unwrap_or_else(|| Frame::plain(place, record.into())));
    }
    frames
}

pub(super) fn by_response(
    frames: Vec<Frame>,
    script: &Script,
    end_marker: Option<&str>,
) -> Vec<Vec<Frame>> {
    let mut frames = frames.into_iter().peekable();
    let mut responses = Vec::new();
    for response in &script.responses {
        let next = || frames.next_if(|frame| frame.place < response.events.end);
        let own = responses.push_mut(std::iter::from_fn(next).collect::<Vec<_>>());
        // A list of records cannot hold the mark that a server sends.
        if let Some(marker) = end_marker
            && !matches!(response.close, Close::CutOff)
            && let Some(last) = own.last_mut()
            && last.has_default_framing
        {
            last.behind += &sse::write(marker);
        }
    }
    responses
}

/// A frame takes the comments before it. `[DONE]` and the end of the text go with the frame before.
fn extents_in(text: &str) -> Extents {
    let mut extents: Vec<(usize, Range<usize>)> = Vec::new();
    if !sse::starts(text) {
        return Extents::default();
    }
    let mut start = 0;
    for frame in sse::frames(text) {
        let Ok(frame) = frame else {
            return Extents::default();
        };
        let end = text.len() - past_blank_line(frame.after).len();
        let data = frame.first_line.trim_start();
        match (extents.last_mut(), range_within(text, data)) {
            (Some((_, last)), _) if data.trim_end() == "[DONE]" => last.end = end,
            (_, Some(data)) => extents.push((data.start, start..end)),
            (_, None) => {}
        }
        start = end;
    }
    if let Some((_, last)) = extents.last_mut() {
        last.end = text.len();
    }
    extents.into_iter().collect()
}

/// What follows the blank line that ends a frame. `text` begins with the line break after its data.
fn past_blank_line(mut text: &str) -> &str {
    loop {
        text = past_line_break(text);
        match text.find(['\n', '\r']) {
            Some(0) => return past_line_break(text),
            Some(end) => text = &text[end..],
            None => return "",
        }
    }
}

fn past_line_break(text: &str) -> &str {
    let rest = text.strip_prefix('\r').unwrap_or(text);
    rest.strip_prefix('\n').unwrap_or(rest)
}

/// Without the lines that a tool printed around the stream, such as headers.
fn only_sse(text: &str) -> String {
    let is_sse = |line: &&str| {
        let field = line.split(':').next().unwrap_or_default();
        let field = field.trim_start_matches('\u{feff}').trim();
        field.is_empty() || sse::FIELDS.contains(&field)
    };
    text.split_inclusive(['\n', '\r']).filter(is_sse).collect()
}

/// An editor may have taken the last blank line off a file, and a client would lose that frame.
fn ended(mut behind: String) -> String {
    let breaks = behind[behind.trim_end().len()..].replace("\r\n", "\n");
    let missing = 2usize.saturating_sub(breaks.matches(['\n', '\r']).count());
    behind += &"\n".repeat(missing);
    behind
}
