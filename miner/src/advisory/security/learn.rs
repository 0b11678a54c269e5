//! From the traced fixes of a repository's advisories to templates.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

use super::file_name;
use super::hunk::{Code, Hunk, telling};
use crate::advisory::trace::{self, Traced};
use crate::java::{Outline, Region, is_test_path, regions, source_text, words};
use crate::learn::secret;
use crate::model::{
    Advisory, Body, Edit, Error, Evidence, FileFix, Fix, Labels, PatchType, Scope, Security, SecurityRecord,
    State, Template,
};
use crate::repo::{Reader, Source, is_own_java};

/// In a larger commit the fix cannot be told from the rest.
const MAX_FILES: usize = 15;
const MAX_EDIT_LINES: usize = 80;

/// On each side of an edit, in whole lines.
const CONTEXT_TOKENS: usize = 16;
/// Code with fewer different names could be written again by chance.
const SINGULAR_NAMES: usize = 8;

const MAX_SUMMARY_CHARS: usize = 300;
const CONFIDENCE: f64 = 0.95;

/// Advisories that were fixed by the same commits share a template.
pub(crate) fn templates(source: &Source, until: Option<jiff::Timestamp>) -> Result<Vec<Template>, Error> {
    if source.is_upstream {
        return Ok(Vec::new());
    }
    let is_known = |advisory: &&Advisory| {
        until.zip(advisory.published).is_none_or(|(until, published)| published < until)
    };
    let advisories = Vec::from_iter(source.advisories.iter().filter(is_known).cloned());
    let mut traced = trace::trace(source, &advisories, &trace::Options::default())?;
    traced.retain(|fix| until.is_none_or(|until| fix.date < crate::model::date_of(until.as_second())));

    let mut groups: BTreeMap<BTreeSet<&str>, (Vec<&Advisory>, &[Traced])> = BTreeMap::new();
    for fixes in traced.chunk_by(|a, b| a.advisory == b.advisory) {
        let group = groups
            .entry(fixes.iter().map(|fix| fix.commit.as_str()).collect())
            .or_insert((Vec::new(), fixes));
        group.0.extend(advisories.iter().find(|advisory| advisory.id == fixes[0].advisory));
    }
    Ok(groups.into_values().filter_map(|(advisories, fixes)| template(source, advisories, fixes)).collect())
}

fn template(source: &Source, mut advisories: Vec<&Advisory>, traced: &[Traced]) -> Option<Template> {
    advisories.sort_by_key(|advisory| &advisory.id);
    let (reader, mut files, mut fixes, mut people) =
        (source.repository.reader(), Vec::new(), Vec::new(), BTreeSet::new());
    for Traced { commit, date, subject, .. } in traced {
        let Some((author, mut found)) = fixed_files(&reader, commit) else { continue };
        // The best and oldest commit comes first. One that takes its edits back is no fix, whatever it says.
        for file in &mut found {
            let taken = files.iter().filter(|known: &&FileFix| known.name == file.name);
            file.edits.retain(|edit| {
                !taken.clone().flat_map(|known| &known.edits).any(|known| are_inverse(known, edit))
            });
        }
        found.retain(|file| !file.edits.is_empty());
        if found.is_empty() {
            continue;
        }
        files.extend(Vec::from_iter(found.into_iter().filter(|file| !files.contains(file))));
        people.insert(author);
        fixes.push(Fix {
            repository: source.key.clone(),
            commit: commit.clone(),
            date: *date,
            subject: secret::redact(subject).into_owned(),
        });
    }
    fixes.sort_by_key(|fix| std::cmp::Reverse(fix.date));
    let security = Security::try_from(SecurityRecord {
        advisories: advisories.iter().map(|advisory| advisory.id.clone()).collect(),
        files,
    })
    .ok()?;
    let class = security.record.files[0].name.trim_end_matches(".java");
    let (state, reason) = match traced[0].is_guess {
        true => (State::Shadow, "its commit only resembles the advisory; promote it if that is the fix"),
        false => (State::Active, "its commit was traced from the advisory"),
    };
    let hash = |text: &str| xxh3_64(text.as_bytes());
    let evidence = Evidence {
        people: people.len(),
        places: security.record.files.iter().map(|file| file.edits.len()).sum(),
        pairs: Vec::from_iter(
            security
                .advisories()
                .iter()
                .map(|id| format!("{:08x}", hash(&format!("{id} {}", source.key)) as u32)),
        )
        .join(" "),
        fixes,
        ..Evidence::default()
    };
    Some(Template {
        id: format!("{:010x}", hash(&format!("{} {}", security.advisories()[0], source.key)) >> 24),
        title: format!("The fix for {} in `{class}`", security.names()),
        message: summary(&advisories[0].text),
        state,
        reason: reason.to_owned(),
        patch_type: PatchType::Bug,
        labels: Labels::default(),
        confidence: CONFIDENCE,
        body: Body::Security(Arc::new(security)),
        scope: Scope::default(),
        evidence,
    })
}

fn are_inverse(a: &Edit, b: &Edit) -> bool {
    telling(&a.added) == telling(&b.removed) && telling(&a.removed) == telling(&b.added)
}

/// Its first sentence.
fn summary(text: &str) -> String {
    let line = text.lines().find(|line| !line.trim().is_empty()).unwrap_or_default().trim().replace('`', "");
    let is_abbreviated =
        |start: &str| ["e.g", "i.e", "a.k.a", " vs", " cf"].iter().any(|end| start.ends_with(end));
    let mut sentences = line.match_indices(". ").map(|(end, _)| &line[..end]);
    let sentence = sentences.find(|start| !is_abbreviated(start)).unwrap_or(&line).trim_end_matches('.');
    match sentence.char_indices().nth(MAX_SUMMARY_CHARS) {
        Some((end, _)) => format!("{}…", &sentence[..end]),
        None if sentence.is_empty() => "A vulnerability was fixed here.".to_owned(),
        None => format!("{sentence}."),
    }
}

/// With the commit's author.
fn fixed_files(reader: &Reader<'_>, commit: &str) -> Option<(String, Vec<FileFix>)> {
    let commit = reader.commit(commit.parse().ok()?).ok()?;
    let mut changes = reader.changes(Some(&reader.commit(*commit.parents.first()?).ok()?), &commit).ok()?;
    changes.retain(|change| is_own_java(&change.path) && !is_test_path(&change.path));
    let files = changes.iter().filter(|_| changes.len() <= MAX_FILES).filter_map(|change| {
        let text = |id: Option<_>| source_text(reader.blob(id?)).ok();
        let edits = edits(&Code::new(&text(change.before)?), &Code::new(&text(change.after)?));
        (!edits.is_empty()).then(|| FileFix { name: file_name(&change.path).to_owned(), edits })
    });
    let files = files.collect();
    Some((commit.author, files))
}

fn edits(old: &Code<'_>, new: &Code<'_>) -> Vec<Edit> {
    let outline = Outline::new(new.text);
    let members = Vec::from_iter(outline.members().map(|item| new.lines_of(&outline.range(item))));
    let edit = |Hunk { old: was, new: now }: Hunk| {
        // A new member does nothing until it is used, and may move to another class at any time.
        let is_in_new_member = |line: usize| {
            members.iter().any(|member| {
                member.contains(&line) && now.start <= member.start && member.end <= now.end + 1
            })
        };
        let only_adds = old.telling(was.clone()).next().is_none();
        let adds_members = only_adds && new.telling(now.clone()).all(|(line, _)| is_in_new_member(line));
        if adds_members
            || was.len().max(now.len()) > MAX_EDIT_LINES
            || working(old, was.clone()) == working(new, now.clone())
        {
            return None;
        }
        let top = (0..was.start).rfind(|&line| old.on(line..was.start).len() >= CONTEXT_TOKENS).unwrap_or(0);
        let bottom = (was.end..old.line_count())
            .find(|&line| old.on(was.end..line).len() >= CONTEXT_TOKENS)
            .unwrap_or(old.line_count());
        let vulnerable = old.on(top..bottom);
        let names = BTreeSet::from_iter(vulnerable.iter().filter(|token| token.len() > 2));
        Some(Edit {
            above: old.excerpt(top..was.start),
            removed: old.excerpt(was.clone()),
            added: new.excerpt(now),
            below: old.excerpt(was.end..bottom),
            is_singular: names.len() >= SINGULAR_NAMES && new.find(vulnerable).is_empty(),
        })
    };
    let is_harmless =
        |edit: &Edit| !secret::is_among([&edit.vulnerable(), &edit.fixed()], std::iter::empty());
    old.hunks(new).into_iter().filter_map(edit).filter(is_harmless).collect()
}

/// What the lines do, which leaves out logging.
fn working(code: &Code<'_>, lines: Range<usize>) -> Vec<String> {
    let excerpt = code.excerpt(lines);
    let text = Vec::from_iter(telling(&excerpt).concat()).join(" ");
    let kept =
        regions(words(&text)).into_iter().filter(|(word, region)| *region != Region::Logging && *word != ";");
    kept.map(|(word, _)| word.to_owned()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_abbreviation_ends_no_sentence() {
        assert_eq!(summary("A leak in e.g. `Loader`. More follows."), "A leak in e.g. Loader.");
    }
}
