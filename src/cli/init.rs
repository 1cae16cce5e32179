use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};

use super::{Outcome, config, output};
use crate::{
    diagnostic::printable,
    runner::{Status, files},
    text::count,
};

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
    let suite = SUITE.iter().flat_map(|(name, folder)| {
        folder.files().map(move |file| {
            (
                Path::new(name).join(file.path()),
                file.contents_utf8().unwrap_or_default(),
            )
        })
    });
    let (mut written, mut report) = (0, String::new());
    for (name, text) in suite.chain([(config::FILE_NAME.into(), SETTINGS)]) {
        let path = arguments.folder.join(&name);
        if path.symlink_metadata().is_err() {
            files::write(&path, text)?;
            written += 1;
        } else if !std::fs::read(&path).is_ok_and(|existing| existing == text.as_bytes()) {
            report += &format!("kept your {}\n", printable(&files::name_of(&name)));
        }
    }
    output::print(&format!(
        "{report}wrote {}; run them with `auic check`\n",
        count(written, "file")
    ))?;
    Ok(Status::Passed)
}
