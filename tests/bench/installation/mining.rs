//! Times a new installation, and then its pushes.

use anyhow::Context;
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::clock::{self, percentile, seconds};
use crate::harness::world::{ACME, Repo, World};
use crate::pulls;

/// The latest commit of the default branch that changes shipped Java, unless that is the first.
fn latest_change(repo: &Repo) -> Option<String> {
    let options = ["log", "-1", "--first-parent", "--min-parents=1", "--format=%H", "main", "--"];
    let commit = repo.git.run(&[&options[..], &["*.java", ":(exclude)*test/*"]].concat());
    (!commit.is_empty()).then_some(commit)
}

pub fn measure(world: &World, repos: &[Repo], pushes: usize) -> anyhow::Result<Value> {
    let changes = Vec::from_iter(repos.iter().filter_map(|repo| Some((repo, latest_change(repo)?))));
    // Mining fetches the last one last.
    let mut sized = repos.iter().rev().filter_map(|repo| Some((repo, pulls::commits(repo, 1).pop()?.0)));
    let (last, commit) =
        sized.next().context("no commit changes 8 to 12 Java files; add more repositories")?;
    let early = pulls::of_commit(world, last, &commit);
    let held_back =
        Vec::from_iter(changes.iter().step_by((changes.len() / pushes.max(1)).max(1)).take(pushes));
    for (repo, commit) in &held_back {
        repo.git.run(&["update-ref", "refs/heads/main", &format!("{commit}^")]);
    }
    let count = |repo: &Repo| repo.git.run(&["rev-list", "--count", "main"]).parse::<u64>();
    let commits = repos.iter().map(count).sum::<Result<u64, _>>()?;

    let installed = Timestamp::now();
    world.install(ACME);
    world.announce(&early, "opened");
    let (reviewed, _) = clock::verdict(world, &early);
    let mined = clock::end_of(world, "mine");
    let tested = clock::end_of(world, "back-test");
    world.server.finish("review");
    // Mining asks for each repository's advisories once it has cloned it.
    let asked = clock::requests(world, installed, |path| path.contains("/security-advisories"));
    let cloned = asked.last().map_or(installed, |time| time.end);

    let after_push = Vec::from_iter(held_back.iter().map(|(repo, commit)| push(world, repo, commit)));
    Ok(json!({
        "repositories": repos.len(),
        "commits": commits,
        "first_review_seconds": seconds(&(installed..reviewed)),
        "cold_seconds": seconds(&(installed..mined)),
        "cloning_seconds": seconds(&(installed..cloned)),
        "back_test_seconds": seconds(&(mined..tested)),
        "push_seconds": {
            "median": percentile(&after_push, 50),
            "most": percentile(&after_push, 100),
            "each": after_push,
        },
    }))
}

/// From the job's first request to its end. The pause in which the App waits for more pushes is left out.
fn push(world: &World, repo: &Repo, commit: &str) -> f64 {
    repo.git.run(&["update-ref", "refs/heads/main", commit]);
    let repository = json!({ "id": repo.id, "full_name": repo.full_name, "default_branch": "main" });
    let pushed = Timestamp::now();
    world.deliver(
        ACME,
        "push",
        json!({ "ref": "refs/heads/main", "after": commit, "repository": repository }),
    );
    let mined = clock::end_of(world, "mine");
    world.server.finish("back-test");
    let listings = clock::requests(world, pushed, |path| path.contains("/installation/repositories"));
    seconds(&(listings.first().map_or(pushed, |time| time.start)..mined))
}
