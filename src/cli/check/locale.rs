//! One time zone and locale for every machine, since a view may format dates and numbers.

use std::{env, io, process::Command};

use crate::{cli::settings::invalid, finding::Finding};

/// Node brings its own data for this locale, so the system need not have it.
const PINNED: [(&str, &str); 2] = [("TZ", "UTC"), ("LC_ALL", "en_US.UTF-8")];

/// Makes sure that a child inherits the pinned settings. A process cannot safely change its own
/// environment, so if it has others, it starts again with these and does not return.
pub(super) fn pin() -> Result<(), Box<Finding>> {
    let is_set = |(name, value): &(&str, &str)| env::var_os(name).is_some_and(|it| it == *value);
    if PINNED.iter().all(is_set) {
        return Ok(());
    }
    let error = match env::current_exe() {
        Ok(auic) => hand_over_to(Command::new(auic).args(env::args_os().skip(1)).envs(PINNED)),
        Err(error) => error,
    };
    let help = "Set `TZ=UTC` and `LC_ALL=en_US.UTF-8` yourself.";
    let finding = invalid(format!(
        "cannot start again in the locale of snapshots: {error}"
    ));
    Err(Box::new(finding.help(help.to_owned())))
}

#[cfg(unix)]
fn hand_over_to(command: &mut Command) -> io::Error {
    std::os::unix::process::CommandExt::exec(command)
}

#[cfg(not(unix))]
fn hand_over_to(command: &mut Command) -> io::Error {
    match command.status() {
        Ok(status) => std::process::exit(status.code().unwrap_or(2)),
        Err(error) => error,
    }
}
