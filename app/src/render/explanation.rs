//! What `check --explain` prints.

use miner::{Explanation, Template, TemplateSet, Verdict};
use serde_json::{Value, json};

use super::terminal::{BOLD, DIM, GREEN, YELLOW, plain};

const NOTHING: &str = "No template matches or nearly matches here. A built-in detector only shows where it \
                       finds its mistake, so code that handles the case is not listed.";

fn outcome(verdict: &Verdict) -> &'static str {
    match verdict.suggestion {
        Some(_) => "speaks",
        None if verdict.is_match => "silenced",
        None => "nearly matches",
    }
}

fn with_templates<'a>(
    explanation: &'a Explanation,
    set: &'a TemplateSet,
) -> impl Iterator<Item = (&'a Verdict, &'a Template)> {
    explanation.verdicts.iter().filter_map(|verdict| Some((verdict, set.get(&verdict.template)?)))
}

fn title<'a>(verdict: &'a Verdict, template: &'a Template) -> &'a str {
    verdict.suggestion.as_ref().map_or(template.title(), |suggestion| &suggestion.title)
}

pub fn text(path: &str, line: u32, explanation: &Explanation, set: &TemplateSet) -> String {
    let mut out = format!("{BOLD}{}:{line}{BOLD:#}\n", plain(path));
    out.extend(explanation.obstacles.iter().map(|obstacle| format!("Not reviewed: {}\n", plain(obstacle))));
    if explanation.verdicts.is_empty() && explanation.obstacles.is_empty() {
        out += &format!("{NOTHING}\n");
    }
    for (verdict, template) in with_templates(explanation, set) {
        let style = match verdict.suggestion {
            Some(_) => GREEN,
            None if verdict.is_match => YELLOW,
            None => DIM,
        };
        let name = plain(&format!("{} ({}) {}", template.id(), template.family(), title(verdict, template)));
        out += &format!("\n{style}{}{style:#}: {name}\n", outcome(verdict));
        let mut remarks = verdict.reasons.clone();
        if let Some(suggestion) = &verdict.suggestion {
            let is_here = (suggestion.start_line..=suggestion.end_line).contains(&line);
            remarks
                .extend((!is_here).then(|| format!("its suggestion is on line {}", suggestion.start_line)));
            remarks.extend(suggestion.why_advice().map(|why| format!("it gives advice, because {why}")));
        }
        out.extend(remarks.iter().map(|remark| format!("  = {}\n", plain(remark))));
    }
    out
}

pub fn json(path: &str, line: u32, explanation: &Explanation, set: &TemplateSet) -> Value {
    let templates = with_templates(explanation, set).map(|(verdict, template)| {
        json!({
            "template": template.id(), "family": template.family(), "title": title(verdict, template),
            "outcome": outcome(verdict), "reasons": verdict.reasons,
        })
    });
    json!({ "path": path, "line": line, "obstacles": explanation.obstacles, "templates": Vec::from_iter(templates) })
}
