//! HTTP's chunked transfer coding, which `curl --raw` leaves in a body.

use std::sync::Arc;

use crate::{
    finding::{Finding, Rule},
    text::{Source, Splice, is_blank},
};

/// The content of a body's chunks.
pub(super) struct Chunks {
    pub text: Arc<Source>,
    /// It has the empty chunk that ends a body.
    pub is_complete: bool,
    /// Each size ends in CRLF as it was sent, so no editor has changed the lines.
    pub has_its_line_ends: bool,
}

/// Whether the text starts with the size of a chunk. A number alone could also be a line of JSON.
pub(super) fn starts(text: &str) -> bool {
    size_line(text).is_some_and(|(_, rest)| {
        let has_crlf = text[..text.len() - rest.len()].ends_with("\r\n");
        has_crlf || rest.starts_with("data:") || rest.starts_with("event:")
    })
}

/// Goes by the sizes alone, since a chunk may end anywhere and its content may look like a size.
pub(super) fn join(body: &Arc<Source>) -> Result<Chunks, Box<Finding>> {
    let mut content = Splice::of(body);
    let mut is_complete = false;
    let mut has_its_line_ends = true;
    let mut rest = body.text.as_str();
    while !is_blank(rest) {
        let Some((size, after_size)) = size_line(rest) else {
            let is_cut_size = rest.trim_end().bytes().all(|it| it.is_ascii_hexdigit());
            if is_cut_size || (is_complete && !rest.contains('{')) {
                is_complete |= rest.trim_end() == "0";
                break;
            }
            return Err(wrong_size(body, rest));
        };
        has_its_line_ends &= rest[..rest.len() - after_size.len()].ends_with("\r\n");
        is_complete = size == 0;
        if is_complete {
            rest = after_size.trim_start();
            continue;
        }
        let (chunk, after) = after_size.split_at(length_of(size, after_size, body));
        content.copy(chunk);
        rest = match after.strip_prefix("\r\n").or(after.strip_prefix('\n')) {
            Some(next) => next,
            None if is_blank(after) => "",
            None => return Err(wrong_size(body, rest)),
        };
    }
    Ok(Chunks {
        text: content.finish(),
        is_complete,
        has_its_line_ends,
    })
}

/// The size that the text starts with, and what follows its line.
fn size_line(text: &str) -> Option<(usize, &str)> {
    let after_digits = text.trim_start_matches(|c: char| c.is_ascii_hexdigit());
    let size = usize::from_str_radix(&text[..text.len() - after_digits.len()], 16).ok()?;
    let (extension, rest) = after_digits.split_once('\n')?;
    (is_blank(extension) || extension.starts_with(';')).then_some((size, rest))
}

/// How much of the text `size` bytes of the file became. Half of a character stands as U+FFFD.
fn length_of(size: usize, text: &str, body: &Source) -> usize {
    let start = body.text.len() - text.len();
    let mut bytes = 0;
    for (at, character) in text.char_indices() {
        if bytes >= size {
            return at;
        }
        let undecoded = body.undecoded_at(start + at);
        bytes += undecoded.map_or(character.len_utf8(), <[u8]>::len);
    }
    text.len()
}

fn wrong_size(body: &Source, at: &str) -> Box<Finding> {
    let message = "the HTTP chunks do not fit their sizes";
    let line = at.lines().next().unwrap_or(at);
    let help =
        "An editor or a shell may have changed the line ends. Capture it again, without `--raw`.";
    let finding =
        Finding::error(Rule::UnknownFormat, message).at(body.span_of(line), "from here on");
    Box::new(finding.help(help.to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(body: &str, expected: Option<(&str, bool)>) {
        let chunks = join(&Source::new("a", body.into())).ok();
        let found = chunks.as_ref().map(|it| (&*it.text.text, it.is_complete));
        assert_eq!(found, expected);
    }

    #[test]
    fn only_the_sizes_tell_where_a_chunk_ends() {
        check(
            "4\r\n\n1\r\n\r\n2;x=y\r\né\r\n0\r\n\r\n",
            Some(("\n1\r\né", true)),
        );
        check("2\nab\n0\nx-trailer: 1\n\n", Some(("ab", true)));
        check("2\r\nab\r\n9\r\ncd", Some(("abcd", false)));
        check("2\r\nabc\r\n0\r\n\r\n", None);
    }
}
