//! Splits Java into rough tokens, some fifty times faster than parsing it.
//!
//! Operators come out one character at a time, which is enough to find members and compare them.

use std::ops::Range;

pub(super) struct Lexer<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { bytes: text.as_bytes(), at: 0 }
    }

    fn skip_quoted(&mut self, quote: &[u8]) {
        self.at += quote.len();
        while let Some(&byte) = self.bytes.get(self.at) {
            if self.bytes[self.at..].starts_with(quote) {
                self.at += quote.len();
                return;
            }
            // An unclosed string ends with its line, so that it cannot swallow the file.
            if byte == b'\n' && quote.len() == 1 {
                return;
            }
            self.at += if byte == b'\\' { 2 } else { 1 };
        }
        self.at = self.bytes.len();
    }
}

pub(super) fn is_word_byte(byte: u8) -> bool {
    const TABLE: [bool; 256] = {
        let (mut table, mut byte) = ([true; 256], 0_u8);
        while byte.is_ascii() {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$';
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

impl Iterator for Lexer<'_> {
    type Item = Range<usize>;

    #[inline]
    fn next(&mut self) -> Option<Range<usize>> {
        loop {
            while self.bytes.get(self.at).is_some_and(|byte| *byte <= b' ') {
                self.at += 1;
            }
            let start = self.at;
            match &self.bytes[start..] {
                [] => return None,
                [0xef, 0xbb, 0xbf, ..] => self.at += 3,
                [b'/', b'/', rest @ ..] => {
                    self.at += 2 + memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())
                }
                [b'/', b'*', rest @ ..] => {
                    let end =
                        memchr::memchr_iter(b'/', rest).find(|&slash| slash > 0 && rest[slash - 1] == b'*');
                    self.at += 2 + end.map_or(rest.len(), |slash| slash + 1);
                }
                rest => {
                    match rest {
                        [b'"', b'"', b'"', ..] => self.skip_quoted(&rest[..3]),
                        [b'"' | b'\'', ..] => self.skip_quoted(&rest[..1]),
                        _ => self.at += rest.iter().take_while(|&&byte| is_word_byte(byte)).count().max(1),
                    }
                    return Some(start..self.at);
                }
            }
        }
    }
}

/// The tokens of `code`, without comments.
pub(crate) fn words(code: &str) -> impl Iterator<Item = &str> {
    Lexer::new(code).map(|range| &code[range])
}

/// Where they are.
pub(crate) fn spans(code: &str) -> impl Iterator<Item = Range<usize>> {
    Lexer::new(code)
}

pub(crate) fn has_comment(code: &str) -> bool {
    let mut end = 0;
    Lexer::new(code).chain(std::iter::once(code.len()..code.len())).any(|token| {
        let gap = &code[end..token.start];
        end = token.end;
        gap.contains('/')
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_vanish_and_strings_stay_whole() {
        let code = "a /* } */ (\"\\\"// {\", '}', \"\"\"\n\" \"\"\") // end";
        assert_eq!(
            words(code).collect::<Vec<_>>(),
            ["a", "(", "\"\\\"// {\"", ",", "'}'", ",", "\"\"\"\n\" \"\"\"", ")"]
        );
        assert!(has_comment(code));
        assert!(!has_comment("a / \"// b\""));
    }

    #[test]
    fn unfinished_text_ends_cleanly() {
        for code in ["\"abc\\", "/*", "'", "\"\\é", "//"] {
            assert!(words(code).count() <= 1, "{code}");
        }
    }
}
