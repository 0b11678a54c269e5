//! The ids of installations, repositories, pull requests and advisories.

use std::fmt;

use serde::{Deserialize, Serialize};

/// One organization's or user's installation of the App.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct InstallationId(pub u64);

/// Unlike its name, a repository's id survives renames and transfers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct RepositoryId(pub u64);

impl fmt::Display for InstallationId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Display for RepositoryId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PullId {
    pub repository: RepositoryId,
    pub number: u64,
}

/// Returns an advisory's id as the databases spell it: `CVE-2021-44228`, `GHSA-jfh8-c2jp-5v3q`.
pub fn parse_advisory_id(text: &str) -> Result<String, String> {
    let id = text.trim().to_lowercase();
    let is_number = |part: &str| part.len() >= 4 && part.bytes().all(|byte| byte.is_ascii_digit());
    let is_code = |part: &&str| part.len() == 4 && part.bytes().all(|byte| byte.is_ascii_alphanumeric());
    match &Vec::from_iter(id.split('-'))[..] {
        ["cve", year, number] if is_number(year) && is_number(number) => Ok(id.to_uppercase()),
        ["ghsa", parts @ ..] if parts.len() == 3 && parts.iter().all(is_code) => {
            Ok(format!("GHSA-{}", parts.join("-")))
        }
        _ => Err("write it like CVE-2021-44228 or GHSA-jfh8-c2jp-5v3q".to_owned()),
    }
}
