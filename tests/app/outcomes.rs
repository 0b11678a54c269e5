//! What becomes of a comment, and of its template, when the code is fixed or merged as it is.

use crate::harness::github::Comment;
use crate::harness::github::Thumb::Down;
use crate::harness::sample::{NULL_UNSAFE_EQUALS, UNCHECKED_LISTING};
use crate::harness::world::{MAINTAINERS, PullRequest, World};
use crate::scenario::{shop_that_fixed, unsafe_equals};

fn first_line(world: &World, pull: &PullRequest, comment: &Comment) -> String {
    world.assert_silent(pull);
    let body = world.github.state().comment(comment.id).body.clone();
    assert!(body.ends_with(&comment.body), "the suggestion was lost from\n{body}");
    body.lines().next().unwrap().to_owned()
}

#[test]
fn a_comment_says_when_its_code_is_fixed_and_unsays_it_if_the_mistake_returns() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let pull = world.open_pull(&shop, &unsafe_equals());
    let comment = world.only_comment(&pull);

    world.force_push(&pull, &[NULL_UNSAFE_EQUALS.avoided_in("RefundDesk", "clerk")]);
    let head = shop.git.run(&["rev-parse", "--short=7", "refs/pull/1/head"]);
    assert_eq!(first_line(&world, &pull, &comment), format!("✅ Fixed in {head}."));

    world.force_push(&pull, &unsafe_equals());
    assert!(first_line(&world, &pull, &comment).starts_with("**"));

    world.force_push(&pull, &[]);
    assert!(first_line(&world, &pull, &comment).contains("no longer finds"));
}

#[test]
fn advice_followed_by_hand_counts_as_fixed_even_if_merged_at_once() {
    let (world, shop) = shop_that_fixed(&[&UNCHECKED_LISTING]);
    let (path, careless) = UNCHECKED_LISTING.made_in("BackupReport", "backups");
    let pull = world.open_pull(&shop, &[(path.clone(), careless.clone())]);
    let comment = world.only_comment(&pull);

    let own_way = careless.replace("return files.length", "return files != null ? files.length : -1");
    let head = crate::harness::world::propose(&shop, &[(path, own_way)]);
    shop.git.run(&["update-ref", "refs/pull/1/head", &head]);
    world.edit(&pull, |pull| pull.head = head);
    world.merge(&pull);

    assert!(first_line(&world, &pull, &comment).starts_with("✅ Fixed in"));
}

#[test]
fn a_retired_template_does_not_make_its_comment_say_fixed() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let pull = world.open_pull(&shop, &unsafe_equals());
    let comment = world.only_comment(&pull);
    assert_eq!(world.run(&["templates", "retire", comment.template()]).0, 0);

    world.announce(&pull, "synchronize");

    assert!(first_line(&world, &pull, &comment).starts_with("**"));
}

#[test]
fn an_applied_suggestion_is_a_vote_for_its_template() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    crate::config::write(&shop, "retirement: {share: 0.8}");
    let pulls = [(); 2].map(|()| world.open_pull(&shop, &unsafe_equals()));
    let [_, rejected] = pulls.each_ref().map(|pull| world.only_comment(pull));

    world.force_push(&pulls[0], &[NULL_UNSAFE_EQUALS.avoided_in("RefundDesk", "clerk")]);
    world.assert_silent(&pulls[0]);
    world.react(&rejected, Down, &MAINTAINERS);
    world.server.count_votes();

    world.say(&pulls[1], Some(&rejected), "ana", "/precfix explain");
    world.only_comment(&pulls[1]).assert_says("3 of 4 votes against");
    assert!(world.only_comment(&world.open_pull(&shop, &unsafe_equals())).suggestion().is_some());
}

#[test]
fn a_suggestion_merged_unchanged_is_recorded_as_ignored_and_retires_nothing() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let pull = world.open_pull(&shop, &unsafe_equals());
    let comment = world.only_comment(&pull);

    world.merge(&pull);

    assert!(first_line(&world, &pull, &comment).starts_with("**"));
    let journal =
        std::fs::read_to_string(world.launch.data_dir().join("installations/1/responses.jsonl")).unwrap();
    assert!(journal.contains(r#""outcome":"ignored""#), "{journal}");
    world.server.count_votes();
    let next = world.open_pull(&shop, &[NULL_UNSAFE_EQUALS.made_in("GiftCards", "holder")]);
    assert!(world.only_comment(&next).suggestion().is_some());
}

#[test]
fn fixing_one_place_and_then_renaming_the_other_is_neither_fixed_nor_new() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let class = |first: &str, name: &str| {
        let source = format!(
            "public class Desk {{\n    public boolean a(String x) {{ return {first}; }}\n    \
             public boolean {name}(String y) {{ return y.equals(\"admin\"); }}\n}}\n"
        );
        [("src/main/java/Desk.java".to_owned(), source)]
    };
    let pull = world.open_pull(&shop, &class("x.equals(\"admin\")", "b"));
    let comment = world.only_comment(&pull);

    for name in ["b", "renamed"] {
        world.force_push(&pull, &class("\"admin\".equals(x)", name));
        assert!(first_line(&world, &pull, &comment).starts_with("**"));
    }
}

#[test]
fn a_file_that_is_moved_and_merged_unchanged_is_not_called_fixed() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let pull = world.open_pull(&shop, &unsafe_equals());
    let comment = world.only_comment(&pull);

    world.force_push(&pull, &unsafe_equals().map(|(path, source)| (format!("billing/{path}"), source)));
    world.assert_silent(&pull);
    world.merge(&pull);

    assert!(first_line(&world, &pull, &comment).starts_with("**"));
}

#[test]
fn a_comment_that_was_posted_despite_a_502_can_still_be_marked_fixed() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    world.inject("/reviews", crate::harness::github::Fault::FailAfterwards);
    let pull = world.open_pull(&shop, &unsafe_equals());
    let comment = world.only_comment(&pull);

    world.force_push(&pull, &[NULL_UNSAFE_EQUALS.avoided_in("RefundDesk", "clerk")]);

    assert!(first_line(&world, &pull, &comment).starts_with("✅ Fixed in"));
}
