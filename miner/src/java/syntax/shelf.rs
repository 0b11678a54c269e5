//! Keeps the shapes of the members and statements that were parsed lately, by their text.
//!
//! Nearly all of a file is as it was in its last version, and copying a shape is many times faster
//! than parsing. A shape is given out only for the very same text, so no result depends on what is kept.

use std::sync::{LazyLock, PoisonError, RwLock};

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::pieces::{Container, Piece};
use super::tree::{Kind, Node, Role, Tree};

/// Two generations are kept. One holds the shapes of about 12 MB of Java.
const GENERATION_BYTES: usize = 48 << 20;

/// A node of a shape. Offsets count from the start of the outermost piece that was stored with it.
#[derive(Clone, Copy)]
pub(super) struct Packed {
    pub kind: Kind,
    pub role: Role,
    pub start: u16,
    pub end: u16,
    /// Itself and its descendants.
    pub size: u16,
}

/// A piece whose shape is known.
pub(super) struct Known {
    pub piece: Piece,
    pub nodes: Vec<Packed>,
}

struct Slot {
    container: Container,
    node: u32,
    text: u32,
}

#[derive(Default)]
struct Generation {
    slots: FxHashMap<u64, Slot>,
    nodes: Vec<Packed>,
    text: Vec<u8>,
}

/// The current generation, then the one before.
static SHELF: LazyLock<RwLock<[Generation; 2]>> = LazyLock::new(RwLock::default);

fn key(code: &[u8], container: Container) -> u64 {
    xxh3_64_with_seed(code, container as u64)
}

impl Generation {
    fn find(&self, key: u64, code: &[u8], container: Container) -> Option<&[Packed]> {
        let slot = self.slots.get(&key).filter(|slot| slot.container == container)?;
        let (root, text) = (self.nodes[slot.node as usize], &self.text[slot.text as usize..]);
        (text[..usize::from(root.end - root.start)] == *code)
            .then(|| &self.nodes[slot.node as usize..][..usize::from(root.size)])
    }

    /// Keeps its memory, which would take longer to get again than to fill.
    fn clear(&mut self) {
        self.slots.clear();
        self.nodes.clear();
        self.text.clear();
    }

    fn bytes(&self) -> usize {
        self.text.len() + size_of_val(&self.nodes[..]) + self.slots.len() * 2 * size_of::<(u64, Slot)>()
    }
}

/// The outermost pieces whose shapes are known, and the pieces to [`store`] once the text is parsed.
pub(super) fn look_up(text: &str, pieces: Vec<Piece>) -> (Vec<Known>, Vec<Piece>) {
    let [current, older] = &*SHELF.read().unwrap_or_else(PoisonError::into_inner);
    let (mut known, mut fresh, mut is_current) = (Vec::<Known>::new(), Vec::new(), false);
    for piece in pieces.into_iter().filter(|piece| piece.bytes.len() <= usize::from(u16::MAX)) {
        if known.last().is_none_or(|last| last.piece.bytes.end <= piece.bytes.start) {
            let code = &text.as_bytes()[piece.bytes.clone()];
            let key = key(code, piece.container);
            let found = current.find(key, code, piece.container);
            is_current = found.is_some();
            let found = found.or_else(|| older.find(key, code, piece.container));
            known.extend(found.map(|nodes| Known { piece: piece.clone(), nodes: nodes.to_vec() }));
        }
        // What only the older generation has is stored again, or it would go with that.
        fresh.extend((!is_current).then_some(piece));
    }
    (known, fresh)
}

/// The tree has no syntax error.
pub(super) fn store(tree: &Tree, pieces: &[Piece]) {
    let parsed =
        Vec::from_iter(pieces.iter().filter_map(|piece| Some((node_of(tree, piece)?, piece.container))));
    if parsed.is_empty() {
        return;
    }
    let [current, older] = &mut *SHELF.write().unwrap_or_else(PoisonError::into_inner);
    let mut outermost: Option<(Node<'_>, usize, usize)> = None;
    for (node, container) in parsed {
        let (outer, nodes, text) =
            outermost.filter(|(outer, ..)| outer.contains(node)).unwrap_or_else(|| {
                if current.bytes() >= GENERATION_BYTES {
                    std::mem::swap(current, older);
                    current.clear();
                }
                let place = (node, current.nodes.len(), current.text.len());
                current.nodes.extend(node.descendants().map(|each| pack(each, node.range().start)));
                current.text.extend_from_slice(node.text().as_bytes());
                place
            });
        outermost = Some((outer, nodes, text));
        let slot = Slot {
            container,
            node: nodes as u32 + node.index() - outer.index(),
            text: (text + node.range().start - outer.range().start) as u32,
        };
        current.slots.insert(key(node.text().as_bytes(), container), slot);
    }
}

/// The node that the parser made of just this piece, if it is worth keeping and means the same
/// wherever it stands. A class is kept as its members, and `super(…)` suits only a constructor's block.
fn node_of<'t>(tree: &'t Tree, piece: &Piece) -> Option<Node<'t>> {
    let first = tree.entries.partition_point(|entry| (entry.start as usize) < piece.bytes.start).max(1);
    let node = (first < tree.entries.len()).then(|| tree.node(first as u32))?;
    let parent = node.parent()?;
    let is_kept = node.range() == piece.bytes
        && piece.container.admits(parent.index(), parent.kind())
        && !matches!(node.kind(), Kind::Class | Kind::Interface | Kind::ConstructorCall)
        && node.indices().len() <= usize::from(u16::MAX);
    is_kept.then_some(node)
}

fn pack(node: Node<'_>, origin: usize) -> Packed {
    let [start, end] = [node.range().start, node.range().end].map(|offset| (offset - origin) as u16);
    Packed { kind: node.kind(), role: node.role(), start, end, size: node.indices().len() as u16 }
}
