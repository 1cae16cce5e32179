//! Tells what each record of a log is, with or without a note of who sent it.

use foldhash::HashSet;
use indexmap::IndexMap;

use super::{known::refuse, v1::is_delta};
use crate::{
    contract::{Dialect, Surface},
    fixture::Notification,
    json::{Members, RawJson, SharedJson},
    protocol::translator::Translator,
    text::{Span, Text},
};

/// The server's requests, beside those that start with `item/`.
const SERVER_METHODS: [&str; 5] = [
    "mcpServer/elicitation/request",
    "execCommandApproval",
    "applyPatchApproval",
    "account/chatgptAuthTokens/refresh",
    "attestation/generate",
];

/// The records of a recording, told apart.
#[derive(Default)]
pub(crate) struct Log {
    pub entries: Vec<LogEntry>,
    /// Every message that a client's listener might hear.
    pub notifications: Vec<Notification>,
    /// The requests that have no reply yet. Each direction has its own ids, and they overlap.
    from_client: IndexMap<Text, ClientRequest>,
    from_server: HashSet<Text>,
    turns_with_deltas: HashSet<Text>,
}

/// A record that says something of the conversation.
pub(crate) enum LogEntry {
    /// A v1 event fact, bare or from a notification.
    Event(SharedJson),
    Notification(RpcMessage),
    ServerRequest(RpcMessage),
    ClientReply(RpcMessage),
    ServerReply(ServerReply),
}

/// A JSON-RPC message.
pub(crate) struct RpcMessage {
    /// Empty for a reply.
    pub method: Text,
    pub body: SharedJson,
    /// The message, or in a transcript the object that wraps it.
    pub record: SharedJson,
}

/// The server's answer. If the log lacks the request, the method is told from the answer.
pub(crate) struct ServerReply {
    pub method: Text,
    pub params: Option<SharedJson>,
    /// The result, or the error.
    pub outcome: Result<SharedJson, SharedJson>,
    pub span: Span,
}

/// A request of the client's.
pub(crate) struct ClientRequest {
    pub method: Text,
    pub params: SharedJson,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq)]
enum Sender {
    Client,
    Server,
}

impl ServerReply {
    /// The result, if this is a read or an export that succeeded.
    pub(crate) fn snapshot(&self) -> Option<&SharedJson> {
        match Surface::of_method(&self.method)? {
            Surface::Read | Surface::Evidence => self.outcome.as_ref().ok(),
            Surface::Events => None,
        }
    }

    pub(crate) fn result(&self) -> Option<RawJson<'_>> {
        self.outcome.as_ref().ok().map(SharedJson::json)
    }
}

impl Log {
    pub(crate) fn read<'r>(
        records: impl Iterator<Item = &'r SharedJson>,
        out: &mut Translator,
    ) -> Self {
        let mut log = Self::default();
        for record in records {
            out.fixture.unjudged.push(record.clone());
            if let Err(problem) = log.add(record) {
                refuse(problem, record.span(), out);
                out.thin_findings();
            }
        }
        if log.replies().any(|it| it.method == "evidence/export") {
            log.turns_with_deltas = log.entries.iter().filter_map(turn_of_delta).collect();
        }
        log
    }

    pub(crate) fn dialect(&self) -> Dialect {
        let starts_a_v2_turn = |reply: &ServerReply| {
            reply.method == "turn/start"
                && reply.result().is_some_and(|it| it.get("turn.id").is_some())
        };
        if self.has_v2_lifecycle() || self.replies().any(starts_a_v2_turn) {
            Dialect::V2
        } else {
            Dialect::V1
        }
    }

    /// Whether it holds events as they happened, and not only snapshots.
    pub(crate) fn has_live_events(&self) -> bool {
        self.events().next().is_some() || self.has_v2_lifecycle()
    }

    pub(crate) fn unanswered(&self) -> impl Iterator<Item = &ClientRequest> {
        self.from_client.values()
    }

    /// Whether the server sent any of the turn's text as it came.
    pub(crate) fn has_deltas_of(&self, turn: &str) -> bool {
        self.turns_with_deltas.contains(turn)
    }

    /// Whether it holds the client's request for a turn, or the reply to one.
    pub(crate) fn has_turn_request(&self) -> bool {
        let unanswered = self.unanswered().map(|request| &request.method);
        let mut methods = unanswered.chain(self.replies().map(|reply| &reply.method));
        methods.any(|method| Surface::of_method(method) == Some(Surface::Events))
    }

    /// Only Lime names itself in the handshake, and has v1 events beside its items.
    pub(crate) fn is_from_lime(&self) -> bool {
        let is_limes_hello = |result: RawJson| {
            result
                .string("serverInfo.protocolVersion")
                .is_some_and(|version| version.starts_with("appserver."))
        };
        self.events().next().is_some()
            || self
                .replies()
                .filter_map(ServerReply::result)
                .any(is_limes_hello)
    }

    /// The v1 event facts.
    pub(crate) fn events(&self) -> impl Iterator<Item = &SharedJson> {
        self.entries.iter().filter_map(|entry| match entry {
            LogEntry::Event(event) => Some(event),
            _ => None,
        })
    }

    pub(crate) fn replies(&self) -> impl DoubleEndedIterator<Item = &ServerReply> {
        self.entries.iter().filter_map(|entry| match entry {
            LogEntry::ServerReply(reply) => Some(reply),
            _ => None,
        })
    }

    fn has_v2_lifecycle(&self) -> bool {
        self.entries.iter().any(|entry| match entry {
            LogEntry::Notification(RpcMessage { method, .. }) => {
                method.starts_with("item/")
                    || method == "turn/started"
                    || method == "turn/completed"
            }
            _ => false,
        })
    }

    fn add(&mut self, record: &SharedJson) -> Result<(), &'static str> {
        let mut members = Members::of(record.json());
        let sender = match members.string("from").as_deref() {
            Some("client") => Some(Sender::Client),
            Some("server") => Some(Sender::Server),
            _ => None,
        };
        if let (Some(_), Some(wrapped)) = (members.get("from"), members.get("message")) {
            if sender.is_none() {
                return Err(r#"`from` must be "client" or "server""#);
            }
            members.read(wrapped);
        }
        let message = RpcMessage {
            method: members.string("method").unwrap_or_default().into(),
            body: record.keep(members.object()),
            record: record.clone(),
        };
        let id = members.get("id").map(RawJson::text);
        let error = members.get("error").map(|error| Err(record.keep(error)));
        let outcome = error.or(members
            .member("result")
            .map(|result| Ok(record.keep(result))));
        match (members.string("method"), id, outcome) {
            (Some(_), Some(id), _) => self.add_request(message, id, sender),
            (Some(_), None, _) => self.add_notification(message, sender),
            (None, id, Some(outcome)) => {
                self.add_reply(message, id.unwrap_or_default(), outcome, sender);
            }
            (None, _, None) => self.entries.push(bare_entry(message)?),
        }
        Ok(())
    }

    fn add_request(&mut self, message: RpcMessage, id: &str, sender: Option<Sender>) {
        let method = &message.method;
        let is_from_server = match sender {
            Some(sender) => sender == Sender::Server,
            None => method.starts_with("item/") || SERVER_METHODS.contains(&method.as_str()),
        };
        if is_from_server {
            self.from_server.insert(id.into());
            self.entries.push(LogEntry::ServerRequest(message));
        } else {
            let request = ClientRequest {
                params: message.params(),
                span: message.record.span(),
                method: message.method,
            };
            self.from_client.insert(id.into(), request);
        }
    }

    fn add_notification(&mut self, message: RpcMessage, sender: Option<Sender>) {
        if message.method != "initialized" && !message.method.starts_with('$') {
            self.notifications.push(Notification {
                message: message.body.clone(),
                span: message.record.span(),
            });
        }
        if sender == Some(Sender::Client) {
            return;
        }
        if message.method == "agentSession/event" {
            let params = message.params();
            self.entries
                .push(LogEntry::Event(params.get("event").unwrap_or(params)));
        } else {
            self.entries.push(LogEntry::Notification(message));
        }
    }

    fn add_reply(
        &mut self,
        message: RpcMessage,
        id: &str,
        outcome: Result<SharedJson, SharedJson>,
        sender: Option<Sender>,
    ) {
        let is_from_client = if let Some(sender) = sender {
            sender == Sender::Client
        } else {
            let is_answer = outcome.as_ref().is_ok_and(|result| {
                ["decision", "answers", "action", "permissions", "success"]
                    .iter()
                    .any(|key| result.json().get(key).is_some())
            });
            self.from_server.contains(id) && (is_answer || !self.from_client.contains_key(id))
        };
        if is_from_client {
            self.from_server.remove(id);
            self.entries.push(LogEntry::ClientReply(message));
            return;
        }
        let (method, params) = match self.from_client.swap_remove(id) {
            Some(request) => (request.method, Some(request.params)),
            None => (guess_method(&outcome).into(), None),
        };
        let span = message.record.span();
        self.entries.push(LogEntry::ServerReply(ServerReply {
            method,
            params,
            outcome,
            span,
        }));
    }
}

impl RpcMessage {
    /// An empty object, if it has none.
    pub(crate) fn params(&self) -> SharedJson {
        let params = self.body.json().get("params");
        self.body.keep(params.unwrap_or(RawJson::EMPTY_OBJECT))
    }

    /// The thread that a request or a notification names.
    pub(crate) fn thread(&self) -> Option<Text> {
        let paths = ["params.threadId", "params.conversationId"];
        self.body.json().first_filled(&paths).map(Text::from)
    }

    /// Whether a request keeps its turn from going on until it is answered.
    pub(crate) fn is_blocking(&self) -> bool {
        let given = self.body.json().get("params.isBlocking");
        given.and_then(RawJson::as_bool) != Some(false)
    }
}

fn turn_of_delta(entry: &LogEntry) -> Option<Text> {
    let delta = match entry {
        LogEntry::Event(event) if is_delta(&event.json().string("type")?) => event.json(),
        LogEntry::Notification(message) if message.method == "item/agentMessage/delta" => {
            message.body.json().get("params")?
        }
        _ => return None,
    };
    delta.string("turnId").map(Text::from)
}

/// An event, a read or an export that was saved without its JSON-RPC message.
fn bare_entry(RpcMessage { body, record, .. }: RpcMessage) -> Result<LogEntry, &'static str> {
    let has = |path| body.json().get(path).is_some();
    if let Some(event) = body
        .get("event")
        .filter(|event| event.json().get("eventId").is_some())
    {
        Ok(LogEntry::Event(event))
    } else if has("eventId") || has("type") {
        Ok(LogEntry::Event(body))
    } else if has("session") || has("thread") {
        let method = if has("exportedAt") {
            "evidence/export"
        } else {
            "thread/read"
        };
        Ok(LogEntry::ServerReply(ServerReply {
            method: method.into(),
            params: None,
            outcome: Ok(body),
            span: record.span(),
        }))
    } else {
        Err("this is neither a JSON-RPC message nor an App Server event, read or export")
    }
}

/// Empty if the reply does not tell.
fn guess_method(outcome: &Result<SharedJson, SharedJson>) -> &'static str {
    let result = match outcome {
        Ok(result) => result.json(),
        Err(error) => return refused_method(error.json()).unwrap_or_default(),
    };
    if result.get("exportedAt").is_some() {
        "evidence/export"
    } else if result.get("turns").is_some() || result.list("thread.turns").next().is_some() {
        "thread/read"
    } else if result.get("turn").is_some() {
        "turn/start"
    } else {
        ""
    }
}

fn refused_method(error: RawJson) -> Option<&'static str> {
    let message = error.string("message")?;
    // Codex lists every method that it knows after the one that it does not.
    let complaint = message.split(", expected").next()?;
    [
        "evidence/export",
        "thread/read",
        "agentSession/read",
        "turn/start",
    ]
    .into_iter()
    .find(|method| complaint.contains(method))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each record of one log, with what it is taken for.
    #[track_caller]
    fn check(table: &[(&str, &str)]) {
        let mut log = Log::default();
        for (record, expected) in table {
            let before = log.entries.len();
            let found = match (log.add(&SharedJson::of(record)), log.entries.get(before)) {
                (Err(_), _) => "refused",
                (Ok(()), None) => "nothing",
                (Ok(()), Some(LogEntry::Event(_))) => "event",
                (Ok(()), Some(LogEntry::Notification(_))) => "notification",
                (Ok(()), Some(LogEntry::ServerRequest(_))) => "server request",
                (Ok(()), Some(LogEntry::ClientReply(_))) => "client reply",
                (Ok(()), Some(LogEntry::ServerReply(reply))) => reply.method.as_str(),
            };
            assert_eq!(found, *expected, "{record}");
        }
    }

    #[test]
    fn replies_with_one_id_are_told_apart_by_their_content() {
        check(&[
            (r#"{"id": 1, "method": "turn/start"}"#, "nothing"),
            (
                r#"{"id": 1, "method": "item/fileChange/requestApproval"}"#,
                "server request",
            ),
            (
                r#"{"id": 1, "result": {"decision": "accept"}}"#,
                "client reply",
            ),
            (r#"{"id": 1, "result": {}}"#, "turn/start"),
            (
                r#"{"id": 2, "result": {"exportedAt": "now"}}"#,
                "evidence/export",
            ),
        ]);
    }

    #[test]
    fn a_transcript_says_who_sent_what() {
        check(&[
            (
                r#"{"from": "server", "message": {"method": "turn/started"}}"#,
                "notification",
            ),
            (
                r#"{"from": "client", "message": {"method": "initialized"}}"#,
                "nothing",
            ),
            (
                r#"{"from": "proxy", "message": {"method": "turn/started"}}"#,
                "refused",
            ),
            (
                r#"{"method": "agentSession/event", "params": {"event": {}}}"#,
                "event",
            ),
            (r#"{"hello": 1}"#, "refused"),
        ]);
    }
}
