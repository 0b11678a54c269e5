//! Decides which of a file's patches are offered. People apply them all at once, or one alone.
//!
//! Two patches that each compile can break a file together, as when each removes one of the two
//! calls that a `catch` is there for. The better one is offered, and the other becomes advice.

use std::collections::BTreeSet;
use std::ops::Range;

use super::Suggestion;
use super::page::Page;
use super::suggestion::Tier;
use crate::java::pattern::rewrite::{self, Place, Splice, imports};
use crate::java::{self, Kind, Node, Problem, Project, Tree, Unit, simple_name};

/// In bytes of the file, for all its trials. As a rule one trial is enough for the mined patches.
const MAX_TRIAL_BYTES: usize = 16 << 20;

const BREAKS_ALONE: &str = "its fix would not compile";
const BREAKS_TOGETHER: &str = "its fix would not compile together with the others in the file";
const UNTRIED: &str = "the file has too many fixes to try them all";

/// `suggestions` are those of one file, best first, and no two share a line.
pub(super) fn verify(page: &Page<'_>, project: &Project<'_>, suggestions: &mut [Suggestion]) {
    let mut patches = Vec::from_iter(suggestions.iter_mut().filter(|each| each.splice.is_some()));
    if patches.is_empty() {
        return;
    }
    let ranges = Vec::from_iter(patches.iter().filter_map(|each| Some(each.splice.as_ref()?.range.clone())));
    let tree = parse_around(page.text.to_owned(), &ranges);
    let unit = Unit::new(&tree, project);
    let mut trials =
        Trials { place: Place { unit: &unit, project, path: page.path }, bytes: 0, kept: Vec::new() };

    // A mined patch was tried alone when it was written.
    for patch in patches.iter_mut().filter(|each| each.tier == Tier::Detector) {
        // Half of the work is kept for trying them together, or none could be offered.
        match (trials.bytes <= MAX_TRIAL_BYTES / 2).then(|| trials.new_problems(&[&**patch])).flatten() {
            Some(problems) if problems.is_empty() => {}
            Some(problems) => {
                withhold(patch, BREAKS_ALONE, &problems);
                // Code that is wrong in itself is no example.
                patch.example.take_if(|_| problems.iter().any(|problem| problem.follow_up().is_none()));
            }
            None => withhold(patch, UNTRIED, &[]),
        }
    }
    patches.retain(|each| each.splice.is_some());
    trials.keep_those_that_fit(&mut patches);

    for patch in patches.into_iter().filter(|each| !each.imports.is_empty()) {
        let splice =
            patch.splice.as_ref().and_then(|splice| imports::qualified(&unit, splice, &patch.imports));
        patch.qualified =
            splice.map(|splice| page.rewritten(&(patch.start_line..=patch.end_line), vec![splice]));
    }
}

fn withhold(patch: &mut Suggestion, obstacle: &'static str, problems: &[Problem]) {
    patch.make_advice();
    patch.obstacle = Some(obstacle);
    if obstacle == BREAKS_TOGETHER {
        patch.message += " Together with the other fixes in this file, this one does not compile.";
    }
    if let Some(note) = problems.iter().find_map(Problem::follow_up) {
        patch.message += &format!(" {note}");
    }
}

struct Trials<'a, 't> {
    place: Place<'a, 't>,
    bytes: usize,
    /// The patches that are offered so far.
    kept: Vec<Suggestion>,
}

impl Trials<'_, '_> {
    /// Halving finds the few that do not fit among many that do.
    fn keep_those_that_fit(&mut self, patches: &mut [&mut Suggestion]) {
        if patches.is_empty() {
            return;
        }
        let kept = std::mem::take(&mut self.kept);
        let problems =
            self.new_problems(&Vec::from_iter(kept.iter().chain(patches.iter().map(|each| &**each))));
        self.kept = kept;
        match problems {
            None => patches.iter_mut().for_each(|patch| withhold(patch, UNTRIED, &[])),
            Some(problems) if problems.is_empty() => {
                self.kept.extend(patches.iter().map(|each| Suggestion::clone(each)))
            }
            Some(problems) if patches.len() == 1 => {
                let obstacle = if self.kept.is_empty() { BREAKS_ALONE } else { BREAKS_TOGETHER };
                withhold(patches[0], obstacle, &problems);
            }
            Some(_) => {
                let (better, worse) = patches.split_at_mut(patches.len() / 2);
                self.keep_those_that_fit(better);
                self.keep_those_that_fit(worse);
            }
        }
    }

    /// What these patches bring to the members that they touch. `None` once the file has had its share.
    fn new_problems(&mut self, patches: &[&Suggestion]) -> Option<Vec<Problem>> {
        let old = self.place.unit;
        if self.bytes > MAX_TRIAL_BYTES {
            return None;
        }
        self.bytes += old.tree.text().len();
        let imports = BTreeSet::from_iter(patches.iter().flat_map(|each| &each.imports));
        let mut names = BTreeSet::new();
        if let Some(second) = imports.iter().find(|import| !names.insert(simple_name(import))) {
            return Some(vec![Problem::DuplicateName((*second).clone())]);
        }

        let own = patches.iter().filter_map(|each| each.splice.as_ref());
        let replaced = Vec::from_iter(own.clone().map(|splice| splice.range.clone()));
        let mut splices = imports::insertions(old.tree, &Vec::from_iter(imports.into_iter().cloned()));
        splices.extend(own.cloned());
        let written = written_ranges(&mut splices);
        let tree = parse_around(rewrite::apply(old.tree.text(), splices), &written);
        if tree.left_out.len() > old.tree.left_out.len() {
            return Some(vec![Problem::Syntax]);
        }

        let level = self.place.project.java_level(self.place.path);
        let new = Unit::new(&tree, self.place.project);
        let mut found = problems_around(&new, &written, level);
        for known in problems_around(old, &replaced, level) {
            match known.1 {
                // A name that compiled once compiles twice, whatever it means.
                Problem::UnknownName(_) | Problem::Deprecated(_) | Problem::Unproven(_) => {
                    found.retain(|each| *each != known)
                }
                _ => {
                    if let Some(position) = found.iter().position(|each| *each == known) {
                        found.remove(position);
                    }
                }
            }
        }
        Some(found.into_iter().map(|(_, problem)| problem).collect())
    }
}

/// Where the text of each splice lies once all are applied. It puts them in order.
fn written_ranges(splices: &mut [Splice]) -> Vec<Range<usize>> {
    splices.sort_by_key(|splice| splice.range.start);
    let (mut added, mut removed) = (0, 0);
    let written = splices.iter().map(|splice| {
        let start = splice.range.start + added - removed;
        (added, removed) = (added + splice.text.len(), removed + splice.range.len());
        start..start + splice.text.len()
    });
    written.collect()
}

fn touches(member: Range<usize>, ranges: &[Range<usize>]) -> bool {
    ranges.iter().any(|range| range.start <= member.end && member.start <= range.end)
}

fn parse_around(text: String, ranges: &[Range<usize>]) -> Tree {
    java::parse_file(text, |member| touches(member.range(), ranges))
}

/// Each with the name of its member.
fn problems_around(unit: &Unit<'_>, ranges: &[Range<usize>], level: u8) -> Vec<(String, Problem)> {
    let is_touched = |node: &Node<'_>| {
        matches!(node.parent_kind(), Kind::ClassBody | Kind::EnumMembers)
            && touches(node.range(), ranges)
            && node.member().is_some_and(|member| member.index() == node.index())
    };
    let mut all = Vec::new();
    for member in unit.tree.root().descendants().filter(is_touched) {
        let problems = java::problems(unit, member, level).into_iter();
        let real = problems.filter(
            |problem| !matches!(problem, Problem::UnknownName(name) if is_package(unit, member, name)),
        );
        all.extend(real.map(|problem| (member.name().to_owned(), problem)));
    }
    all
}

/// Whether a member writes this name at the start of a qualified class, as in `java.util.Objects`.
fn is_package<'t>(unit: &Unit<'t>, member: Node<'t>, name: &str) -> bool {
    member.leaves().filter(|word| word.text() == name).any(|word| {
        let mut selections = word.ancestors().take_while(|outer| outer.kind() == Kind::FieldAccess);
        selections.any(|outer| unit.class_of_qualifier(outer).is_some())
    })
}
