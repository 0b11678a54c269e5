//! What sort of bug a fix was for, and how a patch gains speed or reliability.

use super::footprint::{Footprint, Mark};
use super::message::{Message, Topic};
use crate::model::{BugPattern, Consequence, Labels, MemoryFault, PatchType, Technique};

/// In a change of more tokens than this, one new check or lock may be beside the point.
const TELLING_SIZE: usize = 80;

fn first<T>(cases: impl IntoIterator<Item = (bool, T)>) -> Option<T> {
    cases.into_iter().find_map(|(holds, label)| holds.then_some(label))
}

impl Labels {
    pub(crate) fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// The labels that more than half of some commits share.
    pub(crate) fn of_most(all: &[&Self]) -> Self {
        fn most<T: PartialEq>(all: &[&Labels], label: fn(&Labels) -> Option<T>) -> Option<T> {
            let has_majority =
                |one: &T| all.iter().filter(|each| label(each).as_ref() == Some(one)).count() * 2 > all.len();
            all.iter().filter_map(|each| label(each)).find(has_majority)
        }
        Self {
            pattern: most(all, |each| each.pattern),
            memory: most(all, |each| each.memory),
            // A comment states it as a fact, and one commit may have fixed something else besides.
            consequence: most(all, |each| each.consequence).filter(|_| all.len() > 1),
            failure_path: most(all, |each| each.failure_path),
            technique: most(all, |each| each.technique),
            tool: None,
        }
    }

    pub(super) fn of(patch_type: PatchType, message: &Message, code: &Footprint) -> Self {
        let tool = message.tool.clone();
        let (tells, is_small) =
            (|topic| message.tells(topic), code.size() <= TELLING_SIZE && code.only_mends());
        let technique = match patch_type {
            PatchType::Bug => return Self { tool, ..Self::of_bug(message, code, is_small) },
            PatchType::Performance => first([
                (tells(Topic::Caching), Technique::Caching),
                (tells(Topic::Concurrency), Technique::Synchronization),
                (tells(Topic::Allocation), Technique::Allocation),
                (tells(Topic::Batching), Technique::Batching),
                (tells(Topic::Laziness), Technique::Laziness),
                (is_small && code.touches(Mark::Lock), Technique::Synchronization),
            ]),
            PatchType::Reliability => first([
                (tells(Topic::Concurrency), Technique::Synchronization),
                (tells(Topic::Leak) || code.closings > 0, Technique::Cleanup),
                (tells(Topic::Recovery), Technique::Recovery),
                (tells(Topic::Limit), Technique::Limit),
                (tells(Topic::Handling), Technique::ErrorReporting),
                (code.adds(Mark::Condition) || tells(Topic::Null), Technique::Validation),
            ]),
            PatchType::Feature | PatchType::Maintenance => return Self { tool, ..Self::default() },
        };
        Self { technique: technique.or(Some(Technique::Unknown)), tool, ..Self::default() }
    }

    /// The subject is believed first, then a small diff, and then the body.
    fn of_bug(message: &Message, code: &Footprint, is_small: bool) -> Self {
        use BugPattern::*;
        let failure_path = (code.changed > 0).then(|| code.on_failure_paths * 4 > code.size());
        let by_words = |has: &dyn Fn(Topic) -> bool| {
            first([
                (has(Topic::Concurrency), (Concurrency, None)),
                (has(Topic::Leak), (Memory, Some(MemoryFault::ResourceLeak))),
                (has(Topic::Null), (Memory, Some(MemoryFault::Null))),
                (has(Topic::Exhaustion), (Memory, None)),
                (has(Topic::Handling), (ErrorHandling, None)),
            ])
        };
        let by_diff = first([
            (code.adds(Mark::Lock), (Concurrency, None)),
            (code.closings > 0 || code.adds(Mark::Close), (Memory, Some(MemoryFault::ResourceLeak))),
            (
                code.null_guards > 0
                    || code.only_checks() && code.adds(Mark::Null) && !code.adds(Mark::Throw),
                (Memory, Some(MemoryFault::Null)),
            ),
            (code.on_failure_paths * 2 > code.size(), (ErrorHandling, None)),
        ]);
        let (says, tells) = (|topic| message.says(topic), |topic| message.tells(topic));
        let rest =
            (if code.files > 0 && !code.grows() || says(Topic::Wrong) { Semantic } else { Unknown }, None);
        let (pattern, memory) =
            by_words(&says).or(by_diff.filter(|_| is_small)).or_else(|| by_words(&tells)).unwrap_or(rest);

        let by_words = |has: &dyn Fn(Topic) -> bool| {
            first([
                (has(Topic::Deadlock), Consequence::Deadlock),
                (has(Topic::Hang), Consequence::Hang),
                (has(Topic::Corruption), Consequence::Corruption),
                (has(Topic::Leak), Consequence::Leak),
                (has(Topic::Crash) || has(Topic::Null) || has(Topic::Exhaustion), Consequence::Crash),
                (has(Topic::Error) && !has(Topic::Handling), Consequence::Error),
                (has(Topic::Wrong), Consequence::Wrong),
            ])
        };
        let implied = memory
            .map(|fault| if fault == MemoryFault::Null { Consequence::Crash } else { Consequence::Leak });
        let consequence =
            by_words(&says).or(implied).or_else(|| by_words(&tells)).or(Some(Consequence::Unknown));
        Self { pattern: Some(pattern), memory, consequence, failure_path, ..Self::default() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_commit_alone_names_no_consequence() {
        let leak = Labels { consequence: Some(Consequence::Leak), ..Labels::default() };
        assert_eq!(Labels::of_most(&[&leak]).consequence, None);
        assert_eq!(Labels::of_most(&[&leak, &leak]), leak);
    }
}
