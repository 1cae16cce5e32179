//! `auic completions`.

use clap::CommandFactory;
use clap_complete::Shell;

use super::{Cli, Outcome, output};
use crate::runner::Status;

pub(super) fn run(shell: Shell) -> Outcome {
    // `generate` panics if it cannot write, so it is not given stdout itself.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "auic", &mut script);
    output::print(&String::from_utf8_lossy(&script))?;
    Ok(Status::Passed)
}
