//! The fields of GitHub's objects that Precfix reads. octocrab's own models demand many more,
//! some of which GitHub omits.

use std::ops::RangeInclusive;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

#[derive(Deserialize)]
pub struct Pull {
    state: String,
    #[serde(default)]
    pub draft: bool,
    #[serde(default)]
    pub merged: bool,
    pub user: Option<User>,
    pub base: Tip,
    pub head: Tip,
}

impl Pull {
    pub fn is_open(&self) -> bool {
        self.state == "open"
    }
}

#[derive(Deserialize)]
pub struct Tip {
    #[serde(rename = "ref")]
    pub branch: String,
    pub sha: String,
}

#[derive(Clone, Deserialize)]
pub struct User {
    pub login: String,
    #[serde(default, rename = "type")]
    kind: String,
}

impl User {
    /// Not every bot has the suffix: `Copilot` lacks it.
    pub fn is_bot(&self) -> bool {
        self.kind == "Bot" || is_bot(&self.login)
    }
}

pub(super) fn is_bot(login: &str) -> bool {
    login.ends_with("[bot]")
}

/// What every comment has.
#[derive(Clone, Deserialize)]
pub struct Remark {
    pub id: u64,
    #[serde(default)]
    pub body: String,
    /// None for a deleted account.
    pub user: Option<User>,
}

impl Remark {
    pub fn is_by(&self, login: &str) -> bool {
        self.user.as_ref().is_some_and(|user| user.login == login)
    }
}

/// An inline comment that a pull request has.
#[derive(Deserialize)]
pub struct PostedComment {
    #[serde(flatten)]
    pub remark: Remark,
    pub node_id: String,
    pub path: String,
    /// The comment that began its conversation.
    pub in_reply_to_id: Option<u64>,
    pub created_at: Option<Timestamp>,
    #[serde(default)]
    pull_request_url: String,
    /// `LEFT` for a comment on deleted lines.
    side: Option<String>,
    commit_id: Option<String>,
    start_line: Option<usize>,
    line: Option<usize>,
    original_commit_id: Option<String>,
    original_start_line: Option<usize>,
    original_line: Option<usize>,
}

impl PostedComment {
    /// A commit and the lines of its file that it is about: as it was written, and then as GitHub
    /// has carried it along.
    pub fn anchors(&self) -> impl Iterator<Item = (&str, RangeInclusive<usize>)> {
        let both = [
            (&self.original_commit_id, self.original_start_line, self.original_line),
            (&self.commit_id, self.start_line, self.line),
        ];
        let on_head = both.into_iter().filter(|_| self.side.as_deref() != Some("LEFT"));
        on_head.filter_map(|(commit, start, end)| Some((commit.as_deref()?, start.or(end)?..=end?)))
    }

    pub fn pull_number(&self) -> Option<u64> {
        self.pull_request_url.rsplit('/').next()?.parse().ok()
    }
}

/// An inline comment to post, on lines of the pull request's head.
#[derive(Serialize)]
pub struct NewComment {
    pub path: String,
    pub body: String,
    pub line: u32,
    side: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    start_line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    start_side: Option<&'static str>,
}

impl NewComment {
    /// None if the body is too long, which would make GitHub refuse the whole review.
    pub fn new(path: &str, start_line: u32, end_line: u32, body: String) -> Option<Self> {
        const MAX_BODY: usize = 65_536;
        // GitHub refuses a range that starts where it ends.
        let start_line = (start_line < end_line).then_some(start_line);
        (body.len() <= MAX_BODY).then(|| Self {
            path: path.to_owned(),
            body,
            line: end_line,
            side: "RIGHT",
            start_line,
            start_side: start_line.map(|_| "RIGHT"),
        })
    }
}
