//! What the value of `--target` stands for.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use serde::Deserialize;

use super::settings::{Settings, invalid};
use crate::{
    finding::Finding,
    target::{Choice, Packages},
    text::{code_list, did_you_mean},
};

/// A `[targets.NAME]` table of `auic.toml`. It must have one of `node` and `exec`.
#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct NamedTarget {
    node: Option<String>,
    exec: Option<String>,
    #[serde(default)]
    packages: Packages,
    view: Option<String>,
    props: Option<Box<serde_json::Value>>,
    #[serde(default)]
    aliases: BTreeMap<String, String>,
    /// The parts of the contract that it has decided against.
    #[serde(default)]
    pub lacks: Vec<crate::contract::Part>,
}

/// A name from `auic.toml` wins over the forms that are built in.
pub(super) fn choose(settings: &Settings) -> Result<Choice, Box<Finding>> {
    let name = settings.target.as_deref().unwrap_or("reference");
    if let Some(named) = settings.targets.get(name) {
        return named.choice(name, &settings.config_folder);
    }
    match name.split_once(':') {
        None if name == "reference" => Ok(Choice::Reference),
        Some(("node", folder)) => {
            Ok(NamedTarget::default().in_node(inside(&settings.target_folder, folder)))
        }
        Some(("exec", command)) => exec(&settings.target_folder, command),
        _ => Err(unknown(name, settings)),
    }
}

impl NamedTarget {
    fn choice(&self, name: &str, base: &Path) -> Result<Choice, Box<Finding>> {
        let refuse = |problem: &str| Err(invalid(format!("`[targets.{name}]` {problem}")));
        if self
            .props
            .as_ref()
            .is_some_and(|it| !it.is_object() && !it.is_string())
        {
            return refuse("has `props` that are neither a table nor the path of a module");
        }
        match (&self.node, &self.exec) {
            (Some(folder), None) => Ok(self.in_node(inside(base, folder))),
            (None, Some(_)) if self.props.is_some() || !self.aliases.is_empty() => {
                refuse("has `exec`, but `props` and `aliases` are only for `node`")
            }
            (None, Some(command)) => exec(base, command),
            _ => refuse("needs one of `node` and `exec`"),
        }
    }

    fn in_node(&self, folder: PathBuf) -> Choice {
        Choice::Node {
            has_fixed_locale: false,
            folder,
            packages: self.packages.clone(),
            view: self.view.clone(),
            props: self.props.clone(),
            aliases: self.aliases.clone(),
            files: Arc::default(),
        }
    }
}

/// The command is split as a shell would split it.
fn exec(base: &Path, command: &str) -> Result<Choice, Box<Finding>> {
    match shlex::split(command) {
        Some(words) if !words.is_empty() => Ok(Choice::Exec {
            folder: inside(base, ""),
            command: words,
            files: Arc::default(),
        }),
        _ => Err(invalid(format!(
            "the command `{command}` is empty, or has an unclosed quote"
        ))),
    }
}

/// A folder under `base`. No process can be started in the empty path, so that becomes `.`.
fn inside(base: &Path, folder: &str) -> PathBuf {
    let path = base.join(folder);
    if path == *"" { ".".into() } else { path }
}

fn unknown(name: &str, settings: &Settings) -> Box<Finding> {
    let mut known = vec!["reference", "node:DIR", "exec:COMMAND"];
    known.extend(settings.targets.keys().map(String::as_str));
    let help = did_you_mean(name, known.iter().copied())
        .unwrap_or_else(|| format!("A target is {}.", code_list(&known, "or")));
    Box::new(invalid(format!("there is no target `{name}`")).help(help))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// As if `name` came from a flag, and `auic.toml` were one folder up.
    #[track_caller]
    fn check(name: &str, expected: &str) {
        let file = "[targets]
            app = { node = 'web' }
            py = { exec = 'a b' }
            none = {}
            listed = { node = '.', props = [] }
            mixed = { exec = 'a', props = {} }";
        let settings = Settings {
            target: Some(name.into()),
            config_folder: "..".into(),
            ..toml::from_str(file).unwrap()
        };
        let name_of = crate::runner::files::name_of;
        let found = match choose(&settings) {
            Ok(Choice::Reference) => "the reference".into(),
            Ok(Choice::Node { folder, .. }) => format!("Node in {}", name_of(&folder)),
            Ok(Choice::Exec {
                folder, command, ..
            }) => format!("{command:?} in {}", name_of(&folder)),
            Err(finding) => finding.message,
        };
        assert_eq!(found, expected);
    }

    #[test]
    fn a_flag_starts_at_the_working_folder_and_a_named_target_at_its_file() {
        check("reference", "the reference");
        check("node:", "Node in .");
        check("node:web", "Node in web");
        check("exec:sh 'a b'", r#"["sh", "a b"] in ."#);
        check("app", "Node in ../web");
        check("py", r#"["a", "b"] in ../"#);
    }

    #[test]
    fn what_names_no_target_is_refused() {
        check("deno:web", "there is no target `deno:web`");
        check(
            "listed",
            "`[targets.listed]` has `props` that are neither a table nor the path of a module",
        );
        check(
            "mixed",
            "`[targets.mixed]` has `exec`, but `props` and `aliases` are only for `node`",
        );
        check("none", "`[targets.none]` needs one of `node` and `exec`");
        check(
            "exec:'",
            "the command `'` is empty, or has an unclosed quote",
        );
    }
}
