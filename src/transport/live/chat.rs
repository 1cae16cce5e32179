//! One prompt, and the requests that follow from it.

use std::time::Duration;

use serde_json::Value;

use super::{
    Endpoint,
    http::{Client, Reply},
};
use crate::{
    finding::{Finding, Rule},
    json::RawJson,
    model::Protocol,
    protocol::{
        self, Capture,
        chat::{ChatCodec, new_id},
        chat_codec, chat_codecs,
        script::Decision,
    },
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
        codec: Option<&'static dyn ChatCodec>,
    },
    /// It is sent as the user wrote it.
    Body(Value),
}

/// What came of a chat.
#[derive(Default)]
pub(crate) struct Exchange {
    /// The requests that the server took, in order.
    pub(super) replies: Vec<Reply>,
    /// What kept the turn from coming to its end.
    pub failure: Option<Box<Finding>>,
}

/// The records of one reply.
struct ReplyRecords {
    protocol: Protocol,
    records: Vec<Value>,
}

/// A request that the server took.
struct Attempt {
    /// What the next request builds on.
    request: Value,
    reply: Reply,
}

impl Exchange {
    /// How many requests got a stream.
    pub(crate) fn responses(&self) -> usize {
        self.replies.len()
    }
}

impl Chat {
    pub(crate) fn run(&self) -> Exchange {
        let mut exchange = Exchange::default();
        exchange.failure = self.converse(&mut exchange).err();
        exchange
    }

    fn converse(&self, exchange: &mut Exchange) -> Result<(), Box<Finding>> {
        let client = Client::new(&self.endpoint, self.timeout);
        let Attempt {
            mut request,
            mut reply,
        } = self.open(&client)?;
        loop {
            if !reply.head.status.is_success() {
                return Err(self.refusal(&reply, exchange));
            }
            let next = self.next_request(&request, &reply);
            let is_document = is_one_document(&reply);
            exchange.replies.push(reply);
            if is_document {
                return Err(self.no_stream());
            }
            let Some(next) = next else {
                return Ok(());
            };
            if exchange.replies.len() > MAX_APPROVALS {
                return Err(self.endless_approvals());
            }
            reply = client.post(&next.to_string())?;
            request = next;
        }
    }

    fn open(&self, client: &Client) -> Result<Attempt, Box<Finding>> {
        match &self.opening {
            Opening::Body(body) => send(client, body.clone()),
            Opening::Prompt { text, codec } => match codec {
                Some(codec) => send(client, codec.first_request(&new_id(), &new_id(), text)),
                None => open_in_any_protocol(client, text),
            },
        }
    }

    fn next_request(&self, previous: &Value, reply: &Reply) -> Option<Value> {
        if reply.breakdown.is_some() {
            return None;
        }
        let records = ReplyRecords::of(reply)?;
        chat_codec(records.protocol)?.next_request(previous, &records.records, self.decision)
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

    fn refusal(&self, reply: &Reply, exchange: &Exchange) -> Box<Finding> {
        let what = if exchange.replies.is_empty() {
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
            400..500 if exchange.replies.is_empty() => {
                "If it needs further fields, save a request from the browser's network panel, and pass it with `--body FILE`."
            }
            _ => "Look at the server's log.",
        };
        let mut finding = Finding::error(Rule::RequestRefused, message).help(help.to_owned());
        finding
            .notes
            .extend(crate::protocol::note_of_refusal(&reply.text()));
        Box::new(finding)
    }
}

fn send(client: &Client, request: Value) -> Result<Attempt, Box<Finding>> {
    let reply = client.post(&request.to_string())?;
    Ok(Attempt { request, reply })
}

/// Most servers ignore the fields that they do not know, so one request can suit every protocol.
/// A server that refuses it has not asked its model yet, and gets each protocol's own form.
fn open_in_any_protocol(client: &Client, prompt: &str) -> Result<Attempt, Box<Finding>> {
    let (conversation, message) = (new_id(), new_id());
    let mut forms = Vec::new();
    let (mut for_all, mut message_for_all) = (Value::Null, Value::Null);
    for codec in chat_codecs() {
        let form = codec.first_request(&conversation, &message, prompt);
        json_patch::merge(&mut for_all, &form);
        json_patch::merge(&mut message_for_all, &form["messages"][0]);
        forms.push((codec.protocol(), form));
    }
    for_all["messages"][0] = message_for_all;

    let first = send(client, for_all)?;
    if is_about_the_form(&first.reply) {
        for (_, request) in forms.into_iter().rev() {
            let attempt = send(client, request)?;
            if !is_about_the_form(&attempt.reply) {
                return Ok(attempt);
            }
        }
        return Ok(first);
    }
    let Some(records) = ReplyRecords::of(&first.reply) else {
        return Ok(first);
    };
    let Some((_, request)) = forms.into_iter().find(|(it, _)| *it == records.protocol) else {
        return Ok(first);
    };
    if records.is_only_an_error() {
        return send(client, request);
    }
    Ok(Attempt { request, ..first })
}

/// Whether the body is a whole fixture or list of events. The check refuses any other JSON by itself.
fn is_one_document(reply: &Reply) -> bool {
    let is_limes = |records: ReplyRecords| chat_codec(records.protocol).is_none();
    RawJson::parse(&reply.text()).is_some() && ReplyRecords::of(reply).is_some_and(is_limes)
}

/// Whether a refusal may be due to the fields of the request. A handler that throws gives 500.
fn is_about_the_form(reply: &Reply) -> bool {
    matches!(reply.head.status.as_u16(), 400 | 422 | 500)
}

impl ReplyRecords {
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
