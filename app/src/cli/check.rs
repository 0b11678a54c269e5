//! `precfix check`

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use miner::{Error, Repository, Reviewer, Snapshot, Source, Suggestion, TemplateSet};

use super::learning::Supply;
use super::worktree::Worktree;
use super::{fix, obeying, output};
use crate::model::Problem;
use crate::render::{count, patch, sarif, terminal};

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    /// One JSON object on each line
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// A patch for `git apply` and reviewdog; advice goes to standard error
    Diff,
}

#[derive(clap::Args)]
pub struct Args {
    /// Only these files and folders [default: the whole repository]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The repository [default: the one around the first PATH, or around this folder]
    #[arg(long, value_name = "DIR")]
    repo: Option<PathBuf>,
    /// Only the lines added since the merge base with this revision, as the App would see them
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Check this revision instead of the files on disk
    #[arg(long, value_name = "REV")]
    head: Option<String>,
    /// Only the lines that are staged for the next commit
    #[arg(long, conflicts_with = "head")]
    staged: bool,
    /// Apply the suggestions and add their imports; what is left is printed, with the reason
    #[arg(long, conflicts_with_all = ["head", "staged"])]
    fix: bool,
    /// How to print the suggestions
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    supply: Supply,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let first = args.paths.first().filter(|path| args.head.is_none() || path.exists());
    let tree = Worktree::around(args.repo.as_ref().or(first).map_or(Path::new("."), PathBuf::as_path))?;
    let paths =
        args.paths.iter().map(|path| relative(args, &tree, path)).collect::<anyhow::Result<Vec<_>>>()?;
    if args.fix && tree.is_bare() {
        return Err(Problem::new("a bare repository has no files to fix", "run --fix in a checkout").into());
    }
    let (base, head) = (base(args, &tree)?, head(args, &tree)?);
    let read = |path: &str| tree.read(args.head.as_deref(), path);
    let policy = obeying::try_policy("this repository", &read)?;
    let read = obeying::with_warnings(&read);

    let mut templates = args.supply.load(tree.git())?;
    obeying::add_taught(&mut templates, &tree, args.head.as_deref());
    let reviewer = Reviewer::new(templates);
    let is_learned = reviewer.templates().repository_names().next().is_some();
    let key =
        tree.git().filter(|_| is_learned).and_then(|repository| recognize(reviewer.templates(), repository));
    if is_learned && key.is_none() {
        output::warning(
            "the templates were not learned from this repository, so only those for the whole organization apply",
        );
    }
    let only =
        |path: &str| paths.is_empty() || paths.iter().any(|wanted| Path::new(path).starts_with(wanted));
    let check = || {
        let mut review =
            reviewer.try_check(key.as_deref().unwrap_or_default(), base.as_ref(), &head, &only)?;
        review.suggestions.retain(|suggestion| policy.admits(suggestion, reviewer.templates(), &read));
        Ok(review)
    };
    let mut repairs = fix::Repairs::default();
    let mut review = if args.fix { repairs.make(&tree.root, check) } else { check() }?;

    review.warnings.iter().for_each(|warning| output::warning(warning));
    review.suggestions.sort_by(|a, b| (&a.path, a.start_line).cmp(&(&b.path, b.start_line)));
    match print(args.format, &review.suggestions, reviewer.templates(), &head) {
        // The status is still about the code, however little of it was read.
        Err(error) if output::is_closed_pipe(&error) => {
            return Ok(ExitCode::from(u8::from(!review.suggestions.is_empty())));
        }
        printed => printed?,
    }
    if args.fix {
        output::note(&repairs.report(&review.suggestions));
    }
    let fixable = review.suggestions.iter().filter(|suggestion| suggestion.replacement.is_some()).count();
    output::note(&match review.suggestions.len() {
        0 => "No suggestions.".to_owned(),
        all if fixable == 0 || args.fix => format!("{}.", count(all, "suggestion", "suggestions")),
        all => format!("{}; --fix applies {fixable}.", count(all, "suggestion", "suggestions")),
    });
    Ok(ExitCode::from(u8::from(!review.suggestions.is_empty())))
}

fn print(
    format: Format,
    suggestions: &[Suggestion],
    templates: &TemplateSet,
    files: &Snapshot,
) -> anyhow::Result<()> {
    let text = |suggestion: &Suggestion| {
        terminal::suggestion(suggestion, templates.get(&suggestion.template)) + "\n"
    };
    match format {
        Format::Text => Ok(suggestions.iter().try_for_each(|suggestion| output::print(&text(suggestion)))?),
        Format::Json => suggestions.iter().try_for_each(output::print_json),
        Format::Sarif => output::print_json(&sarif::log(suggestions, templates, &|path| files.read(path))),
        Format::Diff => {
            suggestions
                .iter()
                .filter(|each| each.replacement.is_none())
                .for_each(|advice| output::note(&text(advice)));
            Ok(std::io::stdout().write_all(&patch::of_suggestions(suggestions, &|path| files.read(path)))?)
        }
    }
}

/// A file of the commit in `--head` need not be in the working tree any more.
fn relative(args: &Args, tree: &Worktree, path: &Path) -> anyhow::Result<String> {
    tree.relative(path).or_else(|error| {
        let written = path.to_string_lossy().into_owned();
        let is_in_head =
            args.head.is_some() && matches!(tree.read(args.head.as_deref(), &written), Ok(Some(_)));
        if is_in_head { Ok(written) } else { Err(error) }
    })
}

/// A shallow clone with no origin is known only to the templates that it has itself just yielded.
fn recognize(templates: &TemplateSet, repository: &Repository) -> Option<String> {
    let own = || Source::of_clone(repository.clone()).ok().map(|source| source.key().to_owned());
    templates
        .recognize(repository)
        .map(str::to_owned)
        .or_else(|| own().filter(|key| templates.repository_name(key).is_some()))
}

/// What to compare with; `None` to check whole files.
fn base(args: &Args, tree: &Worktree) -> anyhow::Result<Option<Snapshot>> {
    if args.base.is_none() && !args.staged {
        return Ok(None);
    }
    let repository = tree.repository()?;
    let head = match repository.resolve(args.head.as_deref().unwrap_or("HEAD")) {
        // Everything that is staged for a first commit is new.
        Err(Error::EmptyRepository(_)) if args.base.is_none() => return Ok(None),
        head => head?,
    };
    let base =
        args.base.as_ref().map_or(Ok(head), |base| repository.merge_base(repository.resolve(base)?, head))?;
    Ok(Some(Snapshot::of_commit(&repository, base)?))
}

fn head(args: &Args, tree: &Worktree) -> anyhow::Result<Snapshot> {
    if args.staged {
        // For `git commit -a`, a hook is given an index of its own.
        let file = std::env::var_os("GIT_INDEX_FILE").map(PathBuf::from);
        return Ok(Snapshot::of_index(&tree.repository()?, file.as_deref())?);
    }
    let Some(revision) = &args.head else { return tree.present() };
    let repository = tree.repository()?;
    Ok(Snapshot::of_commit(&repository, repository.resolve(revision)?)?)
}
