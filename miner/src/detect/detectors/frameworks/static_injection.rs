//! A static field is annotated for injection, which Spring passes over.

use super::annotations::any_of;
use crate::detect::{Detector, Finding};
use crate::java::{Kind, Node, Unit, simple_name};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "static-injection",
    family: "unset-field",
    title: "A static field is never injected",
    why: "Spring injects only into instances. Drop `static`, or assign the field in a setter that is not \
          static.",
    example: ["@Autowired\nstatic Clock clock;", "@Autowired\nClock clock;"],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Crash,
    confidence: 0.92,
    suppressed_by: &[],
    looks_at: &[Kind::Field],
    find,
};

fn find<'t>(unit: &Unit<'t>, field: Node<'t>) -> Option<Finding> {
    let annotation = any_of(field, &["Autowired", "Value"]).filter(|_| field.has_modifier("static"))?;
    let name = field.declared_name()?;
    // Other containers have annotations of these names.
    let is_foreign = unit.declarations.imports.iter().any(|import| {
        simple_name(&import.name) == annotation.name() && !import.name.starts_with("org.springframework.")
    });
    // A setter may do the work, and leave the annotation merely idle.
    if is_foreign
        || !unit.tree.left_out.is_empty()
        || unit.field_uses(unit.variable(name)?).into_iter().any(Node::is_written)
    {
        return None;
    }
    let evidence =
        format!("`@{}` has no effect on a static field, and nothing else assigns it.", annotation.name());
    Some(Finding::new(name, format!("`{}` is never injected", name.text()), evidence))
}
