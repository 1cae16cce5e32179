//! Tool calls and their results, whether they are streamed or come in a snapshot.

use std::{borrow::Cow, sync::Arc};

use super::{
    chunks::{Fragment, Phase},
    messages::Merge,
};
use crate::{
    finding::{Finding, Rule},
    json::{Json, is_same_json},
    model::{Body, CallFacts, CallStep, Content, JoinedText, Piece, Scope, Status},
    protocol::{
        translator::{Translator, filled, never_blank, text_of},
        turns::OpenTurn,
    },
    text::{Text, is_blank, quote},
};

/// The calls of the conversation so far.
#[derive(Default)]
pub(crate) struct KnownCalls<'a> {
    by_id: foldhash::HashMap<Cow<'a, str>, KnownCall>,
    /// The scope of the last event about a call, which the next one often has too.
    last_scope: Arc<Scope>,
}

struct KnownCall {
    name: Option<Text>,
    arguments: JoinedText,
    output: Option<Text>,
    status: Status,
}

impl KnownCall {
    fn new() -> Self {
        Self {
            name: None,
            arguments: JoinedText::default(),
            output: None,
            status: Status::Running,
        }
    }
}

impl<'a> KnownCalls<'a> {
    pub(crate) fn is_running(&self, id: &str) -> bool {
        self.by_id
            .get(id)
            .is_some_and(|call| call.status == Status::Running)
    }

    pub(crate) fn stream(
        &mut self,
        fragment: &Fragment<'a>,
        turn: &mut OpenTurn,
        out: &mut Translator,
    ) {
        let id = &fragment.id;
        let scope = self.scope(id, fragment.agent.as_deref(), out);
        if fragment.phase == Phase::Start && self.by_id.contains_key(id) {
            let message = format!("{} starts the call {} a second time", out.word(), quote(id));
            out.report(Finding::warning(Rule::AguiCallRepeated, message));
        }
        let call = self.by_id.entry(id.clone()).or_insert_with(KnownCall::new);
        let body = match fragment.phase {
            Phase::Start => {
                call.name = fragment.event.string("toolCallName").map(Text::from);
                call.arguments.replace("");
                if call.status == Status::Running {
                    turn.await_result(id);
                }
                let facts = CallFacts {
                    name: call.name.clone(),
                    parent_message: fragment.event.string("parentMessageId").map(Text::from),
                    ..CallFacts::default()
                };
                Body::call(CallStep::Started, facts)
            }
            Phase::Content => {
                let delta = fragment
                    .delta
                    .and_then(|delta| Piece::read(out.record(), delta));
                let delta = delta.unwrap_or_else(|| "".into());
                call.arguments.append(&delta);
                Body::arguments_delta(delta)
            }
            Phase::End => {
                check_arguments(id, call.arguments.as_str(), out);
                Body::call(
                    CallStep::Arguments,
                    with_input(Some(call.arguments.as_str())),
                )
            }
        };
        let event = out.emit_in(scope, body);
        // A result may come before the arguments end, and they do not undo it.
        event.status = call.status.clone();
        if fragment.phase == Phase::Start {
            event.set_title(call.name.as_deref());
        }
    }

    /// A `TOOL_CALL_RESULT`, which cannot say that the call failed.
    pub(crate) fn result(&mut self, event: Json, turn: &mut OpenTurn, out: &mut Translator) {
        let id = event.string("toolCallId").unwrap_or_default();
        if self.by_id.contains_key(&*id) {
            self.finish(event, CallStep::Succeeded, Status::Completed, turn, out);
        } else {
            let message = format!(
                "`TOOL_CALL_RESULT` names the call {}, which never started",
                quote(&id)
            );
            out.report(Finding::warning(Rule::AguiResultForUnknownCall, message));
        }
    }

    /// A tool message, which may repeat a result that is already known.
    pub(crate) fn merge_result(
        &mut self,
        message: Json,
        merge: Merge,
        turn: &mut OpenTurn,
        out: &mut Translator,
    ) {
        let id = message.string("toolCallId").unwrap_or_default();
        let Some(call) = self.by_id.get(&*id) else {
            return;
        };
        let (step, status) = match message.get("error") {
            Some(_) => (CallStep::Failed, Status::Failed),
            None => (CallStep::Succeeded, Status::Completed),
        };
        let output = message.get("content").map(text_of);
        if call.status != status {
            self.finish(message, step, status, turn, out);
        } else if merge == Merge::Update && call.output.as_deref() != output.as_deref() {
            // A corrected output is not a second result.
            self.finish(message, CallStep::Progress, status, turn, out);
        }
    }

    /// One of the `toolCalls` of the assistant's message with the id `parent`.
    pub(crate) fn merge(
        &mut self,
        json: Json<'a>,
        parent: &str,
        merge: Merge,
        out: &mut Translator,
    ) {
        let Some(id) = json.first_filled(&["id"]) else {
            return;
        };
        let given = json.string("function.arguments");
        let arguments = given.as_deref().unwrap_or_default();
        let mut facts = with_input(given.as_deref());
        let scope = self.scope(&id, None, out);
        if let Some(call) = self.by_id.get_mut(&id) {
            if merge == Merge::Update && !is_same_json(call.arguments.as_str(), arguments) {
                call.arguments.replace(arguments);
                out.emit_in(scope, Body::call(CallStep::Arguments, facts))
                    .status = call.status.clone();
            }
            return;
        }
        let mut call = KnownCall::new();
        call.name = json.string("function.name").map(Text::from);
        call.arguments.replace(arguments);
        facts.name.clone_from(&call.name);
        facts.parent_message = Some(parent.into());
        out.emit_in(scope, Body::call(CallStep::Started, facts))
            .set_title(call.name.as_deref());
        self.by_id.insert(id, call);
    }

    fn finish(
        &mut self,
        result: Json,
        step: CallStep,
        status: Status,
        turn: &mut OpenTurn,
        out: &mut Translator,
    ) {
        let id = result.string("toolCallId").unwrap_or_default();
        turn.settle(&id, out);
        let scope = self.scope(&id, result.string("subagentRunId").as_deref(), out);
        let Some(call) = self.by_id.get_mut(&*id) else {
            return;
        };
        call.output = result.get("content").map(|content| text_of(content).into());
        let error = match status {
            Status::Failed => result.get("error").map(|error| out.record().keep(error)),
            _ => None,
        };
        let facts = CallFacts {
            output: call.output.clone().map(Content::Text),
            error: error.map(Content::of),
            ..CallFacts::default()
        };
        call.status = status.clone();
        let event = out.emit_in(scope, Body::call(step, facts));
        event.status = status;
        event.set_title(call.name.as_deref());
    }

    fn scope(&mut self, id: &str, agent: Option<&str>, out: &Translator) -> Arc<Scope> {
        let scope = Scope {
            call: Some(never_blank(id)),
            subagent: agent.and_then(filled),
            ..out.scope().clone()
        };
        if *self.last_scope != scope {
            self.last_scope = Arc::new(scope);
        }
        self.last_scope.clone()
    }
}

fn with_input(arguments: Option<&str>) -> CallFacts {
    CallFacts {
        input: arguments.map(|text| Content::Text(text.into())),
        ..CallFacts::default()
    }
}

fn check_arguments(id: &str, arguments: &str, out: &mut Translator) {
    if !is_blank(arguments) && serde_json::from_str::<serde::de::IgnoredAny>(arguments).is_err() {
        let message = format!("the arguments of the call {} are not JSON", quote(id));
        let finding = Finding::warning(Rule::AguiArgumentsNotJson, message);
        out.report(finding.note(format!("They add up to {}.", quote(arguments))));
    }
}
