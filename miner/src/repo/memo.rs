//! What is remembered about blobs and trees while a history is read.

use std::convert::Infallible;
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::{FileId, Folder};
use crate::model::Derived;

/// Above the size of one large repository, and far below that of its history.
const GENERATION: usize = 12_000;

#[derive(Default)]
pub(crate) struct Memo {
    pub folders: Recent<Arc<Folder>>,
    /// What `java` has worked out from blobs.
    pub java: Derived,
}

/// Keeps the values used in this generation and the last.
pub(crate) struct Recent<V>(Mutex<[FxHashMap<FileId, V>; 2]>);

impl<V> Default for Recent<V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<V: Clone> Recent<V> {
    /// `compute` runs unlocked, and may itself use this memo.
    pub fn get_or(&self, id: FileId, compute: impl FnOnce() -> V) -> V {
        let Ok(value) = self.try_get_or(id, || Ok::<_, Infallible>(compute()));
        value
    }

    /// A failure is not remembered, since a damaged repository may be mended.
    pub fn try_get_or<E>(&self, id: FileId, compute: impl FnOnce() -> Result<V, E>) -> Result<V, E> {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let older = match &mut *lock() {
            [current, older] => match current.get(&id) {
                Some(value) => return Ok(value.clone()),
                None => older.remove(&id),
            },
        };
        let value = older.map_or_else(compute, Ok)?;
        let [current, older] = &mut *lock();
        if current.len() >= GENERATION {
            *older = std::mem::take(current);
        }
        current.insert(id, value.clone());
        Ok(value)
    }
}
