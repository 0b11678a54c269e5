//! Templates that a person teaches, and fixes that people vote out.

use miner::teach::{self, Draft};
use miner::{Options, Snapshot, State, TemplateSet};

use crate::repo::{Repo, mine};
use crate::shop::{Shop, path_of};

fn shop_taught(draft: &Draft) -> Shop {
    assert_eq!(draft.test(&Snapshot::empty()).unwrap(), [""; 0], "{}", draft.to_toml());
    assert_eq!(draft.examples.len(), 1, "{}", draft.to_toml());
    let template = Draft::parse(&draft.to_toml()).unwrap().template().unwrap();
    Shop::with_templates(&TemplateSet::of_one(template))
}

#[track_caller]
fn taught(before: &str, after: &str) -> Shop {
    shop_taught(&teach::from_code(before, after, &[]).unwrap()[0])
}

#[track_caller]
fn assert_refused(before: &str, after: &str, reason: &str) {
    let error = teach::from_code(before, after, &[])
        .and_then(|drafts| drafts[0].template())
        .err()
        .expect("a refusal");
    assert!(error.to_string().contains(reason), "{before}: {error}");
}

#[test]
fn an_expression_teaches_with_the_imports_that_it_needs() {
    let shop = taught("new Vector<String>(size)", "new ArrayList<String>(size)");
    shop.check_fix("List<File> all = new Vector<>(4);", "List<File> all = new ArrayList<>(4);");
    shop.check_silent("Vector<File> all = new Vector<>(4);");

    let draft = &teach::from_code("s.toUpperCase()", "s.toUpperCase(Locale.ROOT)", &[]).unwrap()[0];
    assert_eq!(draft.rule.imports, ["java.util.Locale"]);
    shop_taught(draft).check_fix("other = text.toUpperCase();", "other = text.toUpperCase(Locale.ROOT);");
}

#[test]
fn a_declared_variable_gives_its_hole_a_type() {
    let shop = taught(
        "int f(StringBuilder b) { return b.toString().length(); }",
        "int f(StringBuilder b) { return b.length(); }",
    );

    shop.check_fix("int n = sb.toString().length();", "int n = sb.length();");
    shop.check_silent("int n = dir.toString().length();");
}

#[test]
fn an_added_check_teaches_advice_about_the_call() {
    let shop = taught(
        "File d = new File(name);\nString[] all = d.list();\nreturn all.length;",
        "File d = new File(name);\nString[] all = d.list();\nif (all == null) return 0;\nreturn all.length;",
    );

    assert!(shop.advice("int n = dir.list().length;").title.contains("can return null"));
}

#[test]
fn an_added_statement_teaches_with_its_neighbour() {
    let shop = taught("writer.close();", "writer.flush();\nwriter.close();");

    shop.check_fix("Writer w = null;\nw.close();", "Writer w = null;\nw.flush();\nw.close();");
}

#[test]
fn holes_can_be_written_out() {
    let draft = &teach::from_code("Arrays.asList($1)", "Collections.singletonList($1)", &[]).unwrap()[0];

    assert_eq!(
        (&*draft.rule.uses[0], &*draft.rule.imports[0]),
        ("java.util.Arrays", "java.util.Collections")
    );
}

#[test]
fn an_invalid_template_is_refused_with_its_reason() {
    assert_refused("$1.flush()", "$2.close()", "$2, which the defect does not bind");
    assert_refused("$1.merge($2)", "$2.merge($1)", "matches its own patch");
    assert_refused("Math.max($1, $2)", "Math.max($1, 0)", "matches its own patch");
    assert_refused("$1 + $2", "$1 - $2", "nearly everything");
    assert_refused("a.get(b)", "a.find(b)", "nearly everything");
    assert_refused("a.flush()", "Streams.drain(a)", "`Streams` is a class that Precfix cannot find");
    assert_refused("a.flush()", "a.flush(limit)", "other classes would not have");
    assert_refused("a.flush(", "a.flush()", "the code before is not");
    assert_refused("a.flush()", "a . flush( ) // now", "no expression or statement");
    assert_refused("a.login()", "a.login(\"ghp_madeupforthistest\")", "credential");
}

#[test]
fn a_defect_that_most_files_have_is_refused() {
    let mut repo = Repo::new("shop");
    (0..30).for_each(|number| repo.write_class(&format!("Part{number}"), "other = text.trim();"));
    repo.commit("ana", "Add the shop");
    let sources = [repo.source().snapshot().unwrap()];
    let breadth =
        |before, after| teach::from_code(before, after, &sources).unwrap()[0].check_breadth(&sources);

    assert!(breadth("s.trim()", "s.strip()").unwrap_err().to_string().contains("30 of 30"));
    assert!(breadth("s.intern()", "s.strip()").is_ok());
}

#[test]
fn failing_examples_say_how() {
    let draft = Draft::parse(
        "version = 1
        rule = { defect = '$1.trim()', patch = '$1.strip()' }
        examples = [
            { before = 'a.trim()', after = 'a.strip()' },
            { before = 'a.trim()', after = 'a.stripLeading()' },
            { before = 'a.trim()' },
            { before = 'a.cut()', after = 'a.strip()' },
            { before = 'a.cut()' },
        ]",
    );

    let failures = draft.unwrap().test(&Snapshot::empty()).unwrap();

    let expected = ["2: it suggests", "3: it should say nothing", "4: it says nothing"];
    assert!(
        failures.len() == 3 && failures.iter().zip(expected).all(|(said, part)| said.contains(part)),
        "{failures:?}"
    );
}

#[test]
fn a_commit_offers_its_most_repeated_edit_first_and_a_suggestion_its_own() {
    let mut repo = Repo::new("shop");
    repo.write_class("A", "names.add(text.intern());\nother = text.trim();");
    repo.write_class("B", "text = other.trim();");
    let before = repo.commit("ana", "Add the shop");
    repo.write_class("A", "names.add(text.indent(2));\nother = text.strip();");
    repo.write_class("B", "text = other.strip();");
    let commit = repo.commit("bo", "Tidy");

    let drafts = teach::from_commit(&repo.open(), commit).unwrap();
    assert_eq!(Vec::from_iter(drafts.iter().map(|draft| &draft.rule.patch)), ["$1.strip()", "$1.indent(2)"]);
    shop_taught(&drafts[0]).check_fix("other = other.trim();", "other = other.strip();");

    let suggested = "text = URLEncoder.encode(other.trim(), StandardCharsets.UTF_8);";
    let drafts = teach::from_edit(&repo.open(), before, &path_of("B"), 16..=16, suggested).unwrap();
    assert_eq!(drafts[0].rule.imports, ["java.net.URLEncoder", "java.nio.charset.StandardCharsets"]);
}

#[test]
fn a_fix_that_is_voted_out_leaves_the_support_and_the_template_is_vetted_again() {
    let mut repo = Repo::new("shop");
    repo.fix_thrice("other = text.trim();", "other = text.strip();");
    let whole = repo.mine().templates.templates()[0].clone();
    let without = |count: usize| {
        let mut options = Options::default();
        let fixes = whole.evidence().fixes.iter().take(count);
        options.voted_out = fixes.map(|fix| (whole.lineage(), fix.commit.clone())).collect();
        let template = mine(&[&repo], &options).templates.get(whole.id()).unwrap().clone();
        assert_eq!(template.lineage(), whole.lineage());
        (template.state(), template.evidence().fixes.len(), template.evidence().voted_out.len())
    };

    assert_eq!(
        [0, 1, 2, 3].map(without),
        [(State::Active, 3, 0), (State::Active, 2, 1), (State::Shadow, 1, 2), (State::Shadow, 0, 3)]
    );

    let files = whole.fixed_in(&repo.open(), whole.evidence().fixes[0].commit.parse().unwrap(), 5).unwrap();
    assert_eq!((files.len(), &files[0].path, &files[0].lines[..]), (1, &path_of("Part2"), &[16][..]));
}

#[test]
fn a_reader_of_one_repository_gets_no_name_from_another() {
    let (mut shop, mut vault) = (Repo::new("shop"), Repo::new("vault"));
    shop.fix("Part", &[("other = text.trim();", "other = text.strip();"); 2]);
    vault.fix("Safe", &[("text = other.trim();", "text = other.strip();"); 2]);
    vault.fix("Door", &[("names.add(text.intern());", "names.add(text.indent(7));"); 3]);
    let all = mine(&[&shop, &vault], &Options::default()).templates;
    assert!(["vault", "indent"].iter().all(|name| all.to_toml().contains(name)));

    let seen = all.seen_by(&|key| key == "shop");

    assert_eq!((seen.templates().len(), seen.templates()[0].evidence().fixes.len()), (1, 2));
    assert!(["vault", "indent"].iter().all(|name| !seen.to_toml().contains(name)));
}
