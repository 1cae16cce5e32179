//! AG-UI 1.0. Each event is checked for shape, expanded if it is a chunk, checked for order, and mapped.

mod activities;
mod calls;
mod chunks;
mod decode;
mod encode;
mod messages;
mod order;
mod outgoing;
mod parts;
mod schema;
mod wire;

pub(crate) use decode::decode;
pub(crate) use encode::encode;
pub(crate) use wire::EventType;
