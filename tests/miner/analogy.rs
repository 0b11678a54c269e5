//! Lessons that carry over from the calls that were fixed to others that the code treats right.

use crate::repo::Repo;
use crate::shop::{SITE, Shop, class, path_of};

fn rethrown(exception: &str, cause: &str) -> String {
    format!("try {{ dir.createNewFile(); }} catch (IOException e) {{ throw new {exception}(text{cause}); }}")
}

/// `fixes` in its history, and `habit` in three classes that were never wrong.
fn shop(fixes: &[(&str, &str)], habit: &str, careless: &[&str]) -> Shop {
    let mut repo = Repo::new("shop");
    repo.write(
        &path_of("Stock"),
        "package shop; class Stock { static String find(String key) { if (key.isEmpty()) return null; return key; } }",
    );
    for (number, body) in [habit; 3].iter().chain(careless).enumerate() {
        repo.write_class(&format!("Habit{number}"), body);
    }
    repo.fix("Part", fixes);
    Shop::mined(repo)
}

fn cause_shop(fixes: usize) -> Shop {
    let (lost, kept) = (rethrown("IllegalStateException", ""), rethrown("IllegalStateException", ", e"));
    shop(&vec![(lost.as_str(), kept.as_str()); fixes], &rethrown("RuntimeException", ", e"), &[])
}

#[test]
fn a_lesson_reaches_a_like_call_only_if_history_has_taught_its_kind() {
    let shop = cause_shop(2);
    shop.check_fix(&rethrown("RuntimeException", ""), &rethrown("RuntimeException", ", e"));
    shop.check_silent(&rethrown("SecurityException", ""));
    shop.check_silent(&rethrown("RuntimeException", "").replace("{ throw", "{ log.error(text, e); throw"));

    cause_shop(1).check_silent(&rethrown("RuntimeException", ""));
}

#[test]
fn it_shows_the_fixes_of_its_kind_but_does_not_share_their_fate() {
    let shop = cause_shop(2);
    let [taught, carried] = shop.reviewer().templates().templates() else { panic!("expected two templates") };

    assert!(carried.evidence().by_analogy && !taught.evidence().by_analogy);
    assert_eq!(carried.evidence().fixes, taught.evidence().fixes);
    assert!(!taught.lineage().continues_in(carried) && !carried.lineage().continues_in(taught));
}

#[test]
fn a_lookup_must_be_checked_where_nearly_all_its_callers_check_it() {
    let fix = ("dir.listFiles().clone();", "File[] all = dir.listFiles();\nif (all != null) all.clone();");
    let (checked, careless) =
        ("String found = Stock.find(text);\nif (found != null) found.trim();", "Stock.find(other).trim();");

    assert_eq!(shop(&[fix; 2], checked, &[]).advice(careless).title, "`Stock.find()` can return null");
    shop(&[fix; 2], checked, &[]).check_silent("Stock.find(\"id\").trim();");
    shop(&[fix; 2], checked, &[careless]).check_silent(careless);
}

#[test]
fn a_locale_carries_over_from_one_case_to_the_other() {
    let fix = ("other = text.toUpperCase();", "other = text.toUpperCase(Locale.ROOT);");
    let shop = shop(&[fix; 2], "other = text.toLowerCase(Locale.ROOT);", &[]);

    shop.check_fix("names.add(other.toLowerCase());", "names.add(other.toLowerCase(Locale.ROOT));");
    shop.check_silent("boolean same = unknown.name.toLowerCase().equals(other.toLowerCase());");
}

#[test]
fn a_charset_constant_carries_over_to_other_calls_that_take_its_name() {
    let mut repo = Repo::new("shop");
    let imported = |body: &str| {
        class("Part", body)
            .replace("import java.io.*;", "import java.io.*;\nimport java.nio.charset.StandardCharsets;")
    };
    repo.write(
        &path_of("Habit"),
        imported(&"text = new String(new byte[1], StandardCharsets.UTF_8);".repeat(3)),
    );
    for (author, charset) in [("ana", "\"UTF-8\""), ("bo", "StandardCharsets.UTF_8")] {
        for name in ["First", "Second"] {
            repo.write(&path_of(name), imported(&format!("text.getBytes({charset});")));
            repo.commit(author, "Use the constant");
        }
    }

    let site = class("Site", "other = new String(new byte[2], \"utf-8\");");
    assert!(Shop::mined(repo).fixed_file(SITE, &site).contains("[2], StandardCharsets.UTF_8);"));
}

#[test]
fn a_default_charset_is_left_where_it_cannot_matter_or_is_used_both_ways() {
    let shop = Shop::with_rule(
        "defect = '$1.getBytes()'\npatch = '$1.getBytes(StandardCharsets.UTF_8)'\nimports = ['java.nio.charset.StandardCharsets']",
    );
    assert_eq!(shop.check_file(SITE, &class("Site", "byte[] raw = text.getBytes();")).len(), 1);
    for body in [
        "byte[] raw = \"OK\".getBytes();",
        "String reply = \"OK\";\nbyte[] raw = reply.getBytes();",
        "byte[] raw = Base64.getDecoder().decode(text.getBytes());",
        "byte[] raw = String.valueOf(names.size()).getBytes();",
        "byte[] raw = text.getBytes();\nother = new String(raw);",
    ] {
        shop.check_silent(body);
    }
}

#[test]
fn ascii_is_not_offered_for_text_that_may_lie_outside_it() {
    let shop = Shop::with_rule(
        "defect = '$1.getBytes()'\npatch = '$1.getBytes(StandardCharsets.US_ASCII)'\nimports = ['java.nio.charset.StandardCharsets']",
    );
    shop.check_silent("byte[] raw = text.getBytes();");
}

#[test]
fn a_constructor_that_only_tests_its_argument_is_not_moved_to_a_helper() {
    let shop = Shop::rewriting("new String($1)", "String.valueOf($1)");
    assert_eq!(shop.check_file(SITE, &class("Site", "other = new String(text);")).len(), 1);
    shop.check_silent("new String(text);");
}
