//! `check --explain`

use super::{ASSIGNS_ITSELF, SETTINGS, SITE, TRIMS, file, rule, site, speaking, trimming};
use crate::desk::Desk;
use crate::harness::git::File;
use crate::harness::sample::DEFAULT_CHARSET;
use crate::scenario::shop_that_fixed;

/// What is said of one template at a place, as `outcome: reasons`.
#[track_caller]
fn verdict(desk: &Desk, template: &str, place: &str, arguments: &str) -> String {
    let outcome = desk.run("shop", &format!("check --explain {place} --format json {arguments}"));
    assert_eq!(outcome.status, 0, "{}", outcome.err);
    let line = outcome.lines().remove(0);
    let own = line["templates"].as_array().unwrap().iter().find(|each| each["template"] == template);
    let own = own.unwrap_or_else(|| panic!("{template} is not in {line}"));
    format!("{}: {}", own["outcome"].as_str().unwrap(), own["reasons"])
}

#[track_caller]
fn assert_says(said: &str, outcome: &str, reason: &str) {
    assert!(said.starts_with(outcome) && said.contains(reason), "{said}");
}

#[test]
fn each_setting_that_silences_a_template_is_named() {
    let (desk, place) = (Desk::new(), format!("{SITE}:3"));
    desk.write(site(ASSIGNS_ITSELF));
    let said = |arguments| verdict(&desk, "self-assignment", &place, arguments);
    assert_eq!(said("--no-history"), "speaks: []");
    assert_says(&said("--no-history --only leak"), "silenced", "`--only`");

    let family = desk.run("shop", "check --no-history --format json").lines()[0]["family"].to_string();
    for (path, content, reason) in [
        (SETTINGS, "disabled_templates: [self-assignment]", "`disabled_templates`"),
        (
            SETTINGS,
            &format!("overrides: [{{paths: [src], disabled_families: [{family}]}}]"),
            "`disabled_families`",
        ),
        (SETTINGS, "min_confidence: 1", "`min_confidence`"),
        (SETTINGS, "paths: {exclude: [Site.java]}", "`paths`"),
        ("src/.gitattributes", "Site.java linguist-generated", "`.gitattributes`"),
    ] {
        let written = desk.write(file(path, content));
        assert_says(&said("--no-history"), "silenced", reason);
        assert!(speaking(&desk, "--no-history").is_empty(), "{content}");
        std::fs::remove_file(written).unwrap();
    }
}

#[test]
fn the_code_and_its_path_are_reasons_too() {
    let desk = Desk::new();
    desk.write(trimming());
    desk.write(rule("zeal", "$1.trim()", "$1.stripLeading()"));
    let (_, plain) = site(TRIMS);
    for (template, (path, text), outcome, reason) in [
        ("strip", site("label.set(text.trim()); // precfix:ignore"), "silenced", "`precfix:ignore`"),
        ("self-assignment", site("count = count; // NOSONAR"), "silenced", "`NOSONAR`"),
        ("strip", file("src/test/java/Site.java", &plain), "silenced", "test or sample code"),
        ("self-assignment", file("src/test/java/Site.java", &site(ASSIGNS_ITSELF).1), "silenced", "test or"),
        ("strip", file("vendor/Site.java", &plain), "silenced", "vendored"),
        ("strip", file(SITE, &format!("/* DO NOT EDIT */ {plain}")), "silenced", "header"),
        ("strip", site("label.set(label.trim());"), "nearly matches", "java.lang.String, and `label` has"),
        ("strip", site("label.set(text.strip());"), "nearly matches", "already handled"),
        ("zeal", site(TRIMS), "silenced", "strip comes first"),
    ] {
        desk.write((path.clone(), text));
        assert_says(&verdict(&desk, template, &format!("{path}:3"), "--no-history"), outcome, reason);
    }
}

#[test]
fn what_a_change_did_not_bring_is_not_new() {
    let desk = Desk::new();
    desk.write(trimming());
    desk.commit("ana", "Add", site(&format!("{TRIMS}\n{ASSIGNS_ITSELF}")));
    let check = || {
        for (template, line) in [("strip", 3), ("self-assignment", 4)] {
            let said = verdict(&desk, template, &format!("{SITE}:{line}"), "--no-history --base HEAD");
            assert_says(&said, "silenced", "not new in this change");
        }
    };
    check();
    desk.write(site(&format!("  {TRIMS}\n  {ASSIGNS_ITSELF}")));
    check();
}

#[test]
fn a_mined_template_gives_its_state_and_its_scope() {
    let desk = Desk::new();
    desk.run("", "mine shop");
    let (path, _) = DEFAULT_CHARSET.made_in("Export", "input");
    desk.make(&DEFAULT_CHARSET, "Export");
    let id = speaking(&desk, "--templates ../precfix-templates.toml").remove(0);
    let mined = std::fs::read_to_string(desk.path("precfix-templates.toml")).unwrap();
    let elsewhere = regex::Regex::new(r#"level = "\w+"(\nwithin = \[[^\]]*\])?"#).unwrap();
    for (edited, reason) in [
        (mined.replace("\"active\"", "\"shadow\""), "it is in shadow"),
        (mined.replace("\"active\"", "\"retired\""), "it is retired"),
        (elsewhere.replace_all(&mined, "level = 'repository'\nwithin = ['other']").into_owned(), "`scope`"),
    ] {
        std::fs::write(desk.path("edited.toml"), edited).unwrap();
        assert_says(
            &verdict(&desk, &id, &format!("{path}:5"), "--templates ../edited.toml"),
            "silenced",
            reason,
        );
    }
}

#[test]
fn the_answer_is_on_standard_output_and_a_bad_place_is_refused() {
    let desk = Desk::new();
    desk.write(site(ASSIGNS_ITSELF));
    let explain = |place: &str| desk.run("shop/src", &format!("check --no-history --explain {place}"));

    assert!(explain("main/java/Site.java:3:").out.contains("\nspeaks: self-assignment ("));
    assert!(explain("main/java/Site.java:1").out.contains("No template matches"));
    explain("main/java/Site.java:9").assert_refused("has 5 lines", "give a line");
    explain("Gone.java:1").assert_refused("does not exist", "check the path");
    assert!(explain("main/java/Site.java").err.contains("such as src/Shop.java:12"));
    desk.write(file(".gitignore", "Site.java"));
    assert!(explain("main/java/Site.java:3").out.contains("git ignores"));
}

/// Code, and two rules whose patches together would leave its `catch` with nothing to catch.
fn clashing() -> [File; 3] {
    let calls = "new java.io.File(text).getCanonicalPath();\n new java.io.File(text).getCanonicalFile();";
    [
        site(&format!("try {{\n {calls}\n }} catch (java.io.IOException e) {{ throw new Error(e); }}")),
        rule("a-path", "$1.getCanonicalPath()", "$1.getAbsolutePath()"),
        rule("b-file", "$1.getCanonicalFile()", "$1.getAbsoluteFile()"),
    ]
}

#[test]
fn in_the_app_too_a_disabled_patch_is_tried_with_no_other() {
    let (world, shop) = shop_that_fixed(&[&DEFAULT_CHARSET]);
    let [code, first, second] = clashing();
    world.push_to_main(
        &shop,
        "ana",
        "Teach",
        &[first, second, file(SETTINGS, "disabled_templates: [a-path]")],
    );
    world.server.finish("mine");

    let comment = world.only_comment(&world.open_pull(&shop, &[code]));

    assert!(
        comment.body.contains("```suggestion\n new java.io.File(text).getAbsoluteFile();"),
        "{}",
        comment.body
    );
}

#[test]
fn a_disabled_template_takes_nothing_from_another() {
    let desk = Desk::new();
    clashing().into_iter().for_each(|file| _ = desk.write(file));
    let last_has_patch = || {
        let lines = desk.run("shop", "check --no-history --format json").lines();
        lines.iter().find(|line| line["template"] == "b-file").unwrap()["replacement"].is_string()
    };
    assert!(!last_has_patch());
    desk.write(file(SETTINGS, "disabled_templates: [a-path, self-assignment]"));
    assert!(last_has_patch());

    desk.write(trimming());
    desk.write(site(&format!("{ASSIGNS_ITSELF} {TRIMS}")));
    assert_eq!(speaking(&desk, "--no-history"), ["strip"]);
}

#[test]
fn a_convention_gives_its_exceptions() {
    let desk = Desk::new();
    let ban =
        "version = 1\nid = 'ban'\nmessage = 'No.'\n[rule]\ndefect = '$1.trim()'\nexcept_in = ['Site.java']\n";
    desk.write(file(".github/precfix/ban.toml", ban));
    desk.write(site(TRIMS));

    assert_says(&verdict(&desk, "ban", &format!("{SITE}:3"), "--no-history"), "silenced", "`except_in`");
}
