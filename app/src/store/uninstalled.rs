//! What people decided and taught outlasts an uninstall for a while, in case that was a mistake.

use std::fs;

use anyhow::Context;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{DataFolder, Folder, audit, comment_records, decisions, files, former, teachings};
use crate::model::{InstallationId, Owner};

pub(super) const FOLDER: &str = "uninstalled";
pub(super) const OWNER: &str = "owner.json";
pub(super) const SINCE: &str = "uninstalled.json";
const KEPT_FILES: [&str; 5] =
    [former::FILE, decisions::FILE, comment_records::JOURNAL, teachings::FILE, audit::FILE];
const KEPT_FOR: SignedDuration = SignedDuration::from_hours(30 * 24);

#[derive(Serialize, Deserialize)]
pub(super) struct Uninstalled {
    at: Timestamp,
}

impl Folder {
    pub fn owner(&self) -> anyhow::Result<Option<Owner>> {
        files::read_json(&self.path(OWNER))
    }

    pub fn save_owner(&self, owner: &Owner) -> anyhow::Result<()> {
        files::write_json(&self.path(OWNER), owner)
    }

    /// Takes over what an earlier installation kept, and deletes it there.
    fn inherit(&self, earlier: &Self) -> anyhow::Result<()> {
        let _lock = self.lock()?;
        let (mut decided, mut taught) = (earlier.decisions()?, earlier.teachings()?);
        let (own_decisions, own_teachings) = (self.decisions()?, self.teachings()?);
        own_decisions.all().iter().for_each(|decision| decided.add(decision.clone()));
        own_teachings.templates.into_iter().for_each(|teaching| taught.add(teaching));
        for vote in own_teachings.votes {
            taught.vote(&vote.template, &vote.commit, vote.voter, Some(vote.stance));
        }
        files::write_json(&self.path(decisions::FILE), &decided)?;
        files::write_json(&self.path(teachings::FILE), &taught)?;
        let templates = [earlier.former_templates()?, self.former_templates()?].concat();
        files::write_json(&self.path(former::FILE), &former::Former { templates })?;
        for name in [comment_records::JOURNAL, audit::FILE] {
            let (old, new) = (files::read_bytes(&earlier.path(name))?, files::read_bytes(&self.path(name))?);
            let lines = files::whole_lines(old.as_deref().unwrap_or_default()).chain(new.as_deref());
            files::write(&self.path(name), Vec::from_iter(lines).concat())?;
        }
        earlier.delete()
    }
}

impl DataFolder {
    fn kept_of(&self, installation: InstallationId) -> Folder {
        self.folder_in(FOLDER, installation)
    }

    /// The installations that are gone, and of which something is still kept.
    pub fn uninstalled(&self) -> anyhow::Result<Vec<InstallationId>> {
        self.installations_in(FOLDER)
    }

    /// Deletes an installation's code, templates and settings, and keeps what people decided and taught.
    pub fn uninstall(&self, installation: InstallationId) -> anyhow::Result<()> {
        let (folder, kept) = (self.of(installation), self.kept_of(installation));
        if !KEPT_FILES.iter().any(|name| folder.path(name).exists()) {
            return folder.delete();
        }
        if kept.path("").exists() {
            folder.inherit(&kept)?;
        }
        for name in files::names_in(&folder.path(""))? {
            if name != OWNER && !KEPT_FILES.contains(&name.as_str()) {
                files::remove(&folder.path(&name))?;
            }
        }
        files::write_json(&folder.path(SINCE), &Uninstalled { at: Timestamp::now() })?;
        files::create_private_dir(&self.path().join(FOLDER))?;
        fs::rename(folder.path(""), kept.path("")).context("setting the installation's decisions aside")
    }

    /// Gives an installation what was kept of its owner's earlier ones. Says whether there was any.
    pub fn reinstall(&self, installation: InstallationId, owner: &Owner) -> anyhow::Result<bool> {
        let mut earlier = self.uninstalled()?;
        earlier.retain(|id| {
            *id == installation || self.kept_of(*id).owner().is_ok_and(|known| known.as_ref() == Some(owner))
        });
        earlier.iter().try_for_each(|id| self.of(installation).inherit(&self.kept_of(*id)))?;
        Ok(!earlier.is_empty())
    }

    pub fn purge(&self, installation: InstallationId) -> anyhow::Result<()> {
        self.kept_of(installation).delete()
    }

    pub fn purge_expired(&self) -> anyhow::Result<()> {
        for installation in self.uninstalled()? {
            let since: Option<Uninstalled> = files::read_json(&self.kept_of(installation).path(SINCE))?;
            if since.is_none_or(|since| since.at < Timestamp::now() - KEPT_FOR) {
                self.purge(installation)?;
            }
        }
        Ok(())
    }
}
