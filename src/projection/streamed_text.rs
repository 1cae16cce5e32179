//! One message that grows delta by delta.

use super::{
    proposed_plan::{PlanSplit, SectionKind},
    values::{OrderedSet, strings, text},
};
use crate::{
    contract::state,
    finding::{Finding, Rule},
    json::{Mismatch, Value},
    model::{Edit, Event, JoinedText, MessageState, Piece, TextChange, TextKind},
};

/// A shorter delta that equals the text so far is more likely a word said twice.
const SHORTEST_REPEAT: usize = 8;

/// The text of one message.
pub(crate) struct StreamedText<'c> {
    kind: TextKind,
    text: JoinedText,
    first: &'c Event,
    pub newest: &'c Event,
    /// Deltas have added to the text since a whole one last replaced it.
    has_deltas: bool,
    /// Each delta so far has held the one before it, and that has not been reported.
    is_cumulative: bool,
    refs: OrderedSet<&'c str>,
    split: PlanSplit,
}

impl<'c> StreamedText<'c> {
    pub(crate) fn new(first: &'c Event, kind: TextKind) -> Self {
        Self {
            kind,
            text: JoinedText::default(),
            first,
            newest: first,
            has_deltas: false,
            is_cumulative: true,
            refs: OrderedSet::default(),
            split: PlanSplit::default(),
        }
    }

    pub(crate) fn apply(
        &mut self,
        event: &'c Event,
        change: &TextChange,
        findings: &mut Vec<Finding>,
    ) {
        let previous = std::mem::replace(&mut self.newest, event);
        if change.is_final {
            self.text.shrink_to_fit();
        }
        for id in event.refs() {
            self.refs.insert(id);
        }
        match (change.edit, change.filled_piece()) {
            (Edit::Append, Some(piece)) => {
                self.check_delta(event, piece.as_str(), previous, findings);
                self.text.append(piece);
                self.has_deltas = true;
            }
            (Edit::Replace, Some(piece)) => {
                self.check_whole(event, piece.as_str(), findings);
                self.replace(piece.as_str());
            }
            (Edit::Clear, _) => self.replace(""),
            (_, None) => return,
        }
        if self.kind == TextKind::Speech {
            self.split.catch_up(self.text.as_str());
        }
    }

    /// How many items of `messages` it is.
    pub(crate) fn item_count(&self) -> usize {
        self.split.len()
    }

    /// One of those items.
    pub(crate) fn value(&'c self, position: usize, state: MessageState) -> Value<'c> {
        let section = self.split.section(position, self.text.as_str());
        let first = self.first;
        let is_reasoning = self.kind == TextKind::Reasoning;
        state::PART.value(move |field| match field {
            "type" => text(match (self.kind, section.kind) {
                (TextKind::Reasoning, _) => "reasoning",
                (TextKind::Plan, _) | (_, SectionKind::Plan) => "plan",
                (TextKind::Speech, SectionKind::Text) => "text",
            }),
            "partId" => Some(section.id(&first.id).into()),
            "messageId" if !is_reasoning => text(first.scope.filled_message().unwrap_or(&first.id)),
            "role" if !is_reasoning => text(first.scope.speaker().name()),
            "text" => text(section.text),
            "state" => text(match state {
                MessageState::Streaming => "streaming",
                MessageState::Final => "final",
                MessageState::Failed => "failed",
            }),
            "sourceEventId" => text(self.newest.id.as_str()),
            "createdAt" => text(first.details.created_at.as_str()),
            "refs" => Some(strings(&self.refs)),
            _ => None,
        })
    }

    fn replace(&mut self, whole: &str) {
        self.text.replace(whole);
        self.has_deltas = false;
        self.split = PlanSplit::default();
    }

    fn check_delta(
        &mut self,
        event: &Event,
        delta: &str,
        previous: &Event,
        findings: &mut Vec<Finding>,
    ) {
        let so_far = self.text.as_str();
        let last_delta = previous.piece().map_or("", Piece::as_str);
        self.is_cumulative &= delta.len() > last_delta.len() && delta.starts_with(last_delta);
        let repeated = if delta == so_far {
            so_far
        } else if self.is_cumulative {
            last_delta
        } else {
            return;
        };
        // Two pieces of a masked secret, or of a ruled line, look alike.
        if repeated.chars().count() >= SHORTEST_REPEAT && repeated.contains(char::is_alphanumeric) {
            self.is_cumulative = false;
            let message = format!(
                "{} repeats all of its message so far, so the text shows twice",
                event.word()
            );
            let finding = Finding::warning(Rule::TextRepeated, message).of_event(&event.id);
            findings.push(finding.at(event.span_of_text(), "the whole text again"));
        }
    }

    fn check_whole(&self, event: &Event, whole: &str, findings: &mut Vec<Finding>) {
        let streamed = self.text.as_str();
        if self.kind != TextKind::Speech || !self.has_deltas || whole == streamed {
            return;
        }
        let is_visible = |letter: &char| !letter.is_whitespace();
        let message = if whole
            .chars()
            .filter(is_visible)
            .eq(streamed.chars().filter(is_visible))
        {
            "the final text differs from its deltas, only in white space"
        } else {
            "the final text differs from its deltas"
        };
        let Mismatch {
            expected, found, ..
        } = Mismatch::of_texts(streamed, whole);
        let finding = Finding::warning(Rule::FinalTextDiffers, message)
            .of_event(&event.id)
            .at(event.span_of_text(), "the final text")
            .note(format!("deltas: {expected}\nfinal:  {found}"));
        findings.push(finding);
    }
}
