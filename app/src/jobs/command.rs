//! Carries out a comment that starts with `/precfix`, and answers it once.

use std::sync::{Arc, OnceLock};

use anyhow::Context;
use tokio::task::block_in_place;

use super::inventory::Inventory;
use super::{Installation, learn, marker, review, withdraw};
use crate::github::{PostedComment, Remark};
use crate::model::{CommentRecord, PullId, Repository, Task};
use crate::render::answer::{self, Detail, ReviewResult};
use crate::service::verdicts::family_title;
use crate::store::{Decision, Step, family_lineage};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Command {
    Review,
    Explain,
    Retire(Reach),
    Restore(Reach),
    Learn,
    Unknown,
}

/// What `retire` or `restore` is about.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Reach {
    Template,
    Family,
}

/// Only at the start of a comment, so that a quotation or a mention of it does nothing.
fn parse(body: &str) -> Option<Command> {
    let mut words = body.trim_start().lines().next()?.split_whitespace();
    words.next().filter(|word| word.eq_ignore_ascii_case("/precfix"))?;
    let mut next = || words.next().unwrap_or_default().trim_end_matches(['.', ',', ':', '!']).to_lowercase();
    let (verb, reach) = (next(), if next() == "family" { Reach::Family } else { Reach::Template });
    Some(match verb.as_str() {
        "review" => Command::Review,
        "explain" => Command::Explain,
        "retire" => Command::Retire(reach),
        "restore" => Command::Restore(reach),
        "learn" => Command::Learn,
        _ => Command::Unknown,
    })
}

pub fn is_command(body: &str) -> bool {
    parse(body).is_some()
}

pub async fn run(
    installation: &Arc<Installation>,
    pull: PullId,
    comment: u64,
    is_inline: bool,
) -> anyhow::Result<()> {
    let (client, inventory) = (installation.client()?, installation.fresh_inventory().await?);
    let Some(repository) = inventory.get(pull.repository).filter(|repository| !repository.archived) else {
        return Ok(());
    };
    let (thread, bot) =
        (client.thread(repository, pull.number), installation.services.github.bot_login().await?);
    let inline =
        if is_inline { thread.comments().await.context("listing the comments")? } else { Vec::new() };
    let remarks: Vec<Remark> = match is_inline {
        true => inline.iter().map(|each| each.remark.clone()).collect(),
        false => thread.remarks().await.context("listing the comments")?,
    };
    let id = comment.to_string();
    let is_answered =
        remarks.iter().any(|each| each.is_by(bot) && marker::field(&each.body, "answers") == Some(&id));
    let write = installation.write(pull, &id);
    if is_answered {
        write.settle()?;
    }
    let asked = remarks.iter().find(|each| each.id == comment && !is_answered);
    let Some((asker, command, body)) =
        asked.and_then(|asked| Some((asked.user.as_ref()?, parse(&asked.body)?, &asked.body)))
    else {
        tracing::info!("the command has been answered, edited or deleted");
        return Ok(());
    };
    // Anyone can comment on a public repository, and must not be able to make us chatter.
    let can_write = !asker.is_bot() && client.can_write(&repository.full_name, &asker.login).await?;
    if !can_write
        && (asker.is_bot() || thread.pull().await?.user.is_none_or(|author| author.login != asker.login))
    {
        tracing::info!("the command is from neither a maintainer nor the author");
        return Ok(());
    }

    let first = inline
        .iter()
        .find(|each| each.remark.id == comment)
        .and_then(|own| own.in_reply_to_id)
        .unwrap_or(comment);
    let opening = inline.iter().find(|each| each.remark.id == first);
    let suggestion = opening.filter(|opening| opening.remark.is_by(bot));
    let subject = Subject { installation, inventory: &inventory, repository, pull, comment };
    let (mut fields, covered) = (vec![("answers", id.as_str())], OnceLock::new());
    let text = match (command, subject.record(suggestion).await?) {
        (Command::Review, _) => {
            let report = review::run(installation, pull, true).await?;
            if report == ReviewResult::Mining {
                installation.request(Task::Review(pull))?;
            }
            answer::review(&report)
        }
        (Command::Unknown, _) => answer::HELP.to_owned(),
        (Command::Learn, _) if !can_write => answer::NEEDS_WRITE_ACCESS.to_owned(),
        (Command::Learn, _) => {
            let request =
                learn::Request { repository, pull, asker: &asker.login, command: body, opening, bot };
            let (text, places) = learn::run(installation, &inventory, &request).await?;
            fields.extend(places.map(|places| (marker::COVERS, covered.get_or_init(|| places).as_str())));
            text
        }
        // Until then nothing says which template a comment that the store has lost was about.
        (_, None) if suggestion.is_some_and(|ours| review::fingerprints(ours).next().is_some()) => {
            answer::STILL_MINING.to_owned()
        }
        (_, None) => answer::NEEDS_A_SUGGESTION.to_owned(),
        (Command::Explain, Some(record)) => {
            let (text, is_confidential) = subject.explain(&record).await?;
            fields.extend(is_confidential.then_some(marker::CONFIDENTIAL));
            text
        }
        _ if !can_write => answer::NEEDS_WRITE_ACCESS.to_owned(),
        (Command::Retire(reach), Some(record)) => subject.decide(&record, reach, true, &asker.login).await?,
        (Command::Restore(reach), Some(record)) => {
            subject.decide(&record, reach, false, &asker.login).await?
        }
    };
    let body = marker::marked(&text, &fields);
    let answer =
        async { if is_inline { thread.reply(first, &body).await } else { thread.remark(&body).await } };
    write.send(answer).await.context("answering")
}

/// Where a command was given.
struct Subject<'a> {
    installation: &'a Installation,
    inventory: &'a Inventory,
    repository: &'a Repository,
    pull: PullId,
    comment: u64,
}

impl Subject<'_> {
    async fn record(&self, comment: Option<&PostedComment>) -> anyhow::Result<Option<CommentRecord>> {
        let Some(comment) = comment else { return Ok(None) };
        let records = &self.installation.comment_records;
        if let Some(learned) = self.installation.learned_for(self.inventory, self.repository).await? {
            review::Recorder { records, pull: self.pull, templates: learned.templates() }.enter(comment)?;
        }
        review::fingerprints(comment).next().map_or(Ok(None), |key| records.get(self.pull, key))
    }

    /// Write access to one repository lets a person decide for that repository only.
    async fn decide(
        &self,
        record: &CommentRecord,
        reach: Reach,
        retires: bool,
        login: &str,
    ) -> anyhow::Result<String> {
        let Self { installation, inventory, repository, .. } = *self;
        let learned = installation.learned_for(inventory, repository).await?;
        let template = learned.as_ref().and_then(|learned| learned.templates().successor(&record.template));
        let family = template.map(|template| template.family()).or(record.family.as_deref());
        let family = family.filter(|_| reach == Reach::Family);
        let (subject, title, restore) = match family {
            Some(family) => (family_lineage(family), family_title(family), Step::Restore),
            None if reach == Reach::Family && learned.is_none() => return Ok(answer::STILL_MINING.to_owned()),
            None if reach == Reach::Family => return Ok(answer::NO_LONGER_KNOWN.to_owned()),
            // It has spoken here, and is to do so again even if mining has lost faith in it since.
            None => (record.template.clone(), record.title.clone(), Step::Promote),
        };
        let (step, did) = if retires { (Step::Retire, "retired") } else { (restore, "restored") };
        let place = format!("on pull request {}", self.pull.number);
        let decision = Decision::by_person(
            subject,
            &title,
            step,
            Some(repository.id),
            format!("{login} said so {place}"),
        );
        block_in_place(|| {
            installation.folder.obey(
                Decision { command: Some(self.comment), ..decision },
                login,
                did,
                &place,
            )?;
            if retires {
                return Ok(answer::retired(family));
            }
            let silence =
                match template.map(|each| installation.ruling(inventory, repository, each)).transpose()? {
                    Some(ruling) => (!ruling.state.speaks()).then(|| ruling.reason(false)),
                    None => learned.as_ref().map(|_| "the history no longer supports it".to_owned()),
                };
            Ok(answer::restored(family, silence.as_deref()))
        })
    }

    /// The text, and whether it draws on other private repositories.
    async fn explain(&self, record: &CommentRecord) -> anyhow::Result<(String, bool)> {
        let Some(learned) = self.installation.learned_for(self.inventory, self.repository).await? else {
            return Ok((answer::STILL_MINING.to_owned(), false));
        };
        let Some(template) = learned.templates().successor(&record.template) else {
            return Ok((answer::NO_LONGER_KNOWN.to_owned(), false));
        };
        // Votes and reasons from other repositories may be private ones.
        let ruling = block_in_place(|| self.installation.ruling(self.inventory, self.repository, template))?;
        let (state, reason) = (ruling.state.to_string(), ruling.reason(false));
        let ledger = block_in_place(|| self.installation.ledger())?;
        let tally = ledger.case(template).tally_in(self.repository.id);

        let is_confidential = learned.is_confidential(self.inventory, self.repository);
        if is_confidential {
            withdraw::remember(self.installation, self.repository.id)?;
        }
        let (key, public) = (self.repository.id.to_string(), self.inventory.public_keys());
        let may_show = || {
            let source = self.installation.source(self.inventory, self.repository);
            let reviewer = learned.reviewer(self.inventory.public_keys(), &ledger.decisions);
            source
                .ok()
                .flatten()
                .is_some_and(|source| reviewer.may_show(source.repository(), &key, source.head(), template))
        };
        // What its holes accept is pooled from all repositories, and mining may have reshaped the rest.
        let detail = if !is_confidential
            || template.evidence().taught
            || template.is_known_from(&|other| other == key || public.contains(other), false)
        {
            Detail::Holes
        } else if template.id() == record.template.id() || block_in_place(may_show) {
            Detail::Rule
        } else {
            Detail::None
        };
        Ok((answer::explanation(template, detail, &state, &reason, &tally), is_confidential))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_starts_its_comment() {
        assert_eq!(parse(" /Precfix  Retire.\r\nIt is wrong here."), Some(Command::Retire(Reach::Template)));
        assert_eq!(parse("/precfix restore Family!"), Some(Command::Restore(Reach::Family)));
        assert_eq!(parse("/precfix"), Some(Command::Unknown));
        for remark in
            ["> /precfix retire", "Try `/precfix retire`", "/precfixes retire", "Hm\n/precfix retire", ""]
        {
            assert_eq!(parse(remark), None, "{remark}");
        }
    }
}
