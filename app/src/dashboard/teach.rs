//! The first step of teaching: from pasted code, a commit or a stated convention to its drafts.

use axum::response::IntoResponse;
use http::StatusCode;
use miner::teach::{self, Draft};
use serde_json::json;

use super::access::{Drafted, Fields, Visit};
use super::drafts;
use super::editor::{Editor, Problem, patterns};
use super::host::Repo;
use super::refusal::{Answer, Refusal};
use super::view::View;

/// The page's forms, each by the field that holds its example.
const WAYS: [&str; 4] = ["commit", "ban", "call", "before"];

const OTHER_FIELDS: [&str; 6] = ["home", "after", "message", "except_in", "needs_before", "needs_after"];

fn way(fields: &Fields) -> &'static str {
    WAYS.into_iter().find(|name| fields.has(name)).unwrap_or("before")
}

/// The answer to a question about a class becomes an `import` line, which the next form keeps.
fn example(fields: &Fields) -> String {
    match (fields.get("means"), fields.get(way(fields))) {
        ("", code) => code.to_owned(),
        (class, code) => format!("import {class};\n{code}"),
    }
}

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
                    Err(
                        error @ (miner::Error::Refused(_)
                        | miner::Error::Ambiguous { .. }
                        | miner::Error::TooLarge(_)),
                    ) => form(view, &sent, Some(error.into())),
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

fn form(view: &View, fields: &Fields, problem: Option<Problem>) -> Answer {
    let given = WAYS.iter().chain(&OTHER_FIELDS).map(|name| ((*name).to_owned(), fields.get(name).into()));
    let mut given = serde_json::Map::from_iter(given);
    given[way(fields)] = example(fields).into();
    let status = if problem.is_some() { StatusCode::UNPROCESSABLE_ENTITY } else { StatusCode::OK };
    let values = json!({ "given": given, "way": way(fields), "problem": problem });
    Ok((status, view.page("teach", "Teach a template", values)?).into_response())
}

fn drafts_of(view: &View, home: &Repo, fields: &Fields) -> Result<Vec<Draft>, miner::Error> {
    let (code, sources) = (example(fields), view.snapshots(Some(home)));
    let mut stated = match way(fields) {
        "commit" => return from_commit(view, home, &code),
        "ban" => teach::from_ban(&code, fields.get("message"), &sources)?,
        "call" => teach::from_calls(&code, fields.get("needs_before"), fields.get("needs_after"), &sources)?,
        _ => return teach::from_code(&code, fields.get("after"), &sources),
    };
    stated.rule.except_in = patterns(fields.get("except_in"));
    Ok(vec![stated])
}

fn from_commit(view: &View, home: &Repo, commit: &str) -> Result<Vec<Draft>, miner::Error> {
    let (name, refused) = (&home.name, miner::Error::Refused);
    let source =
        view.code(home).map_err(|_| refused(format!("Precfix has no readable copy of {name} yet")))?;
    // Its address on GitHub will do as well as its id.
    let path = commit.split(['?', '#']).next().unwrap_or_default();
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
            view.go_to(&(drafts::path(fields.get(drafts::KEY)) + "#problem"))
        })
        .await
}
