//! Who answers each request of the page. One that is meant for the agent never reaches the network.

use std::collections::VecDeque;

use percent_encoding::percent_decode_str;
use url::Url;

use crate::{
    protocol::play::{AgentRequest, Likeness, PageProtocol},
    text::collapse_space,
};

/// The last part of an address that keeps a record of the chat, and asks no model for its answer.
const BOOKKEEPING: &[&str] = &[
    "save",
    "sync",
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

/// A word in the last part of an address that asks a model.
const OF_A_MODEL: &[&str] = &[
    "agent",
    "answer",
    "ask",
    "chat",
    "completion",
    "completions",
    "generate",
    "invoke",
    "llm",
    "responses",
    "run",
    "runs",
    "stream",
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
    prompt: Option<String>,
    /// That prompt has yet to go to the agent.
    is_prompt_unsent: bool,
    /// How many requests have belonged to the conversation.
    pub asked: usize,
    /// The requests that belong to the conversation.
    pub held: VecDeque<Held>,
    /// The newest agent request since the prompt that did not hold it.
    pub stray: Option<Held>,
    /// Each names a request that was kept from the network, and that auic cannot answer.
    pub blocked: Vec<String>,
    /// Those among them that may yet be let go.
    suspects: Vec<String>,
    /// Those among them that have been reported.
    reported: Vec<String>,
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
    /// It holds the prompt, and may be for an agent of another kind. It waits until the prompt has gone to auic.
    Suspect,
}

/// A request that is about to leave the browser.
pub(super) struct Outgoing<'o> {
    pub method: &'o str,
    pub url: &'o str,
    pub body: &'o str,
    /// It has a body that the browser does not show, such as a stream.
    pub hides_its_body: bool,
    /// It is for a new page. The tab takes no command while such a one waits.
    pub is_a_navigation: bool,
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
    /// For a prompt that is about to be typed.
    pub(super) fn expect(&mut self, prompt: &str) {
        self.prompt = Some(prompt.into());
        self.is_prompt_unsent = true;
        self.stray = None;
    }

    /// The requests that have been blocked since this was last asked.
    pub(crate) fn newly_blocked(&mut self) -> Vec<String> {
        let mut new = self.blocked.clone();
        new.retain(|it| !self.reported.contains(it));
        self.reported.extend(new.clone());
        new
    }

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
            self.asked += 1;
            self.is_prompt_unsent = false;
            let suspects = std::mem::take(&mut self.suspects);
            self.blocked.retain(|it| !suspects.contains(it));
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
        let (method, path) = (outgoing.method, path_of(outgoing.url));
        if self.for_the_agent(&path, outgoing.body).is_some() {
            self.block(format!(
                "{method} {path}, which the page does not make with its own `fetch`"
            ));
            return NetworkRoute::Block;
        }
        let route = self.route_unknown(&path, outgoing);
        if route != NetworkRoute::LetGo {
            let name = format!("{method} {path}, which is neither AG-UI nor the AI SDK's");
            if route == NetworkRoute::Suspect {
                self.suspects.push(name.clone());
            }
            self.block(name);
        }
        route
    }

    /// An app also saves a prompt, and asks for a title. Only the address and the moment tell those from an agent of another kind.
    fn route_unknown(&self, path: &str, outgoing: &Outgoing) -> NetworkRoute {
        let holds_the_prompt =
            self.holds_the_prompt(outgoing.url) || self.holds_the_prompt(outgoing.body);
        // CopilotKit's single route also takes calls that start no run.
        let is_a_run = outgoing.method == "POST" && !outgoing.body.contains(r#""method":"#);
        let is_at_the_agent = self.endpoint.as_ref().is_some_and(|it| it.path == path);
        let wants_a_stream = outgoing.wants_a_stream || outgoing.body.contains(r#""stream""#);
        let may_hold_it = holds_the_prompt || outgoing.hides_its_body;
        let keeps_a_record = is_bookkeeping(path) && !(wants_a_stream && self.is_prompt_unsent);

        if self.prompt.is_none() {
            NetworkRoute::LetGo
        } else if is_at_the_agent && (is_a_run || (holds_the_prompt && wants_a_stream)) {
            NetworkRoute::Block
        } else if !may_hold_it || keeps_a_record {
            NetworkRoute::LetGo
        } else if !is_bookkeeping(path) && (wants_a_stream || is_of_a_model(path)) {
            NetworkRoute::Block
        } else if !self.is_prompt_unsent {
            NetworkRoute::LetGo
        } else if outgoing.is_a_navigation {
            NetworkRoute::Block
        } else {
            NetworkRoute::Suspect
        }
    }

    /// A socket's address does not tell what one message is for, so none with the prompt goes but to keep a record.
    pub(super) fn lets_through_socket(&mut self, url: &str, message: &str) -> bool {
        let path = path_of(url);
        let is_for_an_agent = AgentRequest::recognise(message).is_some()
            || (self.holds_the_prompt(message) && !is_bookkeeping(&path));
        if is_for_an_agent {
            self.block(format!("a message to the WebSocket {path}"));
        }
        !is_for_an_agent
    }

    /// A page may try again without end.
    fn block(&mut self, name: String) {
        if !self.blocked.contains(&name) {
            self.blocked.push(name);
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

    /// A prompt's marks and spaces may be escaped in many ways, so only its words are looked for.
    fn holds_the_prompt(&self, text: &str) -> bool {
        let Some(prompt) = self.prompt.as_ref().filter(|it| it.len() > 3) else {
            return false;
        };
        let text = percent_decode_str(text).decode_utf8_lossy();
        let mut words = prompt.split(|c: char| !c.is_alphanumeric());
        prompt.contains(char::is_alphanumeric) && words.all(|word| text.contains(word))
    }
}

/// An app may wait for such a request before it asks the agent.
fn is_bookkeeping(path: &str) -> bool {
    let part = last_part_of(path);
    BOOKKEEPING.iter().any(|word| part.contains(word))
}

fn is_of_a_model(path: &str) -> bool {
    let part = last_part_of(path);
    let mut words = part.split(|c: char| !c.is_alphabetic());
    words.any(|word| OF_A_MODEL.contains(&word))
}

fn last_part_of(path: &str) -> String {
    let mut parts = path.rsplit('/').filter(|part| !part.is_empty());
    parts.next().unwrap_or_default().to_lowercase()
}

/// A query may hold a key, and is left out.
fn path_of(url: &str) -> String {
    Url::parse(url).map_or_else(|_| String::new(), |url| url.path().into())
}

#[cfg(test)]
mod tests {
    use super::*;

    const CHAT: &str = r#"{"id":"c","trigger":"submit-message","messages":[{"id":"m","role":"user","parts":[{"type":"text","text":"Zquestion 问题?"}]}]}"#;

    fn route(traffic: &mut Traffic, path: &str, body: &str) -> NetworkRoute {
        traffic.route_on_network(&Outgoing {
            method: "POST",
            url: &format!("http://localhost{path}"),
            body,
            hides_its_body: false,
            is_a_navigation: false,
            wants_a_stream: false,
        })
    }

    #[test]
    fn what_may_ask_a_model_leaves_only_once_the_prompt_has_gone_to_auic() {
        use NetworkRoute::{Block, LetGo, Suspect};

        let mut traffic = Traffic::default();
        traffic.expect("Zquestion 问题?");
        let prompt = r#"{"text":"Zquestion 问题?"}"#;
        let cases = [
            ("/api/chat", CHAT, Block, Block),
            ("/api/chat", prompt, Block, Block),
            ("/api/chat", "{}", LetGo, Block),
            ("/api/chat", r#"{"method":"info"}"#, LetGo, LetGo),
            ("/api/ask", prompt, Block, Block),
            ("/api/ask?q=Zquestion+%E9%97%AE%E9%A2%98", "", Block, Block),
            ("/api/ask", "{}", LetGo, LetGo),
            ("/api/messages", prompt, Suspect, LetGo),
            ("/api/threads", prompt, LetGo, LetGo),
            ("/api/generate-title", prompt, LetGo, LetGo),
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
