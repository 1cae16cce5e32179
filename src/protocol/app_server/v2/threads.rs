//! Tells the conversation's own threads from those of subagents, and gives each record its scope.

use foldhash::{HashMap, HashSet};

use crate::{
    json::RawJson,
    model::{Class, Facts, Links, Scope, Status},
    protocol::{
        app_server::{
            known::Known,
            log::{Log, LogEntry},
        },
        translator::{Translator, filled},
    },
    text::Text,
};

/// The threads of one recording. A thread with no id has the empty one.
#[derive(Default)]
pub(super) struct Threads {
    /// The threads that the recording shows to have no parent.
    roots: HashSet<Text>,
    /// The turns that the client asked for, each with its thread if the request was kept.
    asked_for: HashMap<Text, Option<Text>>,
    /// The newest turn of each thread that is not a subagent's.
    main_turns: HashMap<Text, Text>,
    /// The thread that each of their turns ran on.
    threads_of_turns: HashMap<Text, Text>,
    /// The one of them that began a turn last.
    newest_main: Option<Text>,
    children: HashMap<Text, Child>,
}

/// A subagent's thread.
#[derive(Default)]
struct Child {
    parent: Text,
    /// The thread of the conversation that it works for. Found once, as the chain may be long.
    main: Option<Text>,
    nickname: Option<Text>,
    role: Option<Text>,
    /// What its last event of the `subagent` family said.
    status: Option<Status>,
    /// Its turns so far. If the recording has any, they are newer than what its parent says of it.
    turns: HashSet<Text>,
    newest_turn: Option<Text>,
}

/// What a parent's item says of a subagent.
pub(super) struct Report<'r> {
    pub thread: &'r str,
    pub state: ReportedState,
    /// What it was asked, and what it has answered.
    pub facts: Facts,
}

/// Where a parent believes a subagent to stand.
pub(super) enum ReportedState {
    /// The item only names it.
    Unknown,
    Is(Status),
    /// It is gone. If it had not ended before, it ends so.
    Gone(Status),
}

impl Threads {
    /// Looks ahead, since a thread may be described only after its first turn has begun.
    pub(super) fn of(log: &Log) -> Self {
        let mut threads = Self::default();
        for entry in &log.entries {
            match entry {
                LogEntry::Notification(message) if message.method == "thread/started" => {
                    threads.describe(message.body.json().get("params.thread"));
                }
                LogEntry::ServerReply(reply) => {
                    let Some(result) = reply.result() else {
                        continue;
                    };
                    threads.describe(result.get("thread"));
                    if let Some(turn) = result.string("turn.id") {
                        let params = reply.params.as_ref().map(|params| params.json());
                        let thread = result
                            .string("reviewThreadId")
                            .or(params.and_then(|params| params.string("threadId")));
                        threads
                            .asked_for
                            .insert(turn.into(), thread.map(Text::from));
                    }
                }
                _ => {}
            }
        }
        threads
    }

    fn describe(&mut self, thread: Option<RawJson>) {
        let Some((thread, id)) = thread.and_then(|it| Some((it, it.string("id")?))) else {
            return;
        };
        let text = |paths: &[&str]| thread.first_filled(paths).map(Text::from);
        if let Some(parent) = parent_of(thread) {
            let child = Child {
                parent,
                nickname: text(&[
                    "agentNickname",
                    "source.subAgent.thread_spawn.agent_nickname",
                ]),
                role: text(&["agentRole", "source.subAgent.thread_spawn.agent_role"]),
                ..Child::default()
            };
            self.children.insert(id.into(), child);
        } else if thread.get("source.subAgent").is_none() {
            self.roots.insert(id.into());
        }
    }

    /// The scope of a record that names this turn, which starts at whatever first names it.
    /// `root_turn` is the turn that led to it, if the record says.
    pub(super) fn enter(
        &mut self,
        thread: &str,
        turn: &str,
        root_turn: Option<&str>,
        known: &mut Known,
        out: &mut Translator,
    ) -> Scope {
        let is_asked_for = self
            .asked_for
            .get(turn)
            .is_some_and(|on| on.as_ref().is_none_or(|on| on == thread));
        if !is_asked_for {
            if let Some(parent) = self.likely_parent(thread, turn, root_turn, known) {
                self.adopt(thread, &parent);
            }
            if self.settle(thread) {
                return self.enter_child(thread, turn, out);
            }
        }
        if !known.turns.contains(turn) || !self.main_turns.contains_key(thread) {
            self.main_turns.insert(thread.into(), turn.into());
            self.threads_of_turns.insert(turn.into(), thread.into());
            self.newest_main = Some(thread.into());
        }
        out.set_thread(Some(thread));
        known.enter_turn(turn, out);
        out.scope().clone()
    }

    /// The scope of a request that belongs to a thread, but to none of its turns.
    pub(super) fn outside_turns(&mut self, thread: &str) -> Scope {
        let mut scope = Scope {
            thread: filled(thread),
            ..Scope::default()
        };
        if scope.thread.is_some() && self.settle(thread) {
            scope.subagent = filled(thread);
        }
        scope
    }

    pub(super) fn newest_turn(&self, thread: &str) -> Option<Text> {
        let of_child = || self.children.get(thread)?.newest_turn.as_ref();
        of_child().or(self.main_turns.get(thread)).cloned()
    }

    /// Takes in what an item on the thread `parent` says of a subagent.
    pub(super) fn take_report(&mut self, parent: &str, report: Report, out: &mut Translator) {
        let Report {
            thread,
            state,
            facts,
        } = report;
        self.adopt(thread, parent);
        if !self.settle(thread) {
            return;
        }
        let child = &self.children[thread];
        let has_ended = child
            .status
            .as_ref()
            .is_some_and(|it| *it != Status::Running);
        let status = match state {
            _ if !child.turns.is_empty() => return,
            ReportedState::Unknown if child.status.is_some() => return,
            ReportedState::Gone(_) if has_ended => return,
            ReportedState::Unknown => Status::Running,
            ReportedState::Is(status) | ReportedState::Gone(status) => status,
        };
        if child.status.as_ref() != Some(&status) {
            self.set_status(self.scope_of_child(thread, None), status, facts, out);
        }
    }

    /// Adds the event that starts or ends the subagent whose scope this is.
    pub(super) fn set_status(
        &mut self,
        scope: Scope,
        status: Status,
        mut facts: Facts,
        out: &mut Translator,
    ) {
        let Some(child) = scope
            .subagent
            .as_ref()
            .and_then(|id| self.children.get_mut(id))
        else {
            return;
        };
        let (class, title) = match status {
            Status::Running => (Class::SubagentStarted, "Subagent started"),
            Status::Completed => (Class::SubagentCompleted, "Subagent completed"),
            Status::Canceled => (Class::SubagentFailed, "Subagent canceled"),
            _ => (Class::SubagentFailed, "Subagent failed"),
        };
        facts.add_text("parentThreadId", filled(&child.parent).as_deref());
        facts.add_text("nickname", child.nickname.as_deref());
        facts.add_text("role", child.role.as_deref());
        let mut details = out.details(class);
        details.set_title(Some(title));
        details.set_title(facts.text(&["nickname", "taskPath"]).as_deref());
        details.detail = facts.kept_text(&["error"]);
        details.payload = Some(facts);
        child.status = Some(status.clone());
        out.emit_described(scope, status, details);
    }

    /// Codex sends no `thread/started` for a subagent, and its first turn may begin before the
    /// item that names it. Nobody else starts a thread, unasked, in the middle of a turn.
    fn likely_parent(
        &self,
        thread: &str,
        turn: &str,
        root_turn: Option<&str>,
        known: &Known,
    ) -> Option<Text> {
        if self.roots.contains(thread) || root_turn == Some(turn) || known.turns.contains(turn) {
            return None;
        }
        if let Some(main) = root_turn.and_then(|root| self.threads_of_turns.get(root)) {
            return Some(main.clone());
        }
        let main = self.newest_main.as_ref()?;
        let running = &self.main_turns[main];
        (!known.ended_turns.contains(running)).then(|| main.clone())
    }

    /// A subagent may also write to its parent, which does not make that its child.
    fn adopt(&mut self, thread: &str, parent: &str) {
        let is_placed = self.main_turns.contains_key(thread) || self.children.contains_key(thread);
        if !is_placed && !thread.is_empty() && thread != parent {
            let child = Child {
                parent: parent.into(),
                ..Child::default()
            };
            self.children.insert(thread.into(), child);
        }
    }

    /// Gives whether the thread is a subagent's. Recorded without its parent, it is not.
    fn settle(&mut self, thread: &str) -> bool {
        let Some(child) = self.children.get(thread) else {
            return false;
        };
        if child.main.is_some() {
            return true;
        }
        if self.main_turns.contains_key(thread) {
            return false;
        }
        let main = match self.children.get(&child.parent) {
            _ if self.main_turns.contains_key(&child.parent) => Some(child.parent.clone()),
            Some(parent) => parent.main.clone(),
            None => None,
        };
        let is_settled = main.is_some();
        if let Some(child) = self.children.get_mut(thread) {
            child.main = main;
        }
        is_settled
    }

    fn enter_child(&mut self, thread: &str, turn: &str, out: &mut Translator) -> Scope {
        let scope = self.scope_of_child(thread, Some(turn));
        if let Some(child) = self.children.get_mut(thread)
            && child.turns.insert(turn.into())
        {
            child.newest_turn = Some(turn.into());
            if child.status != Some(Status::Running) {
                self.set_status(scope.clone(), Status::Running, Facts::new(), out);
            }
        }
        scope
    }

    /// A subagent works within the conversation's turn. Its own turn is a run.
    fn scope_of_child(&self, thread: &str, turn: Option<&str>) -> Scope {
        let main = self.children.get(thread).and_then(|it| it.main.as_ref());
        Scope {
            thread: filled(thread),
            subagent: filled(thread),
            turn: main.and_then(|main| filled(&self.main_turns[main])),
            links: Some(Box::new(Links {
                run: turn.and_then(filled),
                ..Links::default()
            })),
            ..Scope::default()
        }
    }
}

/// The id of the thread that spawned this one.
pub(crate) fn parent_of(thread: RawJson) -> Option<Text> {
    let paths = [
        "parentThreadId",
        "source.subAgent.thread_spawn.parent_thread_id",
    ];
    thread.first_filled(&paths).map(Text::from)
}
