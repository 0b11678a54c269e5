//! The states that `precfix templates` shows and changes in a checkout, and what `check` then says.

use crate::desk::Desk;
use crate::harness::git::File;
use crate::harness::sample::{DEFAULT_CHARSET, Mistake};

const MINE: &str = "mine shop --out t.toml";

/// Its patch fits its own defect.
pub const SWAP: Mistake = Mistake::new(
    "boolean same(String $1, String other)",
    "return $1.equalsIgnoreCase(other);",
    "return other.equalsIgnoreCase($1);",
    "Fix the comparison in",
);

fn settings(desk: &Desk, text: &str) {
    desk.write((".github/precfix.yml".to_owned(), text.to_owned()));
}

/// The id and the state of the one mined template of a family.
fn only_mined(desk: &Desk, family: &str) -> (String, String) {
    let mut lines = desk
        .run("shop", &format!("templates list --templates ../t.toml --format json --family {family}"))
        .lines();
    lines.retain(|line| line["built_in"] == false);
    let [line] = lines.try_into().unwrap();
    (line["id"].as_str().unwrap().to_owned(), line["state"].as_str().unwrap().to_owned())
}

fn found(desk: &Desk, options: &str) -> Vec<String> {
    desk.run("shop", &format!("check --templates ../t.toml --format json{options}")).classes()
}

#[test]
fn the_list_shows_what_the_settings_leave_in_force_and_warns_of_names_that_silence_nothing() {
    let desk = Desk::new();
    desk.run("", MINE);
    let (id, state) = only_mined(&desk, "machine-default");
    assert_eq!(state, "active");

    for (text, state) in [
        (format!("disabled_templates: [{id}]"), "disabled"),
        ("disabled_families: [machine-default]".to_owned(), "disabled"),
        ("min_confidence: 1".to_owned(), "disabled"),
        ("{min_confidence: 1, overrides: [{paths: [src], min_confidence: 0}]}".to_owned(), "active"),
        ("shadow: true".to_owned(), "shadow-mode"),
    ] {
        settings(&desk, &text);
        assert_eq!(only_mined(&desk, "machine-default").1, state, "{text}");
    }

    settings(&desk, &format!("disabled_templates: [{id}, 0123456789]"));
    let listed = desk.run("shop", "templates list --templates ../t.toml --state disabled");
    assert!(listed.out.lines().count() == 2 && listed.out.contains(&id), "{}", listed.out);
    assert!(
        listed.err.contains("lists `0123456789`, but no template") && !listed.err.contains(&id),
        "{}",
        listed.err
    );
    desk.run("shop", "templates list --templates ../t.toml --family leeks")
        .assert_refused("leak,", "one of those");
}

#[test]
fn a_family_in_a_file_is_retired_and_restored_as_it_was() {
    let desk = Desk::new();
    desk.run("", MINE);
    desk.make(&DEFAULT_CHARSET, "Printer");
    let states = || desk.run("", "templates list --templates t.toml").out;
    let before = states();

    for family in ["machine-default", "--family null-result"] {
        assert!(
            desk.run("", &format!("templates retire {family} --templates t.toml"))
                .err
                .contains("now has 0 of")
        );
    }
    assert_eq!(found(&desk, ""), [""; 0]);

    for family in ["machine-default", "--family null-result"] {
        desk.run("", &format!("templates restore {family} --templates t.toml"));
    }
    assert_eq!((found(&desk, ""), states()), (vec!["Printer".to_owned()], before));
}

/// A class that tests for a blank name with the team's helper, or without it.
pub fn blank_test(class: &str, uses_helper: bool) -> File {
    let (import, test) = match uses_helper {
        true => ("import com.acme.util.Texts;\n\n", "Texts.isBlank(name)"),
        false => ("", "name.trim().isEmpty()"),
    };
    let method = format!("    public boolean lacks(String name) {{\n        return {test};\n    }}\n");
    let source = format!("package com.acme;\n\n{import}public class {class} {{\n{method}}}\n");
    (format!("src/main/java/com/acme/{class}.java"), source)
}

/// Commits in which three people move to a helper, and most of the code goes on without it.
pub fn half_adopted_helper(commit: &dyn Fn(&str, &str, File)) {
    let helper = "package com.acme.util;\n\npublic class Texts {\n    public static boolean isBlank(String text) {\n        return text.isBlank();\n    }\n}\n";
    commit("dara", "Add a helper", ("src/main/java/com/acme/util/Texts.java".to_owned(), helper.to_owned()));
    for person in ["ana", "bo", "chen"] {
        commit("dara", "Add a form", blank_test(&format!("FormOf{person}"), false));
        commit(person, "Use the helper", blank_test(&format!("FormOf{person}"), true));
    }
    (0..12).for_each(|number| commit("dara", "Add a page", blank_test(&format!("Page{number}"), false)));
}

#[test]
fn a_restored_template_speaks_despite_its_counts_and_confidence_and_after_mining_again() {
    let desk = Desk::new();
    half_adopted_helper(&|person, message, file| desk.commit(person, message, file));
    desk.run("", MINE);
    settings(&desk, "min_confidence: 0.6");
    desk.write(blank_test("Late", false));
    let (id, state) = only_mined(&desk, "migration");
    assert_eq!((state.as_str(), found(&desk, " --base HEAD").len()), ("shadow", 0));

    assert!(
        desk.run("shop", &format!("templates restore {id} --templates ../t.toml")).err.contains("Now active")
    );
    assert_eq!(found(&desk, " --base HEAD"), ["Late"]);

    desk.run("", MINE);
    assert_eq!(found(&desk, " --base HEAD"), ["Late"]);
}

#[test]
fn a_template_that_could_never_speak_is_not_restored() {
    let desk = Desk::new();
    for person in ["ana", "bo", "chen"] {
        desk.commit("dara", "Add a match", SWAP.made_in(&format!("MatchOf{person}"), "name"));
        desk.commit(person, SWAP.subject, SWAP.avoided_in(&format!("MatchOf{person}"), "name"));
    }
    desk.run("", MINE);
    let (id, _) = only_mined(&desk, "logic-change");

    desk.run("", &format!("templates restore {id} --templates t.toml"))
        .assert_refused("flag its own result", "teach");

    assert_eq!(only_mined(&desk, "logic-change").1, "shadow");
}
