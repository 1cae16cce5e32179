//! v1 event facts, which are also what an export holds in either dialect.

use std::borrow::Cow;

use foldhash::HashMap;

use super::{Known, invalid};
use crate::{
    input::{
        document::Record,
        translate::{ANSWER_CONTROLS, APPROVAL_CONTROLS, Draft, Translator, text_of},
    },
    json::Json,
};

/// The server's copies of its own bookkeeping.
const DROPPED: [&str; 2] = ["session", "runtimeEvent"];
/// The payload keys from which the projection would take a text.
const TEXT_KEYS: [&str; 7] = [
    "session",
    "runtimeEvent",
    "text",
    "delta",
    "message",
    "content",
    "summary",
];

/// The server sends the same text in up to four ways. A turn's text comes from the best that it has.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum TextSource {
    Items,
    Completions,
    Messages,
    Deltas,
}

type TurnId<'a> = Option<Cow<'a, str>>;

#[derive(Default)]
pub(super) struct Reader<'a> {
    sources: HashMap<TurnId<'a>, TextSource>,
    /// The text and reasoning that is streaming, by turn.
    open: HashMap<TurnId<'a>, indexmap::IndexSet<Stream<'a>>>,
    action_turns: HashMap<Cow<'a, str>, TurnId<'a>>,
}

#[derive(PartialEq, Eq, Hash)]
struct Stream<'a> {
    family: &'static str,
    message: Option<Cow<'a, str>>,
    subagent: Option<Cow<'a, str>>,
}

pub(super) fn id_of(event: Json) -> Option<String> {
    Some(format!("appserver:{}", event.first_filled(&["eventId"])?))
}

pub(super) fn is_delta(kind: &str) -> bool {
    matches!(
        kind,
        "message.delta" | "message.delta_batch" | "message.batch"
    )
}

/// The JSON string, or the list of parts, that holds a delta's text.
pub(super) fn delta_of(payload: Json) -> Option<Json> {
    let parts = || {
        ["message.content", "content"]
            .iter()
            .find_map(|key| payload.get(key))
    };
    plain_text_of(payload).or_else(parts)
}

fn plain_text_of(payload: Json) -> Option<Json> {
    ["text", "delta", "message", "message.text", "message.delta"]
        .iter()
        .find_map(|key| payload.get(key).filter(|value| value.is_string()))
}

/// A string is copied as it was sent, since it may end in half of a character.
fn delta(class: &str, payload: Json) -> Draft {
    match delta_of(payload) {
        Some(parts) if !parts.is_string() => {
            Draft::new(class, "running").fact("text", text_of(parts).as_str())
        }
        text => Draft::new(class, "running").copy("text", text),
    }
}

/// Starts on an event fact. Gives its type and payload, unless it is not one.
pub(super) fn begin<'a>(
    event: Record<'a>,
    out: &mut Translator<'a, '_>,
) -> Option<(Cow<'a, str>, Json<'a>)> {
    let json = event.json;
    let (id, kind, sequence) = (
        id_of(json),
        json.first_filled(&["type"]),
        json.get("sequence").and_then(Json::as_integer),
    );
    let lacks = [
        ("a string `eventId`", id.is_none()),
        ("a string `type`", kind.is_none()),
        ("an integer `sequence`", sequence.is_none_or(|it| it < 0)),
    ];
    if let Some((what, _)) = lacks.iter().find(|(_, is_lacking)| *is_lacking) {
        invalid(out, event.span, format!("an App Server event needs {what}"));
        return None;
    }
    out.begin(event, kind.as_deref()?, id);
    out.set_time(json.get("timestamp"));
    out.thread = json
        .first_filled(&["threadId", "sessionId"])
        .map(String::from);
    Some((kind?, json.get("payload").unwrap_or(Json::EMPTY_OBJECT)))
}

impl<'a> Reader<'a> {
    pub(super) fn new(events: impl Iterator<Item = Json<'a>>) -> Self {
        let mut reader = Self::default();
        for event in events {
            let source = match event.string("type").as_deref() {
                Some(kind) if is_delta(kind) => TextSource::Deltas,
                Some("message") if event.get("payload").and_then(said).is_some() => {
                    TextSource::Messages
                }
                Some("message.completed") if event.get("payload").and_then(said).is_some() => {
                    TextSource::Completions
                }
                _ => continue,
            };
            let best = reader
                .sources
                .entry(event.first_filled(&["turnId"]))
                .or_insert(source);
            *best = source.max(*best);
        }
        reader
    }

    pub(super) fn event(
        &mut self,
        event: Record<'a>,
        known: &mut Known,
        out: &mut Translator<'a, '_>,
    ) {
        let Some((kind, payload)) = begin(event, out) else {
            return;
        };
        let mut turn = event.json.first_filled(&["turnId"]);
        if let Some(action) = action_id(payload).filter(|_| kind.starts_with("action.")) {
            turn = turn.or_else(|| self.action_turns.get(&action).cloned().flatten());
            self.action_turns.insert(action, turn.clone());
        }
        out.turn = turn.as_deref().map(String::from);
        known.turns.extend(out.turn.clone());
        let class = class_of(&kind, payload);
        if matches!(&*class, "turn.completed" | "turn.failed" | "turn.canceled") {
            known.ended_turns.extend(out.turn.clone());
        }
        if matches!(
            &*class,
            "turn.completed" | "tool.started" | "command.started" | "patch.started"
        ) {
            self.finish(&turn, |_| true, out);
        }
        let draft = self
            .text(&kind, payload, turn, out)
            .unwrap_or_else(|| other(&class, payload, known));
        out.emit(draft);
    }

    /// The event, if it adds to what the user or the model says.
    fn text(
        &mut self,
        kind: &str,
        payload: Json<'a>,
        turn: TurnId<'a>,
        out: &mut Translator,
    ) -> Option<Draft> {
        let source = self
            .sources
            .get(&turn)
            .copied()
            .unwrap_or(TextSource::Items);
        let message = payload.first_filled(&["messageId", "message_id", "itemId"]);
        let message = message.or_else(|| {
            payload
                .first_filled(&["message.id"])
                .filter(|_| kind != "message")
        });
        let subagent = payload.first_filled(&["subagentId", "subagent_id"]);
        let is_said_item = payload
            .string("item.type")
            .is_some_and(|kind| kind == "agent_message");
        let (family, draft) = match kind {
            "message.created" => {
                let text = ["input", "content", "text"]
                    .iter()
                    .filter_map(|key| payload.get(key))
                    .map(text_of)
                    .find(|text| !text.is_empty());
                return Some(
                    Draft::new("turn.submitted", "completed")
                        .fact("text", text.as_deref())
                        .copy_rest(payload, &TEXT_KEYS),
                );
            }
            "message.completed" | "item.completed"
                if (source == TextSource::Items && is_said_item)
                    || (source == TextSource::Completions && kind == "message.completed") =>
            {
                let text = payload.get("item.text").map(text_of).or(said(payload));
                let id = message.or(payload.first_filled(&["item.id"]));
                return Some(
                    Draft::new("model.completed", "completed")
                        .fact("text", text.as_deref())
                        .fact("messageId", id.as_deref()),
                );
            }
            "message.completed" | "reasoning.final" => {
                let family = if kind == "reasoning.final" {
                    "reasoning"
                } else {
                    "model"
                };
                self.finish(
                    &turn,
                    |stream| {
                        stream.family == family && (message.is_none() || stream.message == message)
                    },
                    out,
                );
                return Some(Draft::note().copy_rest(payload, &DROPPED));
            }
            "message" if source == TextSource::Messages => (
                "model",
                Draft::new("model.delta", "running").fact("text", said(payload)?.as_str()),
            ),
            "thinking.delta" | "reasoning.delta" => {
                ("reasoning", delta("reasoning.delta", payload))
            }
            _ if is_delta(kind) => ("model", delta("model.delta", payload)),
            _ => return None,
        };
        let stream = Stream {
            family,
            message,
            subagent,
        };
        let draft = stream.mark(draft).copy_rest(payload, &TEXT_KEYS);
        self.open.entry(turn).or_default().insert(stream);
        Some(draft)
    }

    /// The server never says that a text is over.
    fn finish(
        &mut self,
        turn: &TurnId<'a>,
        is_over: impl Fn(&Stream) -> bool,
        out: &mut Translator,
    ) {
        let Some(open) = self.open.get_mut(turn) else {
            return;
        };
        open.iter()
            .filter(|stream| is_over(stream))
            .for_each(|stream| {
                out.emit(
                    stream.mark(
                        Draft::new(format!("{}.completed", stream.family), "completed")
                            .title("Finished"),
                    ),
                );
            });
        open.retain(|stream| !is_over(stream));
    }
}

impl Stream<'_> {
    fn mark(&self, draft: Draft) -> Draft {
        draft
            .fact("messageId", self.message.as_deref())
            .field("subagentId", self.subagent.as_deref())
    }
}

/// What the assistant says in a `message` event.
fn said(payload: Json) -> Option<String> {
    let parts = payload
        .list("message.content")
        .filter(|part| part.string("type").is_none_or(|kind| kind == "text"));
    let text = plain_text_of(payload).map_or_else(|| parts.map(text_of).collect(), text_of);
    Some(text).filter(|text| {
        !text.is_empty()
            && payload
                .string("message.role")
                .is_none_or(|role| role == "assistant")
    })
}

fn action_id(payload: Json<'_>) -> Option<Cow<'_, str>> {
    payload.first_filled(&["request_id", "requestId", "action_id", "actionId", "id"])
}

fn class_of<'k>(kind: &'k str, payload: Json) -> Cow<'k, str> {
    // A v2 export has no tool events, only items.
    let is_call = || {
        matches!(
            payload.string("item.kind").as_deref(),
            Some("command" | "tool" | "mcpToolCall")
        )
    };
    match kind {
        "artifact.snapshot" => "artifact.changed".into(),
        "item.started" if is_call() => "tool.started".into(),
        "item.completed" if is_call() => if payload
            .string("item.status")
            .is_some_and(|it| it == "completed")
        {
            "tool.result"
        } else {
            "tool.failed"
        }
        .into(),
        "runtime.status"
        | "reasoning.summary"
        | "subagent.status_changed"
        | "subagent_status_changed" => "run.status".into(),
        _ if ["turn.completed", "turn.failed", "turn.canceled"]
            .iter()
            .any(|ending| kind.eq_ignore_ascii_case(ending)) =>
        {
            kind.to_lowercase().into()
        }
        _ => kind.into(),
    }
}

fn status_of(class: &str, payload: Json) -> &'static str {
    let given = payload
        .first_filled(&["status", "runtime_status", "state"])
        .unwrap_or_default()
        .to_lowercase();
    let has_failed = ["result.success", "success"]
        .iter()
        .any(|key| payload.get(key).and_then(Json::as_bool) == Some(false))
        || payload
            .get("exitCode")
            .and_then(Json::as_integer)
            .is_some_and(|code| code != 0);
    match (class.rsplit('.').next().unwrap_or_default(), given.trim()) {
        ("completed", _) if class == "turn.completed" => "completed",
        ("failed" | "error", _)
        | (_, "failed" | "error" | "expired" | "closed" | "aborted" | "not_found") => "failed",
        ("canceled" | "cancelled", _) | (_, "canceled" | "cancelled") => "canceled",
        ("result" | "exited", _) if has_failed => "failed",
        (_, "completed" | "done" | "success") => "completed",
        ("blocked" | "denied", _) | (_, "blocked" | "waiting" | "needs_input") => "blocked",
        _ if matches!(class, "action.required" | "handoff.requested") => "pending",
        (_, "running" | "queued" | "pending") => "running",
        ("completed" | "resolved" | "result" | "changed" | "verdict" | "exited" | "applied", _) => {
            "completed"
        }
        _ => "running",
    }
}

/// An event that keeps its class, with its ids found wherever the server puts them.
pub(super) fn other(class: &str, payload: Json, known: &mut Known) -> Draft {
    let find = |keys: &[&str]| payload.first_filled(keys);
    let family = class.split('.').next().unwrap_or_default();
    let mut draft = Draft::new(class, status_of(class, payload))
        .title(
            find(&[
                "title",
                "name",
                "toolName",
                "tool_name",
                "data.prompt",
                "artifact.filePath",
            ])
            .as_deref(),
        )
        .field(
            "detail",
            find(&["detail", "message", "error", "reason"]).as_deref(),
        )
        .field(
            "owner",
            Some(family).filter(|family| matches!(*family, "artifact" | "evidence")),
        );
    let call = match family {
        "tool" => find(&[
            "toolCallId",
            "tool_call_id",
            "toolId",
            "tool_id",
            "id",
            "item.itemId",
        ]),
        "action" | "command" | "patch" | "test" => {
            find(&["toolCallId", "tool_call_id", "data.toolCallId"])
        }
        _ => None,
    };
    draft = draft.field("toolCallId", call.as_deref()).field(
        "actionId",
        action_id(payload).filter(|_| family == "action").as_deref(),
    );
    for noun in [
        "task", "subagent", "run", "step", "handoff", "review", "channel",
    ] {
        draft = draft.field(
            &format!("{noun}Id"),
            find(&[&format!("{noun}Id"), &format!("{noun}_id")]).as_deref(),
        );
    }
    for noun in ["artifact", "evidence"] {
        let keys = ["Id", "_id", "Ref", "_ref"].map(|ending| format!("{noun}{ending}"));
        let own = keys
            .iter()
            .flat_map(|key| [find(&[key]), find(&[&format!("{noun}.{key}")])])
            .flatten();
        let listed = [format!("{noun}Refs"), format!("{noun}_refs")].map(|key| payload.list(&key));
        let ids: indexmap::IndexSet<_> = own
            .chain(listed.into_iter().flatten().filter_map(Json::as_str))
            .collect();
        known.refs.extend(ids.iter().map(|id| id.to_string()));
        draft = draft
            .field(&format!("{noun}Id"), ids.first().map(|id| &**id))
            .refs(&format!("{noun}Refs"), &Vec::from_iter(ids));
    }
    let others: Vec<_> = payload
        .list("refIds")
        .chain(payload.list("ref_ids"))
        .filter_map(Json::as_str)
        .collect();
    with_facts(draft.refs("refIds", &others), class, payload).copy_rest(payload, &DROPPED)
}

/// Lifts the facts that the projection reads out of where the server nests them.
fn with_facts(draft: Draft, class: &str, payload: Json) -> Draft {
    let find = |keys: &[&str]| payload.first_filled(keys);
    match class {
        "tool.started" => draft.fact(
            "toolName",
            find(&["toolName", "tool_name", "item.payload.name", "item.kind"]).as_deref(),
        ),
        "tool.result" | "tool.failed" => draft
            .fact("output", find(&["output", "result.output"]).as_deref())
            .fact("error", find(&["error", "result.error"]).as_deref()),
        "artifact.changed" => draft.fact("path", find(&["path", "artifact.filePath"]).as_deref()),
        "action.required" => {
            let kind = find(&["action_type", "actionType", "actionKind"]);
            let controls = match kind.as_deref() {
                Some("tool_confirmation") => Some(APPROVAL_CONTROLS),
                Some("ask_user" | "elicitation") => Some(ANSWER_CONTROLS),
                _ => None,
            };
            draft.fact("actionKind", kind.as_deref()).raw(
                "controls",
                payload.get("controls").map(Json::text).or(controls),
            )
        }
        "action.resolved" => {
            let is_refused = payload.get("confirmed").and_then(Json::as_bool) == Some(false);
            draft.fact(
                "decision",
                find(&["decision"])
                    .as_deref()
                    .or(is_refused.then_some("deny")),
            )
        }
        _ => draft,
    }
}
