//! AG-UI 1.0. Each event is checked for shape, expanded if it is a chunk, checked for order, and mapped.

mod activities;
mod breaches;
mod calls;
mod chunks;
mod decode;
mod encode;
mod history;
mod messages;
mod order;
mod outgoing;
mod owners;
mod parts;
mod patched;
mod runs;
mod schema;
mod snapshot;
mod state;
mod taken_back;
mod unended;
mod whole;
mod wire;

pub(crate) use decode::decode;
pub(crate) use encode::encode;
pub(crate) use wire::EventType;
