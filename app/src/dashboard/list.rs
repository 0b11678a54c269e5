//! The list of templates, and the file that a repository gets.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use miner::Template;
use serde_json::{Value, json};

use super::access::{Fields, Visit};
use super::panel::Panel;
use super::refusal::{Answer, Refusal};
use super::status::{Feedback, row};
use super::view::{FILTERS, LIST_PAGE, View, attachment, kept, paged_at, query};
use crate::model::RepositoryId;
use crate::service::rulings::Rulings;
use crate::service::state::StateInForce;
use crate::store::family_lineage;

const PAGE: usize = 50;

/// In lower case. People write a call as `getBytes()`, whatever it is passed.
fn search_words(fields: &Fields) -> Vec<String> {
    let text = fields.get("q").to_lowercase().replace('`', " ").replace("()", "( ");
    text.split_whitespace().map(str::to_owned).collect()
}

/// Whether they are all among what the template's page says of it.
fn has_words(template: &Template, words: &[String]) -> bool {
    let text = || {
        let own = [
            template.id(),
            template.family(),
            template.title(),
            template.message(),
            template.defect(),
            template.patch(),
        ];
        let classes = template.rule().into_iter().flat_map(|rule| rule.uses.iter().chain(&rule.imports));
        let names = classes.chain(template.advisories()).chain(&template.evidence().former_ids).cloned();
        let holes = template.holes().into_iter().map(|(_, accepts)| accepts);
        let parts = own
            .map(str::to_owned)
            .into_iter()
            .chain(names)
            .chain(holes)
            .chain([crate::render::kind(template)]);
        Vec::from_iter(parts).join("\n").to_lowercase()
    };
    words.is_empty() || Some(text()).is_some_and(|text| words.iter().all(|word| text.contains(word)))
}

fn is_wanted(fields: &Fields, name: &str, value: impl ToString) -> bool {
    fields.get(name).is_empty() || fields.get(name) == value.to_string()
}

fn is_of_kind(fields: &Fields, template: &Template) -> bool {
    let evidence = template.evidence();
    match fields.get("type") {
        "built-in" => template.detector().is_some(),
        "mined" => {
            template.detector().is_none() && !(evidence.fixes.is_empty() && evidence.voted_out.is_empty())
        }
        "taught" => evidence.taught,
        _ => is_wanted(fields, "type", template.patch_type()),
    }
}

fn family_panel(
    view: &View,
    rulings: &Rulings,
    within: Option<RepositoryId>,
    fields: &Fields,
) -> Answer<Value> {
    let family = fields.get("family");
    let status = |within| rulings.of_family(family, within);
    Panel { view, rulings, subject: &family_lineage(family), template: None, status: &status }
        .values(within, fields)
}

pub async fn page(visit: Visit) -> Answer {
    visit.answer(|view, fields| {
        let within = view.chosen(fields.get("repository"))?;
        let (set, id) = (view.templates(within)?, within.map(|repository| repository.id));
        let families = BTreeSet::from_iter(set.templates().iter().map(Template::family));
        // A family's form offers the other repositories too.
        let is_about_family = families.contains(fields.get("family"));
        let rulings = view.rulings(within.filter(|_| !is_about_family))?;
        let mut records = view.comment_records()?;
        records.retain(|record| within.is_none_or(|repository| repository.id == record.pull.repository));
        let feedback = Feedback::new(records, &set);

        let words = search_words(fields);
        let found = set.templates().iter().filter(|template| {
            is_of_kind(fields, template) && is_wanted(fields, "family", template.family()) && has_words(template, &words)
        });
        let mut found = Vec::from_iter(found.map(|template| (template, rulings.of(template, id))));
        found.retain(|(_, status)| {
            let mut states = status.each.iter().map(|(_, ruling)| ruling.state).chain([status.state()]);
            (within.is_none() || status.state() != StateInForce::OutOfScope) && states.any(|state| is_wanted(fields, "state", state))
        });
        found.sort_by(|a, b| a.1.state().cmp(&b.1.state()).then(b.0.confidence().total_cmp(&a.0.confidence())));
        match fields.get("sort") {
            "fixes" => found.sort_by_key(|(template, _)| Reverse(template.evidence().fixes.len())),
            "standing" => found.sort_by_key(|(template, _)| Reverse(template.evidence().left_alone)),
            "recent" => found.sort_by_key(|(template, _)| Reverse(template.evidence().fixes.first().map(|fix| fix.date))),
            "suggestions" => found.sort_by_key(|(template, _)| Reverse(feedback.of(template).len())),
            "rejections" => found.sort_by_cached_key(|(template, _)| Reverse(feedback.tally(template).rejections())),
            "title" => found.sort_by_cached_key(|(template, _)| template.title().replace('`', "").to_lowercase()),
            _ => {}
        }

        let page = fields.get(if fields.has("page") { "page" } else { LIST_PAGE });
        let (shown, pages) = paged_at(&found, PAGE, page, fields, &FILTERS);
        let mut onward = kept(fields);
        onward.retain(|(name, _)| *name != LIST_PAGE);
        onward.extend((!page.is_empty()).then_some((LIST_PAGE, page)));
        let values = json!({
            "rows": Vec::from_iter(shown.iter().map(|(template, status)| row(template, &set, status, &feedback))),
            "query": query(&onward), "families": families,
            "panel": is_about_family.then(|| family_panel(view, &rulings, id, fields)).transpose()?,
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
            attachment("precfix-templates.toml", view.speaking_in(repository)?.to_toml().into_bytes())
        })
        .await
}
