//! Finding and reading `auic.toml`.

use std::path::{Path, PathBuf};

use super::{Refusal, settings::Settings};
use crate::{
    diagnostic::{Diagnostic, Mask},
    finding::{Finding, Rule},
    runner::files,
    secret::Harmless,
    text::{Source, nearest},
};

pub(super) const FILE_NAME: &str = "auic.toml";

/// The content of an `auic.toml`, and where it is.
#[derive(Default)]
pub(super) struct Config {
    pub settings: Settings,
    /// As seen from the working folder. The paths in the file start here.
    pub folder: PathBuf,
}

/// The nearest file at or above the working folder. To have none is to have an empty one here.
pub(super) fn find() -> Result<Config, Refusal> {
    let here = std::env::current_dir().unwrap_or_default();
    let Some(levels) = here
        .ancestors()
        .position(|folder| folder.join(FILE_NAME).exists())
    else {
        return Ok(Config::default());
    };
    read(std::iter::repeat_n("..", levels).collect())
}

/// The nearest file at or above a folder, whose path is absolute.
pub(super) fn find_above(start: &Path) -> Result<Config, Refusal> {
    let mut folders = start.ancestors();
    match folders.find(|folder| folder.join(FILE_NAME).is_file()) {
        Some(folder) => read(folder.into()),
        None => Ok(Config::default()),
    }
}

fn read(folder: PathBuf) -> Result<Config, Refusal> {
    let source = files::read_text(&folder.join(FILE_NAME))?;
    match toml::from_str(&source.text) {
        Ok(settings) => Ok(Config { settings, folder }),
        Err(error) => {
            let finding = explain(&error, &source);
            let diagnostic = Diagnostic::new(&finding, &[source], &Mask::default());
            Err(Refusal(Box::new(diagnostic)))
        }
    }
}

/// The `[secrets]` table, for a command that takes no other setting, and so is not stopped by a wrong one.
pub(super) fn harmless() -> Harmless {
    find()
        .map(|config| config.settings.secrets)
        .unwrap_or_default()
}

/// Puts serde's message into the words of a settings file, and suggests the name that was meant.
fn explain(error: &toml::de::Error, source: &Source) -> Finding {
    let message = error
        .message()
        .trim()
        .replace("unknown field", "unknown key")
        .replace("unknown variant", "unknown value");
    let place = error.span().and_then(|range| source.text.get(range));
    let span = source.span_of(place.unwrap_or(&source.text[..0]));
    let finding = |problem: &str| {
        Finding::error(Rule::InvalidSetting, format!("in {FILE_NAME}: {problem}")).at(span, "here")
    };
    match message.split_once(", expected ") {
        Some((problem, known)) if problem.starts_with("unknown") => {
            let written = names_in(problem).next().unwrap_or_default();
            finding(problem)
                .note(format!("Expected {known}."))
                .suggest(nearest(written, names_in(known)))
        }
        _ => finding(&message),
    }
}

/// What a message has in backticks.
fn names_in(message: &str) -> impl Iterator<Item = &str> {
    message.split('`').skip(1).step_by(2)
}
