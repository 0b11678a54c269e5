//! Reaching GitHub through a proxy, and trusting a private CA. Both the API and git must.

use std::net::TcpListener;
use std::sync::Arc;

use tokio::runtime::Runtime;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::pki_types::PrivateKeyDer;

use crate::harness::sample::NULL_UNSAFE_EQUALS;
use crate::harness::world::{ACME, Visibility, World};
use crate::scenario::{unsafe_equals, world};

fn assert_works(mut world: World) {
    world.restart(|_| {});
    let shop = world.create_repo(ACME, "shop", Visibility::Private);
    NULL_UNSAFE_EQUALS.teach(&shop);
    world.install(ACME);
    assert!(world.only_comment(&world.open_pull(&shop, &unsafe_equals())).suggestion().is_some());
}

#[test]
fn the_proxy_variables_are_obeyed() {
    // Nothing answers here, and the fake serves a proxy's requests like any others.
    let deaf = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut world = world();
    world.launch.github_url = format!("http://{}", deaf.local_addr().unwrap());
    world.launch.settings.push(("HTTP_PROXY", Some(world.github.url.clone())));

    assert_works(world);
}

/// A server's side of TLS for these hosts, and the certificate of a new CA that vouches for it.
pub fn certify(hosts: Vec<String>) -> (TlsAcceptor, String) {
    let mut authority = rcgen::CertificateParams::default();
    authority.is_ca = rcgen::IsCa::Ca(rcgen::BasicConstraints::Unconstrained);
    authority.distinguished_name.push(rcgen::DnType::CommonName, "A private CA");
    let authority =
        rcgen::CertifiedIssuer::self_signed(authority, rcgen::KeyPair::generate().unwrap()).unwrap();
    let key = rcgen::KeyPair::generate().unwrap();
    let certificate = rcgen::CertificateParams::new(hosts).unwrap().signed_by(&key, &authority).unwrap();
    let (chain, key) = (vec![certificate.der().clone()], PrivateKeyDer::Pkcs8(key.serialize_der().into()));
    let provider = Arc::new(tokio_rustls::rustls::crypto::aws_lc_rs::default_provider());
    let config = ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions().unwrap();
    let tls = TlsAcceptor::from(Arc::new(config.with_no_client_auth().with_single_cert(chain, key).unwrap()));
    (tls, authority.pem())
}

/// Puts TLS in front of `plain`, and returns its address and the certificate of its CA.
fn with_tls(runtime: &Runtime, plain: &str) -> (String, String) {
    let (tls, authority) = certify(vec!["127.0.0.1".to_owned()]);
    let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
    let url = format!("https://{}", listener.local_addr().unwrap());
    let plain: std::net::SocketAddr = plain.trim_start_matches("http://").parse().unwrap();
    runtime.spawn(async move {
        while let Ok((client, _)) = listener.accept().await {
            let handshake = tls.accept(client);
            tokio::spawn(async move {
                tokio::io::copy_bidirectional(
                    &mut handshake.await?,
                    &mut tokio::net::TcpStream::connect(plain).await?,
                )
                .await
            });
        }
    });
    (url, authority)
}

#[test]
#[cfg(target_os = "linux")]
fn a_private_ca_is_trusted_once_it_is_named() {
    let (runtime, mut world) = (Runtime::new().unwrap(), world());
    let (url, authority) = with_tls(&runtime, &world.github.url);
    world.launch.github_url = url;
    assert!(world.run(&["doctor"]).1.contains("SSL_CERT_FILE"));

    let file = world.launch.home.join("ca.pem");
    std::fs::write(&file, authority).unwrap();
    world.launch.settings.push(("SSL_CERT_FILE", Some(file.to_str().unwrap().into())));

    assert_works(world);
}
