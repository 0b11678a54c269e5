//! The uses of a value that throw if it is null.

use crate::detect::quote;
use crate::java::flow::{bare, carrier};
use crate::java::{Kind, Node, Role, Unit, simple_name};

/// The JDK's classes, each with the methods and constructors that throw for a null first argument.
const REJECT_NULL: [(&str, &[&str]); 26] = [
    ("Integer", &["parseInt", "valueOf"]),
    ("Long", &["parseLong", "valueOf"]),
    ("Double", &["parseDouble", "valueOf"]),
    ("Float", &["parseFloat", "valueOf"]),
    ("BigDecimal", &["BigDecimal", "add", "subtract", "multiply", "divide", "compareTo"]),
    ("String", &["String", "contains", "startsWith", "endsWith", "concat"]),
    ("InputStreamReader", &["InputStreamReader"]),
    ("Scanner", &["Scanner"]),
    ("Properties", &["load"]),
    ("Arrays", &["stream", "sort", "copyOf"]),
    ("Collections", &["sort", "unmodifiableList", "unmodifiableSet", "unmodifiableMap"]),
    ("ArrayList", &["ArrayList", "addAll"]),
    ("HashSet", &["HashSet"]),
    ("HashMap", &["HashMap", "putAll"]),
    ("List", &["addAll"]),
    ("Set", &["addAll"]),
    ("Map", &["putAll"]),
    ("Optional", &["of"]),
    ("Paths", &["get"]),
    ("UUID", &["fromString"]),
    ("Path", &["of", "resolve"]),
    ("Pattern", &["matcher", "compile"]),
    ("URI", &["create"]),
    ("LocalDate", &["parse"]),
    ("Instant", &["parse"]),
    ("ConcurrentHashMap", &["get", "put", "containsKey", "remove"]),
];

/// Their `of` throws for a null in any position.
const FROZEN: [&str; 6] = ["List", "Set", "Map", "ImmutableList", "ImmutableSet", "ImmutableMap"];

pub(super) enum Demand {
    Dereferenced,
    Unboxed,
    /// To a method that throws for null, with the place that does if it is the organization's.
    Passed {
        callee: String,
        place: Option<String>,
    },
}

impl Demand {
    /// What is done with the value, to follow "it is".
    pub fn describe(&self) -> String {
        match self {
            Self::Dereferenced => "dereferenced".to_owned(),
            Self::Unboxed => "unboxed".to_owned(),
            Self::Passed { callee, place: None } => format!("passed to {callee}, which throws for null"),
            Self::Passed { callee, place: Some(place) } => {
                format!("passed to {callee}, which dereferences it at `{place}`")
            }
        }
    }
}

/// Whether [`demand`] is worth asking. This looks at no types.
pub(super) fn may_be_demanded(value: Node<'_>) -> bool {
    let outer = carrier(value);
    value.is_expression()
        && match outer.parent_kind() {
            Kind::ExpressionStatement | Kind::InstanceOf => false,
            Kind::Assignment => outer.role() == Role::Right,
            _ => true,
        }
}

pub(super) fn demand<'t>(unit: &Unit<'t>, value: Node<'t>) -> Option<Demand> {
    let outer = carrier(value);
    let is_switched_on = outer.parent().is_some_and(|around| {
        around.parent_kind() == Kind::Switch
            && around.role() == Role::Condition
            && around.parent().is_some_and(|switch| !switch.text().contains("case null"))
    });
    if value.is_dereferenced() || is_switched_on {
        return Some(Demand::Dereferenced);
    }
    if is_unboxed(unit, value) {
        return Some(Demand::Unboxed);
    }
    let call = outer.passed_to().filter(|call| call.kind().is_invocation())?;
    let position = call.arguments().position(|argument| argument == outer)?;
    let (name, callee) = (call.callee_name(), quote(call.callee_name()));
    if let Some(summary) = unit.summary(call) {
        // One argument among several for `Object...` is an element, and not the array.
        let parameter = summary.parameters.get(position).filter(|parameter| !parameter.is_varargs)?;
        return Some(Demand::Passed { callee, place: Some(summary.place(parameter.dereferenced_on?)) });
    }
    let owner = call.child(Role::Object).map_or("", Node::text);
    if name == "of"
        && FROZEN.contains(&owner)
        && unit
            .receiver_type(call)
            .is_some_and(|own| own.name.starts_with("java.") || own.name.starts_with("com.google."))
    {
        return Some(Demand::Passed { callee: quote(&format!("{owner}.of")), place: None });
    }
    let mut classes = REJECT_NULL.iter().filter(|(_, methods)| position == 0 && methods.contains(&name));
    classes
        .any(|(class, _)| {
            unit.receiver_type(call)
                .is_some_and(|owner| owner.name.starts_with("java.") && simple_name(&owner.name) == *class)
        })
        .then_some(Demand::Passed { callee, place: None })
}

fn is_unboxed<'t>(unit: &Unit<'t>, value: Node<'t>) -> bool {
    let outer = carrier(value);
    let Some(parent) = outer.parent() else { return false };
    let is_boxed =
        || unit.type_of(outer).is_some_and(|own| !own.is_primitive() && own.unboxed().is_primitive());
    let is_primitive = |node: Node<'t>| unit.type_of(node).is_some_and(|own| own.is_primitive());
    let is_expected = || unit.expected_type(outer).is_some_and(|wanted| wanted.is_primitive());
    match (parent.kind(), parent.operator()) {
        (Kind::Binary, "==" | "!=") => {
            parent.parts().all(|side| bare(side).kind() != Kind::Null)
                && is_boxed()
                && parent.parts().any(is_primitive)
        }
        (Kind::Binary, _) => is_boxed() && is_primitive(parent),
        (Kind::Unary | Kind::Update | Kind::Index, _) => is_boxed(),
        (Kind::Assignment, "+=" | "-=") => is_boxed() && is_primitive(parent),
        // The JDK's overloads for `Object`, as of `append` and `remove`, take a box as it is.
        (Kind::Arguments, _) => {
            is_boxed()
                && is_expected()
                && parent.parent().and_then(|call| unit.callee(call)).is_some_and(|callee| {
                    !callee.owner.starts_with("java.") || callee.owner == "java.lang.Math"
                })
        }
        (Kind::Ternary, _) if outer.role() != Role::Condition => {
            let other = parent.child(if outer.role() == Role::Then { Role::Else } else { Role::Then });
            is_boxed() && other.is_some_and(is_primitive)
                || (value.kind() == Kind::Null || is_boxed()) && is_expected()
        }
        _ => (value.kind() == Kind::Null || is_boxed()) && is_expected(),
    }
}
