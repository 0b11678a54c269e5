//! `precfix jobs`

use super::output;
use super::settings::Location;
use crate::render::count;
use crate::render::terminal::plain;
use crate::store::Parked;

#[derive(clap::Args)]
pub struct Args {
    /// Have the server run them again
    #[arg(long)]
    retry: bool,
    #[command(flatten)]
    location: Location,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let data = args.location.existing_folder()?;
    let parked = data.parked()?;
    for Parked { job, at, error } in &parked {
        output::print(&format!("{at:.0}  {job}\n    {}\n", plain(error)))?;
        if args.retry {
            data.release(*job)?;
        }
    }
    let jobs = count(parked.len(), "parked job", "parked jobs");
    output::note(&if args.retry { format!("Sent {jobs} back to the server.") } else { format!("{jobs}.") });
    Ok(())
}
