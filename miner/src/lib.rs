//! Learns fix templates from Java history, and suggests them on new code.
//!
//! [`mine`] turns repositories into a [`TemplateSet`], a [`Reviewer`] matches that against commits
//! or files, and [`replay`] tests both on the past. Everything is synchronous, and uses no
//! network, clock or environment.

#![warn(missing_docs)]

/// Implements `Display` as the variant's name in lower-case words.
macro_rules! display_as_name {
    ($($name:ty),*) => {$(
        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                let spaced = format!("{self:?}").chars().flat_map(|c| c.is_uppercase().then_some(' ').into_iter().chain([c])).collect::<String>();
                f.pad(spaced.to_lowercase().trim_start())
            }
        }
    )*};
}

// The layers, lowest first. Each uses only those before it.
mod model;

mod repo;

mod java;

mod detect;

/// Labels each patch of a history, after Lu et al.
pub mod study {
    pub(crate) mod classify;
    pub(crate) mod patches;

    pub use crate::pipeline::study::{of_commits, of_history};
    pub use patches::{Patch, Study};
}

mod learn;

mod advisory;

mod vet;

mod review;

mod pipeline;

/// Templates that a person teaches by example (Precfix, section 4.2).
///
/// Mining waits for a fix to recur. Here one example is enough, because a person vouches for it.
pub mod teach {
    pub use crate::learn::teach::{Draft, Example};
    pub use crate::pipeline::teach::convention::{from_ban, from_calls, is_for_tests};
    pub use crate::pipeline::teach::infer::{from_code, from_commit, from_edit};
}

pub use advisory::trace;
pub use java::Sibling;
pub use model::{
    BugPattern, Category, CommitId, Consequence, Error, Evidence, Fix, Form, Hole, InvalidCommitId, Labels,
    Lineage, MemoryFault, PatchType, Profile, Rule, ScopeLevel, SkipReason, State, Technique, Template,
    TemplateSet, TemplateShape,
};
#[cfg(feature = "bench")]
#[doc(hidden)]
pub use pipeline::bench;
pub use pipeline::edited::{Rewritten, TemplateFile};
pub use pipeline::mine::{Mined, MiningMemory, Options, Progress, Stage, Summary, forget, mine};
pub use pipeline::replay::{Replay, Replayed, back_test, replay};
pub use pipeline::retrace::FixedFile;
pub use pipeline::{export, shard};
pub use repo::{Repository, Snapshot, Source, decode};
pub use review::{Explanation, Part, Review, Reviewer, Suggestion, Verdict, apply, apply_and_tidy};
pub use vet::feedback;
