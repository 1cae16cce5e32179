//! The AI SDK's UI message stream: where responses begin and end. `message.rs` has what is in them.

mod message;
mod schema;

use std::borrow::Cow;

pub(super) use schema::is_chunk_type;

use self::message::Message;
use super::{
    document::{Document, Mark, Record, empty_data},
    shape::ShapeChecker,
    translate::Translator,
};
use crate::finding::{Finding, Rule};

#[derive(Clone, Copy, PartialEq)]
enum Response {
    /// None has begun. After `[DONE]`, only `start` may begin one.
    Awaited {
        is_after_done: bool,
    },
    Streaming,
    /// It has had `finish`, `abort` or `error`. More chunks may still follow.
    Finished,
    /// A fault has been reported, so it is not also held to its ending.
    Faulty,
}

struct Reader<'a> {
    checker: ShapeChecker,
    response: Response,
    message_id: Option<Cow<'a, str>>,
    message: Message<'a>,
}

pub(super) fn read<'a>(documents: &[Document<'a>], out: &mut Translator<'a, '_>) {
    let (checker, response) = (
        ShapeChecker::new(Rule::AisdkInvalidChunk, None),
        Response::Awaited {
            is_after_done: false,
        },
    );
    let mut reader = Reader {
        checker,
        response,
        message_id: None,
        message: Message::default(),
    };
    for document in documents {
        let mut marks = document.marks.iter().peekable();
        for index in 0..=document.records.len() {
            while let Some((_, mark, span)) = marks.next_if(|(before, ..)| *before <= index) {
                match mark {
                    Mark::Done => reader.end_response(true, out),
                    Mark::EmptyData => out.findings.push(empty_data(*span)),
                    Mark::CarriageReturn => {}
                }
            }
            document
                .records
                .get(index)
                .into_iter()
                .for_each(|record| reader.chunk(*record, out));
        }
        if reader.response == Response::Streaming {
            let finding = Finding::error(
                Rule::StreamCutOff,
                "the response stops with no `finish`, `abort`, `error` or `[DONE]`",
            );
            (!document.is_broken).then(|| out.report(finding.at(out.span(), "its last chunk")));
            reader.message.abandon();
            reader.response = Response::Awaited {
                is_after_done: false,
            };
        }
        reader.end_response(false, out);
    }
}

impl<'a> Reader<'a> {
    fn chunk(&mut self, record: Record<'a>, out: &mut Translator<'a, '_>) {
        let (json, name) = (record.json, record.json.string("type").unwrap_or_default());
        let message_id = json.string("messageId").filter(|_| name == "start");
        let is_other_message = message_id.is_some() && message_id != self.message_id;
        // Without `[DONE]`, as in a JSON array, a `start` after the finish is the next response, unless two are merged into one.
        if name == "start"
            && self.response == Response::Finished
            && (is_other_message || !self.message.turns.is_open || self.message.turns.is_waiting())
        {
            self.end_response(false, out);
        }
        out.begin(record, &name, None);
        if let Response::Awaited { is_after_done } = self.response {
            self.response = Response::Streaming;
            if is_after_done && name != "start" {
                out.report(Finding::error(
                    Rule::AisdkDataAfterDone,
                    format!(
                        "{} comes after `[DONE]`, and starts no new response",
                        out.word()
                    ),
                ));
                self.response = Response::Faulty;
            }
            self.message.begin_response(
                message_id.is_some() && !is_other_message,
                self.response == Response::Faulty,
                out,
            );
        } else if name == "start" {
            self.message.restart(is_other_message, out);
        }
        self.message_id = message_id.or(self.message_id.take());
        if schema::check(&mut self.checker, &name, json, out) {
            self.message.chunk(&name, json, out);
        } else {
            (self.message.is_lost, self.response) = (true, Response::Faulty);
        }
        if matches!(&*name, "finish" | "abort" | "error") {
            self.response = Response::Finished;
        }
        out.ensure_event();
    }

    fn end_response(&mut self, is_after_done: bool, out: &mut Translator) {
        if !matches!(self.response, Response::Awaited { .. }) && self.message.turns.is_open {
            self.message.turns.end_response(out);
        }
        self.response = Response::Awaited { is_after_done };
    }
}
