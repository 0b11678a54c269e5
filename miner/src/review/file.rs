//! The findings in one file, and the suggestions that come of them.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::choice::Location;
use super::lines::Touched;
use super::near::HANDLED;
use super::page::Page;
use super::readers::Readers;
use super::trace::COPIED_IN;
use super::{Reviewer, Suggestion};
use crate::detect::{Judgement, judge};
use crate::java::pattern::matcher::Match;
use crate::java::pattern::rewrite::Place;
use crate::java::pattern::{atoms, hole_of};
use crate::java::{Node, Project, Tree, Unit};
use crate::learn::pair::site_key;
use crate::model::is_list_hole;

/// Each costs a trial of its patch.
const MAX_HITS: usize = 500;
/// In bytes parsed for those trials. Scanning the rest of the file costs a fiftieth as much.
const MAX_TRIAL_BYTES: usize = 1 << 21;

pub(super) struct Hit<'t> {
    /// The position in the reviewer's index, which is the template's rank.
    pub template: usize,
    pub found: Match<'t>,
    failing_use: Option<Node<'t>>,
    is_traced: bool,
}

pub(super) struct Hits<'a, 't> {
    pub reviewer: &'a Reviewer,
    page: Page<'a>,
    pub project: &'t Project<'t>,
    pub unit: Unit<'t>,
    is_cut_short: bool,
    /// Best first.
    pub all: Vec<Hit<'t>>,
}

impl<'a, 't: 'a> Hits<'a, 't> {
    pub fn new(
        reviewer: &'a Reviewer,
        key: &str,
        path: &'a str,
        tree: &'t Tree,
        project: &'t Project<'t>,
        added: Option<&'a Touched>,
    ) -> Self {
        let (unit, page) = (Unit::new(tree, project), Page::new(path, tree.text(), added));
        let location = Location::new(key, path, project);
        let (mut all, mut is_cut_short, mut trial_bytes) = (Vec::new(), false, 0);
        let (readers, mut shown) = (Readers::new(reviewer, key, project, tree.text()), FxHashMap::default());
        for (position, _, found) in reviewer
            .index
            .matches(&unit, |position, side| reviewer.looks_for(position, side, location.is_test))
        {
            if all.len() == MAX_HITS || trial_bytes > MAX_TRIAL_BYTES {
                reviewer.note_file(path, "the file is past the cap on the findings of rules");
                is_cut_short = true;
                break;
            }
            let (template, pattern) = (reviewer.template(position), reviewer.index.pattern(position));
            // Editing the statements inside a `catch` or a lock does not write the defect.
            let atoms = atoms(&pattern.defect).into_iter().zip(&found.spans);
            let mut own = atoms.filter(|(atom, _)| !hole_of(*atom).is_some_and(is_list_hole));
            let is_touched =
                added.is_none_or(|added| own.any(|(_, span)| added.first_in(page.lines.of(span)).is_some()));
            if !is_touched || !reviewer.applies(template, &location) {
                continue;
            }
            let traces = |range| reviewer.traces(path, &page.lines.of(&range));
            let failing_use = match judge(&unit, pattern, &found) {
                Judgement::Defect(failing_use) => failing_use,
                Judgement::Fixed => {
                    let needs = pattern.met_needs();
                    reviewer.note(traces(found.range()), &template.id, needs.as_deref().or(Some(HANDLED)));
                    continue;
                }
                Judgement::Irrelevant(reason) => {
                    reviewer.note(traces(found.range()), &template.id, Some(reason));
                    continue;
                }
            };
            let is_traced = traces(found.range()) || failing_use.is_some_and(|used| traces(used.range()));
            reviewer.note(is_traced, &template.id, None);
            // A survey must not spend the cap on other lines.
            if (is_traced || !reviewer.is_surveying())
                && *shown.entry(position).or_insert_with(|| readers.may_see(template))
            {
                trial_bytes +=
                    found.nodes[0].member().map_or(0, |member| member.text().len()) + tree.text().len() / 50;
                all.push(Hit { template: position, found, failing_use, is_traced });
            }
        }
        all.sort_by_key(|hit| hit.template);
        Self { reviewer, page, project, unit, is_cut_short, all }
    }

    /// What was not reviewed, and why.
    pub fn warnings(&self) -> Vec<String> {
        let path = self.page.path;
        let members = self.page.unparsed(self.unit.tree);
        members
            .chain(self.is_cut_short.then(|| {
                format!("{path} has over {} findings, and the rest were not reviewed", self.all.len())
            }))
            .collect()
    }

    /// Where several templates match one line, the best one whose patch fits speaks.
    ///
    /// With `said`, the suggestions for other files, a template speaks only once. Its further
    /// findings keep their lines from worse templates, but are spared the cost of trying a patch.
    pub fn suggestions(
        &self,
        mut is_new: impl FnMut(&Hit<'t>) -> bool,
        said: Option<&[Suggestion]>,
    ) -> Vec<Suggestion> {
        let (mut taken, mut reserved) = (Vec::<Suggestion>::new(), BTreeSet::<u32>::new());
        if !self.all.is_empty() && self.project.is_copied_in(self.text()) {
            self.reviewer.note_file(self.page.path, COPIED_IN);
            return taken;
        }
        for hit in self.all.iter().filter(|hit| is_new(hit)) {
            if self.lacks_grounds(hit) {
                self.note(hit, "what it was learned from does not show that this call can return null");
                continue;
            }
            let lines = self.page.lines.of(&hit.found.range());
            let is_earlier = |old: &Suggestion| {
                old.rank == hit.template && (old.path != self.page.path || !lines.contains(&old.end_line))
            };
            if said.is_some_and(|said| said.iter().chain(&taken).any(is_earlier))
                || reserved.range(lines.clone()).next().is_some()
            {
                reserved.extend(lines);
                continue;
            }
            let Some(mut suggestion) = self.suggestion(hit) else {
                self.note(hit, "its fix would not compile here, or would change what the code does");
                continue;
            };
            if let Some(neighbour) = taken.iter_mut().find(|old| old.keeps_out(&suggestion)) {
                self.reviewer.note_outranked(&suggestion, neighbour);
                self.absorb(neighbour, &suggestion);
                continue;
            }
            let twins = taken.iter().filter(|old| old.site == suggestion.site).count();
            suggestion.fingerprint = format!("{:016x}", suggestion.site.wrapping_add(twins as u64));
            taken.push(suggestion);
        }
        taken
    }

    /// Notes what silences a hit.
    pub fn note(&self, hit: &Hit<'_>, reason: &str) {
        self.reviewer.note(hit.is_traced, &self.reviewer.template(hit.template).id, Some(reason));
    }

    /// One template's patches on the same lines become one suggestion, which leaves none half done.
    fn absorb(&self, kept: &mut Suggestion, other: &Suggestion) {
        let lines = kept.start_line..=kept.end_line;
        if let (Some(first), Some(second)) = (&mut kept.splice, &other.splice)
            && kept.rank == other.rank
            && lines == (other.start_line..=other.end_line)
            && first.range.end <= second.range.start
        {
            first.text =
                [&first.text, &self.text()[first.range.end..second.range.start], &second.text].concat();
            first.range.end = second.range.end;
            kept.replacement = Some(self.page.rewritten(&lines, vec![first.clone()]));
        }
    }

    fn suggestion(&self, hit: &Hit<'t>) -> Option<Suggestion> {
        let template = self.reviewer.template(hit.template);
        let place = Place { unit: &self.unit, project: self.project, path: self.page.path };
        let pattern = self.reviewer.index.pattern(hit.template);
        let finding = pattern.effect().kind().finding(&place, pattern, &hit.found, hit.failing_use)?;
        let first = hit.found.nodes[0];
        let mut suggestion =
            self.page.suggestion(template, hit.template, site_key(self.page.path, first), finding);
        suggestion.is_traced = hit.is_traced;
        self.reviewer.mark(template, &mut suggestion);
        let used_on = hit.failing_use.map(|used| *self.page.lines.of(&used.range()).start());
        let lines = suggestion.start_line..=suggestion.end_line;
        if let Some(line) = used_on.filter(|line| suggestion.splice.is_none() && !lines.contains(line)) {
            suggestion.message += &format!(" Here the result is used on line {line}.");
        }
        Some(suggestion)
    }

    pub fn text(&self) -> &'t str {
        self.unit.tree.text()
    }
}
