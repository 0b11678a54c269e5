//! The closing reports of `mine` and `replay`.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use indicatif::HumanCount;
use miner::{Replay, Summary, TemplateSet};

use super::count;
use super::terminal::{BOLD, id_width, plain};

pub fn mining(summary: &Summary) -> String {
    let mut out = format!(
        "{BOLD}{}: {} → {} → {} → {}, {} active{BOLD:#}\n",
        count(summary.repositories, "repository", "repositories"),
        count(summary.commits, "commit", "commits"),
        count(summary.pairs, "pair", "pairs"),
        count(summary.clusters, "cluster", "clusters"),
        count(summary.templates, "template", "templates"),
        HumanCount(summary.active as u64),
    );
    if summary.clusters > 0 {
        out += &format!(
            "{} of the clusters yielded a template.\n",
            share(summary.fruitful_clusters, summary.clusters)
        );
    }
    if summary.detectors > 0 {
        out += &format!(
            "Also active: {}.\n",
            count(summary.detectors, "built-in detector", "built-in detectors")
        );
    }
    if !summary.skipped.is_empty() {
        out += "Skipped:\n";
    }
    out.extend(
        summary
            .skipped
            .iter()
            .map(|(reason, number)| format!("{:>10}  {reason}\n", HumanCount(*number as u64).to_string())),
    );
    if summary.active == 0 {
        out += "No mined template is active yet: that takes the same fix in several files, with few places left unfixed.\n";
        out += "Mining more repositories together gives more to learn from.\n";
    }
    out
}

fn share(part: usize, whole: usize) -> String {
    format!("{:.1}%", 100.0 * part as f64 / whole.max(1) as f64)
}

#[derive(Default)]
struct Score {
    suggestions: usize,
    adopted: usize,
    foreseen: usize,
}

pub fn replay(replays: &[Replay], templates: &TemplateSet) -> String {
    let all = || replays.iter().flat_map(|replay| &replay.suggestions);
    let mut scores: BTreeMap<&str, Score> = BTreeMap::new();
    for replayed in all() {
        let score = scores.entry(&replayed.suggestion.template).or_default();
        score.suggestions += 1;
        score.adopted += usize::from(replayed.adopted_in.is_some());
    }
    let speaking = scores.len();
    for id in replays.iter().flat_map(|replay| &replay.foreseen) {
        scores.entry(id).or_default().foreseen += 1;
    }
    let mut rows = Vec::from_iter(scores);
    rows.sort_by_key(|(_, score)| Reverse(score.suggestions));

    let (mut out, width) = (String::new(), id_width(rows.iter().map(|(id, _)| *id)));
    if !rows.is_empty() {
        out += &format!(
            "{BOLD}{:width$}  {:>4}  {:>7}  {:>8}  TITLE{BOLD:#}\n",
            "TEMPLATE", "SAID", "ADOPTED", "FORESEEN"
        );
    }
    for (id, Score { suggestions, adopted, foreseen }) in &rows {
        let title = templates.get(id).map_or("", |template| template.title());
        out +=
            &format!("{:width$}  {suggestions:4}  {adopted:7}  {foreseen:8}  {}\n", plain(id), plain(title));
    }
    let total = |field: fn(&Score) -> usize| rows.iter().map(|(_, score)| field(score)).sum::<usize>();
    let (suggestions, adopted, foreseen) =
        (total(|score| score.suggestions), total(|score| score.adopted), total(|score| score.foreseen));
    let commented = all().map(|replayed| (&replayed.repo, &replayed.commit)).collect::<BTreeSet<_>>().len();
    let (commits, fixes) = replays
        .iter()
        .fold((0, 0), |(commits, fixes), replay| (commits + replay.commits, fixes + replay.fixes));
    out += &format!(
        "\nReach:          {} from {}, on {commented} of {} ({})\n",
        count(suggestions, "suggestion", "suggestions"),
        count(speaking, "template", "templates"),
        count(commits, "commit", "commits"),
        share(commented, commits),
    );
    out += &format!("Adopted later:  {adopted} ({} of the suggestions)\n", share(adopted, suggestions));
    out + &format!(
        "Foreseen:       {foreseen} of {} ({})\n",
        count(fixes, "bug fix", "bug fixes"),
        share(foreseen, fixes)
    )
}
