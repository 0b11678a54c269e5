//! What the latest minings left in memory, which makes the one after the next push quick.

use std::sync::{Mutex, MutexGuard, PoisonError};

use miner::MiningMemory;

use crate::model::InstallationId;

/// Each holds the pairs of a whole installation. The others are read from their caches.
const INSTALLATIONS: usize = 2;

/// The latest first.
#[derive(Default)]
pub struct Memories(Mutex<Vec<(InstallationId, MiningMemory)>>);

impl Memories {
    fn lock(&self) -> MutexGuard<'_, Vec<(InstallationId, MiningMemory)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn of(&self, id: InstallationId) -> MiningMemory {
        let mut latest = self.lock();
        let own = latest.iter().position(|(owner, _)| *owner == id);
        let memory = own.map(|position| latest.remove(position).1).unwrap_or_default();
        latest.truncate(INSTALLATIONS - 1);
        latest.insert(0, (id, memory.clone()));
        memory
    }

    pub fn forget(&self, id: InstallationId) {
        self.lock().retain(|(owner, _)| *owner != id);
    }
}
