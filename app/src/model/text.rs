//! Text files as editors and spreadsheets save them.

use std::path::Path;

use anyhow::Context;
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};

use super::Problem;

/// UTF-8 or UTF-16 by its mark, and else UTF-8 or Windows's own; with LF at the end of each line.
pub fn decode(bytes: &[u8]) -> String {
    let guess = if str::from_utf8(bytes).is_ok() { UTF_8 } else { WINDOWS_1252 };
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or((guess, 0));
    encoding.decode_without_bom_handling(&bytes[mark..]).0.replace("\r\n", "\n").replace('\r', "\n")
}

pub fn read(path: &Path) -> anyhow::Result<String> {
    let unreadable =
        Problem::new(format!("cannot read {}", path.display()), "check the path, and that it is a file");
    Ok(decode(&std::fs::read(path).context(unreadable)?))
}
