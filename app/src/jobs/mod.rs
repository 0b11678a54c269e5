//! The work behind the webhooks: a file per task, and the worker that runs them.
//!
//! A job says only what to look at. It reads the present state from GitHub when it runs, which
//! makes late, repeated and reordered deliveries harmless.

mod advisories;
mod back_test;
mod catch_up;
mod command;
mod crashes;
mod imports;
mod installation;
mod languages;
pub mod learn;
mod learned;
pub mod marker;
mod mine;
mod once;
mod poll;
mod recover;
mod review;
mod roster;
mod schedule;
mod settings;
mod standing;
mod uninstall;
mod withdraw;
mod worker;

use std::fmt;
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use command::is_command;
pub use installation::Installation;
pub use learned::Learned;
pub use roster::Roster;
pub use standing::{ids, state_in_force};
pub use worker::{Request, Worker};

use crate::github::{InstallationId, RepositoryId};
use crate::store::PullId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Job {
    pub installation: InstallationId,
    pub task: Task,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Task {
    Mine,
    BackTest,
    Review(PullId),
    /// A comment that starts with `/precfix`: an inline one, or one on the whole pull request.
    Command {
        pull: PullId,
        comment: u64,
        is_inline: bool,
    },
    Poll,
    /// Makes up for a lost store or a suspension, in one repository or in each.
    Recover(Option<RepositoryId>),
    /// Reviews the pull requests that changed around an unclean stop.
    Resume {
        since: Timestamp,
    },
    Withdraw(RepositoryId),
    Uninstall,
}

impl Task {
    pub const KINDS: [&str; 8] =
        ["mine", "back-test", "review", "command", "poll", "recover", "withdraw", "uninstall"];

    pub fn kind(self) -> &'static str {
        match self {
            Self::Mine => "mine",
            Self::BackTest => "back-test",
            Self::Review(_) => "review",
            Self::Command { .. } => "command",
            Self::Poll => "poll",
            Self::Recover(_) | Self::Resume { .. } => "recover",
            Self::Withdraw(_) => "withdraw",
            Self::Uninstall => "uninstall",
        }
    }

    /// The one repository that it is about.
    pub fn repository(self) -> Option<RepositoryId> {
        match self {
            Self::Recover(repository) => repository,
            Self::Withdraw(repository) => Some(repository),
            _ => self.pull().map(|pull| pull.repository),
        }
    }

    /// It can take an hour, and resumes from the mining cache.
    pub fn is_long(self) -> bool {
        matches!(self, Self::Mine | Self::BackTest)
    }

    fn pull(self) -> Option<PullId> {
        match self {
            Self::Review(pull) | Self::Command { pull, .. } => Some(pull),
            _ => None,
        }
    }

    async fn run(self, installation: &Arc<Installation>) -> anyhow::Result<Ending> {
        match self {
            Self::Review(pull) => return Ok(review::run(installation, pull, false).await?.ending()),
            Self::Recover(Some(repository)) => return recover::one(installation, repository).await,
            Self::Recover(None) => recover::all(installation).await?,
            Self::Resume { since } => recover::resume(installation, since).await?,
            Self::Command { pull, comment, is_inline } => {
                command::run(installation, pull, comment, is_inline).await?
            }
            Self::Mine => mine::run(installation).await?,
            Self::BackTest => back_test::run(installation).await?,
            Self::Poll => poll::run(installation).await?,
            Self::Withdraw(repository) => withdraw::run(installation, repository).await?,
            Self::Uninstall => uninstall::run(installation).await?,
        }
        Ok(Ending::Done)
    }
}

/// How a job ended, if not with an error.
enum Ending {
    Done,
    /// To be run again once the installation has been mined.
    NeedsMining,
}

impl fmt::Display for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} installation={}", self.task.kind(), self.installation)?;
        if let Some(pull) = self.task.pull() {
            write!(f, " repository={} pull={}", pull.repository, pull.number)?;
        }
        match self.task {
            Task::Command { comment, .. } => write!(f, " comment={comment}"),
            Task::Resume { since } => write!(f, " since={}", since.as_second()),
            Task::Recover(Some(repository)) | Task::Withdraw(repository) => {
                write!(f, " repository={repository}")
            }
            _ => Ok(()),
        }
    }
}

/// Runs git, the miner or file I/O off the threads that answer webhooks.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> anyhow::Result<T> + Send + 'static,
) -> anyhow::Result<T> {
    let span = tracing::Span::current();
    tokio::task::spawn_blocking(move || span.in_scope(work)).await?
}
