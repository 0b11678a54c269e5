//! Requests of the App itself, before it acts for any installation.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex};

use anyhow::Context;
use http::{Method, StatusCode};
use jiff::Timestamp;
use octocrab::Octocrab;
use serde::Deserialize;
use tokio::sync::OnceCell;

use super::api::Api;
use super::{Client, Error, PrivateKey, Site, connect};
use crate::model::{InstallationId, Owner, Problem};

pub struct GitHub {
    site: Site,
    app: Api,
    graphql: Octocrab,
    bot_login: OnceCell<String>,
    /// A client caches its token, so each installation keeps one.
    clients: Mutex<HashMap<InstallationId, Arc<Client>>>,
}

/// What the App asks for, or what an installation has granted.
#[derive(Deserialize)]
pub struct Grants {
    #[serde(default)]
    pub permissions: BTreeMap<String, String>,
    #[serde(default)]
    pub events: Vec<String>,
}

#[derive(Deserialize)]
pub struct App {
    pub slug: String,
    pub created_at: Timestamp,
    #[serde(flatten)]
    pub access: Grants,
}

#[derive(Deserialize)]
pub struct Installation {
    pub id: InstallationId,
    pub suspended_at: Option<Timestamp>,
    account: Option<AccountId>,
    #[serde(default)]
    target_type: String,
    #[serde(flatten)]
    pub access: Grants,
}

#[derive(Deserialize)]
struct AccountId {
    id: u64,
}

impl Installation {
    pub fn owner(&self) -> Option<Owner> {
        Some(Owner { id: self.account.as_ref()?.id, is_enterprise: self.target_type == "Enterprise" })
    }
}

/// One attempt to send a webhook.
#[derive(Deserialize)]
pub struct Delivery {
    pub id: u64,
    /// The same for every attempt at one event.
    pub guid: String,
    pub delivered_at: Timestamp,
    /// 0 if there was no answer.
    pub status_code: u16,
}

impl Delivery {
    pub fn has_arrived(&self) -> bool {
        (200..300).contains(&self.status_code)
    }
}

impl GitHub {
    pub fn new(site: Site, app_id: u64, key: PrivateKey) -> anyhow::Result<Self> {
        Ok(Self {
            app: Api::new(connect(site.rest_base(), Some((app_id, key)))?),
            graphql: connect(site.graphql_base(), None)?,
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

    pub async fn app(&self) -> Result<App, Error> {
        self.app.get("/app").await
    }

    /// The author of the App's comments.
    pub async fn bot_login(&self) -> Result<&str, Error> {
        let login = async { Ok::<_, Error>(format!("{}[bot]", self.app().await?.slug)) };
        Ok(self.bot_login.get_or_try_init(|| login).await?)
    }

    /// GitHub's clock. It dates its refusals too, so this needs no credentials.
    pub async fn time(&self) -> Result<Timestamp, Error> {
        let answer = self.graphql._get(format!("{}/meta", self.site.rest_base())).await?;
        let date = answer.headers().get(http::header::DATE).and_then(|date| date.to_str().ok());
        let time = date.and_then(|date| jiff::fmt::rfc2822::parse(date).ok());
        time.map(|time| time.timestamp()).ok_or_else(|| Error::Unexpected("it has no date".to_owned()))
    }

    pub async fn installations(&self) -> Result<Vec<Installation>, Error> {
        self.app.list("/app/installations").await
    }

    /// Whether GitHub now refuses the installation any token, as when it is suspended or gone.
    pub async fn is_shut_out(&self, installation: InstallationId) -> bool {
        let Ok(client) = self.fresh_client(installation) else { return false };
        client
            .token()
            .await
            .is_err_and(|error| error.is(StatusCode::FORBIDDEN) || error.is(StatusCode::NOT_FOUND))
    }

    pub async fn webhook_url(&self) -> Result<Option<String>, Error> {
        #[derive(Deserialize)]
        struct Hook {
            url: Option<String>,
        }
        Ok(self.app.get::<Hook>("/app/hook/config").await?.url)
    }

    /// Newest first.
    pub async fn deliveries(&self, since: Timestamp) -> Result<Vec<Delivery>, Error> {
        let is_recent = |delivery: &Delivery| delivery.delivered_at >= since;
        self.app.pages("/app/hook/deliveries", "", |page| page, is_recent).await
    }

    pub async fn redeliver(&self, delivery: u64) -> Result<(), Error> {
        self.app
            .write(Method::POST, &format!("/app/hook/deliveries/{delivery}/attempts"), None)
            .await
            .map(drop)
    }

    pub fn client(&self, installation: InstallationId) -> Result<Arc<Client>, Error> {
        let mut clients = self.clients.lock().expect("no panic while it is held");
        if let Some(client) = clients.get(&installation) {
            return Ok(Arc::clone(client));
        }
        let client = Arc::new(self.fresh_client(installation)?);
        clients.insert(installation, Arc::clone(&client));
        Ok(client)
    }

    /// Drops the installation's token, which may be revoked or lack new permissions.
    pub fn forget_token(&self, installation: InstallationId) {
        self.clients.lock().expect("no panic while it is held").remove(&installation);
    }

    fn fresh_client(&self, installation: InstallationId) -> Result<Client, Error> {
        Ok(Client::new(self.app.octocrab.installation(installation.0.into())?, self.graphql.clone()))
    }
}
