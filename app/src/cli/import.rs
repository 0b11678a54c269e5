//! `precfix templates import`

use std::path::PathBuf;

use super::settings::Location;
use super::{learning, output, steering};
use crate::render::count;
use crate::store::{Act, Audience};

#[derive(clap::Args)]
pub struct Args {
    /// What `precfix mine` or `precfix shard merge` wrote
    #[arg(value_name = "FILE", required_unless_present = "remove")]
    file: Option<PathBuf>,
    /// For the public repositories, and mined from those alone [default: for the private ones]
    #[arg(long)]
    public: bool,
    /// Go back to mining on the server
    #[arg(long, conflicts_with = "file")]
    remove: bool,
    /// The installation, if the server has several
    #[arg(long, value_name = "NUMBER")]
    installation: Option<u64>,
    #[command(flatten)]
    location: Location,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let folder = steering::choose(&args.location.existing_folder()?, args.installation)?;
    let (audience, readers) =
        if args.public { (Audience::Public, "public") } else { (Audience::Members, "private") };
    let set = args.file.as_deref().map(learning::read_templates).transpose()?;
    let did = match &set {
        Some(set) => format!(
            "imported {} for {readers} repositories",
            count(set.templates().len(), "template", "templates")
        ),
        None => format!("removed the imported templates for {readers} repositories"),
    };
    folder.audit(&Act::new("the operator", &did, None))?;
    folder.save_import(audience, set.as_ref())?;
    output::note(&format!("You {did}. The server takes that up at its next poll, or logs why it cannot."));
    Ok(())
}
