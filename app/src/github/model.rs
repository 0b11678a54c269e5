//! The fields of GitHub's objects that Precfix reads. octocrab's own models demand many more,
//! some of which GitHub omits.

use std::fmt;

use serde::{Deserialize, Serialize};

/// One organization's or user's installation of the App.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct InstallationId(pub u64);

/// Unlike its name, a repository's id survives renames and transfers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct RepositoryId(pub u64);

impl fmt::Display for InstallationId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Display for RepositoryId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Clone, Deserialize)]
pub struct Repository {
    pub id: RepositoryId,
    pub full_name: String,
    /// True for internal repositories too.
    pub private: bool,
}

#[derive(Deserialize)]
pub struct Pull {
    state: String,
    #[serde(default)]
    draft: bool,
    pub base: Tip,
    pub head: Tip,
}

impl Pull {
    pub fn is_ready_for_review(&self) -> bool {
        self.state == "open" && !self.draft
    }
}

#[derive(Deserialize)]
pub struct Tip {
    #[serde(rename = "ref")]
    pub branch: String,
    pub sha: String,
}

#[derive(Deserialize)]
pub struct User {
    pub login: String,
}

/// An inline comment that a pull request has.
#[derive(Deserialize)]
pub struct PostedComment {
    pub node_id: String,
    pub path: String,
    pub body: String,
    /// None for a deleted account.
    pub user: Option<User>,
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
