//! The tool parts of the assistant's message.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::{faults::Faults, ids::UniqueIds, wire::ChunkType};
use crate::{
    finding::{Finding, Rule},
    json::Members,
    model::{Body, CallFacts, CallStep, Content, Piece, Scope, Status},
    protocol::{translator::Translator, turns::OpenTurn},
    text::{Text, quote},
};

/// The calls in the message, by the ids that chunks give them.
#[derive(Default)]
pub(crate) struct CallParts {
    by_id: HashMap<Text, CallPart>,
    /// The calls whose input is streaming.
    open_inputs: HashSet<Text>,
    ids: UniqueIds,
    step: usize,
    response: usize,
}

struct CallPart {
    /// The id that we gave it.
    id: Text,
    scope: Arc<Scope>,
    title: Option<Text>,
    /// The step and the response in which it began.
    step: usize,
    response: usize,
    streams_input: bool,
    has_input: bool,
    has_result: bool,
    is_run_by_provider: bool,
    /// Its newest chunk was an error.
    has_failed: bool,
}

impl CallParts {
    pub(crate) fn begin_response(&mut self) {
        self.response += 1;
        self.open_inputs.clear();
    }

    pub(crate) fn begin_step(&mut self) {
        self.step += 1;
    }

    pub(crate) fn forget(&mut self) {
        self.by_id.clear();
    }

    /// Gives how many inputs were still streaming.
    pub(crate) fn close_inputs(&mut self) -> usize {
        self.open_inputs.drain().count()
    }

    pub(crate) fn chunk(
        &mut self,
        ty: ChunkType,
        chunk: &Members,
        turn: &mut OpenTurn,
        faults: &mut Faults,
        out: &mut Translator,
    ) {
        let id = chunk.string("toolCallId").unwrap_or_default();
        let may_begin = matches!(
            ty,
            ChunkType::InputStart | ChunkType::InputAvailable | ChunkType::InputError
        );
        // An id that comes again in a later step is a new call.
        if may_begin
            && self
                .by_id
                .get(&*id)
                .is_none_or(|call| call.step != self.step)
        {
            self.begin(&id, chunk, out);
        }
        let call = match self.by_id.get_mut(&*id) {
            Some(call) if call.streams_input || ty != ChunkType::InputDelta => call,
            _ => {
                faults.report(&id, unknown_call(ty, &id, out), out);
                return;
            }
        };
        if ty == ChunkType::InputStart {
            self.open_inputs.insert(id.into());
        } else if ty != ChunkType::InputDelta {
            self.open_inputs.remove(&*id);
        }
        call.apply(ty, chunk, turn, out);
    }

    fn begin(&mut self, given_id: &str, chunk: &Members, out: &mut Translator) {
        if let Some(earlier) = self.by_id.get(given_id)
            && earlier.response != self.response
            && earlier.has_input
            && !earlier.has_result
        {
            let message = format!(
                "{} starts the call {} again, so the first never ends",
                out.word(),
                quote(given_id)
            );
            out.report(Finding::warning(Rule::AisdkCallRepeated, message));
        }
        let id = self.ids.next(given_id);
        let call = CallPart {
            scope: out.scope_with(|scope| scope.call = Some(id.clone())),
            id,
            title: chunk
                .object()
                .first_filled(&["title", "toolName"])
                .map(Text::from),
            step: self.step,
            response: self.response,
            streams_input: false,
            has_input: false,
            has_result: false,
            is_run_by_provider: false,
            has_failed: false,
        };
        let facts = CallFacts {
            name: chunk.string("toolName").map(Text::from),
            ..CallFacts::default()
        };
        out.emit_in(call.scope.clone(), Body::call(CallStep::Started, facts))
            .set_title(call.title.as_deref());
        self.by_id.insert(given_id.into(), call);
    }
}

impl CallPart {
    fn apply(&mut self, ty: ChunkType, chunk: &Members, turn: &mut OpenTurn, out: &mut Translator) {
        let is_error = matches!(ty, ChunkType::InputError | ChunkType::OutputError);
        // The SDK follows `tool-input-error` with `tool-output-error`, for one failure.
        let is_same_failure = is_error && self.has_failed;
        self.has_failed = is_error;
        self.is_run_by_provider |= chunk.is_true("providerExecuted");
        if is_error || matches!(ty, ChunkType::OutputAvailable | ChunkType::OutputDenied) {
            self.has_result = true;
            turn.settle(&self.id, out);
        }
        if self.scope.turn != out.scope().turn || self.scope.response != out.scope().response {
            self.scope = out.scope_with(|scope| scope.call = Some(self.id.clone()));
        }

        let content = |key| Some(Content::of(out.record().keep(chunk.get(key)?)));
        let none = CallFacts::default();
        match ty {
            ChunkType::InputStart => self.streams_input = true,
            ChunkType::InputDelta => {
                let delta = chunk
                    .get("inputTextDelta")
                    .and_then(|it| Piece::read(out.record(), it));
                out.emit_in(
                    self.scope.clone(),
                    Body::arguments_delta(delta.unwrap_or_else(|| "".into())),
                );
            }
            ChunkType::InputAvailable => {
                self.has_input = true;
                if !self.is_run_by_provider {
                    turn.await_result(&self.id);
                }
                let facts = CallFacts {
                    input: content("input"),
                    ..none
                };
                out.emit_in(self.scope.clone(), Body::call(CallStep::Arguments, facts));
            }
            ChunkType::ApprovalRequest => {
                let request = chunk.string("approvalId").unwrap_or_default();
                turn.ask(&request, Some(&self.id), Some("Approve this call?"), out);
            }
            ChunkType::OutputAvailable if chunk.is_true("preliminary") => {
                let facts = CallFacts {
                    output: content("output"),
                    ..none
                };
                out.emit_in(self.scope.clone(), Body::call(CallStep::Progress, facts));
            }
            ChunkType::OutputAvailable => {
                let facts = CallFacts {
                    output: content("output"),
                    ..none
                };
                self.finish(CallStep::Succeeded, Status::Completed, facts, out);
            }
            ChunkType::OutputDenied => {
                let facts = CallFacts {
                    error: Some(Content::Text("Denied".into())),
                    ..none
                };
                self.finish(CallStep::Failed, Status::Canceled, facts, out);
            }
            _ if is_same_failure => {}
            _ => {
                let facts = CallFacts {
                    error: content("errorText"),
                    ..none
                };
                self.finish(CallStep::Failed, Status::Failed, facts, out);
            }
        }
    }

    fn finish(&self, step: CallStep, status: Status, facts: CallFacts, out: &mut Translator) {
        let event = out.emit_in(self.scope.clone(), Body::call(step, facts));
        event.status = status;
        event.set_title(self.title.as_deref());
    }
}

fn unknown_call(ty: ChunkType, id: &str, out: &Translator) -> Finding {
    let (rule, why) = match ty {
        ChunkType::InputDelta => (Rule::AisdkInputNotStarted, "has had no `tool-input-start`"),
        _ => (Rule::AisdkUnknownCall, "is not in the message"),
    };
    Finding::error(
        rule,
        format!("{} names the call {}, which {why}", out.word(), quote(id)),
    )
}
