use std::path::{Path, PathBuf};

use super::{Outcome, output, settings::spec_paths};
use crate::{
    diagnostic::{Diagnostic, Mask, printable, without_commands},
    runner::{self, Status, files},
    spec,
};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Specs, or folders of specs; `-` formats stdin to stdout [default: specs]
    paths: Vec<PathBuf>,

    /// Change nothing, list the files that are not formatted, and exit with 1 if there are any
    #[arg(long)]
    check: bool,
}

pub(super) fn run(arguments: &Arguments) -> Outcome {
    let paths = spec_paths(&arguments.paths)?;
    let (files, problems) = runner::specs_in(&paths);
    output::show(&problems);
    let mut worst = if problems.is_empty() {
        Status::Passed
    } else {
        Status::CouldNotRun
    };
    for path in &files {
        let status = format(path, arguments).unwrap_or_else(|refusal| {
            output::show([&*refusal.0]);
            Status::CouldNotRun
        });
        worst = worst.max(status);
    }
    Ok(worst)
}

fn format(path: &Path, arguments: &Arguments) -> Outcome {
    let source = files::read_text(path)?;
    let formatted = match spec::format(&source) {
        Ok(formatted) => formatted,
        Err(findings) => {
            output::show(&Diagnostic::of_all(&findings, &[source], &Mask::default()));
            return Ok(Status::CouldNotRun);
        }
    };
    let is_changed = formatted != source.text;
    if arguments.check {
        if is_changed {
            output::print(&without_commands(&(printable(&source.name) + "\n")))?;
            return Ok(Status::Failed);
        }
    } else if path == "-" {
        output::print(&formatted)?;
    } else if is_changed {
        files::write(path, &formatted)?;
    }
    Ok(Status::Passed)
}
