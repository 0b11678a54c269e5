//! The places where a template's defect stands today, and the patch that mends them.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, PoisonError};

use miner::{Reviewer, Source, Suggestion, Template, TemplateSet};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::access::Visit;
use super::host::Repo;
use super::refusal::{Answer, Refusal};
use super::view::{View, attachment};
use crate::render::{code, patch};

const SHOWN_PER_REPOSITORY: usize = 10;
const MAX_BRANCHES: usize = 1000;

/// The suggestions that the cache may hold, with each search counting as one.
const CACHED: usize = 20_000;

/// Searches, by the digest of their template and commit. Each reads a whole repository.
#[derive(Default)]
pub struct SearchCache(Mutex<HashMap<[u8; 32], Arc<Vec<Suggestion>>>>);

/// What `check` would say with this template alone, whatever its state.
fn search(view: &View, repository: &Repo, source: &Source, template: &Template) -> Vec<Suggestion> {
    let set = TemplateSet::of_one(template.clone());
    let key: [u8; 32] =
        Sha256::digest(format!("{} {} {}", repository.key, source.head(), set.to_toml())).into();
    let cache = || view.dashboard.places.0.lock().unwrap_or_else(PoisonError::into_inner);
    let known = cache().get(&key).cloned();
    let found = known.unwrap_or_else(|| {
        let review =
            source.snapshot().map(|files| Reviewer::new(set).check(&repository.key, None, &files, &|_| true));
        let (found, mut cache) = (Arc::new(review.unwrap_or_default().suggestions), cache());
        if cache.values().map(|each| each.len() + 1).sum::<usize>() > CACHED {
            cache.clear();
        }
        cache.insert(key, Arc::clone(&found));
        found
    });
    let Ok(policy) = view.host.policy(repository) else { return Vec::new() };
    found
        .iter()
        .filter(|suggestion| policy.covers(&suggestion.path, &|path| source.read(path)))
        .cloned()
        .collect()
}

/// For each of the repositories that has any.
pub fn values<'v>(view: &View, template: &Template, repositories: impl Iterator<Item = &'v Repo>) -> Value {
    let (mut groups, mut total, mut searched) = (Vec::new(), 0, 0);
    for (repository, source) in repositories.filter_map(|each| Some((each, view.host.source(each)?))) {
        let found = search(view, repository, &source, template);
        let describe = |place: &Suggestion| {
            json!({
                "path": place.path, "line": place.start_line, "title": template.detector().map(|_| &place.title),
                "url": repository.file_link(&source.head().to_string(), &place.path, place.start_line),
                "lines": code::excerpt(&place.original, place.replacement.as_deref(), place.start_line as usize),
            })
        };
        (total, searched) = (total + found.len(), searched + 1);
        groups.extend((!found.is_empty()).then(|| {
            json!({
                "id": repository.id, "name": repository.name, "count": found.len(),
                "patchable": found.iter().filter(|place| place.replacement.is_some()).count(),
                "places": Vec::from_iter(found.iter().take(SHOWN_PER_REPOSITORY).map(describe)),
            })
        }));
    }
    json!({ "total": total, "searched": searched, "groups": groups })
}

/// For a security template: the other branches of the repository that fixed it which lack the fix.
fn branches(view: &View, template: &Template) -> Option<Vec<Value>> {
    let fix = template.evidence().fixes.first().filter(|_| !template.advisories().is_empty())?;
    let repository = view.by_key(&fix.repository)?;
    let source = view.host.source(repository)?;
    // A mirror's `main` is the default branch under another name, and a clone has a branch twice.
    let others = source.repository().branches().into_iter().filter(|(_, tip)| *tip != source.head());
    let others = BTreeMap::from_iter(
        others.map(|(name, tip)| (name.strip_prefix("origin/").unwrap_or(&name).to_owned(), tip)),
    );
    // A follow-up that only another line needed would make a fixed branch look vulnerable.
    let (git, fixes) = (source.repository(), &template.evidence().fixes);
    let has_fix = |tip| {
        let commits = fixes.iter().filter_map(|fix| git.resolve(&fix.commit).ok());
        let contained = commits.filter(|fix| git.merge_base(*fix, tip).is_ok_and(|base| base == *fix));
        (1..fixes.len()).contains(&contained.count())
    };
    let unpatched = others.into_iter().take(MAX_BRANCHES).filter_map(|(name, tip)| {
        let place = template.unpatched_at(git, tip).into_iter().next().filter(|_| !has_fix(tip))?;
        Some(json!({
            "name": name, "repository": repository.name, "file": place.path.rsplit('/').next(), "line": place.start_line,
            "url": repository.file_link(&tip.to_string(), &place.path, place.start_line),
        }))
    });
    Some(unpatched.collect())
}

pub async fn page(visit: Visit) -> Answer {
    visit.search(|view, fields| {
        let shown = view.template(fields)?;
        let (template, is_chosen) = (&shown.template, |each: &Repo| shown.within.is_none_or(|chosen| chosen.id == each.id));
        let reached = view.repositories.iter().filter(|each| is_chosen(each) && template.reaches(&each.key));
        let values = json!({ "id": template.id(), "heading": template.title(), "query": shown.query(), "places": values(view, template, reached), "branches": branches(view, template) });
        view.page("places", "Where it still stands", values)
    })
    .await
}

/// For the repository that `of` names.
pub async fn download(visit: Visit) -> Answer {
    visit
        .search(|view, fields| {
            let (shown, repository) =
                (view.template(fields)?, view.chosen(fields.get("of"))?.ok_or(Refusal::NotFound)?);
            let source = view.host.source(repository).ok_or(Refusal::NotFound)?;
            let found = search(view, repository, &source, &shown.template);
            attachment(
                &format!("precfix-{}.patch", shown.template.id()),
                patch::of_suggestions(&found, &|path| source.read(path)),
            )
        })
        .await
}
