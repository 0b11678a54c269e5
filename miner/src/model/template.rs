//! Templates: a rule, the evidence for it, and where it may speak.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::stored::StoredTemplate;
use super::{Consequence, Evidence, Labels, PatchType, Rule, RuleBody, Security};

display_as_name!(State, TemplateShape, ScopeLevel);

/// Whether a template speaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    /// Makes suggestions.
    Active,
    /// Makes suggestions, ranked last.
    Probation,
    /// Listed, but too weak or too cosmetic to speak.
    Shadow,
    /// Silenced by people.
    Retired,
}

impl State {
    /// Whether templates in this state make suggestions.
    pub fn speaks(self) -> bool {
        matches!(self, Self::Active | Self::Probation)
    }
}

/// What a template does to code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum TemplateShape {
    /// Replaces an expression or statements.
    Rewrite,
    /// Adds a missing check.
    Guard,
    /// Puts statements in a try-with-resources, `finally` or lock.
    Wrap,
}

/// Where a template applies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ScopeLevel {
    /// To the modules where it was learned.
    Module,
    /// To the repositories where it was learned.
    Repository,
    /// To every repository.
    #[default]
    Organization,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Scope {
    pub level: ScopeLevel,
    /// Repository keys, or `key:module` at the module level.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub within: BTreeSet<String>,
    /// The keys of repositories that are left out. Listing the rest would leave out new ones too.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub except: BTreeSet<String>,
}

impl Scope {
    pub fn new(level: ScopeLevel, within: BTreeSet<String>) -> Self {
        Self { level, within, except: BTreeSet::new() }
    }

    pub fn place(repository: &str, module: &str) -> String {
        format!("{repository}:{module}")
    }

    pub fn repository_of(place: &str) -> &str {
        place.split_once(':').map_or(place, |(repository, _)| repository)
    }

    pub fn covers(&self, repository: &str, module: &str) -> bool {
        match self.level {
            _ if self.except.contains(repository) => false,
            ScopeLevel::Organization => true,
            ScopeLevel::Repository => self.within.contains(repository),
            ScopeLevel::Module => self.within.contains(&Self::place(repository, module)),
        }
    }
}

/// What a template looks for.
#[derive(Clone)]
pub(crate) enum Body {
    /// Java with holes, mined from several fixes or taught by a person.
    Rule(Arc<RuleBody>),
    /// The fix of an advisory, which a change must not undo.
    Security(Arc<Security>),
    /// A built-in detector, by its id, with an example of the mistake and of its repair.
    Detector { id: String, example: [String; 2] },
}

/// A defect with its patch: a rule learned from several fixes, or the fix of an advisory.
#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "StoredTemplate", into = "StoredTemplate")]
pub struct Template {
    pub(crate) id: String,
    pub(crate) title: String,
    pub(crate) message: String,
    pub(crate) state: State,
    pub(crate) reason: String,
    pub(crate) patch_type: PatchType,
    pub(crate) confidence: f64,
    pub(crate) labels: Labels,
    pub(crate) body: Body,
    pub(crate) scope: Scope,
    pub(crate) evidence: Evidence,
}

impl Template {
    /// Derived from the rule, so the same rule has the same id in every run.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// One line, with code between backticks.
    pub fn title(&self) -> &str {
        &self.title
    }

    /// What to change and why, with code between backticks.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// Java with holes.
    pub fn defect(&self) -> &str {
        match &self.body {
            Body::Rule(body) => &body.rule.defect,
            Body::Security(security) => &security.shown[0],
            Body::Detector { example, .. } => &example[0],
        }
    }

    /// Java with the defect's holes. Where the remedy depends on the place, an example. Empty for a ban.
    pub fn patch(&self) -> &str {
        match &self.body {
            Body::Rule(body) => &body.shown_patch,
            Body::Security(security) => &security.shown[1],
            Body::Detector { example, .. } => &example[1],
        }
    }

    /// What it matches and writes. A security template has no rule.
    pub fn rule(&self) -> Option<&Rule> {
        match &self.body {
            Body::Rule(body) => Some(&body.rule),
            Body::Security(_) | Body::Detector { .. } => None,
        }
    }

    /// The id of the built-in detector that finds its places, if one does.
    pub fn detector(&self) -> Option<&str> {
        match &self.body {
            Body::Detector { id, .. } => Some(id),
            Body::Rule(_) | Body::Security(_) => None,
        }
    }

    /// The fix that a security template guards.
    pub(crate) fn security(&self) -> Option<&Security> {
        match &self.body {
            Body::Rule(_) | Body::Detector { .. } => None,
            Body::Security(security) => Some(security),
        }
    }

    /// The ids of the advisories whose fix it guards. Only a security template has any.
    pub fn advisories(&self) -> &[String] {
        self.security().map_or(&[], Security::advisories)
    }

    /// What sort of bug it prevents, or by what technique it helps.
    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    /// Whether its scope takes in any part of the repository with this key.
    pub fn reaches(&self, key: &str) -> bool {
        let is_listed = self.scope.within.iter().any(|place| Scope::repository_of(place) == key);
        (self.scope.level == ScopeLevel::Organization || is_listed) && !self.scope.except.contains(key)
    }

    /// The keys of the repositories that its scope leaves out.
    pub fn exceptions(&self) -> impl Iterator<Item = &str> {
        self.scope.except.iter().map(String::as_str)
    }

    /// Each hole that is restricted, with what it accepts in words.
    pub fn holes(&self) -> Vec<(&str, String)> {
        self.rule()
            .into_iter()
            .flat_map(|rule| &rule.holes)
            .map(|(name, hole)| (name.as_str(), hole.to_string()))
            .collect()
    }

    /// What its rule asks for beside its defect and its holes, as sentences with code between backticks.
    pub fn conditions(&self) -> Vec<String> {
        let Some(rule) = self.rule() else { return Vec::new() };
        let needs =
            rule.needs().map(|(order, code)| format!("`{code}` must run {} it, on every path", order.word()));
        let paths = rule.except_in.iter().map(|pattern| format!("It says nothing in `{pattern}`"));
        needs.chain(paths).collect()
    }

    /// Whether it applies to test code, which never shares a template with shipped code.
    pub fn is_for_tests(&self) -> bool {
        self.rule().is_some_and(|rule| rule.for_tests)
    }

    /// What kind of improvement it makes.
    pub fn patch_type(&self) -> PatchType {
        self.patch_type
    }

    /// Whether it speaks.
    pub fn state(&self) -> State {
        self.state
    }

    /// Why it is in that state.
    pub fn reason(&self) -> &str {
        &self.reason
    }

    /// From 0 to 1. It ranks templates, and is not a probability.
    pub fn confidence(&self) -> f64 {
        self.confidence
    }

    /// How far it carries.
    pub fn scope(&self) -> ScopeLevel {
        self.scope.level
    }

    /// What speaks for and against it.
    pub fn evidence(&self) -> &Evidence {
        &self.evidence
    }

    /// What ranking adds to its confidence for the harm that it prevents. It is small, so that it
    /// orders templates that are about as sure.
    pub fn urgency(&self) -> f64 {
        match self.labels.consequence {
            _ if matches!(self.body, Body::Security(_)) => 1.0,
            Some(Consequence::Corruption | Consequence::Deadlock | Consequence::Hang) => 0.15,
            Some(Consequence::Crash | Consequence::Leak) => 0.1,
            Some(Consequence::Error | Consequence::Wrong) => 0.05,
            Some(Consequence::Unknown) | None => 0.0,
        }
    }

    /// Best first: by state, then confidence and what is at stake, then frequency.
    pub(crate) fn cmp_rank(&self, other: &Self) -> Ordering {
        let weight = |template: &Self| template.confidence + template.urgency();
        let by_confidence = self.state.cmp(&other.state).then(weight(other).total_cmp(&weight(self)));
        by_confidence
            .then((other.evidence.fixes.len(), &self.id).cmp(&(self.evidence.fixes.len(), &other.id)))
    }

    /// What to store a decision about this template against.
    pub fn lineage(&self) -> Lineage {
        Lineage {
            id: self.id.clone(),
            pairs: self.evidence.pairs.split_whitespace().map(str::to_owned).collect(),
        }
    }
}

/// A template's id and the pairs behind it, by which decisions follow it through later mining.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lineage {
    id: String,
    pub(super) pairs: BTreeSet<String>,
}

impl Lineage {
    /// For a template of which nothing else is known.
    pub fn of_id(id: &str) -> Self {
        Self { id: id.to_owned(), pairs: BTreeSet::new() }
    }

    pub(crate) fn of_pairs(id: &str, pairs: BTreeSet<String>) -> Self {
        Self { id: id.to_owned(), pairs }
    }

    /// The id that the template had.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// True for the same id, and for a template reshaped from the same pairs: one that shares at
    /// least half of the smaller set.
    pub fn continues_in(&self, template: &Template) -> bool {
        self.id == template.id || self.shares_pairs(template.evidence.pairs.split_whitespace())
    }

    /// The same test, between two lineages.
    pub fn meets(&self, other: &Self) -> bool {
        self.id == other.id || self.shares_pairs(other.pairs.iter().map(String::as_str))
    }

    pub(crate) fn shares_pairs<'a>(&self, theirs: impl Iterator<Item = &'a str> + Clone) -> bool {
        let shared = theirs.clone().filter(|pair| self.pairs.contains(*pair)).count();
        shared > 0 && 2 * shared >= self.pairs.len().min(theirs.count())
    }
}
