//! Makes findings fit to be shown: one for a line, with no repeat, nothing unwanted, and only the
//! patches that compile together.

use std::collections::BTreeMap;

use super::page::Page;
use super::suggestion::Tier;
use super::{Review, Reviewer, Suggestion, offers};
use crate::java::{Project, source_text};
use crate::model::PatchType;
use crate::repo::FileId;

impl Reviewer {
    /// `files` include those that have a finding.
    pub(super) fn finish<'f>(
        &self,
        key: &str,
        mut review: Review,
        project: &Project<'_>,
        files: impl Iterator<Item = (&'f str, FileId)>,
    ) -> Review {
        let mut by_file = BTreeMap::<_, Vec<_>>::new();
        for each in std::mem::take(&mut review.suggestions) {
            by_file.entry(each.path.clone()).or_default().push(each);
        }
        for (path, id) in files {
            let Some(own) = by_file.remove(path) else { continue };
            let Some(text) = review.readable(path, source_text(project.read(path, id))) else { continue };
            let (page, mut own) = (Page::new(path, &text, None), self.one_for_each_line(own));
            self.drop_repeats(key, &page, project, &mut own);
            let mut own = review.set_aside_unwanted(own);
            offers::verify(&page, project, &mut own);
            review.suggestions.append(&mut own);
        }
        // An alarm can be about a file that the change deletes.
        for own in by_file.into_values() {
            let mut own = review.set_aside_unwanted(self.one_for_each_line(own));
            review.suggestions.append(&mut own);
        }
        review.is_incomplete |= project.is_incomplete();
        review.ranked()
    }

    /// Of one file's suggestions, the one with the best claim to each line. They come best first.
    fn one_for_each_line(&self, all: Vec<Suggestion>) -> Vec<Suggestion> {
        // A mined fix for a bug knows more about its place than a detector does. A rule that makes the
        // detector's point comes first too: it may have been posted there, or have been voted down.
        let claim = |each: &Suggestion| match each.tier {
            _ if each.is_added => 4,
            Tier::Advisory => 0,
            Tier::Rule if each.patch_type == PatchType::Bug => 1,
            Tier::Rule if all.iter().any(|other| each.makes_point_of(other)) => 1,
            Tier::Detector => 2,
            Tier::Rule => 3,
        };
        let claims = Vec::from_iter(all.iter().map(claim));
        let mut claims = Vec::from_iter(claims.into_iter().zip(all));
        claims.sort_by_key(|(claim, each)| (*claim, each.rank));
        let mut kept = Vec::<Suggestion>::new();
        for (_, each) in claims {
            let Some(old) = kept.iter_mut().find(|old| old.keeps_out(&each)) else {
                kept.push(each);
                continue;
            };
            self.note_outranked(&each, old);
            if old.makes_point_of(&each) {
                old.same_points.push(each.fingerprint);
            }
        }
        kept.sort_by(Suggestion::cmp_rank);
        kept
    }
}

impl Review {
    /// Returns the rest.
    fn set_aside_unwanted(&mut self, all: Vec<Suggestion>) -> Vec<Suggestion> {
        let (mut unwanted, wanted): (Vec<_>, _) = all.into_iter().partition(|each| each.is_unwanted);
        unwanted.iter_mut().for_each(Suggestion::make_advice);
        self.unwanted.append(&mut unwanted);
        wanted
    }
}
