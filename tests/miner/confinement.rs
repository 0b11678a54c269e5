//! A template reaches only those readers who could know its names and literals.

use std::collections::BTreeSet;

use miner::{Options, Reviewer, TemplateSet};

use crate::repo::{Repo, mine};
use crate::shop::{SITE, class, template_file};

const WITH_SECRET: &str = "defect = '$1.trim()'\npatch = '$1.concat(\"tenant-7\")'";

fn reviewer(rule: &str) -> Reviewer {
    Reviewer::new(TemplateSet::parse(&template_file(rule)).unwrap())
}

/// The ids that speak on a pull request in `other`, which adds a class with these imports and this code.
fn said(reviewer: &Reviewer, elsewhere: &str, imports: &str, body: &str) -> Vec<String> {
    let mut repo = Repo::new("other");
    repo.write("src/main/java/acme/Own.java", format!("package acme;\n{elsewhere}"));
    let base = repo.commit("ana", "Begin");
    repo.write(SITE, class("Site", body).replace("import java.io.*;", imports));
    let head = repo.commit("bo", "Add");
    let review = reviewer.review(&repo.open(), "other", base, head).unwrap();
    review.suggestions.into_iter().map(|each| each.template).collect()
}

/// Whether a rule from elsewhere speaks, where it would if it were not confined.
#[track_caller]
fn travels(rule: &str, elsewhere: &str, imports: &str, body: &str) -> bool {
    let free = reviewer(rule);
    assert_eq!(said(&free, elsewhere, imports, body).len(), 1, "{rule}");
    !said(&free.confined(BTreeSet::new()), elsewhere, imports, body).is_empty()
}

#[test]
fn a_literal_stays_with_those_who_can_read_its_fixes() {
    let mut vault = Repo::new("vault");
    vault.fix(
        "Part",
        &[("text = System.getProperty(other);", "text = System.getProperty(other, \"tenant-7\");"); 6],
    );
    let (mut other, free) =
        (Repo::new("other"), Reviewer::new(mine(&[&vault], &Options::default()).templates));
    let base = other.commit("ana", "Begin");
    let since = other.now();
    other.write_class("Site", "text = System.getProperty(other);");
    let (head, git) = (other.commit("bo", "Add"), other.open());

    for (key, public, is_shown) in
        [("other", "none", false), ("other", "vault", true), ("vault", "none", true)]
    {
        let confined = free.confined(BTreeSet::from([public.to_owned()]));
        assert_eq!(confined.review(&git, key, base, head).unwrap().suggestions.len(), usize::from(is_shown));
        assert_eq!(confined.may_show(&git, key, head, &free.templates().templates()[0]), is_shown);
    }
    let replayed = |reviewer: &Reviewer| {
        miner::replay(reviewer, &other.source(), since, &Options::default(), &|_| {})
            .unwrap()
            .suggestions
            .len()
    };
    assert_eq!((replayed(&free), replayed(&free.confined(BTreeSet::new()))), (1, 0));
}

#[test]
fn a_literal_is_known_from_whole_tokens_of_the_own_code() {
    let travels =
        |own: &str| travels(WITH_SECRET, &format!("class Own {{ {own} }}"), "", "text = other.trim();");
    assert!(travels("String a = \"tenant-7\";"));
    assert!(!travels("String a = \"tenant-77\";"));
    assert!(!travels(""));
}

#[test]
fn lessons_about_the_jdk_travel() {
    for rule in [
        "defect = '$1.getBytes()'\npatch = '$1.getBytes(StandardCharsets.UTF_8)'\nimports = ['java.nio.charset.StandardCharsets']",
        "defect = '$1.getBytes()'\npatch = '$1.getBytes(\"UTF-8\")'",
    ] {
        assert!(travels(rule, "", "", "byte[] bytes = text.getBytes();"));
    }
}

#[test]
fn a_librarys_methods_travel_to_its_first_user_and_its_constants_do_not() {
    let rule = |patch: &str| {
        format!(
            "defect = 'Kit.fetchOld($1)'\npatch = '{patch}'\nuses = ['org.kit.Kit']\nimports = ['org.kit.Kit']"
        )
    };
    let (import, body) = ("import org.kit.Kit;", "Kit.fetchOld(text);");
    assert!(travels(&rule("Kit.fetcher().fetchNew($1)"), "", import, body));
    assert!(!travels(&rule("Kit.fetchOld($1, Kit.TENANT_SALT)"), "", import, body));
    assert!(!travels(&rule("Kit.fetchOld($1, 8443)"), "", import, body));

    let on_hole = "defect = '$1.fetchOld()'\npatch = '$1.fetchNew()'\nholes.'$1'.types = ['org.kit.Kit']";
    assert!(travels(on_hole, "", import, "Kit kit = null;\nkit.fetchOld();"));
}

#[test]
fn a_class_is_known_by_its_package_too() {
    let reviewer = reviewer("defect = '$1.trim()'\npatch = 'Kit.tidyUp($1)'\nimports = ['org.kit.Kit']")
        .confined(BTreeSet::new());
    for (own, is_known) in [
        ("import org.kit.Kit; class Own {}", true),
        ("import org.kit.*; class Own { Kit kit; }", true),
        ("import org.kit.*; class Own {}", false),
        ("import org.rival.Kit; class Own { Kit kit; }", false),
    ] {
        let mut repo = Repo::new("other");
        repo.write("Own.java", own);
        let head = repo.commit("ana", "Begin");
        assert_eq!(
            reviewer.may_show(&repo.open(), "other", head, &reviewer.templates().templates()[0]),
            is_known,
            "{own}"
        );
    }
}

#[test]
fn a_taught_template_is_exempt() {
    assert!(travels(
        &format!("{WITH_SECRET}\n[templates.evidence]\ntaught = true"),
        "",
        "",
        "text = other.trim();"
    ));
}

#[test]
fn a_hidden_template_leaves_its_line_to_the_next() {
    let second = template_file("defect = '$1.trim()'\npatch = '$1.strip()'").replace("by-hand", "second");
    let free =
        reviewer(&format!("{WITH_SECRET}\n{}", second.replace("version = 1", "").replace("1.0", "0.5")));
    assert_eq!(said(&free, "", "", "text = other.trim();"), ["by-hand"]);
    assert_eq!(said(&free.confined(BTreeSet::new()), "", "", "text = other.trim();"), ["second"]);
}
