//! One template's page.

use std::cmp::Reverse;

use miner::feedback::{Outcome, Stance, Tally};
use miner::{Fix, Lineage, ScopeLevel, Template, TemplateSet};
use serde_json::{Value, json};

use super::access::{Fields, Visit};
use super::panel::{LATEST, Panel};
use super::refusal::{Answer, Refusal};
use super::view::{FILTERS, LIST_PAGE, Shown, View, kept, paged, query};
use crate::model::{CommentRecord, CommentState};
use crate::render::code;
use crate::store::{Origin, Teaching, Teachings};

const FIXES_PER_PAGE: usize = 20;

pub async fn page(visit: Visit) -> Answer {
    visit
        .answer(|view, fields| match view.template(fields) {
            Err(Refusal::NotFound) => withheld(view, fields),
            shown => whole(view, &shown?, fields),
        })
        .await
}

/// The record by which a reader knows of a template that they may not see, or that is gone.
pub fn known_from_comment(view: &View, fields: &Fields) -> Answer<CommentRecord> {
    let is_posted = |record: &CommentRecord| {
        record.template.id() == fields.get("template") && record.comment != CommentState::Withheld
    };
    view.comment_records()?.into_iter().find(is_posted).ok_or(Refusal::NotFound)
}

/// It shows nothing that the comments in the reader's repositories have not.
fn withheld(view: &View, fields: &Fields) -> Answer {
    let (record, rulings) = (known_from_comment(view, fields)?, view.rulings(None)?);
    let within =
        view.chosen(fields.get("repository"))?.map_or(record.pull.repository, |repository| repository.id);
    let status = |within| rulings.of_record(&record, within);
    let panel = Panel { view, rulings: &rulings, subject: &record.template, template: None, status: &status };
    let values = json!({
        "id": record.template.id(), "heading": record.title, "query": query(&kept(fields)), "done": fields.get("done"),
        "template": null, "panel": panel.values(Some(within), fields)?, "feedback": feedback(view, &record.template)?,
    });
    view.page("template", &record.title.replace('`', ""), values)
}

fn whole(view: &View, shown: &Shown<'_>, fields: &Fields) -> Answer {
    let Shown { template, within, .. } = shown;
    let (rulings, teachings, lineage) = (view.rulings(None)?, view.folder.teachings()?, template.lineage());
    let (status, evidence) = (|within| rulings.of(template, within), template.evidence());
    let panel =
        Panel { view, rulings: &rulings, subject: &lineage, template: Some(template), status: &status };
    let mut fixes = Vec::from_iter(evidence.fixes.iter().chain(&evidence.voted_out));
    fixes.sort_by_key(|fix| Reverse(fix.date));
    let (fixes, pages) = paged(&fixes, FIXES_PER_PAGE, fields, &[&FILTERS[..], &[LIST_PAGE]].concat());
    let set = view.templates(None)?;
    let taught = Vec::from_iter(
        view.teachings(None)?.into_iter().filter(|teaching| teaching.template.id() == template.id()),
    );
    let reached = view.repositories.iter().filter(|repository| template.reaches(&repository.key));

    let values = json!({
        "id": template.id(), "heading": template.title(), "within": within.map(|repository| repository.id.to_string()),
        "within_name": within.map(|repository| &repository.name), "query": shown.query(), "done": fields.get("done"),
        "panel": panel.values(within.map(|repository| repository.id), fields)?, "feedback": feedback(view, &lineage)?,
        "template": {
            "rule": rule(template), "kind": crate::render::kind(template), "category": template.category().to_string(), "advisories": template.advisories(),
            "shape": template.shape(), "scope": template.scope(), "family": template.family(), "is_built_in": template.detector().is_some(),
            "reached": Vec::from_iter(reached.filter(|_| template.scope() != ScopeLevel::Organization).map(|each| &each.name)),
            "left_out": Vec::from_iter(template.exceptions().filter_map(|key| Some(&view.by_key(key)?.name))),
            "confidence": (template.confidence() * 100.0).round() as u8, "for_tests": template.is_for_tests(),
            "by_analogy": evidence.by_analogy, "deprecated": evidence.deprecated, "nullable": evidence.nullable,
            "people": evidence.people, "places": evidence.places, "patched": evidence.patched, "left_alone": evidence.left_alone,
            "written_again": evidence.written_again, "changed_back": evidence.changed_back,
            "is_mute": template.why_mute().is_some(), "commits": evidence.fixes.len(), "voted_out": evidence.voted_out.len(),
        },
        "fixes": Vec::from_iter(fixes.iter().filter_map(|each| fix(view, template, each, &teachings, &set))), "pages": pages,
        "taught": Vec::from_iter(taught.iter().filter_map(|each| teaching(view, each))),
        "saved": if fields.get("done") == "saved" { super::saved::values(view, template.id())? } else { None },
        "can_edit": template.rule().is_some() && view.writable().next().is_some() && taught.iter().all(|each| matches!(each.origin, Origin::Person { .. })),
    });
    view.page("template", &template.title().replace('`', ""), values)
}

/// What a template says, matches and writes.
pub fn rule(template: &Template) -> Value {
    json!({
        "title": template.title(), "message": template.message(), "sides": code::sides(template.defect(), template.patch()),
        "holes": template.holes(), "imports": template.rule().map_or(&[][..], |rule| &rule.imports), "is_advice": template.rule().is_some_and(|rule| rule.patch.is_empty()),
        "is_example": template.detector().is_some(), "is_ban": template.rule().is_some_and(miner::Rule::is_ban),
        "conditions": template.conditions(), "uses": template.rule().map_or(&[][..], |rule| &rule.uses),
    })
}

/// Only vetting can weigh a template again without one of its fixes.
pub fn takes_votes(template: &Template) -> bool {
    !template.evidence().by_analogy && template.advisories().is_empty()
}

/// The templates that mining carried over from a fix to similar calls. They have no fix of their own.
fn resting_on(fix: &Fix, template: &Template, set: &TemplateSet) -> Vec<Value> {
    let rests = |other: &&Template| {
        other.evidence().by_analogy
            && other.family() == template.family()
            && other.evidence().fixes.contains(fix)
    };
    let resting = set.templates().iter().filter(rests).filter(|_| takes_votes(template));
    resting.map(|other| json!({ "id": other.id(), "title": other.title() })).collect()
}

fn fix(
    view: &View,
    template: &Template,
    fix: &Fix,
    teachings: &Teachings,
    set: &TemplateSet,
) -> Option<Value> {
    let (repository, lineage) = (view.by_key(&fix.repository)?, template.lineage());
    let votes = Vec::from_iter(teachings.votes_on(&lineage, &fix.commit));
    let count = |stance| votes.iter().filter(|vote| vote.stance == stance).count();
    let (is_out, is_to_be_out) =
        (template.evidence().voted_out.contains(fix), teachings.is_voted_out(&lineage, &fix.commit));
    Some(json!({
        "commit": fix.commit, "date": fix.date, "subject": fix.subject, "repository": repository.name,
        "url": repository.link(&format!("commit/{}", fix.commit)), "for": count(Stance::For), "against": count(Stance::Against),
        "own": votes.iter().find(|vote| vote.voter == view.person.id).map(|vote| vote.stance),
        "resting": resting_on(fix, template, set), "is_out": is_out, "is_pending": is_out != is_to_be_out,
        "can_vote": takes_votes(template) && view.may_change(view.repository(repository.id)),
    }))
}

fn teaching(view: &View, teaching: &Teaching) -> Option<Value> {
    let home = view.repository(teaching.home)?;
    let (by, date, file) = match &teaching.origin {
        Origin::Person { login, at } => (Some(login), Some(at.strftime("%F").to_string()), None),
        Origin::File { path } => (None, None, Some(path)),
    };
    Some(json!({
        "by": by, "date": date, "file": file, "home": home.id, "home_name": home.name, "is_shared": teaching.is_shared,
        "is_private": home.is_private, "can_delete": file.is_none() && view.may_change(Some(home).filter(|_| !teaching.is_shared)),
    }))
}

fn feedback(view: &View, lineage: &Lineage) -> anyhow::Result<Value> {
    let mut records = view.comment_records()?;
    records.retain(|record| record.template.meets(lineage));
    records.sort_by_key(|record| Reverse(record.posted_at));
    let suggestion = |record: &CommentRecord| {
        let (repository, tally) =
            (view.repository(record.pull.repository)?, Tally::of([CommentRecord::response(record)]));
        Some(json!({
            "repository": repository.name, "number": record.pull.number, "url": repository.link(&format!("pull/{}", record.pull.number)),
            "date": record.posted_at.strftime("%F").to_string(), "outcome": record.outcome, "is_withheld": record.comment == CommentState::Withheld,
            "approvals": tally.approvals(), "rejections": tally.rejections(), "is_closed": record.closed_at.is_some(),
        }))
    };
    let (withheld, posted): (Vec<_>, Vec<_>) =
        records.iter().partition(|each| each.comment == CommentState::Withheld);
    let tally = Tally::of(posted.iter().map(|record| record.response()));
    Ok(json!({
        "total": posted.len(), "approvals": tally.approvals(), "rejections": tally.rejections(),
        "withheld": withheld.len(), "fixed_anyway": withheld.iter().filter(|each| each.outcome == Outcome::Applied).count(),
        "suggestions": Vec::from_iter(records.iter().filter_map(suggestion).take(LATEST)),
    }))
}
