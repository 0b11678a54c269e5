//! A published security advisory, as the databases describe it.

use std::collections::BTreeSet;
use std::fmt;

/// A published vulnerability.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Advisory {
    /// Such as `CVE-2017-5638`.
    pub id: String,
    /// Its ids in other databases.
    pub aliases: BTreeSet<String>,
    /// What is wrong, with the summary first.
    pub text: String,
    /// When it became known.
    pub published: Option<jiff::Timestamp>,
    /// What it affects: `vendor:product`, `group:artifact` or `owner/repository`.
    pub products: BTreeSet<String>,
    /// The releases that fixed it.
    pub fixed: BTreeSet<String>,
    /// The last releases that had it.
    pub last_affected: BTreeSet<String>,
    /// Its references, and the links on their pages.
    pub links: BTreeSet<Link>,
}

/// Who lists a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Database {
    /// The National Vulnerability Database, and records that were made from it.
    Nvd,
    /// GitHub's advisories.
    GitHub,
    /// Debian's security tracker.
    Debian,
    /// Red Hat's Bugzilla.
    RedHat,
}

/// One edge of the reference network.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Link {
    /// Where the way to it starts.
    pub database: Database,
    /// The page that has the link; `None` for the database's own entry.
    pub page: Option<String>,
    /// Where it leads.
    pub url: String,
}

impl fmt::Display for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Nvd => "NVD",
            Self::GitHub => "GitHub",
            Self::Debian => "Debian",
            Self::RedHat => "Red Hat",
        })
    }
}
