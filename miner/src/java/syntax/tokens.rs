//! The tokens of a stretch of text, by their positions.

use std::ops::Range;

use super::lex::Lexer;

pub(super) struct Tokens<'a> {
    pub text: &'a str,
    pub ranges: Vec<Range<usize>>,
}

impl<'a> Tokens<'a> {
    pub fn within(text: &'a str, bytes: Range<usize>) -> Self {
        let mut ranges = Vec::with_capacity(bytes.len() / 5);
        let moved = |token: Range<usize>| bytes.start + token.start..bytes.start + token.end;
        ranges.extend(Lexer::new(&text[bytes.clone()]).map(moved));
        Self { text, ranges }
    }

    /// Those of a file, with most bodies as `{` and `}` alone. What could be the body of a class is kept.
    pub fn outside_bodies(text: &'a str) -> Self {
        let (mut lexer, mut ranges) = (Lexer::new(text), Vec::with_capacity(text.len() / 24));
        // Finding that a brace is never closed reads the rest of the file, so that is done only once.
        let (mut parentheses, mut may_be_class, mut is_unclosed) = (0_usize, false, false);
        while let Some(token) = lexer.next() {
            match &text.as_bytes()[token.clone()] {
                b"(" => parentheses += 1,
                b")" => parentheses = parentheses.saturating_sub(1),
                _ if parentheses > 0 => {}
                b"class" | b"interface" | b"enum" | b"record" => may_be_class = true,
                b"{" if !may_be_class && !is_unclosed => is_unclosed = !lexer.skip_to_closing_brace(),
                b"{" | b"}" | b";" => may_be_class = false,
                _ => {}
            }
            ranges.push(token);
        }
        Self { text, ranges }
    }

    pub fn len(&self) -> usize {
        self.ranges.len()
    }

    /// Nothing, past the end.
    pub fn word(&self, at: usize) -> &'a str {
        self.ranges.get(at).map_or("", |range| &self.text[range.clone()])
    }

    /// A token's first byte, or 0 past the end.
    pub fn byte(&self, at: usize) -> u8 {
        self.ranges.get(at).map_or(0, |range| self.text.as_bytes()[range.start])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_body_ends_where_its_tokens_say() {
        const PARTS: [&str; 12] = [
            "{",
            "}",
            "a",
            "a / b",
            "\"}\\\"\"",
            "'{'",
            "/* } */",
            "// {\n",
            "\"\"\"\n}\"\"\"",
            "\"{\n",
            "é",
            "                 ",
        ];
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..2000 {
            let inside =
                String::from_iter((0..random.usize(..30)).map(|_| PARTS[random.usize(..PARTS.len())]));
            let text = format!("{{{inside}");
            let all = Tokens::within(&text, 0..text.len());
            let mut depth = 0;
            let close = (0..all.len()).find(|at| {
                depth += i32::from(all.byte(*at) == b'{') - i32::from(all.byte(*at) == b'}');
                depth == 0
            });
            assert_eq!(
                Tokens::outside_bodies(&text).ranges.get(1),
                all.ranges.get(close.unwrap_or(1)),
                "{text}"
            );
        }
    }
}
