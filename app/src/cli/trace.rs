//! `precfix trace`

use std::path::PathBuf;

use anyhow::{Context, ensure};
use miner::trace::{self, Advisory, Mode, Traced};

use super::learning::{ProfileName, Resources};
use super::{output, sources};
use crate::advisories::online::Inquiry;
use crate::advisories::{self, Pages};
use crate::model::{Problem, parse_advisory_id, text};
use crate::render::{self, count};

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum ModeName {
    /// The best connected commits, or failing that the one that best fits the advisory's text
    #[default]
    Balanced,
    /// Only commits that a database links, or whose messages name the advisory or its issue
    Precise,
    /// Every commit that anything leads to
    Complete,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    /// One JSON object for each advisory and commit
    Json,
    /// The evidence as a graph, for Graphviz
    Dot,
}

/// Advisories from files. Mining makes a security template of each one's fix.
#[derive(clap::Args)]
#[group(skip)]
pub struct Files {
    /// A folder of OSV, GitHub or NVD records
    #[arg(long, value_name = "DIR")]
    advisories: Option<PathBuf>,
    /// More links for them, as CSV with the columns cve, source, page and url
    #[arg(long, value_name = "FILE", requires = "advisories")]
    links: Option<PathBuf>,
}

impl Files {
    pub fn read(&self) -> anyhow::Result<Vec<Advisory>> {
        let Some(folder) = &self.advisories else { return Ok(Vec::new()) };
        let mut found = advisories::read(folder, &output::warning)?;
        if let Some(file) = &self.links {
            advisories::add_links(&mut found, &text::read(file)?, &output::warning)
                .with_context(|| format!("cannot use {}", file.display()))?;
        }
        Ok(found)
    }
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("origin").args(["advisories", "online"]).required(true).multiple(true))]
pub struct Args {
    /// A checkout, a bare repository, a folder of them, or a git URL
    #[arg(required = true, value_name = "REPO")]
    repositories: Vec<PathBuf>,
    #[command(flatten)]
    files: Files,
    /// Only the advisory with this CVE or GHSA id; may be repeated
    #[arg(long = "id", value_name = "ID", value_parser = parse_advisory_id)]
    ids: Vec<String>,
    /// Ask GitHub, NVD, Debian and Red Hat about each --id, and follow their links
    #[arg(long, requires = "ids")]
    online: bool,
    /// Follow links to this host too; may be repeated
    #[arg(long = "allow-host", value_name = "HOST", requires = "online")]
    more_hosts: Vec<String>,
    /// Ask this mirror for URL/HOST/PATH in place of each host
    #[arg(long, value_name = "URL", requires = "online")]
    gateway: Option<url::Url>,
    /// The layers of the reference network; a database's own links are the third
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u8).range(1..))]
    depth: u8,
    /// How many days before or after a fix to look for it on other branches
    #[arg(long, value_name = "DAYS", default_value_t = 30)]
    span: u32,
    /// How sure of a commit to be
    #[arg(long, value_enum, default_value_t)]
    mode: ModeName,
    /// How to print the fixes and their evidence
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    resources: Resources,
}

impl Args {
    fn advisories(&self, cache: Option<PathBuf>) -> anyhow::Result<Vec<Advisory>> {
        let mut found = self.files.read()?;
        if self.online {
            let mut pages = Pages::new()?;
            (pages.cache, pages.more_hosts, pages.gateway) =
                (cache.map(|cache| cache.join("pages")), self.more_hosts.clone(), self.gateway.clone());
            pages.github_token =
                std::env::var("GITHUB_TOKEN").ok().filter(|token| !token.is_empty()).map(Into::into);
            let depth = if matches!(self.mode, ModeName::Precise) { 3 } else { self.depth.into() };
            let inquiry = Inquiry { pages: &pages, depth, warn: &output::warning };
            found.extend(self.ids.iter().filter_map(|id| inquiry.about(id)));
            found = advisories::merged(found);
        }
        found.retain(|each| self.ids.is_empty() || each.names().any(|name| self.ids.contains(name)));
        let unknown = Vec::from_iter(
            self.ids
                .iter()
                .filter(|id| found.iter().all(|each| each.names().all(|name| name != *id)))
                .cloned(),
        );
        if !unknown.is_empty() {
            let cause = format!("no published record of {} was found", unknown.join(", "));
            ensure!(
                !found.is_empty(),
                Problem::new(
                    cause,
                    "check the id, and that the folder has its record or the databases can be reached"
                )
            );
            output::warning(&cause);
        }
        Ok(found)
    }
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let cache = args.resources.options(ProfileName::Default, None)?.cache;
    let sources = sources::open_all_branches(&args.repositories, cache.as_deref())?;
    sources::warn_of_shallow(&sources);
    let advisories = args.advisories(cache)?;
    let mut options = trace::Options::default();
    (options.depth, options.span) = (args.depth.into(), args.span);
    options.mode = match args.mode {
        ModeName::Balanced => Mode::Balanced,
        ModeName::Precise => Mode::Precise,
        ModeName::Complete => Mode::Complete,
    };
    let mut traced: Vec<Traced> = Vec::new();
    for source in &sources {
        match trace::trace(source, &advisories, &options) {
            Ok(found) => traced.extend(found),
            Err(error) if sources.len() == 1 => return Err(error.into()),
            Err(error) => output::warning(&format!("{error}; going on without it")),
        }
    }
    traced.sort_by(|a, b| a.advisory.cmp(&b.advisory));
    match args.format {
        Format::Text => output::print(&render::trace::text(&traced))?,
        Format::Json => traced.iter().try_for_each(output::print_json)?,
        Format::Dot => output::print(&render::trace::graph(&traced))?,
    }
    let answered = traced.chunk_by(|a, b| a.advisory == b.advisory).count();
    output::note(&format!(
        "Found {} for {answered} of {}.",
        count(traced.len(), "commit", "commits"),
        count(advisories.len(), "advisory", "advisories")
    ));
    Ok(())
}
