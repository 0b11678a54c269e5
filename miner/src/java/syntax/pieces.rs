//! Guesses from tokens alone where each import, member and statement of a text starts and ends.
//!
//! A wrong guess costs only time, since a piece counts only where the parser agrees with it.

use std::ops::Range;

use super::tree::Kind;

/// What a piece stands in. `int n;` is a field in one and a local variable in another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Container {
    File,
    Class,
    Interface,
    Block,
}

impl Container {
    /// Whether the node at this index, which is of this kind, can be one.
    pub fn admits(self, index: u32, kind: Kind) -> bool {
        match self {
            Self::File => index == 0,
            Self::Class | Self::Interface => kind == Kind::ClassBody,
            Self::Block => kind == Kind::Block,
        }
    }
}

#[derive(Clone)]
pub(super) struct Piece {
    pub bytes: Range<usize>,
    pub container: Container,
}

/// An open bracket.
struct Level {
    /// `None` where nothing can be taken out: in parentheses, an enum, a `switch` or an annotation type.
    container: Option<Container>,
    /// What the next `{` opens.
    next: Option<Container>,
    /// The position of the piece that is being read.
    piece: Option<usize>,
    awaits_while: bool,
}

impl Level {
    fn new(container: Option<Container>) -> Self {
        Self { container, next: Some(Container::Block), piece: None, awaits_while: false }
    }
}

/// In source order, so a piece comes before those inside it.
pub(super) fn pieces(text: &str, tokens: &[Range<usize>]) -> Vec<Piece> {
    let word = |at: usize| tokens.get(at).map_or(&[][..], |token| &text.as_bytes()[token.clone()]);
    let (mut found, mut outer) = (Vec::<Piece>::new(), Vec::new());
    let mut level = Level::new(Some(Container::File));
    for (at, token) in tokens.iter().enumerate() {
        if let (Some(container), None) = (level.container, level.piece) {
            level.piece = Some(found.len());
            found.push(Piece { bytes: token.start..token.start, container });
        }
        let previous = || word(at.wrapping_sub(1));
        match word(at) {
            b"(" => outer.push(std::mem::replace(&mut level, Level::new(None))),
            b"{" => {
                let next = level.next.replace(Container::Block);
                let inside = match previous() {
                    b">" if word(at.wrapping_sub(2)) == b"-" => Some(Container::Block),
                    b"]" | b"=" | b"(" | b"," if next == Some(Container::Block) => None,
                    _ => next,
                };
                outer.push(std::mem::replace(&mut level, Level::new(inside)));
            }
            b")" | b"}" => level = outer.pop().unwrap_or(level),
            b"class" if previous() != b"." => level.next = Some(Container::Class),
            b"record" if matches!(word(at + 2), b"(" | b"<") => level.next = Some(Container::Class),
            b"new" => level.next = Some(Container::Class),
            b"interface" => level.next = (previous() != b"@").then_some(Container::Interface),
            b"enum" | b"switch" => level.next = None,
            b"do" => level.awaits_while = true,
            b"while" => level.awaits_while = false,
            _ => {}
        }
        if matches!(word(at), b";" | b"}") {
            level.next = Some(Container::Block);
            let goes_on = matches!(word(at + 1), b"else" | b"catch" | b"finally" | b";" | b"," | b".");
            if let Some(piece) = level.piece.take_if(|_| !goes_on && !level.awaits_while) {
                found[piece].bytes.end = token.end;
            }
        }
    }
    found.retain(|piece| !piece.bytes.is_empty());
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_statement_ends_after_its_last_clause() {
        let text = "import a.B; class C { int[] n = {1}; void f() { if (a) b(); else { c(); } \
                    do { } while (d); for (;;) e(new F() { int g; }); switch (h) { case 1: i(); j(); } } }";
        let found = pieces(text, &Vec::from_iter(crate::java::spans(text)));
        let inner = found.iter().map(|piece| (&text[piece.bytes.clone()], piece.container));
        assert_eq!(
            Vec::from_iter(inner.filter(|(code, _)| code.len() < 50)),
            [
                ("import a.B;", Container::File),
                ("int[] n = {1};", Container::Class),
                ("if (a) b(); else { c(); }", Container::Block),
                ("c();", Container::Block),
                ("do { } while (d);", Container::Block),
                ("for (;;) e(new F() { int g; });", Container::Block),
                ("int g;", Container::Class),
                ("switch (h) { case 1: i(); j(); }", Container::Block),
            ]
        );
    }
}
