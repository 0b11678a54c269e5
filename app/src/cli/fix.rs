//! `precfix check --fix`

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context, ensure};
use miner::{Error, Review, Suggestion};

use super::output;
use crate::render::count;
use crate::render::terminal::plain;

/// A review has one suggestion a line, so a line with several takes several rounds.
const MAX_ROUNDS: usize = 8;

/// What became of the files, by their paths.
#[derive(Default)]
pub struct Repairs {
    fixed: BTreeSet<String>,
    /// Each with its reason.
    refused: BTreeMap<String, String>,
}

impl Repairs {
    /// Applies what can be applied, and returns the review of what is left.
    pub fn make(&mut self, root: &Path, check: impl Fn() -> Result<Review, Error>) -> Result<Review, Error> {
        let mut review = check()?;
        for _ in 0..MAX_ROUNDS {
            let mut by_file: BTreeMap<&String, Vec<&Suggestion>> = BTreeMap::new();
            for suggestion in &review.suggestions {
                if suggestion.replacement.is_some() && !self.refused.contains_key(&suggestion.path) {
                    by_file.entry(&suggestion.path).or_default().push(suggestion);
                }
            }
            if by_file.is_empty() {
                break;
            }
            for (path, suggestions) in by_file {
                if let Err(error) = fix_file(&root.join(path), &suggestions) {
                    self.refused.insert(path.clone(), format!("{error:#}"));
                } else {
                    self.fixed.insert(path.clone());
                }
            }
            review = check()?;
        }
        Ok(review)
    }

    /// A line for each suggestion that is left, and the number of files that were changed.
    pub fn report(&self, left: &[Suggestion]) -> String {
        let line = |each: &Suggestion| {
            let reason = each.why_advice().or(self.refused.get(&each.path).map(String::as_str));
            let reason = reason.unwrap_or("there was more to fix than one run does, so run it again");
            format!("{}:{} was left as it is: {}\n", plain(&each.path), each.start_line, plain(reason))
        };
        let lines: String = left.iter().map(line).collect();
        format!("{lines}Fixed {}.", count(self.fixed.len(), "file", "files"))
    }
}

fn fix_file(path: &Path, suggestions: &[&Suggestion]) -> anyhow::Result<()> {
    // Root could write it anyway, and so could anyone who may replace the files of its folder.
    ensure!(!path.metadata()?.permissions().readonly(), "the file is read-only");
    File::options().write(true).open(path).context("the file cannot be written")?;
    let file = fs::read(path)?;
    // Applying nothing fails only if the file would not encode back to the same bytes.
    miner::apply(&file, &[]).context(
        "some of its bytes are not valid in its encoding, and saving it would change them; \
         convert it to UTF-8, or make the fix by hand",
    )?;
    let fixed = miner::apply_and_tidy(&file, suggestions);
    output::write_keeping_owner(path, fixed.context("it changed during the check, so run it again")?)
}
