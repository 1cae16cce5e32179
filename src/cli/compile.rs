use std::path::PathBuf;

use super::{Outcome, output, settings::Settings};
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

pub(super) fn run(arguments: Arguments) -> Outcome {
    let settings = Settings {
        paths: arguments.paths,
        ..Settings::default()
    }
    .with_config()?;
    let (specs, problems) = runner::compile_all(&settings.paths, Options::default().workers);
    let suite = Suite {
        problems,
        ..Suite::default()
    };
    if arguments.format != Format::Pretty {
        output::report(&suite, arguments.format)?;
        return Ok(suite.status());
    }
    let verdict = match suite.status() {
        Status::Passed => format!("{} compiled\n", count(specs, "spec")),
        _ => format!(
            "{}\n",
            count(
                suite
                    .problems
                    .iter()
                    .filter(|it| it.is_error())
                    .map(|it| 1 + it.omitted)
                    .sum(),
                "error"
            )
        ),
    };
    output::print(&(pretty::diagnostics(&suite.problems, output::stdout_has_color()) + &verdict))?;
    Ok(suite.status())
}
