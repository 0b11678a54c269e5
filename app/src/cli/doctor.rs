//! `precfix doctor`: checks what the server needs, whether or not it is running.

use std::process::ExitCode;

use anyhow::{Context, bail, ensure};
use http::StatusCode;
use indicatif::HumanBytes;
use jiff::{SignedDuration, Timestamp};
use secrecy::SecretString;

use super::output;
use super::settings::{Credentials, Settings};
use crate::config::PublicUrl;
use crate::github::{self, GitHub, manifest};
use crate::model::Problem;
use crate::render::count;
use crate::render::terminal::{GREEN, RED, plain};
use crate::store::DataFolder;
use crate::web;

/// Tokens are dated a minute back and expire after nine, and GitHub allows neither to be overstepped.
const MAX_DRIFT_SECONDS: i64 = 30;

/// Enough to clone a large repository.
const MIN_FREE_BYTES: u64 = 2 << 30;

#[derive(Default)]
struct Checkup {
    has_failed: bool,
}

impl Checkup {
    /// Prints one check's result, and says whether it passed.
    fn show(&mut self, name: &str, result: anyhow::Result<String>) -> anyhow::Result<bool> {
        self.has_failed |= result.is_err();
        output::print(&match &result {
            Ok(text) => format!("{GREEN}ok  {GREEN:#}  {name:11}  {}\n", plain(text)),
            Err(error) => {
                let help = error
                    .downcast_ref::<Problem>()
                    .map(|problem| format!("{:19}help: {}\n", "", problem.help));
                format!(
                    "{RED}FAIL{RED:#}  {name:11}  {}\n{}",
                    plain(&format!("{error:#}")),
                    help.unwrap_or_default()
                )
            }
        })?;
        Ok(result.is_ok())
    }
}

pub fn run(settings: &Settings) -> anyhow::Result<ExitCode> {
    let (data, mut checkup) = (settings.location.folder()?, Checkup::default());
    checkup.show("disk", disk(&data))?;
    checkup.show("files", files(&data))?;
    checkup.show("jobs", jobs(&data))?;
    let unregistered =
        Problem::new("there is no GitHub App yet", "run `precfix serve`, and open the link that it prints");
    match settings.credentials(&data).and_then(|credentials| credentials.context(unregistered)) {
        Ok(credentials) => tokio::runtime::Runtime::new()?.block_on(check_app(credentials, &mut checkup))?,
        Err(error) => drop(checkup.show("key", Err(error))?),
    }
    Ok(ExitCode::from(if checkup.has_failed { 2 } else { 0 }))
}

async fn check_app(credentials: Credentials, checkup: &mut Checkup) -> anyhow::Result<()> {
    let Credentials { site, app_id, private_key, webhook_secret, public_url, .. } = credentials;
    let github = GitHub::new(site, app_id, private_key)?;
    checkup.show("clock", clock(&github).await)?;
    if checkup.show("key", key(&github).await)? {
        checkup.show("permissions", permissions(&github).await)?;
        checkup.show("webhook", webhook(&github, public_url.as_ref(), &webhook_secret).await)?;
        checkup.show("deliveries", deliveries(&github).await)?;
    }
    Ok(())
}

fn disk(data: &DataFolder) -> anyhow::Result<String> {
    // Creating a mistyped folder would make it pass for the server's.
    ensure!(
        data.path().is_dir(),
        Problem::new(
            format!("there is no folder {}", data.path().display()),
            "start `precfix serve` first, with the same PRECFIX_DATA_DIR"
        )
    );
    data.create()?;
    let free = fs4::available_space(data.path())?;
    let text = format!("{} free in {}", HumanBytes(free), data.path().display());
    ensure!(
        free >= MIN_FREE_BYTES,
        Problem::new(format!("only {text}"), "make room, or move PRECFIX_DATA_DIR to a larger disk")
    );
    Ok(text)
}

fn files(data: &DataFolder) -> anyhow::Result<String> {
    let mut text = format!(
        "{} can be read",
        count(data.irreplaceable()?.len(), "irreplaceable file", "irreplaceable files")
    );
    for id in data.installations()? {
        if data.of(id).held_defaults()?.is_some() {
            text += &format!(
                "; installation {id} has lost its `.github` repository, and `precfix defaults` shows the settings that still hold"
            );
        }
    }
    Ok(text)
}

fn jobs(data: &DataFolder) -> anyhow::Result<String> {
    let parked = data.parked()?.len();
    ensure!(
        parked == 0,
        Problem::new(
            format!("{} parked", count(parked, "job is", "jobs are")),
            "`precfix jobs` says why, and `precfix jobs --retry` runs them again"
        )
    );
    Ok("none is parked".to_owned())
}

async fn clock(github: &GitHub) -> anyhow::Result<String> {
    let theirs = github.time().await.context(Problem::new(
        format!("cannot reach {}", github.site()),
        "check PRECFIX_GITHUB_URL; behind a proxy set HTTPS_PROXY, and for a private CA set SSL_CERT_FILE",
    ))?;
    let drift = Timestamp::now().duration_since(theirs).as_secs().abs();
    let text = format!("{drift} s from GitHub's");
    ensure!(
        drift <= MAX_DRIFT_SECONDS,
        Problem::new(text, "turn on time synchronization, as with `timedatectl set-ntp true`")
    );
    Ok(text)
}

async fn key(github: &GitHub) -> anyhow::Result<String> {
    github.check_credentials().await?;
    Ok(format!("{} accepts it for {}", github.site(), github.bot_login().await?))
}

async fn permissions(github: &GitHub) -> anyhow::Result<String> {
    let missing = manifest::missing_from(&github.app().await?.access).join(", ");
    ensure!(
        missing.is_empty(),
        Problem::new(
            format!("the App lacks {missing}"),
            "add that under \"Permissions & events\" on the App's settings page"
        )
    );
    let installations = github.installations().await?;
    ensure!(
        !installations.is_empty(),
        Problem::new("the App is installed nowhere", "choose \"Install App\" on the App's settings page")
    );
    for installation in &installations {
        let (id, missing) = (installation.id, manifest::missing_from(&installation.access).join(", "));
        ensure!(
            installation.suspended_at.is_none(),
            Problem::new(
                format!("installation {id} is suspended"),
                "an owner can unsuspend it in the account's settings"
            )
        );
        ensure!(
            missing.is_empty(),
            Problem::new(
                format!("installation {id} has not granted {missing}"),
                "an owner must accept the request under \"GitHub Apps\" in the account's settings"
            )
        );
    }
    Ok(format!("granted by {}", count(installations.len(), "installation", "installations")))
}

/// Sends the server a signed ping by the address that GitHub uses.
async fn webhook(
    github: &GitHub,
    public_url: Option<&PublicUrl>,
    secret: &SecretString,
) -> anyhow::Result<String> {
    const SET_IT: &str =
        "set \"Webhook URL\" on the App's settings page to this server's public URL, followed by /webhook";
    let url = github.webhook_url().await?.context(Problem::new("the App has no webhook URL", SET_IT))?;
    if let Some(expected) =
        public_url.map(|base| format!("{base}/webhook")).filter(|expected| *expected != url)
    {
        bail!(Problem::new(
            format!("GitHub sends events to {url}, but this server is at {expected}"),
            SET_IT
        ));
    }
    let unreachable = || {
        Problem::new(
            format!("{url} does not lead to Precfix"),
            "start `precfix serve`, and the tunnel or proxy in front of it",
        )
    };
    let ping = (github::http_client()?.post(&url))
        .header("content-type", "application/json")
        .header("x-github-event", "ping")
        .header("x-hub-signature-256", web::signature(b"{}", secret));
    match ping
        .body("{}")
        .send()
        .await
        .map_err(reqwest::Error::without_url)
        .with_context(unreachable)?
        .status()
    {
        StatusCode::OK => Ok(format!("{url} answers")),
        StatusCode::UNAUTHORIZED => bail!(Problem::new(
            format!("the server at {url} has another webhook secret"),
            "restart it with these settings"
        )),
        status => Err(anyhow::anyhow!("it answers {status}").context(unreachable())),
    }
}

/// The way from GitHub may be closed where the way from here is open.
async fn deliveries(github: &GitHub) -> anyhow::Result<String> {
    match github.deliveries(Timestamp::now() - SignedDuration::from_hours(1)).await?.first() {
        None => Ok("GitHub has sent nothing in the last hour".to_owned()),
        Some(latest) if latest.has_arrived() => Ok("GitHub's latest arrived".to_owned()),
        Some(latest) if latest.status_code == 401 => bail!(Problem::new(
            "GitHub's latest had a wrong signature",
            "set \"Webhook secret\" on the App's settings page to this server's"
        )),
        Some(latest) => bail!(Problem::new(
            format!("GitHub's latest, at {:.0}, did not arrive", latest.delivered_at),
            "let GitHub through the firewall; \"Advanced\" on the App's settings page shows what it saw"
        )),
    }
}
