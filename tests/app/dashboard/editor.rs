//! The editor: what it saves speaks where its page says, and nothing that was typed is lost.

use super::browser::review;
use super::visitor::{Page, Visitor};
use crate::harness::github::Fault;
use crate::harness::sample::{self, Mistake, NULL_UNSAFE_EQUALS};
use crate::harness::world::{ACME, Repo, Visibility, World};
use crate::scenario::{shop_that_fixed, world};

const SHOUTS: &str = "return name.toUpperCase();";
const LOCALE: (&str, &str) = ("a.toUpperCase()", "a.toUpperCase(Locale.ROOT)");

/// Two private repositories and a public one.
pub fn company() -> (World, [Repo; 3]) {
    let world = world();
    let repos = [("shop", Visibility::Private), ("tools", Visibility::Private), ("site", Visibility::Public)];
    let repos = repos.map(|(name, visibility)| world.create_repo(ACME, name, visibility));
    for repo in &repos {
        repo.git.commit("main", None, "ana", "Begin", &[sample::setter("Basket", "this.limit")]);
    }
    world.install(ACME);
    world.server.finish("mine");
    (world, repos)
}

/// What the next pull request with this code is told.
pub fn said(world: &World, repo: &Repo, java: &str) -> String {
    review(world, repo, java).as_array().unwrap().iter().filter_map(|body| body.as_str()).collect()
}

impl Visitor {
    pub fn infer(&self, home: &Repo, example: &[(&str, &str)]) -> Page {
        self.post("/i/1/teach", &[&[("home", home.id.to_string().as_str())], example].concat())
    }

    /// Sends the editor's form as `editor` shows it, but for `typed`. `button` is `preview` or `save`.
    pub fn submit(&self, editor: &Page, button: &str, typed: &[(&str, &str)]) -> Page {
        let mut fields = editor.form();
        fields.extend(typed.iter().map(|(name, value)| (name.to_string(), value.to_string())));
        let fields = Vec::from_iter(fields.iter().map(|(name, value)| (name.as_str(), value.as_str())));
        self.post(&format!("/i/1/teach/{button}"), &fields)
    }

    fn edit(&self, template: &Page) -> Page {
        self.get(&template.links("/edit")[0])
    }
}

#[test]
fn a_template_for_all_that_is_set_to_one_repository_speaks_only_there() {
    let (world, repos) = company();
    let heard = || repos.each_ref().map(|repo| !said(&world, repo, SHOUTS).is_empty());
    let ana = world.sign_in("ana");

    let taught = ana.teach(&repos[0], LOCALE.0, LOCALE.1, "all");
    taught.assert_says("It speaks in acme/shop and acme/tools from the next review on");
    taught.assert_says(
        "It is silent in acme/site: what is taught in a private repository stays out of public ones",
    );
    assert_eq!(heard(), [true, true, false]);

    ana.get(&taught.links("/places")[0]).assert_says("the 2 repositories that get it");

    let editor = ana.edit(&taught);
    editor.assert_says("the other repositories lose what was taught for all");
    let narrowed = ana.submit(&editor, "save", &[("reach", "home"), ("title", "Only for the shop")]);
    narrowed.assert_says("It speaks in acme/shop from the next review on");
    narrowed.assert_says("It is silent in acme/site and acme/tools: it is taught for acme/shop only");
    assert_eq!(heard(), [true, false, false]);
    ana.get("/i/1/audit").assert_says("no longer for all repositories");

    let everywhere = narrowed.links("/edit")[0].split("/edit").next().unwrap().to_owned();
    let editor = ana.edit(&ana.get(&everywhere));
    assert_eq!([&editor.form()["title"], &editor.form()["reach"]], ["Only for the shop", "home"]);
    ana.submit(&editor, "save", &[("reach", "all")]).assert_says("It speaks in acme/shop and acme/tools");
    assert_eq!(heard(), [true, true, false]);
}

#[test]
fn one_repositorys_version_leaves_the_others_theirs_and_edit_opens_the_one_that_is_shown() {
    let (world, [shop, tools, _]) = company();
    world.invite("sam", &shop, true);
    let (ana, sam) = (world.sign_in("ana"), world.sign_in("sam"));
    let taught = ana.teach(&shop, LOCALE.0, LOCALE.1, "all");

    let own = ana.submit(&ana.edit(&taught), "save", &[("reach", "variant"), ("title", "House rule")]);

    own.assert_says("It speaks in acme/shop from").assert_says("Another version holds in acme/tools");
    assert!(said(&world, &shop, SHOUTS).contains("House rule"));
    assert!(said(&world, &tools, SHOUTS).contains("**Pass"));
    assert!(ana.edit(&taught).form()["title"].starts_with("Pass"));
    assert_eq!(ana.edit(&own).form()["title"], "House rule");

    // Neither a later edit of that version, nor someone who cannot write to the others, takes theirs.
    ana.submit(&ana.edit(&own), "save", &[]).assert_says("Another version holds in acme/tools");
    let address = own.links("/edit")[0].clone();
    ana.post(&address.replace("/edit", "/delete"), &[("home", &shop.id.to_string())]);
    let saved = sam.submit(&sam.get(&address), "save", &[("title", "By Sam")]);
    assert!(saved.text().contains("It speaks in acme/shop") && !saved.text().contains("tools"));
    assert!(said(&world, &tools, SHOUTS).contains("**Pass"));
}

#[test]
fn after_save_the_page_says_what_keeps_a_template_silent() {
    let (world, [shop, tools, site]) = company();
    let settings = |repo: &Repo, text: &str| {
        world.push_to_main(repo, "ana", "Set Precfix up", &[(".github/precfix.yml".into(), text.into())]);
        world.server.finish("mine");
    };
    let ana = world.sign_in("ana");
    let state = ana.teach(&site, LOCALE.0, LOCALE.1, "all").links("/edit")[0].replace("/edit", "/state");
    ana.post(&state, &[("action", "retire"), ("where", &shop.id.to_string())]);
    settings(&tools, "min_confidence: 0.95");

    let saved = ana.teach(&site, LOCALE.0, LOCALE.1, "all");

    saved.assert_says("It speaks in acme/site from").assert_says("It is silent in acme/shop: ana retired it");
    saved.assert_says("It is silent in acme/tools:").assert_says("min_confidence");
    assert_eq!([&shop, &tools, &site].map(|repo| said(&world, repo, SHOUTS).is_empty()), [true, true, false]);

    settings(&tools, "shadow: true");
    settings(&shop, "share_lessons: false");
    ana.teach(&site, LOCALE.0, LOCALE.1, "all").assert_says("It is silent in acme/tools: with shadow: true");
    let kept = ana.teach(&shop, "a.toLowerCase()", "a.toLowerCase(Locale.ROOT)", "all");
    kept.assert_says("It is silent in acme/tools: acme/shop has share_lessons: false");
}

#[test]
fn a_type_that_does_not_exist_is_refused_and_one_with_arguments_is_accepted() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let ana = world.sign_in("ana");
    let editor = ana.infer(&shop, &[("before", "$1.size() == 0"), ("after", "$1.isEmpty()")]);

    for name in ["string", "java.util.Lsit"] {
        let refused = ana.submit(&editor, "save", &[("types$1", name), ("message", "Say what you mean.")]);
        refused.assert_says("This template is refused").assert_says(name).assert_says("Nothing is saved");
        assert_eq!([&refused.form()["types$1"], &refused.form()["message"]], [name, "Say what you mean."]);
    }
    assert!(ana.get("/i/1/templates?type=taught").links("/templates/").is_empty());

    let types = [("types$1", "List<String>, Map<String, String>")];
    ana.submit(&editor, "save", &types).assert_says("of type java.util.List or java.util.Map");
    let asks = |class: &str| format!("java.util.{class} all = load(); return all.size() == 0;");
    assert!(said(&world, &shop, &asks("Map<String, String>")).contains("all.isEmpty()"));
    assert_eq!(said(&world, &shop, &asks("Set<String>")), "");
}

#[test]
fn made_words_follow_the_rule_and_a_persons_words_stay() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let ana = world.sign_in("ana");
    let editor = ana.infer(&shop, &[("before", LOCALE.0), ("after", LOCALE.1)]);
    let title = editor.form()["title"].clone();
    assert!(title.contains("toUpperCase"), "{title}");

    let same = ana.submit(&editor, "preview", &[]);
    let broken = ana.submit(&same, "preview", &[("patch", "$2.(")]);
    let lower = [("defect", "$1.toLowerCase()"), ("patch", "$1.toLowerCase(Locale.ROOT)")];
    let changed = ana.submit(&broken, "preview", &lower);
    let named = ana.submit(&changed, "preview", &[("title", "Mind Turkish")]);

    assert_eq!(
        [&same, &broken].map(|page| (page.status, page.form()["title"] == title)),
        [(200, true), (422, true)]
    );
    assert_eq!(changed.form()["title"], title.replace("Upper", "Lower"));
    assert_eq!(
        ana.submit(&named, "preview", &[("patch", "$1.toLowerCase(Locale.US)")]).form()["title"],
        "Mind Turkish"
    );
}

#[test]
fn a_draft_outlives_an_outage_a_stale_token_a_restart_and_its_deleted_template() {
    let (mut world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let ana = world.sign_in("ana");
    let taught = ana.teach(&shop, LOCALE.0, LOCALE.1, "all");
    let (editor, typed) = (ana.edit(&taught), [("title", "An hour of work")]);
    let title_behind = |refusal: &Page| ana.get(&refusal.links("kept=")[0]).form()["title"].clone();

    world.inject("/user/installations", Fault::Outage);
    let outage = ana.submit(&editor, "save", &typed);
    world.github.state().faults.clear();
    let stale = ana.submit(&editor, "save", &[typed[0], ("csrf", "of yesterday")]);
    assert_eq!([outage.status, stale.status], [503, 403]);
    assert_eq!([&outage, &stale].map(title_behind), ["An hour of work"; 2]);
    assert_eq!(world.sign_in("nobody").get(&stale.links("kept=")[0]).status, 404);

    world.restart(|_| {});
    let ana = Visitor::new(&world.server.url);
    let ended = ana.submit(&editor, "save", &typed);
    ended.assert_says("Your draft is kept");
    let at_github = ana.get_once(&ended.links("/auth/login")[0]).location();
    let back = ana.get(&format!("{at_github}&login=ana"));
    assert_eq!(back.form()["title"], "An hour of work");
    ana.get(&stale.links("kept=")[0]).assert_says("That draft is gone");

    let delete = taught.links("/edit")[0].replace("/edit", "/delete");
    ana.post(&delete, &[("home", &shop.id.to_string()), ("shared", "on")]);
    let orphan = ana.submit(&back, "save", &[]);
    assert_eq!(orphan.assert_says("no longer has the template").form()["title"], "An hour of work");
}

#[test]
fn a_commit_that_adds_a_null_check_teaches_and_so_does_an_example_under_an_import() {
    const UNCHECKED: Mistake = Mistake::new(
        "int width(String $1)",
        "String value = System.getProperty($1); return value.length();",
        "String value = System.getProperty($1); if (value == null) throw new IllegalStateException($1); return value.length();",
        "Fix a crash in",
    );
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    world.push_to_main(&shop, "ana", "Add a ruler", &[UNCHECKED.made_in("Ruler", "key")]);
    world.push_to_main(&shop, "ana", "Check the width", &[UNCHECKED.avoided_in("Ruler", "key")]);
    world.server.finish("mine");
    let ana = world.sign_in("ana");

    let editor = ana.infer(&shop, &[("commit", &shop.git.tip("main").unwrap())]);
    assert!(editor.form()["defect"].contains("getProperty"), "{}", editor.text());
    ana.submit(&editor, "save", &[]).assert_says("It speaks in acme/shop");

    let before = "import java.util.Date;\nnew Date($1).getTime()";
    let editor = ana.infer(&shop, &[("before", before), ("after", "$1")]);
    assert_eq!((editor.status, editor.form()["uses"].as_str()), (200, "java.util.Date"), "{}", editor.text());
}
