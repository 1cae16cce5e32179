//! The command line: one file for each command.

mod check;
mod compile;
mod completions;
mod config;
mod explain;
mod explore;
mod fmt;
mod init;
mod input;
mod invocation;
mod live;
mod lsp;
mod man;
mod new;
mod output;
mod probe;
mod record;
mod replay;
mod schema;
mod serve;
mod settings;
mod shrink;
mod target;
mod watch;

use std::{path::PathBuf, process::ExitCode};

use clap::{Parser, Subcommand};

use crate::{diagnostic::Diagnostic, finding::Finding, runner::Status};

/// Checks that an agent's event stream, the state projected from it and the DOM rendered from that
/// state agree with the Agent UI contract and with your specs.
#[derive(Parser)]
#[command(name = "auic", version, max_term_width = 100)]
#[command(
    after_help = "Exit status: 0 all passed, 1 a conformance failure, 2 it could not be run."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run specs, folders of specs, bare fixtures and streams, or the URL of an agent
    Check(Box<check::Arguments>),
    /// Make up conversations, and write a short spec for each fault that they find
    Explore(explore::Arguments),
    /// Parse and type-check specs without running them
    Compile(compile::Arguments),
    /// Print the state, the HTML or the events that a stream gives
    Replay(replay::Arguments),
    /// Be the agent of a chat page: play a fixture or a scenario over HTTP on localhost
    Serve(serve::Arguments),
    /// Cut a failing stream down to the few events that still fail in the same way
    Shrink(shrink::Arguments),
    /// Lay out the standard suite and auic.toml, overwriting nothing
    Init(init::Arguments),
    /// Draft a spec from what a fixture does, or write the fixture as a scenario
    New(new::Arguments),
    /// Format specs
    Fmt(fmt::Arguments),
    /// Explain a category or rule, with an example
    Explain(explain::Arguments),
    /// Print the JSON Schema of a fixture or of auic.toml, for an editor
    Schema(schema::Arguments),
    /// Check which surfaces an App Server offers, without changing its state
    Probe(probe::Arguments),
    /// Run one turn on an App Server or an HTTP endpoint, and save it as a fixture
    Record(Box<record::Arguments>),
    /// Serve an editor on stdio
    Lsp {
        /// Some editors always pass this
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Print a completion script
    Completions {
        /// The shell to complete in
        shell: clap_complete::Shell,
    },
    /// Print the man page, or write one for each command into a folder
    Man {
        /// For example, ~/.local/share/man/man1
        folder: Option<PathBuf>,
    },
}

/// How a command ended: with a verdict, or without having run.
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
    let status = match run(Cli::parse().command) {
        Ok(status) => status,
        Err(Refusal(problem)) => {
            output::show([&*problem]);
            Status::CouldNotRun
        }
    };
    ExitCode::from(status as u8)
}

fn run(command: Command) -> Outcome {
    match command {
        Command::Check(arguments) => check::run(&arguments),
        Command::Explore(arguments) => explore::run(&arguments),
        Command::Compile(arguments) => compile::run(&arguments),
        Command::Replay(arguments) => replay::run(arguments),
        Command::Serve(arguments) => serve::run(&arguments),
        Command::Shrink(arguments) => shrink::run(&arguments),
        Command::Init(arguments) => init::run(&arguments),
        Command::New(arguments) => new::run(arguments),
        Command::Fmt(arguments) => fmt::run(&arguments),
        Command::Explain(arguments) => explain::run(&arguments),
        Command::Schema(arguments) => schema::run(&arguments),
        Command::Probe(arguments) => probe::run(&arguments),
        Command::Record(arguments) => record::run(*arguments),
        Command::Lsp { .. } => lsp::run(),
        Command::Completions { shell } => completions::run(shell),
        Command::Man { folder } => man::run(folder.as_deref()),
    }
}
