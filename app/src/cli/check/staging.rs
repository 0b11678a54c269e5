//! Writes fixed files to the index. The git program does that, since it keeps every extension of an index.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, ensure};
use tempfile::TempPath;

use crate::model::Problem;

pub struct Stage {
    root: PathBuf,
    index: PathBuf,
    /// A copy that stands in for an index which must not change. Fixes then stay unstaged.
    scratch: Option<TempPath>,
}

impl Stage {
    pub fn open(root: &Path, given: Option<PathBuf>) -> anyhow::Result<Self> {
        let usual =
            || git(root, None, &["rev-parse", "--git-path", "index"], b"").map(|path| root.join(path));
        let index = given.map_or_else(usual, Ok)?;
        // pre-commit puts unstaged edits aside, and can only be sure to put them back on the index that it
        // saw. `git commit PATH` gives a hook a passing index, and the lasting one would lack the fix.
        let is_passing =
            index.file_name().is_some_and(|name| name.to_string_lossy().starts_with("next-index"));
        let copy = || {
            // A split index is looked for beside its other half.
            let copy = tempfile::NamedTempFile::new_in(index.parent().unwrap_or(root))?.into_temp_path();
            std::fs::copy(&index, &copy).map(|_| copy)
        };
        let scratch = (is_passing || std::env::var_os("PRE_COMMIT").is_some()).then(copy).transpose();
        let scratch = scratch.with_context(|| format!("cannot copy {}", index.display()))?;
        Ok(Self { root: root.to_owned(), index, scratch })
    }

    pub fn index(&self) -> &Path {
        self.scratch.as_deref().unwrap_or(&self.index)
    }

    pub fn is_scratch(&self) -> bool {
        self.scratch.is_some()
    }

    /// Replaces the content of a staged file, and keeps its mode.
    pub fn write(&self, path: &str, content: &[u8]) -> anyhow::Result<()> {
        let git = |arguments: &[&str], input| git(&self.root, Some(self.index()), arguments, input);
        let entry = git(&["--literal-pathspecs", "ls-files", "--stage", "--", path], b"")?;
        let mut fields = entry.split_whitespace();
        let mode = fields.next().context("it is no longer staged")?;
        // Staging it would pass for resolving the conflict.
        ensure!(fields.nth(1) == Some("0"), "it has a merge conflict");
        let blob = git(&["hash-object", "-w", "--no-filters", "--stdin"], content)?;
        git(&["update-index", "--cacheinfo", mode, &blob, path], b"").map(drop)
    }
}

fn git(root: &Path, index: Option<&Path>, arguments: &[&str], input: &[u8]) -> anyhow::Result<String> {
    let mut command = Command::new("git");
    // A hook's own variables may be about another checkout.
    for name in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
        command.env_remove(name);
    }
    command.current_dir(root).args(arguments).envs(index.map(|index| ("GIT_INDEX_FILE", index)));
    let missing =
        Problem::new("cannot run git, which stages the fixes", "put git on the PATH, or leave out --staged");
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .context(missing)?;
    // If git stops reading, its status says why.
    child.stdin.take().expect("it is piped").write_all(input).ok();
    let output = child.wait_with_output()?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "git cannot stage it: {}", complaint.lines().next().unwrap_or_default());
    Ok(String::from_utf8_lossy(&output.stdout).trim_end().to_owned())
}
