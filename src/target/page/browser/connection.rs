//! The DevTools protocol, over the browser's pipe.

use std::time::{Duration, Instant};

use serde_json::{Value as Json, json};

use super::{
    launch::Browser,
    watch::{Mishap, Reply, Watch},
};
use crate::target::process::Silence;

/// A browser, and the one tab that is in use.
pub(super) struct Connection {
    browser: Browser,
    /// The tab's. Until there is one, commands go to the browser.
    session: Option<Json>,
    last_id: u64,
    pub timeout: Duration,
    pub watch: Watch,
    /// It has not answered, so it is of no use for another play.
    pub is_lost: bool,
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
            session: None,
            last_id: 0,
            timeout,
            watch: Watch::default(),
            is_lost: false,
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
        self.session = Some(self.call("Target.attachToTarget", params)?["sessionId"].take());
        Ok(())
    }

    /// Sends a command, and deals with all that the browser tells until its result comes.
    pub(super) fn call(&mut self, method: &str, params: Json) -> Result<Json, Failure> {
        let id = self.send(method, params);
        let deadline = Instant::now() + self.timeout;
        loop {
            let mut message = self.receive(deadline)?;
            if message["id"] == id {
                return match message["error"]["message"].as_str() {
                    Some(words) => Err(Failure::Refused(words.into())),
                    None => Ok(message["result"].take()),
                };
            }
            if let Some(method) = message["method"].as_str()
                && let Some(reply) = self.watch.hear(method, &message["params"])
            {
                self.reply(reply);
            }
            if let Some(mishap) = self.watch.mishap.take() {
                return Err(self.lose(mishap));
            }
        }
    }

    pub(super) fn reply(&mut self, reply: Reply) {
        self.send(reply.method, reply.params);
    }

    pub(super) fn stderr_note(&self) -> Option<String> {
        self.browser.process.stderr_note()
    }

    fn send(&mut self, method: &str, params: Json) -> u64 {
        self.last_id += 1;
        let mut message = json!({"id": self.last_id, "method": method});
        message["params"] = params;
        // The browser itself sees the requests of every worker and frame, and a tab does not.
        if let Some(session) = &self.session
            && !method.starts_with("Fetch.")
        {
            message["sessionId"] = session.clone();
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
                    "hang",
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
        self.is_lost = true;
        Failure::Mishap(mishap)
    }
}

/// A page's text may hold half a surrogate pair, which auic's own reader accepts.
fn parse(message: &str) -> Json {
    serde_json::from_str(message).unwrap_or_else(|_| match crate::json::Json::parse(message) {
        Some(json) => crate::json::Value::from(json).to_json(),
        None => Json::Null,
    })
}
