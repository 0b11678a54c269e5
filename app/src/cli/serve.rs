//! `precfix serve`: runs the GitHub App until it is told to stop.

use std::io::IsTerminal;
use std::net::SocketAddr;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::Context;
use tokio::net::TcpListener;
use tokio::sync::watch;
use tracing_subscriber::EnvFilter;

use super::settings::{Credentials, LogFormat, Settings};
use crate::dashboard;
use crate::github::{GitHub, OAuth};
use crate::jobs::Worker;
use crate::model::Problem;
use crate::store::Store;
use crate::web::{self, App, Server, Setup};

/// For connections that stay open, and for a mining, which resumes from its cache.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(2);

/// `filter` applies unless `RUST_LOG` is set.
pub fn start_log(format: LogFormat, filter: &str) {
    let log = tracing_subscriber::fmt()
        .with_env_filter(EnvFilter::try_from_default_env().unwrap_or_else(|_| filter.into()))
        .with_writer(std::io::stderr)
        .with_target(false);
    match format {
        LogFormat::Text => log.with_ansi(std::io::stderr().is_terminal()).init(),
        LogFormat::Json => log.json().flatten_event(true).with_span_list(false).init(),
    }
}

pub fn run(settings: &Settings) -> anyhow::Result<()> {
    start_log(settings.log_format, "precfix=info");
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
    let listener = listen(settings.listen).await?;
    let address = listener.local_addr()?;
    if let Some(credentials) = credentials {
        start(&server, credentials, &store, settings, address).await?;
    }

    let (stopping, signal) = (watch::Sender::new(false), stop_signal().context("listening for signals")?);
    let stop = || {
        let mut stopping = stopping.subscribe();
        async move { drop(stopping.wait_for(|is_stopping| *is_stopping).await) }
    };
    tracing::info!("listening on http://{address}");
    let routes = tokio::spawn(web::serve(listener, web::router(Arc::clone(&server)), stop()));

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
            start(&server, credentials, &store, settings, address).await?;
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

pub async fn listen(address: SocketAddr) -> anyhow::Result<TcpListener> {
    let problem = Problem::new(
        format!("cannot listen on {address}"),
        "choose another address with --listen or PRECFIX_LISTEN",
    );
    TcpListener::bind(address).await.context(problem)
}

async fn start(
    server: &Server,
    credentials: Credentials,
    store: &Store,
    settings: &Settings,
    address: SocketAddr,
) -> anyhow::Result<()> {
    let Credentials { site, app_id, private_key, webhook_secret, public_url, client } = credentials;
    // A GitHub on this machine reaches the server where it listens.
    let public_url =
        public_url.or_else(|| format!("http://{address}").parse().ok().filter(|_| site.is_loopback()));
    let oauth = client.zip(public_url.as_ref()).map(|((id, secret), url)| {
        OAuth::new(site.clone(), id, secret, format!("{url}{}", dashboard::CALLBACK))
    });
    let oauth = oauth.transpose()?;
    let github = GitHub::new(site, app_id, private_key)?;
    // GitHub has only just issued the credentials from set-up, and sends its first webhook at once.
    if server.setup.is_none() {
        github.check_credentials().await?;
    }
    let link = public_url.as_ref().filter(|_| oauth.is_some()).map(ToString::to_string);
    match &link {
        Some(link) => tracing::info!("the dashboard is at {link}/"),
        None => tracing::warn!(
            "the dashboard is off: it needs PRECFIX_PUBLIC_URL, PRECFIX_CLIENT_ID and PRECFIX_CLIENT_SECRET"
        ),
    }
    let worker = Arc::new(Worker::new(store.clone(), github, settings.poll_interval(), link));
    worker.prepare().await.context("the job queue failed")?;
    let dashboard =
        dashboard::for_app(Arc::clone(&worker), oauth, public_url.as_ref(), settings.poll_interval());
    server.app.get_or_init(|| App { worker, dashboard, webhook_secret });
    Ok(())
}

#[cfg(unix)]
pub fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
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
pub fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}
