//! What is being done to each repository right now, for the dashboard to show.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use miner::{Progress, Stage};

#[derive(Clone, Copy)]
pub enum Activity {
    Fetching,
    Mining {
        stage: Stage,
        done: usize,
        total: usize,
    },
    /// Mining has moved on to the others.
    Read,
    /// The last fetch failed.
    Behind,
}

/// By the repository's name.
#[derive(Default)]
pub struct Activities(Mutex<HashMap<String, Activity>>);

impl Activities {
    fn lock(&self) -> MutexGuard<'_, HashMap<String, Activity>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn of(&self, repository: &str) -> Option<Activity> {
        self.lock().get(repository).copied()
    }

    pub fn set(&self, repository: &str, activity: Option<Activity>) {
        match activity {
            Some(activity) => self.lock().insert(repository.to_owned(), activity),
            None => self.lock().remove(repository),
        };
    }

    pub fn report(&self, Progress { stage, repository, done, total, .. }: Progress<'_>) {
        const EVERY: usize = 50;
        if (done % EVERY == 0 || done == total) && !matches!(self.of(repository), Some(Activity::Behind)) {
            self.set(
                repository,
                Some(if done < total { Activity::Mining { stage, done, total } } else { Activity::Read }),
            );
        }
    }

    /// Clears the progress once a mining has ended. Failed fetches stay listed.
    pub fn settle(&self) {
        self.lock().retain(|_, activity| matches!(activity, Activity::Behind));
    }
}
