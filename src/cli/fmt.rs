use std::path::{Path, PathBuf};

use super::{Outcome, output, settings::Settings};
use crate::{
    diagnostic::{Diagnostic, Mask, printable},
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

pub(super) fn run(arguments: Arguments) -> Outcome {
    let paths = Settings {
        paths: arguments.paths,
        ..Settings::default()
    }
    .with_config()?
    .paths;
    let (files, problems) = runner::specs_in(&paths);
    output::show(&problems);
    let statuses = files.iter().map(|path| {
        format(path, arguments.check).unwrap_or_else(|refusal| {
            output::show([&*refusal.0]);
            Status::CouldNotRun
        })
    });
    Ok(statuses
        .chain(problems.iter().map(|_| Status::CouldNotRun))
        .max()
        .unwrap_or(Status::Passed))
}

fn format(path: &Path, only_checks: bool) -> Outcome {
    let source = files::read_text(path)?;
    let formatted = match spec::format(&source) {
        Ok(formatted) => formatted,
        Err(findings) => {
            output::show(&Diagnostic::of_all(&findings, &[source], &Mask::default()));
            return Ok(Status::CouldNotRun);
        }
    };
    match (only_checks, formatted == source.text) {
        (false, _) if path == "-" => output::print(&formatted)?,
        (_, true) => {}
        (true, false) => {
            return Ok(output::print(&format!("{}\n", printable(&source.name)))
                .map(|()| Status::Failed)?);
        }
        (false, false) => files::write(path, &formatted)?,
    }
    Ok(Status::Passed)
}
