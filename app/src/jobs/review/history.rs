//! Reads our earlier comments on a pull request, and marks those whose code has been fixed or removed.

use anyhow::Context as _;
use jiff::Timestamp;
use miner::feedback::Outcome;
use tokio::task::block_in_place;

use super::context::{Case, REVIEW};
use super::ledger::fingerprints;
use super::{duplicates, sequel};
use crate::github::PostedComment;
use crate::jobs::Installation;
use crate::model::{Comment, Finding, PullId};
use crate::render::comment;

/// What has been said on the pull request.
pub struct History {
    pub comments: Vec<PostedComment>,
    pub findings: Vec<Finding>,
}

impl Case<'_> {
    pub fn has_history(installation: &Installation, id: PullId) -> anyhow::Result<bool> {
        Ok(installation.write(id, REVIEW).is_in_doubt()? || !installation.findings.on(id)?.is_empty())
    }

    pub async fn our_comments(&self) -> anyhow::Result<Vec<PostedComment>> {
        let bot = self.installation.services.github.bot_login().await?;
        let mut comments = self.thread.comments().await.context("listing the comments")?;
        comments.retain(|comment| comment.remark.is_by(bot));
        let removed =
            duplicates::remove(self.installation, self.repository, &self.ledger(), &comments).await?;
        comments.retain(|comment| !removed.contains(&comment.remark.id));
        comments.iter().try_for_each(|comment| self.ledger().enter(comment))?;
        Ok(comments)
    }

    /// Records what became of earlier suggestions, and has their comments say so.
    pub async fn follow_up(&self) -> anyhow::Result<History> {
        let store = &self.installation.findings;
        let posted =
            |findings: &[Finding]| findings.iter().filter(|each| each.comment != Comment::Withheld).count();
        let known = posted(&store.on(self.id)?);
        let comments = self.our_comments().await?;
        let mut findings = store.on(self.id)?;
        if posted(&findings) > known {
            self.installation.write(self.id, REVIEW).settle()?;
        }
        block_in_place(|| sequel::follow(&mut findings, &self.code, self.pull.is_open()))?;
        for finding in &mut findings {
            if self.pull.merged && finding.outcome == Outcome::Open {
                finding.outcome = Outcome::Ignored;
            }
            let closed_at = (!self.pull.is_open()).then(|| finding.closed_at.unwrap_or_else(Timestamp::now));
            store.update(finding, |stored| {
                (stored.places, stored.outcome, stored.closed_at) =
                    (finding.places.clone(), finding.outcome, closed_at);
            })?;
            let own = comments.iter().find(|comment| fingerprints(comment).next() == Some(&finding.key));
            if let Some(own) = own.filter(|_| !self.policy.is_shadow())
                && let Some(body) =
                    comment::with_outcome(&own.remark.body, finding.outcome, &self.pull.head.sha)
            {
                self.thread.edit_comment(own.remark.id, &body).await.context("marking a comment")?;
            }
        }
        // What shadow mode held back is said once that mode ends.
        findings.retain(|finding| finding.comment != Comment::Withheld || self.policy.is_shadow());
        Ok(History { comments, findings })
    }
}
