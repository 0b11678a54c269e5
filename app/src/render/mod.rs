//! Turns results into text for people. Nothing here reads or writes anything.

pub mod answer;
pub mod chart;
pub mod code;
pub mod comment;
pub mod html;
mod markdown;
pub mod patch;
pub mod report;
pub mod terminal;

/// "1 commit", "2,048 commits".
pub fn count(number: usize, one: &str, many: &str) -> String {
    format!("{} {}", indicatif::HumanCount(number as u64), if number == 1 { one } else { many })
}

/// What a stage of mining does, and what it counts.
pub fn stage(stage: miner::Stage) -> (&'static str, &'static str) {
    match stage {
        miner::Stage::Reading => ("Reading", "commits"),
        miner::Stage::Clustering => ("Clustering", "clusters"),
        miner::Stage::Surveying => ("Surveying", "files"),
        miner::Stage::Vetting => ("Vetting", "files"),
        _ => ("Reviewing", "commits"),
    }
}
