//! The order rules. The client stops at the first breach; we carry on as if it had been put right,
//! so that one fault gives one finding.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

use super::{Kind, Phase, Piece};
use crate::{
    finding::{Finding, Rule},
    input::translate::Translator,
    json::Json,
    text::{Span, quote},
};

type Agent<'a> = Option<Cow<'a, str>>;
/// Only steps have the agent in their key: each subagent has its own step names.
type Key<'a> = (Kind, Cow<'a, str>, Agent<'a>);

#[derive(Default)]
pub(super) struct Order<'a> {
    run: Run,
    open: HashMap<Key<'a>, (Span, Agent<'a>)>,
    /// The subagents of this run, with the start of each that is active.
    subagents: HashMap<Cow<'a, str>, Option<Span>>,
    /// What a finding has already been made about.
    excused: HashSet<Key<'a>>,
    /// After a fault, what is left open is probably its consequence.
    has_fault: bool,
    /// An event could not be read, so anything may have been opened or closed.
    is_lost: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Run {
    #[default]
    NotStarted,
    Active,
    /// Its start is missing, and that has been reported.
    Assumed,
    Finished(Span),
    Failed(Span),
}

impl<'a> Order<'a> {
    pub(super) fn lose_track(&mut self, name: &str) {
        self.is_lost = true;
        self.run = if name.starts_with("RUN_") || name.is_empty() {
            Run::Assumed
        } else {
            self.run
        };
    }

    /// Whether the event should be mapped.
    pub(super) fn run_event(&mut self, name: &str, out: &mut Translator) -> bool {
        let word = out.word();
        let finding = match (self.run, name) {
            (Run::Active, "RUN_STARTED") => Finding::error(
                Rule::AguiRunAlreadyActive,
                "`RUN_STARTED` comes while a run is still active",
            ),
            (Run::Active | Run::Assumed, _)
            | (_, "RUN_STARTED")
            | (Run::NotStarted | Run::Finished(_), "RUN_ERROR") => return true,
            (Run::NotStarted, _) => Finding::error(
                Rule::AguiRunNotStarted,
                format!("the stream begins with {word}, not with `RUN_STARTED`"),
            ),
            (Run::Finished(end) | Run::Failed(end), _) => {
                let finding = Finding::error(
                    Rule::AguiEventAfterRun,
                    format!("{word} comes after the run has ended"),
                );
                finding.at(out.span(), "too late").at(end, "it ended here")
            }
        };
        let is_second_ending =
            self.run != Run::NotStarted && matches!(name, "RUN_FINISHED" | "RUN_ERROR");
        self.fault(finding, out);
        (self.run, self.is_lost) = (Run::Assumed, true);
        !is_second_ending
    }

    /// Whether the piece should be mapped.
    pub(super) fn piece(&mut self, piece: &Piece<'a>, out: &mut Translator) -> bool {
        let key = (
            piece.kind,
            piece.id.clone(),
            piece.agent.clone().filter(|_| piece.kind == Kind::Step),
        );
        let subject = || {
            format!(
                "{} names the {} {}",
                out.word(),
                noun(piece.kind),
                quote(&piece.id)
            )
        };
        let wrong_agent = |(opened, owner): &(Span, Agent)| {
            let finding = || {
                Finding::error(
                    Rule::AguiWrongSubagent,
                    format!("{}, which another agent opened", subject()),
                )
            };
            (piece.agent.is_some() && piece.agent != *owner)
                .then(|| finding().at(out.span(), "here").at(*opened, "opened here"))
        };
        let finding = match (piece.phase, self.open.get(&key)) {
            (Phase::Start, Some((opened, _))) => Some(
                Finding::error(
                    Rule::AguiAlreadyOpen,
                    format!("{}, which is already open", subject()),
                )
                .at(out.span(), "opened again")
                .at(*opened, "opened here"),
            ),
            (Phase::Start, None) => self.twin(piece).and_then(wrong_agent),
            (_, None) => Some(Finding::error(
                Rule::AguiNotOpen,
                format!("{}, which is not open", subject()),
            )),
            (_, Some(opener)) => wrong_agent(opener),
        };
        let is_repeat = piece.phase == Phase::Start && self.open.contains_key(&key);
        if let Some(finding) = finding.filter(|_| self.excused.insert(key.clone())) {
            self.fault(finding, out);
        }
        match piece.phase {
            Phase::Start => drop(
                self.open
                    .entry(key)
                    .or_insert((out.span(), piece.agent.clone())),
            ),
            Phase::End => drop(self.open.remove(&key)),
            Phase::Content => {}
        }
        !is_repeat
    }

    pub(super) fn other_event(&mut self, name: &str, json: Json<'a>, out: &mut Translator) {
        match name {
            // A second start may be a stray one, in which case the run's messages go on.
            "RUN_STARTED" => {
                *self = Self {
                    run: Run::Active,
                    is_lost: self.run == Run::Assumed && !self.open.is_empty(),
                    ..Self::default()
                }
            }
            "RUN_ERROR" => {
                *self = Self {
                    run: Run::Failed(out.span()),
                    ..Self::default()
                }
            }
            "RUN_FINISHED" => {
                let unclosed = self.first_open().filter(|_| !self.has_fault);
                if let Some((opened, what)) = unclosed {
                    let finding = Finding::error(
                        Rule::AguiOpenAtRunEnd,
                        format!("`RUN_FINISHED` comes while {what} is still open"),
                    );
                    self.fault(
                        finding
                            .at(out.span(), "the run ends here")
                            .at(opened, "opened here"),
                        out,
                    );
                }
                // If the run ended too early, what it left open still follows, and is the same fault.
                *self = Self {
                    run: Run::Finished(out.span()),
                    is_lost: !self.open.is_empty(),
                    ..Self::default()
                };
            }
            "SUBAGENT_STARTED" | "SUBAGENT_FINISHED" | "SUBAGENT_ERROR" => {
                self.subagent(name == "SUBAGENT_STARTED", json, out)
            }
            _ => {}
        }
    }

    pub(super) fn end_of_response(&mut self, out: &mut Translator) {
        if self.run == Run::Active {
            let finding = Finding::error(
                Rule::StreamCutOff,
                "the stream stops with no `RUN_FINISHED` or `RUN_ERROR`",
            )
            .at(out.span(), "its last event");
            out.report(
                self.first_open()
                    .into_iter()
                    .fold(finding, |finding, (_, what)| {
                        finding.note(format!("Still open: {what}."))
                    }),
            );
        }
        *self = Self::default();
    }

    /// A reasoning span and a reasoning message with one id have one owner.
    fn twin(&self, piece: &Piece<'a>) -> Option<&(Span, Agent<'a>)> {
        let kind = match piece.kind {
            Kind::Reasoning => Kind::ReasoningSpan,
            Kind::ReasoningSpan => Kind::Reasoning,
            _ => return None,
        };
        self.open.get(&(kind, piece.id.clone(), None))
    }

    fn subagent(&mut self, is_start: bool, json: Json<'a>, out: &mut Translator) {
        let id = json.string("subagentRunId").unwrap_or_default();
        let orphan = json
            .string("parentSubagentRunId")
            .filter(|parent| is_start && !self.subagents.contains_key(parent));
        let subject = format!("{} names the subagent {}", out.word(), quote(&id));
        let finding = match (
            is_start,
            self.subagents.insert(id, is_start.then(|| out.span())),
            orphan,
        ) {
            (true, Some(_), _) => Finding::error(
                Rule::AguiAlreadyOpen,
                format!("{subject}, which has already started in this run"),
            ),
            (true, None, Some(parent)) => Finding::error(
                Rule::AguiWrongSubagent,
                format!("{subject}, whose parent {} has not started", quote(&parent)),
            ),
            (false, None | Some(None), _) => {
                Finding::error(Rule::AguiNotOpen, format!("{subject}, which is not active"))
            }
            _ => return,
        };
        self.fault(finding, out);
    }

    fn first_open(&self) -> Option<(Span, String)> {
        let pieces = self
            .open
            .iter()
            .map(|((kind, id, _), (span, _))| (*span, noun(*kind), id));
        let subagents = self
            .subagents
            .iter()
            .filter_map(|(id, start)| Some(((*start)?, "subagent", id)));
        pieces
            .chain(subagents)
            .min()
            .map(|(span, noun, id)| (span, format!("the {noun} {}", quote(id))))
    }

    fn fault(&mut self, finding: Finding, out: &mut Translator) {
        if !self.is_lost {
            out.report(finding);
        }
        self.has_fault = true;
    }
}

fn noun(kind: Kind) -> &'static str {
    match kind {
        Kind::Text => "message",
        Kind::Call => "tool call",
        Kind::Reasoning => "reasoning message",
        Kind::ReasoningSpan => "reasoning span",
        Kind::Step => "step",
    }
}
