//! Suggestions as a patch that `git apply` and GNU `patch` take.

use std::collections::BTreeMap;

use miner::Suggestion;
use similar::{DiffTag, group_diff_ops};

use super::line_diff::line_diff;

const CONTEXT: usize = 3;

/// A path as git writes it: between quotes if it has anything but plain ASCII in it.
fn quoted(path: &str) -> String {
    let is_plain = |byte: u8| (b' '..=b'~').contains(&byte) && !matches!(byte, b'"' | b'\\');
    let escape =
        |byte: u8| if is_plain(byte) { char::from(byte).to_string() } else { format!("\\{byte:03o}") };
    if path.bytes().all(is_plain) {
        path.to_owned()
    } else {
        format!("\"{}\"", path.bytes().map(escape).collect::<String>())
    }
}

/// The patch that applies every suggestion that has a replacement. `read` gives a file by its path.
pub fn of_suggestions(suggestions: &[Suggestion], read: &dyn Fn(&str) -> Option<Vec<u8>>) -> Vec<u8> {
    in_folder("", suggestions, read)
}

/// The same, with `folder` before each path.
pub fn in_folder(
    folder: &str,
    suggestions: &[Suggestion],
    read: &dyn Fn(&str) -> Option<Vec<u8>>,
) -> Vec<u8> {
    let mut by_file: BTreeMap<&str, Vec<&Suggestion>> = BTreeMap::new();
    for suggestion in suggestions.iter().filter(|each| each.replacement.is_some()) {
        by_file.entry(&suggestion.path).or_default().push(suggestion);
    }
    let diff = |(path, suggestions): (&str, Vec<&Suggestion>)| {
        let file = read(path)?;
        Some(unified(&format!("{folder}{path}"), &file, &miner::apply(&file, &suggestions)?))
    };
    by_file.into_iter().filter_map(diff).flatten().collect()
}

/// On bytes, since git knows nothing of encodings, and ends a line at LF alone.
fn unified(path: &str, before: &[u8], after: &[u8]) -> Vec<u8> {
    let [old, new] = [before, after].map(|text| Vec::from_iter(text.split_inclusive(|byte| *byte == b'\n')));
    let [from, to] = ["a", "b"].map(|side| quoted(&format!("{side}/{path}")));
    // Without a tab to end it, GNU patch reads a name up to its first space.
    let end = if path.contains(' ') { "\t" } else { "" };
    let mut out = format!("diff --git {from} {to}\n--- {from}{end}\n+++ {to}{end}\n").into_bytes();
    for hunk in group_diff_ops(line_diff(&old, &new), CONTEXT) {
        out.extend(format!("{}\n", similar::udiff::UnifiedHunkHeader::new(&hunk)).bytes());
        for (tag, removed, added) in hunk.iter().map(|operation| operation.as_tag_tuple()) {
            let (sign, added) = if tag == DiffTag::Equal { (b' ', 0..0) } else { (b'-', added) };
            let signed = old[removed]
                .iter()
                .map(|line| (sign, line))
                .chain(new[added].iter().map(|line| (b'+', line)));
            for (sign, line) in signed {
                out.push(sign);
                out.extend(*line);
                out.extend(
                    if line.ends_with(b"\n") { "" } else { "\n\\ No newline at end of file\n" }.bytes(),
                );
            }
        }
    }
    out
}
