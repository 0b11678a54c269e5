//! The organization has been moving from one API to another. There are two kinds.
//!
//! A helper does several steps in one call: `s == null || s.isEmpty()` becomes `Texts.isEmpty(s)`.
//! A swap gives the same inputs to another API: `Json.write(x)` becomes `Codec.encode(x)`.

use super::edit::{Edit, count};
use super::support::{Support, Tally, Verdict};
use super::wording::how_many;
use super::{Effect, RewriteKind};
use crate::java::pattern::Pattern;
use crate::java::{Fragment, Kind, Node, Unit, flow};
use crate::model::Evidence;

pub(super) fn recognize(edit: &Edit<'_>) -> Option<Effect> {
    let pattern = edit.pattern;
    // Two texts joined by a separator need not be the two that a helper is about.
    if pattern.added_calls().is_empty()
        || edit.changes_values()
        || edit.old.operator() == "+"
        || drops_flag(edit)
    {
        return None;
    }
    // A helper in place of `a != null` tests more than that.
    let is_one_comparison = matches!(edit.old.operator(), "==" | "!=") && pattern.removed_calls().is_empty();
    if steps(edit.patch) < steps(&pattern.defect) && !is_one_comparison {
        Some(Effect::Adopts)
    } else {
        (!pattern.removed_calls().is_empty()).then_some(Effect::Swaps)
    }
}

pub(super) struct Helper;

impl RewriteKind for Helper {
    fn explain(&self, _: &Pattern, evidence: &Evidence) -> String {
        format!("One call does all of this, and earlier changes moved to it.{}", how_many(evidence, "use it"))
    }

    fn cites_history(&self) -> bool {
        true
    }

    fn is_right_anywhere(&self) -> bool {
        false
    }

    fn is_preference(&self) -> bool {
        true
    }

    fn is_tidying(&self, pattern: &Pattern) -> bool {
        pattern.is_about_jdk() || pattern.replaces_an_idiom() || asks_if_empty(pattern)
    }

    fn has_point<'t>(&self, unit: &Unit<'t>, pattern: &Pattern, site: Node<'t>) -> bool {
        suits_place(unit, pattern, site)
    }

    fn agreement(&self, tally: &Tally) -> f64 {
        tally.fixed_share()
    }

    fn matters_in_tests(&self) -> bool {
        true
    }

    fn weigh(&self, support: &Support) -> Verdict {
        let (tally, done) = (&support.tally, support.tally.fixed_share());
        let is_usual =
            if support.replaces_an_idiom && tally.patched >= tally.fixed + 5 && tally.usage_share() >= 0.6 {
                true
            } else if support.is_about_jdk {
                // A shorter way to say it with the JDK is a matter of taste until several people agree.
                tally.people >= 3 && done >= 0.5
            } else {
                tally.decisions >= 2 && done >= 0.25 || tally.fixed >= 3 && done >= 0.75
            };
        if_followed(is_usual, tally)
    }
}

pub(super) struct Swap;

impl RewriteKind for Swap {
    fn explain(&self, _: &Pattern, evidence: &Evidence) -> String {
        format!("This code base has been moving to the new form.{}", how_many(evidence, "use it"))
    }

    fn cites_history(&self) -> bool {
        true
    }

    fn is_right_anywhere(&self) -> bool {
        false
    }

    fn is_preference(&self) -> bool {
        true
    }

    fn is_tidying(&self, pattern: &Pattern) -> bool {
        asks_if_empty(pattern)
    }

    fn has_point<'t>(&self, unit: &Unit<'t>, pattern: &Pattern, site: Node<'t>) -> bool {
        suits_place(unit, pattern, site)
    }

    fn agreement(&self, tally: &Tally) -> f64 {
        tally.fixed_share()
    }

    fn can_be_local(&self, pattern: &Pattern) -> bool {
        !pattern.is_about_jdk()
    }

    fn yields_to_rivals(&self) -> bool {
        true
    }

    fn weigh(&self, support: &Support) -> Verdict {
        let tally = &support.tally;
        // While both APIs are in use, whoever picks the old one may have a reason.
        let is_usual = tally.decisions >= 3 && tally.left_alone == 0
            || tally.decisions >= 2 && tally.fixed >= 10 && tally.fixed_share() >= 0.85;
        if_followed(is_usual, tally)
    }
}

/// A migration speaks only if newer code follows it: at most two old forms for every three new ones.
fn if_followed(is_usual: bool, tally: &Tally) -> Verdict {
    let is_followed = tally.written_again * 3 <= tally.written_right * 2;
    Verdict::by_places(is_usual && is_followed, tally, "the old form is still in use")
}

/// The patch is one of the many helpers that test for null, emptiness or blanks.
fn asks_if_empty(pattern: &Pattern) -> bool {
    pattern.added_calls().iter().all(|call| {
        let name = call.callee_name();
        let is_question = ["is", "has", "non", "not"].iter().any(|start| name.starts_with(start));
        is_question && ["Empty", "Blank", "Null", "Text", "Length"].iter().any(|end| name.ends_with(end))
    })
}

fn suits_place<'t>(unit: &Unit<'t>, pattern: &Pattern, site: Node<'t>) -> bool {
    // An object that is made and dropped tests its arguments, and a helper may accept others.
    let is_probe = site.kind() == Kind::New && site.parent_kind() == Kind::ExpressionStatement;
    !is_probe
        && !has_both_forms(pattern, site)
        && !pattern.patch.as_ref().is_some_and(|patch| freezes_what_changes(unit, patch, site))
}

impl Pattern {
    /// The defect makes one exception, and the patch another.
    pub fn swaps_exception(&self) -> bool {
        let old = self.defect.first();
        old.kind() == Kind::New
            && ["Exception", "Error"].iter().any(|end| old.callee_name().ends_with(end))
            && self.patch.as_ref().is_some_and(|patch| patch.first().callee_name() != old.callee_name())
    }

    /// The defect spells out a test for null or emptiness with the JDK alone, and the patch calls
    /// a helper whose name says the same.
    pub fn replaces_an_idiom(&self) -> bool {
        let rule = &self.rule;
        let mut types = rule.holes.values().flat_map(|hole| &hole.types);
        let is_jdk =
            rule.uses.is_empty() && types.all(|name| name.starts_with("java.") || name.ends_with("[]"));
        let says = |code: &str, parts: &[&str]| parts.iter().any(|part| code.contains(part));
        let wants_content =
            rule.patch.starts_with('!') != says(&rule.patch, &["Not", ".has", ".non", ".not"]);
        self.effect() == Effect::Adopts
            && is_jdk
            && !rule.imports.is_empty()
            && rule.defect.contains("null")
            && self.defect.first().operator() == if wants_content { "&&" } else { "||" }
            && says(&rule.defect, &["trim", "Blank"]) == says(&rule.patch, &["Blank", "Text("])
            && self.removed_calls().iter().all(|call| call.arguments().next().is_none())
    }
}

/// How much a reader must follow: calls, operators, constants and statements.
fn steps(side: &Fragment) -> usize {
    count(side, |node| {
        node.kind().is_invocation()
            || node.kind().is_statement()
            || node.kind() == Kind::Binary
            || node.is_expression() && node.is_constant()
    })
}

fn drops_flag(edit: &Edit<'_>) -> bool {
    let flags = |side| count(side, |node| node.kind() == Kind::Boolean && node.passed_to().is_some());
    flags(edit.patch) < flags(&edit.pattern.defect)
}

/// Both forms in one statement are there on purpose.
fn has_both_forms(pattern: &Pattern, site: Node<'_>) -> bool {
    let statement = site.ancestors().find(|outer| outer.kind() == Kind::ExpressionStatement);
    let others = || statement.into_iter().flat_map(Node::descendants).filter(|other| !site.contains(*other));
    pattern.added_calls().iter().any(|call| {
        others().any(|other| other.kind() == call.kind() && other.callee_name() == call.callee_name())
    })
}

/// The patch makes one of the JDK's unmodifiable collections, and the method goes on to modify it.
fn freezes_what_changes<'t>(unit: &Unit<'t>, patch: &Fragment, site: Node<'t>) -> bool {
    let starts = |name: &str, verbs: &[&str]| verbs.iter().any(|verb| name.starts_with(verb));
    let modifies = |place: &Node<'t>| {
        let call = place.receiver_of().or(place.passed_to());
        call.is_some_and(|call| {
            starts(
                call.name(),
                &["add", "put", "set", "remove", "replace", "clear", "sort", "shuffle", "reverse"],
            )
        })
    };
    starts(patch.first().name(), &["of", "copyOf", "singleton", "empty", "unmodifiable", "toList"])
        && flow::holder(unit, site).is_some_and(|variable| unit.uses(&variable).iter().any(modifies))
}
