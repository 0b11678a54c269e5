//! No pull request stops the review of the others.

use crate::harness::hostile;
use crate::harness::sample::{self, NULL_UNSAFE_EQUALS};
use crate::harness::world::{ACME, PullRequest, Visibility, World};
use crate::scenario::{unsafe_equals, world};

fn is_logged(world: &World, pull: &PullRequest, reason: &str) -> bool {
    let job = format!("repository={} pull={} ", pull.repo.id, pull.number);
    world.server.log().lines().any(|line| line.contains(&job) && line.contains(reason))
}

#[test]
fn an_enormous_pull_request_is_skipped_with_a_reason_while_another_is_reviewed() {
    let world = world();
    let [open, shop] = ["open", "shop"].map(|name| world.create_repo(ACME, name, Visibility::Public));
    NULL_UNSAFE_EQUALS.teach(&open);
    NULL_UNSAFE_EQUALS.teach(&shop);
    world.install(ACME);
    world.server.finish("mine");

    for (commit, reason) in hostile::ALL {
        let pull = world.create_pull(&open, "main", &commit(&open));
        world.announce(&pull, "opened");

        assert!(world.only_comment(&world.open_pull(&shop, &unsafe_equals())).suggestion().is_some());
        assert!(is_logged(&world, &pull, reason));
    }
    assert_eq!(world.server.metric("precfix_failed_attempts_total"), 0);
}

#[test]
fn a_diff_that_github_gives_up_on_is_measured_in_a_new_mirror() {
    let world = world();
    let docs = world.create_repo(ACME, "docs", Visibility::Public);
    sample::begin(&docs);
    world.install(ACME);
    world.server.finish("mine");
    assert!(!world.is_mirrored(&docs));

    let pull = world.create_pull(&docs, "main", &hostile::nested_tree(&docs));
    world.announce(&pull, "opened");

    world.assert_silent(&pull);
    assert!(world.is_mirrored(&docs) && is_logged(&world, &pull, "not reviewed: "));
    assert_eq!(world.server.metric("precfix_failed_attempts_total"), 0);
}
