//! One message that grows delta by delta.

use std::borrow::Cow;

use super::{OrderedSet, proposed_plan::Split, strings, text};
use crate::{
    contract::{Event, Key, state},
    finding::{Finding, Rule},
    json::{Difference, Json, Value},
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum TextKind {
    Text,
    Plan,
    Reasoning,
}

impl TextKind {
    pub(super) fn of(event: &Event) -> Option<Self> {
        match event.class {
            "model.delta" | "model.completed" => Some(Self::Text),
            "plan.delta" | "plan.final" => Some(Self::Plan),
            "turn.submitted" => event.fact(&["text"]).map(|_| Self::Text),
            _ => (event.family() == "reasoning").then_some(Self::Reasoning),
        }
    }
}

pub(super) struct Stream<'a> {
    kind: TextKind,
    role: Cow<'a, str>,
    pub state: &'static str,
    text: String,
    first: &'a Event<'a>,
    pub newest: &'a Event<'a>,
    /// The newest delta that added to the text, until a whole text replaces it.
    last_delta: Option<Json<'a>>,
    refs: OrderedSet<&'a str>,
    split: Split,
}

impl<'a> Stream<'a> {
    pub(super) fn can_start_with(event: &Event) -> bool {
        let has_text = event
            .text_json()
            .is_some_and(|json| is_delta(event) || json.text() != "\"\"");
        has_text || plan_lines(event).is_some()
    }

    pub(super) fn new(first: &'a Event<'a>, kind: TextKind, role: Cow<'a, str>) -> Self {
        let (text, refs, split) = Default::default();
        Self {
            kind,
            role,
            state: "streaming",
            text,
            first,
            newest: first,
            last_delta: None,
            refs,
            split,
        }
    }

    pub(super) fn apply(&mut self, event: &'a Event<'a>, findings: &mut Vec<Finding>) {
        let given = event
            .text_json()
            .and_then(|json| Some((json, json.as_str()?)))
            .filter(|(_, text)| !text.is_empty());
        match given {
            Some((json, delta)) if is_delta(event) => {
                findings.extend(self.check_delta(event, json, &delta));
                self.append(json, &delta);
            }
            Some((json, whole)) => {
                findings.extend(self.check_final(event, json, &whole));
                self.replace(whole.into());
            }
            None => plan_lines(event)
                .into_iter()
                .for_each(|lines| self.replace(lines)),
        }
        let is_final = if self.kind == TextKind::Reasoning {
            event.status == "completed"
        } else {
            !is_delta(event)
        };
        self.state = if is_final { "final" } else { "streaming" };
        self.newest = event;
        self.refs.extend(event.refs());
        if self.kind == TextKind::Text {
            self.split.catch_up(&self.text);
        }
    }

    pub(super) fn is_by(&self, event: &Event) -> bool {
        self.first.get(Key::SubagentId) == event.get(Key::SubagentId)
    }

    pub(super) fn fail(&mut self, event: &'a Event<'a>) {
        (self.state, self.newest) = ("failed", event);
    }

    fn append(&mut self, json: Json<'a>, delta: &str) {
        const HALF: char = char::REPLACEMENT_CHARACTER;
        let halves = self
            .last_delta
            .replace(json)
            .filter(|_| self.text.ends_with(HALF) && delta.starts_with(HALF));
        match halves.and_then(|before| join_surrogates(before, json)) {
            Some(joined) => {
                self.text.pop();
                self.text.push(joined);
                self.text.push_str(&delta[HALF.len_utf8()..]);
            }
            None => self.text.push_str(delta),
        }
    }

    fn replace(&mut self, whole: String) {
        (self.text, self.last_delta, self.split) = (whole, None, Split::default());
    }

    fn check_delta(&self, event: &Event, json: Json, delta: &str) -> Option<Finding> {
        (delta == self.text && delta.chars().nth(7).is_some()).then(|| {
            let message = format!(
                "{} repeats all of its message so far, so the text shows twice",
                event.word()
            );
            Finding::warning(Rule::TextRepeated, message).blame_part(
                event,
                json,
                "the whole text again",
            )
        })
    }

    fn check_final(&self, event: &Event, json: Json, whole: &str) -> Option<Finding> {
        if self.kind != TextKind::Text || self.last_delta.is_none() || whole == self.text {
            return None;
        }
        let is_only_space = whole
            .split_whitespace()
            .flat_map(str::chars)
            .eq(self.text.split_whitespace().flat_map(str::chars));
        let message = format!(
            "the final text differs from its deltas{}",
            if is_only_space {
                ", only in white space"
            } else {
                ""
            }
        );
        let Difference {
            expected, found, ..
        } = Difference::of_texts(&self.text, whole);
        let finding = Finding::warning(Rule::FinalTextDiffers, message).blame_part(
            event,
            json,
            "the final text",
        );
        Some(finding.note(format!("deltas: {expected}\nfinal:  {found}")))
    }

    pub(super) fn message_count(&self) -> usize {
        self.split.len()
    }

    /// The message at this position, of those that the text is split into.
    pub(super) fn value(&'a self, position: usize) -> Value<'a> {
        let piece = self.split.piece(position, &self.text);
        let is_reasoning = self.kind == TextKind::Reasoning;
        state::PART.value(move |field| match field {
            "type" if is_reasoning => text("reasoning"),
            "type" => text(if piece.is_plan || self.kind == TextKind::Plan {
                "plan"
            } else {
                "text"
            }),
            "partId" => Some(piece.id(self.first.id).into()),
            "messageId" if !is_reasoning => Some(
                self.first
                    .fact(&["messageId"])
                    .unwrap_or(self.first.id.into())
                    .into(),
            ),
            "role" if !is_reasoning => text(&*self.role),
            "text" => text(piece.text),
            "state" => text(self.state),
            "sourceEventId" => text(self.newest.id),
            "createdAt" => text(self.first.created_at),
            "refs" => strings(&self.refs),
            _ => None,
        })
    }
}

fn is_delta(event: &Event) -> bool {
    event.class.ends_with(".delta")
}

fn plan_lines(event: &Event) -> Option<String> {
    let line = |item: Json| match (
        item.first_filled(&["step"]).or(item.as_str()),
        item.first_filled(&["status"]),
    ) {
        (Some(step), Some(status)) => Some(format!("- [{status}] {step}")),
        (step, _) => Some(format!("- {}", step?)),
    };
    let lines: Vec<_> = event.payload("plan")?.items().filter_map(line).collect();
    (!lines.is_empty()).then(|| lines.join("\n"))
}

/// The character whose halves end one JSON string and start the next.
fn join_surrogates(before: Json, after: Json) -> Option<char> {
    let unit = |escape: &str| u16::from_str_radix(escape.strip_prefix("\\u")?, 16).ok();
    let before = before.text().strip_suffix('"')?;
    let halves = [
        unit(before.get(before.len().checked_sub(6)?..)?)?,
        unit(after.text().get(1..7)?)?,
    ];
    char::decode_utf16(halves)
        .next()?
        .ok()
        .filter(|joined| joined.len_utf16() == 2)
}
