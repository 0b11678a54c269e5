//! A backup is one JSON file with what neither git nor GitHub could give back.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};

use super::{DataFolder, audit, decisions, files, findings, folder, teachings};
use crate::problem::Problem;

const PER_INSTALLATION: [&str; 4] = [decisions::FILE, findings::JOURNAL, teachings::FILE, audit::FILE];

#[derive(Serialize, Deserialize)]
struct Backup {
    /// By path in the data folder.
    files: BTreeMap<String, String>,
}

fn is_kept(path: &str) -> bool {
    match path.split('/').collect::<Vec<_>>()[..] {
        ["installations", id, name] => id.parse::<u64>().is_ok() && PER_INSTALLATION.contains(&name),
        _ => path == folder::CREDENTIALS,
    }
}

impl DataFolder {
    fn irreplaceable(&self) -> anyhow::Result<BTreeMap<String, String>> {
        let mut paths = vec![folder::CREDENTIALS.to_owned()];
        for id in self.installations()? {
            paths.extend(PER_INSTALLATION.map(|name| format!("installations/{id}/{name}")));
        }
        let read =
            |path: String| files::read(&self.path().join(&path)).map(|text| Some((path, text?))).transpose();
        paths.into_iter().filter_map(read).collect()
    }

    /// Safe while the server runs. It replaces an earlier backup, and no other file. Returns the
    /// paths that it saved.
    pub fn back_up(&self, to: &Path) -> anyhow::Result<Vec<String>> {
        let backup = Backup { files: self.irreplaceable()? };
        ensure!(
            !backup.files.is_empty(),
            Problem::new(
                format!("{} holds no credentials, decisions or votes to save", self.path().display()),
                "check that PRECFIX_DATA_DIR is the server's",
            )
        );
        ensure!(
            files::read_json::<Backup>(to).is_ok() || to.metadata().is_ok_and(|file| file.len() == 0),
            Problem::new(format!("{} exists, and is not a backup", to.display()), "choose another name")
        );
        files::write_json(to, &backup).map(|()| backup.files.into_keys().collect())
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
        ensure!(backup.files.keys().all(|path| is_kept(path)), not_one());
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
