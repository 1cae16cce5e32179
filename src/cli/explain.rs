//! `auic explain`.

use super::{Outcome, output};
use crate::{
    contract::requirement_for,
    diagnostic::{Page, printable},
    finding::{Category, Code, Finding, Rule},
    model::Class,
    runner::Status,
    text::{clip, did_you_mean},
};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A category, a rule, or the key of a cause [default: list them all]
    code: Option<String>,
}

pub(super) fn run(arguments: &Arguments) -> Outcome {
    let text = match &arguments.code {
        Some(name) => explain(name)?,
        None => all_rules(),
    };
    output::print(&text)?;
    Ok(Status::Passed)
}

/// A name may be that of both a category and a rule, and then gets both pages.
fn explain(name: &str) -> Result<String, Box<Finding>> {
    if let Some(requirement) = requirement_for(name) {
        if let Some((start, event)) = name.rsplit_once(':')
            && !Class::NAMES.contains(&event)
            && let Some(meant) = Class::meant_by(event)
        {
            let finding = Finding::error(Rule::UnknownName, format!("there is no event `{event}`"));
            return Err(Box::new(
                finding.help(format!("Did you mean `{start}:{meant}`?")),
            ));
        }
        return Ok(cause_page(&printable(name), requirement));
    }
    // The key of any other cause starts with its rule.
    let name = name
        .split_once(':')
        .filter(|(it, _)| !["state", "view"].contains(it))
        .map_or(name, |it| it.0);
    let pages: Vec<_> = Code::all()
        .filter(|code| code.name() == name)
        .map(|code| match code {
            Code::Category(category) => category_page(category),
            Code::Rule(rule) => rule_page(rule),
        })
        .collect();
    if pages.is_empty() {
        let message = format!("there is no category, rule or cause `{name}`");
        let help = did_you_mean(name, Code::all().map(Code::name))
            .unwrap_or_else(|| "`auic explain` lists them.".into());
        return Err(Box::new(
            Finding::error(Rule::UnknownName, message).help(help),
        ));
    }
    Ok(pages.join("\n"))
}

fn cause_page(key: &str, requirement: &str) -> String {
    let mut parts = key.split(':');
    let (kind, place) = (parts.next(), parts.next().unwrap_or_default());
    let (meaning, emit) = if kind == Some("state") {
        let by = parts.next().map(|it| format!(", through `{it}`"));
        (
            format!(
                "The projection's `{place}` departs from the reference's{}.",
                by.unwrap_or_default()
            ),
            "state",
        )
    } else {
        (
            format!("The view draws `{place}` in a way that does not fit its own state."),
            "html",
        )
    };
    format!(
        "The cause {key}\n\n{meaning}\n\nThe contract: {requirement}\n\n\
         `auic shrink SPEC` gives the fewest events that show it. To see both sides, run\n\
         `auic replay FIXTURE --emit {emit}` with and without `--target reference`.\n"
    )
}

fn all_rules() -> String {
    let mut text = String::new();
    for category in Category::ALL {
        text += &format!("{}\n{}\n", category.name(), rule_list(Some(category)));
    }
    text + "errors that keep a check from running\n" + &rule_list(None)
}

fn category_page(category: Category) -> String {
    let name = category.name();
    let summary = Page::of_category(name).map_or("", |page| page.summary());
    let rules = rule_list(Some(category));
    let mut text = format!("The category {name}\n\n{summary}\n\n{rules}");
    // A rule with the category's own name gets its page anyway.
    if let Some(example) = rules_in(Some(category)).find(|rule| rule.name() != name) {
        text += &format!("\nFor example, {}", rule_page(example));
    }
    text
}

fn rule_page(rule: Rule) -> String {
    let mut text = rule.name().to_owned();
    if let Some(category) = rule.category() {
        text += &format!(" ({}; owner: {})", category.name(), category.owner());
    }
    text += "\n\n";
    if let Some(page) = Page::of(rule.name()) {
        text += &page.text();
    }
    text
}

/// A line for each rule, with its summary.
fn rule_list(category: Option<Category>) -> String {
    let mut text = String::new();
    for rule in rules_in(category) {
        let summary = Page::of(rule.name()).map_or("", |page| page.summary());
        text += &format!("  {:<33} {}\n", rule.name(), clip(summary, 62));
    }
    text
}

fn rules_in(category: Option<Category>) -> impl Iterator<Item = Rule> {
    let all = Rule::ALL.iter().copied();
    all.filter(move |rule| rule.category() == category)
}
