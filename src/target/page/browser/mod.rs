//! Chromium, with one tab that auic drives over the DevTools protocol.

mod cdp;
mod connection;
mod controls;
mod key;
mod launch;
mod login;
mod navigation;
mod responses;
mod script;
mod state;
mod tab;
mod traffic;

pub(super) use self::key::Scripts;
pub(super) use login::Login;
pub(super) use state::PageErrorKind;
pub(super) use tab::{Settled, Tab};
pub(super) use traffic::HeldRequest;
