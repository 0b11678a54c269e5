//! A job names what to look at. The store keeps jobs in its queue, and `jobs` runs them.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{InstallationId, PullId, RepositoryId};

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

    /// Whether the task can take an hour. Such a task is cut off at shutdown, and resumes from the
    /// mining cache.
    pub fn is_long(self) -> bool {
        matches!(self, Self::Mine | Self::BackTest)
    }

    pub fn pull(self) -> Option<PullId> {
        match self {
            Self::Review(pull) | Self::Command { pull, .. } => Some(pull),
            _ => None,
        }
    }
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
