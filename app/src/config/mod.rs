//! Settings that several layers read. The server's flags are in `cli/settings.rs`.

pub mod policy;
mod public_url;

pub use public_url::{PublicUrl, is_loopback};
