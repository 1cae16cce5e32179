//! Our side of the adapter protocol, which `docs/adapter-protocol.md` describes.

use std::{
    io,
    time::{Duration, Instant},
};

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::json;

use super::{Choice, process::Process};
use crate::{
    finding::{Finding, Rule},
    json::{Json, MAX_DEPTH, Scanner, Value},
    text::{clip, quote},
    view::Fault,
};

const PROTOCOL: u64 = 1;
/// How much a target may print, beside its reply, for one request.
const MAX_NOISE: usize = 16 << 20;
/// Loading React and jsdom on a cold machine is no sign of a hang.
const NODE_START: Duration = Duration::from_secs(30);

pub(super) struct Adapter {
    process: Process,
    timeout: Duration,
    requests: i64,
    abilities: Vec<String>,
}

impl Adapter {
    pub(super) fn start(choice: &Choice, timeout: Duration) -> Result<Self, Box<Finding>> {
        #[derive(Deserialize)]
        struct Hello {
            protocol: u64,
            #[serde(default)]
            can: Vec<String>,
        }
        let command = choice
            .command()
            .ok_or_else(|| Finding::error(Rule::TargetUnavailable, "the target has no command"))?;
        let (program, folder) = (
            command.get_program().to_string_lossy().into_owned(),
            command.get_current_dir(),
        );
        if let Some(folder) = folder.filter(|folder| !folder.is_dir()) {
            return Err(Box::new(Finding::error(
                Rule::TargetUnavailable,
                format!("the target's folder `{}` does not exist", folder.display()),
            )));
        }
        let process = Process::spawn(command).map_err(|error| cannot_start(&program, &error))?;
        let (options, patience) = match choice {
            Choice::Node { packages, view, .. } => (
                json!({"packages": packages, "view": view}),
                timeout.max(NODE_START),
            ),
            _ => (json!({}), timeout),
        };
        let mut adapter = Self {
            process,
            timeout: patience,
            requests: 0,
            abilities: Vec::new(),
        };
        let hello: Hello = adapter.ask(
            "hello",
            &format!(r#","protocol":{PROTOCOL},"options":{options}"#),
            Rule::TargetUnavailable,
        )?;
        if hello.protocol != PROTOCOL {
            let message = format!(
                "the target speaks protocol {}, but this auic speaks {PROTOCOL}",
                hello.protocol
            );
            return Err(Box::new(Finding::error(Rule::TargetUnavailable, message)));
        }
        Ok(Self {
            timeout,
            abilities: hello.can,
            ..adapter
        })
    }

    pub(super) fn can(&self, operation: &str) -> bool {
        self.abilities.iter().any(|ability| ability == operation)
    }

    /// `fields` is JSON text that starts with a comma. A fault is reported under `rule`.
    pub(super) fn ask<T: DeserializeOwned>(
        &mut self,
        operation: &str,
        fields: &str,
        rule: Rule,
    ) -> Result<T, Fault> {
        self.requests += 1;
        // Events are passed on as they were written, and JSON has line breaks only as white space.
        self.process.send(
            format!(r#"{{"id":{},"op":"{operation}"{fields}}}"#, self.requests)
                .replace(['\n', '\r'], " "),
        );
        let fault = |what: String| {
            let finding =
                Finding::error(rule, format!("asked to `{operation}`, the target {what}"));
            Box::new(
                Finding {
                    notes: Vec::from_iter(self.process.stderr_note()),
                    ..finding
                }
                .about(operation, without_paths(&what)),
            )
        };
        let mut reply = self.await_reply().map_err(fault)?;
        if let Some(error) = reply.get("error").filter(|error| !error.is_null()) {
            let text = error
                .as_str()
                .map_or_else(|| error.to_string(), String::from);
            let (first, stack) = text.split_once('\n').unwrap_or((&text, ""));
            let mut finding = fault(format!("failed: {first}"));
            if operation == "hello" {
                finding.message = format!("the target cannot start: {first}");
            }
            finding.notes.splice(
                ..0,
                (!stack.is_empty()).then(|| stack.lines().take(16).collect::<Vec<_>>().join("\n")),
            );
            return Err(Box::new(
                finding.help(reply["help"].as_str().map(String::from)),
            ));
        }
        serde_json::from_value(reply.take()).map_err(|error| {
            fault(format!(
                "gave a reply of the wrong form: {}",
                clip(&error.to_string(), 200)
            ))
        })
    }

    /// Lines that are no reply are what the user's code printed, and are passed over.
    fn await_reply(&self) -> Result<serde_json::Value, String> {
        let deadline = Instant::now() + self.timeout;
        let (mut noise, mut last_noise) = (0, String::new());
        loop {
            let line = self
                .process
                .receive(deadline)
                .map_err(|silence| silence.describe(self.timeout) + &last_noise)?;
            // The state holds whole events a few levels down.
            match Scanner::new(&line, MAX_DEPTH + 20).only_value() {
                Ok(json) if json.get("reply").and_then(Json::as_integer) == Some(self.requests) => {
                    // Only our own reader takes the half of a surrogate pair that a text may end in.
                    return Ok(
                        serde_json::from_str(&line).unwrap_or_else(|_| Value::from(json).to_json())
                    );
                }
                Err(error) if line.trim_start_matches(['{', ' ']).starts_with("\"reply\"") => {
                    return Err(format!(
                        "gave a reply that cannot be read: {}",
                        error.message
                    ));
                }
                _ if line.trim().is_empty() => {}
                _ => last_noise = format!("; it printed {}, which is no reply", quote(line.trim())),
            }
            noise += line.len().max(64);
            if noise > MAX_NOISE {
                return Err(format!("flooded its stdout{last_noise}"));
            }
        }
    }
}

fn cannot_start(program: &str, error: &io::Error) -> Finding {
    let is_missing = error.kind() == io::ErrorKind::NotFound;
    let why = if is_missing {
        "it was not found".into()
    } else {
        error.to_string()
    };
    let install = "Install Node.js 20 or later from https://nodejs.org, or with `brew install node` or `apt install nodejs npm`.";
    Finding::error(
        Rule::TargetUnavailable,
        format!("cannot start `{program}`: {why}"),
    )
    .help((is_missing && program == "node").then(|| install.into()))
}

/// A baseline must read the same on every machine.
fn without_paths(text: &str) -> String {
    text.split(' ')
        .map(|word| {
            if word.matches(['/', '\\']).count() > 1 {
                "…"
            } else {
                word
            }
        })
        .collect::<Vec<_>>()
        .join(" ")
}
