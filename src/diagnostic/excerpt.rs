//! The lines of a file that a diagnostic shows.

use std::ops::Range;

use super::{Mask, printable};
use crate::text::{Encoding, Source};

/// The most characters shown of one line.
const WIDTH: usize = 110;
/// The most lines shown of one span.
const HEIGHT: usize = 8;

/// A labelled place, with just enough of its file to draw it.
#[derive(Clone, Debug)]
pub(crate) struct Excerpt {
    pub file: String,
    /// From 1.
    pub line: usize,
    /// From 1, in characters.
    pub column: usize,
    /// The line and column just after it.
    pub end: (usize, usize),
    /// From 0, as editors count.
    pub utf16_column: usize,
    /// The bytes in the file.
    pub offsets: Range<usize>,
    /// The lines from `line` on, each cut to the width.
    pub text: String,
    /// The bytes in `text`.
    pub marked: Range<usize>,
    pub label: String,
}

impl Excerpt {
    pub(super) fn new(source: &Source, offsets: Range<usize>, label: String, mask: &Mask) -> Self {
        let (first_line, column) = source.position(offsets.start);
        let last_line = source.position(offsets.end).0.min(first_line + HEIGHT - 1);
        let mut text = String::new();
        let mut marked = 0..0;
        for number in first_line..=last_line {
            let whole = source.line(number);
            let shown = visible_part(&source.text, whole.clone(), offsets.start);
            let masked = mask.apply_to_part(&source.text, shown.clone());
            let from = offsets.start.clamp(shown.start, shown.end) - shown.start;
            let to = offsets.end.clamp(shown.start, shown.end) - shown.start;

            // `printable` changes lengths, so the mark is measured as the line is put together.
            if shown.start > whole.start {
                text.push('…');
            }
            text += &printable(&masked[..from]);
            if number == first_line {
                marked.start = text.len();
            }
            text += &printable(&masked[from..to]);
            marked.end = text.len();
            text += &printable(&masked[to..]);
            if shown.end < whole.end {
                text.push('…');
            }
            text.push('\n');
        }
        Self {
            file: printable(&source.name),
            line: first_line,
            column,
            end: source.position(offsets.end),
            utf16_column: source.utf16_column(offsets.start),
            offsets,
            text,
            marked,
            label,
        }
    }

    /// Keeps the decoded text to show, but takes the place where the file has it encoded.
    pub(super) fn decoded_from(
        self,
        file: &Source,
        offsets: Range<usize>,
        encoding: Encoding,
    ) -> Self {
        let (line, column) = file.position(offsets.start);
        let label = format!("{} (decoded from {})", self.label, encoding.name());
        Self {
            line,
            column,
            end: file.position(offsets.end),
            utf16_column: file.utf16_column(offsets.start),
            offsets,
            label: label.trim_start().into(),
            ..self
        }
    }
}

/// The part of a line to show. If `focus` lies far to the right, the part starts a little before it.
fn visible_part(text: &str, line: Range<usize>, focus: usize) -> Range<usize> {
    let before_focus = &text[line.start..focus.clamp(line.start, line.end)];
    let is_long = text[line.clone()].chars().nth(WIDTH).is_some();
    let is_far_right = before_focus.chars().nth(WIDTH * 2 / 3).is_some();
    let mut start = line.start;
    if is_long
        && is_far_right
        && let Some((skipped, _)) = before_focus.char_indices().nth_back(WIDTH / 3)
    {
        start += skipped;
    }
    match text[start..line.end].char_indices().nth(WIDTH) {
        Some((length, _)) => start..start + length,
        None => start..line.end,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// In both texts, `«` and `»` stand around the mark.
    #[track_caller]
    fn check(file: &str, expected: &str) {
        let offsets = file.find('«').unwrap()..file.find('»').unwrap() - '«'.len_utf8();
        let source = Source::new("a.json", file.replace(['«', '»'], ""));
        let mut excerpt = Excerpt::new(&source, offsets, String::new(), &Mask::default());
        excerpt.text.insert(excerpt.marked.end, '»');
        excerpt.text.insert(excerpt.marked.start, '«');
        assert_eq!(excerpt.text, expected);
    }

    #[test]
    fn shows_the_lines_of_the_mark_and_no_more_than_eight() {
        check("a\nb «c» d\ne", "b «c» d\n");
        check("a «b\r\nc» d", "a «b\nc» d\n");
        check("«1\n2\n3\n4\n5\n6\n7\n8\n9»", "«1\n2\n3\n4\n5\n6\n7\n8»\n");
    }

    #[test]
    fn the_mark_stays_on_its_text_when_characters_are_replaced() {
        check("\x1b«a»", "␛«a»\n");
        check(
            r#"{«"token"»: "otter-99120"}"#,
            "{«\"token\"»: \"***********\"}\n",
        );
    }

    #[test]
    fn a_long_line_is_cut_around_the_mark() {
        let dots = |count| "·".repeat(count);
        check(
            &format!("«a»{}", dots(200)),
            &format!("«a»{}…\n", dots(109)),
        );
        check(&format!("{}«a»", dots(200)), &format!("…{}«a»\n", dots(37)));
    }
}
