//! The small changes: the state of a template or a family, a vote on a fix, deleting what was taught,
//! and retrying a job.

use miner::Lineage;
use miner::feedback::Stance;

use super::access::{Change, Fields};
use super::refusal::{Answer, Refusal};
use super::view::{View, kept, query};
use super::{fix, template};
use crate::service::verdicts::family_title;
use crate::store::{Act, Decision, Origin, Step, family_lineage};

const MAX_REASON_CHARS: usize = 300;

/// With the audit log's word for it.
fn step(fields: &Fields) -> Answer<(Step, &'static str)> {
    Ok(match fields.get("action") {
        "retire" => (Step::Retire, "retired"),
        "restore" => (Step::Restore, "restored"),
        "promote" => (Step::Promote, "promoted"),
        "demote" => (Step::Demote, "took back the promotion of"),
        _ => return Err(Refusal::Invalid("A template can be retired, restored or promoted.".into())),
    })
}

/// Makes the decision in the repository that `where` names, or in all, and goes back to `page`.
fn obey(view: &View, fields: &Fields, subject: Lineage, title: &str, page: &str) -> Answer {
    let (repository, (step, did)) = (view.chosen(fields.get("where"))?.map(|each| each.id), step(fields)?);
    let login = &view.person.login;
    let why =
        String::from_iter(fields.get("reason").chars().take(MAX_REASON_CHARS)).replace(char::is_control, " ");
    let act = if step == Step::Demote { "took the promotion back".to_owned() } else { format!("{did} it") };
    let reason = if why.is_empty() { format!("{login} {act}") } else { format!("{login} {act}: {why}") };
    view.folder.obey(Decision::by_person(subject, title, step, repository, reason), login, did, &why)?;
    let back = [kept(fields), vec![("where", fields.get("where")), ("done", "decided")]].concat();
    view.go_to(&format!("{page}?{}", query(&back)))
}

/// `where` is a repository's id, or empty for all.
pub async fn decide(Change(visit): Change) -> Answer {
    visit
        .answer(|view, fields| {
            let there = view.chosen(fields.get("where"))?;
            let (lineage, title, template) = match view.template(fields) {
                Ok(shown) => {
                    (shown.template.lineage(), shown.template.title().to_owned(), Some(shown.template))
                }
                Err(refusal @ (Refusal::NotFound | Refusal::Unavailable(_))) => {
                    let record = template::known_from_comment(view, fields).map_err(|_| refusal)?;
                    (record.template, record.title, None)
                }
                Err(refusal) => return Err(refusal),
            };
            view.check_may_change(there)?;
            if let Some(template) = template {
                let step = step(fields)?.0;
                if let Some(reason) = template.why_mute().filter(|_| step == Step::Promote) {
                    return Err(Refusal::Invalid(format!("It cannot speak, because {reason}.")));
                }
                if let Some(there) = there
                    && view.rulings(Some(there))?.of(&template, Some(there.id)).each.is_empty()
                {
                    let name = &there.name;
                    return Err(Refusal::Invalid(format!(
                        "It does not apply in {name}, so nothing was changed."
                    )));
                }
            }
            let page = format!("/templates/{}", lineage.id());
            obey(view, fields, lineage, &title, &page)
        })
        .await
}

/// The same for a family, whose page is the list of its templates.
pub async fn decide_on_family(Change(visit): Change) -> Answer {
    visit
        .answer(|view, fields| {
            let (family, there) = (fields.get("family"), view.chosen(fields.get("where"))?);
            if view.templates(None)?.templates().iter().all(|template| template.family() != family) {
                return Err(Refusal::NotFound);
            }
            view.check_may_change(there)?;
            if !matches!(step(fields)?.0, Step::Retire | Step::Restore) {
                return Err(Refusal::Invalid("A family can be retired or restored.".into()));
            }
            obey(view, fields, family_lineage(family), &family_title(family), "/templates")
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
