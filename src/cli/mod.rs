//! The command line: one file for each command.

mod check;
mod compile;
mod output;
mod replay;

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
}

/// The error kept the command from running.
type Outcome = Result<Status, Box<Finding>>;

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Check(arguments) => check::run(arguments),
        Command::Compile(arguments) => compile::run(&arguments),
        Command::Replay(arguments) => replay::run(arguments),
    };
    let status = outcome.unwrap_or_else(|problem| {
        output::show(&[Diagnostic::unplaced(&problem)]);
        Status::CouldNotRun
    });
    ExitCode::from(status as u8)
}

fn processors() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}
