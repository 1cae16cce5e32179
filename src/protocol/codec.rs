//! What auic needs to know of a protocol. Each protocol implements this in its own folder.

use super::{InputFormat, chat::ChatCodec, framing::Document, translator::Translator};
use crate::{json::RawJson, model::Protocol};

/// Detects and decodes the records of one protocol.
pub(super) trait Codec: Sync {
    fn protocol(&self) -> Protocol;

    /// Whether this record alone shows that a stream is in the protocol.
    fn detect(&self, record: RawJson) -> bool;

    /// `format` is what the user said the input is, which may name a version.
    fn decode(&self, documents: &[Document], format: Option<InputFormat>, out: &mut Translator);

    /// Its requests and its encoder, if chat pages speak the protocol.
    fn chat(&self) -> Option<&'static dyn ChatCodec> {
        None
    }
}
