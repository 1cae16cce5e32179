//! The address of an agent, and the headers that go with each request to it.

use std::str::FromStr;

use base64::{Engine, prelude::BASE64_STANDARD};
use percent_encoding::percent_decode_str;
use ureq::http::{HeaderName, HeaderValue};
use url::Url;

use crate::fixture::Sent;

/// The headers of a request that say nothing about who sends it.
const PUBLIC_HEADERS: [&str; 5] = [
    "accept",
    "accept-encoding",
    "content-type",
    "origin",
    "user-agent",
];

/// Where requests go.
#[derive(Clone)]
pub(crate) struct Endpoint {
    /// It has no user name or password. Those have become a header.
    pub(super) url: Url,
    pub(super) headers: Vec<Header>,
}

/// One header of a request.
#[derive(Clone)]
pub(crate) struct Header {
    pub(super) name: HeaderName,
    pub(super) value: String,
}

impl Endpoint {
    /// Whether an argument is meant as an address, and not as a path.
    pub(crate) fn is_address(text: &str) -> bool {
        let scheme = text.split_once("://").map_or("", |(scheme, _)| scheme);
        scheme.eq_ignore_ascii_case("http") || scheme.eq_ignore_ascii_case("https")
    }

    /// The error does not repeat the address, which may hold a credential.
    pub(crate) fn new(address: &str, given: &[Header]) -> Result<Self, String> {
        if !Self::is_address(address) {
            return Err("the URL must start with `http://` or `https://`".into());
        }
        let mut url =
            Url::parse(address).map_err(|error| format!("cannot read the URL: {error}"))?;
        let mut defaults = vec![
            Header::of("content-type", "application/json"),
            Header::of("accept", "text/event-stream"),
            // Browsers offer it, so a server that would compress for them does so for us.
            Header::of("accept-encoding", "gzip"),
            Header::of("user-agent", concat!("auic/", env!("CARGO_PKG_VERSION"))),
        ];
        defaults.extend(take_login(&mut url));
        url.set_fragment(None);

        let mut headers = Vec::new();
        for default in defaults {
            if given.iter().all(|header| header.name != default.name) {
                headers.push(default);
            }
        }
        headers.extend_from_slice(given);
        Ok(Self { url, headers })
    }

    /// What reports call it. A query is left out, since it may hold a key.
    pub(crate) fn name(&self) -> String {
        name_of(&self.url)
    }

    /// What a capture has to mask of it.
    pub(crate) fn sent(&self) -> Sent {
        let field = |header: &Header| (header.name.to_string(), header.value.clone());
        Sent {
            fields: self.headers.iter().map(field).collect(),
            given: self.private_values(),
            ..Sent::default()
        }
    }

    /// The values of its query, and of the headers that may say who sends them. A server may repeat any.
    fn private_values(&self) -> Vec<String> {
        let headers = self.headers.iter().filter(|header| !header.is_public());
        let mut values: Vec<_> = headers.map(|header| header.value.clone()).collect();
        values.extend(self.url.query_pairs().map(|(_, value)| value.into_owned()));
        for parameter in self.url.query().unwrap_or_default().split('&') {
            let as_written = parameter.split_once('=').map(|(_, value)| value);
            values.push(as_written.unwrap_or(parameter).into());
        }
        values
    }

    /// Whether a redirect to `url` stays with the same server, which may then see the credentials.
    pub(super) fn is_same_server(&self, url: &Url) -> bool {
        let has_usual_ports = self.url.port().is_none() && url.port().is_none();
        let is_upgrade = url.scheme() == "https" && has_usual_ports;
        url.origin() == self.url.origin() || (is_upgrade && url.host() == self.url.host())
    }
}

/// An address without the parts that may hold a credential.
pub(super) fn name_of(url: &Url) -> String {
    format!("{}{}", url.origin().ascii_serialization(), url.path())
}

/// Turns `user:password@` into the header that it stands for.
fn take_login(url: &mut Url) -> Option<Header> {
    if url.username().is_empty() && url.password().is_none() {
        return None;
    }
    let login = format!("{}:{}", url.username(), url.password().unwrap_or_default());
    let login: Vec<u8> = percent_decode_str(&login).collect();
    url.set_username("").ok()?;
    url.set_password(None).ok()?;
    let value = format!("Basic {}", BASE64_STANDARD.encode(login));
    Some(Header::of("authorization", &value))
}

impl Header {
    pub(super) fn is_public(&self) -> bool {
        PUBLIC_HEADERS.contains(&self.name.as_str())
    }

    fn of(name: &'static str, value: &str) -> Self {
        Self {
            name: HeaderName::from_static(name),
            value: value.into(),
        }
    }
}

/// The error does not repeat the value, which may be a credential.
impl FromStr for Header {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let Some((name, value)) = text.split_once(':') else {
            return Err("write a header as `--header 'NAME: VALUE'`".into());
        };
        let Ok(name) = HeaderName::from_str(name.trim()) else {
            return Err("the name of a header cannot be empty or hold a space".into());
        };
        let value = value.trim();
        if HeaderValue::from_str(value).is_err() {
            return Err(format!(
                "the header `{name}` holds a line break or a control character"
            ));
        }
        Ok(Self {
            name,
            value: value.into(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values_of(endpoint: &Endpoint, name: &str) -> Vec<String> {
        let named = endpoint.headers.iter().filter(|header| header.name == name);
        named.map(|header| header.value.clone()).collect()
    }

    #[test]
    fn a_login_becomes_a_header_and_no_part_of_the_name() {
        let endpoint = Endpoint::new("http://ann:p%40ss@a.test:81/chat?key=1#top", &[]).unwrap();
        assert_eq!(endpoint.name(), "http://a.test:81/chat");
        assert_eq!(endpoint.url.as_str(), "http://a.test:81/chat?key=1");
        assert_eq!(
            values_of(&endpoint, "authorization"),
            ["Basic YW5uOnBAc3M="]
        );
    }

    #[test]
    fn a_given_header_replaces_ours() {
        let given = ["Accept: */*".parse().unwrap()];
        let endpoint = Endpoint::new("http://a.test", &given).unwrap();
        assert_eq!(values_of(&endpoint, "accept"), ["*/*"]);
    }

    #[test]
    fn a_header_cannot_smuggle_another() {
        assert!("a: 1\r\nb: 2".parse::<Header>().is_err());
        assert!("a b: 1".parse::<Header>().is_err());
    }

    #[test]
    fn the_same_server_has_the_same_origin_or_adds_tls() {
        let is_same = |from, to| {
            let endpoint = Endpoint::new(from, &[]).unwrap();
            endpoint.is_same_server(&Url::parse(to).unwrap())
        };
        assert!(is_same("http://a.test/x", "http://a.test/x/"));
        assert!(is_same("http://a.test/x", "https://a.test/x"));
        assert!(!is_same("https://a.test/x", "http://a.test/x"));
        assert!(!is_same("http://a.test/x", "http://a.test:81/x"));
        assert!(!is_same("http://a.test/x", "https://b.a.test/x"));
    }
}
