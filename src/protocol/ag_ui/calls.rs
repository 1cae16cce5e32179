//! Tool calls and their results, whether they are streamed or come in whole messages.

use std::{borrow::Cow, sync::Arc};

use foldhash::{HashMap, HashSet};
use indexmap::{IndexMap, IndexSet};

use super::{
    chunks::{Fragment, Phase},
    taken_back::TakenBack,
    whole::{Merge, WholeCall, WholeMessage, text_in},
};
use crate::{
    finding::{Finding, Rule},
    json::{RawJson, is_same_json},
    model::{Body, CallFacts, CallStep, Content, JoinedText, Scope, Status},
    protocol::{
        call_findings::{
            Invocation, has_no_arguments, report_missing_arguments, report_second_result,
        },
        translator::{Translator, filled, never_blank},
        turns::OpenTurn,
    },
    text::{Span, Text, is_blank, quote},
};

/// The calls of the conversation so far.
#[derive(Default)]
pub(super) struct KnownCalls<'a> {
    by_id: IndexMap<Cow<'a, str>, KnownCall, foldhash::fast::RandomState>,
    /// The ids of the calls that the current run has streamed.
    pub streamed: IndexSet<Cow<'a, str>>,
    /// The ids of the calls whose result a snapshot of the current run has removed.
    pub undone: IndexSet<Cow<'a, str>>,
    /// Where the current run has streamed the result of each.
    results: HashMap<Cow<'a, str>, Span>,
    taken_back: TakenBack<'a>,
    /// The scope of the last event about a call, which the next one often has too.
    last_scope: Arc<Scope>,
}

/// One call.
pub(super) struct KnownCall {
    pub name: Option<Text>,
    pub arguments: JoinedText,
    /// The id of the message that holds it, if that was given.
    pub parent: Option<Text>,
    pub streamed_at: Option<Span>,
    output: Option<Text>,
    status: Status,
    /// It has started again, so the next piece takes the place of its arguments.
    is_restarted: bool,
}

impl KnownCall {
    fn new() -> Self {
        Self {
            name: None,
            arguments: JoinedText::default(),
            parent: None,
            streamed_at: None,
            output: None,
            status: Status::Running,
            is_restarted: false,
        }
    }

    pub(super) fn is_running(&self) -> bool {
        self.status == Status::Running
    }

    pub(super) fn invocation(&self) -> Invocation {
        let name = self.name.as_deref().unwrap_or_default();
        Invocation::new(name, self.arguments.as_str())
    }
}

impl<'a> KnownCalls<'a> {
    pub(super) fn begin_run(&mut self) {
        self.streamed = IndexSet::new();
        self.undone = IndexSet::new();
        self.results = HashMap::default();
    }

    pub(super) fn get(&self, id: &str) -> Option<&KnownCall> {
        self.by_id.get(id)
    }

    pub(super) fn is_running(&self, id: &str) -> bool {
        self.get(id).is_some_and(KnownCall::is_running)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (&Cow<'a, str>, &KnownCall)> {
        self.by_id.iter()
    }

    pub(super) fn stream(
        &mut self,
        fragment: &Fragment<'a>,
        turn: &mut OpenTurn,
        out: &mut Translator,
    ) {
        let id = &fragment.id;
        let scope = self.scope(id, fragment.agent.as_deref(), out);
        let call = match self.by_id.get_mut(id) {
            Some(call) if fragment.phase == Phase::Start => {
                let message = format!("{} starts the call {} a second time", out.word(), quote(id));
                out.report(Finding::warning(Rule::AguiCallRepeated, message));
                call.is_restarted = true;
                self.results.remove(id);
                call
            }
            Some(call) => call,
            None if self.taken_back.swallows(fragment, out) => return,
            None => self.by_id.entry(id.clone()).or_insert_with(KnownCall::new),
        };
        let body = match fragment.phase {
            Phase::Start => {
                let parent = fragment.event.string("parentMessageId").map(Text::from);
                call.name = fragment.event.string("toolCallName").map(Text::from);
                if !call.is_restarted {
                    call.parent = parent.as_deref().and_then(filled);
                    call.streamed_at = Some(out.span());
                }
                if call.is_running() {
                    turn.await_result(id);
                    self.streamed.insert(id.clone());
                }
                let facts = CallFacts {
                    name: call.name.clone(),
                    parent_message: parent,
                    ..CallFacts::default()
                };
                Body::call(CallStep::Started, facts)
            }
            Phase::Content => {
                if std::mem::take(&mut call.is_restarted) {
                    call.arguments.replace("");
                }
                let delta = fragment.piece(out);
                call.arguments.append(&delta);
                Body::arguments_delta(delta)
            }
            Phase::End => {
                check_arguments(id, call.arguments.as_str(), out);
                Body::call(CallStep::Arguments, with_input(call.arguments.as_str()))
            }
        };
        let event = out.emit_in(scope, body.of_tool(call.name.as_ref()));
        // A result may come before the arguments end, and they do not undo it.
        event.set_status(call.status.clone());
        if fragment.phase == Phase::Start {
            event.set_title(call.name.as_deref());
        }
    }

    /// A `TOOL_CALL_RESULT`, which cannot say that the call failed.
    pub(super) fn result(&mut self, event: RawJson<'a>, turn: &mut OpenTurn, out: &mut Translator) {
        let id = event.string("toolCallId").unwrap_or_default();
        if let Some(call) = self.by_id.get(&*id) {
            if let Some(first) = self.results.insert(id.clone(), out.span())
                && !call.is_running()
            {
                report_second_result(Rule::ToolResultWithoutStart, &id, first, out);
            }
            self.finish(event, CallStep::Succeeded, Status::Completed, turn, out);
            return;
        }
        let why = if self.taken_back.contains(&id) {
            "a snapshot has removed"
        } else {
            "never started"
        };
        let message = format!(
            "`TOOL_CALL_RESULT` names the call {}, which {why}",
            quote(&id)
        );
        out.report(Finding::warning(Rule::AguiResultForUnknownCall, message));
    }

    /// A tool message, which may repeat a result that is already known.
    pub(super) fn merge_result(
        &mut self,
        message: &WholeMessage,
        merge: Merge,
        turn: &mut OpenTurn,
        out: &mut Translator,
    ) {
        let Some(call) = message.answered_call().and_then(|id| self.get(&id)) else {
            return;
        };
        if merge == Merge::AddNew && !call.is_running() {
            return;
        }
        let (step, status) = match message.json.get("error") {
            Some(_) => (CallStep::Failed, Status::Failed),
            None => (CallStep::Succeeded, Status::Completed),
        };
        if call.status != status {
            self.finish(message.json, step, status, turn, out);
        } else if call.output.as_deref() != Some(&message.text()) {
            // A corrected output is not a second result.
            self.finish(message.json, CallStep::Progress, status, turn, out);
        }
    }

    /// One of the `toolCalls` of the assistant's message with the id `parent`.
    pub(super) fn merge(
        &mut self,
        whole: WholeCall<'a>,
        parent: &str,
        merge: Merge,
        out: &mut Translator,
    ) {
        let step = match self.by_id.get_mut(&whole.id) {
            Some(_) if merge == Merge::AddNew => return,
            Some(call) => {
                call.parent = Some(parent.into());
                if call.name.as_deref() == Some(&whole.name)
                    && is_same_json(call.arguments.as_str(), &whole.arguments)
                {
                    return;
                }
                if let Some(start) = call.streamed_at
                    && has_no_arguments(call.arguments.as_str())
                    && !has_no_arguments(&whole.arguments)
                {
                    let sign = format!("the snapshot has {}", quote(&whole.arguments));
                    report_missing_arguments(&whole.id, &sign, start, out);
                }
                CallStep::Arguments
            }
            None => CallStep::Started,
        };
        let scope = self.scope(&whole.id, None, out);
        let call = self.by_id.entry(whole.id).or_insert_with(KnownCall::new);
        call.name = Some(whole.name.into());
        call.parent = Some(parent.into());
        call.arguments.replace(&whole.arguments);
        let facts = CallFacts {
            name: call.name.clone(),
            parent_message: call.parent.clone(),
            ..with_input(&whole.arguments)
        };
        let event = out.emit_in(scope, Body::call(step, facts));
        event.set_status(call.status.clone());
        if step == CallStep::Started {
            event.set_title(call.name.as_deref());
        }
    }

    /// Takes back each call that a snapshot does not list. One that is listed without its result
    /// is taken back too, and the snapshot then starts it anew.
    pub(super) fn remove_unlisted(
        &mut self,
        snapshot: &[WholeMessage<'a>],
        turn: &mut OpenTurn,
        out: &mut Translator,
    ) {
        let calls = snapshot.iter().flat_map(WholeMessage::calls);
        let listed: HashSet<_> = calls.map(|call| call.id).collect();
        let answered: HashSet<_> = snapshot
            .iter()
            .filter_map(WholeMessage::answered_call)
            .collect();
        let mut removed = Vec::new();
        for (id, call) in &self.by_id {
            if !listed.contains(id) {
                removed.push(id.clone());
            } else if !call.is_running() && !answered.contains(id) {
                removed.push(id.clone());
                self.undone.insert(id.clone());
            }
        }
        for id in removed {
            self.by_id.swap_remove(&id);
            turn.settle(&id, out);
            out.emit(Body::CallTakenBack(never_blank(&id)));
            self.taken_back.add(id, out);
        }
    }

    fn finish(
        &mut self,
        result: RawJson,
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
        call.output = Some(text_in(result).into());
        let error = match status {
            Status::Failed => result.get("error").map(|error| out.record().keep(error)),
            _ => None,
        };
        let facts = CallFacts {
            output: call.output.clone().map(Content::Text),
            name: call.name.clone(),
            error: error.map(Content::of),
            ..CallFacts::default()
        };
        call.status = status.clone();
        let event = out.emit_in(scope, Body::call(step, facts));
        event.set_status(status);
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

fn with_input(arguments: &str) -> CallFacts {
    CallFacts {
        input: Some(Content::Text(arguments.into())),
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
