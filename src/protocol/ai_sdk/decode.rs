//! Where responses begin and end. `message.rs` has what is in them.

use super::{
    Major, message::AssistantMessage, readers::Readers, request::ChatRequest, schema::ChunkChecker,
    wire::ChunkType,
};
use crate::{
    finding::{Finding, Rule, Severity},
    json::{Members, RawJson, SharedJson},
    protocol::{
        framing::{Document, Mark, MarkKind, empty_data},
        translator::Translator,
    },
    text::{Text, quote},
};

/// With a major, the stream is held to that one. Without, it is enough that some major reads it.
pub(crate) fn decode(documents: &[Document], major: Option<Major>, out: &mut Translator) {
    out.fixture.large_output = Severity::Warning;
    let mut decoder = AiSdkDecoder {
        checker: ChunkChecker::new(),
        response: ResponseState::Awaited,
        request: None,
        message_id: None,
        message: AssistantMessage::new(Readers::new(major)),
    };
    for document in documents {
        decoder.document(document, out);
    }
    decoder.message.faults.readers.conclude(out);
}

struct AiSdkDecoder {
    checker: ChunkChecker,
    response: ResponseState,
    /// The request for the next response.
    request: Option<ChatRequest>,
    /// The id of the message, if a `start` or a request has given it.
    message_id: Option<Text>,
    message: AssistantMessage,
}

#[derive(Clone, Copy, PartialEq)]
enum ResponseState {
    /// None has begun.
    Awaited,
    /// After `[DONE]`, only `start` may begin one.
    Done,
    Streaming,
    /// It has had `finish`, `abort` or `error`. More chunks may still follow.
    Finished,
    /// A fault has been reported, so it is not also held to its ending.
    Faulty,
}

impl AiSdkDecoder {
    fn document(&mut self, document: &Document, out: &mut Translator) {
        self.request = document.request.as_ref().and_then(ChatRequest::read);
        let mut marks = document.marks.iter().peekable();
        let mut chunk = Members::of(RawJson::EMPTY_OBJECT);
        for (position, record) in document.records.iter().enumerate() {
            while let Some(mark) = marks.next_if(|mark| mark.records_before == position) {
                self.mark(mark, document, out);
            }
            chunk.read(record.json());
            self.chunk(record, &chunk, out);
        }
        for mark in marks {
            self.mark(mark, document, out);
        }
        if self.response == ResponseState::Streaming {
            if !document.is_broken {
                let message = "the response stops with no `finish`, `abort`, `error` or `[DONE]`";
                out.report(
                    Finding::error(Rule::StreamCutOff, message).at(out.span(), "its last chunk"),
                );
            }
            self.message.turn.abandon();
        }
        self.end_response(ResponseState::Awaited, out);
    }

    fn mark(&mut self, mark: &Mark, document: &Document, out: &mut Translator) {
        match mark.kind {
            MarkKind::Done => self.end_response(ResponseState::Done, out),
            MarkKind::EmptyData => out.findings.push(empty_data(mark.span)),
            MarkKind::NoFinalBlankLine if !ends_with_done(document) => {
                let message = "no blank line ends the last frame, so the client loses it";
                let finding = Finding::error(Rule::InvalidFrame, message)
                    .at(mark.span, "never read")
                    .help("End every frame with two line feeds.".to_owned());
                out.findings.push(finding);
            }
            MarkKind::CarriageReturn | MarkKind::NoFinalBlankLine => {}
        }
    }

    fn chunk(&mut self, record: &SharedJson, chunk: &Members, out: &mut Translator) {
        let name = chunk.string("type").unwrap_or_default();
        let ty = ChunkType::named(&name);
        if ty == Some(ChunkType::Start) {
            self.start(record, chunk.string("messageId").as_deref(), out);
        } else {
            out.begin(record, &name);
            if self.is_between_responses() {
                self.begin_without_start(out);
            }
        }
        let readers = &mut self.message.faults.readers;
        let fits = self.checker.check(ty, chunk, readers, out);
        match ty {
            Some(ty) if fits => self.message.chunk(ty, chunk, out),
            _ => self.lose_track(),
        }
        if matches!(
            ty,
            Some(ChunkType::Finish | ChunkType::Abort | ChunkType::Error)
        ) {
            self.response = ResponseState::Finished;
        }
        out.ensure_event();
    }

    fn start(&mut self, record: &SharedJson, message_id: Option<&str>, out: &mut Translator) {
        let is_other_message = message_id.is_some() && message_id != self.message_id.as_deref();
        // Without `[DONE]`, as in a JSON array, a `start` after the finish is the next response,
        // unless a server has merged two into one.
        let turn = &self.message.turn;
        if self.response == ResponseState::Finished
            && (is_other_message || !turn.is_open() || turn.is_waiting())
        {
            self.end_response(ResponseState::Awaited, out);
        }
        out.begin(record, "start");
        if self.is_between_responses() {
            self.begin_response(message_id, out);
        } else {
            if self.response == ResponseState::Finished {
                self.response = ResponseState::Streaming;
            }
            let is_replay = self.message.restart(out);
            if is_other_message && let Some(id) = message_id {
                if self.message.has_parts && !is_replay {
                    out.report(self.changed_id(id));
                }
                // `readUIMessageStream` starts afresh.
                self.message.forget_parts();
            }
        }
        if let Some(id) = message_id {
            self.message_id = Some(id.into());
        }
    }

    fn begin_without_start(&mut self, out: &mut Translator) {
        let is_after_done = self.response == ResponseState::Done;
        self.begin_response(None, out);
        if is_after_done {
            let message = format!(
                "{} comes after `[DONE]`, and starts no new response",
                out.word()
            );
            out.report(Finding::error(Rule::AisdkDataAfterDone, message));
            self.lose_track();
        }
    }

    fn begin_response(&mut self, id: Option<&str>, out: &mut Translator) {
        self.response = ResponseState::Streaming;
        match self.request.take() {
            Some(request) => self.begin_as_requested(&request, id, out),
            None => self.begin_unrequested(id, out),
        }
    }

    /// The request tells which message the response builds.
    fn begin_as_requested(
        &mut self,
        request: &ChatRequest,
        id: Option<&str>,
        out: &mut Translator,
    ) {
        let continued_id = request.continued_id();
        let is_known_message = request.continued.is_some()
            && (self.message_id.is_none() || self.message_id == continued_id);
        if !is_known_message && self.message.turn.is_open() {
            self.message.leave(request, out);
        }
        out.set_response(id);
        if is_known_message {
            self.message.go_on(Some(request), out);
        } else {
            self.message.begin(Some(request), out);
        }
        self.message_id = continued_id;
        let Some(id) = id.filter(|&id| self.message_id.as_deref() != Some(id)) else {
            return;
        };
        if self.message_id.is_some() {
            out.report(self.changed_id(id));
        } else if request.has_message(id) {
            let message = format!(
                "the new message has the id {} of one in the request, so the chat overwrites that one",
                quote(id)
            );
            out.report(Finding::warning(Rule::AisdkIdReused, message));
        }
    }

    /// Without the request, a turn that waits goes on, and so does a message whose id comes again.
    fn begin_unrequested(&mut self, id: Option<&str>, out: &mut Translator) {
        let is_same_id = id.is_some() && id == self.message_id.as_deref();
        out.set_response(id);
        if !is_same_id && !self.message.turn.is_open() {
            self.message_id = None;
            return self.message.begin(None, out);
        }
        self.message.go_on(None, out);
        if !is_same_id && let Some(id) = id {
            let note = "A call is still open, so this is taken to continue its message. \
                Only the request, which the capture lacks, can show that it answers a new prompt.";
            out.report(self.changed_id(id).note(note));
        }
    }

    fn changed_id(&self, id: &str) -> Finding {
        let change = match &self.message_id {
            Some(old) => format!("changes the message's id from {} to", quote(old)),
            None => "comes after the message's first part, and gives it the id".into(),
        };
        let message = format!("`start` {change} {}, so a chat shows it twice", quote(id));
        Finding::warning(Rule::AisdkIdChanged, message)
    }

    fn lose_track(&mut self) {
        self.response = ResponseState::Faulty;
        self.message.faults.is_lost = true;
    }

    fn is_between_responses(&self) -> bool {
        matches!(self.response, ResponseState::Awaited | ResponseState::Done)
    }

    fn end_response(&mut self, next: ResponseState, out: &mut Translator) {
        if !self.is_between_responses() {
            self.message.end_response(out);
        }
        self.response = next;
    }
}

/// The client skips `[DONE]`, so it does not miss one that is lost.
fn ends_with_done(document: &Document) -> bool {
    let is_last_done =
        |mark: &Mark| mark.kind == MarkKind::Done && mark.records_before == document.records.len();
    document.marks.iter().any(is_last_done)
}

#[cfg(test)]
mod tests {
    use crate::tests::check_decoding;

    #[test]
    fn an_id_that_is_used_again_names_a_new_part() {
        let start = r#"{"type": "text-start", "id": "0"}"#;
        check_decoding(
            &[
                start,
                r#"{"type": "finish-step"}"#,
                start,
                r#"{"type": "finish"}"#,
            ],
            &[
                "e1.1 turn.started",
                "e1 model.delta 0 ``",
                "e2 run.status",
                "e3 model.delta 0#2 ``",
                "e4.1 run.status",
                "e4 turn.completed",
            ],
        );
    }

    #[test]
    fn the_next_response_answers_an_approval() {
        check_decoding(
            &[
                r#"{"type": "tool-input-available", "toolCallId": "c", "toolName": "f", "input": 1}"#,
                r#"{"type": "tool-approval-request", "toolCallId": "c", "approvalId": "a"}"#,
                r#"{"type": "finish"}"#,
                r#"{"type": "start"}"#,
                r#"{"type": "tool-output-denied", "toolCallId": "c"}"#,
                r#"{"type": "abort"}"#,
            ],
            &[
                "e1.1 turn.started",
                "e1.2 tool.started c",
                "e1 tool.args c",
                "e2 action.required c",
                "e3 run.status",
                "e4.1 action.resolved",
                "e4 run.status",
                "e5 tool.failed c",
                "e6 turn.canceled",
            ],
        );
    }

    #[test]
    fn a_response_that_is_cut_off_does_not_end_its_turn() {
        check_decoding(
            &[r#"{"type": "start"}"#],
            &["e1 turn.started", "stream_cut_off at e1"],
        );
    }
}
