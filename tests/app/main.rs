//! Scenarios that drive the real `precfix` binary.

mod advisories;
mod cli;
mod commands;
mod config;
mod dashboard;
mod demo;
mod desk;
mod ecosystem;
mod faults;
mod formats;
#[path = "../harness/mod.rs"]
mod harness;
mod life_cycle;
mod network;
mod operation;
mod outcomes;
mod privacy;
mod repositories;
mod reviews;
mod scenario;
mod setup;
mod shards;
mod startup;
#[path = "../demo/story.rs"]
mod story;
mod strictness;
mod study;
mod teaching;
mod tracing_online;
mod urls;
mod votes;
