//! The App behind Caddy. `tests/caddy/run` installs what this needs, and runs it.

use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::process::{Command, Stdio};
use std::sync::Arc;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::{DefaultBodyLimit, Request};
use axum::routing::post;
use tokio::runtime::Runtime;
use tokio_rustls::rustls::pki_types::CertificateDer;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::{self, ClientConfig, ClientConnection, RootCertStore, StreamOwned};

use super::caddy::{Caddy, PATIENCE, free_address, public_url};
use super::relay::relay;
use crate::harness::sample::NULL_UNSAFE_EQUALS;
use crate::harness::world::{ACME, Visibility};
use crate::scenario::unsafe_equals;
use crate::setup::unregistered;

fn serve(runtime: &Runtime, routes: Router) -> SocketAddr {
    let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
    let address = listener.local_addr().unwrap();
    runtime.spawn(async { axum::serve(listener, routes).await });
    address
}

/// An address that takes the fake's webhooks to Caddy, whose authority the fake does not trust.
fn webhook_by_way_of(caddy: &Caddy, runtime: &Runtime) -> String {
    let (http, url) = (caddy.client_builder().build().unwrap(), caddy.url("/webhook"));
    let pass_on = async move |request: Request| relay(&http, request, &url).await.unwrap().map(Body::from);
    format!("http://{}/webhook", serve(runtime, Router::new().fallback(pass_on)))
}

/// The script plays the person. It prints a line once the App is registered, and is then told the
/// App's first comment.
#[test]
#[ignore = "needs Caddy, Node and Chromium"]
fn set_up_a_review_and_sign_in_work_behind_caddy() {
    let (runtime, address) = (Runtime::new().unwrap(), free_address());
    let (mut world, link) =
        unregistered(|launch| launch.settings.push(("PRECFIX_PUBLIC_URL", Some(public_url(address)))));
    let caddy = Caddy::start(address, world.server.url.trim_start_matches("http://"), |_| {});
    let status = |path: &str| caddy.client().get(caddy.url(path)).send().unwrap().status();

    let mut node = Command::new("node");
    node.arg(std::env::var("BROWSER_SCRIPT").expect("tests/caddy/run sets it"))
        .args([&link, &world.github.url]);
    let mut node = node.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let said = BufReader::new(node.stdout.take().unwrap()).lines().next().map(Result::unwrap);
    assert_eq!(said.as_deref(), Some("registered"));
    assert_eq!(world.github.state().hook_url, Some(caddy.url("/webhook")));
    world.server.wait_until("it is ready", || status("/readyz") == 200);

    world.github.state().hook_url = Some(webhook_by_way_of(&caddy, &runtime));
    let shop = world.create_repo(ACME, "shop", Visibility::Private);
    NULL_UNSAFE_EQUALS.teach(&shop);
    world.install(ACME);
    let comment = world.only_comment(&world.open_pull(&shop, &unsafe_equals()));
    assert!(comment.suggestion().is_some());
    writeln!(node.stdin.take().unwrap(), "{}", serde_json::json!(comment.body)).unwrap();
    assert!(node.wait().unwrap().success(), "the script failed");

    for path in ["/metrics", "/metrics?a", "//metrics", "/%6detrics"] {
        assert_eq!(status(path), 404, "{path}");
    }
    world.github.state().hook_url = Some(caddy.url("/webhook"));
    world.launch.settings.push(("SSL_CERT_FILE", caddy.authority_file().to_str().map(str::to_owned)));
    let (code, report) = world.run(&["doctor"]);
    assert_eq!(code, 0, "{report}");
}

/// It takes any body and waits for ever, so that every limit in front of it is Caddy's.
fn patient_server(runtime: &Runtime) -> String {
    let count = post(async |body: Bytes| body.len().to_string()).layer(DefaultBodyLimit::disable());
    serve(runtime, Router::new().route("/webhook", count)).to_string()
}

#[test]
#[ignore = "needs Caddy"]
fn only_the_largest_delivery_fits_behind_caddy() {
    const LARGEST: usize = 25 << 20;
    let runtime = Runtime::new().unwrap();
    let caddy = Caddy::start(free_address(), &patient_server(&runtime), |_| {});
    let send = |size| caddy.client().post(caddy.url("/webhook")).body(vec![b' '; size]).send().unwrap();

    assert_eq!(send(LARGEST).text().unwrap(), LARGEST.to_string());
    // Debian's Caddy 2.6 cuts the body off as well, but reports that as a failure of the server behind it.
    let refusal = send(LARGEST + 1).status();
    assert!(refusal == 413 || refusal == 502, "{refusal}");
}

fn connect(caddy: &Caddy) -> StreamOwned<ClientConnection, TcpStream> {
    let mut roots = RootCertStore::empty();
    roots.add(CertificateDer::from_pem_file(caddy.authority_file()).unwrap()).unwrap();
    let config = ClientConfig::builder_with_provider(Arc::new(rustls::crypto::aws_lc_rs::default_provider()))
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_root_certificates(roots)
        .with_no_client_auth();
    let socket = TcpStream::connect(caddy.address).unwrap();
    socket.set_read_timeout(Some(PATIENCE)).unwrap();
    StreamOwned::new(ClientConnection::new(config.into(), "localhost".try_into().unwrap()).unwrap(), socket)
}

#[test]
#[ignore = "needs Caddy"]
fn a_request_that_stalls_is_ended_behind_caddy() {
    let runtime = Runtime::new().unwrap();
    // The time-outs that the file sets are shortened. One that it lacks stays absent.
    let caddy = Caddy::start(free_address(), &patient_server(&runtime), |server| {
        for name in ["read_header_timeout", "read_timeout"] {
            if let Some(limit) = server.get_mut(name) {
                *limit = "2s".into();
            }
        }
    });
    let line = "POST /webhook HTTP/1.1\r\n";

    for start in [format!("{line}Host: localhost\r\nContent-Length: 1000\r\n\r\n{{"), line.to_owned()] {
        let mut connection = connect(&caddy);
        connection.write_all(start.as_bytes()).unwrap();
        let end = connection.read_to_end(&mut Vec::new()).map_err(|error| error.kind());
        assert_ne!(end, Err(ErrorKind::WouldBlock), "Caddy still waits after {start:?}");
    }
}
