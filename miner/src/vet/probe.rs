//! What the declarations of a repository and the JDK say about the API that a rule is about.

use crate::detect::Facts;
use crate::java::pattern::Pattern;
use crate::java::{self, CURRENT_LEVEL, Node, Problem, Project, Unit, flow};

impl Facts {
    pub fn or(self, other: Self) -> Self {
        Self {
            deprecated: self.deprecated || other.deprecated,
            defect_is_gone: self.defect_is_gone || other.defect_is_gone,
            patch_is_gone: self.patch_is_gone || other.patch_is_gone,
            nullable: self.nullable || other.nullable,
            generic: self.generic || other.generic,
            never_null: self.never_null || other.never_null,
            keyed: self.keyed || other.keyed,
            reflective: self.reflective || other.reflective,
            holds_resource: self.holds_resource || other.holds_resource,
        }
    }

    pub fn of_origin<'t>(unit: &Unit<'t>, call: Node<'t>) -> Self {
        let callee = unit.callee(call);
        Self {
            nullable: callee.as_ref().is_some_and(|callee| callee.marks.nullable),
            generic: callee.as_ref().is_some_and(|callee| callee.is_generic),
            reflective: callee.as_ref().is_some_and(|callee| {
                callee.owner.starts_with("java.lang.reflect.") || callee.owner == "java.lang.Class"
            }),
            keyed: call.arguments().next().is_some(),
            never_null: callee.is_some_and(|callee| callee.is_never_null()),
            holds_resource: flow::is_system_resource(unit, call),
            ..Self::default()
        }
    }
}

/// Compiles each side in a method whose parameters are the holes that it makes calls on.
pub(super) fn probe(pattern: &Pattern, project: &Project<'_>) -> Facts {
    let rule = &pattern.rule;
    if pattern.patch.is_none() || pattern.defect.first().kind() == java::Kind::Catch {
        return Facts::default();
    }
    // Inside the package of the class in question, nothing is hidden that the examples could see.
    let named = rule.uses.iter().chain(rule.holes.values().flat_map(|hole| &hole.types));
    let mut own = named
        .map(|name| name.trim_start_matches("static "))
        .filter(|name| project.path_of_class(name).is_some());
    let package = own.next().map_or("probe", |name| java::split_package(name).0);
    let problems = |code: &str, imports: &[String]| {
        // A hole's type may be wider than any example's, so arguments are left unknown.
        let receivers = rule.holes.iter().filter(|(name, hole)| {
            hole.types.len() == 1
                && code.contains(&format!("{name}."))
                && rule.defect.contains(&format!("{name}."))
        });
        let parameters = Vec::from_iter(
            receivers.flat_map(|(name, hole)| hole.types.iter().map(move |only| format!("{only} {name}"))),
        )
        .join(", ");
        let imports: String = imports.iter().map(|import| format!("import {import};")).collect();
        let body = if pattern.defect.first().is_expression() {
            format!("Object result = {code};")
        } else {
            code.to_owned()
        };
        let source =
            format!("package {package}; {imports} class Probe {{ void probe({parameters}) {{ {body} }} }}");
        let inside = source.len() - " } }".len();
        let tree = java::parse(source);
        let unit = Unit::new(&tree, project);
        tree.member_at(inside).map(|member| java::problems(&unit, member, CURRENT_LEVEL)).unwrap_or_default()
    };
    let (defect, patch) = (problems(&rule.defect, &rule.uses), problems(&rule.patch, &rule.imports));
    let has_own = |side: &[Problem], other: &[Problem], wanted: fn(&Problem) -> bool| {
        side.iter().any(|problem| wanted(problem) && !other.contains(problem))
    };
    Facts {
        deprecated: has_own(&defect, &patch, |problem| matches!(problem, Problem::Deprecated(_))),
        defect_is_gone: has_own(&defect, &[], |problem| matches!(problem, Problem::NoSuchMember(_))),
        patch_is_gone: has_own(&patch, &defect, |problem| {
            matches!(problem, Problem::NoSuchMember(_) | Problem::Deprecated(_))
        }),
        ..Facts::default()
    }
}
