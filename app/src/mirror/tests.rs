//! What the binary cannot be made to show: races, and the passing of time. See also `tests/app/mirrors.rs`.

use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};

use tempfile::TempDir;

use super::*;

struct Remote {
    home: TempDir,
    mirror: Mirror,
}

impl Remote {
    fn new(hash: &str) -> Self {
        let home = TempDir::new().unwrap();
        let url = format!("file://{}", home.path().join("remote.git").display());
        let remote = Self { mirror: Mirror { url, dir: home.path().join("mirror.git"), token: None }, home };
        remote.git(&["init", "--bare", "--initial-branch=main", "--object-format", hash], "");
        remote
    }

    fn git(&self, arguments: &[&str], input: &str) -> String {
        let mut git = Command::new("git");
        git.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        git.env("GIT_DIR", self.home.path().join("remote.git")).args(arguments);
        let mut child = git.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success());
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    /// A root commit. All share a blob, which each fetch therefore brings again.
    fn push(&self, name: &str, text: &str) -> CommitId {
        let file = |path: &str, text: &str| format!("M 100644 inline {path}\ndata {}\n{text}\n", text.len());
        let files = file("own", text) + &file("shared", "the same");
        let script = format!("commit {name}\ncommitter a <a@example.com> 1 +0000\ndata 0\n{files}\n");
        self.git(&["fast-import", "--quiet", "--force"], &script);
        self.git(&["rev-parse", name], "").parse().unwrap()
    }

    fn edit_manifest(&self, edit: impl FnOnce(&mut Manifest)) {
        let mut manifest = Manifest::read(&self.mirror.dir).unwrap().unwrap();
        edit(&mut manifest);
        manifest.record(&self.mirror.dir).unwrap();
    }

    fn has(&self, commit: CommitId) -> bool {
        miner::Repository::open(&self.mirror.dir).unwrap().read(commit, "own").is_some()
    }
}

#[test]
fn readers_and_checks_see_a_whole_mirror_while_packs_are_merged() {
    for hash in ["sha1", "sha256"] {
        let remote = Remote::new(hash);
        let (mirror, is_done) = (&remote.mirror, AtomicBool::new(false));
        remote.push("refs/heads/main", "main");
        let first = remote.push("refs/pull/1/head", "first");
        mirror.fetch_pull(1, "main").unwrap();
        let open = || miner::Repository::open(&mirror.dir).unwrap();
        let (busy, asleep) = (open(), open());
        asleep.resolve("HEAD").unwrap();

        let heads = std::thread::scope(|scope| {
            let pushing = scope.spawn(|| {
                let push = |round: u32| {
                    remote.push("refs/pull/1/head", &round.to_string());
                    mirror.fetch_pull(1, "main").unwrap().head
                };
                Vec::from_iter((0..50).map(push))
            });
            scope.spawn(|| {
                while !is_done.load(Ordering::SeqCst) {
                    assert_eq!(Mirror::tip(&mirror.dir), open().resolve("HEAD").ok());
                    assert!(busy.read(first, "own").is_some() && open().read(first, "shared").is_some());
                }
            });
            let heads = pushing.join();
            is_done.store(true, Ordering::SeqCst);
            heads.unwrap()
        });

        assert!(packs::list(&mirror.dir).unwrap().len() <= 16);
        for (round, head) in heads.into_iter().enumerate() {
            assert_eq!(asleep.read(head, "own").unwrap(), round.to_string().as_bytes());
            assert_eq!(asleep.read(head, "shared").unwrap(), b"the same");
        }
    }
}

#[test]
fn a_distrusted_mirror_is_cloned_afresh_at_most_once_a_day() {
    let remote = Remote::new("sha1");
    let (mirror, dir) = (&remote.mirror, &remote.mirror.dir);
    assert!(!Mirror::distrust(dir) && !Mirror::is_distrusted(dir));
    let (main, pull) = (remote.push("refs/heads/main", "main"), remote.push("refs/pull/1/head", "pull"));
    mirror.fetch_pull(1, "main").unwrap();

    assert!(Mirror::distrust(dir) && Mirror::distrust(dir) && Mirror::is_distrusted(dir));
    mirror.update().unwrap();

    assert!(remote.has(main) && !remote.has(pull));
    assert!(!Mirror::distrust(dir) && check::run(dir).is_ok());
    let yesterday = jiff::Timestamp::now() - jiff::SignedDuration::from_hours(25);
    remote.edit_manifest(|manifest| manifest.distrusted_at = Some(yesterday));
    assert!(Mirror::distrust(dir));
}

#[test]
fn a_mirror_that_has_doubled_drops_old_pull_requests() {
    let remote = Remote::new("sha1");
    let (main, pull) = (remote.push("refs/heads/main", "main"), remote.push("refs/pull/1/head", "pull"));
    remote.mirror.fetch_pull(1, "main").unwrap();
    // A hole before its checksum makes a pack large at no cost.
    let folder = remote.mirror.dir.join(packs::FOLDER);
    let pack = folder.join(&packs::names(&remote.mirror.dir, "pack").unwrap()[0]).with_extension("pack");
    let bytes = fs::read(&pack).unwrap();
    fs::remove_file(&pack).unwrap();
    let mut file = File::options().create_new(true).append(true).open(&pack).unwrap();
    file.write_all(&bytes).and_then(|()| file.set_len(300 << 20)).unwrap();
    file.write_all(&bytes[bytes.len() - 20..]).unwrap();

    remote.edit_manifest(|manifest| manifest.cloned_bytes = 200 << 20);
    remote.mirror.update().unwrap();
    assert!(remote.has(pull));

    remote.edit_manifest(|manifest| manifest.cloned_bytes = 100 << 20);
    remote.mirror.update().unwrap();
    assert!(remote.has(main) && !remote.has(pull));
}

#[test]
fn a_remote_whose_default_branch_has_no_commit_still_gives_its_other_branches() {
    let remote = Remote::new("sha1");
    let other = remote.push("refs/heads/other", "other");

    remote.mirror.update_all().unwrap();

    assert!(remote.has(other) && check::run(&remote.mirror.dir).is_ok());
}
