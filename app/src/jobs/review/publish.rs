//! Posts the suggestions that are new, or only records them in shadow mode.

use anyhow::{Context as _, ensure};
use jiff::Timestamp;
use miner::feedback::Outcome;
use miner::{Fix, State, Suggestion};
use serde_json::json;
use tokio::task::block_in_place;

use super::context::{Case, REVIEW};
use super::history::History;
use super::ledger::fingerprints;
use super::plan::{self, Plan, Planner, Point};
use super::post;
use crate::jobs::metrics::Counter;
use crate::jobs::{Installation, marker, withdraw};
use crate::model::{Comment, Finding};
use crate::render::answer::Report;

impl Case<'_> {
    /// None if the roster turned out to be out of date.
    pub async fn speak(&self, wanted: &[Suggestion], history: &History) -> anyhow::Result<Option<Report>> {
        let is_said = |fingerprint: &str| {
            history.findings.iter().any(|finding| finding.covers(fingerprint))
                || history.comments.iter().flat_map(fingerprints).any(|said| said == fingerprint)
                || history.comments.iter().any(|comment| {
                    marker::field(&comment.remark.body, marker::COVERS)
                        .is_some_and(|places| places.contains(fingerprint))
                })
        };
        let new: Vec<&Suggestion> =
            wanted.iter().filter(|suggestion| !is_said(&suggestion.fingerprint)).collect();
        // Earlier comments that still apply take up room, or every push would release five more.
        let standing = history.findings.iter().filter(|finding| self.still_applies(finding)).count();
        let room = self.policy.max_comments().saturating_sub(standing);
        if new.is_empty() {
            return Ok(Some(self.quiet(wanted, standing)));
        }

        let diff = self.thread.diff().await.context("reading the diff")?;
        if !self.installation.fresh_roster().await?.agrees_with(self.roster) {
            return Ok(None);
        }
        let is_confidential = self.learned.is_confidential(self.roster, self.repository);
        let (hidden, new): (Vec<_>, Vec<_>) = new.into_iter().partition(|each| diff.hides(&each.path));
        let new = Vec::from_iter(new.into_iter().map(|each| plan::fitted(each, &diff)));
        let (templates, posted) = (self.learned.templates(), &history.comments);
        let link = |fix: &Fix| self.link(fix);
        // The dashboard is closed to most readers of a public repository. They have `/precfix explain`.
        let page =
            |id: &str| self.installation.page_of(id, self.repository.id).filter(|_| self.repository.private);
        let planner = Planner { templates, diff: &diff, posted, link: &link, page: &page, is_confidential };
        let mut plan = planner.plan(&Vec::from_iter(&new), room);
        if self.policy.is_shadow() {
            block_in_place(|| plan.points.iter().try_for_each(|point| self.record_in_shadow(point)))?;
            return Ok(Some(Report::Shadow { recorded: standing + plan.points.len() }));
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
            Report::Unplaced
        } else {
            Report::Reviewed { posted, standing }
        }))
    }

    fn still_applies(&self, finding: &Finding) -> bool {
        let decision = self.decisions.in_force(&finding.template, Some(self.repository.id));
        finding.outcome == Outcome::Open
            && decision.is_none_or(|decision| decision.state != Some(State::Retired))
    }

    /// The report of a review that adds nothing to the `standing` comments.
    pub fn quiet(&self, wanted: &[Suggestion], standing: usize) -> Report {
        if self.policy.is_shadow() {
            Report::Shadow { recorded: standing }
        } else if wanted.is_empty() && !self.code.suggestions.is_empty() {
            Report::Silenced
        } else {
            Report::Reviewed { posted: 0, standing }
        }
    }

    async fn post(&self, plan: &Plan<'_>) -> anyhow::Result<usize> {
        let Installation { services, findings, .. } = self.installation;
        let (write, mut posted) = (self.installation.write(self.id, REVIEW), Vec::new());
        let sent = post::post(&self.thread, &write, &self.pull.head.sha, plan, &mut posted).await;
        services.counters.add(Counter::Suggestions, posted.len());
        block_in_place(|| posted.iter().try_for_each(|point| self.record(point, Comment::Unlisted)))?;
        let listed = sent.context("posting the review")?;
        self.our_comments().await?;
        // Votes are read by comment id. Another attempt will learn the ids, and post nothing.
        let is_listed = |point: &&Point<'_>| {
            let stored = findings.get(self.id, &point.suggestions[0].fingerprint);
            stored.is_ok_and(|stored| stored.is_none_or(|stored| stored.comment != Comment::Unlisted))
        };
        ensure!(posted.iter().all(is_listed), "GitHub does not list the new comments yet");
        Ok(posted.len() + listed)
    }

    fn record(&self, point: &Point<'_>, comment: Comment) -> anyhow::Result<()> {
        let places = point.suggestions.iter().map(|suggestion| self.code.place(suggestion)).collect();
        self.ledger().record(&point.suggestions[0].template, places, comment, Timestamp::now())
    }

    fn record_in_shadow(&self, point: &Point<'_>) -> anyhow::Result<()> {
        let entry = json!({
            "at": Timestamp::now(), "repository": self.repository.full_name, "pull": self.id.number,
            "commit": self.pull.head.sha, "path": point.comment.path, "line": point.comment.line,
            "comment": point.comment.body,
        });
        self.installation.folder.record_shadow(self.repository.id, &entry)?;
        self.record(point, Comment::Withheld)
    }

    /// Readers of one private repository may have no access to another, not even to its name.
    fn link(&self, fix: &Fix) -> Option<String> {
        let home = self.roster.teachers().find(|repository| repository.id.to_string() == fix.repository)?;
        let site = self.installation.services.github.site();
        (home.id == self.repository.id || !home.private)
            .then(|| site.commit_url(&home.full_name, &fix.commit))
    }
}
