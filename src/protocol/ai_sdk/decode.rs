//! Where responses begin and end. `message.rs` has what is in them.

use super::{Major, message::AssistantMessage, wire::ChunkType};
use crate::{
    finding::{Finding, Rule, Severity},
    json::{Json, Members, SharedJson},
    protocol::{
        framing::{Document, Mark, MarkKind, empty_data},
        shape::{Holder, ShapeChecker, Strictness},
        translator::Translator,
    },
    text::{Text, nearest, quote},
};

pub(crate) fn decode(documents: &[Document], _major: Option<Major>, out: &mut Translator) {
    out.fixture.large_output = Severity::Warning;
    let mut decoder = AiSdkDecoder {
        checker: ShapeChecker::new(Rule::AisdkInvalidChunk, Strictness::Lenient),
        response: ResponseState::Awaited,
        message_id: None,
        message: AssistantMessage::default(),
    };
    for document in documents {
        decoder.document(document, out);
    }
}

struct AiSdkDecoder {
    checker: ShapeChecker,
    response: ResponseState,
    /// The last `messageId` that a `start` gave.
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
        let mut marks = document.marks.iter().peekable();
        let mut chunk = Members::of(Json::EMPTY_OBJECT);
        for (position, record) in document.records.iter().enumerate() {
            while let Some(mark) = marks.next_if(|mark| mark.records_before == position) {
                self.mark(mark, out);
            }
            chunk.read(record.json());
            self.chunk(record, &chunk, out);
        }
        for mark in marks {
            self.mark(mark, out);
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

    fn mark(&mut self, mark: &Mark, out: &mut Translator) {
        match mark.kind {
            MarkKind::Done => self.end_response(ResponseState::Done, out),
            MarkKind::EmptyData => out.findings.push(empty_data(mark.span)),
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
        match ty {
            Some(ty) if self.checker.check(chunk, ty.shape(), Holder::Record, out) => {
                self.message.chunk(ty, chunk, out);
            }
            _ => {
                if ty.is_none() {
                    self.refuse_type(chunk, out);
                }
                self.lose_track();
            }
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
        let is_same_message = message_id.is_some() && message_id == self.message_id.as_deref();
        let is_other_message = message_id.is_some() && !is_same_message;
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
            self.response = ResponseState::Streaming;
            if !self.message.turn.is_open() && !is_same_message {
                self.message.forget_stored_parts();
            }
            out.set_response(message_id);
            self.message.begin_response(out);
        } else {
            self.message.restart(out);
            if is_other_message {
                self.message.discard_parts();
            }
        }
        if let Some(id) = message_id {
            self.message_id = Some(id.into());
        }
    }

    fn begin_without_start(&mut self, out: &mut Translator) {
        let is_after_done = self.response == ResponseState::Done;
        self.response = ResponseState::Streaming;
        if !self.message.turn.is_open() {
            self.message.forget_stored_parts();
        }
        out.set_response(None);
        self.message.begin_response(out);
        if is_after_done {
            let message = format!(
                "{} comes after `[DONE]`, and starts no new response",
                out.word()
            );
            out.report(Finding::error(Rule::AisdkDataAfterDone, message));
            self.lose_track();
        }
    }

    fn refuse_type(&mut self, chunk: &Members, out: &mut Translator) {
        let message = match chunk.string("type") {
            Some(name) => match nearest(&name, ChunkType::NAMES.iter().copied()) {
                Some(meant) => format!(
                    "the AI SDK has no chunk {}; the nearest is `{meant}`",
                    quote(&name)
                ),
                None => format!("the AI SDK has no chunk {}", quote(&name)),
            },
            None => "a chunk must be an object with a string `type`".into(),
        };
        self.checker
            .refuse(message, chunk.get("type").unwrap_or(chunk.object()), out);
    }

    fn lose_track(&mut self) {
        self.response = ResponseState::Faulty;
        self.message.faults.is_lost = true;
    }

    fn is_between_responses(&self) -> bool {
        matches!(self.response, ResponseState::Awaited | ResponseState::Done)
    }

    fn end_response(&mut self, next: ResponseState, out: &mut Translator) {
        if !self.is_between_responses() && self.message.turn.is_open() {
            self.message.turn.end_response(out);
        }
        self.response = next;
    }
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
