//! The small changes: a template's state, a vote on a fix, deleting what was taught, and retrying a job.

use miner::State;
use miner::feedback::Stance;

use super::access::Change;
use super::refusal::{Answer, Refusal};
use super::{fix, template};
use crate::store::{Act, Decision, Origin};

const MAX_REASON_CHARS: usize = 300;

/// `where` is a repository's id, or empty for all.
pub async fn decide(Change(visit): Change) -> Answer {
    visit
        .answer(|view, fields| {
            let (lineage, title) = match view.template(fields) {
                Err(Refusal::NotFound) => {
                    template::known_from_comment(view, fields).map(|record| (record.template, record.title))
                }
                shown => shown.map(|shown| (shown.template.lineage(), shown.template.title().to_owned())),
            }?;
            let repository = view.chosen(fields.get("where"))?;
            view.check_may_change(repository)?;
            let (state, did) = match fields.get("action") {
                "retire" => (State::Retired, "retired"),
                "restore" => (State::Active, "restored"),
                "promote" => (State::Active, "promoted"),
                _ => return Err(Refusal::Invalid("A template can be retired, restored or promoted.".into())),
            };
            let (login, why) =
                (&view.person.login, String::from_iter(fields.get("reason").chars().take(MAX_REASON_CHARS)));
            let why = why.replace(char::is_control, " ");
            let repository = repository.map(|repository| repository.id);
            let within =
                view.chosen(fields.get("repository"))?.map(|each| each.id.to_string()).unwrap_or_default();
            let back = format!("/templates/{}?repository={within}&done={did}", lineage.id());
            let reason =
                if why.is_empty() { format!("{login} {did} it") } else { format!("{login} {did} it: {why}") };
            view.folder.obey(
                Decision::by_person(lineage, &title, state, repository, reason),
                login,
                did,
                &why,
            )?;
            view.go_to(&back)
        })
        .await
}

/// A fix is its own repository's to judge.
pub async fn vote(Change(visit): Change) -> Answer {
    visit
        .answer(|view, fields| {
            let shown = view.template(fields)?;
            let (template, (fix, repository)) = (&shown.template, fix::find(view, &shown, fields)?);
            let repository = view.repository(repository.id);
            view.check_may_change(repository)?;
            let (stance, did) = match fields.get("stance") {
                _ if !template.advisories().is_empty() => {
                    return Err(Refusal::Invalid(
                        "If that commit is not the advisory's fix, retire the template.".into(),
                    ));
                }
                _ if template.evidence().by_analogy => {
                    return Err(Refusal::Invalid(
                        "These fixes are about other calls. Vote on them where they are the support.".into(),
                    ));
                }
                "for" => (Some(Stance::For), "voted for a fix of"),
                "against" => (Some(Stance::Against), "voted against a fix of"),
                _ => (None, "took back a vote on a fix of"),
            };
            let act = Act::new(&view.person.login, did, repository.map(|each| each.id));
            view.folder.audit(&act.on(template.id(), template.title()).with(&fix.commit))?;

            let (lineage, mut has_moved) = (template.lineage(), false);
            view.folder.teach(|teachings| {
                let was_out = teachings.is_voted_out(&lineage, &fix.commit);
                teachings.vote(&lineage, &fix.commit, view.person.id, stance);
                has_moved = was_out != teachings.is_voted_out(&lineage, &fix.commit);
            })?;
            if has_moved {
                view.host.mine_again()?;
            }
            let page: usize = fields.get("page").parse().unwrap_or(1);
            view.go_to(&format!(
                "/templates/{}?{}&page={page}#fix-{}",
                template.id(),
                shown.query(),
                fix.commit
            ))
        })
        .await
}

/// What was taught for `home`, and with `shared` for all. A mined template then speaks as it did before.
pub async fn delete(Change(visit): Change) -> Answer {
    visit
        .answer(|view, fields| {
            let (id, is_shared) = (fields.get("template"), fields.has("shared"));
            let home = view.chosen(fields.get("home"))?.ok_or(Refusal::NotFound)?;
            let mut taught =
                view.teachings(None)?.into_iter().filter(|each| matches!(each.origin, Origin::Person { .. }));
            let teaching = taught.find(|each| each.is(id, home.id, is_shared));
            let title = crate::service::teaching::parse(teaching.ok_or(Refusal::NotFound)?.draft.as_bytes())
                .map(|(_, template)| template.title().to_owned());
            view.check_may_change(Some(home).filter(|_| !is_shared))?;
            let act = Act::new(&view.person.login, "deleted what was taught as", Some(home.id));
            view.folder.audit(&act.on(id, &title.unwrap_or_default()))?;
            view.folder.teach(|teachings| teachings.remove(id, home.id, is_shared))?;
            match view.template(fields) {
                Ok(shown) => view.go_to(&format!("/templates/{id}?{}&done=deleted", shown.query())),
                Err(_) => view.go_to("/templates"),
            }
        })
        .await
}

pub async fn retry(Change(visit): Change) -> Answer {
    visit
        .answer(|view, fields| {
            let parked =
                view.host.parked()?.into_iter().find(|parked| parked.job.to_string() == fields.get("job"));
            let job = parked.ok_or(Refusal::NotFound)?.job;
            let repository =
                job.task.repository().map(|id| view.repository(id).ok_or(Refusal::NotFound)).transpose()?;
            view.check_may_change(repository)?;
            view.folder.audit(
                &Act::new(&view.person.login, "retried a job", job.task.repository()).with(job.task.kind()),
            )?;
            view.host.retry(job)?;
            view.go_to("")
        })
        .await
}
