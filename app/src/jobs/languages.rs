//! Which repositories have Java. GitHub works that out some time after a push, so a "no" is asked again.

use std::time::Instant;

use super::Installation;
use crate::model::Repository;

/// After so many poll intervals from the answer before: by default five minutes, and at last a day.
const POLLS_UNTIL_ASKED_AGAIN: [u32; 5] = [1, 4, 16, 64, 288];

/// GitHub's latest "no" about a repository, and how many came before it since the last push.
pub struct Doubt {
    at: Instant,
    earlier: usize,
}

impl Doubt {
    fn is_due(&self, installation: &Installation) -> bool {
        let polls = POLLS_UNTIL_ASKED_AGAIN.get(self.earlier);
        polls.is_some_and(|polls| self.at.elapsed() > installation.services.poll_interval * *polls)
    }
}

pub fn are_due(installation: &Installation) -> bool {
    installation.memory().without_java.values().any(|doubt| doubt.is_due(installation))
}

pub async fn has_java(
    installation: &Installation,
    repository: &Repository,
    is_pushed_to: bool,
) -> anyhow::Result<bool> {
    let earlier = match installation.memory().without_java.get(&repository.id).filter(|_| !is_pushed_to) {
        Some(doubt) if !doubt.is_due(installation) => return Ok(false),
        doubt => doubt.map_or(0, |doubt| doubt.earlier + 1),
    };
    let has_java = installation.client()?.has_java(repository).await?;
    if !has_java {
        installation.memory().without_java.insert(repository.id, Doubt { at: Instant::now(), earlier });
    }
    Ok(has_java)
}
