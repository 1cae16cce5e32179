//! A closed `<proposed_plan>` block splits its text into several messages.

use std::{borrow::Cow, ops::Range};

const OPEN: &str = "<proposed_plan>";
const CLOSE: &str = "</proposed_plan>";
pub(crate) const PLAN_TAGS: [&str; 2] = [OPEN, CLOSE];

/// Follows a text that only grows, looking at each byte once.
#[derive(Default)]
pub(super) struct Split {
    /// The pieces up to the end of the last closed block: the range, whether it is a plan, and the plans before it.
    closed: Vec<(Range<usize>, bool, usize)>,
    plans: usize,
    tail_start: usize,
    tail_has_text: bool,
    open_at: Option<usize>,
    scanned: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Piece<'a> {
    pub text: &'a str,
    pub is_plan: bool,
    /// `None` if the text is not split.
    plans_before: Option<usize>,
}

impl Split {
    pub(super) fn catch_up(&mut self, text: &str) {
        let new = text.floor_char_boundary(self.scanned);
        self.scanned = text.len();
        // A tag may have begun in an earlier delta, but it ends in this one.
        for end in text[new..]
            .bytes()
            .enumerate()
            .filter(|(_, byte)| *byte == b'>')
            .map(|(at, _)| new + at + 1)
        {
            match self.open_at {
                None if text[..end].ends_with(OPEN) => self.open_at = Some(end - OPEN.len()),
                Some(start) if text[..end].ends_with(CLOSE) => self.close(text, start..end),
                _ => {}
            }
        }
        self.tail_has_text =
            self.tail_has_text || !text[new.max(self.tail_start)..].trim_start().is_empty();
    }

    fn close(&mut self, text: &str, block: Range<usize>) {
        if !text[self.tail_start..block.start].trim().is_empty() {
            self.closed
                .push((self.tail_start..block.start, false, self.plans));
        }
        self.closed.push((
            block.start + OPEN.len()..block.end - CLOSE.len(),
            true,
            self.plans,
        ));
        (
            self.plans,
            self.tail_start,
            self.tail_has_text,
            self.open_at,
        ) = (self.plans + 1, block.end, false, None);
    }

    pub(super) fn len(&self) -> usize {
        (self.closed.len() + usize::from(self.tail_has_text)).max(1)
    }

    pub(super) fn piece<'a>(&self, position: usize, text: &'a str) -> Piece<'a> {
        let tail = (self.tail_start..text.len(), false, self.plans);
        let (range, is_plan, plans_before) = self.closed.get(position).cloned().unwrap_or(tail);
        let text = if is_plan {
            text[range].trim()
        } else {
            &text[range]
        };
        Piece {
            text,
            is_plan,
            plans_before: (self.plans > 0).then_some(plans_before),
        }
    }
}

impl Piece<'_> {
    pub(super) fn id(self, part_id: &str) -> Cow<'_, str> {
        let kind = if self.is_plan {
            "proposed-plan"
        } else {
            "text"
        };
        self.plans_before.map_or(part_id.into(), |number| {
            format!("{part_id}:{kind}:{number}").into()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_the_same_however_the_text_arrives() {
        let text = "先 <proposed_plan> a </proposed_plan>\n<proposed_plan>b</proposed_plan> 后 <proposed_plan>open";
        let mut split = Split::default();
        text.char_indices()
            .for_each(|(at, c)| split.catch_up(&text[..at + c.len_utf8()]));
        let pieces = (0..split.len()).map(|position| split.piece(position, text));
        assert_eq!(
            pieces
                .map(|piece| format!("{}={}", piece.id("p"), piece.text))
                .collect::<Vec<_>>(),
            [
                "p:text:0=先 ",
                "p:proposed-plan:0=a",
                "p:proposed-plan:1=b",
                "p:text:2= 后 <proposed_plan>open"
            ]
        );
    }
}
