//! The files that neither git nor GitHub could give back, and the check that they can be read.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Context;
use serde::de::DeserializeOwned;

use super::uninstalled::{self, Uninstalled};
use super::{
    Act, DataFolder, Decisions, Defaults, Folder, SavedCredentials, Teachings, audit, comment_records,
    decisions, files, folder, former, settings, teachings,
};
use crate::model::{CommentRecord, Owner};

/// Takes a file's content, and its path for the message.
type Check = fn(&[u8], &Path) -> anyhow::Result<()>;

const PER_INSTALLATION: [(&str, Check); 8] = [
    (decisions::FILE, whole::<Decisions>),
    (comment_records::JOURNAL, each_line::<CommentRecord>),
    (teachings::FILE, whole::<Teachings>),
    (audit::FILE, each_line::<Act>),
    (former::FILE, whole::<former::Former>),
    (settings::DEFAULTS, whole::<Defaults>),
    (uninstalled::OWNER, whole::<Owner>),
    (uninstalled::SINCE, whole::<Uninstalled>),
];

fn whole<T: DeserializeOwned>(content: &[u8], path: &Path) -> anyhow::Result<()> {
    files::from_json::<T>(content, path).map(drop)
}

fn each_line<T: DeserializeOwned>(content: &[u8], path: &Path) -> anyhow::Result<()> {
    (1..).zip(files::whole_lines(content)).try_for_each(|(number, line): (usize, _)| {
        whole::<T>(line, path).with_context(|| format!("line {number}"))
    })
}

/// The check for a path in the data folder; None unless it is one of these files.
pub(super) fn check_for(path: &str) -> Option<Check> {
    match path.split('/').collect::<Vec<_>>()[..] {
        [folder::INSTALLED | uninstalled::FOLDER, id, name] if id.parse::<u64>().is_ok() => {
            PER_INSTALLATION.iter().find(|(known, _)| *known == name).map(|(_, check)| *check)
        }
        [folder::CREDENTIALS] => Some(whole::<SavedCredentials>),
        _ => None,
    }
}

impl DataFolder {
    /// The content of each, by its path in the data folder. One that is damaged is an error.
    pub fn irreplaceable(&self) -> anyhow::Result<BTreeMap<String, String>> {
        let mut paths = vec![folder::CREDENTIALS.to_owned()];
        for parent in [folder::INSTALLED, uninstalled::FOLDER] {
            for id in self.installations_in(parent)? {
                let folder = self.folder_in(parent, id);
                folder.decisions().and_then(|_| folder.teachings())?;
                paths.extend(PER_INSTALLATION.map(|(name, _)| format!("{parent}/{id}/{name}")));
            }
        }
        let mut found = BTreeMap::new();
        for path in paths {
            let full = self.path().join(&path);
            let Some((mut content, check)) = files::read_bytes(&full)?.zip(check_for(&path)) else {
                continue;
            };
            check(&content, &full)?;
            if path.ends_with(".jsonl") {
                content.truncate(files::whole_lines(&content).map(<[u8]>::len).sum());
            }
            found.insert(path, String::from_utf8(content)?);
        }
        Ok(found)
    }
}

impl Folder {
    /// The names of this installation's irreplaceable files that cannot be read.
    pub fn damage(&self) -> Vec<&'static str> {
        let is_sound = |name: &str, check: Check| {
            let path = self.path(name);
            match name {
                decisions::FILE => self.decisions().is_ok(),
                teachings::FILE => self.teachings().is_ok(),
                _ => files::read_bytes(&path)
                    .is_ok_and(|read| read.is_none_or(|content| check(&content, &path).is_ok())),
            }
        };
        PER_INSTALLATION
            .iter()
            .filter(|(name, check)| !is_sound(name, *check))
            .map(|(name, _)| *name)
            .collect()
    }
}
