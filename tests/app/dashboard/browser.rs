//! The dashboard in Chromium. `tests/browser/run` installs what this needs, and runs it.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::access::{MARKUP, marked_up};
use crate::harness::sample::{DEFAULT_CHARSET, NULL_UNSAFE_EQUALS};
use crate::harness::world::{ACME, Repo, Visibility, World};
use crate::scenario::world;

/// Runs a script of tests/browser, which plays a person. It is given the server's address and
/// `arguments`, and `answer` serves its calls of `ask`. A test that uses this has `in_chromium` in
/// its name.
pub fn play(world: &World, script: &str, arguments: &[&str], mut answer: impl FnMut(&str) -> Value) {
    let scripts = std::env::var("BROWSER_SCRIPTS").expect("tests/browser/run sets it");
    let mut node = Command::new("node");
    node.arg(Path::new(&scripts).join(script)).arg(&world.server.url).args(arguments);
    let mut node = node.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut answers = node.stdin.take().unwrap();
    for request in BufReader::new(node.stdout.take().unwrap()).lines() {
        writeln!(answers, "{}", answer(&request.unwrap())).unwrap();
    }
    assert!(node.wait().unwrap().success(), "{script} failed");
}

/// The App's comments on a new pull request that adds a method with this body.
pub fn review(world: &World, repo: &Repo, java: &str) -> Value {
    let code = format!(
        "package com.acme;\n\nclass Late {{\n    public Object f(String name) {{\n        {java}\n    }}\n}}\n"
    );
    let pull = world.open_pull(repo, &[("src/main/java/com/acme/Late.java".to_owned(), code)]);
    world.new_comments(&pull).iter().map(|comment| json!(comment.body)).collect()
}

#[test]
#[ignore = "needs Node and Chromium"]
fn a_maintainer_steers_and_teaches_in_chromium() {
    let world = world();
    let shop = world.create_repo(ACME, "shop", Visibility::Private);
    NULL_UNSAFE_EQUALS.teach(&shop);
    DEFAULT_CHARSET.teach(&shop);
    NULL_UNSAFE_EQUALS.relapse(&shop, "Checkout", "buyer", true);
    NULL_UNSAFE_EQUALS.relapse(&shop, "Returns", "buyer", false);
    marked_up(&world);
    world.install(ACME);
    world.server.finish("mine");
    world.server.finish("back-test");

    play(&world, "dashboard.mjs", &[MARKUP], |java| review(&world, &shop, java));
}
