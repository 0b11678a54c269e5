//! Templates that were mined elsewhere. They stand in for mining while their readers may see every
//! repository that they come from.

use std::collections::{BTreeSet, HashMap};

use anyhow::{Context, ensure};
use miner::TemplateSet;
use sha2::{Digest, Sha256};

use super::Installation;
use super::inventory::Inventory;
use crate::model::{Repository, RepositoryId};
use crate::store::Audience;

pub struct Import {
    pub templates: TemplateSet,
    pub sources: BTreeSet<RepositoryId>,
    pub digest: String,
}

pub struct Imports(HashMap<Audience, Import>);

pub fn have_changed(installation: &Installation) -> bool {
    let known = installation.memory().imports.clone();
    known.is_some_and(|known| known != installation.folder.import_times())
}

impl Imports {
    /// One that cannot be used is logged, and the server mines in its place. It blocks.
    pub fn read(installation: &Installation, inventory: &Inventory) -> Self {
        installation.memory().imports = Some(installation.folder.import_times());
        let usable = |audience| {
            let read = read(installation, inventory, audience);
            Some((
                audience,
                read.inspect_err(|error| tracing::warn!("the imported templates are not used: {error:#}"))
                    .ok()??,
            ))
        };
        Self([Audience::Members, Audience::Public].into_iter().filter_map(usable).collect())
    }

    pub fn get(&self, audience: Audience) -> Option<&Import> {
        self.0.get(&audience)
    }

    /// Whether no mining here needs this repository's history.
    pub fn cover(&self, inventory: &Inventory, repository: &Repository) -> bool {
        let has = |audience| self.get(audience).is_some_and(|import| import.sources.contains(&repository.id));
        (has(Audience::Members) || inventory.allowed().all(|each| !each.private))
            && (repository.private || has(Audience::Public))
    }
}

fn host_of(address: &str) -> Option<String> {
    Some(url::Url::parse(address).ok()?.host_str()?.to_owned())
}

fn read(
    installation: &Installation,
    inventory: &Inventory,
    audience: Audience,
) -> anyhow::Result<Option<Import>> {
    let Some(text) = installation.folder.import(audience)? else { return Ok(None) };
    let mut templates = TemplateSet::parse(&text)?;
    let teachers = HashMap::<_, _>::from_iter(
        inventory.teachers().map(|teacher| (teacher.full_name.to_lowercase(), teacher)),
    );
    let mut sources = BTreeSet::new();
    for name in templates.repository_names() {
        let teacher = teachers
            .get(&name.to_lowercase())
            .with_context(|| format!("they come from {name}, which the installation does not learn from"))?;
        ensure!(
            audience == Audience::Members || !teacher.private,
            "they are for the public, but {name} is private"
        );
        // A private repository on another server may have the name of a public one here.
        let address = templates.repository_key(name).and_then(|key| templates.address(key));
        ensure!(
            audience == Audience::Members
                || address.and_then(|address| host_of(&address))
                    == host_of(&installation.services.github.site().git_url(name)),
            "they are for the public, but {name} was not cloned from this GitHub"
        );
        ensure!(
            installation.policy(inventory, teacher.id)?.shares_templates(),
            "{name} keeps its lessons to itself"
        );
        sources.insert(teacher.id);
    }
    let mut fixes = templates.templates().iter().flat_map(|template| &template.evidence().fixes);
    ensure!(
        fixes.all(|fix| templates.repository_name(&fix.repository).is_some()),
        "they have fixes from a repository that the file does not list"
    );
    templates.rekey(&|name| teachers[&name.to_lowercase()].id.to_string());
    Ok(Some(Import {
        templates,
        digest: hex::encode(Sha256::digest(format!("{sources:?} {text}"))),
        sources,
    }))
}
