//! The work behind the webhooks: a file per task, and the worker that runs them.
//!
//! A job says only what to look at. It reads the present state from GitHub when it runs, which
//! makes late, repeated and reordered deliveries harmless.

mod context;
mod mine;
mod poll;
mod review;
mod uninstall;
mod worker;

use std::fmt;

use serde::{Deserialize, Serialize};

pub use worker::Worker;

use crate::github::InstallationId;
use crate::store::PullId;
use context::Context;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Job {
    pub installation: InstallationId,
    pub task: Task,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Task {
    Mine,
    Review(PullId),
    Poll,
    Uninstall,
}

impl Task {
    pub const KINDS: [&str; 4] = ["mine", "review", "poll", "uninstall"];

    pub fn kind(self) -> &'static str {
        match self {
            Self::Mine => "mine",
            Self::Review(_) => "review",
            Self::Poll => "poll",
            Self::Uninstall => "uninstall",
        }
    }
}

/// How a job ended, if not with an error.
enum Outcome {
    Done,
    /// To be run again once the installation has been mined.
    NeedsMining,
}

impl Job {
    async fn run(self, context: &Context) -> anyhow::Result<Outcome> {
        match self.task {
            Task::Review(pull) => return review::run(context, self.installation, pull).await,
            Task::Mine => mine::run(context, self.installation).await?,
            Task::Poll => poll::run(context, self.installation).await?,
            Task::Uninstall => uninstall::run(context, self.installation).await?,
        }
        Ok(Outcome::Done)
    }

    /// One mining takes every core. An installation runs one job of a kind at a time, as GitHub
    /// asks of writers, which also keeps it from crowding out the others.
    fn conflicts_with(self, other: Self) -> bool {
        match (self.task, other.task) {
            (Task::Mine, Task::Mine) => true,
            _ if self.installation != other.installation => false,
            (Task::Uninstall, _) | (_, Task::Uninstall) => true,
            (one, another) => one.kind() == another.kind(),
        }
    }
}

impl fmt::Display for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} installation={}", self.task.kind(), self.installation)?;
        if let Task::Review(pull) = self.task {
            write!(f, " repository={} pull={}", pull.repository, pull.number)?;
        }
        Ok(())
    }
}
