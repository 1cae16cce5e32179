//! Lines of JSON, deflated and in Base64. The page unpacks a fixture only when it is opened.

use std::io::{BufWriter, IntoInnerError, Write};

use base64::{Engine, prelude::BASE64_STANDARD};
use flate2::{Compression, write::ZlibEncoder};
use serde::Serialize;

/// Lines go in one at a time, so that they are never all in memory.
pub(super) struct Packer(BufWriter<ZlibEncoder<Vec<u8>>>);

impl Packer {
    pub(super) fn new() -> Self {
        let encoder = ZlibEncoder::new(Vec::new(), Compression::new(2));
        Self(BufWriter::with_capacity(1 << 15, encoder))
    }

    pub(super) fn add(&mut self, line: &impl Serialize) {
        serde_json::to_writer(&mut self.0, line).expect("a line is plain data");
        self.0.write_all(b"\n").expect("memory takes any write");
    }

    pub(super) fn finish(self) -> String {
        let encoder = self.0.into_inner().map_err(IntoInnerError::into_error);
        let bytes = encoder.and_then(ZlibEncoder::finish);
        BASE64_STANDARD.encode(bytes.expect("memory takes any write"))
    }
}

#[cfg(test)]
pub(crate) fn unpack(packed: &str) -> String {
    let bytes = BASE64_STANDARD.decode(packed).unwrap();
    std::io::read_to_string(flate2::read::ZlibDecoder::new(&bytes[..])).unwrap()
}
