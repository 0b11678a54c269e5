//! The pages, which the template engine escapes, and what they are styled with. All are embedded.

use std::sync::LazyLock;

use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use serde::Serialize;

pub const STYLE: &str = include_str!("style.css");
pub const SCRIPT: &str = include_str!("script.js");
pub const ICON: &str = include_str!("icon.svg");

macro_rules! pages {
    ($($name:literal),* $(,)?) => { [$(($name, include_str!($name))),*] };
}

static PAGES: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut pages = Environment::new();
    // A misspelt name fails the page's test, where it would otherwise show as nothing.
    pages.set_undefined_behavior(UndefinedBehavior::SemiStrict);
    pages.add_filter("number", |number: u64| indicatif::HumanCount(number).to_string());
    pages.add_filter("counted", |number: usize, one: &str, many: Option<&str>| {
        super::count(number, one, many.unwrap_or(&format!("{one}s")))
    });
    for (name, source) in pages![
        "layout.html",
        "parts.html",
        "panel.html",
        "notice.html",
        "sign_in.html",
        "installations.html",
        "overview.html",
        "back_test.html",
        "templates.html",
        "template.html",
        "findings.html",
        "fix.html",
        "places.html",
        "teach.html",
        "taught.html",
        "saved.html",
        "problem.html",
        "editor.html",
        "audit.html",
        "study.html",
        "study_body.html",
        "report.html",
        "style.css"
    ] {
        pages.add_template(name, source).expect("the pages are valid templates");
    }
    pages
});

pub fn render(page: &str, values: &impl Serialize) -> anyhow::Result<String> {
    Ok(PAGES.get_template(page)?.render(Serde(values))?)
}
