//! `precfix purge`

use anyhow::ensure;

use super::output;
use super::settings::Location;
use crate::model::Problem;
use crate::render::count;

#[derive(clap::Args)]
pub struct Args {
    /// Only this one [default: all that were uninstalled]
    #[arg(long, value_name = "NUMBER")]
    installation: Option<u64>,
    #[command(flatten)]
    location: Location,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let data = args.location.existing_folder()?;
    let mut kept = data.uninstalled()?;
    if let Some(wanted) = args.installation {
        kept.retain(|id| id.0 == wanted);
        ensure!(
            !kept.is_empty(),
            Problem::new(
                format!("nothing is kept of an uninstalled installation {wanted}"),
                "uninstall the App on GitHub first, or leave out --installation to purge all",
            )
        );
    }
    kept.iter().try_for_each(|id| data.purge(*id))?;
    let purged = count(kept.len(), "uninstalled installation", "uninstalled installations");
    output::note(&format!("Deleted what was kept of {purged}."));
    Ok(())
}
