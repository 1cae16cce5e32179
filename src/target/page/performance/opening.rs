//! How a response comes to be asked for: by a prompt, by a button, or by the page itself.

use super::Performance;
use crate::{
    finding::Rule,
    protocol::play::{Opening, Verdict},
    target::page::{
        browser::Held,
        hands::{NoRequest, buttons_note},
        laws::{
            broken,
            requests::{self, Press},
            status::End,
        },
    },
    view::Fault,
};

impl Performance<'_> {
    pub(super) fn open_response(&mut self) -> Result<(), Fault> {
        let number = self.next;
        self.next += 1;
        let response = &self.player.playlist.responses[number];
        let (events, opening) = (response.events.clone(), response.opening.clone());
        let has_failed = self.last_end.as_ref().is_some_and(End::is_a_failure);
        if has_failed && !matches!(opening, Opening::Prompt(_)) {
            // The rest of a turn that has failed is never asked for.
            self.dropped.push(events);
            return Ok(());
        }
        self.place = events.start;
        let held = match opening {
            Opening::Prompt(prompt) => self.ask(&prompt.unwrap_or_else(|| format!("Zprompt{}", number + 1)))?,
            Opening::Answers(verdicts) => self.answer(&verdicts)?,
            Opening::ByItself => self.hands.wait_for_answer()?.map_err(|_| {
                let message = "the fixture goes on once the page has run a tool, but the page sends no result";
                broken(Rule::PromptNotSent, "tool", message.into())
            })?,
        };
        self.requests.push(held.request.to_json());
        self.player.said.page_tools.clone_from(&held.request.tools);
        self.player.take(number, held);
        self.at_response_start = self.hands.tab.look()?;
        Ok(())
    }

    fn ask(&mut self, prompt: &str) -> Result<Held, Fault> {
        let look = self.hands.tab.look()?;
        if self.player.said.turns.is_empty() {
            // Those of the load have nothing to do with the agent.
            self.hands.tab.watch().take_new_errors();
            self.at_start = look.clone();
        }
        self.player.said.begin_turn(prompt);
        self.at_turn_start = look.signs(&self.player.said.everything);
        let sent = match self.hands.type_prompt(prompt)? {
            Ok(prompt_box) => self.hands.submit(prompt_box)?,
            Err(problem) => Err(problem),
        };
        let held = sent.map_err(|why| self.prompt_not_sent(&why))?;
        if let Some(finding) = requests::history(&self.player.said, &held.request, &self.at_start)
            .or_else(|| requests::results(&self.player.said, &held.request, self.habits))
        {
            self.report(finding);
        }
        Ok(held)
    }

    fn prompt_not_sent(&mut self, why: &NoRequest) -> Fault {
        let after = self.last_end.as_ref().map(End::describe);
        let traffic = &self.hands.tab.watch().traffic;
        let mut finding = requests::prompt_not_sent(why, traffic.stray.as_ref(), after.as_deref());
        if let Some(request) = traffic.blocked.first() {
            finding.notes.push(format!(
                "auic blocked a request that it cannot answer: {request}"
            ));
        }
        self.with_reading(finding).into()
    }

    /// Presses the button for each verdict, and gives the request that follows.
    fn answer(&mut self, verdicts: &[Verdict]) -> Result<Held, Fault> {
        if !self.habits.offers_approvals {
            let message = "the page offers no buttons for an approval, so the rest of this fixture was not played";
            return Err(broken(Rule::ApprovalSkipped, "", message.into()).into());
        }
        let mut presses = Vec::new();
        for (question, verdict) in verdicts.iter().enumerate() {
            let buttons = self
                .hands
                .wait_for_buttons(*verdict, &self.at_response_start)?;
            // The buttons of a question that has been answered may stay, or go.
            let index = if buttons.len() >= verdicts.len() {
                question
            } else {
                0
            };
            let Some(&button) = buttons.get(index) else {
                return Err(self.no_button(*verdict));
            };
            presses.push(Press {
                verdict: *verdict,
                button: self.hands.tab.state_of(button)?.text.trim().into(),
            });
            self.hands.tab.click(button)?;
        }
        let held = self.hands.wait_for_answer()?.ok();
        let request = held.as_ref().map(|held| &held.request);
        match requests::decisions(&presses, request, self.habits.approval.as_ref()) {
            // The agent would not go on as the fixture does.
            Some(wrong) => Err(wrong.into()),
            None => Ok(held.expect("no request is a wrong decision")),
        }
    }

    fn no_button(&mut self, verdict: Verdict) -> Fault {
        if !self.player.said.turn().has_open_call() {
            let message = "the page offers no buttons for a question that is about no call, so the rest of this fixture was not played";
            return broken(Rule::ApprovalSkipped, "", message.into()).into();
        }
        let word = match verdict {
            Verdict::Approve => "approve",
            Verdict::Reject => "reject",
        };
        let message =
            format!("the agent asks for an approval, but there is no button to {word} it");
        let mut finding = self.with_reading(broken(Rule::ApprovalNotOffered, word, message));
        if let Ok(look) = self.hands.tab.look() {
            finding.notes.extend(buttons_note(&look));
        }
        finding.into()
    }
}
