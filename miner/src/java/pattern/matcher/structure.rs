//! Matches one pattern at one place: first its syntax, then its names and types.

use std::ops::Range;

use smol_str::SmolStr;

use crate::java::pattern::{Pattern, hole_of};
use crate::java::{Fragment, Kind, Node, Role, Type, Unit, simple_name};
use crate::model::{Form, Hole, is_list_hole};

/// The lengths that list holes may try at one place. With several, they multiply.
const MAX_TRIALS: usize = 5000;
/// In one match. Without it, the time would grow with the square of a block's length.
const MAX_STATEMENTS: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Side {
    Defect,
    Patch,
}

impl Side {
    pub(super) fn of(self, pattern: &Pattern) -> Option<&Fragment> {
        match self {
            Self::Defect => Some(&pattern.defect),
            Self::Patch => pattern.patch.as_deref(),
        }
    }
}

#[derive(Default)]
pub(crate) struct Match<'t> {
    /// One expression or `catch`, or consecutive statements.
    pub nodes: Vec<Node<'t>>,
    /// What each of the pattern's atoms matched.
    pub spans: Vec<Range<usize>>,
    bindings: Vec<(SmolStr, Vec<Node<'t>>)>,
    /// The names that the pattern spells out, which must mean what they meant in the examples.
    names: Vec<Node<'t>>,
    /// Calls and fields that leave out the class which the pattern selects them from, with its name.
    unqualified: Vec<(SmolStr, Node<'t>)>,
    trials: usize,
    /// Whether a name that the pattern imports may be written in full, as a button writes it.
    takes_qualified: bool,
    /// Whether a static call or field may be written without its class.
    takes_unqualified: bool,
}

impl<'t> Match<'t> {
    pub fn range(&self) -> Range<usize> {
        self.spans[0].start..self.spans[self.spans.len() - 1].end
    }

    /// One node, or any number for a list hole.
    pub fn binding(&self, hole: &str) -> Option<&[Node<'t>]> {
        self.bindings.iter().find(|(name, _)| name == hole).map(|(_, nodes)| nodes.as_slice())
    }

    pub(super) fn bind(&mut self, hole: &str, nodes: &[Node<'t>], span: Range<usize>) -> bool {
        self.spans.push(span);
        match self.binding(hole) {
            // A declaration's `<T>` and the diamond after it are the same type arguments.
            Some(bound) => {
                bound.iter().map(|node| node.hash()).eq(nodes.iter().map(|node| node.hash()))
                    || nodes.iter().all(|node| node.text() == "<>")
            }
            None => {
                self.bindings.push((hole.into(), nodes.to_vec()));
                true
            }
        }
    }

    pub(super) fn node(&mut self, pattern: Node<'_>, site: Node<'t>) -> bool {
        if let Some(hole) = hole_of(pattern) {
            let fits = match pattern.kind() {
                Kind::TypeName => site.kind().is_type(),
                Kind::Name if pattern.is_expression() => site.is_expression(),
                kind => site.kind() == kind,
            };
            return fits && self.bind(hole, &[site], site.range());
        }
        if self.takes_qualified
            && matches!(
                (pattern.kind(), site.kind()),
                (Kind::Name, Kind::FieldAccess) | (Kind::TypeName, Kind::QualifiedType)
            )
        {
            self.spans.push(site.range());
            self.names.push(site);
            return site.children().last().is_some_and(|name| name.hash() == pattern.hash());
        }
        if self.takes_unqualified
            && let Some(class) = class_of(pattern)
            && (pattern.kind(), site.kind()) == (Kind::FieldAccess, Kind::Name)
        {
            let start = site.range().start;
            self.spans.extend([start..start, start..start, site.range()]);
            self.unqualified.push((class.into(), site));
            return site.is_expression() && site.text() == pattern.name();
        }
        if pattern.kind() != site.kind() || pattern.is_leaf() != site.is_leaf() {
            return false;
        }
        if pattern.is_leaf() {
            self.spans.push(site.range());
            if matches!(site.kind(), Kind::Name | Kind::TypeName) {
                self.names.push(site);
            }
            return pattern.hash() == site.hash();
        }
        let (mut patterns, mut sites) = (significant(pattern), significant(site));
        if self.takes_qualified
            && site.kind() == Kind::Call
            && pattern.child(Role::Object).is_none()
            && site.child(Role::Object).is_some()
        {
            // Past the class of a static method, and its dot.
            sites.nth(1);
            self.names.extend(site.child_of_kind(Kind::This).is_none().then_some(site));
        }
        if self.takes_unqualified
            && let Some(class) = class_of(pattern)
            && site.kind() == Kind::Call
            && site.child(Role::Object).is_none()
        {
            patterns.nth(1);
            let start = site.range().start;
            self.spans.extend([start..start, start..start]);
            self.unqualified.push((class.into(), site));
        }
        loop {
            match (patterns.next(), sites.next()) {
                (Some(list), Some(first)) if hole_of(list).is_some_and(is_list_hole) => {
                    let (patterns, sites) = (
                        Vec::from_iter([list].into_iter().chain(patterns)),
                        Vec::from_iter([first].into_iter().chain(sites)),
                    );
                    return self.sequence(&patterns, &sites, true).is_some();
                }
                (Some(pattern), Some(site)) if self.node(pattern, site) => {}
                (pattern, site) => return pattern.is_none() && site.is_none(),
            }
        }
    }

    /// Matches patterns against the start of `sites`, or all of them, and says how many it took.
    fn sequence(&mut self, patterns: &[Node<'_>], sites: &[Node<'t>], whole: bool) -> Option<usize> {
        let Some((&pattern, rest)) = patterns.split_first() else {
            return (!whole || sites.is_empty()).then_some(0);
        };
        let Some(list) = hole_of(pattern).filter(|hole| is_list_hole(hole)) else {
            let taken =
                self.node(pattern, *sites.first()?).then(|| self.sequence(rest, &sites[1..], whole))??;
            return Some(taken + 1);
        };
        let marks = (self.spans.len(), self.bindings.len(), self.names.len());
        let start = self.spans.last()?.end;
        let lengths = 0..sites.len().min(MAX_TRIALS.saturating_sub(self.trials));
        lengths.into_iter().find_map(|length| {
            self.trials += 1;
            self.spans.truncate(marks.0);
            self.bindings.truncate(marks.1);
            self.names.truncate(marks.2);
            // The list takes in the comments around it.
            let between = &sites[length].source()[start..sites[length].range().start];
            let end = start + between.trim_end().len();
            let span = (end - between.trim().len())..end;
            self.bind(list, &sites[..length], span)
                .then(|| self.sequence(rest, &sites[length..], whole))?
                .map(|taken| taken + length)
        })
    }
}

/// The class that a pattern selects a static member of.
fn class_of(member: Node<'_>) -> Option<&str> {
    let object = member.child(Role::Object).filter(|object| object.kind() == Kind::Name)?;
    Some(object.text()).filter(|name| name.starts_with(char::is_uppercase))
}

fn significant(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    node.children().filter(|child| child.kind() != Kind::Modifiers)
}

/// Matches one side of a pattern, starting at `first`.
pub(crate) fn match_at<'t>(
    unit: &Unit<'t>,
    pattern: &Pattern,
    side: Side,
    first: Node<'t>,
) -> Option<Match<'t>> {
    let rule = &pattern.rule;
    let (meanings, is_free) = match side {
        Side::Defect => (&rule.uses, pattern.is_convention()),
        Side::Patch => (&rule.imports, false),
    };
    let blank = || Match {
        takes_qualified: is_free || side == Side::Patch && !meanings.is_empty(),
        takes_unqualified: is_free,
        ..Match::default()
    };
    let (fragment, mut found) = (side.of(pattern)?, blank());
    if pattern.is_declaration {
        (side == Side::Defect && found.declaration(unit, pattern, first)).then(|| found.nodes.push(first))?;
    } else if fragment.is_single() {
        found.node(fragment.first(), first).then(|| found.nodes.push(first))?;
    } else {
        // Most attempts end at the first statement, so the rest are listed only after it.
        blank().node(fragment.first(), first).then_some(())?;
        let mut sites: Vec<Node<'t>> =
            std::iter::successors(Some(first), |node| node.next_sibling()).take(MAX_STATEMENTS).collect();
        let taken = found.sequence(&fragment.roots(), &sites, false)?;
        sites.truncate(taken);
        found.nodes = sites;
    }
    found.holds(unit, pattern, meanings).then_some(found)
}

/// Matches one of the calls that a pattern needs.
pub(crate) fn match_need<'t>(
    unit: &Unit<'t>,
    pattern: &Pattern,
    call: &Fragment,
    site: Node<'t>,
) -> Option<Match<'t>> {
    let mut found = Match { takes_qualified: true, takes_unqualified: true, ..Match::default() };
    found.node(call.first(), site).then(|| found.nodes.push(site))?;
    found.holds(unit, pattern, &pattern.rule.uses).then_some(found)
}

impl<'t> Match<'t> {
    /// Whether its names mean what the rule's do, and its holes accept what they hold.
    fn holds(&self, unit: &Unit<'t>, pattern: &Pattern, meanings: &[String]) -> bool {
        let is_accepted = |(name, hole): (&String, &Hole)| {
            self.binding(name).into_iter().flatten().all(|&node| accepts(unit, hole, node))
        };
        let is_in_class = |(class, used): &(SmolStr, Node<'t>)| {
            let owner = match used.kind() {
                Kind::Name => unit.static_import_of(used.text()).filter(|_| unit.variable(*used).is_none()),
                _ => unit
                    .callee(*used)
                    .map(|callee| callee.owner)
                    .or_else(|| unit.static_import_of(used.name())),
            };
            let meant = meanings.iter().find(|meaning| simple_name(meaning) == class);
            owner.is_some_and(|owner| meant.map_or(simple_name(&owner) == class, |meant| owner == meant))
        };
        // A class is no member, and neither is an annotation on it.
        self.nodes[0].member().map_or(pattern.is_declaration, |member| !member.is_broken())
            && self.names.iter().all(|&name| {
                means(unit, meanings, name) || self.takes_unqualified && is_in_java_lang(meanings, name)
            })
            && self.unqualified.iter().all(is_in_class)
            && pattern.rule.holes.iter().all(is_accepted)
    }
}

fn means<'t>(unit: &Unit<'t>, meanings: &[String], name: Node<'t>) -> bool {
    if !name.is_leaf() {
        let dotted: String = name.leaves().map(Node::text).take_while(|word| *word != "(").collect();
        return meanings.iter().any(|meaning| meaning.trim_start_matches("static ") == dotted);
    }
    let is_selected =
        name.role() == Role::Name && name.parent().is_some_and(|parent| parent.child(Role::Object).is_some());
    let Some(meaning) = meanings.iter().find(|meaning| !is_selected && simple_name(meaning) == name.text())
    else {
        return true;
    };
    match meaning.strip_prefix("static ").and_then(|member| member.rsplit_once('.')) {
        Some((owner, member)) => unit.static_import_of(member).is_some_and(|found| found == owner),
        None => unit.class_named(name.text(), name).is_some_and(|found| found == meaning.as_str()),
    }
}

/// `java.lang.System` in full, which a rule does not list since it needs no import.
fn is_in_java_lang(meanings: &[String], name: Node<'_>) -> bool {
    let dotted: String = name.leaves().map(Node::text).collect();
    dotted
        .strip_prefix("java.lang.")
        .is_some_and(|class| !class.contains('.') && meanings.iter().all(|other| simple_name(other) != class))
}

fn accepts<'t>(unit: &Unit<'t>, hole: &Hole, node: Node<'t>) -> bool {
    let has_form = match hole.is {
        Some(Form::Literal) => node.kind().is_literal(),
        Some(Form::Constant) => node.is_constant(),
        Some(Form::Caught) => {
            unit.variable(node).is_some_and(|variable| variable.declaration.kind() == Kind::CatchParameter)
        }
        None => true,
    };
    let has_type = |actual: Type| {
        hole.types.iter().map(|name| Type::from_erased(name)).any(|wanted| {
            if actual.is("null") {
                false
            } else if wanted.is("java.lang.Object") {
                actual.dimensions == 0
            } else if wanted.is_primitive() || actual.is_primitive() {
                // Widening and boxing would pick another overload than the examples did.
                wanted == actual
            } else {
                unit.is_assignable(&actual, &wanted) == Some(true)
            }
        })
    };
    has_form
        && hole.calls.as_ref().is_none_or(|method| node.kind() == Kind::Call && node.name() == method)
        && (hole.types.is_empty() || unit.type_of(node).is_some_and(has_type))
}
