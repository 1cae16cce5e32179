//! The DevTools protocol, over the browser's pipe.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;

use super::{
    cdp::{Command, Event, Session, Target},
    key::Received,
    launch::Browser,
    state::{PageError, PageErrorKind, TabState},
};
use crate::target::process::NoReply;

/// A browser, and the one tab that is in use.
pub(super) struct Connection {
    browser: Browser,
    last_id: u64,
    pub timeout: Duration,
    pub state: TabState,
    /// What has made the browser of no use for another play.
    pub fatal_error: Option<PageError>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Outgoing {
    id: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    session_id: Session,
    #[serde(flatten)]
    command: Command,
}

/// The result of a command, or an event.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Incoming {
    id: Option<u64>,
    session_id: Session,
    error: Option<Refusal>,
}

#[derive(Deserialize)]
struct Refusal {
    message: String,
}

impl Connection {
    pub(super) fn new(browser: Browser, timeout: Duration, state: TabState) -> Self {
        Self {
            browser,
            last_id: 0,
            timeout,
            state,
            fatal_error: None,
        }
    }

    /// Takes the tab that the browser has opened, or else opens one.
    pub(super) fn attach(&mut self) -> Result<(), PageError> {
        let targets: Vec<Target> = self.call_for(Command::GetTargets {}, "targetInfos")?;
        let target_id = match targets.into_iter().find(|it| it.r#type == "page") {
            Some(tab) => tab.target_id,
            None => self.call_for(Command::CreateTarget { url: "about:blank" }, "targetId")?,
        };
        let flatten = true;
        self.state.session = self.call_for(Command::Attach { target_id, flatten }, "sessionId")?;
        Ok(())
    }

    /// Runs a command in the tab, and gives the member of its result that has this name.
    pub(super) fn call_for<T: DeserializeOwned>(
        &mut self,
        command: Command,
        member: &str,
    ) -> Result<T, PageError> {
        let result = self.call(command)?;
        T::deserialize(&result[member]).map_err(|error| refused(&format!("`{member}`: {error}")))
    }

    /// Runs a command in the tab.
    pub(super) fn call(&mut self, command: Command) -> Result<Value, PageError> {
        self.call_in(self.state.session.clone(), command)
    }

    /// Sends a command, and handles the browser's events until its result comes.
    pub(super) fn call_in(
        &mut self,
        session: Session,
        command: Command,
    ) -> Result<Value, PageError> {
        // A page that has hung must not be waited for a second time.
        if let Some(error) = &self.fatal_error {
            return Err(error.clone());
        }
        let id = self.send(session, command);
        let outcome = self.result_of(id);
        if let Err(error) = &outcome
            && error.kind != PageErrorKind::Refusal
        {
            self.fatal_error = Some(error.clone());
        }
        outcome
    }

    pub(super) fn stderr_note(&self) -> Option<String> {
        self.browser.process.stderr_note()
    }

    fn result_of(&mut self, id: u64) -> Result<Value, PageError> {
        let deadline = Instant::now() + self.timeout;
        loop {
            let mut message = self.receive(deadline)?;
            let incoming = Incoming::deserialize(&message).unwrap_or_default();
            if incoming.id == Some(id) {
                return match incoming.error {
                    Some(refusal) => Err(refused(&refusal.message)),
                    None => Ok(message["result"].take()),
                };
            }
            if let Some(so_far) = message["result"]["bufferedData"].as_str() {
                self.state.receive(Received::Message(so_far.into()));
            }
            // The other events are of no interest.
            if let Ok(event) = Event::deserialize(&message) {
                for (session, command) in self.state.handle(event, incoming.session_id) {
                    self.send(session, command);
                }
            }
            if let Some(error) = self.state.error.take() {
                return Err(error);
            }
        }
    }

    /// Sends a command, and gives its id. Nothing waits for the result.
    pub(super) fn send(&mut self, session_id: Session, command: Command) -> u64 {
        self.last_id += 1;
        let id = self.last_id;
        let message = serde_json::to_string(&Outgoing {
            id,
            session_id,
            command,
        });
        self.browser
            .process
            .send(message.expect("commands have only string keys"));
        id
    }

    fn receive(&mut self, deadline: Instant) -> Result<Value, PageError> {
        match self.browser.process.receive(deadline) {
            Ok(line) => Ok(crate::json::parse_leniently(line.trim_end_matches('\0'))),
            Err(NoReply::TimedOut) => {
                let seconds = self.timeout.as_secs_f64();
                let problem = format!("hangs: it has not responded for {seconds} s");
                Err(PageErrorKind::Hang.with(problem))
            }
            Err(silence) => {
                let what = silence.describe(self.timeout);
                Err(PageErrorKind::Crash.with(format!("is gone: the browser {what}")))
            }
        }
    }
}

fn refused(reason: &str) -> PageError {
    PageErrorKind::Refusal.with(format!("cannot be driven: {reason}"))
}
