//! What the parser is given of a text: its tokens, without comments, indentation and known pieces.

use std::ops::Range;

use super::shelf::Known;

pub(super) struct Digest {
    pub code: String,
    /// From each of these offsets in `code` on, the text's offsets are so much higher.
    shifts: Vec<(u32, u32)>,
}

impl Digest {
    pub fn new(text: &str, tokens: &[Range<usize>], known: &[Known]) -> Self {
        let mut digest = Self { code: String::new(), shifts: vec![(0, 0)] };
        let (mut rest, mut end) = (tokens, 0);
        let text_end = text.len()..text.len();
        for left_out in known.iter().map(|each| each.piece.bytes.clone()).chain([text_end]) {
            for token in rest.iter().take_while(|token| token.start < left_out.start) {
                digest.add(text, token.clone(), std::mem::replace(&mut end, token.end));
            }
            rest = &rest[rest.partition_point(|token| token.start < left_out.end)..];
        }
        // A comment that is never closed is a syntax error.
        digest.add(text, tokens.last().map_or(0, |last| last.end)..text.len(), end);
        digest
    }

    fn add(&mut self, text: &str, bytes: Range<usize>, last_end: usize) {
        if bytes.start > last_end {
            self.code.push('\n');
        }
        if bytes.start > last_end + 1 {
            self.shifts.push((self.code.len() as u32, (bytes.start - self.code.len()) as u32));
        }
        self.code.push_str(&text[bytes]);
    }

    pub fn offsets(&self) -> Offsets<'_> {
        Offsets(&self.shifts)
    }
}

/// Turns offsets in a digest into those of its text. They must be asked for in order.
pub(super) struct Offsets<'d>(&'d [(u32, u32)]);

impl Offsets<'_> {
    pub const UNCHANGED: Self = Self(&[(0, 0)]);

    pub fn of(&mut self, offset: usize) -> u32 {
        while self.0.get(1).is_some_and(|(from, _)| *from as usize <= offset) {
            self.0 = &self.0[1..];
        }
        offset as u32 + self.0[0].1
    }
}
