//! Times the App on real repositories, for `tests/bench/run.py`. It prints one JSON object, and
//! docs/performance.md has the method.

mod clock;
// The scenarios use the rest of it.
#[allow(dead_code)]
#[path = "../../harness/mod.rs"]
mod harness;
mod mining;
mod pulls;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, ensure};
use clap::Parser;
use serde_json::json;

use harness::world::{ACME, Repo, World};

/// A push is mined after a fifth of this.
const POLL_SECONDS: &str = "10";
const PATIENCE: Duration = Duration::from_secs(3600);

/// Runs the real server against a fake GitHub that hosts real repositories, which are only read.
#[derive(Parser)]
#[command(name = "installation")]
struct Args {
    /// Folders of clones, which together make the installation
    #[arg(required = true)]
    folders: Vec<PathBuf>,
    /// An optimized build of the program
    #[arg(long)]
    precfix: PathBuf,
    /// The clone whose commits become pull requests. If it is in none of the folders, it is installed
    /// once the others have been timed
    #[arg(long)]
    pulls_of: PathBuf,
    /// At most so many of its latest commits that change 8 to 12 Java files
    #[arg(long, default_value_t = 100)]
    pulls: usize,
    /// How many repositories get a push, one after another
    #[arg(long, default_value_t = 9)]
    pushes: usize,
}

fn clones_in(folders: &[PathBuf]) -> anyhow::Result<Vec<PathBuf>> {
    let mut clones = Vec::new();
    for folder in folders {
        for entry in folder.read_dir().with_context(|| format!("cannot list {}", folder.display()))? {
            clones.push(entry?.path().canonicalize()?);
        }
    }
    clones.retain(|path| path.is_dir());
    clones.sort();
    ensure!(!clones.is_empty(), "the folders are empty; clone some Java repositories into them");
    Ok(clones)
}

fn host(world: &World, clone: &Path) -> anyhow::Result<Repo> {
    let name = clone.file_name().unwrap_or_default().to_string_lossy();
    let name = name.trim_end_matches(".git");
    let is_taken =
        world.github.state().repositories.iter().any(|each| each.full_name.ends_with(&format!("/{name}")));
    ensure!(!is_taken, "two clones are called {name}; rename one");
    world.import_repo(ACME, name, clone)
}

/// The most that the server has held so far. Only Linux tells.
fn peak_megabytes(world: &World) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{}/status", world.server.process.id())).ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(line.trim().strip_suffix(" kB")?.parse::<u64>().ok()? >> 10)
}

fn megabytes_under(folder: &Path) -> u64 {
    let entries = ignore::WalkBuilder::new(folder).standard_filters(false).build().flatten();
    entries.filter_map(|entry| entry.metadata().ok()).map(|file| file.len()).sum::<u64>().div_ceil(1 << 20)
}

fn main() -> anyhow::Result<()> {
    let args = Args::parse();
    let found = |path: &Path| path.canonicalize().with_context(|| format!("cannot find {}", path.display()));
    let (program, reviewed, clones) =
        (found(&args.precfix)?, found(&args.pulls_of)?, clones_in(&args.folders)?);
    let world = World::launched(&program, PATIENCE, |launch| {
        let settings = [("PRECFIX_POLL_SECONDS", POLL_SECONDS), ("PRECFIX_LOG_FORMAT", "json")];
        launch.settings.extend(settings.map(|(name, value)| (name, Some(value.to_owned()))));
        launch.settings.push(("RUST_LOG", None));
    });
    let repos = clones.iter().map(|clone| host(&world, clone)).collect::<anyhow::Result<Vec<_>>>()?;

    let mut installation = mining::measure(&world, &repos, args.pushes)?;
    installation["peak_megabytes"] = peak_megabytes(&world).into();
    installation["disk_megabytes"] = megabytes_under(&world.launch.data_dir()).into();

    let repo = match clones.iter().position(|clone| *clone == reviewed) {
        Some(position) => repos[position].clone(),
        None => {
            let repo = host(&world, &reviewed)?;
            world.deliver(ACME, "installation_repositories", json!({ "action": "added" }));
            ["mine", "back-test"].into_iter().for_each(|kind| world.server.finish(kind));
            repo
        }
    };
    let mut pulls = pulls::measure(&world, &repo, args.pulls)?;
    pulls["peak_megabytes"] = peak_megabytes(&world).into();

    world.overlook_comments();
    println!("{}", json!({ "installation": installation, "pull_requests": pulls }));
    Ok(())
}
