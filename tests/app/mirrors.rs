//! Mirrors follow whatever their remotes do, and heal themselves.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::harness::git::{self, Git};
use crate::harness::sample::NULL_UNSAFE_EQUALS;
use crate::harness::world::{ACME, Visibility};
use crate::scenario::{files_under, precfix, shop_that_fixed, unsafe_equals, world};

const MANIFEST: &str = "precfix-mirror.json";

/// The files of its packs that have this extension, largest first.
fn packs(mirror: &Path, extension: &str) -> Vec<PathBuf> {
    let all = fs::read_dir(mirror.join("objects/pack")).unwrap().map(|entry| entry.unwrap().path());
    let mut files = Vec::from_iter(all.filter(|path| path.extension().is_some_and(|own| own == extension)));
    files.sort_by_key(|path| std::cmp::Reverse(path.metadata().unwrap().len()));
    files
}

/// Packs are read-only, so the file is replaced.
fn truncate(path: &Path) {
    let bytes = fs::read(path).unwrap();
    fs::remove_file(path).and_then(|()| fs::write(path, &bytes[..bytes.len() / 2])).unwrap();
}

fn lose_pack(mirror: &Path) {
    let pack = &packs(mirror, "pack")[0];
    fs::remove_file(pack).and_then(|()| fs::remove_file(pack.with_extension("idx"))).unwrap();
}

fn in_mirror(mirror: &Path, arguments: &[&str]) -> String {
    let mut command = git::command();
    command.arg("--git-dir").arg(mirror).args(arguments);
    String::from_utf8(git::output(command, b"").unwrap()).unwrap()
}

/// A remote, and the command line's cache with its mirror.
struct Cached {
    home: TempDir,
    remote: Git,
}

impl Cached {
    fn new() -> Self {
        let home = TempDir::new().unwrap();
        let remote = Git::init(&home.path().join("shop.git"));
        remote.commit("main", None, "ana", "Begin", &unsafe_equals());
        let advisory = r#"{ "id": "CVE-2024-0001", "summary": "A flaw" }"#;
        fs::write(home.path().join("advisory.json"), advisory).unwrap();
        Self { home, remote }
    }

    /// With an advisory, every branch and tag is fetched.
    fn mine(&self, wants_all: bool) -> Result<(), String> {
        let mut mine = Command::new(precfix());
        mine.args(["mine", &format!("file://{}", self.remote.dir().display()), "--cache", "cache"]);
        mine.args(["--out", "templates.toml"]).current_dir(self.home.path());
        if wants_all {
            mine.args(["--advisories", "advisory.json"]);
        }
        mine.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        let output = mine.env("GIT_CONFIG_NOSYSTEM", "1").output().unwrap();
        output.status.success().then_some(()).ok_or_else(|| String::from_utf8_lossy(&output.stderr).into())
    }

    fn mirror(&self) -> PathBuf {
        let mut folders = fs::read_dir(self.home.path().join("cache/mirrors")).unwrap();
        folders.next().unwrap().unwrap().path().join("shop")
    }

    fn refs(&self) -> String {
        in_mirror(&self.mirror(), &["for-each-ref", "--format=%(refname)"])
    }
}

#[test]
fn an_empty_repository_is_mirrored_once_it_has_commits() {
    let world = world();
    let defaults = world.create_repo(ACME, ".github", Visibility::Private);
    world.install(ACME);
    world.server.finish("mine");
    assert!(world.is_mirrored(&defaults));

    world.push_to_main(&defaults, "ana", "Begin", &unsafe_equals());

    let (main, tip) = (world.mirror(&defaults).join("refs/heads/main"), defaults.git.tip("main").unwrap());
    world.server.wait_until("it is mirrored", || fs::read_to_string(&main).is_ok_and(|id| id.trim() == tip));
    assert!(!world.server.log().contains("afresh"));
}

#[test]
fn a_branch_can_give_way_to_a_folder_of_its_name_and_back() {
    let cached = Cached::new();
    for name in ["release", "release/1.2", "release"] {
        let refs = [format!("refs/heads/{name}"), format!("refs/tags/{name}")];
        refs.iter().for_each(|name| drop(cached.remote.run(&["update-ref", name, "main"])));

        cached.mine(true).unwrap();

        let others = format!("refs/remotes/origin/main\nrefs/remotes/origin/{name}\nrefs/tags/{name}\n");
        assert_eq!(cached.refs(), format!("refs/heads/main\n{others}"));
        refs.iter().for_each(|name| drop(cached.remote.run(&["update-ref", "-d", name])));
    }
}

#[test]
fn a_damaged_mirror_is_cloned_afresh_and_its_pull_requests_are_reviewed() {
    let (mut world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let mirror = world.mirror(&shop);
    let write = |path: &str, text: &str| fs::write(mirror.join(path), text).unwrap();
    let damages: [(&str, &dyn Fn()); 10] = [
        ("an empty ref", &|| write("refs/heads/main", "")),
        ("an empty ref of a pull request", &|| write("refs/review/head", "")),
        ("a lost ref", &|| fs::remove_file(mirror.join("refs/heads/main")).unwrap()),
        ("an empty HEAD", &|| write("HEAD", "")),
        ("a truncated index", &|| truncate(&packs(&mirror, "idx")[0])),
        ("a truncated pack", &|| truncate(&packs(&mirror, "pack")[0])),
        ("a lost pack", &|| fs::remove_file(&packs(&mirror, "pack")[0]).unwrap()),
        ("a lost pack and index", &|| lose_pack(&mirror)),
        ("a truncated manifest", &|| truncate(&mirror.join(MANIFEST))),
        ("what 0.1.0 made of an empty remote", &|| {
            fs::remove_file(mirror.join(MANIFEST)).ok();
            write("refs/heads/main", "ref: refs/heads/main\n");
        }),
    ];

    for (round, (name, damage)) in damages.into_iter().enumerate() {
        world.restart(|_| damage());

        let pull = world.open_pull(&shop, &[NULL_UNSAFE_EQUALS.made_in(&format!("Desk{round}"), "clerk")]);

        assert_eq!(world.new_comments(&pull).len(), 1, "{name}");
        world.server.finish("mine");
        assert_eq!(world.server.log().matches("since it is damaged").count(), round + 1, "{name}");
    }
    in_mirror(&mirror, &["fsck", "--no-dangling"]);
}

#[test]
fn a_damaged_mirror_stays_until_a_clone_with_all_its_branches_is_whole() {
    let cached = Cached::new();
    cached.remote.run(&["branch", "old", "main"]);
    cached.remote.run(&["tag", "v1", "main"]);
    // Some projects tag a key, or a tree.
    cached.remote.run(&["tag", "tree", "main^{tree}"]);
    cached.mine(true).unwrap();
    let (mirror, refs, away) = (cached.mirror(), cached.refs(), cached.home.path().join("away"));
    truncate(&packs(&mirror, "idx")[0]);
    let damaged = files_under(mirror.parent().unwrap());

    fs::rename(cached.remote.dir(), &away).unwrap();
    assert!(cached.mine(false).unwrap_err().contains("cannot fetch"));
    assert!(files_under(mirror.parent().unwrap()) == damaged);

    fs::rename(&away, cached.remote.dir()).unwrap();
    cached.mine(false).unwrap();
    assert_eq!(cached.refs(), refs);
    in_mirror(&mirror, &["fsck"]);
}

#[test]
fn a_mirror_of_the_first_release_is_adopted_as_it_is() {
    let cached = Cached::new();
    cached.mine(false).unwrap();
    let mirror = cached.mirror();
    fs::remove_file(mirror.join(MANIFEST)).unwrap();
    // A fresh clone would not keep it.
    fs::write(mirror.join("witness"), "").unwrap();

    cached.mine(false).unwrap();

    assert!(mirror.join("witness").exists() && mirror.join(MANIFEST).exists());
}

#[test]
fn packs_stay_few_however_many_pushes_come() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let clean = |round: usize| [NULL_UNSAFE_EQUALS.avoided_in(&format!("Desk{round}"), "clerk")];
    let pull = world.open_pull(&shop, &clean(0));

    for round in 1..=40 {
        world.force_push(&pull, &clean(round));
        world.assert_silent(&pull);
        assert!(packs(&world.mirror(&shop), "pack").len() <= 16);
    }

    world.force_push(&pull, &unsafe_equals());
    world.only_comment(&pull);
    assert!(!world.server.log().contains("afresh"));
}

#[test]
fn a_pull_request_with_a_larger_object_than_github_takes_is_not_unpacked() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    shop.git.run(&["config", "core.compression", "1"]);

    world.open_pull(&shop, &[("zeros.bin".to_owned(), "0".repeat(129 << 20))]);

    world.server.wait_until("the fetch fails", || world.server.log().contains("128 MiB"));
    let mirror = world.mirror(&shop);
    assert_eq!(packs(&mirror, "idx").len(), 1);
}
