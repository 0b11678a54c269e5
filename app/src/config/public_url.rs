//! The server's own address.

use std::fmt;
use std::str::FromStr;

use url::{Host, Url};

/// The address at which GitHub and browsers reach the server. It displays without a final slash.
#[derive(Clone)]
pub struct PublicUrl(Url);

impl PublicUrl {
    pub fn is_https(&self) -> bool {
        self.0.scheme() == "https"
    }

    /// What a proxy puts before each of the server's paths; mostly nothing.
    pub fn prefix(&self) -> &str {
        self.0.path().trim_end_matches('/')
    }

    pub fn is_loopback(&self) -> bool {
        is_loopback(&self.0)
    }

    /// Whether it is `0.0.0.0` or `[::]`, on which a server listens, but which lead nowhere.
    pub fn is_unspecified(&self) -> bool {
        match self.0.host() {
            Some(Host::Ipv4(address)) => address.is_unspecified(),
            Some(Host::Ipv6(address)) => address.is_unspecified(),
            _ => false,
        }
    }

    /// As a browser sends it in the header `Origin`.
    pub fn origin(&self) -> String {
        self.0.origin().ascii_serialization()
    }

    /// Whether the value of a `Host` header names it.
    pub fn has_host(&self, host: &str) -> bool {
        Url::parse(&format!("{}://{host}", self.0.scheme())).is_ok_and(|url| url.origin() == self.0.origin())
    }
}

impl FromStr for PublicUrl {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let url =
            Url::parse(text.trim().trim_end_matches('/').trim_end_matches("/webhook")).ok().filter(|url| {
                matches!(url.scheme(), "https" | "http")
                    && url.query().is_none()
                    && url.fragment().is_none()
                    && url.username().is_empty()
            });
        url.map(Self).ok_or("write it like https://precfix.example.com")
    }
}

impl fmt::Display for PublicUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.as_str().trim_end_matches('/'))
    }
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}
