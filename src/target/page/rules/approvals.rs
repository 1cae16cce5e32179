//! An approval has a button for each answer, and the page sends the answer that was pressed.

use super::{Context, finding};
use crate::{
    finding::{Finding, Rule},
    protocol::{
        chat::{AgentRequest, Answer},
        script::Decision,
    },
    target::page::{
        log::{Entry, Press},
        snapshot::PageSnapshot,
    },
    text::quote,
    view::Fault,
};

impl Context<'_> {
    pub(super) fn no_button(&self, decision: Decision, page: &PageSnapshot) -> Finding {
        let skipped = |what| {
            let message = format!(
                "the page offers no buttons for {what}, so the rest of this fixture was not played"
            );
            finding(Rule::ApprovalSkipped, "", message)
        };
        if !self.profile.offers_approvals {
            return skipped("an approval");
        }
        if !self.log.transcript.turn().has_open_call() {
            return skipped("a question that is about no call");
        }
        let word = decision.name();
        let message =
            format!("the agent asks for an approval, but there is no button to {word} it");
        let mut found = finding(Rule::ApprovalNotOffered, word, message).note(page.text_note());
        found.notes.extend(page.buttons_note());
        for button in &page.buttons {
            if let Some(meaning) = self.profile.button_meanings.get(button.label()) {
                found.notes.push(format!(
                    "Pressing {} {}.",
                    quote(&button.name),
                    tells(*meaning)
                ));
            }
        }
        found
    }

    /// Holds the request to the buttons that were pressed for it, if any were. `None` if they sent nothing.
    /// After a wrong decision, the agent would not go on as the fixture does.
    pub(super) fn decisions(&self, request: Option<&AgentRequest>) -> Result<(), Fault> {
        let mut presses = Vec::new();
        for entry in self.log.since_request() {
            if let Entry::Pressed(press) = entry {
                presses.push(press);
            }
        }
        let Some(last) = presses.last() else {
            return Ok(());
        };
        let Some(request) = request else {
            return Err(wrong(
                "unsent",
                last,
                "sends nothing, so the agent waits for ever",
            ));
        };
        let mut pairs = Vec::new();
        for press in &presses {
            let is_asked =
                |answer: &Answer| presses.iter().any(|it| it.question.is_answered_by(answer));
            match request
                .answers
                .iter()
                .find(|it| press.question.is_answered_by(it))
            {
                Some(answer) => pairs.push((*press, answer)),
                None if request.answers.iter().all(is_asked) && !request.answers.is_empty() => {
                    let problem = "comes too late: the page has asked the agent to go on while this approval was still open";
                    return Err(wrong("empty", press, problem));
                }
                None if request.answers.is_empty() => {
                    return Err(wrong(
                        "empty",
                        press,
                        "sends a request that holds no decision",
                    ));
                }
                None => {
                    return Err(wrong(
                        "id",
                        press,
                        "answers another approval than the one that the agent asked for",
                    ));
                }
            }
        }
        self.compare(&pairs)
    }

    fn compare(&self, pairs: &[(&Press, &Answer)]) -> Result<(), Fault> {
        for (press, answer) in pairs.iter().rev() {
            let pressed = press.question.decision;
            match answer.decision {
                Some(sent) if sent != pressed => {
                    // Where the page does not show which button is for which call, only the numbers can be compared.
                    let presses = pairs
                        .iter()
                        .filter(|(it, _)| it.question.decision == sent)
                        .count();
                    if pairs
                        .iter()
                        .filter(|(_, it)| it.decision == Some(sent))
                        .count()
                        > presses
                    {
                        return Err(wrong(pressed.name(), press, tells(sent)));
                    }
                }
                None if pressed == Decision::Reject
                    && Some(&answer.payload) == self.profile.approval.as_ref()
                    && pairs.iter().all(|(_, it)| it.payload == answer.payload) =>
                {
                    return Err(wrong(
                        "reject",
                        press,
                        "sends the same as the button that approves",
                    ));
                }
                _ => {}
            }
        }
        for (press, answer) in pairs {
            if let Some(sent) = answer
                .decision
                .filter(|it| press.is_paired && *it != press.question.decision)
            {
                let call = press
                    .question
                    .distinct_texts
                    .first()
                    .map_or_else(String::new, |it| quote(it));
                let problem = format!(
                    "beside {call} {}: the decisions on two calls are swapped",
                    tells(sent)
                );
                return Err(wrong("swapped", press, &problem));
            }
        }
        Ok(())
    }
}

fn wrong(kind: &str, press: &Press, problem: &str) -> Fault {
    let message = format!("pressing {} {problem}", quote(&press.button));
    finding(Rule::WrongDecision, kind, message).into()
}

fn tells(decision: Decision) -> &'static str {
    match decision {
        Decision::Approve => "tells the agent that the call is approved",
        Decision::Reject => "tells the agent that the call is refused",
    }
}
