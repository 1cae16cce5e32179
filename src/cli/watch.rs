//! `check --watch`.

use std::{
    collections::BTreeSet,
    io::IsTerminal,
    path::{Path, PathBuf},
    sync::mpsc,
    time::Duration,
};

use notify_debouncer_mini::{DebouncedEventBatch, new_debouncer, notify::RecursiveMode};

use super::{
    Outcome, Refusal, config, output,
    settings::{Settings, invalid},
};
use crate::{
    runner::{
        self, Options,
        files::{folder_of, real},
    },
    spec::Fixtures,
};

const EXTENSIONS: [&str; 5] = ["aui", "json", "jsonl", "ndjson", "sse"];

/// Settings are read anew each time. It ends only with an error, or with Ctrl-C.
pub(super) fn repeat(
    resolve: impl Fn() -> Result<(Settings, Options), Refusal>,
    check: impl Fn(&Settings, &Options) -> Outcome,
) -> Outcome {
    let (sender, changes) = mpsc::channel();
    let mut watcher = new_debouncer(Duration::from_millis(100), sender)
        .map_err(|error| invalid(format!("cannot watch: {error}")))?;
    let (mut inputs, mut outputs, mut trees) = (BTreeSet::new(), Vec::new(), Vec::new());
    loop {
        if std::io::stdout().is_terminal() {
            output::print("\x1b[2J\x1b[H")?;
        }
        let outcome = resolve().and_then(|(settings, options)| {
            let patterns;
            (inputs, patterns) = inputs_of(&settings, &options);
            outputs = settings
                .report
                .iter()
                .map(|report| real(&report.path))
                .collect();
            let roots = settings
                .paths
                .iter()
                .filter(|path| path.is_dir())
                .map(|path| real(path));
            let deep: Vec<_> = roots.chain(patterns).collect();
            // Editors save by renaming, so folders are watched, not files. A folder may have been made anew.
            let folders = inputs
                .iter()
                .chain(&deep)
                .filter_map(|path| path.ancestors().skip(1).find(|it| it.is_dir()));
            let shallow: BTreeSet<_> = folders
                .filter(|it| !deep.iter().any(|root| it.starts_with(root)))
                .collect();
            let mut watch = |folder: &Path, mode| drop(watcher.watcher().watch(folder, mode));
            shallow
                .into_iter()
                .for_each(|folder| watch(folder, RecursiveMode::NonRecursive));
            deep.iter()
                .for_each(|folder| watch(folder, RecursiveMode::Recursive));
            trees = deep;
            check(&settings, &options)
        });
        outcome
            .err()
            .into_iter()
            .for_each(|Refusal(problem)| output::show([&*problem]));
        output::tell("Watching for changes.\n");
        let matters = |path: &PathBuf| {
            let is_usual = path
                .extension()
                .is_some_and(|extension| EXTENSIONS.iter().any(|usual| extension == *usual));
            let is_hidden = path
                .file_name()
                .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
            let may_be_folder = path.is_dir() || (path.extension().is_none() && !path.exists());
            let is_in_tree =
                may_be_folder && !is_hidden && trees.iter().any(|root| path.starts_with(root));
            !outputs.contains(path)
                && (is_usual || is_in_tree || inputs.iter().any(|input| input.starts_with(path)))
        };
        let calls_for_a_run = |batch| match batch {
            DebouncedEventBatch::Events(events) => {
                events.iter().any(|change| matters(&change.path))
            }
            _ => true,
        };
        if !changes.iter().flatten().any(calls_for_a_run) {
            return Err(invalid("the watcher has stopped").into());
        }
    }
}

/// The files that a run reads, and the folders that its `fixture each` patterns search.
fn inputs_of(settings: &Settings, options: &Options) -> (BTreeSet<PathBuf>, BTreeSet<PathBuf>) {
    let (jobs, problems) = runner::find_jobs(&settings.paths, options);
    let fixtures = jobs
        .iter()
        .flat_map(|job| &job.parts)
        .map(|(path, _)| path.clone());
    let specs = jobs
        .iter()
        .flat_map(|job| job.spec_sources())
        .map(|source| PathBuf::from(&source.name));
    let broken = problems
        .iter()
        .flat_map(|problem| &problem.excerpts)
        .map(|excerpt| PathBuf::from(&excerpt.file));
    // A missing fixture would appear beside its spec, or in the usual folder.
    let awaited = broken.flat_map(|spec| [folder_of(&spec).join("../fixtures/any"), spec]);
    let named = settings
        .paths
        .iter()
        .filter(|path| !path.is_dir())
        .chain(&settings.baseline)
        .cloned();
    let files = fixtures
        .chain(specs)
        .chain(awaited)
        .chain(named)
        .chain([settings.folders.1.join(config::FILE_NAME)]);
    let searched = runner::specs_in(&settings.paths)
        .0
        .into_iter()
        .filter(|path| runner::is_spec(path))
        .filter_map(
            |path| match runner::compile_file(&path).ok()?.compiled.plan.fixtures {
                Some(Fixtures::Each(folder, pattern, _)) => {
                    let fixed = pattern[..pattern.find(['*', '?', '['])?]
                        .rsplit_once('/')
                        .map_or("", |(fixed, _)| fixed);
                    Some(folder.join(fixed).join("."))
                }
                _ => None,
            },
        );
    (
        files.map(|path| real(&path)).collect(),
        searched.map(|folder| real(&folder)).collect(),
    )
}
