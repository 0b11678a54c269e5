//! Advisories become security templates, on the command line and in the App.

use std::fs;

use serde_json::json;

use crate::desk::Desk;
use crate::harness::git::File;
use crate::harness::github::Advisory;
use crate::harness::world::{ACME, Repo, Visibility, World};
use crate::scenario::world;

const ID: &str = "GHSA-aaaa-bbbb-cccc";
pub const CHECK: &str = "        if (!target.normalize().startsWith(root)) {\n            throw new IOException(\"outside the folder\");\n        }\n";

pub fn unzipper(class: &str, check: &str) -> File {
    let text = format!(
        "package com.acme;\n\nclass {class} {{\n    void extract(ZipFile zip, ZipEntry entry, Path root) throws IOException {{\n        \
         Path target = root.resolve(entry.getName());\n{check}        Files.createDirectories(target.getParent());\n        \
         Files.copy(zip.getInputStream(entry), target);\n    }}\n}}\n"
    );
    (format!("src/main/java/com/acme/{class}.java"), text)
}

fn desk() -> Desk {
    let desk = Desk::new();
    desk.commit("ana", "Unpack uploads", unzipper("Unzipper", ""));
    desk.commit("bo", "SHOP-12 Stay in the folder", unzipper("Unzipper", CHECK));
    let record = json!({ "id": "CVE-2024-0001", "summary": "Zip slip in uploads", "references": [] });
    fs::create_dir(desk.path("records")).unwrap();
    fs::write(desk.path("records/one.json"), record.to_string()).unwrap();
    fs::write(
        desk.path("links.csv"),
        "cve,source,page,url\nCVE-2024-0001,debian,,https://issues.example.org/browse/SHOP-12\n",
    )
    .unwrap();
    desk
}

#[test]
fn trace_prints_its_evidence_in_each_format() {
    let (desk, trace) = (desk(), "trace shop --advisories records --links links.csv");

    let [line] = &desk.run("", &format!("{trace} --format json")).lines()[..] else { panic!("one fix") };
    assert_eq!(
        (&line["advisory"], &line["subject"]),
        (&json!("CVE-2024-0001"), &json!("SHOP-12 Stay in the folder"))
    );
    assert_eq!(
        line["evidence"],
        json!([["Debian", "https://issues.example.org/browse/SHOP-12", "the message names SHOP-12"]])
    );
    assert!(
        desk.run("", trace)
            .out
            .contains("Debian → https://issues.example.org/browse/SHOP-12 → the message names SHOP-12")
    );
    assert!(
        desk.run("", &format!("{trace} --format dot"))
            .out
            .contains(r#""CVE-2024-0001 " -> "CVE-2024-0001 Debian";"#)
    );
}

#[test]
fn records_and_links_read_the_same_as_windows_saves_them() {
    let (desk, trace) = (desk(), "trace shop --advisories records --links links.csv --format json");
    let expected = desk.run("", trace).out;
    let utf16 =
        |text: String| Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes));
    fs::write(
        desk.path("records/one.json"),
        utf16(fs::read_to_string(desk.path("records/one.json")).unwrap()),
    )
    .unwrap();
    fs::write(desk.path("records/two.json"), "{ oops").unwrap();
    let row = "\"https://issues.example.org/browse/SHOP-12\"; cve-2024-0001 ;Debian";
    fs::write(
        desk.path("links.csv"),
        format!("\u{feff}sep=;\r\nURL;CVE;Source\r\n{row}\r\n;;\r\nx;CVE-2024-0001;suse"),
    )
    .unwrap();

    let outcome = desk.run("", trace);
    assert!(outcome.out == expected && !expected.is_empty(), "{}", outcome.err);
    assert!(
        outcome.err.contains("two.json is left out: it is not JSON")
            && outcome.err.contains("`suse` is none of"),
        "{}",
        outcome.err
    );

    fs::write(desk.path("links.csv"), "id,link\n").unwrap();
    desk.run("", trace).assert_refused("no column `cve`", "first row");
    desk.run("", "trace shop --advisories shop/src").assert_refused("holds no advisory", "OSV");
    desk.run("", "trace shop --advisories records --id cve-2020-1234")
        .assert_refused("CVE-2020-1234", "check the id");
}

#[test]
fn check_flags_an_undone_fix_by_its_advisory() {
    let desk = desk();
    assert_eq!(
        desk.run("", "mine shop --advisories records --links links.csv --out shop/precfix-templates.toml")
            .status,
        0
    );
    assert_eq!(desk.run("shop", "check").status, 0);
    desk.write(unzipper("Unzipper", ""));

    let [line] = &desk.run("shop", "check --base HEAD --format json").lines()[..] else {
        panic!("one alarm")
    };
    assert_eq!(
        (&line["title"], &line["start_line"]),
        (&json!("This undoes the fix for CVE-2024-0001"), &json!(6))
    );
    assert!(line["replacement"].is_null() && line["example"].as_str().unwrap().contains("startsWith(root)"));
}

/// A repository that fixed an advisory on `main`, and not on its branch `1.x`.
fn fixed(world: &World, visibility: Visibility, state: &'static str) -> Repo {
    let repo = world.create_repo(ACME, "unzip", visibility);
    let flawed = repo.git.commit("main", None, "ana", "Unpack uploads", &[unzipper("Unzipper", "")]);
    repo.git.run(&["branch", "1.x", &flawed]);
    let fix = repo.git.commit(
        "main",
        Some(&flawed),
        "bo",
        "Merge commit from fork",
        &[unzipper("Unzipper", CHECK)],
    );
    let references = vec![format!("https://github.com/acme/unzip/commit/{fix}")];
    let advisory = Advisory { id: ID.into(), summary: "Zip slip, found by @ana".into(), state, references };
    world.github.state().repository(repo.id).advisories.push(advisory);
    repo
}

#[test]
fn the_app_guards_the_fix_of_a_published_advisory() {
    let world = world();
    let (unzip, shop) = (
        fixed(&world, Visibility::Public, "published"),
        world.create_repo(ACME, "shop", Visibility::Private),
    );
    shop.git.commit("main", None, "ana", "Copy the unzipper", &[unzipper("OldCopy", "")]);
    world.install(ACME);
    world.server.finish("mine");

    let pull = world.open_pull(&unzip, &[unzipper("Unzipper", "")]);
    let undone = world.only_comment(&pull);
    undone.assert_says(&format!("**This undoes the fix for {ID}** · security"));
    assert!(undone.line == 6 && undone.suggestion().is_none() && !undone.body.contains("@ana"), "{undone:?}");
    world.announce(&pull, "synchronize");
    world.assert_silent(&pull);
    world.force_push(&pull, &[unzipper("Unzipper", &format!("{CHECK}        audit(entry);\n"))]);
    world.assert_silent(&pull);
    assert!(world.github.state().comment(undone.id).body.starts_with("✅ Fixed in"));

    let reckless = world.open_pull(&unzip, &[unzipper("Unzipper", "")]);
    let warning = world.only_comment(&reckless);
    world.edit(&reckless, |pull| (pull.open, pull.merged) = (false, true));
    world.announce(&reckless, "closed");
    world.assert_silent(&reckless);
    assert_eq!(world.github.state().comment(warning.id).body, warning.body);

    world
        .only_comment(&world.open_pull(&shop, &[unzipper("Importer", "")]))
        .assert_says(&format!("code that was fixed for {ID}"));
    world.assert_silent(&world.open_pull(&shop, &[unzipper("Importer", CHECK)]));

    let (ana, page) = (world.sign_in("ana"), format!("/i/1/templates/{}", undone.template()));
    ana.get(&page).assert_says(ID).assert_says("Merge commit from fork");
    ana.get(&format!("{page}/places"))
        .assert_says("OldCopy.java")
        .assert_says("1.x of acme/unzip still has it");
    ana.get(&ana.get(&page).links("/fix?")[0]).assert_says("outside the folder");
    assert_eq!(ana.get(&format!("{page}/edit")).status, 400);

    unzip.git.run(&["branch", "-D", "1.x"]);
    world.push_to_main(&unzip, "ana", "Add a note", &[("NOTES".into(), String::new())]);
    world.server.finish("mine");
    ana.get(&format!("{page}/places")).assert_says("No other branch");
}

#[test]
fn a_branch_that_lacks_only_a_follow_up_is_not_called_unpatched() {
    let world = world();
    let unzip = fixed(&world, Visibility::Public, "published");
    unzip.git.run(&["branch", "2.x", "main"]);
    let better = unzipper("Unzipper", &CHECK.replace("(root)", "(base)"));
    world.push_to_main(&unzip, "bo", &format!("Mend the fix for {ID}"), &[better]);
    world.install(ACME);
    world.server.finish("mine");

    let ana = world.sign_in("ana");
    let link = &ana.get(&format!("/i/1/templates?q={ID}")).links("/templates/")[0];
    let page = link.split('?').next().unwrap();
    ana.get(page).assert_says("Mend the fix");
    let places = ana.get(&format!("{page}/places"));
    places.assert_says("1.x of acme/unzip still has it");
    assert!(!places.text().contains("2.x"));
}

#[test]
fn neither_a_draft_nor_a_private_repositorys_fix_is_told() {
    for (visibility, state) in [(Visibility::Public, "draft"), (Visibility::Private, "published")] {
        let world = world();
        let (unzip, site) =
            (fixed(&world, visibility, state), world.create_repo(ACME, "site", Visibility::Public));
        site.git.commit("main", None, "ana", "Begin", &[unzipper("Safe", CHECK)]);
        world.install(ACME);
        world.server.finish("mine");

        world.assert_silent(&world.open_pull(&site, &[unzipper("Importer", "")]));
        let at_home = world.new_comments(&world.open_pull(&unzip, &[unzipper("Unzipper", "")]));
        assert_eq!(at_home.len(), usize::from(state == "published"));
    }
}
