//! Fills a patch's holes from a match.
//!
//! Between two tokens that the patch keeps, the place's own spacing and comments stay, so a
//! chain over several lines is edited and not reformatted.

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::Splice;
use super::layout::{ends_in_comment, indent_step, indentation, line_ending, set_apart, shift};
use crate::java::pattern::matcher::Match;
use crate::java::pattern::{Pattern, atoms, hole_of};
use crate::java::{Kind, Node, Role, Unit, has_comment, needs_parentheses, words};
use crate::model::{Form, is_list_hole};

/// Patterns are printed with four spaces a level.
const PATTERN_STEP: usize = 4;

pub(crate) struct Filled {
    pub splice: Splice,
    pub keeps_comments: bool,
}

fn level(atom: Node<'_>) -> isize {
    (indentation(atom.source(), atom.range().start).len() / PATTERN_STEP) as isize
}

/// `None` if a hole cannot be filled, or if the place has no room for the patch's statements.
pub(crate) fn fill<'t>(unit: &Unit<'t>, pattern: &Pattern, found: &Match<'t>) -> Option<Filled> {
    let patch = pattern.patch.as_ref()?;
    let (old, new) = (atoms(&pattern.defect), atoms(patch));
    let first = found.nodes[0];
    let needs_block = !(first.is_expression() || patch.is_single() && patch.first().kind() == first.kind());
    if needs_block && !matches!(first.parent_kind(), Kind::Block | Kind::SwitchGroup) {
        return None;
    }
    let (text, range) = (unit.tree.text(), found.range());
    let (step, kept) = (indent_step(first), partners(&old, &new));
    let gap_before = |atom: usize| {
        if atom == 0 || atom >= old.len() {
            ""
        } else {
            &text[found.spans[atom - 1].end..found.spans[atom].start]
        }
    };

    let (mut out, mut reused) = (String::new(), Vec::new());
    for (position, &atom) in new.iter().enumerate() {
        let source = kept[position]
            .or_else(|| old.iter().position(|other| hole_of(atom).is_some() && other.text() == atom.text()));
        let deeper = source.map_or(0, |source| level(atom) - level(old[source]));
        let mut content = match (hole_of(atom), source) {
            (None, _) => atom.text().to_owned(),
            (Some(_), Some(source)) => shift(&text[found.spans[source].clone()], step, deeper),
            (Some(hole), None) => unbound(unit, pattern, hole, first)?,
        };
        if let Some([bound]) = hole_of(atom).and_then(|hole| found.binding(hole)) {
            let stands_at = if atom == patch.first() { first } else { atom };
            if bound.is_expression() && needs_parentheses(*bound, stands_at) {
                content = format!("({content})");
            }
        }
        if position > 0 && !content.is_empty() {
            let printed = &atom.source()[new[position - 1].range().end..atom.range().start];
            // A list of statements takes in the comment after its last.
            let is_cut_off = hole_of(new[position - 1]).is_some_and(is_list_hole) && ends_in_comment(&out);
            let needs_line = printed.contains('\n') || is_cut_off;
            let own = own_gap((kept[position - 1], kept[position]), (new[position - 1].text(), atom.text()))
                .filter(|&(gap, is_same_place)| {
                    gap_before(gap).contains('\n') || is_same_place && !needs_line
                });
            reused.extend(own.map(|(gap, _)| gap));
            out.push_str(&match own {
                Some((gap, _)) => shift(gap_before(gap), step, deeper),
                None if needs_line => {
                    format!(
                        "{}{}{}",
                        line_ending(text, range.start),
                        indentation(text, range.start),
                        step.repeat(level(atom).unsigned_abs())
                    )
                }
                None => printed.to_owned(),
            });
        }
        out.push_str(&content);
    }
    if first.is_expression() && needs_parentheses(patch.first(), first) {
        out = format!("({out})");
    }
    if patch.first().would_take_else() && words(&text[range.end..]).next() == Some("else") {
        out = format!("{{ {out} }}");
    }
    let out = set_apart(&text[..range.start], out);

    let is_dropped = |atom: usize| {
        hole_of(old[atom]).is_some() && new.iter().all(|other| other.text() != old[atom].text())
    };
    let loses_comment = |atom: usize| {
        !reused.contains(&atom) && has_comment(gap_before(atom))
            || is_dropped(atom) && has_comment(&text[found.spans[atom].clone()])
    };
    Some(Filled { keeps_comments: !(0..old.len()).any(loses_comment), splice: Splice { range, text: out } })
}

/// For each atom of the patch, the defect's atom that it keeps or renames.
fn partners(old: &[Node<'_>], new: &[Node<'_>]) -> Vec<Option<usize>> {
    let hashes = |atoms: &[Node<'_>]| Vec::from_iter(atoms.iter().map(|atom| atom.hash()));
    let mut kept = vec![None; new.len()];
    for operation in capture_diff_slices(Algorithm::Myers, &hashes(old), &hashes(new)) {
        let (tag, from, to) = operation.as_tag_tuple();
        let is_renamed = || {
            from.len() == 1
                && to.len() == 1
                && [old[from.start], new[to.start]]
                    .iter()
                    .all(|atom| atom.kind() != Kind::Token && hole_of(*atom).is_none())
        };
        if tag == DiffTag::Equal || is_renamed() {
            to.zip(from).for_each(|(to, from)| kept[to] = Some(from));
        }
    }
    kept
}

/// The defect's atom whose preceding gap suits the gap between two of the patch's atoms, and
/// whether it lay between the very same two.
fn own_gap(kept: (Option<usize>, Option<usize>), (left, right): (&str, &str)) -> Option<(usize, bool)> {
    match kept {
        (Some(before), Some(after)) if before + 1 == after => Some((after, true)),
        (_, Some(after)) if right == "." => Some((after, false)),
        (Some(before), _) if matches!(left, "," | "(") && right != ")" => Some((before + 1, false)),
        _ => None,
    }
}

/// The name for a hole that only the patch has.
fn unbound<'t>(unit: &Unit<'t>, pattern: &Pattern, hole: &str, at: Node<'t>) -> Option<String> {
    let hole = pattern.rule.holes.get(hole)?;
    if hole.is == Some(Form::Caught) {
        let clause = at.ancestors().find(|outer| outer.kind() == Kind::Catch)?;
        return Some(clause.child_of_kind(Kind::CatchParameter)?.child(Role::Name)?.text().to_owned());
    }
    let wanted = hole.declares.as_deref()?;
    let is_free = |name: &String| {
        !unit.is_name_taken(name, at)
            && at.member().into_iter().flat_map(Node::leaves).all(|word| word.text() != name)
    };
    std::iter::once(wanted.to_owned()).chain((2..10).map(|number| format!("{wanted}{number}"))).find(is_free)
}
