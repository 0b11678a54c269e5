//! Tells which of the repositories in a template file a clone is.

use super::{Identity, Repository};
use crate::model::{KnownRepository, TemplateSet};

impl TemplateSet {
    /// The key under which these templates know a clone: by its root commits, then by its origin.
    pub fn recognize(&self, repository: &Repository) -> Option<&str> {
        if let Some(known) = self.evident(repository) {
            return Some(&known.key);
        }
        let history =
            repository.resolve("HEAD").and_then(|head| repository.reader().history(head)).unwrap_or_default();
        let Identity { roots, origin } = repository.identity(&history);
        let related = |known: &KnownRepository| known.roots.iter().any(|root| roots.contains(root));
        let same_origin = |known: &KnownRepository| origin.is_some() && known.origin == origin;
        // Forks share their roots, and then the origin tells them apart.
        let best = self.repositories.iter().rev().max_by_key(|known| (related(known), same_origin(known)))?;
        (related(best) || same_origin(best)).then_some(&best.key)
    }

    /// The only one with this origin whose first commit the clone holds. That spares a hook a walk
    /// through the whole history.
    fn evident(&self, repository: &Repository) -> Option<&KnownRepository> {
        let origin = repository.origin();
        let mut candidates = (self.repositories.iter()).filter(|known| {
            known.origin == origin && known.roots.iter().any(|root| repository.resolve(root).is_ok())
        });
        candidates.next().filter(|_| candidates.next().is_none())
    }
}
