//! One child process that speaks the adapter protocol: its start, its replies and its faults.

use std::{
    io,
    sync::Arc,
    time::{Duration, Instant},
};

use enumset::EnumSet;

use super::{
    Ability, Choice, LoadedCode,
    loaded::LoadedFiles,
    process::Process,
    wire::{
        self, PROTOCOL, Request,
        hello::{Hello, HelloOptions},
    },
};
use crate::{
    diagnostic::clip_masked,
    finding::{Finding, Flaw, Origin, Rule},
    json::{MAX_DEPTH, RawJson, Scanner, Value},
    text::{digest, quote},
    view::Fault,
};

/// How much a target may print, beside its reply, for one request.
const MAX_NOISE: usize = 16 << 20;
/// The least that a line counts towards [`MAX_NOISE`], so that a flood of empty lines ends too.
const MIN_LINE_COST: usize = 64;
/// The state holds whole events a few levels down.
const MAX_REPLY_DEPTH: usize = MAX_DEPTH + 20;
/// How much of a target's stack trace is shown.
const MAX_STACK_LINES: usize = 16;
/// Loading React and jsdom on a cold machine is no sign of a hang.
const NODE_START: Duration = Duration::from_secs(30);

/// A child process that has answered `hello`.
pub(super) struct Adapter {
    process: Process,
    timeout: Duration,
    /// The id of the latest request.
    request_id: i64,
    /// The child is not to be used for another fixture.
    pub asks_for_a_restart: bool,
    abilities: EnumSet<Ability>,
    pub loaded: LoadedCode,
    files: Arc<LoadedFiles>,
}

impl Adapter {
    pub(super) fn start(choice: &Choice, timeout: Duration) -> Result<Self, Box<Finding>> {
        let mut adapter = Self {
            process: spawn(choice)?,
            timeout,
            request_id: 0,
            asks_for_a_restart: false,
            abilities: EnumSet::empty(),
            loaded: LoadedCode::default(),
            files: choice.file_list(),
        };
        let mut options = HelloOptions::Empty {};
        if let Choice::Node {
            packages,
            view,
            props,
            aliases,
            ..
        } = choice
        {
            options = HelloOptions::Node {
                packages,
                view: view.as_deref(),
                props: props.as_deref(),
                aliases,
            };
            adapter.timeout = timeout.max(NODE_START);
        }
        let reply = adapter.ask(&Hello {
            protocol: PROTOCOL,
            options,
        })?;
        if reply.protocol != PROTOCOL {
            return Err(unavailable(format!(
                "the target speaks protocol {}, but this auic speaks {PROTOCOL}",
                reply.protocol
            )));
        }
        adapter.timeout = timeout;
        adapter.abilities = abilities_of(&reply.can);
        adapter.loaded = reply.loaded;
        Ok(adapter)
    }

    pub(super) fn abilities(&self) -> EnumSet<Ability> {
        self.abilities
    }

    /// Sends a request, and waits for its reply.
    pub(super) fn ask<R: Request>(&mut self, request: &R) -> Result<R::Reply, Fault> {
        self.request_id += 1;
        let line = wire::to_line(self.request_id, request).map_err(|error| {
            self.fault::<R>(&format!("could not be sent the request: {error}"), "")
        })?;
        self.process.send(line);

        let reply = self
            .await_reply()
            .map_err(|problem| self.fault::<R>(&problem, ""))?;
        self.files.add_from(&reply);
        self.asks_for_a_restart |= reply["restart"] == true;
        if !reply["error"].is_null() {
            return Err(self.reported_fault::<R>(&reply));
        }
        serde_json::from_value(reply).map_err(|error| {
            let error = error.to_string();
            let problem = format!(
                "gave a reply of the wrong form: {}",
                clip_masked(&error, 200)
            );
            self.fault::<R>(&problem, "")
        })
    }

    /// Passes over the lines that the user's code printed. An error completes "the target ...".
    fn await_reply(&self) -> Result<serde_json::Value, String> {
        let deadline = Instant::now() + self.timeout;
        let mut noise = 0;
        let mut last_noise = String::new();
        loop {
            let line = self
                .process
                .receive(deadline)
                .map_err(|silence| silence.describe(self.timeout) + &last_noise)?;
            if let Some(reply) = read_reply(&line, self.request_id)? {
                return Ok(reply);
            }
            if !line.trim().is_empty() {
                last_noise = format!(
                    "; it printed {}, which is no reply",
                    quote(&clip_masked(line.trim(), 200))
                );
            }
            noise += line.len().max(MIN_LINE_COST);
            if noise > MAX_NOISE {
                return Err(format!("flooded its stdout{last_noise}"));
            }
        }
    }

    /// The fault for a reply that has an `error`: a message, and perhaps a stack below it.
    fn reported_fault<R: Request>(&self, reply: &serde_json::Value) -> Fault {
        let error = match &reply["error"] {
            serde_json::Value::String(text) => text.clone(),
            other => other.to_string(),
        };
        let (message, stack) = error.split_once('\n').unwrap_or((&error, ""));
        let mut fault = self.fault::<R>(&format!("failed: {message}"), stack);
        // What auic's own adapter refuses is said in auic's words, which no baseline may hold.
        if reply["isRefusal"] != true {
            fault.flaws = vec![Flaw::new(R::OPERATION, without_paths(message))];
        }
        if R::OPERATION == Hello::OPERATION {
            fault.message = format!("the target cannot start: {message}");
        }
        Box::new(fault.help(reply["help"].as_str().map(String::from)))
    }

    /// `problem` completes "the target ...". `stack` may be empty.
    fn fault<R: Request>(&self, problem: &str, stack: &str) -> Fault {
        let message = format!("asked to `{}`, the target {problem}", R::OPERATION);
        let origin = Origin::Named(digest(&message));
        let mut finding = Finding::error(R::FAILURE, message).traced_to(origin);
        if !stack.is_empty() {
            let lines: Vec<_> = stack.lines().take(MAX_STACK_LINES).collect();
            finding = finding.note(lines.join("\n"));
        }
        if let Some(stderr) = self.process.stderr_note() {
            finding = finding.note(stderr);
        }
        Box::new(
            finding
                .about(R::OPERATION, without_paths(problem))
                .with_flaws([Flaw::at(R::OPERATION)]),
        )
    }
}

fn spawn(choice: &Choice) -> Result<Process, Box<Finding>> {
    let Some(command) = choice.command() else {
        return Err(unavailable("the target has no command".into()));
    };
    // Otherwise the system's error would seem to say that the program is missing.
    if let Some(folder) = command.get_current_dir()
        && !folder.is_dir()
    {
        let message = format!("the target's folder `{}` does not exist", folder.display());
        return Err(unavailable(message));
    }
    let program = command.get_program().to_string_lossy().into_owned();
    Process::spawn(command).map_err(|error| cannot_start(&program, &error))
}

fn cannot_start(program: &str, error: &io::Error) -> Box<Finding> {
    if error.kind() != io::ErrorKind::NotFound {
        return unavailable(format!("cannot start `{program}`: {error}"));
    }
    let finding = unavailable(format!("cannot start `{program}`: it was not found"));
    if program != "node" {
        return finding;
    }
    let help = "Install Node.js 20.6 or later from https://nodejs.org.";
    Box::new(finding.help(help.to_owned()))
}

fn unavailable(message: String) -> Box<Finding> {
    Box::new(Finding::error(Rule::TargetUnavailable, message))
}

/// Reads the `can` of a reply to `hello`.
fn abilities_of(operations: &[String]) -> EnumSet<Ability> {
    // Every adapter must serve `replay`.
    let mut abilities = EnumSet::only(Ability::LimeState);
    for operation in operations {
        abilities |= match operation.as_str() {
            "render" => Ability::LimeDom,
            "feed" => Ability::Feed,
            "client" => Ability::RuntimeClient,
            "step" => Ability::Steps,
            "keep" => Ability::KeepsEvents,
            "validate" => Ability::Validators,
            "facts" => Ability::AppServerFacts,
            "fixtures" => Ability::PackageFixtures,
            _ => continue,
        };
    }
    abilities
}

/// Gives `None` for a line that is not the reply to this request.
fn read_reply(line: &str, request_id: i64) -> Result<Option<serde_json::Value>, String> {
    match Scanner::new(line, MAX_REPLY_DEPTH).only_value() {
        Ok(json) if json.get("reply").and_then(RawJson::as_integer) == Some(request_id) => {
            // Only our own reader takes the half of a surrogate pair that a text may end in.
            let reply = serde_json::from_str(line).unwrap_or_else(|_| Value::from(json).to_json());
            Ok(Some(reply))
        }
        Err(error) if line.trim_start_matches(['{', ' ']).starts_with("\"reply\"") => Err(format!(
            "gave a reply that cannot be read: {}",
            error.message
        )),
        _ => Ok(None),
    }
}

/// Hides each word that looks like a path, since a baseline must read the same on every machine.
fn without_paths(text: &str) -> String {
    let mut words = Vec::new();
    for word in text.split(' ') {
        let is_path = word.matches(['/', '\\']).count() > 1;
        words.push(if is_path { "…" } else { word });
    }
    words.join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hello_names_the_optional_abilities() {
        for (can, optional) in [
            ("", EnumSet::empty()),
            ("fly", EnumSet::empty()),
            ("feed render", Ability::Feed | Ability::LimeDom),
            (
                "client fixtures",
                Ability::RuntimeClient | Ability::PackageFixtures,
            ),
        ] {
            let can: Vec<_> = can.split(' ').map(String::from).collect();
            assert_eq!(abilities_of(&can), optional | Ability::LimeState);
        }
    }

    #[test]
    fn a_reply_is_told_from_other_output() {
        for (line, expected) in [
            (r#"{"reply": 2}"#, "reply"),
            (r#"{"reply": 2, "html": "\ud83d"}"#, "reply"),
            (r#"{"reply": 1}"#, "noise"),
            (r#"{"debug": "#, "noise"),
            ("starting up", "noise"),
            (r#"{ "reply": 2, "#, "broken"),
        ] {
            let found = match read_reply(line, 2) {
                Ok(Some(_)) => "reply",
                Ok(None) => "noise",
                Err(_) => "broken",
            };
            assert_eq!(found, expected, "{line}");
        }
    }

    #[test]
    fn paths_are_hidden_and_method_names_are_not() {
        for (text, expected) in [
            ("no /home/me/a.js here", "no … here"),
            (r"in C:\app\a.js", "in …"),
            ("turn/started failed", "turn/started failed"),
        ] {
            assert_eq!(without_paths(text), expected);
        }
    }
}
