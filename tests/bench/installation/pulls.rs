//! Opens real commits as pull requests, one at a time, and times each beside the parsing of its files.

use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use anyhow::ensure;
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::clock::{self, percentile, seconds};
use crate::harness::world::{PullRequest, Repo, World};

const FILES: RangeInclusive<usize> = 8..=12;

/// The App leaves this between two writes, as GitHub asks.
const WRITE_GAP: Duration = Duration::from_secs(1);

/// A copy of the commit, so that the mirror has something to fetch. It sends no webhook.
pub fn of_commit(world: &World, repo: &Repo, commit: &str) -> PullRequest {
    let (base, parent, tree) =
        (format!("before-{commit}"), format!("{commit}^"), format!("{commit}^{{tree}}"));
    repo.git.run(&["update-ref", &format!("refs/heads/{base}"), &parent]);
    let author = ["-c", "user.name=dara", "-c", "user.email=dara@example.com"];
    let head = repo.git.run(&[&author[..], &["commit-tree", "-p", &parent, "-m", "Propose", &tree]].concat());
    world.create_pull(repo, &base, &head)
}

/// The latest commits of the right size, oldest first, each with the Java files that it wrote.
pub fn commits(repo: &Repo, most: usize) -> Vec<(String, Vec<String>)> {
    let options =
        "log --min-parents=1 --max-parents=1 --no-renames --diff-filter=AM --name-only --format=%x00%H";
    let arguments = ["-c core.quotePath=false", options, "main -- *.java"].join(" ");
    let log = repo.git.run(&Vec::from_iter(arguments.split(' ')));
    let all = log.split('\0').filter_map(|entry| {
        let mut lines = entry.lines().filter(|line| !line.is_empty()).map(str::to_owned);
        Some((lines.next()?, Vec::from_iter(lines)))
    });
    let mut commits = Vec::from_iter(all.filter(|(_, paths)| FILES.contains(&paths.len())).take(most));
    commits.reverse();
    commits
}

fn parsing_seconds(repo: &Repo, commit: &str, paths: &[String]) -> anyhow::Result<f64> {
    let read =
        |path| repo.git.try_run(&["cat-file", "blob", &format!("{commit}:{path}")], b"").map(miner::decode);
    let texts = paths.iter().map(read).collect::<anyhow::Result<Vec<_>>>()?;
    let began = Instant::now();
    texts.into_iter().for_each(|text| _ = std::hint::black_box(miner::bench::parse(text)));
    Ok(began.elapsed().as_secs_f64())
}

struct Timed {
    /// From the sending of the webhook to the posting of the review, or to the verdict that there is none.
    all: f64,
    /// The part of that in which GitHub was working on a request.
    waits: f64,
    is_posted: bool,
}

fn review(world: &World, pull: &PullRequest) -> anyhow::Result<Timed> {
    let sent = Timestamp::now();
    world.announce(pull, "opened");
    let (ended, verdict) = clock::verdict(world, pull);
    ensure!(verdict.starts_with("reviewed"), "pull request {} was {verdict}", pull.number);
    world.server.finish("review");
    let posts = clock::requests(world, sent, |path| path.ends_with("/reviews POST"));
    let ended = posts.first().map_or(ended, |time| time.start);
    // The polls for votes and for missed deliveries run beside the review.
    let own = clock::requests(world, sent, |path| !path.contains("/graphql") && !path.contains("/app/hook/"));
    let waits = own.iter().filter(|time| time.end <= ended).map(seconds).sum();
    Ok(Timed { all: seconds(&(sent..ended)), waits, is_posted: !posts.is_empty() })
}

pub fn measure(world: &World, repo: &Repo, most: usize) -> anyhow::Result<Value> {
    let commits = commits(repo, most);
    ensure!(!commits.is_empty(), "no commit of {} changes 8 to 12 Java files; name another", repo.full_name);
    let (mut reviews, mut parsing) = (Vec::new(), Vec::new());
    for (commit, paths) in &commits {
        parsing.push(parsing_seconds(repo, commit, paths)?);
        let timed = review(world, &of_commit(world, repo, commit))?;
        if timed.is_posted {
            std::thread::sleep(WRITE_GAP);
        }
        reviews.push(timed);
    }
    let spread = |times: &[f64]| json!({ "median": percentile(times, 50), "p99": percentile(times, 99) });
    let own = Vec::from_iter(reviews.iter().map(|timed| timed.all - timed.waits));
    Ok(json!({
        "count": reviews.len(),
        "commented": reviews.iter().filter(|timed| timed.is_posted).count(),
        "first_seconds": own[0],
        "review_seconds": spread(&own),
        "with_github_seconds": spread(&Vec::from_iter(reviews.iter().map(|timed| timed.all))),
        "parsing_seconds": spread(&parsing),
    }))
}
