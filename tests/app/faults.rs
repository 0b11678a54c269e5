//! When GitHub or the server fails, a review is still posted, and only once.

use std::fs;

use serde_json::json;

use crate::harness::github::{Comment, Fault, Thumb};
use crate::harness::sample::{self, NULL_UNSAFE_EQUALS};
use crate::harness::server::WEBHOOK_SECRET;
use crate::harness::world::{ACME, MAINTAINERS, Visibility, propose};
use crate::scenario::{shop_that_fixed, unsafe_equals, world};

#[test]
fn a_review_that_was_created_despite_a_502_is_not_sent_again_and_takes_votes() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let pull = world.create_pull(&shop, "main", &propose(&shop, &unsafe_equals()));
    // A long discussion puts our comment on the second page.
    let remark =
        Comment { repository: shop.id, pull: pull.number, author: "bo".into(), ..Comment::default() };
    (0..120).for_each(|_| world.github.state().add_comment(remark.clone()));
    world.inject("/reviews", Fault::FailAfterwards);

    world.announce(&pull, "opened");

    let comment = world.only_comment(&pull);
    assert_eq!(world.requests_to("/reviews"), 1);
    world.react(&comment, Thumb::Down, &MAINTAINERS);
    world.server.count_votes();
    world.assert_silent(&world.open_pull(&shop, &unsafe_equals()));
}

#[test]
fn a_review_is_tried_again_after_a_rate_limit_and_a_502() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    world.inject("/reviews", Fault::RateLimit);
    world.inject("/reviews", Fault::Fail);

    assert!(world.only_comment(&world.open_pull(&shop, &unsafe_equals())).suggestion().is_some());

    assert_eq!(world.requests_to("/reviews"), 3);
    assert!(world.server.log().contains("next attempt in 1 s: posting the review: GitHub's rate limit"));
}

#[test]
fn an_expired_token_is_replaced() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);

    world.github.state().tokens.iter_mut().for_each(|token| token.valid = false);

    assert!(world.only_comment(&world.open_pull(&shop, &unsafe_equals())).suggestion().is_some());
}

#[test]
fn an_acknowledged_pull_request_is_reviewed_after_a_crash() {
    let (mut world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    world.inject("/pulls/", Fault::Stall);
    let pull = world.open_pull(&shop, &unsafe_equals());

    world.restart(|world| world.github.state().faults.clear());

    assert!(world.only_comment(&pull).suggestion().is_some());
}

#[test]
fn a_mining_cut_short_by_sigterm_resumes_after_the_restart() {
    let mut world = world();
    let shop = world.create_repo(ACME, "shop", Visibility::Private);
    NULL_UNSAFE_EQUALS.teach(&shop);
    world.inject("shop.git", Fault::Stall);
    world.install(ACME);
    world.server.wait_until("it fetches", || world.requests_to("shop.git") > 0);

    assert!(world.server.terminate().success());
    world.restart(|world| world.github.state().faults.clear());

    world.server.finish("mine");
    assert!(world.launch.data_dir().join("installations/1/all.toml").exists());
}

#[test]
fn losing_the_store_and_the_templates_repeats_nothing() {
    let (mut world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let pull = world.open_pull(&shop, &unsafe_equals());
    let comment = world.only_comment(&pull);

    world.restart(|world| {
        fs::remove_dir_all(world.launch.data_dir().join("store")).unwrap();
        fs::write(world.launch.data_dir().join("installations/1/all.toml"), "[[[").unwrap();
    });

    world.announce(&pull, "synchronize");
    world.assert_silent(&pull);
    assert_eq!(world.only_comment(&world.open_pull(&shop, &unsafe_equals())).body, comment.body);
}

#[test]
fn a_pull_request_makes_up_for_a_missed_installation_webhook() {
    let world = world();
    let shop = world.create_repo(ACME, "shop", Visibility::Private);
    NULL_UNSAFE_EQUALS.teach(&shop);
    world.github.state().installations.insert(ACME.installation);

    assert!(world.only_comment(&world.open_pull(&shop, &unsafe_equals())).suggestion().is_some());
}

#[test]
fn an_empty_and_an_unreachable_repository_do_not_stop_the_rest() {
    let world = world();
    world.create_repo(ACME, "empty", Visibility::Private);
    sample::begin(&world.create_repo(ACME, "broken", Visibility::Private));
    world.inject("broken.git", Fault::Outage);
    let shop = world.create_repo(ACME, "shop", Visibility::Private);
    NULL_UNSAFE_EQUALS.teach(&shop);
    world.install(ACME);

    assert!(world.only_comment(&world.open_pull(&shop, &unsafe_equals())).suggestion().is_some());
    assert!(world.server.log().contains("cannot fetch acme/broken"));

    world.github.state().faults.clear();
    world.server.finish("mine");
}

#[test]
fn a_delivery_needs_the_right_signature_and_may_be_large() {
    let world = world();
    let installed = json!({ "action": "created", "installation": { "id": 1 } });

    assert_eq!(world.server.deliver("installation", &installed, "another secret"), 401);
    assert_eq!(world.server.deliver("installation", &json!("text"), WEBHOOK_SECRET), 400);
    assert_eq!(world.server.deliver("ping", &json!({ "zen": "z".repeat(3 << 20) }), WEBHOOK_SECRET), 200);

    assert!(world.server.is_done_with("mine"));
    assert_eq!(world.server.get("/healthz"), "ok\n");
}
