//! How things stand must show: a failure as a failure, and a turn that is over as over.

use super::{broken, first_word};
use crate::{
    finding::{Finding, Rule},
    target::page::{
        habits::Habits,
        look::{Look, Signs, describe},
        player::{Outcome, Said, Turn},
    },
    text::{collapse_space, quote},
};

/// How a response came to its end.
#[derive(Clone, PartialEq)]
pub(crate) enum End {
    Completed,
    Canceled,
    /// The agent waits for a person, or for the page.
    Waiting,
    /// With the reason, which may be empty.
    Error(String),
    Cut,
    Status(u16),
    /// The stream closed in good order, with no event to end it.
    Unfinished,
}

/// What the page shows, with what it takes to tell what that means.
pub(crate) struct Reading<'r> {
    pub look: &'r Look,
    pub signs: Signs,
    pub habits: &'r Habits,
    pub said: &'r Said,
    /// The signs that earlier failures of this play have brought.
    pub of_failures: &'r Signs,
    /// The page before the first prompt. A history that the server keeps may show old failures there.
    pub at_start: &'r Look,
}

impl End {
    pub(crate) fn is_a_failure(&self) -> bool {
        matches!(
            self,
            Self::Error(_) | Self::Cut | Self::Status(_) | Self::Unfinished
        )
    }

    /// "a cut connection", to follow "after".
    pub(crate) fn describe(&self) -> String {
        match self {
            Self::Completed | Self::Waiting => "a finished turn".into(),
            Self::Canceled => "a canceled turn".into(),
            Self::Error(_) => "a turn that ends in an error".into(),
            Self::Cut => "a cut connection".into(),
            Self::Status(code) => format!("a response with the status {code}"),
            Self::Unfinished => "a stream that closes with no finish event".into(),
        }
    }

    fn kind(&self) -> &'static str {
        if self.is_a_failure() {
            "failed"
        } else {
            "finished"
        }
    }
}

impl Reading<'_> {
    /// The signs that neither were there `before`, nor show when all goes well.
    pub(crate) fn unusual_since(&self, before: &Signs) -> Signs {
        let mut unusual = &self.signs - before;
        unusual.retain(|sign| !self.habits.is_usual(sign));
        unusual
    }

    /// Whether a sign shows that a failure has brought before, in this play or while the habits were learned.
    pub(crate) fn has_sign_of_failure(&self) -> bool {
        let mut learned = self.signs.intersection(&self.habits.of_failure);
        !self.signs.is_disjoint(self.of_failures) || learned.any(|it| !self.habits.is_usual(it))
    }

    /// The same, without the signs that the page had before the first prompt.
    pub(crate) fn has_new_sign_of_failure(&self) -> bool {
        !self
            .unusual_since(&self.at_start.signs(""))
            .is_disjoint(&self.habits.of_failure)
    }

    pub(crate) fn shows(&self, text: &str) -> bool {
        let text = collapse_space(text);
        !text.is_empty() && collapse_space(&self.look.text).contains(&text)
    }

    pub(crate) fn busy_signs(&self) -> Signs {
        let mut busy = &self.habits.busy_among(&self.signs) - &self.at_start.signs("");
        // "Thinking" may now be the heading of what the model thought.
        if self.said.turns.iter().any(|turn| turn.has_reasoning) {
            busy.retain(|sign| !sign.is_a_word());
        }
        busy
    }

    /// `before` is what the page showed just before the end.
    pub(crate) fn failure_shown(&self, end: &End, before: &Signs) -> Option<Finding> {
        let shows_reason = matches!(end, End::Error(reason) if self.shows(reason));
        if !end.is_a_failure()
            || shows_reason
            || self.has_sign_of_failure()
            || !self.unusual_since(before).is_empty()
        {
            return None;
        }
        let after = end.describe();
        Some(match end {
            End::Unfinished => broken(
                Rule::CutLooksFinished,
                "",
                format!("{after} looks like a finished answer"),
            ),
            _ => broken(
                Rule::FailureNotShown,
                "turn",
                format!("after {after}, nothing on the page says that anything failed"),
            ),
        })
    }

    pub(crate) fn not_busy(&self, end: &End) -> Option<Finding> {
        if *end == End::Waiting {
            return None;
        }
        let mut signs = self.busy_signs();
        let after = end.describe();
        if !self.said.turns.iter().any(Turn::has_open_call) {
            let message = format!(
                "after {after}, the page still looks busy: it shows {}",
                describe(&signs)
            );
            return (!signs.is_empty()).then(|| broken(Rule::StillBusy, end.kind(), message));
        }
        signs.extend(self.habits.running_among(&self.signs));
        let message = format!(
            "after {after}, a tool call seems to run on: the page shows {}",
            describe(&signs)
        );
        (!signs.is_empty() && end.is_a_failure())
            .then(|| broken(Rule::ToolLeftRunning, "", message))
    }

    /// `before` is what the page showed when the turn began. `known_tool` is the only one that it may be able to show.
    pub(crate) fn outcomes_shown(
        &self,
        before: &Signs,
        known_tool: Option<&str>,
    ) -> Option<Finding> {
        let calls = self.said.turn().calls.values();
        let shown = calls
            .filter(|call| self.habits.shows_tools && known_tool.is_none_or(|it| it == call.name));
        let looks_unusual = self.has_sign_of_failure() || !self.unusual_since(before).is_empty();
        for call in shown {
            // Among older calls of the same tool, a sign may be this one's though it is not new.
            let has_older = self.at_start.text.contains(&call.name);
            let looks_unusual =
                looks_unusual || (has_older && !self.unusual_since(&Signs::new()).is_empty());
            let name = quote(&call.name);
            let (rule, kind, message) = match &call.outcome {
                // Where outputs are hidden, the words of an error are a sign by themselves.
                Some(Outcome::Failed(error)) if !self.habits.shows_outputs && self.shows(error) => {
                    continue;
                }
                Some(Outcome::Failed(_)) if !looks_unusual => (
                    Rule::FailureNotShown,
                    "tool",
                    format!(
                        "the call of {name} failed, but looks like one that went well or still runs"
                    ),
                ),
                Some(Outcome::Denied) if !looks_unusual && self.habits.offers_approvals => (
                    Rule::FailureNotShown,
                    "denial",
                    format!("the call of {name} was refused, but looks like one that was approved"),
                ),
                Some(Outcome::Done(Some(output)))
                    if self.habits.shows_outputs
                        && !self.look.text.contains(first_word(output)) =>
                {
                    (
                        Rule::ResultNotShown,
                        "",
                        format!(
                            "the page shows the results of tools, but not this one of {name}: {}",
                            quote(output)
                        ),
                    )
                }
                _ => continue,
            };
            return Some(broken(rule, kind, message));
        }
        None
    }
}
