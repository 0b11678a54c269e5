//! Moves what people did to earlier templates on to those that mining has just made.

use std::collections::{BTreeMap, BTreeSet};

use super::TemplateFile;
use super::comments::Comments;
use super::record::{Field, Record};
use crate::model::{Lineage, Scope, State, Template, TemplateSet};

const DELETED: &str = "it was deleted from the template file";

/// The new file while it is put together.
struct Heirs {
    set: TemplateSet,
    records: BTreeMap<String, Record>,
    /// Of the templates that have just been mined, by id.
    positions: BTreeMap<String, usize>,
    /// Those of them that the earlier file did not know. Any other has a past of its own.
    newcomers: BTreeSet<usize>,
    /// The newcomers that have taken an earlier template's place.
    taken: BTreeSet<usize>,
}

/// Also says how many templates had something to keep.
pub(super) fn carry(
    earlier: &TemplateSet,
    as_mined: &BTreeMap<String, Record>,
    mut comments: Comments,
    mut mined: TemplateSet,
) -> (TemplateFile, usize) {
    let present = BTreeSet::from_iter(earlier.templates.iter().map(Template::id));
    mined.retain(|template| as_mined.contains_key(&template.id) || !present.contains(template.id()));
    let (mut heirs, mut kept) = (Heirs::new(mined, as_mined), 0);
    for old in &earlier.templates {
        let Some(record) = as_mined.get(&old.id) else {
            heirs.keep(old, earlier);
            kept += 1;
            continue;
        };
        let edits = record.edits(old);
        if edits.is_empty() && !comments.has(&old.id) {
            continue;
        }
        kept += usize::from(!edits.is_empty());
        if old.state == State::Retired {
            heirs.retire(&old.lineage(), &old.reason);
        }
        match heirs.claim(&old.lineage()) {
            Some(heir) => {
                edits.iter().for_each(|field| heirs.edit(heir, *field, |new| field.copy(old, new)));
                heirs.keep_repositories(
                    Vec::from_iter(places(&heirs.set.templates[heir]).map(str::to_owned)),
                    earlier,
                );
                comments.move_to(&old.id, &heirs.set.templates[heir].id);
            }
            None if edits.is_empty() => comments.orphan(&old.id),
            None => {
                heirs.keep(old, earlier);
                heirs.records.insert(old.id.clone(), record.clone());
            }
        }
    }
    for (id, record) in as_mined.iter().filter(|(id, _)| !present.contains(id.as_str())) {
        kept += 1;
        // One that is not mined now may be again.
        if !heirs.retire(&record.lineage(id), DELETED) {
            heirs.records.insert(id.clone(), record.clone());
        }
    }
    heirs.set.templates.sort_by(Template::cmp_rank);
    (TemplateFile { set: heirs.set, as_mined: Some(heirs.records), comments }, kept)
}

/// The keys of the repositories that a template names.
fn places(template: &Template) -> impl Iterator<Item = &str> {
    let fixes = template.evidence.fixes.iter().chain(&template.evidence.voted_out);
    let within = template.scope.within.iter().map(|place| Scope::repository_of(place));
    fixes.map(|fix| fix.repository.as_str()).chain(within).chain(template.exceptions())
}

impl Heirs {
    fn new(set: TemplateSet, as_mined: &BTreeMap<String, Record>) -> Self {
        let all = || set.templates.iter().enumerate();
        Self {
            records: all().map(|(_, template)| (template.id.clone(), Record::of(template))).collect(),
            positions: all().map(|(position, template)| (template.id.clone(), position)).collect(),
            newcomers: all().filter(|(_, new)| !as_mined.contains_key(&new.id)).map(|(at, _)| at).collect(),
            taken: BTreeSet::new(),
            set,
        }
    }

    /// The template with its id, and then the newcomers that were reshaped from the same pairs.
    fn successors(&self, lineage: &Lineage) -> Vec<usize> {
        let reshaped = self.newcomers.iter().filter(|&&new| lineage.continues_in(&self.set.templates[new]));
        self.positions.get(lineage.id()).into_iter().chain(reshaped).copied().collect()
    }

    /// Where two templates have become one, it cannot take the edits of both.
    fn claim(&mut self, lineage: &Lineage) -> Option<usize> {
        self.successors(lineage).into_iter().find(|heir| self.taken.insert(*heir))
    }

    /// Every successor, or a template that was split would go on speaking. Says whether there is any.
    fn retire(&mut self, lineage: &Lineage, reason: &str) -> bool {
        let successors = self.successors(lineage);
        for &heir in &successors {
            self.edit(heir, Field::State, |new| {
                (new.state, new.reason) = (State::Retired, reason.to_owned())
            });
        }
        !successors.is_empty()
    }

    fn edit(&mut self, heir: usize, field: Field, change: impl FnOnce(&mut Template)) {
        let template = &mut self.set.templates[heir];
        change(template);
        self.records.entry(template.id.clone()).and_modify(|record| record.mark(field));
    }

    fn keep(&mut self, template: &Template, earlier: &TemplateSet) {
        self.set.templates.push(template.clone());
        self.keep_repositories(places(template).map(str::to_owned).collect(), earlier);
    }

    fn keep_repositories(&mut self, keys: Vec<String>, earlier: &TemplateSet) {
        for known in earlier.repositories.iter().filter(|known| keys.contains(&known.key)) {
            if self.set.repository_name(&known.key).is_none() {
                self.set.repositories.push(known.clone());
                self.set.repositories.sort_by(|a, b| (&a.name, &a.key).cmp(&(&b.name, &b.key)));
            }
        }
    }
}
