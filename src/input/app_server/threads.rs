//! The threads that a v2 turn spawns. Their turns arrive among the parent's, but are not the conversation's own.

use foldhash::{HashMap, HashSet};

use super::{Known, v2::ending_of};
use crate::{
    input::translate::{Draft, Translator},
    json::Json,
};

#[derive(Default)]
pub struct Threads {
    /// The turns that the client started. Without them, no thread can be told to be a subagent's.
    own_turns: HashSet<String>,
    /// The newest of those, with its thread.
    parent: Option<(String, Option<String>)>,
    /// For each turn of a subagent, the turn in which it began.
    parents: HashMap<String, String>,
}

impl Threads {
    pub fn new(own_turns: HashSet<String>) -> Self {
        Self { own_turns, ..Self::default() }
    }

    pub fn is_subagents(&self, turn: &str) -> bool {
        self.parents.contains_key(turn)
    }

    /// Whether the turn, on the current thread, is a subagent's. If so, its parent becomes the current turn.
    pub fn enter_subagent(&mut self, turn: &str, known: &Known, out: &mut Translator) -> bool {
        if self.own_turns.contains(turn) {
            self.parent = Some((turn.into(), out.thread.clone()));
        } else if let Some((parent, thread)) = &self.parent
            && *thread != out.thread
            && !known.turns.contains(turn)
            && !self.parents.contains_key(turn)
        {
            self.parents.insert(turn.into(), parent.clone());
        }
        self.parents.get(turn).map(|parent| out.turn = Some(parent.clone())).is_some()
    }

    /// What the subagent does is its activity, and its last message is its summary.
    pub fn subagent_event(&self, method: &str, params: Json, out: &mut Translator) {
        let subagent = out.thread.take();
        out.thread = self.parent.as_ref().and_then(|(_, thread)| thread.clone());
        let said =
            params.get("item.text").filter(|_| params.string("item.type").is_some_and(|it| it == "agentMessage"));
        let draft = match (method, params.string("turn.status").as_deref().and_then(ending_of)) {
            ("turn/started", _) => Draft::new("subagent.started", "running"),
            ("turn/completed", Some(ending)) => Draft::new(format!("subagent.{ending}"), ending),
            _ => Draft::note().title(params.string("item.type").as_deref()).copy("summary", said),
        };
        out.emit(draft.field("subagentId", subagent.as_deref()));
    }
}
