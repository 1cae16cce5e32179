//! One prompt gives one request, which reaches the agent and has the right history.

use super::{Context, finding, markdown::spelling};
use crate::{
    contract::PageAction,
    finding::{Finding, Rule},
    protocol::chat::{AgentRequest, SentMessage},
    target::page::{
        log::{Ending, Entry, MAX_EXTRA_REQUESTS, Policy},
        snapshot::Usability,
        transcript::Turn,
    },
    text::{collapse_space, quote},
    view::Fault,
};

impl Context<'_> {
    pub(super) fn cannot_type(&self, prompt_box: Usability) -> Finding {
        let problem = match prompt_box {
            Usability::Hidden => "the prompt box is gone",
            _ => "the prompt box stays disabled, so nobody can go on",
        };
        self.prompt_not_sent("locked", problem)
    }

    /// `stray` is an agent request that came without the prompt.
    pub(super) fn no_request(&self, stray: Option<&AgentRequest>) -> Finding {
        if self.is_in_mid_turn() {
            let message =
                "the fixture goes on once the app has run a tool, but the app sends no result";
            return finding(Rule::PromptNotSent, "tool", message);
        }
        let last_action = self.log.actions_since_request().next_back();
        match stray {
            None if self.log.transcript.turn().prompt.is_empty()
                && let Some(action) = last_action =>
            {
                let message = format!(
                    "the scenario goes on with the agent's answer, but the {} has sent no request",
                    action.name()
                );
                finding(Rule::PromptNotSent, action.name(), message)
            }
            None => self.prompt_not_sent("unsent", "a prompt can be typed, but is never sent"),
            Some(stray) => {
                let sent = quote(stray.prompt().unwrap_or_default());
                self.prompt_not_sent(
                    "other",
                    &format!("the page sends {sent} in place of the prompt that was typed"),
                )
            }
        }
    }

    /// The request for a prompt must end with the turn before it.
    pub(super) fn history(&self, request: &AgentRequest) -> Vec<Finding> {
        if self.is_in_mid_turn() {
            return Vec::new();
        }
        let is_spoken = |it: &&SentMessage| matches!(it.role.as_str(), "user" | "assistant");
        let messages: Vec<_> = request.messages.iter().filter(is_spoken).collect();
        let mut problems = Vec::new();
        if let Some(problem) = self
            .history_after_action(request)
            .or_else(|| self.history_of_a_server(request))
        {
            problems.push(problem);
        } else if let [.., earlier, prompt] = messages[..]
            && earlier == prompt
            && !self.is_asked_again()
        {
            problems.push(("twice", "the request holds the prompt twice".to_owned()));
        } else if let Some(before) = self
            .log
            .transcript
            .previous_turn()
            .filter(|it| it.is_complete)
        {
            // An app may write the whole history into one message.
            let body = spelling(&request.body.to_string().replace("\\n", " "));
            let is_in_one = request.codec.is_model()
                && messages.len() == 1
                && before
                    .speech
                    .values()
                    .all(|it| body.contains(&spelling(it)));
            let has_history = request.sends_history() && !self.profile.forgets && !is_in_one;
            // Retry may repeat only the last request of a turn, which ends with a call.
            let prompt = messages.iter().rposition(|it| it.role == "user");
            if let Some(prompt) = prompt.filter(|_| before.calls.is_empty() && has_history) {
                problems.extend(wrong_turn(before, &messages[..prompt]));
            }
            if self.profile.sends_outputs {
                problems.extend(lost_results(before, request));
            }
        }
        problems.extend(self.attachment_sent_again(request));
        let problems = problems.into_iter();
        problems
            .map(|(kind, message)| finding(Rule::WrongHistory, kind, message))
            .collect()
    }

    /// The history rightly keeps a file with the prompt that it was attached to.
    fn attachment_sent_again(&self, request: &AgentRequest) -> Option<(&'static str, String)> {
        let turn = self.log.newest_turn();
        let mut since_attached = self.log.entries().iter().rev();
        let mut prompts = 0;
        let name = since_attached.find_map(|entry| {
            prompts += usize::from(matches!(entry, Entry::Prompt(_)));
            match entry {
                Entry::Acted(PageAction::Attach(name)) => Some(name),
                _ => None,
            }
        })?;
        let mut others = request
            .body
            .as_object()?
            .iter()
            .filter(|(key, _)| *key != "messages");
        let has_it = request.messages.last()?.has_file
            || others.any(|(_, value)| value.to_string().contains(name));
        // After a failure, a page may put the prompt back in its box with its file.
        let has_arrived = self.log.transcript.previous_turn()?.has_ended_well;
        let message = format!(
            "the attachment {} goes again with the next prompt",
            quote(name)
        );
        (has_it
            && has_arrived
            && prompts > 1
            && turn.iter().any(|it| matches!(it, Entry::Typed(_))))
        .then_some(("attachment", message))
    }

    /// A page may try again after a failure, and go on by itself after a tool.
    pub(super) fn extra_request(&self, request: &AgentRequest) -> Result<Vec<Finding>, Fault> {
        let ending = self.log.transcript.last_ending.as_ref();
        let was_asked_for = self
            .log
            .actions_since_request()
            .any(|it| it.may_send() || matches!(it, PageAction::Compose(_)));
        let is_extra = |it: &&Entry| matches!(it, Entry::ExtraRequest(_));
        // Each layer of a server may try again, and so may the layer around it.
        let is_a_servers_retry =
            request.codec.is_model() && ending.is_some_and(Ending::is_a_failure);
        let earlier = self.log.since_request().iter().filter(is_extra).count();
        if earlier + 1 == MAX_EXTRA_REQUESTS && !is_a_servers_retry {
            let message = format!(
                "the page asks the agent again without end: {MAX_EXTRA_REQUESTS} times in a row so far"
            );
            return Err(finding(Rule::ExtraRequest, "endless", message).into());
        }
        let found = if was_asked_for
            || ending.is_some_and(Ending::is_a_failure)
            || self.log.transcript.turns.is_empty()
        {
            return Ok(Vec::new());
        } else if !request.answers.is_empty() {
            let message = "the page answers a request for approval by itself, though nobody has pressed a button";
            let found = finding(Rule::WrongDecision, "unasked", message);
            if ending == Some(&Ending::Waiting) {
                return Err(found.into());
            }
            found
        } else if request.prompt().is_some() {
            finding(
                Rule::ExtraRequest,
                "prompt",
                "one prompt is sent to the agent twice",
            )
        } else if self.log.transcript.turn().calls.is_empty() {
            finding(
                Rule::ExtraRequest,
                "unasked",
                "the page asks the agent again, though nobody has done anything",
            )
        } else {
            return Ok(Vec::new());
        };
        Ok(vec![found])
    }

    fn prompt_not_sent(&self, kind: &str, problem: &str) -> Finding {
        let ending = self.log.transcript.last_ending.as_ref();
        let when = ending.map(|it| format!("after {}, ", it.describe()));
        finding(
            Rule::PromptNotSent,
            kind,
            when.unwrap_or_default() + problem,
        )
    }

    /// Whether the newest turn has had its first request.
    pub(super) fn is_in_mid_turn(&self) -> bool {
        self.log
            .newest_turn()
            .iter()
            .any(|it| matches!(it, Entry::Request(_)))
    }

    /// Whether the newest prompt is the same as the one before it.
    fn is_asked_again(&self) -> bool {
        let prompt = &self.log.transcript.turn().prompt;
        match self.log.transcript.previous_turn() {
            Some(turn) => turn.prompt == *prompt,
            // A history that the app has saved may end with this prompt, from a play that failed.
            None => spelling(&self.log.at_start().main_text).contains(&spelling(prompt)),
        }
    }
}

/// The finding for an entry which says that the browser would refuse the page's agent request.
pub(crate) fn refused(entry: &Entry) -> Option<Finding> {
    let Entry::Refused(policy) = entry else {
        return None;
    };
    let (kind, reason, help) = match policy {
        Policy::Csp(directive) => (
            "csp",
            format!("`{directive}` in the page's Content Security Policy refuses it"),
            "Add the agent's origin to `connect-src`.",
        ),
        Policy::Cors(error) => (
            "cors",
            format!("CORS refuses it, with `{error}`"),
            "Have the agent's server answer `OPTIONS` with the page's origin, and with the headers that the page sends.",
        ),
    };
    let message = format!("the browser would not send the agent request: {reason}");
    Some(finding(Rule::PromptNotSent, kind, message).help(help.to_owned()))
}

/// What is wrong with the `messages` before a prompt, which should end with this turn of plain text.
fn wrong_turn(turn: &Turn, messages: &[&SentMessage]) -> Option<(&'static str, String)> {
    let answer_start = messages
        .iter()
        .rposition(|it| it.role == "user")
        .map_or(0, |at| at + 1);
    let sent: String = messages[answer_start..]
        .iter()
        .map(|it| it.text.as_str())
        .collect();
    let answer: String = turn.speech.values().map(String::as_str).collect();
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    let has_prompt =
        |it: &&SentMessage| collapse_space(&it.text).contains(&collapse_space(&turn.prompt));
    // Some clients send a model's reasoning back as a part of its text.
    let follows_reasoning = turn.has_reasoning && squeezed(&sent).ends_with(&squeezed(&answer));
    let (kind, problem) = if squeezed(&sent) == squeezed(&answer) || follows_reasoning {
        if messages[..answer_start].last().is_some_and(has_prompt) {
            return None;
        }
        (
            "prompt",
            format!("leaves out the earlier prompt {}", quote(&turn.prompt)),
        )
    } else if sent.is_empty() {
        (
            "answer",
            "leaves out the agent's last answer, so the agent forgets it".into(),
        )
    } else {
        (
            "answer",
            format!(
                "gives the last answer as {}, but it was {}",
                quote(&sent),
                quote(&answer)
            ),
        )
    };
    Some((kind, format!("the request {problem}")))
}

/// A page that sends the results of calls back to the agent must send each of them.
fn lost_results(turn: &Turn, request: &AgentRequest) -> Vec<(&'static str, String)> {
    let body = request.body.to_string();
    let mut problems = Vec::new();
    for call in turn.calls.values() {
        if call
            .first_word_of_output()
            .is_some_and(|word| !body.contains(word))
        {
            let (name, output) = (
                quote(&call.name),
                quote(call.text_output().unwrap_or_default()),
            );
            let message = format!(
                "the page has lost the result of {name}, {output}: it is not in the next request, as other results are"
            );
            problems.push(("result", message));
        }
    }
    problems
}
