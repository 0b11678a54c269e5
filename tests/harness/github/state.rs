//! What the fake knows. Scenarios may read and change all of it.

use std::collections::{HashMap, HashSet};

use jsonwebtoken::DecodingKey;

use super::{Answer, Fault, Key, Refusal};
use crate::harness::git::Git;

pub const BOT: &str = "precfix[bot]";

pub struct State {
    pub(super) url: String,
    pub(super) public_key: DecodingKey,
    pub installations: HashSet<u64>,
    /// Every token ever issued.
    pub tokens: Vec<Token>,
    pub repositories: Vec<Repository>,
    pub comments: Vec<Comment>,
    /// People with write access to every repository.
    pub maintainers: HashSet<String>,
    /// Each applies to requests whose path contains the text.
    pub faults: Vec<(String, Fault)>,
    /// Paths that GitHub finds too large to show a patch for.
    pub oversized: HashSet<String>,
    /// The path of every request so far.
    pub requests: Vec<String>,
    /// Why reviews were refused.
    pub refused_reviews: Vec<String>,
    people: Vec<String>,
}

pub struct Token {
    pub text: String,
    pub installation: u64,
    pub valid: bool,
}

#[derive(Clone)]
pub struct Repository {
    pub id: u64,
    pub installation: u64,
    pub full_name: String,
    pub private: bool,
    pub git: Git,
    pub pulls: HashMap<u64, Pull>,
}

#[derive(Clone)]
pub struct Pull {
    pub base_branch: String,
    pub head: String,
    pub open: bool,
    pub draft: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Comment {
    pub id: u64,
    pub repository: u64,
    pub pull: u64,
    pub author: String,
    /// The text of the review that it came with.
    pub summary: String,
    pub path: String,
    pub start_line: Option<u64>,
    pub line: u64,
    pub body: String,
    pub reactions: Vec<(String, Thumb)>,
    pub deleted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Thumb {
    Up,
    Down,
}

impl Comment {
    pub(super) fn node_id(&self) -> String {
        format!("PRRC_{}", self.id)
    }
}

impl State {
    pub(super) fn new(url: &str, key: &Key) -> Self {
        Self {
            url: url.to_owned(),
            public_key: DecodingKey::from_rsa_der(&key.public_der),
            installations: HashSet::new(),
            tokens: Vec::new(),
            repositories: Vec::new(),
            comments: Vec::new(),
            maintainers: HashSet::new(),
            faults: Vec::new(),
            oversized: HashSet::new(),
            requests: Vec::new(),
            refused_reviews: Vec::new(),
            people: Vec::new(),
        }
    }

    pub fn repository(&mut self, id: u64) -> &mut Repository {
        self.repositories.iter_mut().find(|repository| repository.id == id).unwrap()
    }

    pub fn comment(&mut self, id: u64) -> &mut Comment {
        self.comments.iter_mut().find(|comment| comment.id == id).unwrap()
    }

    pub fn add_comment(&mut self, comment: Comment) {
        self.comments.push(Comment { id: self.comments.len() as u64 + 1, ..comment });
    }

    /// To another installation's token, a repository does not exist.
    pub(super) fn visible(&self, installation: u64, owner: &str, name: &str) -> Answer<&Repository> {
        let full_name = format!("{owner}/{name}");
        let mut installed =
            self.repositories.iter().filter(|repository| repository.installation == installation);
        installed.find(|repository| repository.full_name == full_name).ok_or_else(Refusal::not_found)
    }

    pub(super) fn account_id(&mut self, login: &str) -> usize {
        self.people.iter().position(|known| known == login).unwrap_or_else(|| {
            self.people.push(login.to_owned());
            self.people.len() - 1
        })
    }
}

impl Repository {
    pub(super) fn pull(&self, number: u64) -> Answer<&Pull> {
        self.pulls.get(&number).ok_or_else(Refusal::not_found)
    }
}
