//! Reads a file or folder that the user names, on disk or as a commit has it.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use miner::{CommitId, Repository, Template, TemplateSet};

use crate::config::policy::{File, PATHS};
use crate::model::{Problem, text};
use crate::service::teaching::{self, FOLDER};

/// About 250,000 templates.
pub const MAX_FILE_BYTES: u64 = 256 << 20;

pub struct Shelf<'a> {
    /// As the user wrote it.
    named: &'a Path,
    /// With its path in that commit.
    commit: Option<(&'a Repository, CommitId, String)>,
}

/// What an organization sets for all its repositories.
#[derive(Clone, Default)]
pub struct Defaults {
    pub settings: File,
    pub taught: Vec<Template>,
}

impl<'a> Shelf<'a> {
    pub fn on_disk(named: &'a Path) -> Self {
        Self { named, commit: None }
    }

    pub fn in_commit(named: &'a Path, repository: &'a Repository, commit: CommitId, path: String) -> Self {
        Self { named, commit: Some((repository, commit, path)) }
    }

    fn shown(&self, below: &str) -> PathBuf {
        if below.is_empty() { self.named.to_owned() } else { self.named.join(below) }
    }

    /// A file below it, or for `""` the file that it is. `None` if there is no such file.
    fn read(&self, below: &str) -> anyhow::Result<Option<Vec<u8>>> {
        if let Some((repository, commit, path)) = &self.commit {
            return Ok(repository.read_large(*commit, format!("{path}/{below}").trim_matches('/'))?);
        }
        let path = self.shown(below);
        // A pipe is read as a file is.
        let Some(file) = path.metadata().ok().filter(|found| !found.is_dir()) else { return Ok(None) };
        ensure!(file.len() <= MAX_FILE_BYTES, too_large(&path));
        let help = "check that you may read it";
        std::fs::read(&path).map(Some).context(Problem::new(format!("cannot read {}", path.display()), help))
    }

    /// The template files in a folder below it, in order, as [`Self::read`] takes them.
    fn list(&self, below: &str) -> anyhow::Result<Vec<String>> {
        let paths = match &self.commit {
            Some((repository, commit, path)) => {
                let folder = format!("{path}/{below}");
                Vec::from_iter(
                    repository.try_list(*commit, folder.trim_matches('/'))?.into_iter().map(PathBuf::from),
                )
            }
            None if !self.shown(below).is_dir() => Vec::new(),
            None => {
                let entries = self.shown(below).read_dir().and_then(Iterator::collect::<Result<Vec<_>, _>>);
                let entries =
                    entries.with_context(|| format!("cannot read {}", self.shown(below).display()))?;
                entries.iter().map(|entry| entry.path()).collect()
            }
        };
        let names = paths.iter().filter_map(|path| path.file_name()?.to_str());
        let names = names.filter(|name| teaching::is_template_file(name));
        let mut names =
            Vec::from_iter(names.map(|name| format!("{below}/{name}").trim_start_matches('/').to_owned()));
        names.sort();
        Ok(names)
    }

    /// The templates of a mined file, of a taught one, or of a folder of such files. `None` if there is
    /// no such file.
    pub fn templates(&self) -> anyhow::Result<Option<TemplateSet>> {
        match self.read("")? {
            Some(bytes) => Ok(Some(joined(vec![(self.shown(""), bytes)])?)),
            None => self.templates_in(""),
        }
    }

    fn templates_in(&self, folder: &str) -> anyhow::Result<Option<TemplateSet>> {
        let mut files = Vec::new();
        for name in self.list(folder)? {
            files.extend(self.read(&name)?.map(|bytes| (self.shown(&name), bytes)));
        }
        (!files.is_empty()).then(|| joined(files)).transpose()
    }

    /// It is a settings file, or a checkout of the organization's `.github` repository. `None` if it
    /// has neither settings nor templates.
    pub fn defaults(&self) -> anyhow::Result<Option<Defaults>> {
        let mut found = None;
        for name in ["", PATHS[0], PATHS[1]] {
            if let Some(bytes) = self.read(name)? {
                let mistake = format!("{} has a mistake", self.shown(name).display());
                let mistake = Problem::new(mistake, "docs/config.md lists the settings");
                found =
                    Some(Defaults { settings: File::parse(&bytes).context(mistake)?, taught: Vec::new() });
                break;
            }
        }
        if let Some(set) = self.templates_in(FOLDER)? {
            found.get_or_insert_default().taught = set.templates().to_vec();
        }
        Ok(found)
    }
}

/// The templates at a path on disk, which must have some.
pub fn templates_at(path: &Path) -> anyhow::Result<TemplateSet> {
    let fault = match path.is_dir() {
        true => format!("{} has no template file, whose name would end in .toml", path.display()),
        false => format!("cannot read the template file {}", path.display()),
    };
    let help = "give a file that `precfix mine` or `precfix templates teach` wrote, or a folder of them";
    Shelf::on_disk(path).templates()?.context(Problem::new(fault, help))
}

pub fn too_large(path: &Path) -> Problem {
    Problem::new(format!("{} is over 256 MiB", path.display()), "mine fewer repositories together")
}

/// A taught template takes the place of a mined one with its id.
fn joined(files: Vec<(PathBuf, Vec<u8>)>) -> anyhow::Result<TemplateSet> {
    let (mut set, mut taught) = (TemplateSet::default(), Vec::new());
    for (path, bytes) in files {
        let (text, unusable) =
            (text::normalized(&bytes), || format!("cannot use the template file {}", path.display()));
        match is_taught(&text) {
            true => taught.push(teaching::parse(&bytes).with_context(unusable)?.1),
            false => set.absorb(TemplateSet::parse(&text).with_context(unusable)?),
        }
    }
    taught.into_iter().for_each(|template| set.teach(template.clone(), &template.lineage(), None));
    Ok(set)
}

/// Told without parsing, so that a damaged file gets the error of its own kind.
fn is_taught(text: &str) -> bool {
    let opens = |starts: &[&str]| {
        text.lines().any(|line| starts.iter().any(|start| line.trim_start().starts_with(start)))
    };
    !opens(&["[[templates", "[[repositories"]) && opens(&["[rule", "rule", "defect", "[[examples"])
}
