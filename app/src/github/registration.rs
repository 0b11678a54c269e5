//! The last step of the manifest flow, in which GitHub hands over a new App's credentials.

use http::Method;
use serde::Deserialize;

use super::api::Api;
use super::{Site, connect};

#[derive(Deserialize)]
pub struct Registration {
    pub id: u64,
    /// The App's public page.
    pub html_url: String,
    pub pem: String,
    pub webhook_secret: Option<String>,
    pub client_id: String,
    pub client_secret: String,
}

/// `code` is what GitHub sent the browser back with. It works once.
pub async fn register(site: &Site, code: &str) -> anyhow::Result<Registration> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_');
    anyhow::ensure!(!code.is_empty() && code.chars().all(is_plain), "that is not a code from GitHub");
    let api = Api::new(connect(site.rest_base(), None)?);
    Ok(api.write(Method::POST, &format!("/app-manifests/{code}/conversions"), None).await?.json()?)
}
