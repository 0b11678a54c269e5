//! The answers to Lu et al.'s questions, for any number of repositories.

mod advice;
mod text;

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use miner::study::{Patch, Study};
use miner::{BugPattern, PatchType};
use serde::Serialize;

use super::chart::Chart;
use super::html;

const TYPES: [(PatchType, &str, &str); 5] = [
    (PatchType::Bug, "Bug", "bad"),
    (PatchType::Reliability, "Reliability", "faint"),
    (PatchType::Performance, "Performance", "good"),
    (PatchType::Feature, "Feature", "accent"),
    (PatchType::Maintenance, "Maintenance", "muted"),
];

/// What to act on is told from a repository's last two years, since its components have changed.
const RECENT: SignedDuration = SignedDuration::from_hours(2 * 365 * 24);

/// With fewer fixes, a component's share is chance.
const MIN_FIXES: usize = 8;
const LISTED: usize = 10;

#[derive(Serialize)]
pub struct Report {
    patches: usize,
    bugs: usize,
    advice: Vec<String>,
    types: Vec<TypeRow>,
    years: Vec<Year>,
    chart: Chart,
    patterns: Vec<Share>,
    consequences: Vec<Share>,
    performance: Vec<Share>,
    reliability: Vec<Share>,
    tools: Vec<Share>,
    /// Of the bug fixes that changed a method.
    failure_paths: Share,
    failure_paths_by_pattern: Vec<Share>,
    components: Vec<Component>,
    /// A sentence for each repository in which no component has enough fixes to be judged.
    too_few: Vec<String>,
    refixed: Share,
    chains: Vec<Chain>,
    repositories: Vec<RepositoryRow>,
}

#[derive(Clone, Serialize)]
struct Share {
    name: String,
    count: usize,
    percent: f64,
}

#[derive(Serialize)]
struct TypeRow {
    #[serde(flatten)]
    share: Share,
    median_lines: u32,
    /// Nine in ten are no larger.
    large_lines: u32,
}

#[derive(Serialize)]
struct Year {
    year: i16,
    patches: usize,
    bugs: Share,
}

#[derive(Serialize)]
struct Component {
    repository: String,
    name: String,
    /// Of its repository's.
    code: Share,
    fixes: Share,
    /// The share of the fixes over that of the code.
    ratio: f64,
    /// The commonest pattern besides semantic bugs.
    pattern: Option<Share>,
}

/// A fix, and the fixes that had to follow it.
#[derive(Serialize)]
struct Chain {
    repository: String,
    url: Option<String>,
    commit: String,
    subject: String,
    date: String,
    followers: usize,
    last: Timestamp,
}

#[derive(Serialize)]
struct RepositoryRow {
    name: String,
    patches: usize,
    lines: usize,
    bugs: Share,
    recent_bugs: Share,
    failure_paths: Share,
    refixed: Share,
}

fn share(name: impl ToString, count: usize, whole: usize) -> Share {
    Share {
        name: name.to_string(),
        count,
        percent: (1000.0 * count as f64 / whole.max(1) as f64).round() / 10.0,
    }
}

/// The commonest first, and what is unknown last.
fn shares(labels: impl Iterator<Item = String>) -> Vec<Share> {
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    labels.for_each(|label| *counts.entry(label).or_default() += 1);
    let whole = counts.values().sum();
    let mut shares = Vec::from_iter(counts.into_iter().map(|(name, count)| share(name, count, whole)));
    shares.sort_by_key(|share| (share.name == "unknown", Reverse(share.count)));
    shares
}

fn of_type<'p>(patches: &[&'p Patch], wanted: PatchType) -> Vec<&'p Patch> {
    patches.iter().copied().filter(|patch| patch.patch_type == wanted).collect()
}

fn bug_share(patches: &[&Patch]) -> Share {
    share("bugs", of_type(patches, PatchType::Bug).len(), patches.len())
}

fn pattern_name(patch: &Patch) -> Option<String> {
    patch
        .labels
        .memory
        .map(|fault| format!("memory: {fault}"))
        .or(patch.labels.pattern.map(|pattern| pattern.to_string()))
}

fn on_failure_paths(name: &str, bugs: &[&Patch]) -> Share {
    let known = bugs.iter().filter_map(|bug| bug.labels.failure_path);
    share(name, known.clone().filter(|lies_there| *lies_there).count(), known.count())
}

fn refixed(patches: &[&Patch]) -> Share {
    let mended = std::collections::HashSet::<&String>::from_iter(
        patches.iter().filter_map(|patch| patch.refixes.as_ref()),
    );
    share("fixed again", mended.len(), of_type(patches, PatchType::Bug).len())
}

fn with_java(study: &Study) -> Vec<&Patch> {
    study.patches.iter().filter(|patch| patch.files > 0).collect()
}

fn recent<'p>(patches: &[&'p Patch]) -> Vec<&'p Patch> {
    let latest = patches.iter().map(|patch| patch.date).max().unwrap_or_default();
    patches.iter().copied().filter(|patch| latest.duration_since(patch.date) <= RECENT).collect()
}

/// The components that stand out, or else a sentence that says why none can.
fn components(repository: &str, study: &Study) -> Result<Vec<Component>, String> {
    let mut fixes: BTreeMap<&String, Vec<&Patch>> = BTreeMap::new();
    let patches = recent(&with_java(study));
    let bugs = of_type(&patches, PatchType::Bug);
    bugs.iter()
        .for_each(|bug| bug.components.iter().for_each(|name| fixes.entry(name).or_default().push(bug)));
    fixes.retain(|_, own| own.len() >= MIN_FIXES);
    if let Some(last) = patches.iter().map(|patch| patch.date).max().filter(|_| fixes.is_empty()) {
        return Err(format!(
            "Too few to tell in {repository}: it has {} in the two years to {}, and it takes {MIN_FIXES} in one component.",
            super::count(bugs.len(), "bug fix", "bug fixes"),
            last.strftime("%F"),
        ));
    }
    // A fix to two components counts for each, so the shares can add up to more than the whole.
    let (lines, all) = (study.components.values().sum(), bugs.len());
    let component = |(name, own): (&String, Vec<&Patch>)| {
        let (code, fixes) = (share("code", study.components[name], lines), share("fixes", own.len(), all));
        let ratio = (10.0 * (fixes.count * lines) as f64 / (code.count * all).max(1) as f64).round() / 10.0;
        let patterns = shares(own.iter().filter_map(|bug| pattern_name(bug)));
        let pattern = patterns
            .into_iter()
            .find(|each| !["semantic", "unknown"].contains(&each.name.as_str()) && each.count >= 3);
        Component { repository: repository.to_owned(), name: name.clone(), code, fixes, ratio, pattern }
    };
    Ok(fixes.into_iter().map(component).filter(|each| each.ratio >= 1.3).collect())
}

fn chains(repository: &str, address: Option<&str>, patches: &[&Patch]) -> Vec<Chain> {
    let by_id: HashMap<&str, &Patch> = patches.iter().map(|patch| (patch.commit.as_str(), *patch)).collect();
    let (mut firsts, mut chains) = (HashMap::<&str, &Patch>::new(), BTreeMap::<&str, Chain>::new());
    for patch in recent(patches) {
        let Some(first) = patch.refixes.as_deref().and_then(|id| firsts.get(id).or(by_id.get(id))).copied()
        else {
            continue;
        };
        firsts.insert(&patch.commit, first);
        let chain = chains.entry(&first.commit).or_insert_with(|| Chain {
            repository: repository.to_owned(),
            url: address.map(|address| format!("{address}/commit/{}", first.commit)),
            commit: first.commit.clone(),
            subject: first.subject.clone(),
            date: first.date.strftime("%F").to_string(),
            followers: 0,
            last: first.date,
        });
        (chain.followers, chain.last) = (chain.followers + 1, patch.date);
    }
    chains.into_values().collect()
}

impl Report {
    /// Takes each repository's name, web address and study. Only commits that change Java count.
    pub fn new<'a>(studies: impl Iterator<Item = (&'a str, Option<String>, &'a Study)>) -> Self {
        let (mut all, mut hot, mut too_few, mut followed, mut repositories) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (name, address, study) in studies {
            let patches = with_java(study);
            match components(name, study) {
                Ok(found) => hot.extend(found),
                Err(sentence) => too_few.push(sentence),
            }
            followed.extend(chains(name, address.as_deref(), &patches));
            repositories.extend((!patches.is_empty()).then(|| RepositoryRow {
                name: name.to_owned(),
                patches: patches.len(),
                lines: study.components.values().sum(),
                bugs: bug_share(&patches),
                recent_bugs: bug_share(&recent(&patches)),
                failure_paths: on_failure_paths("", &patches),
                refixed: refixed(&patches),
            }));
            all.extend(patches);
        }
        // By how many fixes there were beyond its share.
        let excess = |each: &Component| each.fixes.count as f64 * (1.0 - 1.0 / each.ratio);
        hot.sort_by(|a, b| excess(b).total_cmp(&excess(a)));
        followed.sort_by_key(|chain| Reverse((chain.followers, chain.last)));
        hot.truncate(LISTED);
        followed.truncate(LISTED);

        let mut by_year: BTreeMap<i16, Vec<&Patch>> = BTreeMap::new();
        all.iter().for_each(|patch| {
            by_year.entry(TimeZone::UTC.to_datetime(patch.date).year()).or_default().push(patch)
        });
        let columns = by_year.iter().map(|(year, patches)| {
            (year.to_string(), TYPES.map(|(kind, ..)| of_type(patches, kind).len()).into())
        });
        let bugs = of_type(&all, PatchType::Bug);
        let techniques = |kind| {
            shares(of_type(&all, kind).iter().filter_map(|patch| Some(patch.labels.technique?.to_string())))
        };
        let in_pattern = |pattern: BugPattern| {
            Vec::from_iter(bugs.iter().copied().filter(|bug| bug.labels.pattern == Some(pattern)))
        };
        let patterns =
            [BugPattern::ErrorHandling, BugPattern::Memory, BugPattern::Concurrency, BugPattern::Semantic];
        let mut report = Self {
            patches: all.len(),
            bugs: bugs.len(),
            advice: Vec::new(),
            types: TYPES.map(|(kind, ..)| TypeRow::new(kind, &all)).into(),
            chart: Chart::new(&TYPES.map(|(_, name, class)| (name, class)), columns.collect()),
            years: by_year
                .iter()
                .map(|(year, patches)| Year { year: *year, patches: patches.len(), bugs: bug_share(patches) })
                .collect(),
            patterns: shares(bugs.iter().filter_map(|bug| pattern_name(bug))),
            consequences: shares(bugs.iter().filter_map(|bug| Some(bug.labels.consequence?.to_string()))),
            performance: techniques(PatchType::Performance),
            reliability: techniques(PatchType::Reliability),
            tools: shares(all.iter().filter_map(|patch| patch.labels.tool.clone())),
            failure_paths: on_failure_paths("all", &bugs),
            failure_paths_by_pattern: patterns
                .map(|pattern| on_failure_paths(&pattern.to_string(), &in_pattern(pattern)))
                .into(),
            components: hot,
            too_few,
            refixed: refixed(&all),
            chains: followed,
            repositories,
        };
        report.advice = advice::of(&report);
        report
    }

    pub fn to_html(&self) -> anyhow::Result<String> {
        html::render("report.html", &serde_json::json!({ "study": self }))
    }
}

impl TypeRow {
    fn new(kind: PatchType, all: &[&Patch]) -> Self {
        let mut lines = Vec::from_iter(of_type(all, kind).iter().map(|patch| patch.lines));
        lines.sort_unstable();
        let at = |tenths: usize| lines.get(lines.len() * tenths / 10).copied().unwrap_or(0);
        Self { share: share(kind, lines.len(), all.len()), median_lines: at(5), large_lines: at(9) }
    }
}
