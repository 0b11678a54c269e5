//! Turns a finding into a suggestion. Every kind of template comes through here.

use std::ops::Range;

use super::Suggestion;
use super::lines::{Lines, Span, Touched};
use super::suggestion::Tier;
use crate::detect::{Finding, Remedy};
use crate::java::Tree;
use crate::java::pattern::rewrite::{self, Splice};
use crate::model::Template;

/// A file as its reviewer sees it.
pub(super) struct Page<'a> {
    pub path: &'a str,
    pub text: &'a str,
    pub lines: Lines<'a>,
    /// `None` where the whole file is reviewed.
    pub added: Option<&'a Touched>,
}

impl<'a> Page<'a> {
    pub fn new(path: &'a str, text: &'a str, added: Option<&'a Touched>) -> Self {
        Self { path, text, lines: Lines::new(text), added }
    }

    /// `rank` orders the templates of one tier. `site` stands for the place across commits.
    pub fn suggestion(&self, template: &Template, rank: usize, site: u64, finding: Finding) -> Suggestion {
        let obstacle = match &finding.remedy {
            Some(Remedy::Patch { splice, .. }) if !self.can_offer(&splice.range) => {
                Some("its fix changes lines outside the diff")
            }
            Some(Remedy::Advice { note: Some(_), .. }) => Some("its fix needs a further change by hand"),
            _ => None,
        };
        let (splice, example, imports, note) = match finding.remedy {
            Some(Remedy::Patch { splice, imports }) if self.can_offer(&splice.range) => {
                (Some(splice), None, imports, None)
            }
            Some(Remedy::Patch { splice, imports }) => {
                (None, Some(rewrite::standalone(self.text, &splice)), imports, None)
            }
            Some(Remedy::Advice { example, imports, note }) => (None, Some(example), imports, note),
            None => (None, None, Vec::new(), None),
        };
        let lines = splice
            .as_ref()
            .map_or_else(|| self.advice_lines(&finding.range), |splice| self.lines.of(&splice.range));
        let sentences = [
            finding.evidence,
            finding.belief.and_then(|belief| belief.support),
            Some(template.message.clone()),
            note,
        ];
        Suggestion {
            template: template.id.clone(),
            family: template.family().to_owned(),
            path: self.path.to_owned(),
            start_line: *lines.start(),
            end_line: *lines.end(),
            original: self.rewritten(&lines, Vec::new()),
            replacement: splice.as_ref().map(|splice| self.rewritten(&lines, vec![splice.clone()])),
            example,
            imports,
            title: finding.title.unwrap_or_else(|| template.title.clone()),
            message: Vec::from_iter(sentences.into_iter().flatten()).join(" "),
            patch_type: template.patch_type,
            consequence: template.labels.consequence.filter(|_| template.advisories().is_empty()),
            advisories: template.advisories().to_vec(),
            confidence: template.confidence,
            fingerprint: format!("{site:016x}"),
            is_confidential: false,
            same_points: Vec::new(),
            call_line: None,
            qualified: None,
            obstacle,
            tier: Tier::of(template),
            rank,
            site,
            splice,
            is_unwanted: false,
            is_added: false,
            is_traced: false,
        }
    }

    /// A warning for each of the first members that could not be parsed.
    pub fn unparsed(&self, tree: &Tree) -> impl Iterator<Item = String> {
        const MAX_WARNINGS: usize = 3;
        tree.left_out.iter().take(MAX_WARNINGS).map(|(start, limit)| {
            let line = *self.lines.of(&(*start..*start)).start();
            format!("{}:{line}: the code that starts here {limit}, and was not reviewed", self.path)
        })
    }

    /// Replacing whole lines needs them in one hunk.
    fn can_offer(&self, range: &Range<usize>) -> bool {
        self.added.is_none_or(|added| added.shows(self.lines.of(range)))
    }

    fn advice_lines(&self, range: &Range<usize>) -> Span {
        let lines = self.lines.of(range);
        let first_added = self
            .added
            .filter(|added| !added.shows(lines.clone()))
            .and_then(|added| added.first_in(lines.clone()));
        first_added.map_or(lines, |line| line..=line)
    }

    /// Whole lines with splices applied, and with `\n` between them.
    pub fn rewritten(&self, lines: &Span, mut splices: Vec<Splice>) -> String {
        let bytes = self.lines.bytes(lines);
        for splice in &mut splices {
            splice.range = splice.range.start - bytes.start..splice.range.end - bytes.start;
        }
        rewrite::apply(&self.text[bytes], splices).replace("\r\n", "\n")
    }
}
