//! `precfix mine`

use std::path::PathBuf;

use super::learning::{self, DEFAULT_FILE, ProfileName, Resources};
use super::{output, sources};

#[derive(clap::Args)]
pub struct Args {
    /// A checkout, a bare repository, a folder of them, or a git URL
    #[arg(required = true, value_name = "REPO")]
    repositories: Vec<PathBuf>,
    /// Where to write the templates
    #[arg(long, value_name = "FILE", default_value = DEFAULT_FILE)]
    out: PathBuf,
    /// Learn only from commits before this day
    #[arg(long, value_name = "DATE", value_parser = super::date::parse)]
    until: Option<jiff::Timestamp>,
    /// The recipe to mine by
    #[arg(long, value_enum, default_value_t)]
    profile: ProfileName,
    #[command(flatten)]
    advisories: super::trace::Files,
    #[command(flatten)]
    resources: Resources,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    // Mining can take minutes, and a mistyped folder should not wait for them.
    if args.out.parent().is_some_and(|folder| !folder.as_os_str().is_empty() && !folder.is_dir()) {
        return Err(output::unwritable(&args.out).into());
    }
    let options = args.resources.options(args.profile, args.until)?;
    let templates = learning::mine(
        &sources::open_with(&args.advisories, &args.repositories, options.cache.as_deref())?,
        &options,
    )?;
    learning::write_templates(&args.out, templates)?;
    output::note(&format!(
        "Wrote {0}. See it with `precfix templates list --templates {0}`.",
        args.out.display()
    ));
    Ok(())
}
