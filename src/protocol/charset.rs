//! From bytes to text.

use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::{
    finding::{Finding, Rule},
    text::Source,
};

/// A file's text, and what was wrong with its bytes.
pub(crate) struct Decoded {
    /// Bytes that could not be decoded stand in it as U+FFFD.
    pub source: Arc<Source>,
    pub problem: Option<Finding>,
}

/// Reads UTF-8 and UTF-16, with or without a byte order mark.
pub(crate) fn decode(name: &str, mut bytes: Vec<u8>) -> Decoded {
    if let Some(what) = other_format(&bytes) {
        let source = Source::new(name, String::new());
        let problem = Finding::error(Rule::InvalidEncoding, format!("the file is {what}"));
        let problem = Some(problem.at(source.span(0..0), ""));
        return Decoded { source, problem };
    }
    let (encoding, mark_length) = Encoding::for_bom(&bytes).unwrap_or(match bytes[..] {
        [1..=127, 0, ..] => (UTF_16LE, 0),
        [0, 1..=127, ..] => (UTF_16BE, 0),
        _ => (UTF_8, 0),
    });
    bytes.drain(..mark_length);
    let (text, first_bad) = to_text(bytes, encoding);
    let source = Source::new(name, text);
    let problem = first_bad.map(|at| {
        let message = format!("the file is not valid {}", encoding.name());
        let span = source.span(at..at + char::REPLACEMENT_CHARACTER.len_utf8());
        Finding::error(Rule::InvalidEncoding, message)
            .at(span, "the first bytes that cannot be decoded")
    });
    Decoded { source, problem }
}

/// What the file is, and what to do, if it is no text that we read.
fn other_format(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        [0x1f, 0x8b, ..] => Some("gzip data; unpack it first (`curl --compressed` does)"),
        [b'P', b'K', 3, 4, ..] => Some("a zip archive; unpack it first"),
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => Some("UTF-32; save it as UTF-8"),
        _ => None,
    }
}

/// The text, and where in it the first bytes stood that could not be decoded.
fn to_text(bytes: Vec<u8>, encoding: &'static Encoding) -> (String, Option<usize>) {
    if encoding == UTF_8 {
        return match String::from_utf8(bytes) {
            Ok(text) => (text, None),
            Err(error) => {
                let text = String::from_utf8_lossy(error.as_bytes()).into_owned();
                (text, Some(error.utf8_error().valid_up_to()))
            }
        };
    }
    let (text, has_errors) = encoding.decode_without_bom_handling(&bytes);
    let first_bad = if has_errors {
        text.find(char::REPLACEMENT_CHARACTER)
    } else {
        None
    };
    (text.into_owned(), first_bad)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(bytes: &[u8], text: &str, problem: Option<&str>) {
        let decoded = decode("a", bytes.into());
        assert_eq!(decoded.source.text, text);
        assert_eq!(decoded.problem.map(|it| it.message).as_deref(), problem);
    }

    #[test]
    fn reads_what_editors_and_shells_save() {
        check(b"\xef\xbb\xbf[]", "[]", None);
        check(b"\xff\xfe[\0]\0", "[]", None);
        check(b"\0[\0]", "[]", None);
        check(
            b"caf\xe9",
            "caf\u{fffd}",
            Some("the file is not valid UTF-8"),
        );
        check(
            b"PK\x03\x04",
            "",
            Some("the file is a zip archive; unpack it first"),
        );
    }
}
