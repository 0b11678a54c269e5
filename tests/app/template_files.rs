//! What people decide or write in a template file survives mining, and settings that cannot be
//! read are never taken for absent.

use std::fs;

use miner::{State, Template, TemplateSet};

use crate::desk::Desk;
use crate::harness::sample::DEFAULT_CHARSET;

const MINE: &str = "mine shop --out t.toml";
const BY_HAND: &str = "
[[templates]]
id = 'by-hand'
title = 'Strip it'
state = 'active'
patch_type = 'bug'
confidence = 1.0
rule = { defect = '$1.trim()', patch = '$1.strip()' }
";

impl Desk {
    fn mined() -> Self {
        let desk = Self::new();
        assert_eq!(desk.run("", MINE).status, 0);
        desk
    }

    fn file(&self) -> String {
        fs::read_to_string(self.path("t.toml")).unwrap()
    }

    fn edit(&self, change: impl FnOnce(String) -> String) {
        fs::write(self.path("t.toml"), change(self.file())).unwrap();
    }

    fn template_about(&self, call: &str) -> Template {
        let set = TemplateSet::parse(&self.file()).unwrap();
        let mut rules = set.templates().iter().filter(|template| template.detector().is_none());
        rules.find(|template| template.defect().contains(call)).unwrap().clone()
    }

    fn fix_once_more(&self) {
        self.commit("dara", "Add a service", DEFAULT_CHARSET.made_in("Late", "value"));
        self.commit("eli", DEFAULT_CHARSET.subject, DEFAULT_CHARSET.avoided_in("Late", "value"));
    }
}

#[test]
fn a_retirement_and_edits_by_hand_survive_mining() {
    let desk = Desk::mined();
    let untouched = desk.file();
    assert!(!desk.run("", MINE).err.contains("Kept") && desk.file() == untouched);

    let (charset, listing) = (desk.template_about("getBytes"), desk.template_about("fileNames"));
    desk.edit(|text| text.replace(&format!("{}\"", charset.title()), "Name it\" # Ana's words") + BY_HAND);
    desk.run("", &format!("templates retire {} --templates t.toml", listing.id()));
    desk.fix_once_more();
    assert!(desk.run("", MINE).err.contains("Kept your edits to 3 templates"));

    let now = desk.template_about("getBytes");
    assert_eq!((now.title(), now.evidence().fixes.len()), ("Name it", 4));
    assert_eq!(desk.template_about("fileNames").state(), State::Retired);
    assert_eq!(desk.template_about("trim").id(), "by-hand");
    let file = desk.file();
    assert!(file.contains(&format!("# Ana's words\n[[templates]]\nid = \"{}\"", charset.id())), "{file}");

    for stage in ["extract shop", "rules", "count shop", "merge --out t.toml"] {
        assert_eq!(desk.run("", &format!("shard {stage} --shards shards")).status, 0);
    }
    assert_eq!(desk.file(), file);
    assert!(!desk.path("t.toml.bak").exists());
}

#[test]
fn a_file_from_the_first_release_keeps_what_can_be_told_and_is_saved() {
    let desk = Desk::mined();
    let (charset, listing) = (desk.template_about("getBytes"), desk.template_about("fileNames"));
    desk.edit(|text| {
        TemplateSet::parse(&text).unwrap().to_toml().replace(charset.title(), "Name it") + BY_HAND
    });
    desk.run("", &format!("templates retire {} --templates t.toml", listing.id()));
    let before = desk.file();
    desk.fix_once_more();

    let said = desk.run("", MINE).err;
    assert!(said.contains("t.toml.bak") && said.contains("edits to 3 templates"), "{said}");
    assert_eq!(fs::read_to_string(desk.path("t.toml.bak")).unwrap(), before);
    assert_eq!(desk.template_about("getBytes").title(), "Name it");
    assert_eq!(desk.template_about("fileNames").state(), State::Retired);
}

#[test]
fn a_file_that_cannot_be_read_is_saved_beside_earlier_copies() {
    let desk = Desk::mined();
    for (mistake, copy) in [("title = ", "t.toml.bak"), ("[[", "t.toml.2.bak")] {
        desk.edit(|text| text + mistake);
        assert!(desk.run("", MINE).err.contains(copy));
        assert!(fs::read_to_string(desk.path(copy)).unwrap().ends_with(mistake));
    }
    assert!(fs::read_to_string(desk.path("t.toml.bak")).unwrap().ends_with("title = "));
}

#[cfg(unix)]
#[test]
fn linked_settings_are_obeyed_and_a_broken_link_is_no_absence() {
    let desk = Desk::mined();
    desk.git("", "init -q -b main other");
    desk.git("other", "commit -q --allow-empty -m Begin");
    desk.make(&DEFAULT_CHARSET, "Export");
    fs::create_dir(desk.path("shop/.github")).unwrap();
    std::os::unix::fs::symlink("../settings.yml", desk.path("shop/.github/precfix.yml")).unwrap();
    let settings = "share_lessons: false\npaths:\n  exclude: ['src/**']\n";
    desk.commit("dara", "Keep to ourselves", ("settings.yml".into(), settings.into()));
    let check = |arguments: &str| desk.run("", &format!("check --templates t.toml --repo shop{arguments}"));
    assert_eq!((check("").status, check(" --head HEAD").status), (0, 0));
    assert!(desk.run("", "mine shop other --out both.toml").err.contains("shop keeps its lessons"));

    desk.git("shop", "rm -q settings.yml");
    desk.git("shop", "commit -q -m Remove");
    check("").assert_refused("symbolic link", "point the link");
    check(" --head HEAD").assert_refused("symbolic link", "point the link");
    for command in ["mine shop other --out both.toml", "replay shop --since 2001-01-01 --templates t.toml"] {
        assert!(desk.run("", command).err.contains("leads to nothing; going on without it"), "{command}");
    }
    let mut both = TemplateSet::parse(&fs::read_to_string(desk.path("both.toml")).unwrap()).unwrap();
    // A detector's example may have any call in it.
    both.retain(|template| template.detector().is_none());
    assert!(!both.to_toml().contains("getBytes"));
}

#[test]
fn a_template_stays_disabled_under_the_id_that_it_had_before_a_rename() {
    let desk = Desk::new();
    let class = |name: &str, members: &str| {
        (format!("src/main/java/shop/{name}.java"), format!("package shop;\nclass {name} {{ {members} }}\n"))
    };
    let caller = |name: &str, call: &str| class(name, &format!("void send(String text) {{ {call}(text); }}"));
    let members = "static void pack(String parcel) {} static void wrap(String parcel) {}";
    desk.commit("dara", "Add the stock", class("Stock", members));
    for person in ["ana", "bo", "chen"] {
        desk.commit("dara", "Add a sender", caller(&format!("Of{person}"), "Stock.pack"));
        desk.commit(person, "Fix a broken parcel", caller(&format!("Of{person}"), "Stock.wrap"));
    }
    desk.run("", MINE);
    let old = desk.template_about("Stock.pack");
    fs::remove_file(desk.write(class("Stock", members))).unwrap();
    ["Ofana", "Ofbo", "Ofchen"].into_iter().for_each(|name| _ = desk.write(caller(name, "Depot.wrap")));
    desk.commit("eli", "Choose a better name", class("Depot", members));
    fs::remove_file(desk.path("t.toml")).unwrap();
    desk.run("", MINE);
    desk.write(caller("Late", "Depot.pack"));
    let found = || desk.run("shop", "check --templates ../t.toml --format json").classes();
    assert_eq!(found(), ["Late"]);

    desk.write((".github/precfix.yml".to_owned(), format!("disabled_templates: ['{}']", old.id())));

    assert_eq!(found(), [""; 0]);
}
