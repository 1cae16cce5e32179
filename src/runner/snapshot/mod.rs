//! Snapshots: a target's whole state and DOM after every event, held against a folder of files.

mod change;
mod compare;
mod diff;
mod dom;
mod file;
mod folder;
mod name;
mod record;
mod state;

use std::path::{Path, PathBuf};

pub(crate) use folder::Snapshots;

use self::file::Snapshot;
use super::{
    check::stream::Stream,
    work::files::{self, name_of},
};
use crate::{
    finding::{Finding, Rule},
    target::Session,
    text::count,
};

/// A target replays the stream so far after each event, so its work grows with the square of this.
const MAX_EVENTS: usize = 2000;

/// The snapshot of one conversation, whether or not its file exists.
pub(crate) struct SnapshotFile<'s> {
    snapshots: &'s Snapshots,
    path: PathBuf,
    /// The files of the conversation, as the header names them.
    fixtures: Vec<String>,
}

/// What came of taking a snapshot.
#[derive(Default)]
pub(crate) struct SnapshotOutcome {
    /// The target broke down, and the snapshot ends there.
    pub fault: Option<Finding>,
    pub differences: Vec<Finding>,
}

impl SnapshotFile<'_> {
    /// Takes the snapshot on a new session, and writes it or holds it against the file.
    /// The error is a file that cannot be read or written.
    pub(crate) fn take(
        &self,
        stream: &Stream,
        session: &mut dyn Session,
    ) -> Result<SnapshotOutcome, Box<Finding>> {
        let events = stream.delivery.applied.len();
        if events > MAX_EVENTS {
            return Err(self.too_long(events));
        }
        let recording = record::record(stream, session);
        let text = file::header(&self.fixtures) + &recording.text;
        let mut outcome = SnapshotOutcome::default();
        if let Some((point, fault)) = recording.fault {
            outcome.fault = Some(stream.place_at(point, *fault));
        }
        if self.snapshots.is_updating {
            self.snapshots.save(&self.path, &text)?;
        } else {
            outcome.differences = self.check(stream, &text)?;
        }
        Ok(outcome)
    }

    fn check(&self, stream: &Stream, taken: &str) -> Result<Vec<Finding>, Box<Finding>> {
        let name = name_of(&self.path);
        if !self.path.exists() {
            let message = format!("there is no snapshot `{name}`");
            return Ok(vec![Finding::error(Rule::SnapshotMissing, message)]);
        }
        let stored = read(&self.path)?;
        if stored.lines().eq(taken.lines()) {
            return Ok(Vec::new());
        }
        let parse = |text| {
            Snapshot::parse(text).map_err(|damage| {
                let (line, problem) = (damage.line, damage.problem);
                let message = format!("cannot read the snapshot `{name}`, line {line}: {problem}");
                Box::new(Finding::error(Rule::InvalidSnapshot, message))
            })
        };
        let differences = compare::differences(&parse(&stored)?, &parse(taken)?);
        let placed = |it| stream.point_at_event(it).note(format!("snapshot: {name}"));
        Ok(differences.into_iter().map(placed).collect())
    }

    fn too_long(&self, events: usize) -> Box<Finding> {
        let message = format!(
            "`{}` has {}, and a snapshot takes at most {MAX_EVENTS}",
            self.fixtures[0],
            count(events, "event")
        );
        let help = "Check it in a run of its own, with `--no-snapshots`.";
        Box::new(Finding::error(Rule::InvalidSnapshot, message).help(help.to_owned()))
    }
}

/// The text of a snapshot, without a byte order mark.
fn read(path: &Path) -> Result<String, Box<Finding>> {
    let input = files::read_input(path)?;
    if let Some(problem) = input.problem {
        let name = name_of(path);
        let message = format!("cannot read the snapshot `{name}`: {}", problem.message);
        return Err(Box::new(Finding::error(Rule::InvalidSnapshot, message)));
    }
    Ok(input.source.text.clone())
}
