//! Turns a delivery into the job that it calls for. Unknown events, actions and fields are
//! ignored, since GitHub adds them without notice.

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::github::{InstallationId, RepositoryId};
use crate::jobs::{Job, Task};
use crate::store::PullId;

#[derive(Deserialize)]
struct Payload {
    #[serde(default)]
    action: String,
    installation: Option<Installation>,
    repository: Option<Repository>,
    pull_request: Option<PullRequest>,
    changes: Option<Changes>,
    #[serde(rename = "ref")]
    pushed_ref: Option<String>,
}

#[derive(Deserialize)]
struct Installation {
    id: InstallationId,
}

#[derive(Deserialize)]
struct Repository {
    id: RepositoryId,
    default_branch: Option<String>,
}

#[derive(Deserialize)]
struct PullRequest {
    number: u64,
}

#[derive(Deserialize)]
struct Changes {
    base: Option<IgnoredAny>,
}

pub fn job_for(event: &str, body: &[u8]) -> serde_json::Result<Option<Job>> {
    let payload: Payload = serde_json::from_slice(body)?;
    let task = match (event, payload.action.as_str()) {
        ("installation", "created" | "unsuspend" | "new_permissions_accepted")
        | ("installation_repositories", _) => Some(Task::Mine),
        ("installation", "deleted") => Some(Task::Uninstall),
        ("push", _) if payload.pushes_default_branch() => Some(Task::Mine),
        ("pull_request", "opened" | "reopened" | "ready_for_review" | "synchronize") => payload.review(),
        ("pull_request", "edited") if payload.changes_base() => payload.review(),
        _ => None,
    };
    Ok(payload.installation.zip(task).map(|(installation, task)| Job { installation: installation.id, task }))
}

impl Payload {
    fn review(&self) -> Option<Task> {
        let (repository, number) = (self.repository.as_ref()?.id, self.pull_request.as_ref()?.number);
        Some(Task::Review(PullId { repository, number }))
    }

    fn pushes_default_branch(&self) -> bool {
        let pushed = self.pushed_ref.as_deref().and_then(|name| name.strip_prefix("refs/heads/"));
        let default = self.repository.as_ref().and_then(|repository| repository.default_branch.as_deref());
        pushed.is_some() && pushed == default
    }

    fn changes_base(&self) -> bool {
        self.changes.as_ref().is_some_and(|changes| changes.base.is_some())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn kind(event: &str, mut payload: Value) -> Option<&'static str> {
        payload["installation"] = json!({ "id": 1 });
        payload["repository"] = json!({ "id": 2, "default_branch": "trunk" });
        payload["pull_request"] = json!({ "number": 3 });
        job_for(event, payload.to_string().as_bytes()).unwrap().map(|job| job.task.kind())
    }

    #[test]
    fn only_a_push_to_the_default_branch_is_mined() {
        assert_eq!(kind("push", json!({ "ref": "refs/heads/trunk" })), Some("mine"));
        assert_eq!(kind("push", json!({ "ref": "refs/heads/topic" })), None);
        assert_eq!(kind("push", json!({ "ref": "refs/tags/trunk" })), None);
    }

    #[test]
    fn an_edit_is_reviewed_only_if_it_moves_the_base() {
        let edit = |field: &str| json!({ "action": "edited", "changes": { field: { "from": "x" } } });

        assert_eq!(kind("pull_request", edit("base")), Some("review"));
        assert_eq!(kind("pull_request", edit("title")), None);
    }

    #[test]
    fn unknown_events_and_actions_are_ignored() {
        assert_eq!(kind("ping", json!({ "zen": "Keep it logically awesome." })), None);
        assert_eq!(kind("pull_request", json!({ "action": "teleported" })), None);
    }
}
