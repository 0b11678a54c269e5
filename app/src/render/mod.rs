//! Turns results into text for people. Nothing here reads or writes anything.

pub mod answer;
pub mod chart;
pub mod code;
pub mod comment;
pub mod explanation;
pub mod html;
pub mod line_diff;
mod markdown;
pub mod patch;
pub mod report;
pub mod sarif;
pub mod study;
pub mod terminal;
pub mod trace;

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

/// What a template's mistake puts at stake, in a few words.
pub fn stake(template: &miner::Template) -> Option<&'static str> {
    use miner::Consequence::*;
    if !template.advisories().is_empty() {
        return Some("security");
    }
    Some(match template.labels().consequence? {
        Corruption => "can corrupt data",
        Deadlock => "can deadlock",
        Hang => "can hang",
        Crash => "can crash",
        Leak => "can leak",
        Error => "can fail",
        Wrong => "can give a wrong result",
        _ => return None,
    })
}

/// A template's type and finer labels.
pub fn kind(template: &miner::Template) -> String {
    let labels = template.labels();
    let finer = labels.memory.map(|fault| fault.to_string()).or(labels
        .pattern
        .filter(|pattern| *pattern != miner::BugPattern::Unknown)
        .map(|pattern| pattern.to_string()));
    let finer = finer.or(labels
        .technique
        .filter(|technique| *technique != miner::Technique::Unknown)
        .map(|technique| technique.to_string()));
    let parts = [Some(template.patch_type().to_string()), finer, stake(template).map(str::to_owned)];
    Vec::from_iter(parts.into_iter().flatten()).join(", ")
}
