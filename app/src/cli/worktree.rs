//! The folder that `check` works in: a checkout, a bare repository, or plain files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use miner::{Error, Repository, Snapshot};

use crate::problem::Problem;

pub struct Worktree {
    pub root: PathBuf,
    /// What the user named, for messages.
    given: PathBuf,
    git: Option<Repository>,
}

impl Worktree {
    /// The repository that holds `path`, or else the folder that seems to be its project.
    pub fn around(path: &Path) -> anyhow::Result<Self> {
        let path = real(path)?;
        for folder in path.ancestors().filter(|folder| folder.is_dir()) {
            match Repository::open(folder) {
                Ok(repository) => {
                    return Ok(Self { root: folder.to_owned(), given: path.clone(), git: Some(repository) });
                }
                Err(Error::NotARepository(_)) => {}
                Err(error) => return Err(error.into()),
            }
        }
        let current = real(Path::new("."))
            .ok()
            .filter(|current| path.starts_with(current) && current.parent().is_some());
        let own = path.ancestors().find(|folder| folder.is_dir()).unwrap_or(&path);
        Ok(Self { root: current.unwrap_or_else(|| own.to_owned()), given: path.clone(), git: None })
    }

    pub fn git(&self) -> Option<&Repository> {
        self.git.as_ref()
    }

    pub fn repository(&self) -> anyhow::Result<Repository> {
        let help =
            "run it in a checkout, which `check` also takes as --repo; outside one it needs --templates";
        Ok(self.git.clone().ok_or_else(|| {
            Problem::new(format!("{} is not in a git repository", self.given.display()), help)
        })?)
    }

    pub fn is_bare(&self) -> bool {
        self.git.is_some() && !self.root.join(".git").exists()
    }

    /// A file at a revision, or else as it is on disk.
    pub fn read(&self, revision: Option<&str>, path: &str) -> Option<Vec<u8>> {
        match revision.or(self.is_bare().then_some("HEAD")).zip(self.git.as_ref()) {
            Some((revision, git)) => git.read(git.resolve(revision).ok()?, path),
            None => std::fs::read(self.root.join(path)).ok(),
        }
    }

    /// The paths of the files in one folder, likewise.
    pub fn list(&self, revision: Option<&str>, folder: &str) -> Vec<String> {
        if let Some((revision, git)) = revision.or(self.is_bare().then_some("HEAD")).zip(self.git.as_ref()) {
            return git.resolve(revision).map(|commit| git.list(commit, folder)).unwrap_or_default();
        }
        let entries = self.root.join(folder).read_dir().into_iter().flatten().flatten();
        let mut paths = Vec::from_iter(entries.filter_map(|entry| self.spell(&entry.path())));
        paths.sort();
        paths
    }

    /// The files on disk, or those of a bare repository's `HEAD`.
    pub fn present(&self) -> anyhow::Result<Snapshot> {
        match self.git.as_ref().filter(|_| self.is_bare()) {
            Some(git) => Ok(Snapshot::of_commit(git, git.resolve("HEAD")?)?),
            None => Ok(self.snapshot()),
        }
    }

    /// A path as git spells it. One that is not there from here is tried from the root.
    pub fn relative(&self, path: &Path) -> anyhow::Result<String> {
        let full = match real(path).ok().filter(|full| full.starts_with(&self.root)) {
            Some(full) => full,
            None if self.is_bare() => self.root.join(path),
            None => real(&self.root.join(path)).or_else(|_| real(path))?,
        };
        let outside = || {
            Problem::new(
                format!("{} is outside {}", path.display(), self.root.display()),
                "check one repository at a time",
            )
        };
        Ok(self.spell(&full).ok_or_else(outside)?)
    }

    fn spell(&self, full: &Path) -> Option<String> {
        let parts = full.strip_prefix(&self.root).ok()?.iter().map(|part| part.to_string_lossy());
        Some(parts.collect::<Vec<_>>().join("/"))
    }

    /// The files on disk, without other repositories and without those that git ignores and does not track.
    pub fn snapshot(&self) -> Snapshot {
        let walk = ignore::WalkBuilder::new(&self.root)
            .filter_entry(|entry| entry.depth() == 0 || !entry.path().join(".git").exists())
            .build();
        let files = walk.flatten().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
        let mut paths = BTreeSet::from_iter(files.filter_map(|entry| self.spell(entry.path())));
        let is_plain = |full: PathBuf| full.is_file() && real(&full).is_ok_and(|real| real == full);
        for path in self.git.iter().flat_map(Repository::tracked) {
            if !paths.contains(&path) && is_plain(self.root.join(&path)) {
                paths.insert(path);
            }
        }
        Snapshot::of_files(&self.root, &Vec::from_iter(paths))
    }
}

fn real(path: &Path) -> Result<PathBuf, Error> {
    path.canonicalize().map_err(|_| Error::MissingPath(path.to_owned()))
}
