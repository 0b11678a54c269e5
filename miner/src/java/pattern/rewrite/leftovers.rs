//! Removes the local variables and imports that patches have just made unused.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::layout::line_start;
use super::{Splice, apply};
use crate::java::summary::Alone;
use crate::java::{self, Import, Kind, Node, Role, Tree, Unit, has_comment, simple_name};

/// Removing one variable can leave another unused. Each round parses the file.
const MAX_ROUNDS: usize = 4;

/// `after` without what `before` used and it does not. What was unused already stays.
pub(crate) fn remove(before: &str, mut after: String) -> String {
    let old = java::parse_file(before.to_owned(), |_| true);
    let was_unused = FxHashSet::from_iter(unused(&old).map(identity));
    let was_used =
        FxHashSet::from_iter(declarations(&old).map(identity).filter(|each| !was_unused.contains(each)));
    for _ in 0..MAX_ROUNDS {
        let tree = java::parse_file(after.clone(), |_| true);
        let leftovers = unused(&tree).filter(|each| was_used.contains(&identity(*each)));
        let ranges = Vec::from_iter(leftovers.filter_map(extent));
        if ranges.is_empty() {
            break;
        }
        after = apply(&after, deletions(&after, ranges));
    }
    after
}

fn identity(declaration: Node<'_>) -> (String, u64) {
    (declaration.member().map_or("", Node::name).to_owned(), declaration.hash())
}

fn declarations(tree: &Tree) -> impl Iterator<Item = Node<'_>> {
    tree.root().descendants().filter(|node| matches!(node.kind(), Kind::Import | Kind::Local))
}

/// Those that can go without changing what the code does.
fn unused(tree: &Tree) -> impl Iterator<Item = Node<'_>> {
    let alone = Alone(Default::default());
    let unit = Unit::new(tree, &alone);
    // Comments count, since Javadoc links need their imports.
    let imports_end = tree.root().parts().filter(|part| part.kind() == Kind::Import).last();
    let below = &tree.text()[imports_end.map_or(0, |last| last.range().end)..];
    let mentioned =
        FxHashSet::from_iter(below.split(|each: char| !each.is_alphanumeric() && !matches!(each, '_' | '$')));
    let found = declarations(tree).filter(|&node| match node.kind() {
        Kind::Import => {
            let import = Import::of_node(node);
            !import.wildcard && !mentioned.contains(simple_name(&import.name))
        }
        _ => is_idle(&unit, node),
    });
    Vec::from_iter(found.map(Node::index)).into_iter().map(move |index| tree.node(index))
}

fn is_idle<'t>(unit: &Unit<'t>, local: Node<'t>) -> bool {
    let mut declarators = local.parts().filter(|part| part.kind() == Kind::Declarator);
    let (Some(declarator), None) = (declarators.next(), declarators.next()) else { return false };
    let Some(variable) = declarator.child(Role::Name).and_then(|name| unit.variable(name)) else {
        return false;
    };
    let unboxes = local.child(Role::Type).is_some_and(|written| written.kind() == Kind::Primitive);
    matches!(local.parent_kind(), Kind::Block | Kind::SwitchGroup)
        && local.member().is_some_and(|member| !member.is_broken())
        && variable.initializer().is_none_or(|value| has_no_effect(unit, value, unboxes))
        && unit.uses(variable).is_empty()
}

/// It calls nothing and cannot throw. An operand may be unboxed, or be asked for its `toString()`.
fn has_no_effect<'t>(unit: &Unit<'t>, value: Node<'t>, is_operand: bool) -> bool {
    let is_plain = || {
        !is_operand
            || unit.type_of(value).is_some_and(|found| found.is_primitive() || found.is("java.lang.String"))
    };
    match value.kind() {
        Kind::Name | Kind::This | Kind::ClassLiteral => is_plain(),
        Kind::FieldAccess => {
            let is_never_null =
                |object: Node<'t>| object.kind() == Kind::This || unit.class_of_qualifier(object).is_some();
            value.child(Role::Object).is_some_and(is_never_null) && is_plain()
        }
        Kind::Parenthesized => value.parts().all(|inner| has_no_effect(unit, inner, is_operand)),
        Kind::Unary | Kind::Binary | Kind::Ternary => {
            !matches!(value.operator(), "/" | "%")
                && value.parts().all(|part| has_no_effect(unit, part, true))
        }
        kind => kind.is_literal(),
    }
}

/// A declaration's whole lines if it has them to itself. `None` if a comment would lose its subject.
fn extent(declaration: Node<'_>) -> Option<Range<usize>> {
    let (text, Range { start, end }) = (declaration.source(), declaration.range());
    let (margin, rest) =
        (line_start(text, start), text[end..].split_inclusive('\n').next().unwrap_or_default());
    if has_comment(&text[start..end + rest.len()]) {
        return None;
    }
    Some(match text[margin..start].trim().is_empty() && rest.trim().is_empty() {
        true => margin..end + rest.len(),
        false => start..end + rest.len() - rest.trim_start_matches([' ', '\t']).len(),
    })
}

/// Where a whole paragraph goes, one of the blank lines around it goes too.
fn deletions(text: &str, ranges: Vec<Range<usize>>) -> Vec<Splice> {
    let deletion = |run: &[Range<usize>]| {
        let (start, end) = (run[0].start, run[run.len() - 1].end);
        let is_below_blank = start == 0 || ["\n\n", "\n\r\n"].iter().any(|gap| text[..start].ends_with(gap));
        let is_blank = |line: &&str| is_below_blank && text[..end].ends_with('\n') && line.trim().is_empty();
        let blank = text[end..].split_inclusive('\n').next().filter(is_blank);
        Splice { range: start..end + blank.map_or(0, str::len), text: String::new() }
    };
    ranges.chunk_by(|a, b| a.end == b.start).map(deletion).collect()
}
