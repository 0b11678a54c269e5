//! The overview, the list and the audit log show the state in force and what has happened.

use super::steering::{comments_in, commit, two_repositories};
use crate::config;
use crate::harness::github::{Fault, Thumb};
use crate::harness::sample::{DEFAULT_CHARSET, Mistake, NULL_UNSAFE_EQUALS, UNCHECKED_LISTING};
use crate::harness::world::{ACME, MAINTAINERS, Repo, Visibility, World};
use crate::scenario::{shop_that_fixed, unsafe_equals, world};

fn shop_and_stock() -> (World, Repo, Repo) {
    two_repositories(Visibility::Private, |shop| drop(NULL_UNSAFE_EQUALS.teach(shop)))
}

fn configure(world: &World, repo: &Repo, text: &str) {
    world.push_to_main(repo, "ana", "Configure", &[(".github/precfix.yml".to_owned(), text.to_owned())]);
    world.server.finish("mine");
}

#[test]
fn a_template_that_is_silenced_in_each_repository_in_turn_is_at_work_on_no_page() {
    let (world, shop, stock) = shop_and_stock();
    let ana = world.sign_in("ana");
    let template = ana.find("equals");
    let id = template.rsplit('/').next().unwrap();
    world.react(&world.only_comment(&world.open_pull(&shop, &unsafe_equals())), Thumb::Up, &["bo"]);
    world.server.count_votes();
    let at_work = || {
        let text = ana.get("/i/1").text();
        text.split_once("Templates at work")
            .unwrap()
            .1
            .split_whitespace()
            .next()
            .unwrap()
            .parse::<usize>()
            .unwrap()
    };
    let is_listed = |state: &str| {
        let on_page =
            !ana.get(&format!("/i/1/templates?type=mined&state={state}")).links(&template).is_empty();
        let printed =
            world.run(&["templates", "list", "--installation", "--format", "json", "--state", state]).1;
        assert_eq!(printed.contains(&format!(r#""id":"{id}""#)), on_page, "{state}");
        on_page
    };
    let (all, is_among_best) = (at_work(), || !ana.get("/i/1").links(&template).is_empty());

    ana.decide(&template, "retire", Some(&shop));
    ana.get("/i/1/templates?type=mined").assert_says("activein 1 of 2 repositories");
    assert!(at_work() == all && is_among_best() && is_listed("active"));

    ana.decide(&template, "retire", Some(&stock));
    assert!(at_work() == all - 1 && !is_among_best() && is_listed("retired") && !is_listed("active"));

    ana.decide(&template, "restore", None);
    configure(&world, &shop, &format!("disabled_templates: [{id}]"));
    configure(&world, &stock, "min_confidence: 0.99");
    assert!(!is_among_best() && is_listed("disabled") && !is_listed("active"));
    ana.get(&format!("{template}?repository={}", stock.id)).assert_says("is below min_confidence, 0.99");
    assert!(!ana.get(&format!("/i/1/templates.toml?repository={}", stock.id)).body.contains(id));
    assert_eq!(comments_in(&world, [&shop, &stock], &unsafe_equals()), [0, 0]);

    ana.decide(&template, "promote", None).assert_says("It speaks in acme/stock");
    assert_eq!(comments_in(&world, [&shop, &stock], &unsafe_equals()), [0, 1]);
}

#[test]
fn what_shadow_mode_held_back_is_counted_apart_from_what_was_posted() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    world.only_comment(&world.open_pull(&shop, &unsafe_equals()));
    configure(&world, &shop, "shadow: true");
    let unseen = world.open_pull(&shop, &unsafe_equals());
    world.assert_silent(&unseen);
    world.force_push(&unseen, &[NULL_UNSAFE_EQUALS.avoided_in("RefundDesk", "clerk")]);
    world.assert_silent(&unseen);
    let ana = world.sign_in("ana");

    ana.get("/i/1")
        .assert_says("Templates at work0 of")
        .assert_says("Recorded in shadow mode1 1 fixed anyway Suggestions in 12 weeks1 Applied0 0%");
    ana.get(&ana.find("equals"))
        .assert_says("1 suggestion 1 recorded in shadow mode, 1 fixed anyway")
        .assert_says("shadow mode With shadow: true");
}

#[test]
fn the_audit_log_lists_what_votes_decided_and_outlives_a_repository() {
    let (world, _, stock) = shop_and_stock();
    world.react(&world.only_comment(&world.open_pull(&stock, &unsafe_equals())), Thumb::Down, &MAINTAINERS);
    world.server.count_votes();
    let ana = world.sign_in("ana");
    let entry = "Votes retired Call equals() on the constant 3 of 3 votes against, from 3 people";
    ana.get("/i/1/audit").assert_says(&format!("{entry} In acme/stock"));
    let (there, reason) = (stock.id.to_string(), "needed for the merger");
    ana.post(
        &format!("{}/state", ana.find("equals")),
        &[("action", "restore"), ("where", &there), ("reason", reason)],
    );
    ana.get("/i/1/audit").assert_says(reason);

    world.change_repo(&stock, "deleted", |stock| stock.installation = 0);
    world.server.finish("mine");

    let log = world.sign_in("ana").get("/i/1/audit");
    log.assert_says(&format!("{entry} In a repository that has been removed")).assert_says("ana restored");
    assert!(!log.body.contains(reason), "{}", log.text());
}

#[test]
fn a_mistake_in_the_organizations_settings_is_named_on_the_overview() {
    let world = world();
    let [home, shop] = [".github", "shop"].map(|name| world.create_repo(ACME, name, Visibility::Private));
    config::write(&home, "shadow: true\nsecret_name: 3\n");
    NULL_UNSAFE_EQUALS.teach(&shop);
    world.invite("erin", &shop, false);
    world.install(ACME);
    world.server.finish("mine");

    let [ours, hers] = ["ana", "erin"].map(|login| world.sign_in(login).get("/i/1"));

    for page in [&ours, &hers] {
        page.assert_says("of the organization has a mistake on line 2")
            .assert_says("Nothing is mined or reviewed");
    }
    assert!(ours.body.contains("secret_name") && !hers.body.contains("secret_name"));
}

#[test]
fn a_templates_page_says_that_mining_is_under_way() {
    let world = world();
    let shop = world.create_repo(ACME, "shop", Visibility::Private);
    NULL_UNSAFE_EQUALS.teach(&shop);
    world.inject("info/refs", Fault::Stall);
    world.install(ACME);
    let ana = world.sign_in("ana");

    assert_eq!(ana.get("/i/1/templates/self-assignment").assert_says("Mining is under way").status, 503);

    world.github.state().faults.clear();
    world.server.finish("mine");
    assert_eq!(
        ["self-assignment", "nothing"].map(|id| ana.get(&format!("/i/1/templates/{id}")).status),
        [200, 404]
    );
}

#[test]
fn search_finds_what_a_page_says_and_the_way_back_keeps_the_filters() {
    let named = Mistake::new(
        "byte[] encode(String $1) throws Exception",
        "return $1.getBytes(\"UTF-8\");",
        "return $1.getBytes(java.nio.charset.StandardCharsets.UTF_8);",
        "Speed up",
    );
    let (world, _) = shop_that_fixed(&[&DEFAULT_CHARSET, &UNCHECKED_LISTING, &named]);
    let ana = world.sign_in("ana");
    let found = |query: &str| ana.get(&format!("/i/1/templates?{query}")).links("/templates/");

    ana.get("/i/1/templates?type=mined&q=getBytes()").assert_says(r#"getBytes("UTF-8")"#);
    assert_eq!(
        ["org.storage.Folder", "%60fileNames()%60"].map(|q| found(&format!("type=mined&q={q}")).len()),
        [1, 1]
    );
    assert!(found("q=leak").iter().any(|link| link.contains("unclosed-resource")));

    let list = "/i/1/templates?repository=&q=limit&type=built-in&sort=title&list_page=1";
    let page = ana.get(&found("q=limit&type=built-in&sort=title&page=1")[0]);
    assert_eq!(page.links(list), [list]);
    assert_eq!(page.field("sort").as_deref(), Some("title"));
}

#[test]
fn rows_with_the_same_title_show_what_tells_them_apart() {
    let builders = [("", "Plain"), ("16", "Sized")].map(|(size, prefix)| {
        let body = |class| {
            format!("{class} text = new {class}({size});\n        return text.append($1).toString();").leak()
        };
        (
            Mistake::new("String copy(String $1)", body("StringBuffer"), body("StringBuilder"), "Speed up"),
            prefix,
        )
    });
    let (world, ..) = two_repositories(Visibility::Private, |shop| {
        for ((mistake, prefix), person) in
            builders.iter().flat_map(|each| MAINTAINERS.map(|person| (each, person)))
        {
            commit(shop, "dara", "Add a copy", mistake.made_in(&format!("{prefix}Of{person}"), "name"));
            commit(shop, person, mistake.subject, mistake.avoided_in(&format!("{prefix}Of{person}"), "name"));
        }
    });

    let list = world.sign_in("ana").get("/i/1/templates?type=mined&q=StringBuffer");

    assert_eq!(
        list.text().matches("Use new StringBuilder() instead of new StringBuffer()").count(),
        2,
        "{}",
        list.text()
    );
    list.assert_says("· StringBuffer $1 = new StringBuffer();");
    for link in list.links("/templates/") {
        list.assert_says(&format!("{} ·", &link["/i/1/templates/".len()..link.find('?').unwrap()]));
    }
}
