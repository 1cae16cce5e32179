//! The texts that deltas add up to. Messages are told apart as the projection tells them.

use std::borrow::Cow;

use indexmap::IndexMap;

use super::{Event, Key};

#[derive(Default)]
pub(super) struct Text<'e, 'a> {
    pub text: String,
    /// Where each piece starts, and its event.
    pub starts: Vec<(usize, &'e Event<'a>)>,
}

impl<'e, 'a> Text<'e, 'a> {
    fn push(&mut self, piece: &str, event: &'e Event<'a>) {
        self.starts.push((self.text.len(), event));
        self.text.push_str(piece);
    }
}

/// Visits each text that came in more than one piece.
pub(super) fn for_each_text<'e, 'a>(
    events: &[&'e Event<'a>],
    mut visit: impl FnMut(&Text<'e, 'a>),
) {
    let mut finish = |text: Text<'e, 'a>| {
        if text.starts.len() > 1 {
            visit(&text);
        }
    };
    let mut open: IndexMap<_, Text, foldhash::fast::RandomState> = IndexMap::default();
    let mut turn = None;
    for event in events {
        turn = event.get(Key::TurnId).or(if event.class == "turn.started" {
            Some(event.id)
        } else {
            turn
        });
        let family = event.family();
        let is_delta = event.class.ends_with(".delta") || event.class == "tool.args";
        let is_whole = family == "reasoning"
            || matches!(
                event.class,
                "model.completed" | "model.failed" | "plan.final"
            );
        if !is_delta && !is_whole {
            continue;
        }
        let message = if family == "tool" {
            event.get(Key::ToolCallId).map(Cow::from)
        } else {
            event.fact(&["messageId"])
        };
        let has_id = message.is_some();
        let key = (
            turn,
            family,
            event.fact(&["role"]).filter(|role| role != "assistant"),
            message.or(event.get(Key::SubagentId).map(Cow::from)),
        );
        let piece = event
            .text_json()
            .and_then(|json| json.as_str())
            .filter(|piece| !piece.is_empty());
        let is_over =
            !is_delta && !has_id && (family != "reasoning" || event.status == "completed");
        if is_over || (!is_delta && piece.is_some()) {
            open.get_mut(&key)
                .map(std::mem::take)
                .into_iter()
                .for_each(&mut finish);
        }
        if let Some(piece) = piece.filter(|_| !is_over) {
            open.entry(key.clone()).or_default().push(&piece, event);
        }
        // A batch repeats its text in the pieces that the model sent.
        for chunk in event
            .payload("chunks")
            .into_iter()
            .flat_map(|list| list.items())
            .filter_map(|it| it.as_str())
        {
            open.entry((turn, "chunks", None, key.3.clone()))
                .or_default()
                .push(&chunk, event);
        }
    }
    open.into_values().for_each(finish);
}
