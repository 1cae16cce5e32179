//! What is particular to a suite that runs on a chat page.

use std::path::PathBuf;

use enumset::EnumSet;
use indexmap::IndexSet;

use super::options::Options;
use crate::{
    contract::{Part, STANDARD_FIXTURES, StandardFixture},
    diagnostic::Diagnostic,
    finding::{Finding, Rule},
    runner::{
        verdict::outcome::{Status, Suite},
        work::{
            discover::compile_file,
            files::{self, BuiltInSuite},
            job::Job,
            selection::names_a_fixture,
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
    let is_for_a_page =
        |path: &PathBuf| compile_file(path).is_ok_and(|it| needs_a_page(&it.compiled.plan));
    let before = specs.len();
    specs.retain(|path| !crate::runner::is_spec(path) || !is_standard(path) || is_for_a_page(path));
    if specs.len() < before
        && !specs
            .iter()
            .filter(|it| crate::runner::is_spec(it))
            .any(is_for_a_page)
    {
        specs.extend(BuiltInSuite::Page.specs());
    }
}

/// Lime's own chat is played the standard fixtures besides the page suite.
pub(super) fn standard_fixture_jobs(options: &Options) -> impl Iterator<Item = Job> {
    let path = |it: StandardFixture| format!("{}/fixtures/{}.json", files::BUILT_IN, it.name);
    let jobs = STANDARD_FIXTURES
        .into_iter()
        .map(move |it| Job::bare([path(it).into()]));
    jobs.filter(|job| names_a_fixture(job, options.filter.as_deref().unwrap_or_default()))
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
    let plans = jobs.iter().filter_map(Job::plan);
    let needs = plans
        .flat_map(Plan::with_scenarios)
        .flat_map(Plan::all_needs);
    let mut tried = Part::CONTROLS & needs.map(|it| it.part).collect::<EnumSet<_>>();
    tried.remove_all(skipped.iter().copied().copied().collect());
    let untried = Part::CONTROLS.iter().filter(is_untried).collect();
    suite.remarks.extend(controls_remark(tried, untried));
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

/// Says which of the controls that the specs need were tried, and which calibration did not find.
fn controls_remark(tried: EnumSet<Part>, untried: EnumSet<Part>) -> Option<String> {
    let actions = |parts: EnumSet<Part>| {
        let actions: Vec<_> = parts.iter().map(|it| action_and_setting(it).0).collect();
        actions.join("; ")
    };
    let mut sentences = Vec::new();
    if !tried.is_empty() {
        sentences.push(format!("Tried: {}.", actions(tried)));
    }
    if !untried.is_empty() {
        sentences.push(format!(
            "Not tried, since the page showed no control for it: {}.",
            actions(untried)
        ));
    }
    let settings: IndexSet<_> = untried
        .iter()
        .filter_map(|it| action_and_setting(it).1)
        .collect();
    if !settings.is_empty() {
        sentences.push(format!(
            "If it has one, set {} under `[targets.NAME]` in auic.toml.",
            code_list(settings, "or")
        ));
    }
    (!sentences.is_empty()).then(|| sentences.join(" "))
}

fn action_and_setting(control: Part) -> (&'static str, Option<&'static str>) {
    match control {
        Part::PageStop => ("Stop", Some("stop")),
        Part::PageEarlyStop => ("Stop before the first byte", Some("stop")),
        Part::PageRetry => ("Retry after a failure", Some("retry")),
        Part::PageRegenerate => ("Retry after an answer", Some("retry")),
        Part::PageEdit => ("an edit", Some("edit")),
        Part::PageEarlierEdit => ("an edit of an earlier prompt", Some("edit")),
        Part::PageNewChat => ("a new chat in mid-stream", Some("new_chat")),
        _ => ("an attachment", None),
    }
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

    #[test]
    fn a_standard_spec_stays_once_it_has_been_made_one_for_a_page() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("_invariants.aui"), "").unwrap();
        let path = folder.path().join("text-basic.aui");
        for (line, stays) in [("expect true", false), ("needs page", true)] {
            std::fs::write(&path, format!("use \"_invariants.aui\"\n{line}")).unwrap();
            let mut specs = vec![path.clone()];
            replace_standard_suite(&mut specs);
            assert_eq!(specs.contains(&path), stays, "{line}");
        }
    }
}
