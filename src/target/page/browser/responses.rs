//! Answering the requests that wait, in the page or at one of auic's servers.

use std::time::Duration;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::json;

use super::{
    cdp::Command,
    tab::{SHORT_SETTLE, Tab},
    traffic::{Channel, HeldRequest},
};
use crate::{
    protocol::chat::JSON,
    target::page::{app_server::AppServer, connection::Order, log::Policy},
    view::Fault,
};

impl Tab {
    pub(crate) fn begin_response(&mut self, held: &HeldRequest) -> Result<(), Fault> {
        self.order(held, Order::Begin(held.request.headers()))
    }

    /// Each piece arrives by itself. Then the page may draw.
    pub(crate) fn write(&mut self, held: &HeldRequest, pieces: &[&[u8]]) -> Result<(), Fault> {
        match &held.channel {
            Channel::Page(id) => {
                let pieces: Vec<_> = pieces.iter().map(|it| BASE64_STANDARD.encode(it)).collect();
                self.act("write", &json!([id, pieces, SHORT_SETTLE.as_millis()]))
            }
            Channel::Server(connection) => {
                for piece in pieces {
                    connection.order(Order::Write(piece.to_vec()));
                }
                self.await_polls()?;
                self.let_draw()
            }
        }
    }

    /// Waits until the page has taken all that its App Server has for it, unless it has stopped polling.
    fn await_polls(&mut self) -> Result<(), Fault> {
        while self
            .traffic()
            .app_server
            .as_mut()
            .is_some_and(AppServer::awaits_a_poll)
        {
            self.pause(Duration::from_millis(5))?;
        }
        Ok(())
    }

    pub(crate) fn close(&mut self, held: &HeldRequest) -> Result<(), Fault> {
        self.order(held, Order::Close)
    }

    pub(crate) fn cut(&mut self, held: &HeldRequest) -> Result<(), Fault> {
        self.order(held, Order::Cut)
    }

    pub(crate) fn refuse(
        &mut self,
        held: &HeldRequest,
        status: u16,
        reason: &str,
    ) -> Result<(), Fault> {
        let (headers, body) = held.request.refusal(reason);
        self.order(held, Order::Answer(status, headers, body))
    }

    /// A whole response at once.
    pub(crate) fn answer(&mut self, held: &HeldRequest, body: String) -> Result<(), Fault> {
        self.order(held, Order::Answer(200, held.request.headers(), body))
    }

    pub(crate) fn answer_emptily(&mut self, held: &HeldRequest) -> Result<(), Fault> {
        self.answer(held, held.request.empty_response())
    }

    fn order(&mut self, held: &HeldRequest, order: Order) -> Result<(), Fault> {
        match (&held.channel, order) {
            (Channel::Server(connection), order) => {
                connection.order(order);
                Ok(())
            }
            (Channel::Page(id), Order::Begin(headers)) => {
                self.act("respond", &json!([id, 200, headers]))
            }
            (Channel::Page(_), Order::Write(bytes)) => self.write(held, &[&bytes]),
            (Channel::Page(id), Order::Close) => self.act("close", &json!([id])),
            (Channel::Page(id), Order::Cut) => self.act("cut", &json!([id])),
            (Channel::Page(id), Order::Answer(status, headers, body)) => {
                self.act("answerWith", &json!([id, status, headers, body]))
            }
        }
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
        let (Channel::Page(id), false) = (&held.channel, self.is_behind_a_server()) else {
            return Ok(None);
        };
        self.connection.call(Command::EnableNetwork {})?;
        self.traffic().is_trying_a_request = true;
        let directive: Option<String> = self.act("tryRequest", &json!([id]))?;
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
