//! From bytes to text.

use std::{io, path::Path, sync::Arc};

use encoding_rs::{Encoding, UTF_8};

use crate::{
    finding::{Finding, Rule},
    text::{Source, Splice, Undecoded},
};

/// A file with more bad places than this is no text, and they are not kept.
const MOST_UNDECODED: usize = 100_000;

/// A file's text, and what was wrong with its bytes.
pub(crate) struct Decoded {
    /// Bytes that could not be decoded stand in it as U+FFFD.
    pub source: Arc<Source>,
    pub problem: Option<Finding>,
    /// For the files that it names, as a HAR may. `None` if it did not come from a file.
    pub read_other: Option<ReadFile>,
}

/// Gives the bytes of a file.
pub(crate) type ReadFile = fn(&Path) -> io::Result<Vec<u8>>;

impl Decoded {
    pub(crate) fn new(source: Arc<Source>, problem: Option<Finding>) -> Self {
        Self {
            source,
            problem,
            read_other: None,
        }
    }
}

/// Whether a text is all that was sent.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ending {
    Whole,
    Cut,
}

/// Reads UTF-8, and UTF-16 that has a byte order mark.
pub(crate) fn decode(name: &str, mut bytes: Vec<u8>) -> Decoded {
    if let Some(what) = other_format(&bytes) {
        let source = Source::new(name, String::new());
        let problem = Finding::error(Rule::InvalidEncoding, format!("the file is {what}"));
        let problem = Some(problem.at(source.span(0..0), ""));
        return Decoded::new(source, problem);
    }
    let (encoding, mark_length) = Encoding::for_bom(&bytes).unwrap_or((UTF_8, 0));
    bytes.drain(..mark_length);
    let (text, undecoded) = to_text(bytes, encoding);
    let first_bad = undecoded.first().map(|it| it.offset);
    let source = Source::with_undecoded(name, text, undecoded);
    let problem = first_bad.map(|at| not_valid("the file", encoding, &source, at));
    Decoded::new(source, problem)
}

/// Makes whole the characters whose halves have come together in a spliced text. The error is a
/// half that is left, unless the text was cut there.
pub(super) fn rejoin(source: &Arc<Source>, ending: Ending) -> Result<Arc<Source>, Box<Finding>> {
    let text = &source.text;
    let mut splice = Splice::of(source);
    let mut from = 0;
    for (start, replacement) in text.match_indices(char::REPLACEMENT_CHARACTER) {
        if start < from || source.undecoded_at(start).is_none() {
            continue;
        }
        splice.copy(&text[from..start]);
        from = start;
        let mut bytes = Vec::new();
        while let Some(more) = source.undecoded_at(from) {
            bytes.extend(more);
            from += replacement.len();
        }
        match str::from_utf8(&bytes) {
            Ok(characters) => splice.replace(&text[start..from], characters),
            Err(_) if ending == Ending::Cut && from == text.len() => {}
            Err(_) => return Err(Box::new(not_valid("the file", UTF_8, source, start))),
        }
    }
    if from == 0 {
        return Ok(source.clone());
    }
    splice.copy(&text[from..]);
    Ok(splice.finish())
}

/// `what` names the text, in which U+FFFD stands at `at` for bytes that are not of the encoding.
pub(super) fn not_valid(
    what: &str,
    encoding: &'static Encoding,
    source: &Source,
    at: usize,
) -> Finding {
    let message = format!("{what} is not valid {}", encoding.name());
    let span = source.span(at..at + char::REPLACEMENT_CHARACTER.len_utf8());
    Finding::error(Rule::InvalidEncoding, message)
        .at(span, "the first bytes that cannot be decoded")
}

/// What the file is, and what to do, if it is no text that we read.
fn other_format(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        [0x1f, 0x8b, ..] => Some("gzip data; unpack it first (`curl --compressed` does)"),
        [b'P', b'K', 3, 4, ..] => Some("a zip archive; unpack it first"),
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => Some("UTF-32; save it as UTF-8"),
        [1..=127, 0, ..] | [0, 1..=127, ..] => {
            Some("binary, or UTF-16 without a byte order mark; save it as UTF-8")
        }
        _ => None,
    }
}

/// The text, and the bytes that could not be decoded. Of UTF-16, only the first place is given.
fn to_text(bytes: Vec<u8>, encoding: &'static Encoding) -> (String, Vec<Undecoded>) {
    if encoding == UTF_8 {
        return match String::from_utf8(bytes) {
            Ok(text) => (text, Vec::new()),
            Err(error) => to_lossy_text(error.as_bytes()),
        };
    }
    let (text, has_errors) = encoding.decode_without_bom_handling(&bytes);
    let mut undecoded = Vec::new();
    if has_errors && let Some(offset) = text.find(char::REPLACEMENT_CHARACTER) {
        // No UTF-8 has this byte, so nothing can make it whole.
        let bytes = vec![0xff];
        undecoded.push(Undecoded { offset, bytes });
    }
    (text.into_owned(), undecoded)
}

fn to_lossy_text(bytes: &[u8]) -> (String, Vec<Undecoded>) {
    let mut text = String::with_capacity(bytes.len());
    let mut undecoded = Vec::new();
    for chunk in bytes.utf8_chunks() {
        text += chunk.valid();
        if chunk.invalid().is_empty() {
            continue;
        }
        let offset = text.len();
        text.push(char::REPLACEMENT_CHARACTER);
        if undecoded.len() < MOST_UNDECODED {
            let bytes = chunk.invalid().into();
            undecoded.push(Undecoded { offset, bytes });
        } else if undecoded.len() == MOST_UNDECODED {
            // No UTF-8 has this byte, so the places that are not kept cannot pass unseen.
            let bytes = vec![0xff];
            undecoded.push(Undecoded { offset, bytes });
        }
    }
    (text, undecoded)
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
        let unmarked = "the file is binary, or UTF-16 without a byte order mark; save it as UTF-8";
        check(b"\0[\0]", "", Some(unmarked));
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
