//! Sweeps whole repositories for findings in the background, and keeps the results (Precfix, section 4.2).
//!
//! A sweep takes seconds, so no page runs one. They run one at a time, on half of the cores, which
//! leaves the rest to reviews.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use miner::{Reviewer, Source, Suggestion};

use crate::config::policy::Policy;

/// The findings that are kept of one sweep. GitHub's code scanning shows no more.
pub const MAX_FINDINGS: usize = 5000;

/// The findings that the cache may hold, at about a kilobyte each. Each sweep counts as one more.
pub const CACHED: usize = 100_000;

/// After this long, what could not be read is tried again: its mirror may have been cloned afresh.
const RETRY: Duration = Duration::from_secs(300);

/// The digest of all that a sweep's result depends on.
pub type Key = [u8; 32];

pub struct Order {
    pub key: Key,
    /// Whose it is. Installations take turns, so that a large one does not hold up the others.
    pub installation: String,
    pub source: Source,
    pub reviewer: Box<dyn FnOnce() -> Reviewer + Send>,
}

#[derive(Default)]
pub struct Sweep {
    /// Best first. None is in a generated file.
    pub findings: Vec<Suggestion>,
    /// How many more there were.
    pub left_out: usize,
    /// The files that were passed over, and why.
    pub warnings: Vec<String>,
    /// Whether something could not be read. A mere limit does not count.
    pub is_incomplete: bool,
}

struct Kept {
    sweep: Arc<Sweep>,
    made: Instant,
    used: Instant,
}

#[derive(Default)]
struct State {
    waiting: VecDeque<Order>,
    running: Option<Key>,
    has_thread: bool,
    done: HashMap<Key, Kept>,
}

#[derive(Default)]
pub struct Sweeps {
    state: Mutex<State>,
    progress: Condvar,
}

impl Sweeps {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Queues a sweep, unless its result is known or on its way.
    pub fn order(self: &Arc<Self>, order: Order) {
        let mut state = self.state();
        if let Some(kept) = state.done.get_mut(&order.key) {
            kept.used = Instant::now();
            if !kept.sweep.is_incomplete || kept.made.elapsed() < RETRY {
                return;
            }
        }
        if state.running == Some(order.key) {
            return;
        }
        state.enqueue(order);
        if !state.has_thread {
            let own = Arc::clone(self);
            state.has_thread = std::thread::Builder::new().spawn(move || own.work()).is_ok();
        }
    }

    /// A sweep's result, if it is there by the deadline. It blocks.
    pub fn result(&self, key: &Key, deadline: Instant) -> Option<Arc<Sweep>> {
        let patience = deadline.saturating_duration_since(Instant::now());
        let waited =
            self.progress.wait_timeout_while(self.state(), patience, |state| !state.done.contains_key(key));
        let (state, _) = waited.unwrap_or_else(PoisonError::into_inner);
        state.done.get(key).map(|kept| Arc::clone(&kept.sweep))
    }

    fn work(&self) {
        loop {
            let Some(order) = self.state().next() else { return };
            let (key, name) = (order.key, order.source.name().to_owned());
            let swept = catch_unwind(AssertUnwindSafe(|| sweep(order)))
                .unwrap_or_else(|_| Err(anyhow::anyhow!("it crashed")));
            let swept = swept.unwrap_or_else(|error| {
                tracing::warn!("cannot sweep {name}: {error:#}");
                // Any other error may name a path on the server.
                let warnings = match error.downcast_ref() {
                    Some(miner::Error::TooLarge(reason)) => vec![reason.to_string()],
                    _ => Vec::new(),
                };
                Sweep { warnings, is_incomplete: true, ..Sweep::default() }
            });
            self.state().keep(key, swept);
            self.progress.notify_all();
        }
    }
}

impl State {
    /// It takes the place of an earlier order for its repository, whose commit or templates are outdated.
    fn enqueue(&mut self, order: Order) {
        let is_same = |old: &&mut Order| {
            old.installation == order.installation && old.source.key() == order.source.key()
        };
        match self.waiting.iter_mut().find(is_same) {
            Some(old) => *old = order,
            None => self.waiting.push_back(order),
        }
    }

    /// With None, the thread must end.
    fn next(&mut self) -> Option<Order> {
        let order = self.waiting.pop_front();
        (self.running, self.has_thread) = (order.as_ref().map(|order| order.key), order.is_some());
        let order = order?;
        self.waiting.make_contiguous().sort_by_key(|other| other.installation == order.installation);
        Some(order)
    }

    fn keep(&mut self, key: Key, sweep: Sweep) {
        let now = Instant::now();
        self.done.insert(key, Kept { sweep: Arc::new(sweep), made: now, used: now });
        let mut by_use = Vec::from_iter(
            self.done.iter().map(|(key, kept)| (kept.used, *key, kept.sweep.findings.len() + 1)),
        );
        by_use.sort();
        let mut size = 0;
        for (_, key, own) in by_use.into_iter().rev() {
            size += own;
            if size > CACHED {
                self.done.remove(&key);
            }
        }
    }
}

fn sweep(Order { source, reviewer, .. }: Order) -> anyhow::Result<Sweep> {
    let pool =
        rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads().div_ceil(2)).build()?;
    let snapshot = source.snapshot()?;
    let review = pool.install(|| reviewer().check(source.key(), None, &snapshot, &|_| true));
    let mut findings = review.suggestions;
    // This reads a file in every folder on the way, which is too slow to repeat for each page.
    let mut generated = BTreeSet::from_iter(findings.iter().map(|each| each.path.clone()));
    generated.retain(|path| !Policy::default().covers(path, &|path| source.read(path)));
    findings.retain(|each| !generated.contains(&each.path));
    let left_out = findings.len().saturating_sub(MAX_FINDINGS);
    findings.truncate(MAX_FINDINGS);
    Ok(Sweep { findings, left_out, warnings: review.warnings, is_incomplete: review.is_incomplete })
}
