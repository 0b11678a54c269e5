//! Sends a comment at most once. GitHub can finish a write long after it has answered with an
//! error, or after we have stopped waiting, so it gets time to show that write before another is sent.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

use super::Installation;
use crate::github;
use crate::model::{PullId, RepositoryId};

/// GitHub has been seen to finish a review 40 seconds late.
const SETTLING: SignedDuration = SignedDuration::from_secs(60);
/// Meanwhile the job looks this often whether the write has appeared.
const LOOK_AGAIN: Duration = Duration::from_secs(8);
/// After a second sending, the pull request is watched this long for a duplicate.
const WATCHED: SignedDuration = SignedDuration::from_hours(6);
const RESENT: &str = "resent/";

/// It costs the job no attempt.
#[derive(Debug, thiserror::Error)]
#[error("GitHub may still be finishing an earlier write")]
pub struct Unsettled {
    pub pause: Duration,
}

/// One thing to be said on a pull request, such as a review or the answer to one command.
pub struct Write<'a> {
    installation: &'a Installation,
    pull: PullId,
    note: String,
}

impl Installation {
    pub fn write(&self, pull: PullId, what: &str) -> Write<'_> {
        Write { installation: self, pull, note: format!("sent/{}/{}/{what}", pull.repository, pull.number) }
    }

    /// The pull requests on which a duplicate may still appear.
    pub fn watched_pulls(&self) -> anyhow::Result<Vec<PullId>> {
        let mut pulls = Vec::new();
        for (name, at) in self.notes.under::<Timestamp>(RESENT)? {
            match name.split_once('/').filter(|_| at > Timestamp::now() - WATCHED) {
                Some((repository, number)) => pulls
                    .push(PullId { repository: RepositoryId(repository.parse()?), number: number.parse()? }),
                None => self.notes.remove(&format!("{RESENT}{name}"))?,
            }
        }
        Ok(pulls)
    }
}

impl Write<'_> {
    /// Whether it was sent, and nobody knows what came of that.
    pub fn is_in_doubt(&self) -> anyhow::Result<bool> {
        Ok(self.installation.notes.get::<Timestamp>(&self.note)?.is_some())
    }

    /// To be called once it has been seen on GitHub.
    pub fn settle(&self) -> anyhow::Result<()> {
        self.installation.notes.remove(&self.note)
    }

    /// The caller has looked, and not found it on GitHub.
    pub async fn send(&self, request: impl Future<Output = Result<(), github::Error>>) -> anyhow::Result<()> {
        let (Installation { notes, services, .. }, now) = (self.installation, Timestamp::now());
        if let Some(doubted_at) = notes.get::<Timestamp>(&self.note)? {
            if let Ok(left) = Duration::try_from(now.duration_until(doubted_at + SETTLING)) {
                return Err(Unsettled { pause: left.min(LOOK_AGAIN) }.into());
            }
            notes.set(&format!("{RESENT}{}/{}", self.pull.repository, self.pull.number), &now)?;
        }
        notes.set(&self.note, &now)?;
        services.store.flush().await?;
        let sent = request.await;
        match &sent {
            Err(error) if error.is_passing() => notes.set(&self.note, &Timestamp::now())?,
            _ => self.settle()?,
        }
        Ok(sent?)
    }
}
