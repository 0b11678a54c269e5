//! Traces advisories to the commits that fixed them, and makes security templates of those commits.

pub(crate) mod security;
pub mod trace;
