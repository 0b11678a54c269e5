//! Finds the job that kills the process, as pure functions.
//!
//! A crash is counted against every job that was running. Those jobs then run one at a time, so the
//! others finish and only the count of the one at fault keeps rising.

use crate::model::{Job, Task};

/// How many deaths park a job. A long one is more often running when a server is killed from outside.
pub fn lives(task: Task) -> u32 {
    if task.is_long() { 5 } else { 3 }
}

/// Of the jobs that are due after a death, each with its count, the one to try next. The quick ones
/// go first, and among them the least suspect.
pub fn next_suspect(due: impl Iterator<Item = (Job, u32)>) -> Option<Job> {
    due.min_by_key(|(job, deaths)| (job.task.is_long(), *deaths)).map(|(job, _)| job)
}
