//! What a release has stored opens whole in every later one. The files under tests/fixtures were
//! written by the release that they are named for, and are never changed.

use std::fs;
use std::path::Path;

use crate::desk::Desk;
use crate::harness::sample::{self, DEFAULT_CHARSET, Mistake, NULL_UNSAFE_EQUALS, UNCHECKED_JDK_LISTING};
use crate::harness::world::{ACME, Visibility};
use crate::scenario::{files_under, unsafe_equals, world};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/fixtures/0.1.0");
const SHOUTING: Mistake = Mistake::new("String shout(String $1)", "return $1.toUpperCase();", "", "");

fn copy(from: &Path, to: &Path) {
    for (path, content) in files_under(from) {
        let path = to.join(path.strip_prefix(from).unwrap());
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
}

#[test]
fn the_template_file_settings_and_taught_template_of_0_1_0_work() {
    let desk = Desk::new();
    copy(&Path::new(FIXTURES).join("checkout"), &desk.path("shop"));
    for (mistake, class) in [
        (&DEFAULT_CHARSET, "Charset"),
        (&UNCHECKED_JDK_LISTING, "Listing"),
        (&SHOUTING, "Taught"),
        (&SHOUTING, "Excluded"),
    ] {
        desk.make(mistake, class);
    }
    // The file has no detectors, and only what it holds speaks.
    desk.write(sample::setter("Basket", "limit"));
    desk.write(crate::advisories::unzipper("Vulnerable", ""));
    assert_eq!(
        desk.run("shop", "check --format json").classes(),
        ["Charset", "Listing", "Taught", "Vulnerable"]
    );
}

#[test]
fn the_data_folder_of_0_1_0_opens_with_its_votes_decisions_and_teachings() {
    let mut world = world();
    let shop = world.create_repo(ACME, "shop", Visibility::Private);
    sample::begin(&shop);
    NULL_UNSAFE_EQUALS.teach(&shop);
    DEFAULT_CHARSET.teach(&shop);
    world.restart(|world| {
        fs::remove_dir_all(world.launch.data_dir()).unwrap();
        copy(&Path::new(FIXTURES).join("data"), &world.launch.data_dir());
        assert!(world.run(&["templates", "list", "--installation"]).1.contains("retired"));
        // The server sets aside the data of an installation that GitHub does not list.
        world.github.state().installations.insert(ACME.installation);
    });
    world.install(ACME);
    world.server.finish("mine");
    assert!(!world.server.log().contains("damaged"));

    let ana = world.sign_in("ana");
    ana.get("/i/1/audit").assert_says("We allow it");
    ana.get(&ana.get("/i/1/templates?q=equals&state=&type=mined").links("/templates/")[0])
        .assert_says("2 suggestions")
        .assert_says("acme/shop#2");
    // The store has the comment records of the first two pull requests.
    for _ in 0..2 {
        world.create_pull(&shop, "main", &shop.git.tip("main").unwrap());
    }
    world.assert_silent(&world.open_pull(&shop, &unsafe_equals()));
    world.new_comments(&world.open_pull(&shop, &[SHOUTING.made_in("Banner", "motto")]))[0]
        .assert_says("Locale.ROOT");
    world.only_comment(&world.open_pull(&shop, &[sample::setter("Basket", "limit")]));
}
