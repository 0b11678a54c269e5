//! The figures of the back-test, the study and the outcomes, where they once misled.

use super::browser::play;
use super::findings::{commit, shop_and_vault};
use crate::harness::git::File;
use crate::harness::sample::{NULL_UNSAFE_EQUALS, setter};
use crate::harness::world::{ACME, Repo, Visibility, World};
use crate::scenario::{shop_that_fixed, unsafe_equals, world};

#[test]
fn a_suggestion_is_closed_with_its_pull_request_and_open_again_with_it() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let pull = world.open_pull(&shop, &unsafe_equals());
    let path = format!("/i/1/templates/{}", world.only_comment(&pull).template());
    let ana = world.sign_in("ana");

    for (is_open, action, [shown, gone]) in
        [(false, "closed", ["Closed", "Open"]), (true, "reopened", ["Open", "Closed"])]
    {
        world.edit(&pull, |pull| pull.open = is_open);
        world.announce(&pull, action);
        world.assert_silent(&pull);

        assert!(!ana.get(&path).assert_says(shown).text().contains(gone));
        assert!(!ana.get("/i/1").assert_says(&format!("{shown} 1")).text().contains(&format!("{gone} 1")));
    }
}

/// A class in a package of its own, with a method that returns `value`.
fn part(package: &str, value: usize) -> File {
    let class = format!("{package}Total");
    let text =
        format!("package com.acme.{package};\nclass {class} {{\n    int total() {{ return {value}; }}\n}}\n");
    (format!("src/main/java/com/acme/{package}/{class}.java"), text)
}

#[test]
fn a_fix_to_two_components_counts_once_in_the_whole() {
    let world = world();
    let shop = world.create_repo(ACME, "shop", Visibility::Private);
    commit(&shop, &["till", "stock", "mail", "staff", "tax"].map(|name| part(name, 0)));
    for round in 1..=10 {
        let files = if round <= 8 {
            vec![part("till", round), part("stock", round)]
        } else {
            vec![part("mail", round)]
        };
        shop.git.commit(
            "main",
            shop.git.tip("main").as_deref(),
            "bo",
            &format!("Fix wrong total {round}"),
            &files,
        );
    }

    let (_, report) = world.run(&["study", shop.git.dir().to_str().unwrap()]);

    assert!(report.contains("till: 8 fixes, 80.0% of them in 20.0% of the code"), "{report}");
}

#[test]
fn a_study_with_few_recent_fixes_says_that_they_are_too_few() {
    let (world, _) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);

    let page = world.sign_in("ana").get("/i/1/study");

    page.assert_says(
        "Too few to tell in acme/shop: it has 3 bug fixes in the two years to 2023-11-17, and it takes 8",
    );
    assert!(!page.text().contains("None stands out"));
}

#[test]
fn before_the_first_mining_no_page_says_that_there_is_nothing() {
    let world = world();
    let shop = world.create_repo(ACME, "shop", Visibility::Private);
    NULL_UNSAFE_EQUALS.teach(&shop);
    // No webhook is sent, so nothing is mined.
    world.github.state().installations.insert(ACME.installation);
    let ana = world.sign_in("ana");

    for path in ["/i/1/study", "/i/1/findings"] {
        let page = ana.get(path);
        assert!(!page.assert_says("has not mined acme/shop yet").text().contains("no Java"), "{path}");
    }
}

/// Adds a class with nothing wrong on each of so many days.
fn age(repo: &Repo, days: usize) {
    (0..days).for_each(|day| commit(repo, &[setter(&format!("Day{day}"), "this.limit")]));
}

fn back_tested(histories: impl FnOnce(&Repo, &Repo)) -> (World, Repo) {
    let world = world();
    let [shop, vault] = ["shop", "vault"].map(|name| world.create_repo(ACME, name, Visibility::Private));
    histories(&shop, &vault);
    world.install(ACME);
    world.server.finish("mine");
    world.server.finish("back-test");
    (world, vault)
}

#[test]
fn a_back_test_that_lacks_a_repository_is_partial() {
    let (world, vault) = back_tested(|shop, vault| [shop, vault].into_iter().for_each(|repo| age(repo, 5)));
    let ana = world.sign_in("ana");
    ana.get("/i/1/back-test").assert_says("It would have said nothing");

    std::fs::remove_file(
        world.launch.data_dir().join(format!("installations/1/back-tests/{}.json", vault.id)),
    )
    .unwrap();

    for path in ["/i/1", "/i/1/back-test"] {
        let page = ana.get(path);
        page.assert_says("This back-test is partial. It covers 1 of 2 repositories");
        assert!(!page.text().contains("said nothing"), "{path}");
    }
}

#[test]
fn a_back_test_has_figures_by_repository_and_a_chart_to_the_last_commit() {
    // The latest 30% are the last 19 days of the shop. Only December has a suggestion.
    let (world, _) = back_tested(|shop, vault| {
        age(vault, 2);
        age(shop, 44);
        commit(shop, &[setter("Basket", "limit")]);
        (0..15).for_each(|day| commit(shop, &[setter(&format!("Later{day}"), "this.limit")]));
    });

    let page = world.sign_in("ana").get("/i/1/back-test");

    page.assert_says("acme/shop 19 1 0").assert_says("acme/vault It has no commit since 2023-12-25. 0 0 0");
    page.assert_says("Dec 2023").assert_says("Jan 2024");
}

#[test]
fn a_back_test_of_a_partial_clone_says_what_it_could_not_read() {
    let world = world();
    let shop = world.create_repo(ACME, "shop", Visibility::Private);
    (0..10).for_each(|day| commit(&shop, &[part("till", day)]));
    shop.git.run(&["config", "uploadpack.allowFilter", "true"]);
    let (from, to) = (format!("file://{}", shop.git.dir().display()), world.launch.home.join("partial"));
    shop.git.run(&["clone", "-q", "--filter=blob:none", &from, to.to_str().unwrap()]);

    super::pages::browse(&world, to.to_str().unwrap(), &|visitor| {
        let page = visitor.get("/i/0/back-test");
        page.assert_says("This back-test is partial. 3 commits could not be read in full");
        assert!(!page.assert_says("The clone lacks files of 3 commits").text().contains("said nothing"));
        world
            .server
            .wait_until("it has swept", || visitor.get("/i/0/findings").text().contains("find nothing here"));
    });
}

#[test]
#[ignore = "needs Node and Chromium"]
fn a_lead_works_through_the_findings_in_chromium() {
    let (world, ..) = shop_and_vault(30);
    world.server.finish("back-test");

    play(&world, "findings.mjs", &[], |request| panic!("it asked for {request}"));
}
