//! `auic init`.

use std::path::{Path, PathBuf};

use super::{Outcome, config, output, target};
use crate::{
    diagnostic::printable,
    runner::{
        Status,
        files::{self, BuiltInSuite},
    },
    text::count,
};

const SETTINGS: &str = r#"# Settings for `auic check`. Flags win over them.
paths = ["specs"]

# To check your own packages in place of the built-in reference:
# target = "node:."
# compare = true
# baseline = "auic-baseline.json"
"#;

const PACKAGE_SETTINGS: &str = r#"# Settings for `auic check`. Flags win over them.
paths = ["specs"]
target = "app"
compare = true
baseline = "auic-baseline.json"

[targets.app]
node = "."
# The parts of the contract that you have decided against.
# lacks = ["teamWorkbench"]
"#;
const EMPTY_BASELINE: &str = "{\n  \"version\": 2,\n  \"runs\": []\n}\n";
/// No target can do without it.
const PROJECTION: &str = "@limecloud/agent-runtime-projection";

const PAGE_SETTINGS: &str = r#"# Settings for `auic check`. Flags win over them.
paths = ["specs/page"]
target = "app"

[targets.app]
page = URL
# A command that serves the app. auic waits for the page, and stops the command afterwards.
# start = "npm run dev"
# What to click first, if the chat is in a popup.
# open = "button:has-text('Chat')"
# Selectors, for where auic's guess is wrong.
# prompt = "textarea"
# approve = "button:has-text('Go ahead')"
# reject = "button:has-text('Stop')"
# A tool that the app can show, if it shows only those that it knows.
# tool = "get_weather"
# tool_input = { city = "Oslo" }
# tool_output = { degrees = 4 }
# The requests that may reach your server after auic has typed or pressed. It blocks all other writes.
# allow = ["POST /api/chats"]
# A login, as Playwright saves it. Keep the file out of version control.
# storage = "login.json"
"#;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The project's folder
    #[arg(default_value = ".")]
    folder: PathBuf,

    /// Lay out the page suite for the chat at this address, in place of the standard suite
    #[arg(long, value_name = "URL")]
    page: Option<String>,
}

pub(super) fn run(arguments: &Arguments) -> Outcome {
    let mut written = 0;
    let mut report = String::new();
    let (suite, settings) = match &arguments.page {
        Some(url) => {
            let public = target::page_address(url)?.without_private_parts();
            if public.is_some() {
                report += "left the address's password or token out of auic.toml; give a login with `storage`, or the whole address with `--target page:URL`\n";
            }
            let url = toml::Value::from(public.as_deref().unwrap_or(url)).to_string();
            (BuiltInSuite::Page, PAGE_SETTINGS.replacen("URL", &url, 1))
        }
        None if has_the_packages(&arguments.folder) => {
            (BuiltInSuite::Standard, PACKAGE_SETTINGS.into())
        }
        None => (BuiltInSuite::Standard, SETTINGS.into()),
    };
    let mut starters: Vec<(PathBuf, &str)> = suite.files();
    starters.push((config::FILE_NAME.into(), &settings));
    if settings == PACKAGE_SETTINGS && !arguments.folder.join(config::FILE_NAME).exists() {
        report += "found Lime's packages, and made them the target in auic.toml\n";
        starters.push(("auic-baseline.json".into(), EMPTY_BASELINE));
    }
    for (name, text) in starters {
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

fn has_the_packages(folder: &Path) -> bool {
    let names_it =
        |file| std::fs::read_to_string(folder.join(file)).is_ok_and(|it| it.contains(PROJECTION));
    folder.join("node_modules").join(PROJECTION).exists()
        || ["package.json", "tsconfig.json"].into_iter().any(names_it)
}
