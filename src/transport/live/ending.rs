//! Sees a stream come to its last event, while its connection is still open.

use std::time::Duration;

use crate::json::RawJson;

/// Looks at each line of a body once, as the body grows.
#[derive(Default)]
pub(super) struct EndWatch {
    line_start: usize,
    /// How much of the body has been searched for the end of a line.
    searched: usize,
    ended_after: Option<Duration>,
}

impl EndWatch {
    /// When the stream ended, if no data has followed its end.
    pub(super) fn ended_after(&self) -> Option<Duration> {
        self.ended_after
    }

    /// `body` is all that has come, and `waited` is when its newest bytes did.
    pub(super) fn read_on(&mut self, body: &[u8], waited: Duration) {
        for found in memchr::memchr_iter(b'\n', &body[self.searched..]) {
            let line_end = self.searched + found;
            if let Some(data) = body[self.line_start..line_end].strip_prefix(b"data:") {
                self.ended_after = is_last(&String::from_utf8_lossy(data)).then_some(waited);
            }
            self.line_start = line_end + 1;
        }
        self.searched = body.len();
    }
}

/// The AI SDK's `finish` is not among these: a server may work on after it, until `[DONE]`.
fn is_last(data: &str) -> bool {
    let name = RawJson::parse(data).and_then(|event| event.string("type"));
    data.trim() == "[DONE]" || matches!(name.as_deref(), Some("RUN_FINISHED" | "RUN_ERROR"))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The body comes one byte a second.
    fn second_of_end(body: &str) -> Option<u64> {
        let mut watch = EndWatch::default();
        for size in 1..=body.len() {
            watch.read_on(&body.as_bytes()[..size], Duration::from_secs(size as u64));
        }
        watch.ended_after().map(|time| time.as_secs())
    }

    #[test]
    fn comments_after_the_end_change_nothing_but_data_does() {
        assert_eq!(second_of_end("data: [DONE]\n\n: ping\n\n"), Some(13));
        assert_eq!(second_of_end("data:{\"type\":\"RUN_ERROR\"}\r\n"), Some(27));
        assert_eq!(second_of_end("data: [DONE]\n\ndata: {}\n\n"), None);
        assert_eq!(second_of_end("data: {\"delta\":\"RUN_ERROR\"}\n"), None);
    }
}
