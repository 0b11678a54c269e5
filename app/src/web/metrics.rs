//! `GET /metrics`, in Prometheus's text format. It names no installation or repository.

use axum::extract::State;
use http::StatusCode;

use super::Shared;
use crate::jobs::Task;

pub async fn report(State(shared): State<Shared>) -> Result<String, StatusCode> {
    let load = shared.worker.load().map_err(|error| {
        tracing::error!("cannot read the job queue: {error:#}");
        StatusCode::INTERNAL_SERVER_ERROR
    })?;
    let jobs = Task::KINDS.map(|kind| {
        let count = load.queued.iter().filter(|task| task.kind() == kind).count();
        format!("precfix_jobs{{kind=\"{kind}\"}} {count}\n")
    });
    Ok(format!(
        "# HELP precfix_jobs Jobs that are waiting, running or due to be tried again.\n\
         # TYPE precfix_jobs gauge\n\
         {}\
         # HELP precfix_jobs_abandoned_total Jobs that failed on every attempt.\n\
         # TYPE precfix_jobs_abandoned_total counter\n\
         precfix_jobs_abandoned_total {}\n\
         # HELP precfix_poll_rounds_total Times that reading the votes was queued.\n\
         # TYPE precfix_poll_rounds_total counter\n\
         precfix_poll_rounds_total {}\n",
        jobs.concat(),
        load.abandoned,
        load.poll_rounds,
    ))
}
