//! The start and the end of a run, and what one run leaves to the next.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

use super::{
    breaches,
    calls::KnownCalls,
    history::{History, Listing},
    state::SharedState,
    unended::UnendedCalls,
    whole::Merge,
};
use crate::{
    finding::{Finding, Rule},
    json::{RawJson, SharedJson},
    model::Ending,
    protocol::{translator::Translator, turns::OpenTurn},
    text::{Span, quote},
};

/// The runs of a conversation.
#[derive(Default)]
pub(super) struct Runs<'a> {
    pub turn: OpenTurn,
    /// The `RunAgentInput` of the current response, if the capture has it.
    request: Option<&'a SharedJson>,
    /// A response may hold several runs, and its request is that of the first.
    has_read_request: bool,
    /// The start of the run that is under way, unless it is missing or could not be read.
    start: Option<Start<'a>>,
    /// The start of the last run, if it ended with an interrupt.
    interrupted: Option<Start<'a>>,
    /// The ids of the interrupts that earlier runs have raised. `None` until a run has begun.
    raised: Option<HashSet<String>>,
    pub unended: UnendedCalls<'a>,
}

/// A `RUN_STARTED`.
struct Start<'a> {
    event: RawJson<'a>,
    span: Span,
    /// The request that it answers.
    request: Option<RawJson<'a>>,
}

impl<'a> Start<'a> {
    /// The request, or else the copy of it that the event echoes.
    fn input(&self) -> Option<RawJson<'a>> {
        self.request.or(self.event.get("input"))
    }
}

impl<'a> Runs<'a> {
    /// A request that is no `RunAgentInput` says nothing.
    pub(super) fn begin_response(&mut self, request: Option<&'a SharedJson>) {
        self.request = request.filter(|it| it.json().get("messages").is_some_and(RawJson::is_list));
        self.has_read_request = false;
    }

    pub(super) fn has_request(&self) -> bool {
        self.request.is_some()
    }

    pub(super) fn start(
        &mut self,
        event: RawJson<'a>,
        history: &mut History<'a>,
        state: &mut SharedState,
        out: &mut Translator,
    ) {
        let request = if self.has_read_request {
            None
        } else {
            self.request
        };
        self.has_read_request = true;
        let start = Start {
            event,
            span: out.span(),
            request: request.map(SharedJson::json),
        };
        breaches::check_version(event, out);
        self.check_thread(&start, out);
        out.set_thread(event.string("threadId").as_deref());
        out.set_response(event.string("runId").as_deref());

        let echo = event.get("input");
        self.begin_turn(start.input(), out);
        if let Some(request) = request {
            let listing = Listing::of(request.json(), request);
            history.merge(&listing, Merge::AddNew, &mut self.turn, out);
            state.take_from_request(request, out);
        }
        if let Some(echo) = echo {
            let listing = Listing::of(echo, out.record());
            history.merge(&listing, Merge::AddNew, &mut self.turn, out);
            if request.is_none() {
                state.take_from_echo(&out.record().keep(echo), out);
            }
        }
        history.calls.begin_run();
        self.interrupted = None;
        self.start = Some(start);
    }

    pub(super) fn finish(
        &mut self,
        event: RawJson<'a>,
        calls: &KnownCalls<'a>,
        out: &mut Translator,
    ) {
        self.check_ids(event, out);
        breaches::check_usage(event, out);
        let request = self.start.as_ref().and_then(Start::input);
        match event.string("outcome.type").as_deref() {
            Some("cancelled") => self.break_off(Ending::Canceled, None, calls, out),
            Some("interrupt") => {
                self.interrupt(event, calls, out);
                self.interrupted = self.start.take();
            }
            Some("success") => {
                breaches::check_pending_calls(event, calls, out);
                let pending = event.list("outcome.pendingToolCallIds");
                self.succeed(
                    &pending.filter_map(RawJson::as_str).collect(),
                    request,
                    calls,
                    out,
                );
            }
            _ => self.succeed(&HashSet::default(), request, calls, out),
        }
        self.start = None;
    }

    pub(super) fn fail(&mut self, event: RawJson, calls: &KnownCalls<'a>, out: &mut Translator) {
        breaches::check_usage(event, out);
        if !self.turn.is_open() {
            self.turn.start(out);
        }
        let message = event.string("message");
        self.break_off(Ending::Failed, message.as_deref(), calls, out);
        self.start = None;
    }

    /// Ends the turn before its time.
    fn break_off(
        &mut self,
        ending: Ending,
        detail: Option<&str>,
        calls: &KnownCalls<'a>,
        out: &mut Translator,
    ) {
        let request = self.start.as_ref().and_then(Start::input);
        self.turn.end(ending, detail, out);
        let asked_about = self.turn.calls_asked_about();
        self.unended
            .after_early_end(ending, request, asked_about, calls, out);
    }

    fn interrupt(&mut self, event: RawJson, calls: &KnownCalls, out: &mut Translator) {
        breaches::check_interrupts(event, calls, out);
        for interrupt in event.list("outcome.interrupts") {
            let id = interrupt.string("id").unwrap_or_default();
            let call = interrupt.first_filled(&["toolCallId"]);
            let question = interrupt.first_filled(&["message", "reason"]);
            self.turn
                .ask(&id, call.as_deref(), question.as_deref(), out);
        }
        self.turn.end_response(out);
    }

    fn succeed(
        &mut self,
        pending: &HashSet<Cow<'a, str>>,
        request: Option<RawJson>,
        calls: &KnownCalls<'a>,
        out: &mut Translator,
    ) {
        for id in pending {
            if calls.is_running(id) {
                self.turn.await_result(id);
            }
        }
        self.turn.end_response(out);
        self.unended.after_success(pending, request, calls, out);
    }

    /// Starts a turn, or goes on with the one that waits, as the `resume` of its input decides.
    fn begin_turn(&mut self, input: Option<RawJson>, out: &mut Translator) {
        let answers: HashMap<_, _> = input
            .into_iter()
            .flat_map(|input| input.list("resume"))
            .filter_map(|answer| Some((answer.string("interruptId")?, answer)))
            .collect();
        if self.turn.is_open()
            && input.is_some()
            && let Some(id) = self.turn.requests().find(|id| !answers.contains_key(*id))
        {
            let message = format!(
                "the run's `input.resume` does not answer the interrupt {}",
                quote(id)
            );
            out.report(Finding::warning(Rule::AguiInterruptUnanswered, message));
        } else if let Some(raised) = &self.raised
            && let Some(id) = answers
                .keys()
                .filter(|id| !raised.contains(&***id) && self.turn.requests().all(|it| it != *id))
                .min()
        {
            let message = format!(
                "the run's `input.resume` answers the interrupt {}, which no earlier run has raised",
                quote(id)
            );
            out.report(Finding::warning(Rule::AguiInterruptUnanswered, message));
        }
        // A client may send an answer again, if the run that took it has failed.
        let answered = answers.keys().map(ToString::to_string);
        let open = self.turn.requests().map(String::from);
        self.raised
            .get_or_insert_default()
            .extend(open.chain(answered));
        self.turn
            .begin_response(|id| decision(*answers.get(id)?), out);
    }

    /// A run is in the thread that was asked for, and in that of the interrupt that it resumes.
    fn check_thread(&self, start: &Start, out: &mut Translator) {
        if let Some(request) = start.request
            && let Some(finding) = changed_id("threadId", request, "its request", start.event, out)
        {
            out.report(finding);
        } else if let Some(earlier) = &self.interrupted
            && let Some(finding) = changed_id(
                "threadId",
                earlier.event,
                "the run that it resumes",
                start.event,
                out,
            )
        {
            out.report(finding.at(earlier.span, "that run"));
        }
    }

    fn check_ids(&self, finish: RawJson, out: &mut Translator) {
        let Some(start) = &self.start else { return };
        for key in ["threadId", "runId"] {
            if let Some(finding) = changed_id(key, start.event, "`RUN_STARTED`", finish, out) {
                out.report(finding.at(start.span, "the run started here"));
            }
        }
    }
}

/// `earlier_name` is what the message calls `earlier`.
fn changed_id(
    key: &str,
    earlier: RawJson,
    earlier_name: &str,
    event: RawJson,
    out: &Translator,
) -> Option<Finding> {
    let (old, new) = (earlier.string(key)?, event.string(key)?);
    if old == new {
        return None;
    }
    let message = format!(
        "{} has the `{key}` {}, but {earlier_name} has {}",
        out.word(),
        quote(&new),
        quote(&old)
    );
    let place = out.record().span_of(event.get(key)?);
    Some(Finding::warning(Rule::AguiIdChanged, message).at(place, "another id"))
}

/// What an entry of `input.resume` decides.
fn decision(answer: RawJson) -> Option<&'static str> {
    match answer.get("payload.approved").and_then(RawJson::as_bool) {
        Some(false) => Some("reject"),
        _ if answer.string("status").is_some_and(|it| it == "cancelled") => Some("cancel"),
        Some(true) => Some("approve"),
        None => None,
    }
}
