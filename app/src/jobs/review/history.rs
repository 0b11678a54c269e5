//! Reads our earlier comments on a pull request, and marks those whose code has been fixed or removed.

use anyhow::Context as _;
use jiff::Timestamp;
use miner::feedback::Outcome;
use tokio::task::block_in_place;

use super::context::{REVIEW, ReviewContext};
use super::recorder::fingerprints;
use super::{duplicates, outcomes};
use crate::github::PostedComment;
use crate::jobs::Installation;
use crate::model::{CommentRecord, CommentState, PullId};
use crate::render::comment;

/// What has been said on the pull request.
pub struct History {
    pub comments: Vec<PostedComment>,
    pub records: Vec<CommentRecord>,
}

impl ReviewContext<'_> {
    pub fn has_history(installation: &Installation, id: PullId) -> anyhow::Result<bool> {
        Ok(installation.write(id, REVIEW).is_in_doubt()? || !installation.comment_records.on(id)?.is_empty())
    }

    pub async fn our_comments(&self) -> anyhow::Result<Vec<PostedComment>> {
        let bot = self.installation.services.github.bot_login().await?;
        let mut comments = self.thread.comments().await.context("listing the comments")?;
        comments.retain(|comment| comment.remark.is_by(bot));
        let removed =
            duplicates::remove(self.installation, self.repository, &self.recorder(), &comments).await?;
        comments.retain(|comment| !removed.contains(&comment.remark.id));
        comments.iter().try_for_each(|comment| self.recorder().enter(comment))?;
        Ok(comments)
    }

    /// Records what became of earlier suggestions, and has their comments say so.
    pub async fn follow_up(&self) -> anyhow::Result<History> {
        let store = &self.installation.comment_records;
        let posted = |records: &[CommentRecord]| {
            records.iter().filter(|each| each.comment != CommentState::Withheld).count()
        };
        let known = posted(&store.on(self.id)?);
        let comments = self.our_comments().await?;
        let mut records = store.on(self.id)?;
        if posted(&records) > known {
            self.installation.write(self.id, REVIEW).settle()?;
        }
        block_in_place(|| outcomes::follow(&mut records, &self.code, self.pull.is_open()))?;
        for record in &mut records {
            if self.pull.merged && record.outcome == Outcome::Open {
                record.outcome = Outcome::Ignored;
            }
            let closed_at = (!self.pull.is_open()).then(|| record.closed_at.unwrap_or_else(Timestamp::now));
            store.update(record, |stored| {
                (stored.places, stored.outcome, stored.closed_at) =
                    (record.places.clone(), record.outcome, closed_at);
            })?;
            let own = comments.iter().find(|comment| fingerprints(comment).next() == Some(&record.key));
            if let Some(own) = own.filter(|_| !self.policy.is_shadow())
                && let Some(body) =
                    comment::with_outcome(&own.remark.body, record.outcome, &self.pull.head.sha)
            {
                self.thread.edit_comment(own.remark.id, &body).await.context("marking a comment")?;
            }
        }
        // What shadow mode held back is said once that mode ends.
        records.retain(|record| record.comment != CommentState::Withheld || self.policy.is_shadow());
        Ok(History { comments, records })
    }
}
