//! Tells what each record of a log is, with or without a note of who sent it.

use std::borrow::Cow;

use foldhash::HashMap;

use super::invalid;
use crate::{
    input::{document::Record, translate::Translator},
    json::Json,
    text::Span,
};

pub(super) enum Entry<'a> {
    /// A v1 event fact, bare or from a notification.
    Event(Record<'a>),
    Notification(Cow<'a, str>, Json<'a>, Record<'a>),
    ServerRequest(Cow<'a, str>, Record<'a>),
    ClientReply(Record<'a>),
    Reply(Reply<'a>),
}

/// The server's answer. If the log lacks the request, the method is told from the answer.
pub(super) struct Reply<'a> {
    pub method: Cow<'a, str>,
    pub params: Option<Json<'a>>,
    pub outcome: Result<Json<'a>, Json<'a>>,
    pub span: Span,
}

/// A transcript wraps each message.
pub(super) fn message_of(record: Json) -> Json {
    record
        .get("from")
        .and(record.get("message"))
        .unwrap_or(record)
}

pub(super) fn is_notification(message: Json) -> bool {
    message.get("id").is_none()
        && message
            .string("method")
            .is_some_and(|method| method != "initialized" && !method.starts_with('$'))
}

pub(super) fn classify<'r, 'a: 'r>(
    records: impl Iterator<Item = &'r Record<'a>>,
    out: &mut Translator<'a, '_>,
) -> Vec<Entry<'a>> {
    // Each direction has its own ids, and they overlap.
    let (mut from_client, mut from_server) = (HashMap::default(), foldhash::HashSet::default());
    let mut entries = Vec::new();
    for record in records {
        out.fixture.unjudged.push(record.json);
        let json = message_of(record.json);
        let (message, sender) = (
            Record {
                json,
                span: record.span,
            },
            record.json.string("from"),
        );
        let is_wrapped = json.span() != record.json.span();
        if is_wrapped && !matches!(sender.as_deref(), Some("client" | "server")) {
            invalid(
                out,
                record.span,
                r#"`from` must be "client" or "server""#.into(),
            );
            continue;
        }
        let params = json.get("params").unwrap_or(Json::EMPTY_OBJECT);
        let outcome = json
            .member("result")
            .map(Ok)
            .filter(|_| json.get("error").is_none())
            .or(json.get("error").map(Err));
        let entry = match (
            json.string("method"),
            json.get("id").map(Json::text),
            outcome,
        ) {
            (Some(method), Some(id), _)
                if sender
                    .as_deref()
                    .map_or(is_asked_by_server(&method), |sender| sender == "server") =>
            {
                from_server.insert(id);
                Entry::ServerRequest(method, message)
            }
            (Some(method), id, _) if id.is_some() || sender.as_deref() == Some("client") => {
                from_client.extend(id.map(|id| (id, (method, params))));
                continue;
            }
            (Some(method), ..) if method == "agentSession/event" => {
                Entry::Event(part(message, params.get("event").unwrap_or(params)))
            }
            (Some(method), ..) => Entry::Notification(method, params, message),
            (None, id, Some(outcome)) => {
                let id = id.unwrap_or_default();
                let is_answer = outcome.is_ok_and(|result| {
                    ["decision", "answers", "action"]
                        .iter()
                        .any(|key| result.get(key).is_some())
                });
                let seems_from_client =
                    from_server.contains(id) && (is_answer || !from_client.contains_key(id));
                if sender.map_or(seems_from_client, |sender| sender == "client") {
                    from_server.remove(id);
                    Entry::ClientReply(message)
                } else {
                    let (method, params) = from_client
                        .remove(id)
                        .map_or((guess_method(outcome), None), |(method, params)| {
                            (method, Some(params))
                        });
                    Entry::Reply(Reply {
                        method,
                        params,
                        outcome,
                        span: record.span,
                    })
                }
            }
            _ if json.get("event.eventId").is_some() => {
                Entry::Event(part(message, json.get("event").unwrap_or(json)))
            }
            _ if json.get("eventId").or(json.get("type")).is_some() => Entry::Event(message),
            _ if json.get("session").or(json.get("thread")).is_some() => {
                let method = if json.get("exportedAt").is_some() {
                    "evidence/export"
                } else {
                    "thread/read"
                };
                Entry::Reply(Reply {
                    method: method.into(),
                    params: None,
                    outcome: Ok(json),
                    span: record.span,
                })
            }
            _ => {
                invalid(
                    out,
                    record.span,
                    "this is neither a JSON-RPC message nor an App Server event, read or export"
                        .into(),
                );
                continue;
            }
        };
        entries.push(entry);
    }
    entries
}

/// A value inside a record, with its own place if the user wrote it in one piece.
pub(super) fn part<'a>(whole: Record<'a>, json: Json<'a>) -> Record<'a> {
    Record {
        json,
        span: whole.span.narrow_to(json.span()),
    }
}

fn is_asked_by_server(method: &str) -> bool {
    method.starts_with("item/") || method == "mcpServer/elicitation/request"
}

fn guess_method(outcome: Result<Json, Json>) -> Cow<'static, str> {
    let (Ok(json) | Err(json)) = outcome;
    let (has, message) = (
        |key| json.get(key).is_some(),
        json.string("message").unwrap_or_default(),
    );
    // Codex lists every method that it knows after the one that it does not.
    let named = message.split(", expected").next().unwrap_or_default();
    let refused = [
        "evidence/export",
        "thread/read",
        "agentSession/read",
        "turn/start",
    ]
    .into_iter()
    .find(|method| named.contains(method));
    Cow::from(match () {
        () if outcome.is_err() => refused.unwrap_or_default(),
        () if has("exportedAt") => "evidence/export",
        () if has("turns") || json.list("thread.turns").next().is_some() => "thread/read",
        () if has("turn") => "turn/start",
        () => "",
    })
}
