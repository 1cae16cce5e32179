//! Chromium, with one tab that auic drives over the DevTools protocol.

mod command;
mod connection;
mod launch;
mod login;
mod script;
mod tab;
mod traffic;
mod visit;
mod watch;

pub(super) use login::Login;
pub(super) use tab::{Control, Rest, Tab, Use, broke_down};
pub(super) use traffic::{Endpoint, Held};
pub(super) use watch::Mishap;
