//! The rewriter keeps precedence, indentation, comments and every byte outside the match.

use crate::shop::{SITE, Shop, class};

#[test]
fn precedence_survives_inside_and_around_the_patch() {
    let shop = Shop::rewriting("Math.twice($1)", "$1 * 2");
    shop.check_fix("int n = Math.twice(1 + 2);", "int n = (1 + 2) * 2;");
    shop.check_fix("int n = 8 / Math.twice(3);", "int n = 8 / (3 * 2);");
    shop.check_fix("int n = Math.twice(-3) + 1;", "int n = -3 * 2 + 1;");

    let shop = Shop::rewriting("Objects.toString($1)", "$1.toString()");
    shop.check_fix("Objects.toString((Object) text);", "((Object) text).toString();");
}

#[test]
fn a_chain_over_several_lines_keeps_its_breaks_and_comments() {
    Shop::rewriting("$1.stream().sorted().findFirst()", "$1.stream().sorted().findAny()").check_fix(
        "names.stream() // all of them\n        .sorted()\n        .findFirst();",
        "names.stream() // all of them\n        .sorted()\n        .findAny();",
    );
}

#[test]
fn a_comment_that_would_be_lost_turns_the_patch_into_advice() {
    let advice = Shop::rewriting("$1.size() == 0", "$1.isEmpty()")
        .advice("boolean none = names.size() /* cheap */ == 0;");
    assert_eq!(advice.example.as_deref(), Some("names.isEmpty()"));
}

#[test]
fn tabs_and_crlf_are_followed() {
    let shop = Shop::rewriting("$1.unlock();", "if ($1 != null) {\n    $1.unlock();\n}");
    let dos = |body: &str| class("Site", body).replace("    ", "\t").replace('\n', "\r\n");
    assert_eq!(
        shop.fixed_file(SITE, &dos("lock.unlock();")),
        dos("if (lock != null) {\n    lock.unlock();\n}")
    );

    let suggestion = shop.check_file(SITE, &dos("lock.unlock();")).remove(0);
    assert_eq!(suggestion.replacement.unwrap(), "\t\tif (lock != null) {\n\t\t\tlock.unlock();\n\t\t}");
}

#[test]
fn an_if_never_captures_a_dangling_else() {
    Shop::rewriting("$1.unlock();", "if ($1 != null) $1.unlock();")
        .check_silent("if (text == null) lock.unlock(); else return;");
}

#[test]
fn an_if_that_loses_its_else_is_braced_before_another() {
    let shop = Shop::rewriting("if ($1) { $$2; } else { }", "if ($1) { $$2; }");
    shop.check_fix(
        "if (text == null) if (dir.exists()) { map.clear(); } else { } else return;",
        "if (text == null) { if (dir.exists()) { map.clear(); } } else return;",
    );
    shop.check_fix("if (dir.exists()) { map.clear(); } else { }", "if (dir.exists()) { map.clear(); }");
}

#[test]
fn a_sign_does_not_join_what_stands_before_it() {
    let shop = Shop::rewriting("Math.negateExact($1)", "-$1");
    shop.check_fix("Object low = (Integer) Math.negateExact(7);", "Object low = (Integer) (-7);");
    shop.check_fix("Object low = (long) Math.negateExact(7);", "Object low = (long) -7;");
    shop.check_fix("int high = 1-Math.negateExact(7);", "int high = 1- -7;");
}

#[test]
fn a_text_block_moves_only_if_all_its_lines_can() {
    let shop = Shop::rewriting("synchronized (this) {\n    $1.append($2);\n}", "$1.append($2);");
    let file = |statement: &str| class("Site", "BODY").replace("BODY", statement);
    let locked = |lines: &str| {
        file(&format!("synchronized (this) {{\n            sb.append(\"\"\"\n{lines}\"\"\");\n        }}"))
    };
    let free = |lines: &str| file(&format!("sb.append(\"\"\"\n{lines}\"\"\");"));
    let at_margin = "menu\n    soup\n";
    assert_eq!(shop.fixed_file(SITE, &locked(at_margin)), free(at_margin));
    assert_eq!(
        shop.fixed_file(SITE, &locked("        menu\n          soup\n        ")),
        free("    menu\n      soup\n    ")
    );
}

#[test]
fn what_follows_a_comment_starts_a_new_line() {
    let shop = Shop::rewriting("synchronized (map) { $$1; }", "synchronized (this) { $$1; notifyAll(); }");
    let fixed = shop.fixed_file(SITE, &class("Site", "synchronized (map) {\n    map.clear(); // all\n}"));
    assert!(fixed.lines().any(|line| line.trim_start().starts_with("notifyAll();")), "{fixed}");
}

#[test]
fn a_class_that_opens_beside_the_last_import_gets_the_next_one_before_it() {
    let shop = Shop::with_rule(
        "defect = '$1.trim()'\npatch = 'Objects.toString($1)'\nimports = ['java.util.Objects']",
    );
    let text =
        "import java.util.List; class Site {\n void f() {}\n String g(String s) { return s.trim(); }\n}\n";

    let fixed = shop.fixed_file(SITE, text);
    assert!(fixed.split_once("class").unwrap().0.contains("import java.util.Objects;"), "{fixed}");
    assert!(fixed.contains("return Objects.toString(s);"));
}

#[test]
fn imports_join_their_group() {
    let shop = Shop::with_rule(
        "defect = '$1.getBytes()'\npatch = '$1.getBytes(StandardCharsets.UTF_8)'\nimports = ['java.nio.charset.StandardCharsets']",
    );
    let file = |head: &str, argument: &str| {
        format!("{head}class Site {{ byte[] f(String s) {{ return s.getBytes({argument}); }} }}")
    };
    let import = "import java.nio.charset.StandardCharsets;\n";
    for (before, after) in [
        (
            "import a.B;\n\nimport java.io.File;\nimport java.util.List;\n".to_owned(),
            format!("import a.B;\n\nimport java.io.File;\n{import}import java.util.List;\n"),
        ),
        ("package shop;\n\n".to_owned(), format!("package shop;\n\n{import}\n")),
        ("package shop; import zoo.Ape;\n".to_owned(), format!("package shop; {import}import zoo.Ape;\n")),
        (
            "import a.B; /* One\ntwo */\n".to_owned(),
            format!("import a.B;\n{} /* One\ntwo */\n", import.trim_end()),
        ),
        ("import a.B; final\n".to_owned(), format!("import a.B;\n{} final\n", import.trim_end())),
        ("/* Ours. */\n\n/** A site. */\n".to_owned(), format!("/* Ours. */\n\n{import}\n/** A site. */\n")),
        ("// Ours,\n// all of it.\n\n".to_owned(), format!("// Ours,\n// all of it.\n\n{import}\n")),
        ("/** A site. */\n".to_owned(), format!("{import}/** A site. */\n")),
        ("\u{feff}".to_owned(), format!("\u{feff}{import}")),
        ("import java.nio.charset.*;\n".to_owned(), "import java.nio.charset.*;\n".to_owned()),
    ] {
        assert_eq!(shop.fixed_file(SITE, &file(&before, "")), file(&after, "StandardCharsets.UTF_8"));
    }
}

/// Invariant: a suggestion changes no byte outside its match, and does not fire on its result.
#[test]
fn only_the_match_changes_whatever_surrounds_it() {
    let shop = Shop::rewriting("$1.trim()", "$1.strip()");
    let mut random = fastrand::Rng::with_seed(7);
    let mut pick = |options: &[&'static str]| options[random.usize(..options.len())];
    for _ in 0..40 {
        let gaps = ["", " ", "\t", "\n   ", "\r\n", " /* é */ ", " // 注\n"];
        let receiver =
            pick(&["text", "(text + other)", "names.get(0)", "\"a.trim\"", "((String) map.get(text))"]);
        let code = format!(
            "{}{receiver}{}.{}NAME{}({}){}",
            pick(&gaps),
            pick(&gaps),
            pick(&gaps),
            pick(&gaps),
            pick(&gaps),
            pick(&gaps)
        );
        let body = pick(&[
            "sb.append(CODE);",
            "other = CODE + 1;",
            "Runnable r = () -> CODE.length();",
            "if (CODE == null) return;",
        ])
        .replace("CODE", &code);
        let file = |name: &str| class("Site", "BODY").replace("BODY", &body.replace("NAME", name));
        assert_eq!(shop.fixed_file(SITE, &file("trim")), file("strip"));
    }
}

#[test]
fn an_operators_spacing_does_not_pass_to_a_comma() {
    Shop::rewriting("$1 == $2", "Objects.equals($1, $2)")
        .check_fix("boolean same = text == other;", "boolean same = Objects.equals(text, other);");
}

#[test]
fn two_places_on_one_line_are_one_suggestion() {
    Shop::rewriting("$1.trim()", "$1.strip()")
        .check_fix("names.add(text.trim() + other.trim());", "names.add(text.strip() + other.strip());");
}
