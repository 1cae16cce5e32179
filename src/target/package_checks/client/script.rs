//! What is done with a runtime client, and what must come of each step.

use serde_json::{Value, json};

use crate::{
    finding::Rule,
    target::wire::packages::{Action, Link},
};

/// How long `nextEvent` may wait, in milliseconds. The server in memory never makes it.
const NEXT_EVENT_TIMEOUT_MS: u32 = 1000;

/// Steps on a new client. A script ends at its first mistake, so each is about one thing.
pub(super) struct Script {
    /// "a turn with a `fileChange` item".
    pub about: String,
    pub link: Link,
    pub options: Value,
    pub steps: Vec<ClientStep>,
}

/// One call, and all that it must do.
pub(super) struct ClientStep {
    pub action: Action,
    /// The notification that the call is about, if any.
    pub method: Option<String>,
    pub ends: ExpectedEnd,
    pub heard: Vec<Value>,
    /// Members that are not named here, such as a request's id, are free.
    pub sent: Option<Value>,
    /// The rule that is broken if it ends wrongly, or the listeners hear anything else.
    pub rule: Rule,
}

/// How a call must end.
pub(super) enum ExpectedEnd {
    /// With any value.
    Returning,
    Giving(Value),
    /// With an object that has this `result`.
    WithResult(Value),
    /// With an error that it throws on purpose.
    Refusing,
    /// So too, and if the error names any order rule, it names this one.
    RefusingFor(Rule),
    /// With `false`, or with any error at all.
    Withholding,
}

/// A way for events to enter a client.
#[derive(Clone, Copy)]
pub(super) enum Route {
    /// By `nextEvent`.
    Pull(Link),
    /// By `dispatchEvent`.
    Push(Link),
}

/// A message from the server, and what a client must make of it.
#[derive(Clone)]
pub(super) enum ServerMessage {
    /// It is handed on once.
    Passes(Value),
    /// It is handed on this many times, by a middleware's wish.
    Becomes(usize, Value),
    /// It is of no concern to a listener.
    Ignored(Value),
    /// It is out of order, by this rule.
    Refused(Rule, Value),
    /// It lacks what its method requires. A client may throw or pass over it, so it comes last.
    Malformed(Value),
}

impl Route {
    pub(super) const ALL: [Self; 5] = [
        Self::Pull(Link::Connection),
        Self::Push(Link::Connection),
        Self::Pull(Link::Gateway),
        Self::Push(Link::Gateway),
        Self::Pull(Link::DrainingGateway),
    ];
}

impl Script {
    pub(super) fn new(about: impl Into<String>, link: Link, steps: Vec<ClientStep>) -> Self {
        Self {
            about: about.into(),
            link,
            options: json!({}),
            steps,
        }
    }

    /// Has the server send the messages by this route.
    pub(super) fn delivering(about: &str, route: Route, messages: &[ServerMessage]) -> Self {
        match route {
            Route::Pull(link) => {
                Self::new(format!("{about}, by pull"), link, pulls(link, messages))
            }
            Route::Push(link) => {
                let steps = messages.iter().map(push).collect();
                Self::new(format!("{about}, by push"), link, steps)
            }
        }
    }

    pub(super) fn with_options(self, options: Value) -> Self {
        Self { options, ..self }
    }
}

impl ClientStep {
    /// A call that sends nothing, and of which the listeners hear nothing.
    pub(super) fn call(name: &'static str, args: Vec<Value>, ends: ExpectedEnd) -> Self {
        Self {
            action: Action {
                arrives: Vec::new(),
                call: name,
                args,
                answer: Value::Null,
            },
            method: None,
            ends,
            heard: Vec::new(),
            sent: None,
            rule: Rule::ClientWrongResult,
        }
    }

    pub(super) fn next_event(ends: ExpectedEnd) -> Self {
        Self::call("nextEvent", vec![NEXT_EVENT_TIMEOUT_MS.into()], ends)
    }

    pub(super) fn sending(self, sent: Value) -> Self {
        let sent = Some(sent);
        Self { sent, ..self }
    }

    /// The listeners must hear the message this many times.
    fn about(self, sent: &ServerMessage, times: usize) -> Self {
        let message = sent.message();
        // What comes in an `agentSession/event` is handed over without it.
        let heard = message["params"].get("event").unwrap_or(message);
        Self {
            method: message["method"].as_str().map(String::from),
            heard: vec![heard.clone(); times],
            rule: match sent {
                ServerMessage::Refused(..) => Rule::ClientIgnoresOrder,
                ServerMessage::Malformed(_) => Rule::ClientWrongResult,
                _ => Rule::ClientLostEvent,
            },
            ..self
        }
    }
}

impl ServerMessage {
    fn message(&self) -> &Value {
        let (Self::Passes(message)
        | Self::Becomes(_, message)
        | Self::Ignored(message)
        | Self::Refused(_, message)
        | Self::Malformed(message)) = self;
        message
    }

    /// How often the listeners hear it.
    fn times(&self) -> usize {
        match self {
            Self::Passes(_) => 1,
            Self::Becomes(times, _) => *times,
            Self::Ignored(_) | Self::Refused(..) | Self::Malformed(_) => 0,
        }
    }
}

fn push(sent: &ServerMessage) -> ClientStep {
    let ends = match sent {
        ServerMessage::Malformed(_) => ExpectedEnd::Withholding,
        _ => ExpectedEnd::Giving((sent.times() > 0).into()),
    };
    let args = vec![sent.message().clone()];
    ClientStep::call("dispatchEvent", args, ends).about(sent, sent.times())
}

/// All the messages wait from the start, so that a client which skips or swallows one is seen to.
fn pulls(link: Link, messages: &[ServerMessage]) -> Vec<ClientStep> {
    let mut arrives = Vec::new();
    let mut steps = Vec::new();
    for sent in messages {
        let times = sent.times();
        if let ServerMessage::Refused(rule, _) = sent {
            steps.push(ClientStep::next_event(ExpectedEnd::RefusingFor(*rule)).about(sent, 0));
        } else if times == 0 && link == Link::DrainingGateway {
            // Whether a client drains again after it has dropped a message is its own affair.
            continue;
        }
        arrives.push(sent.message().clone());
        for copy in 0..times {
            let step = ClientStep::next_event(ExpectedEnd::Giving(sent.message().clone()));
            steps.push(step.about(sent, if copy == 0 { times } else { 0 }));
        }
    }
    steps.push(match messages.last() {
        Some(last @ ServerMessage::Malformed(_)) => {
            ClientStep::next_event(ExpectedEnd::Withholding).about(last, 0)
        }
        _ => ClientStep::next_event(ExpectedEnd::Refusing),
    });
    steps[0].action.arrives = arrives;
    steps
}
