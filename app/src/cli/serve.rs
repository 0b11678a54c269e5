//! `precfix serve`: runs the GitHub App until it is told to stop.

use std::io::IsTerminal;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use tokio::net::TcpListener;
use tracing_subscriber::EnvFilter;

use crate::config::{Config, Settings};
use crate::github::GitHub;
use crate::jobs::Worker;
use crate::problem::Problem;
use crate::store::Store;
use crate::web;

/// Jobs are safe to run twice, so a long mining is abandoned rather than awaited.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(5);

pub fn run(settings: Settings) -> anyhow::Result<()> {
    let config = settings.check()?;
    tracing_subscriber::fmt()
        .with_env_filter(EnvFilter::try_from_default_env().unwrap_or_else(|_| "precfix=info".into()))
        .with_writer(std::io::stderr)
        .with_ansi(std::io::stderr().is_terminal())
        .with_target(false)
        .init();

    let runtime = tokio::runtime::Runtime::new().context("starting the server's threads")?;
    let outcome = runtime.block_on(serve(config));
    runtime.shutdown_timeout(SHUTDOWN_GRACE);
    outcome
}

async fn serve(config: Config) -> anyhow::Result<()> {
    let store = Store::open(&config.data_dir)?;
    let github = GitHub::new(config.site, config.app_id, config.private_key)?;
    github.check_credentials().await?;

    let listener = TcpListener::bind(config.listen).await.context(Problem::new(
        format!("cannot listen on {}", config.listen),
        "choose another address with PRECFIX_LISTEN",
    ))?;
    let stop = stop_signal().context("listening for signals")?;
    tracing::info!("listening on http://{}", listener.local_addr()?);

    let worker = Arc::new(Worker::new(store, github));
    let router = web::router(Arc::clone(&worker), config.webhook_secret);
    tokio::select! {
        served = axum::serve(listener, router).with_graceful_shutdown(stop) => Ok(served?),
        worked = worker.run(config.poll_interval) => worked.context("the job queue failed"),
    }
}

#[cfg(unix)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};

    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(windows)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}
