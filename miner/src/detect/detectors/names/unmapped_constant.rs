//! A `switch` maps to or from every constant of an enum but one, which was probably added later.

use rustc_hash::FxHashSet;

use super::shapes::class_members;
use super::spelling::accessed_name;
use crate::detect::{Detector, Finding};
use crate::java::{Kind, Node, Role, Unit, simple_name};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "unmapped-constant",
    family: "missed-field",
    title: "A `switch` leaves out one constant of an enum",
    why: "That constant is treated as if it did not exist.",
    example: [
        "enum Size { SMALL, MEDIUM, LARGE, HUGE }\n\nSize size(int code) {\n    switch (code) {\n        case 1: return Size.SMALL;\n        case 2: return Size.MEDIUM;\n        case 3: return Size.LARGE;\n        default: throw new IllegalArgumentException();\n    }\n}",
        "enum Size { SMALL, MEDIUM, LARGE, HUGE }\n\nSize size(int code) {\n    switch (code) {\n        case 1: return Size.SMALL;\n        case 2: return Size.MEDIUM;\n        case 3: return Size.LARGE;\n        case 4: return Size.HUGE;\n        default: throw new IllegalArgumentException();\n    }\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.75,
    suppressed_by: &["incomplete-switch", "MissingCasesInEnumSwitch"],
    looks_at: &[Kind::Switch],
    find,
};

/// With fewer, leaving one out is as likely to be a choice.
const MIN_MAPPED: usize = 3;

/// Such a constant stands for the absence of the others.
const FALLBACKS: [&str; 9] =
    ["UNKNOWN", "NONE", "UNDEFINED", "UNRECOGNIZED", "UNSPECIFIED", "INVALID", "DEFAULT", "OTHER", "NULL"];

fn find<'t>(unit: &Unit<'t>, switch: Node<'t>) -> Option<Finding> {
    let (mut labels, mut results, mut has_default) = (Vec::new(), Vec::new(), false);
    for case in switch.child(Role::Body)?.parts() {
        let (own, actions): (Vec<_>, Vec<_>) =
            case.parts().partition(|part| part.kind() == Kind::SwitchLabel);
        labels.extend(own.iter().flat_map(|label| label.parts()));
        has_default |= own.iter().any(|label| label.text() == "default")
            && actions.iter().all(|action| action.kind() != Kind::Throw);
        // Only a table is meant to be complete. A switch that acts may have nothing to do for a constant.
        match actions[..] {
            [] => {}
            [only] if only.kind() == Kind::Throw => {}
            [only]
                if only.kind() == Kind::Return
                    || case.kind() == Kind::SwitchRule && switch.parent_kind() != Kind::Block =>
            {
                results.extend(only.parts().next());
            }
            _ => return None,
        }
    }
    let member = switch.member()?;
    let is_by_constant = labels.first()?.kind() == Kind::Name && !has_default;
    let by_label = || {
        lone_missing(
            unit,
            unit.type_of(switch.child(Role::Condition)?.without_parentheses())?.name.as_str(),
            &labels,
            member,
        )
    };
    // A mapping from another enum need not reach every constant.
    let by_result = || {
        lone_missing(unit, member.child(Role::Type)?.text(), &results, member)
            .filter(|_| labels.iter().all(|label| label.kind().is_literal()))
    };
    let (missing, class) = is_by_constant.then(by_label).flatten().or_else(by_result)?;
    Some(Finding::new(
        switch.child(Role::Condition)?,
        format!("The `switch` leaves out `{}`", missing.name()),
        format!(
            "It maps every other constant of `{}`. This one is declared on line {}.",
            class.name(),
            unit.line(missing)
        ),
    ))
}

/// The one constant of an enum of this file that `member` never names, and that enum.
fn lone_missing<'t>(
    unit: &Unit<'t>,
    class: &str,
    mapped: &[Node<'t>],
    member: Node<'t>,
) -> Option<(Node<'t>, Node<'t>)> {
    let mapped = FxHashSet::from_iter(mapped.iter().filter_map(|each| accessed_name(*each)));
    if mapped.len() < MIN_MAPPED {
        return None;
    }
    let bodies = member.ancestors().filter(|outer| outer.kind() == Kind::ClassBody);
    let mut visible = bodies.flat_map(class_members).chain(unit.tree.root().parts());
    let class = visible.find(|each| each.kind() == Kind::Class && each.name() == simple_name(class))?;
    let constants = class.child(Role::Body)?.parts().filter(|part| part.kind() == Kind::EnumConstant);
    let [missing] = Vec::from_iter(constants.filter(|constant| !mapped.contains(constant.name())))[..] else {
        return None;
    };
    let is_fallback = FALLBACKS.iter().any(|word| missing.name().contains(word));
    (!is_fallback && !member.has_code(missing.child(Role::Name)?)).then_some((missing, class))
}
