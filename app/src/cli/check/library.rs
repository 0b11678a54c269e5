//! The templates and settings that each repository is checked with.
//!
//! With `--base`, whatever the repository holds of them is read from that commit: its settings, its
//! taught templates, a template file or defaults that lie in it, and the history that is mined. The
//! branch's own version can only add templates.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use anyhow::Context;
use miner::{Error, Lineage, Options, Source, State, Template, TemplateSet};

use super::checkout::Checkout;
use super::recent::Recent;
use super::{Args, Totals, is_called};
use crate::cli::learning::{self, DEFAULT_FILE};
use crate::cli::obeying;
use crate::cli::shelf::{self, Defaults, Shelf};
use crate::config::policy::{File, PATHS, Policy};
use crate::model::Problem;

pub struct Rules {
    pub set: TemplateSet,
    /// The ids of those that the branch adds.
    pub added: BTreeSet<String>,
    pub policy: Policy,
}

/// Where a repository's templates come from, apart from the taught ones.
enum Origin {
    BuiltIn,
    /// The file or folder on disk.
    Named,
    /// The same, as the base has it.
    Base(TemplateSet),
    History,
}

struct Entry {
    checkout: Arc<Checkout>,
    origin: Origin,
    policy: Policy,
    /// The organization's, and then its own.
    taught: Vec<Template>,
    /// Those that the branch has brought.
    proposed: Vec<Template>,
}

pub struct Library<'a> {
    args: &'a Args,
    entries: Vec<Entry>,
    built_in: TemplateSet,
    named: TemplateSet,
    learned: TemplateSet,
}

impl<'a> Library<'a> {
    pub fn open(args: &'a Args, checkouts: Vec<Arc<Checkout>>, totals: &mut Totals) -> anyhow::Result<Self> {
        let options = args.supply.options()?;
        let mut entries = Vec::new();
        for checkout in checkouts {
            // Defaults that cannot be read are no fault of one repository.
            let defaults = defaults(args, &checkout)?;
            entries.extend(totals.survive(checkout.label(), Entry::read(args, &checkout, defaults))?);
        }

        let (mut named, mut learned) = Default::default();
        if entries.iter().any(|entry| matches!(entry.origin, Origin::Named)) {
            if args.supply.templates.is_none() {
                args.chat(&format!("Using the templates in {DEFAULT_FILE}."));
            }
            named = shelf::templates_at(template_path(args))?;
        }
        let learning = Vec::from_iter(entries.iter().filter(|entry| matches!(entry.origin, Origin::History)));
        if !learning.is_empty() {
            learned = learn(args, &learning, &options)?;
        }
        Ok(Self { args, entries, built_in: TemplateSet::built_in(), named, learned })
    }

    pub fn checkouts(&self) -> impl Iterator<Item = &Checkout> + Clone {
        self.entries.iter().map(|entry| &*entry.checkout)
    }

    fn set_of<'s>(&'s self, entry: &'s Entry) -> &'s TemplateSet {
        match &entry.origin {
            Origin::BuiltIn => &self.built_in,
            Origin::Named => &self.named,
            Origin::Base(set) => set,
            Origin::History => &self.learned,
        }
    }

    /// Refuses a name in `--only` that no repository has a template for, before anything is fixed.
    pub fn check_names(&self) -> Result<(), Problem> {
        let is_known = |name: &&String| {
            self.entries.iter().any(|entry| {
                let mut all =
                    self.set_of(entry).templates().iter().chain(&entry.taught).chain(&entry.proposed);
                all.any(|template| is_called(template, name))
            })
        };
        let Some(name) = self.args.only.iter().find(|name| !self.entries.is_empty() && !is_known(name))
        else {
            return Ok(());
        };
        Err(Problem::new(
            format!("no template has the id or the family `{name}`"),
            "`precfix templates list` shows the ids and the families",
        ))
    }

    /// Only one repository's copy of the templates exists at a time.
    pub fn each_with_rules(&self) -> impl Iterator<Item = (&Arc<Checkout>, Rules)> {
        self.entries.iter().map(|entry| {
            let (mut set, mut added) = (self.set_of(entry).clone(), BTreeSet::new());
            entry.taught.iter().for_each(|template| set.teach(template.clone(), &template.lineage(), None));
            for template in &entry.proposed {
                if set.get(template.id()).is_none_or(|standing| !standing.state().speaks()) {
                    // By its pairs, it could take the place of a template that speaks.
                    set.teach(template.clone(), &Lineage::of_id(template.id()), None);
                    added.insert(template.id().to_owned());
                }
            }
            (&entry.checkout, Rules { set, added, policy: entry.policy.clone() })
        })
    }
}

fn template_path(args: &Args) -> &Path {
    args.supply.templates.as_deref().unwrap_or(Path::new(DEFAULT_FILE))
}

/// A path that the user names, as the base has it. `None` without a base, or outside the repository.
fn in_base<'a>(checkout: &'a Checkout, named: &'a Path) -> Option<Shelf<'a>> {
    let (tip, repository) = checkout.base_tip.zip(checkout.tree.git())?;
    Some(Shelf::in_commit(named, repository, tip, checkout.tree.as_written(named)?))
}

fn defaults(args: &Args, checkout: &Checkout) -> anyhow::Result<Defaults> {
    let Some(path) = &args.defaults else { return Ok(Defaults::default()) };
    if let Some(defaults) = in_base(checkout, path).map(|shelf| shelf.defaults()).transpose()?.flatten() {
        return Ok(defaults);
    }
    Shelf::on_disk(path).defaults()?.with_context(|| {
        Problem::new(
            format!("there are no defaults at {}", path.display()),
            "give the organization's precfix.yml, or a checkout of its .github repository",
        )
    })
}

impl Entry {
    fn read(args: &Args, checkout: &Arc<Checkout>, defaults: Defaults) -> anyhow::Result<Self> {
        let policy = Policy { own: settings(args, checkout)?, organization: defaults.settings };
        let (mut taught, mut warnings) = (defaults.taught, BTreeSet::new());
        let mut warn = |warning| _ = warnings.insert(warning);
        taught.extend(obeying::taught(&checkout.tree, checkout.ruling.as_deref(), &mut warn));

        let path = template_path(args);
        let at_base = in_base(checkout, path).filter(|_| !args.supply.is_built_in());
        let is_committed = || {
            let own = checkout.tree.as_written(path).zip(checkout.tree.git());
            own.is_some_and(|(own, repository)| {
                repository.tracked().iter().any(|path| Path::new(path).starts_with(&own))
            })
        };
        let (origin, is_proposed) = match at_base.as_ref().map(Shelf::templates).transpose()? {
            _ if args.supply.is_built_in() => (Origin::BuiltIn, false),
            Some(Some(set)) => (Origin::Base(set), true),
            _ if args.supply.templates.is_some() => (Origin::Named, false),
            // A branch must not put a file of its own in the place of the history.
            Some(None) if is_committed() => (Origin::History, true),
            _ if path.exists() => (Origin::Named, false),
            _ => (Origin::History, false),
        };

        let (file, mut proposed) = (is_proposed.then_some(path), Vec::new());
        if let Some(fork) = checkout.fork {
            // What the base has dropped since the branch began is no addition.
            let inherited = speaking_at(checkout, Some(&fork.to_string()), file, &mut drop);
            let inherited = BTreeSet::from_iter(inherited.iter().map(Template::id));
            proposed = speaking_at(checkout, args.head.as_deref(), file, &mut warn);
            proposed.retain(|template| !inherited.contains(template.id()));
        }
        warnings.iter().for_each(|warning| checkout.warn(warning));
        Ok(Self { checkout: Arc::clone(checkout), origin, policy, taught, proposed })
    }
}

/// The taught templates and those of a `file` in the repository, at a revision or else on disk.
fn speaking_at(
    checkout: &Checkout,
    revision: Option<&str>,
    file: Option<&Path>,
    warn: &mut dyn FnMut(String),
) -> Vec<Template> {
    let read = |named| match (revision, checkout.tree.git(), checkout.tree.as_written(named)) {
        (Some(revision), Some(git), Some(path)) => {
            Shelf::in_commit(named, git, git.resolve(revision)?, path).templates()
        }
        _ => Shelf::on_disk(named).templates(),
    };
    let mut all = obeying::taught(&checkout.tree, revision, warn);
    match file.map(read).transpose() {
        Ok(set) => all.extend(set.flatten().iter().flat_map(TemplateSet::templates).cloned()),
        Err(error) => warn(format!("{error:#}; going on without the branch's version of it")),
    }
    all.retain(|template| template.state().speaks());
    all
}

fn settings(args: &Args, checkout: &Checkout) -> anyhow::Result<File> {
    let ruling = |path: &str| checkout.read_setting(path);
    if checkout.base_tip.is_none() {
        return Ok(obeying::try_policy("this repository", &ruling)?.own);
    }
    let own = |path: &str| checkout.tree.read(args.head.as_deref(), path);
    match (obeying::try_policy("the base", &ruling), obeying::try_policy("this branch", &own)) {
        (Ok(policy), Ok(_)) => {
            if PATHS.into_iter().any(|path| ruling(path).ok() != own(path).ok()) {
                args.chat(&format!("Using the base's {}, and not this branch's.", checkout.shown(PATHS[0])));
            }
            Ok(policy.own)
        }
        (Ok(policy), Err(error)) => {
            checkout.warn(&format!("{error:#}; going on with the base's"));
            Ok(policy.own)
        }
        // Otherwise the branch that mends them could never pass. No settings silence nothing.
        (Err(error), Ok(_)) => {
            checkout.warn(&format!("{error:#}; going on with no settings"));
            Ok(File::default())
        }
        (Err(error), Err(_)) => Err(error),
    }
}

/// Mines the repositories as one organization.
fn learn(args: &Args, entries: &[&Entry], options: &Options) -> anyhow::Result<TemplateSet> {
    let recent = match entries {
        [one] if one.checkout.base_tip.is_none() => {
            let taught = Vec::from_iter(one.taught.iter().map(Template::id));
            Recent::of(&one.checkout.tree, options, &args.only, &taught)
        }
        _ => None,
    };
    // An explanation needs the templates in shadow too, which are not kept.
    if let Some(set) =
        recent.as_ref().filter(|_| args.staged && args.explain.is_none()).and_then(Recent::load)
    {
        return Ok(set);
    }

    let mut sources = Vec::new();
    for Entry { checkout, .. } in entries {
        match checkout.tree.git().cloned().map(Source::of_clone) {
            None | Some(Err(Error::EmptyRepository(_))) => {}
            Some(Err(error)) if checkout.label().is_some() => {
                checkout.warn(&format!("{error}; going on without its history"));
            }
            Some(source) => {
                let source = source?;
                let tip = checkout.base_tip.unwrap_or(source.head());
                sources.push(Source::new(source.repository().clone(), tip, source.key(), source.name()));
            }
        }
    }
    args.chat(learning::intention(sources.len()));
    if sources.is_empty() {
        return Ok(TemplateSet::built_in());
    }
    let mined = learning::mine_unreported(&sources, options);
    let commits = mined.summary.commits;
    // A hook has nothing to say of a mining that worked.
    if !args.is_in_hook() || mined.summary.repositories == 0 {
        learning::report(mined.summary)?;
    }
    if let Some(recent) = recent {
        let mut needed = mined.templates.clone();
        needed.retain(|template| {
            template.state() != State::Shadow
                || args.only.iter().any(|name| is_called(template, name))
                || entries[0].taught.iter().any(|taught| taught.id() == template.id())
        });
        recent.save(&needed, sources[0].head(), commits);
    }
    Ok(mined.templates)
}
