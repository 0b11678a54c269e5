//! Which types can never have equal values.

use crate::java::{Type, Unit};

/// Classes under one of these interfaces are equal by their contents, whatever the class.
const CONTAINERS: [&str; 4] = ["java.util.List", "java.util.Set", "java.util.Map", "java.util.Map.Entry"];

pub(super) fn are_unrelated(unit: &Unit<'_>, a: &Type, b: &Type) -> bool {
    if [a, b].iter().any(|each| matches!(each.name.as_str(), "?" | "null" | "void")) {
        return false;
    }
    if a.unboxed().is_primitive() && b.unboxed().is_primitive() {
        return a.unboxed() != b.unboxed();
    }
    if unit.is_assignable(a, b) != Some(false) || unit.is_assignable(b, a) != Some(false) {
        return false;
    }
    let is_under = |of: &Type, name: &str| unit.as_supertype(of, name).is_some();
    let is_final = |of: &Type| {
        of.is("java.lang.String")
            || of.unboxed().is_primitive()
            || of.dimensions > 0
            || is_under(of, "java.lang.Enum")
    };
    if is_final(a) || is_final(b) {
        return true;
    }
    let container = |of: &Type| CONTAINERS.iter().position(|name| is_under(of, name));
    if let (Some(first), Some(second)) = (container(a), container(b)) {
        return first != second;
    }
    // A subclass could implement any interface, and two classes may inherit one `equals`.
    let root = |of: &Type| unit.declaring_type(of, "equals", 1).name;
    unit.is_class(a) && unit.is_class(b) && root(a) != root(b)
}
