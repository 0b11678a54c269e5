//! What cannot be read is never taken for absent.

use std::fs;

use miner::Error;

use crate::repo::Repo;
use crate::shop::{Shop, path_of};

impl Repo {
    /// Takes an object out of the repository, and returns what puts it back.
    fn lose(&self, revision: &str) -> impl FnOnce() + use<> {
        let id = self.git(&["rev-parse", revision]);
        let (place, aside) =
            (self.path().join(".git/objects").join(&id[..2]).join(&id[2..]), self.path().join(".git/lost"));
        fs::rename(&place, &aside).unwrap();
        move || fs::rename(aside, place).unwrap()
    }
}

#[cfg(unix)]
#[test]
fn links_are_followed_within_the_repository() {
    let mut repo = Repo::new("shop");
    repo.write("config/real.yml", "shadow: true");
    repo.write("config/huge", "x".repeat(3 << 20));
    for (link, target) in [
        (".github", "config/"),
        ("config/precfix.yml", "../config/./real.yml"),
        ("dangling", "config/gone"),
        ("loop", "loop"),
        ("above", "../config/real.yml"),
        ("absolute", "/config/real.yml"),
    ] {
        std::os::unix::fs::symlink(target, repo.path().join(link)).unwrap();
    }
    let (head, git) = (repo.commit("ana", "Link"), repo.open());
    let read = |path: &str| git.read_followed(head, path);

    assert_eq!(read(".github/precfix.yml").unwrap().unwrap(), b"shadow: true");
    assert_eq!(git.try_list(head, ".github").unwrap(), [".github/huge", ".github/real.yml"]);
    for absent in [".github/other.yml", "none/precfix.yml", "config/real.yml/below", "config"] {
        assert!(read(absent).unwrap().is_none(), "{absent}");
    }
    for broken in ["dangling", "dangling/below", "loop", "above", "absolute"] {
        assert!(matches!(read(broken), Err(Error::BrokenLink(_))), "{broken}");
    }
    assert!(matches!(read("config/huge"), Err(Error::TooLarge(_))));
}

#[test]
fn a_lost_object_is_an_error() {
    let mut repo = Repo::new("shop");
    repo.write("config/real.yml", "shadow: true");
    let head = repo.commit("ana", "Begin");
    for lost in ["HEAD:config/real.yml", "HEAD:config", "HEAD"] {
        let restore = repo.lose(lost);
        assert!(
            matches!(repo.open().read_followed(head, "config/real.yml"), Err(Error::Git { .. })),
            "{lost}"
        );
        assert_eq!(repo.open().try_list(head, "config").is_ok(), lost.ends_with("yml"));
        restore();
    }
}

#[test]
fn a_review_says_that_it_is_incomplete_and_remembers_no_gap() {
    let mut shop = Shop::with_rule(
        "defect = '$1.trim()'\npatch = '$1.strip()'\nholes.'$1'.types = ['java.lang.String']",
    );
    shop.repo
        .write("lib/shop/Names.java", "package shop; class Names { static String first() { return \"\"; } }");
    let base = shop.repo.commit("ana", "Begin");
    shop.repo.write_class("Site", "text = Names.first().trim();");
    let head = shop.repo.commit("bo", "Add");
    for lost in [path_of("Site").as_str(), "lib/shop/Names.java", "lib/shop"] {
        let (restore, git) = (shop.repo.lose(&format!("HEAD:{lost}")), shop.repo.open());
        let review = shop.reviewer().review(&git, "shop", base, head).unwrap();
        assert!(review.is_incomplete && review.suggestions.is_empty(), "{lost}");
        restore();
        let review = shop.reviewer().review(&git.reopen().unwrap(), "shop", base, head).unwrap();
        assert!(!review.is_incomplete && review.suggestions.len() == 1, "{lost}");
    }
}

#[test]
fn mining_names_the_damaged_repository() {
    let mut repo = Repo::new("shop");
    repo.fix_thrice("text.getBytes();", "text.getBytes(\"UTF-8\");");
    assert!(repo.mine().summary.damaged.is_empty());
    for lost in [format!("HEAD~:{}", path_of("Part2")).as_str(), "HEAD:src/main", "HEAD~2"] {
        let restore = repo.lose(lost);
        assert_eq!(repo.mine().summary.damaged, ["shop"], "{lost}");
        restore();
    }
}
