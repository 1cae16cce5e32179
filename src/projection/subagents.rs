use std::borrow::Cow;

use super::{
    Events, OrderedMap, OrderedSet, Progress, Tally, event_ids, refs::short_preview, strings, text,
    update,
};
use crate::{
    contract::{Event, Key, RefKind, Type, state},
    json::Value,
};

#[derive(Default)]
pub(super) struct Subagents<'a> {
    threads: OrderedMap<Cow<'a, str>, Thread<'a>>,
    /// The newest event of each call.
    delegations: OrderedMap<Cow<'a, str>, &'a Event<'a>>,
    activities: Events<'a>,
    tally: Tally,
}

#[derive(Default)]
struct Thread<'a> {
    events: Events<'a>,
    status: &'a str,
    /// The fields that keep the first value given.
    settled: Vec<(&'static str, Cow<'a, str>)>,
    isolation_from: Option<&'a Event<'a>>,
    summary: Option<Cow<'a, str>>,
    completed_at: Option<&'a str>,
    artifact_refs: OrderedSet<&'a str>,
    evidence_refs: OrderedSet<&'a str>,
}

pub(super) fn progress(status: &str) -> Option<Progress> {
    match status {
        "pending" | "running" | "blocked" => Some(Progress::Active),
        "completed" => Some(Progress::Completed),
        "failed" | "canceled" | "cancelled" | "aborted" | "closed" | "not_found" => {
            Some(Progress::Failed)
        }
        _ => None,
    }
}

impl<'a> Subagents<'a> {
    pub(super) fn apply(&mut self, event: &'a Event<'a>) -> bool {
        let Some(id) = thread_id(event) else {
            return false;
        };
        if matches!(event.family(), "subagent" | "handoff") {
            let made_up = || {
                format!(
                    "{}:delegation:{id}",
                    parent_thread(event).unwrap_or("root".into())
                )
                .into()
            };
            let call = event
                .get(Key::HandoffId)
                .map(Cow::from)
                .or_else(|| event.fact(&["callId"]));
            self.delegations.insert(call.unwrap_or_else(made_up), event);
        }
        self.activities.push(event);
        let thread = self.threads.entry(id).or_default();
        let before = progress(thread.status);
        thread.apply(event);
        self.tally.shift(before, progress(thread.status));
        true
    }

    pub(super) fn value(&'a self) -> Value<'a> {
        let ids = |group| {
            self.tally.ids(
                group,
                self.threads
                    .iter()
                    .map(|(id, thread)| (&**id, progress(thread.status))),
            )
        };
        state::SUBAGENTS.value(move |field| match field {
            "hasSubagents" => Some((!self.threads.is_empty()).into()),
            "threads" => Some(Value::list(self.threads.len(), |index| {
                self.threads
                    .get_index(index)
                    .map_or(Value::Null, |(id, thread)| thread.value(id))
            })),
            "delegationCalls" => Some(Value::list(self.delegations.len(), |index| {
                self.delegations
                    .get_index(index)
                    .map_or(Value::Null, |(id, event)| delegation(id, event))
            })),
            "activities" => Some(Value::each(&self.activities, |event| activity(event))),
            "activeThreadIds" => ids(Progress::Active),
            "completedThreadIds" => ids(Progress::Completed),
            "failedThreadIds" => ids(Progress::Failed),
            _ => None,
        })
    }
}

impl<'a> Thread<'a> {
    fn apply(&mut self, event: &'a Event<'a>) {
        let is_blocked_handoff = event.class == "handoff.requested" && event.status == "blocked";
        if self.events.is_empty()
            || matches!(event.family(), "subagent" | "task" | "agent")
            || is_blocked_handoff
        {
            self.status = event.status;
        }
        self.events.push(event);
        for field in [
            "subagentId",
            "taskId",
            "parentThreadId",
            "parentTaskId",
            "taskPath",
            "role",
            "nickname",
            "promptPreview",
        ] {
            if !self.settled.iter().any(|(name, _)| *name == field) {
                self.settled
                    .extend(first_fact(event, field).map(|given| (field, given)));
            }
        }
        if self.isolation_from.is_none()
            && state::ISOLATION
                .keys()
                .any(|key| isolation_fact(event, key).is_some())
        {
            self.isolation_from = Some(event);
        }
        let has_ended = matches!(
            progress(event.status),
            Some(Progress::Completed | Progress::Failed)
        );
        update(
            &mut self.completed_at,
            event
                .field(Key::CompletedAt)
                .or(has_ended.then_some(event.created_at)),
        );
        update(
            &mut self.summary,
            event.fact(&["summary", "resultSummary", "outputSummary"]),
        );
        self.artifact_refs.extend(event.refs_of(RefKind::Artifact));
        self.evidence_refs.extend(event.refs_of(RefKind::Evidence));
    }

    fn value(&'a self, id: &'a str) -> Value<'a> {
        let settled = |field: &str| {
            self.settled
                .iter()
                .find(|(name, _)| *name == field)
                .map(|(_, given)| &**given)
        };
        state::THREAD.value(move |field| match field {
            "threadId" => text(id),
            "subagentId" => text(settled(field).unwrap_or(id)),
            "status" => text(self.status),
            "title" => text(self.events.first()?.title),
            "summary" => text(self.summary.as_deref()),
            "lastActivityAt" => text(
                self.events
                    .last()
                    .map(|event| event.field(Key::CompletedAt).unwrap_or(event.created_at)),
            ),
            "createdAt" => text(self.events.first()?.created_at),
            "completedAt" => text(self.completed_at),
            "artifactRefs" => strings(&self.artifact_refs),
            "evidenceRefs" => strings(&self.evidence_refs),
            "sourceEventIds" => event_ids(&self.events),
            "isolation" => self
                .isolation_from
                .map(|event| state::ISOLATION.value(move |key| isolation_fact(event, key))),
            _ => text(settled(field)),
        })
    }
}

fn thread_id<'a>(event: &Event<'a>) -> Option<Cow<'a, str>> {
    let own = event
        .get(Key::SubagentId)
        .or(event.get(Key::WorkerId))
        .map(Cow::from);
    own.or_else(|| {
        event.fact(&[
            "subagentId",
            "agentThreadId",
            "childThreadId",
            "childSessionId",
            "targetThreadId",
        ])
    })
}

fn parent_thread<'a>(event: &Event<'a>) -> Option<Cow<'a, str>> {
    event
        .fact(&["parentThreadId"])
        .or(event.get(Key::ThreadId).map(Cow::from))
}

fn first_fact<'a>(event: &Event<'a>, field: &str) -> Option<Cow<'a, str>> {
    match field {
        "subagentId" => event.get(Key::SubagentId).map(Cow::from),
        "taskId" => event.get(Key::TaskId).map(Cow::from),
        "parentThreadId" => parent_thread(event),
        "promptPreview" => event
            .fact(&["promptPreview", "prompt", "input"])
            .map(short_preview),
        _ => event.fact(&[field]),
    }
}

fn isolation_fact<'a>(event: &Event<'a>, key: &str) -> Option<Value<'a>> {
    let value = Value::from(event.payload(key)?);
    match state::ISOLATION.field(key)?.ty {
        Type::String => event.fact(&[key]).map(Value::from),
        ty => ty.misfit(&value, false).is_none().then_some(value),
    }
}

fn delegation<'a>(id: &'a str, event: &'a Event<'a>) -> Value<'a> {
    state::DELEGATION.value(move |field| match field {
        "callId" => text(id),
        "sourceEventId" => text(event.id),
        "action" if event.family() == "handoff" => text("handoff"),
        "action" => text(
            ["wait", "interrupt", "close", "send_input"]
                .into_iter()
                .find(|word| event.class.contains(word))
                .unwrap_or("spawn"),
        ),
        "parentThreadId" | "promptPreview" => first_fact(event, field).map(Value::from),
        "targetThreadIds" => Some(thread_id(event).into_iter().collect()),
        "status" => text(event.status),
        "title" => text(event.title),
        "createdAt" => text(event.created_at),
        "completedAt" => text(event.field(Key::CompletedAt)),
        _ => None,
    })
}

fn activity<'a>(event: &'a Event<'a>) -> Value<'a> {
    state::ACTIVITY.value(move |field| match field {
        "activityId" | "sourceEventId" => text(event.id),
        "threadId" => thread_id(event).map(Value::from),
        "kind" => text(activity_kind(event)),
        "status" => text(event.status),
        "title" => text(event.title),
        "createdAt" => text(event.created_at),
        _ => None,
    })
}

fn activity_kind(event: &Event) -> &'static str {
    let is_interruption = |text: &str| {
        ["cancel", "abort", "interrupt", "closed"]
            .iter()
            .any(|word| text.contains(word))
    };
    match event.family() {
        _ if event.class.contains("started") => "started",
        _ if is_interruption(event.class) || is_interruption(event.status) => "interrupted",
        _ if event.class.contains("completed") => "completed",
        _ if event.class.contains("failed") => "failed",
        "handoff" => "handoff",
        "review" => "review",
        "channel" | "tool" | "model" | "artifact" => "interacted",
        _ => "updated",
    }
}
