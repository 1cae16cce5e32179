//! From an empty tab to a prompt box that is ready, or to the reason why there is none.

use std::time::{Duration, Instant};

use super::{
    browser::{Login, Use},
    hands::{Hands, POLL, buttons_note},
    look::Sign,
    unavailable,
};
use crate::view::{Fault, Selector};

/// A page that has loaded nothing and shown nothing new for so long has no more to come.
const CALM: Duration = Duration::from_secs(4);
/// The same for one that came with an error's status. Some hosts serve a whole app so.
const CALM_AFTER_AN_ERROR: Duration = Duration::from_millis(500);

/// What a page last showed, and since when it has neither changed nor loaded anything.
struct Stillness {
    letters: String,
    since: Instant,
}

impl Hands<'_> {
    /// Loads the page, and waits for its prompt box.
    pub(super) fn open(&mut self, login: &Login) -> Result<(), Fault> {
        if self.is_first_visit() {
            self.tab.follow_loading()?;
        }
        if let Err(error) = self.tab.load(&self.settings.url, login)? {
            return Err(self.does_not_load(&error));
        }
        self.wait_for_prompt_box()?;
        if self.is_first_visit() {
            self.tab.stop_following_loading()?;
        }
        Ok(())
    }

    /// A page that has shown a chat is given all the time to show it again.
    fn is_first_visit(&mut self) -> bool {
        self.tab.watch().traffic.endpoint.is_none()
    }

    fn wait_for_prompt_box(&mut self) -> Result<(), Fault> {
        let may_give_up = self.is_first_visit();
        let deadline = Instant::now() + self.tab.timeout();
        let mut opener = self.settings.open.as_ref();
        let mut stillness = Stillness {
            letters: String::new(),
            since: Instant::now(),
        };
        loop {
            let has_no_more = match self.try_to_open(&mut opener) {
                Ok(true) => return Ok(()),
                Ok(false) if may_give_up => self.has_no_more_to_come(&mut stillness),
                other => other,
            };
            let is_late = Instant::now() > deadline;
            match has_no_more {
                Ok(true) => break,
                Ok(false) if is_late => break,
                Ok(false) => {}
                Err(fault) if is_late || self.tab.is_lost() => return Err(fault),
                // A page may go to another address as it starts.
                Err(_) => stillness.since = Instant::now(),
            }
        }
        Err(self.no_prompt_box(opener))
    }

    /// Whether the prompt box is ready. `opener` is taken once it has been clicked.
    fn try_to_open(&mut self, opener: &mut Option<&Selector>) -> Result<bool, Fault> {
        if let Some(selector) = opener {
            if let Some(control) = self.usable(selector)?.first() {
                self.settle()?;
                self.tab.click(*control)?;
                *opener = None;
            }
        } else if self.prompt_box()?.is_ok() {
            self.settle()?;
            return Ok(true);
        }
        self.tab.pause(POLL)?;
        Ok(false)
    }

    fn has_no_more_to_come(&mut self, stillness: &mut Stillness) -> Result<bool, Fault> {
        let look = self.tab.look()?;
        let letters = look.letters();
        let is_waiting = look.signs("").iter().any(Sign::is_of_waiting);
        if is_waiting || self.tab.watch().is_loading() || letters != stillness.letters {
            let since = Instant::now();
            *stillness = Stillness { letters, since };
        }
        let calm = match self.error_status() {
            Some(_) => CALM_AFTER_AN_ERROR,
            None => CALM,
        };
        Ok(stillness.since.elapsed() > calm)
    }

    fn error_status(&mut self) -> Option<u64> {
        self.tab.status().ok()?.filter(|status| *status >= 400)
    }

    fn does_not_load(&self, error: &str) -> Fault {
        let help = if error.contains("AUTH") {
            "Put the right `NAME:PASSWORD@` before the host in the page's address."
        } else if error.contains("`storage`") {
            "Each cookie needs a `name`, a `value`, and a `domain` or a `url`. Save the login anew."
        } else if error.contains("REFUSED") && self.settings.start.is_none() {
            "Start the app, or let auic start it: set `start` under `[targets.NAME]` in auic.toml."
        } else {
            "Check that the address opens in your own browser. `--timeout` gives a slow server more time."
        };
        let url = &self.settings.url;
        unavailable(format!("{url} does not load: {error}"), help)
    }

    fn no_prompt_box(&mut self, opener: Option<&Selector>) -> Fault {
        let url = &self.settings.url;
        let login = "If it needs a login, set `storage` under `[targets.NAME]` in auic.toml.";
        let (message, help) = if let Some(status) = self.error_status() {
            let help = match status {
                401 | 403 => login,
                _ => "Check the address in `page` or `--target`, and the log of the app's server.",
            };
            (format!("{url} answers with the status {status}"), help)
        } else if let Some(Selector { text, .. }) = opener {
            let message = format!("nothing that can be clicked at {url} matches `{text}`");
            (message, "Check `open` in auic.toml.")
        } else if matches!(self.prompt_box(), Ok(Err(Use::Disabled))) {
            (format!("the prompt box at {url} stays disabled"), login)
        } else if let Some(Selector { text, .. }) = &self.settings.prompt {
            let message = format!("nothing that can be seen at {url} matches `{text}`");
            (message, "Check `prompt` in auic.toml.")
        } else {
            let help = "Under `[targets.NAME]` in auic.toml, set `open` to what opens the chat, `storage` to a login, or `prompt` to the box.";
            (format!("there is no prompt box at {url}"), help)
        };
        let mut finding = unavailable(message, help);
        if let Ok(look) = self.tab.look() {
            finding.notes.push(look.reading());
            finding.notes.extend(buttons_note(&look));
        }
        if let Some(error) = self.tab.watch().errors.first() {
            finding.notes.push(format!("It threw: {}", error.message));
        }
        finding
    }
}
