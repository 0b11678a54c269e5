//! `precfix serve`: runs the GitHub App until it is told to stop.

use std::io::IsTerminal;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::Context;
use tokio::net::TcpListener;
use tokio::sync::watch;
use tracing_subscriber::EnvFilter;

use crate::config::{Credentials, LogFormat, Settings};
use crate::github::GitHub;
use crate::jobs::Worker;
use crate::problem::Problem;
use crate::store::Store;
use crate::web::{self, App, Server, Setup};

/// For connections that stay open, and for a mining, which resumes from its cache.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(2);

pub fn run(settings: &Settings) -> anyhow::Result<()> {
    let log = tracing_subscriber::fmt()
        .with_env_filter(EnvFilter::try_from_default_env().unwrap_or_else(|_| "precfix=info".into()))
        .with_writer(std::io::stderr)
        .with_target(false);
    match settings.log_format {
        LogFormat::Text => log.with_ansi(std::io::stderr().is_terminal()).init(),
        LogFormat::Json => log.json().flatten_event(true).with_span_list(false).init(),
    }

    let runtime = tokio::runtime::Runtime::new().context("starting the server's threads")?;
    let outcome = runtime.block_on(serve(settings));
    runtime.shutdown_timeout(SHUTDOWN_GRACE);
    outcome
}

async fn serve(settings: &Settings) -> anyhow::Result<()> {
    let data = settings.location.folder()?;
    let credentials = settings.credentials(&data)?;
    let store = Store::open(&data)?;
    let site = settings.github_url.clone().unwrap_or_default();
    let setup = credentials
        .is_none()
        .then(|| Setup::new(settings.listen.port(), data.clone(), site, settings.public_url.clone()));
    let server = Arc::new(Server { app: OnceLock::new(), setup });
    if let Some(credentials) = credentials {
        start(&server, credentials, &store, settings).await?;
    }

    let listener = TcpListener::bind(settings.listen).await.context(Problem::new(
        format!("cannot listen on {}", settings.listen),
        "choose another address with PRECFIX_LISTEN",
    ))?;
    let (stopping, signal) = (watch::Sender::new(false), stop_signal().context("listening for signals")?);
    let stop = || {
        let mut stopping = stopping.subscribe();
        async move { drop(stopping.wait_for(|is_stopping| *is_stopping).await) }
    };
    let address = listener.local_addr()?;
    tracing::info!("listening on http://{address}");
    let routes = tokio::spawn(
        axum::serve(listener, web::router(Arc::clone(&server))).with_graceful_shutdown(stop()).into_future(),
    );

    let work = async {
        if let Some(setup) = &server.setup {
            let local = format!("http://{address}").replace("//0.0.0.0:", "//127.0.0.1:");
            let base = settings.public_url.as_ref().map_or(local, ToString::to_string);
            // Not logged, since a filter must not hide it.
            super::output::note(&format!(
                "Precfix has no GitHub App yet. To register one, open\n\n    {base}{}\n",
                setup.path()
            ));
            tokio::select! {
                () = setup.until_saved() => {}
                () = stop() => return Ok(()),
            }
            let credentials = settings.credentials(&data)?.context("the saved credentials are gone")?;
            start(&server, credentials, &store, settings).await?;
        }
        server.app.wait().worker.run(stop()).await.context("the job queue failed")
    };
    let signalled = async {
        signal.await;
        tracing::info!("stopping once the running jobs have ended");
        stopping.send_replace(true);
        std::future::pending().await
    };
    tokio::select! {
        worked = work => worked?,
        () = signalled => {}
    }
    // Deliveries that are being stored get their answers.
    tokio::time::timeout(SHUTDOWN_GRACE, routes).await.ok();
    Ok(())
}

async fn start(
    server: &Server,
    credentials: Credentials,
    store: &Store,
    settings: &Settings,
) -> anyhow::Result<()> {
    let Credentials { site, app_id, private_key, webhook_secret, .. } = credentials;
    let github = GitHub::new(site, app_id, private_key)?;
    // GitHub has only just issued the credentials from set-up, and sends its first webhook at once.
    if server.setup.is_none() {
        github.check_credentials().await?;
    }
    server.app.get_or_init(|| App {
        worker: Worker::new(store.clone(), github, settings.poll_interval()),
        webhook_secret,
    });
    Ok(())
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
