//! A Spring bean has a constructor for its dependencies and one without parameters, and marks neither.

use super::annotations::any_of;
use crate::detect::{Detector, Finding};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "unused-constructor",
    family: "unset-field",
    title: "Spring does not call the constructor that sets the fields",
    why: "Among several constructors, Spring takes the one without parameters. Mark the other \
          `@Autowired`.",
    example: [
        "@Service\nstatic class Till {\n    private Clock clock;\n\n    Till() {}\n\n    Till(Clock clock) {\n        this.clock = clock;\n    }\n\n    long now() {\n        return clock.millis();\n    }\n}",
        "@Service\nstatic class Till {\n    private Clock clock;\n\n    Till() {}\n\n    @Autowired\n    Till(Clock clock) {\n        this.clock = clock;\n    }\n\n    long now() {\n        return clock.millis();\n    }\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Crash,
    confidence: 0.85,
    suppressed_by: &[],
    looks_at: &[Kind::Class],
    find,
};

fn find<'t>(unit: &Unit<'t>, class: Node<'t>) -> Option<Finding> {
    any_of(class, &["Component", "Service", "Repository", "Controller", "RestController"])?;
    let constructors =
        Vec::from_iter(class.child(Role::Body)?.parts().filter(|member| member.kind() == Kind::Constructor));
    let plain = constructors.iter().find(|each| each.parameters().next().is_none())?;
    // Lombok may add a setter, and a member that was not parsed may assign anything.
    if constructors.iter().any(|each| any_of(*each, &["Autowired", "Inject"]).is_some())
        || plain.descendants().any(|node| node.kind() == Kind::ConstructorCall && node.keyword() == "this")
        || any_of(class, &["Data", "Setter"]).is_some()
        || !unit.tree.left_out.is_empty()
    {
        return None;
    }
    constructors.iter().filter(|each| *each != plain).find_map(|full| {
        let mut fields =
            full.descendants().filter(|node| node.is_written()).filter_map(|target| unit.variable_of(target));
        let field = fields.find(|field| {
            let uses = || unit.field_uses(field).into_iter();
            field.is_field()
                && field.initializer().is_none()
                && field.declaration.annotations().next().is_none()
                && uses().all(|used| !used.is_written() || full.contains(used))
                && uses().any(|used| used.is_dereferenced() && !full.contains(used))
        })?;
        let evidence = format!(
            "Only this constructor assigns it, and Spring calls the one on line {}.",
            unit.line(*plain)
        );
        Some(Finding::new(
            full.child(Role::Name)?,
            format!("`{}` stays null in the bean", field.name.text()),
            evidence,
        ))
    })
}
