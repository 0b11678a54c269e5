//! Past a limit, the item is skipped with a reason and the rest goes on.

use miner::{Review, TemplateSet};

use crate::shop::{Shop, template_file};

fn review(shop: &mut Shop, before: &str, after: &str) -> Review {
    shop.repo.write("Big.java", before);
    let base = shop.repo.commit("ana", "Begin");
    shop.repo.write("Big.java", after);
    shop.repo.write("Small.java", "class Small { Object f(String s) { return s.trim(); } }");
    let head = shop.repo.commit("ana", "Grow");
    shop.reviewer().review(&shop.repo.open(), "shop", base, head).unwrap()
}

fn class(members: &str) -> String {
    format!("class Big {{\n{members}\n}}\n")
}

fn method(body: &str) -> String {
    class(&format!("Object f(String s) {{\ns.trim();\n{body}\n}}"))
}

#[test]
fn what_is_too_large_is_named_and_the_other_files_are_reviewed() {
    let fields =
        |odd: &str| class(&String::from_iter((0..10_001).map(|number| format!("int a{number};\n{odd}"))));
    for (before, after, reason) in [
        (String::new(), method(&format!("// {}", "x".repeat(3 << 20))), "over 2 MiB"),
        (
            String::new(),
            method(&format!("return {}s{};", "(".repeat(100_000), ")".repeat(100_000))),
            "nested more than 400 deep",
        ),
        (String::new(), method(&("{".repeat(100_000) + &"}".repeat(100_000))), "nested more than 400 deep"),
        (String::new(), method(&format!("x = ({}a", "a<".repeat(25_000))), "nested more than 400 deep"),
        (String::new(), method(&"g();".repeat(20_000)), "over 60,000 tokens"),
        (fields(""), fields("\n"), "over 10000 separate changes"),
        (String::new(), method(&"/* ".repeat(660_000)), "takes too long to parse"),
        ("a\nb\n".repeat(490_000), "b\nb\na\n".repeat(330_000), "span over 100,000 lines"),
    ] {
        let review = review(&mut Shop::rewriting("$1.trim()", "$1.strip()"), &before, &after);
        assert_eq!(
            Vec::from_iter(review.suggestions.iter().map(|each| &each.path)),
            ["Small.java"],
            "{reason}"
        );
        assert!(
            review.warnings.len() == 1
                && review.warnings[0].starts_with("Big.java")
                && review.warnings[0].contains(reason),
            "{:?}",
            review.warnings
        );
    }
}

#[test]
fn findings_past_the_limit_are_owned_up_to() {
    let mut shop = Shop::with_rule("defect = '$1.trim()'\nresult_must_be = 'not-null'\nalways = true");
    let methods = String::from_iter(
        (0..510).map(|number| format!("int f{number}(String s) {{ return s.trim().length(); }}\n")),
    );
    let review = review(&mut shop, "", &class(&methods));
    assert!(
        review.suggestions.len() == 500 && review.warnings[0].contains("over 500 findings"),
        "{:?}",
        review.warnings
    );
}

#[test]
fn many_findings_in_one_long_method_are_cut_short_sooner() {
    let review =
        review(&mut Shop::rewriting("$1.trim()", "$1.strip()"), "", &method(&"s.trim();\n".repeat(4000)));
    assert!(review.warnings[0].contains("over 52 findings"), "{:?}", review.warnings);
}

#[test]
fn an_error_outside_any_member_is_named_too() {
    for broken in [
        format!("import a.B\n{}", method("")),
        class("void g() { /* }\nObject f(String s) { return s.trim(); }"),
    ] {
        let review = review(&mut Shop::rewriting("$1.trim()", "$1.strip()"), "", &broken);
        assert!(review.warnings.iter().any(|each| each.contains("syntax error")), "{broken}");
    }
}

#[test]
fn long_chains_and_deep_build_files_overflow_no_stack() {
    let mut shop = Shop::with_rule(
        "defect = '$1.trim()'\npatch = '$1.strip()'\nholes.'$1'.types = ['java.lang.String']",
    );
    shop.repo.write("pom.xml", "<a>".repeat(200_000));
    let chain = String::from_iter((1..8000).map(|number| format!("var v{number} = v{};\n", number - 1)));
    let members = format!(
        "Object f(String v0) {{\n{chain}return v7999.trim(); }}\nObject g(String s) {{ return s{}.trim(); }}",
        ".intern()".repeat(10_000)
    );
    assert_eq!(review(&mut shop, "", &class(&members)).suggestions.len(), 1);
}

#[test]
fn list_holes_do_not_multiply_without_end() {
    let lists = String::from_iter((1..9).map(|number| format!("$${number}; g(); ")));
    let shop = Shop::rewriting(&format!("g(); {lists}never();"), "h();");
    assert!(shop.check_file("Big.java", &method(&format!("never(); {}", "g(); ".repeat(60)))).is_empty());
}

#[test]
fn a_huge_rule_is_refused() {
    let file = template_file(&format!("defect = 'f({}1)'\npatch = 'g()'", "1, ".repeat(30_000)));
    assert!(TemplateSet::parse(&file).is_err_and(|error| error.to_string().contains("64 KiB")));
}
