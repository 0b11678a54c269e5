//! `/precfix learn`: makes a template of a reviewer's own suggestion, or of a ban, for that repository.

use anyhow::Context;
use jiff::Timestamp;
use miner::teach::{self, Draft};
use miner::{CommitId, Reviewer, Snapshot, Template, TemplateSet};
use tokio::task::block_in_place;

use super::{Installation, Inventory};
use crate::github::PostedComment;
use crate::model::{PullId, Repository};
use crate::render::answer;
use crate::store::{Act, Origin, Teaching};

/// A reason of a few sentences. Anything longer was written for that one place.
const MAX_REASON_CHARS: usize = 300;

pub struct Request<'a> {
    pub repository: &'a Repository,
    pub pull: PullId,
    pub asker: &'a str,
    /// The text of the comment that asks.
    pub command: &'a str,
    /// The comment that began its conversation, if that is on a line of code.
    pub opening: Option<&'a PostedComment>,
    pub bot: &'a str,
}

/// The content of a comment's first suggestion block, and the text before that.
pub fn suggestion(body: &str) -> Option<(String, String)> {
    let mut lines = body.lines();
    let (mut prose, mut fence) = (Vec::new(), "");
    for line in lines.by_ref() {
        match line.trim().strip_suffix("suggestion").map(str::trim_end) {
            Some(opening) if opening.len() >= 3 && opening.chars().all(|c| c == '`') => {
                fence = opening;
                break;
            }
            _ => prose.push(line),
        }
    }
    let code = Vec::from_iter(lines.take_while(|line| !line.trim().starts_with(fence)));
    (!fence.is_empty()).then(|| (code.join("\n"), prose.join(" ")))
}

/// What follows `/precfix learn`.
fn words_of(command: &str) -> String {
    Vec::from_iter(command.split_whitespace().skip(2)).join(" ")
}

/// The code and the reason of ``ban `CODE` reason``.
fn ban(words: &str) -> Option<(&str, &str)> {
    let (code, reason) = words.strip_prefix("ban `")?.trim_start_matches('`').split_once('`')?;
    Some((code, reason.trim_start_matches(['`', ' ', ':', ',', '.'])))
}

/// Returns the reply, and the fingerprints of the places that the reviewer's own comment covers,
/// separated by commas.
pub async fn run(
    installation: &Installation,
    inventory: &Inventory,
    request: &Request<'_>,
) -> anyhow::Result<(String, Option<String>)> {
    let Request { repository, pull, asker, .. } = *request;
    let (opening, own_words) =
        (request.opening.filter(|opening| !opening.remark.is_by(request.bot)), words_of(request.command));
    let (banned, suggested) = (ban(&own_words), opening.and_then(|opening| suggestion(&opening.remark.body)));
    if banned.is_none() && suggested.is_none() {
        return Ok((answer::NEEDS_A_REVIEWERS_SUGGESTION.to_owned(), None));
    }
    if !inventory.defaults.allows(&repository.full_name) {
        return Ok((answer::not_learned("the organization's settings leave this repository out"), None));
    }
    let client = installation.client()?;
    let base =
        client.thread(repository, pull.number).pull().await.context("reading the pull request")?.base.branch;
    let mirror = installation.mirror(repository).await?;
    block_in_place(|| {
        let tips = mirror.fetch_pull(pull.number, &base).context("fetching the pull request")?;
        let git = miner::Repository::open(&mirror.dir)?;
        let anchor = opening.and_then(|opening| {
            opening.anchors().find_map(|(commit, lines)| Some((opening, git.resolve(commit).ok()?, lines)))
        });
        let sources =
            [Snapshot::of_commit(&git, anchor.as_ref().map_or(tips.head, |(_, commit, _)| *commit))?];
        let draft = match (banned, suggested.zip(anchor.clone())) {
            (Some((code, reason)), _) => teach::from_ban(code, reason, &sources),
            (None, Some(((code, prose), (opening, commit, lines)))) => {
                teach::from_edit(&git, commit, &opening.path, lines, &code).map(|mut drafts| {
                    let mut draft = drafts.swap_remove(0);
                    let is_reason = |text: &&str| (1..=MAX_REASON_CHARS).contains(&text.chars().count());
                    if let Some(reason) = [&own_words, prose.trim()].into_iter().find(is_reason) {
                        reason.clone_into(&mut draft.message);
                    }
                    draft
                })
            }
            (None, None) => {
                let reason = "the code that it was made on is no longer in the pull request";
                return Ok((answer::not_learned(reason), None));
            }
        };
        let taught = draft.and_then(|mut draft| {
            // A ban is for the kind of code on which it was asked for.
            draft.rule.for_tests |=
                banned.is_some() && opening.is_some_and(|opening| teach::is_for_tests(&opening.path));
            draft.check_breadth(&sources)?;
            Ok((draft.template()?, draft))
        });
        let (template, draft) = match taught {
            Err(miner::Error::Refused(reason)) => return Ok((answer::not_learned(&reason), None)),
            Err(question @ miner::Error::Ambiguous { .. }) => {
                return Ok((answer::asks_which(&question), None));
            }
            other => other?,
        };
        save(installation, request, &template, draft)?;

        let ruling = installation.ruling(inventory, repository, &template)?;
        let silence = (!ruling.state.speaks()).then(|| ruling.reason(false));
        let page = installation.page_of(template.id(), repository.id);
        tracing::info!("{asker} taught the template {}", template.id());
        let reply = answer::learned(&template, silence.as_deref(), page.as_deref());
        let places = anchor.map(|(opening, commit, lines)| covered(&git, commit, opening, lines, template));
        Ok((reply, places.transpose()?))
    })
}

fn save(
    installation: &Installation,
    request: &Request<'_>,
    template: &Template,
    mut draft: Draft,
) -> anyhow::Result<()> {
    let home = request.repository.id;
    let act = Act::new(request.asker, "taught", Some(home)).on(template.id(), template.title());
    installation.folder.audit(&act.with(&format!("on pull request {}", request.pull.number)))?;
    installation.folder.teach(|teachings| {
        let earlier = teachings.get(template.id(), home, false).filter(|earlier| widen(&mut draft, earlier));
        teachings.add(Teaching {
            origin: Origin::Person { login: request.asker.to_owned(), at: Timestamp::now() },
            home,
            is_shared: false,
            draws_on: earlier.map(|earlier| earlier.draws_on.clone()).unwrap_or_default(),
            template: earlier.map_or_else(|| template.lineage(), |earlier| earlier.template.clone()),
            draft: draft.to_toml(),
        });
    })
}

/// Adds the types of a second example to the template of the first. Returns false if the two examples
/// make different changes.
fn widen(draft: &mut Draft, earlier: &Teaching) -> bool {
    let is_same =
        |old: &Draft| (&old.rule.defect, &old.rule.patch) == (&draft.rule.defect, &draft.rule.patch);
    let Some(old) = Draft::parse(&earlier.draft).ok().filter(is_same) else { return false };
    for (name, hole) in draft.rule.holes.iter_mut().filter(|(_, hole)| !hole.types.is_empty()) {
        match old.rule.holes.get(name).filter(|old| !old.types.is_empty()) {
            Some(old) => hole.types.extend(old.types.iter().cloned()),
            None => hole.types.clear(),
        }
    }
    true
}

/// Saying the reviewer's words again on the same lines would be a repeated comment.
fn covered(
    git: &miner::Repository,
    commit: CommitId,
    opening: &PostedComment,
    lines: std::ops::RangeInclusive<usize>,
    template: Template,
) -> anyhow::Result<String> {
    let mut found =
        Reviewer::new(TemplateSet::of_one(template)).review_files(git, "", commit, &[&opening.path])?;
    found.retain(|each| each.start_line as usize <= *lines.end() && *lines.start() <= each.end_line as usize);
    Ok(Vec::from_iter(found.iter().map(|each| each.fingerprint.as_str())).join(","))
}

#[cfg(test)]
mod tests {
    use super::suggestion;

    #[test]
    fn the_first_suggestion_block_is_taken_whatever_its_fence() {
        let of = |code: &str, prose: &str| Some((code.to_owned(), prose.to_owned()));

        assert_eq!(
            suggestion("Safer:\r\n```suggestion\r\n  a();\r\n  b();\r\n```\r\nOk?"),
            of("  a();\n  b();", "Safer:")
        );
        assert_eq!(suggestion("````suggestion\n```\n````"), of("```", ""));
        assert_eq!(suggestion("A suggestion\n```java\na();\n```"), None);
    }
}
