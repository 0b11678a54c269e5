//! Where things are on github.com, on ghe.com or on an Enterprise Server.

use std::fmt;
use std::str::FromStr;

use url::Url;

use crate::config::is_loopback;

const GITHUB_COM: &str = "https://github.com";

/// The web address of a GitHub, without a final slash.
#[derive(Clone, Debug)]
pub struct Site(String);

impl Site {
    pub fn git_url(&self, full_name: &str) -> String {
        format!("{self}/{full_name}.git")
    }

    pub fn commit_url(&self, full_name: &str, commit: &str) -> String {
        format!("{self}/{full_name}/commit/{commit}")
    }

    pub fn is_loopback(&self) -> bool {
        Url::parse(&self.0).is_ok_and(|url| is_loopback(&url))
    }

    /// Where a browser posts a manifest. With no organization, the App is the user's own.
    pub fn new_app_url(&self, organization: Option<&str>) -> String {
        let owner = organization.map(|name| format!("/organizations/{name}")).unwrap_or_default();
        format!("{self}{owner}/settings/apps/new")
    }

    pub(super) fn rest_base(&self) -> String {
        self.api("/api/v3")
    }

    /// The address that `/graphql` is under.
    pub(super) fn graphql_base(&self) -> String {
        self.api("/api")
    }

    fn api(&self, enterprise_path: &str) -> String {
        match self.0.strip_prefix("https://") {
            Some(host) if has_api_host(host) => format!("https://api.{host}"),
            _ => format!("{self}{enterprise_path}"),
        }
    }
}

/// GitHub's own clouds do. An Enterprise Server has its API under a path.
fn has_api_host(host: &str) -> bool {
    host == "github.com" || host.ends_with(".ghe.com")
}

impl Default for Site {
    fn default() -> Self {
        Self(GITHUB_COM.to_owned())
    }
}

impl FromStr for Site {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let url = Url::parse(text).map_err(|error| format!("{error}; write it like {GITHUB_COM}"))?;
        if url.scheme() != "https" && !(url.scheme() == "http" && is_loopback(&url)) {
            return Err("tokens would travel unencrypted; use https://".to_owned());
        }
        let origin = url.origin().ascii_serialization();
        if url.as_str().trim_end_matches('/') != origin {
            return Err(format!("give the web address alone, like {origin}"));
        }
        if let Some(host) = origin.strip_prefix("https://api.").filter(|host| has_api_host(host)) {
            return Err(format!("that is the API's address; give the web address, https://{host}"));
        }
        Ok(Self(origin))
    }
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_github_com_and_ghe_com_have_an_api_host_of_their_own() {
        let public: Site = "https://GitHub.com/".parse().unwrap();
        assert_eq!(public.rest_base(), "https://api.github.com");
        assert_eq!(public.graphql_base(), "https://api.github.com");

        let resident: Site = "https://Acme.ghe.com".parse().unwrap();
        assert_eq!(resident.rest_base(), "https://api.acme.ghe.com");
        assert_eq!(resident.graphql_base(), "https://api.acme.ghe.com");
        for alike in ["https://acmeghe.com", "https://acme.ghe.com.example"] {
            assert_eq!(alike.parse::<Site>().unwrap().rest_base(), format!("{alike}/api/v3"));
        }

        let enterprise: Site = "https://git.example.com:8443".parse().unwrap();
        assert_eq!(enterprise.rest_base(), "https://git.example.com:8443/api/v3");
        assert_eq!(enterprise.graphql_base(), "https://git.example.com:8443/api");
    }

    #[test]
    fn an_api_host_is_refused_with_the_address_to_use() {
        for host in ["github.com", "acme.ghe.com"] {
            let refusal = format!("https://api.{host}").parse::<Site>().unwrap_err();
            assert!(refusal.ends_with(&format!("https://{host}")), "{refusal}");
        }
    }

    #[test]
    fn plain_http_is_for_loopback_and_paths_are_refused() {
        for good in ["http://127.0.0.1:1", "http://localhost", "http://[::1]:1"] {
            assert!(good.parse::<Site>().is_ok(), "{good}");
        }
        for bad in ["http://git.example.com", "github.com", "https://git.example.com/api/v3"] {
            assert!(bad.parse::<Site>().is_err(), "{bad}");
        }
    }
}
