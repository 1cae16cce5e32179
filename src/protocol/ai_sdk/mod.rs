//! The AI SDK's UI message stream.

mod approval;
mod call;
mod calls;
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
mod texts;
mod wire;

pub(crate) use decode::decode;
pub(crate) use encode::encode;
pub(crate) use major::Major;
pub(crate) use request::is_regenerating;
pub(crate) use wire::ChunkType;
