//! The `precfix` program: the GitHub App and the command line around the `miner` library.
//!
//! This is a library only so that the demo can run the real server.

mod cli;
mod config;
mod github;
mod jobs;
mod manifest;
mod metrics;
mod mirror;
mod policy;
mod problem;
mod render;
mod store;
mod web;

pub use cli::run;
