//! A git repository to commit to, one day at a time.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use miner::{CommitId, Mined, Options, Repository, Source};
use tempfile::TempDir;

/// The first of January 2024, at noon.
const START: i64 = 1_704_110_400;

pub struct Repo {
    folder: TempDir,
    name: String,
    day: i64,
}

impl Repo {
    pub fn new(name: &str) -> Self {
        let repo = Self { folder: TempDir::new().unwrap(), name: name.to_owned(), day: 0 };
        repo.git(&["init", "-q", "-b", "main"]);
        repo
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// When the next commit will be made.
    pub fn now(&self) -> jiff::Timestamp {
        jiff::Timestamp::from_second(START + self.day * 86_400).unwrap()
    }

    pub fn wait(&mut self, days: i64) {
        self.day += days;
    }

    pub fn git(&self, arguments: &[&str]) -> String {
        self.git_reading(arguments, Stdio::null())
    }

    pub fn git_reading(&self, arguments: &[&str], input: Stdio) -> String {
        let date = format!("{} +0000", self.now().as_second());
        let output = Command::new("git")
            .args(["-c", "user.name=ana", "-c", "user.email=ana@example.com"])
            .args(arguments)
            .envs([("GIT_CONFIG_GLOBAL", "/dev/null"), ("GIT_CONFIG_NOSYSTEM", "1")])
            .envs([("GIT_AUTHOR_DATE", &date), ("GIT_COMMITTER_DATE", &date)])
            .current_dir(self.path())
            .stdin(input)
            .output()
            .unwrap();
        assert!(output.status.success(), "git {arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn commit(&mut self, author: &str, message: &str) -> CommitId {
        self.git(&["add", "-A"]);
        self.git(&[
            "commit",
            "-q",
            "--allow-empty",
            "--author",
            &format!("{author} <{author}@example.com>"),
            "-m",
            message,
        ]);
        self.wait(1);
        self.open().resolve("HEAD").unwrap()
    }

    pub fn open(&self) -> Repository {
        Repository::open(self.path()).unwrap()
    }

    pub fn key(&self) -> &str {
        &self.name
    }

    pub fn source(&self) -> Source {
        let repository = self.open();
        let head = repository.resolve("HEAD").unwrap();
        Source::new(repository, head, &self.name, &self.name)
    }

    pub fn mine(&self) -> Mined {
        mine(&[self], &Options::default())
    }
}

/// Only what history taught, since a detector would speak about many a test's code as well.
pub fn mine(repos: &[&Repo], options: &Options) -> Mined {
    without_detectors(mine_all(repos, options))
}

pub fn without_detectors(mut mined: Mined) -> Mined {
    mined.templates.retain(|template| template.detector().is_none());
    mined
}

pub fn mine_all(repos: &[&Repo], options: &Options) -> Mined {
    miner::mine(&repos.iter().map(|repo| repo.source()).collect::<Vec<_>>(), options, &|_| {})
}
