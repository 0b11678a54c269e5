//! What cannot be rebuilt is checked, and never altered where it cannot be read.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use crate::harness::github::Thumb;
use crate::harness::sample::NULL_UNSAFE_EQUALS;
use crate::harness::world::{MAINTAINERS, World};
use crate::scenario::{shop_that_fixed, unsafe_equals};

/// A server with votes and a retirement, the folder that has them, and its backup.
fn backed_up() -> (World, PathBuf, String) {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    world.react(&world.only_comment(&world.open_pull(&shop, &unsafe_equals())), Thumb::Down, &MAINTAINERS);
    world.server.count_votes();
    let backup = world.launch.home.join("backup.json").to_str().unwrap().to_owned();
    assert_eq!(world.run(&["backup", &backup]).0, 0);
    let folder = world.launch.data_dir().join("installations/1");
    (world, folder, backup)
}

#[track_caller]
fn assert_refused(world: &World, arguments: &[&str], text: &str) {
    let (status, said) = world.run(arguments);
    assert!(status == 2 && said.contains(text), "{said}");
}

#[test]
fn a_damaged_file_is_named_and_is_neither_backed_up_nor_restored() {
    let (mut world, folder, backup) = backed_up();
    let good = fs::read(&backup).unwrap();

    fs::write(folder.join("decisions.json"), "{\"version\": 1, \"deci").unwrap();
    assert_refused(&world, &["backup", &backup], "decisions.json is damaged");
    assert_refused(&world, &["doctor"], "decisions.json is damaged");
    world.sign_in("ana").get("/i/1").assert_says("decisions.json");
    world.server.kill();
    fs::remove_file(folder.join("decisions.json")).unwrap();
    assert_refused(&world, &["backup", &backup], "decisions.json is in");
    assert_eq!(fs::read(&backup).unwrap(), good);

    let mut bad: Value = serde_json::from_slice(&good).unwrap();
    bad["files"]["installations/1/decisions.json"] = "{".into();
    fs::write(&backup, bad.to_string()).unwrap();
    fs::remove_dir_all(world.launch.data_dir()).unwrap();
    assert_refused(&world, &["restore", &backup], "decisions.json is damaged");
    assert!(!world.launch.data_dir().exists());
}

#[test]
fn a_log_that_was_cut_short_or_a_file_that_has_vanished_is_noticed() {
    let (mut world, folder, backup) = backed_up();
    let template = world.github.state().comment(1).template().to_owned();
    assert_eq!([world.run(&["templates", "retire", &template]).0, world.run(&["backup", &backup]).0], [0, 0]);
    world.server.kill();

    for name in ["audit.jsonl", "responses.jsonl"] {
        let whole = fs::read(folder.join(name)).unwrap();
        fs::write(folder.join(name), &whole[..10]).unwrap();
        assert_refused(&world, &["backup", &backup], &format!("{name} is in"));
        fs::write(folder.join(name), whole).unwrap();
    }
    fs::remove_file(folder.join("decisions.json")).unwrap();
    assert_refused(&world, &["doctor"], "decisions.json is missing");
}

#[test]
fn bytes_that_cannot_be_read_stay_as_they_are() {
    let (mut world, folder, backup) = backed_up();
    let journal = folder.join("responses.jsonl");
    let damaged = [&b"caf\xe9\n"[..], &fs::read(&journal).unwrap(), b"{\"version\":1,\"pu"].concat();

    world.restart(|_| fs::write(&journal, &damaged).unwrap());
    assert_eq!(fs::read(&journal).unwrap(), damaged);
    assert_refused(&world, &["backup", &backup], "line 1");
    world.sign_in("ana").get("/i/1").assert_says("Part of responses.jsonl cannot be read");

    let comment = world.github.state().comment(1).clone();
    world.react(&comment, Thumb::Up, &["dara"]);
    world.server.count_votes();
    assert_eq!(fs::read(folder.join("responses.jsonl.torn")).unwrap(), b"{\"version\":1,\"pu\n");
    let journal = fs::read(&journal).unwrap();
    let mut lines = str::from_utf8(journal.strip_prefix(b"caf\xe9\n").unwrap()).unwrap().lines();
    assert!(lines.all(|line| serde_json::from_str::<Value>(line).is_ok()));
}

#[test]
#[cfg(unix)]
fn the_draft_of_a_killed_backup_is_cleaned_up() {
    let (world, _, _) = backed_up();
    let (folder, backup) = (world.launch.home.join("backups"), world.launch.command(&[]));
    fs::create_dir(&folder).unwrap();
    let mut killed = std::process::Command::new("sh");
    killed.args(["-c", "ulimit -c 0; ulimit -f 1; exec \"$0\" backup \"$1\""]).arg(backup.get_program());
    killed.arg(folder.join("monday.json")).env("PRECFIX_DATA_DIR", world.launch.data_dir());
    assert!(killed.output().unwrap().status.code().is_none());

    assert_eq!(world.run(&["backup", folder.join("tuesday.json").to_str().unwrap()]).0, 0);

    assert_eq!(
        Vec::from_iter(fs::read_dir(&folder).unwrap().map(|each| each.unwrap().file_name())),
        ["tuesday.json"]
    );
}

#[test]
#[cfg(unix)]
fn what_root_restores_belongs_to_the_owner_of_the_data_folder() {
    use std::os::unix::fs::{MetadataExt, chown};
    let (mut world, folder, backup) = backed_up();
    world.server.kill();
    let data = world.launch.data_dir();
    fs::remove_dir_all(&data).and_then(|()| fs::create_dir(&data)).unwrap();
    // Only root can give a folder away. For anyone else, the owner is the same throughout.
    chown(&data, Some(4321), Some(4321)).ok();

    assert_eq!(world.run(&["restore", &backup]).0, 0);

    for path in folder.join("decisions.json").ancestors().take(3) {
        assert_eq!(path.metadata().unwrap().uid(), data.metadata().unwrap().uid(), "{}", path.display());
    }
}
