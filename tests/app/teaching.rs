//! Teaching from a review, from a repository's files and from the command line, and how far a
//! taught template travels.

use crate::harness::git::{self, File};
use crate::harness::github::Thumb;
use crate::harness::sample::{self, Mistake, NULL_UNSAFE_EQUALS};
use crate::harness::world::{ACME, MAINTAINERS, Repo, Visibility, World};
use crate::scenario::{shop_that_fixed, unsafe_equals, world};

const SHOUTING: Mistake = Mistake::new("String shout(String $1)", "return $1.toUpperCase();", "", "");

const FILED: &str = "version = 1\ntitle = 'Name a locale'\n\n[rule]\ndefect = '$1.toUpperCase()'\n\
    patch = '$1.toUpperCase(Locale.ROOT)'\nimports = ['java.util.Locale']\n";

fn shouting() -> [File; 1] {
    [SHOUTING.made_in("Banner", "motto")]
}

fn speaks(world: &World, repo: &Repo) -> bool {
    !world.new_comments(&world.open_pull(repo, &shouting())).is_empty()
}

fn installed<const N: usize>(world: &World, repos: [(&str, Visibility); N]) -> [Repo; N] {
    let repos = repos.map(|(name, visibility)| world.create_repo(ACME, name, visibility));
    for repo in &repos {
        NULL_UNSAFE_EQUALS.teach(repo);
    }
    world.install(ACME);
    world.server.finish("mine");
    repos
}

#[test]
fn a_reviewer_says_a_thing_once_and_it_survives_mining_until_it_is_voted_down() {
    let mut world = world();
    let [shop, tools] = installed(&world, [("shop", Visibility::Private), ("tools", Visibility::Private)]);
    let (pull, [(path, _)]) = (world.open_pull(&shop, &shouting()), shouting());
    let text =
        "Breaks in Turkey, @bo.\r\n```suggestion\r\n        return motto.toUpperCase(Locale.ROOT);\r\n```";
    let own = world.suggest(&pull, "ana", (&path, 5), text);

    world.say(&pull, Some(&own), "dara", "/precfix learn");
    world.only_comment(&pull).assert_says("write access");
    world.say(&pull, Some(&own), "ana", "/precfix learn");
    world.only_comment(&pull).assert_says("$1.toUpperCase(Locale.ROOT)");
    world.force_push(&pull, &shouting());
    world.assert_silent(&pull);

    world.push_to_main(&shop, "dara", "Add refunds", &unsafe_equals());
    world.server.finish("mine");
    world.restart(|world| std::fs::remove_dir_all(world.launch.data_dir().join("store")).unwrap());
    let comment = world.new_comments(&world.open_pull(&shop, &shouting())).remove(0);
    assert_eq!(comment.suggestion(), Some("        return motto.toUpperCase(java.util.Locale.ROOT);"));
    comment.assert_says("Breaks in Turkey, @\u{2060}bo.");
    assert!(!speaks(&world, &tools));

    world.react(&comment, Thumb::Down, &MAINTAINERS);
    world.server.count_votes();
    assert!(!speaks(&world, &shop));
}

#[test]
fn a_template_that_is_learned_again_with_another_type_matches_both() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let mistakes = [
        Mistake::new("String label(int $1)", "return Objects.toString($1);", "", ""),
        Mistake::new("String label(long $1)", "return Objects.toString($1);", "", ""),
    ];
    let files = mistakes.map(|mistake| {
        let (path, text) = mistake.made_in("Label", "code");
        [(path, text.replace("Objects.", "java.util.Objects."))]
    });
    for file in &files {
        let pull = world.open_pull(&shop, file);
        let text = "```suggestion\n        return String.valueOf(code);\n```";
        let own = world.suggest(&pull, "ana", (&file[0].0, 5), text);
        world.say(&pull, Some(&own), "ana", "/precfix  learn  It boxes.");
        world.only_comment(&pull).assert_says("String.valueOf($1)");
    }

    for file in &files {
        let comment = world.only_comment(&world.open_pull(&shop, file));
        assert!(comment.body.contains("It boxes.") && !comment.body.contains("learn It"), "{}", comment.body);
    }
}

#[test]
fn a_reviewer_bans_code_in_a_comment() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let pull = world.open_pull(&shop, &shouting());

    for (command, reply) in [
        ("/precfix learn ban `s.toUpperCase()`", "needs a message"),
        ("/precfix learn ban `new Date()` Use a clock.", "`java.sql.Date` or `java.util.Date`?"),
        ("/precfix learn ban `s.toUpperCase()`: Leave that to the style sheet.", "and bans it."),
    ] {
        world.say(&pull, None, "ana", command);
        world.only_comment(&pull).assert_says(reply);
    }

    let comment = world.only_comment(&world.open_pull(&shop, &shouting()));
    comment.assert_says("**Do not use `toUpperCase()`**");
    comment.assert_says("Leave that to the style sheet.");
    assert!(!comment.body.contains("```"), "{}", comment.body);
}

#[test]
fn a_reviewers_finally_teaches_a_pair_of_calls() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let entering = |body| {
        [Mistake::new("void enter(java.util.concurrent.Semaphore $1)", body, "", "").made_in("Gate", "seats")]
    };
    let (wrong, right) = (
        "$1.acquireUninterruptibly();",
        "seats.acquireUninterruptibly(); try { go(); } finally { seats.release(); }",
    );
    let pull = world.open_pull(&shop, &entering(wrong));
    let own =
        world.suggest(&pull, "ana", (&entering(wrong)[0].0, 5), &format!("```suggestion\n{right}\n```"));

    world.say(&pull, Some(&own), "ana", "/precfix learn");

    world.only_comment(&pull).assert_says("`$1.release()` must run after it");
    world.assert_silent(&world.open_pull(&shop, &entering(right)));
    world
        .only_comment(&world.open_pull(&shop, &entering(wrong)))
        .assert_says("Call `Semaphore.release()` after");
}

#[test]
fn a_fork_gets_the_template_files_that_are_pushed_to_it() {
    let (world, _) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let fork = world.create_repo(ACME, "their-tools", Visibility::Private);
    sample::UNCHECKED_LISTING.teach(&fork);
    world.change_repo(&fork, "created", |fork| fork.fork = true);
    world.server.finish("mine");
    assert!(!speaks(&world, &fork));

    world.push_to_main(
        &fork,
        "ana",
        "Add a template",
        &[(".github/precfix/locale.toml".into(), FILED.into())],
    );
    world.server.finish("mine");

    assert!(speaks(&world, &fork));
}

#[test]
fn what_cannot_be_learned_is_answered_with_the_reason() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let (pull, [(path, _)]) = (world.open_pull(&shop, &shouting()), shouting());

    for (comment, reason) in [
        ("Why upper case?", "with a `suggestion` block"),
        ("```suggestion\n        return upper(motto);\n```", "other classes would not have"),
        ("```suggestion\n        return motto.toUpperCase(;\n```", "syntax error"),
    ] {
        world.say(&pull, Some(&world.suggest(&pull, "ana", (&path, 5), comment)), "ana", "/precfix learn");
        world.only_comment(&pull).assert_says(reason);
    }
}

#[test]
fn a_taught_template_travels_only_as_far_as_its_homes_templates() {
    let world = world();
    let [shop, tools, site] = installed(
        &world,
        [("shop", Visibility::Private), ("tools", Visibility::Private), ("site", Visibility::Public)],
    );
    let heard = || [&shop, &tools, &site].map(|repo| speaks(&world, repo));
    let ana = world.sign_in("ana");

    let page = ana.teach(&shop, "a.toUpperCase()", "a.toUpperCase(Locale.ROOT)", "all");
    assert_eq!(heard(), [true, true, false]);

    world.push_to_main(
        &shop,
        "ana",
        "Keep our lessons",
        &[(".github/precfix.yml".into(), "share_lessons: false".into())],
    );
    world.server.finish("mine");
    assert_eq!(heard(), [true, false, false]);

    ana.post(
        &page.links("/edit")[0].replace("/edit", "/delete"),
        &[("home", &shop.id.to_string()), ("shared", "on")],
    );
    assert_eq!(heard(), [false; 3]);
    ana.teach(&site, "a.toUpperCase()", "a.toUpperCase(Locale.ROOT)", "all");
    assert_eq!(heard(), [true; 3]);
}

#[test]
fn an_edit_keeps_its_templates_evidence_and_holds_where_its_author_can_write() {
    let world = world();
    let [shop, tools] = installed(&world, [("shop", Visibility::Private), ("tools", Visibility::Private)]);
    let first = world.only_comment(&world.open_pull(&shop, &unsafe_equals()));
    world.invite("sam", &shop, true);
    let sam = world.sign_in("sam");
    let draft = sam.get(&format!("/i/1/templates/{}/edit", first.template())).field("draft").unwrap();

    let edited = draft.replace("title = \"", "title = \"House rule: ");
    sam.post("/i/1/teach/save", &[("home", &shop.id.to_string()), ("draft", &edited)]).assert_says("Saved");

    let [own, other] =
        [&shop, &tools].map(|repo| world.only_comment(&world.open_pull(repo, &unsafe_equals())));
    own.assert_says("**House rule: ");
    own.assert_says("made this change in 3 commits");
    assert!(own.template() == first.template() && !other.body.contains("House rule"));
}

#[test]
fn a_repositorys_files_are_for_itself_and_the_organizations_for_all() {
    let world = world();
    let defaults = world.create_repo(ACME, ".github", Visibility::Private);
    sample::begin(&defaults);
    let [shop, tools, site] = installed(
        &world,
        [("shop", Visibility::Private), ("tools", Visibility::Private), ("site", Visibility::Public)],
    );
    let file = |repo: &Repo| {
        let files = [
            ("locale.toml", FILED),
            ("loop.toml", "version = 1\nrule = { defect = '$1.f()', patch = '$2.g()' }"),
        ];
        world.push_to_main(
            repo,
            "ana",
            "Teach",
            &files.map(|(name, text)| (format!(".github/precfix/{name}"), text.to_owned())),
        );
        world.server.finish("mine");
        [&shop, &tools, &site].map(|repo| speaks(&world, repo))
    };

    assert_eq!(file(&shop), [true, false, false]);
    assert_eq!(file(&defaults), [true, true, false]);
    world.sign_in("ana").get("/").assert_says("loop.toml: the patch uses $2, which the defect does not bind");
}

#[test]
fn the_command_line_teaches_tests_and_checks() {
    let world = world();
    let shop = world.create_repo(ACME, "shop", Visibility::Private);
    let fix = NULL_UNSAFE_EQUALS.teach(&shop).remove(0);
    shop.git.commit("main", shop.git.tip("main").as_deref(), "dara", "Add a banner", &shouting());
    let (checkout, mut clone) = (world.launch.home.join("checkout"), git::command());
    clone.arg("clone").arg(shop.git.dir()).arg(&checkout);
    git::output(clone, b"").unwrap();
    let run = |arguments: &[&str], status: i32, text: &str| {
        let output = world
            .launch
            .command(arguments)
            .env("HOME", &world.launch.home)
            .current_dir(&checkout)
            .output()
            .unwrap();
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(output.status.code() == Some(status) && said.contains(text), "{arguments:?}: {said}");
    };
    let teach = [
        "templates",
        "teach",
        "--before",
        "a.toUpperCase()",
        "--after",
        "a.toUpperCase(Locale.ROOT)",
        "--title",
        "Locale",
    ];

    run(&["templates", "test"], 2, "no template file");
    run(&teach, 0, "It matches 1 place");
    run(&teach, 2, "exists already");
    run(&["templates", "teach", "--commit", &fix], 0, "$2.equals($1)");
    run(&["templates", "teach", "--before", "$1 == $2", "--after", "$1.equals($2)"], 2, "nearly everything");
    run(&["templates", "test"], 0, "ok    .github/precfix/locale.toml: 1 example");
    run(&["check"], 1, "motto.toUpperCase(Locale.ROOT)");

    let tried = |arguments: &str, status, text| {
        run(
            &Vec::from_iter("templates teach --dry-run".split(' ').chain(arguments.split(' '))),
            status,
            text,
        );
    };
    tried("--ban a.toUpperCase()", 2, "--message");
    tried("--ban a.toUpperCase() --message No", 0, "It matches 1 place");
    tried("--ban a.toUpperCase() --message No --except-in Banner.java", 0, "It matches 0 places");
    tried(
        "--ban a.toUpperCase() --message No --except-in Baner.java",
        0,
        "No Java file here is in `Baner.java`",
    );
    tried("--call a.toUpperCase()", 2, "--needs-before");
    tried("--call a.toUpperCase() --needs-before a.trim()", 0, "It matches 1 place");

    let file = checkout.join(".github/precfix/locale.toml");
    std::fs::write(
        &file,
        std::fs::read_to_string(&file).unwrap() + "\n[[examples]]\nbefore = 'b.toUpperCase()'\n",
    )
    .unwrap();
    run(&["templates", "test"], 2, "example 2: it should say nothing");
}

#[test]
fn a_taught_file_is_read_as_windows_saves_it() {
    let desk = crate::desk::Desk::new();
    desk.make(&SHOUTING, "Banner");
    let file = desk.write((".github/precfix/locale.toml".into(), String::new()));
    std::fs::write(
        file,
        Vec::from_iter(
            format!("\u{feff}{}", FILED.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes),
        ),
    )
    .unwrap();

    assert_eq!(desk.run("shop", "check --format json").classes(), ["Banner"]);
}
