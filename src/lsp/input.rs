//! Reads the editor's messages. One that is not valid must not end the server, as it would with `lsp_server`'s reader.

use std::{
    borrow::Cow,
    io::{self, BufRead, Read},
    sync::LazyLock,
};

use lsp_server::Message;
use regex::{Captures, Regex};

use crate::text::pattern;

/// What came from the editor.
pub(super) enum Input {
    Message(Message),
    /// With the reason. The messages after it can still be read.
    Unreadable(String),
}

/// `None` at the end of the input. After an error, it is not known where the next message starts.
pub(super) fn next(input: &mut impl BufRead) -> io::Result<Option<Input>> {
    Ok(read_body(input)?.map(|body| parse(&body)))
}

fn read_body(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut length = None;
    loop {
        let mut line = String::new();
        if input.read_line(&mut line)? == 0 {
            return Ok(None);
        }
        match line.split_once(':') {
            Some((name, value)) if name.eq_ignore_ascii_case("content-length") => {
                length = value.trim().parse().ok();
            }
            None if line.trim().is_empty() => break,
            _ => {}
        }
    }
    let length = length.ok_or_else(|| io::Error::other("a message has no `Content-Length`"))?;
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body)?;
    Ok(Some(body))
}

fn parse(body: &[u8]) -> Input {
    match serde_json::from_str(&without_lone_surrogates(&String::from_utf8_lossy(body))) {
        Ok(message) => Input::Message(message),
        Err(error) => Input::Unreadable(error.to_string()),
    }
}

/// An editor may send half of an emoji. U+FFFD takes the same one column.
fn without_lone_surrogates(json: &str) -> Cow<'_, str> {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        let pair = r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..";
        pattern(&format!(r"\\\\|{pair}|(?<lone>\\u[dD][89a-fA-F]..)"))
    });
    ESCAPE.replace_all(json, |escape: &Captures| match escape.name("lone") {
        Some(_) => r"\ufffd".to_owned(),
        None => escape[0].to_owned(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_surrogate_that_stands_alone_is_replaced() {
        assert_eq!(
            without_lone_surrogates(r"\ud83d\ude86 \\ud83d \ude86\ud83d\u0041"),
            r"\ud83d\ude86 \\ud83d \ufffd\ufffd\u0041"
        );
    }
}
