//! Whether code that matches a defect pattern really has the defect.

use super::rewrites::site::{enclosing_catch, is_sum, sums};
use crate::java::flow::{self, Pairing, Status};
use crate::java::pattern::matcher::{Match, Side, match_at};
use crate::java::pattern::rewrite::amend::amend;
use crate::java::pattern::{Pattern, hole_of, needs};
use crate::java::{Fragment, Kind, Node, Role, Type, Unit, is_assertion, simple_name};
use crate::model::{Form, Order, TemplateShape};

/// How far above a match its patch may start.
const MAX_WRAPPING: usize = 6;

const IGNORE: &str = "precfix:ignore";

const WAIVED: &str = "a `precfix:ignore` or `NOSONAR` comment waives it";
const POINTLESS: &str = "its fix would achieve nothing here, and the rule does not have `always`";
const FIXED_FORM: &str = "this is the form that it asks for";

/// Annotations and suppressed warnings by which an author says "I know".
const EXEMPTING: [&str; 9] = [
    "SuppressFBWarnings",
    "Deprecated",
    "deprecation",
    "removal",
    "resource",
    "null",
    "NullAway",
    "ConstantConditions",
    "DataFlowIssue",
];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Judgement<'t> {
    /// With the use that fails, where that is not the match itself.
    Defect(Option<Node<'t>>),
    /// It has the fix already.
    Fixed,
    /// The rule is not about this place, for a reason that `check --explain` prints.
    Irrelevant(&'static str),
}

pub(crate) fn judge<'t>(unit: &Unit<'t>, pattern: &Pattern, found: &Match<'t>) -> Judgement<'t> {
    let first = found.nodes[0];
    if let Some(reason) = exemption(unit, pattern, first) {
        return Judgement::Irrelevant(reason);
    }
    if let Some(obligation) = pattern.rule.result_must_be {
        return match flow::status(unit, first, obligation) {
            Status::Taken => Judgement::Fixed,
            Status::Neglected { at, .. } if is_waived(at) => Judgement::Irrelevant(WAIVED),
            Status::Neglected { .. } if !has_point(unit, pattern, first) => Judgement::Irrelevant(POINTLESS),
            Status::Neglected { at, asked }
                if asked.iter().all(|call| pattern.rule.despite.contains(*call)) =>
            {
                Judgement::Defect(Some(at))
            }
            Status::Neglected { .. } => {
                Judgement::Irrelevant("an earlier call may have made sure of the result")
            }
            Status::Unneeded => Judgement::Irrelevant("nothing here depends on the result being checked"),
        };
    }
    match needs::unmet(unit, pattern, found) {
        None if !pattern.needs.is_empty() => return Judgement::Fixed,
        Some((.., Pairing::Unknown)) => {
            return Judgement::Irrelevant("no path gets here, or the method is too large to follow");
        }
        _ => {}
    }
    if has_fix(unit, pattern, found) {
        Judgement::Fixed
    } else if pattern.patch.is_none() || pattern.is_declaration {
        Judgement::Defect(None)
    } else if !suits_context(unit, pattern, first) {
        Judgement::Irrelevant("its fix does not suit the way in which the result is used")
    } else if !can_be_written(unit, pattern, first) || assigns_final(unit, pattern, found) {
        Judgement::Irrelevant("its fix cannot be written here")
    } else if !has_point(unit, pattern, first) {
        Judgement::Irrelevant(POINTLESS)
    } else {
        Judgement::Defect(None)
    }
}

impl Pattern {
    /// Why a match is [`Judgement::Fixed`], if that is for the calls around it.
    pub fn met_needs(&self) -> Option<String> {
        let met = |(order, call): (Order, &str)| {
            format!("`{call}` runs {0} it on every path, as `needs_{0}` asks", order.word())
        };
        let all = Vec::from_iter(self.rule.needs().map(met));
        (self.patch.is_none() && !all.is_empty()).then(|| all.join(", and "))
    }
}

/// The verdict on a match of either side, such that each place is counted once.
pub(crate) fn judge_existing<'t>(
    unit: &Unit<'t>,
    pattern: &Pattern,
    side: Side,
    found: &Match<'t>,
) -> Judgement<'t> {
    match side {
        // Statements with a `try` put between them no longer match the defect at all.
        Side::Patch if pattern.spans_statements() => Judgement::Fixed,
        // A patch around its defect is seen from the defect, in whatever words it has.
        Side::Patch if pattern.keeps_defect() || found.nodes[0].kind() == Kind::Catch => {
            Judgement::Irrelevant(FIXED_FORM)
        }
        Side::Patch => Judgement::Fixed,
        Side::Defect => judge(unit, pattern, found),
    }
}

/// Deprecated code is kept as it is, and the remedy's own definition needs what it replaces.
fn exemption<'t>(unit: &Unit<'t>, pattern: &Pattern, site: Node<'t>) -> Option<&'static str> {
    let owners = || {
        site.ancestors().filter(|outer| {
            matches!(outer.kind(), Kind::Method | Kind::Constructor | Kind::Class | Kind::Interface)
        })
    };
    let is_deprecated = |owner: Node<'_>| {
        let modifiers = owner.child_of_kind(Kind::Modifiers).into_iter().flat_map(Node::leaves);
        modifiers.into_iter().any(|word| EXEMPTING.contains(&word.text().trim_matches('"')))
    };
    let sides = || pattern.defect.nodes().chain(pattern.patch.iter().flat_map(|patch| patch.nodes()));
    let defines_a_call = |owner: Node<'_>| {
        owner.kind() == Kind::Method
            && sides()
                .any(|call| call.kind() == Kind::Call && call.name() == owner.name() && !is_universal(call))
    };
    let is_remedy = |class: &Type| {
        pattern.rule.imports.iter().any(|import| {
            import
                .trim_start_matches("static ")
                .strip_prefix(class.name.as_str())
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        })
    };
    let declares_remedy = |owner: Node<'_>| {
        pattern.rule.imports.iter().any(|import| {
            import.split('.').any(|part| part == owner.name()) || simple_name(import) == owner.name()
        })
    };
    if is_waived(site)
        || site
            .enclosing_statement()
            .is_some_and(|statement| statement.kind() != Kind::Block && is_waived(statement))
    {
        Some(WAIVED)
    } else if pattern.is_convention() {
        // It holds in old code too, and its rule says where it does not.
        None
    } else if site.ancestors().any(is_assertion) {
        // What an assertion expects is its author's business.
        Some("it is inside an assertion")
    } else if owners().any(is_deprecated) {
        Some("an annotation such as `@Deprecated` or `@SuppressWarnings` waives it")
    } else if owners().any(defines_a_call)
        || owners().any(declares_remedy) && unit.enclosing_types(site).iter().any(is_remedy)
    {
        Some("this code defines a method or class that the rule names")
    } else {
        None
    }
}

/// A comment on the node's first line, or alone on the line above, says that it is as meant.
fn is_waived(node: Node<'_>) -> bool {
    let (before, after) = node.source().split_at(node.range().start);
    let own = after.lines().next().unwrap_or_default();
    let above = before.rsplit('\n').nth(1).unwrap_or_default().trim_start();
    own.contains("NOSONAR") || own.contains(IGNORE) || above.starts_with('/') && above.contains(IGNORE)
}

/// Methods that every class defines for itself.
fn is_universal(call: Node<'_>) -> bool {
    matches!(call.name(), "equals" | "hashCode" | "toString")
}

fn has_fix<'t>(unit: &Unit<'t>, pattern: &Pattern, found: &Match<'t>) -> bool {
    let first = found.nodes[0];
    let Some(patch) = &pattern.patch else { return false };
    if pattern.is_declaration {
        return amend(pattern, found).is_none();
    }
    if pattern.keeps_defect()
        && first
            .ancestors()
            .take(MAX_WRAPPING)
            .any(|outer| match_at(unit, pattern, Side::Patch, outer).is_some())
    {
        return true;
    }
    let mentions =
        |scope: Node<'t>, call: &Node<'_>| scope.leaves().any(|word| word.text() == call.callee_name());
    if first.kind() == Kind::Catch {
        let rethrows = |node: Node<'t>| {
            node.kind() == Kind::Throw && node.parts().all(|thrown| thrown.kind() == Kind::Name)
        };
        return first.descendants().any(rethrows)
            || first
                .member()
                .is_some_and(|member| pattern.added_calls().iter().all(|call| mentions(member, call)));
    }
    match pattern.shape() {
        TemplateShape::Guard => {
            // Any earlier test of what the guard tests is taken to be that guard in other words.
            let is_kept = |node: &Node<'_>| {
                pattern.defect.roots().iter().any(|root| {
                    std::iter::once(*node).chain(node.ancestors()).any(|outer| outer.hash() == root.hash())
                })
            };
            let tested = patch
                .nodes()
                .filter(|node| !is_kept(node))
                .filter_map(hole_of)
                .filter_map(|hole| found.binding(hole))
                .flatten();
            tested.into_iter().any(|&subject| flow::is_tested_before(subject, first))
        }
        // A release that still stands after its statements is in no `finally`.
        TemplateShape::Wrap if pattern.spans_statements() => false,
        TemplateShape::Wrap => {
            let around = first.ancestors().take_while(|outer| outer.kind() != Kind::Lambda);
            around.into_iter().any(|outer| {
                patch.roots().iter().any(|root| {
                    root.kind() == outer.kind() && matches!(root.kind(), Kind::Try | Kind::Synchronized)
                })
            })
        }
        TemplateShape::Rewrite => {
            // Statements that the patch only adds may be there already, a little further off.
            let added = pattern.added_calls();
            let is_addition =
                !first.is_expression() && pattern.removed_calls().is_empty() && !added.is_empty();
            is_addition
                && first.member().is_some_and(|member| added.iter().all(|call| mentions(member, call)))
                || has_added_argument(unit, pattern.defect.first(), patch.first(), first)
        }
    }
}

/// The patch gives a call one more argument, such as `Zone.UTC`, and this call has a `Zone` already. It is
/// then another overload, which may not be in sight.
fn has_added_argument<'t>(unit: &Unit<'t>, defect: Node<'_>, patch: Node<'_>, site: Node<'t>) -> bool {
    let is_extended = patch.kind().is_invocation()
        && patch.kind() == defect.kind()
        && patch.callee_name() == defect.callee_name()
        && patch.arguments().count() == defect.arguments().count() + 1;
    let constants =
        patch.arguments().filter(|each| each.kind() == Kind::FieldAccess && !defect.has_code(*each));
    let is_given = |class: Node<'_>| {
        let mut types = site.arguments().filter_map(|own| unit.type_of(own));
        types.any(|own| simple_name(&own.name) == simple_name(class.text()))
    };
    is_extended && constants.filter_map(|constant| constant.child(Role::Object)).any(is_given)
}

/// Whether a patch of another type, or of an unknown one, can stand here.
fn suits_context<'t>(unit: &Unit<'t>, pattern: &Pattern, site: Node<'t>) -> bool {
    let rule = &pattern.rule;
    if site.parent_kind() == Kind::ExpressionStatement {
        return pattern.patch.as_ref().is_some_and(|patch| patch.first().kind().is_invocation());
    }
    if site.parent_kind() == Kind::Assignment && site.role() == Role::Left {
        return false;
    }
    let can_be = |needed: Option<Type>| {
        let both = rule.new_type.as_deref().map(Type::from_erased).zip(needed);
        both.is_some_and(|(new, needed)| {
            !needed.is("java.lang.Object")
                && new.is_primitive() == needed.is_primitive()
                && unit.is_assignable(&new, &needed) == Some(true)
        })
    };
    rule.contexts.is_empty()
        || rule.contexts.contains(unit.context_of(site).as_str())
        || can_be(unit.expected_type(site))
        || can_be(unit.type_of(site))
}

fn has_point<'t>(unit: &Unit<'t>, pattern: &Pattern, site: Node<'t>) -> bool {
    pattern.rule.always || pattern.effect().kind().has_point(unit, pattern, site)
}

/// False if the patch needs a caught exception and there is none, if it would make `!!`, or if it
/// would take apart a sum of numbers.
fn can_be_written<'t>(unit: &Unit<'t>, pattern: &Pattern, site: Node<'t>) -> bool {
    let Some(patch) = &pattern.patch else { return true };
    let lacks_catch = pattern.rule.holes.values().any(|hole| hole.is == Some(Form::Caught))
        && enclosing_catch(site).is_none();
    let doubles_negation =
        patch.first().operator() == "!" && site.parent().is_some_and(|outer| outer.operator() == "!");
    !lacks_catch && !doubles_negation && !splits_arithmetic(unit, &pattern.defect, patch, site)
}

/// The patch adds an assignment to a variable that is `final` here.
fn assigns_final<'t>(unit: &Unit<'t>, pattern: &Pattern, found: &Match<'t>) -> bool {
    let assigned = |side: &Fragment| {
        let assignments = side.nodes().filter(|node| node.kind() == Kind::Assignment);
        Vec::from_iter(assignments.filter_map(|node| hole_of(node.child(Role::Left)?)).map(str::to_owned))
    };
    let already = assigned(&pattern.defect);
    let added = pattern.patch.iter().flat_map(|patch| assigned(patch)).filter(|hole| !already.contains(hole));
    let targets = added.filter_map(|hole| found.binding(&hole)).flatten();
    let mut variables =
        targets.filter(|target| target.is_expression()).filter_map(|target| unit.variable_of(*target));
    variables.any(|variable| variable.declaration.has_modifier("final"))
}

/// Taking a sum apart is right for text only.
fn splits_arithmetic<'t>(unit: &Unit<'t>, defect: &Fragment, patch: &Fragment, site: Node<'t>) -> bool {
    let is_number = |node: Node<'t>| {
        is_sum(node) && !unit.type_of(node).is_some_and(|found| found.is("java.lang.String"))
    };
    sums(defect.nodes()) > sums(patch.nodes()) && site.descendants().any(is_number)
}
