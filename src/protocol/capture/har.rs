//! The entries of an HTTP archive, as browsers and proxies export it.

use std::{borrow::Cow, sync::Arc};

use super::{
    har_body::{self, Exporter},
    response::{Arrival, Body, Header, MissingBody, Response, Status},
};
use crate::{
    finding::Finding,
    json::{MAX_DEPTH, RawJson, Scanner, SharedJson},
    protocol::{charset::ReadFile, framing::syntax_finding},
    text::Source,
};

/// Chrome nests the stack of each asynchronous call that led to a request.
const MAX_HAR_DEPTH: usize = 3 * MAX_DEPTH;

/// One request and its response.
pub(super) struct Entry {
    json: SharedJson,
    request: SharedJson,
    response: SharedJson,
    exporter: Exporter,
}

/// Whether the text starts as a HAR does.
pub(super) fn is_har(text: &str) -> bool {
    let start = ["{", "\"log\"", ":", "{"];
    let rest = start
        .iter()
        .try_fold(text, |rest, token| rest.trim_start().strip_prefix(token));
    let keys = [
        "version", "creator", "browser", "pages", "entries", "comment",
    ];
    let first_key = rest.and_then(|rest| rest.split('"').nth(1));
    first_key.is_some_and(|key| keys.contains(&key) || key.starts_with('_'))
}

/// The entries, in the order in which their requests were sent.
pub(super) fn entries(
    har: &Arc<Source>,
    read_other: Option<ReadFile>,
) -> Result<Vec<Entry>, Box<Finding>> {
    let root = Scanner::new(&har.text, MAX_HAR_DEPTH)
        .only_value()
        .map_err(|error| {
            let help = "The HAR itself is damaged or cut short. Export it again.";
            syntax_finding(&error, har.span_of(error.at)).help(help.to_owned())
        })?;
    let exporter = Exporter::of(har, root, read_other);
    let mut entries = Vec::new();
    for json in SharedJson::new(har, root).list("log.entries") {
        let part = |name| {
            json.get(name)
                .unwrap_or_else(|| json.keep(RawJson::EMPTY_OBJECT))
        };
        entries.push(Entry {
            request: part("request"),
            response: part("response"),
            exporter: exporter.clone(),
            json,
        });
    }
    if entries.iter().all(|entry| entry.started().is_some()) {
        entries.sort_by_cached_key(Entry::started);
    }
    Ok(entries)
}

impl Entry {
    pub(super) fn method(&self) -> String {
        let method = self.request.json().string("method");
        method.unwrap_or_default().to_ascii_uppercase()
    }

    /// The URL without its query.
    pub(super) fn endpoint(&self) -> String {
        let url = self.url();
        url.split(['?', '#']).next().unwrap_or_default().into()
    }

    pub(super) fn response(&self) -> Response {
        let json = self.response.json();
        let errors = [json, self.json.json()].map(|it| it.first_filled(&["_error"]));
        let cookies = pairs(self.request.json(), "cookies").chain(pairs(json, "cookies"));
        let mut response = Response {
            request: self.request_body(),
            sent_fields: self.sent_fields(),
            cookies: cookies.collect(),
            headers: self.headers(),
            arrivals: json.list("_arrivals").filter_map(arrival).collect(),
            error: errors.into_iter().flatten().next().map(String::from),
            status: Some(self.status()),
            ..Response::default()
        };
        if let Some(content) = self.response.get("content") {
            har_body::read(&content, &self.exporter, &mut response);
        }
        let has_text = matches!(&response.body, Body::Text(body) if !body.text.is_empty());
        if !has_text && let Some(events) = self.events() {
            response.body = events;
        }
        response.is_verbatim = matches!(response.body, Body::Text(_));
        response
    }

    fn url(&self) -> Cow<'_, str> {
        self.request.json().string("url").unwrap_or_default()
    }

    fn started(&self) -> Option<jiff::Timestamp> {
        self.json.json().string("startedDateTime")?.parse().ok()
    }

    fn request_text(&self) -> Option<Arc<Source>> {
        match self.request.json().string("postData._file") {
            Some(name) => {
                let text = String::from_utf8(self.exporter.read_file(&name).ok()?).ok()?;
                Some(Source::standing_for(
                    text,
                    self.request.get("postData._file")?.span(),
                ))
            }
            None => self.request.get("postData.text")?.unescaped(),
        }
    }

    fn request_body(&self) -> Option<SharedJson> {
        let text = self.request_text()?;
        let body = SharedJson::new(&text, RawJson::parse(&text.text)?);
        // CopilotKit's single endpoint wraps AG-UI's input.
        let method = body.json().string("method").unwrap_or_default();
        match body.get("body") {
            Some(input) if method.starts_with("agent/") => Some(input),
            _ => Some(body),
        }
    }

    /// The `method` of an envelope around the request, such as `agent/run`.
    pub(super) fn envelope_method(&self) -> Option<String> {
        let text = self.request_text()?;
        Some(RawJson::parse(&text.text)?.string("method")?.into())
    }

    fn sent_fields(&self) -> Vec<(String, String)> {
        let request = self.request.json();
        let mut fields: Vec<_> = pairs(request, "headers").collect();
        fields.extend(pairs(request, "queryString"));
        fields.extend(pairs(request, "postData.params"));
        if let Ok(url) = url::Url::parse(&self.url()) {
            fields.extend(url.query_pairs().into_owned());
            fields.extend(url.password().map(|it| ("password".into(), it.into())));
        }
        fields
    }

    fn status(&self) -> Status {
        let json = self.response.json();
        let status = json.get("status");
        let code = status.and_then(RawJson::as_integer).unwrap_or(0);
        let reason = json.string("statusText").unwrap_or_default();
        Status {
            code: u16::try_from(code).unwrap_or(0),
            text: format!("{code} {reason}").trim_end().into(),
            span: status.map_or(self.json.span().start(), |it| self.response.span_of(it)),
        }
    }

    fn headers(&self) -> Vec<Header> {
        let header = |name: &str, value: RawJson| {
            Some(Header {
                name: name.to_ascii_lowercase(),
                value: value.as_str()?.into(),
                span: self.response.span_of(value),
            })
        };
        let json = self.response.json();
        let mut headers: Vec<_> = json
            .list("headers")
            .filter_map(|it| header(&it.string("name")?, it.get("value")?))
            .collect();
        // Some tools strip the headers, and leave only this.
        if headers.is_empty()
            && let Some(value) = json.get("content.mimeType")
        {
            headers.extend(header("content-type", value));
        }
        headers
    }

    /// What Chrome keeps of an event stream.
    fn events(&self) -> Option<Body> {
        let holders = [&self.json, &self.response].into_iter();
        let messages: Vec<_> = holders
            .flat_map(|holder| holder.list("_eventSourceMessages"))
            .collect();
        let data = messages.iter().filter_map(|it| it.get("data")?.unescaped());
        let events: Vec<_> = data.collect();
        match (messages.is_empty(), events.is_empty()) {
            (true, _) => None,
            (false, true) => Some(Body::NotKept(MissingBody::Sanitized)),
            (false, false) => Some(Body::Events(events)),
        }
    }
}

/// The names and values of a list such as `headers`.
fn pairs(holder: RawJson<'_>, list: &str) -> impl Iterator<Item = (String, String)> {
    let pair = |item: RawJson| Some((item.string("name")?.into(), item.string("value")?.into()));
    holder.list(list).filter_map(pair)
}

fn arrival(json: RawJson) -> Option<Arrival> {
    Some(Arrival {
        milliseconds: json.get("time")?.as_number()?,
        size: json.get("size")?.as_number()?,
    })
}
