//! What people do on GitHub, and the webhooks that follow.
//!
//! A comment that nobody examined, or a review that GitHub refused, fails the scenario when its
//! world is dropped.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::git::{File, Git};
use super::github::{BOT, Comment, Delivery, FakeGitHub, Fault, Pull, Repository, Thumb};
use super::server::{KEY, Launch, Server};

pub const MAINTAINERS: [&str; 3] = ["ana", "bo", "chen"];

/// An organization, and its installation of the App.
#[derive(Clone, Copy)]
pub struct Org {
    pub login: &'static str,
    pub installation: u64,
}

pub const ACME: Org = Org { login: "acme", installation: 1 };

#[derive(Clone, Copy, PartialEq)]
pub enum Visibility {
    Public,
    Private,
}

#[derive(Clone)]
pub struct Repo {
    pub id: u64,
    pub org: Org,
    pub full_name: String,
    pub git: Git,
}

pub struct PullRequest {
    pub repo: Repo,
    pub number: u64,
}

pub struct World {
    pub server: Server,
    pub github: FakeGitHub,
    pub launch: Launch,
    examined: RefCell<HashSet<u64>>,
    home: TempDir,
}

impl World {
    /// `program serve` must run the App.
    pub fn new(program: &Path, patience: Duration) -> Self {
        Self::launched(program, patience, |_| {})
    }

    pub fn launched(program: &Path, patience: Duration, adjust: impl FnOnce(&mut Launch)) -> Self {
        let home = TempDir::with_prefix("precfix-").unwrap();
        let github = FakeGitHub::start(&KEY);
        github.state().maintainers.extend(MAINTAINERS.map(String::from));
        let (program, github_url) = (program.into(), github.url.clone());
        let mut launch =
            Launch { program, home: home.path().into(), github_url, patience, settings: Vec::new() };
        adjust(&mut launch);
        let server = Server::start(&launch);
        github.state().hook_url = Some(format!("{}/webhook", server.url));
        Self { server, github, launch, examined: RefCell::default(), home }
    }

    pub fn create_repo(&self, org: Org, name: &str, visibility: Visibility) -> Repo {
        self.host(org, name, visibility, Git::init(&self.next_git_dir()))
    }

    /// Hosts an existing repository without changing it.
    pub fn import_repo(&self, org: Org, name: &str, original: &Path) -> anyhow::Result<Repo> {
        Ok(self.host(org, name, Visibility::Public, Git::borrow(original, &self.next_git_dir())?))
    }

    pub fn install(&self, org: Org) {
        self.github.state().installations.insert(org.installation);
        self.deliver(org, "installation", json!({ "action": "created" }));
    }

    pub fn uninstall(&self, org: Org) {
        self.github.state().installations.remove(&org.installation);
        self.deliver(org, "installation", json!({ "action": "deleted" }));
    }

    pub fn push_to_main(&self, repo: &Repo, author: &str, message: &str, files: &[File]) {
        let after = repo.git.commit("main", repo.git.tip("main").as_deref(), author, message, files);
        self.deliver(
            repo.org,
            "push",
            json!({ "ref": "refs/heads/main", "after": after, "repository": payload(repo) }),
        );
    }

    /// Opens a pull request that adds or replaces `files` on `main`.
    pub fn open_pull(&self, repo: &Repo, files: &[File]) -> PullRequest {
        let pull = self.create_pull(repo, "main", &propose(repo, files));
        self.announce(&pull, "opened");
        pull
    }

    /// Sends no webhook.
    pub fn create_pull(&self, repo: &Repo, base_branch: &str, head: &str) -> PullRequest {
        let number = self.github.state().repository(repo.id).pulls.len() as u64 + 1;
        repo.git.run(&["update-ref", &format!("refs/pull/{number}/head"), head]);
        let pull = Pull {
            author: "dara".into(),
            base_branch: base_branch.into(),
            head: head.into(),
            open: true,
            draft: false,
            merged: false,
            updated_at: jiff::Timestamp::now(),
            has_pending_review: false,
        };
        self.github.state().repository(repo.id).pulls.insert(number, pull);
        PullRequest { repo: repo.clone(), number }
    }

    /// Replaces the pull request with one commit on the present `main`.
    pub fn force_push(&self, pull: &PullRequest, files: &[File]) {
        let head = propose(&pull.repo, files);
        pull.repo.git.run(&["update-ref", &format!("refs/pull/{}/head", pull.number), &head]);
        self.outdate_comments(pull, files);
        self.edit(pull, |pull| pull.head = head);
        self.announce(pull, "synchronize");
    }

    fn outdate_comments(&self, pull: &PullRequest, files: &[File]) {
        for comment in &mut self.github.state().comments {
            if (comment.repository, comment.pull) == (pull.repo.id, pull.number) && comment.line > 0 {
                let was = pull.repo.git.run(&["show", &format!("{}:{}", comment.commit, comment.path)]);
                let line = was.lines().nth(comment.line as usize - 1);
                let now = files.iter().filter(|(path, _)| *path == comment.path);
                comment.outdated = now.flat_map(|(_, text)| text.lines()).all(|each| Some(each) != line);
            }
        }
    }

    pub fn merge(&self, pull: &PullRequest) {
        pull.repo.git.run(&["update-ref", "refs/heads/main", &format!("refs/pull/{}/head", pull.number)]);
        self.edit(pull, |pull| (pull.open, pull.merged) = (false, true));
        self.announce(pull, "closed");
    }

    /// Changes a repository's settings, and sends the event with this action.
    pub fn change_repo(&self, repo: &Repo, action: &str, change: impl FnOnce(&mut Repository)) {
        change(self.github.state().repository(repo.id));
        self.deliver(repo.org, "repository", json!({ "action": action, "repository": payload(repo) }));
    }

    /// Comments on a pull request, or in reply to an inline comment.
    pub fn say(&self, pull: &PullRequest, to: Option<&Comment>, author: &str, body: &str) {
        let id = self.github.state().add_comment(Comment {
            repository: pull.repo.id,
            pull: pull.number,
            author: author.into(),
            body: body.into(),
            path: to.map(|first| first.path.clone()).unwrap_or_default(),
            in_reply_to: to.map(|first| first.id),
            ..Comment::default()
        });
        let (event, field, subject) = match to {
            Some(_) => ("pull_request_review_comment", "pull_request", json!({ "number": pull.number })),
            None => ("issue_comment", "issue", json!({ "number": pull.number, "pull_request": {} })),
        };
        let comment = json!({ "id": id, "body": body });
        let payload = json!({ "action": "created", field: subject, "comment": comment, "repository": payload(&pull.repo) });
        self.deliver(pull.repo.org, event, payload);
    }

    /// A reviewer's own suggestion for one line. It needs no webhook, being no command.
    pub fn suggest(
        &self,
        pull: &PullRequest,
        author: &str,
        (path, line): (&str, u64),
        body: &str,
    ) -> Comment {
        let mut state = self.github.state();
        let commit = state.repository(pull.repo.id).pulls[&pull.number].head.clone();
        let (author, body, path) = (author.into(), body.into(), path.into());
        let comment = Comment {
            repository: pull.repo.id,
            pull: pull.number,
            author,
            body,
            commit,
            path,
            line,
            ..Comment::default()
        };
        let id = state.add_comment(comment);
        state.comment(id).clone()
    }

    /// Makes a person a collaborator of one repository.
    pub fn invite(&self, login: &str, repo: &Repo, can_write: bool) {
        self.github.state().collaborators.insert((login.to_owned(), repo.id), can_write);
    }

    pub fn edit(&self, pull: &PullRequest, change: impl FnOnce(&mut Pull)) {
        let mut state = self.github.state();
        let pull = state.repository(pull.repo.id).pulls.get_mut(&pull.number).unwrap();
        pull.updated_at = jiff::Timestamp::now();
        change(pull);
    }

    pub fn announce(&self, pull: &PullRequest, action: &str) {
        let event = json!({ "action": action, "pull_request": { "number": pull.number }, "repository": payload(&pull.repo) });
        self.deliver(pull.repo.org, "pull_request", event);
    }

    /// The App's comments that are new since the last look, once it has finished reviewing.
    #[must_use]
    pub fn new_comments(&self, pull: &PullRequest) -> Vec<Comment> {
        self.server.finish("command");
        self.server.finish("review");
        let mut comments = self.unexamined();
        comments.retain(|comment| (comment.repository, comment.pull) == (pull.repo.id, pull.number));
        self.examined.borrow_mut().extend(comments.iter().map(|comment| comment.id));
        comments
    }

    pub fn react(&self, comment: &Comment, thumb: Thumb, people: &[&str]) {
        let reactions = people.iter().map(|person| (person.to_string(), thumb));
        self.github.state().comment(comment.id).reactions.extend(reactions);
    }

    /// Makes GitHub misbehave for requests whose path contains `part`.
    pub fn inject(&self, part: &str, fault: Fault) {
        self.github.state().faults.push((part.to_owned(), fault));
    }

    /// Kills the server, runs `meanwhile`, and starts it again.
    pub fn restart(&mut self, meanwhile: impl FnOnce(&Self)) {
        self.github.state().hook_url = None;
        self.server.kill();
        meanwhile(self);
        self.server = Server::start(&self.launch);
        self.github.state().hook_url = Some(format!("{}/webhook", self.server.url));
    }

    pub fn deliver(&self, org: Org, event: &str, mut payload: Value) {
        payload["installation"] = json!({ "id": org.installation });
        let expected = if self.github.state().hook_url.is_some() { 202 } else { 0 };
        assert_eq!(self.github.deliver(Delivery::new(event, &payload)), expected, "{event} was not accepted");
    }

    /// Marks every comment so far as examined.
    pub fn overlook_comments(&self) {
        let unexamined = self.unexamined();
        self.examined.borrow_mut().extend(unexamined.iter().map(|comment| comment.id));
    }

    fn next_git_dir(&self) -> PathBuf {
        self.home.path().join(format!("github/{}.git", self.github.state().repositories.len()))
    }

    fn host(&self, org: Org, name: &str, visibility: Visibility, git: Git) -> Repo {
        let repositories = &mut self.github.state().repositories;
        let repo = Repo {
            id: 1000 + repositories.len() as u64,
            org,
            full_name: format!("{}/{name}", org.login),
            git,
        };
        repositories.push(Repository {
            id: repo.id,
            installation: org.installation,
            full_name: repo.full_name.clone(),
            former_name: None,
            fork: false,
            archived: false,
            private: visibility == Visibility::Private,
            git: repo.git.clone(),
            pulls: HashMap::new(),
            advisories: Vec::new(),
        });
        repo
    }

    fn unexamined(&self) -> Vec<Comment> {
        let (state, examined) = (self.github.state(), self.examined.borrow());
        state
            .comments
            .iter()
            .filter(|comment| comment.author == BOT && !examined.contains(&comment.id))
            .cloned()
            .collect()
    }
}

impl Drop for World {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            let (unexamined, refused) = (self.unexamined(), self.github.state().refused_reviews.clone());
            assert!(unexamined.is_empty(), "nobody examined {unexamined:#?}");
            assert!(refused.is_empty(), "GitHub refused reviews: {refused:?}");
        }
    }
}

/// A commit on top of `main` that no branch has.
pub fn propose(repo: &Repo, files: &[File]) -> String {
    let head = repo.git.commit("proposal", repo.git.tip("main").as_deref(), "dara", "Add a feature", files);
    repo.git.run(&["update-ref", "-d", "refs/heads/proposal"]);
    head
}

fn payload(repo: &Repo) -> Value {
    json!({ "id": repo.id, "full_name": repo.full_name, "default_branch": "main" })
}
