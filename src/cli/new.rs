use std::path::{Path, PathBuf};

use super::{Outcome, config, output, settings::invalid};
use crate::{
    diagnostic::Diagnostic,
    finding::{Finding, Severity},
    runner::{Conversations, Job, Status, expectations, files, is_spec, waivers},
    spec::{draft, literal},
};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A fixture or stream, or the consecutive parts of one
    #[arg(required = true, value_name = "FIXTURE")]
    files: Vec<PathBuf>,

    /// Where to write the spec [default: stdout]
    #[arg(short, long, value_name = "SPEC")]
    output: Option<PathBuf>,

    /// Overwrite a file that exists already
    #[arg(long)]
    force: bool,
}

pub(super) fn run(arguments: Arguments) -> Outcome {
    if let Some(path) = &arguments.output
        && !arguments.force
    {
        files::refuse_to_replace(path)?;
    }
    if let Some(path) = arguments.output.as_ref().filter(|path| !is_spec(path)) {
        return Err(invalid(format!(
            "a spec's name ends in `.aui`, and `{}` does not",
            path.display()
        ))
        .into());
    }
    if arguments.files.iter().any(|path| path == "-") {
        return Err(invalid("a spec needs its fixture in a file; save the stream first").into());
    }
    let folder = arguments
        .output
        .as_deref()
        .map_or(Path::new("."), files::folder_of);
    let job = Job::bare(arguments.files);
    let parts = fixture_literals(&job, folder);
    let loaded = Conversations::in_parts(job.read()?)
        .choose(job.conversation())?
        .load_only(None)?;
    let (stream, mut findings) = loaded.validate(&config::harmless());

    waivers::apply(&job, &stream, &mut findings);
    let unmet = if stream.fixture.is_broken {
        Vec::new()
    } else {
        expectations::check(&stream, &stream.end.state())
    };
    let status = if unmet.iter().any(Finding::is_error) {
        Status::Failed
    } else {
        Status::Passed
    };
    findings.extend(unmet);
    findings.retain(|finding| finding.severity != Severity::Expected);
    output::show(&Diagnostic::of_all(&findings, stream.sources, &stream.mask));
    if stream.fixture.is_broken {
        return Ok(Status::Failed);
    }
    let cases = draft(
        &stream.end.state(),
        &stream.delivery.applied.to_vec(),
        &stream.mask,
    );
    let spec = format!(
        "fixture {}\n\n{}{cases}",
        parts.join(", "),
        rejections(&findings)
    );
    arguments
        .output
        .map_or_else(|| output::print(&spec), |path| files::write(&path, &spec))?;
    Ok(status)
}

/// How a spec in `folder` names each file of the job. The first also names the conversation.
fn fixture_literals(job: &Job, folder: &Path) -> Vec<String> {
    let mut names: Vec<_> = job
        .fixture_paths()
        .map(|path| files::relative(path, folder))
        .collect();
    if let (Some(first), Some(conversation)) = (names.first_mut(), job.conversation()) {
        *first += &format!("#{conversation}");
    }
    names.iter().map(|name| literal(name)).collect()
}

/// The draft says what the fixture does, its faults included.
fn rejections(findings: &[Finding]) -> String {
    let rules: indexmap::IndexSet<_> = findings
        .iter()
        .filter(|it| it.is_error() && it.rule.can_be_waived())
        .map(|it| it.rule.name())
        .collect();
    let lines: String = rules
        .into_iter()
        .map(|rule| format!("reject {rule}\n"))
        .collect();
    if lines.is_empty() {
        lines
    } else {
        format!("# The stream has these faults. Remove each line once it is fixed.\n{lines}\n")
    }
}
