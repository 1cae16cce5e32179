//! The several names of one file.

use std::path::{self, Component, Path, PathBuf};

/// The name to show, which is the same on every system. `-` is stdin.
pub(crate) fn name_of(path: &Path) -> String {
    if path == "-" {
        "stdin".into()
    } else {
        path.to_string_lossy().replace(path::MAIN_SEPARATOR, "/")
    }
}

/// The folder that holds a path, in a form that can be opened.
pub(crate) fn folder_of(path: &Path) -> &Path {
    match path.parent() {
        Some(parent) if parent != "" => parent,
        _ => Path::new("."),
    }
}

/// `specs/../fixtures/a.json` as `fixtures/a.json`, if that is the same file.
pub(crate) fn tidy_path(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if tidy.file_name().is_some() && !tidy.is_symlink() => {
                tidy.pop();
            }
            other => tidy.push(other),
        }
    }
    // A file named `-` is not stdin.
    if tidy == *"-" { path.into() } else { tidy }
}

/// The one name that a file has, by whatever path it is reached. The file need not exist.
pub(crate) fn real(path: &Path) -> PathBuf {
    if let Ok(real) = path.canonicalize() {
        return real;
    }
    if let Ok(folder) = folder_of(path).canonicalize()
        && let Some(name) = path.file_name()
    {
        return folder.join(name);
    }
    match path::absolute(path) {
        Ok(absolute) => tidy_path(&absolute),
        Err(_) => path.into(),
    }
}

/// How a file in `folder` would name `path`. What is not on disk keeps its name.
pub(crate) fn relative(path: &Path, folder: &Path) -> String {
    if path.exists()
        && let Some(route) = route(folder, path)
    {
        name_of(&route)
    } else {
        name_of(path)
    }
}

/// Links among the folders are followed, but a file that is a link keeps its own name.
fn route(from_folder: &Path, to_file: &Path) -> Option<PathBuf> {
    let from = path::absolute(from_folder).ok()?;
    let from = from.canonicalize().unwrap_or_else(|_| tidy_path(&from));
    let mut to = path::absolute(to_file).ok()?;
    if let Ok(folder) = folder_of(&to).canonicalize() {
        to = folder.join(to.file_name().unwrap_or_default());
    }
    pathdiff::diff_paths(to, from)
}

#[cfg(test)]
mod tests {
    use super::{super::folder_with, *};

    #[test]
    fn a_tidy_path_has_no_detours() {
        let cases = [
            ("./a.json", "a.json"),
            ("a/../b/./c.json", "b/c.json"),
            ("../../a.json", "../../a.json"),
            ("a/../../b.json", "../b.json"),
            ("./-", "./-"),
            ("-", "stdin"),
        ];
        for (path, expected) in cases {
            assert_eq!(name_of(&tidy_path(Path::new(path))), expected);
        }
    }

    #[test]
    fn a_file_has_one_real_name_whether_or_not_it_exists() {
        let folder = folder_with(&["a/b.json"]);
        let root = folder.path().canonicalize().unwrap();
        for name in ["a/b.json", "a/new.json", "new/new.json"] {
            assert_eq!(real(&root.join("a/..").join(name)), root.join(name));
        }
    }

    #[test]
    fn only_a_file_on_disk_gets_a_relative_name() {
        let folder = folder_with(&["a/b.json"]);
        let root = folder.path().canonicalize().unwrap();
        let cases = [("a", "b.json"), (".", "a/b.json"), ("new", "../a/b.json")];
        for (from, expected) in cases {
            assert_eq!(relative(&root.join("a/b.json"), &root.join(from)), expected);
        }
        assert_eq!(relative(Path::new("package:a"), &root), "package:a");
    }
}
