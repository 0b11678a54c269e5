//! What the commands that mine have in common, and where the others get their templates.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;
use etcetera::BaseStrategy;
use jiff::Timestamp;
use miner::{Mined, Options, Profile, Repository, Source, Summary, TemplateFile, TemplateSet};

use super::shelf::{self, MAX_FILE_BYTES};
use super::{obeying, output, progress};
use crate::model::Problem;
use crate::render::{count, report};
use crate::store::create_private_dir;

pub const DEFAULT_FILE: &str = "precfix-templates.toml";

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum ProfileName {
    /// Every commit, with types and vetting
    #[default]
    Default,
    /// The paper's recipe, as a baseline: small keyword commits, and no vetting
    Paper,
}

/// What mining may use of the machine.
#[derive(clap::Args)]
pub struct Resources {
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    jobs: Option<u16>,
    /// Where to keep work for the next run [default: precfix in the user's cache folder]
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
}

impl Resources {
    /// Also sizes the thread pool, so it is called once.
    pub fn options(&self, profile: ProfileName, until: Option<Timestamp>) -> anyhow::Result<Options> {
        rayon::ThreadPoolBuilder::new().num_threads(self.jobs.map_or(0, usize::from)).build_global()?;
        let mut options = Options::default();
        options.until = until;
        options.cache = self.cache.clone().or_else(user_cache);
        options.profile = match profile {
            ProfileName::Default => Profile::Default,
            ProfileName::Paper => Profile::Paper,
        };
        Ok(options)
    }
}

/// The cache holds source code, so only its owner may enter.
fn user_cache() -> Option<PathBuf> {
    let folder = etcetera::choose_base_strategy().ok()?.cache_dir().join("precfix");
    create_private_dir(&folder).ok().map(|()| folder)
}

/// Of several repositories, those that let the others learn from them.
pub fn sharing(sources: &[Source]) -> Vec<Source> {
    if sources.len() == 1 { sources.to_vec() } else { sharing_with_others(sources) }
}

pub fn sharing_with_others(sources: &[Source]) -> Vec<Source> {
    let shares = |source: &&Source| {
        let policy = obeying::policy_of(source);
        let refusal = match policy {
            Ok(policy) if policy.shares_templates() => return true,
            Ok(_) => format!("{} keeps its lessons to itself", source.name()),
            Err(error) => format!("{error:#}"),
        };
        output::warning(&format!("{refusal}; going on without it"));
        false
    };
    sources.iter().filter(shares).cloned().collect()
}

/// Mines with a progress bar, and reports how it went.
pub fn mine(sources: &[Source], options: &Options) -> anyhow::Result<TemplateSet> {
    let mined = mine_unreported(sources, options);
    report(mined.summary).map(|()| mined.templates)
}

pub fn mine_unreported(sources: &[Source], options: &Options) -> Mined {
    let sources = sharing(sources);
    progress::with_bar(|progress| miner::mine(&sources, options, progress))
}

/// What a command that has no template file says before it mines so many repositories.
pub fn intention(repositories: usize) -> &'static str {
    match repositories {
        0 => "There is no git history to learn from, so the built-in detectors are used without it.",
        1 => "Learning from this repository's history; the next run will reuse this work.",
        _ => "Learning from the history of these repositories; the next run will reuse this work.",
    }
}

/// It is an error if no repository could be mined.
pub fn report(mut summary: Summary) -> anyhow::Result<()> {
    let name = |(name, error): (String, miner::Error)| match error {
        // The other errors give the repository's path.
        miner::Error::TooLarge(_) => anyhow::Error::new(error).context(format!("cannot mine {name}")),
        _ => error.into(),
    };
    let mut failures = Vec::from_iter(summary.failures.drain(..).map(name));
    let fatal = if summary.repositories == 0 { failures.pop() } else { None };
    for error in &failures {
        let outcome = match error.downcast_ref() {
            // `replay` still reviews it.
            Some(miner::Error::NothingBefore { .. }) => "nothing is learned from it",
            _ => "going on without it",
        };
        output::warning(&format!("{error:#}; {outcome}"));
    }
    summary.warnings.iter().for_each(|warning| output::warning(warning));
    if let Some(error) = fatal {
        return Err(error);
    }
    output::note(&report::mining(&summary));
    Ok(())
}

/// Writes what was mined, and keeps what people decided or wrote in the file that it replaces.
pub fn write_templates(path: &Path, mined: TemplateSet) -> anyhow::Result<()> {
    let save = |doubt: String| {
        let copy = output::back_up(path)?;
        output::warning(&format!("{doubt}; the earlier file is now {}", copy.display()));
        anyhow::Ok(())
    };
    // A device such as /dev/stdout has nothing to keep.
    let has_content = path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0);
    let (file, kept) = match has_content.then(|| read_template_file(path)) {
        None => (TemplateFile::of_mined(mined), 0),
        Some(Err(error)) => {
            save(format!("{error:#}"))?;
            (TemplateFile::of_mined(mined), 0)
        }
        Some(Ok(earlier)) => {
            let rewritten = earlier.mined_again(mined);
            if rewritten.may_have_lost {
                save(format!(
                    "{} does not record what was mined, so an edit may go unnoticed",
                    path.display()
                ))?;
            }
            (rewritten.file, rewritten.kept)
        }
    };
    output::write_file(path, file.to_toml())?;
    if kept > 0 {
        output::note(&format!("Kept your edits to {}.", count(kept, "template", "templates")));
    }
    Ok(())
}

pub fn read_templates(path: &Path) -> anyhow::Result<TemplateSet> {
    read_with(path, TemplateSet::parse)
}

/// For a command that writes the file again.
pub fn read_template_file(path: &Path) -> anyhow::Result<TemplateFile> {
    read_with(path, TemplateFile::parse)
}

fn read_with<T>(path: &Path, parse: fn(&str) -> Result<T, miner::Error>) -> anyhow::Result<T> {
    let unreadable = || {
        Problem::new(
            format!("cannot read the template file {}", path.display()),
            "give a file that `precfix mine` wrote",
        )
    };
    anyhow::ensure!(!path.metadata().is_ok_and(|file| file.len() > MAX_FILE_BYTES), shelf::too_large(path));
    let text = crate::model::text::normalized(&fs::read(path).with_context(unreadable)?);
    parse(&text).with_context(|| format!("cannot use the template file {}", path.display()))
}

/// Where templates come from, for the commands that only use them.
#[derive(clap::Args)]
pub struct Supply {
    /// A mined or taught template file, or a folder of them [default: ./precfix-templates.toml, or else
    /// learned from the repository]
    #[arg(long, value_name = "PATH")]
    pub templates: Option<PathBuf>,
    /// Mine nothing: use the built-in detectors, or else --templates, and the repository's taught templates
    #[arg(long)]
    no_history: bool,
    #[command(flatten)]
    resources: Resources,
}

impl Supply {
    /// Also sizes the thread pool, so it is called once.
    pub fn options(&self) -> anyhow::Result<Options> {
        self.resources.options(ProfileName::Default, None)
    }

    /// A file that is named needs no mining either, so it wins.
    pub fn is_built_in(&self) -> bool {
        self.no_history && self.templates.is_none()
    }

    /// `repository` is mined if there is no file to read.
    pub fn load(&self, repository: Option<&Repository>) -> anyhow::Result<TemplateSet> {
        let options = self.options()?;
        if self.is_built_in() {
            return Ok(TemplateSet::built_in());
        }
        if let Some(path) = &self.templates {
            return shelf::templates_at(path);
        }
        if Path::new(DEFAULT_FILE).exists() {
            output::note(&format!("Using the templates in {DEFAULT_FILE}."));
            return shelf::templates_at(Path::new(DEFAULT_FILE));
        }
        let source = match repository.cloned().map(Source::of_clone) {
            None | Some(Err(miner::Error::EmptyRepository(_))) => {
                output::note(intention(0));
                return Ok(TemplateSet::built_in());
            }
            Some(source) => source?,
        };
        output::note(intention(1));
        mine(&[source], &options)
    }
}
