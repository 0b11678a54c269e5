//! One template or family across a folder of repositories.

use std::fs;

use super::{ASSIGNS_ITSELF, SETTINGS, SITE, TRIMS, file, site, speaking, trimming};
use crate::desk::Desk;
use crate::harness::sample::DEFAULT_CHARSET;

/// `org` has two checkouts with two mistakes each, and `rules` has a taught template.
fn organization() -> Desk {
    let desk = Desk::new();
    desk.commit("ana", "Add", site(&format!("{TRIMS}\n{ASSIGNS_ITSELF}")));
    ["till", "web"].into_iter().for_each(|name| desk.git("", &format!("clone -q shop org/{name}")));
    fs::create_dir(desk.path("rules")).unwrap();
    fs::write(desk.path("rules/strip.toml"), trimming().1).unwrap();
    desk
}

#[test]
fn only_takes_ids_and_families_and_refuses_other_names() {
    let desk = Desk::new();
    desk.write(trimming());
    desk.write(site(&format!("{ASSIGNS_ITSELF} {TRIMS}")));
    desk.make(&DEFAULT_CHARSET, "Export");
    let mined = speaking(&desk, "--only machine-default").remove(0);

    assert_eq!(speaking(&desk, "--only self-assignment"), ["self-assignment"]);
    assert_eq!(speaking(&desk, &format!("--only strip --only {}", &mined[..6])), ["strip", &mined]);
    desk.run("shop", "check --only self --fix")
        .assert_refused("the id or the family `self`", "templates list");
    desk.write(file(SETTINGS, "disabled_templates: [strip]"));
    assert!(
        desk.run("shop", "check --only strip")
            .err
            .contains("`strip` says nothing here: `disabled_templates`")
    );
}

#[test]
fn templates_are_a_taught_file_or_a_folder_and_no_other_speaks() {
    let desk = organization();
    for path in ["../rules", "../rules/strip.toml"] {
        assert_eq!(speaking(&desk, &format!("--templates {path}")), ["strip"]);
    }
    desk.run("shop", "check --templates src").assert_refused("src has no template file", "templates teach");
    fs::write(desk.path("rules/bad.toml"), trimming().1.replace("$1.strip", "$2.strip")).unwrap();
    let refused = desk.run("shop", "check --templates ../rules");
    assert!(refused.status == 2 && refused.err.contains("bad.toml: the patch uses $2"), "{}", refused.err);
}

#[test]
fn every_format_tells_the_repositories_apart() {
    let desk = organization();
    let check = |arguments: &str| desk.run("", &format!("check --templates rules {arguments}"));

    let text = check("--repo org");
    assert!(text.status == 1 && text.out.contains(&format!("\norg/web/{SITE}:3: ")), "{}", text.out);
    assert!(text.err.contains("2 suggestions in 2 repositories"), "{}", text.err);
    let lines = check("--repo org/web --repo org --format json").lines();
    let places = lines.iter().map(|line| ["repo", "root", "path"].map(|field| line[field].as_str().unwrap()));
    assert_eq!(Vec::from_iter(places), [["web", "org/web", SITE], ["till", "org/till", SITE]]);
    let runs = check("--repo org --format sarif").lines()[0]["runs"].take();
    assert!(runs[1]["originalUriBaseIds"]["%SRCROOT%"]["uri"].as_str().unwrap().ends_with("/org/web/"));
    assert_eq!(runs[0]["results"].as_array().unwrap().len(), 1);
    assert_eq!(check(&format!("--repo org --format json org/web/{SITE}")).lines().len(), 1);
    check("--repo org nowhere").assert_refused("none of the repositories has nowhere", "root of each");

    fs::write(desk.path("all.patch"), check("--repo org --format diff").out).unwrap();
    desk.git("", "apply all.patch");
    assert_eq!(check("--repo org").status, 0);
}

#[test]
fn a_bad_repository_does_not_stop_the_others_being_fixed() {
    let desk = organization();
    fs::create_dir_all(desk.path("org/damaged/.git")).unwrap();
    fs::create_dir_all(desk.path("org/till/.github")).unwrap();
    fs::write(desk.path("org/till").join(SETTINGS), "no: such setting").unwrap();

    let outcome = desk.run("", "check --repo org --repo gone --templates rules --only strip --fix");

    assert_eq!(outcome.status, 2);
    for name in ["org/damaged", "org/till", "gone"] {
        assert!(outcome.err.contains(&format!("error: cannot check {name}: ")), "{}", outcome.err);
    }
    assert!(fs::read_to_string(desk.path("org/web").join(SITE)).unwrap().contains("text.strip()"));
}

#[test]
fn with_no_file_the_repositories_learn_from_each_other() {
    let desk = Desk::new();
    desk.git("", "init -q young");
    let (_, text) = DEFAULT_CHARSET.made_in("Export", "input");
    fs::write(desk.path("young/Export.java"), text).unwrap();

    let lines = desk.run("", "check --repo . --only machine-default --format json").lines();

    assert_eq!(Vec::from_iter(lines.iter().map(|line| &line["repo"])), ["young"]);
}
