//! A closed `<proposed_plan>` block splits its text into several messages.

use std::{borrow::Cow, ops::Range};

use crate::text::is_blank;

const OPEN: &str = "<proposed_plan>";
const CLOSE: &str = "</proposed_plan>";
pub(crate) const PLAN_TAGS: [&str; 2] = [OPEN, CLOSE];

/// Follows a text that only grows, looking at each byte once.
#[derive(Default)]
pub(crate) struct PlanSplit {
    /// The sections up to the end of the last closed block.
    closed: Vec<ClosedSection>,
    plans: usize,
    /// Where the text after that block starts.
    tail_start: usize,
    tail_has_text: bool,
    /// Where a block starts that has not been closed.
    open_at: Option<usize>,
    scanned: usize,
}

struct ClosedSection {
    range: Range<usize>,
    kind: SectionKind,
    plans_before: usize,
}

/// One of the messages that a text is split into.
#[derive(Clone, Copy)]
pub(crate) struct Section<'a> {
    pub text: &'a str,
    pub kind: SectionKind,
    /// `None` if the text is not split.
    plans_before: Option<usize>,
}

/// Whether a section was inside a block.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum SectionKind {
    Text,
    Plan,
}

impl PlanSplit {
    /// Looks at what the text has gained since the last call.
    pub(crate) fn catch_up(&mut self, text: &str) {
        let new = text.floor_char_boundary(self.scanned);
        self.scanned = text.len();
        // A tag may have begun in an earlier delta, but it ends in this one.
        for (offset, byte) in text[new..].bytes().enumerate() {
            if byte != b'>' {
                continue;
            }
            let end = new + offset + 1;
            match self.open_at {
                None if text[..end].ends_with(OPEN) => self.open_at = Some(end - OPEN.len()),
                Some(start) if text[..end].ends_with(CLOSE) => self.close(text, start..end),
                _ => {}
            }
        }
        if !self.tail_has_text {
            self.tail_has_text = !is_blank(&text[new.max(self.tail_start)..]);
        }
    }

    /// How many sections there are. Even an empty text is one.
    pub(crate) fn len(&self) -> usize {
        (self.closed.len() + usize::from(self.tail_has_text)).max(1)
    }

    pub(crate) fn section<'a>(&self, position: usize, text: &'a str) -> Section<'a> {
        let Some(closed) = self.closed.get(position) else {
            return Section {
                text: &text[self.tail_start..],
                kind: SectionKind::Text,
                plans_before: (self.plans > 0).then_some(self.plans),
            };
        };
        let text = &text[closed.range.clone()];
        Section {
            text: if closed.kind == SectionKind::Plan {
                text.trim()
            } else {
                text
            },
            kind: closed.kind,
            plans_before: Some(closed.plans_before),
        }
    }

    fn close(&mut self, text: &str, block: Range<usize>) {
        let plans_before = self.plans;
        let before = self.tail_start..block.start;
        if !is_blank(&text[before.clone()]) {
            self.closed.push(ClosedSection {
                range: before,
                kind: SectionKind::Text,
                plans_before,
            });
        }
        let inside = block.start + OPEN.len()..block.end - CLOSE.len();
        self.closed.push(ClosedSection {
            range: inside,
            kind: SectionKind::Plan,
            plans_before,
        });
        self.plans += 1;
        self.tail_start = block.end;
        self.tail_has_text = false;
        self.open_at = None;
    }
}

impl Section<'_> {
    /// Its `partId`, given that of the whole text.
    pub(crate) fn id(self, part_id: &str) -> Cow<'_, str> {
        match (self.plans_before, self.kind) {
            (None, _) => part_id.into(),
            (Some(number), SectionKind::Text) => format!("{part_id}:text:{number}").into(),
            (Some(number), SectionKind::Plan) => format!("{part_id}:proposed-plan:{number}").into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_the_same_however_the_text_arrives() {
        let text = "先 <proposed_plan> a </proposed_plan>\n<proposed_plan>b</proposed_plan> 后 <proposed_plan>open";
        let mut split = PlanSplit::default();
        for (at, letter) in text.char_indices() {
            split.catch_up(&text[..at + letter.len_utf8()]);
        }
        let sections = (0..split.len()).map(|position| split.section(position, text));
        assert_eq!(
            sections
                .map(|section| format!("{}={}", section.id("p"), section.text))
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
