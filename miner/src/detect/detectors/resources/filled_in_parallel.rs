//! A plain collection that is changed by tasks which run at the same time.

use super::calls::{mentions, surroundings};
use super::locks::{change_at, is_plain_collection, may_hold_lock};
use crate::detect::{Detector, Finding};
use crate::java::flow::{bare, body_around, holder};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "filled-in-parallel",
    family: "concurrency",
    title: "A plain collection is changed by several threads",
    why: "Changes at the same time lose elements, leave nulls or throw. Use a concurrent collection, or collect what the tasks return.",
    example: [
        "List<String> trim(List<String> names) {\n    List<String> trimmed = new ArrayList<>();\n    names.parallelStream().forEach(name -> trimmed.add(name.trim()));\n    return trimmed;\n}",
        "List<String> trim(List<String> names) {\n    return names.parallelStream().map(String::trim).toList();\n}",
    ],
    pattern: BugPattern::Concurrency,
    consequence: Consequence::Corruption,
    confidence: 0.9,
    suppressed_by: &[],
    looks_at: &[Kind::New, Kind::Call],
    find,
};

fn find<'t>(unit: &Unit<'t>, made: Node<'t>) -> Option<Finding> {
    if made.parent_kind() != Kind::Declarator || !is_plain_collection(unit, made) {
        return None;
    }
    let variable = holder(unit, made)?;
    let (change, starter) = unit.uses(&variable).into_iter().find_map(|place| {
        let is_reference = place.parent().is_some_and(|outer| {
            outer.kind() == Kind::MethodReference
                && (outer.text().ends_with("::add") || outer.text().ends_with("::addAll"))
        });
        let change = if is_reference { place } else { change_at(place)? };
        let mut between = change.ancestors().take_while(|outer| !outer.contains(made));
        let starter = between.find_map(|task| starter_of(unit, task, made))?;
        (!may_hold_lock(change)).then_some((change, starter))
    })?;
    let evidence = format!(
        "Line {} changes it with no lock, in code that `{}` on line {} runs on several threads.",
        unit.line(change),
        starter.name(),
        unit.line(starter.child(Role::Name)?)
    );
    Some(Finding::new(made, format!("`{}` is changed by several threads", variable.name.text()), evidence))
}

/// The call that runs this code on several threads during the life of the collection.
fn starter_of<'t>(unit: &Unit<'t>, task: Node<'t>, made: Node<'t>) -> Option<Node<'t>> {
    let call = task
        .passed_to()
        .filter(|_| matches!(task.kind(), Kind::Lambda | Kind::MethodReference | Kind::New))?;
    if matches!(call.name(), "forEach" | "map" | "peek" | "filter" | "flatMap") {
        let chain = std::iter::successors(call.child(Role::Object), |link| link.child(Role::Object));
        let mut modes = chain.filter(|link| {
            matches!(link.name(), "parallelStream" | "parallel" | "sequential" | "collect" | "toList")
        });
        return modes.next().filter(|mode| mode.name().starts_with("parallel"));
    }
    let pool = match call.name() {
        "runAsync" | "supplyAsync" => call.arguments().nth(1),
        "execute" | "submit" => Some(call.child(Role::Object).filter(|pool| {
            unit.is_a(*pool, "java.util.concurrent.Executor")
                || unit.type_of(*pool).is_some_and(|held| held.name.ends_with("TaskExecutor"))
        })?),
        _ => return None,
    };
    let source =
        pool.map(|pool| unit.variable_of(pool).and_then(|each| each.initializer()).map_or(pool, bare));
    // One thread, or a wait for each task in turn, puts the changes in order.
    let is_serial = source.is_some_and(|source| mentions(source.text(), &["single", "direct", "pool(1"]))
        || call.receiver_of().is_some_and(|next| matches!(next.name(), "get" | "join"));
    let is_repeated = surroundings(call).any(|outer| outer.kind().is_loop() && !outer.contains(made))
        || body_around(call)
            .filter(|body| !body.contains(made))
            .and_then(|body| body.parent()?.passed_to())
            .is_some_and(|each| matches!(each.name(), "forEach" | "map"));
    (is_repeated && !is_serial).then_some(call)
}
