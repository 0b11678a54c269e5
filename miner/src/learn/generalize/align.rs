//! Recursive longest common substring, the paper's way to align two token lists.

use std::ops::Range;

/// For each token of either list, whether it has a partner in the other.
pub(super) fn matched<T: PartialEq>(a: &[T], b: &[T]) -> [Vec<bool>; 2] {
    let mut found = [vec![false; a.len()], vec![false; b.len()]];
    let mut pending = vec![(0..a.len(), 0..b.len())];
    while let Some((left, right)) = pending.pop() {
        let (i, j, length) = longest_common(a, b, left.clone(), right.clone());
        if length > 0 {
            found[0][i..i + length].fill(true);
            found[1][j..j + length].fill(true);
            pending.push((left.start..i, right.start..j));
            pending.push((i + length..left.end, j + length..right.end));
        }
    }
    found
}

/// Where the first longest common run starts in each list, and its length.
fn longest_common<T: PartialEq>(
    a: &[T],
    b: &[T],
    left: Range<usize>,
    right: Range<usize>,
) -> (usize, usize, usize) {
    let mut best = (0, 0, 0);
    let mut runs = vec![0; b.len() + 1];
    for i in left {
        for j in right.clone().rev() {
            runs[j + 1] = if a[i] == b[j] { runs[j] + 1 } else { 0 };
            if runs[j + 1] > best.2 {
                best = (i + 1 - runs[j + 1], j + 1 - runs[j + 1], runs[j + 1]);
            }
        }
    }
    best
}

#[cfg(test)]
mod tests {
    #[test]
    fn matching_goes_on_either_side_of_the_longest_run() {
        let [a, b] = super::matched(b"axbcdyf", b"abcdzzf");
        assert_eq!(a, [true, false, true, true, true, false, true]);
        assert_eq!(b, [true, true, true, true, false, false, true]);
    }
}
