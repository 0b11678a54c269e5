//! Source text to [`Tree`], through tree-sitter.
//!
//! Parsing is the dearest step of mining, so the parser is spared the comments, and the members and
//! statements that it has seen lately. Their nodes are copied into the tree instead.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::ops::{ControlFlow, Range};

use tree_sitter::{ParseOptions, ParseState, Parser, Point};

use super::angles::has_deep_angles;
use super::convert::{GRAMMAR, convert};
use super::digest::{Digest, Offsets};
use super::lex::Lexer;
use super::pieces::pieces;
use super::shelf::{self, Known};
use super::tree::{Entry, Kind, Node, Role, Tree};
use crate::java::Limit;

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

/// With tree-sitter alone. It is slower, but it alone says where a syntax error is.
pub(crate) fn parse_plainly(text: String) -> Tree {
    let parsed = (!has_deep_angles([text.as_str()])).then(|| run(&text, &[])).flatten();
    converted(parsed.as_ref(), text)
}

/// Parses only these bytes of a text, or all if there are none.
pub(super) fn parse_ranges(text: String, ranges: &[Range<usize>]) -> Tree {
    let whole = 0..text.len();
    let parts = if ranges.is_empty() { std::slice::from_ref(&whole) } else { ranges };
    if has_deep_angles(parts.iter().map(|bytes| &text[bytes.clone()])) {
        return converted(None, text);
    }
    let mut tokens = Vec::with_capacity(text.len() / 6);
    for part in parts {
        let moved = |token: Range<usize>| part.start + token.start..part.start + token.end;
        tokens.extend(Lexer::new(&text[part.clone()]).map(moved));
    }
    let mut pieces = pieces(&text, &tokens);
    pieces.retain(|piece| {
        piece.bytes.end <= parts[parts.partition_point(|part| part.end <= piece.bytes.start)].end
    });
    let (known, fresh) = shelf::look_up(&text, pieces);
    let attempt = |known: &[Known]| {
        let digest = Digest::new(&text, &tokens, known);
        let parsed = run(&digest.code, &[]).filter(|parsed| !parsed.root_node().has_error())?;
        Some(convert(&parsed, &text, digest.offsets(), known)).filter(|entries| !entries[0].broken)
    };
    // A text must give the same tree whether or not its pieces are known.
    let Some(entries) = attempt(&known).or_else(|| attempt(known.first().map(|_| &[])?)) else {
        return converted(run(&text, ranges).as_ref(), text);
    };
    let tree = Tree { text, entries, left_out: Vec::new() };
    shelf::store(&tree, &fresh);
    tree
}

/// `None` if it takes too long.
fn run(text: &str, ranges: &[Range<usize>]) -> Option<tree_sitter::Tree> {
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
        parser.parse_with_options(&mut piece, None, Some(options)).filter(|_| !has_read_too_much())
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
    let error = Entry {
        kind: Kind::Error,
        role: Role::Other,
        broken: true,
        start: 0,
        end: 0,
        parent: 0,
        after: 1,
        hash: 0,
    };
    let entries =
        parsed.map_or_else(|| vec![error], |parsed| convert(parsed, &text, Offsets::UNCHANGED, &[]));
    Tree { text, entries, left_out: Vec::from_iter(parsed.is_none().then_some((0, Limit::Effort))) }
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
        let tree = parse_plainly(format!("{prefix}{code}{suffix}"));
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

    fn nodes(tree: &Tree) -> Vec<impl PartialEq + std::fmt::Debug + use<>> {
        let facts = |node: Node<'_>| {
            let parent = node.parent().map(Node::index);
            (node.kind(), node.role(), node.range(), node.indices(), parent, node.hash(), node.is_broken())
        };
        tree.root().descendants().map(facts).collect()
    }

    #[test]
    fn known_pieces_give_the_tree_that_the_parser_would() {
        const PIECES: [&str; 22] = [
            "int n = 1;",
            "int size();",
            "a(\"é // \"); /* } */",
            "super(1);",
            "while (a) ;",
            "else b();",
            "{}",
            ";",
            "A() { ~ }",
            "void f() { ~ }",
            "if (a) { ~ }",
            "if (a) ~",
            "do ~",
            "try { ~ } finally { ~ }",
            "switch (a) { case 1: ~ ~ default: ~ }",
            "r = () -> { ~ ~ };",
            "int[][] t = { ~ };",
            "B b = new B(c -> { ~ }) { ~ ~ };",
            "class C { ~ ~ }",
            "interface I { ~ ~ }",
            "@interface N { ~ }",
            "enum E { X { ~ }; ~ ~ }",
        ];
        fn code(random: &mut fastrand::Rng, depth: usize) -> String {
            let form = PIECES[random.usize(..if depth == 0 { 8 } else { PIECES.len() })];
            let mut parts = form.split('~');
            let first = parts.next().unwrap().to_owned();
            parts.fold(first, |text, part| text + &code(random, depth - 1) + part)
        }
        let (mut random, mut sound) = (fastrand::Rng::with_seed(7), 0);
        for _ in 0..3000 {
            let text = format!(
                "// c\nimport a.B;\nclass A {{\n  void m() {{\n    {}\n  }}\n}}\n",
                code(&mut random, 2)
            );
            let plain = parse_plainly(text.clone());
            assert_eq!(nodes(&parse(text.clone())), nodes(&plain), "{text}");
            sound += usize::from(!plain.root().is_broken());
        }
        assert!(sound > 500, "{sound}");
    }

    #[test]
    fn a_known_piece_is_not_parsed_again() {
        let text = "class A { void f() { once(); } }";
        parse(text.to_owned());
        let edited = text.replace("once", "first(); once");
        let tokens = Vec::from_iter(Lexer::new(&edited));
        let (known, _) = shelf::look_up(&edited, pieces(&edited, &tokens));
        assert!(!Digest::new(&edited, &tokens, &known).code.contains("once"));
    }

    #[test]
    fn recent_syntax_parses() {
        let code = "import module java.base;
            record P(int x) { int f(Object o) { return switch (o) { case a.P(int _), Q _ -> 1; default -> 0; }; } }
            class B extends A { B(int n) { if (n < 0) throw new E(); super(n); } }";
        assert!(!parse(code.to_owned()).root().is_broken());
    }
}
