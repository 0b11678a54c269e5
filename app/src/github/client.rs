//! Requests on behalf of one installation.

use std::collections::HashMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use http::Method;
use jiff::{SignedDuration, Timestamp};
use octocrab::Octocrab;
use secrecy::SecretString;
use serde::Deserialize;
use serde_json::json;

use super::api::{Api, Limit, patiently};
use super::error::IfFound;
use super::{Error, PostedComment, Thread, reactions};
use crate::model::{Repository, parse_advisory_id};

/// A token must outlast the clone that it starts.
const TOKEN_RESERVE: SignedDuration = SignedDuration::from_mins(15);

pub struct Client {
    rest: Api,
    /// Without credentials. An Enterprise Server has GraphQL outside the REST client's base path.
    graphql: Octocrab,
    /// Apart from REST's, so that polling cannot hold up a review.
    graphql_limit: Limit,
}

/// What a repository has at a path.
pub enum Content {
    Absent,
    File(Vec<u8>),
    /// A folder, a broken link, or a file of over 1 MB.
    Unreadable,
}

impl Client {
    pub(super) fn new(rest: Octocrab, graphql: Octocrab) -> Self {
        Self { rest: Api::new(rest), graphql, graphql_limit: Limit::default() }
    }

    pub async fn token(&self) -> Result<SecretString, Error> {
        patiently(|| async { Ok(self.rest.octocrab.installation_token_with_buffer(TOKEN_RESERVE).await?) })
            .await
    }

    /// The repositories that the installation covers now.
    pub async fn repositories(&self) -> Result<Vec<Repository>, Error> {
        #[derive(Deserialize)]
        struct Page {
            repositories: Vec<Repository>,
        }
        self.rest.pages("/installation/repositories", "", |page: Page| page.repositories, |_| true).await
    }

    /// Any repository that the installation can see.
    pub async fn repository(&self, full_name: &str) -> Result<Option<Repository>, Error> {
        self.rest.get(&format!("/repos/{full_name}")).await.if_found()
    }

    /// True also where GitHub does not say.
    pub async fn has_java(&self, repository: &Repository) -> Result<bool, Error> {
        if repository.language.as_deref() == Some("Java") {
            return Ok(true);
        }
        let path = format!("/repos/{}/languages", repository.full_name);
        let languages: Option<HashMap<String, u64>> = self.rest.get(&path).await.if_found()?;
        Ok(languages.is_none_or(|languages| languages.contains_key("Java")))
    }

    /// The records of a repository's published advisories, and those of GitHub's own database
    /// for them, which have more links. The App has no permission that would show it a draft.
    pub async fn advisories(&self, repository: &Repository) -> Result<Vec<serde_json::Value>, Error> {
        let path = format!("/repos/{}/security-advisories", repository.full_name);
        // An Enterprise Server has none, and a private repository's are not shown.
        let listed = self.rest.pages(&path, "state=published&", |page| page, |_| true).await.if_found()?;
        let mut records: Vec<serde_json::Value> = listed.unwrap_or_default();
        records.retain(|record| record["state"] == "published");
        let ids = Vec::from_iter(
            records.iter().filter_map(|record| parse_advisory_id(record["ghsa_id"].as_str()?).ok()),
        );
        for id in ids {
            records.extend(self.rest.get(&format!("/advisories/{id}")).await.if_found()?);
        }
        Ok(records)
    }

    /// A file on the default branch. GitHub follows a symbolic link to a file of the same repository.
    pub async fn file(&self, repository: &Repository, path: &str) -> Result<Content, Error> {
        let path = format!("/repos/{}/contents/{path}", repository.full_name);
        let Some(entry) = self.rest.get::<serde_json::Value>(&path).await.if_found()? else {
            return Ok(Content::Absent);
        };
        let Some(content) = entry["content"].as_str().filter(|_| entry["encoding"] == "base64") else {
            return Ok(Content::Unreadable);
        };
        let decoded = BASE64_STANDARD.decode(content.replace('\n', ""));
        decoded.map(Content::File).map_err(|error| Error::Unexpected(error.to_string()))
    }

    pub fn thread(&self, repository: &Repository, number: u64) -> Thread<'_> {
        Thread::new(&self.rest, &repository.full_name, number)
    }

    /// The numbers of the open pull requests that changed after `since`.
    pub async fn open_pulls(&self, repository: &Repository, since: Timestamp) -> Result<Vec<u64>, Error> {
        #[derive(Deserialize)]
        struct Listed {
            number: u64,
            updated_at: Timestamp,
        }
        let (path, filter) =
            (format!("/repos/{}/pulls", repository.full_name), "state=open&sort=updated&direction=desc&");
        let pulls =
            self.rest.pages(&path, filter, |page| page, |pull: &Listed| pull.updated_at > since).await?;
        Ok(pulls.into_iter().map(|pull| pull.number).collect())
    }

    /// Everyone's inline comments that changed after `since`, on any pull request. GitHub is reported to
    /// list nothing for a time as early as 1970.
    pub async fn comments(
        &self,
        repository: &Repository,
        since: Timestamp,
    ) -> Result<Vec<PostedComment>, Error> {
        let path = format!("/repos/{}/pulls/comments", repository.full_name);
        self.rest.pages(&path, &format!("since={since:.0}&"), |page| page, |_| true).await
    }

    pub async fn delete_comment(&self, repository: &Repository, id: u64) -> Result<(), Error> {
        let path = format!("/repos/{}/pulls/comments/{id}", repository.full_name);
        self.rest.write(Method::DELETE, &path, None).await.if_found().map(drop)
    }

    pub async fn can_write(&self, full_name: &str, login: &str) -> Result<bool, Error> {
        #[derive(Deserialize)]
        struct Access {
            /// Maintainers are reported as `write`, triagers as `read`.
            permission: String,
        }
        let path = format!("/repos/{full_name}/collaborators/{login}/permission");
        let access: Option<Access> = self.rest.get(&path).await.if_found()?;
        Ok(access.is_some_and(|access| matches!(access.permission.as_str(), "admin" | "write")))
    }

    /// The 👍 and 👎 on those of the comments that still exist. Takes at most
    /// [`NODES_PER_QUERY`](super::NODES_PER_QUERY) node ids.
    pub async fn thumbs(&self, comments: &[&str]) -> Result<reactions::Answers, Error> {
        let graphql = self.graphql.user_access_token(self.token().await?)?;
        let query = json!({ "query": reactions::QUERY, "variables": { "ids": comments } });
        let answer =
            patiently(|| self.graphql_limit.send(&graphql, Method::POST, "/graphql", Some(&query))).await?;
        reactions::parse(&answer.body)
    }
}
