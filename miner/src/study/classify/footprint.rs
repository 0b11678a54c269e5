//! What a commit did to the code, told from tokens alone.

use rustc_hash::FxHashMap;

use crate::java::{Item, Outline, Region, is_test_path, regions};

/// Kinds of token whose coming or going says something.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mark {
    Condition,
    Null,
    Throw,
    Catch,
    Close,
    Lock,
    Operator,
    Literal,
}

fn mark(word: &str) -> Option<Mark> {
    Some(match word {
        "if" | "?" | "&" | "|" => Mark::Condition,
        "null" => Mark::Null,
        "throw" => Mark::Throw,
        "catch" => Mark::Catch,
        "close" | "closeQuietly" | "release" | "shutdown" | "shutdownNow" | "dispose" | "destroy" => {
            Mark::Close
        }
        "synchronized" | "volatile" | "lock" | "unlock" | "compareAndSet" | "putIfAbsent" => Mark::Lock,
        "!" | "<" | ">" | "+" | "-" | "*" | "/" => Mark::Operator,
        _ if ["Atomic", "Concurrent", "CopyOnWrite"].iter().any(|start| word.starts_with(start)) => {
            Mark::Lock
        }
        _ if word.starts_with(|c: char| c.is_ascii_digit()) || word == "true" || word == "false" => {
            Mark::Literal
        }
        _ => return None,
    })
}

#[derive(Default)]
pub(crate) struct Footprint {
    /// Shipped Java files whose members differ, and how many of them are new.
    pub(super) files: usize,
    pub(super) new_files: usize,
    /// Methods.
    pub(super) changed: usize,
    /// Of those, the ones with another signature.
    pub(super) redeclared: usize,
    /// Members of any kind.
    pub(super) added: usize,
    pub(super) removed: usize,
    pub(super) has_tests: bool,
    /// Shipped files of other kinds, such as templates and settings.
    pub(super) has_resources: bool,
    /// Of changed methods: how many tokens went and came, how many of either kind are in logging
    /// and on failure paths, and the same for each [`Mark`].
    pub(super) tokens: [usize; 2],
    pub(super) logged: usize,
    pub(super) on_failure_paths: usize,
    marks: [[usize; 2]; 8],
    /// Results that it began to check for null, and to close.
    pub null_guards: usize,
    pub closings: usize,
}

/// The members that one version of a file has and the other lacks, and which of them are one method.
pub(crate) struct Difference<'d, 'a> {
    pub outlines: [&'d Outline<'a>; 2],
    pub removed: &'d [&'d Item<'a>],
    pub added: &'d [&'d Item<'a>],
    pub methods: &'d [(&'d Item<'a>, &'d Item<'a>)],
}

impl Footprint {
    pub fn count_other_file(&mut self, path: &str) {
        let is_text =
            [".md", ".txt", ".adoc", ".apt", "pom.xml", ".gradle"].iter().any(|end| path.ends_with(end));
        self.has_resources |= path.contains("src/main/") && !is_text;
    }

    pub fn count_file<'a>(
        &mut self,
        path: &str,
        Difference { outlines: [before, after], removed, added, methods }: &Difference<'_, 'a>,
    ) {
        if is_test_path(path) {
            self.has_tests |= !added.is_empty();
            return;
        }
        if added.is_empty() && removed.is_empty() {
            return;
        }
        self.files += 1;
        self.new_files += usize::from(before.members().next().is_none());
        self.changed += methods.len();
        self.added += added.len() - methods.len();
        self.removed += removed.len() - methods.len();
        for (old, new) in *methods {
            self.redeclared += usize::from(before.signature(old).ne(after.signature(new)));
            self.compare(regions(before.words(old)), regions(after.words(new)));
        }
        let fields = |outline: &Outline<'a>, items: &[&Item<'a>]| {
            let words = items.iter().filter(|item| !item.is_code()).flat_map(|item| outline.words(item));
            words.filter(|word| mark(word) == Some(Mark::Lock)).count()
        };
        self.marks[Mark::Lock as usize][1] += fields(after, added).saturating_sub(fields(before, removed));
    }

    /// As bags of tokens, which is linear, and blind only to a change of order.
    fn compare(&mut self, old: Vec<(&str, Region)>, new: Vec<(&str, Region)>) {
        let same_start = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
        let (old, new) = (&old[same_start..], &new[same_start..]);
        let same_end = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
        let mut balance: FxHashMap<(&str, Region), isize> = FxHashMap::default();
        old[..old.len() - same_end].iter().for_each(|token| *balance.entry(*token).or_default() -= 1);
        new[..new.len() - same_end].iter().for_each(|token| *balance.entry(*token).or_default() += 1);
        let exits = |tokens: &[(&str, Region)]| {
            tokens
                .iter()
                .filter(|(word, region)| *region == Region::ErrorExit && matches!(*word, "throw" | "return"))
                .count()
        };
        // A new check that fails early is no bug on a failure path; a change to an old one is.
        let has_new_exit = exits(new) > exits(old);
        for ((word, region), count) in balance {
            let (side, count) = (usize::from(count > 0), count.unsigned_abs());
            self.tokens[side] += count;
            match region {
                Region::Logging => self.logged += count,
                Region::Handler => self.on_failure_paths += count,
                Region::ErrorExit if !has_new_exit => self.on_failure_paths += count,
                _ => {}
            }
            if let Some(mark) = mark(word).filter(|_| region != Region::Logging) {
                self.marks[mark as usize][side] += count;
            }
        }
    }

    pub(super) fn size(&self) -> usize {
        self.tokens[0] + self.tokens[1]
    }

    pub(super) fn adds(&self, mark: Mark) -> bool {
        self.marks[mark as usize][1] > self.marks[mark as usize][0]
    }

    pub(super) fn touches(&self, mark: Mark) -> bool {
        self.marks[mark as usize] != [0, 0]
    }

    pub(super) fn only_mends(&self) -> bool {
        self.changed > 0 && self.added <= 2 && self.files <= 3
    }

    pub(super) fn grows(&self) -> bool {
        self.added > self.removed + 2
    }

    /// It adds little but a check.
    pub(super) fn only_checks(&self) -> bool {
        let is_check = self.adds(Mark::Condition) && (self.adds(Mark::Null) || self.adds(Mark::Throw));
        self.null_guards + self.closings > 0 || is_check && self.tokens[0] <= 2 && self.tokens[1] <= 30
    }
}
