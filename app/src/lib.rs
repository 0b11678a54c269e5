//! The `precfix` program: the GitHub App and the command line around the `miner` library.
//!
//! This is a library only so that the demo can run the real server.

mod cli;
mod mirror;
mod problem;
mod render;

pub use cli::run;
