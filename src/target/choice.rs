use std::{path::PathBuf, process::Command};

use serde::{Deserialize, Serialize};

const NODE_ADAPTER: &str = concat!(
    include_str!("node/client.js"),
    include_str!("node/timers.js"),
    include_str!("node/adapter.js")
);

#[derive(Clone, Default)]
pub(crate) enum Choice {
    #[default]
    Reference,
    Node {
        folder: PathBuf,
        packages: Packages,
        /// The component to mount, if it is not `AgentUiProjectionView`.
        view: Option<String>,
    },
    /// A program and its arguments. No shell is involved.
    Exec {
        folder: PathBuf,
        command: Vec<String>,
    },
}

/// Other names for the four packages, as a fork has.
#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Packages {
    contracts: Option<String>,
    projection: Option<String>,
    ui: Option<String>,
    client: Option<String>,
}

impl Choice {
    pub(super) fn command(&self) -> Option<Command> {
        let (folder, words) = match self {
            Self::Reference => return None,
            // A script given with `--eval` resolves packages from the working folder, as the user's code does.
            Self::Node { folder, .. } => (
                folder,
                vec!["node", "--input-type=module", "--eval", NODE_ADAPTER],
            ),
            Self::Exec { folder, command } => {
                (folder, command.iter().map(String::as_str).collect())
            }
        };
        let (program, arguments) = words.split_first()?;
        let is_path = program.contains(std::path::is_separator);
        let mut command = Command::new(if is_path {
            std::path::absolute(folder.join(program)).ok()?
        } else {
            program.into()
        });
        command.args(arguments).current_dir(folder);
        Some(command)
    }
}
