//! `serve` refuses bad settings with the cause and the remedy.

use std::fs;
use std::process::Command;

use crate::harness::github::{Fault, Key};
use crate::harness::server::KEY;
use crate::scenario::world;

#[track_caller]
fn assert_refused(serve: &mut Command, cause: &str, remedy: &str) {
    let output = serve.output().unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    let says =
        |label: &str, text: &str| stderr.lines().any(|line| line.starts_with(label) && line.contains(text));
    assert!(says("error:", cause) && says("help:", remedy), "{stderr}");
    assert_eq!(output.status.code(), Some(2));
}

#[test]
fn a_bad_key_is_explained() {
    let mut world = world();
    world.server.kill();
    let file = world.launch.home.join("other.pem");
    let mut serve = world.launch.command(&["serve"]);
    serve.env("PRECFIX_PRIVATE_KEY_FILE", &file);

    assert_refused(&mut serve, "cannot read the private key", "PRECFIX_PRIVATE_KEY_FILE");
    for not_a_key in ["", &KEY.private_pem[..400], &KEY.public_pem] {
        fs::write(&file, not_a_key).unwrap();
        assert_refused(&mut serve, "is not an RSA private key", "Generate a private key");
    }
    fs::write(&file, Key::generate().private_pem).unwrap();
    assert_refused(&mut serve, "does not accept this App ID with this private key", "PRECFIX_APP_ID");
}

#[test]
fn missing_credentials_are_named() {
    let world = world();
    let mut serve = world.launch.command(&["serve"]);
    serve.env_remove("PRECFIX_APP_ID").env("PRECFIX_WEBHOOK_SECRET", "");

    assert_refused(&mut serve, "PRECFIX_APP_ID, PRECFIX_WEBHOOK_SECRET not set", "docs/app.md");
}

#[test]
fn a_second_server_cannot_share_the_data_folder() {
    let world = world();

    assert_refused(&mut world.launch.command(&["serve"]), "is open in another process", "PRECFIX_DATA_DIR");
}

#[test]
fn the_server_starts_while_github_is_down() {
    let mut world = world();

    world.restart(|world| world.inject("/api/", Fault::Outage));

    assert_eq!(world.server.get("/healthz"), "ok\n");
    assert!(world.server.log().contains("cannot reach"));
}
