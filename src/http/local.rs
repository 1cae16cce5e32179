//! Who may ask. A fixture can be a private recording, and any site that its owner visits can send
//! requests to this machine, or point a name of its own at it.

use url::{Host, Url};

pub(crate) fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// For the value of a `Host` header.
pub(super) fn is_local_host(host: &str) -> bool {
    !host.contains(['/', '\\', '@', '?', '#']) && is_local_origin(&format!("http://{host}"))
}

/// For the value of an `Origin` header.
pub(super) fn is_local_origin(origin: &str) -> bool {
    let Ok(url) = Url::parse(origin) else {
        return false;
    };
    is_loopback(&url) && matches!(url.scheme(), "http" | "https")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_name_of_this_machine_is_local() {
        for host in [
            "localhost",
            "LocalHost:80",
            "app.localhost:3000",
            "127.0.0.1:1",
            "[::1]:1",
        ] {
            assert!(is_local_host(host), "{host}");
        }
        for host in [
            "",
            "localhost.example",
            "mylocalhost",
            "127.0.0.1.example",
            "a@localhost",
        ] {
            assert!(!is_local_host(host), "{host}");
        }
        assert!(is_local_origin("https://localhost:5173"));
        assert!(!is_local_origin("null"));
        assert!(!is_local_origin("ftp://localhost"));
    }
}
