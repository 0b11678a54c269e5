//! What the pages show and do for someone who may do everything.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use super::visitor::Visitor;
use crate::harness::git;
use crate::harness::sample::{self, DEFAULT_CHARSET, NULL_UNSAFE_EQUALS};
use crate::harness::world::{ACME, Visibility, World};
use crate::scenario::{shop_that_fixed, unsafe_equals, world};

#[test]
fn the_first_visit_shows_what_would_have_been_said_and_what_was_later_fixed() {
    let world = world();
    let shop = world.create_repo(ACME, "shop", Visibility::Private);
    NULL_UNSAFE_EQUALS.teach(&shop);
    NULL_UNSAFE_EQUALS.relapse(&shop, "RefundDesk", "clerk", true);
    world.install(ACME);
    world.server.finish("mine");
    world.server.finish("back-test");

    let overview = world.sign_in("ana").get("/");

    overview
        .assert_says("commented on 1 of them")
        .assert_says("later made 1 of those changes")
        .assert_says("\"admin\".equals(clerk)");
}

#[test]
fn a_comment_links_its_template_whose_fixes_and_unfixed_places_can_be_had() {
    let (world, shop) = shop_that_fixed(&[&DEFAULT_CHARSET]);
    let (path, text) = DEFAULT_CHARSET.made_in("Ré port", "report");
    world.push_to_main(
        &shop,
        "dara",
        "Add reports",
        &[(path.clone(), text.replace("Ré port", "Report").trim_end().replace('\n', "\r\n"))],
    );
    world.server.finish("mine");
    let comment =
        world.new_comments(&world.open_pull(&shop, &[DEFAULT_CHARSET.made_in("Printer", "page")])).remove(0);
    let ana = world.sign_in("ana");

    let page = ana.get(comment.body.split_once("[see its evidence](").unwrap().1.split(')').next().unwrap());
    page.assert_says("3 places fixed, by 3 people").assert_says("acme/shop#1");
    ana.get(&page.links("/fix?")[0])
        .assert_says("return subject.getBytes(); return subject.getBytes(StandardCharsets.UTF_8);");

    let patch = ana.get(&ana.get(&page.links("/places")[0]).links("/patch")[0]).body;
    let checkout = world.launch.home.join("checkout");
    let git = |arguments: &[&str], input: &str| {
        let mut command = git::command();
        command.current_dir(&world.launch.home).args(arguments);
        git::output(command, input.as_bytes()).unwrap()
    };
    git(&["clone", shop.git.dir().to_str().unwrap(), "checkout"], "");
    git(&["-C", "checkout", "apply"], &patch);
    let fixed = std::fs::read_to_string(checkout.join(path)).unwrap();
    assert!(
        fixed.contains("StandardCharsets;\r\n")
            && fixed.ends_with("getBytes(StandardCharsets.UTF_8);\r\n    }\r\n}"),
        "{fixed:?}"
    );
}

#[test]
fn fixes_that_are_voted_out_silence_a_template_until_the_votes_are_taken_back() {
    let world = world();
    let shop = world.create_repo(ACME, "shop", Visibility::Private);
    let mistake = sample::Mistake::new(
        "Object f(String $1)",
        "return $1.trim();",
        "return $1.strip();",
        "Fix wide spaces in",
    );
    let (fixes, again) = (mistake.teach(&shop), [mistake.made_in("Late", "late")]);
    world.install(ACME);
    let path = format!("/i/1/templates/{}", world.only_comment(&world.open_pull(&shop, &again)).template());
    let vote = |login: &str, stance: &str| {
        for commit in &fixes[..2] {
            assert_eq!(
                world
                    .sign_in(login)
                    .post(&format!("{path}/vote"), &[("commit", commit), ("stance", stance)])
                    .status,
                200
            );
        }
        world.server.finish("mine");
        world.new_comments(&world.open_pull(&shop, &again)).len()
    };

    assert_eq!(vote("ana", "against"), 0);
    world
        .sign_in("bo")
        .get(&path)
        .assert_says("2 fixes voted out")
        .assert_says("1 place fixed")
        .assert_says("Promote");
    assert_eq!(vote("bo", "for"), 1);
    assert_eq!(vote("bo", ""), 0);
    world.sign_in("bo").post(&format!("{path}/state"), &[("action", "promote")]).assert_says("Promoted");
    assert_eq!(world.new_comments(&world.open_pull(&shop, &again)).len(), 1);
    world
        .sign_in("chen")
        .get("/i/1/audit")
        .assert_says("bo promoted")
        .assert_says("ana voted against a fix of");
}

#[test]
fn the_list_is_searched_and_its_file_has_retirements_applied() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS, &DEFAULT_CHARSET]);
    let (ana, id) = (world.sign_in("ana"), shop.id.to_string());
    let found = |query: &str| {
        let links = ana.get(&format!("/i/1/templates?{query}")).links("/templates/");
        Vec::from_iter(links.iter().map(|link| link.split('?').next().unwrap().to_owned()))
    };
    let [equals] = found("q=EQUALS+constant&type=mined").try_into().unwrap();
    let checked = || {
        let file = world.launch.home.join("downloaded.toml");
        std::fs::write(&file, ana.get(&format!("/i/1/templates.toml?repository={id}")).body).unwrap();
        world.run(&[
            "check",
            "--repo",
            shop.git.dir().to_str().unwrap(),
            "--templates",
            file.to_str().unwrap(),
        ])
    };
    shop.git.commit("main", shop.git.tip("main").as_deref(), "dara", "Add refunds", &unsafe_equals());
    assert_eq!(checked().0, 1);

    ana.post(&format!("{equals}/state"), &[("action", "retire"), ("where", &id)]);

    assert_eq!(checked(), (0, "No suggestions.\n".to_owned()));
    assert_eq!(
        (
            found("state=retired"),
            found("type=performance").len(),
            found("sort=title&page=9&type=mined").len()
        ),
        (vec![equals], 0, 2)
    );
}

/// `printed` is the address that `precfix browse` gave.
fn let_in_by_token_alone(printed: &str) -> Visitor {
    let (root, _) = printed.split_once("/?token=").expect("the address carries a token");
    let name = format!("precfix-browse-{}", root.rsplit_once(':').unwrap().1);
    let visitor = Visitor::new(root);
    for path in ["/", "/?token=", "/?token=guess", "/i/0/templates.toml", "/assets/style.css", "/nowhere"] {
        assert_eq!(visitor.get(path).assert_says("Open the address that precfix browse printed").status, 403);
        visitor.cookies.borrow_mut().insert(name.clone(), "guess".to_owned());
    }

    let entry = visitor.get_once(printed);
    let cookie = entry.headers["set-cookie"].to_str().unwrap();
    assert!(cookie.starts_with(&name) && cookie.contains("HttpOnly; SameSite=Lax"), "{cookie}");
    assert_eq!(entry.location(), "/");
    visitor
}

/// Runs `precfix browse`, and has `look` visit it once it has mined and back-tested.
pub fn browse(world: &World, repository: &str, look: &dyn Fn(&Visitor)) {
    let cache = world.launch.home.join("cache");
    let mut command = world.launch.command(&["browse", repository, "--cache", cache.to_str().unwrap()]);
    let mut process = command.stderr(Stdio::piped()).spawn().unwrap();
    let mut said = BufReader::new(process.stderr.take().unwrap()).lines();
    let url = said.find_map(|line| Some(line.ok()?.split_once("listening on ")?.1.to_owned())).unwrap();
    let looked = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
        let visitor = let_in_by_token_alone(&url);
        world.server.wait_until("it has mined", || !visitor.get("/").body.contains("data-live"));
        look(&visitor);
    }));
    process.kill().and_then(|()| process.wait()).unwrap();
    looked.unwrap();
}

#[test]
fn browse_shows_local_repositories_to_the_holder_of_its_token_alone_and_remembers_changes() {
    let world = world();
    let shop = world.create_repo(ACME, "shop", Visibility::Private);
    NULL_UNSAFE_EQUALS.teach(&shop);
    let repository = shop.git.dir().to_str().unwrap();
    let browse = |look: &dyn Fn(&Visitor, &str)| {
        browse(&world, repository, &|visitor| {
            let links = visitor.get("/i/0/templates?type=mined").links("/templates/");
            look(visitor, links[0].split('?').next().unwrap());
        });
    };

    browse(&|visitor, template| {
        assert_eq!(
            visitor.send(visitor.request(http::Method::GET, "/i/0").header("host", "rebound.example")).status,
            403
        );
        assert_eq!(
            visitor.post(&format!("{template}/state"), &[("csrf", ""), ("action", "retire")]).status,
            403
        );
        visitor
            .post(&format!("{template}/state"), &[("action", "restore"), ("reason", "it is ours")])
            .assert_says("Restored");
    });
    browse(&|visitor, template| {
        visitor.get(template).assert_says("it is ours");
    });

    let (status, said) = world.run(&["browse", repository, "--listen", "0.0.0.0:0"]);
    assert!(status == 2 && said.contains("not a loopback address"), "{said}");
}
