//! How 👍 and 👎 retire a template.

use std::fs;

use crate::harness::github::Fault;
use crate::harness::github::Thumb::{Down, Up};
use crate::harness::sample::{NULL_UNSAFE_EQUALS, UNCHECKED_LISTING};
use crate::harness::world::{ACME, MAINTAINERS, Visibility};
use crate::scenario::{shop_that_fixed, unsafe_equals, world};

#[test]
fn three_maintainers_retire_one_template_for_good() {
    let (mut world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS, &UNCHECKED_LISTING]);
    let comment = world.only_comment(&world.open_pull(&shop, &unsafe_equals()));

    world.react(&comment, Down, &MAINTAINERS);
    world.server.count_votes();
    world.assert_silent(&world.open_pull(&shop, &unsafe_equals()));

    // Not even losing the store, which holds the votes, brings it back.
    world.restart(|world| fs::remove_dir_all(world.launch.data_dir().join("store")).unwrap());
    world.assert_silent(&world.open_pull(&shop, &unsafe_equals()));

    world.push_to_main(&shop, "dara", "Add gift cards", &[NULL_UNSAFE_EQUALS.made_in("GiftCards", "holder")]);
    world.push_to_main(
        &shop,
        "ana",
        "Fix gift cards",
        &[NULL_UNSAFE_EQUALS.avoided_in("GiftCards", "holder")],
    );
    world.server.finish("mine");
    let [retired] = unsafe_equals();
    let pull = world.open_pull(&shop, &[retired, UNCHECKED_LISTING.made_in("BackupReport", "backups")]);
    assert!(world.only_comment(&pull).path.ends_with("BackupReport.java"));
}

#[test]
fn strangers_and_withdrawn_votes_retire_nothing() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let comment = world.only_comment(&world.open_pull(&shop, &unsafe_equals()));
    world.react(&comment, Down, &["ana", "bo", "passer-by", "critic", "helper[bot]"]);
    world.server.count_votes();

    world.github.state().comment(comment.id).reactions.retain(|(person, _)| person != "bo");
    world.react(&comment, Down, &["chen"]);
    world.server.count_votes();

    assert_eq!(world.only_comment(&world.open_pull(&shop, &unsafe_equals())).body, comment.body);
}

#[test]
fn votes_add_up_across_closed_pull_requests_and_deleted_comments() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let pulls = [(); 2].map(|()| world.open_pull(&shop, &unsafe_equals()));
    let [first, second] = pulls.each_ref().map(|pull| world.only_comment(pull));
    world.react(&first, Down, &["ana", "bo"]);
    world.server.count_votes();

    world.github.state().comment(first.id).deleted = true;
    world.edit(&pulls[1], |pull| pull.open = false);
    world.react(&second, Down, &["ana"]);
    world.server.count_votes();

    world.assert_silent(&world.open_pull(&shop, &unsafe_equals()));
}

#[test]
fn a_template_that_most_people_like_survives_three_rejections() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let comments = [(); 4].map(|()| world.only_comment(&world.open_pull(&shop, &unsafe_equals())));

    for liked in &comments[1..] {
        world.react(liked, Up, &MAINTAINERS);
    }
    world.react(&comments[0], Down, &MAINTAINERS);
    world.server.count_votes();

    assert!(world.only_comment(&world.open_pull(&shop, &unsafe_equals())).suggestion().is_some());
}

#[test]
fn a_voter_whose_access_cannot_be_checked_does_not_stop_the_count() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let [first, second] = [(); 2].map(|()| world.only_comment(&world.open_pull(&shop, &unsafe_equals())));
    world.inject("/collaborators/dara/", Fault::Outage);

    world.react(&first, Up, &["dara"]);
    world.react(&second, Down, &MAINTAINERS);
    world.server.count_votes();

    world.assert_silent(&world.open_pull(&shop, &unsafe_equals()));
}

#[test]
fn a_damaged_decision_file_holds_reviews_back_until_it_is_mended() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let file = world.launch.data_dir().join("installations/1/decisions.json");
    fs::write(&file, r#"{"version": 1, "decisions": [{"#).unwrap();

    let pull = world.open_pull(&shop, &unsafe_equals());
    world.server.wait_until("it complains", || world.server.log().contains("decisions.json is damaged"));
    assert_eq!(world.requests_to("/reviews"), 0);

    fs::write(&file, r#"{"version": 1, "decisions": []}"#).unwrap();
    assert!(world.only_comment(&pull).suggestion().is_some());
}

#[test]
fn rejections_retire_it_in_their_repository_and_everywhere_once_a_second_one_joins() {
    let world = world();
    let [shop, billing, stock] =
        ["shop", "billing", "stock"].map(|name| world.create_repo(ACME, name, Visibility::Private));
    NULL_UNSAFE_EQUALS.teach(&shop);
    [&billing, &stock].into_iter().for_each(crate::harness::sample::begin);
    world.install(ACME);

    world.react(&world.only_comment(&world.open_pull(&shop, &unsafe_equals())), Down, &MAINTAINERS);
    world.server.count_votes();
    world.assert_silent(&world.open_pull(&shop, &unsafe_equals()));
    let elsewhere = world.only_comment(&world.open_pull(&billing, &unsafe_equals()));

    world.react(&elsewhere, Down, &["ana"]);
    world.server.count_votes();
    world.assert_silent(&world.open_pull(&stock, &unsafe_equals()));
}

#[test]
fn taking_a_rejection_back_undoes_the_retirement() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let comment = world.only_comment(&world.open_pull(&shop, &unsafe_equals()));
    world.react(&comment, Down, &MAINTAINERS);
    world.server.count_votes();

    world.github.state().comment(comment.id).reactions[0].1 = Up;
    world.server.count_votes();

    assert!(world.only_comment(&world.open_pull(&shop, &unsafe_equals())).suggestion().is_some());
}

#[test]
fn a_template_on_probation_still_speaks_but_last() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS, &UNCHECKED_LISTING]);
    let files = [
        NULL_UNSAFE_EQUALS.made_in("RefundDesk", "clerk"),
        UNCHECKED_LISTING.made_in("BackupReport", "backups"),
    ];
    let [best, other] = world.new_comments(&world.open_pull(&shop, &files)).try_into().unwrap();

    world.react(&best, Down, &["ana", "bo"]);
    world.server.count_votes();

    let [first, last] = world.new_comments(&world.open_pull(&shop, &files)).try_into().unwrap();
    assert_eq!((first.path, last.path), (other.path, best.path));
    let decisions =
        fs::read_to_string(world.launch.data_dir().join("installations/1/decisions.json")).unwrap();
    assert!(decisions.contains("\"probation\"") && decisions.contains("2 of 2 votes against, from 2 people"));
}
