//! GitHub's API, in the few shapes that Precfix needs. The only user of octocrab.
//!
//! No write is retried here: one that failed may have taken effect, so only a job can know
//! whether to send it again.

mod api;
mod app;
mod client;
mod diff;
mod error;
mod key;
pub mod manifest;
mod objects;
mod reactions;
mod registration;
mod site;
mod thread;
mod visitor;

use std::time::Duration;

use anyhow::Context;
use octocrab::Octocrab;
use octocrab::service::middleware::retry::RetryConfig;

pub use app::{Delivery, GitHub, Grants};
pub use client::{Client, Content};
pub use diff::Diff;
pub use error::Error;
pub use key::PrivateKey;
pub use objects::{NewComment, PostedComment, Pull, Remark};
pub use reactions::{NODES_PER_QUERY, Thumbs};
pub use registration::register;
pub use site::Site;
pub use thread::Thread;
pub use visitor::{Account, OAuth, PAGE_PATIENCE, Permit, Visitor};

use crate::model::Problem;

/// GitHub itself gives up on a request after ten seconds.
const TIMEOUT: Duration = Duration::from_secs(30);

/// It obeys the proxy variables, and trusts the system's certificates or `SSL_CERT_FILE`.
pub fn http_client() -> anyhow::Result<reqwest::Client> {
    // Following the redirect of a renamed repository would turn a POST into a GET that succeeds.
    let builder = reqwest::Client::builder().timeout(TIMEOUT).redirect(reqwest::redirect::Policy::none());
    builder.build().context(Problem::new(
        "cannot set up HTTPS",
        "install the system's CA certificates, or name a PEM file in SSL_CERT_FILE",
    ))
}

fn connect(base: String, app: Option<(u64, PrivateKey)>) -> anyhow::Result<Octocrab> {
    let mut builder = Octocrab::builder().add_retry_config(RetryConfig::None).base_uri(base)?;
    if let Some((id, key)) = app {
        builder = builder.app(id.into(), key.0);
    }
    Ok(builder.build_with_reqwest(http_client()?)?)
}
