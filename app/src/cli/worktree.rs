//! The folder that `check` works in: a checkout, a bare repository, or plain files.

use std::collections::BTreeSet;
use std::io;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, ensure};
use miner::{Error, Repository, Snapshot};

use crate::model::Problem;

/// As for a file in a commit.
const MAX_FILE_BYTES: u64 = 2 << 20;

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

    /// The repositories directly inside a folder that is not one itself, in order, damaged ones too.
    pub fn checkouts_in(folder: &Path) -> Vec<PathBuf> {
        let is_repository = |path: &Path| {
            !matches!(Repository::open(path), Err(Error::NotARepository(_) | Error::MissingPath(_)))
        };
        if is_repository(folder) {
            return Vec::new();
        }
        let entries = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let mut inside = Vec::from_iter(entries.filter(|path| path.is_dir() && is_repository(path)));
        inside.sort();
        inside
    }

    pub fn git(&self) -> Option<&Repository> {
        self.git.as_ref()
    }

    pub fn repository(&self) -> anyhow::Result<Repository> {
        let help = "run it in a checkout, which `check` also takes as --repo";
        Ok(self.git.clone().ok_or_else(|| {
            Problem::new(format!("{} is not in a git repository", self.given.display()), help)
        })?)
    }

    pub fn is_bare(&self) -> bool {
        self.git.is_some() && !self.root.join(".git").exists()
    }

    /// A file at a revision, or else as it is on disk. `None` only if there is none.
    pub fn read(&self, revision: Option<&str>, path: &str) -> anyhow::Result<Option<Vec<u8>>> {
        if let Some((revision, git)) = self.in_git(revision) {
            return Ok(git.read_followed(git.resolve(revision)?, path)?);
        }
        let Some(file) = self.on_disk(path)? else { return Ok(None) };
        ensure!(file.is_file(), unreadable(path));
        ensure!(file.len() <= MAX_FILE_BYTES, Error::TooLarge(format!("{path} is over 2 MiB")));
        std::fs::read(self.root.join(path)).map(Some).with_context(|| unreadable(path))
    }

    /// Whether a path from the root is that of a file, or of a folder with files, likewise.
    pub fn has(&self, revision: Option<&str>, path: &Path) -> bool {
        let path = path.to_string_lossy();
        matches!(self.read(revision, &path), Ok(Some(_)))
            || self.list(revision, &path).is_ok_and(|files| !files.is_empty())
    }

    /// The paths of the files in one folder, likewise.
    pub fn list(&self, revision: Option<&str>, folder: &str) -> anyhow::Result<Vec<String>> {
        if let Some((revision, git)) = self.in_git(revision) {
            return Ok(git.try_list(git.resolve(revision)?, folder)?);
        }
        if !self.on_disk(folder)?.is_some_and(|found| found.is_dir()) {
            return Ok(Vec::new());
        }
        let entries = self.root.join(folder).read_dir().and_then(Iterator::collect::<io::Result<Vec<_>>>);
        let entries = entries.with_context(|| unreadable(folder))?;
        let mut paths = Vec::from_iter(entries.iter().filter_map(|entry| self.spell(&entry.path())));
        paths.sort();
        Ok(paths)
    }

    fn in_git<'r>(&self, revision: Option<&'r str>) -> Option<(&'r str, &Repository)> {
        revision.or(self.is_bare().then_some("HEAD")).zip(self.git.as_ref())
    }

    /// What a path leads to. A link to nothing is a mistake, and not an absence.
    fn on_disk(&self, path: &str) -> anyhow::Result<Option<std::fs::Metadata>> {
        let full = self.root.join(path);
        match full.metadata() {
            Ok(found) => Ok(Some(found)),
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                let broken = format!("{path} goes through a symbolic link that leads to nothing");
                ensure!(
                    !full.ancestors().any(|part| part.is_symlink() && !part.exists()),
                    Error::BrokenLink(broken)
                );
                Ok(None)
            }
            Err(error) => Err(error).with_context(|| unreadable(path)),
        }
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

    /// A path from here as git spells it, whether or not it exists. Links inside the repository are not
    /// followed, since a branch can point them anywhere. `None` if it is outside.
    pub fn as_written(&self, path: &Path) -> Option<String> {
        let mut full = PathBuf::new();
        for part in std::path::absolute(path).ok()?.components() {
            match part {
                Component::ParentDir => _ = full.pop(),
                name => full.push(name),
            }
            if !full.starts_with(&self.root) {
                full = real(&full).ok()?;
            }
        }
        self.spell(&full)
    }

    fn spell(&self, full: &Path) -> Option<String> {
        let parts = full.strip_prefix(&self.root).ok()?.iter().map(|part| part.to_string_lossy());
        Some(parts.collect::<Vec<_>>().join("/"))
    }

    /// The files on disk, without other repositories and without those that git ignores and does not track.
    pub fn snapshot(&self) -> Snapshot {
        let walk = ignore::WalkBuilder::new(&self.root)
            .filter_entry(|entry| {
                let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
                entry.depth() == 0 || !is_folder || !entry.path().join(".git").exists()
            })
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

fn unreadable(path: &str) -> Problem {
    Problem::new(
        format!("cannot read {path}"),
        "check that it is what its name says, and that you may read it",
    )
}

fn real(path: &Path) -> Result<PathBuf, Error> {
    path.canonicalize().map_err(|_| Error::MissingPath(path.to_owned()))
}
