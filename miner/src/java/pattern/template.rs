//! The parts of a template and its rule that need Java to be parsed or split into tokens.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Deserializer};

use super::Pattern;
use crate::java::words;
use crate::model::{Body, Derived, Rule, RuleBody, Shape, Template, TemplateShape, is_hole, is_list_hole};

impl RuleBody {
    fn new(pattern: Arc<Pattern>) -> Self {
        let rule = pattern.rule.clone();
        let shown_patch = match rule.result_must_be {
            Some(obligation) => obligation.example(&rule.defect, None, None, "position", false),
            None if pattern.patch.is_none() => {
                let mut shown = rule.defect.clone();
                rule.needs().for_each(|(order, needed)| shown = order.example(&shown, needed));
                if rule.is_ban() { String::new() } else { shown }
            }
            None => rule.patch.clone(),
        };
        Self { rule, shown_patch, parsed: Derived::of(pattern) }
    }
}

/// A rule is parsed while its file is read, so that an error can name the rule's line.
impl<'de> Deserialize<'de> for RuleBody {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Pattern::deserialize(deserializer).map(|pattern| Self::new(Arc::new(pattern)))
    }
}

impl Body {
    pub fn of_pattern(pattern: Arc<Pattern>) -> Self {
        Self::Rule(Arc::new(RuleBody::new(pattern)))
    }
}

impl Template {
    /// Its rule, parsed.
    pub(crate) fn pattern(&self) -> Option<&Arc<Pattern>> {
        match &self.body {
            Body::Rule(body) => body.parsed.get(),
            Body::Security(_) | Body::Detector { .. } => None,
        }
    }

    /// What it does to code.
    pub fn shape(&self) -> TemplateShape {
        self.pattern().map_or(TemplateShape::Rewrite, |pattern| pattern.shape())
    }
}

impl Rule {
    /// The holes that hold one piece of code each, in the order in which they appear.
    pub fn hole_names(&self) -> Vec<&str> {
        let mut seen = BTreeSet::new();
        let holes = self.code().into_iter().flat_map(|code| words(code)).filter(|word| is_hole(word));
        holes.filter(|hole| !is_list_hole(hole) && seen.insert(*hole)).collect()
    }

    /// Whether a pair makes this patch, whatever either keeps in holes.
    pub(crate) fn is_made_by(&self, shape: &Shape) -> bool {
        let names = |code| words(code).filter(|word: &&str| word.starts_with(char::is_alphabetic));
        let (needs, patch) =
            self.needs().next().map_or((None, &*self.patch), |(order, call)| (Some(order), call));
        // A guard has no patch, and is told by the call that it is about.
        !self.defect.is_empty()
            && self.result_must_be == shape.obligation
            && needs == shape.needs
            && names(patch).eq(names(&shape.patch))
            && (shape.obligation.is_none() || names(&self.defect).eq(names(&shape.defect)))
    }
}
