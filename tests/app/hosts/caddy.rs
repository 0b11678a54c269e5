//! The real Caddy with `deploy/Caddyfile`, confined to loopback.

use std::fs::{self, File};
use std::net::{SocketAddr, TcpListener};
use std::path::PathBuf;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use reqwest::Certificate;
use serde_json::{Value, json};
use tempfile::TempDir;

pub const PATIENCE: Duration = Duration::from_secs(60);

pub struct Caddy {
    pub address: SocketAddr,
    process: Child,
    home: TempDir,
}

/// Caddy cannot choose a port itself, since its site's name must have it.
pub fn free_address() -> SocketAddr {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap()
}

/// To a browser this is another site than the fake at 127.0.0.1, as it is for the real GitHub.
pub fn public_url(address: SocketAddr) -> String {
    format!("https://localhost:{}", address.port())
}

fn command(home: &TempDir) -> Command {
    let mut caddy = Command::new(std::env::var("CADDY").expect("tests/caddy/run sets it"));
    caddy.env_clear().env("HOME", home.path());
    caddy
}

/// What Caddy makes of the shipped file.
fn shipped(home: &TempDir, address: SocketAddr, upstream: &str) -> Value {
    let adapted = command(home)
        .args(["adapt", "--config", concat!(env!("CARGO_MANIFEST_DIR"), "/../deploy/Caddyfile")])
        .env("PRECFIX_HOST", format!("localhost:{}", address.port()))
        .env("PRECFIX_UPSTREAM", upstream)
        .output()
        .unwrap();
    assert!(adapted.status.success(), "{}", String::from_utf8_lossy(&adapted.stderr));
    serde_json::from_slice(&adapted.stdout).unwrap()
}

impl Caddy {
    /// `adjust` is given the settings of Caddy's HTTP server.
    pub fn start(address: SocketAddr, upstream: &str, adjust: impl FnOnce(&mut Value)) -> Self {
        let home = TempDir::with_prefix("caddy-").unwrap();
        let mut config = shipped(&home, address, upstream);
        config["admin"] = json!({ "disabled": true });
        let apps = &mut config["apps"];
        apps["pki"] = json!({ "certificate_authorities": { "local": { "install_trust": false } } });
        apps["tls"] = json!({ "automation": { "policies": [{ "issuers": [{ "module": "internal" }] }] } });
        assert_eq!(apps["http"]["servers"].as_object().unwrap().len(), 1, "another server would be public");
        let server = &mut apps["http"]["servers"]["srv0"];
        server["listen"] = json!([address]);
        // The redirect from HTTP would take port 80, and HTTP/3 a UDP port.
        server["automatic_https"] = json!({ "disable_redirects": true });
        server["protocols"] = json!(["h1", "h2"]);
        adjust(server);

        let file = home.path().join("caddy.json");
        fs::write(&file, config.to_string()).unwrap();
        let log = File::create(home.path().join("log")).unwrap();
        let process = command(&home).args(["run", "--config"]).arg(file).stderr(log).spawn().unwrap();
        let (mut caddy, start) = (Self { address, process, home }, Instant::now());
        while !caddy.serves() {
            assert!(caddy.process.try_wait().unwrap().is_none(), "Caddy has ended");
            assert!(start.elapsed() < PATIENCE, "Caddy does not answer");
            std::thread::sleep(Duration::from_millis(50));
        }
        caddy
    }

    fn serves(&self) -> bool {
        self.authority_file().exists() && self.client().get(self.url("/metrics")).send().is_ok()
    }

    pub fn url(&self, path: &str) -> String {
        public_url(self.address) + path
    }

    pub fn authority_file(&self) -> PathBuf {
        self.home.path().join(".local/share/caddy/pki/authorities/local/root.crt")
    }

    pub fn client_builder(&self) -> reqwest::ClientBuilder {
        let authority = Certificate::from_pem_bundle(&fs::read(self.authority_file()).unwrap());
        let builder = reqwest::Client::builder().no_proxy().resolve("localhost", self.address);
        builder.tls_certs_only(authority.unwrap_or_default())
    }

    pub fn client(&self) -> reqwest::blocking::Client {
        reqwest::blocking::ClientBuilder::from(self.client_builder()).timeout(PATIENCE).build().unwrap()
    }
}

impl Drop for Caddy {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
        if std::thread::panicking() {
            eprintln!(
                "Caddy's log:\n{}",
                fs::read_to_string(self.home.path().join("log")).unwrap_or_default()
            );
        }
    }
}
