//! Each change on a template's page says what is now in force, and the next pull request bears it out.

use super::visitor::{Page, Visitor};
use crate::harness::git::File;
use crate::harness::sample::{self, Mistake, NULL_UNSAFE_EQUALS};
use crate::harness::world::{ACME, Repo, Visibility, World};
use crate::scenario::{unsafe_equals, world};
use crate::template_states::{SWAP, blank_test, half_adopted_helper};

pub fn commit(repo: &Repo, person: &str, message: &str, file: File) -> String {
    repo.git.commit("main", repo.git.tip("main").as_deref(), person, message, &[file])
}

/// A private `shop` with this history, and a second repository with nothing to learn from.
pub fn two_repositories(second: Visibility, history: impl FnOnce(&Repo)) -> (World, Repo, Repo) {
    let world = world();
    let (shop, stock) =
        (world.create_repo(ACME, "shop", Visibility::Private), world.create_repo(ACME, "stock", second));
    history(&shop);
    commit(&stock, "dara", "Begin", sample::setter("Shelf", "this.limit"));
    world.install(ACME);
    world.server.finish("mine");
    (world, shop, stock)
}

impl Visitor {
    /// The path of the one mined template that has these words.
    pub fn find(&self, words: &str) -> String {
        let list = self.get(&format!("/i/1/templates?type=mined&q={words}"));
        let [link] =
            list.links("/templates/").try_into().unwrap_or_else(|_| panic!("not one in {}", list.text()));
        link.split('?').next().unwrap().to_owned()
    }

    pub fn decide(&self, template: &str, action: &str, there: Option<&Repo>) -> Page {
        let there = there.map(|repo| repo.id.to_string()).unwrap_or_default();
        self.post(&format!("{template}/state"), &[("action", action), ("where", &there)])
    }
}

impl Page {
    fn offers(&self, action: &str) -> bool {
        self.body.contains(&format!(r#"name="action" value="{action}""#))
    }
}

pub fn comments_in<const N: usize>(world: &World, repos: [&Repo; N], files: &[File]) -> [usize; N] {
    repos.map(|repo| world.new_comments(&world.open_pull(repo, files)).len())
}

/// A history whose one template is in shadow, since most of the code does without the fix.
pub fn mostly_unchecked(shop: &Repo) {
    sample::UNCHECKED_LISTING.teach(shop);
    for class in ["A", "B", "C", "D"] {
        commit(shop, "dara", "Add a report", sample::UNCHECKED_LISTING.made_in(class, "folder"));
    }
}

#[test]
fn a_retirement_and_a_promotion_can_each_be_taken_back_and_leave_it_as_it_was() {
    let (world, shop, stock) = two_repositories(Visibility::Private, mostly_unchecked);
    let (ana, careless) = (world.sign_in("ana"), [sample::UNCHECKED_LISTING.made_in("Late", "folder")]);
    let (template, speaks) = (ana.find("fileNames"), || comments_in(&world, [&shop, &stock], &careless));

    let retired = ana.decide(&template, "retire", Some(&stock));
    assert!(
        retired.body.contains(&format!(r#"<option value="{}" selected>"#, stock.id))
            && retired.offers("restore")
    );
    ana.decide(&template, "restore", Some(&stock))
        .assert_says("It does not speak there: too little to go on");
    assert_eq!(speaks(), [0, 0]);

    ana.decide(&template, "promote", Some(&shop))
        .assert_says("Promoted. It speaks in acme/shop from the next review on.");
    assert_eq!(speaks(), [1, 0]);

    ana.decide(&template, "retire", None).assert_says("Retired. It will not be suggested there again.");
    assert_eq!(speaks(), [0, 0]);
    let restored = ana.decide(&template, "restore", None);
    assert!(
        restored.assert_says("It speaks in acme/shop").assert_says("in 1 of 2 repositories").offers("demote")
    );
    assert_eq!(speaks(), [1, 0]);

    ana.decide(&template, "demote", Some(&shop))
        .assert_says("The promotion is taken back. It does not speak there");
    assert_eq!(speaks(), [0, 0]);
}

#[test]
fn nothing_is_offered_or_done_where_a_template_does_not_apply() {
    let (world, shop, public) =
        two_repositories(Visibility::Public, |shop| drop(NULL_UNSAFE_EQUALS.teach(shop)));
    let ana = world.sign_in("ana");
    let template = ana.find("equals");

    let page = ana.get(&template);
    assert!(
        page.body.contains(&format!(r#"<option value="{}">"#, shop.id))
            && !page.body.contains("acme&#x2f;stock")
    );
    for action in ["promote", "retire"] {
        let refusal = ana.decide(&template, action, Some(&public));
        assert_eq!(
            refusal.assert_says("It does not apply in acme/stock, so nothing was changed").status,
            400
        );
    }
    let id = template.rsplit('/').next().unwrap();
    let (status, said) = world.run(&["templates", "restore", id, "--repo", "acme/stock"]);
    assert!(status == 2 && said.contains("does not apply in acme/stock"), "{said}");
    ana.decide(&template, "promote", None).assert_says("It speaks in acme/shop from");
    assert_eq!(comments_in(&world, [&shop, &public], &unsafe_equals()), [1, 0]);
}

#[test]
fn a_promoted_template_speaks_or_the_page_says_why_not() {
    let (world, shop, _) = two_repositories(Visibility::Private, |shop| {
        half_adopted_helper(&|person, message, file| drop(commit(shop, person, message, file)));
        SWAP.teach(shop);
        crate::config::write(shop, "min_confidence: 0.6");
    });
    let (ana, late) = (world.sign_in("ana"), [blank_test("Late", false)]);
    let (helper, swap) = (ana.find("Texts.isBlank"), ana.find("equalsIgnoreCase"));

    ana.decide(&helper, "promote", Some(&shop))
        .assert_says("It speaks in acme/shop")
        .assert_says("12 places left alone");
    ana.get(&format!("{helper}/places")).assert_says("12 places");
    assert_eq!(comments_in(&world, [&shop], &late), [1]);

    let page = ana.get(&swap);
    assert!(
        !page.assert_says("it would flag its own result").offers("promote")
            && !page.text().contains("left alone")
    );
    assert_eq!(ana.decide(&swap, "promote", None).assert_says("It cannot speak").status, 400);

    world.push_to_main(
        &shop,
        "ana",
        "Hush",
        &[(".github/precfix.yml".into(), "disabled_families: [migration]".into())],
    );
    world.server.finish("mine");
    ana.decide(&helper, "promote", Some(&shop))
        .assert_says("It does not speak there: disabled_families lists migration");
    assert_eq!(comments_in(&world, [&shop], &late), [0]);
}

fn lost_cause(class: &str, exception: &str, cause: &str) -> File {
    let body = format!(
        "try {{ file.createNewFile(); }} catch (java.io.IOException e) {{ throw new {exception}(text{cause}); }}"
    );
    Mistake::new("void make(java.io.File file, String text)", body.leak(), "", "").made_in(class, "")
}

/// One fix for each of these exceptions, all of which other code, too, gives their cause. So does code
/// that throws `SecurityException`, which no fix was about.
fn causes_passed(shop: &Repo, exceptions: &[&str]) -> Vec<String> {
    for (number, exception) in exceptions.iter().chain(&["SecurityException"]).cycle().take(12).enumerate() {
        commit(shop, "dara", "Add a service", lost_cause(&format!("Service{number}"), exception, ", e"));
    }
    let fix = |(person, exception): (&str, &&str)| {
        commit(shop, "dara", "Add a store", lost_cause(&format!("StoreOf{person}"), exception, ""));
        commit(shop, person, "Fix the lost cause", lost_cause(&format!("StoreOf{person}"), exception, ", e"))
    };
    ["ana", "bo", "chen"].into_iter().zip(exceptions).map(fix).collect()
}

#[test]
fn a_template_whose_only_fix_is_voted_out_goes_to_shadow_and_does_not_return_by_analogy() {
    let (mut fixes, kinds) =
        (Vec::new(), ["IllegalStateException", "IllegalArgumentException", "RuntimeException"]);
    let (world, ..) = two_repositories(Visibility::Private, |shop| fixes = causes_passed(shop, &kinds));
    let ana = world.sign_in("ana");
    let template = ana.find("IllegalStateException");
    let vote = |stance| {
        ana.post(&format!("{template}/vote"), &[("commit", &fixes[0]), ("stance", stance)]);
        world.server.finish("mine");
        ana.get(&template)
    };

    let page = vote("against");
    page.assert_says("shadow Too few fixes are left").assert_says("voted out").assert_says("Against 1");
    assert_eq!(ana.find("IllegalStateException"), template);

    vote("").assert_says("active").assert_says("1 place fixed");
}

#[test]
fn the_page_says_what_rests_on_a_fix_before_anyone_votes_on_it() {
    let (mut fixes, kinds) = (Vec::new(), ["IllegalStateException", "IllegalArgumentException"]);
    let (world, ..) = two_repositories(Visibility::Private, |shop| fixes = causes_passed(shop, &kinds));
    let ana = world.sign_in("ana");
    let (template, carried) = (ana.find("IllegalStateException"), ana.find("SecurityException"));

    let page = ana.get(&template);
    page.assert_says("1 other template rests on this fix, and may go if it is voted out");
    assert_eq!(page.links(&carried), [carried.as_str()]);
    ana.get(&carried).assert_says("Similar calls were fixed, and this one has that fix in 4 of 4 places");

    ana.post(&format!("{template}/vote"), &[("commit", &fixes[0]), ("stance", "against")]);
    world.server.finish("mine");
    assert_eq!(ana.get(&carried).status, 404);
}
