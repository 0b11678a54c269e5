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

pub mod study;

mod learn;

mod advisory;

mod vet;

mod review;

mod pipeline;

pub use advisory::trace;
pub use learn::retrace::FixedFile;
pub use learn::teach;
pub use model::{
    BugPattern, Category, CommitId, Consequence, Error, Evidence, Fix, Form, Hole, InvalidCommitId, Labels,
    Lineage, MemoryFault, PatchType, Profile, Rule, ScopeLevel, SkipReason, State, Technique, Template,
    TemplateSet, TemplateShape,
};
#[cfg(feature = "bench")]
#[doc(hidden)]
pub use pipeline::bench;
pub use pipeline::edited::{Rewritten, TemplateFile};
pub use pipeline::mine::{Mined, Options, Progress, Source, Stage, Summary, forget, mine};
pub use pipeline::replay::{Replay, Replayed, replay};
pub use pipeline::{export, shard};
pub use repo::{Repository, Snapshot, decode};
pub use review::{ImportEdit, Review, Reviewer, Suggestion, apply};
pub use vet::feedback;
