//! An uninstall deletes the code at once, and keeps what people decided for a while.

use std::fs;

use serde_json::json;

use crate::harness::github::Thumb;
use crate::harness::sample::{DEFAULT_CHARSET, Mistake, NULL_UNSAFE_EQUALS};
use crate::harness::world::Visibility::Private;
use crate::harness::world::{ACME, MAINTAINERS, Org, Repo, World};
use crate::scenario::{GLOBEX, files_under, shop_that_fixed, unsafe_equals, world};

const ACME_AGAIN: Org = Org { installation: 7, ..ACME };

fn mentions(world: &World, text: &str) -> Vec<std::path::PathBuf> {
    let files = files_under(&world.launch.data_dir()).into_iter();
    files
        .filter(|(_, content)| String::from_utf8_lossy(content).contains(text))
        .map(|(path, _)| path)
        .collect()
}

/// Its one template has been voted down.
fn disappointed() -> (World, Repo) {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    world.react(&world.only_comment(&world.open_pull(&shop, &unsafe_equals())), Thumb::Down, &MAINTAINERS);
    world.server.count_votes();
    (world, shop)
}

fn install_again(world: &World, shop: &Repo) -> Repo {
    world.github.state().repository(shop.id).installation = ACME_AGAIN.installation;
    world.install(ACME_AGAIN);
    Repo { org: ACME_AGAIN, ..shop.clone() }
}

#[test]
fn no_code_or_setting_stays_readable_whether_or_not_the_webhook_arrives() {
    for is_announced in [true, false] {
        let mut world = world();
        let [shop, store] =
            [(ACME, "shop"), (GLOBEX, "store")].map(|(org, name)| world.create_repo(org, name, Private));
        NULL_UNSAFE_EQUALS.teach(&shop);
        DEFAULT_CHARSET.teach(&store);
        crate::config::write(&shop, "paths: {exclude: [bluebird/]}");
        world.install(ACME);
        world.install(GLOBEX);
        world.only_comment(&world.open_pull(&shop, &unsafe_equals())).assert_says("equals");
        world.restart(|world| {
            let aside = world.launch.data_dir().join("store.damaged-1");
            fs::create_dir(&aside).and_then(|()| fs::write(aside.join("db"), "bluebird")).unwrap();
        });
        // What the kill kept from the disk is written when the interrupted job runs again.
        let is_stored = |text| !mentions(&world, text).is_empty();
        world.server.wait_until("both are stored", || is_stored("bluebird") && is_stored("RefundDesk"));

        if is_announced {
            world.uninstall(ACME);
        }
        world.github.state().installations.remove(&ACME.installation);
        world.server.wait_until("it deletes", || world.server.log().contains("deleted the installation's"));

        assert!(!world.is_mirrored(&shop));
        for text in ["bluebird", "RefundDesk"] {
            assert_eq!(mentions(&world, text), [] as [std::path::PathBuf; 0], "{text}");
        }
        // The other installation has the word too, but only in the detectors' examples.
        let others = world.launch.data_dir().join("installations/2/all.toml");
        let mut mined = miner::TemplateSet::parse(&fs::read_to_string(&others).unwrap()).unwrap();
        mined.retain(|template| template.detector().is_none());
        assert!(!mined.to_toml().contains("equals"));
        assert_eq!(mentions(&world, "equals"), [others]);
        world.only_comment(&world.open_pull(&store, &[DEFAULT_CHARSET.made_in("A", "a")]));
    }
}

#[test]
fn votes_retirements_and_taught_templates_return_with_their_owner_alone() {
    let shouting = Mistake::new("String shout(String $1)", "return $1.toUpperCase();", "", "");
    for is_announced in [true, false] {
        let (world, shop) = disappointed();
        world.sign_in("ana").teach(&shop, "name.toUpperCase()", "name.toUpperCase(Locale.ROOT)", "here");
        if is_announced {
            world.uninstall(ACME);
            world.server.finish("uninstall");
        }
        world.github.state().installations.remove(&ACME.installation);

        let store = world.create_repo(GLOBEX, "store", Private);
        NULL_UNSAFE_EQUALS.teach(&store);
        world.install(GLOBEX);
        world.server.finish("mine");
        assert!(!world.launch.data_dir().join("installations/2/decisions.json").exists());

        let shop = install_again(&world, &shop);
        world.assert_silent(&world.open_pull(&shop, &unsafe_equals()));
        world.new_comments(&world.open_pull(&shop, &[shouting.made_in("Banner", "motto")]))[0]
            .assert_says("Locale.ROOT");
        assert!(mentions(&world, "against").iter().any(|path| path.ends_with("7/responses.jsonl")));
    }
}

#[test]
fn what_is_kept_goes_when_the_operator_says_so_or_after_30_days() {
    for is_purged in [true, false] {
        let (mut world, shop) = disappointed();
        world.uninstall(ACME);
        world.server.finish("uninstall");
        let kept = world.launch.data_dir().join("uninstalled/1");
        assert!(kept.exists());

        if is_purged {
            assert_eq!(world.run(&["purge"]).0, 0);
        } else {
            let at = jiff::Timestamp::now() - jiff::SignedDuration::from_hours(30 * 24 + 1);
            world.restart(|_| {
                fs::write(kept.join("uninstalled.json"), json!({ "version": 1, "at": at }).to_string())
                    .unwrap()
            });
        }
        world.server.wait_until("it is gone", || !kept.exists());

        assert!(mentions(&world, "equals").is_empty());
        let shop = install_again(&world, &shop);
        assert!(world.only_comment(&world.open_pull(&shop, &unsafe_equals())).suggestion().is_some());
    }
}
