//! Finds the places where patterns match (Precfix, section 4.2).
//!
//! Each pattern is indexed by its most telling token, so a file costs one lookup per token
//! however many templates there are. Vetting, `check`, `replay` and the App all come through here.

mod declaration;
mod structure;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

pub(crate) use structure::{Match, Side, match_at, match_need};

use super::{Pattern, atoms, hole_of};
use crate::java::{self, Fragment, Kind, Node, Role, Tree, Unit, words};
use crate::model::is_hole;

/// From a token of a declaration's header up to the declaration.
const MAX_HEADER_DEPTH: usize = 8;

struct Entry {
    pattern: usize,
    side: Side,
    /// From the indexed token up to the root that holds it.
    depth: usize,
    /// How many of the pattern's statements come before that root.
    offset: usize,
}

pub(crate) struct Index {
    patterns: Vec<Arc<Pattern>>,
    by_token: FxHashMap<u64, Vec<Entry>>,
    /// By how each indexed token starts for the quick lexer, which splits operators.
    by_word: FxHashMap<SmolStr, Vec<Needs>>,
}

/// The names that code must have for one side of a pattern to match in it.
struct Needs {
    pattern: usize,
    side: Side,
    names: Vec<SmolStr>,
}

impl Index {
    pub fn new(patterns: Vec<Arc<Pattern>>, sides: &[Side]) -> Self {
        let mut by_token: FxHashMap<u64, Vec<Entry>> = FxHashMap::default();
        let mut by_word: FxHashMap<SmolStr, Vec<Needs>> = FxHashMap::default();
        for (position, pattern) in patterns.iter().enumerate() {
            for &side in sides {
                if pattern.is_declaration {
                    // What matters may be among its modifiers, at a depth that depends on the spelling.
                    let tokens =
                        pattern.defect.leaves().filter(|leaf| !is_hole(leaf.text()) && leaf.text().len() > 1);
                    let Some(token) = tokens.max_by_key(rarity).filter(|_| side == Side::Defect) else {
                        continue;
                    };
                    by_word.entry(token.text().into()).or_default().push(Needs {
                        pattern: position,
                        side,
                        names: Vec::new(),
                    });
                    let entries = (1..=MAX_HEADER_DEPTH).map(|depth| Entry {
                        pattern: position,
                        side,
                        depth,
                        offset: 0,
                    });
                    by_token.entry(token.hash()).or_default().extend(entries);
                    continue;
                }
                let is_free = side == Side::Defect && pattern.is_convention();
                let Some((token, depth, offset)) = side.of(pattern).and_then(anchor) else { continue };
                let atoms = side
                    .of(pattern)
                    .map(atoms)
                    .unwrap_or_default()
                    .into_iter()
                    .filter(|atom| hole_of(*atom).is_none() && !(is_free && atom.role() == Role::Object));
                let names = atoms
                    .filter_map(|atom| words(atom.text()).next())
                    .filter(|word| word.len() > 1)
                    .map(SmolStr::new)
                    .collect();
                let first = words(token.text()).next().unwrap_or_default();
                by_word.entry(first.into()).or_default().push(Needs { pattern: position, side, names });
                // Written in full, an imported name lies one level deeper.
                let may_be_qualified = is_free
                    || side == Side::Patch
                        && pattern
                            .rule
                            .imports
                            .iter()
                            .any(|import| java::simple_name(import) == token.text());
                // And without its class, a field lies one level higher.
                let may_be_bare = is_free && token.parent_kind() == Kind::FieldAccess;
                let depths =
                    depth.saturating_sub(usize::from(may_be_bare))..=depth + usize::from(may_be_qualified);
                let entries = depths.map(|depth| Entry { pattern: position, side, depth, offset });
                by_token.entry(token.hash()).or_default().extend(entries);
            }
        }
        Self { patterns, by_token, by_word }
    }

    pub fn pattern(&self, position: usize) -> &Pattern {
        &self.patterns[position]
    }

    /// False if no defect can have its indexed token in this code, which spares parsing it.
    pub fn may_match(&self, code: &str) -> bool {
        words(code)
            .filter_map(|word| self.by_word.get(word))
            .flatten()
            .any(|needs| needs.side == Side::Defect)
    }

    /// False if [`Self::parse`] would find no member in code that has only the words that `may_have` admits.
    pub fn may_match_among(&self, wanted: impl Fn(usize) -> bool, may_have: impl Fn(&str) -> bool) -> bool {
        self.by_word.iter().any(|(word, all)| {
            all.iter().any(|needs| {
                wanted(needs.pattern) && may_have(word) && needs.names.iter().all(|name| may_have(name))
            })
        })
    }

    /// Parses only the members that have every name of some pattern that `wanted` admits. `None`
    /// if there is no such member.
    pub fn parse(&self, text: String, wanted: impl Fn(usize, Side) -> bool) -> Option<Tree> {
        java::parse_wanted(text, |member| {
            let present = FxHashSet::from_iter(member.words());
            let mut candidates = present.iter().filter_map(|word| self.by_word.get(*word)).flatten();
            candidates.any(|needs| {
                wanted(needs.pattern, needs.side)
                    && needs.names.iter().all(|name| present.contains(name.as_str()))
            })
        })
    }

    /// Every match of the patterns that `wanted` admits, by their position in the index.
    pub fn matches<'t>(
        &self,
        unit: &Unit<'t>,
        wanted: impl Fn(usize, Side) -> bool,
    ) -> Vec<(usize, Side, Match<'t>)> {
        let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
        for token in unit.tree.root().leaves() {
            for entry in self
                .by_token
                .get(&token.hash())
                .into_iter()
                .flatten()
                .filter(|entry| wanted(entry.pattern, entry.side))
            {
                let root = std::iter::once(token).chain(token.ancestors()).nth(entry.depth);
                let first = root.and_then(|root| preceding_sibling(root, entry.offset));
                let matched =
                    first.and_then(|first| match_at(unit, &self.patterns[entry.pattern], entry.side, first));
                // The same root is reached from each token that looks like the indexed one.
                let is_new =
                    |matched: &Match<'t>| seen.insert((entry.pattern, entry.side, matched.nodes[0].index()));
                found.extend(matched.filter(is_new).map(|matched| (entry.pattern, entry.side, matched)));
            }
        }
        found
    }
}

fn preceding_sibling(node: Node<'_>, offset: usize) -> Option<Node<'_>> {
    if offset == 0 {
        return Some(node);
    }
    let siblings: Vec<Node<'_>> = node.parent()?.children().take_while(|sibling| *sibling != node).collect();
    siblings.get(siblings.len().checked_sub(offset)?).copied()
}

/// The token to index a pattern by, with its depth and the position of its root.
fn anchor(fragment: &Fragment) -> Option<(Node<'_>, usize, usize)> {
    // After a list of statements, a root's distance from the first is no longer fixed.
    let roots: Vec<Node<'_>> =
        fragment.roots().into_iter().take_while(|root| hole_of(*root).is_none()).collect();
    let tokens = atoms(fragment)
        .into_iter()
        .filter(|atom| hole_of(*atom).is_none() && roots.iter().any(|root| root.contains(*atom)));
    let token = tokens.max_by_key(rarity)?;
    let offset = roots.iter().position(|root| root.contains(token))?;
    Some((token, token.ancestors().take_while(|outer| roots[offset].contains(*outer)).count(), offset))
}

fn rarity(token: &Node<'_>) -> (u8, usize) {
    match token.kind() {
        Kind::Name if token.role() == Role::Name => (3, token.text().len()),
        Kind::Name | Kind::TypeName | Kind::String => (2, token.text().len()),
        Kind::Token if token.role() != Role::Operator => (0, token.text().len()),
        _ => (1, token.text().len()),
    }
}
