//! GitHub's objects, with every field that its OpenAPI description requires.

use serde_json::{Map, Value, json};

use super::auth::APP_ID;
use super::{Comment, Grant, Pull, Repository, State};

pub(super) const LONG_AGO: &str = "2024-01-01T00:00:00Z";

/// Adds the fields that Precfix has no use for, each with the same value.
pub(super) fn padded(mut object: Value, groups: &[(&str, Value)]) -> Value {
    for (names, value) in groups {
        names.split_whitespace().for_each(|name| object[name] = value.clone());
    }
    object
}

/// `names` are those of fields that end in `_url`.
fn linked(mut object: Value, url: &str, names: &str) -> Value {
    object["url"] = url.into();
    names.split_whitespace().for_each(|name| object[format!("{name}_url")] = url.into());
    object
}

fn links(url: &str, names: &str) -> Map<String, Value> {
    names.split_whitespace().map(|name| (name.to_owned(), json!({ "href": url }))).collect()
}

impl State {
    pub(super) fn user_json(&self, login: &str) -> Value {
        let kind = if login.ends_with("[bot]") || login == "Copilot" { "Bot" } else { "User" };
        let user = json!({ "login": login, "id": 1, "node_id": "U", "type": kind, "gravatar_id": "", "site_admin": false });
        linked(
            user,
            &self.url,
            "avatar events followers following gists html organizations received_events repos starred subscriptions",
        )
    }

    pub(super) fn profile_json(&mut self, login: &str) -> Value {
        let rest = [
            ("id", self.account_id(login).into()),
            ("name company blog location email hireable bio", Value::Null),
            ("public_repos public_gists followers following", 0.into()),
            ("created_at updated_at", LONG_AGO.into()),
        ];
        padded(self.user_json(login), &rest)
    }

    pub(super) fn app_json(&self) -> Value {
        json!({
            "id": APP_ID, "node_id": "A", "slug": "precfix", "name": "Precfix", "description": null,
            "owner": self.user_json("acme"), "external_url": self.url,
            "html_url": format!("{}/github-apps/precfix", self.url), "created_at": LONG_AGO, "updated_at": LONG_AGO,
            "permissions": self.asked.permissions, "events": self.asked.events,
        })
    }

    pub(super) fn installation_json(&self, id: u64) -> Value {
        let Grant { permissions, events } = self.granted.get(&id).unwrap_or(&self.asked);
        let hosted = self.repositories.iter().find(|repository| repository.installation == id);
        let owner = hosted.and_then(|repository| repository.full_name.split('/').next()).unwrap_or("acme");
        // The description wants an account to be a user and an enterprise at once.
        let account = padded(
            self.user_json(owner),
            &[
                ("id", owner.bytes().map(u64::from).sum::<u64>().into()),
                ("name slug", owner.into()),
                ("created_at updated_at", LONG_AGO.into()),
            ],
        );
        let installation = json!({
            "id": id, "app_id": APP_ID, "app_slug": "precfix", "target_id": id, "target_type": "Organization",
            "account": account, "repository_selection": "all", "permissions": permissions,
            "events": events, "suspended_at": self.suspended.contains(&id).then_some(LONG_AGO),
        });
        let rest =
            [("created_at updated_at", LONG_AGO.into()), ("single_file_name suspended_by", Value::Null)];
        linked(padded(installation, &rest), &self.url, "access_tokens html repositories")
    }

    pub(super) fn repository_json(&self, repository: &Repository) -> Value {
        let Repository { id, full_name, private, fork, archived, .. } = repository;
        let (owner, name) = full_name.split_once('/').unwrap();
        let known = json!({
            "id": id, "node_id": "R", "name": name, "full_name": full_name, "owner": self.user_json(owner),
            "private": private, "fork": fork, "archived": archived, "default_branch": "main",
        });
        // `pushed_at` stands still, as GitHub's can for a while.
        let rest = [
            ("created_at updated_at pushed_at", LONG_AGO.into()),
            ("description homepage language mirror_url license", Value::Null),
            (
                "disabled has_downloads has_issues has_projects has_wiki has_pages has_discussions",
                false.into(),
            ),
            (
                "forks forks_count open_issues open_issues_count size stargazers_count watchers watchers_count \
              network_count subscribers_count",
                0.into(),
            ),
        ];
        let urls = "archive assignees blobs branches clone collaborators comments commits compare contents contributors \
            deployments downloads events forks git git_commits git_refs git_tags hooks html issue_comment issue_events \
            issues keys labels languages merges milestones notifications pulls releases ssh stargazers statuses \
            subscribers subscription svn tags teams trees";
        linked(padded(known, &rest), &self.url, urls)
    }

    pub(super) fn pull_json(&self, repository: &Repository, number: u64, pull: &Pull) -> Value {
        let tip = |branch: &str, sha: &str, repo: Value| json!({ "label": branch, "ref": branch, "sha": sha, "repo": repo, "user": self.user_json(&pull.author) });
        // From a fork that the App cannot read: only `refs/pull` has the commits.
        let fork = Repository {
            id: 1,
            full_name: "dara/fork".into(),
            pulls: [].into(),
            advisories: Vec::new(),
            git: repository.git.clone(),
            former_name: None,
            ..*repository
        };
        let known = json!({
            "id": number, "node_id": "PR", "number": number, "title": "Add a feature",
            "state": if pull.open { "open" } else { "closed" }, "draft": pull.draft, "merged": pull.merged,
            "user": self.user_json(&pull.author), "updated_at": format!("{:.0}", pull.updated_at), "created_at": LONG_AGO,
            // GitHub's `base.sha` can be stale, so this one is useless.
            "base": tip(&pull.base_branch, &"0".repeat(40), self.repository_json(repository)),
            "head": tip("patch-1", &pull.head, self.repository_json(&fork)),
            "labels": [], "author_association": "NONE", "mergeable_state": "unknown",
            "_links": links(&self.url, "comments commits statuses html issue review_comments review_comment self"),
        });
        let rest = [
            (
                "assignee body closed_at merge_commit_sha merged_at milestone auto_merge mergeable merged_by",
                Value::Null,
            ),
            ("additions changed_files comments commits deletions review_comments", 0.into()),
            ("locked maintainer_can_modify", false.into()),
        ];
        linked(
            padded(known, &rest),
            &self.url,
            "comments commits diff html issue patch review_comment review_comments statuses",
        )
    }

    pub(super) fn file_json(&self, path: &str, patch: Option<String>) -> Value {
        let mut file = json!({ "filename": path, "status": "changed", "sha": null });
        if let Some(patch) = patch {
            file["patch"] = patch.into();
        }
        linked(padded(file, &[("additions changes deletions", 0.into())]), &self.url, "blob contents raw")
    }

    pub(super) fn comment_json(&self, comment: &Comment) -> Value {
        let at = format!("{:.0}", comment.created_at);
        let mut known = json!({
            "id": comment.id, "node_id": comment.node_id(), "user": self.user_json(&comment.author),
            "body": comment.body, "created_at": at, "updated_at": at, "author_association": "NONE",
        });
        if !comment.is_inline() {
            return linked(known, &self.url, "html issue");
        }
        known["path"] = comment.path.as_str().into();
        known["pull_request_url"] = format!("{}/pulls/{}", self.url, comment.pull).into();
        known["_links"] = links(&self.url, "self html pull_request").into();
        if let Some(first) = comment.in_reply_to {
            known["in_reply_to_id"] = first.into();
        }
        let rest = [
            ("diff_hunk", "".into()),
            ("pull_request_review_id", Value::Null),
            ("commit_id original_commit_id", comment.commit.as_str().into()),
            ("line original_line", comment.line.into()),
            ("start_line original_start_line", comment.start_line.into()),
            ("side", "RIGHT".into()),
        ];
        let mut described = linked(padded(known, &rest), &self.url, "html");
        if comment.outdated {
            // The description allows no null here, although GitHub sends one.
            described.as_object_mut().unwrap().retain(|name, _| name != "line" && name != "start_line");
        }
        described
    }

    pub(super) fn review_json(&self, id: u64, state: &str, body: &str) -> Value {
        let review = json!({
            "id": id, "node_id": "PRR", "user": self.user_json(super::BOT), "body": body, "state": state, "commit_id": null,
            "author_association": "NONE", "_links": links(&self.url, "html pull_request"),
        });
        linked(review, &self.url, "html pull_request")
    }
}
