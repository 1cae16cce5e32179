//! What is particular to a suite that runs on a chat page.

use std::path::PathBuf;

use super::options::Options;
use crate::{
    contract::Part,
    diagnostic::Diagnostic,
    finding::{Finding, Rule},
    runner::{
        verdict::outcome::{Status, Suite},
        work::{
            discover::compile_file,
            files::{self, BuiltInSuite},
            job::Job,
        },
    },
    spec::Plan,
    text::code_list,
};

/// Takes out the specs that `auic init` has written for Lime's view. Unless a spec for a page is left, the page
/// suite takes their place.
pub(super) fn replace_standard_suite(specs: &mut Vec<PathBuf>) {
    let standard = BuiltInSuite::Standard.files();
    // An earlier release wrote other texts under these names, and those too use Lime's invariants.
    let is_standard = |path: &PathBuf| {
        let statements = |text: &str| -> Vec<String> {
            text.lines()
                .filter(|it| !it.starts_with('#'))
                .map(String::from)
                .collect()
        };
        let Ok(source) = files::read_text(path) else {
            return false;
        };
        let own = statements(&source.text);
        let uses_invariants = own.iter().any(|it| it == r#"use "_invariants.aui""#);
        let is_it = |(name, text): &(PathBuf, &str)| {
            own == statements(text) || (uses_invariants && name.file_name() == path.file_name())
        };
        standard.iter().any(is_it)
    };
    let before = specs.len();
    specs.retain(|path| !crate::runner::is_spec(path) || !is_standard(path));
    let is_for_a_page =
        |path: &PathBuf| compile_file(path).is_ok_and(|it| needs_a_page(&it.compiled.plan));
    if specs.len() < before
        && !specs
            .iter()
            .filter(|it| crate::runner::is_spec(it))
            .any(is_for_a_page)
    {
        specs.extend(BuiltInSuite::Page.specs());
    }
}

/// Says so if tools or approvals went unchecked, or if the specs seem to be for another target.
pub(super) fn add_advice(jobs: &[Job], options: &Options, suite: &mut Suite) {
    let mut checks = jobs.iter().flat_map(Job::checks);
    if suite.status() == Status::Failed
        && !jobs.iter().filter_map(Job::plan).any(needs_a_page)
        && checks.any(|check| check.is_about_dom())
    {
        let remark = "No spec here `needs page`, so they may be meant for Lime's view. The page suite runs when neither the command nor auic.toml gives a path.";
        suite.remarks.push(remark.into());
    }
    let skipped: Vec<_> = suite
        .runs
        .iter()
        .flat_map(|run| &run.skips)
        .flat_map(|skip| &skip.parts)
        .collect();
    let is_untried = |part: &Part| skipped.contains(&part) && !options.lacks.contains(*part);
    suite
        .remarks
        .extend(untried(Part::CONTROLS.into_iter().filter(is_untried)));
    let mut parts = vec![Part::PageTools, Part::PageApprovals];
    parts.retain(is_untried);
    let mut warnings = Vec::from_iter(unchecked(&parts));
    options.deny_warnings(&mut warnings);
    suite
        .problems
        .extend(warnings.iter().map(Diagnostic::unplaced));
}

fn needs_a_page(plan: &Plan) -> bool {
    let mut needs = plan.with_scenarios().flat_map(Plan::all_needs);
    needs.any(|need| need.part.is_of_a_page())
}

/// The remark for controls that calibration did not find.
fn untried(parts: impl Iterator<Item = Part>) -> Option<String> {
    let (mut actions, mut settings) = (Vec::new(), indexmap::IndexSet::new());
    for part in parts {
        let (action, setting) = match part {
            Part::PageStop => ("Stop", "stop"),
            Part::PageEarlyStop => ("Stop before the first byte", "stop"),
            Part::PageRetry => ("Retry after a failure", "retry"),
            Part::PageRegenerate => ("Retry after an answer", "retry"),
            Part::PageEdit => ("an edit", "edit"),
            Part::PageEarlierEdit => ("an edit of an earlier prompt", "edit"),
            _ => ("a new chat in mid-stream", "new_chat"),
        };
        actions.push(action);
        settings.insert(setting);
    }
    (!actions.is_empty()).then(|| format!("Not tried, since the page showed no control for it: {}. If it has one, set {} under `[targets.NAME]` in auic.toml.", actions.join("; "), code_list(settings, "or")))
}

/// The warning for parts that calibration did not find, and that the settings do not list under `lacks`.
fn unchecked(parts: &[Part]) -> Option<Finding> {
    let (what, setting) = match parts {
        [] => return None,
        [Part::PageTools] => ("tools", "`tool` to one that it shows"),
        [_] => (
            "approvals",
            "`tool` to one that it asks about, or `approve` and `reject` to its buttons",
        ),
        _ => (
            "tools and approvals",
            "`tool` to one that it shows, and perhaps `approve` and `reject`",
        ),
    };
    let names = toml::Value::from(parts.iter().map(|it| it.name()).collect::<Vec<_>>());
    let help = format!(
        "If the page has them, set {setting}, under `[targets.NAME]` in auic.toml. If not, set `lacks = {names}` there."
    );
    let message = format!("{what} were not checked, since the page showed none");
    Some(Finding::warning(Rule::PagePartsUnchecked, message).help(help))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_warning_names_each_unchecked_part_and_how_to_silence_it() {
        assert!(unchecked(&[]).is_none());
        let help = unchecked(&[Part::PageTools, Part::PageApprovals])
            .unwrap()
            .help
            .unwrap();
        assert!(
            help.contains(r#"`lacks = ["pageTools", "pageApprovals"]`"#),
            "{help}"
        );
    }
}
