//! Writes a script as the AI SDK's UI message stream.

use std::collections::BTreeSet;

use foldhash::HashSet;
use serde::Serialize;
use serde_json::Value;

use crate::{
    model::{Role, TextKind},
    protocol::script::{
        Audience, CallOutcome, Close, Encoded, LeftOut, OutputEvent, Records, Response, Script,
        StateChange,
    },
};

/// The data of the frame that ends a response.
pub(super) const DONE: &str = "[DONE]";

/// A chunk, as it is written.
#[derive(Serialize)]
#[serde(
    tag = "type",
    rename_all = "kebab-case",
    rename_all_fields = "camelCase"
)]
enum Chunk<'s> {
    Start {
        #[serde(skip_serializing_if = "Option::is_none")]
        message_id: Option<&'s str>,
    },
    StartStep,
    FinishStep,
    TextStart {
        id: &'s str,
    },
    TextDelta {
        id: &'s str,
        delta: &'s str,
    },
    TextEnd {
        id: &'s str,
    },
    ReasoningStart {
        id: &'s str,
    },
    ReasoningDelta {
        id: &'s str,
        delta: &'s str,
    },
    ReasoningEnd {
        id: &'s str,
    },
    ToolInputStart {
        tool_call_id: &'s str,
        tool_name: &'s str,
    },
    ToolInputDelta {
        tool_call_id: &'s str,
        input_text_delta: &'s str,
    },
    ToolInputAvailable {
        tool_call_id: &'s str,
        tool_name: &'s str,
        input: Value,
    },
    ToolApprovalRequest {
        approval_id: &'s str,
        tool_call_id: &'s str,
    },
    ToolOutputAvailable {
        tool_call_id: &'s str,
        output: &'s Value,
    },
    ToolOutputError {
        tool_call_id: &'s str,
        error_text: &'s str,
    },
    ToolOutputDenied {
        tool_call_id: &'s str,
    },
    File {
        url: &'s str,
        media_type: &'s str,
    },
    SourceUrl {
        source_id: &'s str,
        url: &'s str,
    },
    Error {
        error_text: &'s str,
    },
    Abort,
    Finish {
        #[serde(skip_serializing_if = "Option::is_none")]
        finish_reason: Option<&'static str>,
    },
}

/// A chunk whose type is `data-` and a name of the application's.
#[derive(Serialize)]
struct DataChunk<'s> {
    r#type: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<&'s str>,
    data: Option<&'s Value>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    transient: bool,
}

struct Writer<'s> {
    script: &'s Script,
    records: Records,
    left_out: BTreeSet<LeftOut>,
    /// How many texts and inputs are streaming. The end of a step would cut them off.
    open_parts: usize,
    is_in_step: bool,
    /// The calls of this turn whose input is there and whose output is not.
    pending_calls: HashSet<usize>,
}

pub(super) fn encode(script: &Script) -> Encoded {
    let mut writer = Writer {
        script,
        records: Records::default(),
        left_out: script.left_out.clone(),
        open_parts: 0,
        is_in_step: false,
        pending_calls: HashSet::default(),
    };
    for (number, response) in (1..).zip(&script.responses) {
        writer.begin(response);
        // A client comes back only for a reason that it can see. Without one, the response goes on.
        let is_last = number == script.responses.len();
        if is_last || script.audience == Audience::Page || writer.can_end(response) {
            writer.records.place = response.last_place();
            writer.close(&response.close);
            writer.records.end_response();
        } else if matches!(&response.close, Close::Waiting(questions) if !questions.is_empty()) {
            writer.left_out.insert(LeftOut::Questions);
        }
    }
    writer.records.finish(writer.left_out)
}

impl Writer<'_> {
    fn send(&mut self, chunk: &Chunk) {
        self.records.write(chunk);
    }

    /// Writes all of a response but its end.
    fn begin(&mut self, response: &Response) {
        if self.records.is_between_responses() {
            self.open_parts = 0;
            self.is_in_step = false;
            self.records.place = response.events.start;
            let message_id = (self.script.audience == Audience::Page).then_some("message");
            self.send(&Chunk::Start { message_id });
        }
        for (place, output_event) in &response.output_events {
            self.records.place = *place;
            self.output_event(output_event);
        }
    }

    /// Whether it ends its turn, or leaves a call for the person to approve or the browser to run.
    fn can_end(&self, response: &Response) -> bool {
        let Close::Waiting(questions) = &response.close else {
            return true;
        };
        let is_pending = |call: &usize| self.pending_calls.contains(call);
        if questions.is_empty() {
            let mut output_events = response.output_events.iter();
            return output_events.any(|(_, output_event)| matches!(output_event, OutputEvent::CallStart(call) if is_pending(call)));
        }
        questions
            .iter()
            .any(|it| it.call.as_ref().is_some_and(is_pending))
    }

    fn output_event(&mut self, output_event: &OutputEvent) {
        match output_event {
            OutputEvent::TextStart(message)
            | OutputEvent::TextDelta(message, _)
            | OutputEvent::TextEnd(message) => {
                self.text(*message, output_event);
            }
            OutputEvent::CallStart(call)
            | OutputEvent::ArgumentsDelta(call, _)
            | OutputEvent::ArgumentsEnd(call) => {
                self.input(*call, output_event);
            }
            OutputEvent::CallOutcome(call) => self.outcome(*call),
            OutputEvent::StepStart(_) if !self.is_in_step && self.open_parts == 0 => {
                self.is_in_step = true;
                self.send(&Chunk::StartStep);
            }
            OutputEvent::StepFinish(_) if self.is_in_step && self.open_parts == 0 => {
                self.is_in_step = false;
                self.send(&Chunk::FinishStep);
            }
            OutputEvent::StepStart(_) | OutputEvent::StepFinish(_) => {}
            OutputEvent::Subagent(_) => {
                self.left_out.insert(LeftOut::Subagents);
            }
            OutputEvent::SharedState(change) => self.data_part(change),
            OutputEvent::Custom { name, value } => {
                let chunk = DataChunk {
                    r#type: format!("data-{name}"),
                    id: None,
                    data: Some(value),
                    transient: true,
                };
                self.records.write(&chunk);
            }
            OutputEvent::File { url, media_type } => self.send(&Chunk::File { url, media_type }),
            OutputEvent::Source { id, url } => self.send(&Chunk::SourceUrl { source_id: id, url }),
        }
    }

    fn text(&mut self, message: usize, output_event: &OutputEvent) {
        let message = &self.script.messages[message];
        if message.role != Role::Assistant {
            self.left_out.insert(LeftOut::MessagesOfOthers);
            return;
        }
        match output_event {
            OutputEvent::TextStart(_) => self.open_parts += 1,
            OutputEvent::TextEnd(_) => self.open_parts -= 1,
            _ => {}
        }
        let id = &message.id;
        self.send(&match (message.kind, output_event) {
            (TextKind::Reasoning, OutputEvent::TextStart(_)) => Chunk::ReasoningStart { id },
            (TextKind::Reasoning, OutputEvent::TextDelta(_, delta)) => {
                Chunk::ReasoningDelta { id, delta }
            }
            (TextKind::Reasoning, _) => Chunk::ReasoningEnd { id },
            (_, OutputEvent::TextStart(_)) => Chunk::TextStart { id },
            (_, OutputEvent::TextDelta(_, delta)) => Chunk::TextDelta { id, delta },
            (_, _) => Chunk::TextEnd { id },
        });
    }

    fn input(&mut self, place: usize, output_event: &OutputEvent) {
        let call = &self.script.calls[place];
        let tool_call_id = &call.id;
        let tool_name = &call.name;
        let chunk = match output_event {
            OutputEvent::CallStart(_) => {
                self.open_parts += 1;
                Chunk::ToolInputStart {
                    tool_call_id,
                    tool_name,
                }
            }
            OutputEvent::ArgumentsDelta(_, delta) => Chunk::ToolInputDelta {
                tool_call_id,
                input_text_delta: delta,
            },
            _ => {
                self.open_parts -= 1;
                self.pending_calls.insert(place);
                Chunk::ToolInputAvailable {
                    tool_call_id,
                    tool_name,
                    input: call.input(),
                }
            }
        };
        self.send(&chunk);
    }

    fn outcome(&mut self, place: usize) {
        let call = &self.script.calls[place];
        let tool_call_id = &call.id;
        let chunk = match &call.outcome {
            Some(CallOutcome::Output(output)) => Chunk::ToolOutputAvailable {
                tool_call_id,
                output,
            },
            Some(CallOutcome::Error(error_text)) => Chunk::ToolOutputError {
                tool_call_id,
                error_text,
            },
            Some(CallOutcome::Denied(_)) => Chunk::ToolOutputDenied { tool_call_id },
            None => return,
        };
        self.pending_calls.remove(&place);
        self.send(&chunk);
    }

    fn data_part(&mut self, change: &StateChange) {
        let (Some(part), Some(last)) = (&change.part, change.operations.last()) else {
            self.left_out.insert(LeftOut::StatePatches);
            return;
        };
        let chunk = DataChunk {
            r#type: format!("data-{}", part.name),
            id: part.id.as_deref(),
            data: last.value.as_ref(),
            transient: false,
        };
        self.records.write(&chunk);
    }

    fn close(&mut self, close: &Close) {
        if let Close::Waiting(questions) = close {
            // The protocol can ask only whether a call may run.
            for question in questions {
                match question.call {
                    Some(call) if self.pending_calls.contains(&call) => {
                        self.send(&Chunk::ToolApprovalRequest {
                            approval_id: &question.id,
                            tool_call_id: &self.script.calls[call].id,
                        });
                    }
                    _ => {
                        self.left_out.insert(LeftOut::Questions);
                    }
                }
            }
        } else {
            self.pending_calls.clear();
        }
        if !matches!(close, Close::CutOff) {
            self.output_event(&OutputEvent::StepFinish(None));
        }
        // Some chats go by the reason to tell whether the turn is over.
        let is_for_a_page = self.script.audience == Audience::Page;
        let finish = |reason| Chunk::Finish {
            finish_reason: is_for_a_page.then_some(reason),
        };
        match close {
            Close::Completed => self.send(&finish("stop")),
            Close::Waiting(_) => self.send(&finish("tool-calls")),
            Close::Failed(error_text) => self.send(&Chunk::Error { error_text }),
            Close::Canceled => self.send(&Chunk::Abort),
            Close::CutOff => return,
        }
        self.records.write_data(DONE.into());
    }
}
