//! The AI SDK's UI message stream.

mod approval;
mod call;
mod calls;
mod client;
mod codec;
mod data;
mod decode;
mod encode;
mod faults;
mod fields;
mod major;
mod message;
mod readers;
mod request;
mod schema;
mod steps;
mod texts;
mod wire;

pub(super) use codec::AiSdk;
pub(super) use major::Major;
