//! The patch study of the reader's repositories.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use miner::CommitId;
use miner::study::{self, Study};
use serde_json::json;

use super::access::Visit;
use super::host::Repo;
use super::refusal::Answer;
use super::view::{NoCode, View};
use crate::render::study::Report;

/// The patches that the cache may hold, at about 400 bytes each.
const CACHED: usize = 200_000;

/// By the commit that was studied, and its repository's name.
#[derive(Default)]
pub struct StudyCache(Mutex<HashMap<(CommitId, String), Arc<Study>>>);

fn study(view: &View, repository: &Repo) -> Result<Arc<Study>, NoCode> {
    let source = view.code(repository)?;
    let key = (source.head(), repository.name.clone());
    let cache = || view.dashboard.studies.0.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(known) = cache().get(&key) {
        return Ok(Arc::clone(known));
    }
    let studied = study::of_history(&source, &view.host.mining_options(), &|_| {});
    let studied = Arc::new(
        studied
            .inspect_err(|error| tracing::warn!("cannot study {}: {error}", repository.name))
            .map_err(|_| NoCode::Unreadable)?,
    );
    let mut cache = cache();
    if cache.values().map(|each| each.patches.len() + 1).sum::<usize>() > CACHED {
        cache.clear();
    }
    cache.insert(key, Arc::clone(&studied));
    Ok(studied)
}

pub async fn page(visit: Visit) -> Answer {
    visit
        .search(|view, fields| {
            let within = view.chosen(fields.get("repository"))?;
            let chosen = view.repositories.iter().filter(|each| within.is_none_or(|only| only.id == each.id));
            let (mut studies, mut unmined, mut unread) = (Vec::new(), Vec::new(), Vec::new());
            for repository in chosen {
                // Mining is what labels its commits.
                match repository.mined.as_ref().map(|_| study(view, repository)) {
                    None => unmined.push(&repository.name),
                    Some(Ok(study)) => studies.push((repository, study)),
                    Some(Err(NoCode::Unreadable)) => unread.push(&repository.name),
                    Some(Err(NoCode::NotNeeded)) => {}
                }
            }
            let report = Report::new(
                studies
                    .iter()
                    .map(|(repository, study)| (repository.name.as_str(), repository.web.clone(), &**study)),
            );
            let values = json!({
                "study": report, "within": within.map(|each| each.id.to_string()),
                "unmined": unmined, "unread": unread, "is_busy": view.host.is_busy(),
            });
            view.page("study", "Patch study", values)
        })
        .await
}
