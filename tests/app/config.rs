//! `.github/precfix.yml`, and the other ways to ask for silence.

use crate::harness::git::File;
use crate::harness::sample::{DEFAULT_CHARSET, NULL_UNSAFE_EQUALS, UNCHECKED_LISTING};
use crate::harness::world::Visibility::{Private, Public};
use crate::harness::world::{ACME, Repo, World};
use crate::scenario::{GLOBEX, files_under, shop_that_fixed, unsafe_equals, world};

fn file(text: &str) -> [File; 1] {
    [(".github/precfix.yml".to_owned(), text.to_owned())]
}

/// Commits a config file without a webhook.
pub fn write(repo: &Repo, text: &str) {
    repo.git.commit("main", repo.git.tip("main").as_deref(), "ana", "Configure Precfix", &file(text));
}

/// An organization with these defaults, and a repository that has learned one template.
fn organization(defaults: &str) -> (World, Repo, Repo) {
    let world = world();
    let (home, shop) =
        (world.create_repo(ACME, ".github", Private), world.create_repo(ACME, "shop", Private));
    write(&home, defaults);
    NULL_UNSAFE_EQUALS.teach(&shop);
    (world, home, shop)
}

#[test]
fn the_limit_keeps_the_best_and_the_rest_does_not_trickle_in() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS, &UNCHECKED_LISTING, &DEFAULT_CHARSET]);
    write(&shop, "max_comments: 2");
    let files = [&NULL_UNSAFE_EQUALS, &UNCHECKED_LISTING, &DEFAULT_CHARSET];
    let pull = world.open_pull(&shop, &[0, 1, 2].map(|n| files[n].made_in(&format!("Class{n}"), "value")));

    let comments = world.new_comments(&pull);
    assert!(comments.len() == 2 && comments.iter().all(|comment| !comment.path.ends_with("Class0.java")));
    assert!(comments[0].summary.contains("1 more"), "{}", comments[0].summary);

    world.announce(&pull, "synchronize");
    world.assert_silent(&pull);
}

#[test]
fn a_retired_templates_comment_makes_room_for_another() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS, &UNCHECKED_LISTING]);
    write(&shop, "max_comments: 1");
    let files = [NULL_UNSAFE_EQUALS.made_in("First", "value"), UNCHECKED_LISTING.made_in("Second", "value")];
    let pull = world.open_pull(&shop, &files);
    let first = world.only_comment(&pull);
    assert_eq!(world.run(&["templates", "retire", first.template()]).0, 0);

    world.announce(&pull, "synchronize");

    assert_ne!(world.only_comment(&pull).path, first.path);
}

#[test]
fn an_organization_that_asks_for_shadow_mode_hears_nothing_of_its_typo() {
    let (world, _, shop) = organization("shadow: true\nmax_coments: 2");
    world.install(ACME);
    world.server.finish("mine");

    world.assert_silent(&world.open_pull(&shop, &unsafe_equals()));
    assert!(world.server.log().contains("max_coments"));
}

#[test]
fn the_default_branch_decides_and_not_the_pull_request() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let comment =
        world.only_comment(&world.open_pull(&shop, &[file("shadow: true"), unsafe_equals()].concat()));

    let disabled = format!("disabled_templates: [{}]", comment.template());
    for text in
        ["paths: {exclude: ['Refund*']}", "paths: {include: [web/]}", "min_confidence: 0.99", &disabled]
    {
        write(&shop, text);
        world.assert_silent(&world.open_pull(&shop, &unsafe_equals()));
    }
}

#[test]
fn a_repository_overrides_the_organization_and_not_its_neighbour() {
    let (world, _, shop) = organization("min_confidence: 0.99");
    let billing = world.create_repo(ACME, "billing", Private);
    write(&billing, "min_confidence: 0.1");
    world.install(ACME);

    assert!(world.only_comment(&world.open_pull(&billing, &unsafe_equals())).suggestion().is_some());
    world.assert_silent(&world.open_pull(&shop, &unsafe_equals()));
}

#[test]
fn shadow_mode_records_and_posts_nothing_until_it_ends() {
    let (world, home, shop) = organization("shadow: true");
    world.install(ACME);
    let pull = world.open_pull(&shop, &unsafe_equals());
    world.assert_silent(&pull);
    world.announce(&pull, "synchronize");
    world.assert_silent(&pull);

    world.say(&pull, None, "ana", "/precfix review");
    world.only_comment(&pull).assert_says("shadow mode here. It has recorded 1 suggestion");
    let record = std::fs::read_to_string(
        world.launch.data_dir().join(format!("installations/1/shadow/{}.jsonl", shop.id)),
    )
    .unwrap();
    assert!(record.lines().count() == 1 && record.contains("RefundDesk.java"), "{record}");

    world.push_to_main(&home, "ana", "Let it speak", &file("shadow: false"));
    world.announce(&pull, "synchronize");
    assert!(world.only_comment(&pull).suggestion().is_some());
}

#[test]
fn a_mistake_is_reported_with_its_line_once_and_the_last_sound_settings_hold() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    world.push_to_main(&shop, "ana", "Configure", &file("min_confidence: 0.99\n"));
    world.server.finish("mine");
    write(&shop, "min_confidence: 0.1\nmax_coments: 3 # @ana\n");

    let report = world.only_comment(&world.open_pull(&shop, &unsafe_equals()));

    report.assert_says("line 2: `unknown field 'max_coments'");
    world.assert_silent(&world.open_pull(&shop, &unsafe_equals()));
}

#[test]
fn nothing_is_mirrored_while_the_organizations_only_settings_have_a_mistake() {
    let (world, home, shop) = organization("repositories:\n  deny: vault\n  alow: [shop]\n");
    world.install(ACME);

    world.only_comment(&world.open_pull(&shop, &unsafe_equals())).assert_says("has a mistake on line");
    world.server.finish("mine");
    assert!(!world.is_mirrored(&shop));

    world.push_to_main(&home, "ana", "Mend", &file(""));
    assert!(world.only_comment(&world.open_pull(&shop, &unsafe_equals())).suggestion().is_some());
}

#[test]
fn a_denied_repository_is_neither_kept_nor_reviewed() {
    let (world, home, shop) = organization("");
    world.install(ACME);
    world.server.finish("mine");
    let is_kept = || {
        let mut files = files_under(&world.launch.data_dir().join("installations")).into_iter();
        files.any(|(_, bytes)| String::from_utf8_lossy(&bytes).contains("AccessPolicy"))
    };
    assert!(world.is_mirrored(&shop) && is_kept());

    world.push_to_main(&home, "ana", "Deny", &file("repositories: {deny: ['sh*']}"));

    world.assert_silent(&world.open_pull(&shop, &unsafe_equals()));
    world.server.finish("mine");
    assert!(!world.is_mirrored(&shop));
    assert!(!is_kept());
}

#[test]
fn learn_from_takes_templates_from_public_repositories_only() {
    let (world, _, shop) = organization("learn_from: [globex/library, globex/vault, globex/nothing]");
    DEFAULT_CHARSET.teach(&world.create_repo(GLOBEX, "library", Public));
    UNCHECKED_LISTING.teach(&world.create_repo(GLOBEX, "vault", Private));
    world.install(ACME);
    let files =
        [DEFAULT_CHARSET.made_in("Receipts", "receipt"), UNCHECKED_LISTING.made_in("Backups", "backups")];

    let fix = world.only_comment(&world.open_pull(&shop, &files));

    fix.assert_says("the projects that it learns from");
    fix.assert_says("/globex/library/commit/");
}

#[test]
fn ignored_lines_and_generated_files_are_passed_over_by_the_app_and_by_check() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let made = |class: &str, from: &str, to: &str| {
        let (path, source) = NULL_UNSAFE_EQUALS.made_in(class, "who");
        (path, source.replace(from, to))
    };
    write(&shop, "paths: {exclude: [Excluded.java]}");
    // With `--base`, a branch's own attributes silence nothing.
    let attributes = (".gitattributes".to_owned(), "*Stub.java linguist-generated=true\n".to_owned());
    shop.git.commit("main", shop.git.tip("main").as_deref(), "ana", "Mark the stubs", &[attributes]);
    let files = [
        made("Beside", ");", "); // precfix:ignore"),
        made("Below", "return", "// precfix:ignore: never null\n        return"),
        made("PayStub", "", ""),
        made("Excluded", "", ""),
        made("Plain", "", ""),
    ];

    let comment = world.only_comment(&world.open_pull(&shop, &files));
    assert!(
        comment.path.ends_with("Plain.java") && !comment.body.contains("other place"),
        "{}",
        comment.body
    );

    let templates = world.launch.data_dir().join("installations/1/all.toml");
    let paths = [shop.git.dir(), &templates].map(|path| path.to_str().unwrap());
    let check = [
        "check",
        "--repo",
        paths[0],
        "--templates",
        paths[1],
        "--head",
        "refs/pull/1/head",
        "--base",
        "main",
    ];
    let (status, said) = world.run(&check);
    assert!(status == 1 && said.contains("Plain.java:5") && said.contains("1 suggestion;"), "{said}");

    write(&shop, "\nshadow: perhaps");
    let (status, said) = world.run(&check[..5]);
    assert!(status == 2 && said.contains("precfix.yml of this repository has a mistake: line 2"), "{said}");
}

#[test]
fn drafts_and_bots_can_be_opted_in() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    write(&shop, "review_drafts: true\nreview_bots: true");
    let pull = world.create_pull(&shop, "main", &crate::harness::world::propose(&shop, &unsafe_equals()));
    world.edit(&pull, |pull| (pull.draft, pull.author) = (true, "updater[bot]".into()));

    world.announce(&pull, "opened");

    assert!(world.only_comment(&pull).suggestion().is_some());
}

#[test]
fn a_first_file_that_asks_for_shadow_mode_gets_it_despite_a_mistake_or_its_spelling() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let file = [(".github/precfix.yaml".to_owned(), "shadow: true\nmin_confidense: 0.6\n".to_owned())];
    world.push_to_main(&shop, "ana", "Configure", &file);

    world.assert_silent(&world.open_pull(&shop, &unsafe_equals()));

    assert!(world.server.log().contains("line 2: unknown field"));
}

#[test]
fn a_template_that_never_commented_stays_disabled_when_mining_changes_its_id() {
    let (mut world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let path = world.launch.data_dir().join("installations/1/all.toml");
    // The same fixes under another id, as an earlier mining with fewer of them could have left it.
    world.restart(|_| {
        let text = std::fs::read_to_string(&path).unwrap();
        let set = miner::TemplateSet::parse(&text).unwrap();
        let id = set.templates().iter().find(|template| template.detector().is_none()).unwrap().id();
        std::fs::write(&path, text.replace(id, "0123456789")).unwrap();
    });

    world.push_to_main(&shop, "ana", "Configure", &file("disabled_templates: ['0123456789']"));
    world.server.finish("mine");

    assert!(!std::fs::read_to_string(&path).unwrap().contains("0123456789"));
    world.assert_silent(&world.open_pull(&shop, &unsafe_equals()));
}
