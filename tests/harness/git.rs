//! Bare repositories, made and read with the git program.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, ensure};

/// A path and its content. Content that starts with [`LINK`] makes a symbolic link to the rest.
pub type File = (String, String);

pub const LINK: &str = "-> ";

#[derive(Clone)]
pub struct Git(PathBuf);

impl Git {
    pub fn init(dir: &Path) -> Self {
        std::fs::create_dir_all(dir).unwrap();
        let git = Self(dir.to_owned());
        git.run(&["init", "--bare", "--initial-branch=main"]);
        git
    }

    /// A repository whose `main` is the `HEAD` of `original`. It reads the original's objects in
    /// place, and never writes there.
    pub fn borrow(original: &Path, dir: &Path) -> anyhow::Result<Self> {
        let mut clone = command();
        clone.args(["clone", "--bare", "--shared", "--no-tags", "--"]).arg(original).arg(dir);
        output(clone, b"").with_context(|| format!("{} is not a git repository", original.display()))?;
        let git = Self(dir.to_owned());
        git.try_run(&["update-ref", "refs/heads/main", "HEAD"], b"")
            .with_context(|| format!("{} has no commits", original.display()))?;
        git.run(&["symbolic-ref", "HEAD", "refs/heads/main"]);
        Ok(git)
    }

    pub fn dir(&self) -> &Path {
        &self.0
    }

    /// Commits `files` on top of `parent` as the new tip of `branch`, and returns the commit.
    pub fn commit(
        &self,
        branch: &str,
        parent: Option<&str>,
        author: &str,
        message: &str,
        files: &[File],
    ) -> String {
        let data = |text: &str| format!("data {}\n{text}\n", text.len());
        // A day after the parent, so that history has an order.
        let time = parent.map_or(1_700_000_000, |parent| {
            self.run(&["log", "-1", "--format=%ct", parent]).parse::<u64>().unwrap() + 86_400
        });
        let mut script = format!("commit refs/heads/{branch}\nmark :1\n");
        script += &format!("committer {author} <{author}@example.com> {time} +0000\n{}", data(message));
        script.extend(parent.map(|parent| format!("from {parent}\n")));
        for (path, content) in files {
            let (mode, content) =
                content.strip_prefix(LINK).map_or(("100644", content.as_str()), |to| ("120000", to));
            script += &format!("M {mode} inline {path}\n{}", data(content));
        }
        script += "\nget-mark :1\n";
        let id = self.try_run(&["fast-import", "--quiet", "--force"], script.as_bytes()).unwrap();
        String::from_utf8(id).unwrap().trim().to_owned()
    }

    pub fn tip(&self, branch: &str) -> Option<String> {
        let id = self.try_run(&["rev-parse", "--verify", &format!("refs/heads/{branch}")], b"").ok()?;
        Some(String::from_utf8(id).unwrap().trim().to_owned())
    }

    /// Stops counting at `limit`, since a few trees can stand for more files than git could ever list.
    pub fn has_more_files_than(&self, commit: &str, limit: usize) -> bool {
        let mut git = command();
        git.arg("--git-dir").arg(&self.0).args(["ls-tree", "-r", "--name-only", commit]);
        let mut child = git.stdout(Stdio::piped()).spawn().unwrap();
        let has_more = BufReader::new(child.stdout.take().unwrap()).lines().nth(limit).is_some();
        // Its output is closed by now, which ends it.
        child.wait().unwrap();
        has_more
    }

    pub fn run(&self, args: &[&str]) -> String {
        String::from_utf8_lossy(&self.try_run(args, b"").unwrap()).trim_end().to_owned()
    }

    pub fn try_run(&self, args: &[&str], input: &[u8]) -> anyhow::Result<Vec<u8>> {
        let mut git = command();
        git.arg("--git-dir").arg(&self.0).args(args);
        output(git, input)
    }
}

/// git, without the user's configuration or the variables that a hook inherits.
pub fn command() -> Command {
    let mut git = Command::new("git");
    git.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path))).env("GIT_CONFIG_NOSYSTEM", "1");
    git
}

pub fn output(mut git: Command, input: &[u8]) -> anyhow::Result<Vec<u8>> {
    let piped = git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = piped.spawn().context("cannot run git")?;
    let mut stdin = child.stdin.take().expect("it is piped");
    let output = std::thread::scope(|scope| {
        // If git stops reading, its exit status says why.
        scope.spawn(move || stdin.write_all(input).ok());
        child.wait_with_output()
    })?;
    ensure!(output.status.success(), "git: {}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(output.stdout)
}
