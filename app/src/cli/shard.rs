//! `precfix shard`: the stages of `mine` as commands, which meet in a shared folder.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use miner::shard::{self, Pooled};
use miner::{Options, Source};

use super::learning::{self, DEFAULT_FILE, ProfileName, Resources};
use super::{output, progress, sources, trace};
use crate::model::Problem;
use crate::store::create_private_dir;

const RULES: &str = "rules";
const EDITS: &str = "edits";
const COUNTS: &str = "counts";

#[derive(clap::Subcommand)]
pub enum Command {
    /// First, for each repository: read its history
    Extract {
        /// A checkout, a bare repository, a folder of them, or a git URL
        #[arg(required = true, value_name = "REPO")]
        repositories: Vec<PathBuf>,
        /// Learn only from commits before this day
        #[arg(long, value_name = "DATE", value_parser = super::date::parse)]
        until: Option<jiff::Timestamp>,
        /// The recipe to mine by
        #[arg(long, value_enum, default_value_t)]
        profile: ProfileName,
        #[command(flatten)]
        advisories: trace::Files,
        #[command(flatten)]
        shards: Shards,
    },
    /// Second, once: cluster the edits of all repositories
    Rules(Shards),
    /// Third, for each repository: count where those rules match
    Count {
        /// As for `extract`
        #[arg(required = true, value_name = "REPO")]
        repositories: Vec<PathBuf>,
        #[command(flatten)]
        shards: Shards,
    },
    /// Last, once: vet the rules, and write the templates
    Merge {
        /// Where to write them
        #[arg(long, value_name = "FILE", default_value = DEFAULT_FILE)]
        out: PathBuf,
        #[command(flatten)]
        shards: Shards,
    },
}

#[derive(clap::Args)]
pub struct Shards {
    /// The folder of the shards, which every stage must reach
    #[arg(long = "shards", value_name = "DIR")]
    folder: PathBuf,
    #[command(flatten)]
    resources: Resources,
}

impl Shards {
    fn path(&self, key: &str, kind: &str) -> PathBuf {
        self.folder.join(key).with_extension(kind)
    }

    fn options(&self) -> anyhow::Result<Options> {
        self.resources.options(ProfileName::Default, None)
    }

    fn pooled(&self) -> anyhow::Result<Pooled> {
        let files = fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let files = Vec::from_iter(files.filter(|file| file.extension().is_some_and(|kind| kind == EDITS)));
        ensure!(!files.is_empty(), missing(&self.folder, "run `precfix shard extract` first"));
        // The shards are read one by one, so the last that was read is the one at fault.
        let mut last = None;
        let pooled = Pooled::new(files.iter().map(|file| fs::read(last.insert(file)).unwrap_or_default()));
        pooled.with_context(|| format!("cannot use {}", last.unwrap_or(&self.folder).display()))
    }

    /// The repositories that share their templates. What the others left in an earlier run is deleted.
    fn sharing(&self, all: &[Source]) -> anyhow::Result<Vec<Source>> {
        let sharing = learning::sharing_with_others(all);
        let keys = HashSet::<_>::from_iter(sharing.iter().map(Source::key));
        for source in all.iter().filter(|source| !keys.contains(source.key())) {
            for path in
                [EDITS, COUNTS].map(|kind| self.path(source.key(), kind)).iter().filter(|path| path.exists())
            {
                fs::remove_file(path).with_context(|| output::unwritable(path))?;
            }
        }
        Ok(sharing)
    }

    /// Has `make` bring each repository's shard up to date. One that fails stops none of the others.
    fn each(
        &self,
        sources: &[Source],
        kind: &str,
        make: impl Fn(&Source, &[u8]) -> anyhow::Result<Option<Vec<u8>>>,
    ) -> anyhow::Result<()> {
        let mut keys = HashSet::new();
        for source in sources {
            if !keys.insert(source.key()) {
                output::warning(&format!("{} is given twice; going on with the first", source.name()));
                continue;
            }
            let path = self.path(source.key(), kind);
            match make(source, &fs::read(&path).unwrap_or_default()) {
                Ok(Some(shard)) => output::write_file(&path, shard)?,
                Ok(None) => output::note(&format!("{} is up to date.", path.display())),
                Err(error) if sources.len() == 1 => return Err(error),
                Err(error) => output::warning(&format!("{error:#}; going on without {}", source.name())),
            }
        }
        Ok(())
    }
}

fn missing(path: &Path, help: &'static str) -> Problem {
    Problem::new(format!("there is no shard at {}", path.display()), help)
}

pub fn run(command: &Command) -> anyhow::Result<()> {
    match command {
        Command::Extract { repositories, until, profile, advisories, shards } => {
            let options = shards.resources.options(*profile, *until)?;
            let sources =
                shards.sharing(&sources::open_with(advisories, repositories, options.cache.as_deref())?)?;
            create_private_dir(&shards.folder).with_context(|| output::unwritable(&shards.folder))?;
            shards.each(&sources, EDITS, |source, earlier| {
                Ok(progress::with_bar(|progress| shard::extract(source, &options, earlier, progress))?)
            })
        }
        Command::Rules(shards) => {
            let pooled = shards.options().and_then(|_| shards.pooled())?;
            output::write_file(
                &shards.folder.join(RULES),
                progress::with_bar(|progress| pooled.rules(progress)),
            )
        }
        Command::Count { repositories, shards } => {
            let (options, rules) = (shards.options()?, shards.folder.join(RULES));
            let rules =
                fs::read(&rules).with_context(|| missing(&rules, "run `precfix shard rules` first"))?;
            shards.each(
                &shards.sharing(&sources::open_all(repositories, options.cache.as_deref())?)?,
                COUNTS,
                |source, earlier| {
                    let path = shards.path(source.key(), EDITS);
                    let extracted = fs::read(&path).with_context(|| {
                        missing(&path, "run `precfix shard extract` on that repository first")
                    })?;
                    Ok(progress::with_bar(|progress| {
                        shard::count(source, &options, [&extracted, &rules, earlier], progress)
                    })?)
                },
            )
        }
        Command::Merge { out, shards } => {
            let pooled = shards.options().and_then(|_| shards.pooled())?;
            let mined = progress::with_bar(|progress| {
                pooled.merge(&|key| fs::read(shards.path(key, COUNTS)).ok(), progress)
            })?;
            learning::report(mined.summary)?;
            learning::write_templates(out, mined.templates)
        }
    }
}
