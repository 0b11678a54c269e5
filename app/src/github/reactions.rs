//! The GraphQL query for reactions. GitHub sends no webhook for them, and REST would cost a
//! request per comment.

use http::HeaderMap;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Error;

/// GitHub refuses more ids in one query.
pub const NODES_PER_QUERY: usize = 100;

const QUERY: &str = "query($ids: [ID!]!) { nodes(ids: $ids) { ... on PullRequestReviewComment { \
    id repository { nameWithOwner } \
    up: reactions(content: THUMBS_UP, first: 100) { nodes { user { databaseId login } } } \
    down: reactions(content: THUMBS_DOWN, first: 100) { nodes { user { databaseId login } } } } } }";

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

#[derive(Deserialize)]
pub struct Account {
    #[serde(rename = "databaseId")]
    pub id: u64,
    pub login: String,
}

impl Reactions {
    /// Who reacted, without bots.
    pub fn people(&self) -> impl Iterator<Item = &Account> {
        let accounts = self.nodes.iter().flatten().filter_map(|reaction| reaction.user.as_ref());
        accounts.filter(|account| !account.login.ends_with("[bot]"))
    }
}

pub(super) fn query(comments: &[&str]) -> Value {
    json!({ "query": QUERY, "variables": { "ids": comments } })
}

/// GraphQL answers 200 whatever happened. A deleted comment is a null beside an error, and must
/// not hide the others.
pub(super) fn parse(headers: &HeaderMap, body: &str) -> Result<Vec<Thumbs>, Error> {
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
    if errors.iter().any(|error| error["type"] == "RATE_LIMITED") {
        return Err(Error::rate_limited(headers));
    }
    let data = data.ok_or_else(|| Error::Unexpected(Value::Array(errors).to_string()))?;
    Ok(data.nodes.into_iter().flatten().collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_with_status_200_is_an_error() {
        let refusal = |kind| {
            let body = json!({ "errors": [{ "type": kind, "message": "no" }] });
            parse(&HeaderMap::new(), &body.to_string())
        };
        assert!(matches!(refusal("RATE_LIMITED"), Err(Error::RateLimited(_))));
        assert!(matches!(refusal("ARGUMENT_LIMIT"), Err(Error::Unexpected(_))));
    }
}
