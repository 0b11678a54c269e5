//! When GitHub or the server fails, a review is still posted, and only once.

use std::fs;

use serde_json::json;

use crate::harness::github::{Comment, Fault, Thumb, WEBHOOK_SECRET};
use crate::harness::sample::{self, NULL_UNSAFE_EQUALS};
use crate::harness::world::{ACME, MAINTAINERS, Visibility, propose};
use crate::scenario::{files_under, shop_that_fixed, unsafe_equals, world};

#[test]
fn a_review_that_was_created_despite_a_502_is_not_sent_again_and_takes_votes() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let pull = world.create_pull(&shop, "main", &propose(&shop, &unsafe_equals()));
    // A long discussion puts our comment on the second page.
    let remark =
        Comment { repository: shop.id, pull: pull.number, author: "bo".into(), ..Comment::default() };
    for _ in 0..120 {
        world.github.state().add_comment(Comment { path: "README.md".into(), ..remark.clone() });
    }
    world.inject("/reviews", Fault::FailAfterwards);

    world.announce(&pull, "opened");

    let comment = world.only_comment(&pull);
    assert_eq!(world.requests_to("/reviews"), 1);
    world.react(&comment, Thumb::Down, &MAINTAINERS);
    world.server.count_votes();
    world.assert_silent(&world.open_pull(&shop, &unsafe_equals()));
}

#[test]
fn a_review_is_tried_again_after_both_rate_limits() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    world.inject("/reviews", Fault::RateLimit);

    world.inject("/files", Fault::Exhausted);

    assert!(world.only_comment(&world.open_pull(&shop, &unsafe_equals())).suggestion().is_some());

    assert_eq!(world.requests_to("/reviews"), 2);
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

    world.server.signal_stop();
    assert!(world.server.process.wait().unwrap().success());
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
    // The link at its end has the restarted server's port.
    world
        .only_comment(&world.open_pull(&shop, &unsafe_equals()))
        .assert_says(comment.body.split("<sub>").next().unwrap());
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
    sample::DEFAULT_CHARSET.teach(&world.create_repo(ACME, "broken", Visibility::Private));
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

#[test]
fn one_comment_that_github_refuses_does_not_cost_the_others() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS, &sample::UNCHECKED_LISTING]);
    let [refused] = unsafe_equals();
    world.github.state().unresolvable.insert(refused.0.clone());

    let pull =
        world.open_pull(&shop, &[refused, sample::UNCHECKED_LISTING.made_in("BackupReport", "backups")]);

    assert!(world.only_comment(&pull).path.ends_with("BackupReport.java"));
    assert_eq!(std::mem::take(&mut world.github.state().refused_reviews).len(), 2);
}

#[test]
fn a_pending_review_left_by_a_failure_is_discarded() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let pull = world.create_pull(&shop, "main", &propose(&shop, &unsafe_equals()));
    world.edit(&pull, |pull| pull.has_pending_review = true);

    world.announce(&pull, "opened");

    assert!(world.only_comment(&pull).suggestion().is_some());
    assert_eq!(std::mem::take(&mut world.github.state().refused_reviews).len(), 1);
}

#[test]
fn a_delivery_missed_while_the_server_was_down_is_asked_for() {
    let (mut world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let mut pull = None;

    world.restart(|world| pull = Some(world.open_pull(&shop, &unsafe_equals())));

    world.server.wait_until("it arrives", || world.github.state().deliveries.last().unwrap().status == 202);
    assert!(world.only_comment(&pull.unwrap()).suggestion().is_some());
}

#[test]
fn deliveries_out_of_order_review_the_latest_commit_once() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let pull = world.create_pull(&shop, "main", &propose(&shop, &unsafe_equals()));

    world.force_push(&pull, &[NULL_UNSAFE_EQUALS.made_in("GiftCards", "holder")]);
    world.announce(&pull, "closed");
    world.announce(&pull, "opened");

    assert!(world.only_comment(&pull).path.ends_with("GiftCards.java"));
}

#[test]
fn a_pull_request_ref_that_lags_its_webhook_is_waited_for() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let head = propose(&shop, &unsafe_equals());
    let pull = world.create_pull(&shop, "main", &shop.git.tip("main").unwrap());
    world.edit(&pull, |pull| pull.head = head.clone());

    world.announce(&pull, "synchronize");
    world.server.wait_until("it notices", || world.server.log().contains("git has the pull request at"));
    shop.git.run(&["update-ref", "refs/pull/1/head", &head]);

    assert!(world.only_comment(&pull).suggestion().is_some());
}

#[test]
fn a_damaged_store_is_rebuilt_from_the_plain_files_and_github() {
    let (mut world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let [first, second] = [(); 2].map(|()| world.only_comment(&world.open_pull(&shop, &unsafe_equals())));
    world.react(&first, Thumb::Down, &["ana", "bo"]);
    world.server.count_votes();
    world.github.state().comment(first.id).deleted = true;
    world.inject("/pulls/3", Fault::Stall);
    let acknowledged = world.open_pull(&shop, &unsafe_equals());

    world.restart(|world| {
        world.github.state().faults.clear();
        fs::write(
            world.launch.data_dir().join("store/conf"),
            "not what sled wrote, and long enough to be read",
        )
        .unwrap();
    });

    world.server.finish("recover");
    assert!(world.server.log().contains("the store is damaged"));
    assert!(world.only_comment(&acknowledged).suggestion().is_some());
    // Two votes from the journal, and one on a comment that only GitHub still knew of.
    world.react(&second, Thumb::Down, &["chen"]);
    world.server.count_votes();
    world.assert_silent(&world.open_pull(&shop, &unsafe_equals()));
}

#[test]
fn a_pull_request_whose_job_a_power_cut_lost_is_caught_up() {
    let (mut world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let (store, mut before) = (world.launch.data_dir().join("store"), Vec::new());
    world.restart(|_| before = files_under(&store));
    world.server.finish("recover");
    world.inject("/pulls/1", Fault::Stall);
    let pull = world.open_pull(&shop, &unsafe_equals());

    world.restart(|world| {
        fs::remove_dir_all(&store).unwrap();
        fs::create_dir_all(store.join("blobs")).unwrap();
        before.iter().for_each(|(path, content)| fs::write(path, content).unwrap());
        world.github.state().faults.clear();
    });

    world.server.finish("recover");
    assert!(world.only_comment(&pull).suggestion().is_some());
    assert!(!world.server.log().contains("damaged"));
}

#[test]
fn a_job_under_which_the_server_keeps_dying_is_parked_and_the_others_go_on() {
    let (mut world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    ["/pulls/1 ", "/pulls/2 "].iter().for_each(|path| world.inject(path, Fault::Stall));
    let [deadly, bystander] = [(); 2].map(|()| world.open_pull(&shop, &unsafe_equals()));
    world.server.wait_until("both run", || world.requests_to("/pulls/2 ") == 1);
    for deaths in 1..=3 {
        world.server.wait_until("it runs", || world.requests_to("/pulls/1 ") == deaths);
        world.restart(|world| world.github.state().faults.truncate(1));
    }

    assert!(world.only_comment(&bystander).suggestion().is_some());
    assert!(world.run(&["jobs"]).1.contains("pull=1\n    the server died 3 times"));
    world.restart(|world| world.github.state().faults.clear());
    world.server.finish("recover");
    world.assert_silent(&deadly);
    assert_eq!(world.server.metric("precfix_parked_jobs"), 1);

    world.run(&["jobs", "--retry"]);
    world.server.wait_until("it runs", || world.requests_to("/pulls/1 ") > 3);
    assert!(world.only_comment(&deadly).suggestion().is_some());
}

#[test]
fn a_refusal_of_the_advisories_is_logged() {
    let world = world();
    NULL_UNSAFE_EQUALS.teach(&world.create_repo(ACME, "shop", Visibility::Public));
    world.inject("/security-advisories", Fault::Forbid);

    world.install(ACME);
    world.server.finish("mine");

    assert!(world.server.log().contains("cannot read the advisories of acme/shop"));
}
