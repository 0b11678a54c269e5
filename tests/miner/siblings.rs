//! What a review knows of the organization's other repositories.

use std::collections::BTreeSet;

use miner::{Options, Reviewer, Sibling, Snapshot, Suggestion, TemplateSet};

use crate::repo::Repo;

const CLIENT: &str = "src/main/java/com/acme/people/Client.java";
const DESK: &str = "src/main/java/com/acme/shop/Desk.java";
const IMPORT: &str = "import com.acme.people.Client;";
const CARELESS: &str = "return client.find(id).name();";

/// `find` ends on line 7 with `last`.
fn client(last: &str) -> String {
    format!(
        "package com.acme.people;
public class Client {{
    public Person find(String id) {{
        for (Person each : Person.ALL) {{
            if (each.name().equals(id)) return each;
        }}
        {last}
    }}
    public Person load(String id) {{ return bluebirdLookup(id); }}
    private Person bluebirdLookup(String id) {{
        for (Person each : Person.ALL) {{
            if (each.name().equals(id)) return each;
        }}
        return null;
    }}
    public String link(String bluebirdOwner, String bluebirdGuest) {{ return bluebirdOwner + bluebirdGuest; }}
}}"
    )
}

fn library_with(name: &str, path: &str, text: &str) -> Repo {
    let mut repo = Repo::new(name);
    repo.write(path, text);
    repo.commit("ana", "Begin");
    repo
}

fn library(name: &str) -> Repo {
    library_with(name, CLIENT, &client("return null;"))
}

fn write_desk(shop: &Repo, imports: &str, body: &str) {
    let method = format!("String greet(Client client, String id, String owner, String guest) {{\n{body}\n}}");
    shop.write(DESK, format!("package com.acme.shop;\n{imports}\nclass Desk {{\n{method}\n}}\n"));
}

fn beside(siblings: &[&Repo]) -> Reviewer {
    Reviewer::new(TemplateSet::built_in())
        .beside(siblings.iter().filter_map(|each| Sibling::of(&each.source())))
}

fn confined(siblings: &[&Repo], public: &[&str]) -> Reviewer {
    beside(siblings).confined(BTreeSet::from_iter(public.iter().map(|key| (*key).to_owned())))
}

fn said(reviewer: &Reviewer, imports: &str, body: &str) -> Vec<Suggestion> {
    let shop = Repo::new("shop");
    write_desk(&shop, imports, body);
    let review =
        reviewer.check("shop", None, &Snapshot::of_files(shop.path(), &[DESK.to_owned()]), &|_| true);
    assert!(!review.is_incomplete && review.warnings.is_empty(), "{review:?}");
    review.suggestions
}

#[track_caller]
fn only(reviewer: &Reviewer, body: &str) -> Suggestion {
    let [suggestion] = said(reviewer, IMPORT, body).try_into().unwrap();
    suggestion
}

fn finds(reviewer: &Reviewer) -> bool {
    !said(reviewer, IMPORT, CARELESS).is_empty()
}

#[test]
fn a_null_from_an_imported_class_is_found_in_its_repository() {
    let people = library("people");
    let reviewer = beside(&[&people]);

    let found = only(&reviewer, CARELESS);

    assert!(found.template == "null-result" && !found.is_confidential);
    assert!(found.message.starts_with("`find` returns null at `Client.java:7`."), "{}", found.message);
    assert_eq!(said(&reviewer, "import com.acme.people.*;", CARELESS).len(), 1);
    assert!(
        said(&reviewer, IMPORT, "return client.find(id) == null ? id : client.find(id).name();").is_empty()
    );
    assert!(!finds(&beside(&[])));
}

#[test]
fn a_class_that_is_not_imported_is_unknown_even_in_a_package_of_the_same_name() {
    let text = client("return null;").replace("people", "shop");
    let twin = library_with("twin", &CLIENT.replace("people", "shop"), &text);

    assert!(said(&beside(&[&twin]), "", CARELESS).is_empty());
}

#[test]
fn a_class_that_two_siblings_declare_is_unknown() {
    let (people, copy) = (library("people"), library("copy"));

    assert!(!finds(&beside(&[&people, &copy])));
    assert!(finds(&beside(&[&people, &people])));
}

#[test]
fn only_a_shipped_class_of_that_very_package_counts() {
    let (people, text) = (library("people"), client("return null;"));
    for other in [
        library_with("tests", &CLIENT.replace("main", "test"), &text),
        library_with("vendor", &format!("vendor/{CLIENT}"), &text),
        library_with("longer", &CLIENT.replace("com/", "org/com/"), &text.replace("com.", "org.com.")),
    ] {
        assert!(!finds(&beside(&[&other])) && finds(&beside(&[&other, &people])), "{}", other.key());
    }
    assert!(Sibling::of(&people.source().upstream()).is_none());
}

#[test]
fn the_repository_s_own_class_comes_first_and_it_is_not_its_own_sibling() {
    let (people, mut shop) = (library("people"), Repo::new("shop"));
    shop.write(CLIENT, client("throw new IllegalStateException(id);"));
    let base = shop.commit("ana", "Begin");
    write_desk(&shop, IMPORT, CARELESS);
    let head = shop.commit("ana", "Greet");

    assert!(beside(&[&people]).review(&shop.open(), "shop", base, head).unwrap().suggestions.is_empty());
    assert!(!finds(&beside(&[&library("shop")])));
}

#[test]
fn a_public_repository_is_reviewed_as_if_there_were_no_private_one() {
    let (people, vault) = (library("people"), library("vault"));

    assert!(!finds(&confined(&[&vault], &["shop"])));
    // Silence would tell that a private repository has the class too.
    let found = only(&confined(&[&people, &vault], &["shop", "people"]), CARELESS);
    assert!(found.message.contains("Client.java:7") && !found.is_confidential, "{found:?}");
}

#[test]
fn a_private_sibling_gives_away_no_place_and_no_name() {
    let vault = library("vault");
    let (open, private) = (beside(&[&vault]), confined(&[&vault], &[]));

    let found = only(&private, CARELESS);
    let expected =
        "`find` returns null. Here its result is dereferenced. This rests on code in another private";
    assert!(found.message.starts_with(expected) && found.is_confidential, "{found:?}");

    for body in ["return client.load(id).name();", "return client.link(guest, owner);"] {
        assert!(only(&open, body).message.contains("bluebird"));
        let all = format!("{:?}", only(&private, body));
        assert!(all.contains("is_confidential: true"), "{all}");
        assert!(["bluebird", "Client.java", "vault"].iter().all(|secret| !all.contains(secret)), "{all}");
    }
}

#[test]
fn a_finding_that_needs_no_private_sibling_keeps_its_words() {
    let (vault, body) = (library("vault"), format!("id = id;\n{CARELESS}"));

    let found = said(&confined(&[&vault], &[]), IMPORT, &body);

    let [own] = Vec::from_iter(found.iter().filter(|each| !each.is_confidential)).try_into().unwrap();
    assert_eq!((found.len(), &own.message), (2, &only(&beside(&[]), &body).message));
}

#[test]
fn a_sibling_that_cannot_be_read_stops_nothing() {
    let (people, gone) = (library("people"), library("gone"));
    let reviewer = beside(&[&people, &gone]);
    drop(gone);

    assert!(finds(&reviewer));
    assert_eq!(Vec::from_iter(reviewer.unreadable_siblings()), ["gone"]);
}

#[test]
fn a_file_that_cannot_be_read_may_declare_the_class() {
    let (people, torn) = (library("people"), library("torn"));
    let blob = torn.git(&["rev-parse", &format!("HEAD:{CLIENT}")]);
    std::fs::remove_file(torn.path().join(".git/objects").join(&blob[..2]).join(&blob[2..])).unwrap();
    let reviewer = beside(&[&people, &torn]);

    assert!(!finds(&reviewer));
    assert_eq!(Vec::from_iter(reviewer.unreadable_siblings()), ["torn"]);
}

#[test]
fn a_replay_sees_no_sibling_s_future() {
    let mut shop = library_with("shop", "README", "A shop");
    let since = shop.now();
    write_desk(&shop, IMPORT, CARELESS);
    shop.commit("ana", "Greet");
    let replayed = |before: &str, after: &str| {
        let mut people = library_with("people", CLIENT, before);
        people.write(CLIENT, after);
        people.commit("ana", "Change the client");
        let reviewer = beside(&[&people, &shop]);
        miner::replay(&reviewer, &shop.source(), since, &Options::default(), &|_| {})
            .unwrap()
            .suggestions
            .len()
    };
    let (null, throws) = (client("return null;"), client("throw new IllegalStateException(id);"));

    assert_eq!((replayed(&null, &throws), replayed(&throws, &null)), (1, 0));
}
