//! The address of a page.

use std::fmt;

use percent_encoding::percent_decode_str;
use url::Url;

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

    /// All in it that may be a credential.
    pub(super) fn private_parts(&self) -> Vec<String> {
        let lists = [self.0.query(), self.0.fragment()].into_iter().flatten();
        let fields = lists.flat_map(|list| list.split('&'));
        let values = fields.map(|field| field.split_once('=').map_or(field, |(_, value)| value));
        let login = self.0.password().unwrap_or(self.0.username());
        values.chain([login]).map(String::from).collect()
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
    fn what_may_be_a_credential_is_used_but_not_shown() {
        let address = Address::parse("http://ann:p%40ss@localhost:81/chat?k=one#t=two").unwrap();
        assert_eq!(address.to_string(), "http://localhost:81/chat");
        assert_eq!(address.to_visit(), "http://localhost:81/chat?k=one#t=two");
        assert_eq!(address.login().unwrap(), ["ann", "p@ss"]);
        assert_eq!(address.private_parts(), ["one", "two", "p%40ss"]);
    }
}
