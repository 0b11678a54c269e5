//! What the databases say of one vulnerability.

use std::collections::BTreeSet;

use super::address::Address;
use crate::model::{Advisory, Link};
use crate::repo::file_name;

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
