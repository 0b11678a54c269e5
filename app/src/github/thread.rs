//! Requests about one pull request. A write that fails may still have taken effect.

use http::Method;
use serde::Deserialize;
use serde_json::json;

use super::api::Api;
use super::error::IfFound;
use super::{Diff, Error, NewComment, PostedComment, Pull, Remark};

/// GitHub lists no more of a pull request's files.
const MAX_LISTED_FILES: usize = 3000;

pub struct Thread<'a> {
    api: &'a Api,
    repository: String,
    number: u64,
}

impl<'a> Thread<'a> {
    pub(super) fn new(api: &'a Api, full_name: &str, number: u64) -> Self {
        Self { api, repository: format!("/repos/{full_name}"), number }
    }

    fn path(&self, rest: &str) -> String {
        format!("{}/pulls/{}{rest}", self.repository, self.number)
    }

    fn remarks_path(&self) -> String {
        format!("{}/issues/{}/comments", self.repository, self.number)
    }

    pub async fn pull(&self) -> Result<Pull, Error> {
        self.api.get(&self.path("")).await
    }

    pub async fn diff(&self) -> Result<Diff, Error> {
        #[derive(Deserialize)]
        struct File {
            filename: String,
            /// Large and binary files have none, and cannot be commented on.
            patch: Option<String>,
        }
        let java = |page: Vec<File>| {
            let java = |file: File| file.filename.ends_with(".java").then_some((file.filename, file.patch));
            page.into_iter().map(java).collect()
        };
        let files = self.api.pages(&self.path("/files"), "", java, |_| true).await?;
        Ok(Diff::new(files.len() >= MAX_LISTED_FILES, files.into_iter().flatten()))
    }

    /// Everyone's inline comments, oldest first.
    pub async fn comments(&self) -> Result<Vec<PostedComment>, Error> {
        self.api.list(&self.path("/comments")).await
    }

    /// Everyone's comments on the pull request as a whole, oldest first.
    pub async fn remarks(&self) -> Result<Vec<Remark>, Error> {
        self.api.list(&self.remarks_path()).await
    }

    /// The text above each of everyone's reviews.
    pub async fn reviews(&self) -> Result<Vec<Remark>, Error> {
        self.api.list(&self.path("/reviews")).await
    }

    pub async fn post_review(
        &self,
        commit: &str,
        summary: &str,
        comments: &[&NewComment],
    ) -> Result<(), Error> {
        // Without `event` the review would stay pending, and block every later one.
        let review =
            json!({ "commit_id": commit, "event": "COMMENT", "body": summary, "comments": comments });
        self.api.write(Method::POST, &self.path("/reviews"), Some(&review)).await.map(drop)
    }

    /// Deletes the draft that a failed request can leave behind, and says whether there was one.
    /// GitHub shows a draft to its author alone.
    pub async fn discard_pending_review(&self) -> Result<bool, Error> {
        #[derive(Deserialize)]
        struct Review {
            id: u64,
            state: String,
        }
        let reviews: Option<Vec<Review>> = self.api.list(&self.path("/reviews")).await.if_found()?;
        let Some(pending) = reviews.iter().flatten().find(|review| review.state == "PENDING") else {
            return Ok(false);
        };
        self.api
            .write(Method::DELETE, &self.path(&format!("/reviews/{}", pending.id)), None)
            .await
            .map(|_| true)
    }

    /// Does nothing if the comment has been deleted.
    pub async fn edit_comment(&self, id: u64, body: &str) -> Result<(), Error> {
        let path = format!("{}/pulls/comments/{id}", self.repository);
        self.api.write(Method::PATCH, &path, Some(&json!({ "body": body }))).await.if_found().map(drop)
    }

    /// `first` is the comment that began the conversation.
    pub async fn reply(&self, first: u64, body: &str) -> Result<(), Error> {
        let path = self.path(&format!("/comments/{first}/replies"));
        self.api.write(Method::POST, &path, Some(&json!({ "body": body }))).await.map(drop)
    }

    pub async fn remark(&self, body: &str) -> Result<(), Error> {
        self.api.write(Method::POST, &self.remarks_path(), Some(&json!({ "body": body }))).await.map(drop)
    }
}
