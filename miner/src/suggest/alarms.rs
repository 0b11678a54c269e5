//! What security templates say about a change.

use xxhash_rust::xxh3::xxh3_64;

use super::{Reviewer, Suggestion};
use crate::java::is_test_path;
use crate::project::source_text;
use crate::security::{Alarm, Revision, Security};
use crate::{CommitId, Repository, Template};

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
    Suggestion {
        template: template.id.clone(),
        path: revision.path.to_owned(),
        start_line: alarm.line,
        end_line: alarm.line,
        original: revision.text().lines().nth(alarm.line as usize - 1).unwrap_or_default().to_owned(),
        // What the fix calls may not exist in a copy, so it is shown and not offered.
        replacement: None,
        example: Some(alarm.edit.sides()[1].clone()),
        imports: Vec::new(),
        import_edit: None,
        title,
        message: template.message.clone(),
        patch_type: template.patch_type,
        consequence: None,
        advisories: security.advisories().to_vec(),
        confidence: template.confidence,
        fingerprint: format!("{site:016x}"),
        rank: usize::MAX,
        site,
        splice: None,
    }
}

impl Reviewer {
    fn watching(&self) -> impl Iterator<Item = (&Template, &Security)> + Clone {
        let templates = self.watching.iter().map(|&position| &self.set.templates[position]);
        templates.filter_map(|template| Some((template, template.security.as_deref()?)))
    }

    /// At most one for each template and file, and for each line.
    pub(super) fn alarms(&self, files: &[Texts<'_>], only: &dyn Fn(&str) -> bool) -> Vec<Suggestion> {
        let is_watched = |path: &str, text: &str, security: &Security| {
            only(path) && !is_test_path(path) && security.may_concern(path, text)
        };
        if !files
            .iter()
            .any(|(path, _, new)| self.watching().any(|(_, security)| is_watched(path, new, security)))
        {
            return Vec::new();
        }
        // A fix that lives on only in a test is undone all the same.
        let shipped = files.iter().filter(|(path, ..)| !is_test_path(path));
        let all = Vec::from_iter(shipped.map(|(path, old, new)| Revision::new(path, old, new)));
        let mut found: Vec<Suggestion> = Vec::new();
        for revision in &all {
            for (template, security) in
                self.watching().filter(|(_, security)| is_watched(revision.path, revision.text(), security))
            {
                let is_free = |alarm: &Alarm<'_>| {
                    found.iter().all(|other| (&*other.path, other.start_line) != (revision.path, alarm.line))
                };
                let alarm = security.alarm(revision, &all).filter(is_free);
                found.extend(alarm.map(|alarm| suggestion(template, security, revision, &alarm)));
            }
        }
        found
    }
}

impl Template {
    /// For a security template: where a commit has the vulnerable code in a file of the name that was fixed.
    pub fn unpatched_at(&self, repository: &Repository, commit: CommitId) -> Vec<Suggestion> {
        let reader = repository.reader();
        let (Some(security), Ok(commit)) = (self.security.as_deref(), reader.commit(commit)) else {
            return Vec::new();
        };
        let mut files = reader.project(&commit).java_files("");
        files.retain(|(path, _)| !is_test_path(path) && security.has_file(path));
        let place = |(path, id): (String, _)| {
            let text = source_text(reader.blob(id)).ok()?;
            let all = [Revision::new(&path, "", &text)];
            Some(suggestion(self, security, &all[0], &security.alarm(&all[0], &all)?))
        };
        files.into_iter().filter_map(place).collect()
    }
}
