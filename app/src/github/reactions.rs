//! The GraphQL query for reactions. GitHub sends no webhook for them, and REST would cost a
//! request per comment.

use serde::Deserialize;
use serde_json::Value;

use super::objects::is_bot;
use super::{Account, Error};

/// GitHub refuses more ids in one query.
pub const NODES_PER_QUERY: usize = 100;

pub(super) const QUERY: &str = "query($ids: [ID!]!) { nodes(ids: $ids) { ... on PullRequestReviewComment { \
    id repository { nameWithOwner } \
    up: reactions(content: THUMBS_UP, first: 100) { nodes { user { databaseId login } } } \
    down: reactions(content: THUMBS_DOWN, first: 100) { nodes { user { databaseId login } } } } } }";

pub struct Answers {
    pub found: Vec<Thumbs>,
    /// A comment that is not among them may then still exist.
    pub hides_some: bool,
}

/// The 👍 and 👎 on one comment.
#[derive(Deserialize)]
pub struct Thumbs {
    /// The comment's node id.
    pub id: String,
    pub repository: RepositoryName,
    pub up: Reactions,
    pub down: Reactions,
}

#[derive(Deserialize)]
pub struct RepositoryName {
    #[serde(rename = "nameWithOwner")]
    pub full_name: String,
}

#[derive(Deserialize)]
pub struct Reactions {
    nodes: Vec<Option<Reaction>>,
}

#[derive(Deserialize)]
struct Reaction {
    /// None for a deleted account.
    user: Option<Account>,
}

impl Reactions {
    /// Who reacted, without bots.
    pub fn people(&self) -> impl Iterator<Item = &Account> {
        let accounts = self.nodes.iter().flatten().filter_map(|reaction| reaction.user.as_ref());
        accounts.filter(|account| !is_bot(&account.login))
    }
}

/// GraphQL answers 200 whatever happened. A deleted comment is a null beside an error, and must
/// not hide the others.
pub(super) fn parse(body: &str) -> Result<Answers, Error> {
    #[derive(Deserialize)]
    struct Reply {
        data: Option<Data>,
        #[serde(default)]
        errors: Vec<Value>,
    }
    #[derive(Deserialize)]
    struct Data {
        nodes: Vec<Option<Thumbs>>,
    }

    let Reply { data, errors } = serde_json::from_str(body)?;
    // Any other error could null a comment that exists, which would then pass for deleted.
    let is_whole = errors.iter().all(|error| error["type"] == "NOT_FOUND" || error["type"] == "FORBIDDEN");
    let hides_some = errors.iter().any(|error| error["type"] == "FORBIDDEN");
    let data =
        data.filter(|_| is_whole).ok_or_else(|| Error::Unexpected(Value::Array(errors).to_string()))?;
    Ok(Answers { found: data.nodes.into_iter().flatten().collect(), hides_some })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_missing_comment_may_be_null() {
        let reply =
            |kind| parse(&format!(r#"{{"data": {{"nodes": [null]}}, "errors": [{{"type": "{kind}"}}]}}"#));

        assert!(reply("NOT_FOUND").is_ok_and(|answers| answers.found.is_empty() && !answers.hides_some));
        assert!(reply("FORBIDDEN").unwrap().hides_some);
        assert!(reply("SERVICE_UNAVAILABLE").is_err());
    }
}
