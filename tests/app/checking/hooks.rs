//! `check --staged`

use std::fs;
use std::process::Command;

use super::{ASSIGNS_ITSELF, SITE, TRIMS, file, site, speaking, trimming};
use crate::desk::Desk;
use crate::harness::git;
use crate::harness::sample::DEFAULT_CHARSET;
use crate::scenario::precfix;

const STRIPS: &str = "label.set(text.strip());";

fn stage(desk: &Desk, statements: &str) {
    desk.write(site(statements));
    desk.git("shop", "add -A");
}

/// The staged text of the site, and that on disk.
fn versions(desk: &Desk) -> [String; 2] {
    let mut show = git::command();
    show.current_dir(desk.path("shop")).args(["show", &format!(":{SITE}")]);
    let staged = String::from_utf8(git::output(show, b"").unwrap()).unwrap();
    [staged, fs::read_to_string(desk.path("shop").join(SITE)).unwrap()]
}

#[test]
fn a_hook_prints_its_findings_and_nothing_else() {
    let desk = Desk::new();
    desk.git("", "init -q empty");
    for folder in ["shop", "empty"] {
        let clean = desk.run(folder, "check --staged");
        assert_eq!((clean.status, clean.out + &clean.err), (0, String::new()));
    }
    stage(&desk, ASSIGNS_ITSELF);
    let found = desk.run("shop", "check --staged");
    assert!(found.status == 1 && found.out.starts_with(SITE) && found.err.is_empty(), "{}", found.err);
}

#[test]
fn a_hook_mines_again_only_once_the_history_has_grown_by_a_hundredth() {
    let desk = Desk::new();
    let history = git::Git::init(&desk.path("shop/.git"));
    desk.git("shop", "config core.bare false");
    let mut script = String::new();
    for number in 0..100 {
        let from = if number == 0 { "from refs/heads/main^0\n" } else { "" };
        script += &format!(
            "commit refs/heads/main\ncommitter ana <a@example.com> 2000000000 +0000\ndata 0\n{from}\n"
        );
    }
    history.try_run(&["fast-import", "--quiet"], script.as_bytes()).unwrap();
    let mines_after = |commits: usize| {
        (0..commits).for_each(|_| desk.git("shop", "commit -q --allow-empty --only -m Wait"));
        let mined = || {
            let files = fs::read_dir(desk.path(".cache/precfix")).into_iter().flatten().flatten();
            Vec::from_iter(
                files.map(|file| file.path()).filter(|path| path.extension() != Some("hook".as_ref())),
            )
        };
        mined().into_iter().for_each(|path| fs::remove_file(path).unwrap());
        assert_eq!(speaking(&desk, "--staged").len(), 1);
        !mined().is_empty()
    };
    desk.make(&DEFAULT_CHARSET, "Export");
    desk.git("shop", "add -A");

    assert_eq!([0, 1, 1, 0].map(mines_after), [true, false, true, false]);
}

#[test]
fn a_fix_goes_to_the_index_and_the_disk_and_unstaged_edits_stay_unstaged() {
    let desk = Desk::new();
    desk.commit("ana", "Teach", trimming());
    stage(&desk, TRIMS);
    desk.write(site(&format!("label.show(text.trim());\n    {TRIMS}")));

    assert_eq!(desk.run("shop", "check --no-history --staged --fix").status, 0);

    assert_eq!(versions(&desk), [site(STRIPS).1, site(&format!("label.show(text.trim());\n    {STRIPS}")).1]);
}

#[test]
fn a_fix_on_a_line_with_an_unstaged_edit_is_left_out() {
    let desk = Desk::new();
    desk.commit("ana", "Teach", trimming());
    let (kept, edited) = ("label.show(text.trim());", "label.show(text.trim(), 2);");
    stage(&desk, &format!("{TRIMS}\n{kept}"));
    desk.write(site(&format!("{TRIMS}\n{edited}")));

    let outcome = desk.run("shop", "check --no-history --staged --fix");

    assert!(
        outcome.status == 1 && outcome.err.contains(":4 was left as it is: you have unstaged"),
        "{}",
        outcome.err
    );
    assert_eq!(versions(&desk), [kept, edited].map(|last| site(&format!("{STRIPS}\n{last}")).1));
}

#[test]
fn nothing_is_fixed_while_the_index_is_locked() {
    let desk = Desk::new();
    desk.commit("ana", "Teach", trimming());
    stage(&desk, TRIMS);
    desk.write(file(".git/index.lock", ""));

    let outcome = desk.run("shop", "check --no-history --staged --fix");

    assert!(outcome.status == 1 && outcome.err.contains("git cannot stage it"), "{}", outcome.err);
    assert_eq!(versions(&desk), [site(TRIMS).1, site(TRIMS).1]);
}

#[test]
fn under_pre_commit_a_fix_stays_out_of_the_index_and_stops_the_commit() {
    let desk = Desk::new();
    desk.commit("ana", "Teach", trimming());
    stage(&desk, TRIMS);

    let mut hook = Command::new(precfix());
    hook.args(["check", "--no-history", "--staged", "--fix"]).current_dir(desk.path("shop"));
    let outcome = hook.env("HOME", desk.path("")).env("PRE_COMMIT", "1").output().unwrap();

    assert_eq!((outcome.status.code(), versions(&desk)), (Some(1), [site(TRIMS).1, site(STRIPS).1]));
}

#[test]
fn a_new_call_is_reported_although_the_method_that_shows_the_mistake_is_unchanged() {
    let desk = Desk::new();
    let service = |call: &str| {
        let text = format!(
            "import org.springframework.scheduling.annotation.Async;\nclass Mail {{\n  @Async\n  public void send() {{ }}\n\n  \
             public void order() {{\n    {call}\n  }}\n}}\n"
        );
        file("src/main/java/Mail.java", &text)
    };
    desk.commit("ana", "Add", service(""));
    desk.write(service("send();"));
    desk.git("shop", "add -A");

    assert_eq!(speaking(&desk, "--no-history --staged"), ["bypassed-proxy"]);
}
