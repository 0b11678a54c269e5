//! The audit log, as far as it concerns the reader's repositories.

use serde_json::json;

use super::access::Visit;
use super::refusal::Answer;
use super::view::paged;
use crate::store::Act;

const PAGE: usize = 50;

pub async fn page(visit: Visit) -> Answer {
    visit.answer(|view, fields| {
        let set = view.templates(None)?;
        let describe = |act: &Act| {
            let repository = match act.repository {
                Some(id) => Some(view.repository(id)?),
                None => None,
            };
            let current = act.template.as_ref().and_then(|(id, _)| set.get(id));
            // A title or a reason may speak of any repository that its author could see.
            let title = match view.sees_all {
                true => act.template.as_ref().map(|(_, title)| title.as_str()),
                false => current.map(|template| template.title()),
            };
            (view.sees_all || repository.is_some() || current.is_some()).then(|| json!({
                "at": act.at.strftime("%F %R").to_string(), "by": act.by, "did": act.did, "title": title,
                "is_about_template": act.template.is_some(), "template": current.map(|template| template.id()),
                "repository": repository.map(|each| &each.name), "detail": (view.sees_all || repository.is_some()).then_some(&act.detail),
            }))
        };
        let acts = Vec::from_iter(view.folder.acts()?.iter().filter_map(describe));
        let (shown, pages) = paged(&acts, PAGE, fields, &[]);
        view.page("audit", "Audit log", json!({ "acts": shown, "pages": pages }))
    })
    .await
}
