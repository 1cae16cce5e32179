//! The specs and fixtures that are in the binary. A path that starts with `builtin:/` names one.

use std::path::{Path, PathBuf};

use include_dir::{Dir, File, include_dir};

/// The folder that they seem to be in.
pub(crate) const BUILT_IN: &str = "builtin:";

/// By the folder that each is in.
static FOLDERS: [(&str, Dir); 2] = [
    ("specs", include_dir!("$CARGO_MANIFEST_DIR/specs")),
    ("fixtures", include_dir!("$CARGO_MANIFEST_DIR/fixtures")),
];

/// The specs that come with auic, each with its fixtures.
#[derive(Clone, Copy)]
pub(crate) enum BuiltInSuite {
    Standard,
    Page,
}

impl BuiltInSuite {
    /// Each file's path within a project, and its text.
    pub(crate) fn files(self) -> Vec<(PathBuf, &'static str)> {
        let mut all = Vec::new();
        for (name, folder) in &FOLDERS {
            let folder = match self {
                Self::Standard => Some(folder),
                Self::Page => folder.get_dir("page"),
            };
            for file in folder.into_iter().flat_map(Dir::files) {
                let text = file.contents_utf8().unwrap_or_default();
                all.push((Path::new(name).join(file.path()), text));
            }
        }
        all
    }

    /// The paths by which its specs can be run where they are.
    pub(crate) fn specs(self) -> Vec<PathBuf> {
        let paths = self.files().into_iter().map(|(path, _)| path);
        let specs = paths.filter(|path| path.starts_with("specs"));
        specs.map(|path| Path::new(BUILT_IN).join(path)).collect()
    }
}

/// The content of the built-in file that a path names, if it names one.
pub(crate) fn built_in(path: &Path) -> Option<&'static [u8]> {
    let inside = path.strip_prefix(BUILT_IN).ok()?;
    let mut folders = FOLDERS.iter();
    let file = folders.find_map(|(name, folder)| folder.get_file(inside.strip_prefix(name).ok()?));
    file.map(File::contents)
}
