//! Commits that are small in git, and enormous to whoever reads them without a limit. Each is made
//! on top of `main`, and is on no branch.

use super::git::Git;
use super::world::{Repo, propose};

type Make = fn(&Repo) -> String;

/// Each with what the server's log says about it.
pub const ALL: [(Make, &str); 4] = [
    (nested_tree, "not reviewed: "),
    (shared_blob, "not reviewed: "),
    (|repo| ending_in(repo, &format!(";\n    }}\n{}", "/* ".repeat(600_000))), "and was not reviewed"),
    (|repo| ending_in(repo, &format!(" && {};\n    }}\n}}\n", "a<".repeat(25_000))), "and was not reviewed"),
];

fn write(git: &Git, arguments: &[&str], input: &str) -> String {
    String::from_utf8(git.try_run(arguments, input.as_bytes()).unwrap()).unwrap().trim().to_owned()
}

fn files(git: &Git, count: usize, content: &str) -> String {
    let blob = write(git, &["hash-object", "-w", "--stdin"], content);
    write(
        git,
        &["mktree"],
        &String::from_iter((0..count).map(|n| format!("100644 blob {blob}\tA{n}.java\n"))),
    )
}

fn commit_with_folder(git: &Git, folder: &str) -> String {
    let root =
        write(git, &["mktree"], &format!("{}\n040000 tree {folder}\tmore\n", git.run(&["ls-tree", "main"])));
    git.run(&[
        "-c",
        "user.name=dara",
        "-c",
        "user.email=dara@example.com",
        "commit-tree",
        "-p",
        "main",
        "-m",
        "Add more",
        &root,
    ])
}

/// One subtree ten times, eight deep: a hundred million files.
pub fn nested_tree(Repo { git, .. }: &Repo) -> String {
    let nest = |inner: String, _| {
        write(git, &["mktree"], &String::from_iter((0..10).map(|n| format!("040000 tree {inner}\td{n}\n"))))
    };
    commit_with_folder(git, &(0..8).fold(files(git, 1, "class A {}\n"), nest))
}

/// 2,000 files of 1.9 MiB.
pub fn shared_blob(Repo { git, .. }: &Repo) -> String {
    let method = "    boolean f(String s) { return s.equals(\"admin\"); }\n";
    let class = format!("class A {{\n{}}}\n", method.repeat((1900 << 10) / method.len()));
    commit_with_folder(git, &files(git, 2000, &class))
}

fn ending_in(repo: &Repo, end: &str) -> String {
    let code = "class A {\n    boolean f(String s) {\n        return s.equals(\"admin\")".to_owned();
    propose(repo, &[("src/A.java".to_owned(), code + end)])
}
