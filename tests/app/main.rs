//! Scenarios that drive the real `precfix` binary.

mod cli;
mod commands;
mod config;
mod dashboard;
mod demo;
mod faults;
#[path = "../harness/mod.rs"]
mod harness;
mod life_cycle;
mod network;
mod operation;
mod outcomes;
mod privacy;
mod reviews;
mod scenario;
mod setup;
mod startup;
#[path = "../demo/story.rs"]
mod story;
mod strictness;
mod teaching;
mod urls;
mod votes;
