//! Reads a repository's config file, and goes on with the last sound one while it has a mistake or
//! cannot be read. Neither is ever taken for an absent file.

use anyhow::Context;
use sha2::{Digest, Sha256};

use super::{Installation, Inventory, marker};
use crate::github::Thread;
use crate::mirror::Mirror;
use crate::model::RepositoryId;

use crate::config::policy::{self, File, Mistake, Policy};
use crate::model::PullId;
use crate::render::answer;

pub struct LoadedPolicy {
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

/// The content of a config file, which is empty where there is none; or why it has no content.
pub type Text<'a> = Result<&'a [u8], &'a str>;

impl Installation {
    fn last_sound(&self, home: RepositoryId) -> anyhow::Result<Option<File>> {
        Ok(self.folder.settings(home)?.map(|text| File::parse(text.as_bytes())).transpose()?)
    }

    /// It blocks.
    pub fn settings(&self, home: RepositoryId, text: Text<'_>) -> anyhow::Result<LoadedPolicy> {
        let content = text.unwrap_or_else(str::as_bytes);
        match text.map_err(|cause| Mistake { line: 1, cause: cause.to_owned() }).and_then(File::parse) {
            Ok(file) => {
                self.folder.save_settings(home, &crate::model::text::normalized(content))?;
                Ok(LoadedPolicy { file: Some(file), flaw: None })
            }
            Err(mistake) => {
                let flaw = Flaw { home, mistake, digest: hex::encode(&Sha256::digest(content)[..8]) };
                // If there was no file before, there are no earlier settings to fall back on.
                let had_one = self.folder.settings(home)?.is_some_and(|text| !text.is_empty());
                Ok(LoadedPolicy { file: self.last_sound(home)?.filter(|_| had_one), flaw: Some(flaw) })
            }
        }
    }

    /// From the default branch of its mirror, so that a pull request cannot change how it is
    /// reviewed. It is an error if the mirror is damaged and no earlier settings are known. It blocks.
    pub fn own_settings(&self, repository: RepositoryId) -> anyhow::Result<(File, Option<Flaw>)> {
        let dir = self.folder.mirror(repository);
        // Every review asks this of each sibling.
        let (tip, known) = (Mirror::tip(&dir), self.memory().settings.get(&repository).cloned());
        if let Some((_, file)) = known.filter(|(read_at, _)| Some(*read_at) == tip) {
            return Ok((file, None));
        }
        let mut read_at = None;
        let mut read = || {
            let mirror = miner::Repository::open(&dir)?;
            let head = *read_at.insert(mirror.resolve("HEAD")?);
            policy::PATHS.iter().find_map(|path| mirror.read_followed(head, path).transpose()).transpose()
        };
        let content = match read() {
            Ok(content) => Ok(content.unwrap_or_default()),
            Err(miner::Error::BrokenLink(cause) | miner::Error::TooLarge(cause)) => Err(cause),
            Err(miner::Error::MissingPath(_) | miner::Error::EmptyRepository(_)) => {
                return Ok((self.last_sound(repository)?.unwrap_or_default(), None));
            }
            Err(error) => {
                self.distrust_mirror(repository);
                let known =
                    self.last_sound(repository)?.ok_or(error).context("reading the repository's settings")?;
                return Ok((known, None));
            }
        };
        let text = content.as_deref().map_err(String::as_str);
        let LoadedPolicy { file, flaw } = self.settings(repository, text)?;
        if let Some(sound) = read_at.zip(file.clone()).filter(|_| flaw.is_none()) {
            self.memory().settings.insert(repository, sound);
        }
        Ok((file.unwrap_or_else(|| File::cautious(text.unwrap_or_default())), flaw))
    }

    /// A repository's own settings over its organization's. It blocks.
    pub fn policy(&self, inventory: &Inventory, repository: RepositoryId) -> anyhow::Result<Policy> {
        Ok(inventory.policy(self.own_settings(repository)?.0))
    }

    /// Says on a pull request what is wrong, unless that was said on any before. If `is_silent`, only
    /// the log hears it.
    pub async fn report(
        &self,
        flaw: &Flaw,
        pull: PullId,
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
        let write = self.write(pull, &flaw.digest);
        if ours.map(|remark| marker::field(&remark.body, "config")).all(|said| said != Some(&flaw.digest)) {
            let text = answer::mistake(&flaw.mistake, flaw.home == pull.repository);
            let body = marker::marked(&text, &[("config", &flaw.digest)]);
            write.send(thread.remark(&body)).await.context("reporting a mistake")?;
        }
        write.settle()?;
        self.notes.set(&note, &flaw.digest)
    }
}
