//! What Precfix remembers about each review comment: its places, its votes and its outcome.

use jiff::Timestamp;
use miner::Lineage;
use miner::feedback::{Outcome, Response, Vote};
use serde::{Deserialize, Serialize};

use super::PullId;

/// The suggestions of one comment, with their votes and outcome. The record outlives the comment, so a
/// deleted comment is never posted again.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct CommentRecord {
    pub pull: PullId,
    /// The fingerprint of its first place when it was made.
    pub key: String,
    pub template: Lineage,
    pub title: String,
    /// Its template's family. None in a record of release 0.1.0, until the next count of votes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub family: Option<String>,
    pub posted_at: Timestamp,
    pub places: Vec<Place>,
    pub comment: CommentState,
    pub outcome: Outcome,
    pub closed_at: Option<Timestamp>,
    pub votes: Vec<Vote>,
    /// Those of the votes that were cast on a duplicate of its comment, which has been removed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub carried_votes: Vec<Vote>,
    /// Whether the record is in the journal. If so, every later change is written there too, even a
    /// withdrawn vote.
    pub is_journaled: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Place {
    /// Every fingerprint that the place has had, as its code was renamed or moved.
    pub fingerprints: Vec<String>,
    pub path: String,
    /// How many places in that file had the fix already, if that is known.
    pub fixed_before: Option<usize>,
    /// The latest commit in which the mistake was found, if that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seen_at: Option<String>,
    pub outcome: Outcome,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CommentState {
    /// Shadow mode held it back.
    Withheld,
    /// GitHub tells a comment's id only when it is listed, not when it is posted.
    Unlisted,
    /// GitHub lists the comment under this node id.
    Listed(String),
    Deleted,
}

impl CommentRecord {
    pub fn response(&self) -> Response<'_> {
        // A comment that shadow mode held back was never seen, so it does not count as ignored.
        let is_unseen = self.comment == CommentState::Withheld && self.outcome == Outcome::Ignored;
        Response::new(
            self.pull.repository.0,
            &self.votes,
            if is_unseen { Outcome::Open } else { self.outcome },
        )
    }

    /// Takes the votes that now stand on its comment. They overrule what the same people said on a duplicate.
    pub fn set_votes(&mut self, mut votes: Vec<Vote>) {
        let mut carried = self.carried_votes.clone();
        carried.retain(|old| votes.iter().all(|new| new.voter != old.voter));
        votes.append(&mut carried);
        self.votes = votes;
    }

    pub fn covers(&self, fingerprint: &str) -> bool {
        self.places.iter().flat_map(|place| &place.fingerprints).any(|known| known == fingerprint)
    }

    pub fn has_response(&self) -> bool {
        !self.votes.is_empty()
            || self.comment == CommentState::Deleted
            || matches!(self.outcome, Outcome::Applied | Outcome::Ignored)
    }
}
