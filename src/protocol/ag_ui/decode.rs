//! What AG-UI events mean.

use std::sync::Arc;

use super::{
    activities::Activities,
    calls::KnownCalls,
    chunks::{Chunks, Fragment, Phase, StreamKind},
    messages::{KnownMessages, Merge},
    order::{Admission, RunOrder},
    schema::{Schema, ShapeVerdict},
    wire::EventType,
};
use crate::{
    finding::{Finding, Rule, Severity},
    json::{Action, Json, Members, Operation},
    model::{
        Body, Content, Custom, Ending, PatchPurpose, Scope, SubagentChange, SubagentFacts,
        SubagentStep, TextKind,
    },
    protocol::{
        framing::{Document, Mark, MarkKind, empty_data},
        shared_state,
        translator::{Translator, filled, text_of},
        turns::OpenTurn,
    },
    text::{Text, quote},
};

pub(crate) fn decode(documents: &[Document], out: &mut Translator) {
    out.fixture.large_output = Severity::Warning;
    let mut decoder = AgUiDecoder {
        schema: Schema::new(),
        chunks: Chunks::default(),
        fragments: Vec::new(),
        order: RunOrder::default(),
        turn: OpenTurn::default(),
        messages: KnownMessages::default(),
        calls: KnownCalls::default(),
        activities: Activities::default(),
        has_shared_state: false,
    };
    for document in documents {
        decoder.document(document, out);
    }
}

struct AgUiDecoder<'a> {
    schema: Schema,
    chunks: Chunks<'a>,
    /// Those of the current event.
    fragments: Vec<Fragment<'a>>,
    order: RunOrder<'a>,
    turn: OpenTurn,
    messages: KnownMessages<'a>,
    calls: KnownCalls<'a>,
    activities: Activities,
    has_shared_state: bool,
}

impl<'a> AgUiDecoder<'a> {
    fn document(&mut self, document: &'a Document, out: &mut Translator) {
        out.findings
            .extend(document.marks.iter().filter_map(framing_finding));
        self.chunks = Chunks::default();
        let mut has_known_event = false;
        let mut event = Members::of(Json::EMPTY_OBJECT);
        for record in &document.records {
            event.read(record.json());
            let name = event.string("type");
            out.begin(record, name.as_deref().unwrap_or_default());
            if let Some(time) = event.get("timestamp") {
                out.set_time(time);
            }
            let verdict = self.schema.check(name.as_deref(), &event, out);
            has_known_event |= !matches!(verdict, ShapeVerdict::Unknown);
            match verdict {
                ShapeVerdict::Sound(ty) => self.sound_event(ty, &event, out),
                ShapeVerdict::Broken(ty) => self.order.lose_track(ty),
                ShapeVerdict::Unknown => {}
            }
            out.ensure_event();
        }
        if !has_known_event && let Some(first) = document.records.first() {
            let finding = Finding::error(Rule::EmptyStream, "the stream has no AG-UI event");
            out.findings
                .push(finding.at(first.span(), "nothing from here on is one"));
        }
        if !document.is_broken {
            self.order.end_of_response(out);
        }
    }

    fn sound_event(&mut self, ty: EventType, event: &Members<'a>, out: &mut Translator) {
        let admission = self.order.before_event(ty, out);
        let mut fragments = std::mem::take(&mut self.fragments);
        if let Err(problem) = self.chunks.expand(ty, event, &mut fragments) {
            self.schema
                .events
                .refuse(format!("{} {problem}", out.word()), event.object(), out);
            self.order.lose_track(Some(ty));
        }
        for fragment in fragments.drain(..) {
            if self.order.fragment(&fragment, out) == Admission::Admitted {
                self.fragment(&fragment, out);
            }
        }
        self.fragments = fragments;
        self.order.after_event(ty, event, out);
        if admission == Admission::Admitted {
            self.whole_event(ty, event.object(), out);
        }
    }

    fn fragment(&mut self, fragment: &Fragment<'a>, out: &mut Translator) {
        let agent = fragment.agent.as_deref();
        match fragment.stream {
            StreamKind::Text => self.messages.stream(TextKind::Speech, fragment, out),
            StreamKind::Reasoning => self.messages.stream(TextKind::Reasoning, fragment, out),
            StreamKind::Call => self.calls.stream(fragment, &mut self.turn, out),
            StreamKind::Step => {
                let name = Some(Text::from(&*fragment.id));
                let body = match fragment.phase {
                    Phase::Start => Body::StepStarted(name),
                    _ => Body::StepFinished(name),
                };
                out.emit_in(scope_of_agent(agent, out), body)
                    .set_detail(Some(&fragment.id));
            }
            StreamKind::ReasoningSpan => {
                out.emit_in(scope_of_agent(agent, out), Body::Note);
            }
        }
    }

    /// What an event means beside its fragments.
    fn whole_event(&mut self, ty: EventType, event: Json<'a>, out: &mut Translator) {
        match ty {
            EventType::RunStarted => self.start_run(event, out),
            EventType::RunFinished => self.finish_run(event, out),
            EventType::RunError => {
                if !self.turn.is_open() {
                    self.turn.start(out);
                }
                self.turn
                    .end(Ending::Failed, event.string("message").as_deref(), out);
            }
            EventType::CallResult => self.calls.result(event, &mut self.turn, out),
            EventType::MessagesSnapshot => {
                for message in event.list("messages") {
                    self.merge(message, Merge::Update, out);
                }
            }
            EventType::StateSnapshot => {
                self.set_state(event.member("snapshot").unwrap_or(Json::EMPTY_OBJECT), out);
            }
            EventType::StateDelta => self.patch_state(out),
            EventType::ActivitySnapshot | EventType::ActivityDelta => {
                self.activities.apply(event, out);
            }
            EventType::SubagentStarted => subagent(SubagentStep::Started, event, out),
            EventType::SubagentFinished => match event.string("outcome.type").as_deref() {
                Some("suspended") => subagent(SubagentStep::Suspended, event, out),
                _ => subagent(SubagentStep::Completed, event, out),
            },
            EventType::SubagentError => subagent(SubagentStep::Failed, event, out),
            EventType::Custom => {
                let name = Text::from(event.string("name").unwrap_or_default());
                let value = out
                    .record()
                    .keep(event.member("value").unwrap_or(Json::NULL));
                let custom = Custom {
                    name: name.clone(),
                    value,
                };
                out.emit(Body::Custom(Box::new(custom)))
                    .set_title(Some(&name));
            }
            _ => {}
        }
    }

    fn start_run(&mut self, event: Json<'a>, out: &mut Translator) {
        out.set_thread(event.string("threadId").as_deref());
        out.set_response(event.string("runId").as_deref());
        let answers: foldhash::HashMap<_, _> = event
            .list("input.resume")
            .filter_map(|answer| Some((answer.string("interruptId")?, answer)))
            .collect();
        if self.turn.is_open()
            && event.get("input").is_some()
            && let Some(id) = self.turn.requests().find(|id| !answers.contains_key(*id))
        {
            let message = format!(
                "the run's `input.resume` does not answer the interrupt {}",
                quote(id)
            );
            out.report(Finding::warning(Rule::AguiInterruptUnanswered, message));
        }
        self.turn
            .begin_response(|id| decision(*answers.get(id)?), out);
        for message in event.list("input.messages") {
            self.merge(message, Merge::AddNew, out);
        }
        // A client that has no state sends an empty object, which says nothing.
        if let Some(state) = event.get("input.state") {
            let has_members = state.members().next().is_some();
            if has_members || (!state.is_object() && !self.has_shared_state) {
                self.set_state(state, out);
            }
        }
    }

    fn finish_run(&mut self, event: Json, out: &mut Translator) {
        match event.string("outcome.type").as_deref() {
            Some("cancelled") => {
                self.turn.end(Ending::Canceled, None, out);
                return;
            }
            Some("interrupt") => {
                for interrupt in event.list("outcome.interrupts") {
                    let id = interrupt.string("id").unwrap_or_default();
                    let call = interrupt.first_filled(&["toolCallId"]);
                    let question = interrupt.first_filled(&["message", "reason"]);
                    self.turn
                        .ask(&id, call.as_deref(), question.as_deref(), out);
                }
            }
            _ => {}
        }
        for call in event
            .list("outcome.pendingToolCallIds")
            .filter_map(Json::as_str)
        {
            if self.calls.is_running(&call) {
                self.turn.await_result(&call);
            }
        }
        self.turn.end_response(out);
    }

    /// One message of a snapshot, or of a run's input.
    fn merge(&mut self, message: Json<'a>, merge: Merge, out: &mut Translator) {
        let (Some(id), Some(role)) = (message.string("id"), message.string("role")) else {
            return;
        };
        match &*role {
            "tool" => self.calls.merge_result(message, merge, &mut self.turn, out),
            "activity" => self.activities.remember(&id, message, out),
            role => {
                let text = message.get("content").map(text_of).unwrap_or_default();
                self.messages.merge(id.clone(), role, &text, merge, out);
                for call in message.list("toolCalls") {
                    self.calls.merge(call, &id, merge, out);
                }
            }
        }
    }

    fn set_state(&mut self, state: Json, out: &mut Translator) {
        self.has_shared_state = true;
        let add = shared_state::operation(Action::Add(out.record().keep(state)), &[], out.span());
        out.emit(Body::state_patch(vec![add], PatchPurpose::Sent));
    }

    fn patch_state(&mut self, out: &mut Translator) {
        if !self.has_shared_state {
            self.has_shared_state = true;
            let add = shared_state::add_empty(Json::EMPTY_OBJECT, &[], out.span());
            out.emit(Body::state_patch(vec![add], PatchPurpose::Assumed));
        }
        // The client drops an operation that it does not know.
        let known = out
            .record()
            .list("delta")
            .filter_map(|it| Operation::read(&it).ok());
        let operations = known.map(shared_state::from_root).collect();
        out.emit(Body::state_patch(operations, PatchPurpose::Sent));
    }
}

fn subagent(step: SubagentStep, event: Json, out: &mut Translator) {
    let text = |key| event.string(key).map(Text::from);
    let facts = match step {
        SubagentStep::Started => SubagentFacts {
            name: text("name"),
            prompt: text("description"),
            parent: text("parentSubagentRunId"),
            summary: None,
        },
        SubagentStep::Completed => SubagentFacts {
            summary: out.record().get("result").map(Content::of),
            ..SubagentFacts::default()
        },
        SubagentStep::Suspended | SubagentStep::Failed => SubagentFacts::default(),
    };
    let title = facts.name.clone();
    let scope = scope_of_agent(text("subagentRunId").as_deref(), out);
    let emitted = out.emit_in(
        scope,
        Body::Subagent(Box::new(SubagentChange { step, facts })),
    );
    emitted.set_title(title.as_deref());
    if step == SubagentStep::Failed {
        emitted.set_detail(text("message").as_deref());
    }
}

fn scope_of_agent(agent: Option<&str>, out: &Translator) -> Arc<Scope> {
    out.scope_with(|scope| scope.subagent = agent.and_then(filled))
}

/// What an entry of `input.resume` decides.
fn decision(answer: Json) -> Option<&'static str> {
    match answer.get("payload.approved").and_then(Json::as_bool) {
        Some(true) => Some("approve"),
        Some(false) => Some("reject"),
        None if answer.string("status").is_some_and(|it| it == "cancelled") => Some("cancel"),
        None => None,
    }
}

fn framing_finding(mark: &Mark) -> Option<Finding> {
    match mark.kind {
        MarkKind::Done => {
            let message = "AG-UI has no `[DONE]` marker, and its client fails on one";
            Some(Finding::error(Rule::InvalidFrame, message).at(mark.span, "not JSON"))
        }
        MarkKind::EmptyData => Some(empty_data(mark.span)),
        MarkKind::CarriageReturn => {
            let message = "lines end in CR or CRLF, which the AG-UI client cannot read";
            Some(Finding::warning(Rule::AguiCrlfFraming, message).at(mark.span, "the first"))
        }
        MarkKind::NoFinalBlankLine => None,
    }
}

#[cfg(test)]
mod tests {
    use crate::tests::check_decoding;

    const START: &str = r#"{"type": "RUN_STARTED", "threadId": "t", "runId": "r"}"#;
    const FINISH: &str = r#"{"type": "RUN_FINISHED", "threadId": "t", "runId": "r"}"#;

    #[test]
    fn a_chunk_stands_for_a_start_contents_and_an_end() {
        check_decoding(
            &[
                START,
                r#"{"type": "TEXT_MESSAGE_CHUNK", "messageId": "m", "delta": "a"}"#,
                r#"{"type": "TEXT_MESSAGE_CHUNK", "delta": "b"}"#,
                FINISH,
            ],
            &[
                "e1 turn.started",
                "e2.1 model.delta m ``",
                "e2 model.delta m `a`",
                "e3 model.delta m `b`",
                "e4.1 model.completed m",
                "e4 turn.completed",
            ],
        );
    }

    #[test]
    fn a_call_with_no_result_leaves_the_turn_waiting_for_the_next_run() {
        check_decoding(
            &[
                START,
                r#"{"type": "TOOL_CALL_CHUNK", "toolCallId": "c", "toolCallName": "f"}"#,
                FINISH,
                START,
                r#"{"type": "TOOL_CALL_RESULT", "messageId": "o", "toolCallId": "c", "content": ""}"#,
                FINISH,
            ],
            &[
                "e1 turn.started",
                "e2 tool.started c",
                "e3.1 tool.args c",
                "e3 run.status",
                "e4 run.status",
                "e5 tool.result c",
                "e6 turn.completed",
            ],
        );
    }

    #[test]
    fn one_fault_gives_one_finding() {
        let content = r#"{"type": "TEXT_MESSAGE_CONTENT", "messageId": "m", "delta": "a"}"#;
        check_decoding(
            &[START, content, content, FINISH],
            &[
                "e1 turn.started",
                "e2 model.delta m `a`",
                "e3 model.delta m `a`",
                "e4 turn.completed",
                "agui_not_open at e2",
            ],
        );
    }
}
