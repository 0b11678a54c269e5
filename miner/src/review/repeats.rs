//! Keeps a detector from making a point that a mined rule has made, or was retired for.
//!
//! A rule that speaks takes the line, so its comments and votes hold. One that no longer speaks is
//! matched here, on the lines where a detector has found something.

use std::ops::RangeInclusive;

use super::page::Page;
use super::suggestion::Tier;
use super::{Reviewer, Suggestion};
use crate::detect::{Judgement, judge};
use crate::java::pattern::matcher::{Index, Side};
use crate::java::{self, Project, Unit};
use crate::learn::pair::site_key;
use crate::model::{State, TemplateSet};

/// The family of the rules for a bug that has no kind of its own.
const ANY_BUG: &str = "logic-change";

/// Whether a rule and a detector of these families mean the same where they share a line.
fn families_meet(rule: &str, detector: &str) -> bool {
    match rule {
        "null-result" => matches!(detector, "null-result" | "null-belief"),
        "unchecked-result" => matches!(detector, "null-result" | "arithmetic"),
        "lost-cause" | "catch-step" => detector == "swallowed",
        ANY_BUG => true,
        _ => rule == detector,
    }
}

impl Suggestion {
    /// Whether one of the two is a rule's, the other a detector's, and they say the same.
    pub(super) fn makes_point_of(&self, other: &Self) -> bool {
        match (self.tier, other.tier) {
            (Tier::Rule, Tier::Detector) => other.repeats(&self.family, &(self.start_line..=self.end_line)),
            (Tier::Detector, Tier::Rule) => other.makes_point_of(self),
            _ => false,
        }
    }

    /// Whether this, a detector's, says what a rule of that family says about those lines. A rule
    /// reports an unchecked result at the call, and a detector where the result is used.
    fn repeats(&self, family: &str, lines: &RangeInclusive<u32>) -> bool {
        let shares_a_line = self.start_line <= *lines.end() && *lines.start() <= self.end_line;
        let shares_the_call = family != ANY_BUG && self.call_line.is_some_and(|line| lines.contains(&line));
        (shares_a_line || shares_the_call) && families_meet(family, &self.family)
    }
}

/// The rules that do not speak, and whose point a detector could make.
pub(super) struct SilentRules {
    /// The position in the set of each pattern in the index.
    positions: Vec<usize>,
    index: Index,
}

impl SilentRules {
    fn of(set: &TemplateSet) -> Self {
        let families = Vec::from_iter(crate::detect::detectors::all().map(|detector| detector.family));
        let silent = set.templates.iter().enumerate().filter(|(_, template)| !template.state.speaks());
        let (positions, patterns) = silent
            .filter_map(|(position, template)| {
                let (pattern, own) = (template.pattern()?, template.family());
                let can_meet =
                    !pattern.rule.for_tests && families.iter().any(|other| families_meet(own, other));
                can_meet.then(|| (position, pattern.clone()))
            })
            .unzip();
        Self { positions, index: Index::new(patterns, &[Side::Defect]) }
    }
}

impl Reviewer {
    /// Drops a file's detections that repeat a retired rule. A rule in shadow may have been posted
    /// before it went there, so its fingerprint is noted.
    pub(super) fn drop_repeats(
        &self,
        key: &str,
        page: &Page<'_>,
        project: &Project<'_>,
        suggestions: &mut Vec<Suggestion>,
    ) {
        let detected = suggestions.iter().filter(|each| each.tier == Tier::Detector);
        let starts = Vec::from_iter(detected.map(|each| each.start_line));
        if starts.is_empty() {
            return;
        }
        let silent = self.silent.get_or_init(|| SilentRules::of(&self.set));
        if !silent.index.may_match(page.text) {
            return;
        }
        let tree = java::parse_file(page.text.to_owned(), |member| {
            let lines = page.lines.of(&member.range());
            starts.iter().any(|start| lines.contains(start))
        });
        let unit = Unit::new(&tree, project);
        for (position, _, found) in silent.index.matches(&unit, |_, _| true) {
            let (rule, lines) =
                (&self.set.templates[silent.positions[position]], page.lines.of(&found.range()));
            suggestions.retain_mut(|each| {
                let is_repeat = each.tier == Tier::Detector
                    && each.repeats(rule.family(), &lines)
                    && rule.scope.covers(key, project.module_of(page.path))
                    && matches!(judge(&unit, silent.index.pattern(position), &found), Judgement::Defect(_));
                each.same_points
                    .extend(is_repeat.then(|| format!("{:016x}", site_key(page.path, found.nodes[0]))));
                let is_dropped = is_repeat && rule.state == State::Retired;
                if is_dropped {
                    let reason = format!("it makes the same point as {}, which is retired", rule.id);
                    self.note(each.is_traced, &each.template, Some(&reason));
                }
                !is_dropped
            });
        }
    }
}
