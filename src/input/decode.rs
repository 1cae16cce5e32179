use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::{
    finding::{Finding, Rule},
    text::Source,
};

pub(crate) struct Decoded {
    /// Bytes that could not be decoded stand in it as U+FFFD.
    pub source: Arc<Source>,
    pub problem: Option<Finding>,
}

/// Reads UTF-8 and UTF-16, with or without a byte order mark.
pub(crate) fn decode(name: &str, mut bytes: Vec<u8>) -> Decoded {
    let refusal = match bytes[..] {
        [0x1f, 0x8b, ..] => Some("gzip data; unpack it first (`curl --compressed` does)"),
        [b'P', b'K', 3, 4, ..] => Some("a zip archive; unpack it first"),
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => Some("UTF-32; save it as UTF-8"),
        _ => None,
    };
    if let Some(what) = refusal {
        let source = Source::new(name, String::new());
        let problem = Finding::error(Rule::InvalidEncoding, format!("the file is {what}"))
            .at(source.span(0..0), "");
        return Decoded {
            source,
            problem: Some(problem),
        };
    }
    let (encoding, mark) = Encoding::for_bom(&bytes).unwrap_or(match bytes[..] {
        [1..=127, 0, ..] => (UTF_16LE, 0),
        [0, 1..=127, ..] => (UTF_16BE, 0),
        _ => (UTF_8, 0),
    });
    bytes.drain(..mark);
    let (text, first_bad) = if encoding == UTF_8 {
        String::from_utf8(bytes).map_or_else(
            |error| {
                (
                    String::from_utf8_lossy(error.as_bytes()).into_owned(),
                    Some(error.utf8_error().valid_up_to()),
                )
            },
            |text| (text, None),
        )
    } else {
        let (text, has_errors) = encoding.decode_without_bom_handling(&bytes);
        let first_bad = text.find('\u{fffd}').filter(|_| has_errors);
        (text.into_owned(), first_bad)
    };
    let source = Source::new(name, text);
    let problem = first_bad.map(|at| {
        Finding::error(
            Rule::InvalidEncoding,
            format!("the file is not valid {}", encoding.name()),
        )
        .at(
            source.span(at..at + '\u{fffd}'.len_utf8()),
            "the first bytes that cannot be decoded",
        )
    });
    Decoded { source, problem }
}
