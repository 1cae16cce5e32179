//! The code that a target says it has loaded.

use std::path::PathBuf;

/// A part of the reply to `hello`.
#[derive(Clone, Default, serde::Deserialize)]
#[serde(default)]
pub(crate) struct LoadedCode {
    /// One line for each package.
    packages: Vec<String>,
    /// What `--watch` follows.
    pub files: Vec<PathBuf>,
}

impl LoadedCode {
    /// The lines with which a run begins.
    pub(crate) fn lines(&self) -> Vec<String> {
        self.packages.clone()
    }
}
