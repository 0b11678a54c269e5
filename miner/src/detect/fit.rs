//! Tries a patch out on a copy of the file, without the methods that have no bearing on it.

use super::{Judgement, judge};
use crate::java::pattern::Pattern;
use crate::java::pattern::matcher::{Side, match_at};
use crate::java::pattern::rewrite::{Place, Splice, apply, import_insertions};
use crate::java::{self, Kind, Node, Problem, Role, Unit};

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
