//! `precfix check --fix`

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context, ensure};
use miner::{Error, Review, Snapshot, Suggestion};

use super::checkout::Checkout;
use super::merge;
use super::staging::Stage;
use crate::cli::output;
use crate::render::terminal::plain;

/// A review has one suggestion a line, so a line with several takes several rounds.
const MAX_ROUNDS: usize = 8;

const CHANGED: &str = "it changed during the check, so run it again";

/// What became of the files, by their paths.
#[derive(Default)]
pub struct Repairs {
    fixed: BTreeSet<String>,
    /// Each with its reason.
    refused: BTreeMap<String, String>,
    /// Opened once there is a staged file to fix.
    stage: Option<Stage>,
}

impl Repairs {
    /// Applies what can be applied, and returns the review of what is left. `head` follows the fixes.
    pub fn make(
        &mut self,
        checkout: &Checkout,
        is_staged: bool,
        head: &mut Snapshot,
        check: impl Fn(&Snapshot) -> Result<Review, Error>,
    ) -> anyhow::Result<Review> {
        let mut review = check(head)?;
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
            if is_staged && self.stage.is_none() {
                self.stage = Some(Stage::open(&checkout.tree.root, checkout.index())?);
            }
            for (path, suggestions) in by_file {
                let on_disk = checkout.tree.root.join(path);
                let done = match &self.stage {
                    Some(stage) => fix_staged(stage, path, &on_disk, head, suggestions),
                    None => fix_file(&on_disk, &suggestions),
                };
                match done {
                    Ok(()) => _ = self.fixed.insert(path.clone()),
                    Err(error) => _ = self.refused.insert(path.clone(), format!("{error:#}")),
                }
            }
            if let Some(stage) = &self.stage {
                *head = Snapshot::of_index(&checkout.tree.repository()?, Some(stage.index()))?;
            }
            review = check(head)?;
        }
        Ok(review)
    }

    /// How many files were changed.
    pub fn fixed(&self) -> usize {
        self.fixed.len()
    }

    /// Whether fixes of staged code were made on disk alone.
    pub fn are_unstaged(&self) -> bool {
        !self.fixed.is_empty() && self.stage.as_ref().is_some_and(Stage::is_scratch)
    }

    pub fn why_left(&self, checkout: &Checkout, left: &Suggestion) -> String {
        let reason = left.why_advice().or(self.refused.get(&left.path).map(String::as_str));
        let reason = reason.unwrap_or("there was more to fix than one run does, so run it again");
        plain(&format!("{}:{} was left as it is: {reason}", checkout.shown(&left.path), left.start_line))
    }
}

fn read_writable(path: &Path) -> anyhow::Result<Vec<u8>> {
    // Root could write it anyway, and so could anyone who may replace the files of its folder.
    ensure!(!path.metadata()?.permissions().readonly(), "the file is read-only");
    File::options().write(true).open(path).context("the file cannot be written")?;
    Ok(fs::read(path)?)
}

/// Applying nothing fails only if the file would not encode back to the same bytes.
fn check_encoding(file: &[u8]) -> anyhow::Result<()> {
    miner::apply(file, &[]).map(drop).context(
        "some of its bytes are not valid in its encoding, and saving it would change them; \
         convert it to UTF-8, or make the fix by hand",
    )
}

fn fix_file(path: &Path, suggestions: &[&Suggestion]) -> anyhow::Result<()> {
    let file = read_writable(path)?;
    check_encoding(&file)?;
    output::write_keeping_owner(path, miner::apply_and_tidy(&file, suggestions).context(CHANGED)?)
}

/// Makes each fix both in the index and on disk, or in neither. Unstaged edits stay, and stay unstaged.
fn fix_staged(
    stage: &Stage,
    path: &str,
    on_disk: &Path,
    index: &Snapshot,
    mut suggestions: Vec<&Suggestion>,
) -> anyhow::Result<()> {
    const CLASH: &str = "you have unstaged edits on the same lines; stage them, and run it again";
    ensure!(
        on_disk.symlink_metadata().is_ok_and(|file| file.is_file()),
        "it is staged, but gone from the disk"
    );
    let (staged, edited) = (index.read(path).context(CHANGED)?, read_writable(on_disk)?);
    check_encoding(&staged)?;

    let fixed = if merge::has_same_lines(&staged, &edited) {
        miner::apply_and_tidy(&staged, &suggestions)
    } else {
        let fits = |fixed: Vec<u8>| merge::carried_over(&staged, &fixed, &edited).is_some();
        suggestions.retain(|each| miner::apply(&staged, &[each]).is_some_and(fits));
        ensure!(!suggestions.is_empty(), CLASH);
        // The edits may use an import or a variable that the staged code no longer needs.
        miner::apply(&staged, &suggestions)
    };
    let fixed = fixed.context(CHANGED)?;
    let merged = merge::carried_over(&staged, &fixed, &edited).context(CLASH)?;
    stage.write(path, &fixed)?;
    let write = || {
        ensure!(fs::read(on_disk)? == edited, CHANGED);
        output::write_keeping_owner(on_disk, merged)
    };
    write().or_else(|error| stage.write(path, &staged).and(Err(error)))
}
