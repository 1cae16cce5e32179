//! What the browser's events say of the tab, and the commands with which auic must answer them.

mod requests;

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::json;

use super::{
    cdp::{Command, Event, RemoteObject, Response, Session, Target},
    key::{MAX_RECEIVED, Received},
    script::{self, Scope},
    traffic::{Route, Traffic},
};
use crate::{
    finding::{Finding, Rule},
    json::parse_leniently,
    target::page::{guard::OutgoingRequest, log::Entry, rules},
    text::{clip, quote},
};

/// How many thrown errors are kept until they are taken, and how many logged ones. A page may throw in a loop.
const MAX_ERRORS: usize = 100;

pub(crate) struct TabState {
    pub(super) session: Session,
    pub traffic: Traffic,
    /// The errors that were thrown or logged, each with the browser's id if it can still be handled.
    errors: Vec<(Entry, Option<u64>)>,
    /// Why the play cannot go on.
    pub(super) error: Option<PageError>,
    pub(super) has_navigated: bool,
    /// The person is doing something about which the page may well ask whether they are sure.
    pub accepts_confirm_dialogs: bool,
    /// Why the browser has refused a request for another origin.
    pub(super) cors_error: Option<String>,
    /// The origins whose storage the page may have written to.
    pub(super) origins: BTreeSet<String>,
    /// What the page has been sent, where auic is the model.
    pub(super) received: Vec<Received>,
    /// The ids of the windows that the page has opened.
    pub(super) popups: Vec<String>,
    /// The sessions of its workers, its windows and its frames from other sites.
    pub(super) attached_sessions: Vec<(String, Scope)>,
    /// The page's origin, with the name and the password in its address.
    password: Option<(String, [String; 2])>,
    /// The ids of the requests that have been given the password.
    requests_given_the_password: Vec<String>,
}

/// Something that a page does which ends its play.
#[derive(Clone)]
pub(crate) struct PageError {
    pub kind: PageErrorKind,
    /// The end of a sentence about the page.
    pub problem: String,
}

/// Baselines store these in lower case.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum PageErrorKind {
    Close,
    Crash,
    Dialog,
    Dom,
    Hang,
    Load,
    /// The browser has refused a command.
    Refusal,
    Reload,
    Script,
}

/// What auic's scripts tell it.
#[derive(Deserialize)]
#[serde(
    tag = "type",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
enum ScriptMessage {
    Request {
        id: u64,
        method: String,
        url: String,
        body: String,
        is_fetch: bool,
    },
    Abort {
        id: u64,
    },
    /// A request that was let go has got the status of an error.
    ServerRefused {
        method: String,
        url: String,
        status: u16,
    },
    /// The script waits to hear whether the message may be sent.
    SocketMessage {
        url: String,
        body: String,
    },
    /// The script has kept a socket with a prompt in its address from connecting.
    SocketRefused {
        url: String,
    },
}

impl TabState {
    pub(super) fn new(traffic: Traffic, password: Option<(String, [String; 2])>) -> Self {
        Self {
            session: None,
            traffic,
            errors: Vec::new(),
            error: None,
            has_navigated: false,
            accepts_confirm_dialogs: false,
            cors_error: None,
            origins: BTreeSet::new(),
            received: Vec::new(),
            popups: Vec::new(),
            attached_sessions: Vec::new(),
            password,
            requests_given_the_password: Vec::new(),
        }
    }

    /// Forgets what belongs to the page that has been left.
    pub(super) fn reset(&mut self) {
        self.traffic.reset();
        self.errors.clear();
        self.requests_given_the_password.clear();
        self.received.clear();
        self.has_navigated = false;
    }

    /// What was thrown or logged since this was last called.
    pub(crate) fn take_errors(&mut self) -> Vec<Entry> {
        self.errors.drain(..).map(|(entry, _)| entry).collect()
    }

    /// Takes in an event of any session, and gives the commands that answer it.
    pub(super) fn handle(&mut self, event: Event, session: Session) -> Vec<(Session, Command)> {
        let answer = match event {
            // The tab itself is attached to a second time.
            Event::Attached {
                target_info,
                waiting_for_debugger: false,
                ..
            } if target_info.r#type == "page" => None,
            Event::Attached {
                session_id,
                target_info,
                ..
            } => return self.guard_target(session_id, target_info),
            Event::ResponseReceived {
                request_id,
                r#type,
                response,
            } if session == self.session => self.note_response(request_id, &r#type, &response),
            Event::TargetGone { session_id } => {
                self.attached_sessions.retain(|(id, _)| *id != session_id);
                None
            }
            Event::BindingCalled {
                payload,
                execution_context_id: context_id,
            } => self
                .answer_script(&payload)
                .map(|expression| Command::EvaluateIn {
                    expression,
                    context_id,
                }),
            Event::RequestPaused {
                request_id,
                request,
                resource_type,
            } => Some(self.route_request(request_id, &request, &resource_type)),
            Event::AuthRequired {
                request_id,
                auth_challenge,
            } => Some(self.log_in(request_id, &auth_challenge.origin)),
            // A page may ask before it is left.
            Event::Dialog { r#type, .. }
                if r#type == "beforeunload"
                    || (r#type == "confirm" && self.accepts_confirm_dialogs) =>
            {
                Some(Command::HandleDialog { accept: true })
            }
            Event::Dialog { message, .. } => {
                let problem = format!(
                    "opens a dialog of the browser's, which says {}",
                    quote(&message)
                );
                self.error = Some(PageErrorKind::Dialog.with(problem));
                Some(Command::HandleDialog { accept: false })
            }
            Event::Navigated { frame } => {
                self.has_navigated |= session == self.session && frame.parent_id.is_none();
                self.origins
                    .extend(Some(frame.security_origin).filter(|it| it.starts_with("http")));
                None
            }
            event => {
                if session == self.session {
                    self.note(event);
                }
                None
            }
        };
        Vec::from_iter(answer.map(|command| (session, command)))
    }

    /// Takes in an event of the tab that needs no answer.
    fn note(&mut self, event: Event) {
        match event {
            Event::ExceptionThrown {
                exception_details: it,
            } => {
                let message = it.exception.as_ref().map_or(it.text, first_line);
                self.add_error(Entry::Thrown(message), Some(it.exception_id));
            }
            Event::ExceptionRevoked { exception_id } => {
                self.errors.retain(|(_, id)| *id != Some(exception_id));
            }
            Event::Console { r#type, args } if r#type == "error" => {
                let parts: Vec<_> = args.iter().map(first_line).collect();
                self.add_error(Entry::Logged(parts.join(" ")), None);
            }
            Event::LoadingFailed {
                cors_error_status: Some(status),
            } => {
                self.cors_error = Some(status.cors_error);
            }
            Event::FrameReceived { response } => {
                self.receive(Received::Message(response.payload_data));
            }
            Event::MessageReceived { data } => self.receive(Received::Message(data)),
            Event::Crashed {} => self.error = Some(PageErrorKind::Crash.with("crashes")),
            Event::Detached {} => {
                self.error = Some(PageErrorKind::Close.with("closes its own tab"));
            }
            _ => {}
        }
    }

    /// The browser keeps no body of a response that the page stops reading, so that of a `fetch` is asked for as it comes.
    fn note_response(
        &mut self,
        request_id: String,
        kind: &str,
        response: &Response,
    ) -> Option<Command> {
        self.traffic.inbox.as_ref()?;
        if !matches!(kind, "Image" | "Font" | "Media" | "Stylesheet") {
            let request = OutgoingRequest::new("GET", &response.url, "");
            self.receive(Received::Response {
                request_id: request_id.clone(),
                path: request.map(|it| it.path_pattern()).unwrap_or_default(),
                headers: response.headers.to_string(),
                is_a_script: kind == "Script",
            });
        }
        (kind == "Fetch").then_some(Command::StreamBody { request_id })
    }

    pub(super) fn receive(&mut self, received: Received) {
        if self.received.len() < MAX_RECEIVED {
            self.received.push(received);
        }
    }

    /// An error that comes again is kept twice, since either may still be handled.
    fn add_error(&mut self, entry: Entry, id: Option<u64>) {
        let is_like = |other: &&(Entry, _)| match (&other.0, &entry) {
            (Entry::Thrown(a), Entry::Thrown(b)) | (Entry::Logged(a), Entry::Logged(b)) => a == b,
            _ => false,
        };
        let of_its_kind = self
            .errors
            .iter()
            .filter(|(_, it)| it.is_some() == id.is_some());
        if of_its_kind.count() < MAX_ERRORS && self.errors.iter().filter(is_like).count() < 2 {
            self.errors.push((entry, id));
        }
    }

    fn guard_target(&mut self, id: String, target: Target) -> Vec<(Session, Command)> {
        let scope = match target.r#type.as_str() {
            "page" => {
                self.popups.push(target.target_id);
                Scope::Window
            }
            "iframe" => Scope::Window,
            _ => Scope::Worker,
        };
        self.attached_sessions.push((id.clone(), scope));
        let session = Some(id);
        let commands = script::guard(scope, &self.traffic.guard).into_iter();
        commands.map(|it| (session.clone(), it)).collect()
    }

    /// The expression that answers a script's message, if it is answered at once.
    fn answer_script(&mut self, payload: &str) -> Option<String> {
        match ScriptMessage::deserialize(parse_leniently(payload)).ok()? {
            ScriptMessage::Request {
                id,
                method,
                url,
                body,
                is_fetch,
            } => {
                let mut request = OutgoingRequest::new(&method, &url, &body)?;
                request.is_pages_fetch = is_fetch;
                match self.traffic.route_in_page(id, &request) {
                    Route::Hold => None,
                    Route::LetGo => Some(script::action("letGo", &json!([id]))),
                    Route::Answer { headers, body } => Some(script::action(
                        "answerWith",
                        &json!([id, 200, headers, body]),
                    )),
                }
            }
            ScriptMessage::Abort { id } => {
                self.traffic.note_abort(id);
                None
            }
            ScriptMessage::ServerRefused {
                method,
                url,
                status,
            } => {
                let request = OutgoingRequest::new(&method, &url, "")?;
                let pattern = self.traffic.guard.pattern_for(&request);
                let entry = Entry::ServerRefused { pattern, status };
                self.traffic
                    .entries
                    .extend(request.is_a_write().then_some(entry));
                None
            }
            ScriptMessage::SocketMessage { url, body } => {
                let message = OutgoingRequest::socket_message(&url, &body);
                let may_go = message.is_some_and(|it| !self.traffic.blocks(&it));
                Some(format!("{}({may_go})", script::LET_SEND))
            }
            ScriptMessage::SocketRefused { url } => {
                self.traffic
                    .blocks(&OutgoingRequest::socket_message(&url, &url)?);
                None
            }
        }
    }
}

impl PageErrorKind {
    pub(crate) fn with(self, problem: impl Into<String>) -> PageError {
        PageError {
            kind: self,
            problem: problem.into(),
        }
    }
}

impl From<PageError> for Box<Finding> {
    fn from(error: PageError) -> Self {
        let kind = format!("{:?}", error.kind).to_lowercase();
        let message = format!("the page {}", error.problem);
        Box::new(rules::finding(Rule::PageBrokeDown, &kind, message))
    }
}

/// The first line of a value that was thrown or logged. The rest is a stack, full of addresses.
fn first_line(object: &RemoteObject) -> String {
    let text = match (&object.description, &object.value) {
        (Some(text), _) | (_, serde_json::Value::String(text)) => text.clone(),
        (_, other) => other.to_string(),
    };
    clip(text.lines().next().unwrap_or_default(), 600).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(events: &[(&str, serde_json::Value)]) -> TabState {
        let mut state = TabState::new(Traffic::default(), None);
        send(&mut state, events);
        state
    }

    fn send(state: &mut TabState, events: &[(&str, serde_json::Value)]) {
        for (method, params) in events {
            let event = Event::deserialize(json!({"method": method, "params": params}));
            state.handle(event.unwrap(), None);
        }
    }

    fn thrown(id: u64, text: &str) -> (&'static str, serde_json::Value) {
        let details = json!({"exceptionId": id, "text": text});
        (
            "Runtime.exceptionThrown",
            json!({"exceptionDetails": details}),
        )
    }

    #[test]
    fn a_dialog_ends_the_play_unless_it_asks_before_leaving() {
        for (kind, is_fatal) in [("confirm", true), ("beforeunload", false)] {
            let dialog = json!({"type": kind, "message": "Sure?"});
            let error = after(&[("Page.javascriptDialogOpening", dialog)]).error;
            let rule = error.map(|it| Box::<Finding>::from(it).rule);
            assert_eq!(rule, is_fatal.then_some(Rule::PageBrokeDown));
        }
    }

    #[test]
    fn neither_a_promise_that_is_handled_late_nor_a_loop_hides_the_next_error() {
        let mut state = after(&[thrown(1, "early")]);
        assert_eq!(state.take_errors().len(), 1);
        let mut events = vec![("Runtime.exceptionRevoked", json!({"exceptionId": 1}))];
        events.extend((2..500).map(|id| thrown(id, "again")));
        events.extend([thrown(500, "handled"), thrown(501, "last")]);
        events.push(("Runtime.exceptionRevoked", json!({"exceptionId": 500})));
        send(&mut state, &events);
        assert_eq!(
            json!(state.take_errors()),
            json!([{"thrown": "again"}, {"thrown": "again"}, {"thrown": "last"}])
        );
    }
}
