//! A few kilobytes of git objects can stand for terabytes. Such work is refused before it starts.

use std::fs::File;

use miner::{CommitId, Error, Options, Reviewer, SkipReason, Snapshot};

use crate::repo::{Repo, mine};
use crate::shop::Shop;

impl Repo {
    /// A tree with `count` entries for one object.
    fn tree_of(&self, kind: &str, id: &str, count: usize, suffix: &str) -> String {
        let mode = if kind == "tree" { "040000" } else { "100644" };
        self.make_tree(&String::from_iter((0..count).map(|n| format!("{mode} {kind} {id}\tn{n}{suffix}\n"))))
    }

    fn make_tree(&self, listing: &str) -> String {
        self.write(".git/input", listing);
        self.git_reading(&["mktree"], File::open(self.path().join(".git/input")).unwrap().into())
    }

    fn copies(&self, content: &str, count: usize, suffix: &str) -> String {
        self.write(".git/input", content);
        self.tree_of("blob", &self.git(&["hash-object", "-w", ".git/input"]), count, suffix)
    }

    /// Ten wide at each level.
    fn nested(&self, depth: usize, folder: &str, suffix: &str) -> String {
        (1..depth)
            .fold(self.copies("class A {}", 10, suffix), |tree, _| self.tree_of("tree", &tree, 10, folder))
    }

    /// Commits the files on disk, with `tree` beside them.
    fn commit_beside(&mut self, author: &str, tree: &str) -> CommitId {
        self.git(&["add", "-A"]);
        let own = self.git(&["ls-tree", &self.git(&["write-tree"])]);
        let root = self.make_tree(format!("{own}\n040000 tree {tree}\tbulk\n").trim_start());
        let name = format!("user.name={author}");
        let commit = self.git(&["-c", &name, "commit-tree", "-p", "HEAD", "-m", "Fix a wrong result", &root]);
        self.git(&["update-ref", "HEAD", &commit]);
        self.wait(1);
        commit.parse().unwrap()
    }
}

#[track_caller]
fn assert_too_large<T>(result: Result<T, Error>, reason: &str) {
    let error = result.err();
    assert!(matches!(&error, Some(Error::TooLarge(said)) if said.contains(reason)), "{error:?}");
}

fn large_class() -> String {
    format!("class A {{}} // {}", "x".repeat(1_990_000))
}

#[test]
fn a_tree_that_nests_one_subtree_is_refused() {
    let long = "x".repeat(3000);
    for (depth, folder, suffix) in [(8, "", ".java"), (8, "", ".txt"), (4, long.as_str(), ".java")] {
        let mut shop = Shop::rewriting("$1.trim()", "$1.strip()");
        let base = shop.repo.commit("ana", "Begin");
        let head = shop.repo.commit_beside("eve", &shop.repo.nested(depth, folder, suffix));
        let (reviewer, git) = (shop.reviewer(), shop.repo.open());
        assert_too_large(reviewer.review(&git, "shop", base, head), "500,000 files and folders");
        if suffix == ".java" {
            assert_too_large(Snapshot::of_commit(&git, head), "the tree has over");
            assert_too_large(reviewer.review_files(&git, "shop", head, &[]), "the tree has over");
        } else {
            assert!(Snapshot::of_commit(&git, head).is_ok());
        }
    }
}

#[test]
fn a_change_of_too_much_java_is_refused_unread() {
    for (content, count, reason) in
        [(large_class(), 200, "256 MiB of Java"), ("class A {}".to_owned(), 20_001, "20,000 Java files")]
    {
        let mut shop = Shop::rewriting("$1.trim()", "$1.strip()");
        let base = shop.repo.commit("ana", "Begin");
        let head = shop.repo.commit_beside("eve", &shop.repo.copies(&content, count, ".java"));
        let (reviewer, git) = (shop.reviewer(), shop.repo.open());
        assert_too_large(reviewer.review(&git, "shop", base, head), reason);

        let paths = Vec::from_iter((0..count.min(200)).map(|number| format!("bulk/n{number}.java")));
        let whole =
            reviewer.review_files(&git, "shop", head, &Vec::from_iter(paths.iter().map(String::as_str)));
        assert_eq!(whole.is_err(), count == 200);

        shop.repo.git(&["read-tree", "HEAD"]);
        let (base, staged) =
            (Snapshot::of_commit(&git, base).unwrap(), Snapshot::of_index(&git, None).unwrap());
        assert_too_large(reviewer.try_check("shop", Some(&base), &staged, &|_| true), reason);
        assert!(reviewer.check("shop", Some(&base), &staged, &|_| true).warnings[0].contains(reason));
    }
}

#[test]
fn such_a_commit_in_history_is_skipped_and_the_fixes_made_meanwhile_are_learned() {
    let mut repo = Repo::new("shop");
    (0..3).for_each(|number| repo.write_class(&format!("Part{number}"), "text.getBytes();"));
    repo.commit("ana", "Add the shop");
    let (start, nested) = (repo.now(), repo.nested(8, "", ".java"));
    let added = repo.commit_beside("eve", &nested);
    for (number, person) in ["ana", "bo", "chen"].iter().enumerate() {
        repo.write_class(&format!("Part{number}"), "text.getBytes(\"UTF-8\");");
        repo.commit_beside(person, &nested);
    }
    repo.commit("ana", "Remove the bulk");

    let mined = repo.mine();
    assert_eq!(mined.summary.skipped[&SkipReason::CommitTooLarge], 2);
    assert!(mined.summary.damaged.is_empty() && mined.summary.warnings.is_empty());
    let template = &mined.templates.templates()[0];
    assert_eq!(template.evidence().fixes.len(), 3);
    assert_too_large(template.fixed_in(&repo.open(), added, 1), "the change has over");
    miner::study::of_commits(&repo.source(), &[added]).unwrap();
    let replay =
        miner::replay(&Reviewer::new(mined.templates), &repo.source(), start, &Options::default(), &|_| {});
    assert_eq!(replay.map(|replay| (replay.too_large, replay.incomplete)).unwrap(), (2, 0));
}

#[test]
fn a_head_of_too_much_java_is_left_out_of_mining() {
    let (mut bulky, mut shop) = (Repo::new("bulky"), Repo::new("shop"));
    bulky.commit("ana", "Begin");
    bulky.commit_beside("eve", &bulky.copies(&large_class(), 2000, ".java"));
    shop.fix_thrice("text.getBytes();", "text.getBytes(\"UTF-8\");");

    let summary = mine(&[&bulky, &shop], &Options::default()).summary;
    assert!(matches!(&summary.failures[..], [(name, Error::TooLarge(_))] if name == "bulky"));
    assert_eq!((summary.templates, summary.damaged.len()), (1, 0));
}
