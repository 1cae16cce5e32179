//! `auic compile`.

use std::path::PathBuf;

use super::{Outcome, output, settings::spec_paths};
use crate::{
    report::{Format, pretty},
    runner::{self, Options, Status, Suite},
    text::count,
};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Specs, or folders of specs [default: specs]
    paths: Vec<PathBuf>,

    /// What to print
    #[arg(long, value_enum, default_value = "pretty")]
    format: Format,
}

pub(super) fn run(arguments: &Arguments) -> Outcome {
    let paths = spec_paths(&arguments.paths)?;
    let (specs, problems) = runner::compile_all(&paths, Options::default().workers);
    let suite = Suite {
        problems,
        ..Suite::default()
    };
    if arguments.format == Format::Pretty {
        let problems = pretty::diagnostics(&suite.problems, output::stdout_colors());
        output::print(&format!("{problems}{}\n", verdict(&suite, specs)))?;
    } else {
        output::report(&suite, arguments.format)?;
    }
    Ok(suite.status())
}

fn verdict(suite: &Suite, specs: usize) -> String {
    if suite.status() == Status::Passed {
        return format!("{} compiled", count(specs, "spec"));
    }
    let errors = suite.problems.iter().filter(|problem| problem.is_error());
    count(errors.map(|error| 1 + error.omitted).sum(), "error")
}
