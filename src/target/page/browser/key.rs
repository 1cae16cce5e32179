//! Looking for the model's key in all that the browser has received.

use base64::{Engine, prelude::BASE64_STANDARD};

use super::{cdp::Command, tab::Tab};
use crate::{target::page::model::Inbox, view::Fault};

/// A page may be sent messages without end.
pub(super) const MAX_RECEIVED: usize = 20_000;

pub(super) enum Received {
    /// A message on a WebSocket or from an `EventSource`, or a piece of a body. It may be in Base64.
    Message(String),
    Response {
        request_id: String,
        path: String,
        headers: String,
        is_a_script: bool,
    },
}

/// Whether the page's scripts are searched too. They are long, and the same in each play.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Scripts {
    Searched,
    Skipped,
}

impl Tab {
    /// Where the first key was found, to follow "in".
    pub(crate) fn find_key(&mut self, scripts: Scripts) -> Result<Option<String>, Fault> {
        let Some(keys) = self.traffic().inbox.as_ref().map(Inbox::keys) else {
            return Ok(None);
        };
        let has_key = |text: &str| {
            let decoded = BASE64_STANDARD.decode(text).unwrap_or_default();
            let decoded = String::from_utf8_lossy(&decoded);
            keys.iter()
                .any(|key| text.contains(key) || decoded.contains(key))
        };
        for received in std::mem::take(&mut self.state().received) {
            match received {
                Received::Message(text) if has_key(&text) => {
                    return Ok(Some("a message that the page is sent".into()));
                }
                Received::Response {
                    request_id,
                    path,
                    headers,
                    is_a_script,
                } if !is_a_script || scripts == Scripts::Searched => {
                    // The browser keeps no body of a response that has broken off.
                    let body = self
                        .connection
                        .call_for::<String>(Command::GetBody { request_id }, "body");
                    if has_key(&headers) || body.is_ok_and(|it| has_key(&it)) {
                        return Ok(Some(format!("the response to {path}")));
                    }
                }
                _ => {}
            }
        }
        let page = self.evaluate(
            "document.documentElement.outerHTML + JSON.stringify(localStorage) + document.cookie",
        )?;
        Ok(page
            .as_str()
            .is_some_and(has_key)
            .then(|| "the page".into()))
    }
}
