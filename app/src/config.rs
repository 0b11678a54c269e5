//! The settings of `precfix serve`. Each is a flag and an environment variable.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, bail};
use etcetera::BaseStrategy;
use secrecy::SecretString;

use crate::github::{PrivateKey, Site};
use crate::problem::Problem;

/// Settings as given.
#[derive(clap::Args)]
pub struct Settings {
    /// Address to listen on
    #[arg(long, env = "PRECFIX_LISTEN", value_name = "ADDRESS", default_value = "127.0.0.1:8080")]
    listen: SocketAddr,

    /// Folder for the store, mirrors and templates [default: precfix in the user's data folder]
    #[arg(long, env = "PRECFIX_DATA_DIR", value_name = "DIR")]
    data_dir: Option<PathBuf>,

    /// GitHub's web address; any other than the default is an Enterprise Server
    #[arg(long, env = "PRECFIX_GITHUB_URL", value_name = "URL", default_value = "https://github.com")]
    github_url: Site,

    /// The App ID on the App's settings page
    #[arg(long, env = "PRECFIX_APP_ID", value_name = "ID")]
    app_id: Option<u64>,

    /// The .pem file that GitHub generated for the App
    #[arg(long, env = "PRECFIX_PRIVATE_KEY_FILE", value_name = "FILE")]
    private_key_file: Option<PathBuf>,

    /// The App's webhook secret; prefer the variable, since other users can see flags
    #[arg(long, env = "PRECFIX_WEBHOOK_SECRET", value_name = "SECRET", hide_env_values = true)]
    webhook_secret: Option<String>,

    /// Shortest interval between reads of reactions
    #[arg(long, env = "PRECFIX_POLL_SECONDS", value_name = "SECONDS", default_value_t = 300)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    poll_seconds: u32,
}

/// Settings once checked.
pub struct Config {
    pub listen: SocketAddr,
    pub data_dir: PathBuf,
    pub site: Site,
    pub app_id: u64,
    pub private_key: PrivateKey,
    pub webhook_secret: SecretString,
    pub poll_interval: Duration,
}

impl Settings {
    pub fn check(self) -> anyhow::Result<Config> {
        // Anyone could sign a delivery with an empty secret.
        let secret = self.webhook_secret.filter(|secret| !secret.is_empty());
        let missing = [
            self.app_id.is_none().then_some("PRECFIX_APP_ID"),
            self.private_key_file.is_none().then_some("PRECFIX_PRIVATE_KEY_FILE"),
            secret.is_none().then_some("PRECFIX_WEBHOOK_SECRET"),
        ];
        let (Some(app_id), Some(key_file), Some(secret)) = (self.app_id, self.private_key_file, secret)
        else {
            let missing: Vec<_> = missing.into_iter().flatten().collect();
            bail!(Problem::new(
                format!("the App's credentials are incomplete: {} not set", missing.join(", ")),
                "register a GitHub App as docs/app.md describes, and take these from its settings page",
            ));
        };
        let data_dir = match self.data_dir {
            Some(dir) => dir,
            None => etcetera::choose_base_strategy()
                .context(Problem::new("this user has no data folder", "set PRECFIX_DATA_DIR"))?
                .data_dir()
                .join("precfix"),
        };
        Ok(Config {
            listen: self.listen,
            data_dir,
            site: self.github_url,
            app_id,
            private_key: PrivateKey::read(&key_file)?,
            webhook_secret: secret.into(),
            poll_interval: Duration::from_secs(self.poll_seconds.into()),
        })
    }
}
