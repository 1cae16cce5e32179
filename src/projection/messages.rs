//! `messages`: what the reader sees, part by part.

use std::collections::BTreeSet;

use super::{streamed_text::StreamedText, tally::Tally, values::text};
use crate::{
    contract::state,
    finding::{Finding, Rule},
    json::Value,
    model::{
        Body, CallNumber, Class, Ending, Event, Index, Kind, MessageNumber, MessageState,
        Placement, RefKind, Status, TextChange, TextKind, TurnNumber,
    },
};

/// The parts so far.
#[derive(Default)]
pub(crate) struct MessageParts<'c> {
    parts: Vec<MessagePart<'c>>,
    /// How many items of `messages` each part is. A proposed plan splits one, and one that was
    /// taken back is none.
    items: Tally,
    /// The position in `parts` of each preview of a call's result.
    previews: BTreeSet<(CallNumber, usize)>,
    /// By message number.
    texts: Vec<PlacedText<'c>>,
    /// The speech of each turn that has not ended.
    speech_by_turn: foldhash::HashMap<TurnNumber, Vec<MessageNumber>>,
}

enum MessagePart<'c> {
    Single(SingleType, &'c Event),
    Streamed(MessageNumber),
}

struct PlacedText<'c> {
    text: StreamedText<'c>,
    /// Its position in `parts`.
    part: usize,
}

/// The types of part that one event makes by itself.
#[derive(Clone, Copy, PartialEq)]
enum SingleType {
    Reasoning,
    ToolPreview,
    ArtifactCard,
    EvidenceCitation,
    DiagnosticRef,
}

impl<'c> MessageParts<'c> {
    /// Gives whether the event changed a part.
    pub(crate) fn apply(
        &mut self,
        event: &'c Event,
        placement: Placement,
        index: &Index,
        findings: &mut Vec<Finding>,
    ) -> bool {
        match (&event.body, placement.message) {
            (Body::Text(change), Some(message)) => {
                self.change_text(event, change, message, placement.turn, findings);
                return true;
            }
            (Body::Text(_), None) => return false,
            (Body::TextFailed, Some(message)) => self.texts[message.0].text.newest = event,
            (Body::TextTakenBack(_), Some(message)) => {
                let PlacedText { text, part } = &self.texts[message.0];
                self.items.resize(*part, text.item_count(), 0);
                return true;
            }
            (Body::CallTakenBack(_), _) => {
                return placement.call.is_some_and(|call| self.take_previews(call));
            }
            (Body::TurnEnded(ending), _) => {
                let speech = self
                    .speech_by_turn
                    .remove(&placement.turn)
                    .unwrap_or_default();
                if *ending == Ending::Completed {
                    self.report_unclosed(&speech, event, index, findings);
                }
            }
            _ => {}
        }
        let Some(single_type) = SingleType::of(event) else {
            return placement.message.is_some();
        };
        if let (SingleType::ToolPreview, Some(call)) = (single_type, placement.call) {
            self.previews.insert((call, self.parts.len()));
        }
        self.push(MessagePart::Single(single_type, event));
        true
    }

    pub(crate) fn value(&'c self, index: &'c Index<'c>) -> Value<'c> {
        Value::list(self.items.total(), move |position| {
            let place = self.items.find(position);
            match self.parts[place.entry] {
                MessagePart::Single(single_type, event) => single_type.value(event),
                MessagePart::Streamed(message) => {
                    let text = &self.texts[message.0].text;
                    text.value(place.offset, index.message_state(message))
                }
            }
        })
    }

    fn change_text(
        &mut self,
        event: &'c Event,
        change: &TextChange,
        message: MessageNumber,
        turn: TurnNumber,
        findings: &mut Vec<Finding>,
    ) {
        if message.0 == self.texts.len() {
            self.texts.push(PlacedText {
                text: StreamedText::new(event, change.kind),
                part: self.parts.len(),
            });
            self.push(MessagePart::Streamed(message));
            if change.kind == TextKind::Speech {
                self.speech_by_turn.entry(turn).or_default().push(message);
            }
        }
        let PlacedText { text, part } = &mut self.texts[message.0];
        let before = text.item_count();
        text.apply(event, change, findings);
        let after = text.item_count();
        if before != after {
            self.items.resize(*part, before, after);
        }
    }

    /// Gives whether the call had any.
    fn take_previews(&mut self, call: CallNumber) -> bool {
        let before = self.items.total();
        for (_, part) in self.previews.range((call, 0)..=(call, usize::MAX)) {
            self.items.resize(*part, 1, 0);
        }
        self.items.total() < before
    }

    fn report_unclosed(
        &self,
        speech: &[MessageNumber],
        ending: &Event,
        index: &Index,
        findings: &mut Vec<Finding>,
    ) {
        for &message in speech {
            if index.message_state(message) == MessageState::Streaming {
                let problem = "the turn completes while a text is still streaming";
                let finding = Finding::warning(Rule::ModelUnclosedAtTurnEnd, problem)
                    .blame(ending, "the turn ends here")
                    .at(
                        self.texts[message.0].text.newest.span(),
                        "the last piece of that text",
                    );
                findings.push(finding);
            }
        }
    }

    fn push(&mut self, part: MessagePart<'c>) {
        self.parts.push(part);
        self.items.push();
    }
}

impl SingleType {
    fn of(event: &Event) -> Option<Self> {
        let is_diagnostic =
            event.details.owner.as_deref() == Some("diagnostics") || event.status().is_trouble();
        Some(match (event.class(), event.details.kind) {
            (_, Kind::Note) => Self::Reasoning,
            (Class::ToolResult | Class::ToolFailed, _) => Self::ToolPreview,
            (Class::ArtifactChanged, _) | (_, Kind::Draft) => Self::ArtifactCard,
            (Class::EvidenceChanged, _) | (_, Kind::Evidence) => Self::EvidenceCitation,
            (Class::RuntimeError | Class::SnapshotUpdated, _) => Self::DiagnosticRef,
            _ if is_diagnostic => Self::DiagnosticRef,
            _ => return None,
        })
    }

    fn name(self) -> &'static str {
        match self {
            Self::Reasoning => "reasoning",
            Self::ToolPreview => "tool-preview",
            Self::ArtifactCard => "artifact-card",
            Self::EvidenceCitation => "evidence-citation",
            Self::DiagnosticRef => "diagnostic-ref",
        }
    }

    fn state(self, status: &Status) -> &str {
        match (self, status) {
            (Self::Reasoning, Status::Completed) => "final",
            (Self::Reasoning, _) => "streaming",
            (Self::DiagnosticRef, status) => status.name(),
            (_, Status::Failed) => "failed",
            _ => "available",
        }
    }

    fn value(self, event: &Event) -> Value<'_> {
        let first_ref =
            move |kind| text(event.own_ref(kind).or_else(|| event.refs_of(kind).next()));
        state::PART.value(move |field| match (field, self) {
            ("type", _) => text(self.name()),
            ("partId" | "sourceEventId", _) => text(event.id.as_str()),
            ("text", _) => text(event.filled_detail().unwrap_or(event.title())),
            ("state", _) => text(self.state(event.status())),
            ("toolCallId", Self::ToolPreview) => text(event.scope.call.as_deref()),
            ("artifactId", Self::ArtifactCard) => first_ref(RefKind::Artifact),
            ("evidenceId", Self::EvidenceCitation) => first_ref(RefKind::Evidence),
            ("diagnosticId", Self::DiagnosticRef) => {
                text(event.details.trace_id.as_deref().unwrap_or(&event.id))
            }
            ("createdAt", _) => text(event.details.created_at.as_str()),
            ("refs", _) => Some(event.refs().collect()),
            _ => None,
        })
    }
}

#[cfg(test)]
mod tests {
    use crate::projection::check;

    #[test]
    fn a_proposed_plan_makes_room_among_later_parts() {
        let events = [
            r#"model.delta "detail": "a<proposed_plan>b""#,
            r#"tool.result "toolCallId": "c", "title": "tool""#,
            r#"model.delta "detail": "</proposed_plan>c""#,
        ];
        check(
            &events,
            "messages",
            Some("text"),
            r#"["a", "b", "c", "tool"]"#,
        );
        check(
            &events,
            "messages",
            Some("type"),
            r#"["text", "plan", "text", "tool-preview"]"#,
        );
    }

    #[test]
    fn a_failure_fails_the_text_and_is_a_part_of_its_own() {
        let events = [r#"model.delta "detail": "a""#, "model.failed"];
        check(
            &events,
            "messages",
            Some("state"),
            r#"["failed", "failed"]"#,
        );
        check(
            &events,
            "messages",
            Some("sourceEventId"),
            r#"["e2", "e2"]"#,
        );
    }
}
