//! A built-in detector on the dashboard.

use crate::harness::sample::{self, NULL_UNSAFE_EQUALS, setter};
use crate::harness::world::{ACME, Visibility};
use crate::scenario::world;

#[test]
fn a_reader_of_one_repository_sees_a_detector_with_its_places_and_back_test() {
    let world = world();
    let shop = world.create_repo(ACME, "shop", Visibility::Private);
    let vault = world.create_repo(ACME, "vault", Visibility::Private);
    for (repo, class) in [(&shop, "Basket"), (&vault, "Safe")] {
        sample::begin(repo);
        NULL_UNSAFE_EQUALS.teach(repo);
        let tip = repo.git.tip("main");
        repo.git.commit("main", tip.as_deref(), "dara", "Add a limit", &[setter(class, "limit")]);
    }
    world.invite("erin", &shop, true);
    world.install(ACME);
    world.server.finish("mine");
    world.server.finish("back-test");
    let erin = world.sign_in("erin");

    let list = erin.get("/i/1/templates?q=self-assignment&type=built-in");
    list.assert_says("A variable is assigned to itself built in");
    let page = erin.get(&list.links("/templates/self-assignment")[0]);
    page.assert_says("An example of the mistake").assert_says("wrong-name");
    assert!(page.links("/edit").is_empty());
    erin.get("/i/1/templates/self-assignment/edit").assert_says("cannot be edited");

    let (places, back_test) = (erin.get(&page.links("/places")[0]), erin.get("/i/1/back-test"));
    for page in [&places, &back_test] {
        page.assert_says("Basket.java").assert_says("limit is assigned to itself");
        assert!(!page.body.contains("Safe") && !page.body.contains("vault"), "{}", page.text());
    }
    assert!(erin.get(&places.links("/patch")[0]).body.contains("+        this.limit = limit;"));
}

#[test]
fn the_organizations_own_fixes_follow_a_detectors_evidence_and_can_be_read() {
    let world = world();
    let shop = world.create_repo(ACME, "shop", Visibility::Private);
    let first = shop.git.commit("main", None, "dara", "Add wallets", &[setter("Wallet", "limit")]);
    let fix = shop.git.commit(
        "main",
        Some(&first),
        "bo",
        "Fix the ignored limit",
        &[setter("Wallet", "this.limit")],
    );
    world.install(ACME);
    world.server.finish("mine");

    let comment = world.only_comment(&world.open_pull(&shop, &[setter("Basket", "limit")]));

    let (evidence, fixes) =
        comment.body.split_once("This organization fixed this kind of mistake in 1 commit").unwrap();
    assert!(evidence.contains("Both sides are the parameter") && fixes.contains(&fix), "{}", comment.body);
    let ana = world.sign_in("ana");
    let page = ana.get("/i/1/templates/self-assignment");
    page.assert_says("1 place with this kind of mistake fixed, by 1 person");
    ana.get(&page.links("/fix?")[0]).assert_says("limit = limit; this.limit = limit;");
}
