//! The page of all standing findings, and a template's places.

use serde_json::Value;

use super::visitor::{Page, Visitor};
use crate::harness::git::File;
use crate::harness::sample::{self, NULL_UNSAFE_EQUALS, setter};
use crate::harness::world::{ACME, Repo, Visibility, World};
use crate::scenario::world;

pub fn commit(repo: &Repo, files: &[File]) {
    repo.git.commit("main", repo.git.tip("main").as_deref(), "dara", "Add some classes", files);
}

/// The shop has one finding of a mined rule and `setters` of a detector. The vault has one of the detector.
pub fn shop_and_vault(setters: usize) -> (World, Repo, Repo) {
    let world = world();
    let [shop, vault] = ["shop", "vault"].map(|name| world.create_repo(ACME, name, Visibility::Private));
    NULL_UNSAFE_EQUALS.teach(&shop);
    commit(&vault, &[setter("Safe", "limit")]);
    sample::begin(&world.create_repo(ACME, "handbook", Visibility::Private));
    world.install(ACME);
    world.server.finish("mine");
    let baskets = (0..setters).map(|number| setter(&format!("Basket{number:02}"), "limit"));
    let files = Vec::from_iter(baskets.chain([NULL_UNSAFE_EQUALS.made_in("Returns", "buyer")]));
    world.push_to_main(&shop, "dara", "Add some classes", &files);
    world.server.finish("mine");
    (world, shop, vault)
}

fn swept(world: &World, visitor: &Visitor, query: &str) -> Page {
    let path = format!("/i/1/findings?{query}");
    world.server.wait_until("the sweeps are done", || !visitor.get(&path).body.contains("data-live"));
    visitor.get(&path)
}

fn sarif(visitor: &Visitor, page: &Page) -> (String, Vec<Value>) {
    let file = visitor.get(&page.links(".sarif")[0]);
    let log: Value = serde_json::from_str(&file.body).unwrap();
    (
        file.headers["content-disposition"].to_str().unwrap().to_owned(),
        log["runs"].as_array().unwrap().clone(),
    )
}

#[test]
fn findings_are_ranked_filtered_paged_and_downloaded_whole() {
    let (world, shop, vault) = shop_and_vault(30);
    let ana = world.sign_in("ana");

    let first = swept(&world, &ana, "");
    first
        .assert_says("32 findings in today's code")
        .assert_says("wrong-name (31)")
        .assert_says("Page 1 of 2");
    assert!(!first.text().contains("partial"), "{}", first.text());
    let second = ana.get(&format!("/i/1/findings{}", first.links("page=2")[0]));
    let places = [first.links("/blob/"), second.links("/blob/")].concat();
    assert_eq!(std::collections::BTreeSet::from_iter(&places).len(), 32);
    assert!(places[0].contains("Basket00.java#L7") && places[31].contains("Returns"), "{places:#?}");

    swept(&world, &ana, &format!("repository={}", vault.id))
        .assert_says("1 finding in")
        .assert_says("Safe.java:7");
    let family = swept(&world, &ana, &format!("repository={}&family=wrong-name", shop.id));
    family.assert_says("30 findings in");
    swept(&world, &ana, "family=leak").assert_says("Nothing of that family");

    let (name, runs) = sarif(&ana, &family);
    let [run] = &runs[..] else { panic!("one run") };
    assert!(name.contains("precfix-findings.sarif") && run["results"][0]["fixes"].is_array(), "{run}");
    assert_eq!(run["results"].as_array().unwrap().len(), 30);
    assert_eq!(run["versionControlProvenance"][0]["revisionId"], shop.git.tip("main").unwrap());
    assert_eq!(run["invocations"][0]["executionSuccessful"], true);
}

#[test]
fn a_reader_gets_the_findings_of_their_own_repositories_alone() {
    let (world, shop, vault) = shop_and_vault(1);
    world.invite("rita", &shop, false);
    swept(&world, &world.sign_in("ana"), "").assert_says("Safe.java");
    let rita = world.sign_in("rita");

    let page = swept(&world, &rita, "");

    page.assert_says("2 findings in").assert_says("wrong-name (1)");
    for body in [page.body, rita.get("/i/1/findings.sarif").body] {
        assert!(body.contains("Basket00") && !body.contains("Safe") && !body.contains("vault"), "{body}");
    }
    for route in ["findings", "findings.sarif"] {
        assert_eq!(rita.get(&format!("/i/1/{route}?repository={}", vault.id)).status, 404);
    }
}

#[test]
fn findings_follow_decisions_settings_teaching_and_pushes() {
    let (world, shop, vault) = shop_and_vault(3);
    let ana = world.sign_in("ana");
    let files = || {
        let links = swept(&world, &ana, "").links("/blob/");
        let mut names =
            Vec::from_iter(links.iter().map(|link| link.rsplit(['/', '.']).nth(1).unwrap().to_owned()));
        names.sort();
        names.join(" ")
    };
    assert_eq!(files(), "Basket00 Basket01 Basket02 Returns Safe");

    ana.post(
        "/i/1/templates/self-assignment/state",
        &[("action", "retire"), ("where", &vault.id.to_string())],
    );
    assert_eq!(files(), "Basket00 Basket01 Basket02 Returns");

    let settings = (".github/precfix.yml".to_owned(), "paths: {exclude: [Returns.java]}".to_owned());
    let attributes = (".gitattributes".to_owned(), "Basket01.java linguist-generated".to_owned());
    let label =
        sample::Mistake::new("Object f(String $1)", "return $1.intern();", "", "").made_in("Label", "name");
    world.push_to_main(
        &shop,
        "bo",
        "Tidy up",
        &[settings, attributes, label, setter("Basket02", "this.limit")],
    );
    world.server.finish("mine");
    assert_eq!(files(), "Basket00");

    let method = |call: &str| format!("Object f(String name) {{ return name.{call}(); }}");
    ana.teach(&shop, &method("intern"), &method("strip"), "all").assert_says("Saved");
    assert_eq!(files(), "Basket00 Label");
}

#[test]
fn a_retired_template_leaves_its_line_to_another_point_in_the_list_and_in_a_review() {
    let (world, shop, _) = shop_and_vault(0);
    let both = |class: &str, last: &str| {
        let (path, text) = setter(class, "limit");
        let text = text.replace("int limit)", "int limit, String name)");
        (path, text.replace("limit = limit;", &format!("limit = limit; String kept = name.{last}();")))
    };
    world.push_to_main(&shop, "bo", "Add a label", &[both("Label", "intern")]);
    world.server.finish("mine");
    let ana = world.sign_in("ana");
    let method = |call: &str| format!("Object f(String name) {{ return name.{call}(); }}");
    ana.teach(&shop, &method("intern"), &method("strip"), "all").assert_says("Saved");
    let strips = || swept(&world, &ana, "").text().contains("strip");
    assert!(!strips());

    ana.decide("/i/1/templates/self-assignment", "retire", None);

    assert!(strips());
    let pull = world.open_pull(&shop, &[both("Tag", "intern")]);
    let comment = world.only_comment(&pull);
    comment.assert_says("name.strip()");
    world.force_push(&pull, &[both("Tag", "strip")]);
    world.assert_silent(&pull);
    assert!(world.github.state().comment(comment.id).body.starts_with("✅ Fixed"));
}

fn assert_vault_is_missed(world: &World, ana: &Visitor) {
    let page = swept(world, ana, "");
    page.assert_says(
        "This list is partial. Precfix could not read all the code or the settings of acme/vault",
    );
    let (name, runs) = sarif(ana, page.assert_says("Basket00.java"));
    let run = runs.iter().find(|run| run["properties"]["repository"] == "acme/vault").unwrap();
    assert!(name.contains("partial") && run["invocations"][0]["executionSuccessful"] == false, "{run}");
    ana.get("/i/1/templates/self-assignment/places").assert_says("could not read all of acme/vault");
    ana.get("/i/1/study").assert_says("This study is partial. It could not read the history of acme/vault");
}

#[test]
fn a_repository_that_cannot_be_read_makes_the_list_and_its_file_partial() {
    let (world, _, vault) = shop_and_vault(1);
    world.server.finish("back-test");
    // Without its remote, the mirror is not mended.
    std::fs::rename(vault.git.dir(), world.launch.home.join("lost")).unwrap();
    world.damage_mirror(&vault);

    assert_vault_is_missed(&world, &world.sign_in("ana"));
}

#[test]
fn a_damaged_mirror_that_mining_left_out_does_not_pass_for_one_without_java() {
    let (world, shop, vault) = shop_and_vault(1);
    // A mirror is cloned afresh once a day, so the second damage stays.
    for class in ["First", "Second"] {
        world.server.finish("mine");
        world.server.finish("back-test");
        world.damage_mirror(&vault);
        world.push_to_main(&shop, "bo", "Add a class", &[setter(class, "this.limit")]);
    }
    world.server.finish("mine");
    let ana = world.sign_in("ana");

    assert_vault_is_missed(&world, &ana);
    ana.get("/i/1").assert_says("Not mined: Precfix's copy is damaged");
}

#[test]
fn every_place_that_a_template_counts_can_be_reached() {
    let (world, ..) = shop_and_vault(55);
    let ana = world.sign_in("ana");
    let path = "/i/1/templates/self-assignment/places";

    let first = ana.get(ana.get(path).assert_says("See all 55 places").links("/places?")[0].as_str());
    let second = ana.get(&format!("{path}{}", first.links("page=2")[0]));

    let places =
        std::collections::BTreeSet::from_iter([first.links("/blob/"), second.links("/blob/")].concat());
    assert_eq!(places.len(), 55);
}
