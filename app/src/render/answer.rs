//! The Markdown of what Precfix says when it is spoken to, or cannot work as it was told.

use std::fmt;

use miner::Template;
use miner::feedback::Tally;

use super::count;
use super::markdown::{code, fenced, prose};
use crate::config::policy::{self, Mistake};

pub const HELP: &str = "Precfix knows `/precfix review`, and, in reply to one of its suggestions, \
    `/precfix explain`, `/precfix retire` and `/precfix restore`. With `family` after them, those two \
    are about all suggestions of its kind. In reply to a suggestion of your own, \
    `/precfix learn` has it make that suggestion from now on.";
pub const NEEDS_A_REVIEWERS_SUGGESTION: &str = "Say that in reply to a reviewer's comment with a `suggestion` block, so that Precfix knows what to learn. To ban some code, say ``/precfix learn ban `CODE` and what to do instead``.";
pub const NEEDS_A_SUGGESTION: &str =
    "Say that in reply to one of Precfix's suggestions, so that it knows which you mean.";
pub const NEEDS_WRITE_ACCESS: &str = "Only someone with write access to this repository can do that.";
pub const STILL_MINING: &str =
    "Precfix is still mining this organization's history. Ask again when it has finished.";
pub const NO_LONGER_KNOWN: &str =
    "The history no longer supports this suggestion, and Precfix has stopped making it.";

/// How a review ended. It displays as a line of the log.
#[derive(PartialEq)]
pub enum ReviewResult {
    Mining,
    Skipped(String),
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
        still_open: usize,
    },
}

impl fmt::Display for ReviewResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Mining => f.write_str("waiting for mining"),
            Self::Silenced => {
                f.write_str("reviewed: all that matched is retired or ruled out by the settings")
            }
            Self::Unplaced => f.write_str("reviewed: GitHub takes no comment where the suggestions belong"),
            Self::Skipped(reason) => write!(f, "not reviewed: {reason}"),
            Self::Shadow { recorded } => write!(f, "reviewed in shadow mode: {recorded} recorded"),
            Self::Reviewed { posted, still_open } => {
                write!(f, "reviewed: {posted} posted, {still_open} standing")
            }
        }
    }
}

pub fn review(report: &ReviewResult) -> String {
    let suggestions = |number: &usize| count(*number, "suggestion", "suggestions");
    match report {
        ReviewResult::Mining => {
            "Precfix is still mining this organization's history, and will review this pull request with every template when it has finished."
                .to_owned()
        }
        ReviewResult::Silenced => {
            "Precfix reviewed this pull request. What matched is retired here, or ruled out by the repository's settings.".to_owned()
        }
        ReviewResult::Unplaced => {
            "Precfix has suggestions, but GitHub takes no comments on those lines. `precfix check --base` shows them.".to_owned()
        }
        ReviewResult::Skipped(reason) => format!("Precfix did not review this: {reason}."),
        ReviewResult::Shadow { recorded } => {
            format!("Precfix is in shadow mode here. It has recorded {} for this pull request on its server.", suggestions(recorded))
        }
        ReviewResult::Reviewed { posted: 0, still_open: 0 } => {
            "Precfix reviewed this pull request, and nothing matched its templates.".to_owned()
        }
        ReviewResult::Reviewed { posted: 0, still_open } => {
            format!("Precfix reviewed this pull request, and has nothing to add to its {}.", suggestions(still_open))
        }
        ReviewResult::Reviewed { posted, .. } => format!("Precfix reviewed this pull request, and made {}.", suggestions(posted)),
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

/// About one template, or else about this family.
pub fn retired(family: Option<&str>) -> String {
    let (what, word) = match family {
        Some(family) => (format!("anything of the family {}", code(family)), " family"),
        None => ("this".to_owned(), ""),
    };
    format!(
        "Retired: Precfix will not suggest {what} in this repository again. `/precfix restore{word}` undoes that."
    )
}

/// Likewise. `silence` is why the suggestion's own template still does not speak.
pub fn restored(family: Option<&str>, silence: Option<&str>) -> String {
    let what = family.map(|family| format!(" the family {}", code(family))).unwrap_or_default();
    match silence {
        None => format!(
            "Restored{what}: Precfix will suggest this in this repository, and counts its votes afresh."
        ),
        Some(reason) => {
            format!("Restored{what}, but Precfix still will not suggest this here: {}.", prose(reason))
        }
    }
}

pub fn not_learned(reason: &str) -> String {
    format!("Precfix cannot learn from that: {}.", prose(reason))
}

pub fn asks_which(question: &miner::Error) -> String {
    format!(
        "Before it learns this, Precfix must know {} Write the full name of the class, and ask again.",
        prose(&question.to_string())
    )
}

/// `silence` is why it does not speak there.
pub fn learned(template: &Template, silence: Option<&str>, page: Option<&str>) -> String {
    let state = match silence {
        Some(reason) => format!("It stays silent here for now: {}.", prose(reason)),
        None => "It applies to this repository's pull requests from now on, and takes votes like any other."
            .into(),
    };
    let page =
        page.map(|url| format!(" You can [adjust it, share it or delete it]({url}).")).unwrap_or_default();
    format!("Learned: {}{state}{page}", rule(template, Detail::Holes) + "\n")
}

/// How much of a template its readers may see.
#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    None,
    Rule,
    Holes,
}

/// Its title, both sides, and the start of a list with its holes.
fn rule(template: &Template, detail: Detail) -> String {
    if detail == Detail::None {
        return format!("This is now template {}.\n\n", code(template.id()));
    }
    let [wrong, right] = match template.detector() {
        Some(_) => ["It is a built-in detector. An example of the mistake is", "and the same put right is"],
        None => ["It looks for", "and suggests"],
    };
    let holes = template
        .holes()
        .into_iter()
        .filter(|_| detail == Detail::Holes)
        .map(|(name, accepts)| format!("- {} is {}\n", code(name), prose(&accepts)));
    let conditions = template.conditions().into_iter().map(|each| format!("- {}\n", prose(&each)));
    let remedy = match template.patch() {
        "" => "and bans it.".to_owned(),
        patch => format!("{right}\n\n{}", fenced("java", patch)),
    };
    format!(
        "**{}** (template {}, family {})\n\n{wrong}\n\n{}\n\n{remedy}\n\n{}",
        prose(template.title()),
        code(template.id()),
        code(template.family()),
        fenced("java", template.defect()),
        holes.chain(conditions).collect::<String>(),
    )
}

pub fn explanation(template: &Template, detail: Detail, state: &str, reason: &str, votes: &Tally) -> String {
    let evidence = template.evidence();
    let fixed = match evidence.by_analogy {
        true => "No fix was about this very call, but several were about others like it".to_owned(),
        false => format!(
            "{} fixed {}",
            count(evidence.people, "person", "people"),
            count(evidence.places, "place", "places")
        ),
    };
    let (patched, left_alone) = (count(evidence.patched, "place", "places"), evidence.left_alone);
    let grounds = match evidence.fixes.is_empty() {
        true if template.detector().is_some() => {
            "It needs no history, and rests on the code alone.".to_owned()
        }
        true => "A maintainer asked for it.".to_owned(),
        false if template.detector().is_some() => format!("{fixed} with this kind of mistake."),
        false if !template.advisories().is_empty() => {
            format!("It guards the fix for {}.", prose(&template.advisories().join(", ")))
        }
        false => format!("{fixed}. The code now has the fix in {patched}, and lacks it in {left_alone}."),
    };
    format!(
        "{}- {grounds}\n- Its state here is **{state}**: {}.\n- In this repository it has {votes}.",
        rule(template, detail),
        prose(reason),
    )
}
