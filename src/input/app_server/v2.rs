//! v2 notifications and server requests.

use foldhash::{HashMap, HashSet};

use super::{Known, invalid, v1};
use crate::{
    input::{
        document::Record,
        translate::{ANSWER_CONTROLS, APPROVAL_CONTROLS, Draft, Translator, text_of},
    },
    json::Json,
    text::quote,
};

#[derive(Default)]
pub(super) struct Reader<'a> {
    /// The open requests by JSON-RPC id: the action's id, and its turn.
    requests: HashMap<&'a str, (String, Option<String>)>,
    /// By turn and item: the user messages that have been shown, and how much reasoning has been streamed.
    seen: HashMap<(Option<String>, String), usize>,
    side_events: HashSet<String>,
}

pub(super) fn is_lifecycle(method: &str) -> bool {
    method.starts_with("item/") || matches!(method, "turn/started" | "turn/completed")
}

/// How a turn with this status ended, in either dialect's words.
pub(super) fn ending_of(status: &str) -> Option<&'static str> {
    match status {
        "completed" => Some("completed"),
        "failed" => Some("failed"),
        "interrupted" | "canceled" => Some("canceled"),
        _ => None,
    }
}

/// Lime sends no `turn/started`, so a turn starts at whatever first names it.
pub(super) fn enter_turn(turn: &str, known: &mut Known, out: &mut Translator) {
    out.turn = Some(turn.into());
    if known.turns.insert(turn.into()) {
        out.emit(Draft::new("turn.started", "running").title("Turn started"));
    }
}

pub(super) fn end_turn(turn: Json, ending: &'static str, known: &mut Known, out: &mut Translator) {
    known.ended_turns.extend(out.turn.clone());
    known
        .last_turns
        .extend(out.thread.clone().zip(out.turn.clone()));
    out.emit(
        Draft::new(format!("turn.{ending}"), ending)
            .field("detail", turn.string("error.message").as_deref()),
    );
}

impl<'a> Reader<'a> {
    pub(super) fn notification(
        &mut self,
        method: &str,
        params: Json<'a>,
        record: Record<'a>,
        known: &mut Known,
        out: &mut Translator<'a, '_>,
    ) {
        if method == "serverRequest/resolved" {
            return self.close(
                params.get("requestId"),
                record,
                method,
                Draft::new("action.resolved", "completed"),
                out,
            );
        }
        let needs: &[&str] = match method {
            "turn/started" | "turn/completed" => &["turn.id", "turn.status"],
            "item/started" | "item/completed" => &["turnId", "item.id", "item.type"],
            "item/agentMessage/delta"
            | "item/plan/delta"
            | "item/reasoning/textDelta"
            | "item/reasoning/summaryTextDelta" => &["turnId", "itemId", "delta"],
            "item/reasoning/summaryPartAdded" => &["turnId", "itemId"],
            _ => return out.pass_over(record, method),
        };
        if let Some(key) = needs.iter().find(|key| params.string(key).is_none()) {
            return invalid(
                out,
                record.span,
                format!("`{method}` needs a string `{key}`"),
            );
        }
        out.begin(record, method, None);
        out.set_time(
            ["completedAtMs", "startedAtMs"]
                .iter()
                .find_map(|key| params.get(key))
                .or(record.json.get("emittedAtMs")),
        );
        out.thread = params.string("threadId").map(String::from);
        enter_turn(&params.string(needs[0]).unwrap_or_default(), known, out);

        let id = params.string("itemId").unwrap_or_default();
        let delta = |class| {
            Draft::new(class, "running")
                .fact("messageId", &*id)
                .copy("delta", params.get("delta"))
        };
        match (method, params.get("item"), params.get("turn")) {
            ("item/started" | "item/completed", Some(item), _) => {
                self.item(item, method == "item/completed", out)
            }
            ("turn/completed", _, Some(turn)) => {
                match turn.string("status").as_deref().and_then(ending_of) {
                    Some(ending) => end_turn(turn, ending, known, out),
                    None => invalid(
                        out,
                        record.span,
                        "`turn/completed` needs the status `completed`, `failed` or `interrupted`"
                            .into(),
                    ),
                }
            }
            ("item/agentMessage/delta", ..) => out.emit(delta("model.delta")),
            ("item/plan/delta", ..) => out.emit(delta("plan.delta")),
            ("item/reasoning/textDelta" | "item/reasoning/summaryTextDelta", ..) => {
                *self
                    .seen
                    .entry((out.turn.clone(), id.to_string()))
                    .or_default() += visible_length(&params.string("delta").unwrap_or_default());
                out.emit(delta("reasoning.delta"));
            }
            ("item/reasoning/summaryPartAdded", ..)
                if self.seen.contains_key(&(out.turn.clone(), id.to_string())) =>
            {
                out.emit(
                    Draft::new("reasoning.delta", "running")
                        .fact("messageId", &*id)
                        .fact("delta", "\n\n"),
                );
            }
            _ => {}
        }
        out.ensure_event();
    }

    pub(super) fn item(&mut self, item: Json<'a>, is_over: bool, out: &mut Translator) {
        let (id, kind) = (
            item.string("id").unwrap_or_default(),
            item.string("type").unwrap_or_default(),
        );
        let key = (out.turn.clone(), id.to_string());
        let message = |class| Draft::new(class, "completed").fact("messageId", &*id);
        let draft = match (&*kind, is_over) {
            ("userMessage", _) if self.seen.insert(key.clone(), 0).is_none() => {
                message("turn.submitted").fact("text", item.get("content").map(text_of).as_deref())
            }
            ("agentMessage", true) => message("model.completed").copy("text", item.get("text")),
            ("plan", true) => message("plan.final").copy("text", item.get("text")),
            ("reasoning", true) => {
                let parts: Vec<_> = item
                    .list("summary")
                    .chain(item.list("content"))
                    .map(text_of)
                    .collect();
                // Lime leaves the streamed content out of the completed item.
                let is_whole = |text: &String| {
                    self.seen
                        .get(&key)
                        .is_none_or(|streamed| visible_length(text) >= *streamed)
                };
                message("reasoning.completed")
                    .fact("text", Some(parts.join("\n\n")).filter(is_whole).as_deref())
            }
            ("imageView", true) => Draft::new("artifact.changed", "completed")
                .field("artifactId", &*id)
                .copy("path", item.get("path")),
            (_, true) if let Some(status) = unfinished_status(item, &kind) => {
                let message = format!(
                    "a completed `{kind}` needs the status `completed`, `failed` or `declined`, not {}",
                    quote(&status)
                );
                return invalid(out, out.span(), message);
            }
            _ => call(item, &id, &kind, is_over).unwrap_or_else(|| Draft::note().title(&*kind)),
        };
        out.emit(draft);
    }

    pub(super) fn request(
        &mut self,
        method: &str,
        record: Record<'a>,
        known: &mut Known,
        out: &mut Translator<'a, '_>,
    ) {
        let is_approval = method.ends_with("/requestApproval");
        if !is_approval
            && !matches!(
                method,
                "item/tool/requestUserInput" | "mcpServer/elicitation/request"
            )
        {
            return out.pass_over(record, method);
        }
        let (id, params) = (
            record.json.get("id").map_or("", Json::text),
            record.json.get("params").unwrap_or(Json::EMPTY_OBJECT),
        );
        out.begin(record, method, None);
        params
            .first_filled(&["turnId"])
            .into_iter()
            .for_each(|turn| enter_turn(&turn, known, out));
        let action = params
            .first_filled(&["approvalId"])
            .map_or_else(|| format!("request-{}", id.trim_matches('"')), String::from);
        let question = params
            .list("questions")
            .next()
            .and_then(|question| question.string("question"));
        out.emit(
            Draft::new("action.required", "pending")
                .title(
                    params
                        .first_filled(&["reason", "message", "command"])
                        .or(question)
                        .as_deref(),
                )
                .field("actionId", &*action)
                .field(
                    "toolCallId",
                    params.string("itemId").filter(|_| is_approval).as_deref(),
                )
                .fact(
                    "actionKind",
                    if is_approval {
                        "tool_confirmation"
                    } else {
                        "ask_user"
                    },
                )
                .raw(
                    "controls",
                    if is_approval {
                        APPROVAL_CONTROLS
                    } else {
                        ANSWER_CONTROLS
                    },
                ),
        );
        self.requests.insert(id, (action, out.turn.clone()));
    }

    /// The server counts an error or an unreadable reply as a refusal.
    pub(super) fn reply(&mut self, record: Record<'a>, out: &mut Translator<'a, '_>) {
        let json = record.json;
        let given = json.get("result.decision").or(json.get("result.action"));
        let decision = given.and_then(|given| {
            given
                .as_str()
                .or(given.members().next().map(|(name, _)| name))
        });
        let draft = if json.get("error.code").and_then(Json::as_integer) == Some(-32800) {
            Draft::new("action.canceled", "canceled")
        } else {
            let otherwise = if json.get("result.answers").is_some() {
                "answer"
            } else {
                "decline"
            };
            Draft::new("action.resolved", "completed")
                .fact("decision", decision.as_deref().unwrap_or(otherwise))
        };
        // Only the server's messages are judged.
        self.close(
            json.get("id"),
            Record {
                json: Json::EMPTY_OBJECT,
                ..record
            },
            "reply",
            draft,
            out,
        );
    }

    fn close(
        &mut self,
        id: Option<Json>,
        record: Record<'a>,
        name: &str,
        draft: Draft,
        out: &mut Translator<'a, '_>,
    ) {
        if let Some((action, turn)) = id.and_then(|id| self.requests.remove(id.text())) {
            out.begin(record, name, None);
            out.emit(
                draft
                    .title("Answered")
                    .field("actionId", &*action)
                    .in_turn(turn),
            );
        }
    }

    /// The items already tell everything but the artifacts, so the rest must not be shown twice.
    pub(super) fn side_event(
        &mut self,
        event: Record<'a>,
        known: &mut Known,
        out: &mut Translator<'a, '_>,
    ) {
        if v1::id_of(event.json).is_some_and(|id| !self.side_events.insert(id)) {
            return;
        }
        let Some((kind, payload)) = v1::begin(event, out) else {
            return;
        };
        event
            .json
            .first_filled(&["turnId"])
            .into_iter()
            .for_each(|turn| enter_turn(&turn, known, out));
        out.emit(if kind == "artifact.snapshot" {
            v1::other("artifact.changed", payload, known)
        } else {
            Draft::note()
        });
    }
}

fn visible_length(text: &str) -> usize {
    text.split_whitespace().map(str::len).sum()
}

/// A status that would otherwise be shown as success.
fn unfinished_status(item: Json, kind: &str) -> Option<String> {
    let has_status = matches!(
        kind,
        "commandExecution" | "fileChange" | "mcpToolCall" | "dynamicToolCall"
    );
    let status = item.string("status").filter(|_| has_status)?;
    (!matches!(&*status, "completed" | "failed" | "declined")).then(|| status.into())
}

/// An item that is some kind of work.
fn call(item: Json, id: &str, kind: &str, is_over: bool) -> Option<Draft> {
    let given = item.string("status").unwrap_or_default();
    let status = match &*given {
        _ if !is_over => "running",
        "declined" => "canceled",
        _ if given == "failed" || item.get("success").and_then(Json::as_bool) == Some(false) => {
            "failed"
        }
        _ => "completed",
    };
    let start = |classes: [&str; 3]| {
        Draft::new(
            classes[usize::from(is_over) + usize::from(is_over && status != "completed")],
            status,
        )
    };
    let draft = match kind {
        "commandExecution" => start(["command.started", "command.exited", "command.exited"])
            .title(item.string("command").as_deref())
            .fact("toolName", kind)
            .copy("command", item.get("command"))
            .copy("input", item.get("command"))
            .copy("exitCode", item.get("exitCode"))
            .copy("output", item.get("aggregatedOutput"))
            .fact("status", status),
        "fileChange" => start(["patch.started", "patch.applied", "patch.failed"])
            .title(
                item.list("changes")
                    .next()
                    .and_then(|change| change.string("path"))
                    .as_deref(),
            )
            .fact("toolName", kind)
            .copy(
                "path",
                item.list("changes")
                    .next()
                    .and_then(|change| change.get("path")),
            )
            .copy("changes", item.get("changes"))
            .fact(
                "failureCategory",
                matches!(status, "failed" | "canceled").then_some(if given.is_empty() {
                    status
                } else {
                    &given
                }),
            ),
        "mcpToolCall" | "dynamicToolCall" | "imageGeneration" | "webSearch" | "sleep" => {
            let tool = item.string("tool").unwrap_or(kind.into());
            let name = item
                .string("server")
                .map_or(tool.to_string(), |server| format!("mcp__{server}__{tool}"));
            start(["tool.started", "tool.result", "tool.failed"])
                .title(&*name)
                .fact("toolName", &*name)
                .preview("input", item.get("arguments").or(item.get("query")))
                .preview("output", item.get("result").or(item.get("contentItems")))
                .preview("error", item.get("error.message").or(item.get("error")))
        }
        "collabAgentToolCall" | "subAgentActivity" => {
            let draft = start(["handoff.started", "handoff.completed", "handoff.failed"])
                .field("handoffId", id);
            return Some(draft.title(item.first_filled(&["tool", "agentPath"]).as_deref()));
        }
        _ => return None,
    };
    Some(draft.field("toolCallId", id))
}
