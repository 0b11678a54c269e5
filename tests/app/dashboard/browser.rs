//! The dashboard in Chromium. `tests/browser/run` installs what this needs, and runs it.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::access::{MARKUP, marked_up};
use crate::harness::sample::{DEFAULT_CHARSET, NULL_UNSAFE_EQUALS};
use crate::harness::world::{ACME, Visibility};
use crate::scenario::world;

/// The script plays the person. For each line of Java that it prints, a pull request adds that
/// line, and the script is told the App's comments.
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

    let mut node = Command::new("node");
    node.arg(std::env::var("BROWSER_SCRIPT").expect("tests/browser/run sets it"))
        .args([&world.server.url, MARKUP]);
    let mut node = node.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut answers, mut pulls) = (node.stdin.take().unwrap(), 0);
    for line in BufReader::new(node.stdout.take().unwrap()).lines() {
        let code = format!(
            "package com.acme;\n\nclass Late {{\n    public Object f(String name) {{\n        {}\n    }}\n}}\n",
            line.unwrap()
        );
        let pull = world.open_pull(&shop, &[("src/main/java/com/acme/Late.java".to_owned(), code)]);
        let comments: Value = world.new_comments(&pull).iter().map(|comment| json!(comment.body)).collect();
        writeln!(answers, "{comments}").unwrap();
        pulls += 1;
    }
    assert!(node.wait().unwrap().success() && pulls >= 5, "the script failed after {pulls} pull requests");
}
