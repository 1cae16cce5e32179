//! The code that a target says it has loaded.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::Mutex,
};

/// A part of the reply to `hello`.
#[derive(Clone, Default, serde::Deserialize)]
#[serde(default)]
pub(crate) struct LoadedCode {
    /// One line for each package.
    packages: Vec<String>,
}

impl LoadedCode {
    pub(super) fn of_line(line: String) -> Self {
        Self {
            packages: vec![line],
        }
    }

    /// The lines with which a run begins.
    pub(crate) fn lines(&self) -> Vec<String> {
        self.packages.clone()
    }
}

/// The files that all the children of one target have named. Any reply may name more, since code
/// can be loaded late, and so may the error of a child that cannot start.
#[derive(Default)]
pub(crate) struct LoadedFiles(Mutex<BTreeSet<PathBuf>>);

impl LoadedFiles {
    pub(super) fn add_from(&self, reply: &serde_json::Value) {
        if let Some(named) = reply["loaded"]["files"].as_array()
            && let Ok(mut files) = self.0.lock()
        {
            files.extend(named.iter().filter_map(|file| Some(file.as_str()?.into())));
        }
    }

    /// A relative path starts at the target's folder.
    pub(super) fn starting_at(&self, folder: &Path) -> Vec<PathBuf> {
        match self.0.lock() {
            Ok(files) => files.iter().map(|file| folder.join(file)).collect(),
            Err(_) => Vec::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_files_of_all_replies_add_up() {
        let files = LoadedFiles::default();
        files.add_from(&json!({"loaded": {"files": ["b.py", "a.py"]}}));
        files.add_from(&json!({"state": {}}));
        files.add_from(&json!({"error": "no", "loaded": {"files": ["a.py", 1, "c.py"]}}));
        let expected = ["app/a.py", "app/b.py", "app/c.py"].map(PathBuf::from);
        assert_eq!(files.starting_at(Path::new("app")), expected);
    }
}
