//! The parts of the assistant's message, and the rules that the client holds chunks to.

use std::sync::Arc;

use foldhash::HashMap;

use super::{
    calls::CallParts,
    faults::Faults,
    ids::UniqueIds,
    wire::{ChunkType, DATA_PREFIX},
};
use crate::{
    finding::{Finding, Rule},
    json::{Action, Json, Members},
    model::{Attachment, Body, Ending, PatchPurpose, Piece, Ref, RefKind, Scope, TextKind},
    protocol::{
        shared_state,
        translator::{Translator, never_blank},
        turns::OpenTurn,
    },
    text::{Text, quote},
};

/// The message that the responses of a turn build.
#[derive(Default)]
pub(crate) struct AssistantMessage {
    pub turn: OpenTurn,
    pub faults: Faults,
    texts: TextParts,
    reasonings: TextParts,
    calls: CallParts,
    file_ids: UniqueIds,
    /// How many data parts there are of each name.
    data_counts: HashMap<Text, usize>,
    /// Where each data part with an id stands among those of its name.
    data_places: HashMap<(Text, Text), usize>,
}

/// The text parts, or the reasoning parts. Each sort has its own ids.
#[derive(Default)]
struct TextParts {
    open: HashMap<Text, Arc<Scope>>,
    ids: UniqueIds,
}

impl AssistantMessage {
    pub(crate) fn begin_response(&mut self, out: &mut Translator) {
        self.close_texts();
        self.faults = Faults::default();
        self.calls.begin_response();
        self.turn.begin_response(|_| None, out);
    }

    /// A new message begins, so no chunk can name a part of the last one.
    pub(crate) fn forget_stored_parts(&mut self) {
        self.calls.forget();
        self.data_places.clear();
    }

    /// What `readUIMessageStream` does at a `start` with another message id.
    pub(crate) fn discard_parts(&mut self) {
        self.close_texts();
        self.calls.forget();
    }

    /// A `start` in mid-response is harmless, unless it leaves parts frozen.
    pub(crate) fn restart(&mut self, out: &mut Translator) {
        let has_open_text = !self.texts.open.is_empty() || !self.reasonings.open.is_empty();
        if has_open_text || self.calls.close_inputs() > 0 {
            let message =
                "the response starts again while a part is open, so the reader keeps a frozen copy";
            out.report(Finding::warning(Rule::AisdkResponseRestarted, message));
            self.turn.start(out);
        }
    }

    pub(crate) fn chunk(&mut self, ty: ChunkType, chunk: &Members, out: &mut Translator) {
        match ty {
            ChunkType::TextStart | ChunkType::TextDelta | ChunkType::TextEnd => {
                self.text(TextKind::Speech, ty, chunk, out);
            }
            ChunkType::ReasoningStart | ChunkType::ReasoningDelta | ChunkType::ReasoningEnd => {
                self.text(TextKind::Reasoning, ty, chunk, out);
            }
            ChunkType::InputStart
            | ChunkType::InputDelta
            | ChunkType::InputAvailable
            | ChunkType::InputError
            | ChunkType::ApprovalRequest
            | ChunkType::OutputAvailable
            | ChunkType::OutputError
            | ChunkType::OutputDenied => {
                self.calls
                    .chunk(ty, chunk, &mut self.turn, &mut self.faults, out);
            }
            ChunkType::StartStep => {
                self.calls.begin_step();
                mark_step(Body::StepStarted(None), out);
            }
            ChunkType::FinishStep => {
                self.close_texts();
                mark_step(Body::StepFinished(None), out);
            }
            ChunkType::Error => {
                self.turn
                    .end(Ending::Failed, chunk.string("errorText").as_deref(), out);
            }
            ChunkType::Abort => {
                self.turn
                    .end(Ending::Canceled, chunk.string("reason").as_deref(), out);
            }
            ChunkType::File => self.file(chunk, out),
            ChunkType::SourceUrl | ChunkType::SourceDocument => source(chunk, out),
            ChunkType::Data if !chunk.is_true("transient") => self.data(chunk, out),
            ChunkType::Data | ChunkType::Start | ChunkType::Finish | ChunkType::MessageMetadata => {
            }
        }
    }

    fn close_texts(&mut self) {
        self.texts.open.clear();
        self.reasonings.open.clear();
    }

    fn text(&mut self, kind: TextKind, ty: ChunkType, chunk: &Members, out: &mut Translator) {
        let parts = match kind {
            TextKind::Reasoning => &mut self.reasonings,
            _ => &mut self.texts,
        };
        let id = chunk.string("id").unwrap_or_default();
        let (scope, body) = match ty {
            ChunkType::TextStart | ChunkType::ReasoningStart => {
                let scope = out.scope_with(|scope| scope.message = Some(parts.ids.next(&id)));
                parts.open.insert(id.as_ref().into(), scope.clone());
                (Some(scope), Body::text_delta(kind, "".into()))
            }
            ChunkType::TextDelta | ChunkType::ReasoningDelta => {
                let delta = chunk
                    .get("delta")
                    .and_then(|delta| Piece::read(out.record(), delta));
                let delta = delta.unwrap_or_else(|| "".into());
                (parts.open.get(&*id).cloned(), Body::text_delta(kind, delta))
            }
            _ => (parts.open.remove(&*id), Body::text_end(kind, None)),
        };
        if let Some(scope) = scope {
            out.emit_in(scope, body);
        } else {
            let message = format!(
                "{} names the part {}, which is not open",
                out.word(),
                quote(&id)
            );
            self.faults
                .report(&id, Finding::error(Rule::AisdkPartNotOpen, message), out);
        }
    }

    fn file(&mut self, chunk: &Members, out: &mut Translator) {
        let attachment = Attachment {
            url: chunk.string("url").map(Text::from),
            path: None,
            media_type: chunk.string("mediaType").map(Text::from),
        };
        let event = out.emit(Body::Artifact(Box::new(attachment)));
        event.set_title(chunk.string("mediaType").as_deref());
        let id = self.file_ids.next("file");
        event.details_mut().refs.push(Ref {
            kind: RefKind::Artifact,
            id,
        });
    }

    /// The shared state holds a list for each name. A part with a known id replaces the earlier one.
    fn data(&mut self, chunk: &Members, out: &mut Translator) {
        let span = out.span();
        let ty = chunk.string("type").unwrap_or_default();
        let name = Text::from(&ty[DATA_PREFIX.len()..]);
        let id = chunk.string("id").map(Text::from);
        let mut operations = Vec::new();
        if self.data_counts.is_empty() {
            operations.push(shared_state::add_empty(Json::EMPTY_OBJECT, &[], span));
        }
        let count = self.data_counts.entry(name.clone()).or_default();
        if *count == 0 {
            operations.push(shared_state::add_empty(Json::EMPTY_LIST, &[&name], span));
        }
        let place = match &id {
            Some(id) => *self
                .data_places
                .entry((name.clone(), id.clone()))
                .or_insert(*count),
            None => *count,
        };
        let data = out
            .record()
            .keep(chunk.member("data").unwrap_or(Json::NULL));
        let action = if place == *count {
            *count += 1;
            Action::Add(data)
        } else {
            Action::Replace(data)
        };
        operations.push(shared_state::operation(
            action,
            &[&name, &place.to_string()],
            span,
        ));
        out.emit(Body::state_patch(
            operations,
            PatchPurpose::DataPart { name, id },
        ));
    }
}

/// Specs name events by their ids, so a chunk that has begun a turn gets no second event for its step.
fn mark_step(body: Body, out: &mut Translator) {
    if !out.has_event() {
        out.emit(body);
    }
}

fn source(chunk: &Members, out: &mut Translator) {
    let attachment = Attachment {
        url: chunk.string("url").map(Text::from),
        path: chunk.string("filename").map(Text::from),
        media_type: chunk.string("mediaType").map(Text::from),
    };
    let event = out.emit(Body::Evidence(Box::new(attachment)));
    event.set_title(chunk.object().first_filled(&["title", "url"]).as_deref());
    let id = never_blank(&chunk.string("sourceId").unwrap_or_default());
    event.details_mut().refs.push(Ref {
        kind: RefKind::Evidence,
        id,
    });
}
