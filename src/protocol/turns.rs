//! A turn of AG-UI or the AI SDK, which may span several responses.

use indexmap::{IndexMap, IndexSet};

use super::translator::{Translator, never_blank};
use crate::{
    finding::{Finding, Rule},
    model::{AnswerKind, Body, Ending},
    text::{Span, Text, quote},
};

/// The turn that is under way, and what it waits for.
#[derive(Default)]
pub(crate) struct OpenTurn {
    /// How many turns there have been.
    number: usize,
    is_open: bool,
    /// The requests of this response, in order.
    requests: IndexSet<Text>,
    /// The requests that the next response answers.
    open_requests: foldhash::HashSet<Text>,
    /// The calls that were put to the user and have no result yet.
    asked_about: IndexMap<Text, Question>,
    /// The calls of this response that have no result. The browser is to run them.
    awaited_calls: foldhash::HashSet<Text>,
}

/// What the user was asked about one call.
struct Question {
    span: Span,
    requests: Vec<Text>,
}

impl OpenTurn {
    pub(crate) fn is_open(&self) -> bool {
        self.is_open
    }

    /// Whether the turn will go on in another response.
    pub(crate) fn is_waiting(&self) -> bool {
        self.is_open && !(self.open_requests.is_empty() && self.awaited_calls.is_empty())
    }

    /// The ids of the requests that the next response should answer.
    pub(crate) fn requests(&self) -> impl Iterator<Item = &str> {
        let open = self
            .requests
            .iter()
            .filter(|id| self.open_requests.contains(*id));
        open.map(Text::as_str)
    }

    /// The ids of the calls that were put to the user and have no result yet.
    pub(crate) fn calls_asked_about(&self) -> impl Iterator<Item = &str> {
        self.asked_about.keys().map(Text::as_str)
    }

    pub(crate) fn start(&mut self, out: &mut Translator) {
        *self = Self {
            number: self.number + 1,
            is_open: true,
            ..Self::default()
        };
        out.set_turn(Some(&format!("turn-{}", self.number)));
        out.emit(Body::TurnStarted).set_title(Some("Turn started"));
    }

    /// Starts a turn, or continues the one that waits. `decision` tells what the user said to a request.
    pub(crate) fn begin_response(
        &mut self,
        decision: impl Fn(&str) -> Option<&'static str>,
        out: &mut Translator,
    ) {
        if !self.is_open {
            self.start(out);
            return;
        }
        self.awaited_calls.clear();
        for request in self.requests.drain(..) {
            if self.open_requests.remove(&request) {
                answer(
                    &request,
                    Body::answer(AnswerKind::Resolved, decision(&request)),
                    out,
                );
            }
        }
        out.emit(Body::TurnContinued)
            .set_title(Some("Turn continued"));
    }

    /// With a call it asks for approval, and without one for an answer.
    pub(crate) fn ask(
        &mut self,
        id: &str,
        call: Option<&str>,
        question: Option<&str>,
        out: &mut Translator,
    ) {
        self.requests.insert(id.into());
        self.open_requests.insert(id.into());
        let body = match call {
            Some(call) => {
                let question = self.asked_about.entry(call.into()).or_insert(Question {
                    span: out.span(),
                    requests: Vec::new(),
                });
                question.span = out.span();
                question.requests.push(id.into());
                Body::approval(None)
            }
            None => Body::question(None),
        };
        let scope = out.scope_with(|scope| {
            scope.action = Some(never_blank(id));
            scope.call = call.map(Text::from);
        });
        out.emit_in(scope, body).set_title(question);
    }

    /// Unless this response brings the call's result, the browser is to run it.
    pub(crate) fn await_result(&mut self, call: &str) {
        self.awaited_calls.insert(call.into());
    }

    /// A call has its result, so nobody waits for it or for its approval.
    pub(crate) fn settle(&mut self, call: &str, out: &mut Translator) {
        self.settle_with(call, AnswerKind::Resolved, None, out);
    }

    /// Nobody waits for the call any more, and an open request about it gets this answer.
    pub(crate) fn settle_with(
        &mut self,
        call: &str,
        kind: AnswerKind,
        decision: Option<&str>,
        out: &mut Translator,
    ) {
        self.awaited_calls.remove(call);
        let Some(question) = self.asked_about.swap_remove(call) else {
            return;
        };
        for request in question.requests {
            if self.open_requests.remove(&request) {
                answer(&request, Body::answer(kind, decision), out);
            }
        }
    }

    /// The response is over, and went well.
    pub(crate) fn end_response(&mut self, out: &mut Translator) {
        if self.is_waiting() {
            if self.open_requests.is_empty() {
                out.emit(Body::TurnWaiting)
                    .set_title(Some("Waiting for a tool"));
            }
            return;
        }
        for (call, asked) in self.asked_about.drain(..) {
            let message = format!(
                "the turn completes, but the call {} that the user was asked about has no result",
                quote(&call)
            );
            let finding = Finding::warning(Rule::ApprovalWithoutResult, message)
                .at(out.span(), "the turn ends here")
                .at(asked.span, "asked here");
            out.report(finding);
        }
        self.end(Ending::Completed, None, out);
    }

    pub(crate) fn end(&mut self, ending: Ending, detail: Option<&str>, out: &mut Translator) {
        if self.is_open {
            self.is_open = false;
            out.emit(Body::TurnEnded(ending)).set_detail(detail);
        }
    }

    /// The response was cut off, so its turn neither ends nor goes on.
    pub(crate) fn abandon(&mut self) {
        self.is_open = false;
    }
}

fn answer(request: &str, answer: Body, out: &mut Translator) {
    let scope = out.scope_with(|scope| scope.action = Some(never_blank(request)));
    out.emit_in(scope, answer).set_title(Some("Answered"));
}
