//! The tab, as a person and an agent use it.

use std::time::Duration;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value as Json, json};

use super::{
    command::{Command, Scope, guard, wait_for_guard},
    connection::{Connection, Failure},
    launch::{does_not_start, launch},
    script,
    traffic::{Endpoint, Held},
    watch::{Mishap, Watch},
};
use crate::{
    finding::{Finding, Origin, Rule},
    target::page::{look::Look, settings::PageSettings},
    view::{Dom, Fault, NodeId, Tree},
};

/// A browser with the script in its tab.
pub(crate) struct Tab {
    connection: Connection,
}

/// An element of the page, by the number that the script has given it.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize, serde::Serialize)]
pub(crate) struct Control(u64);

/// Whether a control can be used, and what it holds.
#[derive(Deserialize)]
pub(crate) struct ControlState {
    #[serde(rename = "use")]
    pub usability: Use,
    pub text: String,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Use {
    Ready,
    Disabled,
    Hidden,
}

/// How a wait for the page ended.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Rest {
    Quiet,
    /// It still has something planned.
    Restless,
    /// It never had a moment without a change.
    Saturated,
}

impl Tab {
    pub(crate) fn launch(settings: &PageSettings, timeout: Duration) -> Result<Self, Box<Finding>> {
        // A short timeout is meant for the page, and a browser can be slow to start.
        let mut connection =
            Connection::new(launch(settings)?, timeout.max(Duration::from_secs(30)));
        connection.watch.password = settings.url.login().map(|it| (settings.url.origin(), it));
        if let Err(failure) = set_up(&mut connection) {
            let problem = match failure {
                Failure::Refused(words) => words,
                Failure::Mishap(mishap) if mishap.kind == Mishap::HANG => {
                    "it does not answer".into()
                }
                Failure::Mishap(_) => "it ends at once".into(),
            };
            return Err(does_not_start(settings, &problem, connection.stderr_note()));
        }
        connection.timeout = timeout;
        Ok(Self { connection })
    }

    pub(crate) fn is_lost(&self) -> bool {
        self.connection.loss.is_some()
    }

    pub(crate) fn has_hung(&self) -> bool {
        let loss = self.connection.loss.as_ref();
        loss.is_some_and(|mishap| mishap.kind == Mishap::HANG)
    }

    /// How long the page may take over one thing.
    pub(crate) fn timeout(&self) -> Duration {
        self.connection.timeout
    }

    pub(crate) fn set_timeout(&mut self, timeout: Duration) {
        self.connection.timeout = timeout;
    }

    pub(crate) fn watch(&mut self) -> &mut Watch {
        &mut self.connection.watch
    }

    pub(crate) fn know_agent(&mut self, endpoint: Endpoint) {
        self.watch().traffic.endpoint = Some(endpoint);
    }

    pub(crate) fn settle(&mut self, patience: Duration) -> Result<Rest, Fault> {
        self.act("settle", &json!([patience.as_millis()]))
    }

    /// The time in which each of the page's quick loops of timers has a turn. `None` if it has none.
    pub(crate) fn loop_period(&mut self) -> Result<Option<Duration>, Fault> {
        let milliseconds: Option<u64> = self.act("loopPeriod", &json!([]))?;
        Ok(milliseconds.map(Duration::from_millis))
    }

    pub(crate) fn pause(&mut self, time: Duration) -> Result<(), Fault> {
        self.act("pause", &json!([time.as_millis()]))
    }

    pub(crate) fn look(&mut self) -> Result<Look, Fault> {
        self.act::<Look>("look", &json!([])).map(Look::tidied)
    }

    pub(crate) fn dom(&mut self) -> Result<Dom, Fault> {
        let tree: Tree = self.act("flatTree", &json!([]))?;
        Dom::of_tree(&tree)
            .map_err(|problem| broke_down(Mishap::new("dom", format!("cannot be read: {problem}"))))
    }

    /// For an element of the newest [`Self::dom`].
    pub(crate) fn control(&mut self, dom: &Dom, element: NodeId) -> Result<Option<Control>, Fault> {
        let index = dom.elements().position(|it| it.id == element);
        self.act("numberOfListed", &json!([index]))
    }

    pub(crate) fn guess_prompt_box(&mut self) -> Result<Option<Control>, Fault> {
        self.act("guessPromptBox", &json!([]))
    }

    pub(crate) fn button_beside(&mut self, control: Control) -> Result<Option<Control>, Fault> {
        self.act("buttonBeside", &json!([control]))
    }

    pub(crate) fn state_of(&mut self, control: Control) -> Result<ControlState, Fault> {
        self.act("stateOf", &json!([control]))
    }

    /// Puts a prompt in the place of all that the box holds.
    pub(crate) fn type_into(&mut self, control: Control, prompt: &str) -> Result<(), Fault> {
        self.watch().traffic.expect(prompt);
        self.act::<()>("focusOn", &json!([control]))?;
        self.call("Input.insertText", json!({"text": prompt}))?;
        Ok(())
    }

    pub(crate) fn press_enter(&mut self) -> Result<(), Fault> {
        let mut key = json!({"type": "keyDown", "key": "Enter", "code": "Enter", "windowsVirtualKeyCode": 13, "text": "\r"});
        self.call("Input.dispatchKeyEvent", key.clone())?;
        key["type"] = "keyUp".into();
        self.call("Input.dispatchKeyEvent", key)?;
        Ok(())
    }

    pub(crate) fn click(&mut self, control: Control) -> Result<(), Fault> {
        let Some(mut mouse) = self.act::<Option<Json>>("aimAt", &json!([control]))? else {
            return Ok(());
        };
        mouse["button"] = "left".into();
        mouse["clickCount"] = 1.into();
        for step in ["mousePressed", "mouseReleased"] {
            mouse["type"] = step.into();
            self.call("Input.dispatchMouseEvent", mouse.clone())?;
        }
        // What shows only under the mouse is no sign of how things stand.
        let away = json!({"type": "mouseMoved", "x": 0, "y": 0});
        self.call("Input.dispatchMouseEvent", away)?;
        Ok(())
    }

    pub(crate) fn begin_response(&mut self, held: &Held) -> Result<(), Fault> {
        self.act("respond", &json!([held.id, 200, held.request.headers()]))
    }

    /// `size` is how many bytes arrive at a time.
    pub(crate) fn write(&mut self, held: &Held, bytes: &[u8], size: usize) -> Result<(), Fault> {
        self.act(
            "write",
            &json!([held.id, BASE64_STANDARD.encode(bytes), size]),
        )
    }

    pub(crate) fn close(&mut self, held: &Held) -> Result<(), Fault> {
        self.act("close", &json!([held.id]))
    }

    pub(crate) fn cut(&mut self, held: &Held) -> Result<(), Fault> {
        self.act("cut", &json!([held.id]))
    }

    pub(crate) fn refuse(&mut self, held: &Held, status: u16, words: &str) -> Result<(), Fault> {
        let headers = [("content-type", "text/plain")];
        self.act("answerWith", &json!([held.id, status, headers, words]))
    }

    pub(crate) fn answer_emptily(&mut self, held: &Held) -> Result<(), Fault> {
        let (headers, body) = (held.request.headers(), held.request.empty_answer());
        self.act("answerWith", &json!([held.id, 200, headers, body]))
    }

    /// A JPEG, in Base64.
    pub(crate) fn screenshot(&mut self) -> Option<String> {
        let params = json!({"format": "jpeg", "quality": 70});
        let taken = self.call("Page.captureScreenshot", params).ok()?;
        Some(taken["data"].as_str()?.into())
    }

    /// Runs one of the script's actions.
    fn act<T: DeserializeOwned>(&mut self, name: &str, inputs: &Json) -> Result<T, Fault> {
        let result = self.evaluate(&script::action(name, inputs))?;
        let text = result.as_ref().and_then(Json::as_str);
        match text.and_then(|text| serde_json::from_str(text).ok()) {
            Some(value) if !self.watch().has_navigated => Ok(value),
            _ => {
                // The news of a navigation may come just after the command that it broke.
                self.evaluate("0")?;
                Err(broke_down(
                    if std::mem::take(&mut self.watch().has_navigated) {
                        Mishap::new("reload", "reloads, or goes to another address")
                    } else {
                        Mishap::new("script", format!("keeps auic's script from its `{name}`"))
                    },
                ))
            }
        }
    }

    /// `None` if it throws, or if the page is left meanwhile.
    pub(super) fn evaluate(&mut self, expression: &str) -> Result<Option<Json>, Fault> {
        let params = json!({"expression": expression, "awaitPromise": true});
        match self.connection.call("Runtime.evaluate", params) {
            Ok(outcome) if outcome.get("exceptionDetails").is_some() => Ok(None),
            Ok(mut outcome) => Ok(Some(outcome["result"]["value"].take())),
            Err(Failure::Refused(_)) => Ok(None),
            Err(Failure::Mishap(mishap)) => Err(broke_down(mishap)),
        }
    }

    pub(super) fn call(&mut self, method: &'static str, params: Json) -> Result<Json, Fault> {
        self.connection.call(method, params).map_err(|failure| {
            broke_down(match failure {
                Failure::Mishap(mishap) => mishap,
                Failure::Refused(words) => {
                    Mishap::new("refusal", format!("cannot be driven: `{method}`: {words}"))
                }
            })
        })
    }
}

fn set_up(connection: &mut Connection) -> Result<(), Failure> {
    connection.attach()?;
    // The browser itself sees the requests of every worker and frame, and a tab does not.
    let kinds = ["XHR", "Fetch", "EventSource", "Ping", "Document"];
    let patterns = kinds.map(|kind| json!({"resourceType": kind}));
    let params = json!({"patterns": patterns, "handleAuthRequests": true});
    connection.carry_out(Command::to_browser("Fetch.enable", params))?;
    let params = wait_for_guard(["shared_worker", "service_worker"]);
    connection.carry_out(Command::to_browser("Target.setAutoAttach", params))?;
    for command in guard(&connection.session, Scope::Window) {
        connection.carry_out(command)?;
    }
    let motion = json!({"name": "prefers-reduced-motion", "value": "reduce"});
    for (method, params) in [
        ("Inspector.enable", json!({})),
        ("Emulation.setEmulatedMedia", json!({"features": [motion]})),
        (
            "Emulation.setFocusEmulationEnabled",
            json!({"enabled": true}),
        ),
        (
            "Page.addScriptToEvaluateOnNewDocument",
            json!({"source": script::of_the_page()}),
        ),
    ] {
        connection.call(method, params)?;
    }
    Ok(())
}

pub(crate) fn broke_down(mishap: Mishap) -> Fault {
    let Mishap { kind, problem } = mishap;
    let finding = Finding::error(Rule::PageBrokeDown, format!("the page {problem}"));
    Box::new(
        finding
            .about(kind, "")
            .traced_to(Origin::Named(kind.into())),
    )
}
