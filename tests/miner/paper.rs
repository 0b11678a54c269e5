//! Each kind of template in the paper's figures, learned from fixes and used somewhere new.

use miner::{Options, Profile, SkipReason, TemplateShape};

use crate::repo::{Repo, mine};
use crate::shop::{Shop, path_of};

fn with_library(source: &str, name: &str, fixes: &[(&str, &str)]) -> Shop {
    let mut repo = Repo::new("shop");
    repo.write(&path_of(name), format!("package shop;\n{source}"));
    repo.fix("Part", fixes);
    Shop::mined(repo)
}

/// Figure 4.
#[test]
fn names_that_differ_become_one_hole() {
    let shop = Shop::learning(&[
        ("sb.setLength(sb.length() - 2);", "if (sb.length() > 1) {\n    sb.setLength(sb.length() - 2);\n}"),
        (
            "out.setLength(out.length() - 2);",
            "if (out.length() > 1) {\n    out.setLength(out.length() - 2);\n}",
        ),
        ("sb.setLength(sb.length() - 2);", "if (sb.length() > 1) {\n    sb.setLength(sb.length() - 2);\n}"),
    ]);
    assert_eq!(shop.only_template().defect(), "$1.setLength($1.length() - 2);");
    assert_eq!(shop.only_template().shape(), TemplateShape::Guard);

    shop.check_fix(
        "StringBuilder row = new StringBuilder();\nrow.setLength(row.length() - 2);",
        "StringBuilder row = new StringBuilder();\nif (row.length() > 1) {\n    row.setLength(row.length() - 2);\n}",
    );
    shop.check_silent("sb.setLength(out.length() - 2);");
    shop.check_silent("if (sb.length() < 2) return;\nsb.setLength(sb.length() - 2);");
}

/// Figure 9. No two of the fixes drop the same argument, so only their cluster shows the pattern.
#[test]
fn api_modification_is_generalized_across_a_cluster() {
    let shop = with_library(
        "class Quotes {
            @Deprecated static String of(String item, String region, int copies) { return item; }
            static String of(String item, int copies) { return item; }
        }",
        "Quotes",
        &[
            ("Quotes.of(text, dir.getName(), names.size());", "Quotes.of(text, names.size());"),
            ("Quotes.of(text, other, map.size());", "Quotes.of(text, map.size());"),
            ("Quotes.of(other, dir.getPath(), sb.length());", "Quotes.of(other, sb.length());"),
        ],
    );
    shop.check_fix("Quotes.of(\"pen\", dir.getParent(), 2);", "Quotes.of(\"pen\", 2);");
    shop.check_silent("Quotes.of(\"pen\", 2);");
}

/// Figure 10.
#[test]
fn validation_check_wraps_its_statement() {
    let guarded =
        |list: &str| format!("if ({list} != null && !{list}.isEmpty()) {{\n    Query.within({list});\n}}");
    let shop = with_library(
        "class Query { static void within(java.util.List<String> values) {} }",
        "Query",
        &[("Query.within(names);", guarded("names").as_str()); 3],
    );

    shop.check_fix(
        "List<String> ids = null;\nQuery.within(ids);",
        &format!("List<String> ids = null;\n{}", guarded("ids")),
    );
    shop.check_silent("if (names == null) return;\nQuery.within(names);");
}

/// Figure 11.
#[test]
fn api_wrapping_replaces_a_sequence_with_the_helper() {
    let steps = |name: &str, part: &str| {
        format!("String {name} = {part}.trim();\n{name} = {name}.replace(' ', '-');\nnames.add({name});")
    };
    let shop = with_library(
        "class Slugs {
            static void add(java.util.List<String> all, String title) {
                String slug = title.trim();
                slug = slug.replace(' ', '-');
                all.add(slug);
            }
        }",
        "Slugs",
        &[
            (&steps("slug", "text"), "Slugs.add(names, text);"),
            (&steps("key", "other"), "Slugs.add(names, other);"),
            (&steps("id", "text"), "Slugs.add(names, text);"),
        ],
    );
    shop.check_fix(&steps("label", "dir.getName()"), "Slugs.add(names, dir.getName());");
    shop.check_silent(&format!("{}\nsb.append(label);", steps("label", "text")));

    let helper = std::fs::read_to_string(shop.repo.path().join(path_of("Slugs"))).unwrap();
    assert!(shop.check_file(&path_of("Slugs"), &helper).is_empty());
}

/// Figure 12.
#[test]
fn a_call_moves_to_another_class() {
    let mut repo = Repo::new("shop");
    repo.write(
        &path_of("Rates"),
        "package shop; class Rates { static String unit(String code) { return code; } }",
    );
    repo.write(
        &path_of("Prices"),
        "package shop; class Prices { static String unit(String code) { return code; } }",
    );
    repo.fix_thrice("String unit = Rates.unit(text);", "String unit = Prices.unit(text);");
    let shop = Shop::mined(repo);

    assert_eq!(shop.only_template().title(), "Use `Prices.unit()` instead of `Rates.unit()`");
    shop.check_fix("sb.append(Rates.unit(other + \"x\"));", "sb.append(Prices.unit(other + \"x\"));");
}

#[test]
fn comments_logging_and_assertions_are_no_part_of_a_pair() {
    let mut repo = Repo::new("shop");
    repo.fix_thrice(
        "log.info(\"a\" + text.trim());\nassert text.isEmpty();\nAssert.state(text.isEmpty());\ntext.strip(); // old",
        "log.debug(\"a\" + text.strip());\nassert text.isBlank();\nAssert.state(text.isBlank());\ntext.strip(/* new */);",
    );
    assert_eq!(repo.mine().summary.pairs, 0);
}

#[test]
fn the_paper_profile_reads_only_small_keyword_commits_and_does_not_vet() {
    let mut repo = Repo::new("shop");
    for number in 0..12 {
        repo.write_class(&format!("Part{number}"), "text.indexOf(other);\ntext.trim();\nsb.reverse();");
    }
    repo.commit("ana", "Add the shop");
    for (number, message) in ["Fix the search", "修复查找"].into_iter().enumerate() {
        repo.write_class(
            &format!("Part{number}"),
            "text.lastIndexOf(other);\ntext.trim();\nif (sb != null) sb.reverse();",
        );
        repo.commit("bo", message);
    }
    for (numbers, message) in [(2..3, "Polish"), (3..4, "Polish"), (4..10, "Fix trimming")] {
        numbers.for_each(|number| {
            repo.write_class(&format!("Part{number}"), "text.indexOf(other);\ntext.strip();\nsb.reverse();")
        });
        repo.commit("bo", message);
    }
    let mut options = Options::default();
    options.profile = Profile::Paper;
    let mined = mine(&[&repo], &options);

    let learned: Vec<_> = mined
        .templates
        .templates()
        .iter()
        .map(|template| (template.patch(), template.state().speaks()))
        .collect();
    assert_eq!(learned, [("$1.lastIndexOf($2)", true)]);
    assert_eq!(mined.summary.skipped[&SkipReason::NoFixKeyword], 3);
    assert_eq!(mined.summary.skipped[&SkipReason::TooManyFiles], 1);
}
