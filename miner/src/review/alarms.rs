//! What security templates say about a change.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::change::Comparison;
use super::page::Page;
use super::{Reviewer, Suggestion};
use crate::advisory::security::{Alarm, Gain, Revision, gain};
use crate::detect::{Finding, Remedy};
use crate::java::{is_test_path, source_text};
use crate::model::{CommitId, Security, Template};
use crate::repo::Repository;

/// A path, with the file's text before and after a change.
pub(super) type Texts<'a> = (&'a str, &'a str, &'a str);

fn suggestion(
    template: &Template,
    security: &Security,
    revision: &Revision<'_>,
    alarm: &Alarm<'_>,
) -> Suggestion {
    let title = match alarm.is_undone {
        true => format!("This undoes the fix for {}", security.names()),
        false => format!("This is the code that was fixed for {}", security.names()),
    };
    let site = xxh3_64(format!("{} {}", security.advisories()[0], revision.path).as_bytes());
    let page = Page::new(revision.path, revision.text(), None);
    // What the fix calls may not exist in a copy, so it is shown and not offered.
    let remedy = Remedy::Advice { example: alarm.edit.sides()[1].clone(), imports: Vec::new(), note: None };
    let line = page.lines.bytes(&(alarm.line..=alarm.line));
    page.suggestion(
        template,
        0,
        site,
        Finding { title: Some(title), remedy: Some(remedy), ..Finding::plain(line, site) },
    )
}

impl Comparison<'_> {
    /// The [`Gain`] of the shipped files: a fix that lives on only in a test is undone all the same.
    /// Few changes raise the question, so the files are read again for each new one.
    pub fn tally(&self) -> impl Fn(&[&str]) -> isize {
        let known = RefCell::new(FxHashMap::default());
        move |tokens| {
            let shipped = self.changes.iter().filter(|change| !is_test_path(&change.path));
            let texts = shipped.filter_map(|change| self.texts(change).ok());
            let count = || texts.map(|[old, new]| gain(&old, &new, tokens)).sum();
            *known.borrow_mut().entry(tokens.join(" ")).or_insert_with(count)
        }
    }
}

impl Reviewer {
    /// At most one for each template, and for each line. Without a `tally`, the file is the whole change.
    pub(super) fn alarms(
        &self,
        key: &str,
        (path, old, new): Texts<'_>,
        tally: Option<Gain<'_>>,
    ) -> Vec<Suggestion> {
        let own = |tokens: &[&str]| gain(old, new, tokens);
        let (mut revision, mut found) = (None, Vec::<Suggestion>::new());
        for template in self.watching.iter().map(|&position| &self.set.templates[position]) {
            let is_watched = |security: &&Security| {
                !is_test_path(path)
                    && (template.evidence.taught || self.shows_fix(key, template))
                    && security.may_concern(path, new)
            };
            let Some(security) = template.security().filter(is_watched) else { continue };
            let revision = revision.get_or_insert_with(|| Revision::new(path, old, new));
            let is_free = |alarm: &Alarm<'_>| found.iter().all(|other| other.start_line != alarm.line);
            let alarm = security.alarm(revision, tally.unwrap_or(&own)).filter(is_free);
            let Some(mut own) = alarm.map(|alarm| suggestion(template, security, revision, &alarm)) else {
                continue;
            };
            self.mark(template, &mut own);
            self.note(own.is_traced, &template.id, None);
            found.push(own);
        }
        found
    }
}

impl Template {
    /// For a security template: where a commit has the vulnerable code in a file of the name that was fixed.
    pub fn unpatched_at(&self, repository: &Repository, commit: CommitId) -> Vec<Suggestion> {
        let reader = repository.reader();
        let (Some(security), Ok(commit)) = (self.security(), reader.commit(commit)) else {
            return Vec::new();
        };
        let mut files = reader.project(&commit).java_files("");
        files.retain(|(path, _)| !is_test_path(path) && security.has_file(path));
        let place = |(path, id): (String, _)| {
            let text = source_text(reader.blob(id)).ok()?;
            let revision = Revision::new(&path, "", &text);
            let alarm = security.alarm(&revision, &|tokens| gain("", &text, tokens))?;
            Some(suggestion(self, security, &revision, &alarm))
        };
        files.into_iter().filter_map(place).collect()
    }
}
