//! What `auic shrink` says when it is done.

use super::{Arguments, destination::Written};
use crate::{
    cli::invocation::shareable_word,
    diagnostic::printable,
    runner::{Ending, ListedCause, Shrunk, command_line, files::name_of},
    text::{clip, code_list, count},
};

/// A longer stream is not spelt out.
const MOST_WORDS: usize = 12;
const MOST_CAUSES: usize = 20;

pub(super) fn of(
    shrunk: &Shrunk,
    cause: &ListedCause,
    written: &Written,
    arguments: &Arguments,
) -> String {
    let mut text = format!("Cause: {}\n  {}\n", cause.key, description(cause));
    let before = count(shrunk.records_before, "event");
    text += &format!("Kept {} of {before}", shrunk.records);
    if (1..=MOST_WORDS).contains(&shrunk.words.len()) {
        text += &format!(": {}", shrunk.words.join(", "));
    }
    let paths = written.parts.iter().chain(&written.spec);
    let names = code_list(paths.map(|path| printable(&name_of(path))), "and");
    text += &format!("\nWrote {names}.\n");
    let notes = [wrapper_note(shrunk), ending_note(shrunk.ending)];
    for note in notes.into_iter().flatten() {
        text += &format!("Note: {note}\n");
    }
    if shrunk.ending != Ending::LostByMasking {
        text += &format!("To see it fail: {}\n", command(written, arguments));
    }
    text
}

pub(super) fn of_others<'c>(causes: impl Iterator<Item = &'c ListedCause>) -> String {
    match list(causes).as_str() {
        "" => String::new(),
        list => format!("\nOther causes, which `--cause` can name:\n{list}"),
    }
}

/// Each cause once, in two lines.
pub(super) fn list<'c>(causes: impl Iterator<Item = &'c ListedCause>) -> String {
    let mut by_key = indexmap::IndexMap::new();
    for cause in causes {
        by_key.entry(&cause.key).or_insert(cause);
    }
    let mut text = String::new();
    for cause in by_key.values().take(MOST_CAUSES) {
        text += &format!("  {}\n    {}\n", cause.key, clip(description(cause), 160));
    }
    if by_key.len() > MOST_CAUSES {
        text += &format!("  and {} more\n", by_key.len() - MOST_CAUSES);
    }
    text
}

fn description(cause: &ListedCause) -> &str {
    let summary = cause
        .first
        .cause
        .as_ref()
        .and_then(|it| it.summary.as_ref());
    summary.unwrap_or(&cause.first.message)
}

fn wrapper_note(shrunk: &Shrunk) -> Option<&'static str> {
    if shrunk.is_har {
        Some("it is a HAR with only the bodies. The addresses, headers and times are left out.")
    } else if shrunk.loses_wrapper {
        Some("it is the plain stream, without what the capture had around its events.")
    } else {
        None
    }
}

fn ending_note(ending: Ending) -> Option<&'static str> {
    match ending {
        Ending::Smallest => None,
        Ending::StandIn => Some("a made-up key stands in for the secret."),
        Ending::LostByMasking => {
            Some("its secrets are masked, and without them it no longer fails.")
        }
        Ending::Interrupted => Some("the search was interrupted, so this is only the best so far."),
        Ending::TargetGone => {
            Some("the target would not start again, so this is only the best so far.")
        }
    }
}

/// `auic check` takes several files as several conversations, and only `auic replay` as parts of one.
fn command(written: &Written, arguments: &Arguments) -> String {
    let mut words = vec!["auic".to_owned()];
    match (&written.spec, &written.parts[..]) {
        (Some(path), _) | (None, [path]) => words.extend(["check".into(), name_of(path)]),
        (None, parts) => {
            words.push("replay".into());
            words.extend(parts.iter().map(|path| name_of(path)));
        }
    }
    if let Some(format) = arguments
        .from
        .and_then(|it| clap::ValueEnum::to_possible_value(&it))
    {
        words.extend(["--from".into(), format.get_name().into()]);
    }
    if let Some(target) = &arguments.target {
        words.extend(["--target".into(), shareable_word(target)]);
    }
    if arguments.compare == Some(true) && words[1] == "check" {
        words.push("--compare".into());
    }
    printable(&command_line(&words))
}
