//! The command line: a file for each subcommand.

mod backup;
mod browse;
mod check;
mod date;
mod defaults;
mod doctor;
mod import;
mod in_force;
mod jobs;
mod learning;
mod mine;
mod obeying;
mod output;
mod progress;
mod purge;
mod replay;
mod serve;
mod settings;
mod shard;
mod shelf;
mod sources;
mod steering;
mod study;
mod teach;
mod templates;
mod test;
mod trace;
mod worktree;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use settings::Settings;

/// Finds bugs in Java, with built-in detectors and with fixes that it learns from your history.
#[derive(Parser)]
#[command(name = "precfix", version, after_help = "Start with `precfix check` in a Java checkout.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Suggest fixes in a checkout, or on the lines that a branch adds
    Check(check::Args),
    /// Learn templates from the history of one organization's repositories
    Mine(mine::Args),
    /// Learn from the history before a date, and review every commit since
    Replay(replay::Args),
    /// Run the stages of `mine` one at a time, to share them between machines
    #[command(subcommand)]
    Shard(shard::Command),
    /// Say what each commit was for, and where the bugs are
    Study(study::Args),
    /// Find the commits that fixed published vulnerabilities
    Trace(trace::Args),
    /// Show what is learned from repositories in a browser, with no GitHub
    Browse(browse::Args),
    /// Run the GitHub App
    Serve(Settings),
    /// Look at what was learned, and steer it
    #[command(subcommand)]
    Templates(templates::Command),
    /// Check the server's key, clock, permissions, webhook, disk and files
    Doctor(Settings),
    /// List the server's jobs that kept failing
    Jobs(jobs::Args),
    /// Save the server's credentials, decisions and votes in one file
    Backup(backup::Args),
    /// Fill a new data folder from a backup
    Restore(backup::Args),
    /// Show or clear the settings that hold since an organization's .github repository left
    Defaults(defaults::Args),
    /// Delete the votes, decisions and taught templates that are kept after an uninstall
    Purge(purge::Args),
    /// Print a script that completes commands and flags in a shell
    Completions {
        /// The shell to write it for
        shell: clap_complete::Shell,
    },
}

fn complete(shell: clap_complete::Shell) -> anyhow::Result<()> {
    // The generator would panic on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "precfix", &mut script);
    Ok(output::print(&String::from_utf8(script)?)?)
}

/// Runs the command that the process's arguments name.
pub fn run() -> ExitCode {
    let done = |()| ExitCode::SUCCESS;
    let result = match Cli::parse().command {
        Command::Check(args) => check::run(&args),
        Command::Mine(args) => mine::run(&args).map(done),
        Command::Replay(args) => replay::run(&args).map(done),
        Command::Shard(command) => shard::run(&command).map(done),
        Command::Study(args) => study::run(&args).map(done),
        Command::Trace(args) => trace::run(&args).map(done),
        Command::Browse(args) => browse::run(&args).map(done),
        Command::Serve(settings) => serve::run(&settings).map(done),
        Command::Doctor(settings) => doctor::run(&settings),
        Command::Jobs(args) => jobs::run(&args).map(done),
        Command::Backup(args) => backup::back_up(&args).map(done),
        Command::Restore(args) => backup::restore(&args).map(done),
        Command::Defaults(args) => defaults::run(&args).map(done),
        Command::Purge(args) => purge::run(&args).map(done),
        Command::Completions { shell } => complete(shell).map(done),
        Command::Templates(command) => templates::run(&command).map(done),
    };
    result.unwrap_or_else(|error| {
        if output::is_closed_pipe(&error) {
            return ExitCode::SUCCESS;
        }
        output::error(&error);
        ExitCode::from(2)
    })
}
