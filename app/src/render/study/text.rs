//! A study for a terminal.

use super::{Report, Share};
use crate::render::count;
use crate::render::terminal::{BOLD, plain};

fn section(title: &str, lines: impl IntoIterator<Item = String>) -> String {
    let lines: String = lines.into_iter().map(|line| format!("  {}\n", plain(&line))).collect();
    if lines.is_empty() { lines } else { format!("\n{BOLD}{title}{BOLD:#}\n{lines}") }
}

fn line(Share { name, count, percent }: &Share) -> String {
    format!("{name:22} {count:7} {percent:5.1}%")
}

impl Report {
    pub fn to_text(&self) -> String {
        let shares = |title: &str, shares: &[Share]| {
            section(title, shares.iter().filter(|share| share.count > 0).map(line))
        };
        let types = self.types.iter().map(|row| {
            format!(
                "{}   median {} lines, nine in ten within {}",
                line(&row.share),
                row.median_lines,
                row.large_lines
            )
        });
        let years = self.years.iter().map(|year| {
            format!("{}  {:6} of {:6} {:5.1}%", year.year, year.bugs.count, year.patches, year.bugs.percent)
        });
        let components = self.components.iter().map(|each| {
            format!(
                "{:4.1} × {} {}: {} fixes, {:.1}% of them in {:.1}% of the code",
                each.ratio,
                each.repository,
                each.name,
                each.fixes.count,
                each.fixes.percent,
                each.code.percent
            )
        });
        let chains = self.chains.iter().map(|each| {
            format!(
                "{:3} more after {}@{} {}",
                each.followers,
                each.repository,
                &each.commit[..10],
                each.subject
            )
        });
        let repositories = self.repositories.iter().map(|each| {
            format!(
                "{:32} {:6} patches, {:4.1}% bugs ({:.1}% lately), {:.1}% on failure paths, {:.1}% fixed again",
                each.name, each.patches, each.bugs.percent, each.recent_bugs.percent, each.failure_paths.percent, each.refixed.percent
            )
        });
        [
            format!(
                "{BOLD}{} to Java, {} among them{BOLD:#}\n",
                count(self.patches, "patch", "patches"),
                count(self.bugs, "bug fix", "bug fixes")
            ),
            section("What to act on", self.advice.iter().map(|sentence| format!("- {sentence}"))),
            section("What patches do", types.filter(|_| self.patches > 0)),
            section("Bug fixes by year", years),
            shares("Bug patterns", &self.patterns),
            shares("Consequences", &self.consequences),
            shares(
                "Bugs on failure paths",
                &[std::slice::from_ref(&self.failure_paths), &self.failure_paths_by_pattern].concat(),
            ),
            section(
                "Components with more than their share of the last two years' fixes",
                components.chain(self.too_few.iter().cloned()),
            ),
            section(&format!("Fixes that needed fixing again: {:.1}%", self.refixed.percent), chains),
            shares("Performance techniques", &self.performance),
            shares("Reliability techniques", &self.reliability),
            shares("Tools that are named", &self.tools),
            section("Repositories", repositories),
        ]
        .concat()
    }
}
