//! Downloads pages from the allowed hosts, within limits, and keeps them for a day.

use std::io::Read;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};
use reqwest::blocking::Client;
use reqwest::{StatusCode, header, redirect};
use secrecy::{ExposeSecret, SecretString};
use sha2::{Digest, Sha256};
use url::Url;

use super::hosts::allowed;
use super::pace::Pace;

const MAX_BYTES: u64 = 4 << 20;
/// For one page with its redirects.
const TIMEOUT: Duration = Duration::from_secs(20);
const MAX_REDIRECTS: usize = 5;
const FRESH_FOR: Duration = Duration::from_hours(24);

pub struct Pages {
    client: Client,
    pace: Mutex<Pace>,
    pub cache: Option<PathBuf>,
    pub more_hosts: Vec<String>,
    /// Is asked for `/HOST/PATH` in place of each host.
    pub gateway: Option<Url>,
    /// Goes to GitHub's API alone, which allows few requests without one.
    pub github_token: Option<SecretString>,
}

impl Pages {
    pub fn new() -> anyhow::Result<Self> {
        let agent = concat!("precfix/", env!("CARGO_PKG_VERSION"));
        let client = Client::builder().user_agent(agent).redirect(redirect::Policy::none()).build()?;
        Ok(Self {
            client,
            pace: Mutex::default(),
            cache: None,
            more_hosts: Vec::new(),
            gateway: None,
            github_token: None,
        })
    }

    pub(super) fn allows(&self, link: &str) -> bool {
        allowed(link, &self.more_hosts).is_some()
    }

    /// Empty if there is no such page.
    pub(super) fn get(&self, link: &str) -> anyhow::Result<String> {
        let name =
            hex::encode(Sha256::digest(format!("1 {:?} {link}", self.gateway.as_ref().map(Url::as_str))));
        let file = self.cache.as_ref().map(|folder| folder.join(name));
        let is_fresh = |file: &&PathBuf| {
            file.metadata()
                .and_then(|known| known.modified())
                .is_ok_and(|at| at.elapsed().is_ok_and(|age| age < FRESH_FOR))
        };
        if let Some(text) = file.as_ref().filter(is_fresh).and_then(|file| std::fs::read_to_string(file).ok())
        {
            return Ok(text);
        }
        let text = self.download(link)?;
        if let Some((file, folder)) = file.zip(self.cache.as_ref()) {
            // A cache that cannot be written costs only another request.
            let draft =
                std::fs::create_dir_all(folder).and_then(|()| tempfile::NamedTempFile::new_in(folder));
            draft
                .and_then(|draft| std::fs::write(&draft, &text).and_then(|()| Ok(draft.persist(file)?)))
                .ok();
        }
        Ok(text)
    }

    fn download(&self, link: &str) -> anyhow::Result<String> {
        let (mut link, mut deadline) = (link.to_owned(), Instant::now() + TIMEOUT);
        for _ in 0..=MAX_REDIRECTS {
            let url = allowed(&link, &self.more_hosts)
                .with_context(|| format!("{link} is not on an allowed host"))?;
            // A mirror has limits of its own, if any.
            if self.gateway.is_none() {
                let wait = self.pace.lock().expect("no panic while it is held").book(&url, Instant::now());
                std::thread::sleep(wait);
                deadline += wait;
            }
            let request = match (&self.gateway, &self.github_token) {
                (Some(gateway), _) => self.client.get(format!(
                    "{}/{}",
                    gateway.as_str().trim_end_matches('/'),
                    &url[url::Position::BeforeHost..]
                )),
                (None, Some(token)) if url.domain() == Some("api.github.com") => {
                    self.client.get(url.clone()).bearer_auth(token.expose_secret())
                }
                (None, _) => self.client.get(url.clone()),
            };
            let response = request
                .timeout(deadline.saturating_duration_since(Instant::now()))
                .send()
                .map_err(reqwest::Error::without_url)?;
            let target = response
                .headers()
                .get(header::LOCATION)
                .and_then(|target| url.join(target.to_str().ok()?).ok());
            match (response.status(), target) {
                (status, Some(target)) if status.is_redirection() => link = target.into(),
                (StatusCode::NOT_FOUND | StatusCode::GONE, _) => return Ok(String::new()),
                (status, _) if status.is_success() => return body(response, deadline),
                (status, _) => bail!("it answered {status}"),
            }
        }
        bail!("it redirects more than {MAX_REDIRECTS} times")
    }
}

/// The client's own timeout starts afresh with each read, so a trickle would never reach it.
fn body(mut response: impl Read, deadline: Instant) -> anyhow::Result<String> {
    let (mut bytes, mut chunk) = (Vec::new(), [0; 1 << 14]);
    while let count @ 1.. = response.read(&mut chunk)? {
        bytes.extend(&chunk[..count]);
        ensure!(bytes.len() as u64 <= MAX_BYTES, "it is larger than {} MiB", MAX_BYTES >> 20);
        ensure!(Instant::now() < deadline, "it takes longer than {} s", TIMEOUT.as_secs());
    }
    Ok(crate::model::text::normalized(&bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_body_that_is_late_is_given_up() {
        assert!(body(&b"slow"[..], Instant::now()).unwrap_err().to_string().contains("takes longer"));
    }
}
