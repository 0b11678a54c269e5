//! What a process that mines again and again keeps from one mining to the next.

use std::fmt;
use std::sync::Arc;

use super::{Options, Progress, RepositoryData};
use crate::learn::generalize::memo::{Memo, Table, digest};
use crate::model::{CommitId, Error, Profile};
use crate::repo::Source;

/// Spares a mining what earlier ones have done: reading the cache of each repository that has not
/// changed, and generalizing the pairs that have not. It never changes the result.
///
/// It holds the pairs of every repository that was lately mined with it. Its clones share them.
#[derive(Clone, Default)]
pub struct MiningMemory(Arc<Tables>);

#[derive(Default)]
struct Tables {
    /// Only the latest of each repository.
    repositories: Table<(CommitId, Arc<RepositoryData>)>,
    generalized: Memo,
}

impl fmt::Debug for MiningMemory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MiningMemory").finish_non_exhaustive()
    }
}

impl MiningMemory {
    pub(super) fn begin_mining(&self) {
        self.0.repositories.begin_mining();
    }

    pub(super) fn generalized(&self) -> &Memo {
        &self.0.generalized
    }
}

/// A repository's data, from the memory of `options` if that has it.
pub(super) fn read(
    source: &Source,
    options: &Options,
    progress: &(dyn Fn(Progress<'_>) + Sync),
) -> Result<Arc<RepositoryData>, Error> {
    let read = || RepositoryData::read(source, options, false, progress).map(Arc::new);
    // A fix may be traced to any branch, so with advisories the head does not tell what has changed.
    let depends_on_head_alone = source.advisories.is_empty() && options.until.is_none();
    let Some(MiningMemory(tables)) = options.memory.as_ref().filter(|_| depends_on_head_alone) else {
        return read();
    };
    let is_paper = options.profile == Profile::Paper;
    let key = digest(&(&source.key, &source.name, source.repository.origin(), source.is_upstream, is_paper));
    if let Some((_, data)) = tables.repositories.get(key).filter(|(head, _)| *head == source.head) {
        return Ok(data);
    }
    let data = read()?;
    // What a clone lacks may come later.
    if !data.is_damaged && data.warnings.is_empty() {
        tables.repositories.set(key, (source.head, Arc::clone(&data)));
    }
    Ok(data)
}
