//! Mining in stages, and giving the server what was mined elsewhere.

use std::fs;

use crate::desk::Desk;
use crate::harness::sample::{self, DEFAULT_CHARSET, NULL_UNSAFE_EQUALS};
use crate::harness::world::{ACME, Repo, Visibility, World};
use crate::scenario::{unsafe_equals, world};

#[test]
fn the_stages_give_the_file_of_one_run_and_refuse_stale_shards() {
    let desk = Desk::new();
    let stage = |arguments: &str| desk.run("", &format!("shard {arguments} --shards shards"));
    let all = || {
        for arguments in ["extract shop", "rules", "count shop", "merge --out staged.toml"] {
            assert_eq!(stage(arguments).status, 0, "{arguments}");
        }
        desk.run("", "mine shop --out whole.toml --cache other");
        assert_eq!(
            fs::read_to_string(desk.path("staged.toml")).unwrap(),
            fs::read_to_string(desk.path("whole.toml")).unwrap()
        );
    };
    stage("rules").assert_refused("no shard", "extract");
    all();
    assert!(["extract shop", "count shop"].iter().all(|again| stage(again).err.contains("up to date")));

    desk.commit("dara", "Add a service", DEFAULT_CHARSET.made_in("Late", "input"));
    stage("extract shop");
    stage("merge").assert_refused("shop has not been counted", "run the stages again");
    all();

    fs::write(desk.path("shards/torn.edits"), "precfix").unwrap();
    stage("merge").assert_refused("torn.edits", "run the stages again");
}

#[test]
fn a_repository_that_stops_sharing_leaves_no_shard() {
    let desk = Desk::new();
    desk.run("", "shard extract shop --shards shards");
    assert_eq!(fs::read_dir(desk.path("shards")).unwrap().count(), 1);

    desk.commit("dara", "Keep to ourselves", (".github/precfix.yml".into(), "share_lessons: false\n".into()));
    desk.run("", "shard extract shop --shards shards");
    assert_eq!(fs::read_dir(desk.path("shards")).unwrap().count(), 0);
}

/// Mines a repository as a cluster would, and imports the result.
/// Returns the template file.
fn mine_elsewhere(world: &World, repo: &Repo) -> String {
    repo.git.run(&["config", "remote.origin.url", &format!("https://github.example/{}", repo.full_name)]);
    let [file, cache] =
        ["mined.toml", "cache"].map(|name| world.launch.home.join(name).display().to_string());
    assert_eq!(
        world.run(&["mine", repo.git.dir().to_str().unwrap(), "--out", &file, "--cache", &cache]).0,
        0
    );
    file
}

fn import(world: &World, repo: &Repo, more: &[&str]) {
    take_up(world, &[&[mine_elsewhere(world, repo).as_str()], more].concat());
}

fn take_up(world: &World, arguments: &[&str]) {
    let (status, said) = world.run(&[&["templates", "import"], arguments].concat());
    assert_eq!(status, 0, "{said}");
    world.server.count_votes();
    world.server.finish("mine");
}

#[test]
fn imported_templates_stand_in_for_mining_but_never_reach_the_public_from_a_private_repository() {
    let mut world = world();
    let site = world.create_repo(ACME, "site", Visibility::Public);
    DEFAULT_CHARSET.teach(&site);
    let shop = world.create_repo(ACME, "shop", Visibility::Private);
    sample::begin(&shop);
    world.install(ACME);
    world.server.finish("mine");
    let mut fixes = Vec::new();

    // A running server could notice the new Java, and mirror it, before the import is there.
    world.restart(|world| {
        fixes = NULL_UNSAFE_EQUALS.teach(&shop);
        assert_eq!(world.run(&["templates", "import", &mine_elsewhere(world, &shop)]).0, 0);
    });
    world.install(ACME);
    world.server.finish("mine");
    assert!(!world.is_mirrored(&shop));
    world
        .only_comment(&world.open_pull(&shop, &unsafe_equals()))
        .assert_says(&format!("acme/shop/commit/{}", fixes[0]));
    world.assert_silent(&world.open_pull(&shop, &[DEFAULT_CHARSET.made_in("Late", "text")]));

    import(&world, &shop, &["--public"]);
    assert!(world.server.log().contains("they are for the public, but acme/shop is private"));
    world.assert_silent(&world.open_pull(&site, &unsafe_equals()));

    let (file, cut) = (world.launch.home.join("mined.toml"), world.launch.home.join("cut.toml"));
    let text = fs::read_to_string(file).unwrap();
    let listing = &text[text.find("[[repositories]]").unwrap()..text.find("[[templates]]").unwrap()];
    fs::write(&cut, text.replace(listing, "")).unwrap();
    take_up(&world, &[cut.to_str().unwrap(), "--public"]);
    assert!(world.server.log().contains("a repository that the file does not list"));
    import(&world, &site, &["--public"]);
    assert!(world.server.log().contains("acme/site was not cloned from this GitHub"));

    take_up(&world, &["--remove"]);
    assert!(
        !world.new_comments(&world.open_pull(&shop, &[DEFAULT_CHARSET.made_in("Late", "text")])).is_empty()
    );
}
