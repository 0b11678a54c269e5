//! What Precfix posts on a pull request, and when it keeps quiet.

use crate::harness::github::Comment;
use crate::harness::sample::{self, DEFAULT_CHARSET, NULL_UNSAFE_EQUALS, UNCHECKED_LISTING};
use crate::harness::world::{ACME, Visibility, propose};
use crate::scenario::{shop_that_fixed, unsafe_equals, world};

#[test]
fn a_repeated_mistake_gets_its_fix_the_precedents_and_a_way_to_vote() {
    let world = world();
    let shop = world.create_repo(ACME, "shop", Visibility::Private);
    let fixes = NULL_UNSAFE_EQUALS.teach(&shop);
    world.install(ACME);

    let comment = world.only_comment(&world.open_pull(&shop, &unsafe_equals()));

    assert_eq!(comment.path, "src/main/java/com/acme/RefundDesk.java");
    assert_eq!((comment.start_line, comment.line), (None, 5));
    assert_eq!(comment.suggestion(), Some(r#"        return "admin".equals(clerk);"#));
    comment.assert_says("3 commits");
    for fix in fixes {
        comment.assert_says(&format!("({}/acme/shop/commit/{fix})", world.github.url));
    }
    comment.assert_says("👎");
    assert_eq!(world.requests_to("/reviews"), 1);
}

#[test]
fn a_clean_pull_request_gets_no_review() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);

    world.assert_silent(&world.open_pull(&shop, &[NULL_UNSAFE_EQUALS.avoided_in("RefundDesk", "clerk")]));

    assert_eq!(world.requests_to("/reviews"), 0);
}

#[test]
fn a_fix_that_needs_an_import_is_one_button_and_counts_as_fixed() {
    let (world, shop) = shop_that_fixed(&[&DEFAULT_CHARSET]);
    let (path, source) = DEFAULT_CHARSET.made_in("ReceiptPrinter", "receipt");
    let pull = world.open_pull(&shop, &[(path.clone(), source.clone())]);

    let comment = world.only_comment(&pull);
    let button = comment.suggestion().unwrap();
    assert_eq!(button, "        return receipt.getBytes(java.nio.charset.StandardCharsets.UTF_8);");
    comment.assert_says("`import java.nio.charset.StandardCharsets;`");

    world.force_push(&pull, &[(path, source.replace("        return receipt.getBytes();", button))]);
    world.assert_silent(&pull);
    assert!(world.github.state().comment(comment.id).body.starts_with("✅ Fixed in"));
}

#[test]
fn advice_shows_an_example_and_has_no_apply_button() {
    let (world, shop) = shop_that_fixed(&[&UNCHECKED_LISTING]);

    let comment =
        world.only_comment(&world.open_pull(&shop, &[UNCHECKED_LISTING.made_in("BackupReport", "backups")]));

    assert_eq!(comment.suggestion(), None);
    comment.assert_says("```java\n");
    comment.assert_says("== null");
}

#[test]
fn a_fix_across_lines_replaces_them_all_even_with_crlf() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let [(path, source)] = unsafe_equals();
    let source = source.replace("clerk.equals", "clerk\n            .equals").replace('\n', "\r\n");

    let comment = world.only_comment(&world.open_pull(&shop, &[(path, source)]));

    assert_eq!((comment.start_line, comment.line), (Some(5), 6));
    assert_eq!(comment.suggestion(), Some("        return \"admin\"\n            .equals(clerk);"));
}

#[test]
fn a_push_to_the_default_branch_teaches() {
    let world = world();
    let shop = world.create_repo(ACME, "shop", Visibility::Private);
    sample::begin(&shop);
    world.install(ACME);
    world.assert_silent(&world.open_pull(&shop, &unsafe_equals()));

    NULL_UNSAFE_EQUALS.teach(&shop);
    world.push_to_main(&shop, "ana", "Release", &[]);
    world.server.finish("mine");

    assert!(world.only_comment(&world.open_pull(&shop, &unsafe_equals())).suggestion().is_some());
}

#[test]
fn a_finding_is_not_repeated_after_a_redelivery_a_rebase_or_its_deletion() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let pull = world.open_pull(&shop, &unsafe_equals());
    let first = world.only_comment(&pull);

    world.announce(&pull, "opened");
    world.assert_silent(&pull);

    let [(path, source)] = unsafe_equals();
    let moved_down = (path, format!("// Refunds.\n{source}"));
    world.push_to_main(&shop, "ana", "Release", &[]);
    world.force_push(&pull, std::slice::from_ref(&moved_down));
    world.assert_silent(&pull);

    world.github.state().comment(first.id).deleted = true;
    world.force_push(&pull, &[moved_down, NULL_UNSAFE_EQUALS.made_in("GiftCards", "holder")]);
    assert!(world.only_comment(&pull).path.ends_with("GiftCards.java"));
}

#[test]
fn a_person_who_quotes_our_marker_does_not_silence_us() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let ours = world.only_comment(&world.open_pull(&shop, &unsafe_equals()));
    let pull = world.create_pull(&shop, "main", &propose(&shop, &unsafe_equals()));

    world.github.state().add_comment(Comment { author: "dara".into(), pull: pull.number, ..ours.clone() });
    world.announce(&pull, "opened");

    assert_eq!(world.only_comment(&pull).body, ours.body);
}

#[test]
fn a_file_without_a_patch_is_listed_once_in_the_reviews_text() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let huge = NULL_UNSAFE_EQUALS.made_in("Huge", "who");
    world.github.state().oversized.insert(huge.0.clone());
    // These sort first, and push the Java files onto the second page.
    let mut files: Vec<_> = (0..100).map(|n| (format!("docs/{n}.md"), format!("Page {n}\n"))).collect();
    files.push(huge);
    files.extend(unsafe_equals());

    let pull = world.open_pull(&shop, &files);
    let comment = world.only_comment(&pull);
    assert!(comment.path.ends_with("RefundDesk.java"));
    assert!(
        comment.summary.contains("Huge.java:5`: **Call `equals()` on the constant**"),
        "{}",
        comment.summary
    );

    world.force_push(&pull, &files);
    world.assert_silent(&pull);
    world.assert_silent(&world.open_pull(&shop, &files[100..101]));
    let reviews = world.github.state().reviews.clone();
    assert!(
        reviews.len() == 2 && reviews[1].pull == 2 && reviews[1].body.contains("Huge.java:5"),
        "{reviews:?}"
    );
}

#[test]
fn a_bot_without_the_suffix_is_known_by_its_type() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let pull = world.create_pull(&shop, "main", &crate::harness::world::propose(&shop, &unsafe_equals()));
    world.edit(&pull, |pull| pull.author = "Copilot".into());

    world.announce(&pull, "opened");

    world.assert_silent(&pull);
}

#[test]
fn a_range_with_deleted_lines_inside_it_gets_advice() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let [(path, text)] = unsafe_equals();
    let with =
        |call: &str| [(path.clone(), text.replace(".equals(\"admin\")", &format!("\n            .{call}")))];
    world.push_to_main(&shop, "ana", "Add the desk", &with("isEmpty()"));

    let comment = world.only_comment(&world.open_pull(&shop, &with("equals(\"admin\")")));

    assert!(comment.start_line.is_some() && comment.suggestion().is_none(), "{}", comment.body);
    comment.assert_says(".equals(clerk)");
}

#[test]
fn an_outdated_comment_is_marked_and_still_takes_votes() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let pull = world.open_pull(&shop, &unsafe_equals());
    let comment = world.only_comment(&pull);

    world.force_push(&pull, &[NULL_UNSAFE_EQUALS.made_in("RefundDesk", "agent")]);
    world.assert_silent(&pull);
    assert!(world.github.state().comment(comment.id).outdated);
    world.force_push(&pull, &[("README.md".into(), "Nothing yet".into())]);
    world.assert_silent(&pull);
    world.github.state().comment(comment.id).assert_says("no longer finds this");

    world.react(&comment, crate::harness::github::Thumb::Down, &crate::harness::world::MAINTAINERS);
    world.server.count_votes();
    world.assert_silent(&world.open_pull(&shop, &unsafe_equals()));
}

#[test]
fn repeats_of_one_template_are_folded_into_one_comment() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let files: Vec<_> =
        (10..22).map(|n| NULL_UNSAFE_EQUALS.made_in(&format!("Desk{n}"), &format!("clerk{n}"))).collect();
    let pull = world.open_pull(&shop, &files);

    let comment = world.only_comment(&pull);
    comment.assert_says("11 other places:\n\n- `src/main/java/com/acme/Desk11.java:5`\n");
    comment.assert_says("- and 1 more");

    world.force_push(&pull, &files[1..]);
    world.assert_silent(&pull);
}

#[test]
fn a_renamed_variable_or_file_is_not_a_new_finding() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let pull = world.open_pull(&shop, &unsafe_equals());
    let comment = world.only_comment(&pull);

    world.force_push(&pull, &[NULL_UNSAFE_EQUALS.made_in("RefundDesk", "cashier")]);
    world.assert_silent(&pull);
    world.force_push(&pull, &[NULL_UNSAFE_EQUALS.made_in("Refunds", "cashier")]);
    world.assert_silent(&pull);

    assert_eq!(world.github.state().comment(comment.id).body, comment.body);
}

#[test]
fn a_change_of_base_is_reviewed_against_the_new_one() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let topic =
        shop.git.commit("topic", shop.git.tip("main").as_deref(), "dara", "Add refunds", &unsafe_equals());
    let head = shop.git.commit("more", Some(&topic), "dara", "Add notes", &[("NOTES".into(), "None".into())]);
    let pull = world.create_pull(&shop, "topic", &head);
    world.announce(&pull, "opened");
    world.assert_silent(&pull);

    world.edit(&pull, |pull| pull.base_branch = "main".into());
    let edit = serde_json::json!({
        "action": "edited", "changes": { "base": {} }, "pull_request": { "number": 1 }, "repository": { "id": shop.id },
    });
    world.deliver(ACME, "pull_request", edit);

    assert!(world.only_comment(&pull).suggestion().is_some());
}

#[test]
fn files_past_githubs_three_thousand_get_no_comment_and_cost_none() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS, &UNCHECKED_LISTING]);
    let mut files: Vec<_> =
        (0..3000).map(|n| (format!("src/main/java/com/acme/C{n}.bin"), n.to_string())).collect();
    files.extend([
        UNCHECKED_LISTING.made_in("BackupReport", "backups"),
        NULL_UNSAFE_EQUALS.made_in("Zone", "who"),
    ]);

    assert!(world.only_comment(&world.open_pull(&shop, &files)).path.ends_with("BackupReport.java"));
}

#[test]
fn only_an_open_pull_request_that_is_neither_a_draft_nor_a_bots_is_reviewed() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let pull = world.create_pull(&shop, "main", &propose(&shop, &unsafe_equals()));

    world.edit(&pull, |pull| pull.draft = true);
    world.announce(&pull, "opened");
    world.assert_silent(&pull);

    world.edit(&pull, |pull| (pull.draft, pull.open) = (false, false));
    world.announce(&pull, "ready_for_review");
    world.assert_silent(&pull);

    world.edit(&pull, |pull| (pull.open, pull.author) = (true, "updater[bot]".into()));
    world.announce(&pull, "reopened");
    world.assert_silent(&pull);

    world.edit(&pull, |pull| pull.author = "dara".into());
    world.announce(&pull, "reopened");
    assert!(world.only_comment(&pull).suggestion().is_some());
}

#[test]
fn a_hundred_thousand_parentheses_spoil_only_their_own_method() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let [(path, text)] = unsafe_equals();
    let deep = format!(
        "    }}\n    boolean deep(String s) {{\n        return {}s.equals(\"a\"){};\n    }}\n",
        "(".repeat(100_000),
        ")".repeat(100_000)
    );
    let files = [(path, text.replace("    }\n", &deep))];

    assert_eq!(world.only_comment(&world.open_pull(&shop, &files)).line, 5);
    world.push_to_main(&shop, "ana", "Fix the depth", &files);
    world.server.finish("mine");
    assert!(
        world.server.log().contains("nested more than 400 deep") && world.server.get("/healthz") == "ok\n"
    );
}
