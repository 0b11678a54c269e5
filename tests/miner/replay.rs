//! The back-test.

use miner::{Options, Reviewer, TemplateSet};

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

#[test]
fn a_back_test_says_what_a_replay_says_and_sees_the_same_adoptions() {
    let mut repo = Repo::new("shop");
    repo.write_class("First", "text.length();");
    repo.commit("ana", "Begin");
    let since = repo.now();
    repo.write_class("Mended", "text = text;");
    let slip = repo.commit("ana", "Set the text");
    repo.write("README.md", "A shop");
    repo.commit("ana", "Describe it");
    repo.write_class("Mended", "text = other;");
    let mending = repo.commit("bo", "Fix a wrong result");
    let (reviewer, options) = (Reviewer::new(TemplateSet::built_in()), Options::default());

    let full = miner::replay(&reviewer, &repo.source(), since, &options, &|_| {}).unwrap();
    let quick = miner::back_test(&reviewer, &repo.source(), since, &options).unwrap();

    assert_eq!((full.foreseen.len(), quick.foreseen.len()), (1, 0));
    for replay in [full, quick] {
        let said = Vec::from_iter(replay.suggestions.into_iter().map(|each| (each.commit, each.adopted_in)));
        assert_eq!((replay.commits, said), (3, vec![(slip.to_string(), Some(mending.to_string()))]));
    }
}
