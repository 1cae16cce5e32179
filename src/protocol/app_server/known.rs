//! What the readers of both dialects, and of snapshots, share.

use foldhash::{HashMap, HashSet};

use crate::{
    finding::{Finding, Rule},
    json::RawJson,
    model::{Body, Ending},
    protocol::translator::Translator,
    text::{Span, Text, clip},
};

/// What the events so far have shown, so that a read or an export adds only the rest.
#[derive(Default)]
pub(crate) struct Known {
    pub turns: HashSet<Text>,
    pub ended_turns: HashSet<Text>,
    /// In v2, the turn that ended last on each thread.
    pub last_turns: HashMap<Text, Text>,
    pub refs: HashSet<Text>,
}

impl Known {
    /// Lime sends no `turn/started`, so a turn starts at whatever first names it.
    pub(crate) fn enter_turn(&mut self, turn: &str, out: &mut Translator) {
        out.set_turn(Some(turn));
        if !self.turns.contains(turn) {
            self.turns.insert(turn.into());
            out.emit(Body::TurnStarted).set_title(Some("Turn started"));
        }
    }

    /// Ends the current turn, of which `turn` is the server's account.
    pub(crate) fn end_turn(&mut self, turn: RawJson, ending: Ending, out: &mut Translator) {
        if let Some(id) = &out.scope().turn {
            self.ended_turns.insert(id.clone());
            if let Some(thread) = &out.scope().thread {
                self.last_turns.insert(thread.clone(), id.clone());
            }
        }
        out.emit(Body::TurnEnded(ending))
            .set_detail(turn.string("error.message").as_deref());
    }
}

/// How a turn ended, by its status in either dialect's words.
pub(crate) fn ending_of(turn: RawJson) -> Option<Ending> {
    match &*turn.string("status")? {
        "completed" => Some(Ending::Completed),
        "failed" => Some(Ending::Failed),
        "interrupted" | "canceled" => Some(Ending::Canceled),
        _ => None,
    }
}

/// Takes the current record's time, if it gives one.
pub(crate) fn take_time(time: Option<RawJson>, out: &mut Translator) {
    if let Some(time) = time
        && !out.set_time(time)
    {
        let message = format!(
            "{} has the time {}, which cannot be read",
            out.word(),
            clip(time.text(), 60)
        );
        out.report(
            Finding::warning(Rule::InvalidTime, message).at(out.record().span_of(time), "ignored"),
        );
    }
}

/// Reports a message that cannot be read, which breaks the fixture.
pub(crate) fn refuse(message: impl Into<String>, span: Span, out: &mut Translator) {
    out.findings
        .push(Finding::error(Rule::InvalidServerMessage, message).at(span, "here"));
    out.fixture.is_broken = true;
}
