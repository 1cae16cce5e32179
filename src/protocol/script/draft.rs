//! The first pass: what each message and call ends up as, and when it changed.
//!
//! A later event can replace a text, and a secret shows only in the whole of it. So this pass notes
//! only how long a text was at each moment, and the second cuts the final text at those lengths.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::{
    DataPart, Hide, LeftOut, OutputEvent, PatchOperation, StateChange, Subagent, hidden_json,
    responses::Exchanges,
};
use crate::{
    json::{is_same_json, pointer_text},
    model::{
        Body, CallFacts, CallNumber, CallStep, Conversation, Edit, Event, Index, JoinedText,
        MessageNumber, PatchPurpose, Placement, RefKind, StatePatch, Status, SubagentChange,
        SubagentStep, TextChange, TextKind,
    },
    protocol::shared_state::from_shared_state,
};

/// A script whose texts are not yet cut into deltas.
pub(super) struct Draft<'c> {
    pub exchanges: Exchanges<'c>,
    /// For each response, with the place of the event that made each.
    pub marks: Vec<Vec<(usize, Mark)>>,
    pub messages: Vec<DraftMessage<'c>>,
    pub calls: Vec<DraftCall<'c>>,
    pub left_out: BTreeSet<LeftOut>,
    /// The place of the event that is being added.
    place: usize,
    message_places: HashMap<MessageNumber, usize>,
    call_places: HashMap<CallNumber, usize>,
}

/// A moment in a response.
pub(super) enum Mark {
    Text {
        message: usize,
        length: usize,
    },
    Arguments {
        call: usize,
        length: usize,
    },
    /// The call had an outcome. Only the last such mark is sent.
    Outcome {
        call: usize,
    },
    Ready(OutputEvent),
}

pub(super) struct DraftMessage<'c> {
    pub first: &'c Event,
    pub kind: TextKind,
    pub text: JoinedText,
    pub is_final: bool,
    pub marks: usize,
    response: usize,
}

pub(super) struct DraftCall<'c> {
    pub id: &'c str,
    pub newest: &'c Event,
    /// The newest value that an event gave for each.
    pub facts: CallFacts,
    pub arguments: JoinedText,
    pub argument_marks: usize,
    pub outcome_marks: usize,
    response: usize,
}

/// The messages and calls that a later event takes back. A script never sends them.
#[derive(Default)]
struct TakenBack {
    messages: HashSet<MessageNumber>,
    calls: HashSet<CallNumber>,
}

impl<'c> Draft<'c> {
    pub(super) fn of(conversation: &'c Conversation, hide: Hide) -> Self {
        let mut draft = Self {
            exchanges: Exchanges::default(),
            marks: Vec::new(),
            messages: Vec::new(),
            calls: Vec::new(),
            left_out: BTreeSet::new(),
            place: 0,
            message_places: HashMap::default(),
            call_places: HashMap::default(),
        };
        let taken_back = TakenBack::of(conversation);
        let mut index = Index::default();
        for events in conversation.responses() {
            draft.exchanges.begin_response(events, draft.place);
            draft.marks.push(Vec::new());
            for event in events {
                draft.add(event, taken_back.leave_out(index.add(event)), hide);
                draft.place += 1;
            }
        }
        draft
    }

    fn add(&mut self, event: &'c Event, placement: Placement, hide: Hide) {
        if let (Body::Text(change), Some(number)) = (&event.body, placement.message) {
            self.add_text(event, change, number);
        }
        if let (Some(number), Some(id)) = (placement.call, &event.scope.call)
            && event.is_about_a_tool()
        {
            self.add_to_call(event, id, number);
        }
        let call = placement.call.and_then(|it| self.call_places.get(&it));
        self.exchanges
            .add(event, self.place, placement.turn, call.copied());
        match output_event_of(event, hide) {
            Ok(Some(output_event)) => self.mark(self.now(), Mark::Ready(output_event)),
            Ok(None) => {}
            Err(what) => {
                self.left_out.insert(what);
            }
        }
    }

    /// The number of the response that is under way.
    fn now(&self) -> usize {
        self.marks.len() - 1
    }

    fn mark(&mut self, response: usize, mark: Mark) {
        self.marks[response].push((self.place, mark));
    }

    fn add_text(&mut self, event: &'c Event, change: &TextChange, number: MessageNumber) {
        if change.kind == TextKind::Plan {
            self.left_out.insert(LeftOut::Plans);
            return;
        }
        let next = self.messages.len();
        let place = *self.message_places.entry(number).or_insert(next);
        if place == next {
            self.messages.push(DraftMessage {
                first: event,
                kind: change.kind,
                text: JoinedText::default(),
                is_final: false,
                marks: 0,
                response: self.now(),
            });
        }
        let message = &mut self.messages[place];
        match (change.filled_piece(), change.edit) {
            (Some(piece), Edit::Append) => message.text.append(piece),
            (Some(piece), Edit::Replace) => message.text.replace(piece.as_str()),
            (_, Edit::Clear) => message.text.replace(""),
            (None, _) => {}
        }
        message.is_final = change.is_final;
        message.marks += 1;
        let mark = Mark::Text {
            message: place,
            length: message.text.as_str().len(),
        };
        self.marks[message.response].push((self.place, mark));
    }

    fn add_to_call(&mut self, event: &'c Event, id: &'c str, number: CallNumber) {
        let step = match &event.body {
            Body::Call(change) => Some(change.step),
            _ => None,
        };
        let now = self.now();
        let known = self.call_places.get(&number).copied();
        let place = match known {
            // An id that starts again in a later turn names a new call.
            Some(place)
                if step != Some(CallStep::Started)
                    || self.exchanges.last_of_turn(self.calls[place].response) == now =>
            {
                place
            }
            _ => {
                self.call_places.insert(number, self.calls.len());
                self.calls.push(DraftCall::new(id, event, now));
                self.calls.len() - 1
            }
        };

        let call = &mut self.calls[place];
        let length_before = call.arguments.as_str().len();
        call.apply(event);
        let length = call.arguments.as_str().len();
        if call.argument_marks == 0 || length != length_before || step == Some(CallStep::Arguments)
        {
            call.argument_marks += 1;
            let mark = Mark::Arguments {
                call: place,
                length,
            };
            self.marks[call.response].push((self.place, mark));
        }
        if call.has_ended() {
            call.outcome_marks += 1;
            let response = self.exchanges.last_of_turn(call.response);
            self.mark(response, Mark::Outcome { call: place });
        }
    }
}

impl TakenBack {
    fn of(conversation: &Conversation) -> Self {
        let mut taken_back = Self::default();
        let mut index = Index::default();
        for event in &conversation.events {
            let placement = index.add(event);
            match event.body {
                Body::TextTakenBack(_) => taken_back.messages.extend(placement.message),
                Body::CallTakenBack(_) => taken_back.calls.extend(placement.call),
                _ => {}
            }
        }
        taken_back
    }

    fn leave_out(&self, placement: Placement) -> Placement {
        Placement {
            message: placement.message.filter(|it| !self.messages.contains(it)),
            call: placement.call.filter(|it| !self.calls.contains(it)),
            ..placement
        }
    }
}

impl<'c> DraftCall<'c> {
    fn new(id: &'c str, first: &'c Event, response: usize) -> Self {
        Self {
            id,
            newest: first,
            facts: CallFacts::default(),
            arguments: JoinedText::default(),
            argument_marks: 0,
            outcome_marks: 0,
            response,
        }
    }

    pub(super) fn has_ended(&self) -> bool {
        let status = self.newest.status();
        status.is_trouble() || matches!(status, Status::Completed | Status::Canceled)
    }

    fn apply(&mut self, event: &'c Event) {
        self.newest = event;
        let given = event.call_facts().into_owned();
        if let Body::Call(change) = &event.body
            && let Some(delta) = &change.delta
        {
            self.arguments.append(delta);
        }
        if let Some(input) = &given.input
            && !is_same_json(self.arguments.as_str(), &input.text())
        {
            self.arguments.replace(&input.text());
        }
        let known = std::mem::take(&mut self.facts);
        self.facts = CallFacts {
            name: given.name.or(known.name),
            parent_message: given.parent_message.or(known.parent_message),
            input: given.input.or(known.input),
            output: given.output.or(known.output),
            error: given.error.or(known.error),
        };
    }
}

/// The output event for an event that stands by itself. The error is what neither protocol can say.
fn output_event_of(event: &Event, hide: Hide) -> Result<Option<OutputEvent>, LeftOut> {
    let hidden = |text: &str| hide(text).into_owned();
    let output_event = match &event.body {
        Body::StepStarted(name) => OutputEvent::StepStart(name.as_deref().map(hidden)),
        Body::StepFinished(name) => OutputEvent::StepFinish(name.as_deref().map(hidden)),
        Body::Subagent(change) => OutputEvent::Subagent(subagent(event, change, hide)?),
        Body::StatePatch(patch) if matches!(patch.purpose, PatchPurpose::Assumed) => {
            return Ok(None);
        }
        Body::StatePatch(patch) => OutputEvent::SharedState(state_change(patch, hide)?),
        Body::MalformedPatch(_) => return Err(LeftOut::StatePatches),
        Body::Custom(custom) => OutputEvent::Custom {
            name: hidden(&custom.name),
            value: hidden_json(&custom.value, hide),
        },
        Body::Artifact(file) => match (&file.url, &file.media_type) {
            (Some(url), Some(media_type)) => OutputEvent::File {
                url: hidden(url),
                media_type: hidden(media_type),
            },
            _ => return Err(LeftOut::Attachments),
        },
        Body::Evidence(source) => {
            let mut ids = event.refs_of(RefKind::Evidence);
            let id = event.own_ref(RefKind::Evidence).or(ids.next());
            OutputEvent::Source {
                id: hidden(id.unwrap_or(&event.id)),
                url: hidden(source.url.as_ref().ok_or(LeftOut::Attachments)?),
            }
        }
        // Text that an AG-UI client drops, and that is kept only for the secret scan.
        Body::OutputDelta(_) if event.details.protocol == crate::model::Protocol::AgUi => {
            return Ok(None);
        }
        Body::Work(_) | Body::OutputDelta(_) => return Err(LeftOut::Work),
        _ => return Ok(None),
    };
    Ok(Some(output_event))
}

fn subagent(event: &Event, change: &SubagentChange, hide: Hide) -> Result<Subagent, LeftOut> {
    let facts = &change.facts;
    let text = match change.step {
        SubagentStep::Started => facts.prompt.as_deref().map(Into::into),
        SubagentStep::Completed => facts.summary.as_ref().map(|summary| summary.text()),
        SubagentStep::Failed => event.filled_detail().map(Into::into),
        SubagentStep::Suspended => None,
    };
    let id = event.scope.subagent.as_ref().ok_or(LeftOut::Subagents)?;
    Ok(Subagent {
        id: hide(id).into(),
        step: change.step,
        name: facts.name.as_deref().map(|name| hide(name).into()),
        text: text.map(|text| hide(&text).into()),
    })
}

fn state_change(patch: &StatePatch, hide: Hide) -> Result<StateChange, LeftOut> {
    let pointer = |path: &Vec<String>| hide(&pointer_text(path)).into_owned();
    let mut operations = Vec::new();
    for operation in &patch.operations {
        let operation = from_shared_state(operation).ok_or(LeftOut::StatePatches)?;
        operations.push(PatchOperation {
            op: operation.name(),
            path: pointer(&operation.path),
            from: operation.from().map(pointer),
            value: operation.value().map(|value| hidden_json(value, hide)),
        });
    }
    let part = match &patch.purpose {
        PatchPurpose::DataPart { name, id } => Some(DataPart {
            name: hide(name).into(),
            id: id.as_deref().map(|id| hide(id).into()),
        }),
        PatchPurpose::Sent | PatchPurpose::Assumed => None,
    };
    Ok(StateChange { operations, part })
}
