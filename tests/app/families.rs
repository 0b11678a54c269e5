//! Votes, commands and pages that act on a whole family of templates, as the next pull request shows.

use crate::harness::git::File;
use crate::harness::github::Comment;
use crate::harness::github::Thumb::{Down, Up};
use crate::harness::sample::{Mistake, setter};
use crate::harness::world::{ACME, MAINTAINERS, Repo, Visibility, World};
use crate::scenario::world;

const FAMILY: &str = "/i/1/templates?family=wrong-name";

/// Mistakes that four detectors of the family `wrong-name` find. The first is `self-assignment`.
fn wrong_names() -> [File; 4] {
    let made = |class, signature, body| Mistake::new(signature, body, "", "").made_in(class, "mine");
    [
        setter("Basket", "limit"),
        made("Sizes", "boolean same(String $1, String theirs)", "return $1.length() == $1.length();"),
        made(
            "Rates",
            "int rate(String $1)",
            "if ($1.equals(\"home\")) {\n return 1;\n } else if ($1.equals(\"home\")) {\n return 5;\n }\n return 9;",
        ),
        made(
            "Orders",
            "void clear(java.util.List<String> newOrders, java.util.List<String> oldOrders)",
            "if (newOrders != null) {\n oldOrders.clear();\n }",
        ),
    ]
}

fn young_repositories<const N: usize>(names: [&str; N]) -> (World, [Repo; N]) {
    let world = world();
    let repos = names.map(|name| world.create_repo(ACME, name, Visibility::Private));
    for repo in &repos {
        repo.git.commit("main", None, "dara", &repo.full_name, &[setter("Wallet", "this.limit")]);
    }
    world.install(ACME);
    world.server.finish("mine");
    (world, repos)
}

fn comments(world: &World, repo: &Repo, files: &[File]) -> Vec<Comment> {
    world.new_comments(&world.open_pull(repo, files))
}

#[test]
fn rejections_across_a_family_put_it_on_probation_and_then_retire_it_but_for_a_liked_member() {
    let (world, [shop, stock]) = young_repositories(["shop", "stock"]);
    let [unseen, others @ ..] = wrong_names();
    let twice = "$1.put(\"home\", 1);\n $1.put(\"home\", 5);";
    let liked =
        [Mistake::new("void fill(java.util.Map<String, Integer> $1)", twice, "", "").made_in("Fees", "fees")];
    world.react(&world.only_comment(&world.open_pull(&shop, &liked)), Up, &["chen"]);
    let rejected: [Comment; 3] = comments(&world, &shop, &others).try_into().unwrap();
    let (ana, unseen) = (world.sign_in("ana"), [unseen]);

    rejected[..2].iter().for_each(|comment| world.react(comment, Down, &MAINTAINERS[..2]));
    world.server.count_votes();
    ana.get("/i/1/templates/self-assignment").assert_says("probation in acme/shop");
    assert_eq!(comments(&world, &shop, &unseen).len(), 1);

    world.react(&rejected[2], Down, &MAINTAINERS[..2]);
    world.server.count_votes();
    ana.get(&format!("/i/1/templates/self-assignment?repository={}", shop.id)).assert_says(
        "The family wrong-name is retired: 6 of 7 votes against, on 3 of its templates, from 2 people",
    );
    ana.get("/i/1/audit").assert_says("Votes retired the family wrong-name");
    assert_eq!([&unseen, &liked].map(|files| comments(&world, &shop, files).len()), [0, 1]);
    assert_eq!(comments(&world, &stock, &unseen).len(), 1);

    ana.post("/i/1/families/wrong-name/state", &[("action", "restore"), ("where", &shop.id.to_string())])
        .assert_says("Restored");
    world.server.count_votes();
    assert_eq!(comments(&world, &shop, &unseen).len(), 1);
}

#[test]
fn a_family_that_is_retired_on_the_dashboard_is_silent_but_for_a_member_that_is_restored() {
    let (world, [shop]) = young_repositories(["shop"]);
    let ana = world.sign_in("ana");
    ana.get(FAMILY).assert_says("The family wrong-name active");

    ana.post("/i/1/families/wrong-name/state", &[("action", "retire"), ("reason", "we use a linter")])
        .assert_says("Retired. None of its templates speaks there.");
    assert_eq!(comments(&world, &shop, &wrong_names()).len(), 0);
    let empty_handed = Mistake::new("void f(String $1)", "new IllegalStateException($1);", "", "");
    assert_eq!(comments(&world, &shop, &[empty_handed.made_in("Other", "text")]).len(), 1);

    ana.get("/i/1/templates/self-assignment")
        .assert_says("wrong-name is retired: ana retired it: we use a linter");
    ana.post("/i/1/templates/self-assignment/state", &[("action", "restore")])
        .assert_says("It speaks in acme/shop");
    assert_eq!(world.only_comment(&world.open_pull(&shop, &wrong_names())).template(), "self-assignment");

    assert_eq!(ana.post("/i/1/families/wrong-name/state", &[("action", "promote")]).status, 400);
    assert_eq!(ana.post("/i/1/families/nothing/state", &[("action", "retire")]).status, 404);
    world.invite("erin", &shop, false);
    assert_eq!(
        world.sign_in("erin").post("/i/1/families/wrong-name/state", &[("action", "restore")]).status,
        403
    );
}

#[test]
fn a_maintainer_retires_and_restores_a_family_in_reply_to_a_comment() {
    let (world, [shop]) = young_repositories(["shop"]);
    let [first, others @ ..] = wrong_names();
    let pull = world.open_pull(&shop, &[first]);
    let comment = world.only_comment(&pull);
    comment.assert_says("Votes from people with write access count");
    comment.assert_says("To silence one line, end it with `// precfix:ignore`.");
    let answer = |command: &str| {
        world.say(&pull, Some(&comment), "ana", command);
        world.only_comment(&pull)
    };

    answer("/precfix retire family").assert_says("will not suggest anything of the family `wrong-name`");
    answer("/precfix explain").assert_says("**retired**: the family `wrong-name` is retired: ana said so");
    assert_eq!(comments(&world, &shop, &others).len(), 0);

    answer("/precfix restore family").assert_says("Restored the family `wrong-name`: Precfix will suggest");
    assert_eq!(comments(&world, &shop, &others).len(), 3);

    crate::config::write(&shop, "disabled_families: [wrong-name]");
    assert_eq!(comments(&world, &shop, &others).len(), 0);
    answer("/precfix restore").assert_says("still will not suggest this here: `disabled_families` lists");
}

#[test]
fn an_operator_retires_a_family_and_the_list_shows_it() {
    let (world, [shop, stock]) = young_repositories(["shop", "stock"]);
    let listed = |filters: &str| {
        let command = format!("templates list --installation --format json {filters}");
        world.run(&Vec::from_iter(command.split(' '))).1
    };

    let (status, said) = world.run(&["templates", "retire", "wrong-name", "--repo", "acme/shop"]);

    assert!(status == 0 && said.contains("The family wrong-name now has 0 of its"), "{said}");
    assert_eq!([&shop, &stock].map(|repo| comments(&world, repo, &wrong_names()).len()), [0, 4]);
    assert!(listed("--repo acme/shop --state retired").contains(r#""id":"self-assignment""#));
    assert_eq!(listed("--repo acme/stock --state retired"), "");
    assert!(listed("--family wrong-name").contains(r#""other_states":{"acme/shop":"retired"}"#));

    assert_eq!(world.run(&["templates", "restore", "--family", "wrong-name"]).0, 0);
    assert_eq!(comments(&world, &shop, &wrong_names()).len(), 4);
}
