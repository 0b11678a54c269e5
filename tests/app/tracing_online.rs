//! `trace --online`, against a stand-in on loopback for every host.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use axum::response::{IntoResponse, Redirect, Response};
use http::{StatusCode, Uri};
use serde_json::json;

use crate::advisories::{CHECK, unzipper};
use crate::desk::{Desk, Outcome};

const ID: &str = "CVE-2024-0001";

struct StandIn {
    url: String,
    asked: Arc<Mutex<Vec<String>>>,
    _runtime: tokio::runtime::Runtime,
}

impl StandIn {
    /// A page that starts with `>` redirects, and one that is `!` fails.
    fn start(pages: HashMap<String, String>) -> Self {
        let (runtime, asked) =
            (tokio::runtime::Runtime::new().unwrap(), Arc::<Mutex<Vec<String>>>::default());
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let (url, log) = (format!("http://{}", listener.local_addr().unwrap()), Arc::clone(&asked));
        let answer = async move |uri: Uri| -> Response {
            log.lock().unwrap().push(uri.to_string()[1..].to_owned());
            match pages.get(&uri.to_string()[1..]).map(String::as_str) {
                None => StatusCode::NOT_FOUND.into_response(),
                Some("!") => StatusCode::BAD_GATEWAY.into_response(),
                Some(page) => page
                    .strip_prefix('>')
                    .map_or_else(|| page.to_owned().into_response(), |to| Redirect::to(to).into_response()),
            }
        };
        runtime.spawn(async { axum::serve(listener, axum::Router::new().fallback(answer)).await });
        Self { url, asked, _runtime: runtime }
    }

    fn trace(&self, desk: &Desk, more: &str) -> Outcome {
        desk.run("", &format!("trace shop --online --gateway {} --format json {more}", self.url))
    }

    fn take_asked(&self) -> Vec<String> {
        std::mem::take(&mut self.asked.lock().unwrap())
    }
}

fn nvd(references: &[&str]) -> (String, String) {
    let record = json!({ "cve": { "id": ID, "references": Vec::from_iter(references.iter().map(|url| json!({ "url": url }))) } });
    (
        format!("services.nvd.nist.gov/rest/json/cves/2.0?cveId={ID}"),
        json!({ "vulnerabilities": [record] }).to_string(),
    )
}

/// With the address of its fix.
fn desk() -> (Desk, String) {
    let desk = Desk::new();
    desk.commit("ana", "Unpack uploads", unzipper("Unzipper", ""));
    desk.commit("bo", "Tidy", unzipper("Unzipper", CHECK));
    let fix = std::fs::read_to_string(desk.path("shop/.git/refs/heads/main")).unwrap();
    (desk, format!("https://github.com/acme/shop/commit/{}", fix.trim()))
}

#[test]
fn all_four_databases_are_asked_their_links_followed_and_the_pages_kept() {
    let (desk, fix) = desk();
    let pages = [
        ("api.github.com/advisories/GHSA-aaaa-bbbb-cccc", json!({ "ghsa_id": "GHSA-aaaa-bbbb-cccc", "cve_id": ID, "references": ["https://github.com/acme/shop/issues/7"] }).to_string()),
        ("api.github.com/repos/acme/shop/issues/7/timeline?per_page=100", json!([{ "commit_url": fix }]).to_string()),
        ("lists.apache.org/old", ">/new".to_owned()),
        ("lists.apache.org/new", "See <a href=\"https://issues.apache.org/jira/browse/SHOP-3\">it</a>".to_owned()),
        ("issues.apache.org/jira/browse/SHOP-3", format!("Fixed in {fix}.")),
        ("security-tracker.debian.org/tracker/CVE-2024-0001", format!("<a href=\"https://bugs.debian.org/1\"></a><h2>Notes</h2><pre>{fix}</pre>")),
        ("bugzilla.redhat.com/rest/bug/CVE-2024-0001/comment", json!({ "bugs": { "1": { "comments": [{ "text": format!("Patch:\n{fix}\n") }] } } }).to_string()),
    ];
    let hosts = StandIn::start(
        pages
            .into_iter()
            .map(|(path, page)| (path.to_owned(), page))
            .chain([nvd(&["http://lists.apache.org/old"])])
            .collect(),
    );
    let databases = |outcome: &Outcome| {
        Vec::from_iter(
            outcome.lines()[0]["evidence"]
                .as_array()
                .unwrap()
                .iter()
                .map(|way| way[0].as_str().unwrap().to_owned()),
        )
    };

    let outcome = hosts.trace(&desk, "--id ghsa-aaaa-bbbb-cccc");
    assert_eq!(databases(&outcome), ["NVD", "GitHub", "Debian", "Red Hat"], "{}", outcome.err);
    assert_eq!((&outcome.lines()[0]["advisory"], &outcome.lines()[0]["score"]), (&json!(ID), &json!(1.75)));
    assert!(hosts.take_asked().iter().all(|path| !path.contains("bugs.debian.org")));

    assert_eq!(
        databases(&hosts.trace(&desk, "--id GHSA-aaaa-bbbb-cccc --depth 4")),
        ["GitHub", "Debian", "Red Hat"]
    );
    assert_eq!(hosts.take_asked(), [""; 0]);
}

#[test]
fn a_page_that_is_off_the_list_endless_huge_or_broken_stops_nothing_else() {
    let (desk, fix) = desk();
    let pages = [
        ("spring.io/away", ">https://elsewhere.example/page".to_owned()),
        ("spring.io/loop", ">/loop".to_owned()),
        ("spring.io/huge", "x".repeat(5 << 20)),
        ("spring.io/broken", "!".to_owned()),
    ];
    let mut links = Vec::from_iter(pages.iter().map(|(path, _)| format!("https://{path}")));
    links.extend(["https://unlisted.example/page".to_owned(), fix]);
    let record = nvd(&Vec::from_iter(links.iter().map(String::as_str)));
    let hosts = StandIn::start(
        pages.into_iter().map(|(path, page)| (path.to_owned(), page)).chain([record]).collect(),
    );

    let outcome = hosts.trace(&desk, &format!("--id {ID}"));
    assert_eq!(outcome.lines().len(), 1);
    for reason in [
        "elsewhere.example/page is not on an allowed host",
        "redirects more than 5 times",
        "larger than 4 MiB",
        "answered 502",
    ] {
        assert!(outcome.err.contains(reason), "{reason}: {}", outcome.err);
    }
    assert!(hosts.take_asked().iter().all(|path| !path.contains(".example")));

    hosts.trace(&desk, &format!("--id {ID} --allow-host unlisted.example"));
    assert!(hosts.take_asked().contains(&"unlisted.example/page".to_owned()));
    hosts.trace(&desk, "--id CVE-2024-9999").assert_refused("no published record", "check the id");
}

#[test]
fn red_hats_tracker_is_read_through_its_api_under_each_of_its_names() {
    let (desk, fix) = desk();
    let api = "redhat.atlassian.net/rest/api/2/issue";
    let comment = json!({ "body": format!("Fixed by [this commit|{fix}].") });
    let pages = [
        (
            format!("{api}/SHOP-1"),
            json!({ "self": format!("https://{api}/1001"), "fields": { "comment": { "comments": [comment] } } }),
        ),
        (format!("{api}/SHOP-2/remotelink"), json!([{ "object": { "url": fix } }])),
    ];
    for link in [
        "https://redhat.atlassian.net/browse/SHOP-1",
        "https://issues.redhat.com/browse/SHOP-2?focusedId=7",
        "http://issues.jboss.org/browse/SHOP-1",
    ] {
        let pages = pages.iter().map(|(path, page)| (path.clone(), page.to_string()));
        let hosts = StandIn::start(pages.chain([nvd(&[link])]).collect());

        let outcome = hosts.trace(&desk, &format!("--id {ID}"));

        let evidence =
            Vec::from_iter(outcome.lines().iter().map(|line| line["evidence"].to_string())).concat();
        assert!(evidence.contains("SHOP-"), "{link}: {evidence} {}", outcome.err);
        assert!(hosts.take_asked().iter().all(|path| !path.contains("1001")));
    }
}
