//! The openings and expectations that scenarios share.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::harness::git::File;
use crate::harness::github::Comment;
use crate::harness::sample::{Mistake, NULL_UNSAFE_EQUALS};
use crate::harness::world::{ACME, Org, PullRequest, Repo, Visibility, World};

pub const GLOBEX: Org = Org { login: "globex", installation: 2 };

pub fn precfix() -> &'static Path {
    Path::new(env!("CARGO_BIN_EXE_precfix"))
}

/// A server that is installed nowhere yet.
pub fn world() -> World {
    // Some scenarios wait out a minute and a half of the server's timers.
    let world = World::new(precfix(), Duration::from_secs(240));
    // Its first look at GitHub would otherwise mine whatever a scenario has installed by then.
    world.server.wait_until("it has caught up", || world.requests_to("/app/hook/deliveries") > 0);
    world
}

/// An installation with one private repository, whose history has been mined.
pub fn shop_that_fixed(mistakes: &[&Mistake]) -> (World, Repo) {
    let world = world();
    let shop = world.create_repo(ACME, "shop", Visibility::Private);
    for mistake in mistakes {
        mistake.teach(&shop);
    }
    world.install(ACME);
    world.server.finish("mine");
    (world, shop)
}

/// A new class that makes the mistake of [`NULL_UNSAFE_EQUALS`] on line 5.
pub fn unsafe_equals() -> [File; 1] {
    [NULL_UNSAFE_EQUALS.made_in("RefundDesk", "clerk")]
}

/// Every file under `dir`, with its content. A running server may delete some meanwhile.
pub fn files_under(dir: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let walk = ignore::WalkBuilder::new(dir).standard_filters(false).sort_by_file_path(Path::cmp).build();
    let is_gone = |error: &std::io::Error| error.kind() == std::io::ErrorKind::NotFound;
    assert!(dir.exists(), "{} is missing", dir.display());
    let entries =
        walk.filter(|entry| !entry.as_ref().is_err_and(|error| error.io_error().is_some_and(is_gone)));
    let files = entries.map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file());
    let read = files.map(|path| (std::fs::read(&path), path));
    read.filter(|(content, _)| !content.as_ref().is_err_and(is_gone))
        .map(|(content, path)| (path, content.unwrap()))
        .collect()
}

impl World {
    #[track_caller]
    pub fn only_comment(&self, pull: &PullRequest) -> Comment {
        let [comment] = self.new_comments(pull).try_into().expect("exactly one new comment");
        comment
    }

    #[track_caller]
    pub fn assert_silent(&self, pull: &PullRequest) {
        let comments = self.new_comments(pull);
        assert!(comments.is_empty(), "expected silence, got {comments:#?}");
    }

    /// Runs a command with the server's settings. Returns its exit status, and all that it printed.
    pub fn run(&self, arguments: &[&str]) -> (i32, String) {
        let output = self.launch.command(arguments).output().unwrap();
        (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    }

    pub fn mirror(&self, repo: &Repo) -> PathBuf {
        self.launch
            .data_dir()
            .join(format!("installations/{}/mirrors/{}.git", repo.org.installation, repo.id))
    }

    pub fn is_mirrored(&self, repo: &Repo) -> bool {
        self.mirror(repo).exists()
    }

    pub fn damage_mirror(&self, repo: &Repo) {
        std::fs::remove_dir_all(self.mirror(repo).join("objects/pack")).unwrap();
    }

    pub fn requests_to(&self, part: &str) -> usize {
        self.github.state().requests.iter().filter(|path| path.contains(part)).count()
    }
}

impl Comment {
    /// What the apply button would put in place of the commented lines.
    pub fn suggestion(&self) -> Option<&str> {
        Some(self.body.split_once("```suggestion\n")?.1.split_once("\n```")?.0)
    }

    pub fn template(&self) -> &str {
        self.body.rsplit_once(" template=").unwrap().1.split(' ').next().unwrap()
    }

    #[track_caller]
    pub fn assert_says(&self, text: &str) {
        assert!(self.body.contains(text), "expected {text:?} in:\n{}", self.body);
    }
}
