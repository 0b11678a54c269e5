//! Finds a file's members by counting braces, so that only the interesting ones get parsed.
//!
//! Parsing costs far more than reading git, and a commit changes few of a file's members. An
//! *excerpt* is a smaller, valid file with those members and the declarations that they mention.

use std::cell::{Cell, OnceCell};
use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::convert::{hash_of, mix};
use super::lex::is_word_byte;
use super::stub;
use super::tokens::Tokens;

const MAX_UNCLOSED: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Import,
    /// A package line, a class's header or closing brace, or enum constants: always kept.
    Frame,
    Field,
    /// A method, constructor or initializer block.
    Code,
}

pub(crate) struct Item<'a> {
    part: Part,
    /// Among those of its outline.
    tokens: Range<usize>,
    /// The token that opens the body or the initializer, or `tokens.end`.
    body: usize,
    pub name: &'a str,
    /// The simple name of the class that holds it.
    pub class: &'a str,
    /// With those of its body, which are read only if they are asked for.
    all_tokens: OnceCell<Tokens<'a>>,
    hash: OnceCell<u64>,
}

impl Item<'_> {
    fn is_member(&self) -> bool {
        matches!(self.part, Part::Code | Part::Field)
    }

    pub fn is_code(&self) -> bool {
        self.part == Part::Code
    }

    /// The position of the token that opens its body, among its own.
    fn header_size(&self) -> usize {
        self.body - self.tokens.start
    }
}

pub(crate) struct Outline<'a> {
    tokens: Tokens<'a>,
    items: Vec<Item<'a>>,
    /// Every class and member is closed, and no more.
    pub(super) is_balanced: bool,
    unclosed: Cell<usize>,
}

impl<'a> Outline<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut outline = Self {
            tokens: Tokens::outside_bodies(text),
            items: Vec::new(),
            is_balanced: true,
            unclosed: Cell::new(0),
        };
        let mut classes: Vec<&str> = Vec::new();
        let mut at = 0;
        while at < outline.tokens.len() {
            let class = classes.last().copied().unwrap_or_default();
            if outline.byte(at) == b'}' {
                outline.is_balanced &= classes.pop().is_some();
                at = outline.push(Part::Frame, at..at + 1, at + 1, "", class);
            } else {
                at = outline.read_item(at, class, &mut classes);
            }
        }
        outline.is_balanced &= classes.is_empty();
        outline
    }

    pub(super) fn text(&self) -> &'a str {
        self.tokens.text
    }

    fn word(&self, at: usize) -> &'a str {
        self.tokens.word(at)
    }

    fn byte(&self, at: usize) -> u8 {
        self.tokens.byte(at)
    }

    /// The token after the bracket that closes the one at `open`.
    fn skip_group(&self, open: usize) -> usize {
        let (opening, closing) = if self.byte(open) == b'(' { (b'(', b')') } else { (b'{', b'}') };
        let mut depth = 0;
        for at in open..self.tokens.len() {
            let byte = self.byte(at);
            depth += i32::from(byte == opening) - i32::from(byte == closing);
            if depth == 0 {
                return at + 1;
            }
        }
        // A parenthesis that is never closed spoils only its own member. Finding that out reads the
        // rest of the file, so it is done only so often.
        let unclosed = self.unclosed.replace(self.unclosed.get() + 1);
        if opening == b'(' && unclosed < MAX_UNCLOSED { open + 1 } else { self.tokens.len() }
    }

    /// The token after the next `;` outside brackets, or the `}` that ends the class.
    fn skip_to_semicolon(&self, mut at: usize) -> usize {
        loop {
            match self.byte(at) {
                0 | b'}' => return at,
                b';' => return at + 1,
                b'(' | b'{' => at = self.skip_group(at),
                _ => at += 1,
            }
        }
    }

    /// The token after an import's name and its `;`, which may have been forgotten.
    fn skip_name(&self, mut at: usize) -> usize {
        at += usize::from(matches!(self.word(at), "static" | "module") && is_word_byte(self.byte(at + 1)));
        while is_word_byte(self.byte(at)) || self.byte(at) == b'*' {
            at += 1;
            if self.byte(at) != b'.' {
                break;
            }
            at += 1;
        }
        at + usize::from(self.byte(at) == b';')
    }

    fn read_item(&mut self, start: usize, class: &'a str, classes: &mut Vec<&'a str>) -> usize {
        if matches!(self.word(start), "import" | "package") {
            let end = self.skip_name(start + 1);
            let part = if self.word(start) == "import" { Part::Import } else { Part::Frame };
            return self.push(part, start..end, end, self.word(end.saturating_sub(2)), class);
        }
        let (mut at, mut method, mut declared) = (start, None, None);
        loop {
            match self.byte(at) {
                b'(' => {
                    method = at.checked_sub(1).map(|name| self.word(name));
                    at = self.skip_group(at);
                }
                b'@' if self.word(at + 1) != "interface" => at = self.skip_annotation(at),
                b'{' => break,
                0 | b'}' | b';' | b'=' => {
                    let end = self.skip_to_semicolon(at).max(start + 1);
                    let name = method.unwrap_or_else(|| self.word(at.saturating_sub(1)));
                    return self.push(Part::Field, start..end, at.min(end - 1), name, class);
                }
                _ => {
                    let keyword = matches!(self.word(at), "class" | "interface" | "enum")
                        || self.word(at) == "record" && matches!(self.byte(at + 2), b'(' | b'<');
                    if keyword && declared.is_none() {
                        declared = Some(at);
                    }
                    at += 1;
                }
            }
        }
        let Some(keyword) = declared else {
            return self.push(Part::Code, start..self.skip_group(at), at, method.unwrap_or_default(), class);
        };
        classes.push(self.word(keyword + 1));
        let end = if self.word(keyword) == "enum" { self.skip_to_semicolon(at + 1) } else { at + 1 };
        self.push(Part::Frame, start..end, end, "", class)
    }

    fn skip_annotation(&self, sign: usize) -> usize {
        let mut at = sign + 2;
        while self.byte(at) == b'.' {
            at += 2;
        }
        if self.byte(at) == b'(' { self.skip_group(at) } else { at.min(self.tokens.len()) }
    }

    fn push(
        &mut self,
        part: Part,
        tokens: Range<usize>,
        body: usize,
        name: &'a str,
        class: &'a str,
    ) -> usize {
        let end = tokens.end;
        let (all_tokens, hash) = Default::default();
        self.items.push(Item { part, tokens, body, name, class, all_tokens, hash });
        end
    }

    /// Methods, constructors, initializers and fields.
    pub fn members(&self) -> impl Iterator<Item = &Item<'a>> {
        self.items.iter().filter(|item| item.is_member())
    }

    /// The first member that ends after an offset.
    pub fn member_from(&self, offset: usize) -> Option<&Item<'a>> {
        let rest = &self.items[self.items.partition_point(|item| self.range(item).end <= offset)..];
        rest.iter().find(|item| item.is_member())
    }

    /// The members that another file does not have, token for token.
    pub fn absent_from(&self, other: &Outline<'_>) -> Vec<&Item<'a>> {
        // Nearly all are there byte for byte, and their bodies need not be read.
        let texts = FxHashSet::from_iter(other.members().map(|item| other.text_hash(item)));
        let mut absent = Vec::from_iter(self.members().filter(|item| !texts.contains(&self.text_hash(item))));
        let headers = FxHashSet::from_iter(absent.iter().map(|item| self.header_hash(item)));
        let alike = other.members().filter(|item| headers.contains(&other.header_hash(item)));
        let hashes = FxHashSet::from_iter(alike.map(|item| other.hash(item)));
        absent.retain(|item| !hashes.contains(&self.hash(item)));
        absent
    }

    fn text_hash(&self, item: &Item<'a>) -> u64 {
        hash_of(self.text()[self.range(item)].as_bytes())
    }

    /// A cheap part of [`Self::hash`], which tells most members apart.
    fn header_hash(&self, item: &Item<'a>) -> u64 {
        mix(hash_of(item.name.as_bytes()), item.header_size() as u64)
    }

    /// Of the item's tokens, so the same after a move or a reformatting.
    pub fn hash(&self, item: &Item<'a>) -> u64 {
        *item.hash.get_or_init(|| self.words(item).map(|word| hash_of(word.as_bytes())).fold(0, mix))
    }

    fn all_tokens<'i>(&self, item: &'i Item<'a>) -> &'i Tokens<'a> {
        item.all_tokens.get_or_init(|| Tokens::within(self.text(), self.range(item)))
    }

    /// In tokens.
    pub fn size(&self, item: &Item<'a>) -> usize {
        self.all_tokens(item).len()
    }

    pub fn frames(&self) -> impl Iterator<Item = &Item<'a>> {
        self.items.iter().filter(|item| item.part == Part::Frame && item.tokens.len() > 1)
    }

    pub fn range(&self, item: &Item<'_>) -> Range<usize> {
        self.tokens.ranges[item.tokens.start].start..self.tokens.ranges[item.tokens.end - 1].end
    }

    /// Where the token before an item ends.
    pub(super) fn end_before(&self, item: &Item<'_>) -> usize {
        item.tokens.start.checked_sub(1).map_or(0, |before| self.tokens.ranges[before].end)
    }

    /// The bytes between the braces of a method's body.
    pub(super) fn interior(&self, item: &Item<'_>) -> Option<Range<usize>> {
        let close = item.tokens.end - 1;
        (item.is_code() && close > item.body && self.byte(close) == b'}')
            .then(|| self.tokens.ranges[item.body].end..self.tokens.ranges[close].start)
    }

    /// Those, if its callers need nothing from them.
    pub(super) fn inside(&self, item: &Item<'a>) -> Option<Range<usize>> {
        self.interior(item).filter(|_| self.stub(item) == stub::EMPTY)
    }

    pub fn words(&self, item: &Item<'a>) -> impl Iterator<Item = &'a str> {
        let all = self.all_tokens(item);
        all.ranges.iter().map(|token| &all.text[token.clone()])
    }

    /// The words from the brace that opens the body on.
    pub fn body(
        &self,
        item: &Item<'a>,
    ) -> impl DoubleEndedIterator<Item = &'a str> + ExactSizeIterator + Clone {
        let all = self.all_tokens(item);
        (item.header_size()..all.len()).map(|at| all.word(at))
    }

    /// The words before the body, which tell overloads apart.
    pub fn signature(&self, item: &Item<'_>) -> impl Iterator<Item = &'a str> {
        (item.tokens.start..item.body).map(|at| self.word(at))
    }

    /// An item's name, and the others in a list such as `int a, b;`.
    fn names(&self, item: &Item<'a>) -> impl Iterator<Item = &'a str> {
        let is_list = item.part == Part::Field && self.byte(item.body.saturating_sub(1)) != b')';
        let listed = (item.tokens.start..item.body).filter(move |&at| is_list && self.byte(at + 1) == b',');
        listed.map(|at| self.word(at)).chain([item.name])
    }

    /// The fully qualified names after `import`, with a last part of `*` for a wildcard.
    pub fn imports(&self) -> impl Iterator<Item = String> {
        self.items.iter().filter(|item| item.part == Part::Import).map(|item| {
            self.signature(item).filter(|word| !matches!(*word, "import" | "static" | ";")).collect()
        })
    }

    /// Every declaration, without bodies and initializers.
    pub fn skeleton(&self) -> String {
        let mut out = String::new();
        for item in &self.items {
            self.write(item, false, &mut out);
        }
        out
    }

    /// A file with the `chosen` members whole, and where each of them starts in it.
    pub fn excerpt(&self, chosen: &[&Item<'a>]) -> (String, Vec<usize>) {
        let is_name = |word: &&str| is_word_byte(word.as_bytes()[0]);
        let mut mentioned = FxHashSet::with_capacity_and_hasher(self.items.len() * 2, FxBuildHasher);
        mentioned.extend(chosen.iter().flat_map(|item| self.words(item)).filter(is_name));
        let position = |item: &Item<'_>| chosen.iter().position(|other| other.tokens == item.tokens);
        let mut kept: Vec<bool> = (self.items.iter())
            .map(|item| match item.part {
                Part::Import => false,
                Part::Frame => true,
                Part::Field | Part::Code => {
                    self.names(item).any(|name| mentioned.contains(name)) || position(item).is_some()
                }
            })
            .collect();
        for (item, _) in self.items.iter().zip(&kept).filter(|(_, kept)| **kept) {
            // The constants of an enum can have bodies.
            match item.part {
                Part::Frame => mentioned.extend(self.words(item).filter(is_name)),
                _ => mentioned.extend(self.signature(item).filter(is_name)),
            }
        }
        for (item, kept) in self.items.iter().zip(&mut kept) {
            *kept |= item.part == Part::Import && (item.name == "*" || mentioned.contains(item.name));
        }

        let (mut out, mut starts) = (String::new(), vec![0; chosen.len()]);
        for (item, _) in self.items.iter().zip(kept).filter(|(_, kept)| *kept) {
            let position = position(item);
            if let Some(position) = position {
                starts[position] = out.len();
            }
            self.write(item, position.is_some(), &mut out);
        }
        (out, starts)
    }

    fn stub(&self, item: &Item<'a>) -> &'static str {
        let whole = self.range(item);
        let (header, body) =
            self.text()[whole.clone()].split_at(self.tokens.ranges[item.body].start - whole.start);
        match stub::may_have_content(header, body) {
            true => stub::stub(self.all_tokens(item), item.header_size()),
            false => stub::EMPTY,
        }
    }

    fn write(&self, item: &Item<'a>, whole: bool, out: &mut String) {
        let cut = !whole && item.body < item.tokens.end;
        let end = if cut { item.body } else { item.tokens.end };
        if end > item.tokens.start {
            out.push_str(
                &self.text()[self.tokens.ranges[item.tokens.start].start..self.tokens.ranges[end - 1].end],
            );
        }
        match (cut, item.part) {
            (true, Part::Code) => out.extend([" ", self.stub(item), "\n"]),
            (true, _) => out.push_str(";\n"),
            (false, _) => out.push('\n'),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILE: &str = r#"package p;
import a.Used; import a.Unused; import b.*;
@Tag({"x", "y"}) class A {
    enum E { ONE { void f() {} }, TWO(2); int n; }
    int[] table = {1, 2}; Used field = new Used() { void g() {} };
    static { load(); }
    @Tag(A.class) int one(int x) throws Oops { return two(field); } // }
    int two(Used u) { return "}".length(); }
    record R(int x) { R { check(x); } }
}"#;

    #[test]
    fn members_are_found_with_their_classes() {
        let outline = Outline::new(FILE);
        let found: Vec<String> =
            outline.members().map(|item| format!("{}.{}", item.class, item.name)).collect();
        assert_eq!(found, ["E.n", "A.table", "A.field", "A.", "A.one", "A.two", "R."]);
    }

    #[test]
    fn an_excerpt_keeps_what_its_member_mentions() {
        let outline = Outline::new(FILE);
        let one = outline.members().find(|item| item.name == "one").unwrap();
        let (text, starts) = outline.excerpt(&[one]);
        assert!(text[starts[0]..].starts_with("@Tag(A.class) int one"));
        for kept in ["import a.Used;", "import b.*;", "Used field;", "int two(Used u) {}"] {
            assert!(text.contains(kept), "{kept} in {text}");
        }
        for dropped in ["Unused", "table", "load", "length"] {
            assert!(!text.contains(dropped), "{dropped} in {text}");
        }
        assert!(!crate::java::parse(text).root().is_broken());
    }

    #[test]
    fn every_truncation_is_survived() {
        for end in 0..FILE.len() {
            let outline = Outline::new(&FILE[..end]);
            let members: Vec<_> = outline.members().collect();
            assert_eq!(outline.excerpt(&members).1.len(), members.len());
            outline.skeleton();
        }
    }
}
