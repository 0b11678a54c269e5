//! From commits to candidate rules: pairs, clusters and generalizing, and rules that people teach.

pub(crate) mod analogy;
pub(crate) mod cluster;
pub(crate) mod generalize;
pub(crate) mod mend;
pub(crate) mod pair;
pub(crate) mod rename;
pub(crate) mod secret;
pub(crate) mod survey;
pub(crate) mod teach;
