//! docs/detectors.md is made from the detectors themselves.

use std::collections::BTreeMap;
use std::fs;

use miner::{Template, TemplateSet};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/detectors.md");

const INTRODUCTION: &str = "# Built-in detectors

A *detector* knows one kind of mistake, and needs no history to find it. Each has a [template](templates.md)
under its id, which takes [votes](reviews.md#responses) like any other. A *family* groups the templates that
are about one kind of mistake. A mined template has a family too, which `precfix templates show` prints.

| To | Do this |
|---|---|
| Run the detectors without mining | `precfix check --no-history` |
| Silence one in a class or method | Name its id or its family in `@SuppressWarnings` |
| Silence one in a repository or folder | List it under `disabled_templates`, or its family under `disabled_families`, in [the settings](config.md) |

Detectors say nothing about test code. In each example, the lines after `-` have the mistake, and those after
`+` put it right.

This page is generated from the code by `UPDATE_DOCS=1 cargo test --workspace --test app detectors_page`.
";

fn example(template: &Template) -> String {
    let [old, new] = [template.defect(), template.patch()].map(|code| format!("{code}\n"));
    let line =
        |change: similar::Change<&str>| format!("{}{}", change.tag(), change.value()).trim_end().to_owned();
    Vec::from_iter(similar::TextDiff::from_lines(&old, &new).iter_all_changes().map(line)).join("\n")
}

fn section(template: &Template) -> String {
    let state = match template.state().speaks() {
        true => "",
        false => " It starts in [shadow](templates.md#states-and-scopes).",
    };
    let (id, title, why) = (template.id(), template.title(), template.message());
    format!("\n### `{id}`\n\n**{title}.** {why}{state}\n\n```diff\n{}\n```\n", example(template))
}

fn page() -> String {
    let (set, mut families) = (TemplateSet::built_in(), BTreeMap::<_, BTreeMap<_, _>>::new());
    for template in set.templates() {
        families.entry(template.family()).or_default().insert(template.id(), template);
    }
    let mut page = format!("{INTRODUCTION}\n| Family | Detectors |\n|---|---|\n");
    for (family, members) in &families {
        let ids = Vec::from_iter(members.keys().map(|id| format!("`{id}`"))).join(", ");
        page += &format!("| [`{family}`](#family-{family}) | {ids} |\n");
    }
    for (family, members) in &families {
        page += &format!("\n## Family `{family}`\n");
        page.extend(members.values().copied().map(section));
    }
    page
}

#[test]
fn the_page_lists_the_detectors_as_they_are() {
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(PAGE, page()).unwrap();
    }
    let published = fs::read_to_string(PAGE).unwrap().replace("\r\n", "\n");
    assert!(published == page(), "docs/detectors.md is stale; run this test again with UPDATE_DOCS=1");
}
