//! A parameter or field that is declared `@Nullable` is dereferenced or unboxed with no test.

use super::demand::{Demand, demand, may_be_demanded};
use super::result_use::is_caught;
use crate::detect::{Detector, Finding, quote};
use crate::java::flow::Value;
use crate::java::{Kind, Node, Role, Unit, Variable};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "nullable-variable",
    family: "null-result",
    title: "A value that is declared nullable is used without a test",
    why: "For null this throws a `NullPointerException`. Test it first, or correct the declaration.",
    example: [
        "int twice(@Nullable Integer count) {\n    return count * 2;\n}",
        "int twice(@Nullable Integer count) {\n    return count == null ? 0 : count * 2;\n}",
    ],
    pattern: BugPattern::Memory,
    consequence: Consequence::Crash,
    confidence: 0.75,
    suppressed_by: &["ConstantConditions", "DataFlowIssue", "NullAway"],
    looks_at: &[Kind::Name, Kind::FieldAccess],
    find,
};

fn find<'t>(unit: &Unit<'t>, value: Node<'t>) -> Option<Finding> {
    if !may_be_demanded(value) {
        return None;
    }
    // `other.field`, where `other` is of the class that it stands in.
    let of_other = || {
        let mut namesakes = unit.visible_variables(value.name(), value);
        let field = namesakes.find(|field| value.kind() == Kind::FieldAccess && field.is_field())?;
        (unit.type_of(value.child(Role::Object)?)?.name == unit.enclosing_types(field.name).first()?.name)
            .then_some(field)
    };
    let variable = unit.variable_of(value).or_else(of_other)?;
    let reason = why_null(unit, variable)?;
    let demand = demand(unit, value)?;
    // An override copies its annotations, whatever its one caller passes.
    if !variable.is_field() && reason.contains("Nullable") && value.member()?.annotation("Override").is_some()
    {
        return None;
    }
    // A field is often null only before its object is started, and `@Nullable T[]` is about the elements.
    let own = unit.variable_type(variable)?;
    let is_lasting =
        variable.declaration.has_modifier("final") || variable.declaration.annotation("Autowired").is_some();
    let is_open_to_all = value.member()?.has_modifier("public");
    if variable.is_field() && !matches!(demand, Demand::Unboxed) && !(is_lasting && is_open_to_all)
        || own.dimensions > 0 && variable.declaration.annotations().next().is_some()
        || own.is("java.util.Optional")
        || own.is_primitive()
    {
        return None;
    }
    // Any earlier mention may be a test, a default or a check, and any branch may depend on one.
    let mut before =
        value.member()?.child(Role::Body)?.descendants().take_while(|node| node.index() < value.index());
    let is_open = !before.any(|node| {
        node.is_leaf() && node.hash() == variable.name.hash()
            || node.role() == Role::Condition && !node.contains(value)
    });
    if !is_open || is_caught(value) || !matches!(unit.value(value)?, Value::Unknown | Value::Untested { .. })
    {
        return None;
    }
    let name = quote(variable.name.text());
    let evidence = format!("{name} {reason}, and here it is {}.", demand.describe());
    Some(Finding::new(value, format!("{name} can be null here"), evidence))
}

/// What in its declaration says that a variable can be null.
fn why_null<'t>(unit: &Unit<'t>, variable: &Variable<'t>) -> Option<String> {
    let declaration = variable.declaration;
    let annotation = declaration.annotations().find(|each| {
        let words = || String::from_iter(each.leaves().map(Node::text));
        match each.name() {
            "RequestParam" | "RequestHeader" | "Autowired" => {
                words().contains("required=false")
                    && !words().contains("defaultValue")
                    && variable.initializer().is_none()
            }
            // Any other annotation may give it a default, or require it. A collection comes empty.
            "QueryParam" | "HeaderParam" => {
                declaration.annotations().count() == 1
                    && unit.variable_type(variable).is_some_and(|own| own.arguments.is_empty())
            }
            name => name.ends_with("Nullable") && !name.contains("Not") || name == "CheckForNull",
        }
    });
    let declared =
        annotation.map(|mark| format!("is declared {} on line {}", quote(mark.text()), unit.line(mark)));
    declared.or_else(|| {
        is_proxy_arguments(declaration).then(|| "is null for a method with no parameters".to_owned())
    })
}

/// The last parameter of `InvocationHandler.invoke`.
fn is_proxy_arguments(declaration: Node<'_>) -> bool {
    let is_handler = |method: Node<'_>| {
        let types = method.parameters().filter_map(|parameter| parameter.child(Role::Type)).map(Node::text);
        method.name() == "invoke" && types.eq(["Object", "Method", "Object[]"])
    };
    declaration.kind() == Kind::Parameter
        && declaration.child(Role::Type).is_some_and(|own| own.text() == "Object[]")
        && declaration.member().is_some_and(is_handler)
}
