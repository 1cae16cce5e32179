//! The command line: one file for each command.

mod check;
mod compile;
mod config;
mod output;
mod probe;
mod record;
mod replay;
mod settings;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::{contract::Finding, diagnostic::Diagnostic, runner::Status};

/// Checks that an agent's event stream, the state projected from it and the DOM rendered from that
/// state agree with the Agent UI contract and with your specs.
#[derive(Parser)]
#[command(name = "auic", version, max_term_width = 100)]
#[command(after_help = "Exit status: 0 all passed, 1 a conformance failure, 2 it could not be run.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run specs, folders of specs, or bare fixtures and streams
    Check(check::Arguments),
    /// Parse and type-check specs without running them
    Compile(compile::Arguments),
    /// Print the state, the HTML or the events that a stream gives
    Replay(replay::Arguments),
    /// Check which surfaces an App Server offers, without changing its state
    Probe(probe::Arguments),
    /// Run one turn on an App Server, and save it as a fixture
    Record(record::Arguments),
}

type Outcome = Result<Status, Refusal>;

/// What kept a command from running.
struct Refusal(Box<Diagnostic>);

impl From<Box<Finding>> for Refusal {
    fn from(finding: Box<Finding>) -> Self {
        Self(Box::new(Diagnostic::unplaced(&finding)))
    }
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Check(arguments) => check::run(arguments),
        Command::Compile(arguments) => compile::run(arguments),
        Command::Probe(arguments) => probe::run(&arguments),
        Command::Record(arguments) => record::run(arguments),
        Command::Replay(arguments) => replay::run(arguments),
    };
    let status = outcome.unwrap_or_else(|Refusal(problem)| {
        output::show([&*problem]);
        Status::CouldNotRun
    });
    ExitCode::from(status as u8)
}
