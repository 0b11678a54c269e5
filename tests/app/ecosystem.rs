//! Fitting other tools: patches, SARIF, hooks, shells and pipes. tests/peers runs the tools themselves.

use std::fs;
use std::process::{Command, Stdio};

use serde_json::json;

use crate::desk::Desk;
use crate::harness::sample::{DEFAULT_CHARSET, UNCHECKED_LISTING};
use crate::scenario::precfix;

#[test]
fn a_diff_applies_with_git_and_does_what_fix_does() {
    let desk = Desk::new();
    let text = DEFAULT_CHARSET.made_in("Late", "input").1.replace('\n', "\r\n");
    let file = desk.write(("src/main/java/my größe/Late.java".into(), text.trim_end().into()));
    desk.make(&UNCHECKED_LISTING, "Advised");

    let outcome = desk.run("shop", "check --format diff");
    assert!(outcome.status == 1 && outcome.err.contains("can return null"), "{}", outcome.err);
    fs::write(desk.path("fix.patch"), outcome.out).unwrap();
    desk.git("shop", "apply ../fix.patch");
    let applied = fs::read(&file).unwrap();

    fs::write(&file, text.trim_end()).unwrap();
    desk.run("shop", "check --fix");
    assert!(fs::read(&file).unwrap() == applied && applied != text.trim_end().as_bytes());
}

#[cfg(unix)]
#[test]
fn fix_keeps_the_encoding_and_the_mode() {
    use std::os::unix::fs::PermissionsExt;
    let (desk, gbk) = (Desk::new(), |text: String| {
        encoding_rs::GBK
            .encode(&text.replace(");\n    }", "); // 把发票的内容编码成字节\n    }"))
            .0
            .into_owned()
    });
    let file = desk.make(&DEFAULT_CHARSET, "Late");
    fs::write(&file, gbk(DEFAULT_CHARSET.made_in("Late", "input").1)).unwrap();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o754)).unwrap();

    assert_eq!(desk.run("shop", "check --fix").status, 0);
    assert_eq!(fs::read(&file).unwrap(), gbk(DEFAULT_CHARSET.avoided_in("Late", "input").1));
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o754);
}

#[cfg(target_os = "linux")]
#[test]
fn gnu_patch_takes_the_diff_of_a_path_with_a_space() {
    let desk = Desk::new();
    let file = desk.write(("old shop/Late.java".into(), DEFAULT_CHARSET.made_in("Late", "input").1));
    fs::write(desk.path("fix.patch"), desk.run("shop", "check --format diff").out).unwrap();

    let mut patch = Command::new("patch");
    let outcome =
        patch.args(["-p1", "--batch", "-i", "../fix.patch"]).current_dir(desk.path("shop")).output();

    assert!(outcome.unwrap().status.success());
    assert_eq!(fs::read_to_string(file).unwrap(), DEFAULT_CHARSET.avoided_in("Late", "input").1);
}

#[cfg(unix)]
#[test]
fn fix_keeps_the_owner_and_leaves_a_read_only_file() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
    let desk = Desk::new();
    let [lent, locked] = ["Lent", "Locked"].map(|class| desk.make(&DEFAULT_CHARSET, class));
    // Only root can give a file away. For anyone else, the owner to keep is their own.
    chown(&lent, Some(4321), Some(4321)).ok();
    let owner = || lent.metadata().map(|file| (file.uid(), file.gid())).unwrap();
    let before = owner();
    fs::set_permissions(&locked, fs::Permissions::from_mode(0o444)).unwrap();

    let run = desk.run("shop", "check --fix");

    assert_eq!(fs::read_to_string(&lent).unwrap(), DEFAULT_CHARSET.avoided_in("Lent", "input").1);
    assert_eq!((run.status, owner()), (1, before));
    assert_eq!(fs::read_to_string(locked).unwrap(), DEFAULT_CHARSET.made_in("Locked", "input").1);
    assert!(run.err.contains("Locked.java:5 was left as it is: the file is read-only"), "{}", run.err);
}

#[test]
fn fix_refuses_a_file_that_would_not_encode_back() {
    let desk = Desk::new();
    let file = desk.make(&DEFAULT_CHARSET, "Late");
    // The mark says UTF-8, but the comment is in Latin-1.
    let mixed = [b"\xef\xbb\xbf", &*fs::read(&file).unwrap(), b"// caf\xe9\n"].concat();
    fs::write(&file, &mixed).unwrap();

    let run = desk.run("shop", "check --fix");

    assert!(run.err.contains("was left as it is: some of its bytes are not valid"), "{}", run.err);
    assert_eq!((run.status, fs::read(&file).unwrap()), (1, mixed));
}

#[test]
fn sarif_has_a_fix_with_its_import_and_none_for_advice() {
    let desk = Desk::new();
    assert_eq!(desk.run("shop", "check --format sarif").lines()[0]["runs"][0]["results"], json!([]));
    desk.write(("a b/Late.java".into(), DEFAULT_CHARSET.made_in("Late", "input").1));
    desk.make(&UNCHECKED_LISTING, "Advised");

    let log = desk.run("shop", "check --format sarif").lines().remove(0);
    let [fixed, advised] = &log["runs"][0]["results"].as_array().unwrap()[..] else { panic!("{log}") };
    let change = &fixed["fixes"][0]["artifactChanges"][0];
    assert_eq!(change["artifactLocation"]["uri"], "a%20b/Late.java");
    assert!(
        change["replacements"][0]["insertedContent"]["text"]
            .as_str()
            .unwrap()
            .contains("import java.nio.charset.StandardCharsets;")
    );
    assert_eq!(
        change["replacements"][1]["deletedRegion"],
        json!({ "startLine": 5, "startColumn": 1, "endLine": 6, "endColumn": 1 })
    );
    assert!(
        advised.get("fixes").is_none()
            && advised["message"]["text"].as_str().unwrap().contains("== null) {{")
    );
}

fn command(desk: &Desk, arguments: &[&str]) -> Command {
    let mut command = Command::new(precfix());
    command.args(arguments).current_dir(desk.path("shop")).env_clear().env("HOME", desk.path(""));
    command
}

#[test]
fn staged_reads_the_index_that_git_gives_a_hook() {
    let desk = Desk::new();
    desk.make(&DEFAULT_CHARSET, "Late");
    desk.git("shop", "add -A");
    fs::copy(desk.path("shop/.git/index"), desk.path("shop/.git/next-index")).unwrap();
    desk.git("shop", "reset -q");

    let status = |index| {
        command(&desk, &["check", "--staged"]).env("GIT_INDEX_FILE", index).output().unwrap().status.code()
    };
    assert_eq!([".git/index", ".git/next-index"].map(status), [Some(0), Some(1)]);
}

#[test]
fn colour_is_only_for_those_who_ask_and_a_closed_pipe_is_no_error() {
    let desk = Desk::new();
    desk.make(&DEFAULT_CHARSET, "Late");
    let has_colour = |variables: &[(&str, &str)]| {
        let output = command(&desk, &["check"]).envs(variables.iter().copied()).output().unwrap();
        [output.stdout, output.stderr].concat().contains(&0x1b)
    };
    assert_eq!(
        [&[][..], &[("CLICOLOR_FORCE", "1")], &[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]].map(has_colour),
        [false, true, false]
    );

    for (arguments, status) in [
        ("check", 1),
        ("check --format sarif", 1),
        ("check --format diff", 1),
        ("templates list", 0),
        ("completions bash", 0),
        ("study .", 0),
    ] {
        let closed = std::io::pipe().unwrap().1;
        let output = command(&desk, &Vec::from_iter(arguments.split(' ')))
            .stdout(closed)
            .stderr(Stdio::piped())
            .output()
            .unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        assert!(
            output.status.code() == Some(status) && !said.contains("error") && !said.contains("panic"),
            "{arguments}: {said}"
        );
    }
    assert!(desk.run("", "completions zsh").out.contains("--staged"));
}

#[test]
fn export_names_what_it_leaves_out_or_changes() {
    let desk = Desk::new();
    for tool in ["ast-grep", "semgrep"] {
        let outcome = desk.run("shop", &format!("templates export --to {tool}"));
        assert!(
            outcome.out.contains("$H1.getBytes()")
                && !outcome.out.contains("fileNames")
                && !outcome.out.contains("\nfix:"),
            "{}",
            outcome.out
        );
        assert!(
            outcome.err.contains("can return null) is left out")
                && outcome.err.contains("has no fix, since it needs an import"),
            "{}",
            outcome.err
        );
    }
}

#[test]
fn the_embedded_manifest_is_the_published_one() {
    assert!(
        include_str!("../../manifest.yml") == include_str!("../../app/manifest.yml"),
        "copy manifest.yml into app/"
    );
}
