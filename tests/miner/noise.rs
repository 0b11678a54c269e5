//! A mined rewrite stays silent where it would change nothing.

use miner::State;

use crate::repo::Repo;
use crate::shop::{SITE, Shop, class, path_of};

#[track_caller]
fn check(shop: &Shop, raised: &[&str], silent: &[&str]) {
    for body in raised {
        assert_eq!(shop.check_file(SITE, &class("Site", body)).len(), 1, "for `{body}`");
    }
    silent.iter().for_each(|body| shop.check_silent(body));
}

fn with_locale(defect: &str, patch: &str) -> Shop {
    Shop::with_rule(&format!("defect = '{defect}'\npatch = '{patch}'\nimports = ['java.util.Locale']"))
}

#[test]
fn a_format_needs_a_locale_only_for_what_is_written_locally() {
    check(
        &with_locale("String.format($1, $2)", "String.format(Locale.ROOT, $1, $2)"),
        &["text = String.format(\"%.2f\", 1.0);", "text = String.format(\"%,d\", 1);"],
        &[
            "text = String.format(\"%s full\", other);",
            "text = String.format(\"%02d%%f\", 1);",
            "log.info(String.format(\"%.2f\", 1.0));",
        ],
    );
}

#[test]
fn a_change_of_case_needs_a_locale_only_where_an_i_may_count() {
    check(
        &with_locale("$1.toLowerCase()", "$1.toLowerCase(Locale.ROOT)"),
        &[
            "if (text.toLowerCase().endsWith(\".zip\")) return;",
            "switch (text.toLowerCase()) { case \"get\": case \"list\": return; }",
            "String key = text.toLowerCase();\nif (key.equals(\"on\")) names.add(key);",
        ],
        &[
            "if (text.toLowerCase().endsWith(\".jar\")) return;",
            "switch (text.toLowerCase()) { case \"get\": case \"put\": names.add(\"list\"); }",
            "String key = text.toLowerCase();\nif (\"on\".equals(key) || key.equals(\"true\")) return;",
        ],
    );
}

#[test]
fn a_null_is_raised_only_where_a_path_leads_to_it() {
    let shop =
        Shop::with_rule("defect = '$1.equals($2)'\npatch = '$2.equals($1)'\nholes.'$2'.is = 'literal'");
    check(
        &shop,
        &["String s = null;\nif (dir.exists()) s = \"b\";\ns.equals(\"a\");"],
        &["text.equals(\"a\");", "String s = map.get(text);\ns = \"b\";\ns.equals(\"a\");"],
    );

    let shop = Shop::with_rule("defect = '$1.clean($2)'\nresult_must_be = 'not-null'");
    shop.repo.write(
        &path_of("Texts"),
        "package shop; class Texts { String clean(String s) { if (s == null) return null; return \"\" + s; } }",
    );
    check(&shop, &["new Texts().clean(text).trim();"], &["new Texts().clean(\"a\" + text).trim();"]);
}

#[test]
fn a_cause_that_is_handed_on_in_another_way_is_not_lost() {
    let shop = Shop::with_rule(
        "defect = 'new RuntimeException($1)'\npatch = 'new RuntimeException($1, $2)'\nholes.'$2'.is = 'caught'",
    );
    let caught = |step: &str| {
        format!(
            "try {{ dir.createNewFile(); }} catch (IOException e) {{ RuntimeException r = new RuntimeException(text); {step} throw r; }}"
        )
    };
    check(&shop, &[&caught("")], &[&caught("r.addSuppressed(e);"), &caught("r.initCause(e);")]);
}

#[test]
fn a_small_saving_speaks_only_where_the_team_enforces_it() {
    let state = |people: usize, left_alone: usize| {
        let (boxed, plain) = ("long n = Long.valueOf(text);", "long n = Long.parseLong(text);");
        let mut repo = Repo::new("shop");
        (0..left_alone).for_each(|number| repo.write_class(&format!("Old{number}"), boxed));
        (0..people).for_each(|number| repo.write_class(&format!("Part{number}"), boxed));
        repo.commit("ana", "Add the shop");
        for number in 0..people {
            repo.write_class(&format!("Part{number}"), plain);
            repo.commit(&format!("person{number}"), "Tidy up");
        }
        Shop::mined(repo).only_template().state()
    };
    assert_eq!([state(3, 0), state(2, 0), state(3, 2)], [State::Active, State::Shadow, State::Shadow]);
}

#[test]
fn one_exception_is_not_swapped_for_another_however_often_that_was_done() {
    let shop = Shop::learning_thrice(
        "throw new RuntimeException(text);",
        "throw new IllegalArgumentException(text);",
    );
    assert_eq!(shop.only_template().state(), State::Shadow);
    assert!(shop.only_template().reason().contains("depends on what failed"));
}

#[test]
fn a_map_is_taken_to_have_an_entry_for_each_constant_of_an_enum() {
    let shop = Shop::with_rule("defect = '$1.get($2)'\nresult_must_be = 'not-null'");
    let found = |key: &str| {
        let text = format!(
            "package shop; class Site {{ enum Size {{ SMALL }} java.util.Map<{key}, String> labels; int width({key} key) {{ return labels.get(key).length(); }} }}"
        );
        shop.check_file(SITE, &text).len()
    };
    assert_eq!(["String", "Size"].map(found), [1, 0]);
}

#[test]
fn a_walk_up_a_chain_is_checked_by_its_loop() {
    check(
        &Shop::with_rule("defect = '$1.getParentFile()'\nresult_must_be = 'not-null'"),
        &["File at = dir;\nwhile (at.exists()) {\n    at = at.getParentFile();\n}"],
        &[
            "File at = dir;\nwhile (at != null) {\n    names.add(at.getName());\n    at = at.getParentFile();\n}",
            "for (File at = dir; at != null; at = at.getParentFile()) names.add(at.getName());",
        ],
    );
}

#[test]
fn the_pipe_of_a_process_needs_no_charset_and_no_closing() {
    let read = |source: &str| {
        format!(
            "Process job = new ProcessBuilder(names).start();\nReader in = new InputStreamReader({source});\nin.read();"
        )
    };
    let pipe = read("job.getErrorStream()");
    check(
        &Shop::with_rule(
            "defect = 'new InputStreamReader($1)'\npatch = 'new InputStreamReader($1, StandardCharsets.UTF_8)'\nimports = ['java.nio.charset.StandardCharsets']",
        ),
        &[&read("new FileInputStream(dir)")],
        &[&pipe],
    );
    check(
        &Shop::with_rule("defect = '$1.getErrorStream()'\nresult_must_be = 'closed'"),
        &[&read("((java.net.HttpURLConnection) lock).getErrorStream()")],
        &[&pipe],
    );
}
