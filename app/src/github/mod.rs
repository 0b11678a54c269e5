//! GitHub's API, in the few shapes that Precfix needs. The only user of octocrab.
//!
//! Nothing here retries: a request that failed may have taken effect, so only a job can know
//! whether to send it again.

mod client;
mod diff;
mod error;
mod key;
mod model;
mod reactions;
mod site;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Context;
use http::StatusCode;
use octocrab::Octocrab;
use octocrab::service::middleware::retry::RetryConfig;
use serde::Deserialize;
use tokio::sync::OnceCell;

pub use client::Client;
pub use diff::Diff;
pub use error::Error;
pub use key::PrivateKey;
pub use model::{InstallationId, NewComment, PostedComment, Repository, RepositoryId};
pub use reactions::{NODES_PER_QUERY, Thumbs};
pub use site::Site;

use crate::problem::Problem;

/// GitHub itself gives up on a request after ten seconds.
const TIMEOUT: Option<Duration> = Some(Duration::from_secs(30));

/// The App, before it acts for any installation.
pub struct GitHub {
    site: Site,
    app: Octocrab,
    graphql: Octocrab,
    bot_login: OnceCell<String>,
    /// A client caches its token, so each installation keeps one.
    clients: Mutex<HashMap<InstallationId, Arc<Client>>>,
}

impl GitHub {
    pub fn new(site: Site, app_id: u64, key: PrivateKey) -> anyhow::Result<Self> {
        let builder = |base: String| {
            Octocrab::builder()
                .add_retry_config(RetryConfig::None)
                .set_connect_timeout(TIMEOUT)
                .set_read_timeout(TIMEOUT)
                .set_write_timeout(TIMEOUT)
                .base_uri(base)
        };
        let no_tls = || Problem::new("cannot set up HTTPS", "install the system's CA certificates");
        Ok(Self {
            app: builder(site.rest_base())?.app(app_id.into(), key.0).build().with_context(no_tls)?,
            graphql: builder(site.graphql_base())?.build().with_context(no_tls)?,
            site,
            bot_login: OnceCell::new(),
            clients: Mutex::default(),
        })
    }

    pub fn site(&self) -> &Site {
        &self.site
    }

    /// Fails if GitHub refuses the App. An outage only warns: deliveries can be stored meanwhile.
    pub async fn check_credentials(&self) -> anyhow::Result<()> {
        match self.bot_login().await {
            Ok(login) => tracing::info!("signed in to {} as {login}", self.site),
            Err(error) if error.is(StatusCode::UNAUTHORIZED) || error.is(StatusCode::NOT_FOUND) => {
                return Err(error).context(Problem::new(
                    format!("{} does not accept this App ID with this private key", self.site),
                    "check that PRECFIX_APP_ID and PRECFIX_PRIVATE_KEY_FILE belong to one App \
                     at PRECFIX_GITHUB_URL, and that this machine's clock is right",
                ));
            }
            Err(error) => tracing::warn!("cannot reach {} yet: {error}", self.site),
        }
        Ok(())
    }

    /// The author of the App's comments.
    pub async fn bot_login(&self) -> Result<&str, Error> {
        #[derive(Deserialize)]
        struct App {
            slug: String,
        }
        let login = self.bot_login.get_or_try_init(async || {
            let app: App = self.app.get("/app", None::<&()>).await?;
            Ok::<_, Error>(format!("{}[bot]", app.slug))
        });
        Ok(login.await?)
    }

    pub fn client(&self, installation: InstallationId) -> Result<Arc<Client>, Error> {
        let mut clients = self.clients.lock().expect("no panic while it is held");
        if let Some(client) = clients.get(&installation) {
            return Ok(Arc::clone(client));
        }
        let rest = self.app.installation(installation.0.into())?;
        let client = Arc::new(Client::new(rest, self.graphql.clone()));
        clients.insert(installation, Arc::clone(&client));
        Ok(client)
    }
}
