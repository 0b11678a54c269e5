//! The words and literals that every Java programmer knows, and that so give nothing away.

use super::jdk;

const KEYWORDS: &str = "abstract assert boolean break byte case catch char class const continue default do \
    double else enum extends false final finally float for goto if implements import instanceof int \
    interface length long native new null package permits private protected public record return sealed \
    short static strictfp super switch synchronized this throw throws transient true try var void volatile \
    when while yield _";

/// The JDK's standard names for charsets, algorithms, protocols, zones and system properties.
const STANDARD_NAMES: &str = "UTF-8 UTF8 UTF-16 UTF-16BE UTF-16LE UTF-32 US-ASCII ASCII ISO-8859-1 \
    ISO8859-1 ISO8859_1 8859_1 windows-1252 GBK GB2312 GB18030 Big5 Shift_JIS EUC-JP EUC-KR \
    MD2 MD5 SHA SHA1 SHA-1 SHA-224 SHA-256 SHA-384 SHA-512 SHA3-256 SHA3-384 SHA3-512 \
    HmacMD5 HmacSHA1 HmacSHA256 HmacSHA384 HmacSHA512 AES DES DESede RSA DSA EC Ed25519 ChaCha20-Poly1305 \
    AES/GCM/NoPadding AES/CTR/NoPadding AES/CBC/NoPadding AES/CBC/PKCS5Padding AES/ECB/PKCS5Padding \
    RSA/ECB/PKCS1Padding RSA/ECB/OAEPWithSHA-256AndMGF1Padding SHA1withRSA SHA256withRSA SHA256withECDSA \
    PBKDF2WithHmacSHA1 PBKDF2WithHmacSHA256 SHA1PRNG NativePRNG DRBG JKS PKCS12 PKIX SunX509 X.509 \
    SSL SSLv3 TLS TLSv1 TLSv1.1 TLSv1.2 TLSv1.3 UTC GMT Z true false null \
    line.separator file.separator path.separator file.encoding java.io.tmpdir user.dir user.home os.name";

/// Above this, a number may be a port, an account or a key.
const MAX_SMALL_NUMBER: u64 = 1024;

const MAX_PUNCTUATION: usize = 4;

pub(crate) fn is_keyword(token: &str) -> bool {
    KEYWORDS.split(' ').any(|keyword| keyword == token)
}

/// Whether a token is a keyword, a name of the JDK's, or a literal that says nothing of its author.
pub(crate) fn is_common_knowledge(token: &str) -> bool {
    let quoted = |quote: char| token.strip_prefix(quote)?.strip_suffix(quote);
    if let Some(text) = quoted('"').or_else(|| quoted('\'')) {
        let signs = ["\\n", "\\r", "\\t", "\\0", "\\s", "\\\\", "%s", "%d", "%n"]
            .iter()
            .fold(text.to_owned(), |text, escape| text.replace(escape, " "));
        let is_sign = |byte: u8| byte == b' ' || byte.is_ascii_punctuation();
        return signs.len() <= MAX_PUNCTUATION && signs.bytes().all(is_sign)
            || STANDARD_NAMES.split(' ').any(|name| name.eq_ignore_ascii_case(text));
    }
    if token.starts_with(|first: char| first.is_ascii_digit()) {
        return whole_number(token).is_some_and(|number| number <= MAX_SMALL_NUMBER);
    }
    token.bytes().all(|byte| byte.is_ascii_punctuation()) || is_keyword(token) || jdk::has_word(token)
}

fn whole_number(literal: &str) -> Option<u64> {
    let digits = literal.to_ascii_lowercase().replace('_', "");
    match digits.strip_prefix("0x") {
        Some(hex) => u64::from_str_radix(hex.trim_end_matches('l'), 16).ok(),
        None => digits.trim_end_matches(['l', 'f', 'd']).trim_end_matches(".0").parse().ok(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_says_nothing_of_its_author_is_common() {
        for token in
            ["\"\"", "\", \"", "'\\n'", "\"utf-8\"", "0", "1_000L", "0xFF", "1.0f", "new", "UTF_8", "->"]
        {
            assert!(is_common_knowledge(token), "{token}");
        }
        for token in ["\"eu\"", "\"!@#$%^&\"", "\"密\"", "\"getBytes\"", "8443", "0.37", "TENANT_SALT"] {
            assert!(!is_common_knowledge(token), "{token}");
        }
    }
}
