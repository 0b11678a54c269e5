//! The repositories that one `check` is about, and what it compares in each.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::ensure;
use miner::{CommitId, Error, Snapshot, Source, TemplateSet};

use super::{Args, Totals};
use crate::cli::output;
use crate::cli::worktree::Worktree;
use crate::model::Problem;

pub struct Checkout {
    pub tree: Worktree,
    /// Its folder as the user would write it, if it is one of several.
    label: Option<String>,
    /// Only these, or everything if there are none.
    pub paths: Vec<String>,
    /// The commit that `--base` names. The merge base would not do for its settings, since a branch can
    /// start from before any of them.
    pub base_tip: Option<CommitId>,
    /// Its merge base with what is checked.
    pub fork: Option<CommitId>,
    /// The revision whose settings hold, or `None` for those on disk.
    pub ruling: Option<String>,
}

/// Those that can be opened and have one of the paths, and whether several were asked for.
pub fn open_all(args: &Args, totals: &mut Totals) -> anyhow::Result<(Vec<Arc<Checkout>>, bool)> {
    let named = args.explain.as_ref().map_or(&args.paths[..], |(path, _)| std::slice::from_ref(path));
    let inside = Vec::from_iter(args.repo.iter().map(|folder| Worktree::checkouts_in(folder)));
    if inside.len() <= 1 && inside.iter().all(Vec::is_empty) {
        let first = named.first().filter(|path| args.head.is_none() || path.exists());
        let tree = Worktree::around(args.repo.first().or(first).map_or(Path::new("."), PathBuf::as_path))?;
        let paths = named.iter().map(|path| relative(args, &tree, path)).collect::<anyhow::Result<_>>()?;
        return Ok((vec![Checkout::new(args, tree, None, paths)?], false));
    }

    let folders = (args.repo.iter().zip(inside))
        .flat_map(|(folder, inside)| if inside.is_empty() { vec![folder.clone()] } else { inside });
    let (mut checkouts, mut roots, mut unmet) = (Vec::new(), BTreeSet::new(), BTreeSet::from_iter(named));
    for folder in folders {
        let mut open = || {
            let tree = Worktree::around(&folder)?;
            let mut paths = Vec::new();
            for path in named {
                // A bare repository would take any path.
                let is_elsewhere = || tree.is_bare() && !tree.has(args.head.as_deref(), path);
                if let Some(own) = relative(args, &tree, path).ok().filter(|_| !is_elsewhere()) {
                    paths.push(own);
                    unmet.remove(path);
                }
            }
            let is_wanted = roots.insert(tree.root.clone()) && (named.is_empty() || !paths.is_empty());
            // A folder inside a checkout stands for all of it.
            let is_root = folder.canonicalize().is_ok_and(|real| real == tree.root);
            let label = label_of(if is_root { &folder } else { &tree.root });
            is_wanted.then(|| Checkout::new(args, tree, Some(label), paths)).transpose()
        };
        checkouts.extend(totals.survive(Some(&label_of(&folder)), open())?.flatten());
    }
    if let Some(path) = unmet.first() {
        let help = "give it from this folder, or from the root of each repository";
        return Err(Problem::new(format!("none of the repositories has {}", path.display()), help).into());
    }
    Ok((checkouts, true))
}

fn label_of(folder: &Path) -> String {
    let plain = folder.strip_prefix(".").ok().filter(|rest| *rest != Path::new("")).unwrap_or(folder);
    plain.components().collect::<PathBuf>().display().to_string()
}

/// A file of the commit in `--head` need not be in the working tree any more.
fn relative(args: &Args, tree: &Worktree, path: &Path) -> anyhow::Result<String> {
    tree.relative(path).or_else(|error| match args.head.is_some() && tree.has(args.head.as_deref(), path) {
        true => Ok(path.to_string_lossy().into_owned()),
        false => Err(error),
    })
}

impl Checkout {
    fn new(
        args: &Args,
        tree: Worktree,
        label: Option<String>,
        paths: Vec<String>,
    ) -> anyhow::Result<Arc<Self>> {
        ensure!(
            !(args.fix && tree.is_bare()),
            Problem::new("a bare repository has no files to fix", "run --fix in a checkout")
        );
        let (mut base_tip, mut fork) = (None, None);
        if args.base.is_some() || args.head.is_some() {
            // A wrong revision is reported before any mining.
            let repository = tree.repository()?;
            let head = repository.resolve(args.head.as_deref().unwrap_or("HEAD"))?;
            base_tip = args.base.as_ref().map(|base| repository.resolve(base)).transpose()?;
            fork = base_tip.map(|tip| repository.merge_base(tip, head)).transpose()?;
        }
        let ruling = base_tip.map(|tip| tip.to_string()).or(args.head.clone());
        Ok(Arc::new(Self { tree, label, paths, base_tip, fork, ruling }))
    }

    pub fn label(&self) -> Option<&str> {
        self.label.as_deref()
    }

    /// One of its paths, as the user would write it.
    pub fn shown(&self, path: &str) -> String {
        self.label().map_or_else(|| path.to_owned(), |label| format!("{label}/{path}"))
    }

    pub fn warn(&self, text: &str) {
        output::warning(&self.label().map_or_else(|| text.to_owned(), |label| format!("{label}: {text}")));
    }

    pub fn wants(&self, path: &str) -> bool {
        self.paths.is_empty() || self.paths.iter().any(|wanted| Path::new(path).starts_with(wanted))
    }

    /// A file that can silence a finding.
    pub fn read_setting(&self, path: &str) -> anyhow::Result<Option<Vec<u8>>> {
        self.tree.read(self.ruling.as_deref(), path)
    }

    /// What the templates know it by, or `""`.
    pub fn key(&self, set: &TemplateSet, is_quiet: bool) -> String {
        let is_learned = set.repository_names().next().is_some();
        let key = self.tree.git().filter(|_| is_learned).and_then(|repository| {
            // A shallow clone with no origin is known only to the templates that it has itself yielded.
            let own = || Source::of_clone(repository.clone()).ok().map(|source| source.key().to_owned());
            let recognized = set.recognize(repository).map(str::to_owned);
            recognized.or_else(|| own().filter(|key| set.repository_name(key).is_some()))
        });
        if is_learned && key.is_none() && !is_quiet {
            self.warn(
                "the templates were not learned from this repository, so only those for the whole organization apply",
            );
        }
        key.unwrap_or_default()
    }

    /// For `git commit -a`, a hook is given an index of its own. That is no index of any other checkout.
    pub fn index(&self) -> Option<PathBuf> {
        let given = std::env::var_os("GIT_INDEX_FILE")?;
        let is_own =
            self.label.is_none() || Path::new(".").canonicalize().is_ok_and(|here| here == self.tree.root);
        std::path::absolute(given).ok().filter(|_| is_own)
    }

    pub fn head(&self, args: &Args) -> anyhow::Result<Snapshot> {
        if args.staged {
            return Ok(Snapshot::of_index(&self.tree.repository()?, self.index().as_deref())?);
        }
        let Some(revision) = &args.head else { return self.tree.present() };
        let repository = self.tree.repository()?;
        Ok(Snapshot::of_commit(&repository, repository.resolve(revision)?)?)
    }

    /// What to compare with; `None` to check whole files.
    pub fn base(&self, args: &Args) -> anyhow::Result<Option<Snapshot>> {
        if self.base_tip.is_none() && !args.staged {
            return Ok(None);
        }
        let repository = self.tree.repository()?;
        let base = match self.fork.map_or_else(|| repository.resolve("HEAD"), Ok) {
            // Everything that is staged for a first commit is new.
            Err(Error::EmptyRepository(_)) => return Ok(None),
            base => base?,
        };
        Ok(Some(Snapshot::of_base(&repository, base)?))
    }
}
