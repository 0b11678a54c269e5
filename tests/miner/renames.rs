//! Evidence and people's decisions follow a class or method that history renames.

use std::fs;

use miner::{Options, State, Template, TemplateFile, TemplateSet};

use crate::properties::in_shards;
use crate::repo::{Repo, mine};
use crate::shop::{Shop, path_of};

const STOCK: &str = "package shop;
public class Stock {
    public static String find(String key) { if (key.isEmpty()) return null; return key.trim(); }
    public String lookUp(String code) { return code.isBlank() ? null : code; }
    public static String pack(String parcel) { return parcel.intern(); }
    public static String wrap(String parcel) { return parcel.strip(); }
}";

fn careless(call: &str) -> String {
    format!("String found = {call}(text);\nfound.trim();")
}

fn checked(call: &str) -> String {
    format!("String found = {call}(text);\nif (found == null) return;\nfound.trim();")
}

impl Repo {
    fn check_thrice(&mut self, prefix: &str, call: &str) {
        self.fix(prefix, &[(careless(call).as_str(), checked(call).as_str()); 3]);
    }

    /// Replaces a text in every file and in its path, in one commit.
    fn rename(&mut self, old: &str, new: &str) {
        for path in self.git(&["ls-files"]).lines() {
            let text = fs::read_to_string(self.path().join(path)).unwrap();
            fs::remove_file(self.path().join(path)).unwrap();
            self.write(&path.replace(old, new), text.replace(old, new));
        }
        self.commit("eli", "Choose a better name");
    }
}

/// Three people each added a check of this call's result.
fn shop_checking(name: &str, call: &str) -> Repo {
    let mut repo = Repo::new(name);
    repo.write(&path_of("Stock"), STOCK);
    repo.check_thrice(name, call);
    repo
}

fn shop() -> Repo {
    shop_checking("Part", "Stock.find")
}

#[track_caller]
fn about(set: &TemplateSet, call: &str) -> Template {
    let found = set.templates().iter().find(|template| template.title().contains(&format!("`{call}(")));
    found.unwrap_or_else(|| panic!("nothing about {call} in\n{}", set.to_toml())).clone()
}

/// Each template's defect, with the number of its fixes.
fn support(set: &TemplateSet) -> Vec<(&str, usize)> {
    let mut all =
        Vec::from_iter(set.templates().iter().map(|each| (each.defect(), each.evidence().fixes.len())));
    all.sort_unstable();
    all
}

#[track_caller]
fn assert_succeeds(old: &Template, new: &Template) {
    assert_ne!(old.id(), new.id());
    assert!(old.lineage().continues_in(new));
    assert!(new.evidence().former_ids.contains(old.id()));
}

#[test]
fn fixes_count_for_the_new_name_of_a_class() {
    for (old, new) in [("Stock.find", "Depot.find"), ("new Stock().lookUp", "new Depot().lookUp")] {
        let mut repo = shop_checking("Part", old);
        let before = repo.mine().templates.templates()[0].clone();
        repo.rename("Stock", "Depot");
        let shop = Shop::mined(repo);

        assert_succeeds(&before, shop.only_template());
        assert_eq!(shop.only_template().evidence().fixes, before.evidence().fixes);
        assert_eq!(shop.offer(&careless(new)).title, before.title().replace("Stock", "Depot"));
    }
}

#[test]
fn a_rewrite_follows_its_class_to_another_package() {
    for (defect, patch) in [("Stock.pack", "Stock.wrap"), ("String.valueOf", "shop.Stock.wrap")] {
        let mut repo = Repo::new("api");
        repo.write(&path_of("Stock"), STOCK);
        repo.fix_thrice(&format!("{defect}(text);"), &format!("{patch}(text);"));
        let before = repo.mine().templates.templates()[0].clone();
        repo.rename("shop", "store");
        let after = repo.mine().templates;

        assert_succeeds(&before, &after.templates()[0]);
        assert_eq!((after.templates().len(), after.templates()[0].state()), (1, State::Active));
        assert!(!after.to_toml().contains("shop."), "{}", after.to_toml());
    }
}

#[test]
fn a_chain_of_renames_gathers_the_fixes_and_the_ids_of_every_name() {
    let (mut repo, mut earlier) = (shop(), Vec::new());
    for (old, new) in [("Stock", "Depot"), ("find", "fetch"), ("shop", "store"), ("Depot", "Stock")] {
        earlier.push(repo.mine().templates.templates()[0].clone());
        repo.rename(old, new);
        if new == "Depot" {
            repo.check_thrice("Later", "Depot.find");
        }
    }
    let now = repo.mine().templates;

    assert_eq!(support(&now), [("Stock.fetch($$1)", 6)]);
    assert_eq!(now.templates()[0].evidence().former_ids.len(), 4);
    earlier.iter().for_each(|old| assert_succeeds(old, &now.templates()[0]));
}

#[test]
fn a_rename_that_is_reverted_leaves_the_template_as_it_was() {
    let mut repo = shop();
    let before = repo.mine().templates;
    repo.rename("Stock", "Depot");
    repo.git(&["revert", "--no-edit", "HEAD"]);
    let after = repo.mine().templates;

    assert_eq!((support(&after), after.templates()[0].id()), (support(&before), before.templates()[0].id()));
}

#[test]
fn a_method_is_followed_on_its_own_class_alone() {
    let mut repo = shop_checking("Part", "new Stock().lookUp");
    let before = repo.mine().templates.templates()[0].clone();
    repo.write(&path_of("Shelf"), STOCK.replace("Stock", "Shelf"));
    repo.check_thrice("Other", "new Shelf().lookUp");
    repo.write(&path_of("Stock"), STOCK.replace("lookUp", "search"));
    (0..3).for_each(|number| repo.write_class(&format!("Part{number}"), &checked("new Stock().search")));
    repo.commit("eli", "Choose a better name");
    let after = repo.mine().templates;

    assert_eq!(support(&after), [("$1.lookUp($$2)", 3), ("$1.search($$2)", 3)]);
    assert_succeeds(&before, &about(&after, "Stock.search"));
}

#[test]
fn a_class_that_takes_an_old_name_has_only_its_own_fixes() {
    let mut repo = shop();
    let first = repo.mine().templates.templates()[0].clone();
    repo.rename("Stock", "Depot");
    repo.write(&path_of("Stock"), STOCK);
    repo.fix("Later", &[(careless("Stock.find").as_str(), checked("Stock.find").as_str()); 2]);
    let both = repo.mine().templates;
    assert_eq!(support(&both), [("Depot.find($$1)", 3), ("Stock.find($$1)", 2)]);

    let mut options = Options::default();
    options.voted_out = vec![(first.lineage(), first.evidence().fixes[0].commit.clone())];
    assert_eq!(
        support(&mine(&[&repo], &options).templates),
        [("Depot.find($$1)", 2), ("Stock.find($$1)", 2)]
    );

    repo.rename("Stock", "Shelf");
    assert_eq!(support(&repo.mine().templates), [("Depot.find($$1)", 3), ("Shelf.find($$1)", 2)]);
}

#[test]
fn a_fix_on_a_branch_that_lacks_the_rename_follows_it_too() {
    let mut repo = shop();
    repo.git(&["branch", "old"]);
    repo.rename("Stock", "Depot");
    repo.git(&["checkout", "-q", "old"]);
    repo.check_thrice("Late", "Stock.find");
    repo.git(&["checkout", "-q", "main"]);
    repo.git(&["merge", "-q", "--no-edit", "old"]);

    assert_eq!(support(&repo.mine().templates), [("Depot.find($$1)", 6)]);
}

#[test]
fn a_rename_that_a_merge_left_out_is_not_followed() {
    for (old, new) in [("Stock", "Depot"), ("find", "fetch")] {
        let mut repo = shop();
        repo.git(&["checkout", "-q", "-b", "idea"]);
        repo.rename(old, new);
        repo.git(&["checkout", "-q", "main"]);
        repo.git(&["merge", "-q", "--no-edit", "--no-ff", "--strategy=ours", "idea"]);
        repo.check_thrice("Later", "Stock.find");
        assert_eq!(support(&repo.mine().templates)[0], ("Stock.find($$1)", 6));

        repo.rename("Stock", "Shelf");
        assert_eq!(support(&repo.mine().templates)[0], ("Shelf.find($$1)", 6));
    }
}

#[test]
fn a_file_with_an_empty_package_does_not_stop_mining() {
    let mut repo = shop();
    for method in ["brew", "pour"] {
        repo.write(
            "Café.java",
            format!("package ;\nclass Café {{ int {method}(int cups) {{ return cups * 2; }} }}"),
        );
        repo.commit("eli", "Name the method");
    }
    assert_eq!(support(&repo.mine().templates), [("Stock.find($$1)", 3)]);
}

#[test]
fn a_copy_an_unlike_class_and_a_choice_of_two_are_no_renames() {
    let unlike = "package shop; class Depot { static String find(int row) { return Rows.nameOf(row); } }";
    let (depot, shelf) = (STOCK.replace("Stock", "Depot"), STOCK.replace("Stock", "Shelf"));
    for files in [
        vec![("Stock", STOCK), ("Depot", &depot)],
        vec![("Depot", unlike)],
        vec![("Depot", &depot), ("Shelf", &shelf)],
    ] {
        let mut repo = shop();
        repo.git(&["rm", "-q", &path_of("Stock")]);
        files.iter().for_each(|(class, text)| repo.write(&path_of(class), text));
        repo.commit("eli", "Rework the stock");

        assert_eq!(support(&repo.mine().templates), [("Stock.find($$1)", 3)], "{files:?}");
    }
}

#[test]
fn a_rename_holds_only_in_its_own_repository_however_that_is_mined() {
    // The second is a fork, whose fixes are the very same.
    for (prefix, call) in [("Web", "Stock.find"), ("Part", "new Stock().lookUp")] {
        let (mut api, mut web) = (shop_checking("Part", call), Repo::new("Web"));
        web.write(&path_of("Stock"), STOCK);
        web.check_thrice(prefix, call);
        let (cache, mut cached) = (tempfile::tempdir().unwrap(), Options::default());
        cached.cache = Some(cache.path().to_owned());
        let before = mine(&[&api, &web], &cached).templates.templates()[0].clone();
        api.rename("Stock", "Depot");
        let after = mine(&[&api, &web], &Options::default()).templates;

        let call = call.replace("new ", "").replace("()", "");
        let (kept, renamed) = (about(&after, &call), about(&after, &call.replace("Stock", "Depot")));
        for (template, key) in [(&kept, "Web"), (&renamed, "Part")] {
            let fixed_in = Vec::from_iter(template.evidence().fixes.iter().map(|fix| &fix.repository));
            assert_eq!(fixed_in, [key; 3]);
        }
        assert_eq!(kept.id(), before.id());
        assert_succeeds(&before, &renamed);
        assert_eq!(mine(&[&web, &api], &cached).templates.to_toml(), after.to_toml());
        assert_eq!(in_shards([&api, &web]), after.to_toml());
        assert_eq!(mine(&[&web], &cached).templates.to_toml(), web.mine().templates.to_toml());
    }
}

#[test]
fn a_retired_template_stays_retired() {
    let mut repo = shop();
    let before = TemplateFile::of_mined(repo.mine().templates).to_toml();
    let retired = TemplateFile::parse(&before.replace("state = \"active\"", "state = \"retired\"")).unwrap();
    repo.rename("Stock", "Depot");
    let after = TemplateSet::parse(&retired.mined_again(repo.mine().templates).file.to_toml()).unwrap();

    assert_eq!(support(&after), [("Depot.find($$1)", 3)]);
    assert_eq!(after.templates()[0].state(), State::Retired);
}

#[test]
fn an_edit_that_was_changed_back_under_the_new_name_counts_against_it() {
    let mut repo = Repo::new("shop");
    repo.write(&path_of("Stock"), STOCK);
    repo.fix_thrice("Stock.pack(text);", "Stock.wrap(text);");
    repo.rename("Stock", "Depot");
    repo.fix("Back", &[("Depot.wrap(text);", "Depot.pack(text);"); 2]);
    let set = repo.mine().templates;

    let mut undone =
        Vec::from_iter(set.templates().iter().map(|each| (each.defect(), each.evidence().changed_back)));
    undone.sort_unstable();
    assert_eq!(undone, [("Depot.pack($1)", 2), ("Depot.wrap($1)", 3)]);
}

#[test]
fn a_template_by_analogy_keeps_its_votes() {
    let mut repo = Repo::new("shop");
    repo.write(&path_of("Stock"), STOCK);
    (0..3).for_each(|number| repo.write_class(&format!("Habit{number}"), &checked("Stock.find")));
    repo.fix_thrice(
        "dir.listFiles().clone();",
        "File[] all = dir.listFiles();\nif (all != null) all.clone();",
    );
    let before = about(&repo.mine().templates, "Stock.find");
    repo.rename("Stock", "Depot");

    assert!(before.evidence().by_analogy);
    assert_succeeds(&before, &about(&repo.mine().templates, "Depot.find"));
}
