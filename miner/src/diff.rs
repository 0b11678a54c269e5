//! Which lines differ between two texts, in time that grows about as they do.

use std::ops::Range;

use gix::diff::blob::{Algorithm, Diff, InternedInput};

/// Each run of old lines with the new lines in its place, as git's own algorithm finds them.
pub(crate) fn changes(old: &[&str], new: &[&str]) -> Vec<(Range<usize>, Range<usize>)> {
    let mut input = InternedInput::<&str>::default();
    input.update_before(old.iter().copied());
    input.update_after(new.iter().copied());
    let mut diff = Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_lines(&input);
    let wide = |lines: Range<u32>| lines.start as usize..lines.end as usize;
    diff.hunks().map(|hunk| (wide(hunk.before), wide(hunk.after))).collect()
}
