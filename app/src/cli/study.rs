//! `precfix study`

use std::path::{Path, PathBuf};

use anyhow::ensure;
use miner::study::{self, Study};
use miner::{CommitId, Source};

use super::learning::{ProfileName, Resources};
use super::{output, progress, sources};
use crate::model::{Problem, text};
use crate::render::study::Report;

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    /// One JSON object for each commit
    Json,
    /// One page with charts, which needs no other file
    Html,
}

#[derive(clap::Args)]
pub struct Args {
    /// A checkout, a bare repository, a folder of them, or a git URL
    #[arg(required = true, value_name = "REPO")]
    repositories: Vec<PathBuf>,
    /// Only the commits whose ids this file lists, one a line, on any branch or none
    #[arg(long, value_name = "FILE")]
    commits: Option<PathBuf>,
    /// How to print the study
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    resources: Resources,
}

/// For each source, the listed commits that it is the first to have.
fn listed(file: &Path, sources: &[Source]) -> anyhow::Result<Vec<Vec<CommitId>>> {
    let mut found = vec![Vec::new(); sources.len()];
    let list = text::read(file)?;
    let ids = list.lines().filter_map(|line| {
        line.split([' ', '\t', ',', ';']).map(|word| word.trim_matches('"')).find(|word| !word.is_empty())
    });
    for id in ids.filter(|id| !id.starts_with('#')) {
        match (0..)
            .zip(sources)
            .find_map(|(position, source)| Some((position, source.repository().resolve(id).ok()?)))
        {
            Some((position, commit)) => found[position].push(commit),
            None => output::warning(&format!("no repository has the commit `{id}`; going on without it")),
        }
    }
    let none = Problem::new(
        format!("{} lists no commit of these repositories", file.display()),
        "write one commit id on each line",
    );
    ensure!(found.iter().any(|commits| !commits.is_empty()), none);
    Ok(found)
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let options = args.resources.options(ProfileName::Default, None)?;
    let sources = sources::open_all(&args.repositories, options.cache.as_deref())?;
    sources::warn_of_shallow(&sources);
    let listed = args.commits.as_deref().map(|file| listed(file, &sources)).transpose()?;
    let mut studies: Vec<(&Source, Study)> = Vec::new();
    for (position, source) in sources.iter().enumerate() {
        let studied = match &listed {
            Some(listed) if listed[position].is_empty() => continue,
            Some(listed) => study::of_commits(source, &listed[position]),
            None => progress::with_bar(|progress| study::of_history(source, &options, progress)),
        };
        match studied {
            Ok(study) => studies.push((source, study)),
            Err(error) if sources.len() == 1 => return Err(error.into()),
            Err(error) => output::warning(&format!("{error}; going on without it")),
        }
    }
    let report =
        || Report::new(studies.iter().map(|(source, study)| (source.name(), source.address(), study)));
    match args.format {
        Format::Json => studies.iter().flat_map(|(_, study)| &study.patches).try_for_each(output::print_json),
        Format::Text => Ok(output::print(&report().to_text())?),
        Format::Html => Ok(output::print(&report().to_html()?)?),
    }
}
