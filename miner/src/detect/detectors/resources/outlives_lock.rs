//! A stream over guarded state that is returned from under the lock, and so runs without it.

use super::calls::method_around;
use super::locks::{is_locked_region, is_plain_collection};
use crate::detect::{Detector, Finding};
use crate::java::flow::surroundings;
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "outlives-lock",
    family: "concurrency",
    title: "A stream is read after its lock is released",
    why: "A stream does its work only when the caller consumes it, while other threads may be changing the source. Collect it under the lock.",
    example: [
        "final List<String> names = new ArrayList<>();\n\nsynchronized void add(String name) {\n    names.add(name);\n}\n\nsynchronized Stream<String> names() {\n    return names.stream();\n}",
        "final List<String> names = new ArrayList<>();\n\nsynchronized void add(String name) {\n    names.add(name);\n}\n\nsynchronized Stream<String> names() {\n    return List.copyOf(names).stream();\n}",
    ],
    pattern: BugPattern::Concurrency,
    consequence: Consequence::Wrong,
    confidence: 0.8,
    suppressed_by: &[],
    looks_at: &[Kind::Return],
    find,
};

fn find<'t>(unit: &Unit<'t>, exit: Node<'t>) -> Option<Finding> {
    let result = exit.parts().next().filter(|result| result.kind() == Kind::Call)?;
    // The callers of a private method may hold the lock as well.
    let method = method_around(exit).filter(|method| !method.has_modifier("private"))?;
    let region = surroundings(exit).find(|outer| is_locked_region(*outer));
    if region.is_none() && !method.has_modifier("synchronized") {
        return None;
    }
    unit.as_supertype(&unit.expected_type(result)?, "java.util.stream.BaseStream")?;
    let chain = Vec::from_iter(std::iter::successors(Some(result), |link| {
        link.child(Role::Object).filter(|_| link.kind() == Kind::Call)
    }));
    let source = *chain.last()?;
    let field = unit.variable_of(source).filter(|each| each.is_field())?;
    // A concurrent collection can be read with no lock, and a copy on the way is safe.
    let is_guarded = is_plain_collection(unit, field.initializer()?)
        || region.is_some() && !unit.type_of(source)?.name.starts_with("java.");
    if !is_guarded
        || chain
            .iter()
            .any(|link| matches!(link.name(), "collect" | "toList" | "clone" | "copy" | "snapshot"))
    {
        return None;
    }
    let evidence = format!(
        "`{}` returns it unconsumed, so it reads `{}` after the lock is released.",
        method.name(),
        field.name.text()
    );
    Some(Finding::new(result, "This stream runs without the lock".to_owned(), evidence))
}
