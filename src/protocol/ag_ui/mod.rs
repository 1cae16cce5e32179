//! AG-UI 1.0. Each event is checked for shape, expanded if it is a chunk, checked for order, and mapped.

mod activities;
mod breaches;
mod calls;
mod chunks;
mod client;
mod codec;
mod decode;
mod encode;
mod history;
mod messages;
mod order;
mod outgoing;
mod owners;
mod parents;
mod parts;
mod patched;
mod rewrite;
mod runs;
mod schema;
mod snapshot;
mod state;
mod taken_back;
mod unended;
mod whole;
mod wire;

pub(super) use codec::AgUi;
