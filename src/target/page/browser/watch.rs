//! What the browser tells of its own accord, and the commands with which auic must answer.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value as Json, json};

use super::{
    script,
    traffic::{NetworkRoute, Outgoing, PageRoute, Traffic, path_of},
};
use crate::text::{clip, quote};

/// A page may throw in a loop.
const MAX_ERRORS: usize = 50;

/// What has happened in the tab since the page was loaded.
#[derive(Default)]
pub(crate) struct Watch {
    pub traffic: Traffic,
    pub errors: Vec<Uncaught>,
    /// The first line of each `console.error`.
    pub logged: Vec<String>,
    /// Why the play cannot go on, as the end of a sentence about the page.
    pub mishap: Option<Mishap>,
    pub has_navigated: bool,
    /// The browser's ids of the requests that wait until the agent is known.
    pub(super) suspects: Vec<Json>,
}

/// An error that nothing caught.
pub(crate) struct Uncaught {
    id: Json,
    pub message: String,
}

/// Something that a page does which ends its play.
#[derive(Clone)]
pub(crate) struct Mishap {
    /// One word, for a baseline.
    pub kind: &'static str,
    /// The end of a sentence about the page.
    pub problem: String,
}

/// A command whose result is of no interest.
pub(super) struct Reply {
    pub method: &'static str,
    pub params: Json,
}

impl Watch {
    pub(super) fn hear(&mut self, method: &str, params: &Json) -> Option<Reply> {
        match method {
            "Runtime.bindingCalled" => return self.hear_script(params),
            "Fetch.requestPaused" => return self.hear_network(params),
            "Page.javascriptDialogOpening" => return Some(self.hear_dialog(params)),
            "Runtime.exceptionThrown" if self.errors.len() < MAX_ERRORS => {
                let details = &params["exceptionDetails"];
                self.errors.push(Uncaught {
                    id: details["exceptionId"].clone(),
                    message: describe(details.get("exception").unwrap_or(&details["text"])),
                });
            }
            "Runtime.exceptionRevoked" => self.errors.retain(|it| it.id != params["exceptionId"]),
            "Runtime.consoleAPICalled"
                if params["type"] == "error" && self.logged.len() < MAX_ERRORS =>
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
        None
    }

    fn hear_script(&mut self, params: &Json) -> Option<Reply> {
        let message: Json = serde_json::from_str(params["payload"].as_str()?).ok()?;
        let url = message["url"].as_str()?;
        if message["type"] == "socket" {
            let request = format!("a message to the WebSocket {}", path_of(url));
            self.traffic.blocked.push(request);
            return None;
        }
        let (id, body) = (message["id"].as_u64()?, message["body"].as_str()?);
        let expression = match self.traffic.route_in_page(id, url, body) {
            PageRoute::Hold => return None,
            PageRoute::LetGo => script::action("letGo", &json!([id])),
            PageRoute::AnswerEmptily { headers, body } => {
                script::action("answerWith", &json!([id, 200, headers, body]))
            }
        };
        Some(Reply {
            method: "Runtime.evaluate",
            params: json!({"expression": expression}),
        })
    }

    fn hear_network(&mut self, params: &Json) -> Option<Reply> {
        let (id, request) = (&params["requestId"], &params["request"]);
        let entries = request["postDataEntries"].as_array().into_iter().flatten();
        let pieces = entries.filter_map(|it| BASE64_STANDARD.decode(it["bytes"].as_str()?).ok());
        let body: Vec<u8> = pieces.flatten().collect();
        let outgoing = Outgoing {
            method: request["method"].as_str().unwrap_or_default(),
            url: request["url"].as_str().unwrap_or_default(),
            body: &String::from_utf8_lossy(&body),
            wants_a_stream: request["headers"].to_string().contains("text/event-stream"),
        };
        match self.traffic.route_on_network(&outgoing) {
            NetworkRoute::LetGo => Some(Reply::let_go(id)),
            NetworkRoute::Block => Some(Reply {
                method: "Fetch.failRequest",
                params: json!({"requestId": id, "errorReason": "BlockedByClient"}),
            }),
            NetworkRoute::Suspect => {
                self.suspects.push(id.clone());
                None
            }
        }
    }

    /// To ask before it is left is a page's right.
    fn hear_dialog(&mut self, params: &Json) -> Reply {
        let is_on_leaving = params["type"] == "beforeunload";
        if !is_on_leaving {
            let text = quote(params["message"].as_str().unwrap_or_default());
            let problem = format!("opens a dialog of the browser's, which says {text}");
            self.mishap = Some(Mishap::new("dialog", problem));
        }
        Reply {
            method: "Page.handleJavaScriptDialog",
            params: json!({"accept": is_on_leaving}),
        }
    }
}

impl Mishap {
    pub(crate) fn new(kind: &'static str, problem: impl Into<String>) -> Self {
        let problem = problem.into();
        Self { kind, problem }
    }
}

impl Reply {
    pub(super) fn let_go(request: &Json) -> Self {
        Self {
            method: "Fetch.continueRequest",
            params: json!({"requestId": request}),
        }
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
