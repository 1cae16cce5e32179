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
use crate::runner::{self, Options, files::folder_of};

const EXTENSIONS: [&str; 5] = ["aui", "json", "jsonl", "ndjson", "sse"];

/// Settings are read anew each time. It ends only with an error, or with Ctrl-C.
pub fn repeat(
    resolve: impl Fn() -> Result<(Settings, Options), Refusal>,
    check: impl Fn(&Settings, &Options) -> Outcome,
) -> Outcome {
    let (sender, changes) = mpsc::channel();
    let mut watcher =
        new_debouncer(Duration::from_millis(100), sender).map_err(|error| invalid(format!("cannot watch: {error}")))?;
    let (mut inputs, mut outputs) = (BTreeSet::new(), Vec::new());
    let mut watched = BTreeSet::new();
    loop {
        if std::io::stdout().is_terminal() {
            output::print("\x1b[2J\x1b[H")?;
        }
        let outcome = resolve().and_then(|(settings, options)| {
            inputs = inputs_of(&settings, &options);
            outputs = settings.report.iter().map(|report| real(&report.path)).collect();
            let roots = settings.paths.iter().filter(|path| path.is_dir()).map(|path| (real(path), true));
            // Editors save by renaming, so folders are watched, not files.
            for (folder, is_deep) in roots.chain(inputs.iter().map(|file| (folder_of(file).into(), false))) {
                let is_covered = watched.contains(&(folder.clone(), is_deep))
                    || watched.iter().any(|(root, deep): &(PathBuf, _)| *deep && folder.starts_with(root));
                let mode = if is_deep { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };
                if !is_covered && watcher.watcher().watch(&folder, mode).is_ok() {
                    watched.insert((folder, is_deep));
                }
            }
            check(&settings, &options)
        });
        outcome.err().into_iter().for_each(|Refusal(problem)| output::show([&*problem]));
        output::tell("Watching for changes.\n");
        let matters = |path: &PathBuf| {
            let is_usual = path.extension().is_some_and(|extension| EXTENSIONS.iter().any(|usual| extension == *usual));
            !outputs.contains(path) && (is_usual || inputs.contains(path))
        };
        let calls_for_a_run = |batch| match batch {
            DebouncedEventBatch::Events(events) => events.iter().any(|change| matters(&change.path)),
            _ => true,
        };
        if !changes.iter().flatten().any(calls_for_a_run) {
            return Err(invalid("the watcher has stopped").into());
        }
    }
}

fn inputs_of(settings: &Settings, options: &Options) -> BTreeSet<PathBuf> {
    let (jobs, problems) = runner::find_jobs(&settings.paths, options);
    let fixtures = jobs.iter().flat_map(|job| &job.parts).map(|(path, _)| path.clone());
    let specs = jobs.iter().flat_map(|job| job.spec_sources()).map(|source| PathBuf::from(&source.name));
    let broken = problems.iter().flat_map(|problem| &problem.excerpts).map(|excerpt| PathBuf::from(&excerpt.file));
    // A missing fixture would appear beside its spec, or in the usual folder.
    let awaited = broken.flat_map(|spec| [folder_of(&spec).join("../fixtures/any"), spec]);
    let named = settings.paths.iter().filter(|path| !path.is_dir()).chain(&settings.baseline).cloned();
    fixtures
        .chain(specs)
        .chain(awaited)
        .chain(named)
        .chain([settings.folders.1.join(config::FILE_NAME)])
        .map(|path| real(&path))
        .collect()
}

/// The path as the watcher reports it. The file need not exist.
fn real(path: &Path) -> PathBuf {
    let in_real_folder = || Some(folder_of(path).canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(in_real_folder).or_else(|| std::path::absolute(path).ok()).unwrap_or(path.into())
}
