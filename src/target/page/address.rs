//! The address of a page.

use std::fmt;

use percent_encoding::percent_decode_str;
use url::Url;

use crate::secret::{is_credential_name, is_random};

/// It is shown without its login, query and fragment, any of which may hold a credential.
pub(crate) struct Address(Url);

impl Address {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let url = Url::parse(text).ok()?;
        matches!(url.scheme(), "http" | "https").then_some(Self(url))
    }

    pub(super) fn origin(&self) -> String {
        self.0.origin().ascii_serialization()
    }

    /// Without `user:password@`, with which a page cannot `fetch` a relative address.
    pub(super) fn to_visit(&self) -> String {
        self.origin() + &self.0[url::Position::BeforePath..]
    }

    /// The user's name and the password.
    pub(super) fn login(&self) -> Option<[String; 2]> {
        let parts = [self.0.username(), self.0.password().unwrap_or_default()];
        let decode = |part| percent_decode_str(part).decode_utf8_lossy().into_owned();
        (parts != ["", ""]).then(|| parts.map(decode))
    }

    /// The password, and the values in the query and the fragment that may be credentials.
    pub(super) fn private_parts(&self) -> Vec<String> {
        let lists = [self.0.query(), self.0.fragment()].into_iter().flatten();
        let fields = lists
            .flat_map(|list| list.split(['&', '?']))
            .filter(|it| is_private(it));
        let values = fields.map(|field| field.split_once('=').map_or(field, |(_, value)| value));
        let login = self.0.password().unwrap_or(self.0.username());
        values.chain([login]).map(String::from).collect()
    }

    /// The address without its [private parts](Self::private_parts), for a file that is shared.
    /// `None` if it has none.
    pub(crate) fn without_private_parts(&self) -> Option<String> {
        let public = |list: Option<&str>| {
            let fields: Vec<_> = list?
                .split('&')
                .filter(|it| !it.split('?').any(is_private))
                .collect();
            (!fields.is_empty()).then(|| fields.join("&"))
        };
        let mut url = Url::parse(&self.to_visit()).ok()?;
        url.set_query(public(self.0.query()).as_deref());
        url.set_fragment(public(self.0.fragment()).as_deref());
        (url != self.0).then(|| url.into())
    }

    /// The browser takes `app.localhost` for this machine, even where the system knows no such name.
    pub(super) fn sockets(&self) -> Vec<std::net::SocketAddr> {
        let mut url = self.0.clone();
        if url.domain().is_some_and(|it| it.ends_with(".localhost")) {
            url.set_host(Some("localhost")).expect("it is a host");
        }
        url.socket_addrs(|| None).unwrap_or_default()
    }
}

/// Whether a field such as `token=abc` has the name of a credential, or a value that is no word, model or route.
fn is_private(field: &str) -> bool {
    let (name, value) = field.split_once('=').unwrap_or(("", field));
    let value = percent_decode_str(value).decode_utf8_lossy();
    let longest_run = value
        .split(|c: char| !c.is_ascii_alphanumeric())
        .map(str::len)
        .max();
    let has_digits = value.len() >= 8 && value.matches(char::is_numeric).count() >= 3;
    is_credential_name(name) || has_digits || longest_run >= Some(16) || is_random(&value)
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let path = self.0.path();
        let path = if path == "/" { "" } else { path };
        write!(formatter, "{}{path}", self.origin())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_under_localhost_is_this_machine() {
        let address = Address::parse("http://app.localhost:81").unwrap();
        assert!(address.sockets().contains(&([127, 0, 0, 1], 81).into()));
    }

    #[test]
    fn a_short_random_value_is_private_under_any_name() {
        let url =
            "http://localhost/?k=KxQmRtWzPbLn&view=chatHistory&lang=zh-CN&model=claude-sonnet";
        assert_eq!(
            Address::parse(url).unwrap().private_parts(),
            ["KxQmRtWzPbLn", ""]
        );
    }

    #[test]
    fn what_may_be_a_credential_is_used_but_not_shown() {
        let rest = "/chat?role=assistant&model=gpt-4o-mini&k=plover-7316#/chat/settings&token=two";
        let address = Address::parse(&format!("http://ann:p%40ss@localhost:81{rest}")).unwrap();
        assert_eq!(address.to_string(), "http://localhost:81/chat");
        assert_eq!(address.to_visit(), format!("http://localhost:81{rest}"));
        assert_eq!(address.login().unwrap(), ["ann", "p@ss"]);
        assert_eq!(address.private_parts(), ["plover-7316", "two", "p%40ss"]);
        let public = "http://localhost:81/chat?role=assistant&model=gpt-4o-mini#/chat/settings";
        assert_eq!(address.without_private_parts().unwrap(), public);
        assert_eq!(
            Address::parse(public).unwrap().without_private_parts(),
            None
        );
    }
}
