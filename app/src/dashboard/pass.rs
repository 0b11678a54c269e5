//! Keeps the other users of a machine out of `precfix browse`: all of them can reach loopback, but
//! only one sees the address that it prints.

use std::net::SocketAddr;

use axum::extract::Request;
use axum::response::{IntoResponse, Redirect, Response};
use cookie::{Cookie, SameSite};
use http::HeaderMap;
use http::header::{COOKIE, SET_COOKIE};

use super::refusal::Refusal;
use crate::config;
use crate::model::secret;

pub struct Pass {
    address: SocketAddr,
    token: String,
}

impl Pass {
    pub fn new(address: SocketAddr) -> Self {
        Self { address, token: secret::random() }
    }

    /// The address that lets a browser in.
    pub fn url(&self) -> String {
        format!("http://{}/?token={}", self.address, self.token)
    }

    /// The answer to a request that is not to reach its page.
    pub(super) fn intercept(&self, request: &Request) -> Option<Response> {
        let refuse = |text: &str| Some(Refusal::Forbidden(text.to_owned()).into_response());
        if !is_addressed_to_loopback(request.headers()) {
            return refuse("These pages open only at a loopback address, such as 127.0.0.1.");
        }
        let mut query = url::form_urlencoded::parse(request.uri().query().unwrap_or_default().as_bytes());
        if query.any(|(name, value)| name == "token" && secret::is_same(&value, &self.token)) {
            let cookie = Cookie::build((self.cookie_name(), &self.token))
                .path("/")
                .http_only(true)
                .same_site(SameSite::Lax);
            // The redirect takes the token out of the address bar.
            return Some(([(SET_COOKIE, cookie.to_string())], Redirect::to("/")).into_response());
        }
        if self.is_in_cookies(request.headers()) {
            return None;
        }
        refuse("Open the address that precfix browse printed, with its token. Each run prints a new one.")
    }

    /// A browser shares a host's cookies between its ports, and two runs must not sign each other out.
    fn cookie_name(&self) -> String {
        format!("precfix-browse-{}", self.address.port())
    }

    fn is_in_cookies(&self, headers: &HeaderMap) -> bool {
        let lines = headers.get_all(COOKIE).iter().map(|line| String::from_utf8_lossy(line.as_bytes()));
        let (mut cookies, name) = (lines.flat_map(Cookie::split_parse).flatten(), self.cookie_name());
        cookies.any(|cookie| cookie.name() == name && secret::is_same(cookie.value(), &self.token))
    }
}

/// A page elsewhere can make its own host name resolve to loopback, and would then count as this site.
fn is_addressed_to_loopback(headers: &HeaderMap) -> bool {
    let host = headers.get(http::header::HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
    url::Url::parse(&format!("http://{host}")).is_ok_and(|url| config::is_loopback(&url))
}
