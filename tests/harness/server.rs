//! `precfix serve` as a child process, seen only through its routes and its log.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use reqwest::blocking::Client;
use serde_json::Value;

use super::github::{APP_ID, CLIENT_ID, CLIENT_SECRET, Delivery, Key, WEBHOOK_SECRET};

/// Generating one is slow, so all servers of a process share it.
pub static KEY: LazyLock<Key> = LazyLock::new(Key::generate);

/// How to start a server whose files are all under `home`.
#[derive(Clone)]
pub struct Launch {
    pub program: PathBuf,
    pub home: PathBuf,
    pub github_url: String,
    /// How long to wait for anything.
    pub patience: Duration,
    /// Variables to set, or with None to unset, after the usual ones.
    pub settings: Vec<(&'static str, Option<String>)>,
}

impl Launch {
    pub fn data_dir(&self) -> PathBuf {
        self.home.join("data")
    }

    /// The program with these arguments, and the server's settings.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let key_file = self.home.join("key.pem");
        fs::write(&key_file, &KEY.private_pem).unwrap();
        let mut command = Command::new(&self.program);
        command
            .args(arguments)
            // No setting or proxy of the user's may lead it away from the fake.
            .env_clear()
            .envs(std::env::vars_os().filter(|(name, _)| name == "SSL_CERT_FILE" || name == "SSL_CERT_DIR"))
            .env("PRECFIX_LISTEN", "127.0.0.1:0")
            .env("PRECFIX_DATA_DIR", self.data_dir())
            .env("PRECFIX_GITHUB_URL", &self.github_url)
            .env("PRECFIX_APP_ID", APP_ID.to_string())
            .env("PRECFIX_PRIVATE_KEY_FILE", key_file)
            .env("PRECFIX_WEBHOOK_SECRET", WEBHOOK_SECRET)
            .env("PRECFIX_CLIENT_ID", CLIENT_ID)
            .env("PRECFIX_CLIENT_SECRET", CLIENT_SECRET)
            .env("PRECFIX_POLL_SECONDS", "1")
            .env("RUST_LOG", "precfix=debug");
        for (name, value) in &self.settings {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        command
    }
}

pub struct Server {
    pub process: Child,
    pub url: String,
    log: PathBuf,
    patience: Duration,
    http: Client,
}

impl Server {
    pub fn start(launch: &Launch) -> Self {
        let log = launch.home.join("server.log");
        let earlier = read(&log).len();
        let stderr = File::options().create(true).append(true).open(&log).unwrap();
        let process = launch.command(&["serve"]).stderr(stderr).spawn().unwrap();
        let http = Client::builder().no_proxy().build().unwrap();
        let mut server = Self { process, url: String::new(), log, patience: launch.patience, http };

        let url = || {
            let log = server.log();
            assert!(
                !log[earlier..].lines().any(|line| line.starts_with("error:")),
                "the server did not start"
            );
            Some(log[earlier..].split_once("listening on ")?.1.split_once(['\n', '"'])?.0.to_owned())
        };
        server.wait_until("the server listens", || url().is_some());
        server.url = url().unwrap();
        server
    }

    /// Gives it no chance to clean up.
    pub fn kill(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }

    pub fn signal_stop(&self) {
        let kill = format!("kill -TERM {}", self.process.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    /// Includes earlier runs in the same home.
    pub fn log(&self) -> String {
        read(&self.log)
    }

    /// Sends a webhook that GitHub knows nothing of, and returns the status of the answer.
    pub fn deliver(&self, event: &str, payload: &Value, secret: &str) -> u16 {
        Delivery::new(event, payload).send(&format!("{}/webhook", self.url), secret)
    }

    pub fn get(&self, route: &str) -> String {
        let answer = self.http.get(format!("{}{route}", self.url)).send().unwrap();
        answer.error_for_status().unwrap().text().unwrap()
    }

    /// Whether no job of this kind is queued, running or backing off.
    pub fn is_done_with(&self, kind: &str) -> bool {
        self.metric(&format!("precfix_jobs{{kind=\"{kind}\"}}")) == 0
    }

    pub fn finish(&self, kind: &str) {
        self.wait_until(&format!("every {kind} job is done"), || self.is_done_with(kind));
    }

    /// Waits until a poll that started after this call is done.
    pub fn count_votes(&self) {
        // A round adds no poll while one is running, and that one may have read too early.
        for _ in 0..2 {
            let round = self.metric("precfix_poll_rounds_total");
            self.wait_until("votes are polled", || self.metric("precfix_poll_rounds_total") > round);
            self.finish("poll");
        }
    }

    pub fn wait_until(&self, what: &str, condition: impl Fn() -> bool) {
        let start = Instant::now();
        while !condition() {
            assert!(start.elapsed() < self.patience, "gave up waiting until {what}");
            std::thread::sleep(Duration::from_millis(20).max(start.elapsed() / 100));
        }
    }

    pub fn metric(&self, name: &str) -> u64 {
        let metrics = self.get("/metrics");
        metrics.lines().find_map(|line| line.strip_prefix(name)?.trim().parse().ok()).unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            eprintln!("The server's log:\n{}", self.log());
        }
    }
}

fn read(log: &Path) -> String {
    String::from_utf8_lossy(&fs::read(log).unwrap_or_default()).into_owned()
}
