//! Scenarios that drive the real `precfix` binary.

mod advisories;
mod backups;
mod cli;
mod commands;
mod config;
mod connections;
mod dashboard;
mod demo;
mod desk;
mod detectors;
mod detectors_page;
mod early_reviews;
mod ecosystem;
mod families;
mod faults;
mod formats;
#[path = "../harness/mod.rs"]
mod harness;
mod hostile;
mod hosts;
mod late_writes;
mod life_cycle;
mod mirrors;
mod network;
mod operation;
mod outcomes;
mod privacy;
mod repositories;
mod reviews;
mod scenario;
mod setup;
mod shards;
mod siblings;
mod startup;
#[path = "../demo/story.rs"]
mod story;
mod strictness;
mod study;
mod teaching;
mod template_files;
mod template_states;
mod tracing_online;
mod uninstall;
mod unreadable_settings;
mod urls;
mod votes;
