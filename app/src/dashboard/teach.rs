//! The first step of teaching: from pasted code or a commit to the drafts that it could teach.

use axum::response::IntoResponse;
use http::StatusCode;
use miner::teach::{self, Draft};
use serde_json::json;

use super::access::{Drafted, Fields, Visit};
use super::drafts;
use super::editor::Editor;
use super::host::Repo;
use super::refusal::{Answer, Refusal};
use super::view::View;

/// The empty form, or what became of one that was sent.
pub async fn page(visit: Visit) -> Answer {
    if !visit.has(drafts::KEY) {
        return visit.answer(|view, fields| form(view, fields, None)).await;
    }
    visit
        .search(|view, fields| match view.dashboard.drafts.get(fields.get(drafts::KEY)) {
            Some(sent) if !sent.get(drafts::SENT_TO).ends_with("/teach") => {
                Editor::read(view, &sent)?.show(&[])
            }
            Some(sent) => {
                let home = view.home(&sent)?;
                match drafts_of(view, home, &sent) {
                    Ok(mut drafts) => Editor::new(view, home, drafts.remove(0)).show(&drafts),
                    Err(miner::Error::Refused(reason)) => form(view, &sent, Some(reason)),
                    Err(error) => Err(anyhow::Error::new(error).into()),
                }
            }
            None => Err(Refusal::Invalid(
                "That draft is gone. One that is not saved lasts for a day, or until the server restarts."
                    .into(),
            )),
        })
        .await
}

fn form(view: &View, fields: &Fields, problem: Option<String>) -> Answer {
    let given = serde_json::Map::from_iter(
        ["before", "after", "home", "commit"].map(|name| (name.to_owned(), fields.get(name).into())),
    );
    let status = if problem.is_some() { StatusCode::UNPROCESSABLE_ENTITY } else { StatusCode::OK };
    Ok((status, view.page("teach", "Teach a template", json!({ "given": given, "problem": problem }))?)
        .into_response())
}

fn drafts_of(view: &View, home: &Repo, fields: &Fields) -> Result<Vec<Draft>, miner::Error> {
    if !fields.has("commit") {
        return teach::from_code(fields.get("before"), fields.get("after"), &view.snapshots(Some(home)));
    }
    let (name, refused) = (&home.name, miner::Error::Refused);
    let source = view.host.source(home).ok_or_else(|| refused(format!("{name} has not been fetched yet")))?;
    // Its address on GitHub will do as well as its id.
    let path = fields.get("commit").split(['?', '#']).next().unwrap_or_default();
    let id = path.trim_end_matches('/').rsplit('/').next();
    let id = id.filter(|id| id.bytes().all(|byte| byte.is_ascii_hexdigit()));
    match id.and_then(|id| source.repository().resolve(id).ok()) {
        Some(commit) => teach::from_commit(source.repository(), commit),
        None => Err(refused(format!("that is not the id of a commit on the default branch of {name}"))),
    }
}

pub async fn infer(Drafted(visit): Drafted) -> Answer {
    visit
        .answer(|view, fields| {
            view.home(fields)?;
            view.go_to(&drafts::path(fields.get(drafts::KEY)))
        })
        .await
}
