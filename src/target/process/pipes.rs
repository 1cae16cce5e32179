//! A thread for each pipe of a child, so that one that stops reading, or floods, cannot block us.

use std::{
    io::{BufRead, BufReader, Read, Write},
    sync::{
        Arc, Mutex,
        mpsc::{self, Receiver, Sender},
    },
    thread::{self, JoinHandle},
};

use super::{NoReply, lock};
use crate::diagnostic::Mask;

pub(super) const MAX_LINE: u64 = 300 << 20;
/// The most of stderr that is shown, in bytes and in lines.
const TAIL_SIZE: usize = 4000;
const TAIL_LINES: usize = 20;

/// Writes all that is sent. The pipe closes when the sender is dropped.
pub(super) fn write_lines(mut pipe: impl Write + Send + 'static) -> Sender<String> {
    let (sender, lines) = mpsc::channel::<String>();
    thread::spawn(move || {
        for line in lines {
            if pipe.write_all(line.as_bytes()).is_err() {
                break;
            }
        }
    });
    sender
}

/// Reads only a few lines ahead, so that a child that floods is made to wait.
pub(super) fn read_lines(
    pipe: impl Read + Send + 'static,
    separator: u8,
) -> Receiver<Result<String, NoReply>> {
    let (sender, lines) = mpsc::sync_channel(4);
    thread::spawn(move || {
        let mut reader = BufReader::with_capacity(1 << 16, pipe);
        while let Some(line) = next_line(&mut reader, separator, MAX_LINE) {
            let is_last = line.is_err();
            if sender.send(line).is_err() || is_last {
                break;
            }
        }
    });
    lines
}

/// `None` at the end of the pipe.
fn next_line(
    reader: &mut impl BufRead,
    separator: u8,
    limit: u64,
) -> Option<Result<String, NoReply>> {
    let mut bytes = Vec::new();
    let length = reader.take(limit).read_until(separator, &mut bytes).ok()?;
    if length == 0 {
        return None;
    }
    if length as u64 == limit {
        return Some(Err(NoReply::LineTooLong));
    }
    // A line may be huge, so it is copied only if it must be mended.
    Some(Ok(match String::from_utf8(bytes) {
        Ok(line) => line,
        Err(error) => String::from_utf8_lossy(error.as_bytes()).into_owned(),
    }))
}

/// The last bytes that a child has written to stderr.
pub(super) struct StderrTail {
    /// More than is shown, which tells whether the start was lost.
    bytes: Arc<Mutex<Vec<u8>>>,
    reader: JoinHandle<()>,
}

impl StderrTail {
    pub(super) fn follow(pipe: impl Read + Send + 'static) -> Self {
        let bytes = Arc::new(Mutex::new(Vec::new()));
        let shared = bytes.clone();
        let reader = thread::spawn(move || keep_tail(pipe, &shared));
        Self { bytes, reader }
    }

    pub(super) fn is_closed(&self) -> bool {
        self.reader.is_finished()
    }

    /// `None` if there is nothing to show.
    pub(super) fn note(&self) -> Option<String> {
        note_about(&lock(&self.bytes))
    }
}

fn keep_tail(mut pipe: impl Read, tail: &Mutex<Vec<u8>>) {
    let mut buffer = [0; 8192];
    while let Ok(length @ 1..) = pipe.read(&mut buffer) {
        let mut tail = lock(tail);
        tail.extend(&buffer[..length]);
        let excess = tail.len().saturating_sub(2 * TAIL_SIZE);
        tail.drain(..excess);
    }
}

fn note_about(stderr: &[u8]) -> Option<String> {
    // Before it is cut, since a private key is known by its first line.
    let whole = String::from_utf8_lossy(stderr);
    let masked = Mask::default().apply(&whole);
    let start = masked.floor_char_boundary(masked.len().saturating_sub(TAIL_SIZE));
    let mut lines = masked[start..].trim_end().lines();
    if start > 0 {
        // The first line may have lost its start, and with it the sign that it holds a secret.
        lines.next();
    }
    let lines: Vec<_> = lines.collect();
    if lines.is_empty() {
        return None;
    }
    let last = &lines[lines.len().saturating_sub(TAIL_LINES)..];
    Some(format!("Its stderr ends:\n  {}", last.join("\n  ")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_mended_if_it_is_not_utf8_and_refused_at_the_limit() {
        let cases: [(&[u8], _); 5] = [
            (b"", None),
            (b"a\nb\n", Some(Ok("a\n".into()))),
            (b"no end", Some(Ok("no end".into()))),
            (b"caf\xe9\n", Some(Ok("caf\u{fffd}\n".into()))),
            (b"far too long\n", Some(Err(NoReply::LineTooLong))),
        ];
        for (mut pipe, expected) in cases {
            assert_eq!(next_line(&mut pipe, b'\n', 8), expected);
        }
    }

    #[track_caller]
    fn check(stderr: &str, shown: Option<&str>) {
        let expected = shown.map(|lines| format!("Its stderr ends:\n{lines}"));
        assert_eq!(note_about(stderr.as_bytes()), expected);
    }

    #[test]
    fn the_note_shows_the_last_whole_lines() {
        check(" \n", None);
        check("one\ntwo\n\n", Some("  one\n  two"));
        check(&"x".repeat(5000), None);
        check(&format!("{}\nlast", "x".repeat(5000)), Some("  last"));
        check(&"a\n".repeat(30), Some(&["  a"; 20].join("\n")));
    }

    #[test]
    fn a_private_key_is_masked_though_its_first_line_is_not_shown() {
        let line = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7Zq7Kp93xwLm2\n";
        let key = format!(
            "-----BEGIN PRIVATE KEY-----\n{}-----END PRIVATE KEY-----",
            line.repeat(26)
        );
        let note = note_about(key.as_bytes()).unwrap();
        assert!(!note.contains("Zq7Kp93xw"), "{note}");
    }
}
