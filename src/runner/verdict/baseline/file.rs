//! Reading, writing and locking the file.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io,
    path::Path,
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::json;

use super::{
    entry::Entry,
    first_version,
    name::{JobName, RunName},
};
use crate::{
    finding::{Finding, Rule},
    runner::work::files::{self, folder_of, name_of},
    text::digest,
};

const VERSION: u64 = 2;

/// All that a baseline holds.
#[derive(Default)]
pub(super) struct Contents {
    pub runs: BTreeMap<RunName, Vec<Entry>>,
    /// The entries of a file of the first version, until their runs have been updated.
    pub first_version: first_version::Entries,
}

#[derive(Deserialize)]
struct Header {
    version: u64,
}

#[derive(Deserialize)]
struct WrittenFile {
    runs: Vec<WrittenRun>,
    #[serde(default)]
    version1: first_version::Entries,
}

#[derive(Deserialize)]
struct WrittenRun {
    #[serde(flatten)]
    name: RunName,
    failures: Vec<Entry>,
}

impl Contents {
    pub(super) fn read_if_there(path: &Path) -> Result<Self, Box<Finding>> {
        if path.exists() {
            Self::read(path)
        } else {
            Ok(Self::default())
        }
    }

    pub(super) fn read(path: &Path) -> Result<Self, Box<Finding>> {
        let advice = "To start one, run again with `--update-baseline`.";
        let input = files::read_input(path).map_err(|finding| finding.help(advice.to_owned()))?;
        let text = &input.source.text;
        let mut contents = Self::default();
        // The version is read first, since another version may have other entries.
        match parse::<Header>(path, text)?.version {
            1 => contents.first_version = parse::<first_version::File>(path, text)?.failures,
            VERSION => {
                let file: WrittenFile = parse(path, text)?;
                contents.first_version = file.version1;
                for WrittenRun { name, failures } in file.runs {
                    contents.runs.entry(name).or_default().extend(failures);
                }
            }
            version => {
                let why = format!("it has version {version}, and this auic reads 1 and {VERSION}");
                let help = (version > VERSION).then(|| "Upgrade auic.".to_owned());
                return Err(Box::new(invalid(path, &why).help(help)));
            }
        }
        Ok(contents)
    }

    /// Whether the first version's entries are what is known of this run.
    pub(super) fn is_yet_to_migrate(&self, job: &JobName, run: &RunName) -> bool {
        self.first_version.has(&job.path) && !self.runs.contains_key(run)
    }

    /// One entry a line, so that a diff of the file shows which failures came and went.
    pub(super) fn write(&self, path: &Path) -> Result<(), Box<Finding>> {
        let runs = self.runs.iter().map(|(name, entries)| {
            let name = json!(name).to_string();
            let members = name.strip_suffix('}').unwrap_or(&name);
            format!(
                "{members},\"failures\":{}}}",
                list(entries.iter().map(line), 4)
            )
        });
        let mut text = format!(
            "{{\n  \"version\": {VERSION},\n  \"runs\": {}",
            list(runs, 2)
        );
        if self.first_version.len() > 0 {
            let entries = self.first_version.iter().map(line);
            text += &format!(",\n  \"version1\": {}", list(entries, 2));
        }
        files::write(path, &(text + "\n}\n"))
    }
}

fn line(entry: &impl Serialize) -> String {
    json!(entry).to_string()
}

/// A JSON list with each item on a line of its own, whose closing bracket has this indent.
fn list(items: impl Iterator<Item = String>, indent: usize) -> String {
    let margin = " ".repeat(indent);
    let lines: Vec<_> = items.map(|item| format!("\n{margin}  {item}")).collect();
    format!("[{}\n{margin}]", lines.join(","))
}

fn parse<T: DeserializeOwned>(path: &Path, text: &str) -> Result<T, Box<Finding>> {
    serde_json::from_str(text).map_err(|error| Box::new(invalid(path, &error.to_string())))
}

fn invalid(path: &Path, why: &str) -> Finding {
    let message = format!("cannot read the baseline `{}`: {why}", name_of(path));
    Finding::error(Rule::InvalidBaseline, message)
}

/// Waits until no other process is updating the baseline, and keeps them out until the result is dropped.
///
/// The file itself cannot bear the lock, since a write replaces it. Its folder can, and that leaves
/// nothing behind. Where a folder cannot be locked, as on Windows, a file among the system's temporary ones is.
pub(super) fn lock(path: &Path) -> Result<File, Box<Finding>> {
    files::check_writable(path)?;
    let real = files::real(path);
    let locked = |file: io::Result<File>| file.and_then(|file| file.lock().map(|()| file));
    locked(File::open(folder_of(&real)))
        .or_else(|_| {
            let name = format!("auic-{}.lock", digest(&name_of(&real)));
            let mut options = fs::OpenOptions::new();
            locked(
                options
                    .create(true)
                    .append(true)
                    .read(true)
                    .open(std::env::temp_dir().join(name)),
            )
        })
        .map_err(|error| {
            let message = format!("cannot lock `{}`: {error}", name_of(path));
            Box::new(Finding::error(Rule::UnwritableFile, message))
        })
}
