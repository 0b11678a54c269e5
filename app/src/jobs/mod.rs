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
mod inventory;
mod languages;
pub mod learn;
mod learned;
pub mod marker;
pub mod metrics;
mod mine;
mod once;
mod poll;
mod recover;
mod review;
mod schedule;
mod settings;
mod uninstall;
mod withdraw;
mod worker;

use std::sync::Arc;

pub use command::is_command;
pub use installation::Installation;
pub use inventory::Inventory;
pub use worker::{JobRequest, Worker};

use crate::model::Task;

impl Task {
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
