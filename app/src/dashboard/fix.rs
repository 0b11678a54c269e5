//! The diff of one supporting fix. A template's page fetches it when it is unfolded.

use miner::Fix;
use serde_json::json;

use super::access::{Fields, Visit};
use super::host::Repo;
use super::refusal::{Answer, Refusal};
use super::view::{Shown, View};
use crate::render::code;

/// A sweep makes the same edit in hundreds.
const FILES: usize = 3;
const HUNKS_PER_FILE: usize = 3;

/// The fix that a request's `commit` names, and its repository.
pub fn find<'a>(view: &'a View, shown: &'a Shown<'_>, fields: &Fields) -> Answer<(&'a Fix, &'a Repo)> {
    let evidence = shown.template.evidence();
    let fix = evidence.fixes.iter().chain(&evidence.voted_out).find(|fix| fix.commit == fields.get("commit"));
    fix.and_then(|fix| Some((fix, view.by_key(&fix.repository)?))).ok_or(Refusal::NotFound)
}

pub async fn page(visit: Visit) -> Answer {
    visit.answer(|view, fields| {
        let shown = view.template(fields)?;
        let (fix, repository) = find(view, &shown, fields)?;
        let read = || shown.template.fixed_in(view.code(repository).ok()?.repository(), fix.commit.parse().ok()?, FILES).ok();
        let files = read().unwrap_or_default().into_iter().map(|file| {
            let hunks = code::hunks(&file.before, &file.after, &file.lines);
            json!({ "path": file.path, "hunks": Vec::from_iter(hunks.into_iter().take(HUNKS_PER_FILE)) })
        });
        let values = json!({
            "id": shown.template.id(), "heading": shown.template.title(), "query": shown.query(), "subject": fix.subject,
            "files": Vec::from_iter(files), "commit": fix.commit, "url": repository.link(&format!("commit/{}", fix.commit)),
        });
        view.page("fix", &fix.subject, values)
    })
    .await
}
