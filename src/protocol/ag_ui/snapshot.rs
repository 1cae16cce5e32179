//! What the client takes from a `MESSAGES_SNAPSHOT` without a word, although the user sees it go wrong.

use foldhash::{HashMap, HashSet};

use super::{
    history::History,
    messages::KnownMessage,
    whole::{MessageRole, WholeMessage},
};
use crate::{
    finding::{Finding, Rule},
    protocol::{call_findings::Invocation, translator::Translator},
    text::{Span, quote},
};

/// A snapshot that has not been applied yet.
pub(super) struct Snapshot<'s, 'a> {
    pub messages: &'s [WholeMessage<'a>],
    /// Without the request, a message that seems new may be one that the client has.
    pub has_request: bool,
}

impl<'a> Snapshot<'_, 'a> {
    /// A new id also moves what has it, so only the first such fault is reported.
    pub(super) fn check(&self, history: &mut History<'a>, out: &mut Translator) {
        self.check_ids(history, out);
        let fault = self
            .renamed_message(history, out)
            .or_else(|| self.renamed_call(history, out))
            .or_else(|| self.moved_call(history, out))
            .or_else(|| self.moved_message(history, out));
        if let Some(finding) = fault {
            out.report(finding);
        }
    }

    fn check_ids(&self, history: &mut History<'a>, out: &mut Translator) {
        let mut messages = HashMap::default();
        let mut calls = HashMap::default();
        for message in self.messages {
            let place = place_of(message, out);
            let mut repeats = Vec::new();
            if let Some(first) = messages.insert(&message.id, place) {
                repeats.push(("messages", message.id.clone(), first));
            }
            for call in message.calls() {
                if let Some(first) = calls.insert(call.id.clone(), place) {
                    repeats.push(("calls", call.id, first));
                }
            }
            for (nouns, id, first) in repeats {
                let text = format!("the snapshot has two {nouns} with the id {}", quote(&id));
                let finding = Finding::warning(Rule::AguiIdReused, text)
                    .at(place, "used again")
                    .at(first, "first used here");
                history.messages.report_reuse(&id, finding, out);
            }
        }
    }

    /// A streamed message is left out, and a new one says the same.
    fn renamed_message(&self, history: &History, out: &Translator) -> Option<Finding> {
        let listed: HashSet<_> = self.messages.iter().map(|it| &it.id).collect();
        let mut left_out = HashMap::default();
        for id in history.messages.spoken_for(self.messages) {
            let known = history.messages.get(id)?;
            if known.is_streamed_speech() && !listed.contains(id) {
                left_out.insert((known.role, known.text().trim()), (id, known.span));
            }
        }
        self.messages
            .iter()
            .filter(|message| history.messages.get(&message.id).is_none())
            .find_map(|message| {
                let text = message.text();
                let (old_id, streamed) = *left_out.get(&(message.role, text.trim()))?;
                let finding = renamed("message", old_id, &message.id);
                Some(
                    finding
                        .at(place_of(message, out), "the new id")
                        .at(streamed, "streamed here"),
                )
            })
    }

    /// A streamed call is left out, and a new one calls the same tool in the same way.
    fn renamed_call(&self, history: &History, out: &Translator) -> Option<Finding> {
        let calls = self.messages.iter().flat_map(WholeMessage::calls);
        let listed: HashSet<_> = calls.map(|call| call.id).collect();
        let mut left_out = HashMap::default();
        for (id, known) in history.calls.iter() {
            if known.streamed_at.is_some() && !listed.contains(id) {
                left_out.insert(known.invocation(), (id, known));
            }
        }
        for message in self.messages {
            for call in message.calls() {
                if history.calls.get(&call.id).is_none()
                    && let Some((old_id, known)) =
                        left_out.get(&Invocation::new(&call.name, &call.arguments))
                {
                    let finding = renamed("call", old_id, &call.id)
                        .at(place_of(message, out), "the new id is in this message")
                        .at(known.streamed_at?, "streamed here");
                    return Some(finding);
                }
            }
        }
        None
    }

    fn moved_call(&self, history: &History, out: &Translator) -> Option<Finding> {
        for message in self.messages {
            for call in message.calls() {
                if let Some(known) = history.calls.get(&call.id)
                    && let (Some(parent), Some(streamed)) = (&known.parent, known.streamed_at)
                    && *parent != *message.id
                {
                    let text = format!(
                        "the snapshot moves the call {} from the message {} to {}",
                        quote(&call.id),
                        quote(parent),
                        quote(&message.id)
                    );
                    let finding = Finding::warning(Rule::AguiSnapshotMoves, text)
                        .at(place_of(message, out), "now in this message")
                        .at(streamed, "streamed here");
                    return Some(finding);
                }
            }
        }
        None
    }

    /// The client keeps known messages where they are and puts new ones last, whatever the order here.
    fn moved_message(&self, history: &History, out: &Translator) -> Option<Finding> {
        // Of the messages so far, the one that the client shows last, and its number there.
        let mut last: Option<(&WholeMessage, usize)> = None;
        for message in self.messages.iter().filter(|it| is_said(it)) {
            let known = history.messages.get(&message.id);
            let number = match known {
                Some(known) if self.has_request || known.is_streamed_speech() => known.number,
                None if self.has_request => usize::MAX,
                _ => continue,
            };
            match (last, known) {
                (Some((earlier, shown_at)), Some(known))
                    if shown_at > number && known.is_streamed_speech() =>
                {
                    return Some(reordered(earlier, message, known, out));
                }
                (Some((_, shown_at)), _) if shown_at > number => {}
                _ => last = Some((message, number)),
            }
        }
        None
    }
}

fn is_said(message: &WholeMessage) -> bool {
    matches!(message.role, MessageRole::User | MessageRole::Assistant) && !message.text().is_empty()
}

fn renamed(noun: &str, old_id: &str, new_id: &str) -> Finding {
    let message = format!(
        "the snapshot has the {noun} that was streamed as {} under the id {}",
        quote(old_id),
        quote(new_id)
    );
    Finding::warning(Rule::AguiSnapshotRenames, message)
}

fn reordered(
    earlier: &WholeMessage,
    later: &WholeMessage,
    known: &KnownMessage,
    out: &Translator,
) -> Finding {
    let message = format!(
        "the snapshot lists {} before the streamed message {}, but the client shows it after",
        quote(&earlier.id),
        quote(&later.id)
    );
    Finding::warning(Rule::AguiSnapshotMoves, message)
        .at(place_of(earlier, out), "listed first")
        .at(known.span, "but this came first")
}

/// Where its id stands in the snapshot.
fn place_of(message: &WholeMessage, out: &Translator) -> Span {
    out.record()
        .span_of(message.json.get("id").unwrap_or(message.json))
}
