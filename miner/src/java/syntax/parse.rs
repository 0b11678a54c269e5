//! Source text to [`Tree`], through tree-sitter.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::ops::{ControlFlow, Range};
use std::sync::LazyLock;

use similar::{DiffOp, DiffTag};
use tree_sitter::{InputEdit, Language, ParseOptions, ParseState, Parser, Point, TreeCursor};
use xxhash_rust::xxh3::xxh3_64;

use super::angles::has_deep_angles;
use super::tree::{Entry, Kind, Node, Role, Tree};
use crate::java::Limit;
use crate::model::line_diff;

/// Deeper code becomes a syntax error, so that walking a tree can never overflow the stack.
pub(super) const MAX_DEPTH: usize = 400;

/// The parser reports after each hundred of its steps, of which Java takes under two for a byte.
/// Counting those bounds the time, and unlike a clock gives the same result on every machine.
const BYTES_PER_TURN: usize = 10;
const MIN_TURNS: usize = 200;

/// One step can read the rest of the text, as it does at each `/*` that is never closed. So the
/// parser gets the text in small pieces, and those are counted too. Java takes under two reads.
const PIECE_BYTES: usize = 256;
const MAX_READS: usize = 8;
const MIN_READ_BYTES: usize = 16 << 10;

struct Grammar {
    language: Language,
    /// `None` for comments.
    kinds: Vec<Option<Kind>>,
    roles: Vec<Role>,
}

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| {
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

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new({
        let mut parser = Parser::new();
        parser.set_language(&GRAMMAR.language).expect("the pinned grammar suits tree-sitter");
        parser
    });
}

/// Parses a file. Syntax errors stay in the tree, and mark the nodes above them as broken.
pub(crate) fn parse(text: String) -> Tree {
    parse_ranges(text, &[])
}

/// Parses two versions of a text, the second only where its lines differ from the first's.
pub(crate) fn parse_versions(old: String, new: String) -> [Tree; 2] {
    let Some(mut parsed) = run(&old, &[], None) else { return [converted(None, old), parse(new)] };
    let earlier = converted(Some(&parsed), old);
    let Some(edits) = line_edits(earlier.text(), &new) else { return [earlier, parse(new)] };
    edits.iter().rev().for_each(|edit| parsed.edit(edit));
    let later = run(&new, &[], Some(&parsed)).filter(|later| !later.root_node().has_error());
    // How an error is recovered from depends on what could be reused.
    [earlier, if later.is_some() { converted(later.as_ref(), new) } else { parse(new) }]
}

/// In the old text's positions, so they are to be applied from the last to the first.
fn line_edits(old: &str, new: &str) -> Option<Vec<InputEdit>> {
    let [old, new] = [old, new].map(|text| Vec::from_iter(text.split_inclusive('\n')));
    let length = |lines: &[&str]| lines.iter().map(|line| line.len()).sum::<usize>();
    let (mut edits, mut start_byte) = (Vec::new(), 0);
    let operations = line_diff(&old, &new)?;
    for (_, removed, added) in
        operations.iter().map(DiffOp::as_tag_tuple).filter(|(tag, ..)| *tag != DiffTag::Equal)
    {
        let from = edits.last().map_or(0, |edit: &InputEdit| edit.old_end_position.row);
        start_byte += length(&old[from..removed.start]);
        edits.push(InputEdit {
            start_byte,
            old_end_byte: start_byte + length(&old[removed.clone()]),
            new_end_byte: start_byte + length(&new[added.clone()]),
            start_position: Point::new(removed.start, 0),
            old_end_position: Point::new(removed.end, 0),
            new_end_position: Point::new(removed.start + added.len(), 0),
        });
        start_byte += length(&old[removed]);
    }
    Some(edits)
}

/// Parses only these bytes of a text, or all if there are none.
pub(super) fn parse_ranges(text: String, ranges: &[Range<usize>]) -> Tree {
    converted(run(&text, ranges, None).as_ref(), text)
}

/// `None` if it takes too long.
fn run(
    text: &str,
    ranges: &[Range<usize>],
    earlier: Option<&tree_sitter::Tree>,
) -> Option<tree_sitter::Tree> {
    let parsed: Cow<'_, str> = match ranges {
        [] => text.into(),
        _ => String::from_iter(ranges.iter().map(|bytes| &text[bytes.clone()])).into(),
    };
    if has_deep_angles(&parsed) {
        return None;
    }
    // Nothing here reads rows and columns.
    let (start_point, end_point) = (Point::default(), Point::default());
    let ranges = ranges.iter().map(|bytes| tree_sitter::Range {
        start_byte: bytes.start,
        end_byte: bytes.end,
        start_point,
        end_point,
    });
    let bytes = as_the_grammar_reads(text.as_bytes());
    let mut turns_left = MIN_TURNS + bytes.len() / BYTES_PER_TURN;
    let read = Cell::new(0);
    let has_read_too_much = || read.get() > MIN_READ_BYTES + MAX_READS * bytes.len();
    let mut piece = |at: usize, _| {
        let rest = bytes.get(at..).filter(|_| !has_read_too_much()).unwrap_or_default();
        let piece = &rest[..rest.len().min(PIECE_BYTES)];
        read.set(read.get() + piece.len());
        piece
    };
    let mut is_in_time = |_: &ParseState| {
        turns_left -= 1;
        if turns_left > 0 && !has_read_too_much() {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    };
    PARSER.with_borrow_mut(|parser| {
        // It would otherwise resume a parse that was given up.
        parser.reset();
        parser.set_included_ranges(&Vec::from_iter(ranges)).expect("members do not overlap");
        let options = ParseOptions::new().progress_callback(&mut is_in_time);
        parser.parse_with_options(&mut piece, earlier, Some(options)).filter(|_| !has_read_too_much())
    })
}

/// Java ends a line at a lone CR, and a file at Ctrl-Z. The grammar knows neither.
fn as_the_grammar_reads(text: &[u8]) -> Cow<'_, [u8]> {
    let mut bytes = Cow::Borrowed(text);
    for at in memchr::memchr2_iter(b'\r', 0x1a, text).filter(|&at| !text[at..].starts_with(b"\r\n")) {
        bytes.to_mut()[at] = b'\n';
    }
    bytes
}

/// Without a parse, the whole text is one syntax error.
fn converted(parsed: Option<&tree_sitter::Tree>, text: String) -> Tree {
    let mut entries = Vec::with_capacity(parsed.map_or(1, |parsed| parsed.root_node().descendant_count()));
    match parsed {
        Some(parsed) => convert(&mut parsed.walk(), text.as_bytes(), 0, 0, &mut entries),
        None => entries.push(Entry {
            kind: Kind::Error,
            role: Role::Other,
            broken: true,
            start: 0,
            end: 0,
            parent: 0,
            after: 1,
            hash: 0,
        }),
    }
    Tree { text, entries, left_out: Vec::from_iter(parsed.is_none().then_some((0, Limit::Effort))) }
}

fn convert(cursor: &mut TreeCursor<'_>, text: &[u8], parent: u32, depth: usize, out: &mut Vec<Entry>) {
    let node = cursor.node();
    let kind = match GRAMMAR.kinds.get(usize::from(node.kind_id())) {
        Some(None) => return,
        Some(Some(kind)) if depth < MAX_DEPTH => *kind,
        _ => Kind::Error,
    };
    let (index, bytes) = (out.len(), node.byte_range());
    out.push(Entry {
        kind,
        role: cursor.field_id().map_or(Role::Other, |id| GRAMMAR.roles[usize::from(id.get())]),
        broken: kind == Kind::Error || node.has_error(),
        start: bytes.start as u32,
        end: bytes.end as u32,
        parent,
        after: 0,
        hash: 0,
    });
    let atomic = matches!(kind, Kind::String | Kind::Primitive | Kind::Token) || depth >= MAX_DEPTH;
    if !atomic && cursor.goto_first_child() {
        loop {
            convert(cursor, text, index as u32, depth + 1, out);
            if !cursor.goto_next_sibling() {
                break;
            }
        }
        cursor.goto_parent();
    }

    let mut hash = if out.len() == index + 1 { xxh3_64(&text[bytes]) } else { 1 };
    let mut child = index + 1;
    while child < out.len() {
        hash = mix(hash, out[child].hash);
        out[index].broken |= out[child].broken;
        child = out[child].after as usize;
    }
    out[index].hash = hash;
    out[index].after = out.len() as u32;
}

/// An order-sensitive combination of hashes.
pub(super) fn mix(state: u64, value: u64) -> u64 {
    (state.rotate_left(23) ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// An expression, a run of statements or a `catch` clause, parsed on its own.
pub(crate) struct Fragment {
    tree: Tree,
    roots: Vec<u32>,
}

impl Fragment {
    pub fn parse(code: &str) -> Option<Self> {
        let code = code.trim();
        if code.starts_with("catch ") || code.starts_with("catch(") {
            return Self::within("class W { void m() { try {} ", code, "\n} }");
        }
        let statements =
            code.ends_with([';', '}']).then(|| Self::within("class W { void m() { ", code, "\n} }"));
        statements.flatten().or_else(|| Self::within("class W { Object f = ", code, "\n; }"))
    }

    /// Annotations, or one field, method or class.
    pub fn parse_declaration(code: &str) -> Option<Self> {
        let code = code.trim();
        let are_annotations = |found: &Self| found.roots().iter().all(|root| root.kind() == Kind::Annotation);
        let is_one = |found: &Self| {
            found.is_single()
                && matches!(found.first().kind(), Kind::Field | Kind::Method | Kind::Class | Kind::Interface)
        };
        let member = |end| Self::within("class W { ", &format!("{code}{end}"), "\n}").filter(is_one);
        let annotations = Self::within("class W { private ", code, "\nint w; }").filter(are_annotations);
        annotations.or_else(|| ["", ";", " {}"].into_iter().find_map(member))
    }

    fn within(prefix: &str, code: &str, suffix: &str) -> Option<Self> {
        let tree = parse(format!("{prefix}{code}{suffix}"));
        let span = prefix.len()..prefix.len() + code.len();
        let first = tree.root().descendants().find(|node| node.range().start >= span.start)?;
        let roots: Vec<Node<'_>> = std::iter::successors(Some(first), |node| node.next_sibling())
            .take_while(|node| node.range().end <= span.end)
            .collect();
        // Unbalanced braces would otherwise close the wrapper and pass as a shorter fragment.
        let rest = &tree.text()[roots.last()?.range().end..span.end];
        let whole = crate::java::words(rest).next().is_none();
        let roots = roots.into_iter().map(Node::index).collect();
        (whole && !tree.root().is_broken()).then_some(Self { tree, roots })
    }

    pub fn roots(&self) -> Vec<Node<'_>> {
        self.roots.iter().map(|&index| self.tree.node(index)).collect()
    }

    pub fn first(&self) -> Node<'_> {
        self.tree.node(self.roots[0])
    }

    pub fn is_single(&self) -> bool {
        self.roots.len() == 1
    }

    pub fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        self.roots.iter().flat_map(|&index| self.tree.node(index).descendants())
    }

    pub fn leaves(&self) -> impl Iterator<Item = Node<'_>> {
        self.nodes().filter(|node| node.is_leaf())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fragments_of_each_form_parse() {
        let kinds =
            |code| Fragment::parse(code).map(|f| f.roots().iter().map(|n| n.kind()).collect::<Vec<_>>());
        assert_eq!(kinds("$1.trim()"), Some(vec![Kind::Call]));
        assert_eq!(kinds("x -> { run(); }"), Some(vec![Kind::Lambda]));
        assert_eq!(kinds("int n = 0; n++;"), Some(vec![Kind::Local, Kind::ExpressionStatement]));
        assert_eq!(kinds("catch (E $1) { $$2; }"), Some(vec![Kind::Catch]));
        assert_eq!(kinds("a.b("), None);
        assert_eq!(kinds("a(); } void n() { b();"), None);
        assert_eq!(kinds(""), None);
    }

    #[test]
    fn extreme_nesting_breaks_only_its_own_method() {
        let deep = format!("{}1{}", "(".repeat(100_000), ")".repeat(100_000));
        let tree = parse(format!("class A {{ int a() {{ return {deep}; }} int b() {{ return 1; }} }}"));
        let methods = tree.root().descendants().filter(|node| node.kind() == Kind::Method);
        assert_eq!(methods.map(Node::is_broken).collect::<Vec<_>>(), [true, false]);
    }

    #[test]
    fn recent_syntax_parses() {
        let code = "import module java.base;
            record P(int x) { int f(Object o) { return switch (o) { case a.P(int _), Q _ -> 1; default -> 0; }; } }
            class B extends A { B(int n) { if (n < 0) throw new E(); super(n); } }";
        assert!(!parse(code.to_owned()).root().is_broken());
    }
}
