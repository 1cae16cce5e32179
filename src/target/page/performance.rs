//! One conversation on a freshly loaded page, held to the laws as it goes.

use std::{ops::Range, sync::Arc};

use super::{
    browser::{Held, Mishap, Rest, broke_down},
    course::{Course, How},
    habits::Habits,
    hands::{Hands, NoRequest, PATIENCE, buttons_note},
    laws::{
        broken, requests,
        status::{End, Reading},
        text,
    },
    look::{Look, Signs},
    player::Player,
};
use crate::{
    finding::{Finding, Rule},
    protocol::play::{Ending, Opening, Playlist, Verdict},
    secret::secrets_in_source,
    text::{digest, quote},
    view::Fault,
};

/// What a server says with a status, in place of a stream.
const REFUSAL: &str = "Zrefusal";

/// A play in progress. It only moves forward.
pub(super) struct Performance<'p> {
    pub hands: Hands<'p>,
    habits: &'p Habits,
    course: Course,
    player: Player,
    /// The number of the next response to be asked for.
    next: usize,
    last_end: Option<End>,
    at_start: Look,
    at_turn_start: Signs,
    at_response_start: Look,
    /// The signs that the failures so far have brought.
    of_failures: Signs,
    /// How many of the page's errors, and of its `console.error` lines, have been dealt with.
    errors_seen: usize,
    logs_seen: usize,
    /// The places of the events that a break kept from the page.
    pub dropped: Vec<Range<usize>>,
    pub requests: Vec<serde_json::Value>,
    /// Each with the place of the event after which it showed.
    pub findings: Vec<(usize, Finding)>,
    /// The newest event that has been played.
    pub place: usize,
}

impl<'p> Performance<'p> {
    /// The page must have just been opened.
    pub(super) fn new(
        hands: Hands<'p>,
        habits: &'p Habits,
        playlist: Playlist,
        course: Course,
    ) -> Self {
        let mut player = Player::new(playlist);
        player.is_bytewise = course.is_bytewise;
        Self {
            hands,
            habits,
            course,
            player,
            next: 0,
            last_end: None,
            at_start: Look::default(),
            at_turn_start: Signs::new(),
            at_response_start: Look::default(),
            of_failures: Signs::new(),
            errors_seen: 0,
            logs_seen: 0,
            dropped: Vec::new(),
            requests: Vec::new(),
            findings: Vec::new(),
            place: 0,
        }
    }

    /// Plays up to and with the event at this place. A fault is what keeps the conversation from going on.
    pub(super) fn play_through(&mut self, place: usize) -> Result<(), Fault> {
        loop {
            if self.player.response().is_some() && !self.go_on(place)? {
                return Ok(());
            }
            match self.player.playlist.responses.get(self.next) {
                Some(response) if response.events.start <= place => self.open_response()?,
                _ => return Ok(()),
            }
        }
    }

    /// What a spec sees as `page`, once the page has caught up with what was sent.
    pub(super) fn facts(&mut self) -> Result<serde_json::Value, Fault> {
        let said = &self.player.said;
        let look = match self.player.response() {
            Some(_) => self
                .hands
                .look_for(|look| text::has_caught_up(said, look))?,
            None => self.hands.look_for(|_| true)?,
        };
        let accepts_input = self.hands.prompt_box()?.is_ok();
        let errors = self.hands.tab.watch().errors.iter();
        let errors: Vec<_> = errors.map(|error| error.message.clone()).collect();
        let reading = reading(&look, self.habits, &self.player, &self.of_failures);
        let shows_reason =
            matches!(&self.last_end, Some(End::Error(reason)) if reading.shows(reason));
        Ok(serde_json::json!({
            "text": look.text,
            "busy": !reading.busy_signs().is_empty(),
            "showsFailure": shows_reason || reading.has_sign_of_failure(),
            "acceptsInput": accepts_input,
            "errors": errors,
        }))
    }

    fn open_response(&mut self) -> Result<(), Fault> {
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
        self.player.take(number, held);
        self.at_response_start = self.hands.tab.look()?;
        Ok(())
    }

    fn ask(&mut self, prompt: &str) -> Result<Held, Fault> {
        let look = self.hands.tab.look()?;
        if self.player.said.turns.is_empty() {
            self.errors_seen = self.hands.tab.watch().errors.len();
            self.logs_seen = self.hands.tab.watch().logged.len();
            self.at_start = look.clone();
        }
        self.player.said.begin_turn(prompt);
        self.at_turn_start = look.signs(&self.player.said.everything);
        let sent = match self.hands.type_prompt(prompt)? {
            Ok(prompt_box) => self.hands.submit(prompt_box)?,
            Err(problem) => Err(problem),
        };
        let held = sent.map_err(|why| self.prompt_not_sent(&why))?;
        if let Some(finding) = requests::history(&self.player.said, &held.request)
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
        let mut name = String::new();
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
            name = self.hands.tab.state_of(button)?.text.trim().into();
            self.hands.tab.click(button)?;
        }
        let held = self.hands.wait_for_answer()?.ok();
        let request = held.as_ref().map(|held| &held.request);
        let is_one_verdict = verdicts.windows(2).all(|pair| pair[0] == pair[1]);
        let pressed = verdicts.last().copied().unwrap_or(Verdict::Approve);
        let wrong = requests::decision(pressed, &name, request, self.habits.approval.as_ref());
        match (held, wrong) {
            (Some(held), Some(_)) if !is_one_verdict => Ok(held),
            (Some(held), None) => Ok(held),
            // The agent would not go on as the fixture does.
            (_, wrong) => Err(wrong.expect("no request is a wrong decision").into()),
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

    /// Sends the open response up to this place. Gives whether it has ended.
    fn go_on(&mut self, place: usize) -> Result<bool, Fault> {
        let number = self.next - 1;
        let response = &self.player.playlist.responses[number];
        let (events, ending) = (response.events.clone(), response.ending.clone());
        let last_happening = response.happenings.last().map(|(place, _)| *place);
        let early = self.course.break_in(&self.player.playlist, number);
        let last = match early {
            Some(early) if matches!(early.how, How::Status(_)) => events.start,
            Some(early) => early.place,
            None => events.end.saturating_sub(1),
        };
        if place < last || (early.is_none() && ending == Ending::Open) {
            self.place = place.min(last);
            self.player.send_through(place, &mut self.hands)?;
            self.check_errors()?;
            return Ok(false);
        }

        self.place = last;
        let end = end_of(early.map(|it| it.how), ending);
        // What the page shows just before a failure is no sign of it.
        let calm = match &end {
            End::Status(_) => None,
            End::Error(_) => last_happening,
            _ => Some(last),
        };
        let mut before = self.at_turn_start.clone();
        if end.is_a_failure() {
            if let Some(calm) = calm {
                self.player.send_through(calm, &mut self.hands)?;
            }
            self.hands.settle()?;
            before = self.hands.tab.look()?.signs(&self.player.said.everything);
        }
        match &end {
            End::Status(code) => self.player.refuse(*code, REFUSAL, &mut self.hands)?,
            End::Cut => self.player.cut(&mut self.hands)?,
            End::Unfinished => self.player.close(&mut self.hands)?,
            _ => self.player.finish(&mut self.hands)?,
        }
        self.dropped.push(last + 1..events.end);
        self.check_end(end, &before)?;
        Ok(true)
    }

    /// Holds the page to the laws, once a response has ended.
    fn check_end(&mut self, end: End, before: &Signs) -> Result<(), Fault> {
        if let End::Error(reason) = &end {
            self.player.said.add_reason(reason);
        }
        self.player.said.turn_mut().is_complete = end == End::Completed;
        self.check_extra_requests(&end)?;

        let (habits, player, of_failures) = (self.habits, &self.player, &self.of_failures);
        let (at_start, at_turn_start) = (&self.at_start, &self.at_turn_start);
        let known_tool = self.hands.settings.tool.as_deref();
        // What a page lacks it may yet show, so these are looked for more than once.
        let lacking = |look: &Look| {
            let reading = reading(look, habits, player, of_failures);
            let mut findings = Vec::from_iter(reading.failure_shown(&end, before));
            findings.extend(reading.not_busy(&end));
            if matches!(end, End::Completed | End::Waiting) {
                findings.extend(text::whole(&player.said, look, at_start));
                findings.extend(reading.outcomes_shown(at_turn_start, known_tool));
            }
            let is_own = |word: &str| habits.has_word(word);
            findings.extend(text::once(&player.said, look, at_start, &is_own));
            findings
        };
        let look = self
            .hands
            .look_for(|look| !lacking(look).iter().any(Finding::is_error))?;
        let mut findings = lacking(&look);
        findings.extend(text::inert(&player.said, &look, at_start));
        if end == End::Completed && findings.is_empty() {
            findings.extend(text::literal(player.said.turn(), &look));
        }
        if end.is_a_failure() || player.said.turn().has_unhappy_call() {
            let reading = reading(&look, habits, player, of_failures);
            let mut signs = reading.unusual_since(before);
            self.of_failures.append(&mut signs);
        }
        for finding in findings {
            self.report(finding.note(look.reading()));
        }
        self.check_extra_requests(&end)?;
        self.last_end = Some(end);
        self.check_errors()?;
        self.check_rest()
    }

    /// A page may try again after a failure, and go on by itself after a tool.
    fn check_extra_requests(&mut self, end: &End) -> Result<(), Fault> {
        let next = self.player.playlist.responses.get(self.next);
        if next.is_some_and(|it| it.opening == Opening::ByItself) {
            return Ok(());
        }
        self.hands.glance()?;
        while let Some(held) = self.hands.tab.watch().traffic.held.pop_front() {
            let request = &held.request;
            let follows_a_tool = request.prompt().is_none()
                && request.answer.is_none()
                && !self.player.said.turn().calls.is_empty();
            self.requests.push(request.to_json());
            if end.is_a_failure() {
                self.hands.tab.refuse(&held, 500, REFUSAL)?;
                continue;
            }
            self.hands.tab.answer_emptily(&held)?;
            if request.answer.is_some() && *end == End::Waiting {
                return Err(requests::unasked(request).into());
            }
            if !follows_a_tool {
                self.report(requests::unasked(request));
            }
        }
        Ok(())
    }

    fn check_errors(&mut self) -> Result<(), Fault> {
        let has_gone_well = self
            .last_end
            .as_ref()
            .is_some_and(|end| !end.is_a_failure())
            && self.player.response().is_none()
            && !self.player.said.turn().has_unhappy_call();
        let watch = self.hands.tab.watch();
        let thrown = watch
            .errors
            .get(self.errors_seen)
            .map(|it| it.message.clone());
        let logged = watch.logged.get(self.logs_seen).cloned();
        (self.errors_seen, self.logs_seen) = (watch.errors.len(), watch.logged.len());
        if let Some(error) = thrown {
            let message = format!(
                "the page throws an error that nothing catches: {}",
                quote(&error)
            );
            // A baseline holds no address, and an error may.
            let words: Vec<_> = error
                .split(' ')
                .filter(|word| !word.contains("://"))
                .collect();
            let finding = broken(Rule::UncaughtError, &digest(&words.join(" ")), message);
            let finding = self.with_reading(finding);
            self.report(finding);
        }
        if let Some(line) = logged.filter(|_| has_gone_well) {
            let message = format!(
                "the page logs an error, though all went well: {}",
                quote(&line)
            );
            self.report(broken(Rule::ErrorLogged, "", message));
        }
        Ok(())
    }

    /// A clock may tick for ever. Words that change for ever, or a page with no idle moment, are a loop.
    fn check_rest(&mut self) -> Result<(), Fault> {
        let mut letters = None;
        for _ in 0..3 {
            let rest = self.hands.tab.settle(if letters.is_some() {
                PATIENCE
            } else {
                PATIENCE / 10
            })?;
            if rest == Rest::Quiet || (self.habits.is_restless && rest == Rest::Restless) {
                return Ok(());
            }
            let now = Some(self.hands.tab.look()?.letters());
            if rest == Rest::Restless && now == letters {
                return Ok(());
            }
            letters = now;
        }
        Err(broke_down(Mishap::new(
            "loop",
            "never settles: it keeps changing, though the response has ended",
        )))
    }

    /// `None` if no report wants one, or if it could show a secret. Behind a login, anything could be one.
    pub(super) fn screenshot(&mut self) -> Option<Arc<str>> {
        let Hands { tab, settings, .. } = &mut self.hands;
        if !settings.takes_pictures || settings.storage.is_some() || tab.is_lost() {
            return None;
        }
        let look = tab.look().ok()?;
        let shown = format!("{}\n{}", look.text, look.fields.join("\n"));
        if !secrets_in_source(&shown).is_empty() {
            return None;
        }
        tab.screenshot().map(Arc::from)
    }

    fn report(&mut self, mut finding: Finding) {
        finding.screenshot = self.screenshot();
        self.findings.push((self.place, finding));
    }

    fn with_reading(&mut self, finding: Finding) -> Finding {
        match self.hands.tab.look() {
            Ok(look) => finding.note(look.reading()),
            Err(_) => finding,
        }
    }
}

fn reading<'r>(
    look: &'r Look,
    habits: &'r Habits,
    player: &'r Player,
    of_failures: &'r Signs,
) -> Reading<'r> {
    Reading {
        look,
        signs: look.signs(&player.said.everything),
        habits,
        said: &player.said,
        of_failures,
    }
}

fn end_of(early: Option<How>, ending: Ending) -> End {
    match (early, ending) {
        (Some(How::Cut), _) => End::Cut,
        (Some(How::Status(code)), _) => End::Status(code),
        (Some(How::Close), _) | (None, Ending::Open) => End::Unfinished,
        (None, Ending::Completed) => End::Completed,
        (None, Ending::Canceled) => End::Canceled,
        (None, Ending::Failed(reason)) => End::Error(reason),
        (None, Ending::AsksApproval | Ending::Waits) => End::Waiting,
    }
}
