//! Writes a script as the messages of an App Server, in the dialect v2.

use std::collections::BTreeSet;

use foldhash::HashMap;
use serde_json::{Value, json};

use crate::{
    model::{Role, SubagentStep, TextKind},
    protocol::script::{
        Audience, Call, CallOutcome, Close, Decision, Encoded, LeftOut, OutputEvent, Question,
        Records, Reply, ReplyKind, Response, Script, Subagent,
    },
};

/// The protocol demands times, and a script has none. Clients take 0 for no time.
const SECONDS: u64 = 1;

struct Writer<'s> {
    script: &'s Script,
    records: Records,
    left_out: BTreeSet<LeftOut>,
    thread: &'s str,
    /// The id of the turn that is under way.
    turn: Option<String>,
    /// What each message that is streaming has said so far.
    open_texts: HashMap<usize, String>,
    /// The ids of the approvals that wait for a reply.
    asked: Vec<&'s str>,
    remarks: BTreeSet<usize>,
    subagent_steps: usize,
}

pub(crate) fn encode(script: &Script) -> Encoded {
    let mut writer = Writer {
        script,
        records: Records::default(),
        left_out: script.left_out.clone(),
        thread: script.thread.as_deref().unwrap_or("thread"),
        turn: None,
        open_texts: HashMap::default(),
        asked: Vec::new(),
        remarks: BTreeSet::new(),
        subagent_steps: 0,
    };
    for (number, response) in (1..).zip(&script.responses) {
        writer.response(number, response);
    }
    writer.records.finish(writer.left_out)
}

impl<'s> Writer<'s> {
    fn response(&mut self, number: usize, response: &'s Response) {
        self.records.place = response.events.start;
        if self.turn.is_none() {
            self.turn = Some(format!("turn-{number}"));
            // A page has the turn from the result of `turn/start`, and Lime's server tells it no more.
            if self.script.audience == Audience::File {
                self.turn_has("turn/started", "inProgress", None);
            }
        }
        for reply in &response.replies {
            self.reply(reply);
        }
        self.remarks.append(&mut response.remarks());
        for (place, output_event) in &response.output_events {
            self.records.place = *place;
            self.output_event(output_event);
        }
        self.records.place = response.last_place();
        let has_open_calls = || self.script.calls.iter().any(|it| it.outcome.is_none());
        match &response.close {
            // The conversation has no turns, and one that ends must first end its calls.
            Close::Completed if response.closed_by.is_none() && has_open_calls() => {
                self.turn = None;
            }
            Close::Completed => self.end_turn("completed", None),
            Close::Failed(reason) => self.end_turn("failed", Some(reason)),
            Close::Canceled => self.end_turn("interrupted", None),
            Close::Waiting(questions) => questions.iter().for_each(|it| self.ask(it)),
            Close::CutOff => self.turn = None,
        }
        self.records.end_response();
    }

    fn output_event(&mut self, output_event: &OutputEvent) {
        match output_event {
            OutputEvent::TextStart(message) => {
                self.start(self.text_item(*message, ""));
            }
            OutputEvent::TextDelta(message, delta) => self.delta(*message, delta),
            OutputEvent::TextEnd(message) => {
                let text = self.open_texts.remove(message).unwrap_or_default();
                let mut item = self.text_item(*message, &text);
                if let Some(item) = item.as_mut().filter(|it| it["type"] == "agentMessage") {
                    // A server knows only at the end of a text whether a call follows.
                    let is_a_remark = self.remarks.contains(message);
                    item["phase"] = if is_a_remark {
                        "commentary"
                    } else {
                        "final_answer"
                    }
                    .into();
                }
                self.complete(item);
            }
            OutputEvent::CallStart(call) => {
                self.start(Some(call_item(&self.script.calls[*call], None)));
            }
            OutputEvent::CallOutcome(call) => {
                let call = &self.script.calls[*call];
                self.complete(call.outcome.as_ref().map(|it| call_item(call, Some(it))));
            }
            OutputEvent::Subagent(subagent) => self.subagent(subagent),
            OutputEvent::SharedState(_) | OutputEvent::Custom { .. } => {
                self.left_out.insert(LeftOut::StatePatches);
            }
            OutputEvent::File { .. } | OutputEvent::Source { .. } => {
                self.left_out.insert(LeftOut::Attachments);
            }
            OutputEvent::ArgumentsDelta(..)
            | OutputEvent::ArgumentsEnd(_)
            | OutputEvent::StepStart(_)
            | OutputEvent::StepFinish(_) => {}
        }
    }

    /// A prompt is whole from its start. `None` if no type of item is for this speaker.
    fn text_item(&self, message: usize, text: &str) -> Option<Value> {
        let message = &self.script.messages[message];
        let id = &message.id;
        match (&message.role, message.kind) {
            (Role::Assistant, TextKind::Reasoning) => {
                let summary = Vec::from_iter(Some(text).filter(|it| !it.is_empty()));
                Some(json!({"id": id, "type": "reasoning", "summary": summary, "content": []}))
            }
            (Role::Assistant, _) => Some(json!({"id": id, "type": "agentMessage", "text": text})),
            (Role::User, _) => {
                let content = json!([{"type": "text", "text": message.text}]);
                Some(json!({"id": id, "type": "userMessage", "content": content}))
            }
            _ => None,
        }
    }

    fn delta(&mut self, number: usize, delta: &str) {
        let message = &self.script.messages[number];
        self.open_texts.entry(number).or_default().push_str(delta);
        let mut params = json!({"itemId": message.id, "delta": delta});
        match (&message.role, message.kind) {
            (Role::Assistant, TextKind::Reasoning) => {
                params["summaryIndex"] = 0.into();
                self.notify("item/reasoning/summaryTextDelta", params);
            }
            (Role::Assistant, _) => self.notify("item/agentMessage/delta", params),
            (Role::User, _) => {}
            _ => {
                self.left_out.insert(LeftOut::MessagesOfOthers);
            }
        }
    }

    /// A subagent is a thread of its own, which the parent starts and then waits for.
    fn subagent(&mut self, subagent: &Subagent) {
        let (tool, status, prompt, answer) = match subagent.step {
            SubagentStep::Started => ("spawnAgent", "running", subagent.text.as_ref(), None),
            SubagentStep::Suspended => return,
            SubagentStep::Completed => ("wait", "completed", None, subagent.text.as_ref()),
            SubagentStep::Failed => ("wait", "errored", None, subagent.text.as_ref()),
        };
        self.subagent_steps += 1;
        let mut item = json!({
            "id": format!("{}:{}", subagent.id, self.subagent_steps),
            "type": "collabAgentToolCall",
            "tool": tool,
            "status": "inProgress",
            "prompt": prompt,
            "senderThreadId": self.thread,
            "receiverThreadIds": [subagent.id],
            "agentsStates": {},
        });
        self.start(Some(item.clone()));
        item["status"] = "completed".into();
        item["agentsStates"][&subagent.id] = json!({"status": status, "message": answer});
        self.complete(Some(item));
    }

    /// Lime's server asks in this way about any tool, and not only about a command.
    fn ask(&mut self, question: &'s Question) {
        if !question.is_approval {
            self.left_out.insert(LeftOut::Questions);
            return;
        }
        let call = question.call.map(|it| &self.script.calls[it]);
        let params = self.in_turn(json!({
            "itemId": call.map_or(&question.id, |it| &it.id),
            "approvalId": question.id,
            "startedAtMs": SECONDS * 1000,
            "reason": question.text,
            "command": call.map(|it| format!("{} {}", it.name, it.input())),
        }));
        let method = "item/commandExecution/requestApproval";
        let request = json!({"id": question.id, "method": method, "params": params});
        self.records.write(&request);
        self.asked.push(&question.id);
    }

    /// The client's reply, and the server's word that it has it.
    fn reply(&mut self, reply: &Reply) {
        let id = &reply.question;
        if self.asked.extract_if(.., |it| it == id).count() == 0 {
            return;
        }
        if let ReplyKind::Decided(decision) = reply.kind {
            let decision = match decision {
                Decision::Approve => "accept",
                Decision::Reject => "decline",
            };
            self.records
                .write(&json!({"id": id, "result": {"decision": decision}}));
        }
        let params = json!({"threadId": self.thread, "requestId": id});
        self.records
            .write(&json!({"method": "serverRequest/resolved", "params": params}));
    }

    fn end_turn(&mut self, status: &str, reason: Option<&str>) {
        self.turn_has("turn/completed", status, reason);
        self.turn = None;
    }

    fn turn_has(&mut self, method: &str, status: &str, reason: Option<&str>) {
        let turn = json!({
            "id": self.turn,
            "status": status,
            "items": [],
            "error": reason.map(|it| json!({"message": it})),
            "startedAt": SECONDS,
            "completedAt": (status != "inProgress").then_some(SECONDS),
        });
        let params = json!({"threadId": self.thread, "turn": turn});
        self.records
            .write(&json!({"method": method, "params": params}));
    }

    fn start(&mut self, item: Option<Value>) {
        if let Some(item) = item {
            self.notify(
                "item/started",
                json!({"item": item, "startedAtMs": SECONDS * 1000}),
            );
        }
    }

    fn complete(&mut self, item: Option<Value>) {
        if let Some(item) = item {
            self.notify(
                "item/completed",
                json!({"item": item, "completedAtMs": SECONDS * 1000}),
            );
        }
    }

    fn notify(&mut self, method: &str, params: Value) {
        let params = self.in_turn(params);
        self.records
            .write(&json!({"method": method, "params": params}));
    }

    fn in_turn(&self, mut params: Value) -> Value {
        params["threadId"] = self.thread.into();
        params["turnId"] = self.turn.as_deref().into();
        params
    }
}

/// The item of a tool has no status for a refusal, so a refused call has failed.
fn call_item(call: &Call, outcome: Option<&CallOutcome>) -> Value {
    let (status, text) = match outcome {
        None => ("inProgress", None),
        Some(CallOutcome::Output(Value::String(text))) => ("completed", Some(text.clone())),
        Some(CallOutcome::Output(output)) => ("completed", Some(output.to_string())),
        Some(CallOutcome::Error(reason) | CallOutcome::Denied(reason)) => {
            ("failed", Some(reason.clone()))
        }
    };
    json!({
        "id": call.id,
        "type": "dynamicToolCall",
        "tool": call.name,
        "arguments": call.input(),
        "status": status,
        "success": outcome.map(|_| status == "completed"),
        "contentItems": text.map(|it| json!([{"type": "inputText", "text": it}])),
    })
}
