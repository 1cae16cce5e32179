//! The AI SDK's UI message stream.

mod calls;
mod decode;
mod encode;
mod faults;
mod ids;
mod major;
mod message;
mod wire;

pub(crate) use decode::decode;
pub(crate) use encode::encode;
pub(crate) use ids::UniqueIds;
pub(crate) use major::Major;
pub(crate) use wire::ChunkType;
