//! Templates, rules and evidence as data, their file format, and the small types that all layers share.

mod commit_id;
mod error;
mod evidence;
mod file;
mod labels;
pub(crate) mod limits;
mod line_diff;
mod obligation;
mod profile;
mod rule;
mod shape;
mod skip;
mod stored;
mod template;
mod visibility;

pub use commit_id::{CommitId, InvalidCommitId};
pub use error::Error;
pub(crate) use evidence::date_of;
pub use evidence::{Evidence, Fix};
pub use file::TemplateSet;
pub(crate) use file::{HEADER, KnownRepository, VERSION, as_toml, read_versioned};
pub use labels::{BugPattern, Category, Consequence, Labels, MemoryFault, PatchType, Technique};
pub(crate) use line_diff::line_diff;
pub(crate) use obligation::Obligation;
pub use profile::Profile;
pub use rule::{Form, Hole, Rule};
pub(crate) use shape::{Shape, is_hole, is_list_hole};
pub use skip::SkipReason;
pub(crate) use template::{Body, Scope};
pub use template::{Lineage, ScopeLevel, State, Template, TemplateShape};
