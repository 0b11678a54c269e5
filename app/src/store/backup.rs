//! A backup is one JSON file with what neither git nor GitHub could give back.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, bail, ensure};
use serde::{Deserialize, Serialize};

use super::irreplaceable::check_for;
use super::{DataFolder, audit, comment_records, files, folder, settings};
use crate::model::Problem;

#[derive(Serialize, Deserialize)]
struct Backup {
    /// By path in the data folder.
    files: BTreeMap<String, String>,
}

impl DataFolder {
    /// Safe while the server runs. It replaces an earlier backup, and no other file. Returns the
    /// paths that it saved.
    pub fn back_up(&self, to: &Path) -> anyhow::Result<Vec<String>> {
        let backup = Backup { files: self.irreplaceable().context("nothing was saved")? };
        ensure!(
            !backup.files.is_empty(),
            Problem::new(
                format!("{} holds no credentials, decisions or votes to save", self.path().display()),
                "check that PRECFIX_DATA_DIR is the server's",
            )
        );
        let earlier = files::read_json::<Backup>(to);
        ensure!(
            earlier.is_ok() || to.metadata().is_ok_and(|file| file.len() == 0),
            Problem::new(format!("{} exists, and is not a backup", to.display()), "choose another name")
        );
        let earlier = earlier.ok().flatten();
        if let Some(path) = earlier.and_then(|earlier| self.lost_since(earlier, &backup)) {
            bail!(Problem::new(
                format!(
                    "{path} is in {}, but all or part of it is now missing; nothing was saved",
                    to.display()
                ),
                "restore it from that backup, or choose another name for this one",
            ));
        }
        files::write_json(to, &backup).map(|()| backup.files.into_keys().collect())
    }

    /// A file that has lost something while its installation is still there. Precfix deletes none of
    /// these files but the organization's settings, and no vote or line of the audit log.
    fn lost_since(&self, earlier: Backup, now: &Backup) -> Option<String> {
        let is_lost = |(path, was): &(String, String)| {
            let is_kept = |text: &String| match path.rsplit('/').next() {
                Some(audit::FILE) => was.lines().count() <= text.lines().count(),
                Some(comment_records::JOURNAL) => {
                    comment_records::keys_in(was).is_subset(&comment_records::keys_in(text))
                }
                _ => true,
            };
            path.starts_with(folder::INSTALLED)
                && !path.ends_with(settings::DEFAULTS)
                && self.path().join(path).parent().is_some_and(Path::exists)
                && !now.files.get(path).is_some_and(is_kept)
        };
        earlier.files.into_iter().find(is_lost).map(|(path, _)| path)
    }

    /// Refuses a folder that is in use. Returns how many files it wrote.
    pub fn restore(&self, from: &Path) -> anyhow::Result<usize> {
        let not_one = || {
            Problem::new(
                format!("cannot read a backup from {}", from.display()),
                "give a file that `precfix backup` wrote",
            )
        };
        let backup: Backup = files::read_json(from)
            .and_then(|read| read.context("there is no such file"))
            .with_context(not_one)?;
        for (path, text) in &backup.files {
            check_for(path).with_context(not_one)?(text.as_bytes(), Path::new(path)).context(
                Problem::new(
                    format!("the backup {} holds a damaged file; nothing was restored", from.display()),
                    "restore an earlier backup",
                ),
            )?;
        }
        ensure!(
            !self.path().join(super::SLED).exists() && self.irreplaceable()?.is_empty(),
            Problem::new(
                format!("{} already holds a server's data", self.path().display()),
                "stop the server and move that folder aside, or choose another with PRECFIX_DATA_DIR",
            )
        );
        self.create()?;
        backup.files.iter().try_for_each(|(path, text)| files::write(&self.path().join(path), text))?;
        Ok(backup.files.len())
    }
}
