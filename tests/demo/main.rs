//! The whole loop without an account or a network: `cargo run --example demo`.

// The scenarios use the rest of it.
#[allow(dead_code)]
#[path = "../harness/mod.rs"]
mod harness;
mod story;

use std::io::IsTerminal;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

/// Runs the real Precfix server against a fake GitHub: installs it, opens pull requests, prints
/// the reviews, votes a template down, and offers the dashboard.
#[derive(Parser)]
#[command(name = "demo")]
struct Args {
    /// Your own checkouts or bare repositories, which are only read [default: a generated organization]
    repositories: Vec<PathBuf>,

    /// How many of each repository's latest Java commits to hold back from mining and open as pull requests
    #[arg(long, value_name = "N", default_value_t = 200, requires = "repositories")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..))]
    pulls: u16,

    /// Keep the dashboard open until a line is read, even if the input is no terminal
    #[arg(long)]
    stay: bool,
}

fn main() -> ExitCode {
    // Cargo builds no binary for an example, so the demo starts a copy of itself as the server.
    if std::env::args_os().nth(1).is_some_and(|argument| argument == "serve") {
        return precfix::run();
    }
    let args = Args::parse();
    let tell = || {
        let _running = story::tell(
            &std::env::current_exe()?,
            &args.repositories,
            args.pulls.into(),
            &mut std::io::stdout(),
        )?;
        if args.stay || std::io::stdin().is_terminal() {
            println!("\nPress Enter to end the demo.");
            std::io::stdin().read_line(&mut String::new())?;
        } else {
            println!("\nWith no terminal to wait on, the demo ends now. --stay keeps it open.");
        }
        anyhow::Ok(())
    };
    match tell() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}
