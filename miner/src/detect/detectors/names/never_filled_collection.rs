//! A collection is created empty and then read, but nothing ever adds to it.

use crate::detect::{Detector, Finding};
use crate::java::{Kind, Node, Role, Unit, Variable};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "never-filled-collection",
    family: "unset-field",
    title: "A collection is read but never filled",
    why: "Either the code that fills it is missing, or another collection was meant.",
    example: [
        "boolean hasRepeat(List<String> names) {\n    Set<String> seen = new HashSet<>();\n    for (String name : names) {\n        if (seen.contains(name)) {\n            return true;\n        }\n    }\n    return false;\n}",
        "boolean hasRepeat(List<String> names) {\n    Set<String> seen = new HashSet<>();\n    for (String name : names) {\n        if (!seen.add(name)) {\n            return true;\n        }\n    }\n    return false;\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.8,
    suppressed_by: &["MismatchedQueryAndUpdateOfCollection"],
    looks_at: &[Kind::Declarator],
    find,
};

const COLLECTIONS: [&str; 12] = [
    "ArrayList",
    "LinkedList",
    "ArrayDeque",
    "HashSet",
    "LinkedHashSet",
    "TreeSet",
    "HashMap",
    "LinkedHashMap",
    "TreeMap",
    "ConcurrentHashMap",
    "CopyOnWriteArrayList",
    "CopyOnWriteArraySet",
];

const READING: [&str; 9] = [
    "get",
    "getOrDefault",
    "contains",
    "containsKey",
    "containsValue",
    "size",
    "isEmpty",
    "stream",
    "forEach",
];

/// These add nothing, and do not rely on the contents either.
const EMPTYING: [&str; 4] = ["clear", "remove", "removeAll", "removeIf"];

fn find<'t>(unit: &Unit<'t>, declarator: Node<'t>) -> Option<Finding> {
    let value = declarator.child(Role::Value).filter(|value| value.kind() == Kind::New)?;
    if !COLLECTIONS.contains(&value.callee_name())
        || value.arguments().any(|argument| argument.kind() != Kind::Integer)
        || value.child_of_kind(Kind::ClassBody).is_some()
        || !unit.type_of(value)?.name.starts_with("java.util.")
    {
        return None;
    }
    let variable = unit.variable(declarator.child(Role::Name)?)?;
    let uses = if variable.is_field() { closed_field_uses(unit, variable)? } else { unit.uses(variable) };
    let name = variable.name.text();
    if let Some(own) = filled_from_itself(&uses).filter(|_| !variable.is_field()) {
        unit.visible_variables(name, own).find(|other| other.is_field())?;
        return Some(Finding::new(
            own,
            format!("`{name}` is filled from itself"),
            format!(
                "This is the empty local variable from line {}, which hides the field of that name.",
                unit.line(declarator)
            ),
        ));
    }
    let is_read = |used: &Node<'t>| {
        // What is removed from a view, or read there, adds nothing.
        let view = used
            .receiver_of()
            .filter(|call| matches!(call.name(), "keySet" | "values" | "entrySet"))
            .unwrap_or(*used);
        view.parent_kind() == Kind::ForEach
            || view.receiver_of().is_some_and(|call| READING.contains(&call.name()))
    };
    let is_emptied = |used: &Node<'t>| used.receiver_of().is_some_and(|call| EMPTYING.contains(&call.name()));
    let read = uses
        .iter()
        .copied()
        .find(is_read)
        .filter(|_| uses.iter().all(|used| is_read(used) || is_emptied(used)))?;
    Some(Finding::new(
        read,
        format!("`{name}` is always empty"),
        format!("It is created on line {}, and nothing adds to it or hands it on.", unit.line(declarator)),
    ))
}

/// The uses of a field, if no library and no other file can reach it.
fn closed_field_uses<'t>(unit: &Unit<'t>, field: &Variable<'t>) -> Option<Vec<Node<'t>>> {
    let (declaration, class) =
        (field.declaration, field.declaration.enclosing(&[Kind::ClassBody])?.parent()?);
    let is_closed = declaration.has_modifier("private")
        && declaration.annotations().next().is_none()
        && class
            .annotations()
            .all(|each| matches!(each.name(), "Slf4j" | "Component" | "Service" | "Singleton"))
        && unit.tree.left_out.is_empty();
    is_closed.then(|| unit.field_uses(field))
}

/// The argument in `all.addAll(all)`, where that is the first use.
fn filled_from_itself<'t>(uses: &[Node<'t>]) -> Option<Node<'t>> {
    let call = uses.first()?.receiver_of().filter(|call| matches!(call.name(), "addAll" | "putAll"))?;
    uses.get(1)
        .copied()
        .filter(|second| call.contains(*second) && !call.ancestors().any(|outer| outer.kind().is_loop()))
}
