use super::{Outcome, output};
use crate::{
    diagnostic::Page,
    finding::{Category, Code, Finding, Rule},
    runner::Status,
    text::{clip, did_you_mean},
};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A category or rule [default: list them all]
    code: Option<String>,
}

pub(super) fn run(arguments: &Arguments) -> Outcome {
    let Some(name) = &arguments.code else {
        let all = Category::ALL.into_iter().map(Some).chain([None]);
        output::print(
            &all.map(|category| {
                format!(
                    "{}\n{}",
                    category.map_or("errors that keep a check from running", Category::name),
                    rules_of(category)
                )
            })
            .collect::<Vec<_>>()
            .join("\n"),
        )?;
        return Ok(Status::Passed);
    };
    let pages: Vec<_> = Code::all()
        .filter(|code| code.name() == name)
        .map(page)
        .collect();
    if pages.is_empty() {
        let finding = Finding::error(
            Rule::UnknownName,
            format!("there is no category or rule `{name}`"),
        )
        .help("`auic explain` lists them.".to_owned());
        return Err(Box::new(finding.help(did_you_mean(name, Code::all().map(Code::name)))).into());
    }
    output::print(&pages.join("\n"))?;
    Ok(Status::Passed)
}

fn page(code: Code) -> String {
    match code {
        Code::Rule(rule) => {
            let owner = rule
                .category()
                .map(|it| format!(" ({}; owner: {})", it.name(), it.owner()))
                .unwrap_or_default();
            format!(
                "{}{owner}\n\n{}",
                rule.name(),
                Page::of(rule.name())
                    .map(|page| page.text())
                    .unwrap_or_default()
            )
        }
        Code::Category(category) => {
            let first = Rule::ALL
                .iter()
                .find(|rule| rule.category() == Some(category) && rule.name() != category.name());
            let summary = Page::of_category(category.name()).map_or("", |page| page.summary());
            let example = first
                .map(|rule| format!("\nFor example, {}", page(Code::Rule(*rule))))
                .unwrap_or_default();
            format!(
                "The category {}\n\n{summary}\n\n{}{example}",
                category.name(),
                rules_of(Some(category))
            )
        }
    }
}

fn rules_of(category: Option<Category>) -> String {
    let rules = Rule::ALL.iter().filter(|rule| rule.category() == category);
    rules
        .map(|rule| {
            format!(
                "  {:<33} {}\n",
                rule.name(),
                clip(Page::of(rule.name()).map_or("", |page| page.summary()), 62)
            )
        })
        .collect()
}
