//! Scenarios that drive the real `precfix` binary.

mod cli;
mod demo;
mod faults;
#[path = "../harness/mod.rs"]
mod harness;
mod privacy;
mod reviews;
mod scenario;
mod startup;
#[path = "../demo/story.rs"]
mod story;
mod strictness;
mod urls;
mod votes;
