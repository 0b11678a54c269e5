//! The `precfix` program: the GitHub App and the command line around the `miner` library.
//!
//! This is a library only so that the demo can run the real server.

mod activity;
mod advisories;
mod back_test;
mod cli;
mod config;
mod dashboard;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod github;
mod jobs;
mod manifest;
mod metrics;
mod mirror;
mod policy;
mod problem;
mod render;
mod secret;
mod store;
mod teaching;
mod text;
mod web;

pub use cli::run;
