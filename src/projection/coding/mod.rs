//! `coding`: files, patches, commands and test runs.

mod items;

use self::items::{CodingList, Sort};
use super::{read_model::EventLists, runtime::Runtime, timeline::StateDiagnostics, values::text};
use crate::{
    contract::state,
    json::Value,
    model::{Class, Ending, Event, Family, Status, WorkKind},
};

/// The coding workbench so far.
pub(crate) struct Coding<'c> {
    files: CodingList<'c>,
    changes: CodingList<'c>,
    patches: CodingList<'c>,
    commands: CodingList<'c>,
    tests: CodingList<'c>,
    /// The `turnId` of each coding event. As in Lime, a failure of such a turn is a coding diagnostic.
    turn_ids: foldhash::HashSet<Option<&'c str>>,
    /// The newest event that bears on the workbench.
    newest: Option<&'c Event>,
    /// How the turn that is being worked on ended.
    ending: Option<Ending>,
    was_blocked: bool,
    has_failed: bool,
}

/// The other surfaces that the workbench shows something of.
#[derive(Clone, Copy)]
pub(crate) struct OtherSurfaces<'c> {
    pub runtime: &'c Runtime<'c>,
    pub lists: &'c EventLists<'c>,
    pub diagnostics: &'c StateDiagnostics<'c>,
    pub is_stale: bool,
}

impl Default for Coding<'_> {
    fn default() -> Self {
        Self {
            files: CodingList::new(Sort::File),
            changes: CodingList::new(Sort::Change),
            patches: CodingList::new(Sort::Patch),
            commands: CodingList::new(Sort::Command),
            tests: CodingList::new(Sort::Test),
            turn_ids: foldhash::HashSet::default(),
            newest: None,
            ending: None,
            was_blocked: false,
            has_failed: false,
        }
    }
}

impl<'c> Coding<'c> {
    /// Gives whether the event bears on the workbench.
    pub(crate) fn apply(&mut self, event: &'c Event) -> bool {
        if is_coding(event) {
            self.apply_work(event);
        } else if self.is_about_a_coding_turn(event) {
            self.ending = event.ending();
        } else {
            return false;
        }
        self.newest = Some(event);
        self.was_blocked |= *event.status() == Status::Blocked;
        self.has_failed |= *event.status() == Status::Failed;
        true
    }

    fn apply_work(&mut self, event: &'c Event) {
        let is_new_turn = self.turn_ids.insert(event.scope.turn.as_deref());
        if is_new_turn || event.family() == Family::Turn {
            self.ending = event.ending();
        }
        if let Some(kind) = WorkKind::of(event.family())
            && let Some(id) = kind.id_in(event.facts(), &event.scope)
        {
            match kind {
                WorkKind::Patch => self.patches.apply(id, event),
                WorkKind::Command => self.commands.apply(id, event),
                WorkKind::Test => self.tests.apply(id, event),
            }
        } else if let Some(path) = event.facts().text(&["path"]) {
            if matches!(event.class(), Class::FileRead | Class::FileChanged) {
                self.files.apply(path.clone(), event);
            }
            if *event.class() == Class::FileChanged {
                self.changes.apply(path, event);
            }
        }
    }

    pub(crate) fn value(&'c self, around: OtherSurfaces<'c>) -> Value<'c> {
        state::CODING.value(move |field| {
            Some(match field {
                "files" => self.files.by_first_event(),
                "changes" => self.changes.by_newest_event(),
                "patches" => self.patches.by_newest_event(),
                "commands" => self.commands.by_newest_event(),
                "tests" => self.tests.by_newest_event(),
                "diagnostics" => around
                    .diagnostics
                    .only(|event| is_coding(event) || self.is_about_a_coding_turn(event)),
                "actions" => around.lists.actions(),
                "mainObject" => self.main_object(around),
                "ui" => self.hints(around),
                _ => return None,
            })
        })
    }

    fn main_object(&'c self, around: OtherSurfaces<'c>) -> Value<'c> {
        let runtime = around.runtime.value(around.lists);
        state::CODING_TURN.value(move |field| match field {
            "id" => text(self.newest.and_then(|event| event.scope.turn.as_deref()))
                .or_else(|| runtime.get("activeTurnId"))
                .or(text("coding-workbench")),
            "title" => text(self.newest.map_or("Coding Workbench", Event::title)),
            "status" => text(self.status(&runtime.string("status")?)),
            "activeFilePath" => text(self.files.last()),
            "activePatchId" => text(self.patches.newest_with(&Status::Running)),
            "activeCommandId" => text(self.commands.newest_with(&Status::Running)),
            "activeTestRunId" => text(self.tests.newest_with(&Status::Running)),
            "sourceEventId" => text(self.newest?.id.as_str()),
            _ => None,
        })
    }

    fn status(&self, runtime_status: &str) -> &'static str {
        match (self.ending, runtime_status) {
            (Some(Ending::Completed), _) => "completed",
            (Some(Ending::Failed), _) => "failed",
            (Some(Ending::Canceled), _) => "degraded",
            _ if self.was_blocked => "blocked",
            _ if self.has_failed => "failed",
            (None, "running" | "waiting") => "running",
            (None, "completed") => "completed",
            _ if self.newest.is_none() => "idle",
            _ => "degraded",
        }
    }

    fn hints(&'c self, around: OtherSurfaces<'c>) -> Value<'c> {
        state::CODING_UI.value(move |field| match field {
            "preferredTab" => text(self.preferred_tab()),
            "stale" => Some(around.is_stale.into()),
            _ => None,
        })
    }

    fn preferred_tab(&self) -> &'static str {
        if self.commands.last().is_some() || self.tests.newest_with(&Status::Failed).is_some() {
            "outputs"
        } else if self.changes.last().is_some() {
            "changes"
        } else {
            "preview"
        }
    }

    fn is_about_a_coding_turn(&self, event: &Event) -> bool {
        event.family() == Family::Turn && self.turn_ids.contains(&event.scope.turn.as_deref())
    }
}

fn is_coding(event: &Event) -> bool {
    matches!(
        event.family(),
        Family::File | Family::Patch | Family::Command | Family::Test
    ) || *event.class() == Class::SandboxBlocked
        || event
            .facts()
            .text(&["profileId"])
            .is_some_and(|profile| profile == "coding")
}

#[cfg(test)]
mod tests {
    #[track_caller]
    fn check(events: &[&str], status: &str) {
        crate::projection::check(
            events,
            "coding.mainObject.status",
            None,
            &format!("{status:?}"),
        );
    }

    #[test]
    fn work_in_a_new_turn_reopens_the_workbench() {
        let events = [
            r#"file.read "turnId": "t1", "payload": {"path": "a"}"#,
            r#"turn.canceled "turnId": "t1""#,
            r#"turn.started "turnId": "t2""#,
            r#"patch.started "turnId": "t2", "toolCallId": "p""#,
        ];
        check(&events[1..2], "idle");
        check(&events[..3], "degraded");
        check(&events, "running");
    }
}
