//! The commands and events of the Chrome DevTools Protocol that auic uses.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

macro_rules! commands {
    ($($name:ident $method:literal { $($field:ident: $type:ty),* })*) => {
        #[derive(Debug, PartialEq, Serialize)]
        #[serde(tag = "method", content = "params", rename_all_fields = "camelCase")]
        pub(super) enum Command {
            $(#[serde(rename = $method)] $name { $($field: $type),* },)*
        }
    };
}

commands! {
    SetDownloadBehavior "Browser.setDownloadBehavior" { behavior: &'static str }
    EmulateMedia "Emulation.setEmulatedMedia" { features: Vec<NameAndValue> }
    EmulateFocus "Emulation.setFocusEmulationEnabled" { enabled: bool }
    Intercept "Fetch.enable" { patterns: Vec<Interception>, handle_auth_requests: bool }
    ContinueRequest "Fetch.continueRequest" { request_id: String }
    ContinueWithAuth "Fetch.continueWithAuth" { request_id: String, auth_challenge_response: AuthResponse }
    FailRequest "Fetch.failRequest" { request_id: String, error_reason: &'static str }
    FulfillRequest "Fetch.fulfillRequest" { request_id: String, response_code: u16, response_headers: Vec<NameAndValue>, body: String }
    Compose "Input.imeSetComposition" { text: String, selection_start: usize, selection_end: usize }
    InsertText "Input.insertText" { text: String }
    Key "Input.dispatchKeyEvent" { r#type: &'static str, key: String, code: String, windows_virtual_key_code: u8, text: String, modifiers: u8 }
    Mouse "Input.dispatchMouseEvent" { r#type: &'static str, x: f64, y: f64, button: &'static str, click_count: u8 }
    Wheel "Input.dispatchMouseEvent" { r#type: &'static str, x: f64, y: f64, delta_x: i32, delta_y: i32 }
    EnableInspector "Inspector.enable" {}
    EnableNetwork "Network.enable" {}
    DisableNetwork "Network.disable" {}
    GetBody "Network.getResponseBody" { request_id: String }
    StreamBody "Network.streamResourceContent" { request_id: String }
    ClearCookies "Network.clearBrowserCookies" {}
    SetCookies "Network.setCookies" { cookies: Value }
    EnablePage "Page.enable" {}
    AddScript "Page.addScriptToEvaluateOnNewDocument" { source: String, run_immediately: bool }
    RemoveScript "Page.removeScriptToEvaluateOnNewDocument" { identifier: String }
    CaptureScreenshot "Page.captureScreenshot" { format: &'static str, quality: u8 }
    HandleDialog "Page.handleJavaScriptDialog" { accept: bool }
    Navigate "Page.navigate" { url: String }
    Reload "Page.reload" {}
    EnableMetrics "Performance.enable" { time_domain: &'static str }
    GetMetrics "Performance.getMetrics" {}
    EnableRuntime "Runtime.enable" {}
    AddBinding "Runtime.addBinding" { name: &'static str }
    Evaluate "Runtime.evaluate" { expression: String, await_promise: bool }
    EvaluateIn "Runtime.evaluate" { expression: String, context_id: u64 }
    Resume "Runtime.runIfWaitingForDebugger" {}
    ClearStorage "Storage.clearDataForOrigin" { origin: String, storage_types: &'static str }
    Attach "Target.attachToTarget" { target_id: String, flatten: bool }
    AutoAttach "Target.setAutoAttach" { auto_attach: bool, wait_for_debugger_on_start: bool, flatten: bool, filter: Vec<TargetFilter> }
    CloseTarget "Target.closeTarget" { target_id: String }
    CreateTarget "Target.createTarget" { url: &'static str }
    GetTargets "Target.getTargets" {}
}

/// The id of a tab, frame or worker that auic is attached to. `None` is the browser itself.
pub(super) type Session = Option<String>;

#[derive(Debug, PartialEq, Serialize)]
pub(super) struct NameAndValue {
    pub name: &'static str,
    pub value: String,
}

/// Which requests the browser pauses.
#[derive(Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Interception {
    ResourceType(&'static str),
    UrlPattern(&'static str),
}

#[derive(Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum TargetFilter {
    Type(&'static str),
}

#[derive(Debug, PartialEq, Serialize)]
#[serde(tag = "response")]
pub(super) enum AuthResponse {
    Default,
    ProvideCredentials { username: String, password: String },
}

/// What the browser tells unasked.
#[derive(Deserialize)]
#[serde(tag = "method", content = "params", rename_all_fields = "camelCase")]
pub(super) enum Event {
    #[serde(rename = "Fetch.authRequired")]
    AuthRequired {
        request_id: String,
        auth_challenge: AuthChallenge,
    },
    #[serde(rename = "Fetch.requestPaused")]
    RequestPaused {
        request_id: String,
        request: Request,
        resource_type: String,
    },
    #[serde(rename = "Inspector.detached")]
    Detached {},
    #[serde(rename = "Inspector.targetCrashed")]
    Crashed {},
    #[serde(rename = "Network.loadingFailed")]
    LoadingFailed {
        cors_error_status: Option<CorsError>,
    },
    #[serde(rename = "Network.responseReceived")]
    ResponseReceived {
        request_id: String,
        r#type: String,
        response: Response,
    },
    #[serde(rename = "Network.webSocketFrameReceived")]
    FrameReceived { response: SocketFrame },
    #[serde(
        rename = "Network.eventSourceMessageReceived",
        alias = "Network.dataReceived"
    )]
    MessageReceived { data: String },
    #[serde(rename = "Page.frameNavigated")]
    Navigated { frame: Frame },
    #[serde(rename = "Page.javascriptDialogOpening")]
    Dialog { r#type: String, message: String },
    #[serde(rename = "Runtime.bindingCalled")]
    BindingCalled {
        payload: String,
        execution_context_id: u64,
    },
    #[serde(rename = "Runtime.consoleAPICalled")]
    Console {
        r#type: String,
        args: Vec<RemoteObject>,
    },
    #[serde(rename = "Runtime.exceptionRevoked")]
    ExceptionRevoked { exception_id: u64 },
    #[serde(rename = "Runtime.exceptionThrown")]
    ExceptionThrown { exception_details: Exception },
    #[serde(rename = "Target.attachedToTarget")]
    Attached {
        session_id: String,
        target_info: Target,
        waiting_for_debugger: bool,
    },
    #[serde(rename = "Target.detachedFromTarget")]
    TargetGone { session_id: String },
}

#[derive(Deserialize)]
pub(super) struct AuthChallenge {
    pub origin: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Request {
    pub method: String,
    pub url: String,
    pub headers: BTreeMap<String, String>,
    #[serde(default)]
    pub post_data_entries: Vec<PostData>,
}

#[derive(Deserialize)]
pub(super) struct Response {
    pub url: String,
    pub headers: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SocketFrame {
    pub payload_data: String,
}

#[derive(Deserialize)]
pub(super) struct PostData {
    /// In Base64.
    pub bytes: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct CorsError {
    pub cors_error: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Frame {
    pub parent_id: Option<String>,
    pub security_origin: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Exception {
    pub exception_id: u64,
    pub text: String,
    pub exception: Option<RemoteObject>,
}

/// A value of JavaScript. An object has a description, and any other value is given whole.
#[derive(Deserialize)]
pub(super) struct RemoteObject {
    pub description: Option<String>,
    #[serde(default)]
    pub value: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Target {
    pub target_id: String,
    #[serde(default)]
    pub r#type: String,
}
