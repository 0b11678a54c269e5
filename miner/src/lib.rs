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

#[cfg(feature = "bench")]
#[doc(hidden)]
pub mod bench;
mod classify;
mod cluster;
mod edited;
mod error;
pub mod export;
pub mod feedback;
mod generalize;
mod history;
mod java;
mod kin;
mod limits;
mod line_diff;
mod matcher;
mod mine;
mod pair;
mod project;
mod replay;
mod retrace;
mod rewrite;
mod secret;
mod security;
pub mod shard;
pub mod study;
mod suggest;
pub mod teach;
mod template;
pub mod trace;
mod vet;

pub use classify::{BugPattern, Consequence, Labels, MemoryFault, PatchType, Technique};
pub use edited::{Rewritten, TemplateFile};
pub use error::Error;
pub use history::{CommitId, InvalidCommitId, Repository};
pub use mine::{Mined, Options, Profile, Progress, Source, Stage, Summary, forget, mine};
pub use pair::SkipReason;
pub use project::{Snapshot, decode};
pub use replay::{Replay, Replayed, replay};
pub use retrace::FixedFile;
pub use suggest::{ImportEdit, Review, Reviewer, Suggestion, apply};
pub use template::{
    Category, Evidence, Fix, Form, Hole, Lineage, Rule, ScopeLevel, State, Template, TemplateSet,
    TemplateShape,
};
