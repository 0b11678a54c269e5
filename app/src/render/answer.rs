//! The Markdown of what Precfix says when it is spoken to, or cannot work as it was told.

use std::fmt;

use miner::feedback::Tally;
use miner::{State, Template};

use super::count;
use super::markdown::{code, fenced, prose};
use crate::policy::{self, Mistake};

pub const HELP: &str = "Precfix knows `/precfix review`, and, in reply to one of its suggestions, \
    `/precfix explain`, `/precfix retire` and `/precfix restore`.";
pub const NEEDS_A_SUGGESTION: &str =
    "Say that in reply to one of Precfix's suggestions, so that it knows which you mean.";
pub const NEEDS_WRITE_ACCESS: &str = "Only someone with write access to this repository can do that.";
pub const RETIRED: &str =
    "Retired: Precfix will not suggest this in this repository again. `/precfix restore` undoes that.";
pub const RESTORED: &str =
    "Restored: Precfix will suggest this in this repository, and counts its votes afresh.";
pub const STILL_MINING: &str =
    "Precfix is still mining this organization's history. Ask again when it has finished.";
pub const NO_LONGER_KNOWN: &str =
    "The history no longer supports this suggestion, and Precfix has stopped making it.";

/// How a review ended. It displays as a line of the log.
#[derive(PartialEq)]
pub enum Report {
    Mining,
    Skipped(&'static str),
    Shadow {
        recorded: usize,
    },
    /// Everything that matched is retired, or ruled out by the settings.
    Silenced,
    /// There was something to say, but only where GitHub takes no comments.
    Unplaced,
    /// How many comments are new, and how many earlier ones still apply.
    Reviewed {
        posted: usize,
        standing: usize,
    },
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Mining => f.write_str("waiting for mining"),
            Self::Silenced => {
                f.write_str("reviewed: all that matched is retired or ruled out by the settings")
            }
            Self::Unplaced => f.write_str("reviewed: GitHub takes no comment where the suggestions belong"),
            Self::Skipped(reason) => write!(f, "not reviewed: {reason}"),
            Self::Shadow { recorded } => write!(f, "reviewed in shadow mode: {recorded} recorded"),
            Self::Reviewed { posted, standing } => {
                write!(f, "reviewed: {posted} posted, {standing} standing")
            }
        }
    }
}

pub fn review(report: &Report) -> String {
    let suggestions = |number: &usize| count(*number, "suggestion", "suggestions");
    match report {
        Report::Mining => {
            "Precfix is still mining this organization's history, and will review this pull request when it has finished."
                .to_owned()
        }
        Report::Silenced => {
            "Precfix reviewed this pull request. What matched is retired here, or ruled out by the repository's settings.".to_owned()
        }
        Report::Unplaced => {
            "Precfix has suggestions, but GitHub takes no comments on those files. `precfix check --base` shows them.".to_owned()
        }
        Report::Skipped(reason) => format!("Precfix did not review this: {reason}."),
        Report::Shadow { recorded } => {
            format!("Precfix is in shadow mode here. It has recorded {} for this pull request on its server.", suggestions(recorded))
        }
        Report::Reviewed { posted: 0, standing: 0 } => {
            "Precfix reviewed this pull request, and nothing matched what it has learned.".to_owned()
        }
        Report::Reviewed { posted: 0, standing } => {
            format!("Precfix reviewed this pull request, and has nothing to add to its {}.", suggestions(standing))
        }
        Report::Reviewed { posted, .. } => format!("Precfix reviewed this pull request, and made {}.", suggestions(posted)),
    }
}

/// The cause can quote the file, so it is shown only in the file's own repository.
pub fn mistake(mistake: &Mistake, is_own: bool) -> String {
    let (path, line) = (policy::PATHS[0], mistake.line);
    let what = match is_own {
        true => {
            format!("`{path}` on the default branch has a mistake on line {line}: {}.", code(&mistake.cause))
        }
        false => {
            format!("The organization's `{path}` has a mistake on line {line}; Precfix's log has the cause.")
        }
    };
    format!(
        "{what}\n\nUntil it is mended, Precfix uses the last version without a mistake, if it has seen one. It says this only once."
    )
}

pub fn explanation(template: &Template, state: State, reason: &str, votes: &Tally) -> String {
    let evidence = template.evidence();
    let holes: String = template
        .holes()
        .iter()
        .map(|(name, accepts)| format!("- {} is {}\n", code(name), prose(accepts)))
        .collect();
    let fixed = match evidence.by_analogy {
        true => "No fix was about this very call, but several were about others like it".to_owned(),
        false => format!(
            "{} fixed {}",
            count(evidence.people, "person", "people"),
            count(evidence.places, "place", "places")
        ),
    };
    format!(
        "**{}** (template {})\n\nIt looks for\n\n{}\n\nand suggests\n\n{}\n\n{holes}\
         - {fixed}. The code now has the fix in {}, and lacks it in {}.\n\
         - Its state here is **{state}**: {}.\n\
         - In this repository it has {votes}.",
        prose(template.title()),
        code(template.id()),
        fenced("java", template.defect()),
        fenced("java", template.patch()),
        count(evidence.patched, "place", "places"),
        evidence.left_alone,
        prose(reason),
    )
}
