//! Joins taught templates to mined ones. The App, the dashboard and the command line all come
//! through here.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use anyhow::{Context, anyhow, ensure};
use miner::teach::Draft;
use miner::{Source, Template, TemplateSet};

use crate::model::RepositoryId;
use crate::store::{Filed, Origin, RefusedFile, Teaching};

/// Where a repository keeps templates, one to a `.toml` file.
pub const FOLDER: &str = ".github/precfix";

/// Far above a rule with its examples, and small enough to parse at every mining.
const MAX_FILE_BYTES: usize = 256 << 10;
const MAX_FILES: usize = 500;

pub fn is_template_file(path: &str) -> bool {
    path.ends_with(".toml")
}

pub fn parse(bytes: &[u8]) -> anyhow::Result<(Draft, Template)> {
    ensure!(bytes.len() <= MAX_FILE_BYTES, "the file is over 256 KiB");
    let draft = Draft::parse(&crate::model::text::normalized(bytes))?;
    let template = draft.template()?;
    Ok((draft, template))
}

/// Each template file among the paths in [`FOLDER`], or why it is refused.
pub fn parse_folder(
    paths: Vec<String>,
    read: impl Fn(&str) -> Option<Vec<u8>>,
) -> impl Iterator<Item = (String, anyhow::Result<(Draft, Template)>)> {
    paths.into_iter().filter(|path| is_template_file(path)).enumerate().map(move |(count, path)| {
        let parsed = match count < MAX_FILES {
            true => read(&path).context("the file cannot be read").and_then(|bytes| parse(&bytes)),
            false => Err(anyhow!("a repository can keep {MAX_FILES} templates")),
        };
        (path, parsed)
    })
}

impl Teaching {
    /// Whether a repository gets this taught template. `sources` are the repositories that its mined
    /// templates come from, so a taught template is shared exactly as widely as a mined one.
    pub fn applies_to(&self, repository: RepositoryId, sources: &BTreeSet<RepositoryId>) -> bool {
        let is_heard = |id: &RepositoryId| *id == repository || sources.contains(id);
        (self.is_shared || self.home == repository)
            && is_heard(&self.home)
            && self.draws_on.iter().all(is_heard)
    }

    /// Adds this taught template to `set`. `home` is the key by which `set` knows the repository that
    /// it was taught in.
    pub fn join(&self, set: &mut TemplateSet, home: &str) {
        match parse(self.draft.as_bytes()) {
            Ok((_, template)) => set.teach(template, &self.template, (!self.is_shared).then_some(home)),
            Err(error) => tracing::warn!("passing over the taught template {}: {error}", self.template.id()),
        }
    }
}

impl Filed {
    /// Adds the files of one repository, or none if any is missing from its clone. It blocks.
    pub fn read(&mut self, source: &Source, home: RepositoryId, is_shared: bool) -> Result<(), miner::Error> {
        let (repository, head) = (source.repository(), source.head());
        let (paths, damage) = (repository.try_list(head, FOLDER)?, OnceCell::new());
        let read = |path: &str| match repository.read_followed(head, path) {
            Err(error @ miner::Error::Git { .. }) => damage.set(error).ok().and(None),
            read => read.ok()?,
        };
        let files = Vec::from_iter(parse_folder(paths, read));
        damage.into_inner().map_or(Ok(()), Err)?;
        for (path, parsed) in files {
            match parsed {
                Ok((mut draft, template)) => {
                    draft.examples.clear();
                    let (origin, draws_on) = (Origin::File { path }, BTreeSet::new());
                    let (template, draft) = (template.lineage(), draft.to_toml());
                    self.templates.push(Teaching { origin, home, is_shared, draws_on, template, draft });
                }
                Err(error) => self.refused.push(RefusedFile { home, path, reason: format!("{error:#}") }),
            }
        }
        Ok(())
    }
}
