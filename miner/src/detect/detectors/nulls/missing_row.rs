//! `mapper.selectById(id).getName()`: MyBatis returns null when no row matches.

use super::demand::may_be_demanded;
use super::result_use::bare_use;
use crate::detect::{Detector, Finding, quote};
use crate::java::flow::bare;
use crate::java::{Kind, Node, Role, Unit, starts_with_word};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "missing-row",
    family: "null-result",
    title: "A query that finds no row returns null",
    why: "A stale or mistaken key then ends in a `NullPointerException`. Say that the row was not found.",
    example: [
        "interface OrderMapper {\n    Order selectById(long id);\n}\n\nstatic class Order {\n    int total = 1;\n}\n\nint total(OrderMapper orders, long id) {\n    Order order = orders.selectById(id);\n    return order.total;\n}",
        "interface OrderMapper {\n    Order selectById(long id);\n}\n\nstatic class Order {\n    int total = 1;\n}\n\nint total(OrderMapper orders, long id) {\n    Order order = orders.selectById(id);\n    return order == null ? 0 : order.total;\n}",
    ],
    pattern: BugPattern::Memory,
    consequence: Consequence::Crash,
    confidence: 0.75,
    suppressed_by: &["ConstantConditions", "DataFlowIssue", "NullAway"],
    looks_at: &[Kind::Call],
    find,
};

/// The finders that MyBatis Plus and MyBatis Generator give every mapper.
const INHERITED: [&str; 3] = ["selectById", "selectOne", "selectByPrimaryKey"];

fn find<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<Finding> {
    if !starts_with_word(call.name(), &["select", "query", "find", "get"]) || !may_be_demanded(call) {
        return None;
    }
    let mapper = unit.type_of(call.child(Role::Object)?)?;
    if !mapper.name.ends_with("Mapper") {
        return None;
    }
    // A list or a page comes back empty, and a count always has a row.
    let gives_entity = || {
        unit.type_of(call).is_some_and(|row| {
            !row.name.starts_with("java.")
                && !row.is_primitive()
                && row.arguments.is_empty()
                && row.dimensions == 0
        })
    };
    let is_finder = match unit.summary(call) {
        Some(summary) => !summary.has_body && gives_entity(),
        None => INHERITED.contains(&call.name()),
    };
    // A key that was read from another row is kept right by the schema. One from a caller is not.
    let is_from_caller =
        |key: Node<'t>| unit.variable(bare(key)).is_some_and(|key| key.declaration.kind() == Kind::Parameter);
    let is_open = call.member().is_some_and(|method| !method.has_modifier("private"));
    if !is_finder || !is_open || !call.arguments().any(is_from_caller) {
        return None;
    }
    Some(
        bare_use(unit, call)?
            .finding(unit, &format!("{} returns null when no row matches.", quote(call.name()))),
    )
}
