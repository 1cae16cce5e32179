//! What AG-UI events mean.

use std::borrow::Cow;

use foldhash::HashMap;

use super::{Kind, Phase, Piece, activities::Activities};
use crate::{
    contract::SHARED_STATE,
    finding::{Finding, Rule},
    input::{
        translate::{Draft, Translator, filled, quoted, text_of},
        turns::{Turns, shared_state_operation, shared_state_patch},
    },
    json::{Json, Operation, SharedJson, Value},
    text::quote,
};

#[derive(Default)]
pub(super) struct Conversation<'a> {
    turns: Turns,
    /// By whether it is reasoning, and its id.
    messages: HashMap<(bool, Cow<'a, str>), Message<'a>>,
    calls: HashMap<Cow<'a, str>, Call>,
    activities: Activities<'a>,
    has_shared_state: bool,
}

struct Message<'a> {
    role: Cow<'a, str>,
    /// A message stays where it first stood, even if a later turn changes it.
    turn: Option<String>,
    text: String,
    is_open: bool,
}

struct Call {
    arguments: String,
    output: Option<String>,
    status: &'static str,
}

impl<'a> Conversation<'a> {
    pub(super) fn piece(&mut self, piece: &Piece<'a>, out: &mut Translator) {
        let draft = match piece.kind {
            Kind::Text | Kind::Reasoning => self.text(piece, out),
            Kind::Call => self.call(piece, out),
            Kind::Step => Draft::note().field("detail", &*piece.id),
            Kind::ReasoningSpan => Draft::note(),
        };
        out.emit(draft.field("subagentId", piece.agent.as_deref()));
    }

    pub(super) fn event(&mut self, name: &str, json: Json<'a>, out: &mut Translator) {
        let subagent = |class, status| {
            Draft::new(class, status).field("subagentId", json.string("subagentRunId").as_deref())
        };
        let is_outcome = |kind: &str| {
            json.string("outcome.type")
                .is_some_and(|given| given == kind)
        };
        match name {
            "RUN_STARTED" => self.start_run(json, out),
            "RUN_FINISHED" if is_outcome("cancelled") => self.turns.end("canceled", None, out),
            "RUN_FINISHED" => {
                for interrupt in json
                    .list("outcome.interrupts")
                    .filter(|_| is_outcome("interrupt"))
                {
                    let (id, call) = (
                        interrupt.string("id").unwrap_or_default(),
                        interrupt.first_filled(&["toolCallId"]),
                    );
                    self.turns.ask(
                        &id,
                        call.as_deref(),
                        interrupt.first_filled(&["message", "reason"]).as_deref(),
                        out,
                    );
                }
                let is_running = |id: &Cow<str>| {
                    self.calls
                        .get(&**id)
                        .is_some_and(|call| call.status == "running")
                };
                let pending = json
                    .list("outcome.pendingToolCallIds")
                    .filter_map(Json::as_str)
                    .filter(is_running);
                self.turns.unanswered.extend(pending.map(String::from));
                self.turns.end_response(out);
            }
            "RUN_ERROR" => {
                if !self.turns.is_open {
                    self.turns.start(out);
                }
                self.turns
                    .end("failed", json.string("message").as_deref(), out);
            }
            "TOOL_CALL_RESULT" => self.result(json, true, out),
            "MESSAGES_SNAPSHOT" => json
                .list("messages")
                .for_each(|message| self.merge(message, true, out)),
            "STATE_SNAPSHOT" => self.set_state(json.member("snapshot"), out),
            "STATE_DELTA" => self.patch_state(json, out),
            "ACTIVITY_SNAPSHOT" | "ACTIVITY_DELTA" => self.activities.apply(json, out),
            "SUBAGENT_STARTED" => {
                let draft = subagent("subagent.started", "running")
                    .title(json.string("name").as_deref())
                    .copy("nickname", json.get("name"));
                out.emit(
                    draft
                        .copy("prompt", json.get("description"))
                        .copy("parentThreadId", json.get("parentSubagentRunId")),
                );
            }
            "SUBAGENT_FINISHED" if is_outcome("suspended") => {
                out.emit(subagent("subagent.waiting", "pending"))
            }
            "SUBAGENT_FINISHED" => out.emit(
                subagent("subagent.completed", "completed").preview("summary", json.get("result")),
            ),
            "SUBAGENT_ERROR" => out.emit(
                subagent("subagent.failed", "failed")
                    .field("detail", json.string("message").as_deref()),
            ),
            "CUSTOM" => out.emit(
                Draft::note()
                    .title(json.string("name").as_deref())
                    .copy("value", json.member("value")),
            ),
            _ => {}
        }
    }

    fn start_run(&mut self, json: Json<'a>, out: &mut Translator) {
        out.thread = json.string("threadId").map(String::from);
        let answers: HashMap<_, _> = json
            .list("input.resume")
            .filter_map(|entry| Some((entry.string("interruptId")?, entry)))
            .collect();
        let unanswered = self.turns.requests.keys().find(|id| {
            self.turns.is_open && json.get("input").is_some() && !answers.contains_key(id.as_str())
        });
        if let Some(id) = unanswered {
            out.report(Finding::warning(
                Rule::AguiInterruptUnanswered,
                format!(
                    "the run's `input.resume` does not answer the interrupt {}",
                    quote(id)
                ),
            ));
        }
        let decision = |id: &str| {
            let answer = answers.get(id)?;
            let approved = answer
                .get("payload.approved")
                .and_then(Json::as_bool)
                .map(|yes| if yes { "approve" } else { "reject" });
            approved.or(answer
                .string("status")
                .is_some_and(|status| status == "cancelled")
                .then_some("cancel"))
        };
        self.turns.begin_response(decision, out);
        json.list("input.messages")
            .for_each(|message| self.merge(message, false, out));
        if let Some(state) = json.get("input.state").filter(|state| {
            state.members().next().is_some() || !self.has_shared_state && !state.is_object()
        }) {
            self.set_state(Some(state), out);
        }
    }

    fn text(&mut self, piece: &Piece<'a>, out: &mut Translator) -> Draft {
        let is_reasoning = piece.kind == Kind::Reasoning;
        let role = (piece.phase == Phase::Start)
            .then(|| piece.json.string("role").unwrap_or("assistant".into()));
        let message = self.message(is_reasoning, &piece.id, role, out);
        message.is_open = piece.phase != Phase::End;
        let family = if is_reasoning { "reasoning" } else { "model" };
        let draft = match piece.phase {
            Phase::Start => Draft::new(format!("{family}.delta"), "running").fact("delta", ""),
            Phase::Content => {
                message.text.extend(piece.json.string("delta"));
                Draft::new(format!("{family}.delta"), "running")
                    .copy("delta", piece.json.get("delta"))
            }
            Phase::End => Draft::new(format!("{family}.completed"), "completed"),
        };
        message.mark(&piece.id, draft)
    }

    /// A message keeps its first role.
    fn message(
        &mut self,
        is_reasoning: bool,
        id: &Cow<'a, str>,
        role: Option<Cow<'a, str>>,
        out: &mut Translator,
    ) -> &mut Message<'a> {
        let role = role.filter(|_| !is_reasoning);
        let new = || Message {
            role: role.clone().unwrap_or("assistant".into()),
            turn: out.turn.clone(),
            text: String::new(),
            is_open: false,
        };
        let message = self
            .messages
            .entry((is_reasoning, id.clone()))
            .or_insert_with(new);
        if let Some(role) = role.filter(|role| *role != message.role) {
            let text = format!(
                "the message {} has the role `{}`, and {} gives it `{role}`",
                quote(id),
                message.role,
                out.word()
            );
            out.report(Finding::warning(Rule::AguiRoleChanged, text));
        }
        message
    }

    fn call(&mut self, piece: &Piece<'a>, out: &mut Translator) -> Draft {
        let is_known = self.calls.contains_key(&piece.id);
        let call = self
            .calls
            .entry(piece.id.clone())
            .or_insert_with(|| Call::new(String::new()));
        let draft = match piece.phase {
            Phase::Start => {
                if is_known {
                    out.report(Finding::warning(
                        Rule::AguiCallRepeated,
                        format!(
                            "{} starts the call {} a second time",
                            out.word(),
                            quote(&piece.id)
                        ),
                    ));
                }
                call.arguments.clear();
                self.turns
                    .unanswered
                    .extend((call.status == "running").then(|| piece.id.to_string()));
                let name = piece.json.get("toolCallName");
                Draft::new("tool.started", call.status)
                    .title(name.and_then(Json::as_str).as_deref())
                    .copy("toolName", name)
            }
            Phase::Content => {
                call.arguments.extend(piece.json.string("delta"));
                Draft::new("tool.args", call.status).copy("delta", piece.json.get("delta"))
            }
            Phase::End => {
                if !call.arguments.trim().is_empty()
                    && serde_json::from_str::<serde::de::IgnoredAny>(&call.arguments).is_err()
                {
                    let finding = Finding::warning(
                        Rule::AguiArgumentsNotJson,
                        format!(
                            "the arguments of the call {} are not JSON",
                            quote(&piece.id)
                        ),
                    );
                    out.report(finding.note(format!("They add up to {}.", quote(&call.arguments))));
                }
                Draft::new("tool.args", call.status).fact("input", call.arguments.as_str())
            }
        };
        draft.field("toolCallId", filled(&piece.id))
    }

    /// A `TOOL_CALL_RESULT`, or a tool message, which a snapshot may repeat.
    fn result(&mut self, json: Json<'a>, updates: bool, out: &mut Translator) {
        let is_event = json
            .string("type")
            .is_some_and(|name| name == "TOOL_CALL_RESULT");
        let (id, error) = (
            json.string("toolCallId").unwrap_or_default(),
            json.get("error").filter(|_| !is_event),
        );
        let (class, status) = if error.is_some() {
            ("tool.failed", "failed")
        } else {
            ("tool.result", "completed")
        };
        let output = json.get("content").map(text_of);
        match self.calls.get_mut(&id) {
            Some(call)
                if is_event || call.status != status || (updates && call.output != output) =>
            {
                // A corrected output is not a second result.
                let class = if is_event || call.status != status {
                    class
                } else {
                    "tool.progress"
                };
                self.turns.settle(&id, out);
                let draft = Draft::new(class, status)
                    .field("toolCallId", filled(&id))
                    .field("subagentId", json.string("subagentRunId").as_deref());
                out.emit(draft.fact("output", output.as_deref()).copy("error", error));
                (call.status, call.output) = (status, output);
            }
            None if is_event => out.report(Finding::warning(
                Rule::AguiResultForUnknownCall,
                format!(
                    "`TOOL_CALL_RESULT` names the call {}, which never started",
                    quote(&id)
                ),
            )),
            _ => {}
        }
    }

    /// Adds a message that is new. With `updates`, also changes a known one where it stands.
    fn merge(&mut self, json: Json<'a>, updates: bool, out: &mut Translator) {
        let Some((id, role)) = json.string("id").zip(json.string("role")) else {
            return;
        };
        match &*role {
            "tool" => return self.result(json, updates, out),
            "activity" => return self.activities.remember(id, json.get("content")),
            _ => {}
        }
        let (is_reasoning, text) = (
            role == "reasoning",
            json.get("content").map(text_of).unwrap_or_default(),
        );
        let message = self.message(is_reasoning, &id, Some(role), out);
        if !text.is_empty() && text != message.text && (updates || message.text.is_empty()) {
            let family = if is_reasoning { "reasoning" } else { "model" };
            let draft = match text.strip_prefix(&message.text).filter(|_| message.is_open) {
                Some(more) => Draft::new(format!("{family}.delta"), "running").fact("delta", more),
                None => Draft::new(format!("{family}.completed"), "completed")
                    .fact("text", text.as_str()),
            };
            out.emit(message.mark(&id, draft));
            message.text = text;
        }
        json.list("toolCalls")
            .for_each(|call| self.merge_call(call, updates, out));
    }

    fn merge_call(&mut self, json: Json<'a>, updates: bool, out: &mut Translator) {
        let Some(id) = json.first_filled(&["id"]) else {
            return;
        };
        let arguments = json
            .string("function.arguments")
            .unwrap_or_default()
            .into_owned();
        let draft = match self.calls.get_mut(&id) {
            None => {
                self.calls.insert(id.clone(), Call::new(arguments));
                let name = json.get("function.name");
                Draft::new("tool.started", "running")
                    .title(name.and_then(Json::as_str).as_deref())
                    .copy("toolName", name)
            }
            Some(call) if updates && !is_same_json(&call.arguments, &arguments) => {
                call.arguments = arguments;
                Draft::new("tool.args", call.status)
            }
            Some(_) => return,
        };
        out.emit(
            draft
                .field("toolCallId", &*id)
                .copy("input", json.get("function.arguments")),
        );
    }

    fn set_state(&mut self, state: Option<Json>, out: &mut Translator) {
        self.has_shared_state = true;
        out.emit(shared_state_patch(&[shared_state_operation(
            "add",
            "",
            state.map_or("{}", Json::text),
        )]));
    }

    fn patch_state(&mut self, json: Json, out: &mut Translator) {
        if !self.has_shared_state {
            self.set_state(None, out);
        }
        let rebased = |operation: Json| {
            let pointers = ["path", "from"].into_iter().filter_map(|key| {
                Some(format!(
                    r#""{key}":{}"#,
                    quoted(&format!("{SHARED_STATE}{}", operation.string(key)?))
                ))
            });
            let others = ["op", "value"]
                .into_iter()
                .filter_map(|key| Some(format!(r#""{key}":{}"#, operation.member(key)?.text())));
            format!(
                "{{{}}}",
                others.chain(pointers).collect::<Vec<_>>().join(",")
            )
        };
        let operations: Vec<_> = json
            .list("delta")
            .filter(|operation| {
                Operation::read(&SharedJson::standing_for(
                    *operation,
                    out.span_of(*operation),
                ))
                .is_ok()
            })
            .map(rebased)
            .collect();
        out.emit(shared_state_patch(&operations));
    }
}

impl Call {
    fn new(arguments: String) -> Self {
        Self {
            arguments,
            output: None,
            status: "running",
        }
    }
}

/// A server may write the same arguments again with other spacing.
fn is_same_json(first: &str, second: &str) -> bool {
    first == second
        || Json::parse(first)
            .zip(Json::parse(second))
            .is_some_and(|(a, b)| Value::from(a).equals(&b.into()))
}

impl Message<'_> {
    fn mark(&self, id: &str, draft: Draft) -> Draft {
        draft
            .in_turn(self.turn.clone())
            .fact("messageId", id)
            .fact("role", &*self.role)
    }
}
