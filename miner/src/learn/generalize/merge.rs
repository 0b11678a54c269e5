//! The shape that covers two neighbours: what differs between them becomes a hole.

use std::sync::OnceLock;

use serde::Serialize;

use super::align::matched;
use crate::java::pattern::hole_of;
use crate::java::{Fragment, Kind, Node, print, simple_name, words};
use crate::learn::pair::{Filler, Slot};
use crate::model::{Shape, is_hole};

/// For each hole of the general shape: the member's own hole, or the code that it covers there.
#[derive(Clone, Serialize)]
pub(super) struct Mapping(Vec<Result<usize, Filler>>);

impl Mapping {
    pub fn apply(&self, own: &[Slot]) -> Vec<Slot> {
        let slot = |source: &Result<usize, Filler>| {
            source.clone().map_or_else(Slot::untyped, |position| own[position].clone())
        };
        self.0.iter().map(slot).collect()
    }
}

/// A shape that is parsed at most once, however many neighbours it has.
pub(super) struct Parsed<'s> {
    shape: &'s Shape,
    defect: OnceLock<Option<Fragment>>,
    patch: OnceLock<Option<Fragment>>,
}

impl<'s> Parsed<'s> {
    pub fn new(shape: &'s Shape) -> Self {
        Self { shape, defect: OnceLock::new(), patch: OnceLock::new() }
    }

    fn defect(&self) -> Option<&Fragment> {
        self.defect.get_or_init(|| Fragment::parse(&self.shape.defect)).as_ref()
    }

    fn patch(&self) -> Option<&Fragment> {
        self.patch.get_or_init(|| Fragment::parse(&self.shape.patch)).as_ref()
    }
}

pub(super) fn merge(a: &Parsed<'_>, b: &Parsed<'_>) -> Option<(Shape, [Mapping; 2])> {
    if [a.shape, b.shape].iter().any(|shape| shape.obligation.is_some() || shape.needs.is_some()) {
        return None;
    }
    let [left, right] = [a.defect()?, b.defect()?].map(|defect| {
        Vec::from_iter(defect.leaves().map(|leaf| if is_hole(leaf.text()) { "$" } else { leaf.text() }))
    });
    let [in_a, in_b] = matched(&left, &right);
    let (general, from_a) = widen(a, &in_a)?;
    let (other, from_b) = widen(b, &in_b)?;
    (general == other).then_some((general, [from_a, from_b]))
}

/// Replaces the smallest expression around each unmatched token with a hole, on both sides.
fn widen(parsed: &Parsed<'_>, matched: &[bool]) -> Option<(Shape, Mapping)> {
    let (shape, defect, patch) = (parsed.shape, parsed.defect()?, parsed.patch()?);
    let mut differing = Vec::new();
    for (leaf, _) in defect.leaves().zip(matched).filter(|(_, matched)| !**matched) {
        let whole = std::iter::once(leaf).chain(leaf.ancestors()).find(|node| node.is_expression())?;
        let is_class = whole.kind() == Kind::Name
            && whole.text().starts_with(char::is_uppercase)
            && !whole.is_constant();
        // A patch that drops a constant is right for that value alone, as with a charset's name.
        let decides = whole.is_constant() && !patch.nodes().any(|node| node.hash() == whole.hash());
        if is_class
            || decides
            || defect.roots().contains(&whole)
            || whole.parent_kind() == Kind::ExpressionStatement
        {
            return None;
        }
        differing.push(whole.hash());
    }

    let mut holes: Vec<(u64, Result<usize, Filler>)> = Vec::new();
    let mut cut = |node: Node<'_>| {
        let own = hole_of(node).filter(|_| node.is_leaf());
        if own.is_none() && !(node.is_expression() && differing.contains(&node.hash())) {
            return None;
        }
        let position = holes.iter().position(|(hash, _)| *hash == node.hash()).unwrap_or_else(|| {
            let number = own.and_then(|name| name.trim_start_matches('$').parse::<usize>().ok());
            holes.push((node.hash(), number.map(|number| number - 1).ok_or_else(|| Filler::of_value(node))));
            holes.len() - 1
        });
        Some(format!("{}{}", own.unwrap_or("$").trim_end_matches(char::is_numeric), position + 1))
    };
    let (defect, patch) = (print(&defect.roots(), &mut cut), print(&patch.roots(), &mut cut));
    let still_named = |names: &[String], code: &str| {
        Vec::from_iter(names.iter().filter(|name| words(code).any(|word| word == simple_name(name))).cloned())
    };
    let (uses, imports) = (still_named(&shape.uses, &defect), still_named(&shape.imports, &patch));
    Some((
        Shape { defect, patch, obligation: None, needs: None, uses, imports },
        Mapping(holes.into_iter().map(|(_, source)| source).collect()),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn merged(a: (&str, &str), b: (&str, &str)) -> Option<(String, String)> {
        let shape = |(defect, patch): (&str, &str)| Shape {
            defect: defect.into(),
            patch: patch.into(),
            ..Shape::default()
        };
        merge(&Parsed::new(&shape(a)), &Parsed::new(&shape(b)))
            .map(|(general, _)| (general.defect, general.patch))
    }

    #[test]
    fn what_differs_becomes_a_whole_expression() {
        let found =
            merged(("A.f($1, $2.id(), $3)", "A.f($1, $3)"), ("A.f($1, $2.key().trim(), $3)", "A.f($1, $3)"));
        assert_eq!(found, Some(("A.f($1, $2, $3)".into(), "A.f($1, $3)".into())));
    }

    #[test]
    fn a_constant_that_the_patch_drops_stays() {
        assert_eq!(merged(("A.f($1, \"utf8\")", "A.g($1)"), ("A.f($1, \"UTF-8\")", "A.g($1)")), None);
    }

    #[test]
    fn different_repairs_do_not_merge() {
        assert_eq!(merged(("A.f($1, $2.id())", "A.g($1)"), ("A.f($1, $2)", "A.h($1)")), None);
        assert_eq!(merged(("A.f($1)", "A.g($1)"), ("B.f($1)", "A.g($1)")), None);
    }
}
