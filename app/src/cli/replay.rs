//! `precfix replay`

use std::path::PathBuf;

use miner::{Replayed, Reviewer, Sibling};

use super::learning::{self, ProfileName, Resources};
use super::output::{self, Format};
use super::{obeying, progress, shelf, sources};
use crate::render::terminal::{self, DIM, plain};
use crate::render::{comment, count, report};

#[derive(clap::Args)]
pub struct Args {
    /// A checkout, a bare repository, a folder of them, or a git URL
    #[arg(required = true, value_name = "REPO")]
    repositories: Vec<PathBuf>,
    /// Learn from the commits before this day, and review the rest
    #[arg(long, value_name = "DATE", value_parser = super::date::parse)]
    since: jiff::Timestamp,
    /// The recipe to mine by
    #[arg(long, value_enum, default_value_t)]
    profile: ProfileName,
    /// Try these templates instead of learning any, such as ones that you have edited
    #[arg(long, value_name = "PATH", conflicts_with = "profile")]
    templates: Option<PathBuf>,
    /// How to print the suggestions
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    advisories: super::trace::Files,
    #[command(flatten)]
    resources: Resources,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let options = args.resources.options(args.profile, Some(args.since))?;
    let sources = sources::open_with(&args.advisories, &args.repositories, options.cache.as_deref())?;
    let reviewer = Reviewer::new(match &args.templates {
        Some(path) => shelf::templates_at(path)?,
        None => learning::mine(&sources, &options)?,
    });
    // Settings that cannot be read might forbid it.
    let sharing =
        sources.iter().filter(|each| obeying::policy_of(each).is_ok_and(|policy| policy.shares_templates()));
    let reviewer = reviewer.beside(sharing.filter_map(Sibling::of).map(|sibling| sibling.before(args.since)));

    let mut replays = Vec::new();
    for source in &sources {
        let run = || {
            let read = |path: &str| Ok(source.repository().read_followed(source.head(), path)?);
            let (policy, read) = (obeying::policy_of(source)?, obeying::with_warnings(read));
            let mut replay = progress::with_bar(|progress| {
                miner::replay(&reviewer, source, args.since, &options, progress)
            })?;
            replay
                .suggestions
                .retain(|replayed| policy.admits(&replayed.suggestion, reviewer.templates(), &read));
            anyhow::Ok(replay)
        };
        match run() {
            Ok(replay) => {
                replay.suggestions.iter().try_for_each(|replayed| print(replayed, &reviewer, args.format))?;
                replays.push(replay);
            }
            Err(error) => output::warning(&format!("{error:#}; going on without it")),
        }
    }
    for source in sources.iter().filter(|each| reviewer.unreadable_siblings().any(|key| key == each.key())) {
        output::warning(&format!(
            "some classes of {} cannot be read, so the others were reviewed without them",
            source.name()
        ));
    }
    let incomplete: usize = replays.iter().map(|replay| replay.incomplete).sum();
    if incomplete > 0 {
        output::warning(&format!(
            "files of {} are missing from the clones, and were not reviewed",
            count(incomplete, "commit", "commits")
        ));
    }
    let too_large: usize = replays.iter().map(|replay| replay.too_large).sum();
    if too_large > 0 {
        let commits = count(too_large, "commit", "commits");
        output::warning(&format!("{commits} had too many files or too much Java to review"));
    }
    if replays.iter().all(|replay| replay.commits == 0) {
        output::warning("no commit follows that date, so nothing was reviewed; choose an earlier one");
    }
    let report = report::replay(&replays, reviewer.templates());
    match args.format {
        Format::Text => output::print(&report)?,
        Format::Json => output::note(&report),
    }
    Ok(())
}

#[derive(serde::Serialize)]
struct Line<'a> {
    #[serde(flatten)]
    replayed: &'a Replayed,
    /// The Markdown that the App would post.
    comment: Option<String>,
}

fn print(replayed: &Replayed, reviewer: &Reviewer, format: Format) -> anyhow::Result<()> {
    let template = reviewer.templates().get(&replayed.suggestion.template);
    if format == Format::Json {
        let comment = template.map(|template| {
            comment::body(
                &replayed.suggestion,
                &[],
                template,
                |fix| {
                    Some(format!("{}/commit/{}", reviewer.templates().address(&fix.repository)?, fix.commit))
                },
                None,
            )
        });
        return output::print_json(&Line { replayed, comment });
    }
    let adopted = replayed
        .adopted_in
        .as_ref()
        .map(|commit| format!(", and you made this change yourselves in {}", &commit[..10]));
    let suggestion = terminal::suggestion(&replayed.suggestion, template);
    Ok(output::print(&format!(
        "{DIM}On {}@{}{}:{DIM:#}\n{suggestion}\n",
        plain(&replayed.repo),
        &replayed.commit[..10],
        adopted.unwrap_or_default()
    ))?)
}
