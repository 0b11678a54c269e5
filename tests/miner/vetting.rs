//! Which templates speak, and where.

use miner::{Options, PatchType, ScopeLevel, State, Template};

use crate::repo::{Repo, mine};
use crate::shop::{SITE, Shop, class, path_of};

const MIGRATION: (&str, &str) =
    ("List<File> all = new LinkedList<>();", "List<File> all = new ArrayList<>();");

impl Repo {
    fn leave_alone(&mut self, body: &str, times: usize) {
        (0..times).for_each(|number| self.write_class(&format!("Rest{number}"), body));
        self.commit("dara", "Add the rest");
    }

    /// Like `fix_thrice`, but not as bug fixes.
    fn polish_thrice(&mut self, (before, after): (&str, &str)) {
        let classes = ["One", "Two", "Three"].map(|name| format!("{}{name}", self.key()));
        classes.iter().for_each(|name| self.write_class(name, before));
        self.commit("ana", "Add the shop");
        for (name, person) in classes.iter().zip(["ana", "bo", "chen"]) {
            self.write_class(name, after);
            self.commit(person, "Polish");
        }
    }
}

#[track_caller]
fn only(repos: &[&Repo]) -> Template {
    let templates = mine(repos, &Options::default()).templates;
    assert_eq!(templates.templates().len(), 1, "{}", templates.to_toml());
    templates.templates()[0].clone()
}

#[track_caller]
fn assert_shadow(template: &Template, reason: &str) {
    assert!(
        template.state() == State::Shadow && template.reason().contains(reason),
        "{}: {}",
        template.state(),
        template.reason()
    );
}

#[test]
fn an_edit_that_is_mostly_left_alone_was_a_local_decision() {
    let mut repo = Repo::new("shop");
    repo.fix_thrice("text.indexOf(other);", "text.lastIndexOf(other);");
    assert_eq!(only(&[&repo]).state(), State::Active);

    repo.leave_alone("text.indexOf(other);", 20);
    let template = only(&[&repo]);
    assert_shadow(&template, "fixed in 3 places and left alone in 20");
    assert_eq!(template.evidence().written_again, 0, "all in the week of the fixes");
    Shop::mined(repo).check_silent("other.indexOf(text);");
}

#[test]
fn a_helper_that_tests_for_emptiness_must_be_enforced() {
    let steps = ("boolean none = names == null || names.isEmpty();", "boolean none = Lists.isEmpty(names);");
    let mut repo = Repo::new("shop");
    repo.write(
        &path_of("Lists"),
        "package shop; class Lists { static boolean isEmpty(Object all) { return true; } }",
    );
    repo.polish_thrice(steps);
    assert_eq!(only(&[&repo]).state(), State::Active);

    repo.leave_alone(steps.0, 3);
    assert_shadow(&only(&[&repo]), "does not enforce it");
}

#[test]
fn writing_the_old_form_again_counts_against_a_helper() {
    let steps = ("String key = text.trim().intern();", "String key = Texts.key(text);");
    let mut repo = Repo::new("shop");
    repo.write(&path_of("Texts"), "package shop; class Texts { static String key(String s) { return s; } }");
    repo.leave_alone(steps.0, 3);
    repo.polish_thrice(steps);
    assert_eq!(only(&[&repo]).state(), State::Active);

    repo.wait(30);
    repo.write_class("Again", &format!("{{ {0} }} {{ {0} }}", steps.0));
    repo.commit("bo", "Add more");
    let template = only(&[&repo]);
    assert_shadow(&template, "still in use");
    assert_eq!((template.evidence().left_alone, template.evidence().written_again), (5, 2));
}

#[test]
fn a_swap_between_two_live_apis_must_be_nearly_complete() {
    let mut repo = Repo::new("shop");
    repo.polish_thrice(MIGRATION);
    assert_eq!(only(&[&repo]).state(), State::Active);
    repo.leave_alone(MIGRATION.0, 2);
    assert_shadow(&only(&[&repo]), "still in use");
}

#[test]
fn one_harmless_edit_speaks_only_if_other_code_agrees() {
    let (before, after) = ("text.toUpperCase();", "text.toUpperCase(Locale.ROOT);");
    let mut repo = Repo::new("shop");
    repo.fix("Part", &[(before, after)]);
    assert_shadow(&only(&[&repo]), "too few have followed");
    repo.leave_alone(after, 3);
    assert_eq!(only(&[&repo]).state(), State::Active);

    let mut repo = Repo::new("shop");
    repo.fix("Part", &[("text.indexOf(other);", "text.lastIndexOf(other);")]);
    assert_eq!(repo.mine().summary.templates, 0);
}

#[test]
fn an_edit_that_is_changed_back_stays_in_shadow() {
    let mut repo = Repo::new("shop");
    repo.polish_thrice(MIGRATION);
    repo.fix("Back", &[(MIGRATION.1, MIGRATION.0); 2]);
    let templates = repo.mine().templates;
    assert_eq!(templates.templates().len(), 2);
    templates.templates().iter().for_each(|template| assert_shadow(template, "changed it back"));
}

#[test]
fn a_cosmetic_edit_speaks_only_when_it_kept_fixing_bugs() {
    let edit = ("boolean none = names.size() == 0;", "boolean none = names.isEmpty();");
    let mut polished = Repo::new("shop");
    polished.polish_thrice(edit);
    assert_shadow(&only(&[&polished]), "cosmetic");

    assert_eq!(Shop::learning_thrice(edit.0, edit.1).only_template().state(), State::Active);
}

#[test]
fn half_a_change_is_not_learned() {
    let mut repo = Repo::new("shop");
    let counter = |kind: &str, call: &str| format!("{kind} hits = null;\nsb.append(hits.{call}());");
    repo.fix_thrice(
        &counter("java.util.concurrent.atomic.AtomicLong", "get"),
        &counter("java.util.concurrent.atomic.LongAdder", "sum"),
    );
    assert_eq!(repo.mine().summary.skipped[&miner::SkipReason::HalfAChange], 3);
    assert_eq!(repo.mine().summary.templates, 0);

    let mut repo = Repo::new("shop");
    repo.polish_thrice((
        "names.add(text.trim());\nsb.reverse();",
        "names.add(text.strip());\nsb.reverse();\nmap.clear();",
    ));
    assert_shadow(&only(&[&repo]), "half a change");
}

#[test]
fn a_patch_that_needs_its_own_classs_names_is_not_learned() {
    let mut repo = Repo::new("shop");
    repo.fix_thrice("text.toLowerCase();", "text.toLowerCase(this.locale);");
    assert_eq!(repo.mine().summary.skipped[&miner::SkipReason::LocalNames], 3);
}

#[test]
fn a_jdk_lesson_carries_over_and_an_internal_one_does_not() {
    let helper = "package shop; class Texts { static String cut(String s) { return s; } static String clip(String s) { return s; } }";
    let (mut teacher, mut other) = (Repo::new("teacher"), Repo::new("other"));
    for repo in [&mut teacher, &mut other] {
        repo.write(&path_of("Texts"), helper);
        repo.leave_alone("", 1);
    }
    teacher.fix("Own", &[("Texts.cut(text);", "Texts.clip(text);"); 3]);
    teacher.fix("Jdk", &[("text.toUpperCase();", "text.toUpperCase(Locale.ROOT);"); 3]);
    let reviewer = miner::Reviewer::new(mine(&[&teacher, &other], &Options::default()).templates);

    let said_in = |repo: &mut Repo| {
        let base = repo.commit("ana", "Nothing");
        repo.write_class("Site", "Texts.cut(other);\nother.toUpperCase();");
        let head = repo.commit("ana", "Add a site");
        let review = reviewer.review(&repo.open(), repo.key(), base, head).unwrap();
        Vec::from_iter(review.suggestions.into_iter().map(|suggestion| suggestion.original.trim().to_owned()))
    };
    assert_eq!(said_in(&mut teacher), ["other.toUpperCase();", "Texts.cut(other);"]);
    assert_eq!(said_in(&mut other), ["other.toUpperCase();"]);
}

#[test]
fn a_migration_keeps_to_the_repository_or_module_that_made_it() {
    let (before, after) = ("Json.write(text);", "Codec.write(text);");
    let (mut moved, mut stayed) = (Repo::new("moved"), Repo::new("stayed"));
    let with_libraries = |body: &str| {
        class("Site", body).replace("import java.io.*;", "import java.io.*; import a.Json; import b.Codec;")
    };
    let paths = |folder: &str, count: usize| {
        Vec::from_iter((0..count).map(|number| format!("{folder}{}", path_of(&format!("Part{number}")))))
    };
    paths("", 3).iter().for_each(|path| moved.write(path, with_libraries(before)));
    moved.commit("ana", "Add the shop");
    for (path, person) in paths("", 3).iter().zip(["ana", "bo", "chen"]) {
        moved.write(path, with_libraries(after));
        moved.commit(person, "Move to the codec");
    }
    paths("", 20).iter().for_each(|path| stayed.write(path, with_libraries(before)));
    stayed.commit("dara", "Add the rest");
    assert_eq!(only(&[&moved]).scope(), ScopeLevel::Organization);
    assert_eq!(only(&[&moved, &stayed]).scope(), ScopeLevel::Repository);

    paths("legacy/", 20).iter().for_each(|path| moved.write(path, with_libraries(before)));
    moved.commit("dara", "Import the legacy module");
    let shop = Shop::mined(moved);
    assert_eq!(shop.only_template().scope(), ScopeLevel::Module);
    assert_eq!(shop.fixed_file(SITE, &with_libraries(before)), with_libraries(after));
    assert!(shop.check_file(&format!("legacy/{SITE}"), &with_libraries(before)).is_empty());

    let (mined, mut set) = (shop.only_template(), shop.reviewer().templates().clone());
    set.set_state(mined.id(), State::Shadow, "");
    set.teach(miner::teach::Draft::of_template(mined).template().unwrap(), &mined.lineage(), None);
    assert_eq!(set.get(mined.id()).unwrap().scope(), ScopeLevel::Module, "an edit keeps to its scope");
}

#[test]
fn one_sweep_is_enough_where_the_old_form_is_deprecated() {
    let sweep = |annotation: &str| {
        let mut repo = Repo::new("shop");
        repo.write(&path_of("Texts"), format!("package shop; class Texts {{ {annotation} static void cut(String s) {{}} static void clip(String s) {{}} }}"));
        repo.leave_alone("Texts.cut(text);", 9);
        repo.leave_alone("Texts.clip(text);", 3);
        only(&[&repo])
    };
    assert_shadow(&sweep(""), "still in use");
    assert_eq!(
        (sweep("@Deprecated").state(), sweep("@Deprecated").patch_type()),
        (State::Active, PatchType::Maintenance)
    );
}

#[test]
fn one_added_check_is_enough_where_the_callee_returns_null_and_other_callers_check() {
    let (careless, careful) =
        ("Stock.find(text).trim();", "String item = Stock.find(text);\nif (item != null) item.trim();");
    let with = |result: &str, careful_callers: usize| {
        let mut repo = Repo::new("shop");
        repo.write(&path_of("Stock"), format!("package shop; class Stock {{ static String find(String id) {{ if (id.isEmpty()) return {result}; return id; }} }}"));
        repo.leave_alone(careful, careful_callers);
        repo.fix("Part", &[(careless, careful)]);
        only(&[&repo]).state()
    };
    assert_eq!(
        [with("null", 3), with("null", 0), with("\"\"", 3)],
        [State::Active, State::Shadow, State::Shadow]
    );
}

#[test]
fn comparing_from_the_constant_is_not_suggested_for_what_cannot_be_null() {
    let shop = Shop::learning(&[
        ("text.equals(\"a\");", "\"a\".equals(text);"),
        ("other.equals(\"b\");", "\"b\".equals(other);"),
        ("map.get(text).equals(\"c\");", "\"c\".equals(map.get(text));"),
    ]);
    shop.check_fix("dir.getParent().equals(\"/\");", "\"/\".equals(dir.getParent());");
    shop.check_silent("dir.getName().equals(\"a\");");
    shop.check_silent("if (text != null && text.equals(\"a\")) return;");
    shop.check_silent("text.equals(other);");
}

#[test]
fn what_an_author_has_waived_is_left_alone() {
    let shop = Shop::with_rule("defect = '$1.listFiles()'\nresult_must_be = 'not-null'");
    shop.advice("dir.listFiles().clone();");
    shop.check_silent("dir.listFiles().clone(); // NOSONAR it exists");
    assert!(
        shop.check_file(
            "A.java",
            "class A { @SuppressWarnings(\"NullAway\") void f(File d) { d.listFiles().clone(); } }"
        )
        .is_empty()
    );
}

#[test]
fn unboxing_is_suggested_only_where_a_primitive_is_needed() {
    let shop = Shop::learning(&[
        ("long n = Long.valueOf(text);", "long n = Long.parseLong(text);"),
        ("Object n = Long.valueOf(text);", "Object n = Long.parseLong(text);"),
        ("long n = Long.valueOf(other);", "long n = Long.parseLong(other);"),
    ]);
    shop.check_fix("Thread.sleep(Long.valueOf(other));", "Thread.sleep(Long.parseLong(other));");
    shop.check_silent("Long n = Long.valueOf(other);");
    shop.check_silent("Object n = Long.valueOf(other);");
}

#[test]
fn a_null_check_is_not_asked_for_where_the_author_knows_the_answer() {
    let shop = Shop::with_rule("defect = '$1.get($$2)'\nresult_must_be = 'not-null'");
    shop.repo.write(
        &path_of("Conf"),
        "package shop; interface Conf { String get(String key); String get(String key, String fallback); }",
    );
    shop.advice("Conf conf = null;\nconf.get(text).trim();");
    shop.check_silent("Conf conf = null;\nconf.get(text, other).trim();");
    shop.check_silent("map.get(\"fixed\").trim();");
    shop.check_silent("try { map.get(text).trim(); } catch (Exception e) { return; }");
    shop.check_silent("String s = text;\nif (dir.exists()) { s = map.get(other); } else { s.trim(); }");
}

#[test]
fn a_helper_may_take_a_narrower_type_than_the_calls_that_it_replaces() {
    let mut repo = Repo::new("shop");
    repo.write(
        &path_of("Texts"),
        "package shop; class Texts { static boolean isVoid(String s) { return true; } }",
    );
    repo.polish_thrice((
        "boolean none = text == null || text.isEmpty();",
        "boolean none = Texts.isVoid(text);",
    ));
    let shop = Shop::mined(repo);
    shop.check_fix("if (other == null || other.isEmpty()) return;", "if (Texts.isVoid(other)) return;");
    shop.check_silent("if (sb == null || sb.isEmpty()) return;");
}

#[test]
fn one_fix_on_each_of_three_types_is_a_lesson_about_those_types() {
    let code = |kind: &str, test: &str| format!("{kind} a = null, b = null;\nboolean same = {test};");
    let fixes =
        ["Long", "Integer", "String"].map(|kind| (code(kind, "a == b"), code(kind, "Objects.equals(a, b)")));
    let shop = Shop::learning(&fixes.each_ref().map(|(before, after)| (before.as_str(), after.as_str())));
    shop.check_fix(&fixes[0].0, &fixes[0].1);
    shop.check_silent(&code("File", "a == b"));
}

#[test]
fn where_unchecked_lookups_are_common_only_a_container_that_shrinks_is_suspect() {
    let (careless, careful) =
        ("map.get(text).trim();", "String found = map.get(text);\nif (found != null) found.trim();");
    let mut repo = Repo::new("shop");
    repo.fix_thrice(careless, careful);
    repo.write_class(
        "Careful",
        &format!("{{ {careful} }}\n").replace("map.get(text)", "this.map.get(other)").repeat(20),
    );
    repo.leave_alone(careless, 3);
    let shop = Shop::mined(repo);
    shop.check_silent(careless);
    shop.advice(&format!("{careless}\nmap.remove(other);"));
}

#[test]
fn a_librarys_overloads_are_separate_lessons() {
    let call = |argument: &str| {
        format!("org.web.Request request = null;\nObject session = request.session({argument});")
    };
    let shop = Shop::learning_thrice(
        &format!("{}\nsession.notify();", call("false")),
        &format!("{}\nif (session != null) session.notify();", call("false")),
    );
    shop.offer(&format!("{}\nsession.wait();", call("false")));
    shop.check_silent(&format!("{}\nsession.wait();", call("")));
}

#[test]
fn a_jdk_deprecation_does_not_carry_over_to_a_repository_that_keeps_the_old_form() {
    let (mut moved, mut stayed) = (Repo::new("moved"), Repo::new("stayed"));
    moved.polish_thrice(("Object n = new Long(text);", "Object n = Long.valueOf(text);"));
    stayed.leave_alone("Object n = new Long(text);", 1);
    assert_eq!(only(&[&moved, &stayed]).scope(), ScopeLevel::Organization);
    stayed.leave_alone("Object n = new Long(text);", 3);
    assert_eq!(only(&[&moved, &stayed]).scope(), ScopeLevel::Repository);
}
