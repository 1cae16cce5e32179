//! The DevTools protocol, over the browser's pipe.

use std::time::{Duration, Instant};

use serde_json::{Value as Json, json};

use super::{
    command::Command,
    launch::Browser,
    watch::{Mishap, Watch},
};
use crate::target::process::Silence;

/// A browser, and the one tab that is in use.
pub(super) struct Connection {
    browser: Browser,
    /// The tab's. Until there is one it is null, and commands go to the browser.
    pub session: Json,
    last_id: u64,
    pub timeout: Duration,
    pub watch: Watch,
    /// What has made it of no use for another play.
    pub loss: Option<Mishap>,
}

/// Why a command has no result.
pub(super) enum Failure {
    /// The browser said no, in these words.
    Refused(String),
    Mishap(Mishap),
}

impl Connection {
    pub(super) fn new(browser: Browser, timeout: Duration) -> Self {
        Self {
            browser,
            session: Json::Null,
            last_id: 0,
            timeout,
            watch: Watch::default(),
            loss: None,
        }
    }

    /// Takes the tab that the browser has opened, or else opens one.
    pub(super) fn attach(&mut self) -> Result<(), Failure> {
        let targets = self.call("Target.getTargets", json!({}))?;
        let mut targets = targets["targetInfos"].as_array().into_iter().flatten();
        let tab = match targets.find(|target| target["type"] == "page") {
            Some(tab) => tab.clone(),
            None => self.call("Target.createTarget", json!({"url": "about:blank"}))?,
        };
        let params = json!({"targetId": tab["targetId"], "flatten": true});
        self.session = self.call("Target.attachToTarget", params)?["sessionId"].take();
        Ok(())
    }

    /// As [`Self::carry_out`], in the tab.
    pub(super) fn call(&mut self, method: &'static str, params: Json) -> Result<Json, Failure> {
        self.carry_out(Command::to(&self.session, method, params))
    }

    /// Sends a command, and deals with all that the browser tells until its result comes.
    pub(super) fn carry_out(&mut self, command: Command) -> Result<Json, Failure> {
        // Whoever looks at a page that has hung must not wait for it a second time.
        if let Some(mishap) = &self.loss {
            return Err(Failure::Mishap(mishap.clone()));
        }
        let id = self.send(command);
        let deadline = Instant::now() + self.timeout;
        loop {
            let mut message = self.receive(deadline)?;
            if message["id"] == id {
                return match message["error"]["message"].as_str() {
                    Some(words) => Err(Failure::Refused(words.into())),
                    None => Ok(message["result"].take()),
                };
            }
            for command in self.watch.hear(&message, &self.session) {
                self.send(command);
            }
            if let Some(mishap) = self.watch.mishap.take() {
                return Err(self.lose(mishap));
            }
        }
    }

    pub(super) fn stderr_note(&self) -> Option<String> {
        self.browser.process.stderr_note()
    }

    pub(super) fn send(&mut self, command: Command) -> u64 {
        self.last_id += 1;
        let mut message = json!({"id": self.last_id, "method": command.method});
        message["params"] = command.params;
        if let Some(session) = command.session {
            message["sessionId"] = session;
        }
        self.browser.process.send(message.to_string());
        self.last_id
    }

    fn receive(&mut self, deadline: Instant) -> Result<Json, Failure> {
        let mishap = match self.browser.process.receive(deadline) {
            Ok(line) => return Ok(parse(line.trim_end_matches('\0'))),
            Err(Silence::TimedOut) => {
                let seconds = self.timeout.as_secs_f64();
                Mishap::new(
                    Mishap::HANG,
                    format!("hangs: it has not responded for {seconds} s"),
                )
            }
            Err(silence) => {
                let what = silence.describe(self.timeout);
                Mishap::new("crash", format!("is gone: the browser {what}"))
            }
        };
        Err(self.lose(mishap))
    }

    fn lose(&mut self, mishap: Mishap) -> Failure {
        self.loss = Some(mishap.clone());
        Failure::Mishap(mishap)
    }
}

/// A page's text may hold half a surrogate pair, which auic's own reader accepts.
pub(super) fn parse(message: &str) -> Json {
    serde_json::from_str(message).unwrap_or_else(|_| match crate::json::Json::parse(message) {
        Some(json) => crate::json::Value::from(json).to_json(),
        None => Json::Null,
    })
}
