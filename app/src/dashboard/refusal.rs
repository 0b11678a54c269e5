//! Why a request gets no page.

use axum::response::{Html, IntoResponse, Response};
use http::StatusCode;
use serde_json::json;

use super::Dashboard;
use super::trail::Trail;
use crate::github;
use crate::render::html;

#[derive(Clone)]
pub enum Refusal {
    SignedOut,
    /// GitHub sent back a browser that does not have the cookie of that sign-in.
    StraySignIn,
    /// Also for what exists and is hidden, so that asking tells nothing.
    NotFound,
    Forbidden(String),
    Invalid(String),
    Unavailable(&'static str),
    /// The names of the files that a page could not do without.
    Damaged(Vec<&'static str>),
    Failed,
}

pub type Answer<T = Response> = Result<T, Refusal>;

impl From<github::Error> for Refusal {
    fn from(error: github::Error) -> Self {
        // The token has expired, or the person has revoked it.
        if error.is(StatusCode::UNAUTHORIZED) {
            return Self::SignedOut;
        }
        tracing::warn!("cannot check a visitor's access: {error}");
        Self::Unavailable("GitHub did not say what you may see, so nothing is shown. Try again in a minute.")
    }
}

/// The cause may name what the reader must not see, so only the log gets it.
impl From<anyhow::Error> for Refusal {
    fn from(error: anyhow::Error) -> Self {
        tracing::error!("a page of the dashboard failed: {error:#}");
        Self::Failed
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        axum::Extension(self).into_response()
    }
}

impl Refusal {
    pub(super) fn page(&self, dashboard: &Dashboard, trail: &Trail) -> Response {
        let (asked, url) = (trail.asked.as_deref().unwrap_or_default(), dashboard.url.as_ref());
        let (damage, stray);
        let (status, title, text) = match self {
            Self::SignedOut => {
                (if asked == "/" { StatusCode::OK } else { StatusCode::UNAUTHORIZED }, "Sign in", "")
            }
            Self::StraySignIn => {
                stray = format!(
                    "This browser did not begin that sign-in at {}, or took over ten minutes. Sign-in works only at that address, even if the server has other names.",
                    url.map(ToString::to_string).unwrap_or_default()
                );
                (StatusCode::FORBIDDEN, "Not signed in", stray.as_str())
            }
            Self::NotFound => (
                StatusCode::NOT_FOUND,
                "Nothing here",
                "There is no such page, or it is about repositories that GitHub does not let you see.",
            ),
            Self::Forbidden(text) => (StatusCode::FORBIDDEN, "Not allowed", text.as_str()),
            Self::Invalid(text) => (StatusCode::BAD_REQUEST, "That did not work", text.as_str()),
            Self::Unavailable(text) => (StatusCode::SERVICE_UNAVAILABLE, "Not available", *text),
            Self::Damaged(names) => {
                damage = format!(
                    "The server cannot read this installation's {}, so reviews have stopped. Its operator must mend that, or restore it from a backup; `precfix doctor` gives the cause.",
                    names.join(" and ")
                );
                (StatusCode::INTERNAL_SERVER_ERROR, "A file is damaged", damage.as_str())
            }
            Self::Failed => {
                (StatusCode::INTERNAL_SERVER_ERROR, "Something went wrong", "The server's log has the cause.")
            }
        };
        let is_signed_out = matches!(self, Self::SignedOut);
        let page = if is_signed_out { "sign_in.html" } else { "notice.html" };
        let session = dashboard.session(&trail.headers).filter(|_| !is_signed_out);
        let (base, account) = trail.admitted.get().cloned().unzip();
        // After signing in, a person is brought back to their draft, or to the page that they asked for.
        let next = trail.draft.get().map_or(asked, String::as_str);
        let elsewhere = url.filter(|url| trail.host().is_some_and(|host| !url.has_host(host)));
        let values = json!({
            "root": dashboard.prefix, "title": title, "text": text, "base": base, "account": account,
            "login": session.as_ref().map(|session| &session.visitor.account.login),
            "csrf": session.as_ref().map(|session| &session.csrf),
            "next": String::from_iter(url::form_urlencoded::byte_serialize(next.as_bytes())),
            "draft": trail.draft.get(), "was_a_form": trail.asked.is_none(), "path": next,
            "is_stray": matches!(self, Self::StraySignIn), "elsewhere": elsewhere.map(ToString::to_string),
        });
        (status, Html(html::render(page, &values).unwrap_or_else(|_| title.to_owned()))).into_response()
    }
}
