//! The user's app: starting it, waiting until it answers, and noticing that it has died.

use std::{
    collections::BTreeMap,
    net::TcpStream,
    process::Command,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use super::{
    address::Address,
    model::{KEY, MockModel},
    rules,
    settings::{Mock, PageSettings},
    unavailable,
};
use crate::{
    finding::{Finding, Rule},
    http::USUAL_PORT,
    target::process::{NoReply, Process},
    view::Fault,
};

/// The variables by which the SDKs and frameworks find their model.
const OF_THE_MODEL: [(&str, &str); 7] = [
    ("OPENAI_BASE_URL", "{url}/v1"),
    ("OPENAI_API_BASE", "{url}/v1"),
    ("OPENAI_API_BASE_URL", "{url}/v1"),
    ("OPENAI_API_KEY", "{key}"),
    ("ANTHROPIC_BASE_URL", "{url}"),
    ("ANTHROPIC_API_URL", "{url}"),
    ("ANTHROPIC_API_KEY", "{key}"),
];
/// A development server may have to build the app first.
const LEAST_TIMEOUT: Duration = Duration::from_mins(2);
const POLL: Duration = Duration::from_millis(100);
/// How long the app has to stop what it has started outside its process group, such as a container.
const GRACE: Duration = Duration::from_secs(3);

/// Runs the command and writes its status, but stays, since it may have left a server in the background.
/// Once asked to end, it waits for all that hold the command's output.
/// When auic is killed, stdin closes, and the job in the background ends the group as auic would have.
const GUARD: &str = r#"
exec 3<&0 4>&1
{ trap '' TERM; cat <&3; kill -TERM 0; sleep 3; kill -KILL 0; } >/dev/null 2>&1 4>&- &
trap exit TERM
{ sh -c "$1" 3<&- 4>&- </dev/null; echo $? >&4; } 2>&1 | { trap '' TERM; cat >&2; }
wait
"#;

/// Dropping it stops the app, if auic has started that.
pub(super) struct App {
    settings: Arc<PageSettings>,
    timeout: Duration,
    variables: BTreeMap<String, String>,
    life: Mutex<Life>,
    pub model: Option<MockModel>,
}

#[derive(Default)]
struct Life {
    process: Option<Process>,
    deaths: usize,
    /// What it wrote to stderr before it last died.
    last_words: Option<String>,
}

impl App {
    /// Starts the model if auic is to be that, and runs `start` unless the address already answers.
    pub(super) fn start(settings: &Arc<PageSettings>, timeout: Duration) -> Result<Self, Fault> {
        let mut app = Self {
            settings: settings.clone(),
            timeout,
            variables: settings.env.clone(),
            life: Mutex::default(),
            model: None,
        };
        let is_running = is_listening(&settings.url);
        if settings.mock == Mock::Model {
            app.start_model()?;
        }
        match (&settings.start, is_running, &app.model) {
            (Some(start), false, _) => app.life().process = Some(app.run(start)?),
            (Some(_), true, Some(_)) => {
                let message = format!(
                    "something answers at {} already, and may ask a real model",
                    settings.url
                );
                return Err(unavailable(
                    message,
                    "Stop it, so that auic can start the app against its own model.",
                ));
            }
            (None, false, Some(_)) => {
                let message = format!("nothing answers at {}", settings.url);
                return Err(unavailable(
                    message,
                    "Start the app with the variables above, or let auic start it, with `--start COMMAND`.",
                ));
            }
            _ => {}
        }
        Ok(app)
    }

    pub(super) fn stderr_note(&self) -> Option<String> {
        self.life().process.as_ref()?.stderr_note()
    }

    pub(super) fn deaths(&self) -> usize {
        self.life().deaths
    }

    /// The finding if the app has died more often than so many times. If auic has started it, it is started again.
    /// Behind a mock agent the server has nothing to do, and is not watched.
    pub(super) fn death_since(&self, deaths: usize) -> Option<Finding> {
        self.model.as_ref()?;
        let mut life = self.life();
        if !is_listening(&self.settings.url) {
            life.deaths += 1;
            life.last_words = life.process.take().and_then(|it| it.stderr_note());
            life.process = self
                .settings
                .start
                .as_ref()
                .and_then(|it| self.run(it).ok());
        }
        let mut finding = rules::finding(Rule::BackEndDied, "", "the app's server has died");
        finding.notes.extend(life.last_words.clone());
        (life.deaths > deaths).then_some(finding)
    }

    fn life(&self) -> MutexGuard<'_, Life> {
        self.life.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// An app that the user starts must know the port beforehand.
    fn start_model(&mut self) -> Result<(), Fault> {
        let port = if self.settings.start.is_some() {
            0
        } else {
            USUAL_PORT
        };
        let model = MockModel::start(port).map_err(|error| {
            let message = format!("the model cannot listen on port {port}: {error}");
            unavailable(message, "Stop what listens there, such as `auic serve`. With `--start`, auic picks a free port.")
        })?;
        for (name, value) in OF_THE_MODEL {
            self.variables.entry(name.into()).or_insert(value.into());
        }
        for value in self.variables.values_mut() {
            *value = filled_in(value, &model.url());
        }
        self.model = Some(model);
        Ok(())
    }

    fn run(&self, start: &str) -> Result<Process, Fault> {
        let (settings, url, timeout) = (&self.settings, &self.settings.url, self.timeout);
        let mut command = Command::new("sh");
        command.args(["-c", GUARD, "sh", start]);
        command.current_dir(&settings.folder).env("BROWSER", "none");
        command.envs(&self.variables);
        let process = Process::spawn_script(command, b'\n')
            .map_err(|error| unavailable(format!("`{start}` cannot be run: {error}"), ""))?;
        process.end_with_grace(GRACE);

        let start_timeout = timeout.max(LEAST_TIMEOUT);
        let mut deadline = Instant::now() + start_timeout;
        let mut so_far = format!("has run for {} s", start_timeout.as_secs());
        while !is_listening(url) {
            match process.receive(Instant::now() + POLL) {
                Ok(status) if status.trim() == "0" => {
                    deadline = Instant::now() + timeout;
                    so_far = format!("ended {} s ago", timeout.as_secs_f64());
                    continue;
                }
                Ok(status) => so_far = format!("failed with the status {}", status.trim()),
                Err(NoReply::TimedOut) if Instant::now() < deadline => continue,
                Err(NoReply::TimedOut) => {}
                Err(silence) => so_far = silence.describe(timeout),
            }
            let message = format!("`{start}` {so_far}, and nothing answers at {url}");
            let mut finding = unavailable(message, "Check `start`, and the port in `page`.");
            finding.notes.extend(process.stderr_note());
            return Err(finding);
        }
        Ok(process)
    }
}

/// What the user is told before the first prompt, where auic is the model.
pub(crate) fn notice(settings: &PageSettings) -> Option<String> {
    let mut notice = "auic answers as the model. Its prompts go through the app's server, which may save them in its own store.".to_owned();
    if settings.start.is_none() {
        notice += &format!(" The app must run with:\n{}", variables_to_set());
    }
    (settings.mock == Mock::Model).then_some(notice)
}

/// For an app that the user starts. One a line, as a shell takes them.
fn variables_to_set() -> String {
    let url = format!("http://127.0.0.1:{USUAL_PORT}");
    let line = |(name, value)| format!("export {name}={}", filled_in(value, &url));
    OF_THE_MODEL.map(line).join("\n")
}

fn filled_in(value: &str, url: &str) -> String {
    value.replace("{url}", url).replace("{key}", KEY)
}

fn is_listening(url: &Address) -> bool {
    let answers = |socket| TcpStream::connect_timeout(socket, POLL * 10).is_ok();
    url.sockets().iter().any(answers)
}
