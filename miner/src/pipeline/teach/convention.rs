//! Drafts of the conventions that a person states, where there is no fix to show.

use crate::java::pattern::declaration::name_of;
use crate::java::pattern::parse_side;
use crate::java::pattern::rewrite::{Splice, apply};
use crate::java::{Kind, Node, Role, is_test_path, words};
use crate::learn::teach::snippet::starts_package;
use crate::learn::teach::{Draft, Example, names, refused};
use crate::model::{Error, Rule, is_declaration, is_hole};
use crate::repo::Snapshot;

/// A ban on some code: an expression, statements, an annotation or a declaration, after any imports.
/// Its variables become holes, and its literals stay. `message` says what to do instead.
pub fn from_ban(code: &str, message: &str, sources: &[Snapshot]) -> Result<Draft, Error> {
    let (_, banned) = names::split_imports(code);
    let mut short = Rule { defect: banned.clone(), ..Rule::default() };
    names::shorten(&mut short);
    let first = parse_side(&short.defect).map(|side| (side.first().kind(), side.first().is_constant()));
    if banned.is_empty() || first == Some((Kind::Name, false)) && !is_hole(&banned) {
        return refused("a ban is about a use of a class, such as `new Date()` or `Assert.assertTrue($$1)`");
    }
    let mut draft = stated([code, "", ""], sources)?;
    message.trim().clone_into(&mut draft.message);
    finished(draft, code, sources)
}

/// A call that needs another on every path to it, on every path from it, or both. The one that is not
/// needed is empty. A variable that two of them name becomes a hole that they share.
pub fn from_calls(
    call: &str,
    needs_before: &str,
    needs_after: &str,
    sources: &[Snapshot],
) -> Result<Draft, Error> {
    let draft = stated([call, needs_before, needs_after].map(as_expression), sources)?;
    if draft.rule.is_ban() {
        return refused("say which call it needs before it, or after it");
    }
    finished(draft, call, sources)
}

/// Whether a template that is taught on the file at this path needs `for_tests`.
pub fn is_for_tests(path: &str) -> bool {
    is_test_path(path)
}

/// Without its semicolon, unless it is a statement that cannot do without, such as a declaration.
fn as_expression(code: &str) -> &str {
    let bare = code.trim().trim_end_matches(';');
    if parse_side(&names::split_imports(bare).1).is_some() { bare } else { code }
}

fn stated(pasted: [&str; 3], sources: &[Snapshot]) -> Result<Draft, Error> {
    let parts = pasted.map(names::split_imports);
    let uses = parts.iter().flat_map(|(imports, _)| imports.clone()).collect();
    // A new hole takes no number that the person has used.
    let mut holes = Vec::from_iter(
        parts
            .iter()
            .flat_map(|(_, code)| words(code))
            .filter(|word| is_hole(word))
            .map(|hole| (hole.to_owned(), hole.trim_start_matches('$').parse().unwrap_or(0))),
    );
    let [defect, needs_before, needs_after] = parts.map(|(_, code)| with_holes(&code, &mut holes));
    let draft = Draft::of_rule(Rule { defect, needs_before, needs_after, uses, ..Rule::default() })
        .with_names(sources);
    names::check(&draft.rule, sources).map(|()| draft)
}

/// Words it, and keeps the code as an example if that has no holes.
fn finished(mut draft: Draft, code: &str, sources: &[Snapshot]) -> Result<Draft, Error> {
    draft.template()?;
    let example = Example { before: code.trim().to_owned(), after: Some(String::new()) };
    draft.examples.extend((!words(code).any(is_hole)).then_some(example));
    Ok(draft.fitted(sources.first().unwrap_or(&Snapshot::empty())))
}

/// `holes` has the number of each name that is a hole so far.
fn with_holes(code: &str, holes: &mut Vec<(String, usize)>) -> String {
    let Some(side) = parse_side(code) else { return code.to_owned() };
    let (first, last) = (side.first(), side.roots().last().map_or(0, |root| root.range().end));
    if is_declaration(code) && words(code).any(is_hole) {
        return code.to_owned();
    }
    let is_variable = |node: &Node<'_>| match node.kind() {
        Kind::Name if is_declaration(code) => first.kind() == Kind::Field && name_of(first) == Some(*node),
        Kind::Name => {
            let is_declared = node.role() == Role::Name
                && matches!(node.parent_kind(), Kind::Declarator | Kind::CatchParameter);
            node.text().starts_with(char::is_lowercase)
                && (is_declared || node.is_expression())
                && !starts_package(*node)
        }
        Kind::TypeArguments => {
            node.parent().is_some_and(|generic| generic.parent_kind() == Kind::New)
                && !node.text().contains('$')
        }
        _ => false,
    };
    let start = first.range().start;
    let splices = side.nodes().filter(is_variable).map(|node| {
        let known = holes.iter().find(|(name, _)| name == node.text()).map(|(_, number)| *number);
        let number = known.unwrap_or_else(|| holes.iter().map(|(_, number)| number + 1).max().unwrap_or(1));
        holes.push((node.text().to_owned(), number));
        let text =
            if node.kind() == Kind::TypeArguments { format!("<${number}>") } else { format!("${number}") };
        Splice { range: node.range().start - start..node.range().end - start, text }
    });
    let written = apply(&first.source()[start..last], splices.collect());
    // Nobody makes an object only to drop it, so that semicolon is a habit.
    let is_new = side.is_single()
        && first.kind() == Kind::ExpressionStatement
        && first.child_of_kind(Kind::New).is_some();
    if is_new { written.trim_end_matches(';').to_owned() } else { written }
}
