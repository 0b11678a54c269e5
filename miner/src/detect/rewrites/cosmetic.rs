//! The patch says the same in other words, so its template never speaks.
//!
//! `list.size() == 0` becomes `list.isEmpty()`.

use super::edit::{Edit, count};
use super::support::{Support, Tally, Verdict};
use super::{Effect, RewriteKind};
use crate::java::pattern::{Pattern, hole_of};
use crate::java::{Fragment, Node, Role};
use crate::model::{Evidence, Labels, PatchType};

pub(super) fn recognize(edit: &Edit<'_>) -> Option<Effect> {
    is_cosmetic(edit).then_some(Effect::Cosmetic)
}

pub(super) struct Cosmetic;

impl RewriteKind for Cosmetic {
    fn explain(&self, _: &Pattern, _: &Evidence) -> String {
        "Earlier fixes made this same change to code like this.".to_owned()
    }

    fn cites_history(&self) -> bool {
        true
    }

    fn patch_type(&self) -> Option<PatchType> {
        Some(PatchType::Maintenance)
    }

    fn labels(&self) -> Option<Labels> {
        Some(Labels::default())
    }

    fn is_right_anywhere(&self) -> bool {
        false
    }

    fn agreement(&self, tally: &Tally) -> f64 {
        tally.fixed_share()
    }

    fn weigh(&self, _: &Support) -> Verdict {
        Verdict::Shadow("cosmetic".to_owned())
    }
}

/// The same calls with other punctuation, qualifiers, variables or spelling of constants; or
/// one way to ask about size or content for another.
fn is_cosmetic<'p>(edit: &Edit<'p>) -> bool {
    fn names(side: &Fragment) -> Vec<&str> {
        let is_conversion = |name: &&str| name.ends_with("Value") || matches!(*name, "toString" | "valueOf");
        side.nodes()
            .filter(|node| node.kind().is_invocation())
            .map(Node::callee_name)
            .filter(|name| !is_conversion(name))
            .collect()
    }
    let (was, now) = (names(&edit.pattern.defect), names(edit.patch));
    let is_query = |name: &&str| {
        matches!(*name, "size" | "length" | "indexOf" | "equals" | "contains" | "hasLength")
            || name.contains("Empty")
    };
    let is_boolean_unboxing =
        edit.pattern.rule.new_type.as_deref() == Some("boolean") && edit.old.name() == "valueOf";
    let is_idiom = edit.old.is_expression()
        && edit.pattern.rule.imports.is_empty()
        && edit.pattern.rule.uses.is_empty()
        && !was.is_empty()
        && !edit.pattern.added_calls().is_empty()
        && was.iter().chain(&now).all(is_query);
    let operators = |side: &'p Fragment| {
        Vec::from_iter(side.nodes().filter(|node| node.role() == Role::Operator).map(Node::text))
    };
    let constants = |side: &Fragment| count(side, |node| node.is_expression() && node.is_constant());
    let holes = |side: &'p Fragment| {
        Vec::from_iter(side.leaves().filter(|leaf| leaf.is_expression()).filter_map(hole_of))
    };
    let is_respelled =
        constants(&edit.pattern.defect) == constants(edit.patch) && only_respells_constants(edit);
    let is_same = was == now
        && is_respelled
        && calls_same_classes(edit)
        && operators(&edit.pattern.defect) == operators(edit.patch)
        && (!edit.old.is_expression() || holes(&edit.pattern.defect) == holes(edit.patch));
    is_idiom || is_boolean_unboxing || is_same
}

/// No call moved from one class to another. Adding or dropping a qualifier is no move.
fn calls_same_classes(edit: &Edit<'_>) -> bool {
    let is_qualified = |call: &Node<'_>| call.child(Role::Object).is_some();
    !edit.pattern.added_calls().iter().any(is_qualified)
        || !edit.pattern.removed_calls().iter().any(is_qualified)
}

/// A literal got one of the organization's names or other quotes, or a name another qualifier.
fn only_respells_constants<'p>(edit: &Edit<'p>) -> bool {
    let constants =
        |side: &'p Fragment| side.nodes().filter(|node| node.is_expression() && node.is_constant());
    let bare = |node: Node<'p>| node.leaves().last().map_or("", Node::text).trim_matches(['"', '\'']);
    constants(&edit.pattern.defect).zip(constants(edit.patch)).all(|(was, now)| {
        bare(was) == bare(now)
            || was.kind().is_literal() && !now.kind().is_literal() && !edit.pattern.is_about_jdk()
    })
}
