//! The JDK offers a cheaper way to the same result.
//!
//! `long id = Long.valueOf(text)` becomes `long id = Long.parseLong(text)`.

use super::edit::{Edit, count};
use super::site::{is_sum, sums, within_function};
use super::support::Support;
use super::{Effect, RewriteKind, technique};
use crate::java::pattern::Pattern;
use crate::java::{Kind, Node, Type, Unit};
use crate::model::{Evidence, Labels, PatchType, Technique};

/// The JDK's first collections and buffer, which lock on every call.
const SYNCHRONIZED: [&str; 4] =
    ["java.lang.StringBuffer", "java.util.Vector", "java.util.Hashtable", "java.util.Stack"];

/// The work that the patch saves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Saving {
    /// Boxing a value that is needed as a primitive.
    Boxing,
    /// Looking up by name what has a constant.
    Lookup,
    /// Locking an object that only one thread can reach.
    Locking,
    /// Building a temporary object.
    Object,
}

pub(super) fn recognize(edit: &Edit<'_>) -> Option<Effect> {
    saving(edit).map(Effect::Saves)
}

fn saving(edit: &Edit<'_>) -> Option<Saving> {
    let (pattern, defect) = (edit.pattern, &edit.pattern.defect);
    // Only a local variable is known to stay in one thread.
    let locks = |names: &[String]| names.iter().any(|name| SYNCHRONIZED.contains(&name.as_str()));
    if edit.pattern.is_about_jdk()
        && edit.old.kind() == Kind::Local
        && locks(&pattern.rule.uses)
        && !locks(&pattern.rule.imports)
    {
        return Some(Saving::Locking);
    }
    if !edit.pattern.is_about_jdk() || !edit.old.kind().is_invocation() {
        return None;
    }
    let is_string = |node: Node<'_>| node.kind() == Kind::String;
    let is_named = |node: Node<'_>| node.kind() == Kind::FieldAccess && node.is_constant();
    let allocates = |node: Node<'_>| {
        matches!(node.kind(), Kind::New | Kind::NewArray)
            || node.kind() == Kind::Binary && node.operator() == "+"
    };
    let is_primitive = pattern
        .rule
        .new_type
        .as_deref() // `Boolean.valueOf` has only two objects to return.
        .is_some_and(|name| name != "boolean" && Type::from_erased(name).is_primitive());
    if count(defect, is_string) == 1 && count(edit.patch, is_string) == 0 && count(edit.patch, is_named) == 1
    {
        Some(Saving::Lookup)
    } else if is_primitive
        && edit.new.kind() == Kind::Call
        && pattern.rule.uses == pattern.rule.imports
        && edit.old.name() == "valueOf"
    {
        Some(Saving::Boxing)
    } else {
        let is_leaner =
            count(edit.patch, allocates) < count(defect, allocates) && edit.new.kind() == Kind::Call;
        (is_leaner && pattern.removed_calls().is_empty() && !edit.changes_values()).then_some(Saving::Object)
    }
}

impl RewriteKind for Saving {
    fn explain(&self, _: &Pattern, _: &Evidence) -> String {
        let reason = match self {
            Self::Boxing => "The value is needed as a primitive, so boxing it first is wasted work.",
            Self::Lookup => "The constant needs no lookup by name, which is slower and can fail at run time.",
            Self::Object => "It gives the same result without building a temporary object first.",
            Self::Locking => "No other thread can reach it, so locking on every call is wasted work.",
        };
        reason.to_owned()
    }

    fn patch_type(&self) -> Option<PatchType> {
        Some(PatchType::Performance)
    }

    fn labels(&self) -> Option<Labels> {
        Some(technique(match self {
            Self::Locking => Technique::Synchronization,
            Self::Lookup => Technique::Caching,
            Self::Boxing | Self::Object => Technique::Allocation,
        }))
    }

    fn is_preference(&self) -> bool {
        *self == Self::Object
    }

    fn is_tidying(&self, pattern: &Pattern) -> bool {
        // That one is raised in loops alone.
        !(*self == Self::Object && pattern.defect.nodes().any(is_sum))
    }

    fn has_point<'t>(&self, unit: &Unit<'t>, pattern: &Pattern, site: Node<'t>) -> bool {
        match self {
            Self::Boxing => is_needed_as_primitive(unit, site),
            // One temporary string matters only in a loop, and only if the patch leaves no other.
            Self::Object if pattern.defect.nodes().any(is_sum) => {
                within_function(site).any(|outer| outer.kind().is_loop())
                    && sums(site.arguments().flat_map(Node::descendants)) == sums(pattern.defect.nodes())
            }
            _ => true,
        }
    }

    fn holds_by_analogy(&self, support: &Support) -> bool {
        *self == Self::Lookup && support.tally.patched >= 3 && support.tally.is_nearly_done()
    }
}

fn is_needed_as_primitive<'t>(unit: &Unit<'t>, site: Node<'t>) -> bool {
    let is_operand = site
        .parent()
        .is_some_and(|outer| matches!(outer.operator(), "-" | "*" | "/" | "%" | "<" | ">" | "<=" | ">="));
    is_operand
        || site.parent_kind() != Kind::Ternary
            && unit.expected_type(site).is_some_and(|needed| needed.is_primitive())
}
