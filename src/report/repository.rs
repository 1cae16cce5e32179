//! Paths as a code host wants them: from the root of the repository.

use std::path::{Path, PathBuf};

use crate::runner::files::{name_of, real};

/// The repository that holds the working folder. Without one, the working folder stands in.
pub(super) struct Repository {
    root: PathBuf,
}

impl Repository {
    pub(super) fn find() -> Self {
        let here = real(Path::new("."));
        // In a submodule, the nearest repository is not the one that the workflow runs for.
        let workspace = std::env::var_os("GITHUB_WORKSPACE").map(|it| real(Path::new(&it)));
        let workspace = workspace.as_deref().filter(|it| here.starts_with(it));
        let mut folders = workspace.into_iter().chain(here.ancestors());
        let root = folders.find(|folder| folder.join(".git").exists());
        Self {
            root: root.or(workspace).unwrap_or(&here).into(),
        }
    }

    /// What is outside it, or is no file, keeps its name.
    pub(super) fn path_of(&self, name: &str) -> String {
        let path = Path::new(name);
        match real(path).strip_prefix(&self.root) {
            Ok(inside) if path.exists() => name_of(inside),
            _ => name.into(),
        }
    }
}
