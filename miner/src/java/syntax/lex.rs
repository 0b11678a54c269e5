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

    /// Goes on to the `}` that closes the `{` just read, several times faster than token by token. If there
    /// is none, it says so and stays where it was.
    pub fn skip_to_closing_brace(&mut self) -> bool {
        let (start, mut depth) = (self.at, 1);
        loop {
            self.at += plain_length(&self.bytes[self.at..]);
            let Some(token) = self.next() else {
                self.at = start;
                return false;
            };
            let sign = self.bytes[token.start];
            depth += i32::from(sign == b'{') - i32::from(sign == b'}');
            if depth == 0 {
                self.at = token.start;
                return true;
            }
        }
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

/// The next 16 bytes, with zeros after the end. A run is measured in them without a branch for each byte.
#[inline]
fn block(bytes: &[u8]) -> u128 {
    #[cold]
    fn padded(bytes: &[u8]) -> u128 {
        bytes.iter().rev().fold(0, |block, byte| block << 8 | u128::from(*byte))
    }
    bytes.first_chunk().map_or_else(|| padded(bytes), |whole| u128::from_le_bytes(*whole))
}

const fn each(byte: u8) -> u128 {
    u128::from_le_bytes([byte; 16])
}

/// How many bytes at the start are [`is_word_byte`].
#[inline]
fn word_length(bytes: &[u8]) -> usize {
    let mut length = 0;
    loop {
        let block = block(&bytes[length..]);
        let ascii = block & each(0x7f);
        // Each sum has its top bit set where the byte is at least so high.
        let within =
            |bytes: u128, low: u8, high: u8| (bytes + each(0x80 - low)) & !(bytes + each(0x7f - high));
        let word = block
            | within(ascii | each(0x20), b'a', b'z')
            | within(ascii, b'0', b'9')
            | within(ascii, b'_', b'_')
            | within(ascii, b'$', b'$');
        let run = (!word & each(0x80)).trailing_zeros() as usize / 8;
        length += run;
        if run < 16 {
            return length;
        }
    }
}

/// How many bytes at the start are no brace, and cannot open a string or a comment.
#[inline]
fn plain_length(bytes: &[u8]) -> usize {
    let mut length = 0;
    for block in bytes.as_chunks::<16>().0 {
        let signs = block.map(|byte| {
            u8::from(byte == b'{')
                | u8::from(byte == b'}')
                | u8::from(byte == b'/')
                | u8::from(byte == b'"')
                | u8::from(byte == b'\'')
        });
        let run = u128::from_le_bytes(signs).trailing_zeros() as usize / 8;
        length += run;
        if run < 16 {
            break;
        }
    }
    length
}

impl Iterator for Lexer<'_> {
    type Item = Range<usize>;

    #[inline]
    fn next(&mut self) -> Option<Range<usize>> {
        loop {
            let (start, rest) = (self.at, &self.bytes[self.at..]);
            match rest {
                [] => return None,
                [..=b' ', more @ ..] => {
                    self.at += 1 + (block(more) ^ each(b' ')).trailing_zeros() as usize / 8
                }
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
                        _ if is_word_byte(rest[0]) => self.at += word_length(rest),
                        _ => self.at += 1,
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

/// Stands for a name in a compact set, where a rare collision costs only time.
pub(crate) fn name_key(name: impl AsRef<[u8]>) -> u32 {
    xxhash_rust::xxh3::xxh3_64(name.as_ref()) as u32
}

/// The text between tokens, wherever it has comments.
pub(crate) fn comments(code: &str) -> impl Iterator<Item = &str> {
    let mut end = 0;
    Lexer::new(code).chain(std::iter::once(code.len()..code.len())).filter_map(move |token| {
        let gap = &code[end..token.start];
        end = token.end;
        gap.contains('/').then_some(gap)
    })
}

pub(crate) fn has_comment(code: &str) -> bool {
    comments(code).next().is_some()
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
    fn a_word_ends_at_the_first_byte_that_no_word_has() {
        for (byte, before) in (0..=u8::MAX).flat_map(|byte| [0, 7, 15, 16, 33].map(|before| (byte, before))) {
            let bytes = [&vec![b'a'; before][..], &[byte, b'z']].concat();
            assert_eq!(word_length(&bytes), if is_word_byte(byte) { before + 2 } else { before }, "{byte}");
        }
    }

    #[test]
    fn unfinished_text_ends_cleanly() {
        for code in ["\"abc\\", "/*", "'", "\"\\é", "//"] {
            assert!(words(code).count() <= 1, "{code}");
        }
    }
}
