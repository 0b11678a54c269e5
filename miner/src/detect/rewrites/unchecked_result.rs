//! The result of a call is used without the check that it needs.
//!
//! In `dir.listFiles().length`, the array can be null. The same goes for a list that is too short,
//! an index of -1 and an empty `Optional`. Such a rule has no patch: it names the obligation.

use super::support::{Support, Verdict};
use super::wording::{Words, how_many};
use super::{RewriteKind, bug};
use crate::detect::fit;
use crate::detect::remedy::Remedy;
use crate::detect::repair::{Repair, constant_first, guard};
use crate::java::pattern::Pattern;
use crate::java::pattern::matcher::Match;
use crate::java::pattern::rewrite::{Place, Splice, imports, standalone};
use crate::java::{Kind, Node, Role, Type, Unit, Variable, flow, is_jdk_class};
use crate::model::{BugPattern, Consequence, Evidence, Labels, MemoryFault, Obligation, PatchType, WhenNull};

/// How the names of the system properties start that every JVM sets.
const STANDARD_PROPERTIES: [&str; 6] = ["\"os.", "\"java.", "\"user.", "\"file.", "\"line.", "\"path."];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum UncheckedResult {
    Null,
    TooShort,
    NotFound,
    Empty,
}

impl RewriteKind for UncheckedResult {
    fn title(&self, words: &Words<'_>) -> String {
        let problem = match self {
            Self::Null => "can return null",
            Self::TooShort => "can return fewer elements than are read",
            Self::NotFound => "returns -1 when there is no match",
            Self::Empty => "can return an empty `Optional`",
        };
        format!("{} {problem}", words.defect_callee())
    }

    fn explain(&self, _: &Pattern, evidence: &Evidence) -> String {
        let harm = match self {
            Self::Null => "Using the result then throws a `NullPointerException`, so check it first.",
            Self::TooShort => {
                "Reading past the end throws an `IndexOutOfBoundsException`, so check the size first."
            }
            Self::NotFound => "As a position, -1 throws or gives the wrong part, so check it first.",
            Self::Empty => "`get()` then throws a `NoSuchElementException`, so check for a value first.",
        };
        format!("{harm}{}", how_many(evidence, "check it"))
    }

    fn patch_type(&self) -> Option<PatchType> {
        Some(PatchType::Bug)
    }

    fn labels(&self) -> Option<Labels> {
        Some(match self {
            Self::Null => {
                Labels { memory: Some(MemoryFault::Null), ..bug(BugPattern::Memory, Consequence::Crash) }
            }
            _ => bug(BugPattern::Semantic, Consequence::Crash),
        })
    }

    fn is_right_anywhere(&self) -> bool {
        false
    }

    fn has_point<'t>(&self, unit: &Unit<'t>, _: &Pattern, site: Node<'t>) -> bool {
        match self {
            Self::Null => {
                is_in_doubt(unit, site) && !flow::is_null_ruled_out(unit, site) && !is_asked_for_first(site)
            }
            Self::Empty => {
                site.arguments().next().is_none()
                    || site.arguments().any(|key| flow::is_from_outside(unit, key))
            }
            // The shape of what a method has built, or its own class has passed, is known to its author.
            _ => site.child(Role::Object).into_iter().chain(site.arguments()).any(|input| {
                let is_field =
                    !input.is_constant() && unit.variable_of(input).is_some_and(Variable::is_field);
                is_field || flow::is_from_outside(unit, input)
            }),
        }
    }

    fn least_confidence(&self) -> f64 {
        0.7
    }

    fn can_be_local(&self, _: &Pattern) -> bool {
        false
    }

    fn weigh(&self, support: &Support) -> Verdict {
        let Support { tally, facts, .. } = support;
        let (checked, others) = (tally.patched_share(), tally.patched.saturating_sub(1));
        let is_usual = match self {
            // Reflection describes the program's own code, which its author knows.
            Self::TooShort | Self::Null if facts.reflective && !facts.keyed => false,
            // Owners often know what their container holds, so nearly all must check.
            Self::Null if facts.generic => {
                facts.nullable && checked >= if facts.keyed { 0.85 } else { 0.95 } && others >= 10
            }
            Self::Null if facts.never_null && !facts.nullable => false,
            // A lookup can miss, whereas a getter is mostly null only in states that callers rule out.
            Self::Null if facts.keyed && facts.nullable => checked >= 0.7 && others >= 2,
            Self::Null if facts.keyed => checked >= 0.8 && (others >= 4 || tally.people >= 2),
            Self::Null if support.is_about_jdk => {
                checked >= 0.8 && (facts.nullable && tally.decisions >= 2 || tally.bug_fixers >= 2)
            }
            Self::Null => false,
            Self::TooShort | Self::NotFound | Self::Empty => {
                checked >= 0.9 && !facts.generic && tally.people >= 2 && tally.bug_fixes >= 1
            }
        };
        Verdict::by_callers(is_usual, tally)
    }

    fn holds_by_analogy(&self, support: &Support) -> bool {
        let (checked, callers) = (support.tally.usage_share(), support.tally.patched);
        match self {
            Self::Null if support.facts.keyed => checked >= 0.8,
            // A getter is mostly null only in states that its callers rule out. The JDK's getters
            // differ, since they report on the outside world: the end of a file, a missing folder.
            Self::Null => {
                support.is_about_jdk && !support.facts.reflective && checked >= 0.95 && callers >= 10
            }
            Self::Empty => support.facts.keyed && !support.is_about_jdk && checked >= 0.9 && callers >= 3,
            Self::TooShort | Self::NotFound => false,
        }
    }

    fn remedy<'t>(
        &self,
        place: &Place<'_, 't>,
        pattern: &Pattern,
        found: &Match<'t>,
        failing_use: Option<Node<'t>>,
    ) -> Option<Remedy> {
        let obligation = pattern.rule.result_must_be?;
        let used = failing_use.filter(|_| *self == Self::Null);
        Some(match used.and_then(|used| null_check(place, pattern, found.nodes[0], used)) {
            Some(repair) => repair.into(),
            None => Remedy::advice(obligation_example(place.unit, obligation, found.nodes[0], failing_use)),
        })
    }
}

/// The check that the fixes of this call made, or else the one that the place itself suggests.
fn null_check<'t>(
    place: &Place<'_, 't>,
    pattern: &Pattern,
    call: Node<'t>,
    used: Node<'t>,
) -> Option<Repair> {
    let (unit, learned) = (place.unit, pattern.rule.when_null.as_ref());
    let as_fixed = || {
        let needed = match learned? {
            WhenNull::Skip => Vec::new(),
            WhenNull::Throw(class) => exception_imports(place, class, call)?,
        };
        let mut repair = guard(unit, call, used, learned)?;
        repair.imports.extend(needed);
        Some(repair)
    };
    // A method's own habit must not silence what the organization holds to be an error.
    let throws = matches!(learned, Some(WhenNull::Throw(_)));
    let fits = |repair: &Repair| fit::accepts(place, pattern, repair);
    (as_fixed().filter(fits))
        .or_else(|| constant_first(unit, call).filter(|repair| !throws && fits(repair)))
        .or_else(|| guard(unit, call, used, None).filter(|repair| !throws && fits(repair)))
}

/// `None` unless the exception's class is the JDK's or this repository's. Any other may be another
/// repository's secret, and nothing here would say whether it must be declared.
fn exception_imports<'t>(place: &Place<'_, 't>, class: &str, at: Node<'t>) -> Option<Vec<String>> {
    let is_a = |other: &str| place.unit.is_assignable(&Type::named(class), &Type::named(other));
    let is_known = (is_jdk_class(class) || place.project.path_of_class(class).is_some())
        && is_a("java.lang.Exception") == Some(true);
    imports::missing(place, &[class.to_owned()], at).filter(|_| is_known)
}

/// The check that the declaration of a call's method asks for.
pub(crate) fn declared_obligation<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<Obligation> {
    let callee = unit.callee(call)?;
    if callee.result.is("java.util.Optional") {
        return Some(Obligation::Present);
    }
    // Whether a container holds nulls depends on the container, and not on its `get`.
    (callee.marks.nullable && !callee.is_generic).then_some(Obligation::NotNull)
}

/// False where the author can know that the result is not null: the call asks for a fixed position
/// or class, for a fixed key of a container, for an enum's entry in a field's map, or asks a container that
/// the method filled itself.
fn is_in_doubt<'t>(unit: &Unit<'t>, call: Node<'t>) -> bool {
    let is_map =
        || unit.receiver_type(call).is_some_and(|owner| unit.as_supertype(&owner, "java.util.Map").is_some());
    let is_container =
        || call.name() == "get" || is_map() || unit.callee(call).is_some_and(|callee| callee.is_generic);
    // A field mostly has an entry for each constant. A local or a parameter may be a grouping, which has gaps.
    let is_lasting_map = || {
        is_map()
            && call
                .child(Role::Object)
                .and_then(|object| unit.variable(object))
                .is_none_or(Variable::is_field)
    };
    // A fixed key of a schema or a configuration is there, but a client or a machine may lack it.
    let asks_the_outside =
        ["Parameter", "Header", "Attribute", "Property", "env"].iter().any(|word| call.name().contains(word));
    let is_fixed = |argument: Node<'t>| {
        argument.kind() == Kind::Integer
            || is_lasting_map() && unit.is_a(argument, "java.lang.Enum")
            || argument.descendants().any(|node| node.kind() == Kind::ClassLiteral)
            || argument.is_constant()
                && (is_container() || !asks_the_outside && argument.kind() != Kind::Boolean)
    };
    let created = call
        .child(Role::Object)
        .and_then(|object| unit.variable(object))
        .filter(|variable| !variable.is_field());
    let is_own =
        created.and_then(|variable| variable.initializer()).is_some_and(|value| value.kind() == Kind::New)
            && is_container();
    let is_about_own_class =
        call.child(Role::Object).is_some_and(|object| object.kind() == Kind::ClassLiteral)
            && call.arguments().next().is_none();
    let is_always_set = call.name() == "getProperty"
        && call.arguments().any(|key| STANDARD_PROPERTIES.iter().any(|start| key.text().starts_with(start)));
    !is_own
        && !is_always_set
        && !is_about_own_class
        && (call.arguments().next().is_none() || !call.arguments().all(is_fixed))
}

/// Whether the member has asked one of the class's own methods about the key, as `hasPrice(item)`
/// does before `prices.get(item)`.
fn is_asked_for_first(call: Node<'_>) -> bool {
    let asks = |other: Node<'_>| {
        other.kind() == Kind::Call
            && other.child(Role::Object).is_none()
            && ["has", "contains", "exists"].iter().any(|verb| other.name().starts_with(verb))
            && other.arguments().any(|key| call.arguments().any(|own| own.hash() == key.hash()))
    };
    let Some(member) = call.member() else { return false };
    member.descendants().take_while(|node| *node != call).any(asks)
}

/// Java that shows the obligation being met, in the names that this place uses.
pub(super) fn obligation_example<'t>(
    unit: &Unit<'t>,
    obligation: Obligation,
    origin: Node<'t>,
    failing_use: Option<Node<'t>>,
) -> String {
    let origin = if obligation == Obligation::Closed { flow::outermost(unit, origin) } else { origin };
    let variable = flow::holder(unit, origin);
    let written = variable.as_ref().and_then(|variable| variable.declaration.child(Role::Type));
    // A variable must be able to hold null to be tested for it.
    let declared = written
        .filter(|written| obligation != Obligation::NotNull || !Type::named(written.text()).is_primitive())
        .map(|written| written.text().to_owned())
        .or_else(|| unit.type_of(origin).map(|known| known.to_source()));
    let value = if variable.is_some() { flow::carrier(origin) } else { origin };
    let call = standalone(unit.tree.text(), &Splice { range: value.range(), text: value.text().to_owned() });
    let access = failing_use.map(flow::carrier).and_then(Node::parent);
    let position = access
        .and_then(|access| access.child(Role::Index).or_else(|| access.arguments().next()))
        .map(Node::text);
    obligation.example(
        &call,
        declared.as_deref(),
        variable.as_ref().map(|variable| variable.name.text()),
        position.unwrap_or("0"),
        access.is_some_and(|access| access.child(Role::Index).is_some()),
    )
}
