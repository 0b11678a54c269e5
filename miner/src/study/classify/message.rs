//! What a commit's message says.

use std::sync::LazyLock;

use regex::{Regex, RegexSet};

use crate::model::PatchType;

/// A body that goes on for longer lists side matters.
const MAX_BODY_BYTES: usize = 600;

macro_rules! topics {
    ($($topic:ident: $english:literal, $chinese:literal;)*) => {
        #[derive(Clone, Copy)]
        pub(super) enum Topic { $($topic,)* }

        const WORDS: &[(&str, &str)] = &[$(($english, $chinese),)*];
    };
}

topics! {
    Fix: r"(bug|hot)?fix\w*|bugs?|repair\w*|correct(s|ed|ion)?|(re)?solve[sd]?|workaround|regression", "修复|修正|缺陷|解决";
    Failure: r"npes?|\w+exceptions?|a?ioobe?|oome?|crash\w*|leak\w*|dead ?lock\w*|race|hang(s|ing)?|stuck|overflow\w*|corrupt\w*|infinite|endless|cve-\d+|xss|xxe|vulnerab\w+|fail(s|ed|ing|ures?)?|broken?|breaks", "空指针|异常|泄露|泄漏|死锁|死循环|报错|失败";
    Denial: r"wrong\w*|incorrect\w*|does ?n[o']t|is ?n't|(is|are|was|were) not|not \w+(ed|ing)|can ?not|can't|unable|should\w*|invalid|missing|forgot\w*|errors?|problems?|properly|correctly|lost|bad|inconsistent\w*|unexpected\w*|caus\w+", "错误|问题|不正确|无法|不生效";
    Remedy: r"avoid\w*|prevent\w*|handl(e|es|ed|ing)|ignor\w+|skip\w*|ensure\w*|make sure|do ?n[o']t|restor\w+|preserv\w+|respect\w*|honou?r\w*|consider|check\w*|escap\w+|reset|must|lenient|fall ?back", "避免|防止|兼容";
    Condition: r"when|if|unless|after|before|while|during|case", "时";
    Chore: r"polish\w*|refactor\w*|clean\w*|simplif\w+|renam\w+|deprecat\w+|unused|unnecessary|redundant|obsolete|migrat\w+|upgrad\w+|reorgani\w+|consolidat\w+|extract\w*|generics|final|private|static|chore", "重构|清理|规范";
    Paperwork: r"typos?|java ?docs?|docs?|documentation|comments?|checkstyle|style|format(ting)?|warnings?|sonar\w*|pmd|findbugs|spelling|(junit|unit ?)?tests?|testcases?|ut|codestyle|conflicts?|build|compil\w+|imports?|licen[cs]e\w*|log(s|ging)?|readme|examples?", "注释|格式|文档|单测|冲突";
    Removal: r"remov\w+|delet\w+|mov(e|es|ed|ing)|replac\w+|drop\w*|revert\w*", "删除|移除";
    Improvement: r"improv\w+|better|enhanc\w+|updat\w+|use[sd]?|make[s]?|chang\w+", "优化|改进";
    Novelty: r"add(s|ed|ing)?|feat|features?|support\w*|introduc\w+|implement\w*|allow\w*|new|enabl\w+|provid\w+|expos\w+|initial", "新增|增加|支持|添加|实现";
    Speed: r"perf|performance|faster|speed\w*|optimi[sz]\w+|allocat\w+|efficien\w+|overhead|contention|slow\w*|hot ?path|footprint|memory (usage|use|consumption)|reduce (the )?(memory|garbage)", "性能|提速";
    Hardening: r"defensive\w*|harden\w*|robust\w*|null[- ]?(check|safe)\w*|validat\w+|guard|thread[- ]safe\w*|potential|possible|fail[- ]fast|sanity", "判空|校验|健壮";

    Concurrency: r"races?|racy|dead ?lock\w*|live ?lock\w*|thread[- ]?safe\w*|concurren\w+|synchroniz\w+|volatile|atomic\w*|multi-?thread\w*|(un)?lock(s|ing|ed)?", "并发|线程安全|死锁|竞争";
    Null: r"npes?|null ?pointer\w*|null[- ]?check\w*", "空指针|判空";
    Leak: r"leak\w*|(not|never|un) ?(closed|released)|(close|release|closing) (the )?(\w+ )?\w*(stream|connection|resource|file|socket|channel)s?", "泄露|泄漏|未关闭|未释放";
    Exhaustion: r"oome?|out ?of ?memory\w*", "内存溢出";
    Handling: r"swallow\w*|re-?throw\w*|(error|exception) (handling|message|code|type|info)s?|(handle|catch|propagate|wrap) (the )?\w*(exception|error)s?|stack ?trace", "异常处理|异常信息|错误信息|错误码";
    Deadlock: r"dead ?lock\w*", "死锁";
    Hang: r"hang(s|ing)?|hung|stuck|(infinite|endless|dead) ?loop\w*|forever|indefinitely|live ?lock\w*", "死循环|卡死|卡住";
    Corruption: r"corrupt(s|ing|ion)|data loss|(lose|loses|losing|lost) (\w+ )?(data|messages?|records?)|(data|messages?) (is |are )?lost", "数据丢失|丢数据|损坏";
    Crash: r"crash\w*|a?ioobe?|cce|class ?cast\w*|\w*out ?of ?bounds?\w*|stack ?overflow\w*|(concurrentmodification|nosuchelement|arithmetic|negativearraysize)\w*|(verify|nosuchmethod|noclassdeffound)error", "崩溃|越界";
    Error: r"\w*exceptions?|throws?|thrown|fail(s|ed|ing|ures?)?|can ?not|can't|unable", "报错|异常|失败|无法";
    Wrong: r"wrong\w*|incorrect\w*|(in)?correct(ly)?|properly|not work\w*|does ?n[o']t|should\w*|missing|lost|duplicate\w*|inconsistent\w*|ignored|mismatch\w*|not \w+ed", "不正确|不生效|不一致|丢失|重复";

    Caching: r"cach\w+|memoi[sz]\w+|reus\w+|pre-?comput\w+|pool\w*", "缓存|复用";
    Allocation: r"allocat\w+|garbage|gc|memory|footprint|cop(y|ies|ying)|boxing|capacity", "内存";
    Batching: r"batch\w*|bulk|buffer\w*|parallel\w*|async\w*", "批量|异步";
    Laziness: r"lazy|lazily|on demand|defer\w*|short[- ]circuit\w*|fast[- ]?path|early|unnecessary|redundant", "延迟|懒";
    Limit: r"time ?outs?|limit\w*|bound\w*|overflow\w*|max\w*", "超时|限制";
    Recovery: r"retr(y|ies)|fall ?back|recover\w*|reconnect\w*", "重试|恢复";
}

/// English words are whole; Chinese has no spaces.
fn pattern(english: &str, chinese: &str) -> String {
    format!(r"(?i-u:\b(?:{english})\b)|{chinese}")
}

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a valid pattern")
}

static TOPICS: LazyLock<RegexSet> = LazyLock::new(|| {
    RegexSet::new(WORDS.iter().map(|(english, chinese)| pattern(english, chinese))).expect("valid patterns")
});

/// The paper's keywords (section 3.2).
pub(crate) fn has_fix_keyword(message: &str) -> bool {
    static KEYWORDS: LazyLock<Regex> = LazyLock::new(|| {
        regex(&pattern(
            r"(bug|hot)?fix\w*|bugs?|repair\w*|wrong\w*|fail\w*|problems?",
            "修复|修正|缺陷|错误|失败|问题",
        ))
    });
    KEYWORDS.is_match(message)
}

pub(crate) fn reverted_commit(message: &str) -> Option<String> {
    static NOTE: LazyLock<Regex> = LazyLock::new(|| regex(r"This reverts commit ([0-9a-f]{7,64})"));
    Some(NOTE.captures(message)?[1].to_owned())
}

/// The lines that its author wrote about the change.
pub(crate) fn without_trailers(message: &str) -> impl Iterator<Item = &str> {
    let is_trailer = |line: &str| {
        let key = line.split_once(':').map_or("", |(key, _)| key);
        key.ends_with("-by")
            || key.ends_with("-By")
            || ["git-svn-id", "Change-Id", "Former-commit-id"].contains(&key)
            || line.starts_with("(cherry picked from")
    };
    message.lines().map(str::trim).filter(move |line| !line.is_empty() && !is_trailer(line))
}

pub(super) struct Message {
    /// What a Conventional Commits prefix says.
    pub declared: Option<PatchType>,
    pub names_issue: bool,
    /// The analyser or fuzzer that it names.
    pub tool: Option<String>,
    /// One bit for each topic of the subject, and of the whole message.
    topics: [u64; 2],
}

impl Message {
    pub fn new(message: &str) -> Self {
        static PREFIX: LazyLock<Regex> = LazyLock::new(|| {
            regex(r"(?i-u)^(feat|perf|refactor|docs|test|style|chore|build|ci)(\([\w ,./-]*\))?!?: ")
        });
        static ISSUE: LazyLock<Regex> =
            LazyLock::new(|| regex(r"(?-u:\b[A-Z]{2,}-\d+|#\d+|\bgh-\d+)|https?://\S+"));
        // What is "fixed" here is no bug, so only its object is kept.
        static TIDYING: LazyLock<Regex> = LazyLock::new(|| {
            let paperwork = r"typos?|java ?docs?|docs?|documentation|comments?|checkstyle|style|formatting|indentation|warnings?|spelling|conflicts?|deprecat\w+";
            regex(&format!(
                r"(?i-u)\b(?:fix|correct|(?:re)?solv)\w* (?:\w+ ){{0,2}}(?P<what>{paperwork})\b(?: (?:errors?|issues?|problems?))?"
            ))
        });
        static TOOL: LazyLock<Regex> = LazyLock::new(|| {
            regex(
                r"(?i-u)\b(sonar|findbugs|spotbugs|pmd\b|coverity|error-?prone\b|nullaway|codeql|lgtm\.com|fortify|snyk|semgrep|jcstress|jepsen|oss-?fuzz|jazzer|fuzz)",
            )
        });
        let mut lines = without_trailers(message);
        let first = lines.next().unwrap_or_default();
        let mut subject = ISSUE.replace_all(first, "").into_owned();
        // Some projects put the issue on a line of its own.
        if !subject.contains(char::is_alphabetic) {
            subject = lines.next().unwrap_or_default().to_owned();
        }
        let body = Vec::from_iter(lines).join("\n");
        let body = &body[..body.floor_char_boundary(MAX_BODY_BYTES)];
        let bits = |text: &str| {
            TOPICS
                .matches(&TIDYING.replace_all(text, "$what"))
                .iter()
                .fold(0, |bits, topic| bits | 1 << topic)
        };
        let declared = PREFIX.captures(first).map(|found| match found[1].to_lowercase().as_str() {
            "feat" => PatchType::Feature,
            "perf" => PatchType::Performance,
            _ => PatchType::Maintenance,
        });
        let said = bits(&subject);
        let tool = TOOL
            .find(first)
            .or_else(|| TOOL.find(body))
            .map(|name| name.as_str().to_lowercase().replace('-', ""));
        Self { declared, names_issue: ISSUE.is_match(first), tool, topics: [said, said | bits(body)] }
    }

    /// In its subject, which speaks for the commit.
    pub fn says(&self, topic: Topic) -> bool {
        self.topics[0] >> topic as u8 & 1 == 1
    }

    /// Anywhere.
    pub fn tells(&self, topic: Topic) -> bool {
        self.topics[1] >> topic as u8 & 1 == 1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
