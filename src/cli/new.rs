use std::path::{Path, PathBuf};

use super::{
    Outcome, Refusal, config, input, output,
    settings::{Settings, invalid},
};
use crate::{
    diagnostic::Diagnostic,
    finding::{Finding, Severity},
    runner::{Job, Loaded, Options, Status, draft, expectations, files, is_spec, waivers},
    spec::literal,
};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A fixture or stream, or the consecutive parts of one; or `package:ID`
    #[arg(required = true, value_name = "FIXTURE")]
    files: Vec<PathBuf>,

    /// Where to write the spec [default: stdout]
    #[arg(short, long, value_name = "SPEC")]
    output: Option<PathBuf>,

    /// Write the conversation into the spec, as a scenario
    #[arg(long)]
    scenario: bool,

    /// Whose package has `package:ID`: node:DIR, or a name from auic.toml
    #[arg(long)]
    target: Option<String>,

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
    if !arguments.scenario && arguments.files.iter().any(|path| path == "-") {
        let finding = invalid("a spec needs its fixture in a file; save the stream first");
        return Err(Box::new(
            finding.help("Or write the stream into the spec, with `--scenario`.".to_owned()),
        )
        .into());
    }
    if Job::named_by(&arguments.files).fixture_paths().any(is_spec) {
        return Err(invalid("a spec is drafted from a stream, and not from another spec").into());
    }
    let options = arguments.options()?;
    let job = input::job(&arguments.files, &options)?;
    let loaded = Loaded::of_job(&job, None)?;
    let (stream, mut findings) = loaded.validate(&options.harmless);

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
    let spec = if arguments.scenario {
        draft::scenario(&stream, &options.harmless)?
    } else {
        let folder = arguments
            .output
            .as_deref()
            .map_or(Path::new("."), files::folder_of);
        let parts = fixture_literals(&job, folder).join(", ");
        format!(
            "fixture {parts}\n\n{}",
            draft::assertions(&stream, &findings)
        )
    };
    arguments
        .output
        .map_or_else(|| output::print(&spec), |path| files::write(&path, &spec))?;
    Ok(status)
}

impl Arguments {
    /// Only a package's fixture needs a target, so a wrong setting stops no other draft.
    fn options(&self) -> Result<Options, Refusal> {
        if !Job::named_by(&self.files).is_of_package() {
            return Ok(Options {
                harmless: config::harmless(),
                ..Options::default()
            });
        }
        let settings = Settings {
            target: self.target.clone(),
            ..Settings::default()
        };
        Ok(settings.with_config()?.options()?)
    }
}

/// How a spec in `folder` names each file of the job. The first also names the conversation.
fn fixture_literals(job: &Job, folder: &Path) -> Vec<String> {
    if job.is_of_package() {
        return vec![literal(&files::name_of(job.path()))];
    }
    let mut names: Vec<_> = job
        .fixture_paths()
        .map(|path| files::relative(path, folder))
        .collect();
    if let (Some(first), Some(conversation)) = (names.first_mut(), job.conversation()) {
        *first += &format!("#{conversation}");
    }
    names.iter().map(|name| literal(name)).collect()
}
