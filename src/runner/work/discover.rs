//! Finding specs, and the fixtures that they run on.

use std::{
    fs::{self, DirEntry},
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    files::{self, folder_of, name_of, tidy_path},
    job::{Content, FixtureFile, Job, Spec},
};
use crate::{
    finding::{Finding, Rule},
    spec::{self, Fixtures},
    text::code_list,
};

const USUAL_EXTENSIONS: [&str; 4] = ["json", "jsonl", "ndjson", "sse"];
/// What may lie beside a spec under its name, and is no stream.
const OTHER_EXTENSIONS: [&str; 7] = ["aui", "md", "html", "png", "snap", "bak", "orig"];

pub(crate) fn is_spec(path: &Path) -> bool {
    has_extension(path, "aui")
}

/// The files that the paths name, and the specs in the folders among them, in path order.
/// With them comes a finding for each folder that cannot be read.
pub(crate) fn spec_files(paths: &[PathBuf]) -> (Vec<PathBuf>, Vec<Finding>) {
    let mut search = SpecSearch::default();
    for path in paths {
        if path.is_dir() {
            search.visit(path);
        } else {
            search.found.push(tidy_path(path));
        }
    }
    search.found.sort();
    search.found.dedup();
    (search.found, search.problems)
}

/// Fails only if the file cannot be read. What is wrong with its text is in the `Spec`.
pub(crate) fn compile_file(path: &Path) -> Result<Spec, Box<Finding>> {
    Ok(Spec {
        path: path.into(),
        compiled: spec::compile(path, files::read_text(path)?, &files::read_text, tidy_path),
    })
}

impl Spec {
    /// One job, or one for each scenario or for each match of `fixture each`.
    pub(crate) fn jobs(self: &Arc<Self>) -> Result<Vec<Job>, Box<Finding>> {
        let job = |parts| Job {
            spec: Some(self.clone()),
            parts,
            ..Job::bare([])
        };
        let scenarios = &self.compiled.plan.scenarios;
        if !scenarios.is_empty() {
            let part = FixtureFile::new(self.path.clone(), None);
            let jobs = scenarios.iter().map(|scenario| Job {
                content: Content::Scenario(scenario.clone()),
                ..job(vec![part.clone()])
            });
            return Ok(jobs.collect());
        }
        match &self.compiled.plan.fixtures {
            Some(Fixtures::Parts(parts)) => {
                let parts = parts
                    .iter()
                    .map(|(path, span)| FixtureFile::new(path.clone(), Some(*span)));
                Ok(vec![job(parts.collect())])
            }
            Some(Fixtures::Package { file, span, .. }) if file.is_file() => {
                Ok(vec![job(vec![FixtureFile::new(file.clone(), Some(*span))])])
            }
            Some(Fixtures::Package { id, span, .. }) => Ok(vec![Job {
                content: Content::InPackage(Some(*span)),
                ..job(vec![FixtureFile::in_package(id)])
            }]),
            Some(Fixtures::Each(folder, pattern, span)) => {
                let paths = matching(folder, pattern).map_err(|why| {
                    Finding::error(Rule::UnreadableFile, why).at(*span, "this pattern")
                })?;
                let jobs = paths.into_iter().enumerate().map(|(number, path)| Job {
                    follows_another: number > 0,
                    ..job(vec![FixtureFile::new(path, Some(*span))])
                });
                Ok(jobs.collect())
            }
            None => {
                let path = default_fixture(&self.path).map_err(|why| {
                    Finding::error(Rule::UnreadableFile, why)
                        .at(
                            self.compiled.sources[0].span(0..0),
                            "no `fixture` statement",
                        )
                        .help("Name the file: `fixture \"path/to/stream.json\"`. Or write the conversation in a `scenario`.".to_owned())
                })?;
                Ok(vec![job(vec![FixtureFile::new(path, None)])])
            }
        }
    }
}

/// A walk through folders that gathers specs.
#[derive(Default)]
struct SpecSearch {
    found: Vec<PathBuf>,
    problems: Vec<Finding>,
    /// The real paths of the folders that the walk is now inside.
    ancestors: Vec<PathBuf>,
}

impl SpecSearch {
    fn visit(&mut self, folder: &Path) {
        if let Err(error) = self.try_visit(folder) {
            self.problems.push(*files::unreadable(folder, &error));
        }
    }

    fn try_visit(&mut self, folder: &Path) -> io::Result<()> {
        let real = folder.canonicalize()?;
        let entries = fs::read_dir(folder)?;
        // A link may lead back to a folder above it.
        if self.ancestors.contains(&real) {
            return Ok(());
        }
        self.ancestors.push(real);
        for entry in entries.flatten() {
            let name = entry.file_name();
            if name.as_encoded_bytes().starts_with(b".") || name == "node_modules" {
                continue;
            }
            let path = entry.path();
            if is_folder(&entry) {
                self.visit(&path);
            } else if is_spec(&path) {
                self.found.push(tidy_path(&path));
            }
        }
        self.ancestors.pop();
        Ok(())
    }
}

/// The listing tells the type of an entry, so only a link costs another look at the disk.
fn is_folder(entry: &DirEntry) -> bool {
    entry
        .file_type()
        .is_ok_and(|kind| kind.is_dir() || (kind.is_symlink() && entry.path().is_dir()))
}

/// The fixtures that a `fixture each` pattern matches, in path order, or why there are none.
fn matching(folder: &Path, pattern: &str) -> Result<Vec<PathBuf>, String> {
    let literal_folder = glob::Pattern::escape(&folder.to_string_lossy());
    let whole = tidy_path(&Path::new(&literal_folder).join(pattern));
    let options = glob::MatchOptions {
        require_literal_leading_dot: true,
        ..glob::MatchOptions::new()
    };
    let matches = glob::glob_with(&whole.to_string_lossy(), options)
        .map_err(|error| format!("invalid pattern: {}", error.msg))?;
    let mut paths = Vec::new();
    for path in matches {
        let path = path.map_err(|error| error.to_string())?;
        if !path.is_dir() && !is_spec(&path) {
            paths.push(path);
        }
    }
    if paths.is_empty() {
        let shown = name_of(&tidy_path(&folder.join(pattern)));
        return Err(format!("no file matches `{shown}`"));
    }
    paths.sort();
    Ok(paths)
}

/// The one file with the spec's name, beside it or else in `../fixtures`, or why there is not one.
fn default_fixture(spec: &Path) -> Result<PathBuf, String> {
    let usual_folder = folder_of(spec).join("../fixtures");
    let mut found = namesakes(spec, folder_of(spec));
    if found.is_empty() {
        found = namesakes(spec, &usual_folder);
    }
    let mut found: Vec<_> = found.iter().map(|path| tidy_path(path)).collect();
    found.sort();
    match &found[..] {
        [only] => Ok(only.clone()),
        [] => Err(format!(
            "there is no fixture named `{}` beside the spec or in `{}/`",
            spec.file_stem().unwrap_or_default().display(),
            name_of(&tidy_path(&usual_folder))
        )),
        several => {
            let names = several.iter().map(|path| name_of(path));
            Err(format!("the fixture could be {}", code_list(names, "or")))
        }
    }
}

/// The files in a folder that have the spec's name and may be streams. A usual extension wins over any other.
fn namesakes(spec: &Path, folder: &Path) -> Vec<PathBuf> {
    let namesake = folder.join(spec.file_name().unwrap_or_default());
    let usual: Vec<_> = USUAL_EXTENSIONS
        .iter()
        .map(|extension| namesake.with_extension(extension))
        .filter(|path| path.is_file())
        .collect();
    if !usual.is_empty() {
        return usual;
    }
    let Ok(entries) = fs::read_dir(folder) else {
        return Vec::new();
    };
    let may_be_stream = |path: &Path| {
        !OTHER_EXTENSIONS
            .iter()
            .any(|other| has_extension(path, other))
    };
    entries
        .flatten()
        .map(|entry| entry.path())
        .filter(|path| {
            path.file_stem() == spec.file_stem() && may_be_stream(path) && path.is_file()
        })
        .collect()
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs `find` on a folder with these files. Paths in `expected` start at that folder.
    #[track_caller]
    fn check(names: &[&str], find: impl Fn(&Path) -> Result<Vec<PathBuf>, String>, expected: &str) {
        let folder = files::folder_with(names);
        let found = match find(folder.path()) {
            Ok(paths) => paths.iter().map(|path| name_of(path) + " ").collect(),
            Err(why) => why,
        };
        let root = name_of(folder.path()) + "/";
        assert_eq!(found.replace(&root, "").trim_end(), expected);
    }

    #[test]
    fn a_folder_gives_its_specs_in_order_but_none_that_are_hidden_or_installed() {
        check(
            &[
                "z.aui",
                "a/b.AUI",
                "a/b.json",
                ".git/c.aui",
                ".d.aui",
                "node_modules/e.aui",
            ],
            |root| Ok(spec_files(&[root.into(), root.join("z.aui")]).0),
            "a/b.AUI z.aui",
        );
    }

    #[test]
    #[cfg(unix)]
    fn a_link_back_to_a_folder_above_is_not_followed() {
        let find = |root: &Path| {
            std::os::unix::fs::symlink(root, root.join("a/up")).unwrap();
            Ok(spec_files(&[root.into()]).0)
        };
        check(&["a/b.aui"], find, "a/b.aui");
    }

    #[test]
    fn a_pattern_matches_only_visible_files_that_are_no_specs() {
        let names = [
            "[x]/b.sse",
            "[x]/a.json",
            "[x]/a.aui",
            "[x]/.c.json",
            "[x]/d/e.json",
        ];
        let cases = [
            ("*", "[x]/a.json [x]/b.sse"),
            ("**/*.json", "[x]/a.json [x]/d/e.json"),
            ("*.aui", "no file matches `[x]/*.aui`"),
        ];
        for (pattern, expected) in cases {
            check(
                &names,
                |root| matching(&root.join("[x]"), pattern),
                expected,
            );
        }
    }

    #[test]
    fn the_default_fixture_is_the_nearest_namesake() {
        let cases = [
            (["specs/a.md", "fixtures/a.json"], "fixtures/a.json"),
            (["specs/a.log", "fixtures/a.json"], "specs/a.log"),
            (["specs/a.log", "specs/a.sse"], "specs/a.sse"),
            (
                ["specs/a.sse", "specs/a.json"],
                "the fixture could be `specs/a.json` or `specs/a.sse`",
            ),
            (
                ["specs/b.json", "a.json"],
                "there is no fixture named `a` beside the spec or in `fixtures/`",
            ),
        ];
        let find = |root: &Path| Ok(vec![default_fixture(&root.join("specs/a.aui"))?]);
        for (names, expected) in cases {
            check(&names, find, expected);
        }
    }
}
