//! Measures the size of an edit to a file.

use rustc_hash::FxHashMap;

/// How many lines one text has and the other lacks, wherever they stand.
pub(super) fn changed_lines(before: &str, after: &str) -> u32 {
    let (old, new) = (before.as_bytes(), after.as_bytes());
    let start = memchr::memrchr(b'\n', &old[..common_start(old, new)]).map_or(0, |end| end + 1);
    let same_end = common_end(&old[start..], &new[start..]);
    let same_end = memchr::memchr(b'\n', &old[old.len() - same_end..]).map_or(0, |end| same_end - end - 1);
    let mut balance: FxHashMap<&str, i32> = FxHashMap::default();
    before[start..old.len() - same_end].lines().for_each(|line| *balance.entry(line).or_default() -= 1);
    after[start..new.len() - same_end].lines().for_each(|line| *balance.entry(line).or_default() += 1);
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
