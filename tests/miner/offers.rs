//! What is offered can be applied without looking: one button alone, or all the fixes of a file.

use miner::{Suggestion, TemplateSet};

use crate::shop::{SITE, Shop, class, template_file};

fn importing(defect: &str, patch: &str, import: &str) -> Shop {
    Shop::with_rule(&format!("defect = '{defect}'\npatch = '{patch}'\nimports = ['{import}']"))
}

fn naming_the_charset() -> Shop {
    importing(
        "$1.getBytes(\"UTF-8\")",
        "$1.getBytes(StandardCharsets.UTF_8)",
        "java.nio.charset.StandardCharsets",
    )
}

fn reasons(found: &[Suggestion]) -> Vec<Option<&str>> {
    found.iter().map(Suggestion::why_advice).collect()
}

#[test]
fn a_button_writes_names_in_full_and_counts_as_the_fix() {
    for (mut shop, before, after) in [
        (
            naming_the_charset(),
            "text.getBytes(\"UTF-8\");",
            "text.getBytes(java.nio.charset.StandardCharsets.UTF_8);",
        ),
        (
            importing(
                "$1.getBytes()",
                "$1.getBytes(ISO_8859_1)",
                "static java.nio.charset.StandardCharsets.ISO_8859_1",
            ),
            "text.getBytes();",
            "text.getBytes(java.nio.charset.StandardCharsets.ISO_8859_1);",
        ),
        (
            importing("new Random()", "new SecureRandom()", "java.security.SecureRandom"),
            "Random dice = new Random();",
            "Random dice = new java.security.SecureRandom();",
        ),
        // These patches keep their defect, which must not be found again.
        (
            importing(
                "$1.getParent()",
                "requireNonNull($1.getParent())",
                "static java.util.Objects.requireNonNull",
            ),
            "text = dir.getParent();",
            "text = java.util.Objects.requireNonNull(dir.getParent());",
        ),
        (
            importing("$1.getName()", "Pattern.quote($1.getName())", "java.util.regex.Pattern"),
            "text = dir.getName();",
            "text = java.util.regex.Pattern.quote(dir.getName());",
        ),
    ] {
        let found = shop.check_file(SITE, &class("Site", before)).remove(0);
        assert_eq!(found.button().map(str::trim), Some(after));
        assert!(found.imports.len() == 1 && !found.replacement.unwrap().contains("java."), "{before}");

        shop.check_silent(after);
        let head = shop.repo.commit("ana", "Apply the suggestion");
        assert_eq!(shop.reviewer().count_fixed(&shop.repo.open(), head, SITE, "by-hand"), 1, "{after}");
    }
}

#[test]
fn a_namesake_from_another_package_does_not_count_as_the_fix() {
    let mut shop = naming_the_charset();
    shop.repo.write_class("Site", "text.getBytes(old.codecs.StandardCharsets.UTF_8);");
    let head = shop.repo.commit("ana", "Use another class");
    assert_eq!(shop.reviewer().count_fixed(&shop.repo.open(), head, SITE, "by-hand"), 0);
}

#[test]
fn there_is_no_button_where_a_variable_hides_the_package() {
    let found =
        naming_the_charset().check_file(SITE, &class("Site", "int java = 8;\ntext.getBytes(\"UTF-8\");"));
    assert!(found[0].replacement.is_some() && found[0].button().is_none(), "{found:#?}");
}

#[test]
fn the_last_call_that_a_catch_needs_is_left_as_advice() {
    let guarded = |calls: &str| {
        let body = format!("try {{\n{calls}\n}} catch (UnsupportedEncodingException e) {{\n    return;\n}}");
        naming_the_charset().check_file(SITE, &class("Site", &body))
    };
    let found = guarded("text.getBytes(\"UTF-8\");\nother.getBytes(\"UTF-8\");\n\"\".getBytes(\"UTF-8\");");
    assert_eq!(
        reasons(&found),
        [None, None, Some("its fix would not compile together with the others in the file")]
    );
    assert!(found[2].message.ends_with("must then go.") && found[2].example.is_some(), "{found:#?}");

    let on_one_line = guarded("text.getBytes(\"UTF-8\"); other.getBytes(\"UTF-8\");");
    assert_eq!(reasons(&on_one_line), [Some("its fix would not compile")]);
}

#[test]
fn of_two_classes_with_one_name_only_the_first_is_imported() {
    let rule = |defect: &str, package: &str| {
        template_file(&format!("defect = '{defect}'\npatch = 'new Date(0L)'\nimports = ['{package}.Date']"))
    };
    let second = rule("$1.strip()", "java.sql").replace("by-hand", "second").replace("version = 1", "");
    let shop =
        Shop::with_templates(&TemplateSet::parse(&(rule("$1.trim()", "java.util") + &second)).unwrap());
    let text = "class Site {\nObject f(String s) { return s.trim(); }\nObject g(String s) { return s.strip(); }\n}\n";
    let found = shop.check_file(SITE, text);
    assert_eq!(Vec::from_iter(found.iter().map(|each| each.replacement.is_some())), [true, false]);
}

#[test]
fn a_detectors_fix_that_would_not_compile_is_advice() {
    let shop = Shop::with_templates(&TemplateSet::built_in());
    let setter = |field: &str| {
        let text = format!("class Site {{\n{field} limit;\nvoid set(int limit) {{\nlimit = limit;\n}}\n}}\n");
        shop.check_file(SITE, &text).into_iter().find(|each| each.template == "self-assignment").unwrap()
    };
    assert_eq!(setter("int").button(), Some("this.limit = limit;"));
    let mistyped = setter("String");
    assert_eq!((mistyped.why_advice(), mistyped.example), (Some("its fix would not compile"), None));
}

#[test]
fn tidying_removes_what_the_fix_made_unused_and_nothing_else() {
    let shop = Shop::rewriting("$1.toLowerCase($2)", "$1.strip()");
    let tidied = |head: &str, locals: &str| {
        let text = format!(
            "package shop;\n\n{head}class Site {{\n    String f(String s) {{\n{locals}        return s.toLowerCase(where);\n    }}\n}}\n"
        );
        let found = shop.check_file(SITE, &text);
        String::from_utf8(miner::apply_and_tidy(text.as_bytes(), &[&found[0]]).unwrap()).unwrap()
    };
    let (import, constant) = ("import java.util.Locale;\n\n", "        Locale where = Locale.ROOT;\n");

    assert_eq!(
        tidied(import, "        Locale root = Locale.ROOT;\n        Locale where = root;\n"),
        "package shop;\n\nclass Site {\n    String f(String s) {\n        return s.strip();\n    }\n}\n"
    );
    for (head, locals, stays) in [
        (import, "        Locale where = Locale.forLanguageTag(s);\n", "forLanguageTag"),
        (import, "        Locale where = Locale.ROOT; // Never the machine's.\n", "where ="),
        (import, "        int spare = 1;\n        Locale where = Locale.ROOT;\n", "spare"),
        ("import java.io.File;\nimport java.util.Locale;\n", constant, "java.io.File"),
        ("import java.util.Locale;\n/** See {@link Locale}. */\n", constant, "java.util.Locale"),
    ] {
        let text = tidied(head, locals);
        assert!(text.contains(stays) && text.contains("s.strip()"), "{text}");
    }
}

#[test]
fn a_detector_does_not_repeat_a_rule() {
    says_it_once("return folder.listFiles().length;");
    says_it_once("java.io.File[] all = folder.listFiles();\nreturn all.length;");
}

fn says_it_once(body: &str) {
    let said = |state: &str| {
        let rule = template_file("defect = '$1.listFiles()'\nresult_must_be = 'not-null'")
            .replace("'active'", state)
            .replace("'bug'", "'reliability'");
        let both = TemplateSet::built_in().to_toml() + &rule.replace("version = 1", "");
        let shop = Shop::with_templates(&TemplateSet::parse(&both).unwrap());
        shop.check_file(SITE, &format!("class Site {{\nint count(java.io.File folder) {{\n{body}\n}}\n}}\n"))
    };
    let [rule] = said("'active'").try_into().unwrap();
    let [detector] = said("'shadow'").try_into().unwrap();

    assert!(rule.template == "by-hand" && detector.template != "by-hand");
    assert_eq!(
        (rule.same_points, detector.same_points),
        (vec![detector.fingerprint], vec![rule.fingerprint])
    );
    assert!(said("'retired'").is_empty());
}
