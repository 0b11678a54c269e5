//! Finds out what became of the places that earlier comments were about.

use std::collections::{BTreeSet, HashSet};

use miner::Suggestion;
use miner::feedback::Outcome;

use super::code::Code;
use crate::store::Finding;

/// Brings each finding's places and outcome up to date with the code. It blocks.
pub fn follow(findings: &mut [Finding], code: &Code) -> anyhow::Result<()> {
    let paths: BTreeSet<&str> =
        findings.iter().flat_map(|finding| &finding.places).map(|place| place.path.as_str()).collect();
    let in_files = code.still_wrong(&Vec::from_iter(paths))?;
    let present: HashSet<&str> =
        in_files.iter().chain(&code.suggestions).map(|each| each.fingerprint.as_str()).collect();
    let mut unclaimed: Vec<&Suggestion> = code
        .suggestions
        .iter()
        .filter(|each| findings.iter().all(|finding| !finding.covers(&each.fingerprint)))
        .collect();

    let templates = code.reviewer.templates();
    for finding in findings {
        let mut speaking = templates.templates().iter().filter(|template| template.state().speaks());
        // If the template has fallen silent, its silence says nothing about the code.
        let Some(template) = (speaking.clone().find(|template| template.id() == finding.template.id()))
            .or_else(|| speaking.find(|template| finding.template.continues_in(template)))
        else {
            continue;
        };
        for place in &mut finding.places {
            let successor = unclaimed.iter().position(|each| each.template == template.id());
            if place.fingerprints.iter().any(|known| present.contains(known.as_str())) {
                place.outcome = Outcome::Open;
            } else if place.outcome != Outcome::Open {
            } else if place
                .fixed_before
                .is_some_and(|before| code.count_fixed(&place.path, template.id()) > before)
            {
                place.outcome = Outcome::Applied;
            } else if let Some(position) = successor {
                // One went and one came: it was renamed or moved, and has been commented on.
                let moved = code.place(unclaimed.remove(position));
                place.fingerprints.extend(moved.fingerprints);
                (place.path, place.fixed_before) = (moved.path, moved.fixed_before);
            } else {
                place.outcome = Outcome::Gone;
            }
        }
        let has = |outcome: &Outcome| finding.places.iter().any(|place| place.outcome == *outcome);
        finding.outcome = [Outcome::Open, Outcome::Applied].into_iter().find(has).unwrap_or(Outcome::Gone);
    }
    Ok(())
}
