//! The folder of snapshots: which files a suite has used, and which are left over.

use std::{
    fs,
    path::{self, Path, PathBuf},
    sync::{Mutex, MutexGuard, PoisonError},
};

use foldhash::{HashMap, HashSet};

use super::{SnapshotFile, file, name, read};
use crate::runner::work::{discover::compile_file, job::Spec};
use crate::{
    finding::{Finding, Rule},
    runner::{
        check::stream::Loaded,
        work::{
            files::{self, folder_of, name_of, tidy_path},
            job::{Content, Job},
        },
    },
    spec::PACKAGE_PREFIX,
    text::{count, digest},
};

/// One suite's use of a folder of snapshots. Its workers share it.
pub(crate) struct Snapshots {
    folder: PathBuf,
    /// The folder above, where the paths of fixtures start.
    base: PathBuf,
    pub(super) is_updating: bool,
    seen: Mutex<Seen>,
}

/// What the suite has come across so far.
#[derive(Default)]
struct Seen {
    /// The files that belong to a conversation.
    owned: HashSet<PathBuf>,
    /// The fixtures of which every conversation was read.
    read_whole: HashSet<Vec<String>>,
    /// The names of all the fixtures of the target's package, if they were asked for.
    package_fixtures: Option<HashSet<String>>,
    /// A digest of each text that an update has given a file.
    saved: HashMap<PathBuf, String>,
    changed: usize,
    has_left_out_a_stream: bool,
}

impl Snapshots {
    /// For a suite that holds the target against the files.
    pub(crate) fn to_check(folder: &Path) -> Self {
        let whole = tidy_path(&path::absolute(folder).unwrap_or_else(|_| folder.into()));
        Self {
            folder: tidy_path(folder),
            base: folder_of(&whole).into(),
            is_updating: false,
            seen: Mutex::default(),
        }
    }

    /// For a suite that writes them.
    pub(crate) fn to_update(folder: &Path) -> Self {
        Self {
            is_updating: true,
            ..Self::to_check(folder)
        }
    }

    /// The file of a conversation. There is none for stdin, a pipe or a live agent, which may say
    /// something else each time.
    pub(crate) fn file_of(&self, job: &Job, loaded: &Loaded) -> Option<SnapshotFile<'_>> {
        let is_in_files =
            matches!(job.content, Content::Files | Content::Scenario(_)) && job.is_in_plain_files();
        let mut seen = self.seen();
        if !is_in_files && !job.is_of_package() {
            seen.has_left_out_a_stream |= !matches!(job.content, Content::Text(_));
            return None;
        }
        let fixtures = job.fixture_paths();
        let mut fixtures: Vec<_> = fixtures.map(|it| files::relative(it, &self.base)).collect();
        if let Some(scenario) = job.scenario() {
            fixtures[0] += &format!("#{}", scenario.name);
        }
        let number = loaded.number.or(job.parts[0].number);
        let path = self.folder.join(name::file_for(&fixtures, number));
        seen.owned.insert(path.clone());
        if is_in_files && job.conversation().is_none() {
            seen.read_whole.insert(fixtures.clone());
        }
        Some(SnapshotFile {
            snapshots: self,
            path,
            fixtures,
        })
    }

    /// Tells it of every fixture that the package has, so that it knows which are gone.
    pub(crate) fn know_package(&self, jobs: &[Job]) {
        let names = jobs.iter().map(|job| name_of(job.path()));
        self.seen().package_fixtures = Some(names.collect());
    }

    /// Once every job has run: removes the snapshots whose conversation is gone, if this is an
    /// update. Otherwise it gives a warning for each.
    pub(crate) fn close(&self, remarks: &mut Vec<String>) -> Result<Vec<Finding>, Box<Finding>> {
        let seen = self.seen();
        if seen.has_left_out_a_stream {
            remarks.push(
                "stdin, a pipe, a live agent and a built-in fixture have no snapshots".into(),
            );
        }
        let mut stale = Vec::new();
        find_snapshots(&self.folder, &mut stale);
        stale.retain(|path| !seen.owned.contains(path) && self.is_stale(path, &seen));
        stale.sort();
        if !self.is_updating {
            return Ok(stale.iter().map(|path| stale_warning(path)).collect());
        }
        for path in &stale {
            fs::remove_file(path).map_err(|error| {
                let message = format!("cannot remove `{}`: {error}", name_of(path));
                Finding::error(Rule::UnwritableFile, message)
            })?;
        }
        remarks.push(format!(
            "{} written, {} unchanged, {} removed",
            count(seen.changed, "snapshot"),
            seen.saved.len() - seen.changed,
            stale.len()
        ));
        Ok(Vec::new())
    }

    /// Writes a file once, however many specs share its fixture, and only if it changes.
    pub(super) fn save(&self, path: &Path, text: &str) -> Result<(), Box<Finding>> {
        let earlier = self.seen().saved.insert(path.into(), digest(text));
        match earlier {
            Some(earlier) if earlier == digest(text) => Ok(()),
            Some(_) => {
                let message = format!(
                    "two runs of one fixture differ, so `{}` cannot hold",
                    name_of(path)
                );
                let help = "The target's state or view depends on the clock, on chance or on an earlier fixture.";
                Err(Box::new(
                    Finding::error(Rule::InvalidSnapshot, message).help(help.to_owned()),
                ))
            }
            None if read(path).is_ok_and(|old| old.lines().eq(text.lines())) => Ok(()),
            None => {
                files::write(path, text)?;
                self.seen().changed += 1;
                Ok(())
            }
        }
    }

    /// A run may be of a few fixtures only, so it is not enough that no job has used the file.
    fn is_stale(&self, path: &Path, seen: &Seen) -> bool {
        let Some(fixtures) = read(path).ok().and_then(|text| file::fixtures_in(&text)) else {
            return false;
        };
        // One that is not where this suite would put it belongs to a folder of snapshots inside this one.
        let is_own = !fixtures.is_empty()
            && self.folder.join(name::file_for(&fixtures, None)).parent() == path.parent();
        let is_gone = |fixture: &String| {
            if fixture.starts_with(PACKAGE_PREFIX) {
                let listed = seen.package_fixtures.as_ref();
                listed.is_some_and(|names| !names.contains(fixture))
            } else if let Some((stem, name)) = fixture.split_once(".aui#") {
                let spec = self.base.join(format!("{stem}.aui"));
                let has_lost_it = |it: Spec| {
                    !it.compiled.has_errors()
                        && it.compiled.plan.scenarios.iter().all(|it| it.name != name)
                };
                !spec.exists() || compile_file(&spec).is_ok_and(has_lost_it)
            } else {
                !self.base.join(fixture).exists()
            }
        };
        is_own && (seen.read_whole.contains(&fixtures) || fixtures.iter().any(is_gone))
    }

    fn seen(&self) -> MutexGuard<'_, Seen> {
        self.seen.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Links are not followed: what they lead to is not this folder's to remove.
fn find_snapshots(folder: &Path, found: &mut Vec<PathBuf>) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let path = entry.path();
        let has_extension = path.extension().is_some_and(|it| it == name::EXTENSION);
        match entry.file_type() {
            Ok(kind) if kind.is_dir() => find_snapshots(&path, found),
            Ok(kind) if kind.is_file() && has_extension => found.push(path),
            _ => {}
        }
    }
}

fn stale_warning(path: &Path) -> Finding {
    let message = format!(
        "the conversation of the snapshot `{}` is gone",
        name_of(path)
    );
    Finding::warning(Rule::InvalidSnapshot, message)
        .help("Run with `--update-snapshots`, which removes it.".to_owned())
}
