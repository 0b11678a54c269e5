//! A collection that cannot be changed is added to, removed from or sorted.

use super::constants::origin;
use super::operands::{argument, is_static_call, outcomes, own_method, results};
use crate::detect::{Detector, Finding, quote};
use crate::java::flow::{Step, body_around};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "unmodifiable-change",
    family: "other-pitfall",
    title: "An unmodifiable collection is changed",
    why: "The call throws `UnsupportedOperationException`. Copy the elements into a new collection \
          first.",
    example: [
        "List<String> sizes(String extra) {\n    List<String> all = Arrays.asList(\"S\", \"M\");\n    all.add(extra);\n    return all;\n}",
        "List<String> sizes(String extra) {\n    List<String> all = new ArrayList<>(Arrays.asList(\"S\", \"M\"));\n    all.add(extra);\n    return all;\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Crash,
    confidence: 0.9,
    suppressed_by: &["ImmutableModification"],
    looks_at: &[Kind::Call],
    find,
};

const RESIZING: [&str; 12] = [
    "add",
    "addAll",
    "remove",
    "removeAll",
    "removeIf",
    "retainAll",
    "clear",
    "put",
    "putAll",
    "putIfAbsent",
    "computeIfAbsent",
    "merge",
];

/// A value is followed through no more variables and methods than this.
const MAX_HOPS: usize = 3;

fn find<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<Finding> {
    let collection = match call.name() {
        _ if is_static_call(
            unit,
            call,
            "java.util.Collections",
            &["sort", "reverse", "shuffle", "addAll"],
        ) =>
        {
            argument(call, 0)?
        }
        name if RESIZING.contains(&name) || matches!(name, "set" | "sort") => call.child(Role::Object)?,
        _ => return None,
    };
    let source = refusing_source(unit, collection, call, MAX_HOPS)?;
    // Within one method, the repair is a copy where the collection is made.
    if source.member() == call.member() && !call.contains(source) && !source.name().ends_with("terator") {
        let title = format!("{} does not allow `{}`", quote(source.text()), call.name());
        let evidence = format!("Line {} changes it, as {}.", unit.line(call), quote(collection.text()));
        return Some(Finding::new(source, title, evidence));
    }
    let evidence = format!("It can come from {} on line {}.", quote(source.text()), unit.line(source));
    Some(Finding::new(
        call,
        format!("{} does not allow `{}`", quote(collection.text()), call.name()),
        evidence,
    ))
}

/// Where a value may have been made as a collection that refuses the change.
fn refusing_source<'t>(unit: &Unit<'t>, value: Node<'t>, change: Node<'t>, hops: usize) -> Option<Node<'t>> {
    let follow = |next: Node<'t>| refusing_source(unit, next, change, hops.checked_sub(1)?);
    outcomes(value).into_iter().filter(|each| !shares_condition(*each, change)).find_map(|source| {
        match (source.kind(), source.name()) {
            (Kind::Call, _) if refuses(unit, source, change.name()) => Some(source),
            (Kind::Call, "orElse" | "getOrDefault") => follow(source.arguments().last()?),
            (Kind::Call, _) => {
                let method = own_method(source)?;
                let all = results(method);
                // A subclass may replace a stub, and the arguments may rule out one of several results.
                let is_fixed = ["private", "static", "final"].iter().any(|word| method.has_modifier(word));
                let is_likely = |found: &Node<'t>| all.len() == 1 || found.name().starts_with("empty");
                all.iter().filter(|_| is_fixed).filter_map(|result| follow(*result)).find(is_likely)
            }
            _ => held_values(unit, source)?.into_iter().find_map(follow),
        }
    })
}

/// The values that a variable can hold where it is read, as far as that is sure.
fn held_values<'t>(unit: &Unit<'t>, read: Node<'t>) -> Option<Vec<Node<'t>>> {
    let variable = unit.variable_of(read)?;
    if variable.is_field() && origin(unit, read) != read.without_parentheses() {
        return Some(vec![variable.initializer()?]);
    }
    let uses = if variable.is_field() { unit.field_uses(variable) } else { unit.uses(variable) };
    let stores =
        uses.iter().filter(|used| used.is_written()).filter_map(|used| used.parent()?.child(Role::Right));
    let values = Vec::from_iter(
        variable.initializer().into_iter().chain(stores).filter(|value| value.kind() != Kind::Null),
    );
    let body = body_around(read)?;
    // Code that asks whether the collection is empty, or of which class, may be avoiding this very case.
    let is_tested = |used: &Node<'t>| {
        body.contains(*used)
            && used.index() < read.index()
            && (used.parent_kind() == Kind::InstanceOf
                || used.receiver_of().or(used.passed_to()).is_some_and(|test| test.name().ends_with("Empty")))
    };
    // A fallback for null does not replace a collection.
    let is_fallback = |value: Node<'t>| {
        let test = value
            .enclosing(&[Kind::If])
            .filter(|choice| !choice.contains(read))
            .and_then(|choice| choice.child(Role::Condition));
        test.is_some_and(|test| test.text() == format!("({} == null)", read.text()))
    };
    let last = values
        .iter()
        .copied()
        .rfind(|value| body.contains(*value) && value.indices().end <= read.index() && !is_fallback(*value));
    if let Some(last) = last {
        let is_only_one = values.len() == 1 && matches!(last.name(), "asList" | "of" | "toList" | "iterator");
        if !may_be_library_made(last) || !is_only_one && uses.iter().any(is_tested) {
            return None;
        }
        let reaches =
            unit.function(read)?.reachable(Some(Step::Done(last)), |_| false).contains(&Step::Done(read));
        return reaches.then(|| vec![last]);
    }
    if !variable.is_field() {
        return values.first().filter(|_| values.len() == 1).map(|only| vec![*only]);
    }
    // Lombok, injection, another class or a member that was not parsed may assign a field too.
    let class = variable.declaration.parent()?.parent()?;
    let is_open = variable.declaration.annotations().chain(class.annotations()).any(|each| {
        !matches!(each.name(), "Slf4j" | "Getter" | "Component" | "Service" | "SuppressWarnings")
    });
    let is_closed = variable.declaration.has_modifier("final")
        || variable.declaration.has_modifier("private") && !is_open;
    (is_closed && unit.tree.left_out.is_empty() && values.len() == 1).then_some(values)
}

/// Spares the search for a path where the value is plainly a new collection.
fn may_be_library_made(value: Node<'_>) -> bool {
    outcomes(value).iter().any(|each| matches!(each.kind(), Kind::Call | Kind::Name | Kind::FieldAccess))
}

/// The value is chosen by a test, and the change depends on a variable of that test as well.
fn shares_condition<'t>(value: Node<'t>, change: Node<'t>) -> bool {
    let Some(member) = change.member() else { return false };
    // A field gets its value in another member, so any test before the change counts.
    let start = if member.contains(value) { value.index() } else { member.index() };
    let choices = value.ancestors().take_while(|outer| !outer.contains(change));
    choices.filter_map(|choice| choice.child(Role::Condition)).any(|condition| {
        let is_later_test = |node: &Node<'t>| {
            (node.role() == Role::Condition
                || node.parent_kind() == Kind::ForEach && node.role() == Role::Value)
                && (start..change.index()).contains(&node.index())
        };
        let mut later = member.descendants().filter(is_later_test).flat_map(Node::leaves);
        later.any(|leaf| leaf.kind() == Kind::Name && leaf.is_expression() && condition.has_code(leaf))
    })
}

fn refuses<'t>(unit: &Unit<'t>, source: Node<'t>, change: &str) -> bool {
    let (name, resizes) = (source.name(), RESIZING.contains(&change));
    let is_of = |class: &str| is_static_call(unit, source, class, &[name]);
    let is_on = |class: &str| source.child(Role::Object).is_some_and(|object| unit.is_a(object, class));
    match name {
        // Its elements can be replaced, but its size is that of the array.
        "asList" => resizes && is_of("java.util.Arrays"),
        // With nothing to move, these change nothing.
        "of" if matches!(change, "shuffle" | "reverse") && source.arguments().next().is_none() => false,
        "of" | "copyOf" => ["List", "Set", "Map"].iter().any(|kind| {
            is_of(&format!("java.util.{kind}"))
                || is_of(&format!("com.google.common.collect.Immutable{kind}"))
        }),
        "toList" => source.arguments().next().is_none() && is_on("java.util.stream.Stream"),
        "collect" => {
            argument(source, 0).is_some_and(|collector| collector.name().starts_with("toUnmodifiable"))
        }
        "keySet" | "values" => change.starts_with("add") && is_on("java.util.Map"),
        "iterator" | "listIterator" => source.child(Role::Object).is_some_and(|list| {
            origin(unit, list).callee_name().starts_with("CopyOnWriteArray")
                || unit.is_a(list, "java.util.concurrent.CopyOnWriteArrayList")
                || unit.is_a(list, "java.util.concurrent.CopyOnWriteArraySet")
        }),
        _ if name.starts_with("unmodifiable") => is_of("java.util.Collections"),
        _ if name.starts_with("singleton") => resizes && is_of("java.util.Collections"),
        // Removing from an empty collection is allowed, since it does nothing.
        _ => {
            name.starts_with("empty")
                && (change.starts_with("add") || change.starts_with("put"))
                && is_of("java.util.Collections")
        }
    }
}
