//! The list of templates, and the file that a repository gets.

use std::cmp::Reverse;

use miner::Template;
use serde_json::json;

use super::access::{Fields, Visit};
use super::refusal::{Answer, Refusal};
use super::status::{Feedback, row};
use super::view::{attachment, paged};
use crate::service::state::ids;

const PAGE: usize = 50;

const FILTERS: [&str; 5] = ["q", "repository", "state", "type", "sort"];

fn has_words(template: &Template, words: &[String]) -> bool {
    let parts = [template.id(), template.family(), template.title(), template.defect(), template.patch()];
    let text = || parts.join("\n").to_lowercase();
    words.is_empty() || Some(text()).is_some_and(|text| words.iter().all(|word| text.contains(word)))
}

fn is_wanted(fields: &Fields, name: &str, value: impl ToString) -> bool {
    fields.get(name).is_empty() || fields.get(name) == value.to_string()
}

fn is_of_kind(fields: &Fields, template: &Template) -> bool {
    match fields.get("type") {
        "built-in" => template.detector().is_some(),
        "mined" => template.detector().is_none() && !template.evidence().fixes.is_empty(),
        "taught" => template.evidence().taught,
        _ => is_wanted(fields, "type", template.patch_type()),
    }
}

pub async fn page(visit: Visit) -> Answer {
    visit.answer(|view, fields| {
        let within = view.chosen(fields.get("repository"))?;
        let (set, decisions) = (view.templates(within)?, view.folder.decisions()?);
        let mut records = view.comment_records()?;
        records.retain(|record| within.is_none_or(|repository| repository.id == record.pull.repository));
        let feedback = Feedback::new(records, &set);

        let words = Vec::from_iter(fields.get("q").split_whitespace().map(str::to_lowercase));
        let found = set.templates().iter().filter(|template| {
            within.is_none_or(|repository| template.reaches(&repository.key))
                && is_of_kind(fields, template)
                && has_words(template, &words)
        });
        let mut found = Vec::from_iter(found.map(|template| (template, view.status(template, within, &decisions))));
        found.retain(|(_, status)| {
            is_wanted(fields, "state", status.state) || status.exceptions.iter().any(|(_, there)| is_wanted(fields, "state", there))
        });
        found.sort_by(|a, b| a.1.state.cmp(&b.1.state).then(b.0.confidence().total_cmp(&a.0.confidence())));
        match fields.get("sort") {
            "fixes" => found.sort_by_key(|(template, _)| Reverse(template.evidence().fixes.len())),
            "standing" => found.sort_by_key(|(template, _)| Reverse(template.evidence().left_alone)),
            "recent" => found.sort_by_key(|(template, _)| Reverse(template.evidence().fixes.first().map(|fix| fix.date))),
            "suggestions" => found.sort_by_key(|(template, _)| Reverse(feedback.of(template).len())),
            "rejections" => found.sort_by_cached_key(|(template, _)| Reverse(feedback.tally(template).rejections())),
            "title" => found.sort_by_cached_key(|(template, _)| template.title().replace('`', "").to_lowercase()),
            _ => {}
        }

        let (shown, pages) = paged(&found, PAGE, fields, &FILTERS);
        let values = json!({
            "rows": Vec::from_iter(shown.iter().map(|(template, status)| row(template, status, &feedback))),
            "pages": pages, "has_any": !set.templates().is_empty(), "is_busy": view.host.is_busy(),
            "filters": serde_json::Map::from_iter(FILTERS.map(|name| (name.to_owned(), fields.get(name).into()))),
        });
        view.page("templates", "Templates", values)
    })
    .await
}

/// Only what speaks there.
pub async fn download(visit: Visit) -> Answer {
    visit
        .answer(|view, fields| {
            let repository = view.chosen(fields.get("repository"))?.ok_or(Refusal::NotFound)?;
            if repository.mined.is_none() {
                return Err(Refusal::Unavailable("That repository has not been mined yet."));
            }
            let (mined, decisions) = (view.templates(Some(repository))?, view.folder.decisions()?);
            let (mut set, policy) = (mined.clone(), view.host.policy(repository)?);
            for template in mined.templates() {
                let status = view.status(template, Some(repository), &decisions);
                if status.state != template.state() {
                    // The file may be committed in public, and a person's reason may name anything.
                    set.set_state(template.id(), status.state, "people decided so");
                }
            }
            let (records, former) = (view.comment_records()?, view.folder.former_templates()?);
            set.retain(|template| {
                template.state().speaks()
                    && template.reaches(&repository.key)
                    && ids(&template.lineage(), &records, &former)
                        .into_iter()
                        .chain(template.evidence().former_ids.iter().map(String::as_str))
                        .all(|id| !policy.disables(id, template.family()))
            });
            attachment("precfix-templates.toml", set.to_toml().into_bytes())
        })
        .await
}
