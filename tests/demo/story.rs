//! What the demo does and says. Every comment that it prints is read back from the fake GitHub.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};

use crate::harness::github::{Comment, Thumb};
use crate::harness::sample::{DEFAULT_CHARSET, Mistake, NULL_UNSAFE_EQUALS, UNCHECKED_LISTING, begin};
use crate::harness::world::{ACME, MAINTAINERS, Repo, Visibility, World, propose};

/// Enough for an unoptimized build to mine a long history.
const PATIENCE: Duration = Duration::from_secs(4 * 3600);

/// It throws for null, and lets an empty text pass.
const WRONG_JOIN: Mistake =
    Mistake::new("boolean isMissing(String $1)", "return $1 == null && $1.isEmpty();", "", "");

/// A commit to open as a pull request.
struct Change {
    repo: Repo,
    commit: String,
}

/// The server runs for as long as the world that this returns is kept.
pub fn tell(
    program: &Path,
    repositories: &[PathBuf],
    pulls: usize,
    out: &mut dyn Write,
) -> anyhow::Result<World> {
    let world = World::new(program, PATIENCE);
    play(&world, repositories, pulls, out)?;
    writeln!(
        out,
        "\nThe dashboard shows what was learned, and lets you steer and teach it. Sign in as ana at\n\n   {}",
        world.server.url
    )?;
    Ok(world)
}

fn play(world: &World, repositories: &[PathBuf], pulls: usize, out: &mut dyn Write) -> anyhow::Result<()> {
    let mut changes = if repositories.is_empty() { generate(world) } else { Vec::new() };
    for path in repositories {
        changes.extend(hold_back(world, path, pulls)?);
    }

    let names: Vec<_> =
        world.github.state().repositories.iter().map(|hosted| hosted.full_name.clone()).collect();
    writeln!(out, "1. Installing Precfix on {}, at a fake GitHub on {}", names.join(", "), world.github.url)?;
    let start = Instant::now();
    world.install(ACME);
    finish(world, "mine")?;
    let log = world.server.log();
    let counts =
        log.lines().rev().find_map(|line| line.split_once(" mined ")).context("mining left no summary")?.1;
    writeln!(out, "   Mirrored and mined in {:.1} s: {counts}", start.elapsed().as_secs_f64())?;

    writeln!(out, "\n2. Opening {} pull requests", changes.len())?;
    let mut by_template = BTreeMap::<String, Vec<(&Change, Comment)>>::new();
    let mut silent = 0;
    for change in &changes {
        let comments = review(world, change, out)?;
        silent += usize::from(comments.is_empty());
        for comment in comments {
            if let Some(template) = template_of(&comment) {
                by_template.entry(template.to_owned()).or_default().push((change, comment));
            }
        }
    }
    writeln!(out, "\n   Precfix commented on {} and said nothing on {silent}.", changes.len() - silent)?;

    let Some((template, posted)) = by_template.iter().rev().max_by_key(|(_, posted)| posted.len()) else {
        writeln!(
            out,
            "   Most commits make no mistake that it knows. Try more repositories, or more --pulls."
        )?;
        return Ok(());
    };
    let (change, comment) = &posted[0];
    let title = comment.body.lines().next().unwrap_or_default();
    writeln!(out, "\n3. {} react with 👎 to {title}", MAINTAINERS.join(", "))?;
    world.react(comment, Thumb::Down, &MAINTAINERS);
    world.server.count_votes();
    let log = world.server.log();
    let retired = log.lines().find_map(|line| line.split_once(" is now retired ")?.1.split_once(": "));
    writeln!(
        out,
        "   Precfix retired it in {}: {}",
        change.repo.full_name,
        retired.context("the votes retired nothing")?.1
    )?;

    writeln!(out, "\n4. Opening the same change again, as a new pull request")?;
    let comments = review(world, change, out)?;
    ensure!(
        comments.iter().all(|comment| template_of(comment) != Some(template)),
        "the retired template spoke again"
    );
    match comments.len() {
        0 => writeln!(out, "   Precfix said nothing.")?,
        _ => writeln!(out, "\n   The retired template said nothing; only the others above did.")?,
    }
    Ok(())
}

fn generate(world: &World) -> Vec<Change> {
    let shop = world.create_repo(ACME, "shop", Visibility::Public);
    let tools = world.create_repo(ACME, "tools", Visibility::Public);
    // It has one commit, so only a detector can find its bug.
    let newborn = world.create_repo(ACME, "first-day", Visibility::Public);
    begin(&newborn);
    DEFAULT_CHARSET.teach(&shop);
    NULL_UNSAFE_EQUALS.teach(&shop);
    UNCHECKED_LISTING.teach(&tools);
    // The back-test needs mistakes that came back.
    DEFAULT_CHARSET.relapse(&shop, "ExportJob", "rows", true);
    NULL_UNSAFE_EQUALS.relapse(&shop, "CouponDesk", "owner", true);
    DEFAULT_CHARSET.relapse(&shop, "WebhookSigner", "payload", false);
    [
        (&newborn, WRONG_JOIN.made_in("LoginForm", "password")),
        (&shop, DEFAULT_CHARSET.made_in("ReceiptPrinter", "receipt")),
        (&shop, NULL_UNSAFE_EQUALS.made_in("RefundDesk", "clerk")),
        (&tools, UNCHECKED_LISTING.made_in("BackupReport", "backups")),
        (&shop, DEFAULT_CHARSET.avoided_in("LabelPrinter", "label")),
    ]
    .map(|(repo, file)| Change { repo: repo.clone(), commit: propose(repo, &[file]) })
    .into()
}

/// Hosts the repository as it was before its latest Java commits, and returns those, oldest first.
/// At least half of them are left to learn from.
fn hold_back(world: &World, path: &Path, wanted: usize) -> anyhow::Result<Vec<Change>> {
    let path = path.canonicalize().with_context(|| format!("cannot open {}", path.display()))?;
    let repo = world.import_repo(ACME, &name_for(world, &path), &path)?;
    let limit = format!("--max-count={}", wanted * 2);
    let log = repo.git.run(&["rev-list", "--first-parent", "--reverse", &limit, "main", "--", "*.java"]);
    let commits: Vec<_> = log.lines().collect();
    let later = &commits[commits.len().div_ceil(2)..];
    let first =
        later.first().with_context(|| format!("{} has fewer than two Java commits", path.display()))?;
    repo.git.run(&["update-ref", "refs/heads/main", &format!("{first}^")]);
    Ok(later.iter().map(|commit| Change { repo: repo.clone(), commit: commit.to_string() }).collect())
}

/// The folder's name, in the characters that GitHub allows, and not yet taken.
fn name_for(world: &World, path: &Path) -> String {
    let folder = path.file_name().unwrap_or_default().to_string_lossy();
    let name = folder.trim_end_matches(".git").replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let hosted = &world.github.state().repositories;
    let taken = name.is_empty() || hosted.iter().any(|other| other.full_name.ends_with(&format!("/{name}")));
    if taken { format!("{name}_{}", hosted.len() + 1) } else { name }
}

/// Opens the change against its parent, and prints what Precfix posts.
fn review(
    world: &World,
    Change { repo, commit }: &Change,
    out: &mut dyn Write,
) -> anyhow::Result<Vec<Comment>> {
    let base_branch = format!("before/{commit}");
    repo.git.run(&["update-ref", &format!("refs/heads/{base_branch}"), &format!("{commit}^")]);
    let pull = world.create_pull(repo, &base_branch, commit);
    world.announce(&pull, "opened");
    finish(world, "review")?;

    let comments = world.new_comments(&pull);
    if let Some(first) = comments.first() {
        let subject = repo.git.run(&["log", "-1", "--format=%h %s", commit]);
        writeln!(out, "\n   {}#{}  {subject}\n   {}", repo.full_name, pull.number, first.summary)?;
    }
    for comment in &comments {
        let start = comment.start_line.unwrap_or(comment.line);
        writeln!(out, "\n   ┌ {}:{start}", comment.path)?;
        let source = repo.git.run(&["show", &format!("{commit}:{}", comment.path)]);
        for (number, line) in (1..=comment.line).zip(source.lines()).filter(|(number, _)| *number >= start) {
            writeln!(out, "   │ {number:>4} {line}")?;
        }
        writeln!(out, "   ├")?;
        // GitHub hides the marker too.
        let visible =
            comment.body.rsplit_once("\n\n<!--").map_or(comment.body.as_str(), |(visible, _)| visible);
        for line in visible.lines() {
            writeln!(out, "   │ {line}")?;
        }
        writeln!(out, "   └")?;
    }
    Ok(comments)
}

/// The server would retry a failing job for hours. The fake has no passing faults, so stop at once.
fn finish(world: &World, kind: &str) -> anyhow::Result<()> {
    let failed = || world.server.log().contains("next attempt");
    world.server.wait_until("the job ends", || world.server.is_done_with(kind) || failed());
    let log = world.server.log();
    let warnings: Vec<_> = log.lines().filter(|line| line.contains(" WARN ")).collect();
    ensure!(!failed(), "a job failed:\n{}", warnings.join("\n"));
    Ok(())
}

fn template_of(comment: &Comment) -> Option<&str> {
    comment.body.lines().last()?.split_once(" template=")?.1.split(' ').next()
}
