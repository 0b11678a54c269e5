//! The encodings in which people save Java. Every file decodes, and encodes to the same bytes again.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{BIG5, Encoding, GBK, SHIFT_JIS, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// The text of a Java file, as reviews read it. A byte order mark stays in it.
pub fn decode(bytes: Vec<u8>) -> String {
    if is_utf_16(&bytes).is_none() && str::from_utf8(&bytes).is_ok() {
        return String::from_utf8(bytes).expect("it was just checked");
    }
    decode_as(&bytes, encoding_of(&bytes))
}

const MARK: &str = "\u{feff}";

/// An editor may write its own encoding after the mark of UTF-8.
fn decode_as(bytes: &[u8], encoding: &'static Encoding) -> String {
    let rest = bytes.strip_prefix(MARK.as_bytes()).filter(|_| encoding.is_ascii_compatible());
    let text = encoding.decode_without_bom_handling(rest.unwrap_or(bytes)).0;
    [if rest.is_some() { MARK } else { "" }, &text].concat()
}

/// In the encodings of China and Japan, a letter's second byte can be that of a backslash.
fn has_swallowed_quote(line: &[u8]) -> bool {
    let quotes = line.windows(2).filter(|pair| pair[0] != b'\\' && pair[1] == b'"');
    line.windows(3).any(|bytes| matches!(bytes, [0x81..=0xff, b'\\', b'"'])) && quotes.count() % 2 == 1
}

/// Java starts with a mark or with ASCII.
fn is_utf_16(bytes: &[u8]) -> Option<&'static Encoding> {
    match bytes {
        [0xff, 0xfe, ..] | [1..=255, 0, 1..=255, 0, ..] => Some(UTF_16LE),
        [0xfe, 0xff, ..] | [0, 1..=255, 0, 1..=255, ..] => Some(UTF_16BE),
        _ => None,
    }
}

/// A wrong guess misreads comments and strings, but loses no byte: Windows-1252 has a character for
/// every byte, and stands in for any encoding that would not give the file back.
pub(crate) fn encoding_of(bytes: &[u8]) -> &'static Encoding {
    let guess = is_utf_16(bytes).unwrap_or_else(|| {
        if str::from_utf8(bytes).is_ok() {
            return UTF_8;
        }
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        // It is slow, and learns nothing from ASCII.
        let lines = bytes.split_inclusive(|byte| *byte == b'\n');
        lines.filter(|line| !line.is_ascii()).for_each(|line| _ = detector.feed(line, false));
        detector.feed(&[], true);
        detector.guess(None, Utf8Detection::Deny)
    });
    let is_misread = guess.is_single_byte() && bytes.split(|byte| *byte == b'\n').any(has_swallowed_quote);
    let likelier: &[_] = if is_misread { &[GBK, SHIFT_JIS, BIG5] } else { &[] };
    let is_faithful = |encoding: &&'static Encoding| encode(&decode_as(bytes, encoding), encoding) == bytes;
    likelier.iter().copied().chain([guess]).find(is_faithful).unwrap_or(WINDOWS_1252)
}

/// A character that the encoding lacks becomes Java's escape for it.
pub(crate) fn encode(text: &str, encoding: &'static Encoding) -> Vec<u8> {
    if encoding == UTF_16LE || encoding == UTF_16BE {
        let bytes = if encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
        return text.encode_utf16().flat_map(bytes).collect();
    }
    if let Some(rest) = text.strip_prefix(MARK).filter(|rest| !rest.starts_with(MARK)) {
        return [MARK.as_bytes(), &encode(rest, encoding)].concat();
    }
    let fitting = |text: &str| {
        Some(encoding.encode(text)).filter(|(.., has_gaps)| !has_gaps).map(|(bytes, ..)| bytes.into_owned())
    };
    let escaped =
        |letter: &str| letter.encode_utf16().flat_map(|unit| format!("\\u{unit:04x}").into_bytes()).collect();
    let letters = text.split_inclusive(|_| true);
    fitting(text).unwrap_or_else(|| {
        letters.flat_map(|letter| fitting(letter).unwrap_or_else(|| escaped(letter))).collect()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_bytes_come_back_as_they_were() {
        let mut random = fastrand::Rng::with_seed(8);
        for _ in 0..2000 {
            let start: &[u8] =
                random.choice([&b""[..], b"\xff\xfe", b"\xfe\xff", b"\xef\xbb\xbf", b"a\0b\0"]).unwrap();
            let bytes = [start, &Vec::from_iter((0..random.usize(..12)).map(|_| random.u8(..)))].concat();
            assert_eq!(encode(&decode(bytes.clone()), encoding_of(&bytes)), bytes);
        }
    }

    #[test]
    fn what_an_encoding_lacks_is_escaped() {
        assert_eq!(encode("é中", WINDOWS_1252), b"\xe9\\u4e2d");
    }
}
