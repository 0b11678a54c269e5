//! Posts the suggestions that are new, or only records them in shadow mode.

use anyhow::{Context as _, ensure};
use jiff::Timestamp;
use miner::{Fix, Suggestion};
use serde_json::json;
use tokio::task::block_in_place;

use super::context::{REVIEW, ReviewContext};
use super::history::History;
use super::plan::{self, Plan, Planner, Point};
use super::post;
use super::recorder::fingerprints;
use crate::jobs::{Installation, marker, withdraw};
use crate::model::CommentState;
use crate::render::answer::ReviewResult;

impl ReviewContext<'_> {
    /// Posts the wanted suggestions that have no comment yet. Returns None if the inventory was out of
    /// date, so that the review must start again.
    pub async fn speak(
        &self,
        wanted: &[Suggestion],
        history: &History,
    ) -> anyhow::Result<Option<ReviewResult>> {
        let is_said = |fingerprint: &str| {
            history.records.iter().any(|record| record.covers(fingerprint))
                || history.comments.iter().flat_map(fingerprints).any(|said| said == fingerprint)
                || history.comments.iter().any(|comment| {
                    marker::field(&comment.remark.body, marker::COVERS)
                        .is_some_and(|places| places.contains(fingerprint))
                })
        };
        let is_new = |each: &&Suggestion| {
            !is_said(&each.fingerprint) && !each.same_points.iter().any(|other| is_said(other))
        };
        let new: Vec<&Suggestion> = wanted.iter().filter(is_new).collect();
        // Earlier comments that still apply take up room, or every push would release five more.
        let still_open = block_in_place(|| self.still_open(&history.records))?;
        let room = self.policy.max_comments().saturating_sub(still_open);
        if new.is_empty() {
            return Ok(Some(self.quiet(wanted, still_open)));
        }

        let diff = self.thread.diff().await.context("reading the diff")?;
        if !self.installation.fresh_inventory().await?.agrees_with(self.inventory) {
            return Ok(None);
        }
        let is_confidential = self.learned.is_confidential(self.inventory, self.repository);
        let (hidden, new): (Vec<_>, Vec<_>) = new.into_iter().partition(|each| diff.hides(&each.path));
        let new = Vec::from_iter(new.into_iter().map(|each| plan::fitted(each, &diff)));
        let templates = self.learned.templates();
        let link = |fix: &Fix| self.link(fix);
        // The dashboard is closed to most readers of a public repository. They have `/precfix explain`.
        let page =
            |id: &str| self.installation.page_of(id, self.repository.id).filter(|_| self.repository.private);
        let planner = Planner { templates, diff: &diff, link: &link, page: &page, is_confidential };
        let mut plan = planner.plan(&Vec::from_iter(&new), room);
        if self.policy.is_shadow() {
            block_in_place(|| plan.points.iter().try_for_each(|point| self.record_in_shadow(point)))?;
            return Ok(Some(ReviewResult::Shadow { recorded: still_open + plan.points.len() }));
        }
        if is_confidential {
            withdraw::remember(self.installation, self.repository.id)?;
        }
        if !hidden.is_empty() {
            let bot = self.installation.services.github.bot_login().await?;
            let mut reviews = self.thread.reviews().await.context("listing the reviews")?;
            reviews.retain(|review| review.is_by(bot));
            plan.listing = planner.listing(&hidden, &reviews);
        }
        let posted =
            if plan.points.is_empty() && plan.listing.is_none() { 0 } else { self.post(&plan).await? };
        Ok(Some(if posted == 0 && !new.is_empty() && room > 0 {
            ReviewResult::Unplaced
        } else {
            ReviewResult::Reviewed { posted, still_open }
        }))
    }

    /// The result of a review that posts nothing. `still_open` counts the earlier comments that still
    /// apply.
    pub fn quiet(&self, wanted: &[Suggestion], still_open: usize) -> ReviewResult {
        if self.policy.is_shadow() {
            ReviewResult::Shadow { recorded: still_open }
        } else if wanted.is_empty() && !self.code.suggestions.is_empty() {
            ReviewResult::Silenced
        } else {
            ReviewResult::Reviewed { posted: 0, still_open }
        }
    }

    async fn post(&self, plan: &Plan<'_>) -> anyhow::Result<usize> {
        let Installation { services, comment_records: records, .. } = self.installation;
        let (write, mut posted) = (self.installation.write(self.id, REVIEW), Vec::new());
        let sent = post::post(&self.thread, &write, &self.pull.head.sha, plan, &mut posted).await;
        services.counters.suggestions.inc_by(posted.len() as u64);
        block_in_place(|| posted.iter().try_for_each(|point| self.record(point, CommentState::Unlisted)))?;
        let listed = sent.context("posting the review")?;
        self.our_comments().await?;
        // Votes are read by comment id. Another attempt will learn the ids, and post nothing.
        let is_listed = |point: &&Point<'_>| {
            let stored = records.get(self.id, &point.suggestions[0].fingerprint);
            stored.is_ok_and(|stored| stored.is_none_or(|stored| stored.comment != CommentState::Unlisted))
        };
        ensure!(posted.iter().all(is_listed), "GitHub does not list the new comments yet");
        Ok(posted.len() + listed)
    }

    fn record(&self, point: &Point<'_>, comment: CommentState) -> anyhow::Result<()> {
        let places = point.suggestions.iter().map(|suggestion| self.code.place(suggestion)).collect();
        self.recorder().record(&point.suggestions[0].template, places, comment, Timestamp::now())
    }

    fn record_in_shadow(&self, point: &Point<'_>) -> anyhow::Result<()> {
        let entry = json!({
            "at": Timestamp::now(), "repository": self.repository.full_name, "pull": self.id.number,
            "commit": self.pull.head.sha, "path": point.comment.path, "line": point.comment.line,
            "comment": point.comment.body,
        });
        self.installation.folder.record_shadow(self.repository.id, &entry)?;
        self.record(point, CommentState::Withheld)
    }

    /// Readers of one private repository may have no access to another, not even to its name.
    fn link(&self, fix: &Fix) -> Option<String> {
        let home =
            self.inventory.teachers().find(|repository| repository.id.to_string() == fix.repository)?;
        let site = self.installation.services.github.site();
        (home.id == self.repository.id || !home.private)
            .then(|| site.commit_url(&home.full_name, &fix.commit))
    }
}
