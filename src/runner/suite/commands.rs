//! Turns the commands in the manual's advice into ones that can be pasted.

use std::borrow::Cow;

use clap::ValueEnum;

use super::options::Options;
use crate::{
    diagnostic::Page,
    finding::{Category, Finding, Owner, Rule},
    runner::{
        check::stream::Stream,
        work::{
            files::name_of,
            job::{Content, Job},
        },
    },
};

// What the manual writes in their place.
const FILES: &str = "FIXTURE";
const AFTER: &str = " --after EVENT_ID";

/// Gives each finding whose advice has a command that advice, with its own files, target and event.
pub(super) fn fill_in(job: &Job, stream: &Stream, options: &Options, findings: &mut [Finding]) {
    let mut advice_by_rule = foldhash::HashMap::default();
    for finding in findings.iter_mut().filter(|it| it.help.is_none()) {
        // Where the state is to blame for the DOM, advice about the DOM would mislead.
        let rule = match finding.owner {
            Some(Owner::Projection) if finding.rule.category() == Some(Category::React) => {
                Rule::ExpectFailed
            }
            _ => finding.rule,
        };
        let advice = advice_by_rule.entry(rule).or_insert_with(|| {
            let advice = Page::of(rule.name())?.advice()?;
            advice.contains(FILES).then_some(advice)
        });
        let Some(advice) = advice else {
            continue;
        };
        let help = match files_of(job, stream) {
            Ok(files) => {
                let after = finding.after.as_deref();
                let pieces = advice.split('`');
                let pieces = pieces.map(|piece| fill_command(piece, &files, after, options));
                pieces.collect::<Vec<_>>().join("`")
            }
            Err(help) => help.into(),
        };
        finding.help = Some(help);
    }
}

/// The words that name a job's conversation. The error is the advice for one that is in no file.
fn files_of(job: &Job, stream: &Stream) -> Result<String, &'static str> {
    match job.content {
        Content::Files if job.parts.iter().all(|part| part.path != *"-") => {}
        Content::Scenario(_) => {}
        Content::Live(_) => {
            return Err("`auic record` saves the conversation, and `auic replay` then shows it.");
        }
        _ => return Err("Save the stream to a file, and `auic replay` can show it."),
    }
    let later_parts = job.fixture_paths().skip(1).map(name_of);
    let mut words = Vec::new();
    for name in [stream.name()].into_iter().chain(later_parts) {
        let start = if name.starts_with('-') { "./" } else { "" };
        words.push(format!("{start}{name}"));
    }
    Ok(command_line(&words))
}

/// Any text that is no such command stays as it is.
fn fill_command(text: &str, files: &str, after: Option<&str>, options: &Options) -> String {
    let Some((command, flags)) = text.split_once(FILES) else {
        return text.into();
    };
    let after = after.map(|id| flag("--after", id)).unwrap_or_default();
    let mut filled = format!("{command}{files}{}", flags.replace(AFTER, &after));
    if let Some(target) = &options.target_flag
        && !flags.contains("--target")
    {
        filled += &flag("--target", target);
    }
    if let Some(format) = options.from.and_then(|it| it.to_possible_value()) {
        filled += &flag("--from", format.get_name());
    }
    filled
}

pub(crate) fn flag(name: &str, value: &str) -> String {
    let joint = if value.starts_with('-') { '=' } else { ' ' };
    format!(" {name}{joint}{}", quoted(value))
}

/// The words as a shell takes them.
pub(crate) fn command_line(words: &[String]) -> String {
    let words: Vec<_> = words.iter().map(|it| quoted(it)).collect();
    words.join(" ")
}

/// As one word of a shell. A NUL can be in no command, and is left to be shown as an escape.
fn quoted(word: &str) -> Cow<'_, str> {
    let is_plain = |c: char| c.is_alphanumeric() || "/._-:+@=".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.into();
    }
    shlex::try_quote(word).unwrap_or(word.into())
}
