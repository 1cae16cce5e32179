//! Which of the page's requests auic answers as the agent.

use std::{
    collections::VecDeque,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use crate::{
    protocol::{
        chat::{AgentRequest, Confidence, Headers, JSON},
        read_request,
    },
    target::page::{
        app_server::{AppServer, bridge},
        connection::{Connection, Order},
        guard::{BlockedRequest, Guard, OutgoingRequest},
        log::{Entry, Write},
        model::{Inbox, without_tags},
        profile::Endpoint,
        shape::Shape,
    },
    text::collapse_space,
};

/// A page may write in a loop.
const MAX_WAITING_ENTRIES: usize = 100;

/// A request that waits for auic's response.
pub(crate) struct HeldRequest {
    pub(super) channel: Channel,
    pub request: AgentRequest,
    path: String,
    shape: Option<Shape>,
    /// It holds a prompt of another play.
    pub is_anothers_too: bool,
}

/// Where a request waits.
pub(super) enum Channel {
    /// With the id that the script has given it.
    Page(u64),
    /// At the model, or at the App Server.
    Server(Connection),
}

/// What is known of the page's requests since it was loaded.
#[derive(Default)]
pub(crate) struct Traffic {
    /// It outlasts a load.
    pub endpoint: Option<Endpoint>,
    pub(super) guard: Guard,
    pub(super) expected: Expected,
    /// The model's requests, where auic is the model.
    pub inbox: Option<Inbox>,
    /// It is there once the page has sent the bridge a command.
    pub(in crate::target::page) app_server: Option<AppServer>,
    /// A request has come with the play's tag.
    pub has_seen_the_tag: bool,
    pub has_attached: bool,
    /// What has been typed to be sent.
    prompts: Vec<String>,
    /// The requests that have belonged to the conversation.
    pub conversation: Vec<Abortable>,
    /// The requests of the conversation that the driver has yet to take.
    pub held: VecDeque<HeldRequest>,
    /// Of the requests since the prompt that were not taken for the conversation's, the likeliest.
    pub stray: Option<HeldRequest>,
    /// The ids of the blocked requests that wait in the page.
    pub waiting: Vec<u64>,
    /// Since the person last acted, the page has tried a write that may stop the agent.
    pub has_asked_to_stop: bool,
    /// The writes, and the blocked and the aborted requests, until the driver takes them.
    pub entries: Vec<Entry>,
    /// auic sends a request of its own to the agent's address, which must not leave either.
    pub(super) is_trying_a_request: bool,
    /// The play is over, so what the page still asks for is left waiting.
    pub is_closed: bool,
}

/// How auic learns that a request has been aborted.
pub(crate) enum Abortable {
    /// The script tells it, with this id.
    InThePage(u64),
    ByFlag(Arc<AtomicBool>),
    /// It has been aborted, or has had its whole response.
    NoLonger,
}

/// Which agent requests belong to the conversation.
#[derive(Default)]
pub(super) enum Expected {
    #[default]
    Nothing,
    /// The requests that hold this prompt, and the ones that continue them.
    Prompt(String),
    /// Any, since a spec has clicked something that may send a prompt of the page's own.
    Anything,
}

/// What the script in the page is to do with a request.
pub(super) enum Route {
    LetGo,
    Hold,
    /// It is a deletion, or for the agent but no part of the conversation: suggestions, say, or a reconnect.
    Answer {
        headers: Headers,
        body: String,
    },
}

impl HeldRequest {
    /// Whether the app has hung up on the model.
    pub(crate) fn is_aborted(&self) -> bool {
        matches!(&self.channel, Channel::Server(it) if it.is_aborted.load(Ordering::Relaxed))
    }

    pub(crate) fn endpoint(&self) -> Endpoint {
        Endpoint {
            codec: self.request.codec,
            path: self.path.clone(),
            confidence: self.request.confidence,
            shape: self.shape.unwrap_or(Shape::USUAL),
            is_behind_the_app: matches!(self.channel, Channel::Server(_))
                && self.request.codec.is_model(),
        }
    }
}

impl Traffic {
    pub(super) fn new(guard: Guard) -> Self {
        Self {
            guard,
            ..Self::default()
        }
    }

    pub(super) fn reset(&mut self) {
        let old = std::mem::take(self);
        self.endpoint = old.endpoint;
        self.inbox = old.inbox;
        self.guard = old.guard;
        self.guard.reset();
    }

    /// Breaks the model's connections that are still open, and makes room for another play.
    pub(crate) fn end_play(&mut self) {
        self.held.clear();
        self.inbox = None;
    }

    /// The requests of the old document are gone with it.
    pub(super) fn after_navigation(&mut self) {
        self.held
            .retain(|it| matches!(it.channel, Channel::Server(_)));
        self.waiting.clear();
    }

    /// For a prompt that is about to be typed.
    pub(super) fn expect_prompt(&mut self, prompt: &str) {
        self.expected = Expected::Prompt(prompt.into());
        self.prompts.push(prompt.into());
        self.stray = None;
    }

    pub(super) fn note_abort(&mut self, id: u64) {
        if let Some(number) = self
            .conversation
            .iter()
            .rposition(|it| matches!(it, Abortable::InThePage(it) if *it == id))
        {
            self.entries.push(Entry::Aborted { request: number });
        }
    }

    /// A client may hang up as soon as it has read the end of a response, which aborts nothing.
    pub(crate) fn note_whole_response(&mut self, request: &HeldRequest) {
        if let Channel::Server(connection) = &request.channel {
            let is_its = |it: &&mut Abortable| matches!(it, Abortable::ByFlag(it) if Arc::ptr_eq(it, &connection.is_aborted));
            if let Some(abortable) = self.conversation.iter_mut().find(is_its) {
                *abortable = Abortable::NoLonger;
            }
        }
    }

    /// Takes in what has been done at the model or the App Server since this was last called.
    pub(super) fn hear_the_servers(&mut self) {
        for (number, abortable) in self.conversation.iter_mut().enumerate() {
            if matches!(abortable, Abortable::ByFlag(it) if it.load(Ordering::Relaxed)) {
                *abortable = Abortable::NoLonger;
                self.entries.push(Entry::Aborted { request: number });
            }
        }
        while let Some(sent) = self.inbox.as_ref().and_then(Inbox::next) {
            self.has_seen_the_tag |= sent.has_own_tag;
            let mut held = self.hold(Channel::Server(sent.connection), sent.request, sent.path);
            held.is_anothers_too = sent.has_other_tag;
            self.sort(held);
        }
        let Some(server) = &mut self.app_server else {
            return;
        };
        for params in server.steered.drain(..) {
            self.entries.push(Entry::Wrote(Write {
                method: "POST".into(),
                path: "turn/steer".into(),
                body: params.to_string(),
            }));
        }
        for (request, connection) in server.take_requests() {
            self.sort(self.hold(Channel::Server(connection), request, bridge::ADDRESS.into()));
        }
    }

    /// The content type and the body of auic's answer to a `GET` at Lime's bridge. Another app may be served at that address.
    pub(super) fn answer_of_the_bridge(
        &self,
        request: &OutgoingRequest,
    ) -> Option<(&'static str, &'static str)> {
        bridge::answer_to_get(&request.url)
            .filter(|_| self.inbox.is_none() && !self.guard.is_own(request))
    }

    fn hold(&self, channel: Channel, request: AgentRequest, path: String) -> HeldRequest {
        let shape = Shape::of(&request, &self.prompts).filter(|_| request.codec.is_model());
        HeldRequest {
            channel,
            request,
            path,
            shape,
            is_anothers_too: false,
        }
    }

    /// Keeps a request of the conversation for the driver. Any other is answered at once.
    fn sort(&mut self, held: HeldRequest) -> Route {
        if self.is_of_the_conversation(&held) {
            self.conversation.push(match &held.channel {
                Channel::Page(id) => Abortable::InThePage(*id),
                Channel::Server(connection) => Abortable::ByFlag(connection.is_aborted.clone()),
            });
            self.held.push_back(held);
            return Route::Hold;
        }
        let (headers, body) = (held.request.headers(), held.request.empty_response());
        if let Channel::Server(connection) = &held.channel {
            connection.order(Order::Answer(200, headers, body.clone()));
        }
        if self.stray.as_ref().is_none_or(|it| it.shape <= held.shape) {
            self.stray = Some(held);
        }
        Route::Answer { headers, body }
    }

    /// A blocked request waits in the page, so that no error of auic's making reaches the page.
    pub(super) fn route_in_page(&mut self, id: u64, outgoing: &OutgoingRequest) -> Route {
        if let Some(command) = bridge::command_in(outgoing).filter(|_| self.inbox.is_none()) {
            let body = self
                .app_server
                .get_or_insert_default()
                .invoke(&command)
                .to_string();
            return Route::Answer {
                headers: JSON,
                body,
            };
        }
        let Some(request) = self
            .for_the_agent(outgoing)
            .filter(|_| outgoing.is_pages_fetch)
        else {
            if self.blocks(outgoing) {
                // What a deletion gives back matters to no page.
                if outgoing.method == "DELETE" && outgoing.is_pages_fetch {
                    let (headers, body) = (JSON, "{}".into());
                    return Route::Answer { headers, body };
                }
                self.waiting.push(id);
                return Route::Hold;
            }
            return if self.is_closed {
                Route::Hold
            } else {
                Route::LetGo
            };
        };
        let path = outgoing.path_pattern();
        // CopilotKit asks for the history of a thread with the body of a run.
        if path.ends_with("/connect") {
            let (headers, body) = (request.headers(), String::new());
            return Route::Answer { headers, body };
        }
        self.sort(self.hold(Channel::Page(id), request, path))
    }

    /// Whether a request that auic does not answer as the agent must be kept from the network.
    pub(super) fn blocks(&mut self, outgoing: &OutgoingRequest) -> bool {
        let is_at_the_agent = self
            .endpoint
            .as_ref()
            .is_some_and(|it| it.path == outgoing.path_pattern());
        if self.is_trying_a_request && is_at_the_agent && outgoing.method == "POST" {
            return true;
        }
        let is_for_the_agent = self.for_the_agent(outgoing).is_some();
        if !is_for_the_agent && outgoing.is_a_write() && self.guard.is_on() {
            self.note_write(outgoing);
        }
        if !is_for_the_agent && !self.guard.blocks(outgoing) {
            return false;
        }
        let pattern = self.guard.pattern_for(outgoing);
        let blocked = BlockedRequest {
            pattern,
            is_for_the_agent,
        };
        // A page may try again without end.
        if !self
            .entries
            .iter()
            .any(|it| matches!(it, Entry::Blocked(it) if *it == blocked))
        {
            self.entries.push(Entry::Blocked(blocked));
        }
        true
    }

    fn note_write(&mut self, outgoing: &OutgoingRequest) {
        let write = Write {
            method: outgoing.method.into(),
            path: outgoing.path_pattern(),
            body: outgoing.body.into(),
        };
        let agents_path = self.endpoint.as_ref().map_or("", |it| &it.path);
        self.has_asked_to_stop |= write.may_stop_the_agent(agents_path);
        if self.entries.len() < MAX_WAITING_ENTRIES {
            self.entries.push(Entry::Wrote(write));
        }
    }

    /// A request that saves the chat or asks for a title may hold UI messages too. It is told from the agent's by its address.
    fn for_the_agent(&self, outgoing: &OutgoingRequest) -> Option<AgentRequest> {
        let request = read_request(outgoing.url.path(), &without_tags(outgoing.body))?;
        if self.inbox.is_some() {
            // The page's requests are for the app's server, but none may reach a real model.
            let is_for_a_real_model = request.codec.is_model() && self.guard.is_foreign(outgoing);
            return is_for_a_real_model.then_some(request);
        }
        let path = outgoing.path_pattern();
        let is_something_else = match &self.endpoint {
            _ if request.confidence == Confidence::Sure => false,
            Some(endpoint) if endpoint.path == path => false,
            Some(endpoint) if endpoint.confidence == Confidence::Sure => true,
            _ => self.guard.allows(outgoing) || is_for_a_title(&path),
        };
        (!is_something_else).then_some(request)
    }

    fn is_of_the_conversation(&self, held: &HeldRequest) -> bool {
        if held.request.codec.is_model() {
            let mut usual = self.endpoint.as_ref().map_or(Shape::USUAL, |it| it.shape);
            // An app may write what it knows of a file around the prompt.
            usual.has_bare_prompt &= !self.has_attached;
            // A page that speaks to an agent may ask a model for a title.
            let speaks_to_an_agent = self
                .endpoint
                .as_ref()
                .is_some_and(|it| !it.codec.is_model());
            let is_clicked = matches!(self.expected, Expected::Anything)
                && held.request.is_streamed() == usual.is_streamed;
            return !speaks_to_an_agent && held.shape.map_or(is_clicked, |it| usual.admits(it));
        }
        let is_elsewhere = self
            .endpoint
            .as_ref()
            .is_some_and(|it| it.path != held.path);
        match (&self.expected, held.request.prompt()) {
            (Expected::Nothing, _) => false,
            _ if is_elsewhere && is_for_a_title(&held.path) => false,
            (Expected::Anything, _) => true,
            _ if !held.request.answers.is_empty() => true,
            (Expected::Prompt(typed), Some(sent)) => {
                collapse_space(sent).contains(&collapse_space(typed))
            }
            (Expected::Prompt(_), None) => !held.request.messages.is_empty(),
        }
    }
}

/// This only chooses which request gets the fixture. The other is kept from the network all the same.
fn is_for_a_title(path: &str) -> bool {
    path.to_lowercase().contains("title")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn body(prompt: &str) -> String {
        let message =
            serde_json::json!({"role": "user", "parts": [{"type": "text", "text": prompt}]});
        serde_json::json!({"trigger": "submit-message", "messages": [message]}).to_string()
    }

    fn fetch(traffic: &mut Traffic, prompt: &str) {
        let body = body(prompt);
        let mut request = OutgoingRequest::new("POST", "http://localhost/api/chat", &body).unwrap();
        request.is_pages_fetch = true;
        traffic.route_in_page(1, &request);
    }

    #[test]
    fn another_prompt_belongs_to_the_conversation_only_after_a_specs_click() {
        let mut traffic = Traffic::default();
        traffic.expect_prompt("Zhello");
        fetch(&mut traffic, "Zhello");
        fetch(&mut traffic, "Suggest something");
        assert_eq!(traffic.held.len(), 1);
        traffic.expected = Expected::Anything;
        fetch(&mut traffic, "Tell me more");
        assert_eq!(traffic.held.len(), 2);
    }

    #[test]
    fn a_model_may_be_sent_more_than_the_prompt_once_a_file_is_attached() {
        for has_attached in [false, true] {
            let mut traffic = Traffic {
                has_attached,
                ..Traffic::default()
            };
            traffic.expect_prompt("Zhello");
            let body = r#"{"stream": true, "model": "a", "messages": [{"role": "user", "content": "<file/> Zhello"}]}"#;
            let request = read_request("/v1/chat/completions", body).unwrap();
            traffic.sort(traffic.hold(Channel::Page(1), request, String::new()));
            assert_eq!(traffic.held.len(), usize::from(has_attached));
        }
    }

    #[test]
    fn an_agent_request_that_auic_cannot_answer_is_blocked_even_if_allowed() {
        let allowed = vec!["POST /**".parse().unwrap()];
        let mut traffic = Traffic::new(Guard::new("http://localhost".into(), allowed));
        assert!(traffic.blocks(
            &OutgoingRequest::new("POST", "http://localhost/api/chat", &body("Hi")).unwrap()
        ));
        assert!(matches!(&traffic.entries[..], [Entry::Blocked(it)] if it.is_for_the_agent));
    }
}
