//! What shows only at the model: the history that the app's server sends, and whether it hangs up.

use super::{Context, finding, markdown::spelling};
use crate::{
    finding::{Finding, Rule},
    protocol::chat::{AgentRequest, LAST_WORD_AFTER_STOP, SentMessage},
    target::page::{
        log::{Ending, Entry, Log, Sent},
        snapshot::PageSnapshot,
        transcript::REFUSAL,
        unavailable,
    },
    text::{collapse_space, quote},
    view::Fault,
};

/// The second prompt of the samples. It finds an earlier visitor in an app that drops the tags of prompts.
const OF_THE_SAMPLES: &str = "Zprompt2";
const OF_AN_EXCEPTION: [&str; 4] = ["Error", "Exception", "Traceback", REFUSAL];

impl Context<'_> {
    /// Each play is a new visitor, unless all have the same login.
    pub(super) fn anothers_turns(&self, request: &AgentRequest) -> Result<(), Fault> {
        let is_first =
            self.log.transcript.requests.is_empty() && self.profile.is_played_behind_the_app();
        let has_samples = is_first && request.body.to_string().contains(OF_THE_SAMPLES);
        if !has_samples && !matches!(self.log.entries().last(), Some(Entry::AnothersTurns)) {
            return Ok(());
        }
        if self.settings.storage.is_some() && is_first {
            let message = "the page opens on an earlier conversation, so no play starts afresh";
            let help = "Set `open` to the control that starts a chat, under `[targets.NAME]` in auic.toml.";
            return Err(unavailable(message, help));
        }
        let message = "the model is sent the turns of another visitor";
        Err(finding(Rule::SharedHistory, "", message).into())
    }

    /// The faults of a history that only a server makes, each with its kind.
    pub(super) fn history_of_a_server(
        &self,
        request: &AgentRequest,
    ) -> Option<(&'static str, String)> {
        let transcript = &self.log.transcript;
        let before = transcript
            .previous_turn()
            .filter(|_| request.codec.is_model())?;
        let is = |message: &SentMessage, text: &str| {
            collapse_space(&message.text) == collapse_space(text)
        };
        let prompts = || request.messages.iter().filter(|it| it.role == "user");
        let prompt = &transcript.turn().prompt;
        if !prompts().next_back()?.text.contains(prompt.trim())
            && prompts().any(|it| is(it, prompt))
        {
            let message = format!(
                "the request has its messages out of order: {} is not the last",
                quote(prompt)
            );
            return Some(("order", message));
        }
        let typed = transcript
            .turns
            .iter()
            .filter(|it| it.prompt == before.prompt);
        let most = typed.count() + self.log.at_start().copies_of(&before.prompt);
        let message = format!(
            "the request holds the earlier prompt {} twice",
            quote(&before.prompt)
        );
        (prompts().filter(|it| is(it, &before.prompt)).count() > most)
            .then_some(("doubled", message))
    }

    pub(super) fn error_sent_as_answer(&self, request: &AgentRequest) -> Option<Finding> {
        let reason = match &self.log.transcript.last_ending {
            Some(Ending::Failed(reason)) if !reason.is_empty() => reason,
            Some(Ending::Broken(_)) => REFUSAL,
            _ => return None,
        };
        let said = &self.log.transcript.previous_turn()?.speech;
        let tells_of_it = |text: &&str| {
            let mut words = OF_AN_EXCEPTION.into_iter().chain([reason]);
            words.any(|word| text.contains(word) && !said.values().any(|it| it.contains(word)))
        };
        let since_prompt = request
            .messages
            .iter()
            .rev()
            .skip(1)
            .take_while(|it| it.role != "user");
        let answers = since_prompt.filter(|it| it.role == "assistant" && request.codec.is_model());
        let text = answers.map(|it| it.text.as_str()).find(tells_of_it)?;
        let message = format!(
            "the model is sent an error as if it had said it: {}",
            quote(text)
        );
        Some(finding(Rule::ErrorSentAsAnswer, "", message))
    }

    /// The model has gone on until the app hung up, or else to its last word.
    pub(super) fn model_not_stopped(&self, page: &PageSnapshot) -> Option<Finding> {
        if page.text.contains(LAST_WORD_AFTER_STOP) {
            let message =
                "Stop does not stop the answer: the page shows all that the model says after it";
            return Some(finding(Rule::StopIgnored, "", message));
        }
        let message =
            "Stop leaves the model's request open, so the rest of the answer is still paid for";
        let is_aborted = self
            .log
            .since_action()
            .iter()
            .any(|it| matches!(it, Entry::Aborted { .. }));
        (!is_aborted).then(|| finding(Rule::ModelLeftRunning, "", message))
    }

    /// A server may leave the first request open and unread, so what counts is whether its text still shows.
    pub(super) fn answers_overlap(&self, page: &PageSnapshot) -> Option<Finding> {
        let entries = self.log.newest_turn();
        let asked_at = entries
            .iter()
            .position(|it| matches!(it, Entry::Interjected(_, Sent::AgentRequest)))?;
        let mut later = entries[asked_at..].iter().filter_map(Entry::text_delta);
        let shown = spelling(&page.main_text);
        let goes_on = later
            .next_back()
            .is_some_and(|it| shown.contains(&spelling(it)));
        (goes_on && self.profile.is_played_behind_the_app()).then(super::after_action::overlap)
    }

    pub(super) fn key_leaked(&self, place: &str) -> Option<Finding> {
        (!self.profile.leaks_key).then(|| leaked(place))
    }

    /// The app has run the tool, and asks the model again.
    pub(super) fn result_left_out(&self, request: &AgentRequest) -> Option<Finding> {
        let has_result = request.messages.iter().any(|it| it.role == "tool");
        let message = "the request after a call does not hold its result";
        (request.codec.is_model() && !has_result && self.log.transcript.turn().has_open_call())
            .then(|| finding(Rule::WrongHistory, "result", message))
    }
}

pub(crate) fn leaked(place: &str) -> Finding {
    let message = format!("the model's key is in {place}, where any visitor can read it");
    finding(Rule::KeyLeaked, "", message)
}

/// From the sample of plain text. Some apps answer each prompt by itself, on purpose.
pub(crate) fn no_history(log: &Log) -> Option<Finding> {
    let transcript = &log.transcript;
    let (first, second) = (
        transcript.turns.first()?,
        transcript.requests.get(1)?["messages"].to_string(),
    );
    let mut of_first = first.speech.values().chain([&first.prompt]);
    let message =
        "the model is sent only the newest prompt, so it knows nothing of the conversation";
    (!of_first.any(|it| second.contains(it))).then(|| finding(Rule::NoHistory, "", message))
}
