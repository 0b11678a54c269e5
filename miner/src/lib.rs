//! Learns fix templates from Java history, and suggests them on new code.
//!
//! [`mine`] turns repositories into a [`TemplateSet`], a [`Reviewer`] matches that against commits
//! or files, and [`replay`] tests both on the past. Everything is synchronous, and uses no
//! network, clock or environment.

#![warn(missing_docs)]

mod classify;
mod cluster;
mod error;
pub mod feedback;
mod generalize;
mod history;
mod java;
mod kin;
mod matcher;
mod mine;
mod pair;
mod project;
mod replay;
mod retrace;
mod rewrite;
mod secret;
mod suggest;
pub mod teach;
mod template;
mod vet;

pub use classify::PatchType;
pub use error::Error;
pub use history::{CommitId, InvalidCommitId, Repository};
pub use mine::{Mined, Options, Profile, Progress, Source, Stage, Summary, forget, mine};
pub use pair::SkipReason;
pub use project::Snapshot;
pub use replay::{Replay, Replayed, replay};
pub use retrace::FixedFile;
pub use suggest::{ImportEdit, Review, Reviewer, Suggestion, apply};
pub use template::{
    Evidence, Fix, Form, Hole, Lineage, Rule, ScopeLevel, State, Template, TemplateSet, TemplateShape,
};
