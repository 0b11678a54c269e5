//! Tells a bug fix by a weighted sum of signals. The weights are a logistic regression's, in
//! tenths; `tests/quality/patch_types.py fit` prints them, and docs/study.md says on what.

use super::footprint::{Footprint, Mark};
use super::message::{Message, Topic};

/// The sum from which a commit is a bug fix.
const THRESHOLD: i32 = 19;

type Test = fn(&Message, &Footprint) -> bool;

const ALL: [(&str, i32, Test); 36] = [
    ("says-fix", 24, |message, _| message.says(Topic::Fix)),
    ("says-failure", 12, |message, _| message.says(Topic::Failure)),
    ("says-something-is-wrong", 11, |message, _| message.says(Topic::Denial)),
    ("says-remedy", 7, |message, _| message.says(Topic::Remedy)),
    ("says-condition", 9, |message, _| message.says(Topic::Condition)),
    ("says-chore", -15, |message, _| message.says(Topic::Chore)),
    ("says-paperwork", -9, |message, _| message.says(Topic::Paperwork)),
    ("says-removal", -5, |message, _| message.says(Topic::Removal)),
    ("says-improvement", -7, |message, _| message.says(Topic::Improvement)),
    ("says-novelty", -14, |message, _| message.says(Topic::Novelty)),
    ("says-speed", -14, |message, _| message.says(Topic::Speed)),
    ("body-says-fix", 7, |message, _| message.tells(Topic::Fix) && !message.says(Topic::Fix)),
    ("body-says-failure", 5, |message, _| {
        [Topic::Failure, Topic::Denial].iter().any(|topic| message.tells(*topic) && !message.says(*topic))
    }),
    ("names-issue", 6, |message, _| message.names_issue),
    ("names-tool", -13, |message, _| message.tool.is_some()),
    ("no-shipped-code", -13, |_, code| code.files == 0 && !code.has_resources),
    ("changes-methods", 3, |_, code| code.changed > 0),
    ("only-mends", 7, |_, code| code.only_mends()),
    ("many-files", -3, |_, code| code.files >= 6),
    ("many-methods", 3, |_, code| code.changed >= 10),
    ("new-class", -10, |_, code| code.new_files > 0),
    ("grows", 1, |_, code| code.grows()),
    ("removes-members", -3, |_, code| code.removed > code.added),
    ("mostly-signatures", -7, |_, code| code.redeclared * 2 > code.changed),
    ("has-tests", 2, |_, code| code.has_tests && code.changed > 0),
    ("mends-with-tests", 3, |_, code| code.has_tests && code.only_mends()),
    ("tiny", 3, |_, code| code.changed > 0 && code.size() <= 12 && code.added == 0),
    ("shrinks", -3, |_, code| code.tokens[0] > code.tokens[1]),
    ("mostly-inserts", 4, |_, code| code.tokens[1] > 2 * code.tokens[0]),
    ("mostly-logging", -4, |_, code| code.logged * 2 > code.size()),
    ("adds-condition", 2, |_, code| code.adds(Mark::Condition) && !code.grows()),
    ("adds-null-check", -2, |_, code| code.adds(Mark::Null) && code.only_mends()),
    ("adds-catch-or-throw", -3, |_, code| {
        (code.adds(Mark::Catch) || code.adds(Mark::Throw)) && code.only_mends()
    }),
    ("adds-lock-or-close", 1, |_, code| {
        (code.adds(Mark::Lock) || code.adds(Mark::Close)) && code.only_mends()
    }),
    ("changes-operator", 0, |_, code| code.touches(Mark::Operator) && code.only_mends()),
    ("changes-literal", 3, |_, code| code.touches(Mark::Literal) && code.only_mends()),
];

fn holding(signals: u64) -> impl Iterator<Item = &'static (&'static str, i32, Test)> {
    (0..).zip(&ALL).filter(move |(bit, _)| signals >> bit & 1 == 1).map(|(_, signal)| signal)
}

pub(super) fn of(message: &Message, footprint: &Footprint) -> u64 {
    (0..).zip(&ALL).map(|(bit, (.., holds))| u64::from(holds(message, footprint)) << bit).sum()
}

pub(super) fn is_bug(signals: u64) -> bool {
    holding(signals).map(|(_, weight, _)| weight).sum::<i32>() >= THRESHOLD
}

pub(super) fn names(signals: u64) -> Vec<&'static str> {
    holding(signals).map(|(name, ..)| *name).collect()
}
