//! One tool part, and the events that its changes give.

use std::sync::Arc;

use super::{approval::MissingApproval, request::StoredCall, wire::ChunkType};
use crate::{
    finding::{Finding, Rule},
    json::{Members, RawJson, SharedJson},
    model::{AnswerKind, Body, CallFacts, CallStep, Content, Event, Piece, Scope, Status},
    protocol::{
        call_findings::{Invocation, report_missing_arguments, report_second_result},
        translator::{Translator, filled},
        turns::OpenTurn,
    },
    text::{Span, Text, quote},
};

/// What the client shows of a call. The last chunk wins, even if it moves the state back.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum CallState {
    InputStreaming,
    InputAvailable,
    ApprovalRequested,
    Approved,
    /// The approval was refused, and `tool-output-denied` is still to come.
    Refused,
    Preliminary,
    Succeeded,
    Failed,
    Denied,
}

/// Whether a call is `dynamic`. To the client, one id of each sort is two calls.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Sort {
    Static,
    Dynamic,
}

/// A tool call in the assistant's message.
pub(super) struct CallPart {
    /// The id that chunks name it by.
    pub given_id: Text,
    pub name: Text,
    pub sort: Sort,
    pub state: CallState,
    pub input: Option<SharedJson>,
    pub approval: Option<Box<Approval>>,
    pub missing_approval: Option<MissingApproval>,
    /// The step and the response in which it began.
    pub step: usize,
    pub response: usize,
    /// A finding has been made about it, so it is not also held to having an end.
    pub is_excused: bool,
    /// The request shows that the browser has left it to the server.
    is_known_to_wait: bool,
    /// The id that we gave it.
    id: Text,
    scope: Arc<Scope>,
    title: Option<Text>,
    start: Span,
    is_run_by_provider: bool,
    /// A chunk has brought its input, or a piece of it.
    has_input: bool,
    /// The number of the response that ended it, and the chunk that did.
    end: Option<(usize, Span)>,
}

/// The newest question about a call.
pub(super) struct Approval {
    pub id: Text,
    /// Why it was refused.
    reason: Option<SharedJson>,
    /// The turn waits for the answer or for the result, and warns if none comes.
    is_held_by_turn: bool,
}

/// What makes a call: its first chunk, or its part in the request.
pub(super) struct CallStart<'j> {
    pub given_id: &'j str,
    pub name: &'j str,
    pub sort: Sort,
    pub json: RawJson<'j>,
}

impl CallState {
    pub(super) fn has_ended(self) -> bool {
        matches!(self, Self::Succeeded | Self::Failed | Self::Denied)
    }

    /// The contract's word for the answer that leads to this state.
    pub(super) fn decision(self) -> Option<&'static str> {
        match self {
            Self::Approved => Some("approve"),
            Self::Refused => Some("reject"),
            _ => None,
        }
    }
}

impl Sort {
    pub(super) fn of(chunk: &Members) -> Self {
        if chunk.is_true("dynamic") {
            Self::Dynamic
        } else {
            Self::Static
        }
    }

    pub(super) fn other(self) -> Self {
        match self {
            Self::Static => Self::Dynamic,
            Self::Dynamic => Self::Static,
        }
    }
}

impl CallPart {
    pub(super) fn begin(id: Text, start: &CallStart, out: &mut Translator) -> Self {
        let title = start.json.first_filled(&["title"]);
        let call = Self {
            given_id: start.given_id.into(),
            name: start.name.into(),
            sort: start.sort,
            state: CallState::InputStreaming,
            input: None,
            approval: None,
            missing_approval: None,
            step: 0,
            response: 0,
            is_excused: false,
            is_known_to_wait: false,
            scope: out.scope_with(|scope| scope.call = Some(id.clone())),
            id,
            title: filled(title.as_deref().unwrap_or(start.name)),
            start: out.span(),
            is_run_by_provider: false,
            has_input: false,
            end: None,
        };
        let facts = CallFacts {
            name: Some(call.name.clone()),
            ..CallFacts::default()
        };
        out.emit_in(call.scope.clone(), Body::call(CallStep::Started, facts))
            .set_title(call.title.as_deref());
        call
    }

    /// Warns if a chunk of the response with this number skips the call's input, or ends it again.
    pub(super) fn check(&mut self, ty: ChunkType, response: usize, out: &mut Translator) {
        let is_use = matches!(ty, ChunkType::OutputAvailable | ChunkType::ApprovalRequest);
        if is_use && !self.has_input && !self.is_excused && self.state == CallState::InputStreaming
        {
            let sign = format!("{} goes on with it", out.word());
            report_missing_arguments(&self.given_id, &sign, self.start, out);
        }
        let rule = match (ty, self.state) {
            // The SDK follows `tool-input-error` with `tool-output-error`, for one failure.
            (ChunkType::OutputError, CallState::Failed) => return,
            // That is an error of its own.
            (ChunkType::OutputAvailable, _) if self.missing_approval.is_some() => return,
            (ChunkType::OutputAvailable, _) => Rule::ToolResultWithoutStart,
            (ChunkType::OutputError | ChunkType::OutputDenied | ChunkType::InputError, _) => {
                Rule::ToolFailedWithoutStart
            }
            _ => return,
        };
        if let Some((ended_in, first)) = self.end.replace((response, out.span()))
            && ended_in == response
            && self.state.has_ended()
        {
            report_second_result(rule, &self.given_id, first, out);
        }
    }

    pub(super) fn apply(
        &mut self,
        ty: ChunkType,
        chunk: &Members,
        turn: &mut OpenTurn,
        out: &mut Translator,
    ) {
        self.follow_response(out);
        if ty == ChunkType::InputDelta {
            self.state = CallState::InputStreaming;
            self.has_input = true;
            let delta = chunk
                .get("inputTextDelta")
                .and_then(|it| Piece::read(out.record(), it));
            let body = Body::arguments_delta(delta.unwrap_or_else(|| "".into()));
            self.emit(body, out);
            return;
        }
        self.is_run_by_provider |= chunk.is_true("providerExecuted");
        let record = out.record().clone();
        let kept = |key| Some(record.keep(chunk.get(key)?));
        self.follow_approval(ty, chunk, out);
        match ty {
            ChunkType::InputStart => self.go_back_to(CallState::InputStreaming, out),
            ChunkType::InputAvailable => self.take_input(kept("input"), turn, out),
            ChunkType::ApprovalRequest => {
                self.ask(&chunk.string("approvalId").unwrap_or_default(), turn, out);
            }
            ChunkType::ApprovalResponse if chunk.is_true("approved") => {
                self.answer(CallState::Approved, None, turn, out);
                self.await_browser(turn);
            }
            ChunkType::ApprovalResponse => {
                self.answer(CallState::Refused, kept("reason"), turn, out);
            }
            ChunkType::OutputAvailable if chunk.is_true("preliminary") => {
                self.take_result(CallState::Preliminary, kept("output"), turn, out);
            }
            ChunkType::OutputAvailable => {
                self.take_result(CallState::Succeeded, kept("output"), turn, out);
            }
            ChunkType::OutputDenied => self.take_result(CallState::Denied, None, turn, out),
            _ if self.state == CallState::Failed => {}
            _ => self.take_result(CallState::Failed, kept("errorText"), turn, out),
        }
    }

    /// Each chunk about the input names the tool anew.
    pub(super) fn rename(&mut self, name: &str, out: &mut Translator) {
        if self.name != name {
            self.name = name.into();
            self.title = filled(name);
            self.follow_response(out);
            self.emit(Body::call(CallStep::Arguments, CallFacts::default()), out);
            self.state = CallState::InputStreaming;
        }
    }

    /// Takes in what the request says and no response has: the browser's output, or the whole call.
    pub(super) fn catch_up(
        &mut self,
        stored: &StoredCall,
        turn: &mut OpenTurn,
        out: &mut Translator,
    ) {
        if self.state.has_ended() || stored.state == CallState::InputStreaming {
            return;
        }
        self.follow_response(out);
        self.is_known_to_wait = true;
        let part = &stored.part;
        self.is_run_by_provider |= part
            .json()
            .get("providerExecuted")
            .and_then(RawJson::as_bool)
            == Some(true);
        if self.state == CallState::InputStreaming {
            self.take_input(part.get("input"), turn, out);
        }
        self.missing_approval = stored.missing_approval();
        if let Some(id) = stored.approval_id() {
            if self.approval.as_ref().is_none_or(|known| known.id != id) {
                self.ask(&id, turn, out);
            }
            if let Some(answer) = stored.answer() {
                self.answer(answer, part.get("approval.reason"), turn, out);
            }
        }
        match stored.state {
            CallState::Preliminary | CallState::Succeeded => {
                self.take_result(stored.state, part.get("output"), turn, out);
            }
            CallState::Failed | CallState::Denied => {
                self.take_result(stored.state, part.get("errorText"), turn, out);
            }
            _ => {}
        }
    }

    /// Nobody waits for the call any more, or for its approval.
    pub(super) fn withdraw(&mut self, turn: &mut OpenTurn, out: &mut Translator) {
        self.settle(AnswerKind::Withdrawn, None, turn, out);
    }

    pub(super) fn take_back(mut self, turn: &mut OpenTurn, out: &mut Translator) {
        self.withdraw(turn, out);
        out.emit(Body::CallTakenBack(self.id));
    }

    /// Whether the browser may run it.
    pub(super) fn is_for_browser(&self) -> bool {
        !self.is_run_by_provider
            && matches!(self.state, CallState::InputAvailable | CallState::Approved)
    }

    /// Without the request, we cannot know that the browser has not run it.
    pub(super) fn may_have_run_in_browser(&self) -> bool {
        self.is_for_browser() && !self.is_known_to_wait
    }

    /// Warns, once, that it has no end although no more is to come.
    pub(super) fn report_if_open(&mut self, out: &mut Translator) {
        let is_held = self.approval.as_ref().is_some_and(|it| it.is_held_by_turn);
        let why = match self.state {
            _ if is_held || self.may_have_run_in_browser() => return,

            CallState::InputStreaming => "its input is still streaming",
            CallState::Refused => "it was refused, and no `tool-output-denied` follows",
            CallState::Preliminary => "its last output is `preliminary`",
            _ if self.is_run_by_provider => "the provider runs it, and no output follows",
            _ => "no output follows",
        };
        self.report_no_end(why, out);
    }

    /// Warns, once, that it will never end, for this reason.
    pub(super) fn report_no_end(&mut self, why: &str, out: &mut Translator) {
        if self.is_excused || self.state.has_ended() {
            return;
        }
        self.is_excused = true;
        let message = format!("the call {} never ends: {why}", quote(&self.given_id));
        let finding = Finding::warning(Rule::AisdkCallNeverEnds, message)
            .at(out.span(), "the response ends here")
            .at(self.start, "the call starts here");
        out.report(finding);
    }

    pub(super) fn invocation(&self) -> Invocation {
        let input = self.input.as_ref().map(|input| input.json().text());
        Invocation::new(&self.name, input.unwrap_or_default())
    }

    /// Notes what a chunk says of the approval, and reports an output that lacks it.
    fn follow_approval(&mut self, ty: ChunkType, chunk: &Members, out: &mut Translator) {
        self.missing_approval = match (ty, self.missing_approval) {
            (ChunkType::ApprovalRequest, _) => Some(MissingApproval::Open(out.span())),
            (ChunkType::OutputAvailable, Some(missing)) => {
                missing.report(&self.given_id, out);
                None
            }
            (_, refusal @ Some(MissingApproval::Refused(_))) => refusal,
            (ChunkType::ApprovalResponse, _) if chunk.is_true("approved") => None,
            (ChunkType::ApprovalResponse | ChunkType::OutputDenied, _) => {
                Some(MissingApproval::Refused(out.span()))
            }
            (_, unchanged) => unchanged,
        };
    }

    fn follow_response(&mut self, out: &Translator) {
        if self.scope.turn != out.scope().turn || self.scope.response != out.scope().response {
            self.scope = out.scope_with(|scope| scope.call = Some(self.id.clone()));
        }
    }

    fn emit<'o>(&self, body: Body, out: &'o mut Translator) -> &'o mut Event {
        out.emit_in(self.scope.clone(), body.of_tool(Some(&self.name)))
    }

    /// Enters a state before the end. A call that had ended runs again.
    fn go_back_to(&mut self, state: CallState, out: &mut Translator) {
        if self.state.has_ended() {
            let body = Body::call(CallStep::Progress, CallFacts::default());
            self.emit(body, out);
        }
        self.state = state;
    }

    fn take_input(&mut self, input: Option<SharedJson>, turn: &mut OpenTurn, out: &mut Translator) {
        self.state = CallState::InputAvailable;
        self.has_input = true;
        self.await_browser(turn);
        let facts = CallFacts {
            input: input.clone().map(Content::of),
            ..CallFacts::default()
        };
        self.input = input;
        self.emit(Body::call(CallStep::Arguments, facts), out);
    }

    fn await_browser(&self, turn: &mut OpenTurn) {
        if self.is_for_browser() && !self.is_excused {
            turn.await_result(&self.id);
        }
    }

    fn ask(&mut self, id: &str, turn: &mut OpenTurn, out: &mut Translator) {
        self.go_back_to(CallState::ApprovalRequested, out);
        self.approval = Some(Box::new(Approval {
            id: id.into(),
            reason: None,
            is_held_by_turn: true,
        }));
        turn.ask(id, Some(&self.id), Some("Approve this call?"), out);
    }

    fn answer(
        &mut self,
        state: CallState,
        reason: Option<SharedJson>,
        turn: &mut OpenTurn,
        out: &mut Translator,
    ) {
        self.go_back_to(state, out);
        self.settle(AnswerKind::Resolved, state.decision(), turn, out);
        if let Some(approval) = &mut self.approval {
            approval.reason = match state {
                CallState::Refused => reason,
                _ => None,
            };
        }
    }

    fn take_result(
        &mut self,
        state: CallState,
        content: Option<SharedJson>,
        turn: &mut OpenTurn,
        out: &mut Translator,
    ) {
        self.state = state;
        self.settle(AnswerKind::Resolved, None, turn, out);
        let (step, status) = match state {
            CallState::Preliminary => (CallStep::Progress, Status::Running),
            CallState::Succeeded => (CallStep::Succeeded, Status::Completed),
            CallState::Denied => (CallStep::Failed, Status::Canceled),
            _ => (CallStep::Failed, Status::Failed),
        };
        let mut facts = CallFacts::default();
        match state {
            CallState::Denied => {
                let reason = self.approval.as_ref().and_then(|it| it.reason.clone());
                facts.error = reason.map(Content::of);
            }
            CallState::Failed => facts.error = content.map(Content::of),
            _ => facts.output = content.map(Content::of),
        }
        let event = self.emit(Body::call(step, facts), out);
        event.set_status(status);
        if state.has_ended() {
            event.set_title(self.title.as_deref());
        }
    }

    /// The turn stops waiting for the call, and an open request about it gets this answer.
    fn settle(
        &mut self,
        kind: AnswerKind,
        decision: Option<&str>,
        turn: &mut OpenTurn,
        out: &mut Translator,
    ) {
        if let Some(approval) = &mut self.approval {
            approval.is_held_by_turn = false;
        }
        turn.settle_with(&self.id, kind, decision, out);
    }
}
