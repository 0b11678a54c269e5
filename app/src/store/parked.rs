//! Jobs that kept failing, one file each. An operator sends one back by renaming its file, which
//! needs no lock on the store.

use std::path::PathBuf;

use anyhow::Context;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{DataFolder, files};
use crate::model::Job;

#[derive(Serialize, Deserialize)]
pub struct Parked {
    pub job: Job,
    pub at: Timestamp,
    pub error: String,
}

impl DataFolder {
    fn parking(&self) -> PathBuf {
        self.path().join("parked")
    }

    fn parking_of(&self, job: Job, extension: &str) -> PathBuf {
        self.parking().join(job.to_string().replace([' ', '='], "-")).with_extension(extension)
    }

    fn jobs_with(&self, extension: &str) -> anyhow::Result<Vec<Parked>> {
        let names = files::names_in(&self.parking())?;
        let wanted = names.iter().filter(|name| name.ends_with(extension));
        // One may be moved meanwhile, and a damaged one must not stop the worker.
        Ok(wanted.filter_map(|name| files::read_json(&self.parking().join(name)).ok()?).collect())
    }

    pub fn park(&self, parked: &Parked) -> anyhow::Result<()> {
        files::write_json(&self.parking_of(parked.job, "json"), parked)
    }

    pub fn parked(&self) -> anyhow::Result<Vec<Parked>> {
        self.jobs_with(".json")
    }

    /// Asks the server to run a parked job again.
    pub fn release(&self, job: Job) -> anyhow::Result<()> {
        std::fs::rename(self.parking_of(job, "json"), self.parking_of(job, "retry"))
            .context("releasing a parked job")
    }

    pub fn released(&self) -> anyhow::Result<Vec<Parked>> {
        self.jobs_with(".retry")
    }

    pub fn unpark(&self, job: Job) -> anyhow::Result<()> {
        ["json", "retry"].iter().try_for_each(|extension| files::remove(&self.parking_of(job, extension)))
    }
}
