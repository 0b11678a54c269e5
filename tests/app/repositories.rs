//! Repositories in every form that git gives them.

use std::fs;

use crate::desk::Desk;
use crate::harness::git;
use crate::harness::sample::DEFAULT_CHARSET;

fn clone(desk: &Desk, flags: &str, name: &str) {
    desk.git("", &format!("clone -q {flags} file://{} {name}", desk.path("shop").display()));
}

#[test]
fn every_form_of_clone_gets_the_same_finding() {
    let desk = Desk::new();
    desk.git("shop", "config uploadpack.allowFilter true");
    desk.run("", "mine shop --out templates.toml");
    desk.commit("dara", "Add a service", DEFAULT_CHARSET.made_in("Late", "input"));
    clone(&desk, "--depth=2", "shallow");
    clone(&desk, "--filter=blob:none", "partial");
    clone(&desk, "--filter=tree:0", "treeless");
    clone(&desk, "--bare", "bare");
    desk.git("shop", "worktree add -q --detach ../linked");
    desk.git("", "init -q -b main --object-format=sha256 long");
    for (folder, arguments, input) in
        [("shop", ["fast-export", "main"], None), ("long", ["fast-import", "--quiet"], Some("stream"))]
    {
        let mut command = git::command();
        command.current_dir(desk.path(folder)).args(arguments);
        let output =
            git::output(command, &input.map(|name| fs::read(desk.path(name)).unwrap()).unwrap_or_default());
        fs::write(desk.path("stream"), output.unwrap()).unwrap();
    }
    desk.git("long", "reset -q --hard");
    let by_url = desk.run("", &format!("mine file://{} --out long.toml", desk.path("long").display()));
    assert_eq!(by_url.status, 0, "{}", by_url.err);

    for form in ["shallow", "partial", "treeless", "bare", "linked", "long"] {
        let more: &[&str] = if form == "treeless" { &[""] } else { &["", " --base HEAD~ --head HEAD"] };
        for more in more {
            let outcome = desk.run(form, &format!("check --templates ../templates.toml --format json{more}"));
            assert_eq!(outcome.classes(), ["Late"], "{form}{more}: {}", outcome.err);
        }
        let mined = desk.run("", &format!("mine {form} --out {form}.toml --cache {form}.cache"));
        let is_whole = mined.err.contains("2 templates") && !mined.err.contains("warning");
        assert!(
            mined.status == 0 && is_whole == ["bare", "linked", "long"].contains(&form),
            "{form}: {}",
            mined.err
        );
    }
    assert_eq!(desk.run("linked", "check --staged").status, 0);
    assert_eq!(desk.run("long", "check --staged").status, 0);
}

#[cfg(unix)]
#[test]
fn submodules_links_and_lfs_pointers_are_passed_over() {
    let desk = Desk::new();
    let outside = desk.path("Outside.java");
    let mistake = DEFAULT_CHARSET.made_in("Outside", "input").1;
    fs::write(&outside, &mistake).unwrap();
    std::os::unix::fs::symlink(&outside, desk.path("shop/Linked.java")).unwrap();
    std::os::unix::fs::symlink(".", desk.path("shop/loop")).unwrap();
    desk.git("shop", "-c protocol.file.allow=always submodule add -q ./ Inner.java");
    fs::write(desk.path("shop/Inner.java/Late.java"), &mistake).unwrap();
    let pointer =
        format!("version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 12\n", "a".repeat(64));
    desk.commit("dara", "Add odd things", ("Pointer.java".into(), pointer));

    for arguments in ["check --fix", "check --base HEAD~ --head HEAD", "check --staged --base HEAD~"] {
        let outcome = desk.run("shop", arguments);
        assert!(outcome.status == 0 && !outcome.err.contains("warning"), "{arguments}: {}", outcome.err);
    }
    assert_eq!(fs::read_to_string(outside).unwrap(), mistake);
}

#[test]
fn a_tracked_file_is_checked_though_it_is_hidden_or_ignored() {
    let desk = Desk::new();
    desk.run("", "mine shop");
    for path in ["build/Late.java", ".hidden/Late.java"] {
        desk.commit("dara", "Add a service", (path.into(), DEFAULT_CHARSET.made_in("Late", "input").1));
        fs::write(desk.path("shop/.gitignore"), "build\n").unwrap();
        assert_eq!(desk.run("shop", &format!("check {path}")).status, 1, "{path}");
    }
}
