//! Repositories and installations that come, change and go.

use serde_json::json;

use crate::harness::github::Fault;
use crate::harness::sample::{self, NULL_UNSAFE_EQUALS};
use crate::harness::world::Visibility::Private;
use crate::harness::world::{ACME, Repo, World, propose};
use crate::scenario::{GLOBEX, shop_that_fixed, unsafe_equals, world};

fn add(world: &World, name: &str) -> Repo {
    let repo = world.create_repo(ACME, name, Private);
    sample::begin(&repo);
    world.deliver(ACME, "installation_repositories", json!({ "action": "added" }));
    repo
}

#[test]
fn a_repository_without_java_is_mirrored_only_once_a_pull_request_brings_some() {
    let (world, _) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let docs = add(&world, "docs");

    world.assert_silent(&world.open_pull(&docs, &[("guide.md".into(), "Hello".into())]));
    assert!(!world.is_mirrored(&docs));

    assert!(world.only_comment(&world.open_pull(&docs, &unsafe_equals())).suggestion().is_some());
}

#[test]
fn a_fork_is_reviewed_but_not_mined() {
    let (world, _) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let fork = world.create_repo(ACME, "their-tools", Private);
    sample::UNCHECKED_LISTING.teach(&fork);
    world.change_repo(&fork, "created", |fork| fork.fork = true);
    world.server.finish("mine");
    assert!(!world.is_mirrored(&fork));

    let files =
        [NULL_UNSAFE_EQUALS.made_in("Desk", "clerk"), sample::UNCHECKED_LISTING.made_in("Report", "dir")];
    assert!(world.only_comment(&world.open_pull(&fork, &files)).path.ends_with("Desk.java"));
}

#[test]
fn a_renamed_repository_keeps_its_mirror_even_if_no_webhook_tells() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    {
        let mut state = world.github.state();
        let hosted = state.repository(shop.id);
        hosted.former_name = Some(std::mem::replace(&mut hosted.full_name, "acme/store".into()));
    }

    world.only_comment(&world.open_pull(&shop, &unsafe_equals())).assert_says("/acme/store/commit/");
}

#[test]
fn a_transferred_repository_takes_its_templates_along_and_leaves_no_code_behind() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let billing = add(&world, "billing");
    world.install(GLOBEX);
    world.server.finish("mine");

    // Only the new owner is told.
    let moved = Repo { org: GLOBEX, ..shop.clone() };
    world.change_repo(&moved, "transferred", |shop| {
        (shop.installation, shop.full_name) = (2, "globex/shop".into())
    });

    world.only_comment(&world.open_pull(&moved, &unsafe_equals())).assert_says("/globex/shop/commit/");
    world.assert_silent(&world.open_pull(&billing, &unsafe_equals()));
    world.server.finish("mine");
    assert!(!world.is_mirrored(&shop));
}

#[test]
fn an_archived_repository_still_teaches_and_is_not_written_to() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let billing = add(&world, "billing");

    world.change_repo(&shop, "archived", |shop| shop.archived = true);

    world.assert_silent(&world.open_pull(&shop, &unsafe_equals()));
    assert!(world.only_comment(&world.open_pull(&billing, &unsafe_equals())).suggestion().is_some());
    assert_eq!(world.server.metric("precfix_failed_attempts_total"), 0);
}

#[test]
fn a_suspension_drops_the_work_keeps_the_data_and_is_made_up_for() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    world.github.state().suspended.insert(ACME.installation);
    world.assert_silent(&world.open_pull(&shop, &[]));
    assert!(world.is_mirrored(&shop) && world.server.log().contains("suspended"));
    let unannounced = world.create_pull(&shop, "main", &propose(&shop, &unsafe_equals()));

    world.github.state().suspended.clear();
    world.deliver(ACME, "installation", json!({ "action": "unsuspend" }));

    world.server.finish("recover");
    assert!(world.only_comment(&unannounced).suggestion().is_some());
}

#[test]
fn a_late_delivery_brings_nothing_back_after_an_uninstall() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    world.uninstall(ACME);
    world.server.finish("uninstall");

    world.deliver(ACME, "installation", json!({ "action": "created" }));
    world.assert_silent(&world.open_pull(&shop, &unsafe_equals()));

    world.server.finish("mine");
    assert!(!world.launch.data_dir().join("installations/1").exists());
}

#[test]
fn a_rewritten_default_branch_is_unlearned() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);

    shop.git.run(&["update-ref", "refs/heads/main", "main~3"]);
    world.push_to_main(&shop, "ana", "Start over", &[]);
    world.server.finish("mine");

    world.assert_silent(&world.open_pull(&shop, &unsafe_equals()));
}

#[test]
fn a_stuck_mining_delays_neither_reviews_nor_another_installation() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let slow = world.create_repo(ACME, "slow", Private);
    sample::DEFAULT_CHARSET.teach(&slow);
    world.inject("slow.git", Fault::Stall);
    world.push_to_main(&slow, "ana", "Release", &[]);
    world.server.wait_until("it fetches", || world.requests_to("slow.git") > 0);

    assert!(world.only_comment(&world.open_pull(&shop, &unsafe_equals())).suggestion().is_some());
    let store = world.create_repo(GLOBEX, "store", Private);
    NULL_UNSAFE_EQUALS.teach(&store);
    world.install(GLOBEX);
    assert!(world.only_comment(&world.open_pull(&store, &unsafe_equals())).suggestion().is_some());
    assert!(!world.server.is_done_with("mine") && !world.server.log().contains("cannot fetch acme/slow"));
}

#[test]
fn a_push_waits_for_company_and_fetches_only_its_repository() {
    let mut world = world();
    let [shop, quiet] = ["shop", "quiet"].map(|name| world.create_repo(ACME, name, Private));
    NULL_UNSAFE_EQUALS.teach(&shop);
    sample::DEFAULT_CHARSET.teach(&quiet);
    world.install(ACME);
    world.server.finish("mine");
    let fetches = world.requests_to("quiet.git");

    world.push_to_main(&shop, "ana", "Release", &[]);
    world.server.finish("mine");
    assert_eq!(world.requests_to("quiet.git"), fetches);

    world.launch.settings.push(("PRECFIX_POLL_SECONDS", Some("36000".into())));
    world.restart(|_| {});
    world.server.wait_until("it catches up", || world.requests_to("quiet.git") > fetches);
    world.server.finish("mine");
    let minings = world.server.log().matches(" mined ").count();
    (0..3).for_each(|_| world.push_to_main(&shop, "ana", "Release", &[]));
    assert!(world.only_comment(&world.open_pull(&shop, &unsafe_equals())).suggestion().is_some());
    assert_eq!(world.server.metric("precfix_jobs{kind=\"mine\"}"), 1);
    assert_eq!(world.server.log().matches(" mined ").count(), minings);
}

#[test]
fn votes_are_read_again_when_a_removed_repository_comes_back() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let comment = world.only_comment(&world.open_pull(&shop, &unsafe_equals()));

    world.change_repo(&shop, "edited", |shop| shop.installation = 0);
    world.server.count_votes();
    world.change_repo(&shop, "edited", |shop| shop.installation = ACME.installation);
    world.react(&comment, crate::harness::github::Thumb::Down, &crate::harness::world::MAINTAINERS);
    world.server.count_votes();

    world.assert_silent(&world.open_pull(&shop, &unsafe_equals()));
}

#[test]
fn a_repository_is_mined_once_github_has_worked_out_its_languages() {
    let world = world();
    let shop = world.create_repo(ACME, "shop", Private);
    NULL_UNSAFE_EQUALS.teach(&shop);
    world.github.state().unmeasured.insert(shop.id);
    world.install(ACME);
    world.server.finish("mine");
    assert!(!world.is_mirrored(&shop));

    world.github.state().unmeasured.clear();
    world.server.wait_until("it asks again", || world.is_mirrored(&shop));
    world.server.finish("mine");

    assert!(world.only_comment(&world.open_pull(&shop, &unsafe_equals())).suggestion().is_some());
}
