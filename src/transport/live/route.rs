//! The way to a host, chosen as curl chooses it: directly, or through the proxy that the environment names.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use ipnet::IpNet;
use ureq::{
    ProxyProtocol,
    config::Config,
    http::Uri,
    unversioned::{
        resolver::{DefaultResolver, ResolvedSocketAddrs, Resolver},
        transport::NextTimeout,
    },
};
use url::{Host, Url};

use crate::{
    finding::{Finding, Rule},
    http::is_loopback,
};

/// A proxy, and the variable that names it.
pub(super) struct Proxy {
    variable: &'static str,
    pub setting: ureq::Proxy,
}

/// Takes a name that ends in `.localhost` for this machine, which not every system does.
#[derive(Debug)]
pub(super) struct LocalhostResolver;

impl Proxy {
    /// `read` gives the value of an environment variable. The error is a proxy that auic cannot use.
    pub(super) fn for_url(
        url: &Url,
        read: impl Fn(&str) -> Option<String>,
    ) -> Result<Option<Self>, Box<Finding>> {
        let first_set = |names: &[&'static str]| {
            let value_of =
                |name: &&'static str| Some((*name, read(name).filter(|it| !it.is_empty())?));
            names.iter().find_map(value_of)
        };
        let exceptions = first_set(&["no_proxy", "NO_PROXY"]).map(|(_, list)| list);
        let is_local = is_loopback(url) || url.host() == Some(Host::Ipv4(Ipv4Addr::UNSPECIFIED));
        if is_local || exceptions.is_some_and(|list| is_listed(url, &list)) {
            return Ok(None);
        }
        // A CGI server sets `HTTP_PROXY` from a header, so only the lower case counts.
        let named = match url.scheme() {
            "https" => first_set(&["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"]),
            _ => first_set(&["http_proxy", "all_proxy", "ALL_PROXY"]),
        };
        let Some((variable, address)) = named else {
            return Ok(None);
        };
        match ureq::Proxy::new(&address) {
            Ok(setting)
                if matches!(
                    setting.protocol(),
                    ProxyProtocol::Http | ProxyProtocol::Https
                ) =>
            {
                Ok(Some(Self { variable, setting }))
            }
            Ok(_) => Err(unusable(
                variable,
                "it is a SOCKS proxy, and auic speaks only to HTTP ones",
            )),
            Err(_) => Err(unusable(variable, "its address is no HTTP URL")),
        }
    }

    /// For a request that did not get through it.
    pub(super) fn failure(&self, cause: &str) -> Box<Finding> {
        let (host, port) = (self.setting.host(), self.setting.port());
        unusable(self.variable, &format!("{cause} (at {host}:{port})"))
    }
}

/// It does not repeat the address, which may hold a password.
fn unusable(variable: &str, cause: &str) -> Box<Finding> {
    let message = format!("cannot use the proxy in `{variable}`: {cause}");
    let help = format!("Correct `{variable}`, or add the agent's host to `NO_PROXY`.");
    Box::new(Finding::error(Rule::ServerUnavailable, message).help(help))
}

/// A name in the list also stands for the names below it. An address may be a network, as in `10.0.0.0/8`.
fn is_listed(url: &Url, list: &str) -> bool {
    let host = url
        .host_str()
        .unwrap_or_default()
        .trim_matches(['[', ']', '.']);
    let address = host.parse::<IpAddr>();
    let covers = |entry: &str| {
        let entry = entry
            .trim_start_matches("*.")
            .trim_matches(['[', ']', '.'])
            .to_lowercase();
        match address {
            Ok(address) => {
                entry.parse() == Ok(address)
                    || entry.parse().is_ok_and(|it: IpNet| it.contains(&address))
            }
            Err(_) => host == entry || host.ends_with(&format!(".{entry}")),
        }
    };
    list.split([',', ' '])
        .any(|entry| entry == "*" || covers(entry))
}

impl Resolver for LocalhostResolver {
    fn resolve(
        &self,
        uri: &Uri,
        config: &Config,
        timeout: NextTimeout,
    ) -> Result<ResolvedSocketAddrs, ureq::Error> {
        let url = Url::parse(&uri.to_string()).ok();
        let local = url.filter(|url| url.domain().is_some() && is_loopback(url));
        let Some(port) = local.and_then(|url| url.port_or_known_default()) else {
            return DefaultResolver::default().resolve(uri, config, timeout);
        };
        let mut addresses = self.empty();
        addresses.push(SocketAddr::from((Ipv4Addr::LOCALHOST, port)));
        addresses.push(SocketAddr::from((Ipv6Addr::LOCALHOST, port)));
        Ok(addresses)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The variable whose proxy is taken, "direct", or "error".
    fn route(url: &str, environment: &[(&str, &str)]) -> &'static str {
        let read = |name: &str| {
            let variable = environment.iter().find(|(it, _)| *it == name);
            variable.map(|(_, value)| (*value).to_owned())
        };
        match Proxy::for_url(&url.parse().unwrap(), read) {
            Ok(proxy) => proxy.map_or("direct", |it| it.variable),
            Err(_) => "error",
        }
    }

    #[test]
    fn each_scheme_has_its_own_variable() {
        let https = ("HTTPS_PROXY", "proxy.test:3128");
        let all = ("ALL_PROXY", "http://proxy.test");
        assert_eq!(route("https://a.test", &[all, https]), "HTTPS_PROXY");
        assert_eq!(route("http://a.test", &[all, https]), "ALL_PROXY");
        assert_eq!(
            route("http://a.test", &[https, ("HTTP_PROXY", "p")]),
            "direct"
        );
        assert_eq!(route("https://app.localhost", &[https]), "direct");
        assert_eq!(route("https://a.test", &[("HTTPS_PROXY", "")]), "direct");
        for unusable in ["socks5://proxy.test", "ftp://proxy.test", "a b"] {
            assert_eq!(
                route("https://a.test", &[("HTTPS_PROXY", unusable)]),
                "error"
            );
        }
    }

    #[test]
    fn an_exception_covers_subdomains_and_networks() {
        for (host, list, expected) in [
            ("api.a.test", "b.test, A.test", "direct"),
            ("a.test", ".a.test", "direct"),
            ("a.test", "*", "direct"),
            ("10.1.2.3", "10.0.0.0/8", "direct"),
            ("[fd00::1]", "fd00::1", "direct"),
            ("spa.test", "a.test,", "HTTPS_PROXY"),
            ("11.1.2.3", "10.0.0.0/8,2.3", "HTTPS_PROXY"),
        ] {
            let environment = [("HTTPS_PROXY", "proxy.test"), ("NO_PROXY", list)];
            assert_eq!(
                route(&format!("https://{host}"), &environment),
                expected,
                "{host}"
            );
        }
    }
}
