use std::ops::Range;

use super::{Mask, printable};
use crate::text::Source;

/// The most characters shown of one line, and the most lines shown of one span.
const WIDTH: usize = 110;
const HEIGHT: usize = 8;
/// How far around a line to look for the rest of a secret, or for its name.
const MASK_MARGIN: usize = 1024;

/// A labelled place, with just enough of its file to draw it.
#[derive(Clone, Debug)]
pub(crate) struct Excerpt {
    pub file: String,
    pub line: usize,
    pub column: usize,
    pub utf16_column: usize,
    /// The bytes in the file.
    pub offsets: Range<usize>,
    /// Whole lines, from `line` on.
    pub text: String,
    /// The bytes in `text`.
    pub marked: Range<usize>,
    pub label: String,
}

impl Excerpt {
    pub(super) fn new(source: &Source, offsets: Range<usize>, label: String, mask: &Mask) -> Self {
        let (line, column) = source.position(offsets.start);
        let last_line = source.position(offsets.end).0.min(line + HEIGHT - 1);
        let (mut text, mut marked) = (String::new(), 0..0);
        for number in line..=last_line {
            let whole = source.line(number);
            let shown = window(
                &source.text,
                whole.clone(),
                if number == line {
                    offsets.start
                } else {
                    whole.start
                },
            );
            let masked = masked(&source.text, shown.clone(), mask);
            let inside = |offset: usize| offset.clamp(shown.start, shown.end) - shown.start;
            let (from, to) = (inside(offsets.start), inside(offsets.end));
            text += if shown.start > whole.start { "…" } else { "" };
            text += &printable(&masked[..from]);
            marked.start = if number == line {
                text.len()
            } else {
                marked.start
            };
            text += &printable(&masked[from..to]);
            marked.end = text.len();
            text += &printable(&masked[to..]);
            text += if shown.end < whole.end { "…\n" } else { "\n" };
        }
        Self {
            file: printable(&source.name),
            line,
            column,
            utf16_column: source.utf16_column(offsets.start),
            offsets,
            text,
            marked,
            label,
        }
    }
}

/// The part of a line to show, so that `focus` is in it.
fn window(text: &str, line: Range<usize>, focus: usize) -> Range<usize> {
    let focus = focus.min(line.end);
    let back = |count: usize| {
        text[line.start..focus]
            .char_indices()
            .nth_back(count)
            .map(|(at, _)| line.start + at)
    };
    let is_long = text[line.clone()].chars().nth(WIDTH).is_some();
    let start = back(WIDTH * 2 / 3)
        .filter(|_| is_long)
        .and_then(|_| back(WIDTH / 3))
        .unwrap_or(line.start);
    start
        ..text[start..line.end]
            .char_indices()
            .nth(WIDTH)
            .map_or(line.end, |(at, _)| start + at)
}

fn masked(text: &str, range: Range<usize>, mask: &Mask) -> String {
    let start = text.floor_char_boundary(range.start.saturating_sub(MASK_MARGIN));
    let end = text.ceil_char_boundary(range.end + MASK_MARGIN);
    mask.apply(&text[start..end])[range.start - start..range.end - start].into()
}
