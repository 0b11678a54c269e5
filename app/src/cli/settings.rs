//! The settings of `precfix serve`. Each is a flag and an environment variable, and overrides what
//! set-up has saved.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, bail};
use etcetera::BaseStrategy;
use secrecy::SecretString;

use crate::config::PublicUrl;
use crate::github::{PrivateKey, Site};
use crate::model::Problem;
use crate::store::DataFolder;

/// Where the server keeps its data.
#[derive(clap::Args)]
pub struct Location {
    /// The server's folder for credentials, store, mirrors and templates [default: precfix in the user's data folder]
    #[arg(long, env = "PRECFIX_DATA_DIR", value_name = "DIR")]
    data_dir: Option<PathBuf>,
}

impl Location {
    pub fn folder(&self) -> anyhow::Result<DataFolder> {
        let path = match &self.data_dir {
            Some(path) => path.clone(),
            None => etcetera::choose_base_strategy()
                .context(Problem::new("this user has no data folder", "set PRECFIX_DATA_DIR"))?
                .data_dir()
                .join("precfix"),
        };
        Ok(DataFolder::new(path))
    }

    /// For commands that would find nothing in a mistyped folder, and say that all is well.
    pub fn existing_folder(&self) -> anyhow::Result<DataFolder> {
        let folder = self.folder()?;
        std::fs::read_dir(folder.path()).context(Problem::new(
            format!("cannot read a server's data in {}", folder.path().display()),
            "run this as the server's user, with its PRECFIX_DATA_DIR",
        ))?;
        Ok(folder)
    }
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum LogFormat {
    #[default]
    Text,
    Json,
}

#[derive(clap::Args)]
pub struct Settings {
    /// Address to listen on
    #[arg(long, env = "PRECFIX_LISTEN", value_name = "ADDRESS", default_value = "127.0.0.1:8080")]
    pub listen: SocketAddr,

    #[command(flatten)]
    pub location: Location,

    /// Where GitHub and browsers reach this server
    #[arg(long, env = "PRECFIX_PUBLIC_URL", value_name = "URL")]
    pub public_url: Option<PublicUrl>,

    /// GitHub's web address, for a subdomain of ghe.com or an Enterprise Server [default: https://github.com]
    #[arg(long, env = "PRECFIX_GITHUB_URL", value_name = "URL")]
    pub github_url: Option<Site>,

    /// The App ID on the App's settings page, if set-up has not saved it
    #[arg(long, env = "PRECFIX_APP_ID", value_name = "ID")]
    app_id: Option<u64>,

    /// The .pem file that GitHub generated for the App, likewise
    #[arg(long, env = "PRECFIX_PRIVATE_KEY_FILE", value_name = "FILE")]
    private_key_file: Option<PathBuf>,

    /// The App's webhook secret, likewise; prefer the variable, since other users can see flags
    #[arg(long, env = "PRECFIX_WEBHOOK_SECRET", value_name = "SECRET", hide_env_values = true)]
    webhook_secret: Option<String>,

    /// The App's client ID, likewise; the dashboard signs people in with it
    #[arg(long, env = "PRECFIX_CLIENT_ID", value_name = "ID")]
    client_id: Option<String>,

    /// A client secret of the App, likewise; prefer the variable
    #[arg(long, env = "PRECFIX_CLIENT_SECRET", value_name = "SECRET", hide_env_values = true)]
    client_secret: Option<String>,

    /// Shortest interval between reads of reactions
    #[arg(long, env = "PRECFIX_POLL_SECONDS", value_name = "SECONDS", default_value_t = 300)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    poll_seconds: u32,

    /// How to write the log
    #[arg(long, env = "PRECFIX_LOG_FORMAT", value_enum, default_value_t)]
    pub log_format: LogFormat,
}

/// Who the App is, and on which GitHub.
pub struct Credentials {
    pub site: Site,
    pub app_id: u64,
    pub private_key: PrivateKey,
    pub webhook_secret: SecretString,
    pub public_url: Option<PublicUrl>,
    /// The client ID and secret. Without them nobody can sign in.
    pub client: Option<(String, SecretString)>,
}

impl Settings {
    pub fn poll_interval(&self) -> Duration {
        Duration::from_secs(self.poll_seconds.into())
    }

    /// None if there are none at all, so that set-up is due.
    pub fn credentials(&self, data: &DataFolder) -> anyhow::Result<Option<Credentials>> {
        let saved = data.credentials()?;
        let saved = saved.as_ref();
        let app_id = self.app_id.or(saved.map(|saved| saved.app_id));
        // Anyone could sign a delivery with an empty secret.
        let mut secrets = self.webhook_secret.iter().chain(saved.map(|saved| &saved.webhook_secret));
        let secret = secrets.find(|secret| !secret.is_empty());
        let key = match (&self.private_key_file, saved) {
            (Some(file), _) => Some(PrivateKey::read(file)?),
            (None, Some(saved)) => {
                Some(PrivateKey::parse(saved.private_key.as_bytes(), &data.credentials_path())?)
            }
            (None, None) => None,
        };
        let missing = [
            app_id.is_none().then_some("PRECFIX_APP_ID"),
            key.is_none().then_some("PRECFIX_PRIVATE_KEY_FILE"),
            secret.is_none().then_some("PRECFIX_WEBHOOK_SECRET"),
        ];
        let (app_id, private_key, secret) = match (app_id, key, secret) {
            (Some(app_id), Some(key), Some(secret)) => (app_id, key, secret),
            (None, None, None) => return Ok(None),
            _ => bail!(Problem::new(
                format!(
                    "the App's credentials are incomplete: {} not set",
                    Vec::from_iter(missing.into_iter().flatten()).join(", ")
                ),
                "take them from the App's settings page as docs/app.md describes, or set none and let set-up register an App",
            )),
        };
        let site = match (&self.github_url, saved) {
            (None, Some(saved)) => {
                saved.github_url.parse().map_err(anyhow::Error::msg).context("the saved GitHub address")?
            }
            (given, _) => given.clone().unwrap_or_default(),
        };
        let public_url = self.public_url.clone().or_else(|| saved?.public_url.parse().ok());
        let stated = |given: &Option<String>, saved: Option<&String>| {
            given.iter().chain(saved).find(|text| !text.is_empty()).cloned()
        };
        let client_id = stated(&self.client_id, saved.map(|saved| &saved.client_id));
        let client_secret = stated(&self.client_secret, saved.map(|saved| &saved.client_secret));
        Ok(Some(Credentials {
            client: client_id.zip(client_secret.map(Into::into)),
            site,
            app_id,
            private_key,
            webhook_secret: secret.as_str().into(),
            public_url,
        }))
    }
}
