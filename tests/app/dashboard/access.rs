//! On every route, a person reads and changes only what is theirs, and others' text stays text.

use super::visitor::{Page, Visitor};
use crate::harness::github::Thumb;
use crate::harness::sample::{self, Mistake, NULL_UNSAFE_EQUALS};
use crate::harness::world::{ACME, Repo, Visibility, World};
use crate::scenario::{GLOBEX, files_under, unsafe_equals, world};

/// Every name that only the vault has starts with this.
const SECRET: &str = "classified";

const VAULTS_OWN: Mistake = Mistake::new(
    "Object f(String $1)",
    "return $1.split(\"classified\");",
    "return $1.split(\"classified\", 2);",
    "Fix the classified leak in",
);

/// The router's own list, so that a new route cannot go untested.
fn routes() -> Vec<(String, bool)> {
    let source = include_str!("../../../app/src/dashboard/mod.rs");
    let calls = source.split(".route(").skip(1).map(|call| call.trim_start().split_once(", ").unwrap());
    let own = calls.filter(|(path, _)| path.starts_with("\"/i/")).flat_map(|(path, handlers)| {
        let (path, handlers) = (path.trim_matches('"'), handlers.lines().next().unwrap());
        [("get(", false), ("post(", true)]
            .into_iter()
            .filter(|(call, _)| handlers.contains(call))
            .map(|(_, is_post)| (path.to_owned(), is_post))
    });
    let routes = Vec::from_iter(own);
    assert!(routes.len() >= 18, "{routes:?}");
    routes
}

/// What a request is about.
struct Subject {
    repository: String,
    template: String,
    family: &'static str,
    commit: String,
}

const DRAFT: &str = "version = 1\nrule = { defect = '$1.intern()', patch = '$1.strip()' }";

impl Subject {
    /// The answer of each route, to a request that would succeed for someone with full access.
    fn ask_all(&self, visitor: &Visitor, extra: &[(&str, &str)]) -> Vec<(String, bool, Page)> {
        let (id, job) =
            (self.repository.as_str(), format!("recover installation=1 repository={}", self.repository));
        let mut fields = Vec::from_iter(["repository", "of", "where", "home"].map(|name| (name, id)));
        fields.extend([
            ("commit", self.commit.as_str()),
            ("action", "retire"),
            ("stance", "against"),
            ("draft", DRAFT),
            ("job", &job),
        ]);
        fields.retain(|(name, _)| extra.iter().all(|(other, _)| other != name));
        fields.extend(extra);
        let query = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(&fields).finish();
        let ask = |(route, is_post): (String, bool)| {
            let path = route.replace("{installation}", "1").replace("{template}", &self.template);
            let path = path.replace("{family}", self.family);
            let page =
                if is_post { visitor.post(&path, &fields) } else { visitor.get(&format!("{path}?{query}")) };
            (route, is_post, page)
        };
        routes().into_iter().map(ask).collect()
    }
}

struct Company {
    world: World,
    shop: Repo,
    /// A template with fixes in both repositories, seen from each; and the vault's own.
    in_shop: Subject,
    shared_in_vault: Subject,
    in_vault: Subject,
}

fn company() -> Company {
    let world = world();
    let [shop, vault] =
        ["shop", "classified-vault"].map(|name| world.create_repo(ACME, name, Visibility::Private));
    let in_shop = NULL_UNSAFE_EQUALS.teach(&shop).remove(0);
    let commit = |message: &str, file| {
        vault.git.commit("main", vault.git.tip("main").as_deref(), "bo", message, &[file])
    };
    commit("Begin", NULL_UNSAFE_EQUALS.made_in("ClassifiedGate", "classifiedRole"));
    let shared =
        commit("Fix the classified gate", NULL_UNSAFE_EQUALS.avoided_in("ClassifiedGate", "classifiedRole"));
    let own = VAULTS_OWN.teach(&vault).remove(0);
    commit("Add a door", NULL_UNSAFE_EQUALS.made_in("ClassifiedDoor", "classifiedKey"));
    commit("Add a template", (".github/precfix/classified.toml".into(), "classified".into()));
    let other = world.create_repo(GLOBEX, "site", Visibility::Private);
    sample::begin(&other);
    for org in [ACME, GLOBEX] {
        world.install(org);
    }
    world.server.finish("mine");
    world.server.finish("back-test");
    world.invite("sam", &shop, true);
    world.invite("rita", &shop, false);
    world.invite("gil", &other, true);

    let everywhere = world.only_comment(&world.open_pull(&shop, &unsafe_equals()));
    let secret = world.only_comment(&world.open_pull(&vault, &[VAULTS_OWN.made_in("Late", "late")]));
    world.react(&secret, Thumb::Down, &["bo"]);
    world.server.count_votes();
    let ana = world.sign_in("ana");
    ana.teach(&vault, "a.classifiedA()", "a.classifiedB()", "all").assert_says("Saved");
    for id in [everywhere.template(), secret.template()] {
        ana.post(
            &format!("/i/1/templates/{id}/state"),
            &[("action", "restore"), ("reason", "classified reason")],
        )
        .assert_says("Restored");
    }
    let parked = world.launch.data_dir().join("parked");
    std::fs::create_dir_all(&parked).unwrap();
    for (name, task) in [
        ("mine-installation-1", "\"mine\"".to_owned()),
        (
            &*format!("recover-installation-1-repository-{}", vault.id),
            format!("{{\"recover\": {}}}", vault.id),
        ),
    ] {
        let job = format!(
            r#"{{"version": 1, "job": {{"installation": 1, "task": {task}}}, "at": "2024-01-01T00:00:00Z", "error": "classified error"}}"#
        );
        std::fs::write(parked.join(name).with_extension("json"), job).unwrap();
    }
    let subject = |repo: &Repo, template: &str, commit| Subject {
        repository: repo.id.to_string(),
        template: template.to_owned(),
        family: if template == secret.template() { "logic-change" } else { "constant-first" },
        commit,
    };
    Company {
        in_shop: subject(&shop, everywhere.template(), in_shop),
        shared_in_vault: subject(&vault, everywhere.template(), shared),
        in_vault: subject(&vault, secret.template(), own),
        world,
        shop,
    }
}

impl Company {
    /// Everything that the dashboard can change.
    fn records(&self) -> Vec<(std::path::PathBuf, Vec<u8>)> {
        let mut files = files_under(&self.world.launch.data_dir().join("parked"));
        for name in ["decisions.json", "teachings.json", "audit.jsonl"] {
            files.extend(files_under(&self.world.launch.data_dir().join("installations/1").join(name)));
        }
        files
    }
}

fn has_secret(page: &Page) -> bool {
    page.body.to_lowercase().contains(SECRET)
}

#[test]
fn on_every_route_each_person_reads_and_changes_only_their_own() {
    let company = company();
    let Company { world, in_shop, shared_in_vault, in_vault, .. } = &company;
    let before = company.records();

    for (visitor, status) in
        [(Visitor::new(&world.server.url), 401), (world.sign_in("gil"), 404), (world.sign_in("nobody"), 404)]
    {
        for (route, _, page) in
            [in_shop, in_vault].into_iter().flat_map(|subject| subject.ask_all(&visitor, &[]))
        {
            assert!(
                page.status == status && !has_secret(&page) && !page.body.contains("acme"),
                "{route}: {}",
                page.text()
            );
        }
    }

    let (sam, rita, ana) = (world.sign_in("sam"), world.sign_in("rita"), world.sign_in("ana"));
    let shop = in_shop.repository.as_str();
    let beyond: [(&Subject, &[(&str, &str)]); 5] = [
        (in_vault, &[]),
        (shared_in_vault, &[]),
        (in_vault, &[("repository", ""), ("of", shop), ("where", shop)]),
        (shared_in_vault, &[("repository", shop)]),
        (
            shared_in_vault,
            &[
                ("repository", ""),
                ("where", ""),
                ("home", shop),
                ("reach", "all"),
                ("shared", "on"),
                ("job", "mine installation=1"),
            ],
        ),
    ];
    for (route, is_post, page) in beyond.into_iter().flat_map(|(subject, extra)| subject.ask_all(&sam, extra))
    {
        assert!(
            !has_secret(&page) && page.status < 500 && (!is_post || page.status >= 400),
            "{route}: {}",
            page.text()
        );
    }
    for (route, is_post, page) in in_shop.ask_all(&rita, &[]) {
        let is_refused = is_post || route.ends_with("/edit");
        assert!(
            !has_secret(&page) && page.status < 500 && is_refused == (page.status >= 400),
            "{route}: {}",
            page.text()
        );
    }
    for token in ["", &sam.get("/").field("csrf").unwrap()] {
        let answers = in_vault.ask_all(&ana, &[("csrf", token)]);
        assert!(answers.iter().all(|(_, is_post, page)| page.status == if *is_post { 403 } else { 200 }));
    }
    assert!(company.records() == before, "something was changed");

    // The same requests do work, and do show the vault, for those who may.
    for (route, _, page) in in_shop.ask_all(&sam, &[]) {
        let has_nothing_to_do = route.ends_with("/delete") || route.ends_with("/retry");
        assert!(!has_secret(&page) && (page.status == 200 || has_nothing_to_do), "{route}: {}", page.text());
    }
    for (route, _, page) in in_vault.ask_all(&ana, &[]) {
        let is_plain = ["/back-test", "/places", "/patch", "/delete"].iter().any(|end| route.ends_with(end));
        assert!(is_plain || page.status == 200 && has_secret(&page), "{route}: {}", page.text());
    }
}

#[test]
fn access_that_github_takes_away_is_gone_and_an_outage_shows_nothing() {
    let Company { world, shop, in_shop, .. } = company();
    let (sam, state) = (world.sign_in("sam"), format!("/i/1/templates/{}/state", in_shop.template));
    let token = sam.get("/").field("csrf").unwrap();
    let retire =
        || sam.post(&state, &[("csrf", &token), ("action", "retire"), ("where", &in_shop.repository)]).status;

    world.invite("sam", &shop, false);
    assert_eq!(retire(), 403);
    world.inject("/user/installations", crate::harness::github::Fault::Outage);
    assert_eq!(retire(), 503);
    world.github.state().faults.clear();
    world.github.state().collaborators.clear();
    world.server.wait_until("the page is gone", || sam.get("/i/1").status == 404);
    world.github.state().user_tokens.clear();
    assert_eq!(sam.get("/i/1").status, 401);
}

#[test]
fn a_comment_from_an_unseen_template_still_has_a_page_and_can_be_retired() {
    let Company { world, shop, .. } = company();
    let late = [VAULTS_OWN.made_in("Late", "late")];
    let comment = world.only_comment(&world.open_pull(&shop, &late));
    let (sam, path) = (world.sign_in("sam"), format!("/i/1/templates/{}", comment.template()));

    let page = sam.get(&path);
    page.assert_says("repositories that you cannot see");
    assert!(!page.text().contains("vault") && !page.text().contains("classified leak"));

    sam.post(&format!("{path}/state"), &[("action", "retire"), ("where", &shop.id.to_string())])
        .assert_says("Retired");
    world.assert_silent(&world.open_pull(&shop, &late));
}

pub const MARKUP: &str = "<img src=x onerror=alert(1)>";

/// A repository with markup in its code, paths and commit messages. Returns one of the fixes.
pub fn marked_up(world: &World) -> (Repo, String) {
    let repo = world.create_repo(ACME, "markup", Visibility::Public);
    let file = |number: usize, limit: &str| {
        let code = format!(
            "class A{number} {{\n  Object f(String s) {{\n    // </pre>{MARKUP}\n    return s.split(\"{MARKUP}\"{limit});\n  }}\n}}\n"
        );
        (format!("src/{MARKUP}/{MARKUP}'A{number}.java"), code)
    };
    let commit = |author: &str, files: &[_]| {
        repo.git.commit("main", repo.git.tip("main").as_deref(), author, &format!("Fix \"'>{MARKUP}"), files)
    };
    commit("ana", &[0, 1, 2, 3].map(|number| file(number, "")));
    let fixes = Vec::from_iter(
        ["ana", "bo", "chen", "dara"]
            .iter()
            .zip(0..)
            .map(|(who, number)| commit(who, &[file(number, ", 2")])),
    );
    commit(
        "ana",
        &[file(4, ""), (format!(".github/precfix/{MARKUP}.toml"), format!("version = 1\n'{MARKUP}' = 1"))],
    );
    (repo, fixes[0].clone())
}

#[test]
fn markup_in_code_paths_messages_and_forms_stays_text() {
    let world = world();
    let (repo, commit) = marked_up(&world);
    world.install(ACME);
    world.server.finish("mine");
    world.server.finish("back-test");
    let ana = world.sign_in("ana");
    let template = ana.get("/i/1/templates?type=mined").links("/templates/")[0]
        .rsplit('/')
        .next()
        .unwrap()
        .split('?')
        .next()
        .unwrap()
        .to_owned();
    let subject = Subject { repository: repo.id.to_string(), template, family: "wrong-name", commit };
    let draft = format!("title = '{MARKUP} `{MARKUP}`'\nmessage = '{MARKUP}'\n{DRAFT}");
    let typed = ["q", "reason", "before", "after", "done", "sort", "page"].map(|name| (name, MARKUP));

    let mut shown = 0;
    for _ in 0..2 {
        for (route, _, page) in
            subject.ask_all(&ana, &[&typed[..], &[("draft", &draft), ("stance", "for")]].concat())
        {
            let is_page = page.headers["content-type"].to_str().unwrap().starts_with("text/html");
            assert!(!is_page || !page.body.contains("<img src=x"), "{route}: {}", page.body);
            assert!(
                is_page || page.headers["content-disposition"].to_str().unwrap().starts_with("attachment"),
                "{route}"
            );
            assert!(
                page.headers["content-security-policy"].to_str().unwrap().starts_with("default-src 'none'")
            );
            shown += usize::from(is_page && page.body.contains("&lt;img src=x"));
        }
    }
    assert!(shown >= 24, "the markup reached only {shown} pages");
}
