//! `/precfix` comments, and the operator's commands for templates.

use crate::harness::git::File;
use crate::harness::github::{Comment, Fault, Thumb};
use crate::harness::sample::{self, NULL_UNSAFE_EQUALS};
use crate::harness::world::{ACME, MAINTAINERS, Repo, Visibility, World, propose};
use crate::scenario::{shop_that_fixed, unsafe_equals, world};

#[test]
fn a_maintainer_retires_and_restores_in_reply_and_old_votes_then_stop_counting() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let pull = world.open_pull(&shop, &unsafe_equals());
    let comment = world.only_comment(&pull);

    world.say(&pull, Some(&comment), "ana", "/precfix retire");
    assert_eq!(world.only_comment(&pull).in_reply_to, Some(comment.id));
    let silent = world.open_pull(&shop, &unsafe_equals());
    world.say(&silent, None, "ana", "/precfix review");
    world.only_comment(&silent).assert_says("What matched is retired here");

    world.react(&comment, Thumb::Down, &MAINTAINERS);
    world.say(&pull, Some(&comment), "bo", "/precfix restore");
    world.only_comment(&pull).assert_says("Restored");
    world.server.count_votes();
    assert!(world.only_comment(&world.open_pull(&shop, &unsafe_equals())).suggestion().is_some());
}

#[test]
fn the_author_may_ask_but_not_decide_and_strangers_and_bots_get_nothing() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let pull = world.open_pull(&shop, &unsafe_equals());
    let comment = world.only_comment(&pull);
    world.github.state().maintainers.insert("helper[bot]".into());

    for outsider in ["passer-by", "helper[bot]"] {
        world.say(&pull, Some(&comment), outsider, "/precfix retire");
    }
    world.assert_silent(&pull);
    world.say(&pull, Some(&comment), "dara", "/precfix retire");
    world.only_comment(&pull).assert_says("write access");

    world.say(&pull, Some(&comment), "dara", "/precfix explain");
    let explanation = world.only_comment(&pull);
    explanation.assert_says("3 people fixed 3 places");
    explanation.assert_says("**active**");
}

#[test]
fn a_command_is_answered_once_despite_a_502_and_a_redelivery() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let pull = world.open_pull(&shop, &[]);
    world.inject("/issues/1/comments POST", Fault::FailAfterwards);

    world.say(&pull, None, "ana", "/precfix dance");
    world.only_comment(&pull).assert_says("Precfix knows `/precfix review`");

    let again = world.github.state().deliveries.last().unwrap().clone();
    assert_eq!(world.github.deliver(again), 202);
    world.assert_silent(&pull);
    world.say(&pull, None, "ana", "/precfix retire");
    world.only_comment(&pull).assert_says("in reply to one of");
}

#[test]
fn asking_for_a_review_always_gets_an_answer() {
    let world = world();
    let shop = world.create_repo(ACME, "shop", Visibility::Private);
    NULL_UNSAFE_EQUALS.teach(&shop);
    world.inject("shop.git", Fault::Stall);
    world.install(ACME);
    let clean = world.create_pull(&shop, "main", &propose(&shop, &[]));

    world.say(&clean, None, "ana", "/precfix review");
    world.server.finish("command");
    world.github.state().faults.clear();
    world.only_comment(&clean).assert_says("still mining");

    world.say(&clean, None, "ana", "/precfix review");
    world.only_comment(&clean).assert_says("nothing matched");

    let draft = world.create_pull(&shop, "main", &propose(&shop, &unsafe_equals()));
    world.edit(&draft, |pull| pull.draft = true);
    world.say(&draft, None, "dara", "/precfix review");
    let [suggestion, answer] = world.new_comments(&draft).try_into().unwrap();
    assert!(suggestion.suggestion().is_some());
    answer.assert_says("made 1 suggestion");
}

#[test]
fn an_operator_retires_and_restores_while_the_server_runs() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let comment = world.only_comment(&world.open_pull(&shop, &unsafe_equals()));
    let id = &comment.template()[..6];

    assert_eq!(world.run(&["templates", "retire", id, "--reason", "too chatty"]).0, 0);
    world.assert_silent(&world.open_pull(&shop, &unsafe_equals()));
    assert!(world.run(&["templates", "show", id, "--installation"]).1.contains("retired: too chatty"));

    assert_eq!(world.run(&["templates", "restore", id, "--repo", "acme/shop"]).0, 0);
    assert!(
        world
            .run(&["templates", "list", "--installation"])
            .1
            .contains(&format!("In acme/shop, {} is active", comment.template()))
    );
    assert!(world.only_comment(&world.open_pull(&shop, &unsafe_equals())).suggestion().is_some());
    let (status, said) = world.run(&["templates", "retire", id, "--installation", "9"]);
    assert!(status == 2 && said.contains("has these installations: 1"), "{said}");
}

fn careless(class: &str) -> File {
    sample::UNCHECKED_LISTING.made_in(class, "folder")
}

fn shadowed_after_one_comment() -> (World, Repo, Comment) {
    let (world, shop) = shop_that_fixed(&[&sample::UNCHECKED_LISTING]);
    let comment = world.only_comment(&world.open_pull(&shop, &[careless("First")]));
    world.push_to_main(&shop, "dara", "Add reports", &["A", "B", "C", "D"].map(careless));
    world.server.finish("mine");
    (world, shop, comment)
}

#[test]
fn a_template_that_mining_puts_in_shadow_speaks_if_people_have_vouched_for_it() {
    let (world, shop, comment) = shadowed_after_one_comment();
    world.assert_silent(&world.open_pull(&shop, &[careless("Second")]));

    world.react(&comment, Thumb::Up, &MAINTAINERS);
    world.server.count_votes();

    world.only_comment(&world.open_pull(&shop, &[careless("Third")])).assert_says("can return null");
}

#[test]
fn probation_does_not_undo_a_persons_promotion() {
    let (world, shop, comment) = shadowed_after_one_comment();
    assert_eq!(world.run(&["templates", "restore", comment.template()]).0, 0);

    let doubted = world.only_comment(&world.open_pull(&shop, &[careless("Second")]));
    world.react(&doubted, Thumb::Down, &MAINTAINERS[..2]);
    world.server.count_votes();

    world.only_comment(&world.open_pull(&shop, &[careless("Third")])).assert_says("can return null");
}

#[test]
fn a_template_file_can_be_changed_in_the_same_way() {
    let (world, _) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let file = world.launch.home.join("ours.toml");
    std::fs::copy(world.launch.data_dir().join("installations/1/all.toml"), &file).unwrap();
    let file = file.to_str().unwrap();
    let listed = || -> serde_json::Value {
        let lines = world.run(&["templates", "list", "--format", "json", "--templates", file]).1;
        let mined = Vec::from_iter(lines.lines().filter(|line| line.contains(r#""built_in":false"#)));
        serde_json::from_str(&mined.concat()).unwrap()
    };

    assert_eq!(
        world.run(&["templates", "retire", listed()["id"].as_str().unwrap(), "--templates", file]).0,
        0
    );

    assert_eq!(listed()["state"], "retired");
}

#[test]
fn a_command_that_is_tried_again_does_not_overturn_a_later_one() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let pull = world.open_pull(&shop, &unsafe_equals());
    let comment = world.only_comment(&pull);
    world.inject("/replies", Fault::Fail);

    world.say(&pull, Some(&comment), "ana", "/precfix retire");
    world.say(&pull, Some(&comment), "ana", "/precfix restore");

    assert_eq!(world.new_comments(&pull).len(), 2);
    assert!(world.only_comment(&world.open_pull(&shop, &unsafe_equals())).suggestion().is_some());
}
