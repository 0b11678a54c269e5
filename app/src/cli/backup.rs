//! `precfix backup` and `precfix restore`

use std::path::PathBuf;

use super::output;
use super::settings::Location;
use crate::render::count;

#[derive(clap::Args)]
pub struct Args {
    /// The backup
    file: PathBuf,
    #[command(flatten)]
    location: Location,
}

pub fn back_up(args: &Args) -> anyhow::Result<()> {
    let saved = args.location.existing_folder()?.back_up(&args.file)?;
    output::note(&format!("Saved in {}:\n  {}", args.file.display(), saved.join("\n  ")));
    Ok(())
}

pub fn restore(args: &Args) -> anyhow::Result<()> {
    let files = count(args.location.folder()?.restore(&args.file)?, "file", "files");
    output::note(&format!("Restored {files}. `precfix serve` will fetch and mine the rest."));
    Ok(())
}
