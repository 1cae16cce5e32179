//! The tab: starting it, running auic's script in it, and reading what it shows.

use std::{path::Path, time::Duration};

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::{
    cdp::{Command, Interception, NameAndValue},
    connection::Connection,
    launch::{browsers, does_not_start, launch},
    script::{self, Scope},
    state::{PageError, PageErrorKind, TabState},
    traffic::Traffic,
};
use crate::{
    target::page::{
        guard::Guard,
        measures::{Access, Layout},
        model::without_tags,
        settings::{Mock, PageSettings},
        snapshot::{Control, PageSnapshot},
    },
    view::{Dom, Fault, Tree},
};

/// A short timeout is meant for the page, and a browser can be slow to start.
const LEAST_START_TIMEOUT: Duration = Duration::from_secs(30);
/// The longest wait for a page to draw, or for one that never comes to rest.
pub(super) const SHORT_SETTLE: Duration = Duration::from_millis(120);
const LONG_SETTLE: Duration = Duration::from_secs(2);

/// A browser with the script in its tab.
pub(crate) struct Tab {
    pub(super) connection: Connection,
    /// The page never comes to rest even when idle, so there is no use in waiting for that.
    pub is_restless: bool,
    /// The ids of the scripts that belong to one play, and would otherwise run in the next.
    pub(super) scripts_of_the_play: Vec<String>,
}

/// How a wait for the page ended.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Settled {
    Quiet,
    /// It still has something planned.
    Restless,
    /// It never had a moment without a change.
    Saturated,
}

impl Tab {
    /// Takes the first browser that starts. If none does, the error is that of the first.
    pub(crate) fn launch(settings: &PageSettings, timeout: Duration) -> Result<Self, Fault> {
        let programs = browsers(settings)?;
        let mut first_error = None;
        for program in &programs {
            match Self::launch_program(program, settings, timeout) {
                Ok(tab) => return Ok(tab),
                Err(error) => first_error = first_error.or(Some(error)),
            }
        }
        let mut error = first_error.expect("there is at least one browser");
        for other in &programs[1..] {
            error
                .notes
                .push(format!("`{}` does not start either.", other.display()));
        }
        Err(error)
    }

    fn launch_program(
        program: &Path,
        settings: &PageSettings,
        timeout: Duration,
    ) -> Result<Self, Fault> {
        let origin = settings.url.origin();
        let traffic = Traffic::new(match settings.mock {
            Mock::Agent => Guard::new(origin.clone(), settings.allow.clone()),
            Mock::Model => Guard::allowing_all(origin.clone()),
        });
        let state = TabState::new(traffic, settings.url.login().map(|it| (origin, it)));
        let browser = launch(program, settings)?;
        let mut connection = Connection::new(browser, timeout.max(LEAST_START_TIMEOUT), state);
        if let Err(error) = set_up(&mut connection) {
            let problem = match error.kind {
                PageErrorKind::Refusal => format!("it {}", error.problem),
                PageErrorKind::Hang => "it does not answer".into(),
                _ => "it ends at once".into(),
            };
            return Err(does_not_start(settings, &problem, connection.stderr_note()));
        }
        connection.timeout = timeout;
        Ok(Self {
            connection,
            is_restless: false,
            scripts_of_the_play: Vec::new(),
        })
    }

    /// Whether the browser is of no use for another play.
    pub(crate) fn is_lost(&self) -> bool {
        self.connection.fatal_error.is_some()
    }

    pub(crate) fn has_hung(&self) -> bool {
        let error = self.connection.fatal_error.as_ref();
        error.is_some_and(|it| it.kind == PageErrorKind::Hang)
    }

    /// How long the page may take over one thing.
    pub(crate) fn timeout(&self) -> Duration {
        self.connection.timeout
    }

    pub(crate) fn set_timeout(&mut self, timeout: Duration) {
        self.connection.timeout = timeout;
    }

    pub(crate) fn state(&mut self) -> &mut TabState {
        &mut self.connection.state
    }

    pub(crate) fn traffic(&mut self) -> &mut Traffic {
        &mut self.connection.state.traffic
    }

    /// Whether a server stands between the page and auic, so that the page cannot know what is yet to come.
    pub(crate) fn is_behind_a_server(&self) -> bool {
        self.connection.state.traffic.inbox.is_some()
    }

    /// Whether the page learns of what auic sends only some time later: through the app's server, or by a poll.
    pub(crate) fn is_answered_late(&self) -> bool {
        self.is_behind_a_server() || self.connection.state.traffic.app_server.is_some()
    }

    /// Waits until the page has done all that it was going to do.
    pub(crate) fn settle(&mut self) -> Result<Settled, Fault> {
        self.settle_within(if self.is_restless {
            SHORT_SETTLE
        } else {
            LONG_SETTLE
        })
    }

    /// Lets the page draw, but waits for no animation.
    pub(crate) fn let_draw(&mut self) -> Result<(), Fault> {
        self.settle_within(SHORT_SETTLE).map(drop)
    }

    pub(crate) fn settle_within(&mut self, limit: Duration) -> Result<Settled, Fault> {
        self.act("settle", &json!([limit.as_millis()]))
    }

    /// The time in which each of the page's quick loops of timers has a turn. `None` if it has none.
    pub(crate) fn loop_period(&mut self) -> Result<Option<Duration>, Fault> {
        let milliseconds: Option<u64> = self.act("loopPeriod", &json!([]))?;
        Ok(milliseconds.map(Duration::from_millis))
    }

    /// Whether the page has asked for an animation frame, and the browser is late with it.
    pub(crate) fn awaits_late_frame(&mut self) -> Result<bool, Fault> {
        self.act("awaitsLateFrame", &json!([]))
    }

    /// Runs at once the timers that the page has set for the next few seconds.
    pub(crate) fn run_late_timers(&mut self) -> Result<(), Fault> {
        self.act("runLateTimers", &json!([]))
    }

    /// The browser's events are handled meanwhile.
    pub(crate) fn pause(&mut self, time: Duration) -> Result<(), Fault> {
        self.act("pause", &json!([time.as_millis()]))
    }

    pub(crate) fn snapshot(&mut self) -> Result<PageSnapshot, Fault> {
        self.act("snapshot", &json!([]))
    }

    /// `None` unless the page shows both words.
    pub(crate) fn layout(
        &mut self,
        of_prompt: &str,
        of_end: &str,
    ) -> Result<Option<Layout>, Fault> {
        self.act("layoutOf", &json!([of_prompt, of_end]))
    }

    pub(crate) fn access(&mut self, prompt_box: Option<Control>) -> Result<Access, Fault> {
        self.act("accessOf", &json!([prompt_box]))
    }

    /// The tools that the page's scripts seem to run in the browser.
    pub(crate) fn tools_in_scripts(&mut self) -> Result<Vec<String>, Fault> {
        self.act("toolsInScripts", &json!([]))
    }

    /// How long the page's thread has had a processor. Other programs do not add to it.
    pub(crate) fn processor_time(&mut self) -> Result<Duration, Fault> {
        #[derive(Deserialize)]
        struct Metric {
            name: String,
            value: f64,
        }
        let time_domain = "threadTicks";
        // It is refused if it is enabled already.
        let _ = self.connection.call(Command::EnableMetrics { time_domain });
        let metrics: Vec<Metric> = self
            .connection
            .call_for(Command::GetMetrics {}, "metrics")?;
        let tasks = metrics.iter().find(|it| it.name == "TaskDuration");
        Ok(Duration::try_from_secs_f64(tasks.map_or(0.0, |it| it.value)).unwrap_or_default())
    }

    pub(crate) fn dom(&mut self) -> Result<Dom, Fault> {
        let tree: Tree = self.act("flatTree", &json!([]))?;
        let unreadable = |problem| PageErrorKind::Dom.with(format!("cannot be read: {problem}"));
        Ok(Dom::of_tree(&tree).map_err(unreadable)?)
    }

    /// A JPEG, in Base64.
    pub(crate) fn screenshot(&mut self) -> Option<String> {
        let command = Command::CaptureScreenshot {
            format: "jpeg",
            quality: 70,
        };
        self.connection.call_for(command, "data").ok()
    }

    /// Runs one of the script's actions.
    pub(super) fn act<T: DeserializeOwned>(
        &mut self,
        name: &str,
        inputs: &Value,
    ) -> Result<T, Fault> {
        let result = self.evaluate(&script::action(name, inputs))?;
        self.traffic().hear_the_servers();
        if let Some(value) = result
            .as_str()
            .and_then(|text| serde_json::from_str(&without_tags(text)).ok())
            && !self.state().has_navigated
        {
            return Ok(value);
        }
        // The event of a navigation may come just after the command that it broke.
        self.evaluate("0")?;
        let error = if std::mem::take(&mut self.state().has_navigated) {
            PageErrorKind::Reload.with("reloads, or goes to another address")
        } else {
            PageErrorKind::Script.with(format!("keeps auic's script from its `{name}`"))
        };
        Err(error.into())
    }

    /// Gives `null` if the expression throws, or if the page is left meanwhile.
    pub(super) fn evaluate(&mut self, expression: &str) -> Result<Value, Fault> {
        let command = Command::Evaluate {
            expression: expression.into(),
            await_promise: true,
        };
        match self.connection.call(command) {
            Ok(outcome) if outcome.get("exceptionDetails").is_some() => Ok(Value::Null),
            Ok(mut outcome) => Ok(outcome["result"]["value"].take()),
            Err(error) if error.kind == PageErrorKind::Refusal => Ok(Value::Null),
            Err(error) => Err(error.into()),
        }
    }

    /// Makes the browser ask about these requests. It sees those of every worker and frame, and a tab does not.
    pub(super) fn intercept(&mut self, patterns: Vec<Interception>) -> Result<(), Fault> {
        let handle_auth_requests = true;
        self.connection.call_in(
            None,
            Command::Intercept {
                patterns,
                handle_auth_requests,
            },
        )?;
        Ok(())
    }
}

fn set_up(connection: &mut Connection) -> Result<(), PageError> {
    connection.attach()?;
    connection.call_in(None, Command::SetDownloadBehavior { behavior: "deny" })?;
    let others = ["page", "shared_worker", "service_worker"];
    connection.call_in(None, script::wait_for_guard(&others))?;
    let motion = NameAndValue {
        name: "prefers-reduced-motion",
        value: "reduce".into(),
    };
    let mut commands = script::guard(Scope::Window, &connection.state.traffic.guard);
    commands.extend([
        Command::EnableInspector {},
        Command::EmulateMedia {
            features: vec![motion],
        },
        Command::EmulateFocus { enabled: true },
        Command::AddScript {
            source: script::of_the_page(),
            run_immediately: false,
        },
    ]);
    for command in commands {
        connection.call(command)?;
    }
    Ok(())
}
