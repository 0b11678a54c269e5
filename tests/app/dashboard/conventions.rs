//! Conventions that are stated in the dashboard hold from the next pull request on.

use super::editor::{company, said};
use crate::harness::world::{Repo, World};

fn comments_on(world: &World, repo: &Repo, class: &str, imports: &str, member: &str) -> Vec<String> {
    let code = format!("package com.acme;\n{imports}\nclass {class} {{\n    {member}\n}}\n");
    let pull = world.open_pull(repo, &[(format!("src/main/java/com/acme/{class}.java"), code)]);
    world.new_comments(&pull).into_iter().map(|comment| comment.body).collect()
}

#[test]
fn a_ban_speaks_its_message_outside_the_places_that_are_excepted() {
    let (world, [shop, ..]) = company();
    let ana = world.sign_in("ana");
    let heard =
        |class| comments_on(&world, &shop, class, "import java.util.Random;", "Object dice = new Random();");
    let ban =
        [("ban", "new Random()"), ("message", "Roll our Dice."), ("except_in", "Dice.java\r\nBasket.java")];

    ana.infer(&shop, &ban[..1]).assert_says("a ban needs a message");
    let editor = ana.infer(&shop, &ban);
    editor.assert_says("The exception Dice.java takes in no Java file");
    assert!(!editor.text().contains("The exception Basket.java"));
    ana.submit(&editor, "save", &[("message", "")]).assert_says("a ban needs a message");
    let saved = ana.submit(&editor, "save", &[]);

    saved.assert_says("It speaks in acme/shop").assert_says("It says nothing in Dice.java");
    let [comment] = heard("Lottery").try_into().unwrap();
    assert!(comment.contains("Roll our Dice.") && !comment.contains("```suggestion"), "{comment}");
    assert!(heard("Dice").is_empty());

    ana.submit(&ana.get(&saved.links("/edit")[0]), "save", &[("except_in", "Lottery.java")]);
    assert_eq!(["Lottery", "Dice"].map(|class| heard(class).len()), [0, 1]);
}

#[test]
fn a_fix_whose_patch_is_emptied_needs_words_of_its_own() {
    let (world, [shop, ..]) = company();
    let ana = world.sign_in("ana");
    let editor = ana.infer(&shop, &[("before", "a.toUpperCase()"), ("after", "a.toUpperCase(Locale.ROOT)")]);

    let refused = ana.submit(&editor, "save", &[("patch", "")]);
    refused.assert_says("a ban needs a message");
    ana.submit(&refused, "save", &[("message", "Do not shout.")]).assert_says("It speaks in acme/shop");

    let comment = said(&world, &shop, "return name.toUpperCase();");
    assert!(comment.contains("Do not shout.") && !comment.contains("Locale"), "{comment}");
}

#[test]
fn a_call_that_needs_another_is_flagged_only_without_it() {
    let (world, [shop, ..]) = company();
    let ana = world.sign_in("ana");
    let is_flagged = |java: &str| !said(&world, &shop, &format!("{java} return name;")).is_empty();
    let (set, clear) = ("System.setProperty(name, \"on\");", "System.clearProperty(name);");

    let calls = [("call", "System.setProperty(key, value)"), ("needs_after", "System.clearProperty(key)")];
    let saved = ana.submit(&ana.infer(&shop, &calls), "save", &[]);
    saved.assert_says("System.clearProperty($1) must run after it");
    assert_eq!([set, &format!("{set} {clear}")].map(is_flagged), [true, false]);

    let turned = [("needs_after", ""), ("needs_before", "System.clearProperty($1);")];
    ana.submit(&ana.get(&saved.links("/edit")[0]), "save", &turned).assert_says("must run before it");
    assert_eq!([&*format!("{set} {clear}"), &format!("{clear} {set}")].map(is_flagged), [true, false]);
}

#[test]
fn an_annotation_is_taught_like_any_other_code() {
    let (world, [shop, ..]) = company();
    let (ana, import) =
        (world.sign_in("ana"), "import org.springframework.transaction.annotation.Transactional;");
    let (bare, full) = ("@Transactional", "@Transactional(rollbackFor = Exception.class)");
    let heard = |annotation| {
        comments_on(&world, &shop, "Till", import, &format!("{annotation}\n    public void pay() {{}}"))
    };

    let editor = ana.infer(&shop, &[("before", &format!("{import}\n{bare}")), ("after", full)]);
    ana.submit(&editor, "save", &[]).assert_says("It speaks in acme/shop");

    assert!(heard(bare)[0].contains(&format!("```suggestion\n    {full}")));
    assert!(heard(full).is_empty());
}

#[test]
fn a_name_of_two_classes_is_asked_about_in_the_example_and_in_the_editor() {
    let (world, [shop, ..]) = company();
    let ana = world.sign_in("ana");
    let ban = [("ban", "new Date(millis)"), ("message", "Ask the clock.")];

    ana.infer(&shop, &ban).assert_says("Which Date do you mean? java.sql.Date java.util.Date");
    let editor = ana.infer(&shop, &[ban[0], ban[1], ("means", "java.sql.Date")]);
    assert_eq!(editor.form()["uses"], "java.sql.Date");

    let asked = ana.submit(&editor, "save", &[("uses", "")]);
    ana.submit(&asked, "save", &[]).assert_says("Which Date do you mean?").assert_says("Nothing is saved");
    ana.submit(&asked, "save", &[("means", "java.util.Date")]).assert_says("It speaks in acme/shop");

    let heard =
        ["util", "sql"].map(|package| said(&world, &shop, &format!("return new java.{package}.Date(5L);")));
    assert_eq!(heard.map(|comment| comment.contains("Ask the clock.")), [true, false]);
}
