//! The editor, sessions and set-up in Chromium.

use serde_json::Value;

use super::browser::{play, review};
use super::editor::company;
use crate::harness::github::Fault;
use crate::harness::sample::{self, NULL_UNSAFE_EQUALS};
use crate::harness::world::{ACME, Visibility};
use crate::scenario::world;
use crate::setup::unregistered;

/// The script asks for `expire`, or for a pull request by `REPOSITORY: JAVA`.
#[test]
#[ignore = "needs Node and Chromium"]
fn the_editor_keeps_drafts_and_narrows_a_template_in_chromium() {
    let (world, repos) = company();
    play(&world, "editor.mjs", &[], |request| match request.split_once(": ") {
        Some((name, java)) => review(&world, repos.iter().find(|each| each.full_name == name).unwrap(), java),
        None => {
            world.github.state().user_tokens.clear();
            Value::Null
        }
    });
}

#[test]
#[ignore = "needs Node and Chromium"]
fn sessions_begin_and_end_in_several_tabs_in_chromium() {
    let world = world();
    NULL_UNSAFE_EQUALS.teach(&world.create_repo(ACME, "shop", Visibility::Private));
    sample::begin(&world.create_repo(ACME, "tools", Visibility::Private));
    // The first mining never ends, so the overview goes on following it.
    world.inject("/info/refs", Fault::Stall);
    world.install(ACME);
    play(&world, "sessions.mjs", &[], |request| {
        match request {
            "outage" => world.inject("/user/installations", Fault::Outage),
            _ => world.github.state().faults.retain(|(_, fault)| *fault != Fault::Outage),
        }
        Value::Null
    });
}

#[test]
#[ignore = "needs Node and Chromium"]
fn set_up_registers_the_app_for_the_typed_organization_in_chromium() {
    let (world, link) = unregistered(|launch| {
        let public_url = "https://precfix.a-long-name-for-an-internal-network.example.com";
        launch.settings.push(("PRECFIX_PUBLIC_URL", Some(public_url.to_owned())));
    });
    let link = format!("{}/setup?{}", world.server.url, link.split_once('?').unwrap().1);

    play(&world, "setup.mjs", &[&link, &world.github.url], |_| Value::Null);

    assert_eq!(world.requests_to("/organizations/acme/settings/apps/new"), 1);
    assert!(world.launch.data_dir().join("credentials.json").exists());
}
