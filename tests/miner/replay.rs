//! The back-test.

use miner::{Options, Reviewer};

use crate::repo::{Repo, mine};

#[test]
fn the_past_teaches_and_the_future_is_scored() {
    let (before, after) = ("text.toLowerCase();", "text.toLowerCase(Locale.ROOT);");
    let mut repo = Repo::new("shop");
    repo.fix_thrice(before, after);
    let since = repo.now();

    repo.write_class("Mended", &format!("{before}\nother.toLowerCase();"));
    let adopted = repo.commit("ana", "Add one");
    repo.write_class("Left", before);
    let ignored = repo.commit("ana", "Add another");
    repo.write_class("Mended", &format!("{after}\nother.toLowerCase();"));
    let mending = repo.commit("bo", "Fix the Turkish locale");
    repo.fix("Later", &[("text.trim();", "text.strip();"); 3]);
    repo.write_class("Unlearned", "text.trim();");
    repo.commit("ana", "Add a mistake that only the future teaches");

    let mut options = Options::default();
    options.until = Some(since);
    let reviewer = Reviewer::new(mine(&[&repo], &options).templates);
    let replay = miner::replay(&reviewer, &repo.source(), since, &options, &|_| {}).unwrap();

    let said: Vec<_> =
        replay.suggestions.iter().map(|each| (each.commit.clone(), each.adopted_in.clone())).collect();
    assert_eq!(said, [(adopted.to_string(), Some(mending.to_string())), (ignored.to_string(), None)]);
    assert_eq!((replay.commits, replay.fixes, replay.foreseen.len()), (8, 4, 1));
}
