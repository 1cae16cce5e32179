//! `auic init`.

use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};

use super::{Outcome, config, output};
use crate::{
    diagnostic::printable,
    runner::{Status, files},
    text::count,
};

/// The standard suite, by the folder that each part is written to.
static SUITE: [(&str, Dir); 2] = [
    ("specs", include_dir!("$CARGO_MANIFEST_DIR/specs")),
    ("fixtures", include_dir!("$CARGO_MANIFEST_DIR/fixtures")),
];

const SETTINGS: &str = r#"# Settings for `auic check`. Flags win over them.
paths = ["specs"]

# To check your own packages in place of the built-in reference:
# target = "node:."
# compare = true
# baseline = "auic-baseline.json"
"#;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The project's folder
    #[arg(default_value = ".")]
    folder: PathBuf,
}

pub(super) fn run(arguments: &Arguments) -> Outcome {
    let mut written = 0;
    let mut report = String::new();
    for (name, text) in starter_files() {
        let path = arguments.folder.join(&name);
        // Even a link that leads nowhere is the user's.
        if path.symlink_metadata().is_err() {
            files::write(&path, text)?;
            written += 1;
        } else if !std::fs::read(&path).is_ok_and(|existing| existing == text.as_bytes()) {
            report += &format!("kept your {}\n", printable(&files::name_of(&name)));
        }
    }
    report += &format!(
        "wrote {}; run them with `auic check`\n",
        count(written, "file")
    );
    output::print(&report)?;
    Ok(Status::Passed)
}

/// Each file's path within the project, and its text.
fn starter_files() -> Vec<(PathBuf, &'static str)> {
    let mut all = Vec::new();
    for (name, folder) in &SUITE {
        for file in folder.files() {
            let text = file.contents_utf8().unwrap_or_default();
            all.push((Path::new(name).join(file.path()), text));
        }
    }
    all.push((config::FILE_NAME.into(), SETTINGS));
    all
}
