//! What must not leave a repository, an installation or the server.

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::harness::github::{Comment, Fault, Thumb};
use crate::harness::sample::{self, Mistake, NULL_UNSAFE_EQUALS};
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
fn a_private_template_reaches_private_repositories_unnamed_and_public_ones_never() {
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
fn a_repository_made_public_stops_hearing_private_templates() {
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
fn a_repository_made_public_keeps_the_comments_that_were_its_own_templates() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let earlier = world.only_comment(&world.open_pull(&shop, &unsafe_equals()));

    world.change_repo(&shop, "publicized", |shop| shop.private = false);

    world.only_comment(&world.open_pull(&shop, &unsafe_equals())).assert_says("/acme/shop/commit/");
    world.server.finish("withdraw");
    assert!(!world.github.state().comment(earlier.id).deleted);
}

#[test]
fn a_repository_can_keep_its_templates_to_itself() {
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

const TAGGED: Mistake = Mistake::new(
    "void send(java.net.URLConnection $1)",
    "$1.setRequestProperty(\"Accept\", null);",
    "$1.setRequestProperty(\"Accept\", \"project-bluebird\");",
    "Fix refused requests in",
);

#[test]
fn a_literal_travels_only_to_readers_who_have_it_already() {
    let world = world();
    TAGGED.teach(&world.create_repo(ACME, "vault", Private));
    let [billing, gateway] = ["billing", "gateway"].map(|name| pupil(&world, ACME, name, Private));
    let known = ("src/Codes.java".to_owned(), "class Codes { String a = \"project-bluebird\"; }".to_owned());
    gateway.git.commit("main", gateway.git.tip("main").as_deref(), "ana", "Add the codes", &[known]);
    world.install(ACME);

    let files = [TAGGED.made_in("Uplink", "link")];
    world.assert_silent(&world.open_pull(&billing, &files));
    world.only_comment(&world.open_pull(&gateway, &files)).assert_says("project-bluebird");
}

/// A private repository with a comment that draws on another.
fn confided_in() -> (World, Repo, Comment) {
    let world = world();
    teacher(&world, ACME, "vault", Private);
    let sdk = pupil(&world, ACME, "sdk", Private);
    world.install(ACME);
    let comment = world.only_comment(&world.open_pull(&sdk, &unsafe_equals()));
    (world, sdk, comment)
}

#[test]
fn comments_are_withdrawn_by_what_is_stored_and_then_by_a_sweep() {
    let (world, sdk, stored) = confided_in();
    let forgotten = world.create_pull(&sdk, "main", &sdk.git.tip("main").unwrap());
    let old = world.github.state().add_comment(Comment { pull: forgotten.number, ..stored.clone() });
    world.github.state().comment(old).created_at = "2024-06-01T00:00:00Z".parse().unwrap();
    world.overlook_comments();

    world.inject("/pulls/comments GET", Fault::Outage);
    world.change_repo(&sdk, "publicized", |sdk| sdk.private = false);
    world.server.wait_until("the stored one goes", || world.github.state().comment(stored.id).deleted);
    world.github.state().faults.clear();
    world.server.finish("withdraw");

    assert!(world.github.state().comment(old).deleted);
}

#[test]
fn a_comment_that_cannot_be_withdrawn_is_shown_to_the_operator() {
    let (world, sdk, comment) = confided_in();

    world.change_repo(&sdk, "publicized", |sdk| (sdk.private, sdk.archived) = (false, true));
    world.server.wait_until("it is parked", || world.server.metric("precfix_parked_jobs") == 1);
    assert!(world.run(&["jobs"]).1.contains(&format!("/acme/sdk/pull/1#discussion_r{}", comment.id)));

    world.change_repo(&sdk, "unarchived", |sdk| sdk.archived = false);
    world.server.wait_until("it goes", || world.github.state().comment(comment.id).deleted);
}

#[test]
fn a_public_comment_links_no_page_that_its_readers_cannot_open() {
    let world = world();
    let shop = teacher(&world, ACME, "shop", Public);
    world.install(ACME);

    let comment = world.only_comment(&world.open_pull(&shop, &unsafe_equals()));

    comment.assert_says("/precfix explain");
    assert!(!comment.body.contains(&world.server.url), "{}", comment.body);
}
