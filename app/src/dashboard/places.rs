//! The places where a template's defect stands today, and the patch that mends them.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, PoisonError};

use miner::{Reviewer, Source, Suggestion, Template, TemplateSet};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::access::Visit;
use super::host::Repo;
use super::refusal::{Answer, Refusal};
use super::view::{NoCode, View, attachment, paged};
use crate::render::{code, patch};

const SHOWN_PER_REPOSITORY: usize = 10;
/// A draft has no page of its own, so its preview holds more, folded away.
const FOLDED_PER_REPOSITORY: usize = 190;
const PAGE: usize = 50;
const MAX_BRANCHES: usize = 1000;

/// The suggestions that the cache may hold, with each search counting as one.
const CACHED: usize = 20_000;

/// Searches, by the digest of their template and commit. Each reads a whole repository.
#[derive(Default)]
pub struct SearchCache(Mutex<HashMap<[u8; 32], Arc<Vec<Suggestion>>>>);

#[derive(Default)]
struct Found {
    places: Vec<Suggestion>,
    /// Whether all the code, and the settings, could be read.
    is_whole: bool,
}

/// What `check` would say with this template alone; of one in shadow, once it is promoted.
fn search(view: &View, repository: &Repo, source: &Source, template: &Template) -> Found {
    let Ok(policy) = view.host.policy(repository) else { return Found::default() };
    let mut set = TemplateSet::of_one(template.clone());
    if !template.state().speaks() {
        set.promote(template.id(), "");
    }
    let key: [u8; 32] =
        Sha256::digest(format!("{} {} {}", repository.key, source.head(), set.to_toml())).into();
    let cache = || view.dashboard.places.0.lock().unwrap_or_else(PoisonError::into_inner);
    let (known, mut is_whole) = (cache().get(&key).cloned(), true);
    let found = known.unwrap_or_else(|| {
        let review =
            source.snapshot().map(|files| Reviewer::new(set).check(&repository.key, None, &files, &|_| true));
        is_whole = review.as_ref().is_ok_and(|review| !review.is_incomplete);
        let (found, mut cache) = (Arc::new(review.unwrap_or_default().suggestions), cache());
        if cache.values().map(|each| each.len() + 1).sum::<usize>() > CACHED {
            cache.clear();
        }
        cache.extend(is_whole.then(|| (key, Arc::clone(&found))));
        found
    });
    let covered = found.iter().filter(|each| policy.covers(&each.path, &|path| source.read(path)));
    Found { places: covered.cloned().collect(), is_whole }
}

/// For the preview of a draft.
pub fn values<'v>(view: &View, template: &Template, repositories: impl Iterator<Item = &'v Repo>) -> Value {
    groups(view, template, repositories, |places| {
        let (shown, rest) = places.split_at(places.len().min(SHOWN_PER_REPOSITORY));
        [shown, &rest[..rest.len().min(FOLDED_PER_REPOSITORY)]]
    })
}

/// For each of the repositories that has any. `choose` gives the places to show, and those to fold away.
fn groups<'v>(
    view: &View,
    template: &Template,
    repositories: impl Iterator<Item = &'v Repo>,
    mut choose: impl FnMut(&[Suggestion]) -> [&[Suggestion]; 2],
) -> Value {
    let (mut groups, mut unread, mut total, mut searched) = (Vec::new(), Vec::new(), 0, 0);
    for repository in repositories {
        let source = match view.code(repository) {
            Ok(source) => source,
            Err(why) => {
                unread.extend((why == NoCode::Unreadable).then_some(&repository.name));
                continue;
            }
        };
        let Found { places, is_whole } = search(view, repository, &source, template);
        let describe = |place: &Suggestion| {
            json!({
                "path": place.path, "line": place.start_line, "title": template.detector().map(|_| &place.title),
                "url": repository.file_link(&source.head().to_string(), &place.path, place.start_line),
                "lines": code::excerpt(&place.original, place.replacement.as_deref(), place.start_line as usize),
            })
        };
        unread.extend((!is_whole).then_some(&repository.name));
        (total, searched) = (total + places.len(), searched + usize::from(is_whole));
        groups.extend((!places.is_empty()).then(|| {
            let [shown, folded] = choose(&places).map(|part| Vec::from_iter(part.iter().map(describe)));
            json!({
                "id": repository.id, "name": repository.name, "count": places.len(), "places": shown, "folded": folded,
                "patchable": places.iter().filter(|place| place.replacement.is_some()).count(),
            })
        }));
    }
    json!({ "total": total, "searched": searched, "unread": unread, "groups": groups })
}

/// For a security template: the other branches of the repository that fixed it which lack the fix.
fn branches(view: &View, template: &Template) -> Option<Vec<Value>> {
    let fix = template.evidence().fixes.first().filter(|_| !template.advisories().is_empty())?;
    let repository = view.by_key(&fix.repository)?;
    let source = view.code(repository).ok()?;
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

/// The first places in each repository, or page by page all those in the one that `of` names.
pub async fn page(visit: Visit) -> Answer {
    visit.search(|view, fields| {
        let (shown, of) = (view.template(fields)?, view.chosen(fields.get("of"))?);
        let (template, is_chosen) = (&shown.template, |each: &Repo| of.or(shown.within).is_none_or(|chosen| chosen.id == each.id));
        // Its scope may take in a repository from which privacy keeps it.
        let mut without = view.rulings(shown.within)?.members;
        without.retain(|member| member.offer.templates().get(template.id()).is_none());
        let gets_it = |each: &Repo| each.mined.is_none() || without.iter().all(|member| member.id != each.id);
        let reached = view.repositories.iter().filter(|each| is_chosen(each) && template.reaches(&each.key) && gets_it(each));
        let mut pages = Value::Null;
        let places = groups(view, template, reached, |places| {
            if of.is_none() {
                return [&places[..places.len().min(SHOWN_PER_REPOSITORY)], &[]];
            }
            let (page, links) = paged(places, PAGE, fields, &["repository", "of"]);
            pages = links;
            [page, &[]]
        });
        let values = json!({
            "id": template.id(), "heading": template.title(), "query": shown.query(), "places": places, "pages": pages,
            "why_mute": template.why_mute(),
            "left_alone": of.or(shown.within).is_none().then(|| template.evidence().left_alone),
            "branches": of.is_none().then(|| branches(view, template)),
        });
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
            let source = view.code(repository).map_err(|_| Refusal::NotFound)?;
            let found = search(view, repository, &source, &shown.template);
            attachment(
                &format!("precfix-{}.patch", shown.template.id()),
                patch::of_suggestions(&found.places, &|path| source.read(path)),
            )
        })
        .await
}
