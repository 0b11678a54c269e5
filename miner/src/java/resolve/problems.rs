//! The compile errors that can be told without a build.
//!
//! What is not certain is `Unproven`, or is not reported. A patch fits its place when the member has
//! no problem afterwards that it did not have before, so this module's own blind spots cancel out.

use super::misplaced;
use super::scope::declared_by;
use super::types::Type;
use super::unit::{Meaning, Unit};
use crate::java::syntax::tree::{Kind, Node, Role};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Problem {
    Syntax,
    UnknownName(String),
    DuplicateName(String),
    /// A field is used where a local of its name could be meant, as after a change of scope.
    AmbiguousName(String),
    NoSuchMember(String),
    Inaccessible(String),
    Deprecated(String),
    TooNew(String),
    WrongType(String),
    /// A lambda or inner class uses a variable that is assigned again.
    NotFinal(String),
    UnhandledException(String),
    NeverThrown(String),
    /// Code that the language does not allow there, with a word that tells the cases apart.
    Misplaced(&'static str),
    Unreachable,
    Unassigned(String),
    /// It may be harmless. The sentence says what a person must look at.
    Unproven(String),
}

impl Problem {
    /// The class that would have to declare a member inherits from one that is out of sight.
    pub(super) fn unseen(member: &str) -> Self {
        Self::Unproven(format!("Make sure that `{member}` exists here."))
    }

    /// What a person must do besides, where the patch itself is right.
    pub fn follow_up(&self) -> Option<String> {
        match self {
            Self::NeverThrown(caught) => {
                Some(format!("The `catch` of `{}` must then go.", crate::java::simple_name(caught)))
            }
            Self::Unreachable => {
                Some("As it stands here, a statement could not be reached, so mind the order.".to_owned())
            }
            Self::Unassigned(name) => Some(format!("`{name}` then needs a value on every path.")),
            Self::Unproven(note) => Some(note.clone()),
            _ => None,
        }
    }
}

pub(crate) fn problems<'t>(unit: &Unit<'t>, member: Node<'t>, level: u8) -> Vec<Problem> {
    if member.is_broken() {
        return vec![Problem::Syntax];
    }
    let mut found = Vec::new();
    for node in member.descendants() {
        if syntax_level(node) > level {
            found.push(Problem::TooNew(format!("{:?}", node.kind())));
        }
        match node.kind() {
            // The key of an annotation's element is no variable.
            Kind::Name
                if node.next_sibling().is_some_and(|next| next.text() == "=")
                    && node.parent_kind() == Kind::Other => {}
            Kind::Name => found.extend(name_problem(unit, node)),
            Kind::TypeName if node.parent_kind() != Kind::QualifiedType => {
                found.extend(class_problem(unit, &unit.written_type(node).name, node, level));
            }
            Kind::Call | Kind::New | Kind::FieldAccess => found.extend(member_problem(unit, node, level)),
            Kind::Catch => found.extend(never_thrown(unit, node)),
            Kind::ForEach => found.extend(element_problem(unit, node)),
            _ => {}
        }
        found.extend(misplaced::problem(unit, node));
        found.extend(type_problem(unit, node));
        let unhandled =
            thrown_by(unit, node).into_iter().flatten().filter(|thrown| !is_handled(unit, thrown, node));
        found.extend(unhandled.map(|thrown| Problem::UnhandledException(thrown.to_string())));
    }
    found
}

fn syntax_level(node: Node<'_>) -> u8 {
    match node.kind() {
        Kind::Resource => 7,
        Kind::TypeArguments if node.parts().next().is_none() => 7,
        Kind::Lambda | Kind::MethodReference => 8,
        Kind::TypeName if node.text() == "var" => 10,
        Kind::SwitchRule => 14,
        Kind::String if node.text().starts_with("\"\"\"") => 15,
        Kind::InstanceOf if node.child(Role::Name).is_some() => 16,
        _ => 0,
    }
}

fn name_problem<'t>(unit: &Unit<'t>, name: Node<'t>) -> Option<Problem> {
    let text = || name.text().to_owned();
    if declared_by(name).is_some_and(|variable| !variable.is_field()) {
        let class = |node: Node<'t>| node.ancestors().find(|outer| outer.kind() == Kind::ClassBody);
        let mut others =
            unit.visible_variables(name.text(), name).filter(|other| other.name != name && !other.is_field());
        return others.any(|other| class(other.name) == class(name)).then(|| Problem::DuplicateName(text()));
    }
    if !name.is_expression() {
        return None;
    }
    match unit.meaning(name) {
        Meaning::Unknown if unit.static_import_of(name.text()).is_none() => {
            Some(Problem::UnknownName(text()))
        }
        Meaning::Field(_) if has_local_namesake(name) => Some(Problem::AmbiguousName(text())),
        Meaning::Variable(variable) if variable.is_field() => {
            has_local_namesake(name).then(|| Problem::AmbiguousName(text()))
        }
        Meaning::Variable(variable) => {
            let captured = name.ancestors().any(|outer| {
                matches!(outer.kind(), Kind::Lambda | Kind::ClassBody) && !outer.contains(variable.name)
            });
            let assigned = |place: &Node<'_>| {
                place.parent_kind() == Kind::Update
                    || place.parent_kind() == Kind::Assignment && place.role() == Role::Left
            };
            (captured && unit.uses(&variable).iter().any(assigned)).then(|| Problem::NotFinal(text()))
        }
        _ => None,
    }
}

fn has_local_namesake(name: Node<'_>) -> bool {
    name.member().into_iter().flat_map(Node::leaves).any(|other| {
        other.hash() == name.hash() && other.parent_kind() == Kind::Declarator && !other.is_expression()
    })
}

fn class_problem<'t>(unit: &Unit<'t>, name: &str, at: Node<'t>, level: u8) -> Option<Problem> {
    let marks = unit.class(name)?.get().marks;
    marks_problem(unit, name, marks, at, level).map(|problem| problem(name.to_owned()))
}

fn marks_problem<'t>(
    unit: &Unit<'t>,
    owner: &str,
    marks: crate::java::Marks,
    at: Node<'t>,
    level: u8,
) -> Option<fn(String) -> Problem> {
    if !unit.can_access(owner, marks.visibility, at) {
        Some(Problem::Inaccessible)
    } else if marks.since > level {
        Some(Problem::TooNew)
    } else {
        marks.deprecated.then_some(Problem::Deprecated)
    }
}

fn member_problem<'t>(unit: &Unit<'t>, node: Node<'t>, level: u8) -> Option<Problem> {
    let name = node.callee_name();
    let receiver = unit.receiver_type(node)?;
    let through_class = node.child(Role::Object).and_then(|object| unit.class_of_qualifier(object));
    if let Some(problem) = through_class.as_ref().and_then(|class| class_problem(unit, class, node, level)) {
        return Some(problem);
    }
    let Some(callee) = unit.callee(node).filter(|_| !receiver.is_primitive()) else {
        let missing = match node.kind() {
            _ if receiver.is_primitive() => true,
            Kind::New => {
                unit.class(&receiver.name).is_some_and(|class| !class.get().has_hidden_members)
                    && node.arguments().next().is_some()
            }
            Kind::FieldAccess if receiver.dimensions > 0 || unit.class_of_qualifier(node).is_some() => false,
            // An impossible name has a definite answer only where every member is known.
            _ => unit.has_member(&receiver, "").is_some(),
        };
        // The compiler gives every enum these two.
        let is_unseen = node.kind() == Kind::Call
            && !matches!(name, "values" | "valueOf")
            && unit.class(&receiver.name).is_some();
        return match missing {
            true => Some(Problem::NoSuchMember(name.to_owned())),
            false => is_unseen.then(|| Problem::unseen(name)),
        };
    };
    if through_class.is_some() && !callee.marks.is_static {
        return Some(Problem::NoSuchMember(name.to_owned()));
    }
    marks_problem(unit, &callee.owner, callee.marks, node, level).map(|problem| problem(name.to_owned()))
}

fn type_problem<'t>(unit: &Unit<'t>, node: Node<'t>) -> Option<Problem> {
    // Arguments are judged with their call.
    if !node.is_expression() || node.parent_kind() == Kind::Arguments {
        return None;
    }
    let expected = unit.expected_type(node)?;
    // Integer constants narrow by themselves.
    if node.kind() == Kind::Integer
        && ["byte", "short", "char"].iter().any(|name| expected.unboxed().is(name))
    {
        return None;
    }
    mismatch(unit, &unit.type_of(node)?, &expected)
}

/// A for-each loop must get elements that its variable can hold.
fn element_problem<'t>(unit: &Unit<'t>, repeat: Node<'t>) -> Option<Problem> {
    let iterated = unit.type_of(repeat.child(Role::Value)?)?;
    match unit.element_of(&iterated) {
        Some(element) => mismatch(unit, &element, &unit.type_of(repeat.child(Role::Name)?)?),
        None => mismatch(unit, &iterated, &Type::named("java.lang.Iterable")),
    }
}

fn mismatch(unit: &Unit<'_>, actual: &Type, expected: &Type) -> Option<Problem> {
    // A wildcard reads as its bound here. That error would be there before the patch too.
    let arguments = unit.as_supertype(actual, &expected.name).map(|seen| seen.arguments).unwrap_or_default();
    let differs =
        arguments.iter().zip(&expected.arguments).any(|(a, b)| a.name != b.name && !a.is("?") && !b.is("?"));
    (differs || unit.is_assignable(actual, expected) == Some(false))
        .then(|| Problem::WrongType(expected.to_string()))
}

/// The checked exceptions that a node itself throws; `None` if they are not known.
fn thrown_by<'t>(unit: &Unit<'t>, node: Node<'t>) -> Option<Vec<Type>> {
    let thrown = match node.kind() {
        Kind::Call | Kind::New => match unit.callee(node) {
            Some(callee) => callee.throws,
            None if node.kind() == Kind::New && unit.class(&unit.receiver_type(node)?.name).is_some() => {
                Vec::new()
            }
            None => return None,
        },
        Kind::Throw => vec![unit.type_of(node.parts().next()?)?],
        Kind::Resource => {
            unit.close_of(&unit.type_of(node.child(Role::Name).or(node.parts().next())?)?)?.throws
        }
        _ => Vec::new(),
    };
    Some(thrown.into_iter().filter(|thrown| is_checked(unit, thrown)).collect())
}

fn is_checked(unit: &Unit<'_>, thrown: &Type) -> bool {
    ["java.lang.RuntimeException", "java.lang.Error"]
        .iter()
        .all(|unchecked| unit.is_assignable(thrown, &Type::named(unchecked)) == Some(false))
}

fn caught_by<'t>(unit: &Unit<'t>, clause: Node<'t>) -> Vec<Type> {
    let types = clause
        .child_of_kind(Kind::CatchParameter)
        .and_then(|parameter| parameter.child_of_kind(Kind::CatchTypes));
    types.into_iter().flat_map(Node::parts).map(|caught| unit.written_type(caught)).collect()
}

fn is_handled<'t>(unit: &Unit<'t>, thrown: &Type, at: Node<'t>) -> bool {
    let covers = |handler: Type| unit.is_assignable(thrown, &handler) == Some(true);
    for inner in std::iter::once(at).chain(at.ancestors()) {
        let Some(outer) = inner.parent() else { break };
        match outer.kind() {
            Kind::Try
                if matches!(inner.role(), Role::Body | Role::Resources)
                    && outer.parts().flat_map(|clause| caught_by(unit, clause)).any(covers) =>
            {
                return true;
            }
            Kind::Method | Kind::Constructor => {
                let declared = outer.child_of_kind(Kind::Throws).into_iter().flat_map(Node::parts);
                return declared.map(|each| unit.written_type(each)).any(covers);
            }
            Kind::Lambda => return false,
            _ => {}
        }
    }
    false
}

/// Javac refuses a `catch` of a checked exception that its `try` cannot throw. A call into a
/// library might throw it, but only known throwers count: losing the last one is the risk.
fn never_thrown<'t>(unit: &Unit<'t>, clause: Node<'t>) -> Vec<Problem> {
    let guarded = clause
        .parent()
        .into_iter()
        .flat_map(Node::parts)
        .filter(|part| matches!(part.role(), Role::Body | Role::Resources));
    let thrown: Vec<Type> =
        guarded.flat_map(Node::descendants).filter_map(|node| thrown_by(unit, node)).flatten().collect();
    let related =
        |a: &Type, b: &Type| unit.is_assignable(a, b) == Some(true) || unit.is_assignable(b, a) == Some(true);
    (caught_by(unit, clause).into_iter())
        .filter(|caught| {
            is_checked(unit, caught) && !caught.is("java.lang.Exception") && !caught.is("java.lang.Throwable")
        })
        .filter(|caught| !thrown.iter().any(|thrown| related(thrown, caught)))
        .map(|caught| Problem::NeverThrown(caught.to_string()))
        .collect()
}
