//! Reading histories as they really are, and the promises about caching and order.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use miner::{Error, MiningMemory, Options, Repository, SkipReason, Source, Stage};

use crate::repo::{Repo, mine};
use crate::shop::path_of;

const BEFORE: &str = "text.toLowerCase();";
const AFTER: &str = "text.toLowerCase(Locale.ROOT);";

fn fixed(name: &str) -> Repo {
    let mut repo = Repo::new(name);
    repo.fix(name, &[(BEFORE, AFTER); 3]);
    repo
}

fn supporting_commits(repo: &Repo) -> usize {
    repo.mine().templates.templates()[0].evidence().fixes.len()
}

#[test]
fn neither_threads_nor_order_nor_cache_change_a_byte() {
    let (a, mut b) = (fixed("Api"), fixed("Web"));
    b.fix_thrice("names.add(text.trim());", "names.add(text.strip());");
    let cache = tempfile::tempdir().unwrap();
    let run = |threads: usize, repos: [&Repo; 2], cached: bool| {
        let mut options = Options::default();
        options.cache = cached.then(|| cache.path().to_owned());
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| mine(&repos, &options).templates.to_toml())
    };
    let first = run(1, [&a, &b], false);
    assert_eq!(first.matches("[[templates]]").count(), 2);
    assert_eq!(run(4, [&b, &a], true), first);
    assert_eq!(run(2, [&a, &b], true), first);
}

#[test]
fn a_second_run_reads_only_the_new_commit_and_agrees_with_a_cold_one() {
    let mut repo = fixed("Api");
    let cache = tempfile::tempdir().unwrap();
    let mut options = Options::default();
    options.cache = Some(cache.path().to_owned());
    mine(&[&repo], &options);
    repo.write_class("Late", BEFORE);
    repo.commit("bo", "Add more");

    let read = AtomicUsize::new(0);
    let warm = miner::mine(&[repo.source()], &options, &|progress| {
        read.fetch_add(usize::from(progress.stage == Stage::Reading && progress.done > 0), Ordering::Relaxed);
    });
    assert_eq!(read.into_inner(), 1);
    let warm = crate::repo::without_detectors(warm);
    assert_eq!(warm.templates.templates()[0].evidence().left_alone, 1);
    assert_eq!(warm.templates.to_toml(), repo.mine().templates.to_toml());
}

/// How many commits or files a mining reads in this stage.
fn work_in(stage: Stage, repos: &[&Repo], options: &Options) -> usize {
    let (sources, done) = (Vec::from_iter(repos.iter().map(|repo| repo.source())), AtomicUsize::new(0));
    miner::mine(&sources, options, &|progress| {
        done.fetch_add(usize::from(progress.stage == stage && progress.done > 0), Ordering::Relaxed);
    });
    done.into_inner()
}

#[test]
fn a_memory_spares_the_repositories_that_have_not_changed() {
    let (still, mut moving) = (fixed("Api"), fixed("Web"));
    let mut options = Options::default();
    options.memory = Some(MiningMemory::default());
    assert_eq!(work_in(Stage::Reading, &[&still, &moving], &options), 8);

    moving.write_class("Late", BEFORE);
    moving.commit("bo", "Add more");

    assert_eq!(work_in(Stage::Reading, &[&still, &moving], &options), 5);
}

#[test]
fn a_new_rule_is_counted_only_in_the_repositories_that_have_its_names() {
    let (stranger, mut user, mut teacher) = (fixed("Api"), fixed("Job"), fixed("Web"));
    user.write_class("Untidy", "text.trim();");
    user.commit("bo", "Add more");
    let (cache, mut options) = (tempfile::tempdir().unwrap(), Options::default());
    options.cache = Some(cache.path().to_owned());
    mine(&[&stranger, &user, &teacher], &options);
    teacher.fix_thrice("text.trim();", "text.strip();");
    let repos = [&stranger, &user, &teacher];

    let (read, sources) = (Mutex::new(BTreeSet::new()), repos.map(Repo::source));
    let warm = miner::mine(&sources, &options, &|progress| {
        read.lock()
            .unwrap()
            .extend((progress.stage == Stage::Vetting).then(|| progress.repository.to_owned()));
    });

    assert_eq!(Vec::from_iter(read.into_inner().unwrap()), ["Job", "Web"]);
    assert!(
        warm.templates.to_toml() == miner::mine(&sources, &Options::default(), &|_| {}).templates.to_toml()
    );
}

#[test]
fn a_look_at_the_past_reads_only_the_files_that_have_changed_since() {
    let (mut repo, cache) = (fixed("Api"), tempfile::tempdir().unwrap());
    let since = repo.now();
    repo.write_class("Api0", "text.trim();");
    repo.commit("bo", "Change one");
    let mut options = Options::default();
    options.cache = Some(cache.path().to_owned());
    assert_eq!(work_in(Stage::Surveying, &[&repo], &options), 3);

    options.until = Some(since);

    assert_eq!(work_in(Stage::Surveying, &[&repo], &options), 1);
}

#[test]
fn a_subset_of_the_repositories_shows_nothing_of_the_rest() {
    let (public, mut private) = (fixed("Open"), fixed("Secret"));
    private.fix_thrice("names.add(text.trim());", "names.add(text.strip());");
    let cache = tempfile::tempdir().unwrap();
    let mut options = Options::default();
    options.cache = Some(cache.path().to_owned());
    mine(&[&public, &private], &options);
    assert_eq!(mine(&[&public], &options).templates.to_toml(), public.mine().templates.to_toml());
}

#[test]
fn a_revert_cancels_and_a_cherry_pick_counts_once() {
    let mut repo = fixed("Api");
    repo.git(&["revert", "--no-edit", "HEAD"]);
    assert_eq!(supporting_commits(&repo), 2);

    let mut twin = fixed("Api");
    twin.git(&["checkout", "-q", "-b", "release", "HEAD~1"]);
    twin.wait(3);
    twin.git(&["cherry-pick", "main"]);
    twin.git(&["merge", "-q", "--no-edit", "main"]);
    assert_eq!(supporting_commits(&twin), 3);
    assert_eq!(twin.mine().summary.skipped[&SkipReason::CherryPick], 1);

    repo.wait(1);
    assert_eq!(repo.mine().summary.skipped[&SkipReason::Reverted], 2);
}

#[test]
fn a_template_keeps_its_id_and_lineage_as_history_grows() {
    let mut repo = Repo::new("shop");
    repo.fix_thrice("text.startsWith(\"a\", 0);", "text.startsWith(\"a\");");
    let early = repo.mine().templates.templates()[0].clone();
    assert_eq!(early.defect(), "$1.startsWith(\"a\", 0)");

    repo.fix(
        "Later",
        &[
            ("other.startsWith(text, 0);", "other.startsWith(text);"),
            ("text.trim();", "text.strip();"),
            ("other.trim();", "other.strip();"),
        ],
    );
    let later = repo.mine().templates;
    let heirs: Vec<_> =
        later.templates().iter().filter(|template| early.lineage().continues_in(template)).collect();
    assert_eq!(
        Vec::from_iter(heirs.iter().map(|heir| (heir.id(), heir.defect()))),
        [(early.id(), "$1.startsWith($2, 0)")]
    );

    let renamed = miner::TemplateSet::parse(&later.to_toml().replace(early.id(), "reshaped")).unwrap();
    assert!(early.lineage().continues_in(renamed.get("reshaped").unwrap()));
}

#[test]
fn a_missing_blob_costs_one_fix_and_is_not_cached() {
    let repo = fixed("Api");
    let blob = repo.git(&["rev-parse", &format!("HEAD:{}", path_of("Api2"))]);
    let object = repo.path().join(".git/objects").join(&blob[..2]).join(&blob[2..]);
    let content = std::fs::read(&object).unwrap();
    std::fs::remove_file(&object).unwrap();
    let cache = tempfile::tempdir().unwrap();
    let mut options = Options::default();
    options.cache = Some(cache.path().to_owned());

    options.memory = Some(MiningMemory::default());

    let mined = mine(&[&repo], &options);
    assert_eq!(mined.summary.skipped[&SkipReason::MissingBlob], 1);
    assert!(mined.summary.warnings[0].contains("lacks files of 1 commit, which was skipped"));
    assert_eq!(mined.templates.templates()[0].evidence().fixes.len(), 2);

    std::fs::write(object, content).unwrap();
    assert_eq!(mine(&[&repo], &options).templates.to_toml(), repo.mine().templates.to_toml());
}

#[test]
fn one_unreadable_repository_does_not_stop_the_rest() {
    let repo = fixed("Api");
    let lost = Source::new(repo.open(), "1".repeat(40).parse().unwrap(), "lost", "lost");
    let mined = miner::mine(&[lost, repo.source()], &Options::default(), &|_| {});
    assert!(matches!(&mined.summary.failures[..], [(name, Error::Git { .. })] if name == "lost"));
    assert_eq!(mined.summary.active, 1);
}

#[test]
fn a_clone_is_recognized_by_its_roots_or_else_its_origin() {
    let repo = fixed("Api");
    repo.git(&["remote", "add", "origin", "https://token@example.com/Shop/api.git"]);
    let source = Source::of_clone(repo.open()).unwrap();
    let templates = crate::repo::without_detectors(miner::mine(
        std::slice::from_ref(&source),
        &Options::default(),
        &|_| {},
    ))
    .templates;
    assert!(!templates.to_toml().contains("token"));

    let elsewhere = Repo::new("copies");
    let url = format!("file://{}", repo.path().display());
    elsewhere.git(&["clone", "-q", &url, "full"]);
    elsewhere.git(&["clone", "-q", "--depth=1", &url, "shallow"]);
    let recognized =
        |folder: &str| templates.recognize(&Repository::open(&elsewhere.path().join(folder)).unwrap());
    assert_eq!(recognized("full"), Some(source.key()));
    assert_eq!(recognized("shallow"), None);
    elsewhere.git(&["-C", "shallow", "remote", "set-url", "origin", "git@example.com:shop/api"]);
    assert_eq!(recognized("shallow"), Some(source.key()));
}
