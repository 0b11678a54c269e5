//! Sends requests as politely as GitHub asks: it waits out rate limits and spaces writes.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use http::{HeaderMap, Method};
use octocrab::Octocrab;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Error;

/// GitHub allows 80 writes a minute, and asks for a second between them.
const WRITE_GAP: Duration = Duration::from_secs(1);

/// A job makes many reads, and would rarely get through if each failure started it afresh.
const READ_PAUSES: [Duration; 3] =
    [Duration::from_millis(50), Duration::from_millis(250), Duration::from_secs(1)];

pub(super) struct RawResponse {
    pub headers: HeaderMap,
    pub body: String,
}

impl RawResponse {
    pub fn json<T: DeserializeOwned>(&self) -> Result<T, Error> {
        Ok(serde_json::from_str(&self.body)?)
    }

    /// The query of the next page. Only that is taken from the link, so no token can be led elsewhere.
    pub fn next_query(&self) -> Option<&str> {
        let links = self.headers.get(http::header::LINK)?.to_str().ok()?;
        let next = links.split('<').find(|link| link.contains(r#"rel="next""#))?;
        Some(next.split_once('>')?.0.split_once('?')?.1)
    }
}

/// One rate limit. GitHub may ban an App that goes on calling after reaching it.
#[derive(Default)]
pub(super) struct Limit {
    /// When calls may resume, and how many refusals came in a row for reads and for writes.
    pause: Mutex<(Option<Instant>, [u32; 2])>,
}

impl Limit {
    pub async fn send(
        &self,
        api: &Octocrab,
        method: Method,
        path: &str,
        body: Option<&Value>,
    ) -> Result<RawResponse, Error> {
        let until = self.pause.lock().expect("no panic while it is held").0;
        if let Some(pause) = until.and_then(|until| until.checked_duration_since(Instant::now())) {
            return Err(Error::RateLimited(pause));
        }
        let kind = usize::from(method != Method::GET);
        let send = async {
            let request = api.build_request(http::Request::builder().method(method).uri(path), body)?;
            let response = api.execute(request).await?;
            let (status, headers) = (response.status(), response.headers().clone());
            let body = api.body_to_string(response).await?;
            match Error::of_answer(status, &headers, &body) {
                Some(error) => Err(error),
                None => Ok(RawResponse { headers, body }),
            }
        };
        let mut result = send.await;
        let mut pause = self.pause.lock().expect("no panic while it is held");
        match &mut result {
            Ok(_) => pause.1[kind] = 0,
            Err(Error::RateLimited(wait)) => {
                *wait = Error::lengthened(*wait, pause.1[kind]);
                pause.0 = Some(Instant::now() + *wait);
                pause.1[kind] += 1;
            }
            Err(_) => {}
        }
        result
    }
}

/// Repeats a request that changes nothing, while its failures look passing.
pub(super) async fn patiently<T, F>(request: impl Fn() -> F) -> Result<T, Error>
where
    F: Future<Output = Result<T, Error>>,
{
    for pause in READ_PAUSES {
        match request().await {
            Err(error) if error.is_passing() => tokio::time::sleep(pause).await,
            result => return result,
        }
    }
    request().await
}

/// The REST API, under one identity.
pub(super) struct Api {
    pub octocrab: Octocrab,
    limit: Limit,
    next_write: tokio::sync::Mutex<Instant>,
    /// How long one read may take, with all its attempts.
    patience: Duration,
}

impl Api {
    pub fn new(octocrab: Octocrab) -> Self {
        Self { octocrab, limit: Limit::default(), next_write: Instant::now().into(), patience: Duration::MAX }
    }

    pub fn with_patience(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }

    pub async fn read(&self, path: &str) -> Result<RawResponse, Error> {
        let attempts = patiently(|| self.limit.send(&self.octocrab, Method::GET, path, None));
        let late = |_| Error::Unreachable(format!("it took over {} s", self.patience.as_secs()));
        tokio::time::timeout(self.patience, attempts).await.map_err(late)?
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T, Error> {
        self.read(path).await?.json()
    }

    pub async fn list<T: DeserializeOwned>(&self, path: &str) -> Result<Vec<T>, Error> {
        self.pages(path, "", |page| page, |_| true).await
    }

    /// The items of every page, up to the first one that `is_wanted` refuses.
    pub async fn pages<P: DeserializeOwned, T>(
        &self,
        path: &str,
        filter: &str,
        items_of: fn(P) -> Vec<T>,
        is_wanted: impl Fn(&T) -> bool,
    ) -> Result<Vec<T>, Error> {
        let (mut items, mut query) = (Vec::new(), format!("{filter}per_page=100"));
        loop {
            let answer = self.read(&format!("{path}?{query}")).await?;
            let page = items_of(answer.json()?);
            let expected = items.len() + page.len();
            items.extend(page.into_iter().take_while(&is_wanted));
            match answer.next_query() {
                Some(next) if items.len() == expected => query = next.to_owned(),
                _ => return Ok(items),
            }
        }
    }

    /// Sent once. An error does not mean that nothing happened.
    pub async fn write(
        &self,
        method: Method,
        path: &str,
        body: Option<&Value>,
    ) -> Result<RawResponse, Error> {
        let mut next = self.next_write.lock().await;
        tokio::time::sleep_until((*next).into()).await;
        *next = Instant::now() + WRITE_GAP;
        self.limit.send(&self.octocrab, method, path, body).await
    }
}
