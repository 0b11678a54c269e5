//! What is left of a set of templates for someone who can read only some of its repositories.

use super::{Rule, Scope, ScopeLevel, Template, TemplateSet, WhenNull};

impl Template {
    /// Whether every name in its rule could have been learned from the repositories that `sees`
    /// admits by key. `is_all` says that those are all that it was mined from. A detector's template has
    /// no such names.
    pub fn is_known_from(&self, sees: &dyn Fn(&str) -> bool, is_all: bool) -> bool {
        let evidence = &self.evidence;
        let seen = || evidence.fixes.iter().chain(&evidence.voted_out).map(|fix| sees(&fix.repository));
        let is_plain = self.rule().is_none_or(|rule| one_fix_shows_all(rule, evidence.by_analogy));
        is_all
            || self.detector().is_some()
            || seen().any(|is_seen| is_seen)
                && (is_plain || !evidence.by_analogy && seen().all(|is_seen| is_seen))
    }
}

impl TemplateSet {
    /// The templates, fixes and repositories that a reader of the repositories whose keys `sees`
    /// admits may know of. Totals go on counting the others, as they do in a review comment.
    pub fn seen_by(&self, sees: &dyn Fn(&str) -> bool) -> Self {
        let is_all = self.repositories.iter().all(|known| sees(&known.key));
        let restrict = |template: &Template| {
            let mut template = template.clone();
            template.evidence.fixes.retain(|fix| sees(&fix.repository));
            template.evidence.voted_out.retain(|fix| sees(&fix.repository));
            let Scope { level, within, except } = &mut template.scope;
            except.retain(|key| sees(key));
            within.retain(|place| sees(Scope::repository_of(place)));
            (*level == ScopeLevel::Organization || !within.is_empty()).then_some(template)
        };
        let known = self.templates.iter().filter(|template| template.is_known_from(sees, is_all));
        Self {
            repositories: self.repositories.iter().filter(|known| sees(&known.key)).cloned().collect(),
            templates: known.filter_map(restrict).collect(),
        }
    }
}

/// Whether any one fix behind a rule shows every name in it that is not public.
fn one_fix_shows_all(rule: &Rule, by_analogy: bool) -> bool {
    // Every fix has the shape, and the type of what it is about. The rest is pooled.
    let is_subject = |hole: &str| rule.defect.contains(&format!("{hole}."));
    let pooled_types = (rule.holes.iter())
        .filter(|(name, hole)| hole.types.len() > 1 || !is_subject(name) || by_analogy)
        .flat_map(|(_, hole)| &hole.types);
    let named = rule.uses.iter().chain(&rule.imports).filter(|_| by_analogy);
    let is_public = |name: &String| name.starts_with("java.") || !name.contains('.');
    pooled_types.chain(named).chain(&rule.new_type).all(is_public)
        && rule.contexts.iter().all(|context| context.starts_with("java."))
        && rule.despite.is_empty()
        && !matches!(&rule.when_null, Some(WhenNull::Throw(class)) if !is_public(class))
        && rule.holes.values().all(|hole| hole.declares.is_none())
}
