//! The assistant's message, which the responses of a turn build out of parts.

use std::mem;

use foldhash::HashMap;

use super::{
    calls::{CallParts, Unseen},
    data::DataParts,
    faults::Faults,
    readers::Readers,
    request::ChatRequest,
    texts::TextParts,
    wire::ChunkType,
};
use crate::{
    finding::{Finding, Rule},
    json::{Members, RawJson},
    model::{Attachment, Body, Custom, Ending, Ref, RefKind, TextKind},
    protocol::{
        ids::UniqueIds,
        translator::{Translator, never_blank},
        turns::OpenTurn,
    },
    text::Text,
};

/// The message that the responses of a turn build.
pub(super) struct AssistantMessage {
    pub turn: OpenTurn,
    pub faults: Faults,
    pub calls: CallParts,
    /// Whether the user sees anything of it yet.
    pub has_parts: bool,
    /// The response has had its warning about work after the end of the turn.
    has_late_chunk: bool,
    /// The response's last `finish` has the reason `error`. A provider may send that with no `error` chunk.
    has_failed: bool,
    texts: TextParts,
    reasonings: TextParts,
    data: DataParts,
    file_ids: UniqueIds,
}

impl AssistantMessage {
    pub(super) fn new(readers: Readers) -> Self {
        Self {
            turn: OpenTurn::default(),
            faults: Faults::new(readers),
            calls: CallParts::default(),
            has_parts: false,
            has_late_chunk: false,
            has_failed: false,
            texts: TextParts::new(TextKind::Speech),
            reasonings: TextParts::new(TextKind::Reasoning),
            data: DataParts::default(),
            file_ids: UniqueIds::default(),
        }
    }

    /// Begins a response that makes a new message.
    pub(super) fn begin(&mut self, request: Option<&ChatRequest>, out: &mut Translator) {
        self.forget_parts();
        self.go_on(request, out);
        if request.is_none() {
            self.calls.unseen = Unseen::AnyCall;
        }
    }

    /// Begins a response that adds to the message, which the request may show as the browser has it.
    pub(super) fn go_on(&mut self, request: Option<&ChatRequest>, out: &mut Translator) {
        self.close_texts();
        self.has_late_chunk = false;
        self.has_failed = false;
        self.calls.begin_response();
        let stored = match request {
            Some(request) if request.continued.is_some() => request.calls(),
            _ => Vec::new(),
        };
        let answers: HashMap<Text, _> = stored
            .iter()
            .filter_map(|call| Some((call.approval_id()?, call.answer()?)))
            .collect();
        self.turn
            .begin_response(|id| answers.get(id)?.decision(), out);
        let unseen = self.calls.catch_up(stored, &mut self.turn, out);
        self.calls.adopt(&unseen, &mut self.turn, out);
    }

    /// Ends a turn that waits, because the request is for another message.
    pub(super) fn leave(&mut self, request: &ChatRequest, out: &mut Translator) {
        self.calls.catch_up(request.calls(), &mut self.turn, out);
        if self.turn.is_waiting() {
            self.calls.withdraw_all(&mut self.turn, out);
            self.turn.end(Ending::Canceled, None, out);
        } else {
            self.turn.end(Ending::Completed, None, out);
        }
    }

    pub(super) fn end_response(&mut self, out: &mut Translator) {
        if self.turn.is_open() {
            if !self.faults.has_any() {
                self.calls.report_open(&self.turn, out);
            }
            if self.has_failed && !self.turn.is_waiting() {
                self.turn.end(Ending::Failed, None, out);
            } else {
                self.turn.end_response(out);
            }
        }
        self.faults.end_response(out);
    }

    /// No chunk can name a part so far any more.
    pub(super) fn forget_parts(&mut self) {
        self.has_parts = false;
        self.close_texts();
        self.begin_step();
        self.calls.forget();
        self.data.forget();
    }

    /// A `start` in mid-response is harmless, unless it leaves parts frozen. Gives whether it does.
    pub(super) fn restart(&mut self, out: &mut Translator) -> bool {
        let has_open_input = self.calls.give_up_inputs();
        let is_replay = has_open_input || self.texts.has_open() || self.reasonings.has_open();
        if is_replay {
            let message =
                "the response starts again while a part is open, so the reader keeps a frozen copy";
            out.report(Finding::warning(Rule::AisdkResponseRestarted, message));
            self.faults.is_replayed = true;
            self.turn.start(out);
        }
        is_replay
    }

    pub(super) fn chunk(&mut self, ty: ChunkType, chunk: &Members, out: &mut Translator) {
        if !self.turn.is_open() {
            self.check_late_chunk(ty, out);
        }
        let faults = &mut self.faults;
        match ty {
            ChunkType::TextDelta => return self.texts.delta(chunk, faults, out),
            ChunkType::ReasoningDelta => return self.reasonings.delta(chunk, faults, out),
            ChunkType::TextStart => {
                self.calls.begin_own_part();
                self.texts.start(chunk, faults, out);
            }
            ChunkType::ReasoningStart => {
                self.calls.begin_own_part();
                self.reasonings.start(chunk, faults, out);
            }
            ChunkType::TextEnd => self.texts.end(chunk, faults, out),
            ChunkType::ReasoningEnd => self.reasonings.end(chunk, faults, out),
            ChunkType::SteeringMessage => self.texts.steer(chunk, out),
            ChunkType::InputStart
            | ChunkType::InputDelta
            | ChunkType::InputAvailable
            | ChunkType::InputError
            | ChunkType::ApprovalRequest
            | ChunkType::ApprovalResponse
            | ChunkType::OutputAvailable
            | ChunkType::OutputError
            | ChunkType::OutputDenied => self.calls.chunk(ty, chunk, &mut self.turn, faults, out),
            ChunkType::File | ChunkType::ReasoningFile => self.file(chunk, out),
            ChunkType::SourceUrl | ChunkType::SourceDocument => source(chunk, out),
            ChunkType::Custom => custom(chunk, out),
            ChunkType::Data if !chunk.is_true("transient") => self.data.store(chunk, out),
            _ => return self.control(ty, chunk, out),
        }
        self.has_parts = true;
    }

    /// Warns, once in a response, of work that goes on although the turn has failed or was canceled.
    fn check_late_chunk(&mut self, ty: ChunkType, out: &mut Translator) {
        let is_work = matches!(
            ty,
            ChunkType::TextDelta
                | ChunkType::ReasoningDelta
                | ChunkType::InputStart
                | ChunkType::InputAvailable
                | ChunkType::ApprovalRequest
        );
        if is_work && !mem::replace(&mut self.has_late_chunk, true) {
            let message = format!("{} comes after its turn has ended", out.word());
            let finding = Finding::warning(Rule::ExecutionAfterTurnTerminal, message);
            out.report(finding.note("A chat stops reading at `error`."));
        }
    }

    /// A chunk that adds nothing to see.
    fn control(&mut self, ty: ChunkType, chunk: &Members, out: &mut Translator) {
        match ty {
            ChunkType::StartStep => {
                self.begin_step();
                mark_step(Body::StepStarted(None), out);
            }
            ChunkType::FinishStep => {
                self.texts.finish_step();
                self.reasonings.finish_step();
                mark_step(Body::StepFinished(None), out);
            }
            ChunkType::ResetStep => {
                self.texts.reset_step(out);
                self.reasonings.reset_step(out);
                self.calls.reset_step(&mut self.turn, out);
                self.data.reset_step(out);
            }
            ChunkType::Error => {
                if self.turn.is_open() && !self.faults.has_any() {
                    self.calls.report_left_by_error(out);
                }
                self.turn
                    .end(Ending::Failed, chunk.string("errorText").as_deref(), out);
            }
            ChunkType::Abort => {
                self.turn
                    .end(Ending::Canceled, chunk.string("reason").as_deref(), out);
            }
            ChunkType::Finish if is_interrupted(chunk) => {
                self.turn.end(Ending::Canceled, None, out);
            }
            ChunkType::Finish => {
                self.has_failed = chunk.string("finishReason").as_deref() == Some("error");
            }
            _ => {}
        }
    }

    fn begin_step(&mut self) {
        self.texts.begin_step();
        self.reasonings.begin_step();
        self.calls.begin_step();
        self.data.begin_step();
    }

    fn close_texts(&mut self) {
        self.texts.close();
        self.reasonings.close();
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
}

/// Whether a `finish` says that the provider's stream broke off.
pub(super) fn is_interrupted(finish: &Members) -> bool {
    finish.string("finishReason").as_deref() == Some("interrupted")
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

fn custom(chunk: &Members, out: &mut Translator) {
    let value = chunk.get("providerMetadata").unwrap_or(RawJson::NULL);
    out.emit(Body::Custom(Box::new(Custom {
        name: chunk.string("kind").unwrap_or_default().into(),
        value: out.record().keep(value),
    })));
}
