//! Carries a fix of a staged file over to the file on disk, which may have further edits.

use std::borrow::Cow;
use std::ops::Range;

use similar::{DiffOp, DiffTag};

use crate::render::line_diff::line_diff;

fn lines(file: &[u8]) -> Vec<&[u8]> {
    file.split_inclusive(|byte| *byte == b'\n').collect()
}

/// git may keep LF in the index, and CRLF on disk.
fn with_lf<'a>(lines: &[&'a [u8]]) -> Vec<Cow<'a, [u8]>> {
    let plain = |line: &&'a [u8]| {
        line.strip_suffix(b"\r\n").map_or((*line).into(), |text| [text, b"\n"].concat().into())
    };
    lines.iter().map(plain).collect()
}

pub fn has_same_lines(a: &[u8], b: &[u8]) -> bool {
    with_lf(&lines(a)) == with_lf(&lines(b))
}

/// `edited` with the changes from `staged` to `fixed`. `None` if one is on a line that was edited.
pub fn carried_over(staged: &[u8], fixed: &[u8], edited: &[u8]) -> Option<Vec<u8>> {
    if staged == edited {
        return Some(fixed.to_vec());
    }
    let [staged, fixed, edited] = [staged, fixed, edited].map(lines);
    let [plain_staged, plain_fixed, plain_edited] = [&staged, &fixed, &edited].map(|lines| with_lf(lines));
    let edits = line_diff(&plain_staged, &plain_edited);
    let on_disk = |old: &Range<usize>| {
        edits.iter().map(DiffOp::as_tag_tuple).find_map(|(tag, from, to)| {
            let is_intact = tag == DiffTag::Equal && from.start <= old.start && old.end <= from.end;
            is_intact.then(|| to.start + (old.start - from.start))
        })
    };
    let has_crlf = |lines: &[&[u8]]| lines.first().is_some_and(|line| line.ends_with(b"\r\n"));
    let is_imported = |line: &Cow<'_, [u8]>| line.starts_with(b"import ") && plain_edited.contains(line);

    let (mut merged, mut next) = (Vec::new(), 0);
    for (tag, old, new) in line_diff(&staged, &fixed).iter().map(DiffOp::as_tag_tuple) {
        let mut written = plain_fixed[new.clone()].iter().filter(|line| !line.trim_ascii().is_empty());
        if tag == DiffTag::Equal || tag == DiffTag::Insert && written.all(is_imported) {
            continue;
        }
        let start = on_disk(&old)?;
        merged.extend(edited.get(next..start)?.concat());
        for (line, plain) in fixed[new.clone()].iter().zip(&plain_fixed[new]) {
            match plain.strip_suffix(b"\n").filter(|_| has_crlf(&staged) != has_crlf(&edited)) {
                Some(text) if has_crlf(&edited) => merged.extend([text, b"\r\n"].concat()),
                Some(_) => merged.extend(plain.iter()),
                None => merged.extend(*line),
            }
        }
        next = start + old.len();
    }
    merged.extend(edited[next..].concat());
    Some(merged)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fix_joins_the_edits_unless_it_is_on_their_lines() {
        let (staged, fixed) = ("p\nq\nwrong\nr", "p\nimport a;\nq\nright\nr");
        for (edited, merged) in [
            ("new\np\nq\nwrong\nedit\nr\n", Some("new\np\nimport a;\nq\nright\nedit\nr\n")),
            ("p\r\nq\r\nwrong\r\nr", Some("p\r\nimport a;\r\nq\r\nright\r\nr")),
            ("p\nimport a;\nq\nwrong\n", Some("p\nimport a;\nq\nright\n")),
            ("p\nq\nwrong, edited\nr", None),
            ("p\nq\nr", None),
        ] {
            let found = carried_over(staged.as_bytes(), fixed.as_bytes(), edited.as_bytes());
            assert_eq!(found.map(|bytes| String::from_utf8(bytes).unwrap()).as_deref(), merged, "{edited}");
        }
    }
}
