//! The fault benchmark: `cargo run --release --example soak`. docs/operation.md has its figures.

// The scenarios use the rest of it.
#[allow(dead_code)]
#[path = "../harness/mod.rs"]
mod harness;
mod idle;
mod mischief;
mod storm;

use std::process::ExitCode;

use clap::Parser;

/// Runs the real server against a fake GitHub that keeps failing, and keeps killing it.
#[derive(Parser)]
#[command(name = "soak")]
struct Args {
    #[arg(long, default_value_t = 300)]
    repositories: usize,
    #[arg(long, default_value_t = 2000)]
    deliveries: usize,
    #[arg(long, default_value_t = 20)]
    kills: usize,
    /// How often a mirror is damaged, a write finishes late, and a hostile input is sent
    #[arg(long, default_value_t = 30)]
    mishaps: usize,
    /// The share of requests to GitHub, git's included, that fail
    #[arg(long, default_value_t = 0.1)]
    failing: f64,
    /// How many comments are open during the idle hour
    #[arg(long, default_value_t = 5000)]
    comments: usize,
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

/// Prints a figure, and says whether it meets its target.
fn report(is_met: bool, figure: String) -> bool {
    println!("{}  {figure}", if is_met { "ok  " } else { "FAIL" });
    is_met
}

fn main() -> ExitCode {
    // Cargo builds no binary for an example, so this starts a copy of itself as the server.
    if std::env::args_os().nth(1).is_some_and(|argument| argument == "serve") {
        return precfix::run();
    }
    let args = Args::parse();
    let mut storm = storm::Storm::new(&args);
    storm.rage(&args);
    let has_survived = storm.audit();
    let is_frugal = idle::hour(&mut storm, args.comments);
    ExitCode::from(u8::from(!(has_survived && is_frugal)))
}
