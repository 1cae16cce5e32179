//! The order rules. The client stops at the first breach; we carry on as if it had been put right,
//! so that one fault gives one finding.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

use super::{
    chunks::{Agent, Fragment, Phase, StreamKind},
    owners::Owners,
    wire::EventType,
};
use crate::{
    finding::{Finding, Rule},
    json::Members,
    protocol::translator::Translator,
    text::{Span, quote},
};

/// What is open in the current run.
#[derive(Default)]
pub(crate) struct RunOrder<'a> {
    run: RunState,
    open: HashMap<StreamKey<'a>, Span>,
    owners: Owners<'a>,
    /// The subagents of this run, with the start of each that is active.
    subagents: HashMap<Cow<'a, str>, Option<Span>>,
    /// What a finding has already been made about.
    excused: HashSet<StreamKey<'a>>,
    /// After a fault, what is left open is probably its consequence.
    has_fault: bool,
    /// An event could not be read, so anything may have been opened or closed.
    is_lost: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum RunState {
    #[default]
    NotStarted,
    Active,
    /// Its start is missing, and that has been reported.
    Assumed,
    Finished(Span),
    Failed(Span),
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct StreamKey<'a> {
    kind: StreamKind,
    id: Cow<'a, str>,
    /// Only for a step: each subagent has its own step names.
    agent: Agent<'a>,
}

/// Whether an event or fragment should become part of the conversation.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Admission {
    Admitted,
    /// It is a second start or ending, which would show twice.
    Repeat,
}

impl<'a> RunOrder<'a> {
    /// An event of this type, or of none, could not be read.
    pub(crate) fn lose_track(&mut self, ty: Option<EventType>) {
        self.is_lost = true;
        if ty.is_none_or(|ty| ty == EventType::RunStarted || ty.ends_a_run()) {
            self.run = RunState::Assumed;
        }
    }

    /// Checks that the event comes within a run.
    pub(crate) fn before_event(&mut self, ty: EventType, out: &mut Translator) -> Admission {
        let finding = match (self.run, ty) {
            (RunState::Active, EventType::RunStarted) => {
                let message = "`RUN_STARTED` comes while a run is still active";
                Finding::error(Rule::AguiRunAlreadyActive, message)
            }
            (RunState::Active | RunState::Assumed, _)
            | (_, EventType::RunStarted)
            | (RunState::NotStarted | RunState::Finished(_), EventType::RunError) => {
                return Admission::Admitted;
            }
            (RunState::NotStarted, _) => {
                let message = format!(
                    "the stream begins with {}, not with `RUN_STARTED`",
                    out.word()
                );
                Finding::error(Rule::AguiRunNotStarted, message)
            }
            (RunState::Finished(end) | RunState::Failed(end), _) => {
                let message = format!("{} comes after the run has ended", out.word());
                Finding::error(Rule::AguiEventAfterRun, message)
                    .at(out.span(), "too late")
                    .at(end, "it ended here")
            }
        };
        let is_second_ending = self.run != RunState::NotStarted && ty.ends_a_run();
        self.fault(finding, out);
        self.run = RunState::Assumed;
        self.is_lost = true;
        if is_second_ending {
            Admission::Repeat
        } else {
            Admission::Admitted
        }
    }

    /// Checks that the fragment opens what is closed, or goes on with what is open.
    pub(crate) fn fragment(&mut self, fragment: &Fragment<'a>, out: &mut Translator) -> Admission {
        let key = StreamKey {
            kind: fragment.stream,
            id: fragment.id.clone(),
            agent: match fragment.stream {
                StreamKind::Step => fragment.agent.clone(),
                _ => None,
            },
        };
        if let Some(finding) = self.breach(&key, fragment, out)
            && self.excused.insert(key.clone())
        {
            self.fault(finding, out);
        }
        match fragment.phase {
            Phase::Start if self.open.contains_key(&key) => return Admission::Repeat,
            Phase::Start => {
                self.open.insert(key, out.span());
            }
            Phase::Content => {}
            Phase::End => {
                self.open.remove(&key);
            }
        }
        Admission::Admitted
    }

    /// Follows runs and subagents, once the chunks that the event closes have been closed.
    pub(crate) fn after_event(&mut self, ty: EventType, event: &Members<'a>, out: &mut Translator) {
        match ty {
            EventType::RunStarted => {
                // A second start may be a stray one, in which case the run's messages go on.
                let is_lost = self.run == RunState::Assumed && !self.open.is_empty();
                *self = Self {
                    run: RunState::Active,
                    is_lost,
                    ..Self::default()
                };
            }
            EventType::RunError => {
                *self = Self {
                    run: RunState::Failed(out.span()),
                    ..Self::default()
                }
            }
            EventType::RunFinished => self.finish_run(out),
            EventType::SubagentStarted => self.start_subagent(event, out),
            EventType::SubagentFinished | EventType::SubagentError => self.end_subagent(event, out),
            _ => {}
        }
        if let Some(finding) = self.owners.event(ty, event, out) {
            self.fault(finding, out);
        }
    }

    pub(crate) fn end_of_response(&mut self, out: &mut Translator) {
        if self.run == RunState::Active {
            let message = "the stream stops with no `RUN_FINISHED` or `RUN_ERROR`";
            let mut finding =
                Finding::error(Rule::StreamCutOff, message).at(out.span(), "its last event");
            if let Some((_, what)) = self.first_open() {
                finding = finding.note(format!("Still open: {what}."));
            }
            out.report(finding);
        }
        *self = Self::default();
    }

    fn breach(
        &mut self,
        key: &StreamKey<'a>,
        fragment: &Fragment<'a>,
        out: &Translator,
    ) -> Option<Finding> {
        let error = |rule, why: &str| {
            let (noun, id) = (fragment.stream.noun(), quote(&fragment.id));
            Finding::error(
                rule,
                format!("{} names the {noun} {id}, which {why}", out.word()),
            )
        };
        match (fragment.phase, self.open.get(key)) {
            (Phase::Start, Some(opened)) => Some(
                error(Rule::AguiAlreadyOpen, "is already open")
                    .at(out.span(), "opened again")
                    .at(*opened, "opened here"),
            ),
            (Phase::Content | Phase::End, None) => Some(error(Rule::AguiNotOpen, "is not open")),
            _ => self.owners.fragment(fragment, out),
        }
    }

    fn finish_run(&mut self, out: &mut Translator) {
        if !self.has_fault
            && let Some((opened, what)) = self.first_open()
        {
            let message = format!("`RUN_FINISHED` comes while {what} is still open");
            let finding = Finding::error(Rule::AguiOpenAtRunEnd, message)
                .at(out.span(), "the run ends here")
                .at(opened, "opened here");
            self.fault(finding, out);
        }
        // If the run ended too early, what it left open still follows, and is the same fault.
        let is_lost = !self.open.is_empty();
        *self = Self {
            run: RunState::Finished(out.span()),
            is_lost,
            ..Self::default()
        };
    }

    fn start_subagent(&mut self, event: &Members<'a>, out: &mut Translator) {
        let id = event.string("subagentRunId").unwrap_or_default();
        let parent = event.string("parentSubagentRunId");
        let missing_parent = parent.filter(|parent| !self.subagents.contains_key(parent));
        let subject = format!("{} names the subagent {}", out.word(), quote(&id));
        if self.subagents.insert(id, Some(out.span())).is_some() {
            let message = format!("{subject}, which has already started in this run");
            self.fault(Finding::error(Rule::AguiAlreadyOpen, message), out);
        } else if let Some(parent) = missing_parent {
            let message = format!("{subject}, whose parent {} has not started", quote(&parent));
            self.fault(Finding::error(Rule::AguiWrongSubagent, message), out);
        }
    }

    fn end_subagent(&mut self, event: &Members<'a>, out: &mut Translator) {
        let id = event.string("subagentRunId").unwrap_or_default();
        let was_active = self.subagents.insert(id.clone(), None).flatten().is_some();
        if !was_active {
            let message = format!(
                "{} names the subagent {}, which is not active",
                out.word(),
                quote(&id)
            );
            self.fault(Finding::error(Rule::AguiNotOpen, message), out);
        }
    }

    /// Of all that is open, what was opened first: its place, and what to call it.
    fn first_open(&self) -> Option<(Span, String)> {
        let streams = self
            .open
            .iter()
            .map(|(key, opened)| (*opened, key.kind.noun(), &key.id));
        let subagents = self
            .subagents
            .iter()
            .filter_map(|(id, start)| Some(((*start)?, "subagent", id)));
        let (span, noun, id) = streams.chain(subagents).min()?;
        Some((span, format!("the {noun} {}", quote(id))))
    }

    fn fault(&mut self, finding: Finding, out: &mut Translator) {
        if !self.is_lost {
            out.report(finding);
        }
        self.has_fault = true;
    }
}
