//! `precfix defaults`

use super::settings::Location;
use super::{output, steering};
use crate::render::terminal::plain;

#[derive(clap::Args)]
pub struct Args {
    /// Stop applying them
    #[arg(long)]
    clear: bool,
    /// The installation, if the server has several
    #[arg(long, value_name = "NUMBER")]
    installation: Option<u64>,
    #[command(flatten)]
    location: Location,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let folder = steering::choose(&args.location.existing_folder()?, args.installation)?;
    let Some(text) = folder.held_defaults()? else {
        output::note("No settings are held. An organization's come from its `.github` repository.");
        return Ok(());
    };
    text.lines().try_for_each(|line| output::print(&(plain(line) + "\n")))?;
    if args.clear {
        folder.clear_defaults("the operator")?;
    }
    output::note(match args.clear {
        true => "Cleared these settings. The server takes that up within ten minutes.",
        false => "These settings still apply, although the `.github` repository has left. --clear ends that.",
    });
    Ok(())
}
