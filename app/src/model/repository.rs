//! A repository and its owner, as GitHub describes them.

use serde::{Deserialize, Serialize};

use super::RepositoryId;

/// The account that an installation is on. It stays the same when the App is installed again.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Owner {
    pub id: u64,
    /// Enterprises are numbered apart from users and organizations.
    pub is_enterprise: bool,
}

#[derive(Clone, Deserialize)]
pub struct Repository {
    pub id: RepositoryId,
    pub full_name: String,
    /// True for internal repositories too.
    pub private: bool,
    #[serde(default)]
    pub fork: bool,
    #[serde(default)]
    pub archived: bool,
    /// Its main language.
    pub language: Option<String>,
    /// Changes with a push to any branch.
    pub pushed_at: Option<String>,
}

impl Repository {
    /// The name without its owner: `shop` for `acme/shop`.
    pub fn name(&self) -> &str {
        self.full_name.rsplit('/').next().unwrap_or_default()
    }
}
