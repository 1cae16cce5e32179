//! Keeps what auic types and presses from the app's back end, unless the user allows it.

use std::{collections::BTreeSet, fmt, str::FromStr};

use glob::{MatchOptions, Pattern};
use percent_encoding::percent_decode_str;
use serde::Serialize;
use url::Url;

use crate::http::is_loopback;

/// The method under which a WebSocket's message is named.
pub(super) const SOCKET: &str = "WS";
const METHODS: [&str; 7] = ["GET", "POST", "PUT", "PATCH", "DELETE", SOCKET, "*"];
/// A page may send only the start of a prompt, so no more of its words are looked for.
const PROMPT_WORDS: usize = 3;

/// Decides which requests of one page may leave the browser.
#[derive(Default)]
pub(super) struct Guard {
    /// The page's own. A request to it is named by its path alone.
    origin: String,
    allowed: Vec<RequestPattern>,
    /// The first words of each prompt since the page was loaded, in lower case.
    prompts: BTreeSet<Vec<String>>,
    /// The writes that the page made before anything was typed, as entries of `allow`.
    writes_at_the_load: BTreeSet<String>,
    /// The page is being loaded again, and may repeat those.
    pub is_reloading: bool,
}

/// A request, or a socket's message, that the page wants to send.
pub(super) struct OutgoingRequest<'r> {
    pub method: &'r str,
    pub url: Url,
    pub body: &'r str,
    /// The values of the headers that are the app's own.
    pub headers: Vec<&'r str>,
    /// It asks for a script, a style or a font, whose path may share a word with a prompt.
    pub is_for_code: bool,
    /// The page itself makes it with `fetch`, so auic can write its response.
    pub is_pages_fetch: bool,
}

/// A request that was kept from the network.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(super) struct BlockedRequest {
    /// Its method and address, as an entry of `allow`.
    pub pattern: String,
    /// It is an agent request that auic cannot answer. `allow` does not let it through.
    pub is_for_the_agent: bool,
}

/// An entry of `allow`, such as `POST /api/chats/*`.
#[derive(Clone)]
pub(crate) struct RequestPattern {
    method: String,
    address: Pattern,
}

impl<'r> OutgoingRequest<'r> {
    pub(super) fn new(method: &'r str, url: &str, body: &'r str) -> Option<Self> {
        Some(Self {
            method,
            url: Url::parse(url).ok()?,
            body,
            headers: Vec::new(),
            is_for_code: false,
            is_pages_fetch: false,
        })
    }

    pub(super) fn socket_message(url: &str, message: &'r str) -> Option<Self> {
        Self::new(SOCKET, url, message)
    }

    /// Its path with `*` for each id, since the next chat has another.
    pub(super) fn path_pattern(&self) -> String {
        let segment = |it| {
            if is_an_id(it) {
                "*".into()
            } else {
                Pattern::escape(it)
            }
        };
        let segments: Vec<_> = self.url.path().split('/').map(segment).collect();
        segments.join("/")
    }

    pub(super) fn is_a_write(&self) -> bool {
        match self.method {
            "GET" | "HEAD" | "OPTIONS" => false,
            SOCKET => !is_heartbeat(self.body),
            _ => true,
        }
    }
}

impl Guard {
    pub(super) fn new(origin: String, allowed: Vec<RequestPattern>) -> Self {
        Self {
            origin,
            allowed,
            ..Self::default()
        }
    }

    /// Where auic is the model, all that the page sends must reach the app's server.
    pub(super) fn allowing_all(origin: String) -> Self {
        let all = "* /**".parse().expect("it is a pattern");
        Self::new(origin, vec![all])
    }

    /// Whether it is for the page's own origin.
    pub(super) fn is_own(&self, request: &OutgoingRequest) -> bool {
        request.url.origin().ascii_serialization() == self.origin
    }

    /// Whether it is for another machine than this one or the page's.
    pub(super) fn is_foreign(&self, request: &OutgoingRequest) -> bool {
        !self.is_own(request) && !is_loopback(&request.url)
    }

    /// For a page that is loaded anew.
    pub(super) fn reset(&mut self) {
        self.prompts.clear();
        self.writes_at_the_load.clear();
    }

    /// Whether anything has been typed or pressed since the page was loaded.
    pub(super) fn is_on(&self) -> bool {
        !self.prompts.is_empty()
    }

    /// The text is empty for a click or a key.
    pub(super) fn before_typing(&mut self, prompt: &str) {
        self.is_reloading = false;
        self.prompts
            .insert(words_in(prompt).into_iter().take(PROMPT_WORDS).collect());
    }

    /// The prompts with which the page may open no WebSocket. It must decide that without asking auic.
    pub(super) fn kept_from_socket_addresses(&self) -> Vec<&Vec<String>> {
        let allows_sockets = self.allowed.iter().any(|it| it.has_method(SOCKET));
        let prompts = self.prompts.iter();
        prompts
            .filter(|words| !allows_sockets && !words.is_empty())
            .collect()
    }

    pub(super) fn allows(&self, request: &OutgoingRequest) -> bool {
        self.allowed.iter().any(|it| it.matches(request))
    }

    /// Until the first keystroke, every request may go.
    pub(super) fn blocks(&mut self, request: &OutgoingRequest) -> bool {
        if !self.is_on() {
            let write = request.is_a_write().then(|| self.pattern_for(request));
            self.writes_at_the_load.extend(write);
            return false;
        }
        let is_of_the_load =
            self.is_reloading && self.writes_at_the_load.contains(&self.pattern_for(request));
        ((request.is_a_write() && !is_of_the_load) || self.holds_a_prompt(request))
            && !self.allows(request)
    }

    /// A prompt's marks and spaces may be escaped in many ways, so only its words are looked for.
    fn holds_a_prompt(&self, request: &OutgoingRequest) -> bool {
        let path = if request.is_for_code {
            ""
        } else {
            request.url.path()
        };
        let query = request.url.query().unwrap_or_default();
        let text = [path, query, request.body, &request.headers.join(" ")].join(" ");
        let words = words_in(&percent_decode_str(&text).decode_utf8_lossy());
        let mut prompts = self.prompts.iter().filter(|it| !it.is_empty());
        prompts.any(|prompt| prompt.iter().all(|word| words.contains(word)))
    }

    /// The entry of `allow` for a request. A query may hold a key, and is left out.
    pub(super) fn pattern_for(&self, request: &OutgoingRequest) -> String {
        let origin = request.url.origin().ascii_serialization();
        let is_own = origin.replacen("ws", "http", 1) == self.origin || origin == self.origin;
        let origin = if is_own {
            String::new()
        } else {
            Pattern::escape(&origin)
        };
        format!("{} {origin}{}", request.method, request.path_pattern())
    }
}

impl RequestPattern {
    fn has_method(&self, method: &str) -> bool {
        self.method == "*" || self.method == method
    }

    /// A path without an origin matches on any server.
    fn matches(&self, request: &OutgoingRequest) -> bool {
        let mut address = request.url.path().to_owned();
        if !self.address.as_str().starts_with('/') {
            address.insert_str(0, &request.url.origin().ascii_serialization());
        }
        let options = MatchOptions {
            require_literal_separator: true,
            ..MatchOptions::new()
        };
        self.has_method(request.method) && self.address.matches_with(&address, options)
    }
}

impl FromStr for RequestPattern {
    /// What is wrong with it, as the end of a sentence.
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (method, address) = text
            .trim()
            .split_once(' ')
            .ok_or("needs a method and a path")?;
        let (method, address) = (method.to_uppercase(), address.trim());
        if !METHODS.contains(&method.as_str()) {
            return Err("has no method that auic knows: GET, POST, PUT, PATCH, DELETE, WS or *");
        }
        if !address.starts_with('/') && !address.contains("://") {
            return Err("needs a path that starts with `/`, or a whole URL");
        }
        if address.contains('?') {
            return Err("has a query, but only the path is compared");
        }
        let address = Pattern::new(address).map_err(|_| "has a misplaced `**` or `[`")?;
        Ok(Self { method, address })
    }
}

impl fmt::Display for RequestPattern {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} {}", self.method, self.address)
    }
}

fn words_in(text: &str) -> Vec<String> {
    let words = text.split(|c: char| !c.is_alphanumeric());
    words
        .filter(|it| !it.is_empty())
        .map(str::to_lowercase)
        .collect()
}

/// A message that only keeps a socket open, as those of development servers and Socket.IO do.
fn is_heartbeat(message: &str) -> bool {
    let is_beat = |word: &String| matches!(word.as_str(), "ping" | "pong" | "heartbeat");
    matches!(message, "" | "2" | "3") || words_in(message).iter().take(5).any(is_beat)
}

/// Whether a segment of a path is a number or a made-up name, unlike `v1` and `generateTitle`.
fn is_an_id(segment: &str) -> bool {
    let digits = segment.matches(char::is_numeric).count();
    let capitals = segment.matches(char::is_uppercase).count();
    (digits > 0 && (digits == segment.len() || segment.len() >= 6)) || capitals >= 5
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The entry of `allow` that each request would need, or `-` if it may go.
    #[track_caller]
    fn check(guard: &mut Guard, cases: &[(&str, &str, &str, &str)]) {
        for (method, address, body, expected) in cases {
            let url = Url::parse("http://app.test")
                .unwrap()
                .join(address)
                .unwrap();
            let request = OutgoingRequest::new(method, url.as_str(), body).unwrap();
            let blocked = guard.blocks(&request).then(|| guard.pattern_for(&request));
            assert_eq!(
                blocked.as_deref().unwrap_or("-"),
                *expected,
                "{address} {body}"
            );
            if let Some(pattern) = blocked {
                assert!(
                    pattern.parse::<RequestPattern>().unwrap().matches(&request),
                    "{pattern}"
                );
            }
        }
    }

    fn guard(allowed: &[&str]) -> Guard {
        let allowed = allowed.iter().map(|it| it.parse().unwrap()).collect();
        let mut guard = Guard::new("http://app.test".into(), allowed);
        guard.before_typing("Zhello, 问题?");
        guard
    }

    #[test]
    fn from_the_first_keystroke_no_write_leaves_and_nothing_that_holds_the_prompt() {
        let mut guard = guard(&[]);
        check(
            &mut guard,
            &[
                ("POST", "/api/title", "{}", "POST /api/title"),
                (
                    "DELETE",
                    "/v1/chats/17/m/a81f3c",
                    "",
                    "DELETE /v1/chats/*/m/*",
                ),
                (
                    "POST",
                    "https://api.test/generateChatTitle?key=k",
                    "",
                    "POST https://api.test/generateChatTitle",
                ),
                (
                    "GET",
                    "/px.gif?q=ZHELLO%2C+%E9%97%AE%E9%A2%98",
                    "",
                    "GET /px.gif",
                ),
                ("GET", "/api/history?q=Zhello", "", "-"),
                (
                    "WS",
                    "ws://app.test/live",
                    r#"{"approved":true}"#,
                    "WS /live",
                ),
                ("WS", "ws://app.test/live", r#"{"type":"ping"}"#, "-"),
                ("WS", "ws://app.test/live", "ping Zhello 问题", "WS /live"),
            ],
        );
        guard.reset();
        check(&mut guard, &[("POST", "/api/session", "{}", "-")]);
    }

    #[test]
    fn allow_lets_through_only_what_it_names() {
        check(
            &mut guard(&["post /api/chats/*", "* https://log.test/**"]),
            &[
                ("POST", "/api/chats/abc?x=1", "Zhello 问题", "-"),
                ("PUT", "/api/chats/abc", "", "PUT /api/chats/abc"),
                ("POST", "/api/chats/abc/run", "", "POST /api/chats/abc/run"),
                ("PUT", "https://log.test/a/b", "", "-"),
                ("PUT", "/a/b", "", "PUT /a/b"),
            ],
        );
        for wrong in [
            "/api/chats",
            "SEND /a",
            "POST api",
            "POST /a?b",
            "POST /a**",
        ] {
            assert!(wrong.parse::<RequestPattern>().is_err(), "{wrong}");
        }
    }
}
