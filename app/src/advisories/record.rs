//! Reads the records of OSV, of GitHub's API, and of NVD in its versions 1.1 and 2.0.
//!
//! Each has dozens of optional fields of which few matter here, so they are picked from the JSON.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use miner::trace::{Advisory, Database, Link};
use serde_json::Value;

use super::urls;

/// The published advisories in one record, a list or a feed. `None` if it is none of those.
pub fn records(value: &Value) -> Option<Vec<Advisory>> {
    let is_record = value["ghsa_id"].is_string() || value["cve"].is_object() || value["id"].is_string();
    if !is_record {
        let list = value.as_array().or_else(|| {
            ["CVE_Items", "vulnerabilities", "vulns"].iter().find_map(|key| value[key].as_array())
        })?;
        return list.iter().map(records).collect::<Option<Vec<_>>>().map(|lists| lists.concat());
    }
    let is_withdrawn = value["withdrawn"].is_string()
        || value["withdrawn_at"].is_string()
        || value["cve"]["vulnStatus"] == "Rejected";
    let is_public = !is_withdrawn && value["state"].as_str().is_none_or(|state| state == "published");
    let advisory = if value["ghsa_id"].is_string() {
        github(value)
    } else if value["cve"].is_object() {
        nvd(value)
    } else {
        osv(value)
    };
    // An id is quoted in comments, so it must be no more than a name.
    let is_name = |id: &String| {
        (1..=64).contains(&id.len())
            && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_:.".contains(&byte))
    };
    let is_named = advisory.names().all(is_name);
    is_named.then(|| Vec::from_iter(is_public.then_some(advisory)))
}

/// What stands at the end of a path of keys, through any lists on the way.
fn all<'v>(value: &'v Value, path: &str) -> Vec<&'v Value> {
    let (key, rest) = path.split_once('.').unwrap_or((path, ""));
    match value {
        Value::Array(items) => items.iter().flat_map(|item| all(item, path)).collect(),
        Value::Null => Vec::new(),
        _ if path.is_empty() => vec![value],
        _ => all(&value[key], rest),
    }
}

fn texts(value: &Value, paths: &[&str]) -> Vec<String> {
    let found = paths.iter().flat_map(|path| all(value, path)).filter_map(Value::as_str);
    found.map(str::trim).filter(|text| !text.is_empty()).map(str::to_owned).collect()
}

/// With the links that its text has besides `references`.
fn advisory(
    database: Database,
    names: Vec<String>,
    text: Vec<String>,
    published: Vec<String>,
    references: Vec<String>,
) -> Advisory {
    let mut advisory = Advisory::default();
    advisory.id =
        names.iter().find(|name| name.starts_with("CVE-")).or(names.first()).cloned().unwrap_or_default();
    advisory.aliases = names.into_iter().filter(|name| *name != advisory.id).collect();
    advisory.text = text.join("\n");
    // NVD leaves the zone out.
    let time = |text: &String| {
        text.parse::<Timestamp>()
            .ok()
            .or_else(|| TimeZone::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok())
    };
    advisory.published = published.first().and_then(time);
    advisory.links = references
        .into_iter()
        .chain(urls(&advisory.text))
        .map(|url| Link { database, page: None, url })
        .collect();
    advisory
}

fn osv(record: &Value) -> Advisory {
    let get = |paths: &[&str]| texts(record, paths);
    let database = if get(&["id"]).concat().starts_with("GHSA-") { Database::GitHub } else { Database::Nvd };
    let mut found = advisory(
        database,
        get(&["id", "aliases"]),
        get(&["summary", "details"]),
        get(&["published"]),
        get(&["references.url"]),
    );
    found.products.extend(get(&["affected.package.name", "database_specific.cpe_products"]));
    for range in all(record, "affected.ranges") {
        let (fixed, repository) = (texts(range, &["events.fixed"]), texts(range, &["repo"]).concat());
        if range["type"] == "GIT" {
            let url = |commit| format!("{}/commit/{commit}", repository.trim_end_matches(".git"));
            found.links.extend(fixed.into_iter().map(|commit| Link {
                database,
                page: None,
                url: url(commit),
            }));
        } else {
            found.fixed.extend(fixed);
            found.last_affected.extend(texts(range, &["events.last_affected"]));
        }
    }
    found
}

fn github(record: &Value) -> Advisory {
    let get = |paths: &[&str]| texts(record, paths);
    let mut found = advisory(
        Database::GitHub,
        get(&["ghsa_id", "cve_id"]),
        get(&["summary", "description"]),
        get(&["published_at"]),
        get(&["references"]),
    );
    found.products.extend(get(&["vulnerabilities.package.name", "source_code_location"]));
    let versions = get(&["vulnerabilities.first_patched_version", "vulnerabilities.patched_versions"]);
    found
        .fixed
        .extend(versions.iter().flat_map(|list| list.split(',')).map(|version| version.trim().to_owned()));
    found
}

fn nvd(record: &Value) -> Advisory {
    let get = |paths: &[&str]| texts(record, paths);
    let descriptions =
        [all(record, "cve.description.description_data"), all(record, "cve.descriptions")].concat();
    let english =
        descriptions.into_iter().filter(|each| each["lang"] == "en").flat_map(|each| texts(each, &["value"]));
    let references = get(&["cve.references.reference_data.url", "cve.references.url"]);
    let mut found = advisory(
        Database::Nvd,
        get(&["cve.CVE_data_meta.ID", "cve.id"]),
        english.collect(),
        get(&["publishedDate", "cve.published"]),
        references,
    );
    let paths = [
        "configurations.nodes.cpe_match",
        "configurations.nodes.children.cpe_match",
        "cve.configurations.nodes.cpeMatch",
    ];
    let product = |entry: &Value| {
        Vec::from_iter(texts(entry, &["cpe23Uri", "criteria"]).concat().split(':').skip(3).take(2)).join(":")
    };
    let entries = Vec::from_iter(
        paths.iter().flat_map(|path| all(record, path)).filter(|entry| entry["vulnerable"] != false),
    );
    found.products.extend(entries.iter().map(|entry| product(entry)));
    // The products after the first only contain it, and have versions of their own.
    for entry in entries.iter().filter(|entry| product(entry) == product(entries[0])) {
        found.fixed.extend(texts(entry, &["versionEndExcluding"]));
        found.last_affected.extend(texts(entry, &["versionEndIncluding"]));
    }
    found
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const FIX: &str = "https://github.com/acme/shop/commit/0a1b2c3d";

    #[test]
    fn every_format_says_the_same() {
        let cpe = "cpe:2.3:a:acme:shop:*:*:*:*:*:*:*:*";
        let text = json!([{ "lang": "es", "value": "Mal." }, { "lang": "en", "value": "Bad." }]);
        for record in [
            json!({ "id": "GHSA-aaaa-bbbb-cccc", "aliases": ["CVE-2024-0001"], "details": "Bad.", "published": "2024-03-01T10:00:00Z",
                "affected": [{ "package": { "name": "acme:shop" }, "ranges": [
                    { "type": "ECOSYSTEM", "events": [{ "introduced": "0" }, { "fixed": "1.2" }] },
                    { "type": "GIT", "repo": "https://github.com/acme/shop.git", "events": [{ "fixed": "0a1b2c3d" }] }] }] }),
            json!([{ "ghsa_id": "GHSA-aaaa-bbbb-cccc", "cve_id": "CVE-2024-0001", "summary": "Bad.", "published_at": "2024-03-01T10:00:00Z",
                "references": [FIX], "vulnerabilities": [{ "package": { "name": "acme:shop" }, "first_patched_version": "1.2" }] }]),
            json!({ "CVE_Items": [{ "publishedDate": "2024-03-01T10:00Z",
                "cve": { "CVE_data_meta": { "ID": "CVE-2024-0001" }, "description": { "description_data": text }, "references": { "reference_data": [{ "url": FIX }] } },
                "configurations": { "nodes": [{ "cpe_match": [{ "cpe23Uri": cpe, "versionEndExcluding": "1.2" }] }] } }] }),
            json!({ "vulnerabilities": [{ "cve": { "id": "CVE-2024-0001", "published": "2024-03-01T10:00:00.000", "descriptions": text,
                "references": [{ "url": FIX }], "configurations": [{ "nodes": [{ "cpeMatch": [{ "criteria": cpe, "versionEndExcluding": "1.2" }] }] }] } }] }),
        ] {
            let [read] = &records(&record).unwrap()[..] else { panic!("one advisory in {record}") };
            assert_eq!((&*read.id, &*read.text), ("CVE-2024-0001", "Bad."), "{record}");
            assert_eq!(read.published.unwrap().to_string(), "2024-03-01T10:00:00Z");
            assert_eq!(
                Vec::from_iter(read.products.iter().chain(&read.fixed)),
                ["acme:shop", "1.2"],
                "{record}"
            );
            assert_eq!(Vec::from_iter(read.links.iter().map(|link| &link.url)), [FIX], "{record}");
        }
    }

    #[test]
    fn only_what_is_published_and_stands_is_read() {
        for record in [
            json!({ "ghsa_id": "GHSA-aaaa-bbbb-cccc", "state": "draft" }),
            json!({ "ghsa_id": "GHSA-aaaa-bbbb-cccc", "state": "published", "withdrawn_at": "2024-03-01T10:00:00Z" }),
            json!({ "id": "CVE-2024-0001", "withdrawn": "2024-03-01T10:00:00Z" }),
            json!({ "cve": { "id": "CVE-2024-0001", "vulnStatus": "Rejected" } }),
        ] {
            assert_eq!(records(&record), Some(Vec::new()), "{record}");
        }
        assert_eq!(records(&json!({ "name": "shop" })), None);
        assert_eq!(records(&json!({ "id": "`@ana`" })), None);
    }
}
