//! The real server beside a fake GitHub, for the scenarios and the demo.

pub mod git;
pub mod github;
pub mod hostile;
pub mod sample;
pub mod server;
pub mod world;
