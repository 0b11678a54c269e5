//! What an operator sees and does.

use serde_json::Value;

use crate::harness::github::{Fault, Thumb, WEBHOOK_SECRET};
use crate::harness::sample::NULL_UNSAFE_EQUALS;
use crate::harness::world::{ACME, MAINTAINERS, World};
use crate::scenario::{shop_that_fixed, unsafe_equals, world};

fn grant_only_reading(world: &World) {
    let mut state = world.github.state();
    let mut grant = state.asked.clone();
    grant.permissions.insert("pull_requests".into(), "read".into());
    state.granted.insert(ACME.installation, grant);
}

#[track_caller]
fn assert_diagnosed(world: &World, check: &str, cause: &str, remedy: &str) {
    let (status, said) = world.run(&["doctor"]);
    let mut lines = said.lines().skip_while(|line| !line.starts_with(&format!("FAIL  {check}")));
    let mut has = |text: &str| lines.next().is_some_and(|line| line.contains(text));
    assert!(status == 2 && has(cause) && has(remedy), "{said}");
}

#[test]
fn doctor_names_each_fault_and_its_remedy() {
    let (mut world, _) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let (status, said) = world.run(&["doctor"]);
    assert!(status == 0 && said.lines().filter(|line| line.starts_with("ok ")).count() == 8, "{said}");

    grant_only_reading(&world);
    assert_diagnosed(
        &world,
        "permissions",
        "installation 1 has not granted the permission `pull_requests: write`",
        "accept",
    );
    world.github.state().asked.events.pop();
    assert_diagnosed(&world, "permissions", "the App lacks the event `repository`", "Permissions & events");

    world.launch.settings.push(("PRECFIX_WEBHOOK_SECRET", Some("another".into())));
    assert_diagnosed(&world, "webhook", "has another webhook secret", "restart");
    world.github.state().hook_url = Some(format!("{}/elsewhere", world.server.url));
    assert_diagnosed(&world, "webhook", "does not lead to Precfix", "tunnel");
    world.github.state().deliveries.last_mut().unwrap().status = 0;
    assert_diagnosed(&world, "deliveries", "did not arrive", "firewall");

    world.github.state().clock_skew = -600;
    assert_diagnosed(&world, "clock", " s from GitHub's", "time synchronization");
    assert_diagnosed(&world, "key", "does not accept", "clock");

    let file = world.launch.home.join("key.pem").join("data");
    world.launch.settings.push(("PRECFIX_DATA_DIR", Some(file.to_str().unwrap().into())));
    assert_diagnosed(&world, "disk", "there is no folder", "PRECFIX_DATA_DIR");
}

#[test]
fn a_job_that_keeps_failing_is_parked_visibly_and_can_be_sent_back() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    grant_only_reading(&world);
    let pull = world.open_pull(&shop, &unsafe_equals());
    world.assert_silent(&pull);

    assert_eq!(world.server.metric("precfix_parked_jobs"), 1);
    assert!(world.run(&["jobs"]).1.contains("Resource not accessible"));
    assert!(!world.server.get("/metrics").contains("shop"));

    world.github.state().granted.clear();
    assert_eq!(world.run(&["jobs", "--retry"]).0, 0);
    world.server.wait_until("it is posted", || world.server.metric("precfix_suggestions_total") == 1);
    assert!(world.only_comment(&pull).suggestion().is_some());
    assert_eq!(world.server.metric("precfix_parked_jobs"), 0);
}

#[test]
fn a_backup_taken_while_the_server_runs_restores_retirements_and_dismissals() {
    let (mut world, shop) =
        shop_that_fixed(&[&NULL_UNSAFE_EQUALS, &crate::harness::sample::UNCHECKED_LISTING]);
    let listing = [crate::harness::sample::UNCHECKED_LISTING.made_in("BackupReport", "backups")];
    let dismissed = world.open_pull(&shop, &listing);
    let comment = world.only_comment(&dismissed);
    world.github.state().comment(comment.id).deleted = true;
    world.react(&world.only_comment(&world.open_pull(&shop, &unsafe_equals())), Thumb::Down, &MAINTAINERS);
    world.server.count_votes();
    let backup = world.launch.home.join("backup.json").to_str().unwrap().to_owned();
    assert_eq!([(); 2].map(|()| world.run(&["backup", &backup]).0), [0, 0]);
    assert!(
        world
            .run(&["backup", world.launch.home.join("key.pem").to_str().unwrap()])
            .1
            .contains("is not a backup")
    );
    let (status, said) = world.run(&["restore", &backup]);
    assert!(status == 2 && said.contains("already holds"), "{said}");

    world.restart(|world| {
        std::fs::remove_dir_all(world.launch.data_dir()).unwrap();
        assert_eq!(world.run(&["restore", &backup]).0, 0);
    });

    world.server.finish("recover");
    world.assert_silent(&dismissed);
    world.assert_silent(&world.open_pull(&shop, &unsafe_equals()));
    world.only_comment(&world.open_pull(&shop, &listing)).assert_says("can return null");
}

#[test]
fn sigterm_lets_a_running_review_finish() {
    let (mut world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    world.inject("/files", Fault::Stall);
    world.open_pull(&shop, &unsafe_equals());
    world.server.wait_until("it is under way", || world.requests_to("/files") > 0);

    world.server.signal_stop();
    world.server.wait_until("it drains", || world.server.log().contains("stopping once"));
    world.github.state().faults.clear();

    assert!(world.server.process.wait().unwrap().success());
    assert_eq!(world.github.state().comments.len(), 1);
    world.overlook_comments();
}

#[test]
fn json_logs_tie_a_jobs_lines_to_its_delivery() {
    let (mut world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    world.launch.settings.push(("PRECFIX_LOG_FORMAT", Some("json".into())));
    world.restart(|_| {});

    world.assert_silent(&world.open_pull(&shop, &[]));

    let guid = world.github.state().deliveries.last().unwrap().guid.clone();
    let log = world.server.log();
    let mut lines = log.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    assert!(lines.any(|line| line["span"]["delivery"] == guid.as_str()
        && line["message"] == "reviewed: 0 posted, 0 standing"));
}

#[test]
#[ignore = "needs GitHub's published examples; tests/conformance/run fetches them"]
fn githubs_published_webhooks_are_accepted() {
    let examples = std::fs::read_to_string(std::env::var("WEBHOOK_EXAMPLES").unwrap()).unwrap();
    let world = world();
    let mut events = world.github.state().asked.events.clone();
    events.extend(
        ["installation", "installation_repositories", "github_app_authorization", "ping"].map(String::from),
    );

    let mut statuses = Vec::new();
    for event in serde_json::from_str::<Vec<Value>>(&examples).unwrap() {
        let name = event["name"].as_str().unwrap();
        for example in
            event["examples"].as_array().unwrap().iter().filter(|_| events.iter().any(|each| each == name))
        {
            let status = world.server.deliver(name, example, WEBHOOK_SECRET);
            let opens = name == "pull_request"
                && example["action"] == "opened"
                && example["installation"].is_object();
            assert!(status == 202 || status == 200 && !opens, "{name} {} got {status}", example["action"]);
            statuses.push(status);
        }
    }
    let queued = statuses.iter().filter(|status| **status == 202).count();
    println!("{} published webhooks accepted, {queued} of them as jobs", statuses.len());
    assert!(queued > 10);
}
