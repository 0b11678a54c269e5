//! Reads a repository's own settings and templates, for the commands that obey them.

use anyhow::Context;
use miner::TemplateSet;

use super::output;
use super::worktree::Worktree;
use crate::policy::{self, File, Policy};
use crate::problem::Problem;
use crate::teaching::{self, FOLDER};

/// `read` gives the repository's files. Its organization's defaults are on GitHub, out of reach.
pub fn policy(name: &str, read: &dyn Fn(&str) -> Option<Vec<u8>>) -> anyhow::Result<Policy> {
    let own =
        File::parse(&policy::PATHS.into_iter().find_map(read).unwrap_or_default()).context(Problem::new(
            format!("{} of {name} has a mistake", policy::PATHS[0]),
            "docs/config.md lists the settings",
        ))?;
    Ok(Policy { own, organization: File::default() })
}

/// Adds those of a revision, or else those on disk. One that is refused is reported and passed over.
pub fn add_taught(set: &mut TemplateSet, tree: &Worktree, revision: Option<&str>) {
    for (path, parsed) in
        teaching::parse_folder(tree.list(revision, FOLDER), |path| tree.read(revision, path))
    {
        match parsed {
            Ok((_, template)) => set.teach(template.clone(), &template.lineage(), None),
            Err(error) => output::warning(&format!("{path}: {error:#}; going on without it")),
        }
    }
}
