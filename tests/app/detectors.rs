//! The built-in detectors, in the App and on the command line.

use std::fs;

use crate::desk::Desk;
use crate::harness::git::File;
use crate::harness::github::Thumb;
use crate::harness::sample::{DEFAULT_CHARSET, NULL_UNSAFE_EQUALS, UNCHECKED_JDK_LISTING, setter};
use crate::harness::world::{ACME, MAINTAINERS, Repo, Visibility, World};
use crate::scenario::{shop_that_fixed, unsafe_equals, world};

/// An installation whose only repository has one commit, with these files.
fn first_day(files: &[File]) -> (World, Repo) {
    let world = world();
    let shop = world.create_repo(ACME, "shop", Visibility::Private);
    shop.git.commit("main", None, "dara", "Begin", files);
    world.install(ACME);
    world.server.finish("mine");
    (world, shop)
}

fn slip() -> [File; 1] {
    [setter("Basket", "limit")]
}

#[test]
fn a_repository_of_one_commit_gets_a_comment_that_claims_no_history() {
    let (world, shop) = first_day(&[setter("Wallet", "this.limit")]);
    let pull = world.open_pull(&shop, &slip());

    let comment = world.only_comment(&pull);
    world.say(&pull, Some(&comment), "ana", "/precfix explain");
    let explanation = world.only_comment(&pull);

    assert_eq!((comment.line, comment.suggestion()), (7, Some("        this.limit = limit;")));
    assert_eq!(comment.summary, "Precfix has 1 suggestion, from its built-in detectors.");
    comment.assert_says("Both sides are the parameter");
    explanation.assert_says("family `wrong-name`");
    explanation.assert_says("It is a built-in detector. An example of the mistake is");
    for claim in ["maintainer asked", "made this change", "fixed"] {
        assert!(!comment.body.contains(claim) && !explanation.body.contains(claim), "{claim}");
    }
}

#[test]
fn a_review_names_both_origins_of_its_comments() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);

    let comments = world.new_comments(&world.open_pull(&shop, &[slip(), unsafe_equals()].concat()));

    let expected = "Precfix has 2 suggestions, from its built-in detectors and from changes";
    assert!(comments[0].summary.starts_with(expected), "{comments:#?}");
}

#[test]
fn a_mistake_that_moves_to_another_file_is_neither_fixed_nor_new() {
    let (world, shop) = first_day(&[setter("Wallet", "this.limit")]);
    let pull = world.open_pull(&shop, &slip());
    world.only_comment(&pull);
    let [(path, text)] = slip();
    let delegate = (path, text.replace("limit = limit;", "new Limits().setLimit(limit);"));

    world.force_push(&pull, &[delegate, setter("Limits", "limit")]);

    world.assert_silent(&pull);
}

#[test]
fn three_rejections_retire_a_detector() {
    let (world, shop) = first_day(&[setter("Wallet", "this.limit")]);
    let comment = world.only_comment(&world.open_pull(&shop, &slip()));

    world.react(&comment, Thumb::Down, &MAINTAINERS);
    world.server.count_votes();

    world.assert_silent(&world.open_pull(&shop, &slip()));
}

#[test]
fn an_annotation_or_a_disabled_family_silences_a_detector() {
    let settings = "overrides: [{paths: [Legacy*], disabled_families: [wrong-name]}]";
    let (world, shop) =
        first_day(&[(".github/precfix.yml".into(), settings.into()), setter("Wallet", "this.limit")]);
    let (path, text) = setter("Meant", "limit");
    let meant = (path, text.replace("public void", "@SuppressWarnings(\"self-assignment\") public void"));

    world.assert_silent(&world.open_pull(&shop, &[meant, setter("LegacyBasket", "limit")]));
    world.only_comment(&world.open_pull(&shop, &slip()));

    let settings = (".github/precfix.yml".into(), "disabled_families: [wrong-name]".into());
    world.push_to_main(&shop, "ana", "Turn a family off", &[settings]);
    world.server.finish("mine");
    world.assert_silent(&world.open_pull(&shop, &slip()));
}

#[test]
fn deleting_a_needed_null_check_is_commented_on_beside_the_deletion() {
    let (world, shop) = first_day(&[UNCHECKED_JDK_LISTING.avoided_in("Backups", "folder")]);
    let (path, careless) = UNCHECKED_JDK_LISTING.made_in("Backups", "folder");

    let comment = world.only_comment(&world.open_pull(&shop, &[(path, careless.clone())]));

    assert_eq!(careless.lines().nth(comment.line as usize - 1).map(str::trim), Some("return files.length;"));
    comment.assert_says("null");
}

#[test]
fn check_without_history_uses_the_detectors_alone() {
    let desk = Desk::new();
    desk.make(&DEFAULT_CHARSET, "Export");
    desk.write(setter("Basket", "limit"));

    let checked = desk.run("shop", "check --no-history --format json");
    assert_eq!(checked.classes(), ["Basket"]);
    assert_eq!(checked.lines()[0]["family"], "wrong-name");
    assert!(!checked.err.contains("Learning") && !checked.err.contains("warning"), "{}", checked.err);
    let mined = desk.run("shop", "check --format json");
    assert_eq!(mined.classes(), ["Basket", "Export"]);
    assert!(mined.err.contains("built-in detector"), "{}", mined.err);

    let text = desk.run("shop", "check --no-history").out;
    assert!(text.contains("= Built in: precfix templates show self-assignment"), "{text}");
    let shown = desk.run("shop", "templates show self-assignment --no-history").out;
    assert!(
        shown.contains("For example:") && shown.contains("wrong-name") && !shown.contains("fixed"),
        "{shown}"
    );
    let rule = &desk.run("shop", "check --no-history --format sarif").lines()[0]["runs"][0]["tool"]["driver"]
        ["rules"][0];
    assert_eq!(rule["properties"]["family"], "wrong-name");

    desk.write((".github/precfix.yml".into(), "disabled_families: [wrong-name]".into()));
    assert_eq!(desk.run("shop", "check --no-history").status, 0);
}

#[test]
fn check_reads_a_file_of_a_commit_that_the_working_tree_no_longer_has() {
    let (desk, (path, text)) = (Desk::new(), setter("Basket", "limit"));
    desk.write((path.clone(), text));
    desk.git("shop", "add -A");
    desk.git("shop", "commit -q -m Add");
    desk.git("shop", &format!("rm -q {path}"));

    let checked = desk.run("shop", &format!("check --no-history --head HEAD --format json {path}"));
    assert_eq!(checked.classes(), ["Basket"]);
    assert!(desk.run("shop", "check --no-history --head HEAD Missing.java").err.contains("does not exist"));
}

#[test]
fn check_falls_back_on_the_detectors_with_no_commits_or_no_git() {
    let desk = Desk::new();
    desk.git("", "init -q empty");
    fs::create_dir(desk.path("plain")).unwrap();

    for folder in ["empty", "plain"] {
        let file = desk.path(folder).join("Basket.java");
        fs::write(&file, setter("Basket", "limit").1).unwrap();

        let checked = desk.run(folder, "check --format json");
        assert_eq!((checked.status, checked.classes()), (1, vec!["Basket".to_owned()]), "{}", checked.err);
        assert!(checked.err.contains("no git history to learn from"), "{}", checked.err);
        assert_eq!(desk.run(folder, "check --fix").status, 0);
        assert_eq!(fs::read_to_string(file).unwrap(), setter("Basket", "this.limit").1);
    }
}
