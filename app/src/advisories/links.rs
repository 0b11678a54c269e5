//! A table of links that were collected earlier, which stands in for the pages that have them.

use std::collections::HashMap;

use anyhow::{Context, bail};
use miner::trace::{Advisory, Database, Link};

use crate::model::Problem;

const HELP: &str = "its first row must name the columns cve, source, page and url";

/// `table` is CSV with commas, semicolons or tabs. Rows about other advisories are passed over.
pub fn add_links(advisories: &mut [Advisory], table: &str, warn: &dyn Fn(&str)) -> anyhow::Result<()> {
    // Excel can start a file with the name of its separator.
    let table = table
        .strip_prefix("sep=")
        .and_then(|rest| rest.split_once('\n'))
        .map_or(table, |(_, rest)| rest)
        .trim_start();
    let header = table.lines().next().unwrap_or_default();
    let delimiter = header.bytes().find(|byte| b",;\t".contains(byte)).unwrap_or(b',');
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .flexible(true)
        .trim(csv::Trim::All)
        .from_reader(table.as_bytes());
    let header = reader.headers()?.clone();
    let column = |name: &str| header.iter().position(|each| each.eq_ignore_ascii_case(name));
    let required =
        |name: &str| column(name).context(Problem::new(format!("it has no column `{name}`"), HELP));
    let (id, source, url, page) = (required("cve")?, required("source")?, required("url")?, column("page"));

    let names = (0..)
        .zip(&*advisories)
        .flat_map(|(position, each)| each.names().map(move |name| (name.to_uppercase(), position)));
    let positions: HashMap<String, usize> = names.collect();
    for row in reader.records() {
        let row = row?;
        let cell = |column: usize| row.get(column).unwrap_or_default();
        let Some(&position) = positions.get(&cell(id).to_uppercase()) else { continue };
        let link = || {
            let database = match cell(source).to_lowercase().replace(' ', "").as_str() {
                "nvd" => Database::Nvd,
                "github" => Database::GitHub,
                "debian" => Database::Debian,
                "redhat" => Database::RedHat,
                other => bail!("`{other}` is none of nvd, github, debian and redhat"),
            };
            anyhow::ensure!(!cell(url).is_empty(), "it has no url");
            Ok(Link {
                database,
                page: page.map(cell).filter(|page| !page.is_empty()).map(str::to_owned),
                url: cell(url).to_owned(),
            })
        };
        match link() {
            Ok(link) => drop(advisories[position].links.insert(link)),
            Err(error) => warn(&format!(
                "the link on line {} is left out: {error}",
                row.position().map_or(0, csv::Position::line)
            )),
        }
    }
    Ok(())
}
