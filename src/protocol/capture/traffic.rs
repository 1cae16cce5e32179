//! Which of a page's requests went to an agent, and in which conversation.

use std::sync::Arc;

use super::{
    har::{self, Entry},
    response::{Body, Response},
};
use crate::{
    finding::{Finding, Rule},
    json::{RawJson, SharedJson},
    model::Protocol,
    protocol::{charset::ReadFile, detect, framing::is_sse},
    text::{Source, count, is_blank},
};

/// A request that may have gone to an agent.
pub(super) struct Exchange {
    pub response: Response,
    /// The method and the URL, without its query.
    pub endpoint: String,
    /// AG-UI's `threadId`, or the `id` of the AI SDK's chat.
    pub thread: Option<String>,
    /// It sends the thread's history again, to a page that starts afresh.
    pub is_replay: bool,
    evidence: Evidence,
}

/// How sure it is that an exchange is with an agent. The surest sorts last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Evidence {
    None,
    /// The answer is an event stream, but so is that of a development server.
    SomeStream,
    /// The request has `messages`, but so has one that saves a chat.
    Messages,
    Certain,
}

/// The exchanges with an agent, in order. If none is certain, the likeliest are given, so that
/// what is wrong with them is named.
pub(super) fn agent_exchanges(
    har: &Arc<Source>,
    read_other: Option<ReadFile>,
) -> Result<Vec<Exchange>, Box<Finding>> {
    let entries = har::entries(har, read_other)?;
    let mut exchanges: Vec<_> = entries.iter().filter_map(Exchange::of).collect();
    let best = exchanges.iter().map(|it| it.evidence).max();
    let best = best.unwrap_or(Evidence::None).max(Evidence::SomeStream);
    let endpoints: foldhash::HashSet<_> = exchanges
        .iter()
        .filter(|it| it.evidence == best)
        .map(|it| it.endpoint.clone())
        .collect();
    exchanges.retain(|it| {
        let is_like_one = it.evidence > Evidence::None || it.response.code() >= 400;
        it.evidence == best || (is_like_one && endpoints.contains(&it.endpoint))
    });
    drop_handshakes(&mut exchanges);
    if exchanges.is_empty() {
        let requests = count(entries.len(), "request");
        let message = format!("the HAR holds {requests}, and none that an agent answered");
        let help = "Open the Network tab before you send the prompt, and clear its filter before you export. \
            A stream over a WebSocket is not read.";
        let finding = Finding::error(Rule::EmptyStream, message).at(har.span(0..0), "");
        return Err(Box::new(finding.help(help.to_owned())));
    }
    Ok(exchanges)
}

impl Exchange {
    /// `None` for what cannot be an agent's answer, such as a preflight.
    fn of(entry: &Entry) -> Option<Self> {
        let method = entry.method();
        if matches!(&*method, "OPTIONS" | "HEAD") {
            return None;
        }
        let response = entry.response();
        let endpoint = format!("{method} {}", entry.endpoint());
        let envelope_method = entry.envelope_method().unwrap_or_default();
        let is_replay = endpoint.ends_with("/connect") || envelope_method == "agent/connect";
        let is_side_call = envelope_method.starts_with("agent/") && envelope_method != "agent/run";
        let records = agent_records(&response);
        // A thread that is new has no history, and a chat that is at rest has no stream to resume.
        let may_be_empty = is_replay
            || is_side_call
            || envelope_method == "info"
            || method == "GET" && response.code() == 204;
        if may_be_empty && records.is_empty() && !(is_replay && is_broken(&response)) {
            return None;
        }
        let request = response.request.as_ref().map(SharedJson::json);
        let request = request.unwrap_or(RawJson::EMPTY_OBJECT);
        let evidence = if records.is_empty() {
            evidence(request, &response)
        } else {
            Evidence::Certain
        };
        let of_run = || records.first()?.json().first_filled(&["threadId"]);
        let thread = request.first_filled(&["threadId", "id", "chatId"]);
        Some(Self {
            thread: thread.or_else(of_run).map(String::from),
            is_replay,
            evidence,
            endpoint,
            response,
        })
    }

    fn request_text(&self) -> Option<&str> {
        Some(self.response.request.as_ref()?.json().text())
    }
}

/// Whether the request has failed, or its body cannot be read.
fn is_broken(response: &Response) -> bool {
    let mut findings = Vec::new();
    let has_body = matches!(&response.body, Body::Text(body) if !is_blank(&body.text));
    response.read(&mut findings);
    response.code() >= 400 || (has_body && findings.iter().any(Finding::is_error))
}

/// The records of the response, if they are an agent's. JSON-RPC alone is as likely to be MCP.
fn agent_records(response: &Response) -> Vec<SharedJson> {
    if matches!(&response.body, Body::Text(body) if !is_sse(&body.text)) {
        return Vec::new();
    }
    let document = response.read(&mut Vec::new());
    match detect::of_document(&document) {
        Some(Protocol::AgUi | Protocol::AiSdk | Protocol::Lime) => document.records,
        Some(Protocol::AppServer) | None => Vec::new(),
    }
}

/// For an exchange whose answer does not tell.
fn evidence(request: RawJson, response: &Response) -> Evidence {
    let has = |key| request.get(key).is_some();
    let has_messages = has("messages") || has("message");
    let is_run_input = has("threadId") && has("runId") && has("messages");
    let is_chat_request = has("id") && has("trigger") && has_messages;
    let mut headers = response.headers.iter();
    let is_marked = headers.any(|header| {
        matches!(
            &*header.name,
            "x-vercel-ai-ui-message-stream" | "x-vercel-ai-data-stream"
        )
    });
    let content_type = response.header("content-type");
    if is_run_input || is_chat_request || is_marked {
        Evidence::Certain
    } else if has("messages") {
        Evidence::Messages
    } else if content_type.is_some_and(|header| header.value.contains("event-stream")) {
        Evidence::SomeStream
    } else {
        Evidence::None
    }
}

/// A redirect or a demand to log in is no failure if the next exchange sends the same request again.
fn drop_handshakes(exchanges: &mut Vec<Exchange>) {
    exchanges.dedup_by(|later, earlier| {
        let is_handshake = matches!(earlier.response.code(), 307 | 308 | 401 | 407)
            && earlier.request_text() == later.request_text();
        if is_handshake {
            std::mem::swap(earlier, later);
        }
        is_handshake
    });
}
