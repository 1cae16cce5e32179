//! A fixture as the agent of any chat page, over HTTP on the loopback interface.

mod conversations;
mod holds;
mod stream;

use std::{io, net::TcpStream, time::Duration};

use serde_json::{Value, json};

use self::{
    conversations::Conversations,
    holds::{Holds, Order},
};
use crate::{
    contract::Break,
    http::{self, Refusal, Reply, Request},
    protocol::{
        chat::{AgentRequest, MockResponses, Opening, copilotkit_info, model_list},
        read_request,
        script::Close,
    },
    text::quote,
};

const EXPECTED: &str = "auic answers a POST of AG-UI's `RunAgentInput`, which has `threadId`, `runId` and \
    `messages`, or of the AI SDK's chat, whose `messages` or `message` have `parts`; and as a model, at \
    `/v1/chat/completions`, `/v1/responses` and `/v1/messages`";

/// What is served, and how.
pub(crate) struct MockAgent {
    /// The fixture in each protocol, by the title of that.
    pub responses: foldhash::HashMap<&'static str, MockResponses>,
    /// The id of each event of the applied stream.
    pub event_ids: Vec<String>,
    /// The time between two events.
    pub pace: Duration,
    /// The places of the events after which a stream waits for an order.
    pub holds: Vec<usize>,
    /// How a response fails, and the place of the last event that it sends.
    pub breaks: Vec<(Break, usize)>,
    /// The HTTP status with which every response fails.
    pub status: Option<u16>,
}

impl MockAgent {
    /// The first break of the response that has these events.
    fn break_in(&self, events: &std::ops::Range<usize>) -> Option<(Break, usize)> {
        let inside = self
            .breaks
            .iter()
            .filter(|(_, place)| events.contains(place));
        inside.min_by_key(|(_, place)| place).copied()
    }
}

struct Server {
    agent: MockAgent,
    conversations: Conversations,
    holds: Holds,
    tell: fn(&str),
}

/// `tell` gets a line for each thing worth knowing.
pub(crate) fn start(port: u16, agent: MockAgent, tell: fn(&str)) -> io::Result<http::Server> {
    let server = Server {
        agent,
        conversations: Conversations::default(),
        holds: Holds::default(),
        tell,
    };
    http::Server::start(port, move |socket| server.answer(socket))
}

impl Server {
    fn answer(&self, socket: &TcpStream) -> io::Result<()> {
        let mut reply = Reply::on(socket)?;
        match Request::read(socket, &mut reply) {
            Ok(Some(request)) => self.route(&request, reply),
            Ok(None) => Ok(()),
            Err(refusal) => self.refuse(&refusal, reply),
        }
    }

    fn route(&self, request: &Request, reply: Reply) -> io::Result<()> {
        let path = request.path.trim_end_matches('/');
        match (request.method.as_str(), path) {
            ("OPTIONS", _) => reply.allow(request),
            ("POST", "/auic/step") => self.order(Order::Step, reply),
            ("POST", "/auic/release") => self.order(Order::Release, reply),
            ("POST", _) => self.post(request, reply),
            ("GET", _) if path.ends_with("/info") => reply.json(copilotkit_info()),
            ("GET", _) if path.ends_with("/models") => reply.json(&model_list()),
            // The AI SDK asks whether there is a stream to resume.
            ("GET", _) if path.ends_with("/stream") => reply.text(204, ""),
            ("GET", "") => reply.text(200, &format!("{EXPECTED}.\n")),
            (method, _) => {
                let asked = quote(&format!("{method} {path}"));
                let message = format!("there is nothing at {asked}. {EXPECTED}");
                self.refuse(&Refusal::new(404, message), reply)
            }
        }
    }

    fn post(&self, request: &Request, reply: Reply) -> io::Result<()> {
        let body = String::from_utf8_lossy(&request.body);
        let json = serde_json::from_str::<Value>(&body);
        let method = json.as_ref().ok().and_then(|json| json["method"].as_str());
        match method.or(copilotkit_method(&request.path)) {
            Some("info") => return reply.json(copilotkit_info()),
            // The thread has no history to replay.
            Some("agent/connect") => {
                return reply.whole(200, &[("content-type", "text/event-stream")], "");
            }
            Some("agent/stop") => return reply.json(r#"{"stopped":true}"#),
            _ => {}
        }
        if let Some(request) = read_request(&request.path, &body) {
            return self.play(&request, reply);
        }
        let problem = match json {
            Ok(Value::Object(members)) if !members.is_empty() => {
                let keys: Vec<_> = members.keys().take(8).map(|key| quote(key)).collect();
                format!("a body with {} is no request to an agent", keys.join(", "))
            }
            Ok(_) => "the body is no request to an agent".into(),
            Err(error) => format!("the body is not JSON: {error}"),
        };
        self.refuse(&Refusal::new(400, format!("{problem}. {EXPECTED}")), reply)
    }

    fn play(&self, request: &AgentRequest, reply: Reply) -> io::Result<()> {
        let title = request.codec.title();
        let name = request.codec.protocol().map_or(title, |it| it.name());
        let responses = &self.agent.responses[title];
        let tell = |line: &str| (self.tell)(&format!("{name}: {line}"));
        let fail = |reply: Reply, status: u16| {
            tell(&format!("status {status}"));
            let (headers, body) =
                request.refusal(&format!("The agent failed with status {status}."));
            reply.whole(status, headers, &body)
        };
        if let Some(status) = self.agent.status {
            return fail(reply, status);
        }
        let Some(turn) = self.conversations.next(request, responses) else {
            tell(
                "an empty response, since the request has no prompt and nothing waits for an answer",
            );
            let mut body = reply.stream(request.headers())?;
            body.send(request.empty_response().as_bytes())?;
            return body.end();
        };

        let response = &responses.script.responses[turn.response];
        tell(&format!(
            "response {} of {}",
            turn.response + 1,
            responses.openings.len()
        ));
        if turn.response == 0 && !responses.left_out.is_empty() {
            let left_out = responses.left_out.join("; ");
            tell(&format!(
                "left out, since auic cannot write them in this protocol: {left_out}"
            ));
        }
        if let Some(answers) = compare_answers(request, &responses.openings[turn.response]) {
            tell(&answers);
        }
        if let Some((Break::Status(status), _)) = self.agent.break_in(&response.events) {
            return fail(reply, status);
        }
        if let (Close::Failed(reason), false) = (&response.close, request.is_streamed()) {
            let (headers, body) = request.refusal(reason);
            return reply.whole(500, headers, &body);
        }
        let chunks = responses.chunks(turn.response, request, &turn.salt);
        let body = reply.stream(request.headers())?;
        stream::play(&chunks, &response.events, body, &self.agent, &self.holds)
    }

    fn order(&self, order: Order, reply: Reply) -> io::Result<()> {
        let Some(standing) = self.holds.give(order) else {
            let message =
                "no stream is held. `--hold EVENT_ID` holds each that comes to that event";
            return self.refuse(&Refusal::new(409, message), reply);
        };
        let after = &self.agent.event_ids[standing.after];
        reply.json(&json!({"after": after, "held": standing.is_held}).to_string())
    }

    fn refuse(&self, refusal: &Refusal, reply: Reply) -> io::Result<()> {
        (self.tell)(&format!("refused with {}: {}", refusal.status, refusal.why));
        reply.text(refusal.status, &format!("auic serve: {}.\n", refusal.why))
    }
}

/// What a path of `CopilotKit`'s runtime asks for, in the words of its single route.
fn copilotkit_method(path: &str) -> Option<&'static str> {
    let segments: Vec<_> = path.split('/').collect();
    match segments.as_slice() {
        [.., "agent", _, "connect"] => Some("agent/connect"),
        [.., "agent", _, "stop", _] => Some("agent/stop"),
        _ => None,
    }
}

/// What the page answered, and what the fixture goes on from if that differs.
fn compare_answers(request: &AgentRequest, opening: &Opening) -> Option<String> {
    let (Opening::Answers(expected), false) = (opening, request.answers.is_empty()) else {
        return None;
    };
    let given = request
        .answers
        .iter()
        .map(|it| it.decision.map_or("something else", |it| it.name()));
    let given = given.collect::<Vec<_>>().join(", ");
    let expected = expected
        .iter()
        .map(|it| it.name())
        .collect::<Vec<_>>()
        .join(", ");
    Some(if given == expected {
        format!("the page answered {given}")
    } else {
        format!("the page answered {given}, but the fixture goes on as after {expected}")
    })
}
