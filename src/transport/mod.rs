//! A client of App Servers over stdio.

mod answer;
mod connection;
mod probe;
mod record;
mod redact;
mod turn;

pub(crate) use connection::Connection;
pub(crate) use probe::{Probe, probe};
pub(crate) use record::{Script, record};
pub(crate) use redact::redact;
