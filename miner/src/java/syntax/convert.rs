//! Turns tree-sitter's tree into ours, and fills in the pieces that the parser was spared.

use std::sync::LazyLock;

use tree_sitter::{Language, TreeCursor};
use xxhash_rust::xxh3::xxh3_64;

use super::digest::Offsets;
use super::parse::MAX_DEPTH;
use super::shelf::{Known, Packed};
use super::tree::{Entry, Kind, Role};

pub(super) struct Grammar {
    pub language: Language,
    /// `None` for comments.
    kinds: Vec<Option<Kind>>,
    roles: Vec<Role>,
}

pub(super) static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| {
    let language = Language::new(tree_sitter_java_orchard::LANGUAGE);
    let kind = |id: u16| match language.node_kind_for_id(id).unwrap_or_default() {
        "line_comment" | "block_comment" => None,
        name if language.node_kind_is_named(id) => Some(Kind::from_grammar(name)),
        _ => Some(Kind::Token),
    };
    let role = |id: u16| language.field_name_for_id(id).map_or(Role::Other, Role::from_grammar);
    let kinds = (0..language.node_kind_count() as u16).map(kind).collect();
    let roles = (0..=language.field_count() as u16).map(role).collect();
    Grammar { language, kinds, roles }
});

/// The root is broken if a known piece does not stand where the parser saw a place for one.
pub(super) fn convert(
    parsed: &tree_sitter::Tree,
    text: &str,
    offsets: Offsets<'_>,
    known: &[Known],
) -> Vec<Entry> {
    let size =
        parsed.root_node().descendant_count() + known.iter().map(|each| each.nodes.len()).sum::<usize>();
    let mut builder = Builder { text: text.as_bytes(), offsets, known, entries: Vec::with_capacity(size) };
    builder.parsed(&mut parsed.walk(), 0, 0);
    builder.entries
}

struct Builder<'a> {
    text: &'a [u8],
    offsets: Offsets<'a>,
    /// Those that are yet to be filled in.
    known: &'a [Known],
    entries: Vec<Entry>,
}

impl Builder<'_> {
    fn parsed(&mut self, cursor: &mut TreeCursor<'_>, parent: u32, depth: usize) {
        let node = cursor.node();
        let kind = match GRAMMAR.kinds.get(usize::from(node.kind_id())) {
            Some(None) => return,
            Some(Some(kind)) if depth < MAX_DEPTH => *kind,
            _ => Kind::Error,
        };
        let start = if depth == 0 { 0 } else { self.offsets.of(node.start_byte()) };
        self.fill_in(start, parent, depth);
        let role = cursor.field_id().map_or(Role::Other, |id| GRAMMAR.roles[usize::from(id.get())]);
        let index = self.open(kind, role, start, parent);
        self.entries[index as usize].broken |= node.has_error();
        let atomic = matches!(kind, Kind::String | Kind::Primitive | Kind::Token) || depth >= MAX_DEPTH;
        if !atomic && cursor.goto_first_child() {
            loop {
                self.parsed(cursor, index, depth + 1);
                if !cursor.goto_next_sibling() {
                    break;
                }
            }
            cursor.goto_parent();
        }
        if depth > 0 {
            let end = self.offsets.of(node.end_byte());
            return self.close(index, end);
        }
        self.fill_in(self.text.len() as u32, 0, 1);
        self.close(0, self.text.len() as u32);
    }

    /// Adds the known pieces that start before an offset.
    fn fill_in(&mut self, before: u32, parent: u32, depth: usize) {
        while let [Known { piece, nodes }, rest @ ..] = self.known
            && piece.bytes.start < before as usize
        {
            self.known = rest;
            let fits = piece.container.admits(parent, self.entries[parent as usize].kind)
                && self.entries.last().is_none_or(|last| last.end as usize <= piece.bytes.start);
            self.entries[0].broken |= !fits;
            self.unpack(nodes, (piece.bytes.start as u32).wrapping_sub(nodes[0].start.into()), parent, depth);
        }
    }

    /// Adds the first of these nodes, with its descendants.
    fn unpack(&mut self, nodes: &[Packed], origin: u32, parent: u32, depth: usize) {
        let Packed { kind, role, start, end, size } = nodes[0];
        let kind = if depth < MAX_DEPTH { kind } else { Kind::Error };
        let (index, mut child) = (self.open(kind, role, origin.wrapping_add(start.into()), parent), 1);
        while child < usize::from(size) {
            self.unpack(&nodes[child..], origin, index, depth + 1);
            child += usize::from(nodes[child].size);
        }
        self.close(index, origin.wrapping_add(end.into()));
    }

    fn open(&mut self, kind: Kind, role: Role, start: u32, parent: u32) -> u32 {
        let broken = kind == Kind::Error;
        self.entries.push(Entry { kind, role, broken, start, end: start, parent, after: 0, hash: 1 });
        self.entries.len() as u32 - 1
    }

    fn close(&mut self, index: u32, end: u32) {
        let after = self.entries.len() as u32;
        let entry = &mut self.entries[index as usize];
        (entry.end, entry.after) = (end, after);
        if after == index + 1 {
            entry.hash = hash_of(&self.text[entry.start as usize..end as usize]);
        }
        let Entry { hash, broken, parent, .. } = *entry;
        if index > 0 {
            let parent = &mut self.entries[parent as usize];
            (parent.hash, parent.broken) = (mix(parent.hash, hash), parent.broken | broken);
        }
    }
}

/// Half of all tokens are one byte long.
#[inline]
pub(in crate::java) fn hash_of(token: &[u8]) -> u64 {
    static SIGNS: [u64; 256] = {
        let (mut hashes, mut sign) = ([0; 256], 0);
        while sign < 256 {
            hashes[sign] = xxhash_rust::const_xxh3::xxh3_64(&[sign as u8]);
            sign += 1;
        }
        hashes
    };
    if let [sign] = token { SIGNS[usize::from(*sign)] } else { xxh3_64(token) }
}

/// An order-sensitive combination of hashes.
pub(super) fn mix(state: u64, value: u64) -> u64 {
    (state.rotate_left(23) ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}
