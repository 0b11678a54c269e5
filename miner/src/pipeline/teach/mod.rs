//! Makes drafts from an example or a commit, and tries them out by reviewing code with them.

pub(crate) mod convention;
pub(crate) mod infer;
mod trial;
