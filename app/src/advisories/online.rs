//! Asks GitHub, NVD, Debian and Red Hat about one advisory, and follows their links.

use std::collections::{BTreeSet, HashSet};
use std::sync::LazyLock;

use miner::trace::{Advisory, Database, Link, LinkKind, leads_on};
use regex::Regex;
use serde_json::Value;

use super::{Pages, merged, records, urls};

/// For one advisory. The nearest are asked first.
const MAX_PAGES: usize = 100;

static GITHUB_ISSUE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^https?://(?:www\.github\.com|github\.com|api\.github\.com/repos)/([\w.-]+/[\w.-]+)/(?:issues|pulls?)/([0-9]+)").expect("a valid pattern")
});

/// Under the tracker's present name, or one of the two that older advisories link.
static RED_HAT_ISSUE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)^https?://(?:redhat\.atlassian\.net|issues\.redhat\.com|issues\.jboss\.org)/browse/([a-z][a-z0-9_]*-[0-9]+)").expect("a valid pattern")
});

pub struct Inquiry<'a> {
    pub pages: &'a Pages,
    /// The layers of the reference network, of which a database's own links are the third.
    pub depth: usize,
    /// Hears of each page that could not be read. The others are used all the same.
    pub warn: &'a dyn Fn(&str),
}

fn strings<'v>(value: &'v Value, found: &mut Vec<&'v str>) {
    match value {
        Value::String(text) => found.push(text),
        Value::Array(items) => items.iter().for_each(|item| strings(item, found)),
        Value::Object(fields) => fields.values().for_each(|field| strings(field, found)),
        _ => {}
    }
}

/// An issue on GitHub has a dozen addresses, which become one.
fn links_in(page: &str) -> BTreeSet<String> {
    let (json, mut texts) = (serde_json::from_str(page).unwrap_or_else(|_| Value::from(page)), Vec::new());
    strings(&json, &mut texts);
    let one =
        |url: String| match GITHUB_ISSUE.captures(&url).filter(|_| LinkKind::of(&url) != LinkKind::Patch) {
            Some(issue) => format!("https://github.com/{}/issues/{}", &issue[1], &issue[2]),
            None => url,
        };
    texts.into_iter().flat_map(urls).map(one).collect()
}

impl Inquiry<'_> {
    fn get(&self, url: &str) -> String {
        self.pages
            .get(url)
            .inspect_err(|error| (self.warn)(&format!("cannot read {url}: {error:#}")))
            .unwrap_or_default()
    }

    fn records(&self, url: &str) -> Vec<Advisory> {
        serde_json::from_str(&self.get(url)).ok().and_then(|json| records(&json)).unwrap_or_default()
    }

    /// `id` comes from [`crate::model::parse_advisory_id`]. `None` if neither GitHub nor NVD knows it.
    pub fn about(&self, id: &str) -> Option<Advisory> {
        let separator = if id.starts_with("CVE-") { "?cve_id=" } else { "/" };
        let mut found = self.records(&format!("https://api.github.com/advisories{separator}{id}"));
        let cve = [id]
            .into_iter()
            .chain(found.iter().map(|each| each.id.as_str()))
            .find(|name| name.starts_with("CVE-"))
            .map(str::to_owned);
        found.extend(cve.iter().flat_map(|cve| {
            self.records(&format!("https://services.nvd.nist.gov/rest/json/cves/2.0?cveId={cve}"))
        }));
        let mut advisory = merged(found).into_iter().find(|each| each.names().any(|name| name == id))?;

        if let Some(cve) = cve {
            let debian = self.get(&format!("https://security-tracker.debian.org/tracker/{cve}"));
            // The rest of that page links every database's search.
            let notes = debian
                .split_once(">Notes</h2>")
                .and_then(|(_, rest)| rest.split("</pre>").next())
                .unwrap_or_default();
            let comments = self.get(&format!("https://bugzilla.redhat.com/rest/bug/{cve}/comment"));
            for (database, text) in [(Database::Debian, notes), (Database::RedHat, &comments)] {
                advisory.links.extend(links_in(text).into_iter().map(|url| Link {
                    database,
                    page: None,
                    url,
                }));
            }
        }
        self.follow(&mut advisory);
        Some(advisory)
    }

    fn follow(&self, advisory: &mut Advisory) {
        let (mut layer, mut asked) = (Vec::from_iter(advisory.links.iter().cloned()), HashSet::new());
        for _ in 3..self.depth {
            layer.retain(|link| LinkKind::of(&link.url) != LinkKind::Patch && self.pages.allows(&link.url));
            layer.sort_by_key(|link| LinkKind::of(&link.url) != LinkKind::Issue);
            let mut next = Vec::new();
            for Link { database, url: page, .. } in layer {
                if asked.len() < MAX_PAGES && asked.insert(page.clone()) {
                    let found =
                        self.links_on(&page).into_iter().filter(|url| *url != page && leads_on(&page, url));
                    next.extend(found.map(|url| Link { database, page: Some(page.clone()), url }));
                }
            }
            advisory.links.extend(next.iter().cloned());
            layer = next;
        }
    }

    fn links_on(&self, page: &str) -> BTreeSet<String> {
        sources_of(page).iter().flat_map(|url| links_in(&self.get(url))).collect()
    }
}

/// The addresses that hold a page's links. GitHub and Red Hat's tracker fill their pages by script,
/// so their APIs are asked.
fn sources_of(page: &str) -> Vec<String> {
    if let Some(issue) = GITHUB_ISSUE.captures(page) {
        let address = format!("https://api.github.com/repos/{}/issues/{}", &issue[1], &issue[2]);
        vec![address.clone(), format!("{address}/timeline?per_page=100")]
    } else if let Some(issue) = RED_HAT_ISSUE.captures(page) {
        let address = format!("https://redhat.atlassian.net/rest/api/2/issue/{}", issue[1].to_uppercase());
        vec![address.clone(), format!("{address}/remotelink")]
    } else {
        vec![page.to_owned()]
    }
}
