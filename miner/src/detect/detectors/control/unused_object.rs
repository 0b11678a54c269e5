//! A new object that is filled through a local variable, and is then neither read nor handed on.

use super::statements::local_named;
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit, starts_with_word};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "unused-object",
    family: "lost-value",
    title: "An object is filled and never used",
    why: "What is put into it is lost. It was probably meant to be returned, stored or passed on.",
    example: [
        "List<String> names(String first) {\n    List<String> names = new ArrayList<>();\n    names.add(first);\n    return List.of();\n}",
        "List<String> names(String first) {\n    List<String> names = new ArrayList<>();\n    names.add(first);\n    return names;\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.6,
    suppressed_by: &[
        "ModifiedButNotUsed",
        "MismatchedQueryAndUpdateOfCollection",
        "MismatchedQueryAndUpdateOfStringBuilder",
        "unused",
    ],
    looks_at: &[Kind::Declarator],
    find,
};

const CONTAINERS: [&str; 3] = ["java.util.Collection", "java.util.Map", "java.lang.CharSequence"];

fn find<'t>(unit: &Unit<'t>, declarator: Node<'t>) -> Option<Finding> {
    let (name, made) = (declarator.child(Role::Name)?, declarator.child(Role::Value)?);
    let is_buffer =
        made.name() == "buffer" && made.child(Role::Object).is_some_and(|owner| owner.text() == "Unpooled");
    if !is_buffer && (made.kind() != Kind::New || made.child_of_kind(Kind::ClassBody).is_some()) {
        return None;
    }
    let variable = local_named(unit, name)?;
    let mut fills = Vec::new();
    for place in unit.uses(variable) {
        let chain = Vec::from_iter(std::iter::successors(place.receiver_of(), |link| link.receiver_of()));
        chain.last().filter(|last| last.parent_kind() == Kind::ExpressionStatement)?;
        fills.extend(chain);
    }
    let first = *fills.first()?;
    let are_all = |verbs: &[&str]| fills.iter().all(|call| starts_with_word(call.name(), verbs));
    let is_inert = if is_buffer {
        are_all(&["write"])
    } else if CONTAINERS.iter().any(|class| unit.is_a(made, class)) {
        // Another library's collection may write through to something.
        are_all(&["add", "put", "append"]) && unit.type_of(made)?.name.starts_with("java.")
    } else {
        // An object that is given something at birth, or has no getter for what is set, may act on it.
        let class = unit.type_of(made)?;
        let is_property = |call: &Node<'t>| {
            // Of a library's class, a row of setters shows as much.
            let has = |verb: &str| {
                unit.has_member(&class, &call.name().replacen("set", verb, 1)).unwrap_or(fills.len() > 2)
            };
            call.arguments().count() == 1
                && (has("get") || has("is"))
                && unit.callee(*call).is_none_or(|setter| !setter.marks.is_static)
        };
        made.arguments().next().is_none() && are_all(&["set"]) && fills.iter().all(is_property)
    };
    is_inert.then(|| {
        let evidence = format!(
            "Line {} puts something into it, but nothing reads it, returns it or passes it on.",
            unit.line(first)
        );
        Finding::new(name, format!("{} is filled and never used", quote(name.text())), evidence)
    })
}
