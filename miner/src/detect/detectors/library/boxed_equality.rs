//! `==` between two boxed numbers, which compares the objects and not their values.

use super::identity;
use super::operands::sides;
use crate::detect::{Detector, Finding};
use crate::java::{Kind, Node, Type, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "boxed-equality",
    family: "equality",
    title: "Boxed numbers are compared with `==`",
    why: "Java shares boxes only for whole numbers from -128 to 127, so the test works on small values \
          and fails on larger ones.",
    example: [
        "boolean isSame(Long a, Long b) {\n    return a == b;\n}",
        "boolean isSame(Long a, Long b) {\n    return Objects.equals(a, b);\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.9,
    suppressed_by: &["BoxedPrimitiveEquality", "NumberEquality", "ReferenceEquality"],
    looks_at: &[Kind::Binary],
    find,
};

fn find<'t>(unit: &Unit<'t>, test: Node<'t>) -> Option<Finding> {
    let (left, right) = sides(test).filter(|_| matches!(test.operator(), "==" | "!="))?;
    if left.kind().is_literal() || right.kind().is_literal() {
        return None;
    }
    // Every `Boolean` and `Byte` is shared.
    let is_box = |of: &Type| {
        !of.is_primitive()
            && ["short", "int", "long", "float", "double"].iter().any(|name| of.unboxed().is(name))
    };
    let boxed = unit.type_of(left).filter(is_box)?;
    if unit.type_of(right)? != boxed
        || identity::is_shortcut(test, left, right)
        || identity::is_explained(test)
    {
        return None;
    }
    let title = format!("Two `{}` objects are compared with `{}`", boxed.to_source(), test.operator());
    Some(
        identity::finding(test, left, right, title)
            .with_fix(test.range(), identity::by_value(test, left, right)),
    )
}
