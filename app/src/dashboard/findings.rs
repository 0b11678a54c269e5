//! The page of all standing findings, and the same as SARIF: a team's to-do list.

use std::collections::BTreeMap;

use miner::{Suggestion, Template};
use serde_json::{Value, json};

use super::access::{Fields, Visit};
use super::refusal::Answer;
use super::standing::{self, Gap, Ordered, Standing};
use super::sweeps::MAX_FINDINGS;
use super::view::{attachment, paged};
use crate::render::{self, code, sarif};

const PAGE: usize = 25;
const FILTERS: [&str; 2] = ["repository", "family"];
const MAX_WARNINGS: usize = 50;

/// Each fix in a SARIF file means parsing a Java file, so a longer download has none.
const MAX_WITH_FIXES: usize = 5000;

struct Finding<'s> {
    home: &'s Standing<'s>,
    ordered: &'s Ordered,
    template: &'s Template,
    suggestion: &'s Suggestion,
}

fn is_wanted(fields: &Fields, suggestion: &Suggestion) -> bool {
    fields.get("family").is_empty() || fields.get("family") == suggestion.family
}

/// Security first, and then as a review ranks. A template's findings stay together.
fn ranked<'s>(all: &'s [Standing<'s>]) -> Vec<Finding<'s>> {
    let own = |home: &'s Standing<'s>| {
        home.findings().filter_map(move |suggestion| {
            let (ordered, _) = home.swept.as_ref()?;
            Some(Finding { home, ordered, template: ordered.speaking.get(&suggestion.template)?, suggestion })
        })
    };
    let mut findings = Vec::from_iter(all.iter().flat_map(own));
    let class = |template: &Template| (template.advisories().is_empty(), template.state());
    let weight = |template: &Template| template.confidence() + template.urgency();
    findings.sort_by(|Finding { template: a, .. }, Finding { template: b, .. }| {
        class(a).cmp(&class(b)).then(weight(b).total_cmp(&weight(a))).then(a.id().cmp(b.id()))
    });
    findings
}

fn describe(Finding { home, ordered, template, suggestion }: &Finding<'_>) -> Value {
    let Suggestion { title, message, family, path, start_line, original, replacement, example, .. } =
        suggestion;
    json!({
        "repository": home.repository.name, "repository_id": home.repository.id.to_string(), "template": template.id(),
        "title": title, "message": message, "family": family, "stake": render::stake(template), "state": template.state(),
        "path": path, "line": start_line, "url": home.repository.file_link(&ordered.source.head().to_string(), path, *start_line),
        "lines": code::excerpt(original, replacement.as_deref(), *start_line as usize),
        "example": example.as_ref().map(|example| code::excerpt(example, None, 1)),
    })
}

/// What is missing from the repositories with these names.
fn sentence(gap: Gap, names: &[&str]) -> String {
    const NAMED: usize = 5;
    let mut list = names[..names.len().min(NAMED)].join(", ");
    if names.len() > NAMED {
        list += &format!(" and {} more", names.len() - NAMED);
    }
    match gap {
        Gap::Unmined => format!("Precfix has not mined {list} yet."),
        Gap::Sweeping => format!("Precfix is still reading {list}."),
        Gap::Unreadable => format!("Precfix could not read all the code or the settings of {list}."),
        Gap::Cut => format!(
            "Only the first {} of {list} are kept; `precfix check` prints all.",
            render::count(MAX_FINDINGS, "finding", "findings")
        ),
        Gap::Crowded => format!("There is no room for {list}; choose one repository at a time."),
    }
}

fn gaps(all: &[Standing<'_>]) -> Vec<String> {
    let describe = |gap: Gap| {
        let names = all.iter().filter(|each| each.gap == Some(gap)).map(|each| each.repository.name.as_str());
        Some(Vec::from_iter(names)).filter(|names| !names.is_empty()).map(|names| sentence(gap, &names))
    };
    [Gap::Sweeping, Gap::Unmined, Gap::Unreadable, Gap::Cut, Gap::Crowded]
        .into_iter()
        .filter_map(describe)
        .collect()
}

pub async fn page(visit: Visit) -> Answer {
    visit.answer(|view, fields| {
        let all = standing::of(view, view.chosen(fields.get("repository"))?)?;
        let mut findings = ranked(&all);
        let mut families = BTreeMap::from_iter(Some((fields.get("family"), 0)).filter(|(name, _)| !name.is_empty()));
        findings.iter().for_each(|each| *families.entry(&each.suggestion.family).or_default() += 1);
        findings.retain(|each| is_wanted(fields, each.suggestion));

        let (shown, pages) = paged(&findings, PAGE, fields, &FILTERS);
        let has = |gap| all.iter().any(|each| each.gap == Some(gap));
        let warnings = all.iter().flat_map(|each| each.warnings().iter().map(|text| (&each.repository.name, text)));
        let values = json!({
            "findings": Vec::from_iter(shown.iter().map(describe)), "pages": pages, "families": Vec::from_iter(families),
            "with_fix": findings.iter().filter(|each| each.suggestion.replacement.is_some()).count(),
            "swept": all.iter().filter(|each| each.swept.is_some()).count(), "gaps": gaps(&all),
            "is_live": has(Gap::Sweeping) || has(Gap::Unmined) && view.host.is_busy(),
            "warned": warnings.clone().count(), "warnings": Vec::from_iter(warnings.take(MAX_WARNINGS)),
            "filters": serde_json::Map::from_iter(FILTERS.map(|name| (name.to_owned(), fields.get(name).into()))),
        });
        view.page("findings", "Findings", values)
    })
    .await
}

/// One repository's part of a SARIF log. `log` is what `sarif::log` makes of its findings.
fn run(standing: &Standing<'_>, log: &mut Value) -> Value {
    let (repository, mut run) = (standing.repository, log["runs"][0].take());
    let gap = standing.gap.map(|gap| ("error", sentence(gap, &[&repository.name])));
    let notes = gap.into_iter().chain(standing.warnings().iter().map(|text| ("warning", text.clone())));
    let notes = notes.map(|(level, text)| json!({ "level": level, "message": sarif::message(&text) }));
    run["invocations"] = json!([{ "executionSuccessful": standing.gap.is_none(), "toolExecutionNotifications": Vec::from_iter(notes) }]);
    run["properties"] = json!({ "repository": repository.name });
    match (&standing.swept, &repository.web) {
        // To SARIF, an empty list would say that nothing is wrong.
        (None, _) => run.as_object_mut().into_iter().for_each(|run| run.retain(|name, _| name != "results")),
        (Some((ordered, _)), Some(web)) => {
            run["versionControlProvenance"] = json!([{
                "repositoryUri": web, "revisionId": ordered.source.head().to_string(), "mappedTo": { "uriBaseId": "%SRCROOT%" },
            }]);
        }
        _ => {}
    }
    run
}

/// Every page of the list, with a run for each repository.
pub async fn download(visit: Visit) -> Answer {
    visit
        .search(|view, fields| {
            let all = standing::of(view, view.chosen(fields.get("repository"))?)?;
            let mut findings = ranked(&all);
            findings.retain(|each| is_wanted(fields, each.suggestion));
            let (no_templates, has_fixes) = (Default::default(), findings.len() <= MAX_WITH_FIXES);
            let runs = all.iter().map(|standing| {
                let own = findings.iter().filter(|each| each.home.repository.id == standing.repository.id);
                let ordered = standing.swept.as_ref().map(|(ordered, _)| ordered);
                let mut log = sarif::log(
                    &Vec::from_iter(own.map(|each| each.suggestion.clone())),
                    ordered.map_or(&no_templates, |ordered| &ordered.speaking),
                    &|path| ordered.filter(|_| has_fixes)?.source.read(path),
                );
                run(standing, &mut log)
            });
            let mut log = sarif::log(&[], &no_templates, &|_| None);
            log["runs"] = runs.collect();
            let is_partial = all.iter().any(|each| each.gap.is_some());
            let name = if is_partial { "precfix-findings-partial.sarif" } else { "precfix-findings.sarif" };
            attachment(name, format!("{log}\n").into_bytes())
        })
        .await
}
