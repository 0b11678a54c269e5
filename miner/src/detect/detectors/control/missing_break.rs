//! A `case` that runs on into the next one for lack of a `break`.

use super::statements::{expression_of, indentation, is_jump, mentions};
use crate::detect::{Detector, Finding, quote};
use crate::java::pattern::rewrite::layout::line_ending;
use crate::java::{Kind, Node, Role, Unit, is_incidental, starts_with_word};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "missing-break",
    family: "missing-exit",
    title: "A case falls through into the next",
    why: "If that is meant, a `// fall through` comment says so. Otherwise a `break` is missing.",
    example: [
        "int fee;\n\nvoid charge(char size) {\n    switch (size) {\n        case 'S':\n            fee = 5;\n        case 'L':\n            fee = 9;\n    }\n}",
        "int fee;\n\nvoid charge(char size) {\n    switch (size) {\n        case 'S':\n            fee = 5;\n            break;\n        case 'L':\n            fee = 9;\n    }\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.8,
    suppressed_by: &["fallthrough", "FallThrough", "ImplicitSwitchFallThrough", "checkstyle:FallThrough"],
    looks_at: &[Kind::SwitchGroup],
    find,
};

/// What authors write to say that a case runs on.
const ON_PURPOSE: [&str; 9] =
    ["fall", "through", "thru", "no break", "nobreak", "t break", "intention", "deliberate", "next case"];

const COMPLAINTS: [&str; 8] =
    ["throw ", "error", "warn", "unknown", "unexpected", "support", "invalid", "illegal"];

const MAX_SIBLINGS: usize = 64;

fn last_statement(code: Node<'_>) -> Option<Node<'_>> {
    let last = code.parts().last().filter(|last| last.kind() != Kind::SwitchLabel)?;
    if last.kind() == Kind::Block { last_statement(last) } else { Some(last) }
}

fn runs_on<'t>(unit: &Unit<'t>, case: Node<'t>) -> bool {
    let never_returns = |call: Node<'t>| {
        ["exit", "fail", "throw", "rethrow"].iter().any(|verb| call.name().starts_with(verb))
            || unit.summary(call).is_some_and(|callee| callee.never_returns)
    };
    last_statement(case).is_some_and(|last| {
        !is_jump(last)
            && unit.function(last).is_some_and(|function| function.completes(last))
            && !expression_of(last).is_some_and(never_returns)
    })
}

/// The statements of a case, without its braces and its exit.
fn work(case: Node<'_>) -> Vec<Node<'_>> {
    case.statements().into_iter().flat_map(Node::statements).filter(|each| !is_jump(*each)).collect()
}

/// Whether a case is the `default` that complains of a value that no other case knows.
fn complains(case: Node<'_>) -> bool {
    let text = case.text().to_lowercase();
    text.starts_with("default") && COMPLAINTS.iter().any(|word| text.contains(word))
}

/// Whether a case looks like an alternative to the one that it runs into, and not like a first step.
fn is_alternative<'t>(case: Node<'t>, target: Node<'t>) -> bool {
    let (own, other) = (work(case), work(target));
    let only_logs = || own.last().filter(|_| other.iter().all(|each| is_incidental(*each)));
    let Some(&last) = own.iter().rfind(|each| !is_incidental(**each)).or_else(only_logs) else {
        return false;
    };
    let called = |statement: Node<'t>| {
        expression_of(statement).filter(|code| code.kind() == Kind::Call).map(Node::name)
    };
    let is_called_again = |statement: &Node<'t>| called(*statement).is_some_and(|name| mentions(last, name));
    let shape = |statement: &Node<'t>| expression_of(*statement).unwrap_or(*statement).kind();
    complains(target)
        || other.iter().any(|each| repeats(last, *each) || is_called_again(each))
        || case.next_sibling() == Some(target) && own.iter().map(shape).eq(other.iter().map(shape))
        || ends_like_another(case, last)
}

/// Whether two statements give one command, as `complete` and `completeExceptionally` do.
fn repeats<'t>(first: Node<'t>, second: Node<'t>) -> bool {
    let command = |statement: Node<'t>| {
        let code = expression_of(statement)?;
        Some((code.child(Role::Object).or_else(|| code.child(Role::Left)).map(Node::hash), code.name()))
    };
    command(first).zip(command(second)).is_some_and(|(a, b)| a.0 == b.0 && b.1.starts_with(a.1))
}

/// Whether another case does what `last` does, and then leaves.
fn ends_like_another<'t>(case: Node<'t>, last: Node<'t>) -> bool {
    case.parent().into_iter().flat_map(Node::parts).take(MAX_SIBLINGS).any(|each| {
        each != case
            && last_statement(each).is_some_and(is_jump)
            && work(each).pop().is_some_and(|other| repeats(last, other))
    })
}

fn find<'t>(unit: &Unit<'t>, case: Node<'t>) -> Option<Finding> {
    let last = last_statement(case).filter(|last| !is_jump(*last))?;
    let next = case.next_sibling().filter(|next| next.kind() == Kind::SwitchGroup)?;
    let target = std::iter::successors(Some(next), |each| each.next_sibling())
        .find(|each| last_statement(*each).is_some())?;
    let first = *target.statements().first()?.statements().first()?;
    let (own_label, label) = (case.parts().next()?, next.parts().next()?);
    let between = case.source()[own_label.range().end..first.range().start].to_lowercase();
    let mut comments =
        between.lines().filter_map(|line| line.split_once("//").or_else(|| line.split_once('*')));
    // It is harmless to run into a bare exit. A case that leaves only sometimes hands the rest on.
    if matches!(first.kind(), Kind::Jump | Kind::Return) && !complains(target)
        || last.kind() == Kind::If && last.descendants().any(is_jump)
        || comments.any(|(_, comment)| ON_PURPOSE.iter().any(|words| comment.contains(words)))
        || !runs_on(unit, case)
    {
        return None;
    }
    // A state machine moves to the next state, and goes straight on with it.
    let subject = case.parent()?.parent()?.child(Role::Condition)?.without_parentheses();
    let state = label.leaves().last().filter(|state| state.kind() == Kind::Name);
    if state.is_some_and(|state| mentions(case, state.text()))
        || case.descendants().any(|part| part.is_written() && part.hash() == subject.hash())
    {
        return None;
    }
    let assigned = |statement: Node<'t>| {
        expression_of(statement).filter(|code| code.kind() == Kind::Assignment && code.operator() == "=")
    };
    let overwritten = assigned(last).zip(assigned(first)).and_then(|(before, after)| {
        let variable = before.child(Role::Left).filter(|left| left.kind() != Kind::Index)?;
        let is_lost = variable.hash() == after.child(Role::Left)?.hash()
            && !mentions(after.child(Role::Right)?, variable.leaves().last()?.text());
        is_lost.then_some(variable)
    });
    // Cases that add to each other come in a row, or count down the items that are left.
    let neighbours =
        case.parent()?.parts().filter(|other| *other == target || other.next_sibling() == Some(case));
    let is_cumulative = neighbours
        .filter(|other| {
            other.next_sibling().is_some_and(|after| after.kind() == Kind::SwitchGroup && !complains(after))
        })
        .any(|other| runs_on(unit, other))
        || own_label.child_of_kind(Kind::Integer).is_some() && !case.parent()?.descendants().any(is_jump);
    // An upgrade from an old version takes every later step too. Cases that only assign a value are no steps.
    let is_choice = overwritten.is_some() && work(case).len() == 1 && work(target).len() == 1;
    if subject.text().to_lowercase().contains("version") && !is_choice && !complains(target) {
        return None;
    }
    let title = format!("{} falls through into {}", quote(own_label.text()), quote(label.text()));
    let Some(variable) = overwritten else {
        let evidence = format!(
            "Nothing ends the case after line {}, so line {} runs for it too.",
            unit.line(last),
            unit.line(first)
        );
        let is_slip = is_alternative(case, target) && (!is_cumulative || complains(target));
        return is_slip
            .then(|| with_exit(Finding::new(label, title, evidence), usual_exit(case, target), last, label));
    };
    let evidence = format!(
        "Line {} then overwrites the {} that line {} has set.",
        unit.line(first),
        quote(variable.text()),
        unit.line(last)
    );
    Some(with_exit(Finding::new(label, title, evidence), Some("break;"), last, label))
}

/// How the other cases end, if this one does work as they do and cannot mean to go on. A case that only
/// logs or cleans up may be meant to fail.
fn usual_exit<'t>(case: Node<'t>, target: Node<'t>) -> Option<&'t str> {
    let ends = case.parent()?.parts().filter_map(last_statement);
    let mut exits = ends.filter(|end| is_jump(*end) && end.kind() != Kind::Throw).map(Node::text);
    let exit = exits.next().filter(|first| exits.all(|other| other == *first))?;
    let is_work = |last: Node<'t>| !is_incidental(last) && ends_like_another(case, last);
    let only_complains = complains(target)
        && (last_statement(target)?.kind() == Kind::Throw || work(target).into_iter().all(is_incidental));
    let is_certain =
        only_complains && last_statement(case).is_some_and(is_work) || is_set_again(case, target);
    (is_certain && matches!(exit, "break;" | "return;")).then_some(exit)
}

/// Setting a bit or a flag adds to those that are set.
fn is_setter(call: Node<'_>) -> bool {
    let adds = ["Bit", "Flag", "Option", "Feature"].iter().any(|word| call.name().contains(word));
    call.name() != "set" && starts_with_word(call.name(), &["set"]) && !adds && call.arguments().count() == 1
}

/// Whether the case that it runs into only calls its setters again, and gives one another value.
fn is_set_again<'t>(case: Node<'t>, target: Node<'t>) -> bool {
    let setters = |case: Node<'t>| {
        let calls = work(case)
            .into_iter()
            .filter_map(expression_of)
            .flat_map(|code| std::iter::successors(Some(code), |call| call.child(Role::Object)));
        Vec::from_iter(calls.filter(|call| is_setter(*call)))
    };
    let (own, other) = (setters(case), setters(target));
    let subject = |call: &Node<'t>| (call.child(Role::Object).map(Node::hash), call.name());
    let is_lost = |first: &Node<'t>| {
        other.iter().any(|second| {
            subject(first) == subject(second)
                && first.hash() != second.hash()
                && second.arguments().all(Node::is_constant)
        })
    };
    // The next case may work with the first value before it sets its own.
    own.iter().any(is_lost)
        && other.iter().all(|second| own.iter().any(|first| subject(first) == subject(second)))
        && work(target).iter().all(|each| expression_of(*each).is_some_and(|code| other.contains(&code)))
}

fn with_exit(finding: Finding, exit: Option<&str>, last: Node<'_>, label: Node<'_>) -> Finding {
    let (Some(exit), Some(inner), Some(outer)) = (exit, indentation(last), indentation(label)) else {
        return finding;
    };
    // In a case with braces, the exit goes before the closing one.
    let brace =
        last.parent().filter(|block| block.kind() == Kind::Block).and_then(|block| block.children().last());
    let start = match brace.and_then(|brace| Some((brace, indentation(brace)?))) {
        Some((brace, before)) => brace.range().start - before.len(),
        None => label.range().start - outer.len(),
    };
    let (source, end) = (label.source(), label.range().end);
    finding
        .with_fix(start..end, format!("{inner}{exit}{}{}", line_ending(source, start), &source[start..end]))
}
