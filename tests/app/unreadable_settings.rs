//! Settings that cannot be read are never taken for absent.

use std::fs;

use crate::config::write;
use crate::harness::git::LINK;
use crate::harness::github::Fault;
use crate::harness::sample::{self, NULL_UNSAFE_EQUALS};
use crate::harness::world::Visibility::Private;
use crate::harness::world::{ACME, Repo, World};
use crate::scenario::{files_under, unsafe_equals, world};

fn shop_and_defaults() -> (World, Repo, Repo) {
    let world = world();
    let [shop, home] = ["shop", ".github"].map(|name| world.create_repo(ACME, name, Private));
    NULL_UNSAFE_EQUALS.teach(&shop);
    sample::begin(&home);
    (world, shop, home)
}

fn link(repo: &Repo, to: &str) {
    let target = ("config/review.yml".to_owned(), "shadow: true".to_owned());
    repo.git.commit("main", repo.git.tip("main").as_deref(), "ana", "Gather the settings", &[target]);
    write(repo, &format!("{LINK}{to}"));
}

#[test]
fn a_repository_whose_mirror_is_damaged_goes_on_keeping_its_templates() {
    let mut world = world();
    let [vault, billing] = ["vault", "billing"].map(|name| world.create_repo(ACME, name, Private));
    NULL_UNSAFE_EQUALS.teach(&vault);
    write(&vault, "share_lessons: false");
    sample::DEFAULT_CHARSET.teach(&billing);
    world.install(ACME);
    world.server.finish("mine");

    world.restart(|world| {
        let packs = world.mirror(&vault).join("objects/pack");
        for (path, content) in
            files_under(&packs).iter().filter(|(path, _)| path.extension().unwrap() == "pack")
        {
            // Commits and trees stay, and the pack ends just before the settings.
            let index =
                vault.git.try_run(&["show-index"], &fs::read(path.with_extension("idx")).unwrap()).unwrap();
            let (index, blob) = (
                String::from_utf8(index).unwrap(),
                vault.git.run(&["rev-parse", "main:.github/precfix.yml"]),
            );
            let offset = index.lines().find(|line| line.contains(&blob)).unwrap().split(' ').next().unwrap();
            fs::remove_file(path).unwrap();
            fs::write(path, &content[..offset.parse().unwrap()]).unwrap();
        }
        world.inject("vault.git", Fault::Outage);
    });
    world.push_to_main(&billing, "ana", "Release", &[]);
    world.server.wait_until("it has mined", || world.server.log().contains("mined without the latest"));

    world.assert_silent(&world.open_pull(&billing, &unsafe_equals()));
    world.github.state().faults.clear();
    world.server.finish("mine");
    world.assert_silent(&world.open_pull(&billing, &unsafe_equals()));
    assert!(world.only_comment(&world.open_pull(&vault, &unsafe_equals())).suggestion().is_some());
}

#[test]
fn settings_behind_a_symbolic_link_are_obeyed() {
    for is_organizations in [false, true] {
        let (world, shop, home) = shop_and_defaults();
        link(if is_organizations { &home } else { &shop }, "../config/review.yml");
        world.install(ACME);

        world.assert_silent(&world.open_pull(&shop, &unsafe_equals()));
        assert!(world.server.log().contains("in shadow mode: 1 recorded"));
    }
}

#[test]
fn a_broken_link_or_a_huge_file_is_a_mistake_and_the_last_settings_hold() {
    let (world, shop, home) = shop_and_defaults();
    write(&home, "shadow: true");
    world.install(ACME);
    world.server.finish("mine");

    for unreadable in [format!("{LINK}nowhere.yml"), format!("shadow: true\n{}", "#\n".repeat(600_000))] {
        world.push_to_main(&home, "ana", "Configure", &[(".github/precfix.yml".to_owned(), unreadable)]);
        world.assert_silent(&world.open_pull(&shop, &unsafe_equals()));
    }
    assert!(world.server.log().contains("a broken link, or too large"));
}

#[test]
fn the_organizations_settings_hold_visibly_when_their_repository_leaves_until_they_are_cleared() {
    let (mut world, shop, home) = shop_and_defaults();
    write(&home, "shadow: true");
    world.install(ACME);
    world.server.finish("mine");

    world.change_repo(&home, "edited", |home| home.installation = 0);
    world.restart(|world| fs::remove_dir_all(world.launch.data_dir().join("store")).unwrap());
    world.assert_silent(&world.open_pull(&shop, &unsafe_equals()));
    world.sign_in("ana").get("/i/1").assert_says("last settings still apply");
    assert!(world.run(&["doctor"]).1.contains("precfix defaults"));
    assert!(world.run(&["defaults"]).1.contains("shadow: true"));

    world.server.finish("recover");
    world.server.finish("review");
    assert_eq!(world.run(&["defaults", "--clear"]).0, 0);
    assert!(world.only_comment(&world.open_pull(&shop, &unsafe_equals())).suggestion().is_some());
}
