//! The compile errors of code that parses, but may not stand where it does.

use super::problems::Problem;
use super::types::Type;
use super::unit::{Meaning, Unit};
use super::{jdk, scope};
use crate::java::flow::Step;
use crate::java::syntax::tree::{Kind, Node, Role};

pub(super) fn problem<'t>(unit: &Unit<'t>, node: Node<'t>) -> Option<Problem> {
    let own = match node.kind() {
        Kind::Name if node.is_expression() => name_problem(unit, node),
        Kind::Name => is_read_unassigned(unit, node).then(|| Problem::Unassigned(node.text().to_owned())),
        Kind::This if is_static_context(node) => Some(Problem::Misplaced("this")),
        Kind::Call if node.child(Role::Object).is_none() => bare_call_problem(unit, node),
        Kind::Jump if node.jump_target().is_none() => Some(Problem::Misplaced("jump")),
        Kind::Method => {
            let has_result = node.child(Role::Type).is_some_and(|result| result.text() != "void");
            (has_result && node.child(Role::Body).is_some_and(Node::can_complete))
                .then_some(Problem::Misplaced("end of the method"))
        }
        Kind::Block | Kind::SwitchGroup => {
            let statements = node.statements();
            statements.iter().rev().skip(1).any(|each| !each.can_complete()).then_some(Problem::Unreachable)
        }
        _ => None,
    };
    own.or_else(|| misuse(unit, node).map(Problem::Misplaced))
}

/// What the place of an expression needs, if the expression is not that.
fn misuse<'t>(unit: &Unit<'t>, node: Node<'t>) -> Option<&'static str> {
    let parent = node.parent().filter(|_| node.is_expression())?;
    let value = node.without_parentheses();
    let is_statement = match parent.kind() {
        // The arm of a switch expression is a value.
        Kind::ExpressionStatement => parent.parent_kind() != Kind::SwitchRule,
        Kind::For => node.role() != Role::Condition,
        _ => false,
    };
    let is_null = |side: Node<'t>| side.without_parentheses().kind() == Kind::Null;
    let is_primitive = || unit.type_of(node).is_some_and(|found| found.is_primitive());
    let is_void = || unit.type_of(node).is_some_and(|found| found.is("void"));
    if is_statement && !node.is_statement_expression() {
        Some("statement")
    } else if node.is_written() && !matches!(value.kind(), Kind::Name | Kind::FieldAccess | Kind::Index) {
        Some("variable")
    } else if node.role() == Role::Object && matches!(value.kind(), Kind::Null | Kind::Lambda) {
        Some("receiver")
    } else if matches!(parent.operator(), "==" | "!=") && parent.parts().any(is_null) && is_primitive()
        || parent.kind() == Kind::InstanceOf && is_primitive()
    {
        Some("reference")
    } else if (node.role() == Role::Object || matches!(parent.kind(), Kind::Binary | Kind::Cast)) && is_void()
    {
        Some("value")
    } else if node.kind().is_invocation()
        && (parent.kind() == Kind::SwitchLabel || node.enclosing(&[Kind::Annotation]).is_some())
    {
        Some("constant")
    } else {
        None
    }
}

fn name_problem<'t>(unit: &Unit<'t>, name: Node<'t>) -> Option<Problem> {
    let is_qualifier = name.role() == Role::Object || name.parent_kind() == Kind::MethodReference;
    match unit.meaning(name) {
        Meaning::Class(_) if is_qualifier => None,
        // A field in mixed case looks like a class until its import is seen.
        Meaning::Class(_) => {
            unit.static_import_of(name.text()).is_none().then_some(Problem::Misplaced("class"))
        }
        Meaning::Variable(variable) => {
            let is_final = variable.declaration.has_modifier("final") && variable.initializer().is_some();
            let needs_instance = variable.is_field()
                && !variable.declaration.has_modifier("static")
                && variable.declaration.enclosing(&[Kind::Class, Kind::Interface]).map(Node::kind)
                    == Some(Kind::Class);
            (is_final && name.is_written() || needs_instance && is_static_context(name))
                .then_some(Problem::Misplaced("variable"))
        }
        Meaning::Field(_) => is_imported_twice(unit, name.text(), name, |owner| {
            unit.field_of(owner, name.text()).map(|field| field.owner)
        })
        .then(|| Problem::AmbiguousName(name.text().to_owned())),
        Meaning::Unknown => None,
    }
}

/// Two wildcard imports supply the class, or an inherited class hides the imported one. This takes
/// too long to ask of a whole member, so it is asked of the names that a patch brings.
pub(crate) fn class_name_problem<'t>(unit: &Unit<'t>, name: Node<'t>) -> Option<Problem> {
    let names_class = match name.kind() {
        Kind::TypeName => name.parent_kind() != Kind::QualifiedType,
        kind => kind == Kind::Name && name.is_expression() && unit.class_of_qualifier(name).is_some(),
    };
    names_class.then_some(())?;
    let (text, file) = (name.text(), &unit.declarations);
    let meant = unit.class_named(text, name).filter(|class| !unit.declares(class))?;
    let has = |package: &str| jdk::has(package, text) || unit.classpath.has(package, text);
    let wildcards = file.imports.iter().filter(|import| import.wildcard && !import.is_static);
    let mut packages = Vec::from_iter(wildcards.map(|import| import.name.as_str()).chain(["java.lang"]));
    packages.sort_unstable();
    packages.dedup();
    let is_ambiguous = file.import_of(text).is_none()
        && !has(&file.package)
        && packages.into_iter().filter(|package| has(package)).count() > 1;
    let is_hidden = unit.enclosing_types(name).iter().any(|own| {
        let hierarchy = unit.hierarchy(own);
        let mut nested = hierarchy.types.iter().map(|supertype| format!("{}.{text}", supertype.name));
        nested.any(|nested| {
            let is_visible =
                |class: super::unit::ClassRef| unit.can_access(&nested, class.get().marks.visibility, name);
            nested != meant.as_str() && unit.class(&nested).is_some_and(is_visible)
        })
    });
    (is_ambiguous || is_hidden).then(|| Problem::AmbiguousName(text.to_owned()))
}

fn bare_call_problem<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<Problem> {
    let name = call.name();
    let around = unit.enclosing_types(call);
    let answers = Vec::from_iter(around.iter().map(|own| unit.has_member(own, name)));
    if answers.contains(&Some(true)) {
        let needs_instance = unit.callee(call).is_some_and(|callee| !callee.marks.is_static);
        return (needs_instance && is_static_context(call)).then_some(Problem::Misplaced("instance method"));
    }
    // The methods of an anonymous or local class are not among the file's declarations.
    let bodies = call.ancestors().filter(|outer| outer.kind() == Kind::ClassBody);
    if bodies.flat_map(Node::parts).any(|member| member.kind() == Kind::Method && member.name() == name) {
        return None;
    }
    if unit.static_import_of(name).is_some() {
        let declaring = |owner: &Type| {
            let mut fitting = unit.overloads(call, owner).into_iter().map(|(callee, _)| callee);
            fitting.find(|callee| callee.marks.is_static).map(|callee| callee.owner)
        };
        return is_imported_twice(unit, name, call, declaring)
            .then(|| Problem::AmbiguousName(name.to_owned()));
    }
    let imported = unit.static_import_owners(name);
    let is_certain =
        !answers.contains(&None) && imported.iter().all(|owner| unit.has_member(owner, name).is_some());
    Some(if is_certain { Problem::UnknownName(name.to_owned()) } else { Problem::unseen(name) })
}

/// Whether static imports of equal rank supply different members for a name. `declaring` gives the
/// class that declares the member which an import supplies.
fn is_imported_twice<'t>(
    unit: &Unit<'t>,
    name: &str,
    at: Node<'t>,
    declaring: impl Fn(&Type) -> Option<smol_str::SmolStr>,
) -> bool {
    let imports = &unit.declarations.imports;
    // An import by name hides those by wildcard.
    let is_named = unit.declarations.import_of(name).is_some();
    let is_wildcard = |owner: &Type| imports.iter().any(|each| each.wildcard && each.name == owner.name);
    let owners = unit.static_import_owners(name);
    let mut suppliers = owners.iter().filter(|owner| !is_named || !is_wildcard(owner)).filter_map(declaring);
    suppliers.next().is_some_and(|first| suppliers.any(|other| other != first))
        && unit.enclosing_types(at).iter().all(|own| unit.has_member(own, name) != Some(true))
}

fn is_static_context(node: Node<'_>) -> bool {
    let member =
        node.ancestors().find(|outer| matches!(outer.parent_kind(), Kind::ClassBody | Kind::EnumMembers));
    member.is_some_and(|member| member.has_modifier("static") || member.keyword() == "static")
}

/// Whether a name declares a local without a value, and some path reads it before it has one.
fn is_read_unassigned<'t>(unit: &Unit<'t>, name: Node<'t>) -> bool {
    let blank = scope::declared_by(name)
        .filter(|variable| variable.declaration.kind() == Kind::Local && variable.initializer().is_none());
    let Some((variable, function)) = blank.and_then(|blank| Some((blank, unit.function(name)?))) else {
        return false;
    };
    let uses = unit.uses(&variable);
    let assigns = |step: Step<'t>| {
        matches!(step, Step::Done(node) if node.kind() == Kind::Assignment
            && node.child(Role::Left).is_some_and(|target| uses.contains(&target)))
    };
    let reached = function.reachable(None, assigns);
    reached.iter().any(|step| matches!(step, Step::Done(node) if uses.contains(node)))
}
