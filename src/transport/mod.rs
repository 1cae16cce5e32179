//! Clients of live agents: of App Servers over stdio, and in `live` of HTTP endpoints. `serve` is an agent itself.

mod answer;
mod connection;
pub(crate) mod live;
mod probe;
mod record;
mod redact;
pub(crate) mod serve;
mod turn;

pub(crate) use connection::Connection;
pub(crate) use probe::{Probe, probe};
pub(crate) use record::{Script, record};
pub(crate) use redact::redact;
