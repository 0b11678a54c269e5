//! Prints what `check` finds in one repository or several, as it finds it.

use std::io::Write;
use std::path::{Path, PathBuf};

use miner::{Explanation, Snapshot, Suggestion, TemplateSet};
use serde::Serialize;
use serde_json::Value;

use super::checkout::Checkout;
use crate::cli::output;
use crate::render::{explanation, patch, sarif, terminal};

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    /// One JSON object on each line
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// A patch for `git apply` and reviewdog; advice goes to standard error
    Diff,
}

pub struct Printer {
    format: Format,
    /// Where a patch for several repositories applies: in this folder if it holds them all, or else in
    /// the nearest that does. A patch cannot lead out of its folder.
    common: PathBuf,
    /// SARIF has one log, with a run for each repository.
    runs: Vec<Value>,
}

#[derive(Serialize)]
struct Line<'a, T> {
    #[serde(flatten)]
    fields: T,
    #[serde(skip_serializing_if = "Option::is_none")]
    repo: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    root: Option<&'a str>,
}

fn name_of(checkout: &Checkout) -> Option<String> {
    let name = checkout.label().and(checkout.tree.root.file_name())?;
    Some(name.to_string_lossy().into_owned())
}

fn print_json(checkout: &Checkout, fields: impl Serialize) -> anyhow::Result<()> {
    output::print_json(&Line { fields, repo: name_of(checkout), root: checkout.label() })
}

impl Printer {
    pub fn new<'c>(format: Format, checkouts: impl Iterator<Item = &'c Checkout> + Clone) -> Self {
        let holds_all = |folder: &&Path| checkouts.clone().all(|each| each.tree.root.starts_with(folder));
        let here = Path::new(".").canonicalize().ok();
        let above = checkouts.clone().take(1).flat_map(|first| first.tree.root.ancestors().skip(1));
        let common = here.as_deref().into_iter().chain(above).find(holds_all);
        Self { format, common: common.map(Path::to_owned).unwrap_or_default(), runs: Vec::new() }
    }

    pub fn suggestions(
        &mut self,
        checkout: &Checkout,
        suggestions: &[Suggestion],
        templates: &TemplateSet,
        files: &Snapshot,
    ) -> anyhow::Result<()> {
        let text = |suggestion: &Suggestion| shown(checkout, suggestion, templates) + "\n";
        let read = |path: &str| files.read(path);
        match self.format {
            Format::Text => suggestions.iter().try_for_each(|suggestion| output::print(&text(suggestion)))?,
            Format::Json => suggestions.iter().try_for_each(|suggestion| print_json(checkout, suggestion))?,
            Format::Sarif => {
                let run = sarif::run(suggestions, templates, &read);
                self.runs.push(match name_of(checkout) {
                    Some(name) => sarif::one_of_several(run, &name, &checkout.tree.root),
                    None => run,
                });
            }
            Format::Diff => {
                let advice = suggestions.iter().filter(|each| each.replacement.is_none());
                advice.for_each(|advice| output::note(&text(advice)));
                let folder = checkout.label().and(checkout.tree.root.strip_prefix(&self.common).ok());
                let folder = String::from_iter(
                    folder.into_iter().flatten().map(|name| format!("{}/", name.display())),
                );
                std::io::stdout().write_all(&patch::in_folder(&folder, suggestions, &read))?;
            }
        }
        Ok(())
    }

    pub fn explanation(
        &self,
        checkout: &Checkout,
        (path, line): (&str, u32),
        found: &Explanation,
        templates: &TemplateSet,
    ) -> anyhow::Result<()> {
        if self.format == Format::Json {
            return print_json(checkout, explanation::json(path, line, found, templates));
        }
        Ok(output::print(&explanation::text(&checkout.shown(path), line, found, templates))?)
    }

    pub fn finish(self) -> anyhow::Result<()> {
        if self.format == Format::Sarif { output::print_json(&sarif::of_runs(self.runs)) } else { Ok(()) }
    }
}

fn shown(checkout: &Checkout, suggestion: &Suggestion, templates: &TemplateSet) -> String {
    let mut moved = suggestion.clone();
    moved.path = checkout.shown(&suggestion.path);
    terminal::suggestion(&moved, templates.get(&suggestion.template))
}
