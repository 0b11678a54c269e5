//! `GET /metrics`, in Prometheus's text format.

use axum::extract::State;
use http::StatusCode;
use prometheus::{IntGauge, IntGaugeVec, Opts, Registry, TextEncoder};

use super::{NOT_SET_UP, Shared};
use crate::jobs::Worker;
use crate::model::Task;

pub async fn report(State(server): Shared) -> Result<String, (StatusCode, &'static str)> {
    text(&server.app.get().ok_or(NOT_SET_UP)?.worker).map_err(|error| {
        tracing::error!("cannot read the jobs: {error:#}");
        (StatusCode::INTERNAL_SERVER_ERROR, "the jobs cannot be read; see the server's log\n")
    })
}

fn text(worker: &Worker) -> anyhow::Result<String> {
    // The counters are read before the queue, so the jobs of a counted poll round are queued or done.
    let mut metrics = worker.counters().registry.gather();

    let queued = worker.store().queue.entries()?;
    let help = "Jobs that are waiting, running or due to be tried again.";
    let jobs = IntGaugeVec::new(Opts::new("precfix_jobs", help), &["kind"])?;
    for kind in Task::KINDS {
        let count = queued.iter().filter(|entry| entry.job.task.kind() == kind).count();
        jobs.with_label_values(&[kind]).set(count as i64);
    }
    let parked = IntGauge::new("precfix_parked_jobs", "Jobs that kept failing, which `precfix jobs` lists.")?;
    parked.set(worker.store().data.parked()?.len() as i64);

    // A registry sorts the labels, so that every response lists them in the same order.
    let gauges = Registry::new();
    gauges.register(Box::new(jobs))?;
    gauges.register(Box::new(parked))?;
    metrics.extend(gauges.gather());
    Ok(TextEncoder::new().encode_to_string(&metrics)?)
}
