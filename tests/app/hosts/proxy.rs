//! A CONNECT proxy that ends TLS itself and plays a GitHub's hosts with the fake.
//!
//! It never looks up or connects to the name that it is asked for. A request that the real host
//! would not answer fails the scenario when the proxy is dropped.

use std::sync::{Arc, Mutex, OnceLock};

use anyhow::{Context, bail};
use axum::body::{Body, Bytes};
use http::{Request, Response, header};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use reqwest::redirect::Policy;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Runtime;
use tokio_rustls::TlsAcceptor;

use super::relay::relay;
use crate::harness::server::Launch;
use crate::harness::world::World;
use crate::network::certify;

/// Addresses without a final slash.
#[derive(Clone)]
pub struct Layout {
    pub web: String,
    pub rest: String,
    pub graphql: String,
    /// The App's own public URL.
    pub app: String,
}

impl Layout {
    /// The fake's path for an address, if this GitHub serves it.
    fn path_in_fake(&self, url: &str) -> Option<String> {
        let below = |base: &str| url.strip_prefix(base).filter(|path| path.starts_with('/'));
        if url == self.graphql {
            Some("/api/graphql".to_owned())
        } else if let Some(path) = below(&self.rest) {
            let is_rest = !path.starts_with("/api/") && path != "/graphql" && !is_for_web(path);
            is_rest.then(|| format!("/api/v3{path}"))
        } else {
            below(&self.web).filter(|path| is_for_web(path)).map(str::to_owned)
        }
    }
}

fn is_for_web(path: &str) -> bool {
    let path = path.split('?').next().unwrap();
    let ends = [".git/info/refs", ".git/git-upload-pack", "/settings/apps/new"];
    path.starts_with("/login/oauth/") || ends.iter().any(|end| path.ends_with(end))
}

struct Routes {
    layout: Layout,
    tls: TlsAcceptor,
    http: reqwest::Client,
    /// The loopback addresses of the fake and of the App.
    behind: OnceLock<(String, String)>,
    served: Mutex<Vec<String>>,
    refused: Mutex<Vec<String>>,
}

pub struct Proxy {
    url: String,
    authority: String,
    routes: Arc<Routes>,
    _runtime: Runtime,
}

impl Proxy {
    /// `layout` is given the proxy's port.
    pub fn start(layout: impl FnOnce(u16) -> Layout) -> Self {
        let runtime = Runtime::new().unwrap();
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let address = listener.local_addr().unwrap();
        let layout = layout(address.port());
        let host = |url: &String| url::Url::parse(url).unwrap().host_str().unwrap().to_owned();
        let (tls, authority) = certify([&layout.web, &layout.rest, &layout.app].map(host).into());
        let routes = Arc::new(Routes {
            layout,
            tls,
            http: reqwest::Client::builder().no_proxy().redirect(Policy::none()).build().unwrap(),
            behind: OnceLock::new(),
            served: Mutex::default(),
            refused: Mutex::default(),
        });
        let shared = Arc::clone(&routes);
        runtime.spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                let routes = Arc::clone(&shared);
                tokio::spawn(async move { routes.tunnel(client).await.ok() });
            }
        });
        Self { url: format!("http://{address}"), authority, routes, _runtime: runtime }
    }

    pub fn layout(&self) -> &Layout {
        &self.routes.layout
    }

    /// Sends every command through the proxy, and has it trust no other authority.
    pub fn confine(&self, launch: &mut Launch) {
        let file = launch.home.join("ca.pem");
        std::fs::write(&file, &self.authority).unwrap();
        launch.settings.extend([
            ("HTTPS_PROXY", Some(self.url.clone())),
            ("HTTP_PROXY", Some(self.url.clone())),
            ("SSL_CERT_FILE", file.to_str().map(str::to_owned)),
            ("SSL_CERT_DIR", None),
        ]);
    }

    pub fn stand_before(&self, world: &World) {
        self.routes.behind.set((world.github.url.clone(), world.server.url.clone())).unwrap();
    }

    /// A client that is confined in the same way.
    pub fn browser(&self) -> reqwest::blocking::Client {
        reqwest::blocking::Client::builder()
            .proxy(reqwest::Proxy::all(&self.url).unwrap())
            .tls_certs_only([reqwest::Certificate::from_pem(self.authority.as_bytes()).unwrap()])
            .redirect(Policy::none())
            .build()
            .unwrap()
    }

    #[track_caller]
    pub fn assert_served(&self, start: &str, part: &str) {
        let served = self.routes.served.lock().unwrap().clone();
        let is_it = |url: &String| url.starts_with(start) && url.contains(part);
        assert!(served.iter().any(is_it), "no request to {start} with {part:?} among {served:#?}");
    }

    pub fn take_refused(&self) -> Vec<String> {
        std::mem::take(&mut self.routes.refused.lock().unwrap())
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        let refused = self.take_refused();
        if std::thread::panicking() {
            eprintln!("The proxy refused {refused:#?}");
        } else {
            assert!(refused.is_empty(), "the proxy refused {refused:#?}");
        }
    }
}

impl Routes {
    fn refuse<T>(&self, what: String) -> anyhow::Result<T> {
        self.refused.lock().unwrap().push(what);
        bail!("refused")
    }

    async fn tunnel(&self, mut client: TcpStream) -> anyhow::Result<()> {
        let mut head = vec![client.read_u8().await?];
        if !head[0].is_ascii_uppercase() {
            return self.refuse("a connection that ignores the proxy variables".to_owned());
        }
        while !head.ends_with(b"\r\n\r\n") {
            head.push(client.read_u8().await?);
        }
        let line = str::from_utf8(&head)?.split(" HTTP/").next().unwrap();
        let host = line.strip_prefix("CONNECT ").map(|target| target.trim_end_matches(":443"));
        let Layout { web, rest, app, .. } = &self.layout;
        let is_known = |host: &&str| [web, rest, app].iter().any(|url| url.split('/').nth(2) == Some(host));
        let Some(host) = host.filter(is_known) else { return self.refuse(line.to_owned()) };

        client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
        let stream = TokioIo::new(self.tls.accept(client).await?);
        let service = service_fn(|request: Request<_>| self.answer(host, request.map(Body::new)));
        Ok(http1::Builder::new().serve_connection(stream, service).await?)
    }

    async fn answer(&self, host: &str, request: Request<Body>) -> anyhow::Result<Response<Body>> {
        let url = format!("https://{host}{}", request.uri());
        let (fake, server) = self.behind.get().context("nothing is behind the proxy yet")?;
        let target = match url.strip_prefix(&format!("{}/", self.layout.app)) {
            Some(path) => Some(format!("{server}/{path}")),
            None => self.layout.path_in_fake(&url).map(|path| format!("{fake}{path}")),
        };
        let is_addressed = request.headers().get(header::HOST).is_some_and(|named| named == host);
        let Some(target) = target.filter(|_| is_addressed) else { return self.refuse(url) };
        self.served.lock().unwrap().push(url);
        let mut response = relay(&self.http, request, &target).await?;
        if target.starts_with(fake) {
            self.publish_addresses(&mut response, fake, server)?;
        }
        Ok(response.map(Body::from))
    }

    /// The fake knows only loopback addresses, which would lead a client around the proxy.
    fn publish_addresses(
        &self,
        response: &mut Response<Bytes>,
        fake: &str,
        server: &str,
    ) -> anyhow::Result<()> {
        let Layout { web, rest, app, .. } = &self.layout;
        let public = |text: &str| {
            text.replace(&format!("{fake}/api/v3"), rest).replace(fake, web).replace(server, app)
        };
        for value in response.headers_mut().values_mut() {
            *value = public(value.to_str()?).parse()?;
        }
        if response.headers().get(header::CONTENT_TYPE).is_some_and(|kind| kind == "application/json") {
            *response.body_mut() = public(str::from_utf8(response.body())?).into();
        }
        Ok(())
    }
}
