//! A patch that parses is still not offered where javac would refuse it.

use crate::shop::{SITE, Shop, class, path_of};

#[test]
fn a_class_is_no_value() {
    let shop = Shop::rewriting("new Codec()", "Codecs");
    shop.repo.write(&path_of("Codec"), "package shop; class Codec { void reset() {} }");
    shop.repo.write(&path_of("Codecs"), "package shop; class Codecs { static void reset() {} }");
    shop.check_fix("new Codec().reset();", "Codecs.reset();");
    shop.check_silent("Object codec = new Codec();");
}

#[test]
fn null_is_no_receiver() {
    let shop = Shop::with_rule(
        "defect = '$1.equals($2)'\npatch = '$2.equals($1)'\nholes.'$2'.is = 'literal'\nalways = true",
    );
    shop.check_fix("text.equals(\"a\");", "\"a\".equals(text);");
    shop.check_silent("text.equals(null);");
}

#[test]
fn a_method_without_a_receiver_must_be_in_reach() {
    let shop = Shop::rewriting("$1.trim()", "tidy($1)");
    let offers = |head: &str, members: &str| {
        let file = format!("class Site {head} {{ {members} String clean(String s) {{ return s.trim(); }} }}");
        shop.check_file(SITE, &file).pop().map(|only| only.replacement.is_some())
    };
    assert_eq!(offers("", "String tidy(String s) { return s; }"), Some(true));
    assert_eq!(offers("", "String tidy(String s) { return s; } static"), None);
    assert_eq!(offers("", ""), None);
    assert_eq!(offers("extends org.library.Base", ""), Some(false));
}

#[test]
fn only_some_expressions_are_statements() {
    let shop = Shop::rewriting("Math.abs($1)", "$1 < 0 ? -$1 : $1");
    shop.check_silent("for (int n = 1; n < 2; Math.abs(n)) break;");
    shop.check_silent("int n = 1;\nRunnable idle = () -> Math.abs(n);");
    shop.check_fix(
        "int n = 1;\njava.util.function.IntSupplier size = () -> Math.abs(n);",
        "int n = 1;\njava.util.function.IntSupplier size = () -> n < 0 ? -n : n;",
    );
}

#[test]
fn a_step_is_not_added_after_a_jump() {
    let shop = Shop::with_rule(
        "defect = 'catch (IOException $1) { $$2; }'\npatch = 'catch (IOException $1) { $$2; Thread.yield(); }'\nalways = true",
    );
    let catching = |body: &str| format!("try {{ dir.createNewFile(); }} catch (IOException e) {{ {body} }}");
    let sometimes = "if (text == null) return;";
    shop.check_fix(&catching(sometimes), &catching(&format!("{sometimes} Thread.yield();")));
    for leaving in
        ["return;", "if (text == null) return; else throw new Error();", "while (true) map.clear();"]
    {
        assert!(shop.advice(&catching(leaving)).message.contains("could not be reached"));
    }
    shop.advice(&format!("while (dir.exists()) {{ {} }}", catching("break;")));
}

#[test]
fn a_guard_leaves_no_variable_or_method_without_a_value() {
    let shop = Shop::rewriting("$1 = $2.trim();", "if ($2 != null) { $1 = $2.trim(); }");
    shop.advice("String bare;\nbare = text.trim();\nsb.append(bare);");
    shop.check_fix("other = text.trim();", "if (text != null) { other = text.trim(); }");

    let shop = Shop::rewriting("return $1.trim();", "if ($1 != null) { return $1.trim(); }");
    assert!(shop.check_file(SITE, "class Site { String clean(String s) { return s.trim(); } }").is_empty());
}

#[test]
fn a_name_that_two_imports_supply_is_not_written() {
    let shop =
        Shop::with_rule("defect = 'Inches.of($1)'\npatch = 'of($1)'\nimports = ['static shop.Inches.of']");
    for unit in ["Inches", "Feet"] {
        shop.repo.write(
            &path_of(unit),
            format!("package shop; class {unit} {{ static int of(int n) {{ return n; }} }}"),
        );
    }
    let has_fix = |imports: &str| {
        let file = class("Site", "Inches.of(3);").replace("import java.io.*;", imports);
        shop.check_file(SITE, &file).iter().any(|each| each.replacement.is_some())
    };
    assert!(has_fix("import static shop.Inches.*;"));
    assert!(has_fix("import static shop.Inches.of; import static shop.Feet.*;"));
    assert!(!has_fix("import static shop.Inches.*; import static shop.Feet.*;"));

    let shop = Shop::rewriting("System.currentTimeMillis()", "new Date().getTime()");
    let file = class("Site", "long now = System.currentTimeMillis();");
    assert!(!shop.check_file(SITE, &file).is_empty());
    assert!(shop.check_file(SITE, &file.replace("java.io.*", "java.util.*; import java.sql.*")).is_empty());
}
