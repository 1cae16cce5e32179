//! An exchange as an HTTP archive, version 1.2.

use std::time::Duration;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use super::{Exchange, Header, endpoint::name_of, http::Reply};
use crate::{diagnostic::Mask, secret::is_credential_name, transport::redact};

const STARS: &str = "********";

impl Exchange {
    /// With all its secrets, to be checked but never shown.
    pub(crate) fn har(&self) -> String {
        archive(self.replies.iter().map(entry)).to_string()
    }

    /// Fit to be saved. No header or query value that the user gave is kept, secret or not.
    pub(crate) fn masked_har(&self, mask: &Mask) -> String {
        let entries = self.replies.iter().map(|reply| entry(&masked(reply, mask)));
        format!("{:#}\n", archive(entries))
    }
}

fn archive(entries: impl Iterator<Item = Value>) -> Value {
    let creator = json!({"name": "auic", "version": env!("CARGO_PKG_VERSION")});
    json!({"log": {"version": "1.2", "creator": creator, "entries": entries.collect::<Value>()}})
}

fn entry(reply: &Reply) -> Value {
    let query = reply
        .url
        .query_pairs()
        .map(|(name, value)| json!({"name": name, "value": value}));
    let request = json!({
        "method": "POST",
        "url": reply.url.as_str(),
        "httpVersion": "HTTP/1.1",
        "cookies": [],
        "headers": list_of(&reply.request_headers),
        "queryString": query.collect::<Value>(),
        "postData": {"mimeType": "application/json", "text": reply.request_body},
        "headersSize": -1,
        "bodySize": reply.request_body.len(),
    });
    let wait = milliseconds(reply.head.waited);
    let time = milliseconds(reply.duration);
    json!({
        "startedDateTime": format!("{:.3}", reply.sent_at),
        "time": time,
        "request": request,
        "response": response(reply),
        "cache": {},
        "timings": {"send": 0, "wait": wait, "receive": time - wait},
    })
}

fn response(reply: &Reply) -> Value {
    let head = &reply.head;
    let arrivals = reply
        .reads
        .iter()
        .map(|read| json!({"time": milliseconds(read.waited), "size": read.size}));
    let mut response = json!({
        "status": head.status.as_u16(),
        "statusText": head.status.canonical_reason().unwrap_or_default(),
        "httpVersion": "HTTP/1.1",
        "cookies": [],
        "headers": list_of(&head.headers),
        "content": {
            "size": reply.body.len(),
            "mimeType": head.header("content-type").unwrap_or_default(),
            "text": reply.text(),
        },
        "redirectURL": "",
        "headersSize": -1,
        "bodySize": -1,
        "_arrivals": arrivals.collect::<Value>(),
    });
    if str::from_utf8(&reply.body).is_err() {
        response["content"]["text"] = BASE64_STANDARD.encode(&reply.body).into();
        response["content"]["encoding"] = "base64".into();
    }
    if let Some(breakdown) = &reply.breakdown {
        response["_error"] = breakdown.as_str().into();
    }
    response
}

fn masked(reply: &Reply, mask: &Mask) -> Reply {
    let mut masked = reply.clone();
    masked.request_body = redact(&reply.request_body, mask);
    masked.body = masked_body(reply, mask);
    if let Ok(url) = mask.apply(&name_of(&reply.url)).parse() {
        masked.url = url;
    }
    for (name, _) in reply.url.query_pairs() {
        masked
            .url
            .query_pairs_mut()
            .append_pair(&mask.apply(&name), STARS);
    }
    for header in &mut masked.request_headers {
        if !header.is_public() {
            header.value = STARS.into();
        }
    }
    for header in &mut masked.head.headers {
        header.value = if is_credential_name(header.name.as_str()) {
            STARS.into()
        } else {
            mask.apply(&header.value).into()
        };
    }
    masked
}

/// Bytes that are no UTF-8 stay so, and the recording fails as the answer did.
fn masked_body(reply: &Reply, mask: &Mask) -> Vec<u8> {
    let masked = redact(&reply.text(), mask);
    match str::from_utf8(&reply.body) {
        Err(error) if error.error_len().is_some() => {
            let pieces = masked.split(char::REPLACEMENT_CHARACTER).map(str::as_bytes);
            pieces.collect::<Vec<_>>().join(&0xff)
        }
        _ => masked.into_bytes(),
    }
}

fn list_of(headers: &[Header]) -> Value {
    let pair = |header: &Header| json!({"name": header.name.as_str(), "value": header.value});
    headers.iter().map(pair).collect()
}

fn milliseconds(time: Duration) -> u64 {
    time.as_millis() as u64
}

#[cfg(test)]
mod tests {
    use super::{super::http::Head, *};

    #[test]
    fn a_credential_in_a_header_of_the_answer_is_not_kept() {
        let hidden = [
            "set-cookie",
            "x-session-id",
            "x-auth",
            "x-signature",
            "x-csrf",
            "x-api-key",
        ];
        let kept = [
            "content-type",
            "x-request-id",
            "access-control-allow-credentials",
        ];
        let headers = hidden.iter().chain(&kept).map(|name| Header {
            name: name.parse().unwrap(),
            value: "otter-4471".into(),
        });
        let reply = Reply {
            url: "http://localhost/chat".parse().unwrap(),
            request_headers: Vec::new(),
            request_body: String::new(),
            sent_at: jiff::Timestamp::UNIX_EPOCH,
            head: Head {
                status: ureq::http::StatusCode::OK,
                headers: headers.collect(),
                waited: Duration::ZERO,
            },
            body: Vec::new(),
            reads: Vec::new(),
            breakdown: None,
            duration: Duration::ZERO,
        };
        let headers = masked(&reply, &Mask::default()).head.headers;
        let shown = headers.iter().filter(|header| header.value != STARS);
        assert_eq!(shown.map(|it| it.name.as_str()).collect::<Vec<_>>(), kept);
    }
}
