//! Prepares settings, templates and lists for their parsers, whichever editor saved them.

use std::path::Path;

use anyhow::Context;

use super::Problem;

/// The text that [`miner::decode`] gives, without a byte order mark and with LF ending each line.
pub fn normalized(bytes: &[u8]) -> String {
    let text = miner::decode(bytes.to_vec());
    text.strip_prefix('\u{feff}').unwrap_or(&text).replace("\r\n", "\n").replace('\r', "\n")
}

pub fn read(path: &Path) -> anyhow::Result<String> {
    let unreadable =
        Problem::new(format!("cannot read {}", path.display()), "check the path, and that it is a file");
    Ok(normalized(&std::fs::read(path).context(unreadable)?))
}
