//! What headers, arrival times and a lost connection tell of a stream.

use super::response::{Arrival, Body, Response};
use crate::{
    finding::{Finding, Rule},
    protocol::framing::{Document, is_sse},
    text::{clip, count},
};

/// Chrome's error for a request that the page itself gave up.
pub(super) const CANCELLED: &str = "net::ERR_ABORTED";
/// Stands as the error of a response that was whole, but of which the HAR has only the start.
pub(super) const CUT_BY_FIREFOX: &str = "Firefox keeps only the first 1 MiB of a body";
/// An answer of fewer deltas may well be made all at once.
const FEWEST_HELD_DELTAS: usize = 5;
/// In milliseconds. Nobody misses streaming in less.
const SHORTEST_WAIT: f64 = 500.0;
/// What comes within so many milliseconds comes at once.
const INSTANT: f64 = 20.0;
/// In milliseconds. No model is as fast, so a longer answer may take this much for each delta.
const INSTANT_PER_DELTA: f64 = 0.25;

/// The warnings about a response that has been read as `document`.
pub(super) fn warnings(response: &Response, document: &Document) -> Vec<Finding> {
    if matches!(&response.body, Body::Text(body) if !is_sse(&body.text)) {
        return Vec::new();
    }
    let warnings = [
        content_type(response),
        compression(response),
        buffering(&response.arrivals, document),
    ];
    warnings.into_iter().flatten().collect()
}

/// Gives the cause to the decoder's finding that the document is cut off, or adds that finding.
pub(crate) fn report_lost_connection(document: &Document, findings: &mut Vec<Finding>) {
    let (Some(error), Some(whole)) = (&document.connection_error, document.span) else {
        return;
    };
    let is_about_it = |finding: &&mut Finding| {
        let mut labels = finding.labels.iter();
        finding.rule == Rule::StreamCutOff && labels.any(|label| whole.contains(label.span))
    };
    let cause = clip(error, 200);
    if let Some(finding) = findings.iter_mut().find(is_about_it) {
        finding.message = format!("the response is cut off: {cause}");
        finding.help = advice_on(error).or(finding.help.take());
        return;
    }
    let finding = match document.records.last() {
        // A client may hang up once it has the last event.
        Some(_) if error == CANCELLED => return,
        Some(last) => Finding::error(
            Rule::StreamCutOff,
            format!("the response is cut off: {cause}"),
        )
        .at(last.span(), "its last event"),
        None => Finding::error(
            Rule::StreamCutOff,
            format!("the response is cut off before its first event: {cause}"),
        )
        .at(whole, "this response"),
    };
    findings.push(finding.help(advice_on(error)));
}

/// For a response that the browser cut off, and not the server.
fn advice_on(error: &str) -> Option<String> {
    let advice = match error {
        CANCELLED => {
            "The page cancelled the request, as a Stop button or a reload does. Capture a whole answer."
        }
        CUT_BY_FIREFOX => {
            "Set `devtools.netmonitor.responseBodyLimit` to 0 in about:config, and capture the answer again."
        }
        _ => return None,
    };
    Some(advice.into())
}

fn content_type(response: &Response) -> Option<Finding> {
    let Some(header) = response.header("content-type") else {
        let message = "the response has no content type, and a stream needs `text/event-stream`";
        let finding = Finding::warning(Rule::WrongContentType, message);
        return Some(finding.at(response.status.as_ref()?.span, "this response"));
    };
    let media_type = header.value.split([';', ',']).next()?.trim();
    if media_type.eq_ignore_ascii_case("text/event-stream") {
        return None;
    }
    let message = format!(
        "the content type is `{}`, not `text/event-stream`",
        clip(media_type, 60)
    );
    Some(Finding::warning(Rule::WrongContentType, message).at(header.span, "here"))
}

/// `none` is no encoding, but is often sent to keep a proxy from compressing.
fn compression(response: &Response) -> Option<Finding> {
    let header = response.header("content-encoding")?;
    let encoding = header.value.trim().to_ascii_lowercase();
    if matches!(&*encoding, "" | "identity" | "none") {
        return None;
    }
    let message = format!(
        "the stream is compressed with `{}`, which can hold events back",
        clip(&encoding, 60)
    );
    Some(Finding::warning(Rule::CompressedStream, message).at(header.span, "here"))
}

fn buffering(arrivals: &[Arrival], document: &Document) -> Option<Finding> {
    if arrivals.is_empty() {
        return None;
    }
    let records = document.records.iter().map(|record| record.json());
    let deltas = records.filter(|it| it.get("delta").or(it.get("inputTextDelta")).is_some());
    let wait = wait_before_burst(arrivals, deltas.count())?;
    let finding = Finding::warning(
        Rule::BufferedStream,
        "the answer was held back, and came all at once",
    );
    let note = format!(
        "Nothing came for {:.1} s, and then {} did.",
        wait / 1000.0,
        count(document.records.len(), "event")
    );
    let first = document.records.first()?;
    Some(
        finding
            .at(first.span(), "even this came only at the end")
            .note(note),
    )
}

/// The milliseconds before the first byte, if nearly all of a long answer came with it. A server
/// whose first event gets through early is not held back, however the rest comes.
fn wait_before_burst(arrivals: &[Arrival], deltas: usize) -> Option<f64> {
    let wait = arrivals.iter().find(|it| it.size > 0.0)?.milliseconds;
    let end_of_burst = wait + INSTANT.max(INSTANT_PER_DELTA * deltas as f64);
    let burst = arrivals.iter().filter(|it| it.milliseconds <= end_of_burst);
    let in_burst: f64 = burst.map(|it| it.size).sum();
    let total: f64 = arrivals.iter().map(|it| it.size).sum();
    (deltas >= FEWEST_HELD_DELTAS && wait >= SHORTEST_WAIT && in_burst >= 0.9 * total)
        .then_some(wait)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each read has the same size.
    fn is_held_back(times: impl IntoIterator<Item = u32>, deltas: usize) -> bool {
        let arrival = |time: u32| Arrival {
            milliseconds: time.into(),
            size: 100.0,
        };
        let arrivals: Vec<_> = times.into_iter().map(arrival).collect();
        wait_before_burst(&arrivals, deltas).is_some()
    }

    #[test]
    fn a_long_answer_that_comes_at_once_after_a_wait_was_held_back() {
        assert!(is_held_back([2000], 20));
        assert!(is_held_back(2000..2010, 20));
    }

    #[test]
    fn a_fast_mock_a_short_answer_and_a_slow_thinker_were_not() {
        assert!(!is_held_back([15], 20));
        assert!(!is_held_back([2000], 2));
        assert!(!is_held_back((9000..9100).step_by(5), 20));
        assert!(!is_held_back([15, 9000, 9000, 9000], 20));
    }
}
