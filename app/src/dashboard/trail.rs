//! What is learned about a request on its way in, for the page that may have to refuse it.

use std::sync::{Arc, OnceLock};

use axum::extract::Request;
use http::HeaderMap;
use http::request::Parts;

#[derive(Default)]
pub struct Trail {
    /// The path and query that were asked for. None for a form.
    pub asked: Option<String>,
    pub headers: HeaderMap,
    /// The installation's address and its owner's name, once the reader is admitted to it.
    pub admitted: OnceLock<(String, String)>,
    /// The path of the draft that the request carried.
    pub draft: OnceLock<String>,
}

impl Trail {
    pub fn begin(request: &mut Request) -> Arc<Self> {
        let asked = request.uri().path_and_query().filter(|_| request.method().is_safe());
        let (asked, headers) = (asked.map(ToString::to_string), request.headers().clone());
        let trail = Arc::new(Self { asked, headers, ..Self::default() });
        request.extensions_mut().insert(Arc::clone(&trail));
        trail
    }

    pub fn of(request: &Parts) -> Arc<Self> {
        request.extensions.get::<Arc<Self>>().cloned().unwrap_or_default()
    }

    /// The host name and port that the browser used, as far as a proxy passes them on.
    pub fn host(&self) -> Option<&str> {
        self.headers.get("x-forwarded-host").or(self.headers.get(http::header::HOST))?.to_str().ok()
    }
}
