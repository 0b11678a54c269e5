//! Reads a repository's `.github/precfix.yml` for the commands that obey it.

use anyhow::Context;

use crate::policy::{self, File, Policy};
use crate::problem::Problem;

/// `read` gives the repository's files. Its organization's defaults are on GitHub, out of reach.
pub fn policy(name: &str, read: &dyn Fn(&str) -> Option<Vec<u8>>) -> anyhow::Result<Policy> {
    let own =
        File::parse(&policy::PATHS.into_iter().find_map(read).unwrap_or_default()).context(Problem::new(
            format!("{} of {name} has a mistake", policy::PATHS[0]),
            "docs/config.md lists the settings",
        ))?;
    Ok(Policy { own, organization: File::default() })
}
