//! Why a request gets no page.

use axum::response::{Html, IntoResponse, Response};
use http::StatusCode;
use serde_json::json;

use crate::github;
use crate::render::html;

#[derive(Clone)]
pub enum Refusal {
    SignedOut,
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
    /// `asked` is the path that was asked for, or nothing for a form.
    pub fn page(&self, root: &str, asked: &str) -> Response {
        let damage;
        let (status, title, text) = match self {
            Self::SignedOut => {
                (if asked == "/" { StatusCode::OK } else { StatusCode::UNAUTHORIZED }, "Sign in", "")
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
        let page = if matches!(self, Self::SignedOut) { "sign_in.html" } else { "notice.html" };
        let next = String::from_iter(url::form_urlencoded::byte_serialize(asked.as_bytes()));
        let values = json!({ "root": root, "title": title, "text": text, "next": next });
        (status, Html(html::render(page, &values).unwrap_or_else(|_| title.to_owned()))).into_response()
    }
}
