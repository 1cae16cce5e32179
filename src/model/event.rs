use std::{borrow::Cow, sync::Arc};

use super::{
    Attachment, Body, CallFacts, Class, Details, Ending, Facts, Family, Kind, Piece, Protocol,
    RefKind, Scope, Status, SubagentFacts, TextKind,
};
use crate::{
    json::{Place, RawJson, SharedJson, Value},
    text::{Span, Text, clip, is_blank},
};

/// One thing that happened.
///
/// Most events are the deltas of a text. Those of one message share their scope and details, so
/// each costs 72 bytes.
#[derive(Clone, Debug)]
pub(crate) struct Event {
    pub id: Text,
    pub sequence: i64,
    pub scope: Arc<Scope>,
    pub body: Body,
    pub details: Arc<Details>,
    /// Where its record stands in the file that `details` names.
    pub place: Place,
}

impl Event {
    /// The record that the user wrote. One record may give several events.
    pub(crate) fn origin(&self) -> SharedJson {
        self.place.shared_in(&self.details.file.0)
    }

    /// The record that the user wrote, borrowed.
    pub(crate) fn record(&self) -> RawJson<'_> {
        self.place.json_in(&self.details.file.0)
    }

    pub(crate) fn class(&self) -> &Class {
        &self.details.class
    }

    pub(crate) fn status(&self) -> &Status {
        &self.details.status
    }

    pub(crate) fn family(&self) -> Family {
        self.details.class.family()
    }

    /// Whether it came in another protocol than Lime's.
    pub(crate) fn is_translated(&self) -> bool {
        self.details.protocol != Protocol::Lime
    }

    /// Whether it comes with the record that begins a response. What such an event says of messages
    /// and calls was in the request, and is not sent by the agent.
    pub(crate) fn is_from_request(&self) -> bool {
        self.is_translated() && matches!(self.details.wire_name.as_str(), "RUN_STARTED" | "start")
    }

    pub(crate) fn title(&self) -> &str {
        &self.details.title
    }

    /// The line of text that goes with the title. It may be blank.
    ///
    /// A Lime projection that finds no text in an event of the model shows its detail, and failing
    /// that its title. A translated event's title is ours, and must never be taken for what the
    /// model said. So such an event has a detail wherever its payload would not be read.
    pub(crate) fn detail(&self) -> Option<&str> {
        if let Some(detail) = &self.details.detail {
            return Some(detail);
        }
        if !self.is_translated() || !matches!(self.details.kind, Kind::Model | Kind::Note) {
            return None;
        }
        let text = self.piece().map_or("", Piece::as_str);
        let is_reasoning =
            matches!(&self.body, Body::Text(change) if change.kind == TextKind::Reasoning);
        (is_reasoning || is_blank(text)).then_some(text)
    }

    /// The detail, unless it is blank.
    pub(crate) fn filled_detail(&self) -> Option<&str> {
        self.detail().filter(|detail| !is_blank(detail))
    }

    /// The text that the event brings to a message, to a call's arguments or to some output.
    pub(crate) fn piece(&self) -> Option<&Piece> {
        match &self.body {
            Body::Text(change) => change.piece.as_ref(),
            Body::Call(change) => change.delta.as_ref(),
            Body::OutputDelta(piece) => Some(piece),
            _ => None,
        }
    }

    /// The members of its payload, if it came with one.
    pub(crate) fn facts(&self) -> &Facts {
        static NONE: Facts = Facts::new();
        self.details.payload.as_ref().unwrap_or(&NONE)
    }

    /// All the ids that it refers to.
    pub(crate) fn refs(&self) -> impl Iterator<Item = &str> {
        self.details.refs.iter().map(|it| it.id.as_str())
    }

    pub(crate) fn refs_of(&self, kind: RefKind) -> impl Iterator<Item = &str> {
        let refs = self.details.refs.iter();
        refs.filter(move |it| it.kind == kind && !is_blank(&it.id))
            .map(|it| it.id.as_str())
    }

    /// The one artifact or piece of evidence that the event is about.
    pub(crate) fn own_ref(&self, kind: RefKind) -> Option<&str> {
        match kind {
            RefKind::Artifact => self.scope.links().artifact.as_deref(),
            RefKind::Evidence => self.scope.links().evidence.as_deref(),
            RefKind::Other => None,
        }
    }

    /// How the turn ended, if this event ends one.
    pub(crate) fn ending(&self) -> Option<Ending> {
        match self.body {
            Body::TurnEnded(ending) => Some(ending),
            _ => None,
        }
    }

    /// In Lime's contract an event of any class can be about a tool.
    pub(crate) fn is_about_a_tool(&self) -> bool {
        matches!(self.details.kind, Kind::Tool | Kind::Skill)
            || self.family() == Family::Tool
            || self.details.phase.as_deref() == Some("tool_running")
    }

    /// What it says of the call that it is about.
    pub(crate) fn call_facts(&self) -> Cow<'_, CallFacts> {
        match &self.body {
            Body::Call(change) => Cow::Borrowed(&change.facts),
            _ => Cow::Owned(CallFacts::read(self.facts())),
        }
    }

    /// What it says of the subagent that it is about.
    pub(crate) fn subagent_facts(&self) -> Cow<'_, SubagentFacts> {
        match &self.body {
            Body::Subagent(change) => Cow::Borrowed(&change.facts),
            _ => Cow::Owned(SubagentFacts::read(self.facts())),
        }
    }

    /// What it says of the artifacts or evidence that it refers to.
    pub(crate) fn attachment(&self) -> Cow<'_, Attachment> {
        match &self.body {
            Body::Artifact(attachment) | Body::Evidence(attachment) => Cow::Borrowed(attachment),
            _ => Cow::Owned(Attachment::read(self.facts())),
        }
    }

    /// What sort of request it is, or answers.
    pub(crate) fn action_kind(&self) -> Option<Cow<'_, str>> {
        match &self.body {
            Body::Request(request) => request.kind.as_deref().map(Cow::from),
            _ => self.facts().text(&["actionKind"]),
        }
    }

    /// What a message calls this event: the word that the user wrote, in backticks.
    pub(crate) fn word(&self) -> String {
        match self.details.wire_name.as_str() {
            "" => "the event".into(),
            name => format!("`{}`", clip(name, 80)),
        }
    }

    pub(crate) fn span(&self) -> Span {
        self.place.span_in(&self.details.file.0)
    }

    /// Where a member of a Lime event stands. Any other event stands in for its members.
    pub(crate) fn span_of_member(&self, path: &str) -> Span {
        match self.record().get(path) {
            Some(member) if !self.is_translated() => self.origin().span_of(member),
            _ => self.span(),
        }
    }

    /// Where its text stands.
    pub(crate) fn span_of_text(&self) -> Span {
        match self.facts().key_of_text(self.family()) {
            Some(key) => self.span_of_member(&format!("payload.{key}")),
            None => self.span_of_member("detail"),
        }
    }

    /// Whether another event is this one again.
    pub(crate) fn is_copy_of(&self, other: &Self) -> bool {
        let (own, others) = (self.record(), other.record());
        (own.text() == others.text() || Value::from(own).is_exactly(&others.into()))
            && (!self.is_translated() || self.sequence == other.sequence)
    }

    /// The details, to change for this event alone.
    pub(crate) fn details_mut(&mut self) -> &mut Details {
        Arc::make_mut(&mut self.details)
    }

    pub(crate) fn set_status(&mut self, status: Status) {
        if *self.status() != status {
            self.details_mut().status = status;
        }
    }

    /// A title that is blank or absent leaves the present one.
    pub(crate) fn set_title(&mut self, title: Option<&str>) {
        if title.is_some() {
            self.details_mut().set_title(title);
        }
    }

    pub(crate) fn set_detail(&mut self, detail: Option<&str>) {
        if let Some(detail) = detail {
            self.details_mut().detail = Some(detail.into());
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_event_stays_small() {
        assert!(size_of::<super::Event>() <= 72);
    }
}
