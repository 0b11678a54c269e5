//! `precfix check` in CI, in a hook, across repositories, and when it is asked why.

mod branches;
mod explaining;
mod hooks;
mod rollout;

use crate::desk::Desk;
use crate::harness::git::File;

const SETTINGS: &str = ".github/precfix.yml";
const SITE: &str = "src/main/java/Site.java";

/// Line 3 of a [`site`] that the rule from [`trimming`] speaks on.
const TRIMS: &str = "label.set(text.trim());";
/// The same for the detector `self-assignment`.
const ASSIGNS_ITSELF: &str = "count = count;";

fn file(path: &str, content: &str) -> File {
    (path.to_owned(), content.to_owned())
}

/// The statements start on line 3.
fn site(statements: &str) -> File {
    file(
        SITE,
        &format!(
            "class Site {{\n  void run(String text, int count, Label label) {{\n    {statements}\n  }}\n}}\n"
        ),
    )
}

fn rule(id: &str, defect: &str, patch: &str) -> File {
    let text =
        format!("version = 1\nid = '{id}'\n[rule]\ndefect = '{defect}'\npatch = '{patch}'\nalways = true\n");
    file(&format!(".github/precfix/{id}.toml"), &text)
}

fn trimming() -> File {
    let (path, text) = rule("strip", "$1.trim()", "$1.strip()");
    (path, text + "holes.'$1'.types = ['java.lang.String']\n")
}

/// The ids of the templates that speak in `shop`.
#[track_caller]
fn speaking(desk: &Desk, arguments: &str) -> Vec<String> {
    let outcome = desk.run("shop", &format!("check --format json {arguments}"));
    assert!(outcome.status < 2, "{}", outcome.err);
    outcome.lines().iter().map(|line| line["template"].as_str().unwrap().to_owned()).collect()
}
