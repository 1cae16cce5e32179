//! The credentials that a client sends along with a request.

use std::{ops::Range, sync::LazyLock};

use base64::{Engine, prelude::BASE64_STANDARD};
use regex::Regex;

use super::{Harmless, hits, is_secret_name, is_worth_masking};
use crate::text::{pattern, range_within};

/// The values to mask in a capture that has its requests.
#[derive(Default)]
pub(crate) struct Credentials {
    pub secrets: foldhash::HashSet<String>,
    /// The other cookies. Most hold a setting, but any may grant access.
    pub private_values: foldhash::HashSet<String>,
}

impl Credentials {
    /// `fields` are headers and query parameters. Both lists hold names and values.
    pub(crate) fn among(fields: &[(String, String)], cookies: &[(String, String)]) -> Self {
        let mut credentials = Self::default();
        for (name, value) in fields {
            if name.eq_ignore_ascii_case("cookie") {
                for cookie in value.split(';') {
                    credentials.add_cookie_text(cookie);
                }
            } else if name.eq_ignore_ascii_case("set-cookie") {
                for line in value.lines() {
                    credentials.add_cookie_text(line.split(';').next().unwrap_or_default());
                }
            } else if is_credential_name(name) {
                credentials.add_field(value);
            } else {
                for hit in hits(value, &Harmless::default()) {
                    credentials.add_secret(&value[hit.range]);
                }
            }
        }
        for (name, value) in cookies {
            credentials.add_cookie(name, value);
        }
        credentials
    }

    /// Adds a value that the user has typed for a header or a query. Its name does not matter.
    pub(crate) fn add_given(&mut self, value: &str) {
        self.add_field(value);
        if is_worth_masking(value) && !self.secrets.contains(value) {
            self.private_values.insert(value.into());
        }
    }

    fn add_field(&mut self, value: &str) {
        let Some((scheme, credential)) = value.split_once(' ') else {
            return self.add_secret(value);
        };
        self.add_secret(credential.trim());
        // Only whole, since the scheme is an ordinary word.
        if is_worth_masking(credential) {
            self.private_values.insert(value.into());
        }
        if scheme.eq_ignore_ascii_case("basic")
            && let Ok(login) = BASE64_STANDARD.decode(credential.trim())
            && let Some((_, password)) = String::from_utf8_lossy(&login).split_once(':')
        {
            self.add_secret(password);
        }
    }

    fn add_cookie_text(&mut self, cookie: &str) {
        let (name, value) = cookie.split_once('=').unwrap_or(("", cookie));
        self.add_cookie(name.trim(), value.trim());
    }

    fn add_cookie(&mut self, name: &str, value: &str) {
        let value = value.trim_matches('"');
        if is_credential_name(name) && !name.ends_with("url") {
            self.add_secret(value);
        } else if is_worth_masking(value) {
            self.private_values.insert(value.into());
        }
    }

    /// A server sees the value with its percent signs decoded, and may repeat it so.
    fn add_secret(&mut self, value: &str) {
        if !is_worth_masking(value) {
            return;
        }
        self.secrets.insert(value.into());
        if let Some((decoded, _)) = url::form_urlencoded::parse(value.as_bytes()).next()
            && is_worth_masking(&decoded)
        {
            self.secrets.insert(decoded.into());
        }
    }
}

/// Where the text of a HAR, even a broken one, has the value of a cookie or of a credential.
pub(super) fn in_har_text(text: &str) -> Vec<Range<usize>> {
    static LIST_OR_FIELD: LazyLock<Regex> = LazyLock::new(|| {
        let list = r#""([A-Za-z]+)"\s*:\s*\["#;
        let field = r#""name"\s*:\s*"([^"]*)"\s*,\s*"value"\s*:\s*"((?:[^"\r\n\\]|\\.)*)"#;
        pattern(&format!("{list}|{field}"))
    });
    let mut ranges = in_request_urls(text);
    if !text.contains("\"value\"") {
        return ranges;
    }
    let mut list = "";
    for captures in LIST_OR_FIELD.captures_iter(text) {
        if let Some(name) = captures.get(1) {
            list = name.as_str();
        } else if let Some(value) = captures.get(3) {
            let name = captures[2].to_ascii_lowercase();
            let is_credential = match list {
                "cookies" => true,
                "headers" | "queryString" => is_credential_name(&name),
                _ => matches!(&*name, "cookie" | "set-cookie" | "authorization"),
            };
            if is_credential {
                ranges.push(value.range());
            }
        }
    }
    ranges
}

fn in_request_urls(text: &str) -> Vec<Range<usize>> {
    static QUERY: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#""method"\s*:\s*"[A-Z]+"\s*,\s*"url"\s*:\s*"[^"?]*\?([^"]*)"#));
    if !text.contains("\"url\"") {
        return Vec::new();
    }
    let queries = QUERY.captures_iter(text).filter_map(|found| found.get(1));
    let parameters = queries.flat_map(|query| query.as_str().split('&'));
    parameters
        .filter_map(|parameter| parameter.split_once('='))
        .filter(|(name, _)| is_credential_name(name))
        .filter_map(|(_, value)| range_within(text, value))
        .collect()
}

/// Wider than the names that count as a leak, since a match is only masked.
pub(crate) fn is_credential_name(name: &str) -> bool {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        let anywhere = "token|secret|passw|authoriz|cookie|credential|signature|[cx]srf|jwt|sess(ion)?[-_]?(id)?$|apikey";
        pattern(&format!(
            "(?i-u){anywhere}|(^|[-_.])(auth|key|sid|sig|code)($|[-_.])"
        ))
    });
    let is_cors = name.to_ascii_lowercase().starts_with("access-control-");
    !is_cors && (NAME.is_match(name) || is_secret_name(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sorted(values: &foldhash::HashSet<String>) -> Vec<&str> {
        let mut values: Vec<_> = values.iter().map(String::as_str).collect();
        values.sort_unstable();
        values
    }

    #[test]
    fn credentials_are_told_from_settings() {
        let fields = [
            (":authority", "localhost:3000"),
            ("Accept", "text/event-stream"),
            ("Authorization", "Basic Ym9iOndhbHJ1cy00NDcx"),
            (
                "Cookie",
                "theme=dark; model=with-reasoning; sid=s%3Aotter-99",
            ),
            ("Set-Cookie", "session=heron-5512; Domain=app.example"),
        ];
        let fields = fields.map(|(name, value)| (name.into(), value.into()));
        let credentials = Credentials::among(&fields, &[]);
        assert_eq!(
            sorted(&credentials.secrets).join(" "),
            "Ym9iOndhbHJ1cy00NDcx heron-5512 s%3Aotter-99 s:otter-99 walrus-4471"
        );
        assert_eq!(
            sorted(&credentials.private_values),
            ["Basic Ym9iOndhbHJ1cy00NDcx", "with-reasoning"]
        );
    }

    #[test]
    fn every_secret_name_is_a_credential_name() {
        for name in ["accessKey", "privateKey", "secretKey", "api_key"] {
            assert!(is_secret_name(name) && is_credential_name(name), "{name}");
        }
        assert!(!is_credential_name("Access-Control-Allow-Credentials"));
    }

    #[test]
    fn a_broken_har_is_still_searched() {
        let text = r#""method": "GET", "url": "/a?page=2&key=0",
            "cookies": [{"name": "a", "value": "1"}], "headers": [
            {"name": "Accept", "value": "2"}, {"name": "Cookie", "value": "a=3"#;
        let found: Vec<_> = in_har_text(text).into_iter().map(|at| &text[at]).collect();
        assert_eq!(found, ["0", "1", "a=3"]);
        assert!(in_har_text(r#"{"form": [{"name": "code", "value": "print(1)"}]}"#).is_empty());
    }
}
