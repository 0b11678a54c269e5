//! A value is used on a path where it was found to be null, or was set to null.

use super::demand::{demand, may_be_demanded};
use super::null_test_joined::joint;
use super::result_use::is_caught;
use crate::detect::{Detector, Finding, quote};
use crate::java::flow::{Null, Step, Value, bare};
use crate::java::pattern::rewrite::layout::{indent_step, indentation};
use crate::java::{Kind, Node, Role, Unit, is_logging, null_test, starts_with_word};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "null-path",
    family: "null-belief",
    title: "A value is used on a path where it is null",
    why: "That path ends in a `NullPointerException`. Leave it before the use, or give the value a default.",
    example: [
        "int width(String name) {\n    if (name == null) {\n        System.out.println(\"no name\");\n    }\n    return name.length();\n}",
        "int width(String name) {\n    if (name == null) {\n        System.out.println(\"no name\");\n        return 0;\n    }\n    return name.length();\n}",
    ],
    pattern: BugPattern::Memory,
    consequence: Consequence::Crash,
    confidence: 0.82,
    suppressed_by: &["ConstantConditions", "DataFlowIssue", "NullAway"],
    looks_at: &[Kind::Name, Kind::Call, Kind::FieldAccess, Kind::Null],
    find,
};

fn find<'t>(unit: &Unit<'t>, value: Node<'t>) -> Option<Finding> {
    if !may_be_demanded(value) || value.text().starts_with(char::is_uppercase) && value.kind() == Kind::Name {
        return None;
    }
    if value.kind() == Kind::Null {
        let used = demand(unit, value).filter(|_| !is_caught(value))?.describe();
        return Some(Finding::new(
            value,
            "This null ends in an exception".to_owned(),
            format!("It is {used}."),
        ));
    }
    let Value::Null(null) = unit.value(value)? else { return None };
    let test = null_test(null.origin);
    let is_local = unit.variable(value).is_some_and(|variable| !variable.is_field());
    // `isEmpty(x)` is as often about an empty value as about a missing one.
    if test.is_some_and(|test| !test.is_exact) || joint(null.origin, value).is_some() || is_caught(value) {
        return None;
    }
    // A test in `finally` is there for the paths that throw, which do not come this way.
    if test.is_some() && null.origin.enclosing(&[Kind::Finally]).is_some_and(|clause| !clause.contains(value))
    {
        return None;
    }
    // A field may be set again by any call or by another thread.
    if !is_local && (!null.calls.is_empty() || test.is_none() && !null.is_certain) {
        return None;
    }
    // A test of a final field is mostly a habit. `unguarded-field` knows those that can be null.
    if !null.is_certain
        && unit.variable_of(value).is_some_and(|own| own.is_field() && own.declaration.has_modifier("final"))
    {
        return None;
    }
    let used = demand(unit, value)?.describe();
    if !null.is_certain && !is_feasible(unit, &null, value) {
        return None;
    }
    // `if (x != null) …` and a bare use later is mostly a needless test. It is a slip where the null
    // case is reported and then goes on, or where the value is known to be missing at times.
    if test.is_some() && !null.is_certain && !is_reported(null.origin) && !is_sometimes_missing(unit, value) {
        return None;
    }
    let (name, line) = (quote(value.text()), unit.line(null.origin));
    let title = format!("{name} {} null here", if null.is_certain { "is always" } else { "can be" });
    let evidence = match (test, null.is_certain) {
        (Some(_), true) => {
            format!("This runs only when the test on line {line} has found {name} null, yet it is {used}.")
        }
        (Some(_), false) => format!(
            "Line {line} allows for {name} being null, and that case goes on to here, where it is {used}."
        ),
        (None, true) => {
            format!("{name} is set to null on line {line}, and is not assigned before it is {used}.")
        }
        (None, false) => format!(
            "{name} is set to null on line {line}, and stays null {}. Here it is {used}.",
            path(unit, &null)
        ),
    };
    let finding = Finding { cause: Some(null.origin.range().start), ..Finding::new(value, title, evidence) };
    Some(match guarded_release(value).filter(|_| test.is_none() && !null.is_certain) {
        Some((statement, text)) => finding.with_fix(statement.range(), text),
        None => finding,
    })
}

/// A `finally` has nothing to release if its `try` failed before it got the value.
fn guarded_release(value: Node<'_>) -> Option<(Node<'_>, String)> {
    let statement = value.receiver_of()?.parent().filter(|each| each.kind() == Kind::ExpressionStatement)?;
    let block = statement.parent().filter(|block| block.parent_kind() == Kind::Finally)?;
    let is_only_use = block.descendants().filter(|other| other.hash() == value.hash()).count() == 1;
    let (margin, step) = (indentation(value.source(), statement.range().start), indent_step(statement));
    let text = format!("if ({} != null) {{\n{margin}{step}{}\n{margin}}}", value.text(), statement.text());
    (is_only_use && !statement.text().contains('\n')).then_some((statement, text))
}

/// Whether nothing on the way from the null to its use can be a test of it in disguise.
fn is_feasible<'t>(unit: &Unit<'t>, null: &Null<'t>, value: Node<'t>) -> bool {
    let always_returns = |call: &Node<'t>| {
        starts_with_word(call.name(), &["set", "put", "add", "append", "close"])
            || unit
                .callee(*call)
                .is_some_and(|callee| callee.is_never_null() && !matches!(call.name(), "exit" | "halt"))
    };
    let start = match null_test(null.origin) {
        // In `if (a == null && b == null) return;` the other branches tell which of the two is there.
        Some(_) if !null.reasons.is_empty() || !null.calls.iter().all(always_returns) => return false,
        Some(test) => Step::Assume(null.origin, test.if_null),
        // The cases of a `switch`, or of a chain of `else if`, may be all that there are.
        None if null.reasons.iter().any(|(branch, _)| is_last_case(*branch)) => return false,
        // The handler may end the program, or throw.
        None if has_handler_that_may_leave(null.origin, value, &always_returns) => return false,
        None => Step::Done(null.origin),
    };
    let avoids_use = |step: &Step<'t>| match step {
        Step::Done(node) => node.kind() == Kind::Throw && value.enclosing(&[Kind::Finally]).is_none(),
        step => *step == Step::Exit,
    };
    null.guards.is_empty()
        && unit.function(value).is_some_and(|function| {
            !function.reachable(Some(start), |step| step == Step::Done(value)).iter().any(avoids_use)
        })
}

/// Whether a test for null only reports it, in a branch that ends with a call.
fn is_reported(test: Node<'_>) -> bool {
    let choice =
        test.enclosing(&[Kind::If, Kind::Ternary]).filter(|choice| choice.child(Role::Else).is_none());
    let last = choice.and_then(|choice| choice.child(Role::Then)?.statements().pop()?.parts().next());
    null_test(test).is_some_and(|test| test.if_null) && last.is_some_and(|call| call.kind() == Kind::Call)
}

fn is_sometimes_missing<'t>(unit: &Unit<'t>, value: Node<'t>) -> bool {
    let variable = unit.variable_of(value);
    let source = variable.map_or(Some(value), |variable| variable.initializer()).map(bare);
    let is_nullable = |call: Node<'t>| {
        call.kind() == Kind::Call
            && (unit.callee(call).is_some_and(|callee| callee.marks.nullable)
                || !unit.null_sources(call).is_empty())
    };
    source.is_some_and(is_nullable)
        || variable.is_some_and(|variable| variable.declaration.annotation("Nullable").is_some())
}

fn is_last_case(branch: Node<'_>) -> bool {
    branch.kind() == Kind::Switch
        || branch.enclosing(&[Kind::If, Kind::Block]).is_some_and(|choice| {
            choice.kind() == Kind::If && (choice.role() == Role::Else || choice.child(Role::Else).is_some())
        })
}

fn has_handler_that_may_leave<'t>(
    origin: Node<'t>,
    value: Node<'t>,
    always_returns: &dyn Fn(&Node<'t>) -> bool,
) -> bool {
    let between = origin.member().into_iter().flat_map(Node::descendants).filter(|node| {
        node.kind() == Kind::Catch && node.index() > origin.index() && node.indices().end <= value.index()
    });
    let mut last_calls =
        between.filter_map(|clause| clause.child(Role::Body)?.parts().last()?.parts().next());
    value.enclosing(&[Kind::Finally]).is_none()
        && last_calls.any(|call| call.kind() == Kind::Call && !is_logging(call) && !always_returns(&call))
}

/// The branch that leaves the variable null, in words.
fn path<'t>(unit: &Unit<'t>, null: &Null<'t>) -> String {
    match null.reasons.last() {
        Some((branch, false)) if branch.kind() == Kind::ForEach => {
            format!("if the loop on line {} does not assign it", unit.line(*branch))
        }
        _ => "if a branch or an exception skips its assignment".to_owned(),
    }
}
