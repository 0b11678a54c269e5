//! A missing test for null is written as the fixes of that call wrote it.

use crate::repo::Repo;
use crate::shop::{SITE, Shop, class, path_of};

const FETCH: &str = "File[] files = dir.listFiles();";
const USE: &str = "files.clone();";

fn fixes_with(exits: [&str; 3]) -> [(String, String); 3] {
    exits.map(|exit| (format!("{FETCH}\n{USE}"), format!("{FETCH}\nif (files == null) {exit}\n{USE}")))
}

fn learn(mut repo: Repo, exits: [&str; 3]) -> Shop {
    let fixes = fixes_with(exits);
    repo.fix("Part", &fixes.each_ref().map(|(before, after)| (before.as_str(), after.as_str())));
    Shop::mined(repo)
}

fn leaving_by(exits: [&str; 3]) -> Shop {
    learn(Repo::new("shop"), exits)
}

/// The replacement for the one finding in a method that is given whole.
fn offered(shop: &Shop, method: &str) -> Option<String> {
    let text =
        format!("package shop;\n\nimport java.io.*;\nimport java.util.*;\n\nclass Site {{\n{method}\n}}\n");
    let [found] = &shop.check_file(SITE, &text)[..] else { panic!("not one finding in\n{text}") };
    found.replacement.clone()
}

#[test]
fn fixes_that_skip_the_work_teach_the_exit_that_suits_each_place() {
    let shop = leaving_by(["return;"; 3]);
    shop.check_fix(
        "File[] logs = dir.listFiles();\nsb.append(logs.length);",
        "File[] logs = dir.listFiles();\nif (logs == null) {\n    return;\n}\nsb.append(logs.length);",
    );
    shop.check_fix(
        "for (String name : names) {\n    sb.append(new File(text).listFiles().length);\n}",
        "for (String name : names) {\n    File[] result = new File(text).listFiles();\n    if (result == null) {\n        continue;\n    }\n    sb.append(result.length);\n}",
    );
    let count = |early: &str| {
        format!("int count(File dir, boolean off) {{\n{early}\n{FETCH}\nreturn files.length;\n}}")
    };
    assert!(offered(&shop, &count("if (off) return -1;")).unwrap().contains("return -1;"));
    assert_eq!(offered(&shop, &count("if (off) return 7;")), None);
    assert_eq!(offered(&shop, &count("")), None);
}

#[test]
fn only_the_optional_of_the_jdk_is_returned_empty() {
    let shop = leaving_by(["return;"; 3]);
    let offered_with = |class: &str| {
        let method = format!("Optional<File> first(File dir) {{\n{FETCH}\nreturn Optional.of(files[0]);\n}}");
        let text = format!(
            "package shop;\n\nimport java.io.File;\nimport {class};\n\nclass Site {{\n{method}\n}}\n"
        );
        shop.check_file(SITE, &text)[0].replacement.clone()
    };
    assert!(offered_with("java.util.Optional").unwrap().contains("return Optional.empty();"));
    assert_eq!(offered_with("com.google.common.base.Optional"), None);
}

#[test]
fn nothing_is_skipped_that_checks_or_does_not_need_the_value() {
    let shop = leaving_by(["return;"; 3]);
    for rest in [
        "files.clone();\nlock.unlock();",
        "files.clone();\nboolean gone = dir.delete();",
        "if (files.length > 0) sb.reverse(); else dir.delete();",
        "if (files.length > 9) throw new IOException();",
        "checkQuota(files.length);",
        "if (text == null || files.length > 0) sb.reverse();",
    ] {
        shop.advice(&format!("{FETCH}\n{rest}"));
    }
    shop.advice(&format!("if (text != null) {{\n{FETCH}\n{USE}\n}}\nsb.reverse();"));
    assert_eq!(offered(&shop, &format!("void verifyFolder(File dir) {{\n{FETCH}\n{USE}\n}}")), None);
    assert_eq!(offered(&shop, &format!("Site(File dir) {{\n{FETCH}\n{USE}\n}}")), None);
}

#[test]
fn nothing_is_skipped_in_a_transaction() {
    let (shop, method) = (leaving_by(["return;"; 3]), format!("void list(File dir) {{\n{FETCH}\n{USE}\n}}"));

    assert!(offered(&shop, &method).unwrap().contains("return;"));
    assert_eq!(offered(&shop, &format!("@Transactional {method}")), None);
    assert_eq!(offered(&shop, &format!("@Transactional class Inner {{\n{method}\n}}")), None);
}

#[test]
fn fixes_that_throw_teach_their_exception_but_not_their_message() {
    let shop = leaving_by(["throw new IOException(\"vault \" + dir);"; 3]);
    let file = shop.reviewer().templates().to_toml();
    assert!(file.contains("version = 2") && !file.contains("vault"), "{file}");
    shop.check_fix(
        &format!("{FETCH}\n{USE}"),
        &format!("{FETCH}\nif (files == null) {{\n    throw new IOException(\"listFiles returned null\");\n}}\n{USE}"),
    );
    assert_eq!(offered(&shop, &format!("void undeclared(File dir) {{\n{FETCH}\n{USE}\n}}")), None);
    shop.advice(&format!("try {{\n{FETCH}\n{USE}\ndir.createNewFile();\n}} catch (IOException e) {{}}"));
}

#[test]
fn fixes_that_disagree_or_do_more_teach_no_exit() {
    let throws = "throw new IllegalStateException(\"gone\");";
    for exits in [["return;", "return;", throws], ["{ sb.reverse(); return; }"; 3]] {
        leaving_by(exits).advice(&format!("{FETCH}\n{USE}"));
    }
}

#[test]
fn an_exception_of_one_repository_is_not_named_in_another() {
    let repo = Repo::new("shop");
    repo.write(
        &path_of("VaultGone"),
        "package shop; class VaultGone extends RuntimeException { VaultGone(String text) {} }",
    );
    let shop = learn(repo, ["throw new VaultGone(\"gone\");"; 3]);
    let body = format!("{FETCH}\n{USE}");
    assert!(shop.fixed_file(SITE, &class("Site", &body)).contains("throw new VaultGone("));

    let templates = shop.reviewer().templates();
    assert!(!format!("{:?}", Shop::with_templates(templates).advice(&body)).contains("VaultGone"));
}
