use super::{
    Outcome, output,
    settings::{Settings, invalid},
};
use crate::{
    report::Format,
    runner::{self, Options},
};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    settings: Settings,

    /// Write the current failures to the baseline
    #[arg(long, help_heading = "Target")]
    update_baseline: bool,

    /// Run the fixtures that the target's contracts package lists
    #[arg(long, help_heading = "Target")]
    package_fixtures: bool,
}

pub fn run(arguments: Arguments) -> Outcome {
    let needs_no_paths = arguments.package_fixtures && arguments.settings.paths.is_empty();
    let settings = arguments.settings.with_config()?;
    let options = Options {
        updates_baseline: arguments.update_baseline,
        runs_package_fixtures: arguments.package_fixtures,
        ..settings.options()?
    };
    if options.updates_baseline && options.baseline.is_none() {
        return Err(invalid("`--update-baseline` needs `--baseline FILE`").into());
    }
    let suite = runner::check(if needs_no_paths { &[] } else { &settings.paths }, &options);
    let format = settings.format.unwrap_or(Format::Pretty);
    if !format.shows_problems() {
        output::show(&suite.problems);
    }
    output::print(&format.render(&suite, output::stdout_has_color()))?;
    Ok(suite.status())
}
