//! The conditions that say whether a value is null.

use super::values::bare;
use crate::java::{Kind, Node, Role};

#[derive(Clone, Copy)]
pub(crate) struct NullTest<'t> {
    pub subject: Node<'t>,
    /// What the condition comes to for null.
    pub if_null: bool,
    /// Only null gives that answer. `isEmpty(x)` gives it for other values too.
    pub is_exact: bool,
}

/// `x == null`, `x instanceof T`, or a static helper such as `isEmpty(x)` or `Objects.nonNull(x)`.
pub(crate) fn null_test(condition: Node<'_>) -> Option<NullTest<'_>> {
    let (subject, if_null, is_exact) = match condition.kind() {
        Kind::Binary if matches!(condition.operator(), "==" | "!=") => {
            let (left, right) = (condition.child(Role::Left)?, condition.child(Role::Right)?);
            let subject = match (bare(left).kind(), bare(right).kind()) {
                (_, Kind::Null) => left,
                (Kind::Null, _) => right,
                _ => return None,
            };
            (subject, condition.operator() == "==", true)
        }
        Kind::InstanceOf => (condition.child(Role::Left)?, false, false),
        Kind::Call if condition.arguments().count() == 1 => {
            let is_static = condition
                .child(Role::Object)
                .is_none_or(|owner| owner.text().starts_with(char::is_uppercase));
            let (if_null, is_exact) = match condition.name() {
                "isNull" => (true, true),
                "nonNull" | "isNotNull" => (false, true),
                "isEmpty" | "isBlank" | "isNullOrEmpty" | "isEmptyMap" => (true, false),
                "isNotEmpty" | "isNotBlank" | "isNoneBlank" | "isNoneEmpty" | "isNotEmptyMap" | "hasText"
                | "hasLength" => (false, false),
                _ => return None,
            };
            (condition.arguments().next().filter(|_| is_static)?, if_null, is_exact)
        }
        _ => return None,
    };
    Some(NullTest { subject, if_null, is_exact })
}

/// `optional.orElse(null)` or `map.getOrDefault(key, null)`.
pub(crate) fn defaults_to_null(call: Node<'_>) -> bool {
    call.kind() == Kind::Call
        && matches!(call.name(), "orElse" | "getOrDefault")
        && call.arguments().last().is_some_and(|default| default.kind() == Kind::Null)
}
