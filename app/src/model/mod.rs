//! The types that every other layer shares. This layer uses none of the others.

mod activity;
mod comment_record;
mod ids;
mod job;
mod problem;
mod repository;
pub mod secret;
pub mod text;

pub use activity::{Activities, Activity};
pub use comment_record::{CommentRecord, CommentState, Place};
pub use ids::{InstallationId, PullId, RepositoryId, parse_advisory_id};
pub use job::{Job, Task};
pub use problem::Problem;
pub use repository::{Owner, Repository};
