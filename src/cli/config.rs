//! `auic.toml`.

use std::path::PathBuf;

use serde::Deserialize;

use super::{Refusal, settings::Settings};
use crate::{
    diagnostic::{Diagnostic, Mask},
    finding::{Finding, Rule},
    runner::files,
    target::Packages,
    text::nearest,
};

pub(super) const FILE_NAME: &str = "auic.toml";

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct NamedTarget {
    pub node: Option<String>,
    pub exec: Option<String>,
    #[serde(default)]
    pub packages: Packages,
    pub view: Option<String>,
}

/// The nearest settings at or above the working folder, and their folder as seen from there.
pub(super) fn find() -> Result<(Settings, PathBuf), Refusal> {
    let here = std::env::current_dir().unwrap_or_default();
    let Some(levels) = here
        .ancestors()
        .position(|folder| folder.join(FILE_NAME).exists())
    else {
        return Ok(Default::default());
    };
    let folder: PathBuf = std::iter::repeat_n("..", levels).collect();
    let source = files::read_text(&folder.join(FILE_NAME))?;
    let settings = toml::from_str(&source.text).map_err(|error: toml::de::Error| {
        let message = error
            .message()
            .trim()
            .replace("unknown field", "unknown key")
            .replace("unknown variant", "unknown value");
        let (problem, known) = message
            .split_once(", expected ")
            .filter(|_| message.starts_with("unknown"))
            .unwrap_or((&message, ""));
        let place = error
            .span()
            .and_then(|range| source.text.get(range))
            .unwrap_or(&source.text[..0]);
        let mut finding =
            Finding::error(Rule::InvalidSetting, format!("in {FILE_NAME}: {problem}"))
                .at(source.span_of(place), "here");
        finding
            .notes
            .extend((!known.is_empty()).then(|| format!("Expected {known}.")));
        let meant = nearest(
            problem.split('`').nth(1).unwrap_or_default(),
            known.split('`').skip(1).step_by(2),
        );
        Refusal(Box::new(Diagnostic::new(
            &finding.suggest(meant),
            std::slice::from_ref(&source),
            &Mask::default(),
        )))
    })?;
    Ok((settings, folder))
}
