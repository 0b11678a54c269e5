//! What the databases say of one vulnerability.

use std::collections::BTreeSet;
use std::fmt;

use super::address::Address;
use crate::repo::file_name;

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

fn words(name: &str) -> BTreeSet<String> {
    let words = name.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect()
}

impl Advisory {
    /// Its id and aliases.
    pub fn names(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.id).chain(&self.aliases)
    }

    /// Takes in another record of the same vulnerability. A CVE id is preferred to any other.
    pub fn absorb(&mut self, other: Self) {
        self.aliases.extend(other.aliases.into_iter().chain([other.id, self.id.clone()]));
        if let Some(cve) =
            self.aliases.iter().find(|name| name.starts_with("CVE-")).filter(|_| !self.id.starts_with("CVE-"))
        {
            self.id = cve.clone();
        }
        self.aliases.remove(&self.id);
        if !self.text.contains(&other.text) {
            self.text = format!("{}\n{}", self.text, other.text).trim().to_owned();
        }
        self.published = self.published.into_iter().chain(other.published).min();
        self.products.extend(other.products);
        self.fixed.extend(other.fixed);
        self.last_affected.extend(other.last_affected);
        self.links.extend(other.links);
    }

    /// A record also lists the products that only contain the flawed one, which its text names.
    pub(super) fn is_chiefly_about(&self, repository: &str) -> bool {
        let own = words(file_name(repository));
        self.products.len() <= 1
            || own.is_subset(&words(&self.text))
            || self.products.iter().all(|product| own.is_subset(&words(product)))
    }

    /// Whether it is about the repository of this name. One that names no product may be about any.
    pub(super) fn concerns(&self, repository: &str) -> bool {
        let own = words(file_name(repository));
        let is_own = |product: &String| {
            let name = words(product.rsplit([':', '/']).next().unwrap_or_default());
            !own.is_empty()
                && (own.is_subset(&words(product))
                    || name.intersection(&own).count() * 2 > name.union(&own).count())
        };
        let is_linked = |link: &Link| link.page.is_none() && Address::new(&link.url).is_within(repository);
        self.products.is_empty() || self.products.iter().any(is_own) || self.links.iter().any(is_linked)
    }
}
