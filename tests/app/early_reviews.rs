//! A pull request that comes before the templates do.

use std::fs;

use crate::harness::github::{BOT, Comment, Fault};
use crate::harness::sample::{NULL_UNSAFE_EQUALS, UNCHECKED_JDK_LISTING, setter};
use crate::harness::world::{ACME, Repo, Visibility, World};
use crate::scenario::{shop_that_fixed, unsafe_equals, world};

/// An installation whose first mining is stuck at the clone of another repository.
fn shop_behind_a_slow_clone() -> (World, Repo) {
    let world = world();
    let [archive, shop] = ["archive", "shop"].map(|name| world.create_repo(ACME, name, Visibility::Private));
    NULL_UNSAFE_EQUALS.teach(&archive);
    NULL_UNSAFE_EQUALS.teach(&shop);
    UNCHECKED_JDK_LISTING.teach(&shop);
    world.inject("archive.git", Fault::Stall);
    world.install(ACME);
    (world, shop)
}

/// Our comments, once so many reviews have ended with a wait for mining.
fn comments_after_waits(world: &World, waits: usize) -> Vec<Comment> {
    let has_waited = || world.server.log().matches("waiting for mining").count() >= waits;
    world.server.wait_until("the review waits", has_waited);
    world.overlook_comments();
    world.github.state().comments.iter().filter(|comment| comment.author == BOT).cloned().collect()
}

#[test]
fn the_detectors_speak_at_once_and_the_templates_when_mining_ends() {
    let (world, shop) = shop_behind_a_slow_clone();
    let pull = world.open_pull(&shop, &[[setter("Basket", "limit")], unsafe_equals()].concat());

    let [early] = comments_after_waits(&world, 1).try_into().unwrap();
    assert_eq!(early.template(), "self-assignment");
    world.announce(&pull, "synchronize");
    assert_eq!(comments_after_waits(&world, 2).len(), 1);

    world.github.state().faults.clear();
    assert!(world.only_comment(&pull).path.ends_with("RefundDesk.java"));
    assert_eq!(world.github.state().comment(early.id).body, early.body);
}

#[test]
fn a_mined_rule_neither_repeats_a_detector_nor_keeps_its_comment_from_being_fixed() {
    let (world, shop) = shop_behind_a_slow_clone();
    let pull = world.open_pull(&shop, &[UNCHECKED_JDK_LISTING.made_in("Backups", "folder")]);
    let [early] = comments_after_waits(&world, 1).try_into().unwrap();

    world.github.state().faults.clear();
    world.assert_silent(&pull);
    assert_eq!(world.github.state().comment(early.id).body, early.body);
    let later =
        world.only_comment(&world.open_pull(&shop, &[UNCHECKED_JDK_LISTING.made_in("Dumps", "folder")]));
    assert_ne!(later.template(), early.template());

    world.force_push(&pull, &[UNCHECKED_JDK_LISTING.avoided_in("Backups", "folder")]);
    world.assert_silent(&pull);
    assert!(world.github.state().comment(early.id).body.starts_with("✅ Fixed"));
}

#[test]
fn a_pull_request_with_the_comment_of_a_mined_rule_waits_for_that_rule() {
    let (mut world, shop) = shop_that_fixed(&[&UNCHECKED_JDK_LISTING]);
    let careless = UNCHECKED_JDK_LISTING.made_in("Backups", "folder");
    let pull = world.open_pull(&shop, std::slice::from_ref(&careless));
    world.only_comment(&pull);
    world.restart(|world| {
        fs::remove_file(world.launch.data_dir().join("installations/1/all.toml")).unwrap();
        world.inject("security-advisories", Fault::Stall);
    });

    world.force_push(&pull, &[careless, setter("Basket", "limit")]);
    assert_eq!(comments_after_waits(&world, 1).len(), 1);

    world.github.state().faults.clear();
    assert_eq!(world.only_comment(&pull).template(), "self-assignment");
}

#[test]
fn a_detector_does_not_make_the_point_of_a_retired_rule_while_that_rule_is_away() {
    let (mut world, shop) = shop_that_fixed(&[&UNCHECKED_JDK_LISTING]);
    let first = world.open_pull(&shop, &[UNCHECKED_JDK_LISTING.made_in("Backups", "folder")]);
    world.say(&first, Some(&world.only_comment(&first)), "ana", "/precfix retire");
    world.only_comment(&first);
    world.restart(|world| {
        fs::remove_file(world.launch.data_dir().join("installations/1/all.toml")).unwrap();
        world.inject("security-advisories", Fault::Stall);
    });

    let second = world.open_pull(&shop, &[UNCHECKED_JDK_LISTING.made_in("Dumps", "folder")]);

    assert!(comments_after_waits(&world, 1).iter().all(|comment| comment.pull != second.number));
    world.github.state().faults.clear();
    world.assert_silent(&second);
}

#[test]
fn a_push_fetches_no_other_repository() {
    let (world, shop) = shop_behind_a_slow_clone();
    world.github.state().faults.clear();
    world.server.finish("mine");
    let asked = world.requests_to("archive");

    world.push_to_main(&shop, "ana", "Add a basket", &[setter("Basket", "this.limit")]);
    world.server.finish("mine");

    assert_eq!((world.requests_to("archive"), world.server.log().matches(" mined ").count()), (asked, 2));
}
