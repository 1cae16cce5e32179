//! What AG-UI events mean.

use std::sync::Arc;

use super::{
    chunks::{Chunks, Fragment, Phase, StreamKind},
    history::{History, Listing},
    order::{Admission, RunOrder},
    runs::Runs,
    schema::{Schema, ShapeVerdict},
    snapshot::Snapshot,
    state::SharedState,
    whole::Merge,
    wire::EventType,
};
use crate::{
    finding::{Finding, Rule, Severity},
    json::{Members, RawJson},
    model::{Body, Content, Custom, Scope, SubagentChange, SubagentFacts, SubagentStep},
    protocol::{
        framing::{Document, Mark, MarkKind, empty_data},
        translator::{Translator, filled},
    },
    text::Text,
};

pub(crate) fn decode(documents: &[Document], out: &mut Translator) {
    out.fixture.large_output = Severity::Warning;
    let mut decoder = AgUiDecoder {
        schema: Schema::new(),
        chunks: Chunks::default(),
        fragments: Vec::new(),
        order: RunOrder::default(),
        runs: Runs::default(),
        history: History::default(),
        state: SharedState::default(),
    };
    for document in documents {
        decoder.document(document, out);
    }
    decoder.runs.unended.report(&decoder.history.calls, out);
}

struct AgUiDecoder<'a> {
    schema: Schema,
    chunks: Chunks<'a>,
    /// The fragments of the current event.
    fragments: Vec<Fragment<'a>>,
    order: RunOrder<'a>,
    runs: Runs<'a>,
    history: History<'a>,
    state: SharedState,
}

impl<'a> AgUiDecoder<'a> {
    fn document(&mut self, document: &'a Document, out: &mut Translator) {
        let marks = document.marks.iter();
        out.findings
            .extend(marks.filter_map(|mark| framing_finding(mark, document)));
        self.runs.begin_response(document.request.as_ref());
        self.chunks.begin_response();
        let mut has_known_event = false;
        let mut event = Members::of(RawJson::EMPTY_OBJECT);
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
            StreamKind::Text | StreamKind::Reasoning => self.history.messages.stream(fragment, out),
            StreamKind::Call => self.history.stream_call(fragment, &mut self.runs.turn, out),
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
    fn whole_event(&mut self, ty: EventType, event: RawJson<'a>, out: &mut Translator) {
        match ty {
            EventType::RunStarted => {
                self.runs
                    .start(event, &mut self.history, &mut self.state, out);
            }
            EventType::RunFinished => self.runs.finish(event, &self.history.calls, out),
            EventType::RunError => self.runs.fail(event, &self.history.calls, out),
            EventType::CallResult => self.history.result(event, &mut self.runs.turn, out),
            EventType::MessagesSnapshot => self.snapshot(event, out),
            EventType::StateSnapshot => {
                let state = event.member("snapshot").unwrap_or(RawJson::EMPTY_OBJECT);
                self.state.set(out.record().keep(state), out);
            }
            EventType::StateDelta => self.state.patch(out),
            EventType::ActivitySnapshot => self.history.set_activity(event, out),
            EventType::ActivityDelta => self.history.patch_activity(event, out),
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
                    .keep(event.member("value").unwrap_or(RawJson::NULL));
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

    fn snapshot(&mut self, event: RawJson<'a>, out: &mut Translator) {
        let listing = Listing::of(event, out.record());
        let snapshot = Snapshot {
            messages: &listing.messages,
            has_request: self.runs.has_request(),
        };
        snapshot.check(&mut self.history, out);
        let turn = &mut self.runs.turn;
        self.history.remove_unlisted(&listing, turn, out);
        self.history.merge(&listing, Merge::Update, turn, out);
    }
}

fn subagent(step: SubagentStep, event: RawJson, out: &mut Translator) {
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

fn framing_finding(mark: &Mark, document: &Document) -> Option<Finding> {
    match mark.kind {
        MarkKind::Done => {
            let message = "AG-UI has no `[DONE]` marker, and its client fails on one";
            Some(Finding::error(Rule::InvalidFrame, message).at(mark.span, "not JSON"))
        }
        MarkKind::EmptyData => Some(empty_data(mark.span)),
        MarkKind::CarriageReturn => {
            let message = "lines end in CR or CRLF, which the AG-UI client cannot read";
            // Saving a file may change its line ends, and a lone frame needs no splitting.
            let severity = if document.is_verbatim && document.records.len() > 1 {
                Severity::Error
            } else {
                Severity::Warning
            };
            Some(Finding::new(severity, Rule::AguiCrlfFraming, message).at(mark.span, "the first"))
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
