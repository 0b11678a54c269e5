//! Reads a repository's config file, and goes on with the last sound one while it has a mistake.

use anyhow::Context;
use sha2::{Digest, Sha256};

use super::{Installation, Roster, marker};
use crate::github::{Repository, RepositoryId, Thread};
use crate::policy::{self, File, Mistake, Policy};
use crate::render::answer;

pub struct Settings {
    /// None if the file has a mistake, and no sound version of it is known.
    pub file: Option<File>,
    pub flaw: Option<Flaw>,
}

/// A mistake in one version of one repository's file.
pub struct Flaw {
    home: RepositoryId,
    pub mistake: Mistake,
    digest: String,
}

impl Flaw {
    fn log(&self) {
        tracing::warn!("{} of repository {}, {}", policy::PATHS[0], self.home, self.mistake);
    }
}

fn sound_note(home: RepositoryId) -> String {
    format!("config/{home}")
}

impl Installation {
    fn last_sound(&self, home: RepositoryId) -> anyhow::Result<Option<File>> {
        Ok(self.notes.get::<String>(&sound_note(home))?.and_then(|text| File::parse(text.as_bytes()).ok()))
    }

    /// `content` is empty where there is no file.
    pub fn settings(&self, home: RepositoryId, content: &[u8]) -> anyhow::Result<Settings> {
        match File::parse(content) {
            Ok(file) => {
                let (note, text) = (sound_note(home), crate::text::decode(content));
                if text.is_empty() {
                    self.notes.remove(&note)?;
                } else if self.notes.get::<String>(&note)?.as_deref() != Some(&text) {
                    self.notes.set(&note, &text)?;
                }
                Ok(Settings { file: Some(file), flaw: None })
            }
            Err(mistake) => {
                let flaw = Flaw { home, mistake, digest: hex::encode(&Sha256::digest(content)[..8]) };
                Ok(Settings { file: self.last_sound(home)?, flaw: Some(flaw) })
            }
        }
    }

    /// From the default branch of its mirror, so that a pull request cannot change how it is
    /// reviewed. It blocks.
    pub fn own_settings(&self, repository: RepositoryId) -> anyhow::Result<(File, Option<Flaw>)> {
        let mirror = miner::Repository::open(&self.folder.mirror(repository)).ok();
        let Some((head, mirror)) = mirror.and_then(|mirror| Some((mirror.resolve("HEAD").ok()?, mirror)))
        else {
            return Ok((self.last_sound(repository)?.unwrap_or_default(), None));
        };
        let content = policy::PATHS.iter().find_map(|path| mirror.read(head, path)).unwrap_or_default();
        let Settings { file, flaw } = self.settings(repository, &content)?;
        Ok((file.unwrap_or_else(|| File::cautious(&content)), flaw))
    }

    /// A repository's own settings over its organization's. It blocks.
    pub fn policy(&self, roster: &Roster, repository: RepositoryId) -> anyhow::Result<Policy> {
        Ok(roster.policy(self.own_settings(repository)?.0))
    }

    /// Says on a pull request what is wrong, unless that was said on any before. If `is_silent`, only
    /// the log hears it.
    pub async fn report(
        &self,
        flaw: &Flaw,
        reviewed: &Repository,
        thread: &Thread<'_>,
        is_silent: bool,
    ) -> anyhow::Result<()> {
        if is_silent {
            flaw.log();
            return Ok(());
        }
        let note = format!("reported/{}", flaw.home);
        if self.notes.get::<String>(&note)?.as_ref() == Some(&flaw.digest) {
            return Ok(());
        }
        flaw.log();
        let bot = self.services.github.bot_login().await?;
        let remarks = thread.remarks().await.context("listing the comments")?;
        let ours = remarks.iter().filter(|remark| remark.is_by(bot));
        if ours.map(|remark| marker::field(&remark.body, "config")).all(|said| said != Some(&flaw.digest)) {
            let text = answer::mistake(&flaw.mistake, flaw.home == reviewed.id);
            thread
                .remark(&marker::marked(&text, &[("config", &flaw.digest)]))
                .await
                .context("reporting a mistake")?;
        }
        self.notes.set(&note, &flaw.digest)
    }
}
