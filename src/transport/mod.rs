//! A client of App Servers over stdio.

mod connection;
mod probe;
mod record;
mod redact;

pub use connection::Connection;
pub use probe::{Probe, probe};
pub use record::{Script, record};
pub use redact::redact;
