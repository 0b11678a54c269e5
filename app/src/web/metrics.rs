//! `GET /metrics`, in Prometheus's text format.

use axum::extract::State;
use http::StatusCode;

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
    let head = |name: &str, kind: &str, help: &str| {
        format!("# HELP precfix_{name} {help}\n# TYPE precfix_{name} {kind}\n")
    };
    let mut text = String::new();
    // Read before the queue, so that a counted round's jobs are in the queue or done.
    for (name, help, value) in worker.counters().read() {
        text +=
            &(head(&format!("{name}_total"), "counter", help) + &format!("precfix_{name}_total {value}\n"));
    }
    let queued = worker.store().queue.entries()?;
    text += &head("jobs", "gauge", "Jobs that are waiting, running or due to be tried again.");
    for kind in Task::KINDS {
        let count = queued.iter().filter(|entry| entry.job.task.kind() == kind).count();
        text += &format!("precfix_jobs{{kind=\"{kind}\"}} {count}\n");
    }
    text += &head("parked_jobs", "gauge", "Jobs that kept failing, which `precfix jobs` lists.");
    Ok(text + &format!("precfix_parked_jobs {}\n", worker.store().data.parked()?.len()))
}
