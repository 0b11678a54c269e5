//! The plain counts and facts that thresholds are a function of, and the verdict that they give.

use serde::{Deserialize, Serialize};

/// What is known for and against a rule within one scope. `vet` gathers it.
#[derive(Default)]
pub(crate) struct Support {
    pub tally: Tally,
    pub facts: Facts,
    /// History has the edit often enough to count without other evidence.
    pub recurs: bool,
    pub for_tests: bool,
    // The answers of `Pattern`'s methods of the same names.
    pub is_about_jdk: bool,
    pub is_bare_call: bool,
    pub replaces_an_idiom: bool,
    /// The patch names a class that the defect does not.
    pub brings_new_class: bool,
}

impl Support {
    /// The threshold for an edit that is right anywhere: enough of the code must have the new form.
    pub fn weigh_harmless_edit(&self) -> Verdict {
        let (tally, followed) = (&self.tally, self.tally.patched_share());
        let is_usual = match self.recurs {
            true => followed >= if tally.decisions >= 2 { 0.2 } else { 0.6 },
            false => followed >= 0.33 && tally.patched >= tally.fixed + 3,
        };
        Verdict::by_places(is_usual, tally, "too few have followed")
    }
}

/// What the history and the present code say about a rule.
#[derive(Debug, Default)]
pub(crate) struct Tally {
    /// Places that a commit changed from the defect to the patch.
    pub fixed: usize,
    /// Separate decisions to make the edit. One person's edits on one day count as one.
    pub decisions: usize,
    pub people: usize,
    /// Decisions that fixed a bug, and the people who made them.
    pub bug_fixes: usize,
    pub bug_fixers: usize,
    /// Decisions in which the edit was all that changed in its method.
    pub alone: usize,
    /// Places that have the defect now.
    pub left_alone: usize,
    /// Places that have the patch now.
    pub patched: usize,
    /// Of the places left alone, those whose method changed after the second decision.
    pub written_again: usize,
    /// Likewise of the patched places.
    pub written_right: usize,
}

impl Tally {
    /// At most one place in twenty has the old form.
    pub fn is_nearly_done(&self) -> bool {
        self.patched_share() >= 0.95
    }

    /// One person's sweep shows only that person's taste.
    pub fn is_enforced(&self) -> bool {
        self.people >= 3 && self.is_nearly_done()
    }

    /// The places that have the patch now, as in "8 of 12 places".
    pub fn usage(&self) -> String {
        format!("{} of {}", self.patched, places(self.patched + self.left_alone))
    }

    /// The fixed places, as a share of them and those left alone.
    pub fn fixed_share(&self) -> f64 {
        share(self.fixed, self.left_alone)
    }

    /// The same for the places that have the patch now.
    pub fn usage_share(&self) -> f64 {
        share(self.patched, self.left_alone)
    }

    /// The same for whichever of those two counts is larger.
    pub fn patched_share(&self) -> f64 {
        share(self.patched.max(self.fixed), self.left_alone)
    }
}

fn places(count: usize) -> String {
    format!("{count} {}", if count == 1 { "place" } else { "places" })
}

fn share(part: usize, rest: usize) -> f64 {
    part as f64 / (part + rest).max(1) as f64
}

/// What declarations say about the API that a rule is about.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Facts {
    /// The defect uses something deprecated that the patch does not.
    pub deprecated: bool,
    /// The defect no longer compiles.
    pub defect_is_gone: bool,
    /// The patch no longer compiles, or is itself deprecated.
    pub patch_is_gone: bool,
    /// The call is annotated, documented or seen to return null.
    pub nullable: bool,
    /// The call returns what a container holds, so each container is its own case.
    pub generic: bool,
    /// The JDK promises a value.
    pub never_null: bool,
    /// The call takes arguments, so it looks something up.
    pub keyed: bool,
    /// The call asks about a class, a method or a field.
    pub reflective: bool,
    /// The call opens one of the JDK's files, streams or connections.
    pub holds_resource: bool,
}

/// Whether a template should speak, with the reason that users see beside its state.
pub(crate) enum Verdict {
    Speak(String),
    Shadow(String),
}

impl Verdict {
    /// Gives the number of places as the reason, after `doubt` if the template stays in shadow.
    pub fn by_places(speaks: bool, tally: &Tally, doubt: &str) -> Self {
        let counts = format!("fixed in {} and left alone in {}", places(tally.fixed), tally.left_alone);
        if speaks { Self::Speak(counts) } else { Self::Shadow(format!("{doubt}: {counts}")) }
    }

    /// Gives the number of callers that meet an obligation as the reason.
    pub fn by_callers(speaks: bool, tally: &Tally) -> Self {
        let counts = format!("the code already has this fix in {}", tally.usage());
        if speaks { Self::Speak(counts) } else { Self::Shadow(format!("too little to go on: {counts}")) }
    }
}
