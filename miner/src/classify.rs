//! What kind of patch a commit is, from its message and its diff together.

use std::fmt;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::java::is_test_path;

/// What a commit or a template is for, in the terms of Lu et al.'s patch study.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PatchType {
    /// Corrects wrong behaviour.
    Bug,
    /// Makes right behaviour cheaper.
    Performance,
    /// Guards against failures that have not happened yet.
    Reliability,
    /// Adds behaviour.
    Feature,
    /// Leaves behaviour as it is.
    #[default]
    Maintenance,
}

impl fmt::Display for PatchType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

/// What a commit did to the members of shipped classes, and whether it touched tests.
#[derive(Default)]
pub(crate) struct Footprint {
    files: usize,
    changed: usize,
    added: usize,
    removed: usize,
    has_tests: bool,
    pub guards: usize,
}

impl Footprint {
    pub fn count_file(&mut self, path: &str, changed: usize, added: usize, removed: usize) {
        if is_test_path(path) {
            self.has_tests |= changed + added > 0;
        } else if changed + added + removed > 0 {
            self.files += 1;
            self.changed += changed;
            self.added += added;
            self.removed += removed;
        }
    }
}

fn pattern(english: &str, chinese: &str) -> Regex {
    Regex::new(&format!(r"(?i-u:\b(?:{english})\b)|{chinese}")).expect("a valid pattern")
}

/// The paper's keywords (section 3.2).
pub(crate) fn has_fix_keyword(message: &str) -> bool {
    static KEYWORDS: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(bug|hot)?fix\w*|bugs?|repair\w*|wrong\w*|fail\w*|problems?",
            "修复|修正|缺陷|错误|失败|问题",
        )
    });
    KEYWORDS.is_match(message)
}

pub(crate) fn reverted_commit(message: &str) -> Option<String> {
    static NOTE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"This reverts commit ([0-9a-f]{7,64})").expect("a valid pattern"));
    Some(NOTE.captures(message)?[1].to_owned())
}

struct Vocabulary {
    failure: Regex,
    chore: Regex,
    speed: Regex,
    hardening: Regex,
    novelty: Regex,
}

static WORDS: LazyLock<Vocabulary> = LazyLock::new(|| Vocabulary {
    failure: pattern(
        r"npe|\w+exception|crash\w*|leak\w*|deadlock\w*|race|hangs?|regression|overflow|incorrect\w*|broken|corrupt\w*|infinite|cve-\d+|throws?|does ?n[o']t|cannot|can't|not work\w*|should|invalid|missing|errors?",
        "空指针|异常|泄露|泄漏|死锁|死循环|报错|不正确|无法",
    ),
    chore: pattern(
        r"polish\w*|refactor\w*|clean\w*|typos?|javadocs?|docs?|documentation|comments?|checkstyle|style|format(ting)?|warnings?|renam\w+|deprecat\w+|upgrad\w+|simplif\w+|unused|sonar|pmd|spelling|tests?|build|compil\w+|migrat\w+|chore",
        "重构|注释|格式|文档|规范|清理|单测",
    ),
    speed: pattern(
        r"perf|performance|faster|speed\w*|optimi[sz]\w+|allocations?|efficien\w+|overhead|contention",
        "性能|提速",
    ),
    hardening: pattern(
        r"defensive\w*|harden\w*|robust\w*|null[- ]?(check|safe)\w*|validat\w+|guard|thread[- ]safe\w*|potential|possible",
        "判空|校验|健壮",
    ),
    novelty: pattern(
        r"add(s|ed|ing)?|feat|features?|support\w*|introduc\w+|implement\w*|allow\w*|new|enable|provide|expose",
        "新增|增加|支持|添加|实现",
    ),
});

impl PatchType {
    /// The subject speaks for the commit; bodies list too many side matters.
    pub(crate) fn of_commit(message: &str, footprint: &Footprint) -> Self {
        let subject = message.lines().next().unwrap_or_default();
        let says = |words: &Regex| words.is_match(subject);
        let only_mends = footprint.changed > 0 && footprint.added <= 2 && footprint.files <= 3;
        let grows = footprint.added > footprint.removed + 2;
        if footprint.files == 0 || says(&WORDS.chore) && !says(&WORDS.failure) {
            Self::Maintenance
        } else if says(&WORDS.speed) {
            Self::Performance
        } else if footprint.changed > 0
            && (has_fix_keyword(subject) || says(&WORDS.failure) && !(grows && says(&WORDS.novelty)))
        {
            Self::Bug
        } else if says(&WORDS.hardening) && !grows || only_mends && footprint.guards > 0 {
            Self::Reliability
        } else if grows || says(&WORDS.novelty) && footprint.added > 0 {
            Self::Feature
        } else if only_mends
            && (footprint.has_tests || has_fix_keyword(message) || WORDS.failure.is_match(message))
        {
            Self::Bug
        } else {
            Self::Maintenance
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn classify(message: &str, changed: usize, added: usize) -> PatchType {
        let mut footprint = Footprint::default();
        footprint.count_file("src/main/java/A.java", changed, added, 0);
        PatchType::of_commit(message, &footprint)
    }

    #[test]
    fn message_and_diff_decide_together() {
        assert_eq!(classify("Fix the order of replies", 1, 0), PatchType::Bug);
        assert_eq!(classify("Fix the order of replies", 0, 0), PatchType::Maintenance);
        assert_eq!(classify("Fix checkstyle warnings", 4, 0), PatchType::Maintenance);
        assert_eq!(classify("修复空指针", 1, 0), PatchType::Bug);
        assert_eq!(classify("Avoid allocations in the codec", 2, 0), PatchType::Performance);
        assert_eq!(classify("Null check for the header", 1, 0), PatchType::Reliability);
        assert_eq!(classify("Gift cards", 1, 12), PatchType::Feature);
    }

    #[test]
    fn keywords_are_whole_words_in_english_only() {
        assert!(
            has_fix_keyword("hotfix: retries")
                && has_fix_keyword("解决连接问题")
                && has_fix_keyword("小fix一下")
        );
        assert!(!has_fix_keyword("Add a prefix to the debug output"));
    }
}
