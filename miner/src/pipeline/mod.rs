//! Runs the other layers over whole repositories: mining, its cache and shards, replay and export.

#[cfg(feature = "bench")]
#[doc(hidden)]
pub mod bench;
pub(crate) mod edited;
pub mod export;
pub(crate) mod mine;
pub(crate) mod replay;
pub(crate) mod retrace;
pub mod shard;
pub(crate) mod study;
pub(crate) mod teach;
