//! Turns the bytes of a file into text, and edited text back into the file's encoding.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// The text of a file. Its encoding is the one that its byte order mark names, or else UTF-8 if
/// the bytes are valid UTF-8, or else the one that `chardetng` detects.
///
/// A byte order mark stays in the text. Bytes that are invalid in the encoding become U+FFFD.
pub fn decode(bytes: Vec<u8>) -> String {
    // No byte order mark but that of UTF-8 is valid UTF-8, so the usual case needs no copy.
    String::from_utf8(bytes).unwrap_or_else(|error| {
        let bytes = error.as_bytes();
        encoding_of(bytes).decode_without_bom_handling(bytes).0.into_owned()
    })
}

pub(crate) fn encoding_of(bytes: &[u8]) -> &'static Encoding {
    if let Some((encoding, _)) = Encoding::for_bom(bytes) {
        return encoding;
    }
    if str::from_utf8(bytes).is_ok() {
        return UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // The detector is slow, and learns nothing from a line of ASCII.
    let lines = bytes.split_inclusive(|byte| *byte == b'\n');
    lines.filter(|line| !line.is_ascii()).for_each(|line| _ = detector.feed(line, false));
    detector.feed(&[], true);
    detector.guess(None, Utf8Detection::Deny)
}

/// A character that the encoding lacks becomes Java's escape for it, such as `\u4e2d`.
pub(crate) fn encode(text: &str, encoding: &'static Encoding) -> Vec<u8> {
    // encoding_rs reads UTF-16, but does not write it.
    if encoding == UTF_16LE || encoding == UTF_16BE {
        let bytes = if encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
        return text.encode_utf16().flat_map(bytes).collect();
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
    use encoding_rs::{GBK, WINDOWS_1252};

    use super::*;

    #[test]
    fn ordinary_files_decode_and_encode_back() {
        for (text, encoding) in [
            ("\u{feff}// déjà réglé\r\n", UTF_8),
            ("\u{feff}// 订单处理失败\r\n", UTF_16LE),
            ("\u{feff}// 订单处理失败\r\n", UTF_16BE),
            ("// 把用户的名字转换成大写字母并返回\n", GBK),
            ("// déjà réglé\nString prénom;\n", WINDOWS_1252),
        ] {
            let bytes = encode(text, encoding);
            assert_eq!((encoding_of(&bytes), &*decode(bytes)), (encoding, text));
        }
    }

    #[test]
    fn what_an_encoding_lacks_is_escaped() {
        assert_eq!(encode("é中", WINDOWS_1252), b"\xe9\\u4e2d");
    }
}
