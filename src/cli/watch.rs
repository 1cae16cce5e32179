//! `auic check --watch`.

use std::{
    collections::BTreeSet,
    io::IsTerminal,
    path::{Path, PathBuf},
    sync::mpsc,
    time::Duration,
};

use notify_debouncer_mini::{
    DebouncedEventBatch, new_debouncer,
    notify::{RecursiveMode, Watcher},
};

use super::{
    Outcome, Refusal,
    check::files_read_by,
    output,
    settings::{Settings, invalid},
};
use crate::{
    runner::{
        self, Options,
        files::{folder_of, real},
    },
    spec::Fixtures,
    target::Choice,
};

/// A file with one of these may be a new spec or fixture.
const EXTENSIONS: [&str; 5] = ["aui", "json", "jsonl", "ndjson", "sse"];
/// Where a web app keeps its code. The whole project would include what its server writes.
const APP_FOLDERS: [&str; 5] = ["src", "app", "pages", "components", "lib"];
const APP_EXTENSIONS: [&str; 9] = [
    "js", "jsx", "mjs", "ts", "tsx", "vue", "svelte", "html", "css",
];
const CLEAR_SCREEN: &str = "\x1b[2J\x1b[H";

/// Settings are read anew each time. It ends only with an error, or with Ctrl-C.
pub(super) fn repeat(
    resolve: impl Fn() -> Result<(Settings, Options), Refusal>,
    check: impl Fn(&Settings, &Options) -> Outcome,
) -> Outcome {
    let (sender, changes) = mpsc::channel();
    let mut debouncer = new_debouncer(Duration::from_millis(100), sender)
        .map_err(|error| invalid(format!("cannot watch: {error}")))?;
    // While the settings are broken, the paths of the last good ones stay watched.
    let mut watched = WatchedPaths::default();
    let mut target_files = BTreeSet::new();
    loop {
        if std::io::stdout().is_terminal() {
            output::print(CLEAR_SCREEN)?;
        }
        let outcome = match resolve() {
            Ok((settings, options)) => {
                watched = WatchedPaths::of(&settings, &options);
                watched.register(debouncer.watcher());
                let outcome = check(&settings, &options);
                // A load that fails or hangs names only some of the files, so the earlier ones stay.
                target_files.extend(options.target.loaded_files().iter().map(|file| real(file)));
                watched.inputs.extend(target_files.iter().cloned());
                watched.register(debouncer.watcher());
                outcome
            }
            Err(refusal) => Err(refusal),
        };
        if let Err(Refusal(problem)) = outcome {
            output::show([&*problem]);
        }
        output::tell("Watching for changes.\n");
        if !changes
            .iter()
            .flatten()
            .any(|batch| watched.calls_for_a_run(&batch))
        {
            return Err(invalid("the watcher has stopped").into());
        }
    }
}

/// The real paths that bear on a run.
#[derive(Default)]
struct WatchedPaths {
    /// The files that it reads, or would read if they were there.
    inputs: BTreeSet<PathBuf>,
    /// The folders that it searches, at any depth.
    trees: BTreeSet<PathBuf>,
    /// The trees that hold the code of a page.
    app: Vec<PathBuf>,
    /// The files that it writes, which must not start another run.
    reports: Vec<PathBuf>,
}

impl WatchedPaths {
    fn of(settings: &Settings, options: &Options) -> Self {
        let mut inputs = files_of_jobs(settings, options);
        inputs.push(settings.config_path());
        if let Some(baseline) = &settings.baseline {
            inputs.push(baseline.clone());
        }
        let mut trees = BTreeSet::new();
        for path in &settings.paths {
            if path.is_dir() {
                trees.insert(real(path));
            } else {
                inputs.push(path.clone());
            }
        }
        let (specs, _) = runner::specs_in(&settings.paths);
        trees.extend(specs.iter().filter_map(|spec| folder_searched_by(spec)));
        let mut app = Vec::new();
        if let Choice::Page(page) = &options.target {
            inputs.extend(page.storage.clone());
            app.extend(APP_FOLDERS.map(|name| real(&page.folder.join(name))));
            trees.extend(app.clone());
        }
        Self {
            app,
            inputs: inputs.iter().map(|path| real(path)).collect(),
            trees,
            reports: settings
                .report
                .iter()
                .map(|report| real(&report.path))
                .collect(),
        }
    }

    /// Editors save by renaming, so folders are watched, not files. One that cannot be watched is passed over.
    fn register(&self, watcher: &mut dyn Watcher) {
        // The folder above a tree is watched too, since the tree may be made anew.
        let mut parents = BTreeSet::new();
        for path in self.inputs.iter().chain(&self.trees) {
            if let Some(parent) = path.ancestors().skip(1).find(|folder| folder.is_dir())
                && !self.is_in_tree(parent)
            {
                parents.insert(parent);
            }
        }
        for parent in parents {
            let _ = watcher.watch(parent, RecursiveMode::NonRecursive);
        }
        for tree in &self.trees {
            let _ = watcher.watch(tree, RecursiveMode::Recursive);
        }
    }

    fn calls_for_a_run(&self, batch: &DebouncedEventBatch) -> bool {
        match batch {
            DebouncedEventBatch::Events(events) => {
                events.iter().any(|event| self.matters(&event.path))
            }
            _ => true,
        }
    }

    fn matters(&self, changed: &Path) -> bool {
        if self.reports.iter().any(|report| report == changed) {
            return false;
        }
        let extension = changed.extension().unwrap_or_default();
        let is_one_of = |extensions: &[&str]| extensions.iter().any(|it| extension == *it);
        let is_in_app = self.app.iter().any(|folder| changed.starts_with(folder));
        let holds_an_input = self.inputs.iter().any(|input| input.starts_with(changed));
        is_one_of(&EXTENSIONS)
            || (is_in_app && is_one_of(&APP_EXTENSIONS))
            || holds_an_input
            || (self.is_in_tree(changed) && may_be_visible_folder(changed))
    }

    fn is_in_tree(&self, path: &Path) -> bool {
        self.trees.iter().any(|tree| path.starts_with(tree))
    }
}

/// The specs and fixtures that a run reads, and the specs that it stumbles over.
fn files_of_jobs(settings: &Settings, options: &Options) -> Vec<PathBuf> {
    let (jobs, problems) = runner::find_jobs(&settings.paths, options);
    let mut files: Vec<_> = jobs
        .iter()
        .flat_map(files_read_by)
        .map(PathBuf::from)
        .collect();
    for excerpt in problems.iter().flat_map(|problem| &problem.excerpts) {
        let spec = PathBuf::from(&excerpt.file);
        // A missing fixture would appear beside its spec, or under any name in the usual folder.
        files.push(folder_of(&spec).join("../fixtures/any"));
        files.push(spec);
    }
    files
}

/// The folder that a spec's `fixture each` pattern names before its first wildcard.
fn folder_searched_by(spec: &Path) -> Option<PathBuf> {
    if !runner::is_spec(spec) {
        return None;
    }
    let plan = runner::compile_file(spec).ok()?.compiled.plan;
    let Some(Fixtures::Each(folder, pattern, _)) = plan.fixtures else {
        return None;
    };
    let (literal, _) = pattern.split_once(['*', '?', '['])?;
    let (subfolder, _) = literal.rsplit_once('/').unwrap_or_default();
    Some(real(&folder.join(subfolder).join(".")))
}

/// Of what has been removed, only the name is left to judge by.
fn may_be_visible_folder(path: &Path) -> bool {
    let is_hidden = path
        .file_name()
        .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    !is_hidden && (path.is_dir() || (path.extension().is_none() && !path.exists()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_change_that_could_alter_the_run_matters() {
        let watched = WatchedPaths {
            inputs: ["app/logs/a.log".into()].into(),
            trees: ["app/specs".into()].into(),
            app: vec!["app/src".into()],
            reports: vec!["app/specs/report.json".into()],
        };
        let cases = [
            ("app/specs/new.aui", true),
            ("app/specs/removed", true),
            ("app/logs/a.log", true),
            ("app/logs", true),
            ("app/src/chat/Box.tsx", true),
            ("app/bundle.js", false),
            ("app/logs/b.log", false),
            ("app/specs/report.json", false),
            ("app/specs/notes.md", false),
            ("app/specs/.hidden", false),
            ("app/removed", false),
        ];
        for (path, matters) in cases {
            assert_eq!(watched.matters(Path::new(path)), matters, "{path}");
        }
    }
}
