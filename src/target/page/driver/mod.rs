//! Takes steps on a page, and records what happens. It judges nothing.

mod approval;
mod find;
mod measure;
mod prompt;
mod response;
mod server;
mod user;
mod wait;

use std::{collections::BTreeMap, time::Duration};

use self::response::OpenResponse;
pub(super) use self::wait::{POLL, keeps_writing};
use super::{
    browser::{Scripts, Tab},
    log::{Ending, Entry, Moment},
    settings::PageSettings,
    snapshot::{Button, Control, PageSnapshot},
    steps::{Action, Purpose, Step, Steps},
};
use crate::{contract::PageAction, protocol::script::Decision, view::Fault};

/// A toast that goes by itself has gone after so long.
const TOAST_TIMEOUT: Duration = Duration::from_secs(10);

/// Whether the page shows all that it is expected to. If not, the driver gives it more time.
pub(super) type IsReady<'r> = &'r dyn Fn(&PageSnapshot) -> bool;

/// The person and the agent on one freshly loaded page.
pub(super) struct Driver<'d> {
    pub tab: Tab,
    settings: &'d PageSettings,
    /// What the buttons mean whose names do not say it, by their labels.
    button_meanings: BTreeMap<String, Decision>,
    /// The box that holds the newest prompt.
    prompt_box: Option<Control>,
    /// The buttons that the page had when the newest response began.
    old_buttons: Vec<Control>,
    /// The buttons and links that it had before anything was typed or done.
    first_controls: Vec<Button>,
    prompts: Vec<String>,
    last_action: Option<PageAction>,
    /// How the newest response has ended, if the person has done nothing since.
    last_ending: Option<Ending>,
    /// The page has not shown a delta while its answer streamed, so no other is waited for.
    has_waited_in_vain: bool,
    /// The newest text that the agent has sent, or the newest prompt, by which their message is found.
    last_words: String,
    /// Something has been typed or done. Errors before that are those of the load.
    has_begun: bool,
    open: Option<OpenResponse>,
    entries: Vec<Entry>,
}

impl<'d> Driver<'d> {
    pub(super) fn new(
        tab: Tab,
        settings: &'d PageSettings,
        button_meanings: BTreeMap<String, Decision>,
    ) -> Self {
        Self {
            tab,
            settings,
            button_meanings,
            prompt_box: None,
            old_buttons: Vec::new(),
            first_controls: Vec::new(),
            prompts: Vec::new(),
            last_action: None,
            last_ending: None,
            has_waited_in_vain: false,
            last_words: String::new(),
            has_begun: false,
            open: None,
            entries: Vec::new(),
        }
    }

    /// The error is a page that has broken down.
    pub(super) fn take_step(
        &mut self,
        step: &Step,
        steps: &Steps,
        is_ready: IsReady,
    ) -> Result<(), Fault> {
        if !matches!(step.action, Action::Send(..)) {
            self.flush(steps)?;
        }
        match &step.action {
            Action::Type(prompt) => self.type_prompt(prompt),
            Action::Submit => self.submit(),
            Action::Press(questions) => self.press(questions),
            Action::AwaitRequest(response) => self.await_request(*response),
            Action::Send(place, streamed) => self.send(*place, streamed, steps),
            Action::Act(action) => self.act(action),
            Action::AwaitPrompt => self.await_prompt(),
            Action::Abandon => self.abandon(steps),
            Action::End(ending) => self.end(ending, steps),
            Action::AnswerExtraRequests(status) => self.answer_extra_requests(*status),
            Action::Snapshot(moment) => {
                if (*moment, steps.purpose) == (Moment::Streaming, Purpose::Calibration) {
                    self.await_delta()?;
                }
                let time = self.time_to_stay_right(*moment, steps.purpose);
                self.snapshot(*moment, time, is_ready)
            }
            Action::FindKey => self.find_key(Scripts::Skipped),
            Action::Measure => self.record_layout().map(drop),
            Action::AwaitRest => self.await_rest(),
            Action::RunLateTimers => {
                self.tab.traffic().is_closed = true;
                self.tab.run_late_timers()
            }
        }
    }

    /// The entries for the log since this was last called.
    pub(super) fn take_entries(&mut self) -> Vec<Entry> {
        self.entries.append(&mut self.tab.traffic().entries);
        std::mem::take(&mut self.entries)
    }

    /// Records what was thrown or logged. An error is thus blamed on the event after which the page was next judged.
    pub(super) fn record_errors(&mut self) {
        self.entries.append(&mut self.tab.state().take_errors());
    }

    /// Comes before each thing that is typed or done.
    fn begin(&mut self) -> Result<(), Fault> {
        if !self.has_begun {
            // What a short timer of the load throws is no part of the conversation.
            self.tab.settle()?;
            self.record_errors();
            self.first_controls = self.tab.controls_near(None)?;
        }
        self.has_begun = true;
        Ok(())
    }

    fn record(&mut self, entry: Entry) {
        self.entries.append(&mut self.tab.traffic().entries);
        if entry.is_a_dead_end() {
            self.record_errors();
        }
        self.entries.push(entry);
    }

    /// At the end of a response, the page must be ready, and again after the `time_to_stay_right`.
    fn snapshot(
        &mut self,
        moment: Moment,
        time_to_stay_right: Duration,
        is_ready: IsReady,
    ) -> Result<(), Fault> {
        let page = match moment {
            Moment::Ended | Moment::Later | Moment::AfterAction => {
                let mut page = self.snapshot_when(is_ready)?;
                if !time_to_stay_right.is_zero() && is_ready(&page) {
                    self.tab.pause(time_to_stay_right)?;
                    page = self.snapshot_when(is_ready)?;
                }
                if moment == Moment::Later && !page.floating_text.is_empty() && !is_ready(&page) {
                    page = self.snapshot_within(TOAST_TIMEOUT, is_ready)?;
                }
                self.record_errors();
                page
            }
            Moment::ResponseStart => match self.tab.snapshot()? {
                page if is_ready(&page) => page,
                _ => self.snapshot_when(is_ready)?,
            },
            Moment::BeforeFailure | Moment::BeforeAction => {
                self.await_delta()?;
                self.tab.settle()?;
                self.tab.snapshot()?
            }
            _ => self.tab.snapshot()?,
        };
        if moment == Moment::ResponseStart {
            self.old_buttons = page.buttons.iter().map(|it| it.number).collect();
        }
        self.record(Entry::Shown(moment, page));
        Ok(())
    }
}
