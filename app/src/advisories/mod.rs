//! Where advisories come from: files of records and of links, and the databases themselves.

mod hosts;
mod links;
pub mod online;
mod pace;
mod pages;
mod record;

use std::path::Path;

use anyhow::{Context, ensure};
use miner::trace::Advisory;

pub use links::add_links;
pub use pages::Pages;
pub use record::records;

use crate::model::{Problem, text};

/// The records in a JSON file, or in those below a folder. `warn` hears of each file that is passed over.
pub fn read(path: &Path, warn: &dyn Fn(&str)) -> anyhow::Result<Vec<Advisory>> {
    let help = "give a folder of OSV, GitHub or NVD records in JSON, or one such file";
    ensure!(path.exists(), Problem::new(format!("{} does not exist", path.display()), help));
    let walk = ignore::WalkBuilder::new(path)
        .standard_filters(false)
        .hidden(true)
        .sort_by_file_path(Path::cmp)
        .build();
    let is_json = |file: &Path| file.extension().is_some_and(|suffix| suffix.eq_ignore_ascii_case("json"));
    let files = walk
        .flatten()
        .map(|entry| entry.into_path())
        .filter(|file| file.is_file() && (is_json(file) || file == path));
    let (mut found, mut has_records) = (Vec::new(), false);
    for file in files {
        let read = || {
            records(&serde_json::from_str(&text::read(&file)?).context("it is not JSON")?)
                .context("it is no OSV, GitHub or NVD record")
        };
        match read() {
            Ok(records) => (has_records, _) = (true, found.extend(records)),
            Err(error) => warn(&format!("{} is left out: {error:#}", file.display())),
        }
    }
    ensure!(has_records, Problem::new(format!("{} holds no advisory", path.display()), help));
    Ok(merged(found))
}

/// One for each vulnerability, whichever of its ids the records go by, in the order of the ids.
pub fn merged(records: Vec<Advisory>) -> Vec<Advisory> {
    let (mut all, mut positions) =
        (Vec::<Option<Advisory>>::new(), std::collections::HashMap::<String, usize>::new());
    for mut record in records {
        let known = Vec::from_iter(record.names().filter_map(|name| positions.get(name).copied()));
        for mut earlier in known.into_iter().filter_map(|position| all[position].take()) {
            earlier.absorb(record);
            record = earlier;
        }
        positions.extend(record.names().map(|name| (name.clone(), all.len())));
        all.push(Some(record));
    }
    let mut all = Vec::from_iter(all.into_iter().flatten());
    all.sort_by(|a, b| a.id.cmp(&b.id));
    all
}

/// The web addresses in prose, Markdown or HTML.
fn urls(text: &str) -> impl Iterator<Item = String> {
    let found = linkify::LinkFinder::new().kinds(&[linkify::LinkKind::Url]).links(text);
    found.map(|link| link.as_str().replace("&amp;", "&")).filter(|url| url.starts_with("http"))
}
