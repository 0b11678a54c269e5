//! A review reads the classes of the installation's other repositories, as far as its readers may.

use std::fs;

use crate::desk::Desk;
use crate::harness::git::File;
use crate::harness::sample::{self, setter};
use crate::harness::world::Visibility::{self, Private, Public};
use crate::harness::world::{ACME, Repo, World};
use crate::scenario::{GLOBEX, world};

const DESK: &str = "src/main/java/com/acme/desk/Desk.java";

/// Its search ends on line 8 with `last`.
fn client(last: &str) -> [File; 1] {
    let text = format!(
        "package com.acme.people;
public class Client {{
    public Person find(String id) {{ return bluebirdLookup(id); }}
    private Person bluebirdLookup(String id) {{
        for (Person each : Person.ALL) {{
            if (each.name().equals(id)) return each;
        }}
        {last}
    }}
}}
"
    );
    [("src/main/java/com/acme/people/Client.java".to_owned(), text)]
}

fn desk(body: &str) -> [File; 1] {
    let class =
        format!("class Desk {{\n    String greet(Client client, String id) {{\n        {body}\n    }}\n}}\n");
    [(DESK.to_owned(), format!("package com.acme.desk;\nimport com.acme.people.Client;\n{class}"))]
}

fn careless() -> [File; 1] {
    desk("return client.find(id).name();")
}

/// A library whose `find` can return null, and a repository that may use it.
fn library_and_user(library: Visibility, user: Visibility) -> (World, Repo, Repo) {
    let world = world();
    let (vault, shop) = (world.create_repo(ACME, "vault", library), world.create_repo(ACME, "shop", user));
    vault.git.commit("main", None, "ana", "Begin", &client("return null;"));
    sample::begin(&shop);
    world.install(ACME);
    world.server.finish("mine");
    (world, vault, shop)
}

#[test]
fn a_public_sibling_is_quoted_as_its_default_branch_now_is() {
    let (world, vault, shop) = library_and_user(Public, Public);
    let pull = world.open_pull(&shop, &careless());
    let comment = world.only_comment(&pull);
    comment.assert_says("`bluebirdLookup`, which returns null at `Client.java:8`");

    world.force_push(&pull, &desk("return String.valueOf(client.find(id));"));
    world.assert_silent(&pull);
    assert!(world.github.state().comment(comment.id).body.starts_with("✅ Fixed"));

    world.push_to_main(&vault, "ana", "Throw instead", &client("throw new IllegalStateException(id);"));
    world.server.finish("mine");
    world.assert_silent(&world.open_pull(&shop, &careless()));
}

#[test]
fn a_public_repository_sees_no_private_sibling_and_no_other_installation() {
    let (world, _, shop) = library_and_user(Private, Public);
    world.create_repo(GLOBEX, "people", Public).git.commit(
        "main",
        None,
        "bo",
        "Begin",
        &client("return null;"),
    );
    world.install(GLOBEX);
    world.server.finish("mine");

    world.assert_silent(&world.open_pull(&shop, &careless()));
}

#[test]
fn a_sibling_made_private_is_out_of_sight_even_without_a_webhook() {
    let (world, vault, shop) = library_and_user(Public, Public);
    world.only_comment(&world.open_pull(&shop, &careless()));

    world.github.state().repository(vault.id).private = true;

    world.assert_silent(&world.open_pull(&shop, &careless()));
}

#[test]
fn a_private_sibling_is_not_quoted_and_its_comment_goes_when_the_repository_is_made_public() {
    let (world, _, shop) = library_and_user(Private, Private);

    let comment = world.only_comment(&world.open_pull(&shop, &careless()));

    comment.assert_says("`find` can return null");
    for secret in ["vault", "bluebird", "Client.java"] {
        assert!(!comment.body.contains(secret), "{}", comment.body);
    }
    world.github.state().repository(shop.id).private = false;
    world.assert_silent(&world.open_pull(&shop, &careless()));
    world.server.wait_until("it is withdrawn", || world.github.state().comment(comment.id).deleted);
}

#[test]
fn the_text_of_a_review_which_cannot_be_deleted_says_nothing_of_a_private_sibling() {
    let (world, _, shop) = library_and_user(Private, Private);
    world.github.state().oversized.insert(DESK.to_owned());

    let comment =
        world.only_comment(&world.open_pull(&shop, &[careless(), [setter("Basket", "limit")]].concat()));

    let summary = &comment.summary;
    assert!(
        summary.contains("template `null-result` applies here") && !summary.contains("`find`"),
        "{summary}"
    );
}

#[test]
fn a_sibling_that_keeps_its_lessons_keeps_its_classes_from_the_moment_that_it_is_fetched() {
    let (world, vault, shop) = library_and_user(Private, Private);
    crate::config::write(&vault, "share_lessons: false");
    // This fetches its default branch, and mines nothing.
    world.only_comment(&world.open_pull(&vault, &[setter("Basket", "limit")]));

    world.assert_silent(&world.open_pull(&shop, &careless()));
}

#[test]
fn a_finding_that_vanishes_with_a_sibling_is_not_called_fixed() {
    let stops_sharing = [(".github/precfix.yml".to_owned(), "share_lessons: false".to_owned())];
    for change in [stops_sharing, client("throw new IllegalStateException(id);")] {
        let (world, vault, shop) = library_and_user(Private, Private);
        let pull = world.open_pull(&shop, &careless());
        let comment = world.only_comment(&pull);
        world.push_to_main(&vault, "ana", "Change the library", &change);
        world.server.finish("mine");

        world.announce(&pull, "synchronize");
        world.assert_silent(&pull);
        world.force_push(&pull, &desk("// Greets.\n        return client.find(id).name();"));
        world.assert_silent(&pull);

        assert_eq!(world.github.state().comment(comment.id).body, comment.body);
    }
}

#[test]
fn a_damaged_sibling_neither_stops_a_review_nor_passes_for_a_fix() {
    let (world, vault, shop) = library_and_user(Public, Public);
    let pull = world.open_pull(&shop, &careless());
    let comment = world.only_comment(&pull);
    world.server.finish("back-test");
    world.damage_mirror(&vault);

    world.force_push(&pull, &[careless(), [setter("Basket", "limit")]].concat());

    assert_eq!(world.only_comment(&pull).template(), "self-assignment");
    assert_eq!(world.github.state().comment(comment.id).body, comment.body);
}

#[test]
fn replay_reads_the_other_repositories_that_share() {
    let desk = Desk::new();
    let commit = |name: &str, date: &str, files: &[File]| {
        for (path, text) in files {
            let path = desk.path(name).join(path);
            fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, text)).unwrap();
        }
        desk.git(name, "add -A");
        let mut git = crate::harness::git::command();
        git.current_dir(desk.path(name)).env("GIT_COMMITTER_DATE", format!("{date}T12:00:00Z"));
        git.args(["-c", "user.name=ana", "-c", "user.email=a@example.com", "commit", "-qm", "Add a file"]);
        crate::harness::git::output(git, b"").unwrap();
    };
    ["vault", "till"].iter().for_each(|name| desk.git("", &format!("init -q -b main {name}")));
    commit("vault", "2024-01-01", &client("return null;"));
    commit("till", "2024-01-01", &[setter("Wallet", "this.limit")]);
    commit("till", "2024-03-01", &careless());
    let replayed = || desk.run("", "replay vault till --since 2024-02-01 --format json").classes();

    assert_eq!(replayed(), ["Desk"]);
    commit("vault", "2024-04-01", &[(".github/precfix.yml".into(), "share_lessons: false".into())]);
    assert_eq!(replayed(), [""; 0]);

    desk.git("", "init -q -b main young");
    commit("young", "2024-03-01", &[setter("Purse", "this.limit")]);
    commit("young", "2024-03-02", &[setter("Basket", "limit")]);
    let replay = desk.run("", "replay till young --since 2024-02-01 --format json");
    assert_eq!(replay.classes(), ["Basket"]);
    assert!(replay.err.contains("no commit before 2024-02-01; nothing is learned from it"), "{}", replay.err);
}
