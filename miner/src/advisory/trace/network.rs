//! Step 1 of Tracer: the ways from an advisory through its references to commits.

use std::collections::{BTreeMap, BTreeSet};

use super::Database;
use super::address::{Address, LinkKind, leads_on};
use super::history::{History, Position};
use crate::model::Advisory;

/// Pages that all link each other have more ways through them than could be listed.
const MAX_STEPS: usize = 20_000;

/// One way to a commit.
#[derive(Clone)]
pub(super) struct Way {
    pub steps: Vec<String>,
    pub weight: f64,
}

#[derive(Default)]
pub(super) struct Network {
    pub ways: BTreeMap<Position, Vec<Way>>,
    /// What a commit may call the advisory's issues and bulletins by, and the way to each.
    pub keys: BTreeMap<String, Vec<String>>,
}

type Links<'a> = BTreeMap<Address, &'a str>;

struct Walk<'a> {
    history: &'a History<'a>,
    pages: BTreeMap<Address, Links<'a>>,
    depth: usize,
    steps_left: usize,
    found: Network,
}

impl Network {
    pub fn new(history: &History<'_>, advisory: &Advisory, depth: usize) -> Self {
        let (mut roots, mut pages) =
            (BTreeMap::<Database, Links<'_>>::new(), BTreeMap::<_, Links<'_>>::new());
        for link in &advisory.links {
            match &link.page {
                None => roots.entry(link.database).or_default().insert(Address::new(&link.url), &link.url),
                Some(page) if leads_on(page, &link.url) => {
                    pages.entry(Address::new(page)).or_default().insert(Address::new(&link.url), &link.url)
                }
                Some(_) => None,
            };
        }
        // A recorded list may have a page's links and lack the link to the page.
        let linked = BTreeSet::from_iter(roots.values().chain(pages.values()).flat_map(Links::keys).cloned());
        for (database, page) in
            advisory.links.iter().filter_map(|link| Some((link.database, link.page.as_ref()?)))
        {
            if !linked.contains(&Address::new(page)) {
                roots.entry(database).or_default().insert(Address::new(page), page);
            }
        }
        let mut walk = Walk { history, pages, depth, steps_left: MAX_STEPS, found: Self::default() };
        for (database, links) in &roots {
            let weight = if matches!(database, Database::Nvd | Database::GitHub) { 1.0 } else { 0.5 };
            walk.follow(links, &Way { steps: vec![database.to_string()], weight });
        }
        walk.found
    }
}

impl Walk<'_> {
    fn follow(&mut self, links: &Links<'_>, way: &Way) {
        // The advisory itself is a layer, and so is what these links lead to.
        if way.steps.len() + 2 > self.depth {
            return;
        }
        let mut reached = BTreeSet::new();
        for (address, url) in
            links.iter().filter(|(address, _)| way.steps.iter().all(|step| Address::new(step) != **address))
        {
            let Some(left) = self.steps_left.checked_sub(1) else { return };
            self.steps_left = left;
            let steps = [&way.steps[..], &[url.to_string()]].concat();
            if address.kind() == LinkKind::Patch {
                for commit in
                    self.history.linked_by(address).into_iter().filter(|commit| reached.insert(*commit))
                {
                    self.found
                        .ways
                        .entry(commit)
                        .or_default()
                        .push(Way { steps: steps.clone(), weight: way.weight });
                }
                continue;
            }
            let number = address.number().filter(|_| address.is_within(self.history.name()));
            let key = number.map(|number| format!("#{number}")).or(address.key().map(str::to_uppercase));
            // Issues further on are merely related to it.
            if let Some(key) = key.filter(|_| way.steps.len() == 1) {
                self.found.keys.entry(key).or_insert(steps.clone());
            }
            if let Some(links) = self.pages.get(address).cloned() {
                self.follow(&links, &Way { steps, weight: way.weight / 2.0 });
            }
        }
    }
}
