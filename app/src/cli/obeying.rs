//! Reads a repository's own settings and templates, for the commands that obey them.

use std::collections::BTreeSet;
use std::sync::Mutex;

use anyhow::Context;
use miner::{Source, Template, TemplateSet};

use super::output;
use super::worktree::Worktree;
use crate::config::policy::{self, File, Policy};
use crate::model::Problem;
use crate::service::teaching::{self, FOLDER};

/// Gives a repository's file. `None` only if there is none.
type Read<'a> = &'a dyn Fn(&str) -> anyhow::Result<Option<Vec<u8>>>;

pub fn policy_of(source: &Source) -> anyhow::Result<Policy> {
    try_policy(source.name(), &|path| Ok(source.repository().read_followed(source.head(), path)?))
}

/// Without the organization's defaults, which are on GitHub.
pub fn try_policy(name: &str, read: Read<'_>) -> anyhow::Result<Policy> {
    let content = policy::PATHS.into_iter().find_map(|path| read(path).transpose()).transpose();
    let content = content.with_context(|| format!("cannot read the settings of {name}"))?;
    let own = File::parse(&content.unwrap_or_default()).context(Problem::new(
        format!("{} of {name} has a mistake", policy::PATHS[0]),
        "docs/config.md lists the settings",
    ))?;
    Ok(Policy { own, organization: File::default() })
}

/// For files that a command can do without, such as `.gitattributes`. It warns once of each that
/// cannot be read.
pub fn with_warnings(
    read: impl Fn(&str) -> anyhow::Result<Option<Vec<u8>>>,
) -> impl Fn(&str) -> Option<Vec<u8>> {
    let reported = Mutex::new(BTreeSet::new());
    move |path| {
        read(path).unwrap_or_else(|error| {
            if reported.lock().is_ok_and(|mut paths| paths.insert(path.to_owned())) {
                output::warning(&format!("{error:#}; going on without it"));
            }
            None
        })
    }
}

/// Adds those of a revision, or else those on disk. One that is refused is reported and passed over.
pub fn add_taught(set: &mut TemplateSet, tree: &Worktree, revision: Option<&str>) {
    for template in taught(tree, revision, &mut |warning| output::warning(&warning)) {
        set.teach(template.clone(), &template.lineage(), None);
    }
}

/// The templates that [`add_taught`] adds.
pub fn taught(tree: &Worktree, revision: Option<&str>, warn: &mut dyn FnMut(String)) -> Vec<Template> {
    let paths = tree.list(revision, FOLDER).unwrap_or_else(|error| {
        warn(format!("{error:#}; going on without the templates in {FOLDER}"));
        Vec::new()
    });
    let mut templates = Vec::new();
    for (path, parsed) in teaching::parse_folder(paths, |path| tree.read(revision, path).ok()?) {
        match parsed {
            Ok((_, template)) => templates.push(template),
            Err(error) => warn(format!("{path}: {error:#}; going on without it")),
        }
    }
    templates
}
