//! A loop ignores its element or index, and works on an outer value or on element 0 each time round.

use super::shapes::nearby;
use super::spelling::property_words;
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "unused-loop-variable",
    family: "wrong-name",
    title: "A loop works on the same value each time round",
    why: "The other elements are never looked at.",
    example: [
        "void print(String[] names) {\n    for (int i = 0; i < names.length; i++) {\n        System.out.println(names[0]);\n    }\n}",
        "void print(String[] names) {\n    for (int i = 0; i < names.length; i++) {\n        System.out.println(names[i]);\n    }\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.85,
    suppressed_by: &[],
    looks_at: &[Kind::For, Kind::ForEach, Kind::Lambda],
    find,
};

fn find<'t>(unit: &Unit<'t>, node: Node<'t>) -> Option<Finding> {
    let body = node.child(Role::Body)?;
    match node.kind() {
        Kind::ForEach => outer_value(unit, node, body),
        Kind::Lambda => ignored_element(unit, node, body),
        _ => fixed_index(node, body).or_else(|| fixed_partner(unit, node, body)),
    }
}

fn outer_value<'t>(unit: &Unit<'t>, node: Node<'t>, body: Node<'t>) -> Option<Finding> {
    let name = node.child(Role::Name)?;
    // Such a name says that the loop only counts.
    if body.has_code(name) || ["ignore", "unused", "_"].iter().any(|word| name.text().starts_with(word)) {
        return None;
    }
    let element = unit.variable_type(unit.variable(name)?)?;
    // Any two strings or numbers share a type, so their names must be related too.
    let is_common = element.is_primitive() || element.name.starts_with("java.lang.");
    let is_related = |other: &str| property_words(other).last() == property_words(name.text()).last();
    let instead = body.leaves().filter(|leaf| leaf.is_expression()).find(|&leaf| {
        unit.variable(leaf).is_some_and(|outer| {
            !outer.is_field()
                && !node.contains(outer.name)
                && unit.variable_type(outer).as_ref() == Some(&element)
        }) && (!is_common || is_related(leaf.text()))
    })?;
    // A value that the loop changes is a cursor or a sum.
    if body.leaves().any(|leaf| leaf.hash() == instead.hash() && leaf.is_written()) {
        return None;
    }
    Some(Finding::new(
        instead,
        format!("The loop uses `{}` and never `{}`", instead.text(), name.text()),
        format!(
            "`{}` has the same type as the element, but does not change in the loop on line {}.",
            instead.text(),
            unit.line(node)
        ),
    ))
}

/// `items.forEach(item -> ship(order))`, for an `order` that is of the element's type.
fn ignored_element<'t>(unit: &Unit<'t>, lambda: Node<'t>, body: Node<'t>) -> Option<Finding> {
    let name = lambda.child(Role::Parameters).filter(|name| name.kind() == Kind::Name)?;
    let call = lambda.passed_to().filter(|call| {
        matches!(call.name(), "forEach" | "filter" | "anyMatch" | "allMatch" | "noneMatch" | "removeIf")
    })?;
    if body.has_code(name) || ["ignore", "unused", "_"].iter().any(|word| name.text().starts_with(word)) {
        return None;
    }
    let source = call.child(Role::Object)?;
    let source = source.child(Role::Object).filter(|_| source.name() == "stream").unwrap_or(source);
    let element =
        unit.as_supertype(&unit.type_of(source)?, "java.lang.Iterable")?.arguments.pop()?.known()?;
    let instead = body.leaves().filter(|leaf| leaf.is_expression()).find(|&leaf| {
        unit.variable(leaf).is_some_and(|outer| {
            !outer.is_field()
                && !lambda.contains(outer.name)
                && unit.variable_type(outer).as_ref() == Some(&element)
        })
    })?;
    Some(Finding::new(
        instead,
        format!("The lambda uses `{}` and never `{}`", instead.text(), name.text()),
        format!("`{}` has the same type as the element, but is the same for each.", instead.text()),
    ))
}

/// `prices.get(0)` beside `items.get(i)`, where the two lists are known to be equally long.
fn fixed_partner<'t>(unit: &Unit<'t>, node: Node<'t>, body: Node<'t>) -> Option<Finding> {
    let condition = node.child(Role::Condition).filter(|condition| condition.operator() == "<")?;
    let bound = condition.child(Role::Right).filter(|bound| matches!(bound.name(), "length" | "size"))?;
    let before = nearby(unit, node, node.member()?).take_while(|each| *each != node);
    let partner = before.filter(|each| each.hash() == bound.hash()).find_map(|size| {
        let test = size.parent().filter(|test| matches!(test.operator(), "==" | "!="))?;
        test.parts()
            .find(|other| *other != size && matches!(other.name(), "length" | "size"))?
            .child(Role::Object)
    })?;
    let [used] = Vec::from_iter(body.descendants().filter(|each| each.hash() == partner.hash()))[..] else {
        return None;
    };
    let access = used.parent().filter(|_| used.role() == Role::Object)?;
    let index =
        access.child(Role::Index).or_else(|| access.arguments().next().filter(|_| access.name() == "get"))?;
    (index.text() == "0").then(|| {
        Finding::new(
            index,
            format!("The loop reads {} each time round", quote(access.text())),
            format!(
                "{} is checked to be as long as the list that the loop runs over.",
                quote(partner.text())
            ),
        )
    })
}

fn fixed_index<'t>(node: Node<'t>, body: Node<'t>) -> Option<Finding> {
    let condition = node.child(Role::Condition).filter(|condition| condition.operator() == "<")?;
    let (counter, bound) = (condition.child(Role::Left)?, condition.child(Role::Right)?);
    let list = bound
        .child(Role::Object)
        .filter(|_| matches!(bound.name(), "length" | "size") && counter.kind() == Kind::Name)?;
    let index_of = |used: Node<'t>| {
        let access = used.parent().filter(|_| used.role() == Role::Object)?;
        let index = access
            .child(Role::Index)
            .or_else(|| access.arguments().next().filter(|_| matches!(access.name(), "get" | "charAt")))?;
        // The first row of a table gives the width of all.
        let is_width = access.parent().is_some_and(|outer| matches!(outer.name(), "length" | "size"));
        let is_stuck = index.text() == "0"
            || index.kind() == Kind::Name && !body.has_code(counter) && is_outer_counter(node, index);
        (is_stuck && !is_width).then_some((access, index))
    };
    // Any other use of the list, such as `remove(0)` or a comparison with `list[i]`, explains it.
    let uses = body.descendants().filter(|each| each.hash() == list.hash() && each.is_expression());
    let (access, index) = *uses.map(index_of).collect::<Option<Vec<_>>>()?.first()?;
    Some(Finding::new(
        index,
        format!("The loop reads {} each time round", quote(access.text())),
        format!("`{}` runs over {}, but is never used as its index.", counter.text(), quote(list.text())),
    ))
}

fn is_outer_counter(inner: Node<'_>, index: Node<'_>) -> bool {
    let loops = inner.ancestors().filter(|outer| outer.kind() == Kind::For);
    loops
        .filter_map(|outer| outer.child_of_kind(Kind::Local)?.declared_name())
        .any(|name| name.hash() == index.hash())
}
