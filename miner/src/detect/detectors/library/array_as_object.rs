//! An array is compared, hashed or printed with the methods of `Object`, which ignore its elements.

use super::constants::origin;
use super::operands::{argument, is_static_call, sides};
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "array-as-object",
    family: "equality",
    title: "An array is used as a plain object",
    why: "Arrays inherit `equals`, `hashCode` and `toString` from `Object`. The methods of \
          `java.util.Arrays` look at the elements.",
    example: [
        "String describe(int[] sizes) {\n    return \"sizes: \" + sizes;\n}",
        "String describe(int[] sizes) {\n    return \"sizes: \" + Arrays.toString(sizes);\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.88,
    suppressed_by: &["ArrayEquals", "ArrayHashCode", "ArrayToString", "ImplicitArrayToString"],
    looks_at: &[Kind::Call, Kind::Binary],
    find,
};

fn find<'t>(unit: &Unit<'t>, node: Node<'t>) -> Option<Finding> {
    let is_array = |value: &Node<'t>| {
        matches!(value.kind(), Kind::Name | Kind::FieldAccess | Kind::Call)
            && unit.type_of(*value).is_some_and(|found| found.dimensions > 0)
            // `Arrays.asList(array)` holds the array's elements.
            && !value.child(Role::Object).is_some_and(|list| matches!(origin(unit, list).name(), "asList" | "of"))
    };
    if node.kind() == Kind::Binary {
        let (left, right) = sides(node).filter(|_| node.operator() == "+")?;
        let array = [right, left].into_iter().find(is_array)?;
        let element = unit.type_of(array)?.element()?;
        // Characters and bytes may be meant as text, or be a secret.
        let is_text = element.is("char") || element.is("byte");
        // Varargs often stand for one optional value, which is then meant without brackets.
        let is_optional = unit.variable(array).is_some_and(|own| own.declaration.kind() == Kind::Varargs);
        let is_plain = element.dimensions == 0 && !is_text && !is_optional;
        let fixed = format!("java.util.Arrays.toString({})", array.text());
        return Some(if is_plain { printed(array).with_fix(array.range(), fixed) } else { printed(array) });
    }
    let on_objects = || is_static_call(unit, node, "java.util.Objects", &[node.name()]);
    let subject = || if on_objects() { argument(node, 0) } else { node.child(Role::Object) }.filter(is_array);
    match node.name() {
        "toString" => Some(printed(subject()?)),
        "equals" => {
            let (array, other) = (subject()?, node.arguments().last().filter(is_array)?);
            let evidence = format!(
                "This is false unless {} and {} are the very same array.",
                quote(array.text()),
                quote(other.text())
            );
            let finding =
                Finding::new(node, "`equals` on arrays ignores their elements".to_owned(), evidence);
            let own = unit.type_of(array)?;
            let is_plain = own.dimensions == 1 && unit.type_of(other)? == own && array.hash() != other.hash();
            let fixed = format!("java.util.Arrays.equals({}, {})", array.text(), other.text());
            Some(if is_plain { finding.with_fix(node.range(), fixed) } else { finding })
        }
        "hashCode" => {
            let evidence =
                format!("Two arrays with the elements of {} get different hashes.", quote(subject()?.text()));
            Some(Finding::new(node, "`hashCode` of an array ignores its elements".to_owned(), evidence))
        }
        "append" | "print" | "println" | "valueOf" => {
            let array = argument(node, 0).filter(is_array)?;
            // These have overloads that take the text of a `char[]`.
            let callee = unit.callee(node).filter(|callee| callee.owner.starts_with("java."))?;
            (unit.type_of(array)?.name != "char" && callee.parameter(0)?.is("java.lang.Object"))
                .then(|| printed(array))
        }
        _ => None,
    }
}

fn printed(array: Node<'_>) -> Finding {
    let title = format!("The array {} is printed without its elements", quote(array.text()));
    Finding::new(array, title, "The text holds only its type and a hash, such as `[B@1b6d3586`.".to_owned())
}
