//! Traced fixes with their evidence, for a terminal and for Graphviz.

use std::collections::BTreeSet;

use miner::trace::Traced;

use super::terminal::{BOLD, DIM, YELLOW, plain};

const WAYS_SHOWN: usize = 4;

pub fn text(traced: &[Traced]) -> String {
    let mut out = String::new();
    for fixes in traced.chunk_by(|a, b| a.advisory == b.advisory) {
        out += &format!("{BOLD}{}{BOLD:#}\n", fixes[0].advisory);
        for Traced { repo, commit, date, subject, score, is_guess, evidence, .. } in fixes {
            let sureness = if *is_guess { "a guess".to_owned() } else { format!("score {score}") };
            out += &format!(
                "  {YELLOW}{}@{commit:.10}{YELLOW:#} {date} {} ({sureness})\n",
                plain(repo),
                plain(subject)
            );
            out.extend(
                evidence
                    .iter()
                    .take(WAYS_SHOWN)
                    .map(|steps| format!("    {DIM}{}{DIM:#}\n", plain(&steps.join(" → ")))),
            );
            out.extend(
                (evidence.len() > WAYS_SHOWN)
                    .then(|| format!("    {DIM}and {} more{DIM:#}\n", evidence.len() - WAYS_SHOWN)),
            );
        }
        out.push('\n');
    }
    out
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace(char::is_control, " ").replace('\\', "\\\\").replace('"', "\\\""))
}

/// Each advisory has its own nodes, so that their networks stay apart.
pub fn graph(traced: &[Traced]) -> String {
    let mut lines = BTreeSet::new();
    for Traced { advisory, repo, commit, subject, is_guess, evidence, .. } in traced {
        let node = |label: &str| quoted(&format!("{advisory} {label}"));
        let style = if *is_guess { "dashed" } else { "bold" };
        lines.insert(format!("{} [label={}, shape=ellipse]", node(""), quoted(advisory)));
        lines.insert(format!(
            "{} [label={}, style={style}]",
            node(commit),
            quoted(&format!("{repo}@{commit:.10} {subject:.60}"))
        ));
        for steps in evidence {
            lines.extend(steps.iter().map(|step| format!("{} [label={}]", node(step), quoted(step))));
            let way = Vec::from_iter(
                [""].into_iter().chain(steps.iter().map(String::as_str)).chain([commit.as_str()]),
            );
            lines.extend(way.windows(2).map(|edge| format!("{} -> {}", node(edge[0]), node(edge[1]))));
        }
    }
    let body: String = lines.iter().map(|line| format!("  {line};\n")).collect();
    format!("digraph trace {{\n  rankdir=LR;\n  node [shape=box];\n{body}}}\n")
}
