//! Signing a person in, and requests on their behalf.

use std::time::Duration;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use octocrab::Octocrab;
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use sha2::{Digest, Sha256};
use url::form_urlencoded::Serializer;

use super::api::Api;
use super::error::IfFound;
use super::{Error, Site, connect, http_client};
use crate::model::{InstallationId, RepositoryId};

/// How long a page waits for one answer. GitHub itself gives up on a request after this long.
pub const PAGE_PATIENCE: Duration = Duration::from_secs(10);

/// The App as an OAuth client.
pub struct OAuth {
    site: Site,
    client_id: String,
    client_secret: SecretString,
    redirect_uri: String,
    http: reqwest::Client,
    /// Without credentials.
    rest: Octocrab,
}

impl OAuth {
    pub fn new(
        site: Site,
        client_id: String,
        client_secret: SecretString,
        redirect_uri: String,
    ) -> anyhow::Result<Self> {
        let (http, rest) = (http_client()?, connect(site.rest_base(), None)?);
        Ok(Self { site, client_id, client_secret, redirect_uri, http, rest })
    }

    /// Where to send a browser. Only who knows `verifier` can use the code that it comes back with.
    pub fn authorize_url(&self, state: &str, verifier: &str) -> String {
        let query = Serializer::new(String::new())
            .extend_pairs([
                ("client_id", self.client_id.as_str()),
                ("redirect_uri", &self.redirect_uri),
                ("state", state),
            ])
            .append_pair("code_challenge", &BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(verifier)))
            .append_pair("code_challenge_method", "S256")
            .finish();
        format!("{}/login/oauth/authorize?{query}", self.site)
    }

    pub async fn sign_in(&self, code: &str, verifier: &str) -> Result<Visitor, Error> {
        /// A refusal comes with the status 200.
        #[derive(Deserialize)]
        struct Grant {
            access_token: Option<String>,
            #[serde(default)]
            error: String,
        }
        let form = Serializer::new(String::new())
            .extend_pairs([
                ("client_id", self.client_id.as_str()),
                ("client_secret", self.client_secret.expose_secret()),
            ])
            .extend_pairs([("code", code), ("code_verifier", verifier), ("redirect_uri", &self.redirect_uri)])
            .finish();
        let request = (self.http.post(format!("{}/login/oauth/access_token", self.site)))
            .timeout(PAGE_PATIENCE)
            .header("accept", "application/json")
            .header("content-type", "application/x-www-form-urlencoded");
        let answer = async { request.body(form).send().await?.error_for_status()?.text().await };
        let grant: Grant =
            serde_json::from_str(&answer.await.map_err(|error| Error::Unreachable(error.to_string()))?)?;
        let token = grant.access_token.ok_or(Error::Unexpected(grant.error))?;
        let api = Api::new(self.rest.user_access_token(token)?).with_patience(PAGE_PATIENCE);
        Ok(Visitor { account: api.get("/user").await?, api })
    }
}

#[derive(Clone, Deserialize)]
pub struct Account {
    #[serde(alias = "databaseId")]
    pub id: u64,
    pub login: String,
}

/// A person who has signed in. Their token is kept here, in memory, and nowhere else.
pub struct Visitor {
    pub account: Account,
    api: Api,
}

/// A repository that a person can read.
#[derive(Clone, Copy)]
pub struct Permit {
    pub repository: RepositoryId,
    pub can_write: bool,
}

impl Visitor {
    /// The App's installations that they can see any part of, each with its owner's name.
    pub async fn installations(&self) -> Result<Vec<(InstallationId, String)>, Error> {
        #[derive(Deserialize)]
        struct Page {
            installations: Vec<Listed>,
        }
        #[derive(Deserialize)]
        struct Listed {
            id: InstallationId,
            #[serde(default)]
            account: serde_json::Value,
        }
        let listed =
            self.api.pages("/user/installations", "", |page: Page| page.installations, |_| true).await?;
        // An enterprise has a slug and no login.
        let name = |account: &serde_json::Value| {
            account["login"].as_str().or(account["slug"].as_str()).unwrap_or_default().to_owned()
        };
        Ok(listed.iter().map(|each| (each.id, name(&each.account))).collect())
    }

    /// Seeing an installation does not mean seeing all its repositories.
    pub async fn permits(&self, installation: InstallationId) -> Result<Vec<Permit>, Error> {
        #[derive(Deserialize)]
        struct Page {
            repositories: Vec<Listed>,
        }
        #[derive(Deserialize)]
        struct Listed {
            id: RepositoryId,
            #[serde(default)]
            permissions: Permissions,
        }
        #[derive(Default, Deserialize)]
        struct Permissions {
            push: bool,
        }
        let path = format!("/user/installations/{installation}/repositories");
        let listed = self.api.pages(&path, "", |page: Page| page.repositories, |_| true).await.if_found()?;
        Ok(listed
            .iter()
            .flatten()
            .map(|each| Permit { repository: each.id, can_write: each.permissions.push })
            .collect())
    }
}
