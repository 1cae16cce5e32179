//! All that the client holds of a conversation, and what a list of whole messages does to it.

use std::borrow::Cow;

use foldhash::HashSet;

use super::{
    activities::Activities,
    calls::KnownCalls,
    chunks::{Fragment, Phase},
    messages::KnownMessages,
    whole::{Merge, MessageRole, WholeMessage},
};
use crate::{
    finding::{Finding, Rule},
    json::{RawJson, SharedJson},
    model::Body,
    protocol::{translator::Translator, turns::OpenTurn},
    text::{Text, quote},
};

/// The messages, with the calls and activities in them.
#[derive(Default)]
pub(super) struct History<'a> {
    pub messages: KnownMessages<'a>,
    pub calls: KnownCalls<'a>,
    activities: Activities,
}

/// The messages of a snapshot or of a run's input.
pub(super) struct Listing<'a> {
    pub messages: Vec<WholeMessage<'a>>,
    /// The record or request that they stand in.
    holder: SharedJson,
}

impl<'a> Listing<'a> {
    /// `json` is a part of `holder`, and has `messages`.
    pub(super) fn of(json: RawJson<'a>, holder: &SharedJson) -> Self {
        Self {
            messages: WholeMessage::all_in(json).collect(),
            holder: holder.clone(),
        }
    }
}

impl<'a> History<'a> {
    /// A start, content or end of a call.
    pub(super) fn stream_call(
        &mut self,
        fragment: &Fragment<'a>,
        turn: &mut OpenTurn,
        out: &mut Translator,
    ) {
        // The client makes the message that a new call names as its parent.
        if fragment.phase == Phase::Start
            && self.calls.get(&fragment.id).is_none()
            && let Some(parent) = fragment.event.first_filled(&["parentMessageId"])
        {
            let role = self
                .messages
                .add(parent.clone(), MessageRole::Assistant, out)
                .role;
            if role != MessageRole::Assistant {
                let message = format!(
                    "the parent {} of the call {} has the role `{}`, but only the assistant's messages hold calls",
                    quote(&parent),
                    quote(&fragment.id),
                    role.name()
                );
                out.report(Finding::warning(Rule::AguiSpecBreach, message));
            }
        }
        self.calls.stream(fragment, turn, out);
    }

    /// A `TOOL_CALL_RESULT`, which is a message of its own.
    pub(super) fn result(&mut self, event: RawJson<'a>, turn: &mut OpenTurn, out: &mut Translator) {
        let id = event.string("messageId").unwrap_or_default();
        let call = event.string("toolCallId").map(Text::from);
        if !self.messages.check_role(&id, MessageRole::Tool, out)
            && self
                .messages
                .get(&id)
                .is_some_and(|it| it.result_of != call)
        {
            let message = format!(
                "the results of two calls have the `messageId` {}",
                quote(&id)
            );
            self.messages
                .report_reuse(&id, Finding::warning(Rule::AguiIdReused, message), out);
        }
        self.messages.add(id, MessageRole::Tool, out).result_of = call;
        self.calls.result(event, turn, out);
    }

    /// An `ACTIVITY_SNAPSHOT`. It takes the place of any message with its id, unless it says not to.
    pub(super) fn set_activity(&mut self, event: RawJson<'a>, out: &mut Translator) {
        let id = event.string("messageId").unwrap_or_default();
        let replaces = event.get("replace").and_then(RawJson::as_bool) != Some(false);
        if self.messages.check_role(&id, MessageRole::Activity, out) && replaces {
            self.take_back(&id, out);
        }
        if replaces || self.messages.get(&id).is_none() {
            self.activities.remember(&id, out.record());
            self.messages.add(id, MessageRole::Activity, out);
        }
        note_activity(event, out);
    }

    /// An `ACTIVITY_DELTA`.
    pub(super) fn patch_activity(&mut self, event: RawJson, out: &mut Translator) {
        let id = event.string("messageId").unwrap_or_default();
        self.messages.check_role(&id, MessageRole::Activity, out);
        self.activities.patch(&id, out);
        note_activity(event, out);
    }

    /// Takes back what a snapshot speaks for and does not list.
    pub(super) fn remove_unlisted(
        &mut self,
        listing: &Listing<'a>,
        turn: &mut OpenTurn,
        out: &mut Translator,
    ) {
        let listed: HashSet<&str> = listing.messages.iter().map(|it| &*it.id).collect();
        let messages = self.messages.spoken_for(&listing.messages);
        let activities = self
            .activities
            .spoken_for(listing.holder.json(), &listing.messages);
        let unlisted: Vec<Cow<str>> = messages
            .cloned()
            .chain(activities.iter().map(|id| id.as_str().into()))
            .filter(|id| !listed.contains(&**id))
            .collect();
        for id in unlisted {
            self.take_back(&id, out);
        }
        self.calls.remove_unlisted(&listing.messages, turn, out);
    }

    pub(super) fn merge(
        &mut self,
        listing: &Listing<'a>,
        merge: Merge,
        turn: &mut OpenTurn,
        out: &mut Translator,
    ) {
        let mut early_results = Vec::new();
        for message in &listing.messages {
            let is_new = self.messages.get(&message.id).is_none();
            // An input is not judged: the client itself gives a call's id to the message that it makes for it.
            if merge == Merge::Update && self.messages.check_role(&message.id, message.role, out) {
                self.take_back(&message.id, out);
            }
            let known = self.messages.add(message.id.clone(), message.role, out);
            known.result_of = message.answered_call().map(Text::from);
            match message.answered_call() {
                Some(call) if self.calls.get(&call).is_none() => early_results.push(message),
                Some(_) => self.calls.merge_result(message, merge, turn, out),
                None if message.role != MessageRole::Activity => {
                    self.messages.merge_text(message, merge, out);
                }
                None if is_new || merge == Merge::Update => {
                    self.activities
                        .remember(&message.id, &listing.holder.keep(message.json));
                }
                None => {}
            }
            for call in message.calls() {
                self.calls.merge(call, &message.id, merge, out);
            }
        }
        for message in early_results {
            self.calls.merge_result(message, merge, turn, out);
        }
    }

    fn take_back(&mut self, id: &str, out: &mut Translator) {
        self.activities.forget(id);
        self.messages.take_back(id, out);
    }
}

fn note_activity(event: RawJson, out: &mut Translator) {
    out.emit(Body::Note)
        .set_title(event.string("activityType").as_deref());
}
