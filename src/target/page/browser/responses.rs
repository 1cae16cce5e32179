//! Answering the requests that wait in the page.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::json;

use super::{
    cdp::Command,
    tab::{SHORT_SETTLE, Tab},
    traffic::{HeldRequest, JSON},
};
use crate::{target::page::log::Policy, view::Fault};

impl Tab {
    pub(crate) fn begin_response(&mut self, held: &HeldRequest) -> Result<(), Fault> {
        self.act(
            "respond",
            &json!([held.id, 200, held.request.codec.headers()]),
        )
    }

    /// Each piece arrives in a task of its own. Then the page may draw.
    pub(crate) fn write(&mut self, held: &HeldRequest, pieces: &[&[u8]]) -> Result<(), Fault> {
        let pieces: Vec<_> = pieces.iter().map(|it| BASE64_STANDARD.encode(it)).collect();
        self.act("write", &json!([held.id, pieces, SHORT_SETTLE.as_millis()]))
    }

    pub(crate) fn close(&mut self, held: &HeldRequest) -> Result<(), Fault> {
        self.act("close", &json!([held.id]))
    }

    pub(crate) fn cut(&mut self, held: &HeldRequest) -> Result<(), Fault> {
        self.act("cut", &json!([held.id]))
    }

    pub(crate) fn refuse(
        &mut self,
        held: &HeldRequest,
        status: u16,
        text: &str,
    ) -> Result<(), Fault> {
        let headers = [("content-type", "text/plain")];
        self.act("answerWith", &json!([held.id, status, headers, text]))
    }

    pub(crate) fn answer_emptily(&mut self, held: &HeldRequest) -> Result<(), Fault> {
        let (headers, body) = (held.request.codec.headers(), held.request.empty_response());
        self.act("answerWith", &json!([held.id, 200, headers, body]))
    }

    /// Gives each blocked request that waits an empty object as its response.
    pub(crate) fn answer_blocked(&mut self) -> Result<(), Fault> {
        for id in std::mem::take(&mut self.traffic().waiting) {
            self.act::<()>("answerWith", &json!([id, 200, JSON, "{}"]))?;
        }
        Ok(())
    }

    /// The policy by which the browser would refuse this request, if auic did not answer it in the page.
    pub(crate) fn policy_against(&mut self, held: &HeldRequest) -> Result<Option<Policy>, Fault> {
        self.connection.call(Command::EnableNetwork {})?;
        self.traffic().is_trying_a_request = true;
        let directive: Option<String> = self.act("tryRequest", &json!([held.id]))?;
        self.traffic().is_trying_a_request = false;
        self.connection.call(Command::DisableNetwork {})?;
        // Access to the local network is the person's to grant, and no policy of the server's.
        let cors_error = self
            .state()
            .cors_error
            .take()
            .filter(|it| !it.contains("Network"));
        Ok(directive.map(Policy::Csp).or(cors_error.map(Policy::Cors)))
    }
}
