//! Accepts connections, and keeps those that hang from crowding out those that work.
//!
//! Refusing at the cap would let anyone shut GitHub out. So a new connection always gets in, and the
//! one that has waited longest goes, unless a handler is working for it.

use std::collections::HashMap;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::response::{IntoResponse, Response};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::task::{self, AbortHandle, JoinError, JoinSet};
use tokio::time::{Instant, sleep, timeout};
use tower_service::Service;

use super::bodies::Bodies;

/// The process may be allowed only 1,024 files, and the store and the mirrors need theirs.
const MAX_CONNECTIONS: usize = 256;

/// A request's line and headers must fit in it.
const BUFFER_BYTES: usize = 64 << 10;

/// Before trying again, when the system refuses a connection or each one is in a handler.
const PAUSE: Duration = Duration::from_millis(50);

#[derive(Clone, Copy)]
struct Patience {
    /// For a request's headers, from the connection's start or the last answer.
    headers: Duration,
    body: Duration,
    /// For all that happens between two handlers, which includes a client taking its answer.
    outside_handler: Duration,
}

/// GitHub itself gives up on a delivery after ten seconds.
const PATIENCE: Patience = Patience {
    headers: Duration::from_secs(30),
    body: Duration::from_secs(30),
    outside_handler: Duration::from_secs(120),
};

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    WaitingSince(Instant),
    Handling,
    /// Chosen to make room. No handler may start.
    Dropped,
}

/// Serves until `stop`, and then until the requests that have begun are answered.
pub async fn serve(listener: TcpListener, router: Router, stop: impl Future<Output = ()>) {
    serve_with(PATIENCE, listener, router, stop).await;
}

async fn serve_with(
    patience: Patience,
    listener: TcpListener,
    router: Router,
    stop: impl Future<Output = ()>,
) {
    let (stopping, bodies) = (watch::Sender::new(false), Arc::new(Bodies::new(patience.body)));
    let mut open = Open::default();
    let accepting = async {
        let mut is_failing = false;
        loop {
            let stream = match listener.accept().await {
                Ok((stream, _)) => stream,
                Err(error) => {
                    if !std::mem::replace(&mut is_failing, true) {
                        tracing::warn!("cannot accept a connection, and will keep trying: {error}");
                    }
                    // Most likely the process is out of files.
                    open.drop_oldest();
                    sleep(PAUSE).await;
                    continue;
                }
            };
            is_failing = false;
            open.make_room().await;
            let phase = watch::Sender::new(Phase::WaitingSince(Instant::now()));
            let connection =
                Connection { phase: phase.clone(), router: router.clone(), bodies: Arc::clone(&bodies) };
            let task = open.tasks.spawn(connection.run(stream, patience, stopping.subscribe()));
            open.phases.insert(task.id(), (phase, task));
        }
    };
    tokio::select! {
        () = accepting => {}
        () = stop => {}
    }
    drop(listener);
    stopping.send_replace(true);
    while open.tasks.join_next().await.is_some() {}
}

#[derive(Default)]
struct Open {
    tasks: JoinSet<()>,
    phases: HashMap<task::Id, (watch::Sender<Phase>, AbortHandle)>,
}

impl Open {
    /// Returns once a connection has really closed, so that files are bounded too.
    async fn make_room(&mut self) {
        while let Some(ended) = self.tasks.try_join_next_with_id() {
            self.forget(ended);
        }
        while self.tasks.len() >= MAX_CONNECTIONS {
            self.drop_oldest();
            if let Ok(Some(ended)) = timeout(PAUSE, self.tasks.join_next_with_id()).await {
                self.forget(ended);
            }
        }
    }

    fn forget(&mut self, ended: Result<(task::Id, ()), JoinError>) {
        self.phases.remove(&ended.map_or_else(|error| error.id(), |(id, ())| id));
    }

    fn drop_oldest(&self) {
        let waiting = self.phases.values().filter_map(|(phase, task)| match *phase.borrow() {
            Phase::WaitingSince(since) if !task.is_finished() => Some((since, phase, task)),
            _ => None,
        });
        if let Some((since, phase, task)) = waiting.min_by_key(|(since, ..)| *since)
            && advance(phase, |now| now == Phase::WaitingSince(since), Phase::Dropped)
        {
            task.abort();
        }
    }
}

/// Tests and sets in one step, since a handler may start just as its connection is chosen.
fn advance(phase: &watch::Sender<Phase>, is_allowed: impl FnOnce(Phase) -> bool, next: Phase) -> bool {
    phase.send_if_modified(|phase| is_allowed(*phase).then(|| *phase = next).is_some())
}

struct Connection {
    phase: watch::Sender<Phase>,
    router: Router,
    bodies: Arc<Bodies>,
}

impl Connection {
    async fn run(self, stream: TcpStream, patience: Patience, mut stopping: watch::Receiver<bool>) {
        let mut phases = self.phase.subscribe();
        let this = Arc::new(self);
        let service = service_fn(move |request| Arc::clone(&this).answer(request));
        let mut http = pin!(
            http1::Builder::new()
                .timer(TokioTimer::new())
                .header_read_timeout(patience.headers)
                .max_buf_size(BUFFER_BYTES)
                .serve_connection(TokioIo::new(stream), service)
        );
        let mut is_stopping = false;
        loop {
            let is_handling = *phases.borrow_and_update() == Phase::Handling;
            tokio::select! {
                biased;
                // An error here is the client's own, and anyone could fill the log with them.
                _ = http.as_mut() => return,
                _ = phases.changed() => {}
                _ = stopping.changed(), if !is_stopping => {
                    is_stopping = true;
                    http.as_mut().graceful_shutdown();
                }
                () = sleep(patience.outside_handler), if !is_handling => return,
            }
        }
    }

    /// The body is read before the handler starts, so that a stalled one does not count as work.
    async fn answer(self: Arc<Self>, request: http::Request<Incoming>) -> std::io::Result<Response> {
        let (head, body) = request.into_parts();
        let (bytes, _share) = match self.bodies.read(body).await {
            Ok(read) => read,
            Err(refusal) => return Ok(([("connection", "close")], refusal).into_response()),
        };
        if !advance(&self.phase, |now| now != Phase::Dropped, Phase::Handling) {
            return Err(std::io::ErrorKind::ConnectionAborted.into());
        }
        let Ok(response) = self.router.clone().call(http::Request::from_parts(head, Body::from(bytes))).await;
        self.phase.send_replace(Phase::WaitingSince(Instant::now()));
        Ok(response)
    }
}

#[cfg(test)]
mod tests {
    use std::net::SocketAddr;

    use axum::routing::any;
    use tokio::io::{AsyncReadExt, AsyncWriteExt};
    use tokio::sync::{Notify, oneshot};

    use super::*;

    async fn start(patience: Patience, router: Router) -> (SocketAddr, oneshot::Sender<()>) {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (address, (stop, stopped)) = (listener.local_addr().unwrap(), oneshot::channel());
        tokio::spawn(serve_with(patience, listener, router, async { stopped.await.unwrap_or_default() }));
        (address, stop)
    }

    async fn send(address: SocketAddr, text: &str) -> TcpStream {
        let mut stream = TcpStream::connect(address).await.unwrap();
        stream.write_all(text.as_bytes()).await.unwrap();
        stream
    }

    /// All that comes until the server closes the connection.
    async fn rest(mut stream: TcpStream) -> String {
        let mut bytes = Vec::new();
        timeout(Duration::from_secs(20), stream.read_to_end(&mut bytes)).await.expect("it closes").ok();
        String::from_utf8(bytes).unwrap()
    }

    #[tokio::test]
    async fn stalled_headers_stalled_bodies_and_idle_connections_time_out() {
        let short = Duration::from_millis(300);
        let router = Router::new().route("/", any(async || "ok"));
        let (address, _stop) = start(Patience { headers: short, body: short, ..PATIENCE }, router).await;

        let answer = async |text| rest(send(address, text).await).await;

        assert_eq!(answer("").await, "");
        assert_eq!(answer("GET / HTTP/1.1\r\n").await, "");
        assert!(answer("GET / HTTP/1.1\r\n\r\n").await.ends_with("ok"));
        assert!(answer("POST / HTTP/1.1\r\ncontent-length: 9\r\n\r\nhalf").await.starts_with("HTTP/1.1 408"));
    }

    #[tokio::test]
    async fn a_request_in_its_handler_outlasts_a_flood_and_a_stop() {
        static ENTERED: Notify = Notify::const_new();
        static RELEASED: Notify = Notify::const_new();
        let slow = async || {
            ENTERED.notify_one();
            RELEASED.notified().await;
            "done"
        };
        let (address, stop) = start(PATIENCE, Router::new().route("/", any(slow))).await;
        let working = send(address, "GET / HTTP/1.1\r\n\r\n").await;
        ENTERED.notified().await;

        let mut hanging = Vec::new();
        for _ in 0..MAX_CONNECTIONS {
            hanging.push(send(address, "GET / HTTP/1.1\r\n").await);
        }
        assert_eq!(rest(hanging.remove(0)).await, "");
        stop.send(()).unwrap();
        task::yield_now().await;
        RELEASED.notify_one();

        assert!(rest(working).await.ends_with("done"));
    }
}
