//! The command line, as someone in a terminal or a script uses it.

use std::fs;

use serde_json::Value;

use crate::desk::Desk;
use crate::harness::sample::{DEFAULT_CHARSET, UNCHECKED_LISTING};

#[test]
fn check_with_no_arguments_learns_and_suggests() {
    let desk = Desk::new();
    assert_eq!(desk.run("shop", "check").status, 0);

    desk.make(&DEFAULT_CHARSET, "Export");
    let checked = desk.run("shop/src", "check");
    assert_eq!(checked.status, 1);
    for expected in [
        "src/main/java/com/acme/Export.java:5: bug: Pass `StandardCharsets.UTF_8` to `String.getBytes()`\n",
        "  -         return input.getBytes();\n  +         return input.getBytes(StandardCharsets.UTF_8);\n",
        "Needs `import java.nio.charset.StandardCharsets;`",
    ] {
        assert!(checked.out.contains(expected), "{}", checked.out);
    }
    assert!(fs::read_dir(desk.path(".cache/precfix")).unwrap().next().is_some());
}

#[test]
fn fix_applies_patches_with_their_imports_and_leaves_advice() {
    let desk = Desk::new();
    let export = desk.make(&DEFAULT_CHARSET, "Export");
    desk.make(&UNCHECKED_LISTING, "Import");

    let left = desk.run("shop", "check --fix --format json");
    assert_eq!(fs::read_to_string(export).unwrap(), DEFAULT_CHARSET.avoided_in("Export", "input").1);
    assert_eq!((left.status, left.classes()), (1, vec!["Import".to_owned()]));
    assert!(left.lines()[0]["replacement"].is_null());
    assert!(left.err.contains("Import.java:7 was left as it is: no fix is known to be safe"), "{}", left.err);
}

#[test]
fn paths_base_and_staged_choose_what_is_checked() {
    let desk = Desk::new();
    assert_eq!(desk.run("", "mine shop --out all.toml").status, 0);
    desk.commit("bo", "Add", DEFAULT_CHARSET.made_in("OnMain", "input"));
    desk.git("shop", "checkout -q -b topic");
    desk.commit("bo", "Add", DEFAULT_CHARSET.made_in("OnTopic", "input"));
    desk.make(&DEFAULT_CHARSET, "Staged");
    desk.git("shop", "add -A");
    desk.make(&DEFAULT_CHARSET, "Unstaged");
    desk.git("", "clone -q --bare shop bare.git");

    let checked = |arguments: &str| {
        desk.run("", &format!("check --templates all.toml --format json {arguments}")).classes()
    };
    assert_eq!(checked("shop"), ["OnMain", "OnTopic", "Staged", "Unstaged"]);
    assert_eq!(checked("shop/src/main/java/com/acme/Staged.java"), ["Staged"]);
    assert_eq!(checked("--repo shop --staged"), ["Staged"]);
    assert_eq!(checked("--repo shop --base main"), ["OnTopic", "Staged", "Unstaged"]);
    assert_eq!(checked("--repo bare.git --base main --head topic"), ["OnTopic"]);
}

#[test]
fn json_has_the_promised_fields() {
    let desk = Desk::new();
    desk.run("", "mine shop");
    desk.make(&DEFAULT_CHARSET, "Export");
    let has = |line: &Value, fields: &str| {
        fields.split(' ').for_each(|field| assert!(line.get(field).is_some(), "{field} in {line}"))
    };

    let of_check =
        "template family path start_line end_line original replacement imports message patch_type confidence";
    has(&desk.run("", "check shop --format json").lines()[0], of_check);
    let mut listed = desk.run("", "templates list --format json").lines();
    listed.retain(|template| template["built_in"] == false);
    assert_eq!(listed.len(), 2);
    has(&listed[0], "id family defect patch shape patch_type support confidence scope state");
    let replayed =
        desk.run("", "replay shop --since 2001-01-01 --templates precfix-templates.toml --format json");
    has(&replayed.lines()[0], &format!("{of_check} repo commit adopted_in comment"));
    assert!(replayed.err.contains("Adopted later:  5 (100.0% of the suggestions)"), "{}", replayed.err);

    let shown = desk.run("", &format!("templates show {}", &listed[0]["id"].as_str().unwrap()[..6]));
    assert!(shown.out.contains("3 places by 3 people") && shown.out.contains(" shop@"), "{}", shown.out);
}

#[test]
fn mining_ends_with_its_counts_and_takes_a_folder_of_repositories() {
    let desk = Desk::new();
    desk.git("", "init -q empty");
    let mined = desk.run("", "mine . --jobs 1");
    assert_eq!(mined.status, 0);
    assert!(mined.err.contains("empty has no commits; going on without it"), "{}", mined.err);
    assert!(
        mined.err.contains("1 repository: 12 commits → 6 pairs → 2 clusters → 2 templates, 2 active"),
        "{}",
        mined.err
    );
}

#[test]
fn bad_input_is_explained() {
    let desk = Desk::new();
    desk.git("", "init -q empty");
    fs::write(desk.path("damaged.toml"), "version = 1\n\n[[templates]]\nid = ").unwrap();

    desk.run("", "mine nowhere").assert_refused("nowhere does not exist", "check the path");
    desk.run("", "check nowhere").assert_refused("nowhere does not exist", "check the path");
    desk.run("", "mine shop/src").assert_refused("is not a git repository", "give a checkout");
    desk.run("", "mine empty").assert_refused("has no commits", "learned from history");
    desk.run("empty", "check --base main").assert_refused("has no commits", "learned from history");
    desk.run("", "check --base main").assert_refused("is not in a git repository", "--repo");
    desk.run("", "mine shop --until 1999-01-01").assert_refused("no commit before 1999-01-01", "later date");
    desk.run("", "mine shop --out no/such.toml").assert_refused("cannot write no/such.toml", "folder exists");
    desk.run("", "check shop --base gone").assert_refused("`gone` is not a commit", "git fetch");
    desk.run("", "check shop --templates damaged.toml")
        .assert_refused("damaged.toml: line 4", "precfix mine");
    desk.run("", "check shop --templates none.toml")
        .assert_refused("cannot read the template file", "precfix mine");
    desk.run("shop", "templates show zz").assert_refused("no template has the id", "templates list");
}

#[test]
fn a_shallow_or_unknown_clone_is_used_with_a_warning() {
    let desk = Desk::new();
    desk.git("", &format!("clone -q --depth=2 file://{} shallow", desk.path("shop").display()));
    let mined = desk.run("", "mine shallow --out shallow.toml");
    assert!(mined.status == 0 && mined.err.contains("git fetch --unshallow"), "{}", mined.err);
    assert!(desk.run("", "study shallow").err.contains("git fetch --unshallow"));

    desk.run("", "mine shop");
    assert!(desk.run("", "check shallow").err.contains("were not learned from this repository"));
}
