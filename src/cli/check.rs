use std::{num::NonZero, path::PathBuf};

use super::{Outcome, output};
use crate::{
    report::Format,
    runner::{self, Options},
};

#[derive(clap::Args)]
pub struct Arguments {
    /// Specs, folders of specs, fixtures or streams; `-` is stdin
    #[arg(default_value = "specs")]
    paths: Vec<PathBuf>,

    /// What to print
    #[arg(long, value_enum, default_value = "pretty")]
    format: Format,

    /// How many fixtures to run at once [default: one for each processor]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZero<usize>>,
}

pub fn run(arguments: Arguments) -> Outcome {
    let options = Options { jobs: arguments.jobs.map_or_else(super::processors, usize::from) };
    let suite = runner::check(&arguments.paths, &options);
    if !arguments.format.shows_problems() {
        output::show(&suite.problems);
    }
    output::print(&arguments.format.render(&suite, output::stdout_has_color()))?;
    Ok(suite.status())
}
