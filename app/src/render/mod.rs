//! Turns results into text for people. Nothing here reads or writes anything.

pub mod answer;
pub mod comment;
mod markdown;
pub mod report;
pub mod terminal;

/// "1 commit", "2,048 commits".
pub fn count(number: usize, one: &str, many: &str) -> String {
    format!("{} {}", indicatif::HumanCount(number as u64), if number == 1 { one } else { many })
}
