//! What must not leave a repository, an installation or the server.

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::harness::github::{Fault, Thumb};
use crate::harness::sample::{self, NULL_UNSAFE_EQUALS};
use crate::harness::world::Visibility::{self, Private, Public};
use crate::harness::world::{ACME, MAINTAINERS, Org, Repo, World};
use crate::scenario::{GLOBEX, files_under, shop_that_fixed, unsafe_equals, world};

/// A repository that has the fix in its history.
fn teacher(world: &World, org: Org, name: &str, visibility: Visibility) -> Repo {
    let repo = world.create_repo(org, name, visibility);
    NULL_UNSAFE_EQUALS.teach(&repo);
    repo
}

/// A repository that could only learn it from another.
fn pupil(world: &World, org: Org, name: &str, visibility: Visibility) -> Repo {
    let repo = world.create_repo(org, name, visibility);
    sample::begin(&repo);
    repo
}

#[test]
fn a_private_lesson_reaches_private_repositories_unnamed_and_public_ones_never() {
    let world = world();
    teacher(&world, ACME, "vault", Private);
    let billing = pupil(&world, ACME, "billing", Private);
    let sdk = pupil(&world, ACME, "sdk", Public);
    world.install(ACME);

    world.assert_silent(&world.open_pull(&sdk, &unsafe_equals()));

    let comment = world.only_comment(&world.open_pull(&billing, &unsafe_equals()));
    comment.assert_says("3 commits");
    for secret in ["vault", "/commit/", NULL_UNSAFE_EQUALS.subject] {
        assert!(!comment.body.contains(secret), "{}", comment.body);
    }
}

#[test]
fn a_repository_made_private_stops_teaching_the_public_even_without_a_webhook() {
    let world = world();
    let shop = teacher(&world, ACME, "shop", Public);
    let sdk = pupil(&world, ACME, "sdk", Public);
    world.install(ACME);
    world.only_comment(&world.open_pull(&sdk, &unsafe_equals())).assert_says("/acme/shop/commit/");

    world.github.state().repository(shop.id).private = true;

    world.assert_silent(&world.open_pull(&sdk, &unsafe_equals()));
}

#[test]
fn a_repository_made_public_stops_hearing_private_lessons() {
    let world = world();
    teacher(&world, ACME, "vault", Private);
    let sdk = pupil(&world, ACME, "sdk", Private);
    world.install(ACME);
    let earlier = world.only_comment(&world.open_pull(&sdk, &unsafe_equals()));

    world.github.state().repository(sdk.id).private = false;

    world.assert_silent(&world.open_pull(&sdk, &unsafe_equals()));
    world
        .server
        .wait_until("the earlier comment is withdrawn", || world.github.state().comment(earlier.id).deleted);
    world.invite("dara", &sdk, false);
    let page = world.sign_in("dara").get(&format!("/i/1/templates/{}", earlier.template()));
    assert!(page.status == 200 && !page.text().contains("equals"), "{}", page.text());
}

#[test]
fn a_repository_made_public_keeps_the_comments_that_were_its_own_lessons() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let earlier = world.only_comment(&world.open_pull(&shop, &unsafe_equals()));

    world.change_repo(&shop, "publicized", |shop| shop.private = false);

    world.only_comment(&world.open_pull(&shop, &unsafe_equals())).assert_says("/acme/shop/commit/");
    world.server.finish("withdraw");
    assert!(!world.github.state().comment(earlier.id).deleted);
}

#[test]
fn a_repository_can_keep_its_lessons_to_itself() {
    let world = world();
    let vault = teacher(&world, ACME, "vault", Private);
    let billing = pupil(&world, ACME, "billing", Private);
    crate::config::write(&vault, "share_lessons: false");
    world.install(ACME);

    world.assert_silent(&world.open_pull(&billing, &unsafe_equals()));
    world.only_comment(&world.open_pull(&vault, &unsafe_equals())).assert_says("/acme/vault/commit/");
}

#[test]
fn installations_share_neither_templates_nor_votes() {
    let world = world();
    let shop = teacher(&world, ACME, "shop", Public);
    let store = pupil(&world, GLOBEX, "store", Public);
    world.install(ACME);
    world.install(GLOBEX);
    let comment = world.only_comment(&world.open_pull(&shop, &unsafe_equals()));
    world.assert_silent(&world.open_pull(&store, &unsafe_equals()));

    NULL_UNSAFE_EQUALS.teach(&store);
    world.push_to_main(&store, "ana", "Release", &[]);
    world.server.finish("mine");
    world.react(&comment, Thumb::Down, &MAINTAINERS);
    world.server.count_votes();

    world.assert_silent(&world.open_pull(&shop, &unsafe_equals()));
    world.only_comment(&world.open_pull(&store, &unsafe_equals())).assert_says("/globex/store/commit/");
}

#[test]
fn source_text_and_commit_subjects_stay_text() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    world.push_to_main(&shop, "dara", "Add gift cards", &[NULL_UNSAFE_EQUALS.made_in("GiftCards", "holder")]);
    let subject = "Fix `cards` for @acme/everyone, see #12";
    world.push_to_main(&shop, "ana", subject, &[NULL_UNSAFE_EQUALS.avoided_in("GiftCards", "holder")]);
    world.server.finish("mine");
    let [(path, source)] = unsafe_equals();

    let comment =
        world.only_comment(&world.open_pull(&shop, &[(path, source.replace(");", "); // ``` @bo"))]));

    comment.assert_says("\n````suggestion\n        return \"admin\".equals(clerk); // ``` @bo\n````\n");
    comment.assert_says(" `Fix 'cards' for @acme/everyone, see #12`\n");
}

#[test]
fn tokens_reach_neither_the_log_nor_the_disk() {
    let (mut world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    // Error messages are where a token would slip out.
    (0..3).for_each(|_| world.inject("shop.git", Fault::Fail));
    assert!(world.only_comment(&world.open_pull(&shop, &unsafe_equals())).suggestion().is_some());
    world.server.kill();

    let token = world.github.state().tokens[0].text.clone();
    let as_git_sends_it = BASE64_STANDARD.encode(format!("x-access-token:{token}"));
    let files = files_under(&world.launch.home);
    assert!(files.iter().any(|(path, _)| path.ends_with("server.log")));
    for (path, content) in files {
        let content = String::from_utf8_lossy(&content);
        assert!(
            !content.contains(&token[..40]) && !content.contains(&as_git_sends_it[..60]),
            "{}",
            path.display()
        );
    }
}

#[test]
fn uninstalling_deletes_the_mirrors_and_templates() {
    let (world, _) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let folder = world.launch.data_dir().join("installations/1");
    assert!(folder.join("all.toml").exists());

    world.uninstall(ACME);
    world.server.finish("uninstall");

    assert!(!folder.exists());
}
