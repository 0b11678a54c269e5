//! A checkout to run the command line in.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::harness::git::{self, File};
use crate::harness::sample::{DEFAULT_CHARSET, Mistake, UNCHECKED_LISTING};
use crate::scenario::precfix;

/// A home folder with a checkout, `shop`, in which three people each fixed two mistakes.
pub struct Desk(TempDir);

pub struct Outcome {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Desk {
    pub fn new() -> Self {
        let desk = Self(TempDir::new().unwrap());
        desk.git("", "init -q -b main shop");
        for (mistake, prefix) in [(&DEFAULT_CHARSET, "Writer"), (&UNCHECKED_LISTING, "Cleaner")] {
            for person in ["ana", "bo", "chen"] {
                let class = format!("{prefix}Of{person}");
                desk.commit("dara", "Add a service", mistake.made_in(&class, "value"));
                desk.commit(person, mistake.subject, mistake.avoided_in(&class, "value"));
            }
        }
        desk
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn git(&self, folder: &str, arguments: &str) {
        self.git_as("dara", folder, &arguments.split(' ').collect::<Vec<_>>());
    }

    pub fn git_as(&self, person: &str, folder: &str, arguments: &[&str]) {
        let mut command = git::command();
        command.current_dir(self.path(folder)).args([
            "-c",
            &format!("user.name={person}"),
            "-c",
            "user.email=a@example.com",
        ]);
        command.args(arguments);
        git::output(command, b"").unwrap();
    }

    pub fn write(&self, (path, content): File) -> PathBuf {
        let path = self.path("shop").join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub fn make(&self, mistake: &Mistake, class: &str) -> PathBuf {
        self.write(mistake.made_in(class, "input"))
    }

    pub fn commit(&self, person: &str, message: &str, file: File) {
        self.write(file);
        self.git("shop", "add -A");
        self.git_as(person, "shop", &["commit", "-q", "-m", message]);
    }

    pub fn run(&self, folder: &str, arguments: &str) -> Outcome {
        let mut command = Command::new(precfix());
        command
            .args(arguments.split(' '))
            .current_dir(self.path(folder))
            .env_clear()
            .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
            .env("HOME", self.0.path());
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Outcome { status: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
    }
}

impl Outcome {
    pub fn lines(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub fn classes(&self) -> Vec<String> {
        let class =
            |line: Value| line["path"].as_str().unwrap().rsplit('/').next().unwrap().replace(".java", "");
        self.lines().into_iter().map(class).collect()
    }

    #[track_caller]
    pub fn assert_refused(&self, cause: &str, remedy: &str) {
        let says = |label: &str, text: &str| {
            self.err.lines().any(|line| line.starts_with(label) && line.contains(text))
        };
        assert!(self.status == 2 && says("error:", cause) && says("help:", remedy), "{}", self.err);
    }
}
