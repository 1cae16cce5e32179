//! `subagents`: threads, delegations and activity.

use std::borrow::Cow;

use super::{
    collaboration::collaboration,
    progress::{Progress, ProgressCounts},
    values::{
        OrderedMap, OrderedSet, event_ids, filled, fits, keep_first, keep_newest, list_of,
        long_preview, strings, text,
    },
};
use crate::{
    contract::state,
    json::Value,
    model::{Body, Class, Content, Event, Family, RefKind, Role, Status},
};

/// The subagents so far.
#[derive(Default)]
pub(crate) struct Subagents<'c> {
    threads: OrderedMap<Cow<'c, str>, SubagentThread<'c>>,
    /// The newest event of each delegation.
    delegations: OrderedMap<Cow<'c, str>, &'c Event>,
    activities: Vec<&'c Event>,
    counts: ProgressCounts,
}

struct SubagentThread<'c> {
    events: Vec<&'c Event>,
    status: &'c Status,
    identity: ThreadIdentity<'c>,
    summary: Option<String>,
    completed_at: Option<&'c str>,
    artifact_refs: OrderedSet<&'c str>,
    evidence_refs: OrderedSet<&'c str>,
}

/// The fields of a thread that keep the first value given.
#[derive(Default)]
struct ThreadIdentity<'c> {
    subagent: Option<&'c str>,
    task: Option<&'c str>,
    parent_thread: Option<String>,
    parent_task: Option<Cow<'c, str>>,
    task_path: Option<Cow<'c, str>>,
    role: Option<Cow<'c, str>>,
    nickname: Option<String>,
    prompt: Option<String>,
    /// The first event that says how the subagent is isolated.
    isolation_from: Option<&'c Event>,
}

/// The list that a thread with this status is in.
pub(crate) fn progress(status: &Status) -> Option<Progress> {
    match status {
        Status::Pending | Status::Running | Status::Blocked => Some(Progress::Active),
        Status::Completed => Some(Progress::Completed),
        Status::Failed | Status::Canceled => Some(Progress::Failed),
        Status::Other(word) => matches!(
            word.as_str(),
            "cancelled" | "aborted" | "closed" | "not_found"
        )
        .then_some(Progress::Failed),
    }
}

impl<'c> Subagents<'c> {
    /// Gives whether the event is about a subagent.
    pub(crate) fn apply(&mut self, event: &'c Event) -> bool {
        let Some(id) = thread_id(event) else {
            return false;
        };
        if is_delegation(event) {
            self.delegations.insert(delegation_id(event, &id), event);
        }
        self.activities.push(event);
        let before = self
            .threads
            .get(&id)
            .and_then(|thread| progress(thread.status));
        let thread = self
            .threads
            .entry(id)
            .or_insert_with(|| SubagentThread::new(event.status()));
        thread.apply(event);
        self.counts.shift(before, progress(thread.status));
        true
    }

    pub(crate) fn value(&'c self) -> Value<'c> {
        let ids = |list| {
            self.counts.ids(
                list,
                self.threads
                    .iter()
                    .map(|(id, thread)| (&**id, progress(thread.status))),
            )
        };
        state::SUBAGENTS.value(move |field| {
            Some(match field {
                "hasSubagents" => (!self.threads.is_empty()).into(),
                "threads" => list_of(&self.threads, |id, thread| thread.value(id)),
                "delegationCalls" => list_of(&self.delegations, |id, event| delegation(id, event)),
                "activities" => Value::each(&self.activities, |event| activity(event)),
                "activeThreadIds" => ids(Progress::Active),
                "completedThreadIds" => ids(Progress::Completed),
                "failedThreadIds" => ids(Progress::Failed),
                _ => return None,
            })
        })
    }
}

impl<'c> SubagentThread<'c> {
    fn new(status: &'c Status) -> Self {
        Self {
            events: Vec::new(),
            status,
            identity: ThreadIdentity::default(),
            summary: None,
            completed_at: None,
            artifact_refs: OrderedSet::default(),
            evidence_refs: OrderedSet::default(),
        }
    }

    fn apply(&mut self, event: &'c Event) {
        // That one of its tools has finished does not finish the subagent.
        let is_blocked_handoff =
            *event.class() == Class::HandoffRequested && *event.status() == Status::Blocked;
        if matches!(
            event.family(),
            Family::Subagent | Family::Task | Family::Agent
        ) || is_blocked_handoff
        {
            self.status = event.status();
        }
        self.events.push(event);
        self.identity.apply(event);
        keep_newest(
            &mut self.summary,
            filled(event.subagent_facts().summary.as_ref().map(Content::text)),
        );
        if let Some(time) = &event.details.completed_at {
            self.completed_at = Some(time);
        } else if event.child_turn().is_some() {
            if event.family() == Family::Subagent {
                let has_ended = *event.status() != Status::Running;
                self.completed_at = has_ended.then_some(&event.details.created_at);
            }
        } else if matches!(
            progress(event.status()),
            Some(Progress::Completed | Progress::Failed)
        ) {
            self.completed_at = Some(&event.details.created_at);
        }
        self.artifact_refs.extend(event.refs_of(RefKind::Artifact));
        self.evidence_refs.extend(event.refs_of(RefKind::Evidence));
    }

    fn value(&'c self, id: &'c str) -> Value<'c> {
        let identity = &self.identity;
        state::THREAD.value(move |field| match field {
            "threadId" => text(id),
            "subagentId" => text(identity.subagent.unwrap_or(id)),
            "parentThreadId" => text(identity.parent_thread.as_deref()),
            "parentTaskId" => text(identity.parent_task.as_deref()),
            "taskId" => text(identity.task),
            "taskPath" => text(identity.task_path.as_deref()),
            "role" => text(identity.role.as_deref()),
            "nickname" => text(identity.nickname.as_deref()),
            "promptPreview" => text(identity.prompt.as_deref()),
            "isolation" => {
                let event = identity.isolation_from?;
                Some(state::ISOLATION.value(move |key| isolation_fact(event, key)))
            }
            "collaboration" => Some(collaboration_in(self.events.last()?)),
            "status" => text(self.status.name()),
            "title" => text(self.events.first()?.title()),
            "summary" => text(self.summary.as_deref()),
            "lastActivityAt" => {
                let details = &self.events.last()?.details;
                text(
                    details
                        .completed_at
                        .as_deref()
                        .unwrap_or(&details.created_at),
                )
            }
            "createdAt" => text(self.events.first()?.details.created_at.as_str()),
            "completedAt" => text(self.completed_at),
            "artifactRefs" => Some(strings(&self.artifact_refs)),
            "evidenceRefs" => Some(strings(&self.evidence_refs)),
            "sourceEventIds" => Some(event_ids(&self.events)),
            _ => None,
        })
    }
}

impl<'c> ThreadIdentity<'c> {
    fn apply(&mut self, event: &'c Event) {
        let facts = event.facts();
        keep_first(&mut self.subagent, || event.scope.subagent.as_deref());
        keep_first(&mut self.task, || event.scope.links().task.as_deref());
        keep_first(&mut self.parent_thread, || parent_thread(event));
        keep_first(&mut self.parent_task, || {
            facts.text_in_either_case(&["parentTaskId"])
        });
        keep_first(&mut self.task_path, || {
            facts.text_in_either_case(&["taskPath", "agentPath"])
        });
        keep_first(&mut self.nickname, || {
            filled(event.subagent_facts().name.as_ref())
        });
        keep_first(&mut self.prompt, || prompt_preview(event));
        // Lime reads `payload.role`, and so takes a message's role for its subagent's.
        keep_first(&mut self.role, || match &event.details.payload {
            Some(payload) => payload.text_in_either_case(&["role", "agentRole"]),
            None => event.scope.role.as_ref().map(Role::name).map(Cow::from),
        });
        keep_first(&mut self.isolation_from, || {
            state::ISOLATION
                .keys()
                .any(|key| isolation_fact(event, key).is_some())
                .then_some(event)
        });
    }
}

fn thread_id(event: &Event) -> Option<Cow<'_, str>> {
    const KEYS: [&str; 5] = [
        "subagentId",
        "agentThreadId",
        "childThreadId",
        "childSessionId",
        "targetThreadId",
    ];
    match event
        .scope
        .subagent
        .as_deref()
        .or(event.scope.links().worker.as_deref())
    {
        Some(id) => Some(id.into()),
        None => event.facts().text(&KEYS),
    }
}

fn parent_thread(event: &Event) -> Option<String> {
    filled(event.subagent_facts().parent.as_ref()).or_else(|| filled(event.scope.thread.as_ref()))
}

fn prompt_preview(event: &Event) -> Option<String> {
    let prompt = match (&event.body, &event.details.payload) {
        _ if event.child_turn().is_some() => event.facts().text(&["prompt"]).map(String::from),
        // Lime reads `payload.input`, and so takes a call's input for its subagent's prompt.
        (Body::Call(change), None) => filled(change.facts.input.as_ref().map(Content::text)),
        _ => filled(event.subagent_facts().prompt.as_ref()),
    };
    prompt.as_deref().map(long_preview)
}

/// A member of the payload, if it has the type that `isolation` declares for it.
fn isolation_fact<'e>(event: &'e Event, key: &str) -> Option<Value<'e>> {
    let keys: &[&str] = match key {
        "workspaceRef" => &["workspaceRef", "cwdRef"],
        "depth" => &["depth", "subagentDepth"],
        _ => &[key],
    };
    let ty = state::ISOLATION.field(key)?.ty;
    keys.iter()
        .filter_map(|key| Some(event.facts().in_either_case(key)?.value()))
        .find(|value| fits(value, ty))
}

fn collaboration_in(event: &Event) -> Value<'_> {
    collaboration(event, parent_thread(event))
}

fn is_delegation(event: &Event) -> bool {
    match event.family() {
        Family::Subagent | Family::Handoff => true,
        Family::Agent => matches!(event.class().last_word(), "spawned" | "handoff"),
        _ => false,
    }
}

/// Runtimes have their own classes here, so it goes by the words in them.
fn delegation_action(event: &Event) -> &'static str {
    const ACTIONS_BY_WORD: [(&str, &str); 6] = [
        ("handoff", "handoff"),
        ("wait", "wait"),
        ("interrupt", "interrupt"),
        ("close", "close"),
        ("send", "send_input"),
        ("input", "send_input"),
    ];
    let class = event.class().name();
    let found = ACTIONS_BY_WORD
        .iter()
        .find(|(word, _)| class.contains(word));
    found.map_or("spawn", |(_, action)| action)
}

fn delegation_id<'e>(event: &'e Event, thread: &str) -> Cow<'e, str> {
    let given = event
        .scope
        .links()
        .handoff
        .as_deref()
        .map(Cow::from)
        .or_else(|| event.facts().text(&["callId", "delegationCallId"]));
    given.unwrap_or_else(|| {
        format!(
            "{}:delegation:{thread}",
            parent_thread(event).as_deref().unwrap_or("root")
        )
        .into()
    })
}

fn delegation<'e>(id: &'e str, event: &'e Event) -> Value<'e> {
    state::DELEGATION.value(move |field| match field {
        "callId" => text(id),
        "sourceEventId" => text(event.id.as_str()),
        "action" => text(delegation_action(event)),
        "collaboration" => Some(collaboration_in(event)),
        "parentThreadId" => parent_thread(event).map(Value::from),
        "promptPreview" => prompt_preview(event).map(Value::from),
        "targetThreadIds" => Some([thread_id(event)?].into_iter().collect()),
        "status" => text(event.status().name()),
        "title" => text(event.title()),
        "createdAt" => text(event.details.created_at.as_str()),
        "completedAt" => text(event.details.completed_at.as_deref()),
        _ => None,
    })
}

fn activity(event: &Event) -> Value<'_> {
    state::ACTIVITY.value(move |field| match field {
        "activityId" | "sourceEventId" => text(event.id.as_str()),
        "threadId" => thread_id(event).map(Value::from),
        "kind" => text(activity_kind(event)),
        "collaboration" => Some(collaboration_in(event)),
        "status" => text(event.status().name()),
        "title" => text(event.title()),
        "createdAt" => text(event.details.created_at.as_str()),
        _ => None,
    })
}

/// Runtimes have their own classes here, so it goes by the words in them.
fn activity_kind(event: &Event) -> &'static str {
    let class = event.class().name();
    let is_interruption = |text: &str| {
        ["cancel", "abort", "interrupt", "closed"]
            .iter()
            .any(|word| text.contains(word))
    };
    if class.contains("started") || class == "agent.spawned" {
        "started"
    } else if is_interruption(class) || is_interruption(event.status().name()) {
        "interrupted"
    } else if class.contains("completed") {
        "completed"
    } else if class.contains("failed") {
        "failed"
    } else {
        match event.family() {
            Family::Handoff => "handoff",
            Family::Review => "review",
            Family::Channel | Family::Tool | Family::Model | Family::Artifact => "interacted",
            _ => "updated",
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::projection::check;

    #[test]
    fn a_runtime_may_call_its_subagents_agents_and_write_snake_case() {
        let events = [
            r#"agent.spawned "workerId": "w", "payload": {"agent_role": "scout", "fork_policy": "none", "subagentDepth": 2}"#,
            r#"agent.changed "workerId": "w""#,
        ];
        let isolation = r#"[{"forkPolicy": "none", "depth": 2}]"#;
        check(&events, "subagents.threads", Some("role"), r#"["scout"]"#);
        check(&events, "subagents.threads", Some("isolation"), isolation);
        check(
            &events,
            "subagents.delegationCalls",
            Some("sourceEventId"),
            r#"["e1"]"#,
        );
        check(
            &events,
            "subagents.activities",
            Some("kind"),
            r#"["started", "updated"]"#,
        );
    }

    #[test]
    fn a_thread_keeps_its_first_name_and_ends_only_by_its_own_events() {
        let events = [
            r#"subagent.started "subagentId": "s", "payload": {"nickname": "Scout"}"#,
            r#"tool.failed "subagentId": "s", "toolCallId": "c", "payload": {"nickname": "Other"}"#,
            r#"subagent.closed "status": "closed", "payload": {"childThreadId": "s"}"#,
        ];
        check(&events[..2], "subagents.activeThreadIds", None, r#"["s"]"#);
        check(&events, "subagents.failedThreadIds", None, r#"["s"]"#);
        check(
            &events,
            "subagents.threads",
            Some("nickname"),
            r#"["Scout"]"#,
        );
        check(
            &events,
            "subagents.activities",
            Some("kind"),
            r#"["started", "failed", "interrupted"]"#,
        );
    }
}
