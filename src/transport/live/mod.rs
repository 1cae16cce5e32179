//! A client of AG-UI and AI SDK endpoints: it sends one prompt, and answers the approvals that follow.

mod chat;
mod ending;
mod endpoint;
mod har;
mod http;
mod route;

pub(crate) use chat::{Chat, Exchange, Opening};
pub(crate) use endpoint::{Endpoint, Header};
