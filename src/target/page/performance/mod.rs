//! One conversation on a freshly loaded page, held to the laws as it goes.

mod opening;
mod stage;

use std::{ops::Range, sync::Arc};

use super::{
    course::{Course, How},
    habits::Habits,
    hands::Hands,
    laws::{
        status::{End, Reading},
        text,
    },
    look::{Look, Signs},
    player::Player,
};
use crate::{
    finding::Finding,
    protocol::play::{Ending, Playlist},
    secret::{Harmless, secrets_in_source},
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
    has_failed: bool,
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
            has_failed: false,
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

    /// What the page's protocol cannot say of the fixture, in words.
    pub(super) fn left_out(&self) -> &[&'static str] {
        &self.player.playlist.left_out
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
        let reading = reading(
            &look,
            self.habits,
            &self.player,
            &self.of_failures,
            &self.at_start,
        );
        let shows_reason =
            matches!(&self.last_end, Some(End::Error(reason)) if reading.shows(reason));
        Ok(serde_json::json!({
            "text": look.text,
            "busy": !reading.busy_signs().is_empty(),
            "showsFailure": shows_reason || if self.has_failed { reading.has_sign_of_failure() } else { reading.has_new_sign_of_failure() },
            "acceptsInput": accepts_input,
            "errors": errors,
        }))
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
            self.check_errors();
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

    /// `None` if no report wants one, or if it could show a secret. Behind a login, anything could be one.
    pub(super) fn screenshot(&mut self) -> Option<Arc<str>> {
        let Hands { tab, settings, .. } = &mut self.hands;
        if !settings.takes_pictures || settings.storage.is_some() || tab.is_lost() {
            return None;
        }
        let look = tab.look().ok()?;
        let shown = format!("{}\n{}", look.text, look.fields.join("\n"));
        if !secrets_in_source(&shown, &Harmless::default()).is_empty() {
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
    at_start: &'r Look,
) -> Reading<'r> {
    Reading {
        look,
        signs: look.signs(&player.said.everything),
        habits,
        said: &player.said,
        of_failures,
        at_start,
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
