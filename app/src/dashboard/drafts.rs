//! The teaching forms that were sent lately. Each gets an address, so that Back, a refusal or a new
//! sign-in leads to what was typed. They are kept in memory only.
//!
//! An address cannot be guessed, and its page checks the reader's access like any other.

use std::collections::{HashMap, VecDeque};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::access::Fields;
use crate::model::secret;

/// The field that holds a draft's key.
pub const KEY: &str = "kept";

/// The field of a draft that holds the path to which it was sent.
pub const SENT_TO: &str = "sent_to";

/// Long enough for a tab that was left open overnight.
const LIFE: Duration = Duration::from_secs(24 * 3600);

/// What one sender's drafts may take. Each further one pushes out their oldest.
const BYTES_PER_SENDER: usize = 4 << 20;

/// Counted for each draft, so that empty ones are limited too.
const OVERHEAD_BYTES: usize = 1024;

/// An account's id. All who are signed out count as one, so they cannot push out anyone else's drafts.
type Sender = Option<u64>;

struct Kept {
    key: String,
    form: String,
    at: Instant,
}

#[derive(Default)]
pub struct Drafts(Mutex<HashMap<Sender, VecDeque<Kept>>>);

/// The page of a draft, below an installation's address.
pub fn path(key: &str) -> String {
    format!("/teach?{KEY}={key}")
}

impl Drafts {
    fn live(&self) -> MutexGuard<'_, HashMap<Sender, VecDeque<Kept>>> {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        all.retain(|_, own| {
            own.retain(|kept| kept.at.elapsed() < LIFE);
            !own.is_empty()
        });
        all
    }

    /// Returns its key.
    pub fn keep(&self, sender: Sender, form: &Fields) -> String {
        let (mut all, key) = (self.live(), secret::random());
        let own = all.entry(sender).or_default();
        own.push_front(Kept { key: key.clone(), form: form.encoded(), at: Instant::now() });
        let mut bytes = 0;
        own.retain(|kept| {
            bytes += kept.form.len() + OVERHEAD_BYTES;
            bytes <= BYTES_PER_SENDER
        });
        key
    }

    pub fn get(&self, key: &str) -> Option<Fields> {
        self.live().values().flatten().find(|kept| kept.key == key).map(|kept| Fields::decoded(&kept.form))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_of_drafts_pushes_out_only_its_senders_oldest() {
        let (drafts, large) =
            (Drafts::default(), Fields::decoded(&format!("before={}", "a".repeat(1 << 20))));
        let own = drafts.keep(Some(1), &Fields::decoded("before=a+%26%26+b&csrf=secret"));

        let flood = Vec::from_iter((0..4).map(|_| drafts.keep(None, &large)));

        assert_eq!(
            Vec::from_iter(flood.iter().map(|key| drafts.get(key).is_some())),
            [false, true, true, true]
        );
        let own = drafts.get(&own).unwrap();
        assert_eq!((own.get("before"), own.has("csrf")), ("a && b", false));
    }
}
