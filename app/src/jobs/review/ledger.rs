//! What has been said on a pull request already.
//!
//! Two records cover each other. A hidden marker in each comment survives a crash after posting
//! and the loss of the store; the store remembers comments that someone has deleted.

use std::collections::HashSet;

use jiff::Timestamp;
use miner::{Suggestion, TemplateSet};

use crate::github::PostedComment;
use crate::store::{Finding, Findings, PullId};

const MARKER_START: &str = "<!-- precfix:1 template=";

/// The last line of a suggestion's comment.
pub fn marker(suggestion: &Suggestion) -> String {
    format!("{MARKER_START}{} finding={} -->", suggestion.template, suggestion.fingerprint)
}

/// The template id and the fingerprint. Only the last line counts: the others quote source code.
fn read_marker(body: &str) -> Option<(&str, &str)> {
    let fields = body.trim_end().lines().last()?.strip_prefix(MARKER_START)?.strip_suffix(" -->")?;
    fields.split_once(" finding=")
}

pub struct Ledger<'a> {
    pub findings: Findings,
    pub pull: PullId,
    pub templates: &'a TemplateSet,
}

impl Ledger<'_> {
    /// Brings the store up to date with the App's comments, and returns every fingerprint posted.
    pub fn reconcile(&self, comments: &[PostedComment]) -> anyhow::Result<HashSet<String>> {
        let mut stored = self.findings.on(self.pull)?;
        let mut said: HashSet<_> = stored.iter().map(|finding| finding.fingerprint.clone()).collect();
        for comment in comments {
            let Some((template, fingerprint)) = read_marker(&comment.body) else {
                continue;
            };
            said.insert(fingerprint.to_owned());
            let finding = match stored.iter().position(|finding| finding.fingerprint == fingerprint) {
                Some(index) => Some(stored.swap_remove(index)),
                None => self.finding(template, fingerprint),
            };
            if let Some(finding) = finding.filter(|finding| finding.comment.is_none()) {
                self.findings.save(&Finding { comment: Some(comment.node_id.clone()), ..finding })?;
            }
        }
        Ok(said)
    }

    pub fn record(&self, posted: &[&Suggestion]) -> anyhow::Result<()> {
        let mut findings =
            posted.iter().filter_map(|posted| self.finding(&posted.template, &posted.fingerprint));
        findings.try_for_each(|finding| self.findings.save(&finding))
    }

    fn finding(&self, template: &str, fingerprint: &str) -> Option<Finding> {
        Some(Finding {
            pull: self.pull,
            fingerprint: fingerprint.to_owned(),
            template: self.templates.get(template)?.lineage(),
            posted_at: Timestamp::now(),
            comment: None,
            votes: Vec::new(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_marker_in_quoted_code_is_not_ours() {
        let quoted = "```suggestion\n<!-- precfix:1 template=a finding=1 -->\n```";
        let marked = format!("{quoted}\n\n<!-- precfix:1 template=b finding=2 -->\r\n");

        assert_eq!(read_marker(quoted), None);
        assert_eq!(read_marker(&marked), Some(("b", "2")));
    }
}
