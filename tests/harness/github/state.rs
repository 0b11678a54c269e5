//! What the fake knows. Scenarios may read and change all of it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::Range;

use http::StatusCode;
use jiff::Timestamp;
use jsonwebtoken::DecodingKey;
use serde_json::Value;

use super::hooks::Delivery;
use super::{Answer, Fault, Key, Refusal};
use crate::harness::git::Git;

pub const BOT: &str = "precfix[bot]";

pub struct State {
    pub(super) url: String,
    pub(super) public_key: DecodingKey,
    pub(super) private_pem: String,
    /// What the App asks for: that of `manifest.yml`, unless a scenario registers another.
    pub asked: Grant,
    /// The installations that have accepted something else.
    pub granted: HashMap<u64, Grant>,
    /// The manifest that a browser has posted, until its code is used.
    pub manifest: Option<Value>,
    /// Where webhooks go. None while the server is down.
    pub hook_url: Option<String>,
    pub deliveries: Vec<Delivery>,
    pub installations: BTreeSet<u64>,
    pub suspended: HashSet<u64>,
    /// Every token ever issued.
    pub tokens: Vec<Token>,
    pub repositories: Vec<Repository>,
    /// In the order of their ids.
    pub comments: Vec<Comment>,
    /// The App's, oldest first.
    pub reviews: Vec<Review>,
    /// The repositories whose languages GitHub has not worked out yet.
    pub unmeasured: HashSet<u64>,
    /// People with write access to every repository.
    pub maintainers: HashSet<String>,
    /// People with access to one repository, by login and its id, and whether they can write.
    pub collaborators: HashMap<(String, u64), bool>,
    /// Besides the one beside the webhook's address.
    pub callback_urls: Vec<String>,
    pub(super) codes: HashMap<String, super::visitors::Code>,
    /// The login of each person's token.
    pub user_tokens: HashMap<String, String>,
    /// Each applies to requests whose path contains the text.
    pub faults: Vec<(String, Fault)>,
    /// The share of all requests that fail, half of them after doing their work.
    pub flakiness: Option<(f64, fastrand::Rng)>,
    /// Releases the writes of [`Fault::Held`].
    pub finishes_held_writes: bool,
    /// Seconds by which this GitHub's clock is ahead.
    pub clock_skew: i64,
    /// Paths that GitHub finds too large to show a patch for.
    pub oversized: HashSet<String>,
    /// Paths on which it refuses comments although it shows their patch.
    pub unresolvable: HashSet<String>,
    /// The path of every request so far, followed by a space and its method.
    pub requests: Vec<String>,
    /// Each of those that has been answered, with the time that GitHub spent on it.
    pub answered: Vec<(String, Range<Timestamp>)>,
    /// What the GraphQL queries so far would have cost.
    pub graphql_points: usize,
    /// Why reviews were refused.
    pub refused_reviews: Vec<String>,
    people: Vec<String>,
}

#[derive(Clone)]
pub struct Grant {
    pub permissions: BTreeMap<String, String>,
    pub events: Vec<String>,
}

impl Grant {
    pub fn of(manifest: &Value) -> Self {
        Self {
            permissions: serde_json::from_value(manifest["default_permissions"].clone()).unwrap(),
            events: serde_json::from_value(manifest["default_events"].clone()).unwrap(),
        }
    }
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
    pub former_name: Option<String>,
    pub private: bool,
    pub fork: bool,
    pub archived: bool,
    pub git: Git,
    pub pulls: HashMap<u64, Pull>,
    pub advisories: Vec<Advisory>,
}

#[derive(Clone)]
pub struct Advisory {
    pub id: String,
    pub summary: String,
    pub state: &'static str,
    /// What GitHub's own database links for it.
    pub references: Vec<String>,
}

#[derive(Clone)]
pub struct Pull {
    pub author: String,
    pub base_branch: String,
    pub head: String,
    pub open: bool,
    pub draft: bool,
    pub merged: bool,
    pub updated_at: Timestamp,
    /// The App has a review that was never submitted.
    pub has_pending_review: bool,
}

#[derive(Clone, Debug)]
pub struct Review {
    pub repository: u64,
    pub pull: u64,
    pub body: String,
}

/// One with no path is on the pull request as a whole.
#[derive(Clone, Debug, Default)]
pub struct Comment {
    pub id: u64,
    pub repository: u64,
    pub pull: u64,
    pub author: String,
    pub created_at: Timestamp,
    /// The text of the review that it came with.
    pub summary: String,
    /// The head that it was made on.
    pub commit: String,
    pub path: String,
    pub start_line: Option<u64>,
    pub line: u64,
    pub in_reply_to: Option<u64>,
    pub body: String,
    pub reactions: Vec<(String, Thumb)>,
    pub deleted: bool,
    /// A push has changed its line, so it has none in the present diff.
    pub outdated: bool,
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

    pub fn is_inline(&self) -> bool {
        !self.path.is_empty()
    }
}

impl State {
    pub(super) fn new(url: &str, key: &Key) -> Self {
        Self {
            url: url.to_owned(),
            public_key: DecodingKey::from_rsa_der(&key.public_der),
            private_pem: key.private_pem.clone(),
            asked: Grant::of(&serde_saphyr::from_str(include_str!("../../../manifest.yml")).unwrap()),
            granted: HashMap::new(),
            manifest: None,
            hook_url: None,
            deliveries: Vec::new(),
            installations: BTreeSet::new(),
            suspended: HashSet::new(),
            tokens: Vec::new(),
            repositories: Vec::new(),
            comments: Vec::new(),
            maintainers: HashSet::new(),
            collaborators: HashMap::new(),
            callback_urls: Vec::new(),
            codes: HashMap::new(),
            user_tokens: HashMap::new(),
            faults: Vec::new(),
            flakiness: None,
            clock_skew: 0,
            finishes_held_writes: false,
            reviews: Vec::new(),
            unmeasured: HashSet::new(),
            oversized: HashSet::new(),
            unresolvable: HashSet::new(),
            requests: Vec::new(),
            answered: Vec::new(),
            graphql_points: 0,
            refused_reviews: Vec::new(),
            people: Vec::new(),
        }
    }

    pub fn repository(&mut self, id: u64) -> &mut Repository {
        self.repositories.iter_mut().find(|repository| repository.id == id).unwrap()
    }

    pub fn comment(&mut self, id: u64) -> &mut Comment {
        &mut self.comments[id as usize - 1]
    }

    /// Returns its id.
    pub fn add_comment(&mut self, comment: Comment) -> u64 {
        let id = self.comments.len() as u64 + 1;
        self.comments.push(Comment { id, created_at: Timestamp::now(), ..comment });
        id
    }

    /// To another installation's token, a private repository does not exist.
    pub(super) fn visible(&self, installation: u64, owner: &str, name: &str) -> Answer<&Repository> {
        let full_name = format!("{owner}/{name}");
        let mut seen =
            self.repositories.iter().filter(|each| each.installation == installation || !each.private);
        if seen.clone().any(|repository| repository.former_name.as_ref() == Some(&full_name)) {
            return Err(Refusal::new(StatusCode::MOVED_PERMANENTLY, "Moved Permanently"));
        }
        seen.find(|repository| repository.full_name == full_name).ok_or_else(Refusal::not_found)
    }

    /// The id of a repository on whose pull requests the installation may write.
    pub(super) fn writable(&self, installation: u64, owner: &str, name: &str) -> Answer<u64> {
        let repository = self.visible(installation, owner, name)?;
        let permissions = &self.granted.get(&installation).unwrap_or(&self.asked).permissions;
        if repository.archived {
            Err(Refusal::new(StatusCode::FORBIDDEN, "Repository was archived so is read-only."))
        } else if repository.installation != installation || permissions["pull_requests"] != "write" {
            Err(Refusal::new(StatusCode::FORBIDDEN, "Resource not accessible by integration"))
        } else {
            Ok(repository.id)
        }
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
