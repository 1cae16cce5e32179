//! Writes a script as AG-UI events, one run for each response.

use std::collections::BTreeSet;

use foldhash::HashSet;
use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use super::outgoing::{
    Approval, Function, Interrupt, Outcome, Outgoing, Resume, RunInput, StoredCall, StoredMessage,
    tanstack_binding, tanstack_failure,
};
use crate::{
    model::{Role, SubagentStep, TextKind},
    protocol::script::{
        Audience, Call, CallOutcome, Close, Decision, Encoded, LeftOut, Message, OutputEvent,
        Question, Records, Reply, ReplyKind, Response, Script, StateChange, Subagent,
    },
};

/// AG-UI wants a name for each step, and the AI SDK gives none.
const UNNAMED_STEP: &str = "step";

struct Writer<'s> {
    script: &'s Script,
    records: Records,
    left_out: BTreeSet<LeftOut>,
    /// What the client holds by now. A snapshot must repeat all of it.
    history: IndexMap<String, StoredMessage<'s>>,
    run: Run<'s>,
}

/// What must be closed or sent before the run finishes.
#[derive(Default)]
struct Run<'s> {
    open_texts: BTreeSet<usize>,
    open_calls: BTreeSet<usize>,
    open_steps: IndexSet<&'s str>,
    open_subagents: IndexSet<&'s str>,
    started_subagents: HashSet<&'s str>,
    /// Only a snapshot can say that a call failed.
    has_failed_call: bool,
}

pub(super) fn encode(script: &Script) -> Encoded {
    let mut writer = Writer {
        script,
        records: Records::default(),
        left_out: script.left_out.clone(),
        history: IndexMap::new(),
        run: Run::default(),
    };
    let mut run_ids = HashSet::default();
    for (number, response) in (1..).zip(&script.responses) {
        let run_id = match &response.id {
            Some(id) if run_ids.insert(id) => id.clone(),
            _ => format!("run-{number}"),
        };
        writer.response(response, &run_id);
    }
    writer.records.finish(writer.left_out)
}

impl<'s> Writer<'s> {
    fn send(&mut self, event: &Outgoing) {
        self.records.write(event);
    }

    fn response(&mut self, response: &'s Response, run_id: &str) {
        let thread_id = self.script.thread.as_deref().unwrap_or("thread-1");
        let input = (!response.replies.is_empty()).then(|| RunInput {
            thread_id,
            run_id,
            messages: [],
            tools: [],
            context: [],
            resume: response.replies.iter().map(resume).collect(),
        });
        self.run = Run::default();
        if self.script.audience == Audience::Page {
            // The page's request will say what it holds.
            self.history.clear();
        }
        self.records.place = response.events.start;
        self.send(&Outgoing::RunStarted {
            thread_id,
            run_id,
            input,
        });
        for (place, output_event) in &response.output_events {
            self.records.place = *place;
            self.output_event(output_event);
            if self.script.audience == Audience::Page {
                self.tell_of_failed_calls();
            }
        }

        self.records.place = response.last_place();
        if !matches!(response.close, Close::Failed(_) | Close::CutOff) {
            self.close_all();
        }
        self.tell_of_failed_calls();
        let finished = |outcome| Outgoing::RunFinished {
            thread_id,
            run_id,
            outcome,
        };
        match &response.close {
            Close::Waiting(questions) if !questions.is_empty() => {
                let script = self.script;
                let interrupts = questions
                    .iter()
                    .map(|it| interrupt(it, script, run_id))
                    .collect();
                self.send(&finished(Some(Outcome::Interrupt { interrupts })));
            }
            Close::Completed | Close::Waiting(_) => self.send(&finished(None)),
            Close::Canceled => self.send(&finished(Some(Outcome::Cancelled))),
            Close::Failed(message) => self.send(&Outgoing::RunError { message }),
            Close::CutOff => {}
        }
        self.records.end_response();
    }

    fn tell_of_failed_calls(&mut self) {
        if std::mem::take(&mut self.run.has_failed_call) {
            let messages = self.history.values().collect();
            self.records.write(&Outgoing::MessagesSnapshot { messages });
        }
    }

    fn output_event(&mut self, output_event: &'s OutputEvent) {
        let script = self.script;
        match output_event {
            OutputEvent::TextStart(message) => self.start_text(*message),
            OutputEvent::TextDelta(message, delta) => self.add_text(*message, delta),
            OutputEvent::TextEnd(message) => self.end_text(*message),
            OutputEvent::CallStart(call) => self.start_call(*call),
            OutputEvent::ArgumentsDelta(call, delta) => {
                self.add_arguments(&script.calls[*call], delta);
            }
            OutputEvent::ArgumentsEnd(call) => self.end_call(*call),
            OutputEvent::CallOutcome(call) => self.outcome(&script.calls[*call]),
            OutputEvent::StepStart(name) => {
                let step_name = name.as_deref().unwrap_or(UNNAMED_STEP);
                if self.run.open_steps.insert(step_name) {
                    self.send(&Outgoing::StepStarted { step_name });
                }
            }
            OutputEvent::StepFinish(name) => {
                let step_name = name.as_deref().unwrap_or(UNNAMED_STEP);
                if self.run.open_steps.swap_remove(step_name) {
                    self.send(&Outgoing::StepFinished { step_name });
                }
            }
            OutputEvent::Subagent(subagent) => self.subagent(subagent),
            OutputEvent::SharedState(change) => self.send(&state_event(change)),
            OutputEvent::Custom { name, value } => self.send(&Outgoing::Custom { name, value }),
            OutputEvent::File { .. } | OutputEvent::Source { .. } => {
                self.left_out.insert(LeftOut::Attachments);
            }
        }
    }

    fn start_text(&mut self, place: usize) {
        let Message { id, kind, role, .. } = &self.script.messages[place];
        let role = match (kind, role) {
            (TextKind::Reasoning, _) => "reasoning",
            (_, Role::Other(_)) => {
                self.left_out.insert(LeftOut::MessagesOfOthers);
                return;
            }
            (_, role) => role.name(),
        };
        self.run.open_texts.insert(place);
        self.store(id, role).content = Some(String::new());
        if *kind == TextKind::Reasoning {
            self.send(&Outgoing::ReasoningStart { message_id: id });
            self.send(&Outgoing::ReasoningMessageStart {
                message_id: id,
                role,
            });
        } else {
            self.send(&Outgoing::TextMessageStart {
                message_id: id,
                role,
            });
        }
    }

    fn add_text(&mut self, place: usize, delta: &str) {
        if !self.run.open_texts.contains(&place) {
            return;
        }
        let message = &self.script.messages[place];
        let message_id = &message.id;
        let stored = &mut self.history[message_id].content;
        stored.get_or_insert_default().push_str(delta);
        self.send(&match message.kind {
            TextKind::Reasoning => Outgoing::ReasoningMessageContent { message_id, delta },
            _ => Outgoing::TextMessageContent { message_id, delta },
        });
    }

    fn end_text(&mut self, place: usize) {
        if !self.run.open_texts.remove(&place) {
            return;
        }
        let message = &self.script.messages[place];
        let message_id = &message.id;
        if message.kind == TextKind::Reasoning {
            self.send(&Outgoing::ReasoningMessageEnd { message_id });
            self.send(&Outgoing::ReasoningEnd { message_id });
        } else {
            self.send(&Outgoing::TextMessageEnd { message_id });
        }
    }

    fn start_call(&mut self, place: usize) {
        let Call {
            id,
            name,
            parent_message,
            ..
        } = &self.script.calls[place];
        self.run.open_calls.insert(place);
        let holder = self.store(parent_message.as_ref().unwrap_or(id), "assistant");
        holder.tool_calls.push(StoredCall {
            id,
            function: Function {
                name,
                arguments: String::new(),
            },
        });
        self.send(&Outgoing::ToolCallStart {
            tool_call_id: id,
            tool_call_name: name,
            parent_message_id: parent_message.as_deref(),
        });
    }

    fn add_arguments(&mut self, call: &Call, delta: &str) {
        let holder = &mut self.history[call.parent_message.as_ref().unwrap_or(&call.id)];
        if let Some(stored) = holder.tool_calls.iter_mut().rfind(|it| it.id == call.id) {
            stored.function.arguments += delta;
        }
        self.send(&Outgoing::ToolCallArgs {
            tool_call_id: &call.id,
            delta,
        });
    }

    fn end_call(&mut self, place: usize) {
        self.run.open_calls.remove(&place);
        let tool_call_id = &self.script.calls[place].id;
        self.send(&Outgoing::ToolCallEnd { tool_call_id });
    }

    fn outcome(&mut self, call: &'s Call) {
        let Some(outcome) = &call.outcome else {
            return;
        };
        let (content, error) = match outcome {
            CallOutcome::Output(Value::String(text)) => (text.clone(), None),
            CallOutcome::Output(json) => (json.to_string(), None),
            CallOutcome::Error(reason) | CallOutcome::Denied(reason) => {
                (reason.clone(), Some(reason.as_str()))
            }
        };
        let message_id = format!("{}:result", call.id);
        self.run.has_failed_call |= error.is_some();
        // assistant-ui follows a run by its events, and would go on waiting for the call.
        if error.is_none() || self.script.audience == Audience::Page {
            self.send(&Outgoing::ToolCallResult {
                message_id: &message_id,
                tool_call_id: &call.id,
                content: &content,
                metadata: error.map(|_| tanstack_failure()),
            });
        }
        let stored = self.store(&message_id, "tool");
        stored.tool_call_id = Some(&call.id);
        stored.content = Some(content);
        stored.error = error;
    }

    /// A subagent starts once in a run, and ends only if it has started there.
    fn subagent(&mut self, subagent: &'s Subagent) {
        let subagent_run_id = subagent.id.as_str();
        let text = subagent.text.as_deref();
        if self.run.started_subagents.insert(subagent_run_id) {
            self.run.open_subagents.insert(subagent_run_id);
            self.send(&Outgoing::SubagentStarted {
                subagent_run_id,
                name: subagent.name.as_deref().unwrap_or(subagent_run_id),
                description: match subagent.step {
                    SubagentStep::Started => text,
                    _ => None,
                },
            });
        }
        let end = match subagent.step {
            SubagentStep::Started | SubagentStep::Suspended => return,
            SubagentStep::Completed => Outgoing::SubagentFinished {
                subagent_run_id,
                result: text,
                outcome: None,
            },
            SubagentStep::Failed => Outgoing::SubagentError {
                subagent_run_id,
                message: text.unwrap_or_default(),
            },
        };
        if self.run.open_subagents.swap_remove(subagent_run_id) {
            self.send(&end);
        }
    }

    /// The client refuses a run that finishes with anything open.
    fn close_all(&mut self) {
        for message in self.run.open_texts.clone() {
            self.end_text(message);
        }
        for call in self.run.open_calls.clone() {
            self.end_call(call);
        }
        while let Some(step_name) = self.run.open_steps.pop() {
            self.send(&Outgoing::StepFinished { step_name });
        }
        while let Some(subagent_run_id) = self.run.open_subagents.pop() {
            self.send(&Outgoing::SubagentFinished {
                subagent_run_id,
                result: None,
                outcome: Some(Outcome::Suspended),
            });
        }
    }

    fn store(&mut self, id: &str, role: &'s str) -> &mut StoredMessage<'s> {
        self.history
            .entry(id.into())
            .or_insert_with(|| StoredMessage {
                id: id.into(),
                role,
                ..StoredMessage::default()
            })
    }
}

fn state_event(change: &StateChange) -> Outgoing<'_> {
    if let [only] = change.operations.as_slice()
        && (only.op, only.path.as_str()) == ("add", "")
        && let Some(snapshot) = &only.value
    {
        return Outgoing::StateSnapshot { snapshot };
    }
    Outgoing::StateDelta {
        delta: &change.operations,
    }
}

fn interrupt<'s>(question: &'s Question, script: &'s Script, run_id: &str) -> Interrupt<'s> {
    let call = question.call.map(|call| &script.calls[call]);
    Interrupt {
        id: &question.id,
        reason: match question.call {
            Some(_) => "tool_call",
            None => "input_required",
        },
        message: question.text.as_deref(),
        tool_call_id: call.map(|call| call.id.as_str()),
        metadata: call
            .filter(|_| script.audience == Audience::Page)
            .map(|call| tanstack_binding(&question.id, call, run_id)),
    }
}

fn resume(reply: &Reply) -> Resume<'_> {
    Resume {
        interrupt_id: &reply.question,
        status: match reply.kind {
            ReplyKind::Withdrawn => "cancelled",
            _ => "resolved",
        },
        payload: match reply.kind {
            ReplyKind::Decided(decision) => Some(Approval {
                approved: decision == Decision::Approve,
            }),
            ReplyKind::Withdrawn | ReplyKind::Unknown => None,
        },
    }
}
