//! `if (client == null) return new Client(); return client;`, where nothing ever assigns the field.

use super::shapes::{later, presence_test};
use crate::detect::{Detector, Finding};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "unstored-lazy-value",
    family: "unset-field",
    title: "A lazy getter never keeps what it creates",
    why: "Every call makes a new object. Assign it to the field.",
    example: [
        "private Random dice;\n\nRandom dice() {\n    if (dice == null) {\n        return new Random();\n    }\n    return dice;\n}",
        "private Random dice;\n\nRandom dice() {\n    if (dice == null) {\n        dice = new Random();\n    }\n    return dice;\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.85,
    suppressed_by: &[],
    looks_at: &[Kind::If],
    find,
};

fn find<'t>(unit: &Unit<'t>, choice: Node<'t>) -> Option<Finding> {
    let (tested, _) = presence_test(choice.child(Role::Condition)?).filter(|(_, if_null)| *if_null)?;
    let returned =
        |statement: Node<'t>| statement.parts().next().filter(|_| statement.kind() == Kind::Return);
    returned(later(choice).next()?).filter(|value| value.hash() == tested.hash())?;
    let made = returned(*choice.child(Role::Then)?.statements().last()?)?;
    let is_created = std::iter::successors(Some(made), |link| link.child(Role::Object))
        .any(|link| link.kind() == Kind::New);
    let field = unit.variable_of(tested).filter(|field| is_created && field.is_field())?;
    // A library or another class may set the field, and an empty collection is a default.
    let class = field.declaration.enclosing(&[Kind::ClassBody])?.parent()?;
    if field.declaration.annotations().chain(class.annotations()).next().is_some()
        || field.declaration.has_modifier("public")
        || field
            .initializer()
            .map_or(!field.declaration.has_modifier("private"), |value| value.kind() != Kind::Null)
        || ["java.util.Collection", "java.util.Map"].iter().any(|class| unit.is_a(tested, class))
        || made.descendants().any(Node::is_written)
        || unit.field_uses(field).into_iter().any(Node::is_written)
    {
        return None;
    }
    Some(Finding::new(
        made,
        format!("The new object is not stored in `{}`", field.name.text()),
        format!(
            "Nothing in this class assigns the field from line {}, so it stays null.",
            unit.line(field.name)
        ),
    ))
}
