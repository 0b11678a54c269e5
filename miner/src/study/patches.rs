//! The results of a study: each commit with its labels, and the components of a repository.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::java::Project;
use crate::model::{Labels, PatchType};

/// With fewer modules than this, a repository's components are its packages.
const MIN_MODULES: usize = 4;

/// One commit with its labels. It serializes as a line of `study --format json`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Patch {
    /// The repository's name.
    pub repo: String,
    /// The commit's full id.
    pub commit: String,
    /// When it was committed.
    pub date: jiff::Timestamp,
    /// The first line of its message.
    pub subject: String,
    /// What it is for.
    pub patch_type: PatchType,
    /// The finer labels.
    #[serde(flatten)]
    pub labels: Labels,
    /// How many Java files it changed.
    pub files: u32,
    /// How many lines it added to and removed from those that it left.
    pub lines: u32,
    /// Of a bug fix: the present components that it changed.
    pub components: Vec<String>,
    /// Of a bug fix: an earlier one that it reverts, or whose method it changed again within 30 days.
    pub refixes: Option<String>,
    /// What was weighed to tell a bug fix.
    pub signals: Vec<&'static str>,
}

/// One repository's patches.
#[non_exhaustive]
pub struct Study {
    /// Oldest first, or as they were listed.
    pub patches: Vec<Patch>,
    /// The lines of shipped Java that each component has now.
    pub components: BTreeMap<String, usize>,
}

/// The component of each file: its module, or else its package just below those that nearly all share.
pub(crate) fn components(project: &Project<'_>, paths: Vec<&str>) -> Vec<String> {
    let modules = Vec::from_iter(paths.iter().map(|path| project.module_of(path)));
    let mut sizes: BTreeMap<&str, usize> = BTreeMap::new();
    modules.iter().for_each(|module| *sizes.entry(module).or_default() += 1);
    let is_split = |module: &str| sizes.len() < MIN_MODULES || sizes[module] * 2 > paths.len();

    let packages = Vec::from_iter(paths.iter().map(|path| {
        let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
        Vec::from_iter(folder.split_once("/java/").map_or(folder, |(_, package)| package).split('/'))
    }));
    let split =
        || packages.iter().zip(&modules).filter(|(_, module)| is_split(module)).map(|(package, _)| package);
    let is_shared = |depth: &usize| {
        let mut counts: BTreeMap<&[&str], usize> = BTreeMap::new();
        split()
            .filter_map(|package| package.get(..*depth))
            .for_each(|start| *counts.entry(start).or_default() += 1);
        counts.values().any(|count| count * 5 > split().count() * 4)
    };
    let depth = (1..).take_while(is_shared).count() + 1;
    let name = |(package, module): (&Vec<&str>, &&str)| match is_split(module) {
        true => package[..depth.min(package.len())].join("."),
        false => (*module).to_owned(),
    };
    packages
        .iter()
        .zip(&modules)
        .map(name)
        .map(|name| if name.is_empty() { ".".to_owned() } else { name })
        .collect()
}
