//! Turns a delivery into the job that it calls for. Unknown events, actions and fields are
//! ignored, since GitHub adds them without notice.

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::jobs::{JobRequest, is_command};
use crate::model::{InstallationId, Job, PullId, RepositoryId, Task};

#[derive(Deserialize)]
struct Payload {
    #[serde(default)]
    action: String,
    installation: Option<Installation>,
    repository: Option<Repository>,
    pull_request: Option<PullRequest>,
    issue: Option<Issue>,
    comment: Option<Comment>,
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
    #[serde(default)]
    full_name: String,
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

#[derive(Deserialize)]
struct Issue {
    number: u64,
    pull_request: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Comment {
    id: u64,
    body: Option<String>,
}

pub fn request_for(event: &str, body: &[u8]) -> serde_json::Result<Option<JobRequest>> {
    let payload: Payload = serde_json::from_slice(body)?;
    let review = || payload.pull().map(Task::Review);
    let task = match (event, payload.action.as_str()) {
        ("repository", "publicized") => payload.repository.as_ref().map(|each| Task::Withdraw(each.id)),
        ("installation", "created" | "new_permissions_accepted")
        | ("installation_repositories" | "installation_target" | "repository", _) => Some(Task::Mine),
        // No events are sent during a suspension.
        ("installation", "unsuspend") => Some(Task::Recover(None)),
        ("installation", "deleted") => Some(Task::Uninstall),
        ("push", _) if payload.pushes_default_branch() => Some(Task::Mine),
        ("pull_request", "opened" | "reopened" | "ready_for_review" | "synchronize" | "closed") => review(),
        ("pull_request", "edited") if payload.changes_base() => review(),
        ("pull_request_review_comment" | "issue_comment", "created") => payload.command(),
        _ => None,
    };
    let pushed = payload.repository.filter(|_| event == "push");
    let pushed =
        pushed.map(|each| (each.id, each.full_name.rsplit('/').next().unwrap_or_default().to_owned()));
    let job = payload
        .installation
        .zip(task)
        .map(|(installation, task)| Job { installation: installation.id, task });
    Ok(job.map(|job| JobRequest { job, pushed }))
}

impl Payload {
    fn pull(&self) -> Option<PullId> {
        let as_issue =
            self.issue.as_ref().filter(|issue| issue.pull_request.is_some()).map(|issue| issue.number);
        let number = self.pull_request.as_ref().map(|pull| pull.number).or(as_issue)?;
        Some(PullId { repository: self.repository.as_ref()?.id, number })
    }

    fn command(&self) -> Option<Task> {
        let comment =
            self.comment.as_ref().filter(|comment| comment.body.as_deref().is_some_and(is_command))?;
        Some(Task::Command { pull: self.pull()?, comment: comment.id, is_inline: self.issue.is_none() })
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
        request_for(event, payload.to_string().as_bytes()).unwrap().map(|request| request.job.task.kind())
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
