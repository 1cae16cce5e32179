//! A turn of AG-UI or the AI SDK, which may span several responses.

use super::translate::{ANSWER_CONTROLS, APPROVAL_CONTROLS, Draft, Translator, filled};
use crate::{
    finding::{Finding, Rule},
    text::{Span, quote},
};

#[derive(Default)]
pub(super) struct Turns {
    count: usize,
    pub is_open: bool,
    /// The requests that the next response answers, each with its call.
    pub requests: indexmap::IndexMap<String, Option<String>>,
    /// The calls that were put to the user and have no result yet, with the place of the question.
    asked_about: indexmap::IndexMap<String, Span>,
    /// The calls of this response that have no result. The browser is to run them.
    pub unanswered: foldhash::HashSet<String>,
}

impl Turns {
    pub(super) fn start(&mut self, out: &mut Translator) {
        *self = Self {
            count: self.count + 1,
            is_open: true,
            ..Self::default()
        };
        out.turn = Some(format!("turn-{}", self.count));
        out.emit(Draft::new("turn.started", "running").title("Turn started"));
    }

    /// Starts a turn, or continues the one that waits. `decision` tells what the user said to a request.
    pub(super) fn begin_response(
        &mut self,
        decision: impl Fn(&str) -> Option<&'static str>,
        out: &mut Translator,
    ) {
        if !self.is_open {
            return self.start(out);
        }
        self.unanswered.clear();
        self.requests
            .drain(..)
            .for_each(|(id, _)| out.emit(resolved(&id).fact("decision", decision(&id))));
        out.emit(Draft::note().title("Turn continued"));
    }

    pub(super) fn ask(
        &mut self,
        id: &str,
        call: Option<&str>,
        question: Option<&str>,
        out: &mut Translator,
    ) {
        self.requests.insert(id.into(), call.map(String::from));
        self.asked_about
            .extend(call.map(|call| (call.into(), out.span())));
        let draft = Draft::new("action.required", "pending")
            .title(question)
            .field("actionId", filled(id))
            .field("toolCallId", call);
        out.emit(draft.raw(
            "controls",
            if call.is_some() {
                APPROVAL_CONTROLS
            } else {
                ANSWER_CONTROLS
            },
        ));
    }

    /// A call has its result, so nobody waits for it or for its approval.
    pub(super) fn settle(&mut self, call: &str, out: &mut Translator) {
        self.unanswered.remove(call);
        if self.asked_about.swap_remove(call).is_some() {
            let answered = self
                .requests
                .extract_if(.., |_, about| about.as_deref() == Some(call));
            answered.for_each(|(id, _)| out.emit(resolved(&id)));
        }
    }

    pub(super) fn is_waiting(&self) -> bool {
        self.is_open && !(self.requests.is_empty() && self.unanswered.is_empty())
    }

    /// The response is over, and went well.
    pub(super) fn end_response(&mut self, out: &mut Translator) {
        if self.is_waiting() {
            if self.requests.is_empty() {
                out.emit(Draft::new("run.status", "pending").title("Waiting for a tool"));
            }
            return;
        }
        for (call, asked) in self.asked_about.drain(..) {
            let message = format!(
                "the turn completes, but the call {} that the user was asked about has no result",
                quote(&call)
            );
            out.report(
                Finding::warning(Rule::ApprovalWithoutResult, message)
                    .at(out.span(), "the turn ends here")
                    .at(asked, "asked here"),
            );
        }
        self.end("completed", None, out);
    }

    pub(super) fn end(&mut self, ending: &'static str, detail: Option<&str>, out: &mut Translator) {
        if std::mem::take(&mut self.is_open) {
            out.emit(Draft::new(format!("turn.{ending}"), ending).field("detail", detail));
        }
    }
}

fn resolved(id: &str) -> Draft {
    Draft::new("action.resolved", "completed")
        .title("Answered")
        .field("actionId", filled(id))
}

/// A change to `ephemeralUi.shared`. Each operation is JSON text.
pub(super) fn shared_state_patch(operations: &[String]) -> Draft {
    Draft::new("state.delta", "running")
        .fact("target", "projection")
        .raw("patch", format!("[{}]", operations.join(",")).as_str())
}

pub(super) fn shared_state_operation(op: &str, path: &str, value: &str) -> String {
    format!(
        r#"{{"op":"{op}","path":{},"value":{value}}}"#,
        super::translate::quoted(&format!("{}{path}", crate::contract::SHARED_STATE))
    )
}
