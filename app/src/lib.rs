//! The `precfix` program: the GitHub App and the command line around the `miner` library.
//!
//! The modules form layers, and each uses only those before it:
//!
//! 1. `model`: ids, jobs and other shared types.
//! 2. `config` and `render`: settings and output.
//! 3. `github`, `store`, `mirror` and `advisories`: the outside world.
//! 4. `service`: what the App and `precfix browse` both do.
//! 5. `jobs`, `web`, `dashboard` and `cli`: the ways in.
//!
//! This is a library only so that the demo can run the real server.

mod advisories;
mod cli;
mod config;
mod dashboard;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod github;
mod jobs;
mod mirror;
mod model;
mod render;
mod service;
mod store;
mod web;

pub use cli::run;
