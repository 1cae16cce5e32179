use std::path::{Component, Path, PathBuf};

/// `specs/../fixtures/a.json` as `fixtures/a.json`. Looks only at the text, as a URL would.
pub fn tidy_path(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if tidy.file_name().is_some() => drop(tidy.pop()),
            other => tidy.push(other),
        }
    }
    tidy
}
