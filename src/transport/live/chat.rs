//! One prompt, and the requests that follow from it.

use std::time::Duration;

use serde_json::Value;

use super::{
    Decision, Endpoint, ag_ui, ai_sdk,
    http::{Client, Reply},
};
use crate::{
    finding::{Finding, Rule},
    json::Json,
    model::Protocol,
    protocol::{self, Capture},
    text::{clip, collapse_space},
};

/// A model that is refused may ask again and again. After so many answers, the check fails.
const MAX_APPROVALS: usize = 10;

/// What to say to an endpoint.
#[derive(Clone)]
pub(crate) struct Chat {
    pub endpoint: Endpoint,
    pub opening: Opening,
    pub decision: Decision,
    /// For the whole of one answer.
    pub timeout: Duration,
}

/// How the first request is made.
#[derive(Clone)]
pub(crate) enum Opening {
    /// From what the user says. The protocol is found by trying, unless it is given.
    Prompt {
        text: String,
        protocol: Option<Protocol>,
    },
    /// It is sent as the user wrote it.
    Body(Value),
}

/// What came of a chat.
#[derive(Default)]
pub(crate) struct Talk {
    /// The requests that the server took, in order.
    pub(super) replies: Vec<Reply>,
    /// What kept the turn from coming to its end.
    pub failure: Option<Box<Finding>>,
}

/// The records of one reply.
struct Heard {
    protocol: Protocol,
    records: Vec<Value>,
}

/// A request that the server took.
struct Accepted {
    /// What the next request builds on.
    request: Value,
    reply: Reply,
}

impl Talk {
    /// How many requests got a stream.
    pub(crate) fn responses(&self) -> usize {
        self.replies.len()
    }
}

impl Chat {
    pub(crate) fn run(&self) -> Talk {
        let mut talk = Talk::default();
        talk.failure = self.converse(&mut talk).err();
        talk
    }

    fn converse(&self, talk: &mut Talk) -> Result<(), Box<Finding>> {
        let client = Client::new(&self.endpoint, self.timeout);
        let Accepted {
            mut request,
            mut reply,
        } = self.open(&client)?;
        loop {
            if !reply.head.status.is_success() {
                return Err(self.refusal(&reply, talk));
            }
            let next = self.next_request(&request, &reply);
            let is_document = is_one_document(&reply);
            talk.replies.push(reply);
            if is_document {
                return Err(self.no_stream());
            }
            let Some(next) = next else {
                return Ok(());
            };
            if talk.replies.len() > MAX_APPROVALS {
                return Err(self.endless_approvals());
            }
            reply = client.post(&next.to_string())?;
            request = next;
        }
    }

    fn open(&self, client: &Client) -> Result<Accepted, Box<Finding>> {
        match &self.opening {
            Opening::Body(body) => send(client, body.clone()),
            Opening::Prompt { text, protocol } => match protocol {
                Some(Protocol::AgUi) => send(client, ag_ui::first_request(text)),
                Some(Protocol::AiSdk) => send(client, ai_sdk::first_request(text)),
                _ => open_in_any_protocol(client, text),
            },
        }
    }

    fn next_request(&self, previous: &Value, reply: &Reply) -> Option<Value> {
        if reply.breakdown.is_some() {
            return None;
        }
        let heard = Heard::of(reply)?;
        match heard.protocol {
            Protocol::AgUi => ag_ui::next_request(previous, &heard.records, self.decision),
            Protocol::AiSdk => ai_sdk::next_request(previous, &heard.records, self.decision),
            Protocol::Lime | Protocol::AppServer => None,
        }
    }

    fn no_stream(&self) -> Box<Finding> {
        let name = self.endpoint.name();
        let message = format!("`{name}` answers with one JSON document, not with a stream");
        let help = "Name the route that streams the answer. To check a fixture, save it as a file.";
        Box::new(Finding::error(Rule::UnknownFormat, message).help(help.to_owned()))
    }

    fn endless_approvals(&self) -> Box<Finding> {
        let message = format!(
            "`{}` still asks for an approval after {MAX_APPROVALS} answers, so its turn never ends",
            self.endpoint.name()
        );
        let help = "Check that the server takes in the answer, and tells the model of it. If the task needs that many approvals, give a smaller one with `--prompt`.";
        Box::new(Finding::error(Rule::RequestRefused, message).help(help.to_owned()))
    }

    fn refusal(&self, reply: &Reply, talk: &Talk) -> Box<Finding> {
        let what = if talk.replies.is_empty() {
            "the prompt"
        } else {
            "the answer to an approval"
        };
        let message = format!(
            "`{}` refuses {what} with `{}`",
            self.endpoint.name(),
            reply.head.status
        );
        let help = match reply.head.status.as_u16() {
            401 | 403 => "Pass a token or a cookie, such as `--header 'Authorization: Bearer …'`.",
            404 | 405 => {
                "Name the route that your page posts its messages to, such as `/api/chat`."
            }
            429 => "Wait, then try again.",
            400..500 if talk.replies.is_empty() => {
                "If it needs further fields, save a request from the browser's network panel, and pass it with `--body FILE`."
            }
            _ => "Look at the server's log.",
        };
        let mut finding = Finding::error(Rule::RequestRefused, message).help(help.to_owned());
        let said = reply.text();
        if !said.trim().is_empty() && !said.trim().starts_with('<') {
            finding = finding.note(format!("It said: {}", collapse_space(&clip(&said, 600))));
        }
        Box::new(finding)
    }
}

fn send(client: &Client, request: Value) -> Result<Accepted, Box<Finding>> {
    let reply = client.post(&request.to_string())?;
    Ok(Accepted { request, reply })
}

/// Most servers ignore the fields that they do not know, so one request can suit both protocols.
/// A server that refuses it has not asked its model yet, and gets each protocol's own form.
fn open_in_any_protocol(client: &Client, prompt: &str) -> Result<Accepted, Box<Finding>> {
    let for_ag_ui = ag_ui::first_request(prompt);
    let mut for_ai_sdk = ai_sdk::first_request(prompt);
    for_ai_sdk["id"] = for_ag_ui["threadId"].clone();
    for_ai_sdk["messages"][0]["id"] = for_ag_ui["messages"][0]["id"].clone();
    let mut for_both = for_ag_ui.clone();
    for_both["id"] = for_ai_sdk["id"].clone();
    for_both["trigger"] = for_ai_sdk["trigger"].clone();
    for_both["messages"][0]["parts"] = for_ai_sdk["messages"][0]["parts"].clone();

    let first = send(client, for_both)?;
    if is_about_the_form(&first.reply) {
        for request in [for_ai_sdk, for_ag_ui] {
            let attempt = send(client, request)?;
            if !is_about_the_form(&attempt.reply) {
                return Ok(attempt);
            }
        }
        return Ok(first);
    }
    let Some(heard) = Heard::of(&first.reply) else {
        return Ok(first);
    };
    let request = match heard.protocol {
        Protocol::AgUi => for_ag_ui,
        Protocol::AiSdk => for_ai_sdk,
        Protocol::Lime | Protocol::AppServer => return Ok(first),
    };
    if heard.is_only_an_error() {
        return send(client, request);
    }
    Ok(Accepted { request, ..first })
}

/// Whether the body is a whole fixture or list of events. The check refuses any other JSON by itself.
fn is_one_document(reply: &Reply) -> bool {
    let is_limes = |heard: Heard| matches!(heard.protocol, Protocol::Lime | Protocol::AppServer);
    Json::parse(&reply.text()).is_some() && Heard::of(reply).is_some_and(is_limes)
}

/// Whether a refusal may be due to the fields of the request. A handler that throws gives 500.
fn is_about_the_form(reply: &Reply) -> bool {
    matches!(reply.head.status.as_u16(), 400 | 422 | 500)
}

impl Heard {
    /// `None` if the reply cannot be read. The check says why.
    fn of(reply: &Reply) -> Option<Self> {
        let capture = Capture::all_in(vec![protocol::decode("reply", reply.body.clone())]).pop()?;
        let fixture = protocol::read_capture("reply", capture, None, &mut Vec::new());
        if fixture.is_broken {
            return None;
        }
        // One record may have given several events.
        let by_record = fixture.events().chunk_by(|a, b| a.span() == b.span());
        Some(Self {
            protocol: fixture.protocol,
            records: by_record
                .map(|events| events[0].origin().value().to_json())
                .collect(),
        })
    }

    fn is_only_an_error(&self) -> bool {
        let mut names = self.records.iter().map(|record| record["type"].as_str());
        let first_news =
            names.find(|name| !matches!(name, Some("RUN_STARTED" | "start" | "start-step")));
        matches!(first_news, Some(Some("RUN_ERROR" | "error")))
    }
}
