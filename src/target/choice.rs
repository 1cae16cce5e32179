//! Which target the user chose, and the command that starts it.

use std::{collections::BTreeMap, path::PathBuf, process::Command, sync::Arc};

use include_dir::{Dir, include_dir};
use serde::{Deserialize, Serialize};

use super::{PageSettings, loaded::LoadedFiles, process::command_of};

/// The ES modules of the adapter for `node:` targets.
static ADAPTER: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/target/node");

/// A target, as `--target` or `auic.toml` names it.
#[derive(Clone, Default)]
pub(crate) enum Choice {
    /// The projection and rendering that are built in.
    #[default]
    Reference,
    /// The packages that Node finds from a folder.
    Node {
        folder: PathBuf,
        packages: Packages,
        /// The component to mount, if it is not `AgentUiProjectionView`.
        view: Option<String>,
        /// The view's further props: an object, or the path of a module that has them.
        props: Option<Box<serde_json::Value>>,
        /// The file or folder that each name stands for in an import.
        aliases: BTreeMap<String, String>,
        /// It runs in one time zone and locale on every machine, since a view may format dates and numbers.
        has_fixed_locale: bool,
        files: Arc<LoadedFiles>,
    },
    /// A chat page in a browser.
    Page(Arc<PageSettings>),
    /// A program and its arguments. No shell is involved.
    Exec {
        folder: PathBuf,
        command: Vec<String>,
        files: Arc<LoadedFiles>,
    },
}

/// Other names for the four packages, as a fork has.
#[derive(Clone, Default, Deserialize, Serialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Packages {
    contracts: Option<String>,
    projection: Option<String>,
    ui: Option<String>,
    client: Option<String>,
}

impl Choice {
    /// The files of the target's code that its children have named so far, even ones that failed to start.
    pub(crate) fn loaded_files(&self) -> Vec<PathBuf> {
        match self {
            Self::Reference | Self::Page(_) => Vec::new(),
            Self::Node { folder, files, .. } | Self::Exec { folder, files, .. } => {
                files.starting_at(folder)
            }
        }
    }

    /// Where a child notes those files.
    pub(super) fn file_list(&self) -> Arc<LoadedFiles> {
        match self {
            Self::Reference | Self::Page(_) => Arc::default(),
            Self::Node { files, .. } | Self::Exec { files, .. } => Arc::clone(files),
        }
    }

    /// The child process that serves this target. The reference needs none.
    pub(super) fn command(&self) -> Option<Command> {
        let (mut command, folder) = match self {
            Self::Reference | Self::Page(_) => return None,
            Self::Node { folder, .. } => (node_command(), folder),
            Self::Exec {
                folder, command, ..
            } => (command_of(command, folder)?, folder),
        };
        if let Self::Node {
            has_fixed_locale: true,
            ..
        } = self
        {
            // Node brings its own data for this locale, so the system need not have it.
            command.envs([("TZ", "UTC"), ("LC_ALL", "en_US.UTF-8")]);
        }
        command.current_dir(folder);
        Some(command)
    }
}

/// Nothing is written to disk: `start.js` takes the modules from its environment.
fn node_command() -> Command {
    let start = include_str!("node/start.js");
    let mut command = Command::new("node");
    // Each replay makes a whole new state, which should die young rather than be moved.
    command.arg("--max-semi-space-size=64");
    // React's production build logs no complaints.
    command.env_remove("NODE_ENV");
    command.args(["--input-type=module", "--eval", start]);
    for (stem, source) in adapter_modules() {
        command.env(format!("AUIC_MODULE_{}", stem.to_uppercase()), source);
    }
    command
}

/// The stem and the source of each.
fn adapter_modules() -> impl Iterator<Item = (&'static str, &'static str)> {
    ADAPTER
        .files()
        .filter_map(|file| Some((file.path().file_stem()?.to_str()?, file.contents_utf8()?)))
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    #[track_caller]
    fn check(words: &[&str], program: impl AsRef<Path>) {
        let choice = Choice::Exec {
            folder: "app".into(),
            command: words.iter().map(ToString::to_string).collect(),
            files: Arc::default(),
        };
        let command = choice.command().unwrap();
        assert_eq!(Path::new(command.get_program()), program.as_ref());
        assert_eq!(command.get_args().collect::<Vec<_>>(), words[1..]);
        assert_eq!(command.get_current_dir(), Some(Path::new("app")));
    }

    #[test]
    fn a_name_is_left_to_the_search_path_and_a_path_starts_at_the_folder() {
        check(&["python3", "bin/adapter.py"], "python3");
        let here = std::env::current_dir().unwrap();
        check(&["bin/adapter", "-v"], here.join("app/bin/adapter"));
    }

    #[test]
    fn every_module_fits_an_environment_variable_on_windows() {
        for (stem, source) in adapter_modules() {
            assert!(source.len() < 32_767, "{stem}.js");
        }
    }
}
