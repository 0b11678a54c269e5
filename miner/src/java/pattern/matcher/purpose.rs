//! Whether a patch would achieve at one place what it achieved in its examples.

use super::defaults;
use crate::detect::{Effect, Saving};
use crate::java::pattern::Pattern;
use crate::java::{Fragment, Kind, Node, Role, Type, Unit, flow, is_incidental, simple_name};
use crate::model::{Form, Obligation};

/// How the names of the system properties start that every JVM sets.
const STANDARD_PROPERTIES: [&str; 6] = ["\"os.", "\"java.", "\"user.", "\"file.", "\"line.", "\"path."];

pub(super) fn has_point<'t>(unit: &Unit<'t>, pattern: &Pattern, site: Node<'t>) -> bool {
    let Some(patch) = &pattern.patch else { return true };
    let needs_catch = pattern.rule.holes.values().any(|hole| hole.is == Some(Form::Caught));
    let doubles_negation =
        patch.first().operator() == "!" && site.parent().is_some_and(|outer| outer.operator() == "!");
    if needs_catch && enclosing_catch(site).is_none()
        || doubles_negation
        || splits_arithmetic(unit, &pattern.defect, patch, site)
    {
        return false;
    }
    match Effect::of(pattern, false) {
        _ if pattern.rule.always => true,
        Effect::NullSafe => {
            site.child(Role::Object).is_some_and(|receiver| flow::may_be_null(unit, receiver))
        }
        Effect::Saves(Saving::Boxing) => is_needed_as_primitive(unit, site),
        Effect::KeepsCause => enclosing_catch(site)
            .is_some_and(|clause| !rejects_input(unit, clause, site) && !is_reported(clause)),
        Effect::Releases => !hands_lock_over(site),
        // One temporary string matters in a loop, and only if the patch leaves none.
        Effect::Saves(Saving::Object) if pattern.defect.nodes().any(is_sum) => {
            within_function(site).any(|outer| outer.kind().is_loop())
                && sums(site.arguments().flat_map(Node::descendants)) == sums(pattern.defect.nodes())
        }
        Effect::NamesDefault(_) => defaults::matters(unit, site),
        Effect::Handles => should_tell_caller(site),
        Effect::Adopts | Effect::Swaps => {
            !has_both_forms(pattern, site) && !freezes_what_changes(unit, patch, site)
        }
        _ => true,
    }
}

/// False where the author of a call can know its result: a fixed position or class, a fixed key
/// in a container, or a container that the method filled itself.
pub(super) fn is_in_doubt<'t>(unit: &Unit<'t>, obligation: Obligation, call: Node<'t>) -> bool {
    let is_map =
        || unit.receiver_type(call).is_some_and(|owner| unit.as_supertype(&owner, "java.util.Map").is_some());
    let is_container =
        || call.name() == "get" || is_map() || unit.callee(call).is_some_and(|callee| callee.is_generic);
    let is_fixed = |argument: Node<'t>| {
        argument.kind() == Kind::Integer
            || argument.descendants().any(|node| node.kind() == Kind::ClassLiteral)
            || argument.is_constant() && is_container()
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
    obligation != Obligation::NotNull
        || !is_own
            && !is_always_set
            && !is_about_own_class
            && (call.arguments().next().is_none() || !call.arguments().all(is_fixed))
}

fn within_function(site: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    site.ancestors().take_while(|outer| !matches!(outer.kind(), Kind::Lambda | Kind::ClassBody))
}

fn enclosing_catch(site: Node<'_>) -> Option<Node<'_>> {
    within_function(site).find(|outer| outer.kind() == Kind::Catch)
}

fn is_sum(node: Node<'_>) -> bool {
    node.kind() == Kind::Binary && node.operator() == "+"
}

fn sums<'t>(nodes: impl Iterator<Item = Node<'t>>) -> usize {
    nodes.filter(|node| is_sum(*node)).count()
}

/// Taking a sum apart is right for text only.
fn splits_arithmetic<'t>(unit: &Unit<'t>, defect: &Fragment, patch: &Fragment, site: Node<'t>) -> bool {
    let is_number = |node: Node<'t>| {
        is_sum(node) && !unit.type_of(node).is_some_and(|found| found.is("java.lang.String"))
    };
    sums(defect.nodes()) > sums(patch.nodes()) && site.descendants().any(is_number)
}

fn is_needed_as_primitive<'t>(unit: &Unit<'t>, site: Node<'t>) -> bool {
    let is_operand = site
        .parent()
        .is_some_and(|outer| matches!(outer.operator(), "-" | "*" | "/" | "%" | "<" | ">" | "<=" | ">="));
    is_operand
        || site.parent_kind() != Kind::Ternary
            && unit.expected_type(site).is_some_and(|needed| needed.is_primitive())
}

/// A failure that only says that a value was malformed or a name unknown, which the new message says better.
fn rejects_input<'t>(unit: &Unit<'t>, clause: Node<'t>, thrown: Node<'t>) -> bool {
    let Some(name) =
        clause.child_of_kind(Kind::CatchParameter).and_then(|parameter| parameter.child(Role::Name))
    else {
        return false;
    };
    let (caught, unchecked) =
        (unit.type_of(name).unwrap_or_else(Type::unknown), Type::named("java.lang.RuntimeException"));
    let is_catch_all = unit.is_assignable(&unchecked, &caught) == Some(true);
    let is_quoted = unit.variable(name).is_some_and(|variable| !unit.uses(variable).is_empty());
    simple_name(&caught.name).starts_with("NoSuch")
        || caught.is("java.io.UnsupportedEncodingException")
        || thrown.callee_name() == "IllegalArgumentException" && (is_catch_all || is_quoted)
        || !is_catch_all && unit.is_assignable(&caught, &unchecked) == Some(true)
}

/// The `catch` gives the exception itself to a logger, so its trace is not lost.
fn is_reported(clause: Node<'_>) -> bool {
    let name = clause.child_of_kind(Kind::CatchParameter).map_or("", Node::name);
    let logging = clause.descendants().filter(|node| is_incidental(*node)).flat_map(Node::leaves);
    logging.into_iter().any(|word| word.text() == name && word.passed_to().is_some())
}

/// A method that is named for taking a lock may mean to return with it.
fn hands_lock_over(site: Node<'_>) -> bool {
    let name = site.member().map_or("", Node::name).to_lowercase();
    ["lock", "acquire", "obtain"]
        .iter()
        .any(|verb| name.starts_with(verb) || name.starts_with(&format!("try{verb}")))
}

/// Whether a `catch` hands control back to a caller who could want to know.
fn should_tell_caller(clause: Node<'_>) -> bool {
    let function = clause.ancestors().find(|outer| matches!(outer.kind(), Kind::Lambda | Kind::Method));
    let is_task = function.is_some_and(|function| {
        let takes_nothing =
            function.child(Role::Parameters).is_some_and(|list| list.parts().next().is_none());
        function.kind() == Kind::Lambda
            || function.name() == "main"
            || function.name() == "run" && takes_nothing
    });
    let leaves = clause
        .descendants()
        .any(|node| matches!(node.kind(), Kind::Return | Kind::Throw) || node.text() == "break");
    // A loop that goes on is retrying, and the added step could make it spin.
    let retries = !leaves && within_function(clause).any(|outer| outer.kind().is_loop());
    let is_meant = clause.text().to_lowercase().contains("ignore")
        || clause.descendants().any(|call| call.kind() == Kind::Call && call.name().starts_with("interrupt"));
    !is_task && !retries && !is_meant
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
