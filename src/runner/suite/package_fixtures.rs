//! The fixtures that a target's contracts package ships. They run with a whole suite, with `--package-fixtures`, or by `fixture "package:ID"`.

use super::options::{Named, Options};
use crate::{
    diagnostic::{Diagnostic, Mask},
    finding::{Finding, Rule},
    runner::work::{
        files::name_of,
        job::{Content, Job},
        selection::{names_a_fixture, no_match},
    },
    target::{Ability, Target},
    text::{Span, code_list, nearest},
};

/// How many of the package's fixtures an error lists.
const MAX_LISTED: usize = 20;

/// Gives each spec the package's fixture that it names, and adds the rest if they are wanted.
/// A spec whose fixture is not there is one of the `problems`. The error stops the whole suite.
pub(crate) fn add_to(
    jobs: Vec<Job>,
    target: &dyn Target,
    options: &Options,
    problems: &mut Vec<Diagnostic>,
) -> Result<Vec<Job>, Box<Finding>> {
    let is_named = jobs
        .iter()
        .any(|job| matches!(job.content, Content::InPackage(_)));
    let mut shipped = Vec::new();
    let runs_all = options.runs_package_fixtures || options.named == Named::Suite;
    if options.runs_package_fixtures
        || ((is_named || runs_all) && target.has(Ability::PackageFixtures))
    {
        shipped = Job::all_of_package(&target.package_fixtures()?);
        if let Some(snapshots) = &options.snapshots {
            snapshots.know_package(&shipped);
        }
    }
    let mut ready = Vec::new();
    for job in jobs {
        let Content::InPackage(span) = job.content else {
            ready.push(job);
            continue;
        };
        let before = ready.len();
        for fixture in shipped.iter().filter(|it| it.path() == job.parts[0].path) {
            let spec = job.spec.clone();
            ready.push(Job {
                spec,
                ..fixture.clone()
            });
        }
        if ready.len() == before {
            let problem = not_shipped(&job, span, &shipped);
            problems.push(Diagnostic::new(
                &problem,
                job.spec_sources(),
                &Mask::default(),
            ));
        }
    }
    if options.runs_package_fixtures && shipped.is_empty() {
        let message = "the package lists no fixtures";
        return Err(Box::new(Finding::error(Rule::NothingToCheck, message)));
    }
    let filter = options.filter.as_deref().unwrap_or_default();
    ready.extend(
        shipped
            .into_iter()
            .filter(|job| runs_all && names_a_fixture(job, filter)),
    );
    if options.runs_package_fixtures && ready.is_empty() {
        return Err(Box::new(no_match(filter)));
    }
    Ok(ready)
}

fn not_shipped(job: &Job, span: Option<Span>, shipped: &[Job]) -> Finding {
    let name = name_of(&job.parts[0].path);
    let names: Vec<_> = shipped.iter().map(|it| name_of(it.path())).collect();
    let help = if names.is_empty() {
        "It ships none. Choose a target that has a contracts package, such as `--target node:DIR`."
            .into()
    } else if let Some(meant) = nearest(&name, names.iter().map(String::as_str)) {
        format!("Did you mean `{meant}`?")
    } else if names.len() <= MAX_LISTED {
        format!("It ships {}.", code_list(&names, "and"))
    } else {
        "`auic check --package-fixtures --list` shows those that it has.".into()
    };
    let message = format!("the target has no fixture `{name}`");
    let finding = Finding::error(Rule::UnreadableFile, message).help(help);
    match span {
        Some(span) => finding.at(span, "named here"),
        None => finding,
    }
}
