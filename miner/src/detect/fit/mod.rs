//! Whether a patch is safe at its place. It is tried out on a copy of the file, without the methods
//! that have no bearing on it.

mod calls;
pub(super) mod evaluation;
mod surroundings;
pub(super) mod wrap;

use std::ops::Range;

use super::repair::Repair;
use super::{Judgement, judge};
use crate::java::pattern::Pattern;
use crate::java::pattern::matcher::{Side, match_at};
use crate::java::pattern::rewrite::{Place, Splice, apply, import_insertions};
use crate::java::{self, Kind, Node, Problem, Role, Unit};

/// One node, before and after the patch.
type Pair<'a, 'b> = (Node<'a>, Node<'b>);

/// A file before and after a patch.
struct Trial<'u, 'a, 'b> {
    old: &'u Unit<'a>,
    new: &'u Unit<'b>,
    pattern: &'u Pattern,
}

impl<'a, 'b> Trial<'_, 'a, 'b> {
    /// What may go wrong in a member that still compiles, given the bytes that the patch replaces and
    /// those that it takes up. `None` if the code around it no longer parses as it did.
    fn changes(&self, members: Pair<'a, 'b>, bytes: [&Range<usize>; 2]) -> Option<Vec<Problem>> {
        let ((replaced, around), (written, still_around)) =
            (split(members.0, bytes[0]), split(members.1, bytes[1]));
        if !around.iter().map(|node| node.kind()).eq(still_around.iter().map(|node| node.kind())) {
            return None;
        }
        let mut problems = Vec::new();
        if let Some(patch) = replaced.first().copied().zip(written.first().copied()) {
            problems.extend(self.lambda_problem(patch));
            problems.extend(self.use_problem(patch, true));
        }
        problems
            .extend(around.into_iter().zip(still_around).filter_map(|pair| self.use_problem(pair, false)));
        let is_new =
            |node: &&Node<'b>| node.is_leaf() && replaced.iter().all(|old| old.hash() != node.hash());
        problems.extend(
            written.iter().filter(is_new).filter_map(|name| java::class_name_problem(self.new, *name)),
        );
        // A rule that only asks for something to be closed has had the extent of its `try` worked out.
        for &node in written.iter().filter(|_| self.pattern.patch.is_some()) {
            problems.extend(self.call_problem(&replaced, node));
            problems.extend(wrap::problem(self.new, &replaced, node));
        }
        Some(problems)
    }
}

/// The nodes of a member that lie within some bytes, and the others.
fn split<'t>(member: Node<'t>, bytes: &Range<usize>) -> (Vec<Node<'t>>, Vec<Node<'t>>) {
    member.descendants().partition(|node| bytes.start <= node.range().start && node.range().end <= bytes.end)
}

/// Whether the repair of a rule that has no patch brings no problem.
pub(super) fn accepts(place: &Place<'_, '_>, pattern: &Pattern, repair: &Repair) -> bool {
    new_problems(place, pattern, &repair.splice, &repair.imports).is_some_and(|problems| problems.is_empty())
}

/// The problems that the patch would bring. `None` if it would fire on its own result, or if its
/// effect on the rest of the method cannot be told.
pub(super) fn new_problems(
    place: &Place<'_, '_>,
    pattern: &Pattern,
    splice: &Splice,
    imports: &[String],
) -> Option<Vec<Problem>> {
    let old = place.unit;
    let mut splices = import_insertions(old.tree, imports);
    let mut needless = old.layout().needless(old.tree.text(), splice.range.start, &splice.text);
    // Splices must not overlap, wherever an odd layout puts an import.
    needless.retain(|range| splices.iter().all(|import| !range.contains(&import.range.start)));
    splices.extend(needless.into_iter().map(|range| Splice { range, text: String::new() }));
    let earlier = splices.iter().filter(|other| other.range.end <= splice.range.start);
    let start = earlier.fold(splice.range.start, |start, other| start + other.text.len() - other.range.len());
    splices.push(splice.clone());
    let written = start..start + splice.text.len();
    let tree = java::parse_member(apply(old.tree.text(), splices), written.start);
    let new = Unit::new(&tree, place.project);

    let (before, after) = (old.tree.member_at(splice.range.start)?, tree.member_at(written.start)?);
    let mut patched = after.descendants().filter(|node| written.contains(&node.range().start));
    let fires = |node| {
        match_at(&new, pattern, Side::Defect, node)
            .is_some_and(|found| matches!(judge(&new, pattern, &found), Judgement::Defect(_)))
    };
    if after.is_broken() || patched.any(|node| fires(node) || escapes_with_new_type(old, before, &new, node))
    {
        return None;
    }

    let level = place.project.java_level(place.path);
    let mut problems = java::problems(&new, after, level);
    for known in java::problems(old, before, level) {
        if let Some(position) = problems.iter().position(|problem| *problem == known) {
            problems.remove(position);
        }
    }
    problems.extend(Trial { old, new: &new, pattern }.changes((before, after), [&splice.range, &written])?);
    Some(problems)
}

/// A variable whose type changed is passed on to code that may need the old one.
fn escapes_with_new_type<'a, 'b>(old: &Unit<'a>, member: Node<'a>, new: &Unit<'b>, name: Node<'b>) -> bool {
    let Some(variable) = new
        .variable(name)
        .filter(|variable| variable.name == name && variable.declaration.kind() == Kind::Local)
    else {
        return false;
    };
    let written = variable.declaration.child(Role::Type).map(Node::hash);
    let mut namesakes =
        member.leaves().filter(|other| other.hash() == name.hash()).filter_map(|other| old.variable(other));
    let is_retyped = namesakes.any(|was| was.declaration.child(Role::Type).map(Node::hash) != written);
    is_retyped
        && new
            .uses(variable)
            .iter()
            .any(|&place| place.role() != Role::Object && new.expected_type(place).is_none())
}
