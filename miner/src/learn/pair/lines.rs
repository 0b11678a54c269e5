//! Measures the size of an edit to a file.

use rustc_hash::{FxBuildHasher, FxHashMap};
use xxhash_rust::xxh3::xxh3_64;

/// How many lines one text has and the other lacks, wherever they stand.
pub(super) fn changed_lines(before: &str, after: &str) -> u32 {
    let (old, new) = (before.as_bytes(), after.as_bytes());
    let start = memchr::memrchr(b'\n', &old[..common_start(old, new)]).map_or(0, |end| end + 1);
    let same_end = common_end(&old[start..], &new[start..]);
    let same_end = memchr::memchr(b'\n', &old[old.len() - same_end..]).map_or(0, |end| same_end - end - 1);
    let (gone, come) = (&before[start..old.len() - same_end], &after[start..new.len() - same_end]);
    let count = |text: &str| {
        memchr::memchr_iter(b'\n', text.as_bytes()).count()
            + usize::from(!text.is_empty() && !text.ends_with('\n'))
    };
    if gone.is_empty() || come.is_empty() {
        return (count(gone) + count(come)) as u32;
    }
    let mut balance = FxHashMap::<u64, i32>::with_capacity_and_hasher(count(gone), FxBuildHasher);
    for (text, step) in [(gone, -1), (come, 1)] {
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]).take(count(text)) {
            let line = &text[std::mem::replace(&mut start, end + 1)..end];
            *balance.entry(xxh3_64(line.strip_suffix('\r').unwrap_or(line).as_bytes())).or_default() += step;
        }
    }
    balance.values().map(|count| count.unsigned_abs()).sum()
}

/// Whole blocks first, which the processor compares many bytes at a time.
fn common_start(a: &[u8], b: &[u8]) -> usize {
    let whole = 64 * a.chunks_exact(64).zip(b.chunks_exact(64)).take_while(|(a, b)| a == b).count();
    whole + a[whole..].iter().zip(&b[whole..]).take_while(|(a, b)| a == b).count()
}

fn common_end(a: &[u8], b: &[u8]) -> usize {
    let whole = 64 * a.rchunks_exact(64).zip(b.rchunks_exact(64)).take_while(|(a, b)| a == b).count();
    whole + a.iter().rev().zip(b.iter().rev()).skip(whole).take_while(|(a, b)| a == b).count()
}
