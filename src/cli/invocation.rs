//! The command, the target and the time of a check, fit to be shared.

use jiff::Timestamp;

use super::settings::Settings;
use crate::{
    diagnostic::{Mask, printable},
    runner::{Invocation, command_line, files},
    target::Choice,
};

const HIDDEN: &str = "***";

pub(super) fn describe(settings: &Settings, target: &Choice) -> Invocation {
    let arguments = std::env::args_os().skip(1);
    let arguments: Vec<_> = arguments
        .map(|it| it.to_string_lossy().into_owned())
        .collect();
    let target = match target {
        Choice::Reference => "the built-in reference".into(),
        Choice::Node { folder, .. } => format!("node:{}", files::name_of(folder)),
        Choice::Exec { command, .. } => format!("exec:{}", shareable(command)),
        Choice::Page(page) => format!("page:{}", page.url),
    };
    // Reproducible builds set this.
    let fixed = std::env::var("SOURCE_DATE_EPOCH").ok();
    let fixed = fixed.and_then(|it| Timestamp::from_second(it.parse().ok()?).ok());
    Invocation {
        is_on_a_page: settings.is_for_a_page(),
        command: format!("auic {}", shareable(&arguments)),
        target: printable(&Mask::default().apply(&target)),
        time: format!("{:.0}", fixed.unwrap_or_else(Timestamp::now)),
        settings_file: Some(printable(&files::name_of(&settings.config_path()))),
    }
}

/// A command line without the values of headers, the logins and queries of URLs, and all that looks like a secret.
fn shareable(arguments: &[String]) -> String {
    printable(&Mask::default().apply(&command_line(&shareable_words(arguments))))
}

fn shareable_words(arguments: &[String]) -> Vec<String> {
    let mut words = Vec::new();
    let mut previous = "";
    for argument in arguments {
        let is_header = matches!(previous, "-H" | "--header")
            || argument.starts_with("-H")
            || argument.starts_with("--header");
        words.push(match argument.split_once(':') {
            Some((name, _)) if is_header => format!("{name}: {HIDDEN}"),
            _ => shareable_word(argument),
        });
        previous = argument;
    }
    words
}

/// One argument, as [`shareable`] shows it. It may itself be a command, as that of an `exec:` target is.
pub(super) fn shareable_word(argument: &str) -> String {
    let words = shlex::split(argument).filter(|it| it.len() > 1);
    let shown = match words.map(|it| (shareable_words(&it), it)) {
        Some((shown, words)) if shown == words => argument.into(),
        Some((shown, _)) => command_line(&shown),
        None => without_private_parts(argument),
    };
    printable(&Mask::default().apply(&shown))
}

fn without_private_parts(word: &str) -> String {
    let Some((scheme, rest)) = word.split_once("://") else {
        return word.into();
    };
    let end = rest.find(['?', '#']).unwrap_or(rest.len());
    let start = rest[..end].rfind('@').map_or(0, |at| at + 1);
    let mut shown = format!("{scheme}://{}", &rest[start..end]);
    if end < rest.len() {
        shown += &format!("?{HIDDEN}");
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_credential_is_shared() {
        let arguments = [
            "http://bob:walrus@localhost/chat?k=walrus",
            "--target=page:http://localhost/#walrus",
            "-H",
            "X-Team: walrus",
            "-HA:walrus",
            "--header=B: walrus",
            "ghp_walrus4471walrus4471",
            "exec:python3 a.py -H 'X-Team: walrus'",
            "my specs",
        ];
        let shown = shareable(&arguments.map(String::from));
        assert!(!shown.contains("walrus"), "{shown}");
        assert!(shown.contains("localhost/chat"), "{shown}");
        assert!(shown.contains("-H 'X-Team: ***'") && shown.ends_with("'my specs'"));
    }
}
