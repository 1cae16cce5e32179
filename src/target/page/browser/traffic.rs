//! Who answers each request of the page. One that is meant for the agent never reaches the network.

use std::collections::VecDeque;

use url::Url;

use crate::{
    protocol::play::{AgentRequest, Likeness, PageProtocol},
    text::collapse_space,
};

/// The last part of an address that keeps a record of the chat, and asks no model for its answer.
const BOOKKEEPING: [&str; 10] = [
    "title",
    "thread",
    "conversations",
    "session",
    "history",
    "draft",
    "log",
    "track",
    "analytics",
    "telemetry",
];

/// Where a page sends its prompts.
#[derive(Clone)]
pub(crate) struct Endpoint {
    pub protocol: PageProtocol,
    pub path: String,
    likeness: Likeness,
}

/// A request that waits in the page for auic's answer.
pub(crate) struct Held {
    pub id: u64,
    pub request: AgentRequest,
    path: String,
}

/// What is known of the page's requests since it was loaded.
#[derive(Default)]
pub(crate) struct Traffic {
    /// It outlasts a load.
    pub endpoint: Option<Endpoint>,
    /// The newest that was typed.
    pub prompt: Option<String>,
    /// The requests that belong to the conversation.
    pub held: VecDeque<Held>,
    /// The newest agent request since the prompt that did not hold it.
    pub stray: Option<Held>,
    /// Each names a request that was kept from the network, and that auic cannot answer.
    pub blocked: Vec<String>,
}

/// What the script in the page is to do with a POST.
pub(super) enum PageRoute {
    LetGo,
    Hold,
    /// It is for the agent, but no part of the conversation: suggestions, say, or a reconnect.
    AnswerEmptily {
        headers: &'static [(&'static str, &'static str)],
        body: String,
    },
}

/// What the browser is to do with a request that is about to leave.
#[derive(Debug, PartialEq)]
pub(super) enum NetworkRoute {
    LetGo,
    Block,
    /// It holds the prompt, and may be for an agent of another kind. That is known once the agent is.
    Suspect,
}

/// A request that is about to leave the browser.
pub(super) struct Outgoing<'o> {
    pub method: &'o str,
    pub url: &'o str,
    pub body: &'o str,
    pub wants_a_stream: bool,
}

impl Held {
    pub(crate) fn endpoint(&self) -> Endpoint {
        Endpoint {
            protocol: self.request.protocol,
            path: self.path.clone(),
            likeness: self.request.likeness,
        }
    }
}

impl Traffic {
    pub(super) fn route_in_page(&mut self, id: u64, url: &str, body: &str) -> PageRoute {
        let path = path_of(url);
        let Some(request) = self.for_the_agent(&path, body) else {
            return PageRoute::LetGo;
        };
        let held = Held { id, request, path };
        let is_reconnect =
            held.path.ends_with("/connect") || body.contains(r#""method":"agent/connect""#);
        if !is_reconnect && self.is_of_the_conversation(&held) {
            self.held.push_back(held);
            return PageRoute::Hold;
        }
        let headers = held.request.headers();
        if is_reconnect {
            let body = String::new();
            return PageRoute::AnswerEmptily { headers, body };
        }
        let body = held.request.empty_answer();
        self.stray = Some(held);
        PageRoute::AnswerEmptily { headers, body }
    }

    /// For what the script in the page cannot see, or has let go.
    pub(super) fn route_on_network(&mut self, outgoing: &Outgoing) -> NetworkRoute {
        let path = path_of(outgoing.url);
        if self.for_the_agent(&path, outgoing.body).is_some() {
            let how = "by XMLHttpRequest, or from a worker or a frame";
            self.blocked
                .push(format!("{} {path}, {how}", outgoing.method));
            return NetworkRoute::Block;
        }
        if !self.holds_the_prompt(outgoing) {
            return NetworkRoute::LetGo;
        }
        let unknown = format!(
            "{} {path}, which is neither AG-UI nor the AI SDK's",
            outgoing.method
        );
        match &self.endpoint {
            Some(endpoint) if endpoint.path == path && outgoing.method == "POST" => {
                self.blocked.push(unknown);
                NetworkRoute::Block
            }
            None if !is_bookkeeping(&path, outgoing) => {
                self.blocked.push(unknown);
                NetworkRoute::Suspect
            }
            _ => NetworkRoute::LetGo,
        }
    }

    /// A request for a title may hold UI messages too. It is told from the agent's by its address.
    fn for_the_agent(&self, path: &str, body: &str) -> Option<AgentRequest> {
        let request = AgentRequest::recognise(body)?;
        let is_elsewhere = match &self.endpoint {
            Some(endpoint) => endpoint.path != path && endpoint.likeness > request.likeness,
            None => request.likeness == Likeness::Likely && last_part_of(path).contains("title"),
        };
        (!is_elsewhere).then_some(request)
    }

    fn is_of_the_conversation(&self, held: &Held) -> bool {
        let Some(typed) = &self.prompt else {
            return false;
        };
        let is_for_a_title =
            |endpoint: &Endpoint| endpoint.path != held.path && held.path.contains("title");
        if self.endpoint.as_ref().is_some_and(is_for_a_title) {
            return false;
        }
        match held.request.prompt() {
            _ if held.request.answer.is_some() => true,
            Some(sent) => collapse_space(sent).contains(&collapse_space(typed)),
            None => !held.request.messages.is_empty(),
        }
    }

    /// A prompt may be escaped in many ways, but its longest word is not.
    fn holds_the_prompt(&self, outgoing: &Outgoing) -> bool {
        let words = self
            .prompt
            .iter()
            .flat_map(|it| it.split(|c: char| !c.is_ascii_alphanumeric()));
        let word = words.max_by_key(|word| word.len()).unwrap_or_default();
        word.len() > 3 && (outgoing.body.contains(word) || outgoing.url.contains(word))
    }
}

/// An app may wait for such a request before it asks the agent.
fn is_bookkeeping(path: &str, outgoing: &Outgoing) -> bool {
    let part = last_part_of(path);
    let asks_a_model = outgoing.wants_a_stream || outgoing.body.contains(r#""stream""#);
    !asks_a_model && BOOKKEEPING.iter().any(|word| part.contains(word))
}

fn last_part_of(path: &str) -> String {
    let mut parts = path.rsplit('/').filter(|part| !part.is_empty());
    parts.next().unwrap_or_default().to_lowercase()
}

/// A query may hold a key, and is left out.
pub(super) fn path_of(url: &str) -> String {
    Url::parse(url).map_or_else(|_| String::new(), |url| url.path().into())
}

#[cfg(test)]
mod tests {
    use super::*;

    const CHAT: &str = r#"{"id":"c","trigger":"submit-message","messages":[{"id":"m","role":"user","parts":[{"type":"text","text":"Zquestion?"}]}]}"#;

    fn route(traffic: &mut Traffic, path: &str, body: &str) -> NetworkRoute {
        traffic.route_on_network(&Outgoing {
            method: "POST",
            url: &format!("http://localhost{path}"),
            body,
            wants_a_stream: false,
        })
    }

    #[test]
    fn what_may_ask_a_model_leaves_only_once_the_agent_is_known_to_be_elsewhere() {
        use NetworkRoute::{Block, LetGo, Suspect};

        let mut traffic = Traffic {
            prompt: Some("Zquestion?".into()),
            ..Traffic::default()
        };
        let prompt = r#"{"text":"Zquestion?"}"#;
        let cases = [
            ("/api/chat", CHAT, Block, Block),
            ("/api/chat", prompt, Suspect, Block),
            ("/api/ask", prompt, Suspect, LetGo),
            ("/api/threads", prompt, LetGo, LetGo),
            ("/api/ask", "{}", LetGo, LetGo),
        ];
        for (path, body, before, _) in &cases {
            assert_eq!(&route(&mut traffic, path, body), before, "{path} {body}");
        }
        traffic.route_in_page(1, "http://localhost/api/chat", CHAT);
        traffic.endpoint = Some(traffic.held[0].endpoint());
        for (path, body, _, after) in &cases {
            assert_eq!(&route(&mut traffic, path, body), after, "{path} {body}");
        }
    }
}
