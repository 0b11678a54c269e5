//! `precfix browse`: the dashboard for local repositories, with no GitHub.

use std::net::SocketAddr;
use std::path::PathBuf;

use anyhow::{Context, ensure};

use super::learning::{self, ProfileName, Resources};
use super::settings::Location;
use super::{obeying, output, serve, sources};
use crate::dashboard::{self, Local, Pass};
use crate::model::Problem;
use crate::web;

#[derive(clap::Args)]
pub struct Args {
    /// A checkout, a bare repository, a folder of them, or a git URL
    #[arg(required = true, value_name = "REPO")]
    repositories: Vec<PathBuf>,
    /// A loopback address to listen on [default: a free port of 127.0.0.1]
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:0", hide_default_value = true)]
    listen: SocketAddr,
    #[command(flatten)]
    location: Location,
    #[command(flatten)]
    advisories: super::trace::Files,
    #[command(flatten)]
    resources: Resources,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    ensure!(
        args.listen.ip().is_loopback(),
        Problem::new(
            format!("{} is not a loopback address, and these pages are sent unencrypted", args.listen),
            "listen on 127.0.0.1 and forward the port with ssh, or run `precfix serve`",
        )
    );
    serve::start_log(Default::default(), "precfix=warn");
    let options = args.resources.options(ProfileName::Default, None)?;
    let opened = learning::sharing(&sources::open_with(
        &args.advisories,
        &args.repositories,
        options.cache.as_deref(),
    )?);
    let obey = |source: miner::Source| Ok((source.clone(), obeying::policy_of(&source)?));
    let sources = opened.into_iter().map(obey).collect::<anyhow::Result<_>>()?;
    let report = |mined: anyhow::Result<_>| {
        mined.and_then(learning::report).unwrap_or_else(|error| output::error(&error))
    };

    let runtime = tokio::runtime::Runtime::new().context("starting the server's threads")?;
    let served = runtime.block_on(async {
        let (listener, stop) = (serve::listen(args.listen).await?, serve::stop_signal()?);
        let local = Local::start(sources, args.location.folder()?.for_browsing(), options, report)?;
        let pass = Pass::new(listener.local_addr()?);
        output::note(&format!("Mining, and listening on {}\nPress Ctrl-C to stop.", pass.url()));
        // Ctrl-C does not wait for a page, which may be searching all the code.
        tokio::select! {
            () = web::serve(listener, dashboard::for_browsing(local, pass), std::future::pending()) => Ok(()),
            () = stop => Ok(()),
        }
    });
    runtime.shutdown_background();
    served
}
