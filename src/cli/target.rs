//! What the value of `--target` stands for.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use schemars::JsonSchema;
use serde::Deserialize;

use super::settings::{Settings, invalid};
use crate::{
    finding::Finding,
    protocol::chat::MockTool,
    target::{
        Address, Choice, Mock, Packages, PageSettings, RequestPattern, process::split_command,
    },
    text::{code_list, did_you_mean},
    view::Selector,
};

/// A `[targets.NAME]` table of `auic.toml`. It must have one of `node`, `exec` and `page`.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct NamedTarget {
    /// The folder from which Lime's packages are resolved.
    node: Option<String>,
    /// The command of a program that speaks the adapter protocol.
    exec: Option<String>,
    /// The address of a chat page.
    pub page: Option<String>,
    /// A shell command that serves the page.
    start: Option<String>,
    /// More variables for that command. With `mock = "model"`, `{url}` and `{key}` stand for the model's.
    env: Option<BTreeMap<String, String>>,
    /// What auic answers as.
    mock: Option<Mock>,
    /// The selector of what to click first, where the chat is in a popup.
    open: Option<String>,
    /// The selector of the prompt box.
    prompt: Option<String>,
    /// The selector of the button that approves a call.
    approve: Option<String>,
    /// The selector of the button that refuses a call.
    reject: Option<String>,
    /// The selector of the button for `user stops`.
    stop: Option<String>,
    /// The selector of the button for `user retries`.
    retry: Option<String>,
    /// The selector of the button for `user edits`.
    edit: Option<String>,
    /// The selector of the button or link for `user starts a chat`.
    new_chat: Option<String>,
    /// A tool that the page knows. Calls of `any_tool` take this name.
    tool: Option<String>,
    /// The input of those calls.
    tool_input: Option<Box<serde_json::Value>>,
    /// The output of those calls.
    tool_output: Option<Box<serde_json::Value>>,
    /// The requests that may reach the back end, such as `POST /api/chats`.
    allow: Option<Vec<String>>,
    /// Whether to accept any certificate.
    insecure: Option<bool>,
    /// A storage-state file of Playwright's, with a login.
    storage: Option<PathBuf>,
    /// The path or name of a browser.
    browser: Option<PathBuf>,
    /// Other names for the four packages, as a fork has.
    #[serde(default)]
    packages: Packages,
    /// The component to render.
    view: Option<String>,
    /// More props for that component: a table, or the path of a module.
    props: Option<Box<serde_json::Value>>,
    /// What an import stands for, as in a bundler.
    #[serde(default)]
    aliases: BTreeMap<String, String>,
    /// The parts of the contract that it has decided against.
    #[serde(default)]
    pub lacks: Vec<crate::contract::Part>,
}

pub(super) fn choose(settings: &Settings) -> Result<Choice, Box<Finding>> {
    let choice = of_name(settings)?;
    if (settings.mock.is_some() || settings.start.is_some()) && !matches!(choice, Choice::Page(_)) {
        let help = "Add `--target page:URL`, with the address at which the app shows its chat.";
        let finding = invalid("`--mock` and `--start` are for a page, and the target is none");
        return Err(Box::new(finding.help(help.to_owned())));
    }
    Ok(choice)
}

/// A name from `auic.toml` wins over the forms that are built in.
fn of_name(settings: &Settings) -> Result<Choice, Box<Finding>> {
    let name = settings.target.as_deref().unwrap_or("reference");
    if let Some(named) = settings.targets.get(name) {
        return named.choice(name, settings);
    }
    match name.split_once(':') {
        None if name == "reference" => Ok(Choice::Reference),
        Some(("node", folder)) => {
            Ok(NamedTarget::default().in_node(inside(&settings.target_folder, folder)))
        }
        Some(("exec", command)) => exec(&settings.target_folder, command),
        Some(("page", url)) => {
            NamedTarget::default().in_browser(url, &settings.target_folder, settings)
        }
        _ => Err(unknown(name, settings)),
    }
}

impl NamedTarget {
    fn choice(&self, name: &str, settings: &Settings) -> Result<Choice, Box<Finding>> {
        let base = &settings.config_folder;
        let refuse = |problem: &str| Err(invalid(format!("`[targets.{name}]` {problem}")));
        if self
            .props
            .as_ref()
            .is_some_and(|it| !it.is_object() && !it.is_string())
        {
            return refuse("has `props` that are neither a table nor the path of a module");
        }
        let of_a_page = [
            &self.start,
            &self.open,
            &self.prompt,
            &self.approve,
            &self.reject,
            &self.stop,
            &self.retry,
            &self.edit,
            &self.new_chat,
            &self.tool,
        ];
        let has_page_settings = of_a_page.iter().any(|it| it.is_some())
            || self.tool_input.is_some()
            || self.tool_output.is_some()
            || self.env.is_some()
            || self.mock.is_some()
            || self.allow.is_some()
            || self.insecure.is_some()
            || self.storage.is_some()
            || self.browser.is_some();
        match (&self.page, &self.node, &self.exec) {
            (Some(url), None, None) => self.in_browser(url, base, settings),
            (None, ..) if has_page_settings => refuse("has settings for a page, but no `page`"),
            (None, Some(folder), None) => Ok(self.in_node(inside(base, folder))),
            (None, None, Some(_)) if self.props.is_some() || !self.aliases.is_empty() => {
                refuse("has `exec`, but `props` and `aliases` are only for `node`")
            }
            (None, None, Some(command)) => exec(base, command),
            _ => refuse("needs one of `node`, `exec` and `page`"),
        }
    }

    fn in_browser(
        &self,
        url: &str,
        base: &Path,
        settings: &Settings,
    ) -> Result<Choice, Box<Finding>> {
        // A bare name is left to the search path.
        let browser = self
            .browser
            .as_ref()
            .map(|it| match it.components().count() {
                1 => it.clone(),
                _ => base.join(it),
            });
        Ok(Choice::Page(Arc::new(PageSettings {
            url: page_address(url)?,
            folder: inside(base, ""),
            start: settings.start.clone().or(self.start.clone()),
            env: self.env.clone().unwrap_or_default(),
            mock: settings.mock.or(self.mock).unwrap_or_default(),
            open: selector("open", self.open.as_deref())?,
            prompt: selector("prompt", self.prompt.as_deref())?,
            approve: selector("approve", self.approve.as_deref())?,
            reject: selector("reject", self.reject.as_deref())?,
            stop: selector("stop", self.stop.as_deref())?,
            retry: selector("retry", self.retry.as_deref())?,
            edit: selector("edit", self.edit.as_deref())?,
            new_chat: selector("new_chat", self.new_chat.as_deref())?,
            tool: MockTool {
                name: self.tool.clone(),
                input: self.tool_input.as_deref().cloned(),
                output: self.tool_output.as_deref().cloned(),
            },
            allow: self
                .allow
                .iter()
                .flatten()
                .map(|it| request_pattern(it))
                .collect::<Result<_, _>>()?,
            accepts_any_certificate: self.insecure.unwrap_or(false),
            storage: self.storage.as_ref().map(|it| base.join(it)),
            browser,
            is_headed: settings.headed.unwrap_or(false),
            takes_screenshots: settings.writes_html(),
        })))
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

/// The error does not repeat the address, which may hold a credential.
pub(super) fn page_address(url: &str) -> Result<Address, Box<Finding>> {
    let help = "Give all of it, such as `http://localhost:5173`.";
    let refusal =
        || Box::new(invalid("the page's address is no HTTP or HTTPS URL").help(help.to_owned()));
    Address::parse(url).ok_or_else(refusal)
}

fn request_pattern(text: &str) -> Result<RequestPattern, Box<Finding>> {
    let help = r#"Write it as in `allow = ["POST /api/chats", "PUT /api/chats/*"]`."#;
    let refusal = |problem| invalid(format!("`{text}` in `allow` {problem}")).help(help.to_owned());
    text.parse().map_err(|problem| Box::new(refusal(problem)))
}

fn selector(setting: &str, text: Option<&str>) -> Result<Option<Selector>, Box<Finding>> {
    text.map(Selector::parse).transpose().map_err(|error| {
        let help = error.fix.map(|fix| format!("Did you mean `{fix}`?"));
        Box::new(invalid(format!("`{setting}` is no selector: {}", error.problem)).help(help))
    })
}

/// The command is split as a shell would split it.
fn exec(base: &Path, command: &str) -> Result<Choice, Box<Finding>> {
    match split_command(command) {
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
    let mut known = vec!["reference", "node:DIR", "exec:COMMAND", "page:URL"];
    known.extend(settings.targets.keys().map(String::as_str));
    let as_page = name
        .starts_with("http")
        .then(|| format!("Did you mean `page:{name}`?"));
    let help = as_page
        .or_else(|| did_you_mean(name, known.iter().copied()))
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
            Ok(Choice::Page(page)) => format!("the page {}", page.url),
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
        check(
            "none",
            "`[targets.none]` needs one of `node`, `exec` and `page`",
        );
        check(
            "exec:'",
            "the command `'` is empty, or has an unclosed quote",
        );
    }
}
