//! An installation's front page.

use std::cmp::Reverse;
use std::collections::HashMap;

use jiff::{SignedDuration, Timestamp};
use miner::feedback::{Outcome, Tally};
use miner::{Template, TemplateSet};
use serde_json::{Value, json};

use super::access::Visit;
use super::back_test;
use super::host::Repo;
use super::refusal::Answer;
use super::status::{Feedback, row};
use super::view::View;
use crate::config::policy::{DEFAULTS_REPOSITORY, Mistake};
use crate::model::{Activity, CommentRecord, CommentState};
use crate::render::chart::Chart;
use crate::render::stage;
use crate::service::rulings::Status;
use crate::service::state::StateInForce;
use crate::store::Parked;

/// A record that nobody responded to is forgotten after 90 days.
const WEEKS: i32 = 12;
const WEEK: SignedDuration = SignedDuration::from_hours(7 * 24);

const RANKED: usize = 5;
const HIGHLIGHTS: usize = 3;

type Rated<'a> = (&'a Template, Status<'a>);

pub async fn page(visit: Visit) -> Answer {
    visit.answer(|view, _| {
        let (set, rulings, records) = (view.templates(None)?, view.rulings(None)?, view.comment_records()?);
        let now = Timestamp::now();
        let recent = Vec::from_iter(records.iter().filter(|record| record.posted_at > now - WEEK * WEEKS));
        let statuses = Vec::from_iter(set.templates().iter().map(|each| (each, rulings.of(each, None))));
        let in_state = |is_wanted: fn(StateInForce) -> bool| statuses.iter().filter(|(_, status)| is_wanted(status.state())).count();
        let (withheld, posted): (Vec<_>, Vec<_>) = recent.iter().copied().partition(|each| each.comment == CommentState::Withheld);
        let applied = |records: &[&CommentRecord]| records.iter().filter(|each| each.outcome == Outcome::Applied).count();
        let mut values = json!({
            "is_busy": view.host.is_busy(), "templates": set.templates().len(), "speaking": in_state(StateInForce::speaks),
            "recording": in_state(|state| state == StateInForce::ShadowMode), "mistakes": mistakes(view), "is_unsettled": view.host.is_unsettled(),
            "is_mined": view.repositories.iter().any(|repository| repository.mined.is_some()),
            "suggestions": posted.len(), "outcomes": outcomes(&recent, now), "votes": votes(&posted, now),
            "applied": applied(&posted), "withheld": withheld.len(), "fixed_anyway": applied(&withheld),
            "progress": progress(view, &set, &statuses), "parked": parked(view)?, "refused": refused(view),
            "damaged": view.folder.damage(), "has_held_settings": view.folder.held_defaults()?.is_some(),
            "back_test": back_test::summary(view, &set, HIGHLIGHTS),
        });
        values["ranking"] = ranking(&set, &statuses, &Feedback::new(records, &set));
        view.page("overview", "Overview", values)
    })
    .await
}

fn weekly(
    records: &[&CommentRecord],
    now: Timestamp,
    values: impl Fn(&[&CommentRecord]) -> Vec<usize>,
) -> Vec<(String, Vec<usize>)> {
    let week = |ago: i32| {
        let start = now - WEEK * ago;
        let within = records
            .iter()
            .copied()
            .filter(|record| start < record.posted_at && record.posted_at <= start + WEEK);
        (start.strftime("%-d %b").to_string(), values(&Vec::from_iter(within)))
    };
    (1..=WEEKS).rev().map(week).collect()
}

fn outcomes(records: &[&CommentRecord], now: Timestamp) -> Chart {
    let series = [
        ("Applied", "good"),
        ("Open", "accent"),
        ("Merged as it was", "bad"),
        ("Code removed", "muted"),
        ("In shadow mode", "faint"),
        ("Closed", "pale"),
    ];
    let kind = |record: &CommentRecord| match record.outcome {
        _ if record.comment == CommentState::Withheld => 4,
        Outcome::Applied => 0,
        Outcome::Ignored => 2,
        Outcome::Gone => 3,
        _ if record.closed_at.is_some() => 5,
        _ => 1,
    };
    let count = |week: &[&CommentRecord]| {
        (0..series.len()).map(|index| week.iter().filter(|each| kind(each) == index).count()).collect()
    };
    Chart::new(&series, weekly(records, now, count))
}

fn votes(records: &[&CommentRecord], now: Timestamp) -> Chart {
    let count = |week: &[&CommentRecord]| {
        let tally = Tally::of(week.iter().map(|record| record.response()));
        vec![tally.approvals(), tally.rejections()]
    };
    Chart::new(&[("For, or applied", "good"), ("Against", "bad")], weekly(records, now, count))
}

/// By what people said; until they have, by confidence.
fn ranking(set: &TemplateSet, statuses: &[Rated<'_>], feedback: &Feedback) -> Value {
    let margin = |(template, _): &Rated<'_>| {
        let tally = feedback.tally(template);
        tally.approvals() as i64 - tally.rejections() as i64
    };
    let mut best =
        Vec::from_iter(statuses.iter().filter(|each| each.1.state().is_wanted() && margin(each) >= 0));
    best.sort_by(|a, b| margin(b).cmp(&margin(a)).then(b.0.confidence().total_cmp(&a.0.confidence())));
    let mut worst = Vec::from_iter(statuses.iter().filter(|each| margin(each) < 0));
    worst.sort_by_key(|each| (margin(each), Reverse(feedback.of(each.0).len())));
    let has_rejections = !worst.is_empty();
    if !has_rejections {
        worst.extend(best.iter().skip(RANKED).rev());
    }
    let rows = |rated: &[&Rated<'_>]| {
        Vec::from_iter(
            rated.iter().take(RANKED).map(|(template, status)| row(template, set, status, feedback)),
        )
    };
    json!({ "best": rows(&best), "worst": rows(&worst), "has_rejections": has_rejections })
}

fn progress(view: &View, set: &TemplateSet, statuses: &[Rated<'_>]) -> Vec<Value> {
    let mut fixes: HashMap<&str, std::collections::HashSet<&str>> = HashMap::new();
    for fix in set.templates().iter().flat_map(|template| &template.evidence().fixes) {
        fixes.entry(&fix.repository).or_default().insert(&fix.commit);
    }
    let is_busy = view.host.is_busy();
    let describe = |repository: &Repo| {
        let is_source = repository.mined.as_ref().map(|_| repository.is_source());
        let (status, meter) = match (view.host.activity(repository), is_source) {
            (Some(Activity::Fetching), _) => ("Fetching", None),
            (Some(Activity::Mining { stage: current, done, total }), _) => {
                (stage(current).0, Some((done, total, stage(current).1)))
            }
            (Some(Activity::Read), _) => ("Read; waiting for the others", None),
            (Some(Activity::Behind), _) => ("Could not be fetched; trying again", None),
            (None, Some(true)) => ("Mined", None),
            (None, Some(false)) if view.is_unreadable(repository) => {
                ("Not mined: Precfix's copy is damaged", None)
            }
            (None, Some(false)) => ("Not mined: a fork, or no Java", None),
            (None, None) if view.host.is_unsettled() => ("Waiting for the organization's settings", None),
            (None, None) => (if is_busy { "Waiting" } else { "Not mined yet" }, None),
        };
        json!({
            "id": repository.id, "name": repository.name, "is_private": repository.is_private, "status": status, "meter": meter,
            "is_ready": repository.mined.is_some(), "fixes": fixes.get(repository.key.as_str()).map_or(0, |commits| commits.len()),
            "templates": statuses.iter().filter(|(_, status)| status.state_in(repository.id).speaks()).count(),
            "recording": statuses.iter().filter(|(_, status)| status.state_in(repository.id) == StateInForce::ShadowMode).count(),
        })
    };
    view.repositories.iter().map(describe).collect()
}

/// The error of a job for the whole installation can name any of its repositories.
fn parked(view: &View) -> anyhow::Result<Vec<Value>> {
    let describe = |Parked { job, at, error }: &Parked| {
        let repository = match job.task.repository() {
            Some(id) => Some(view.repository(id)?),
            None => view.repositories.first().and(Some(None))?,
        };
        Some(json!({
            "job": job.to_string(), "kind": job.task.kind(), "at": format!("{at:.0}"), "repository": repository.map(|each| &each.name),
            "error": (repository.is_some() || view.sees_all).then_some(error), "can_retry": view.may_change(repository),
        }))
    };
    Ok(view.host.parked()?.iter().filter_map(describe).collect())
}

/// In the settings of the organization, and then of each repository. A cause may quote its file.
fn mistakes(view: &View) -> Vec<Value> {
    let is_home = |repository: &&Repo| repository.name.rsplit('/').next() == Some(DEFAULTS_REPOSITORY);
    let describe = |repository: Option<&Repo>| {
        let Mistake { line, cause } = view.host.mistake(repository)?;
        let may_read = repository.or(view.repositories.iter().find(is_home)).is_some();
        Some(
            json!({ "repository": repository.map(|each| &each.name), "line": line, "cause": may_read.then_some(cause) }),
        )
    };
    let own = view.repositories.iter().filter(|repository| !is_home(repository));
    [None].into_iter().chain(own.map(Some)).filter_map(describe).collect()
}

fn refused(view: &View) -> Vec<Value> {
    let files = view.folder.filed().refused.into_iter();
    files.filter_map(|file| Some(json!({ "repository": view.repository(file.home)?.name, "path": file.path, "reason": file.reason }))).collect()
}
