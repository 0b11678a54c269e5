//! The first step of teaching: from pasted code or a commit to the drafts that it could teach.

use axum::response::IntoResponse;
use http::StatusCode;
use miner::teach;
use serde_json::json;

use super::access::{Change, Fields, Visit};
use super::editor::Editor;
use super::refusal::{Answer, Refusal};
use super::view::View;

pub async fn page(visit: Visit) -> Answer {
    visit.answer(|view, fields| form(view, fields, None)).await
}

fn form(view: &View, fields: &Fields, problem: Option<String>) -> Answer {
    let given = serde_json::Map::from_iter(
        ["before", "after", "home", "commit"].map(|name| (name.to_owned(), fields.get(name).into())),
    );
    let status = if problem.is_some() { StatusCode::UNPROCESSABLE_ENTITY } else { StatusCode::OK };
    Ok((status, view.page("teach", "Teach a template", json!({ "given": given, "problem": problem }))?)
        .into_response())
}

pub async fn infer(Change(visit): Change) -> Answer {
    visit
        .search(|view, fields| {
            let home = view.chosen(fields.get("home"))?.ok_or(Refusal::NotFound)?;
            view.check_may_change(Some(home))?;
            let drafts = match view.host.source(home) {
                _ if !fields.has("commit") => {
                    teach::from_code(fields.get("before"), fields.get("after"), &view.snapshots(Some(home)))
                }
                None => return form(view, fields, Some(format!("{} has not been fetched yet", home.name))),
                Some(source) => {
                    // Its address on GitHub will do as well as its id.
                    let id = fields
                        .get("commit")
                        .split(['?', '#'])
                        .next()
                        .and_then(|path| path.trim_end_matches('/').rsplit('/').next());
                    let id = id.filter(|id| id.bytes().all(|byte| byte.is_ascii_hexdigit()));
                    let Some(commit) = id.and_then(|id| source.repository().resolve(id).ok()) else {
                        return form(
                            view,
                            fields,
                            Some(format!(
                                "that is not the id of a commit on the default branch of {}",
                                home.name
                            )),
                        );
                    };
                    teach::from_commit(source.repository(), commit)
                }
            };
            match drafts {
                Ok(mut drafts) => Editor::new(view, home, drafts.remove(0)).show(&drafts),
                Err(miner::Error::Refused(reason)) => form(view, fields, Some(reason)),
                Err(error) => Err(anyhow::Error::new(error).into()),
            }
        })
        .await
}
