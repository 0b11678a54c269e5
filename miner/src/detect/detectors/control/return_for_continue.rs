//! A `return` in a loop over independent items, where one item has nothing to work on.

use super::statements::{branching_around, following};
use crate::detect::repair::is_commented;
use crate::detect::{Detector, Finding, quote};
use crate::java::flow::body_around;
use crate::java::{Kind, Node, Role, Unit, has_comment, is_incidental, null_test};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "return-for-continue",
    family: "missing-exit",
    title: "One empty element ends the whole loop",
    why: "The elements after it are never handled. `continue` skips only this one.",
    example: [
        "void runAll(List<Runnable> jobs) {\n    for (Runnable job : jobs) {\n        if (job == null) {\n            return;\n        }\n        job.run();\n    }\n}",
        "void runAll(List<Runnable> jobs) {\n    for (Runnable job : jobs) {\n        if (job == null) {\n            continue;\n        }\n        job.run();\n    }\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.78,
    suppressed_by: &[],
    looks_at: &[Kind::Return],
    find,
};

/// Whether a test asks if something that belongs to this round is missing.
fn is_lack<'t>(unit: &Unit<'t>, test: Node<'t>, repeated: Node<'t>) -> bool {
    if test.operator() == "||" {
        return test.parts().all(|part| is_lack(unit, part, repeated));
    }
    let subject = match null_test(test) {
        Some(test) => test.if_null.then_some(test.subject),
        None => test.child(Role::Object).filter(|_| test.name() == "isEmpty"),
    };
    subject.is_some_and(|subject| stems_from(unit, subject, repeated))
}

/// Whether code names the loop's element, or a variable of the loop that was made from it.
fn stems_from<'t>(unit: &Unit<'t>, code: Node<'t>, repeated: Node<'t>) -> bool {
    let mut names = vec![repeated.name()];
    for local in
        repeated.child(Role::Body).into_iter().flat_map(Node::parts).filter(|each| each.kind() == Kind::Local)
    {
        if local.leaves().any(|leaf| names.contains(&leaf.text())) {
            names.extend(local.declared_name().map(Node::text));
        }
    }
    code.leaves().any(|leaf| names.contains(&leaf.text()) && unit.variable(leaf).is_some())
}

fn find<'t>(unit: &Unit<'t>, exit: Node<'t>) -> Option<Finding> {
    let branching =
        branching_around(exit).filter(|outer| outer.kind() == Kind::If && exit.parts().next().is_none())?;
    let body = branching.parent()?;
    let repeated = body.parent().filter(|outer| outer.kind() == Kind::ForEach)?;
    // A branch that does more than log gives up on purpose.
    let is_bare = branching.child(Role::Else).is_none()
        && branching
            .child(Role::Then)?
            .statements()
            .into_iter()
            .all(|each| each == exit || is_incidental(each));
    // Code after the loop may need every element, and a loop that assigns outside itself walks a path.
    let is_independent = following(repeated).all(is_incidental)
        && !body.leaves().any(|name| {
            name.is_written()
                && name.is_expression()
                && unit.variable(name).is_none_or(|own| !repeated.contains(own.name))
        });
    let test = branching.child(Role::Condition)?.without_parentheses();
    let work = following(branching).find(|later| !is_incidental(*later))?;
    (is_bare && is_independent && is_lack(unit, test, repeated)).then(|| {
        let evidence = format!(
            "{} is about one {}, but line {} then runs for none of the later ones.",
            quote(test.text()),
            quote(repeated.name()),
            unit.line(work)
        );
        let finding = Finding::new(exit, "This `return` skips the rest of the loop".to_owned(), evidence);
        let finding = Finding { cause: Some(repeated.range().start), ..finding };
        // The `return` also skips what follows the loop, and an empty text may mark the end.
        let is_last = repeated.parent() == body_around(repeated) && following(repeated).next().is_none();
        let asks_text =
            test.descendants().any(|part| part.is_expression() && unit.is_a(part, "java.lang.String"));
        let is_explained = is_commented(branching)
            || has_comment(&repeated.source()[repeated.start_with_comments()..repeated.range().start]);
        let is_certain = is_last && !asks_text && !is_explained;
        if is_certain { finding.with_fix(exit.range(), "continue;".to_owned()) } else { finding }
    })
}
