//! The one GraphQL query that the fake answers: reactions by comment id. It recognizes that query
//! by its selections; `tests/conformance` checks it against GitHub's schema.

use axum::Json;
use axum::extract::State;
use serde_json::{Value, json};

use super::auth::AsInstallation;
use super::{Shared, Thumb};

const SELECTIONS: [&str; 4] = [
    "nodes(ids: $ids)",
    "... on PullRequestReviewComment",
    "up: reactions(content: THUMBS_UP",
    "down: reactions(content: THUMBS_DOWN",
];

pub(super) async fn query(
    AsInstallation(installation): AsInstallation,
    State(shared): State<Shared>,
    Json(request): Json<Value>,
) -> Json<Value> {
    let refuse = |kind: &str| Json(json!({ "errors": [{ "type": kind, "message": kind }] }));
    let query = request["query"].as_str().unwrap_or_default();
    let known = SELECTIONS.iter().all(|selection| query.contains(selection));
    let Some(ids) = request["variables"]["ids"].as_array().filter(|_| known) else {
        return refuse("UNKNOWN_QUERY");
    };
    if ids.len() > 100 {
        return refuse("ARGUMENT_LIMIT");
    }

    let mut state = shared.lock();
    // GitHub counts one request for each connection, and a point for each hundred of those.
    state.graphql_points += (1 + 2 * ids.len()).div_ceil(100);
    let nodes: Vec<_> = ids.iter().map(|id| node(&mut state, installation, id)).collect();
    let missing = nodes.iter().filter(|node| node.is_none());
    let errors: Vec<_> =
        missing.map(|_| json!({ "type": "NOT_FOUND", "message": "Could not resolve to a node" })).collect();
    let mut answer = json!({ "data": { "nodes": nodes } });
    if !errors.is_empty() {
        answer["errors"] = errors.into();
    }
    Json(answer)
}

fn node(state: &mut super::State, installation: u64, id: &Value) -> Option<Value> {
    let number: usize = id.as_str()?.strip_prefix("PRRC_")?.parse().ok()?;
    let comment = state.comments.get(number - 1).filter(|comment| !comment.deleted)?.clone();
    let repository = state.repository(comment.repository);
    let full_name = (repository.installation == installation).then(|| repository.full_name.clone())?;
    let mut reactions = |wanted: Thumb| {
        let people = comment.reactions.iter().filter(|(_, thumb)| *thumb == wanted);
        let nodes = people
            .map(|(login, _)| json!({ "user": { "databaseId": state.account_id(login), "login": login } }));
        json!({ "nodes": nodes.collect::<Vec<_>>() })
    };
    Some(json!({
        "id": id,
        "repository": { "nameWithOwner": full_name },
        "up": reactions(Thumb::Up),
        "down": reactions(Thumb::Down),
    }))
}
