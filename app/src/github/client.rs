//! Requests on behalf of one installation.

use std::sync::Mutex;
use std::time::Instant;

use http::{HeaderMap, Method, StatusCode};
use jiff::SignedDuration;
use octocrab::Octocrab;
use secrecy::SecretString;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::model::Pull;
use super::{Diff, Error, NewComment, PostedComment, Repository, Thumbs, reactions};

/// A token must outlast the clone that it starts.
const TOKEN_RESERVE: SignedDuration = SignedDuration::from_mins(15);

pub struct Client {
    rest: Octocrab,
    /// Without credentials. An Enterprise Server has GraphQL outside the REST client's base path.
    graphql: Octocrab,
    /// GitHub may ban an App that goes on calling after a rate limit.
    paused_until: Mutex<Instant>,
}

impl Client {
    pub(super) fn new(rest: Octocrab, graphql: Octocrab) -> Self {
        Self { rest, graphql, paused_until: Mutex::new(Instant::now()) }
    }

    pub async fn token(&self) -> Result<SecretString, Error> {
        Ok(self.rest.installation_token_with_buffer(TOKEN_RESERVE).await?)
    }

    /// The repositories that the installation covers now.
    pub async fn repositories(&self) -> Result<Vec<Repository>, Error> {
        #[derive(Deserialize)]
        struct Page {
            repositories: Vec<Repository>,
        }
        self.list("/installation/repositories", |page: Page| page.repositories).await
    }

    pub async fn pull(&self, repository: &Repository, number: u64) -> Result<Pull, Error> {
        self.get(&pull_path(repository, number)).await
    }

    pub async fn diff(&self, repository: &Repository, number: u64) -> Result<Diff, Error> {
        #[derive(Deserialize)]
        struct File {
            filename: String,
            /// Large and binary files have none, and cannot be commented on.
            patch: Option<String>,
        }
        let path = format!("{}/files", pull_path(repository, number));
        let files: Vec<File> = self.list(&path, |page| page).await?;
        Ok(Diff::new(files.into_iter().filter_map(|file| Some((file.filename, file.patch?)))))
    }

    /// The inline comments that `login` wrote on a pull request.
    pub async fn comments_by(
        &self,
        login: &str,
        repository: &Repository,
        number: u64,
    ) -> Result<Vec<PostedComment>, Error> {
        let path = format!("{}/comments", pull_path(repository, number));
        let mut comments: Vec<PostedComment> = self.list(&path, |page| page).await?;
        comments.retain(|comment| comment.user.as_ref().is_some_and(|user| user.login == login));
        Ok(comments)
    }

    /// An error does not mean that nothing was posted.
    pub async fn post_review(
        &self,
        repository: &Repository,
        number: u64,
        commit: &str,
        summary: &str,
        comments: &[NewComment],
    ) -> Result<(), Error> {
        let path = format!("{}/reviews", pull_path(repository, number));
        // Without `event` the review would stay pending, and block every later one.
        let review =
            json!({ "commit_id": commit, "event": "COMMENT", "body": summary, "comments": comments });
        self.send(&self.rest, Method::POST, &path, Some(&review)).await.map(drop)
    }

    pub async fn can_write(&self, full_name: &str, login: &str) -> Result<bool, Error> {
        #[derive(Deserialize)]
        struct Access {
            /// Maintainers are reported as `write`, triagers as `read`.
            permission: String,
        }
        match self.get(&format!("/repos/{full_name}/collaborators/{login}/permission")).await {
            Ok(Access { permission }) => Ok(matches!(permission.as_str(), "admin" | "write")),
            Err(error) if error.is(StatusCode::NOT_FOUND) => Ok(false),
            Err(error) => Err(error),
        }
    }

    /// The 👍 and 👎 on those of the comments that still exist. Takes at most
    /// [`NODES_PER_QUERY`](super::NODES_PER_QUERY) node ids.
    pub async fn thumbs(&self, comments: &[&str]) -> Result<Vec<Thumbs>, Error> {
        let graphql = self.graphql.user_access_token(self.token().await?)?;
        let query = reactions::query(comments);
        let (headers, body) = self.send(&graphql, Method::POST, "/graphql", Some(&query)).await?;
        reactions::parse(&headers, &body).inspect_err(|error| self.pause_for(error))
    }

    async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T, Error> {
        let (_, body) = self.send(&self.rest, Method::GET, path, None).await?;
        Ok(serde_json::from_str(&body)?)
    }

    async fn list<P: DeserializeOwned, T>(
        &self,
        path: &str,
        items_of: fn(P) -> Vec<T>,
    ) -> Result<Vec<T>, Error> {
        let mut items = Vec::new();
        for page in 1.. {
            let path = format!("{path}?per_page=100&page={page}");
            let (headers, body) = self.send(&self.rest, Method::GET, &path, None).await?;
            items.extend(items_of(serde_json::from_str(&body)?));
            let link = headers.get(http::header::LINK).and_then(|link| link.to_str().ok());
            if !link.is_some_and(|link| link.contains(r#"rel="next""#)) {
                break;
            }
        }
        Ok(items)
    }

    async fn send(
        &self,
        api: &Octocrab,
        method: Method,
        path: &str,
        body: Option<&Value>,
    ) -> Result<(HeaderMap, String), Error> {
        let paused_until = *self.paused_until.lock().expect("no panic while it is held");
        if let Some(pause) = paused_until.checked_duration_since(Instant::now()) {
            return Err(Error::RateLimited(pause));
        }
        let request = api.build_request(http::Request::builder().method(method).uri(path), body)?;
        let response = api.execute(request).await?;
        let (status, headers) = (response.status(), response.headers().clone());
        let body = api.body_to_string(response).await?;
        if status.is_success() {
            return Ok((headers, body));
        }
        let error = Error::from_answer(status, &headers, &body);
        self.pause_for(&error);
        Err(error)
    }

    fn pause_for(&self, error: &Error) {
        if let Error::RateLimited(pause) = error {
            *self.paused_until.lock().expect("no panic while it is held") = Instant::now() + *pause;
        }
    }
}

fn pull_path(repository: &Repository, number: u64) -> String {
    format!("/repos/{}/pulls/{number}", repository.full_name)
}
