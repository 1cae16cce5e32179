//! What the browser tells of its own accord, and the commands with which auic must answer.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value as Json, json};

use super::{
    command::{Command, Scope, guard},
    connection::parse,
    script,
    traffic::{NetworkRoute, Outgoing, PageRoute, Traffic},
};
use crate::text::{clip, quote};

/// Of those that nobody has looked at yet. A page may throw in a loop.
const MAX_ERRORS: usize = 50;

/// What has happened in the tab since the page was loaded.
#[derive(Default)]
pub(crate) struct Watch {
    pub traffic: Traffic,
    pub errors: Vec<Uncaught>,
    /// The first line of each `console.error`.
    logged: Vec<String>,
    /// How many of the errors, and of the logged lines, have been dealt with.
    errors_seen: usize,
    logs_seen: usize,
    /// Why the play cannot go on, as the end of a sentence about the page.
    pub mishap: Option<Mishap>,
    pub has_navigated: bool,
    /// The page's origin, with the name and the password in its address. It outlasts a load.
    pub(super) password: Option<(String, [String; 2])>,
    // The rest are the browser's ids of requests.
    /// Those that wait until the prompt has gone to the agent.
    suspects: Vec<Json>,
    /// Those that have been given the password.
    logins: Vec<Json>,
    loading: foldhash::HashSet<String>,
}

/// An error that nothing caught.
pub(crate) struct Uncaught {
    id: Json,
    pub message: String,
}

/// The first of each kind since the last look.
pub(crate) struct NewErrors {
    pub thrown: Option<String>,
    pub logged: Option<String>,
}

/// Something that a page does which ends its play.
#[derive(Clone)]
pub(crate) struct Mishap {
    /// One word, for a baseline.
    pub kind: &'static str,
    /// The end of a sentence about the page.
    pub problem: String,
}

impl Watch {
    /// Forgets all but what outlasts a load.
    pub(super) fn start_anew(&mut self) {
        let old = std::mem::take(self);
        self.traffic.endpoint = old.traffic.endpoint;
        self.password = old.password;
    }

    pub(crate) fn take_new_errors(&mut self) -> NewErrors {
        let new = NewErrors {
            thrown: self
                .errors
                .get(self.errors_seen)
                .map(|it| it.message.clone()),
            logged: self.logged.get(self.logs_seen).cloned(),
        };
        (self.errors_seen, self.logs_seen) = (self.errors.len(), self.logged.len());
        new
    }

    /// Only while the tab follows the loading.
    pub(crate) fn is_loading(&self) -> bool {
        !self.loading.is_empty()
    }

    /// Takes in a message from the browser, or from any of its sessions. `tab` is the tab's.
    pub(super) fn hear(&mut self, message: &Json, tab: &Json) -> Vec<Command> {
        let (session, params) = (&message["sessionId"], &message["params"]);
        match message["method"].as_str().unwrap_or_default() {
            "Runtime.bindingCalled" => self.hear_script(session, params),
            "Fetch.requestPaused" => Vec::from_iter(self.hear_network(params)),
            "Fetch.authRequired" => vec![self.hear_challenge(params)],
            "Page.javascriptDialogOpening" => vec![self.hear_dialog(session, params)],
            "Target.attachedToTarget" => match params["targetInfo"]["type"].as_str() {
                Some("page") => Vec::new(),
                Some("iframe") => guard(&params["sessionId"], Scope::Window),
                _ => guard(&params["sessionId"], Scope::Worker),
            },
            method => {
                if session == tab {
                    self.note(method, params);
                }
                Vec::new()
            }
        }
    }

    /// For news of the tab that needs no answer.
    fn note(&mut self, method: &str, params: &Json) {
        match method {
            "Network.requestWillBeSent" if params["type"] != "EventSource" => {
                self.loading.insert(params["requestId"].to_string());
            }
            "Network.loadingFinished" | "Network.loadingFailed" => {
                self.loading.remove(&params["requestId"].to_string());
            }
            "Runtime.exceptionThrown" if self.errors.len() < self.errors_seen + MAX_ERRORS => {
                let details = &params["exceptionDetails"];
                self.errors.push(Uncaught {
                    id: details["exceptionId"].clone(),
                    message: describe(details.get("exception").unwrap_or(&details["text"])),
                });
            }
            "Runtime.exceptionRevoked" => self.errors.retain(|it| it.id != params["exceptionId"]),
            "Runtime.consoleAPICalled"
                if params["type"] == "error" && self.logged.len() < self.logs_seen + MAX_ERRORS =>
            {
                let parts = params["args"].as_array().into_iter().flatten();
                self.logged
                    .push(parts.map(describe).collect::<Vec<_>>().join(" "));
            }
            "Page.frameNavigated" if params["frame"].get("parentId").is_none() => {
                self.has_navigated = true;
            }
            "Inspector.targetCrashed" => self.mishap = Some(Mishap::new("crash", "crashes")),
            "Inspector.detached" => self.mishap = Some(Mishap::new("close", "closes its own tab")),
            _ => {}
        }
    }

    /// A script waits for the answer, so even a message that cannot be read gets one.
    fn hear_script(&mut self, session: &Json, params: &Json) -> Vec<Command> {
        let message = parse(params["payload"].as_str().unwrap_or_default());
        let [url, body] = ["url", "body"].map(|name| message[name].as_str().unwrap_or_default());
        let answer = |expression: String| {
            let params =
                json!({"expression": expression, "contextId": params["executionContextId"]});
            vec![Command::to(session, "Runtime.evaluate", params)]
        };
        let Some(id) = message["id"].as_u64() else {
            let may_go = self.traffic.lets_through_socket(url, body);
            return answer(format!("{}({may_go})", script::LET_SEND));
        };
        match self.traffic.route_in_page(id, url, body) {
            PageRoute::Hold => self
                .suspects
                .drain(..)
                .map(|it| Command::let_go(&it))
                .collect(),
            PageRoute::LetGo => answer(script::action("letGo", &json!([id]))),
            PageRoute::AnswerEmptily { headers, body } => answer(script::action(
                "answerWith",
                &json!([id, 200, headers, body]),
            )),
        }
    }

    /// The password is for the page's own server, and is tried once.
    fn hear_challenge(&mut self, params: &Json) -> Command {
        let id = &params["requestId"];
        let response = match &self.password {
            Some((origin, [name, password]))
                if params["authChallenge"]["origin"] == *origin && !self.logins.contains(id) =>
            {
                self.logins.push(id.clone());
                json!({"response": "ProvideCredentials", "username": name, "password": password})
            }
            _ => json!({"response": "Default"}),
        };
        let params = json!({"requestId": id, "authChallengeResponse": response});
        Command::to_browser("Fetch.continueWithAuth", params)
    }

    fn hear_network(&mut self, params: &Json) -> Option<Command> {
        let (id, request) = (&params["requestId"], &params["request"]);
        let entries = request["postDataEntries"].as_array().into_iter().flatten();
        let pieces = entries.filter_map(|it| BASE64_STANDARD.decode(it["bytes"].as_str()?).ok());
        let body: Vec<u8> = pieces.flatten().collect();
        let outgoing = Outgoing {
            method: request["method"].as_str().unwrap_or_default(),
            url: request["url"].as_str().unwrap_or_default(),
            body: &String::from_utf8_lossy(&body),
            hides_its_body: request["hasPostData"] == true && body.is_empty(),
            is_a_navigation: params["resourceType"] == "Document",
            wants_a_stream: request["headers"].to_string().contains("text/event-stream"),
        };
        match self.traffic.route_on_network(&outgoing) {
            NetworkRoute::LetGo => Some(Command::let_go(id)),
            NetworkRoute::Block => Some(Command::block(id)),
            NetworkRoute::Suspect => {
                self.suspects.push(id.clone());
                None
            }
        }
    }

    /// To ask before it is left is a page's right.
    fn hear_dialog(&mut self, session: &Json, params: &Json) -> Command {
        let is_on_leaving = params["type"] == "beforeunload";
        if !is_on_leaving {
            let text = quote(params["message"].as_str().unwrap_or_default());
            let problem = format!("opens a dialog of the browser's, which says {text}");
            self.mishap = Some(Mishap::new("dialog", problem));
        }
        let params = json!({"accept": is_on_leaving});
        Command::to(session, "Page.handleJavaScriptDialog", params)
    }
}

impl Mishap {
    pub(crate) const HANG: &str = "hang";

    pub(crate) fn new(kind: &'static str, problem: impl Into<String>) -> Self {
        let problem = problem.into();
        Self { kind, problem }
    }
}

/// The first line of a value that was thrown or logged. The rest is a stack, full of addresses.
fn describe(value: &Json) -> String {
    let text = match value
        .get("description")
        .or(value.get("value"))
        .unwrap_or(value)
    {
        Json::String(text) => text.clone(),
        other => other.to_string(),
    };
    clip(text.lines().next().unwrap_or_default(), 600).into()
}
