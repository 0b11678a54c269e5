//! `precfix mine URL` keeps a mirror in the cache.

use std::fs;
use std::process::{Command, Output};

use crate::harness::sample::{DEFAULT_CHARSET, NULL_UNSAFE_EQUALS};
use crate::harness::world::{ACME, Visibility, World};
use crate::scenario::{files_under, precfix, world};

fn mine(world: &World, url: &str) -> Output {
    let mut mine = Command::new(precfix());
    mine.args(["mine", url, "--cache", "cache", "--out", "templates.toml"]).current_dir(&world.launch.home);
    // gix runs `git upload-pack` for a file URL.
    mine.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    mine.env("GIT_CONFIG_NOSYSTEM", "1").env("GIT_TERMINAL_PROMPT", "0").output().unwrap()
}

#[test]
fn a_url_is_cloned_and_then_kept_up_to_date() {
    let world = world();
    let shop = world.create_repo(ACME, "shop", Visibility::Public);
    let url = format!("file://{}", shop.git.dir().display());
    let learned = || {
        let output = mine(&world, &url);
        assert!(output.status.success(), "{output:?}");
        fs::read_to_string(world.launch.home.join("templates.toml")).unwrap()
    };

    NULL_UNSAFE_EQUALS.teach(&shop);
    let first = learned();
    assert!(first.contains("equals") && !first.contains("UTF_8"), "{first}");

    DEFAULT_CHARSET.teach(&shop);
    assert!(learned().contains("UTF_8"));
}

#[test]
fn a_failed_fetch_is_explained_without_the_urls_password() {
    let world = world();
    let url = format!("{}/acme/shop.git", world.github.url);

    let output = mine(&world, &url.replace("://", "://ana:hunter2@"));

    let stderr = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(stderr.contains(&format!("error: cannot fetch {url}")) && stderr.contains("help:"), "{stderr}");
    assert!(!stderr.contains("hunter2"), "{stderr}");
    for (path, content) in files_under(&world.launch.home.join("cache")) {
        assert!(!String::from_utf8_lossy(&content).contains("hunter2"), "{}", path.display());
    }
}
