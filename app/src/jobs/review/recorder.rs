//! Keeps the store in step with our comments on one pull request.
//!
//! Each comment is remembered twice. Its hidden marker survives a crash after posting and the loss of
//! the store. Its record in the store survives the deletion of the comment.

use jiff::Timestamp;
use miner::feedback::Outcome;
use miner::{Lineage, Template, TemplateSet};

use crate::github::PostedComment;
use crate::jobs::marker;
use crate::model::{CommentRecord, CommentState, Place, PullId};
use crate::store::CommentRecords;

pub struct Recorder<'a> {
    pub records: &'a CommentRecords,
    pub pull: PullId,
    pub templates: &'a TemplateSet,
}

/// The fingerprints of the places that one of our comments was about. The first is its key.
pub fn fingerprints(comment: &PostedComment) -> impl Iterator<Item = &str> {
    marker::field(&comment.remark.body, "finding").into_iter().flat_map(|list| list.split(','))
}

impl Recorder<'_> {
    /// Makes sure that the store knows one of our comments, and its id.
    pub fn enter(&self, comment: &PostedComment) -> anyhow::Result<()> {
        let Some(key) = fingerprints(comment).next() else { return Ok(()) };
        let listed = CommentState::Listed(comment.node_id.clone());
        match self.records.get(self.pull, key)?.filter(|known| known.comment != CommentState::Withheld) {
            Some(known) => self.records.update(&known, |known| known.comment = listed),
            None => {
                let place = |fingerprint: &str| Place {
                    fingerprints: vec![fingerprint.to_owned()],
                    path: comment.path.clone(),
                    fixed_before: None,
                    seen_at: None,
                    outcome: Outcome::Open,
                };
                let template = marker::field(&comment.remark.body, "template").unwrap_or_default();
                let posted_at = comment.created_at.unwrap_or_else(Timestamp::now);
                self.record(template, fingerprints(comment).map(place).collect(), listed, posted_at)
            }
        }
    }

    /// `template` is an id, which mining may have changed since the comment was posted.
    pub fn record(
        &self,
        template: &str,
        places: Vec<Place>,
        comment: CommentState,
        posted_at: Timestamp,
    ) -> anyhow::Result<()> {
        let known = self.templates.get(template);
        self.records.add(CommentRecord {
            pull: self.pull,
            key: places[0].fingerprints[0].clone(),
            template: known.map_or_else(|| Lineage::of_id(template), Template::lineage),
            title: known.map_or(template, Template::title).to_owned(),
            family: known.map(|template| template.family().to_owned()),
            posted_at,
            places,
            comment,
            outcome: Outcome::Open,
            closed_at: None,
            votes: Vec::new(),
            carried_votes: Vec::new(),
            is_journaled: false,
        })
    }
}
