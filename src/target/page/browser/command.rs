//! Commands of the browser's whose results are of no interest.

use serde_json::{Value as Json, json};

use super::script;

/// One command, and who is to carry it out.
pub(super) struct Command {
    /// That of a tab, frame or worker. Without one, it is for the browser itself.
    pub session: Option<Json>,
    pub method: &'static str,
    pub params: Json,
}

/// Where scripts run.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope {
    /// A tab, or a frame from another site.
    Window,
    Worker,
}

impl Command {
    pub(super) fn to(session: &Json, method: &'static str, params: Json) -> Self {
        let session = (!session.is_null()).then(|| session.clone());
        Self {
            session,
            method,
            params,
        }
    }

    pub(super) fn to_browser(method: &'static str, params: Json) -> Self {
        Self::to(&Json::Null, method, params)
    }

    pub(super) fn let_go(request: &Json) -> Self {
        Self::to_browser("Fetch.continueRequest", json!({"requestId": request}))
    }

    pub(super) fn block(request: &Json) -> Self {
        let params = json!({"requestId": request, "errorReason": "BlockedByClient"});
        Self::to_browser("Fetch.failRequest", params)
    }
}

/// For `Target.setAutoAttach`: each new target of these kinds waits until it has been [guarded](guard).
pub(super) fn wait_for_guard(kinds: [&str; 2]) -> Json {
    let filter = kinds.map(|kind| json!({"type": kind}));
    json!({"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": filter})
}

/// Guards the sockets of a tab, frame or worker, and of all that it starts. Then it may run.
pub(super) fn guard(session: &Json, scope: Scope) -> Vec<Command> {
    let source = script::of_every_scope();
    let mut steps = vec![
        ("Runtime.enable", json!({})),
        ("Runtime.addBinding", json!({"name": script::BINDING})),
        ("Target.setAutoAttach", wait_for_guard(["iframe", "worker"])),
    ];
    if scope == Scope::Worker {
        steps.push(("Runtime.evaluate", json!({"expression": source})));
    } else {
        let params = json!({"source": source, "runImmediately": true});
        steps.push(("Page.enable", json!({})));
        steps.push(("Page.addScriptToEvaluateOnNewDocument", params));
    }
    steps.push(("Runtime.runIfWaitingForDebugger", json!({})));
    let to_session = |(method, params)| Command::to(session, method, params);
    steps.into_iter().map(to_session).collect()
}
