//! What the page sends: one request for a prompt, with the right history and the decision that was pressed.

use super::{broken, first_word, markdown::spelling};
use crate::{
    finding::{Finding, Rule},
    protocol::play::{AgentRequest, Answer, SentMessage, Verdict},
    target::page::{
        browser::{Held, Tab, Use},
        habits::Habits,
        hands::NoRequest,
        look::Look,
        player::{Outcome, Said},
    },
    text::{collapse_space, quote},
};

/// `after` says how the turn before ended, if there was one: "a cut connection".
pub(crate) fn prompt_not_sent(
    why: &NoRequest,
    stray: Option<&Held>,
    after: Option<&str>,
) -> Finding {
    let when = after.map(|it| format!("after {it}, ")).unwrap_or_default();
    let (kind, problem) = match (why, stray) {
        (NoRequest::Locked(Use::Hidden), _) => ("locked", "the prompt box is gone".into()),
        (NoRequest::Locked(_), _) => (
            "locked",
            "the prompt box stays disabled, so nobody can go on".into(),
        ),
        (NoRequest::Nothing, None) => ("unsent", "a prompt can be typed, but is never sent".into()),
        (NoRequest::Nothing, Some(stray)) => {
            let sent = quote(stray.request.prompt().unwrap_or_default());
            (
                "other",
                format!("the page sends {sent} in place of the prompt that was typed"),
            )
        }
    };
    broken(Rule::PromptNotSent, kind, format!("{when}{problem}"))
}

/// The request for the newest prompt must end with the turn before it, if that was only text.
pub(crate) fn history(said: &Said, request: &AgentRequest, at_start: &Look) -> Option<Finding> {
    let is_talk = |message: &&SentMessage| matches!(message.role.as_str(), "user" | "assistant");
    let mut earlier: Vec<_> = request.messages.iter().filter(is_talk).collect();
    let prompt = earlier.pop()?;
    let wrong = |kind, problem: String| {
        Some(broken(
            Rule::WrongHistory,
            kind,
            format!("the request {problem}"),
        ))
    };
    let before = said
        .turns
        .len()
        .checked_sub(2)
        .map(|number| &said.turns[number]);
    let is_asked_again = match before {
        Some(turn) => turn.prompt == said.turn().prompt,
        // A history that the app has saved may end with this prompt, from a play that failed.
        None => spelling(&at_start.main_text).contains(&spelling(&said.turn().prompt)),
    };
    if !is_asked_again
        && earlier
            .last()
            .is_some_and(|it| it.role == "user" && it.text == prompt.text)
    {
        return wrong("twice", "holds the prompt twice".into());
    }
    let before =
        before.filter(|turn| turn.is_complete && turn.calls.is_empty() && request.sends_history)?;

    let answer_starts = earlier
        .iter()
        .rposition(|it| it.role == "user")
        .map_or(0, |at| at + 1);
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    let sent: String = earlier[answer_starts..]
        .iter()
        .map(|it| it.text.as_str())
        .collect();
    let answer: String = before.speech.values().map(String::as_str).collect();
    if squeezed(&sent) != squeezed(&answer) {
        return match sent.as_str() {
            "" => wrong(
                "answer",
                "leaves out the agent's last answer, so the agent forgets it".into(),
            ),
            _ => wrong(
                "answer",
                format!(
                    "gives the last answer as {}, but it was {}",
                    quote(&sent),
                    quote(&answer)
                ),
            ),
        };
    }
    let asked = earlier[..answer_starts]
        .last()
        .map(|it| collapse_space(&it.text));
    if !asked.is_some_and(|it| it.contains(&collapse_space(&before.prompt))) {
        return wrong(
            "prompt",
            format!("leaves out the earlier prompt {}", quote(&before.prompt)),
        );
    }
    None
}

/// A page that sends the results of calls back to the agent must send each of them.
pub(crate) fn results(said: &Said, request: &AgentRequest, habits: &Habits) -> Option<Finding> {
    let before = &said.turns[said.turns.len().checked_sub(2)?];
    if !habits.sends_outputs || !before.is_complete {
        return None;
    }
    let body = request.body.to_string();
    for call in before.calls.values() {
        if let Some(Outcome::Done(Some(output))) = &call.outcome
            && !body.contains(first_word(output))
        {
            let (name, output) = (quote(&call.name), quote(output));
            let message = format!(
                "the page has lost the result of {name}, {output}: it is not in the next request, as other results are"
            );
            return Some(broken(Rule::WrongHistory, "result", message));
        }
    }
    None
}

/// A press on the button of an approval.
pub(crate) struct Press {
    pub verdict: Verdict,
    pub button: String,
}

/// `approval` is what this page sends for Approve. `request` is `None` if the presses sent nothing.
pub(crate) fn decisions(
    presses: &[Press],
    request: Option<&AgentRequest>,
    approval: Option<&serde_json::Value>,
) -> Option<Finding> {
    let last_button = presses.last().map_or("", |it| &it.button);
    let wrong = |kind, button: &str, problem: &str| {
        let message = format!("pressing {} {problem}", quote(button));
        Some(broken(Rule::WrongDecision, kind, message))
    };
    let Some(request) = request else {
        return wrong(
            "unsent",
            last_button,
            "sends nothing, so the agent waits for ever",
        );
    };
    let Some(answer) = &request.answer else {
        return wrong(
            "empty",
            last_button,
            "sends a request that holds no decision",
        );
    };
    if let Some(press) = presses.iter().rfind(|it| is_reversed(it, presses, answer)) {
        return match press.verdict {
            Verdict::Approve => wrong(
                "approve",
                &press.button,
                "tells the agent that the call is refused",
            ),
            Verdict::Reject => wrong(
                "reject",
                &press.button,
                "tells the agent that the call is approved",
            ),
        };
    }
    let all_reject = presses.iter().all(|it| it.verdict == Verdict::Reject);
    if all_reject && answer.decision.is_none() && Some(&answer.payload) == approval {
        return wrong(
            "reject",
            last_button,
            "sends the same as the button that approves",
        );
    }
    None
}

/// Decisions are counted and not paired, since a page may show its questions in any order.
fn is_reversed(press: &Press, presses: &[Press], answer: &Answer) -> bool {
    let is_opposite = |verdict: &Verdict| *verdict != press.verdict;
    let pressed = presses.iter().filter(|it| is_opposite(&it.verdict)).count();
    if answer.each.len() == presses.len() {
        answer
            .each
            .iter()
            .flatten()
            .filter(|it| is_opposite(it))
            .count()
            > pressed
    } else {
        pressed == 0 && answer.decision.as_ref().is_some_and(is_opposite)
    }
}

/// For those that have been kept from the back end since this was last asked.
pub(crate) fn blocked(tab: &mut Tab) -> Option<Finding> {
    let requests = tab.watch().traffic.newly_blocked();
    let (first, others) = requests.split_first()?;
    let message = format!("auic blocked a request that seems meant for an agent: {first}");
    let mut finding = broken(Rule::RequestBlocked, "", message);
    if !others.is_empty() {
        let shown = others[..others.len().min(5)].join("\n  ");
        let note = format!("It blocked {} more, such as:\n  {shown}", others.len());
        finding.notes.push(note);
    }
    Some(finding)
}

/// For a request that came while the page should have waited for a person.
pub(crate) fn unasked(request: &AgentRequest) -> Finding {
    if request.answer.is_some() {
        let message =
            "the page answers a request for approval by itself, though nobody has pressed a button";
        return broken(Rule::WrongDecision, "unasked", message.into());
    }
    match request.prompt() {
        Some(_) => broken(
            Rule::ExtraRequest,
            "prompt",
            "one prompt is sent to the agent twice".into(),
        ),
        None => broken(
            Rule::ExtraRequest,
            "unasked",
            "the page asks the agent again, though nobody has done anything".into(),
        ),
    }
}
