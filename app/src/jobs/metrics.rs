//! Counts for monitoring. None of them names an installation or a repository.

use std::sync::atomic::{AtomicU64, Ordering};

#[derive(Clone, Copy)]
pub enum Counter {
    Deliveries,
    RefusedDeliveries,
    Suggestions,
    FailedAttempts,
    PollRounds,
}

/// In the order of [`Counter`].
const DESCRIPTIONS: [(&str, &str); 5] = [
    ("deliveries", "Webhooks with a right signature."),
    ("refused_deliveries", "Webhooks with a wrong signature."),
    ("suggestions", "Suggestion comments posted."),
    ("failed_attempts", "Attempts at a job that ended in an error."),
    ("poll_rounds", "Times that reading the votes was queued."),
];

/// Totals since the server started.
#[derive(Default)]
pub struct Counters([AtomicU64; DESCRIPTIONS.len()]);

impl Counters {
    pub fn add(&self, counter: Counter, amount: usize) {
        self.0[counter as usize].fetch_add(amount as u64, Ordering::SeqCst);
    }

    /// Each one's name, description and value.
    pub fn read(&self) -> Vec<(&'static str, &'static str, u64)> {
        DESCRIPTIONS
            .iter()
            .zip(&self.0)
            .map(|((name, help), value)| (*name, *help, value.load(Ordering::SeqCst)))
            .collect()
    }
}
