//! What must hold after Stop, Retry, an edit, a new chat, a reload, or Enter at an awkward moment.

use super::{
    Context, finding,
    markdown::{runs_of, spelling},
    order::start_of,
    text::SHORTEST_COUNTED,
};
use crate::{
    contract::PageAction,
    finding::{Finding, Rule},
    protocol::chat::AgentRequest,
    target::page::{
        log::{Entry, Sent, writes},
        snapshot::{PageSnapshot, describe},
        transcript::{Removal, Turn},
    },
    text::{collapse_space, quote},
};

/// How many words of a text are looked for.
const MAX_WORDS: usize = 20;

impl Context<'_> {
    /// Stop ends the request, and takes away nothing that the person could read.
    pub(super) fn after_stop(&self, page: &PageSnapshot) -> Vec<Finding> {
        let (Some(PageAction::Stop), Some(before)) = (
            self.log.actions_since_request().next_back(),
            self.log.before_action(),
        ) else {
            return Vec::new();
        };
        let mut findings = Vec::new();
        let agents_path = self.profile.endpoint.as_ref().map_or("", |it| &it.path);
        if self.profile.is_played_behind_the_app() {
            findings.extend(self.model_not_stopped(page));
        } else if !self.log.transcript.is_newest_aborted()
            && !writes(self.log.since_action()).any(|it| it.may_stop_the_agent(agents_path))
        {
            let message =
                "Stop does not abort the request, so the agent goes on and its text still arrives";
            findings.push(finding(Rule::StopIgnored, "", message));
        }
        let mut words = words_of_answer(self.log.transcript.turn()).into_iter();
        if let Some(word) = words.find(|word| copies(page, word) < copies(before, word)) {
            let message = format!(
                "Stop takes away the answer so far: {} is gone",
                quote(&word)
            );
            findings.push(finding(Rule::AnswerNotShown, "stop", message));
        }
        findings
    }

    pub(super) fn prompt_doubled_by_retry(&self, page: &PageSnapshot) -> Option<Finding> {
        let turn = Some(self.log.transcript.turn()).filter(|it| it.is_retry)?;
        let start = start_of(&turn.prompt)?;
        let is_in_the_answer = turn.speech.values().any(|it| spelling(it).contains(&start));
        let message = "after Retry, the page shows the prompt twice";
        (copies(page, &start) > copies(self.log.before_action()?, &start).max(1)
            && !is_in_the_answer)
            .then(|| finding(Rule::AnswerRepeated, "prompt", message))
    }

    /// A request has the prompt of a Retry once, and nothing of the turns that the person has removed.
    pub(super) fn history_after_action(
        &self,
        request: &AgentRequest,
    ) -> Option<(&'static str, String)> {
        let transcript = &self.log.transcript;
        if let Some(problem) = self.prompt_of_retry(request) {
            return Some(("retry", problem));
        }
        let messages = request.messages.iter();
        let spoken = messages.filter(|it| matches!(it.role.as_str(), "user" | "assistant"));
        let sent = spelling(
            &spoken
                .map(|it| it.text.as_str())
                .collect::<Vec<_>>()
                .join(" "),
        );
        for turn in &transcript.turns {
            let (kind, what, words) = match turn.removal {
                Some(Removal::Retry) if turn.has_ended_well => (
                    "retry",
                    "the answer that Retry has replaced",
                    // A page may show a turn as several messages, and replace only the last.
                    words_in(turn.speech.values().next_back().map_or("", String::as_str)),
                ),
                Some(Removal::Edit) => (
                    "edit",
                    "a turn that the edit has replaced",
                    words_of_turn(turn),
                ),
                Some(Removal::NewChat) => ("chat", "the chat before this one", words_of_turn(turn)),
                _ => continue,
            };
            let is_left_over = |word: &String| {
                sent.contains(word)
                    && self.is_only_in_removed_turns(word)
                    && !spelling(&self.log.at_start().text).contains(word)
            };
            if let Some(word) = words.into_iter().find(is_left_over) {
                return Some((
                    kind,
                    format!("the request still holds {}, from {what}", quote(&word)),
                ));
            }
        }
        None
    }

    fn prompt_of_retry(&self, request: &AgentRequest) -> Option<String> {
        let transcript = &self.log.transcript;
        let retried = transcript
            .turns
            .iter()
            .rfind(|it| it.removal == Some(Removal::Retry));
        let prompt = &retried
            .filter(|_| transcript.turn().is_retry && request.sends_history())?
            .prompt;
        let has_prompt = |text: &str| collapse_space(text).contains(&collapse_space(prompt));
        let sent = request
            .messages
            .iter()
            .filter(|it| it.role == "user" && has_prompt(&it.text))
            .count();
        let earlier = transcript.turns.iter().rev().skip(1);
        let earlier = earlier
            .filter(|it| it.removal.is_none() && has_prompt(&it.prompt))
            .count();
        if sent == 0 {
            return Some(format!(
                "the request of Retry leaves out the prompt {}",
                quote(prompt)
            ));
        }
        let most = 1 + earlier + self.log.at_start().copies_of(prompt);
        (sent > most).then(|| "the request of Retry holds the prompt twice".into())
    }

    /// Only the answers count: a list of chats may show a prompt as a title.
    pub(super) fn old_chat_shown(&self, page: &PageSnapshot) -> Option<Finding> {
        let turns = self.log.transcript.turns.iter();
        let mut words = turns
            .filter(|it| it.removal == Some(Removal::NewChat))
            .flat_map(words_of_answer);
        let word = words.find(|word| {
            copies(page, word) > copies(self.log.at_start(), word)
                && self.is_only_in_removed_turns(word)
        })?;
        let message = format!(
            "a new chat shows {}, from an answer in the chat before it",
            quote(&word)
        );
        Some(finding(Rule::OldChatShown, "", message))
    }

    pub(super) fn after_reload(&self, page: &PageSnapshot) -> Vec<Finding> {
        if self.log.actions_since_request().next_back() != Some(&PageAction::Reload) {
            return Vec::new();
        }
        let mut findings = Vec::from_iter(self.answer_lost_by_reload(page));
        let busy = self.busy_indicators(page);
        if !busy.is_empty() {
            let message = format!(
                "after a reload, the page looks busy though nothing is under way: it shows {}",
                describe(&busy)
            );
            findings.push(finding(Rule::StillBusy, "reload", message));
        }
        findings
    }

    /// The first prompt may be only a title, so it takes a later one to show that the page keeps its chat.
    fn answer_lost_by_reload(&self, page: &PageSnapshot) -> Option<Finding> {
        let is_shown = |text: &str| copies(page, text) > copies(self.log.at_start(), text);
        let has_prompt = |turn: &&Turn| start_of(&turn.prompt).is_some_and(|it| is_shown(&it));
        let kept = self
            .log
            .transcript
            .turns
            .iter()
            .filter(|it| it.removal.is_none());
        if self.leaves_answers_to_the_server() || !kept.clone().skip(1).any(|it| has_prompt(&it)) {
            return None;
        }
        let finished = kept.filter(has_prompt).filter(|it| it.has_ended_well);
        let mut runs = finished
            .flat_map(|it| it.speech.values())
            .flat_map(|it| runs_of(it));
        let run = runs.find(|run| copies(page, &spelling(run)) == 0)?;
        let message = format!(
            "after a reload, the page has kept the prompts but lost a finished answer: {}",
            quote(&run)
        );
        Some(finding(Rule::AnswerNotShown, "reload", message))
    }

    /// A server that is sent the prompts alone saves the answers as they pass through it, and auic's never do.
    fn leaves_answers_to_the_server(&self) -> bool {
        let bodies: Vec<_> = writes(self.log.entries())
            .map(|it| spelling(&it.body))
            .collect();
        let is_written = |word: String| bodies.iter().any(|body| body.contains(&word));
        let turns = &self.log.transcript.turns;
        let mut prompts = turns.iter().filter_map(|it| start_of(&it.prompt));
        !self.settings.allow.is_empty()
            && !self.profile.is_played_behind_the_app()
            && prompts.any(is_written)
            && !turns.iter().flat_map(words_of_answer).any(is_written)
    }

    pub(super) fn overlapping_request(&self, sent: Sent) -> Option<Finding> {
        let is_open =
            !self.log.transcript.is_newest_aborted() && !self.profile.is_played_behind_the_app();
        (sent == Sent::AgentRequest && is_open).then(overlap)
    }

    /// What the page has queued may go out when the answer ends, so this waits for the end of the play.
    pub(super) fn lost_draft(&self, page: &PageSnapshot) -> Option<Finding> {
        let mut entries = self.log.newest_turn().iter();
        let draft = entries.find_map(|entry| match entry {
            Entry::Interjected(draft, Sent::Nothing) => Some(draft),
            _ => None,
        })?;
        let start = start_of(draft)?;
        let has_gone_out = self.log.since_action().iter().any(|entry| match entry {
            Entry::ExtraRequest(request) => spelling(&request.body.to_string()).contains(&start),
            Entry::Wrote(write) => spelling(&write.body).contains(&start),
            _ => false,
        });
        let is_kept =
            spelling(&format!("{} {}", page.text, page.fields.join(" "))).contains(&start);
        let message = format!(
            "Enter during an answer loses the draft {}: it is not sent, and not in the box",
            quote(draft)
        );
        (!has_gone_out && !is_kept).then(|| finding(Rule::DraftLost, "", message))
    }

    fn is_only_in_removed_turns(&self, word: &str) -> bool {
        let mut kept = self
            .log
            .transcript
            .turns
            .iter()
            .filter(|it| it.removal.is_none());
        let has_word = |turn: &Turn| {
            turn.speech
                .values()
                .chain([&turn.prompt])
                .any(|it| spelling(it).contains(word))
        };
        !self.profile.has_word(word) && !kept.any(has_word)
    }
}

pub(super) fn overlap() -> Finding {
    let message = "Enter during an answer asks the agent again and leaves the first request open, so two answers write at once";
    let help = "While the agent answers, let Enter do nothing, queue the prompt, or stop the answer first.";
    finding(Rule::ExtraRequest, "overlap", message).help(help.to_owned())
}

pub(super) fn sent_while_composing(sent: Sent) -> Option<Finding> {
    let message = "the Enter that ends the composition of an input method sends the prompt";
    let help = "Do nothing on Enter while `event.isComposing` is true. In React, that is `event.nativeEvent.isComposing`.";
    (sent == Sent::AgentRequest)
        .then(|| finding(Rule::ExtraRequest, "composing", message).help(help.to_owned()))
}

/// How often the page shows a text outside its side panels. The text is given as [`spelling`] makes it.
fn copies(page: &PageSnapshot, text: &str) -> usize {
    spelling(&page.main_text).matches(text).count()
}

/// The first words of some Markdown that are long enough to be counted, as [`spelling`] makes them.
fn words_in(text: &str) -> Vec<String> {
    let spelled = spelling(&runs_of(text).join(" "));
    let words = spelled.split(' ').filter(|it| it.len() >= SHORTEST_COUNTED);
    words.take(MAX_WORDS).map(String::from).collect()
}

fn words_of_answer(turn: &Turn) -> Vec<String> {
    turn.speech
        .values()
        .flat_map(|text| words_in(text))
        .collect()
}

fn words_of_turn(turn: &Turn) -> Vec<String> {
    [words_in(&turn.prompt), words_of_answer(turn)].concat()
}
